//! Finds what cloth and liquid may touch during a step, and wakes whatever an awake object may touch.

use crate::fluid::{Horizon, Survey};
use crate::world::State;
use crate::{Aabb, Motion};
use ripplet_compute::Team;

#[derive(Default)]
pub(super) struct Neighbours {
    /// Each awake cloth with each body, of any motion, that it may touch.
    pub of_cloths: Vec<[u32; 2]>,
    /// The bodies and the cloths that the liquid may touch, if it is awake.
    pub walls: Vec<u32>,
    pub wet_cloths: Vec<u32>,
    pub survey: Survey,
}

impl Neighbours {
    /// True if that woke anything, in which case it must be done again.
    pub fn find(&mut self, team: Team, state: &mut State, dt: f32) -> bool {
        self.find_cloth_neighbours(state, dt) | self.find_walls(team, state, dt)
    }

    fn find_cloth_neighbours(&mut self, state: &mut State, dt: f32) -> bool {
        self.of_cloths.clear();
        let mut woke = false;
        for index in 0..state.cloths.slots().len() {
            let Some(cloth) = state.cloths.get(index) else { continue };
            let (rest, first) = (cloth.rest, self.of_cloths.len());
            if rest.is_asleep() {
                woke |= stirs(state, &cloth.last_reach, dt) && state.wake_island(rest);
                continue;
            }
            let reach = cloth.reach(dt);
            state.cloths[index].last_reach = reach;
            state.broad_phase.query(&reach, |body| self.of_cloths.push([index as u32, body]));
            self.of_cloths[first..].sort_unstable();
            for &[_, body] in &self.of_cloths[first..] {
                woke |= state.wake_island(state.bodies[body as usize].rest);
            }
        }
        woke
    }

    fn find_walls(&mut self, team: Team, state: &mut State, dt: f32) -> bool {
        let Self { walls, wet_cloths, survey, .. } = self;
        walls.clear();
        wet_cloths.clear();
        let liquid = &state.liquid;
        let is_near = |cloth: &crate::soft::Sheet| {
            !cloth.rest.is_asleep() && cloth.last_reach.overlaps(&liquid.last_reach)
        };
        let is_left_alone = || !stirs(state, &liquid.last_reach, dt) && !state.cloths.iter().any(is_near);
        if liquid.particles.len() == 0 || (liquid.rest.is_asleep() && is_left_alone()) {
            return false;
        }
        survey.take(team, liquid, Horizon::default());
        // A splash can outrun the fastest particle. What does not move costs nothing to include, so
        // it is looked for much further out.
        let margin = |times: f32| times * (survey.top_speed + 1.0) * dt + 2.0 * liquid.spacing;
        let touches =
            |bounds: Aabb| survey.regions().any(|region| region.overlaps(&bounds.expanded(margin(1.5))));
        state.broad_phase.query(&survey.bounds.expanded(margin(8.0)), |index| {
            let body = &state.bodies[index as usize];
            walls.extend((!body.is_dynamic() || touches(body.reach(dt))).then_some(index));
        });
        walls.sort_unstable();
        wet_cloths.extend(
            state
                .cloths
                .entries()
                .filter(|(_, cloth)| touches(cloth.last_reach))
                .map(|(index, _)| index as u32),
        );

        if liquid.rest.is_asleep() {
            let mut bodies = walls.iter().map(|&index| &state.bodies[index as usize]);
            let is_touched = bodies.any(|body| body.may_move() && touches(body.reach(dt)))
                || wet_cloths.iter().any(|&index| !state.cloths[index as usize].rest.is_asleep());
            walls.clear();
            wet_cloths.clear();
            return is_touched && state.wake_island(liquid.rest);
        }
        state.liquid.last_reach = survey.bounds.expanded(margin(1.5));
        let mut woke = false;
        walls.iter().for_each(|&index| woke |= state.wake_island(state.bodies[index as usize].rest));
        wet_cloths.iter().for_each(|&index| woke |= state.wake_island(state.cloths[index as usize].rest));
        woke
    }
}

/// Whether a body on the move may come into `region` in this step.
fn stirs(state: &State, region: &Aabb, dt: f32) -> bool {
    let mut found = false;
    if !state.activity.bodies.listed().is_empty() {
        state.broad_phase.query(region, |index| {
            let body = &state.bodies[index as usize];
            found =
                found || (body.motion != Motion::Fixed && body.may_move() && body.reach(dt).overlaps(region));
        });
    }
    found
}
