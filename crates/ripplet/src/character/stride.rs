//! One step of one character: it rides the ground, leaves overlaps, walks, climbs, and lands or falls.

use super::edit::FASTEST_WALK;
use super::mover::{Gait, Move, Mover, Support, clip, level};
use super::scene::Scene;
use super::{Footing, Walker};
use crate::surroundings::{Surroundings, TOUCHING, Touch};
use crate::world::State;
use crate::{BodyId, Vec3};
use ripplet_compute::{Dispatcher, Real};
use smallvec::SmallVec;

/// What a character is going to do. Places are from its feet at the start.
#[derive(Default)]
pub(super) struct Stride {
    /// The way out of a body that it was put inside, and its move from there.
    pub escape: Vec3,
    pub motion: Vec3,
    /// About y, in rad/s.
    pub spin: f32,
    pub height: f32,
    pub velocity: Vec3,
    pub footing: Option<Footing>,
    pub is_squeezed: bool,
    /// How fast the body of its first hit has moved it.
    pub shoved: Option<f32>,
    /// One for each body that it ran into.
    pub hits: SmallVec<[Hit; 2]>,
}

pub(super) struct Hit {
    pub body: u32,
    pub point: Vec3,
    pub normal: Vec3,
    /// At which they closed, along the normal.
    pub speed: f32,
}

impl Stride {
    pub fn plan(
        walker: &Walker,
        state: &State,
        around: &mut Surroundings,
        simd: Dispatcher,
        dt: f32,
    ) -> Option<Self> {
        let scene = Scene::new(state, walker, walker.body_in(state)?, dt);
        let footing = walker.footing.filter(|_| scene.ground.is_some());
        let launch =
            if footing.is_some() { scene.carry / dt + Vec3::Y * walker.jump } else { walker.velocity };
        let (walk, fall) = (walker.walk * dt, (launch + state.gravity * (0.5 * dt)) * dt);
        let footing = footing.filter(|_| walker.jump == 0.0 && state.gravity.y <= 0.0);
        let mut mover = Mover::new(&scene, around, simd, [walk, fall]);

        let is_new = walker.checked_at != Some(state.created) || walker.is_squeezed;
        let escape =
            if is_new { mover.escape(Vec3::ZERO, |neighbour, _| neighbour.is_fixed) } else { Vec3::ZERO };
        let carried = if footing.is_some() { mover.go(escape, scene.carry, Gait::Ride).feet } else { escape };
        let mut feet = mover
            .escape(carried, |neighbour, manner| manner.travel.is_some() || is_new && !neighbour.is_fixed);
        let is_squeezed = mover.shove(&mut feet);
        if walker.settings.height > walker.height
            && mover.has_headroom(feet, walker.settings.height - walker.height)
        {
            mover.height = walker.settings.height;
        }
        let mut stride = Self { escape, height: mover.height, is_squeezed, ..Self::default() };

        let is_from_other =
            |blow: &Touch| scene.ground != Some(mover.around.neighbours[blow.neighbour].body as usize);
        if let Some(blow) = mover.blow.filter(is_from_other) {
            stride.note(&mover, &[blow], launch + walker.walk);
            stride.shoved = Some(blow.normal.dot(feet - carried).positive_part() / dt);
        }

        let mut walked = mover.go(feet, walk, Gait::Walk);
        if let Some(footing) = footing {
            walked = keep_to_ground(&mut mover, feet, walked, feet.y + footing.level);
        }
        stride.note(&mover, &walked.blocks, launch + walker.walk);
        let mut end = walked;
        if end.support.is_none() {
            // The ground has carried one that walks off it in this step already.
            let fall = if footing.is_some() { fall - scene.carry } else { fall };
            stride.velocity = (launch + state.gravity * dt).clamp_length(FASTEST_WALK);
            end = mover.go(end.feet, fall, Gait::Drop { level: end.feet.y, rising: stride.velocity.y });
            end.blocks.extend(end.support.map(|support| support.touch).filter(|_| footing.is_none()));
            stride.note(&mover, &end.blocks, stride.velocity + walker.walk);
            let normals: SmallVec<[Vec3; 8]> = end.blocks.iter().map(|touch| touch.normal).collect();
            stride.velocity = clip(stride.velocity, &normals);
            // The ground that it lands on carries it for the rest of the step.
            if let Some(Support { touch, .. }) = end.support.filter(|_| footing.is_none()) {
                let ground = scene.velocity_of(mover.around.neighbours[touch.neighbour].body, end.feet);
                let shift = mover.go(end.feet, level(ground) * (end.left * dt), Gait::Slide).feet - end.feet;
                end.feet += shift;
                end.support.iter_mut().for_each(|support| support.touch.point += shift);
            }
        }
        if let Some(Support { touch, level }) = end.support {
            let body = mover.around.neighbours[touch.neighbour].body;
            stride.velocity = scene.velocity_of(body, end.feet).clamp_length(FASTEST_WALK);
            let ground = &state.bodies[body as usize];
            stride.spin = ground
                .angular_velocity
                .y
                .only(!ground.is_dynamic() || ground.angular_velocity.y.abs() > TOUCHING);
            let (body, point) = (BodyId(state.bodies.key(body as usize)), touch.point - end.feet);
            stride.footing = Some(Footing { body, point, normal: touch.normal, level: level - end.feet.y });
        }
        stride.motion = end.feet - escape;
        Some(stride)
    }

    fn note(&mut self, mover: &Mover<'_>, blocks: &[Touch], velocity: Vec3) {
        for &Touch { neighbour, normal, point, .. } in blocks {
            let body = mover.around.neighbours[neighbour].body;
            if self.hits.iter().all(|hit| hit.body != body) {
                let speed = normal.dot(mover.scene.velocity_of(body, point) - velocity).positive_part();
                self.hits.push(Hit { body, point, normal, speed });
            }
        }
    }
}

/// Ends a walk from `start` on the ground, if that is near. If it was blocked, it tries going up, across and down instead.
fn keep_to_ground(mover: &mut Mover<'_>, start: Vec3, mut walked: Move, base: f32) -> Move {
    let (walker, dt) = (mover.scene.walker, mover.scene.dt);
    let (settings, walk) = (&walker.settings, walker.walk * dt);
    let progress = |made: &Move| level(made.feet - start).dot(walk);
    let land = |mover: &mut Mover<'_>, from: Vec3| {
        let drop = (from.y - start.y).positive_part() + settings.snap_distance();
        Some(mover.go(from, -Vec3::Y * drop, Gait::Drop { level: base, rising: 0.0 }))
            .filter(|made| made.support.is_some())
    };
    if settings.step_height() > 0.0 && walked.blocks.iter().any(|touch| mover.is_stair(touch)) {
        let to_beat = progress(&walked) + 0.01 * walk.length_squared();
        let raised = mover.go(start, Vec3::Y * settings.step_height(), Gait::Slide).feet;
        let across = mover.go(raised, walk, Gait::Walk);
        let top = base + settings.step_height() + TOUCHING * settings.radius;
        if progress(&across) > to_beat
            && let Some(landed) = land(mover, across.feet)
            && progress(&landed) > to_beat
            && landed.support.is_some_and(|support| support.level <= top)
        {
            return Move { blocks: across.blocks, ..landed };
        }
    }
    if let Some(landed) = land(mover, walked.feet) {
        (walked.feet, walked.support) = (landed.feet, landed.support);
    }
    walked
}
