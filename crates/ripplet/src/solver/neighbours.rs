//! Finds what deformables and liquid may touch during a step, and wakes whatever an awake object may touch.

use crate::fluid::{Horizon, Survey};
use crate::soft::Partner;
use crate::world::State;
use crate::{Aabb, Motion};
use ripplet_compute::Team;
use ripplet_geometry::Bvh;

#[derive(Default)]
pub(super) struct Neighbours {
    /// Each awake deformable with each body, of any motion, that it may touch.
    pub of_deformables: Vec<[u32; 2]>,
    /// The bodies and the deformables that the liquid may touch, if it is awake.
    pub walls: Vec<u32>,
    pub wet_deformables: Vec<u32>,
    /// The awake deformables that may touch each other or are attached.
    pub touching: Vec<[u32; 2]>,
    reaches: Vec<Aabb>,
    tree: Bvh,
    pub survey: Survey,
}

impl Neighbours {
    /// True if that woke anything, in which case it must be done again.
    pub fn find(&mut self, team: Team, state: &mut State, dt: f32) -> bool {
        self.find_soft_neighbours(state, dt) | self.find_touching(state) | self.find_walls(team, state, dt)
    }

    fn find_touching(&mut self, state: &mut State) -> bool {
        self.touching.clear();
        if state.deformables.iter().all(|deformable| deformable.rest.is_asleep()) {
            return false;
        }
        self.reaches.clear();
        self.reaches.extend(
            state
                .deformables
                .slots()
                .iter()
                .map(|slot| slot.as_ref().map_or(Aabb::EMPTY, |own| own.last_reach)),
        );
        self.tree.rebuild(&self.reaches);
        for (index, deformable) in state.deformables.entries() {
            let mut add = |other: u32| {
                let is_awake = |index: usize| !state.deformables[index].rest.is_asleep();
                self.touching
                    .extend((is_awake(index) || is_awake(other as usize)).then_some([index as u32, other]));
            };
            self.tree.query(&deformable.last_reach, |other| {
                if other as usize > index {
                    add(other)
                }
            });
            for partner in deformable.attachments.partners() {
                if let Partner::Deformable(other) = partner {
                    add(other);
                }
            }
        }
        let ends = self.touching.as_flattened().iter();
        ends.fold(false, |woke, &index| state.wake_island(state.deformables[index as usize].rest) | woke)
    }

    fn find_soft_neighbours(&mut self, state: &mut State, dt: f32) -> bool {
        self.of_deformables.clear();
        let mut woke = false;
        for index in 0..state.deformables.slots().len() {
            let Some(deformable) = state.deformables.get(index) else { continue };
            let (rest, first) = (deformable.rest, self.of_deformables.len());
            if rest.is_asleep() {
                woke |= stirs(state, &deformable.last_reach, dt) && state.wake_island(rest);
                continue;
            }
            let reach = deformable.reach(dt);
            state.deformables[index].last_reach = reach;
            state.broad_phase.query(&reach, |body| self.of_deformables.push([index as u32, body]));
            for partner in state.deformables[index].attachments.partners() {
                if let Partner::Body(body) = partner
                    && !self.of_deformables[first..].contains(&[index as u32, body])
                {
                    self.of_deformables.push([index as u32, body]);
                }
            }
            self.of_deformables[first..].sort_unstable();
            for &[_, body] in &self.of_deformables[first..] {
                woke |= state.wake_island(state.bodies[body as usize].rest);
            }
        }
        woke
    }

    fn find_walls(&mut self, team: Team, state: &mut State, dt: f32) -> bool {
        let Self { walls, wet_deformables, survey, .. } = self;
        walls.clear();
        wet_deformables.clear();
        let liquid = &state.liquid;
        let is_near = |deformable: &crate::soft::Deformable| {
            !deformable.rest.is_asleep() && deformable.last_reach.overlaps(&liquid.last_reach)
        };
        let is_left_alone =
            || !stirs(state, &liquid.last_reach, dt) && !state.deformables.iter().any(is_near);
        if !liquid.is_present() || (liquid.rest.is_asleep() && is_left_alone()) {
            return false;
        }
        survey.take(team, liquid, Horizon::default());
        liquid.inflows().for_each(|(bounds, speed)| survey.expect(bounds, speed));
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
        wet_deformables.extend(
            state
                .deformables
                .entries()
                .filter(|(_, deformable)| touches(deformable.last_reach))
                .map(|(index, _)| index as u32),
        );

        if liquid.rest.is_asleep() {
            let mut bodies = walls.iter().map(|&index| &state.bodies[index as usize]);
            let is_touched = bodies.any(|body| body.may_move() && touches(body.reach(dt)))
                || wet_deformables.iter().any(|&index| !state.deformables[index as usize].rest.is_asleep());
            walls.clear();
            wet_deformables.clear();
            return is_touched && state.wake_island(liquid.rest);
        }
        state.liquid.last_reach = survey.bounds.expanded(margin(1.5));
        let mut woke = false;
        walls.iter().for_each(|&index| woke |= state.wake_island(state.bodies[index as usize].rest));
        wet_deformables
            .iter()
            .for_each(|&index| woke |= state.wake_island(state.deformables[index as usize].rest));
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
