//! Contact patches on lanes: a normal row for each point, and friction once for the patch.
//!
//! A point at d from the centre of the patch's [`Frame`] has the levers (d·o, −d·t), and its separation changes at
//! (1, levers) · the pressing rates. The same Jacobian, applied to the displacements since the step began, gives the
//! separation in each substep with no new narrow phase.

mod frame;
mod friction;
mod impact;
mod overlap;
mod transfer;

use super::Rigids;
use super::ends::{ALWAYS_READ, Ends, Pair, SweptBodies};
use super::moving::MovingBodies;
use super::patch::Patch;
use super::rows::{Batch, Ending, Members, Pass};
use super::softness::Softness;
use crate::{Vec3, vec3};
use frame::{Frame, Parts};
use friction::{Friction, Rolling};
use impact::Restitution;
use ripplet_compute::{Lanes, Real, Simd, Wide, prefetch_bytes};
use std::mem::offset_of;

ripplet_compute::shader!("rows.wgsl", constants [STIFFNESS, RECOVERY, OVER_RELAXATION, PUSH_SPEED], parts [transfer::SHADER, friction::SHADER, impact::SHADER, overlap::SHADER]);

/// As [`Softness::new`] takes them. The rate is per substep of the island. Contacts with a fixed body are no stiffer,
/// or a stack would rock on them for ever.
const STIFFNESS: f32 = 1.3;
const RECOVERY: f32 = 0.12;
/// A load spreads through a stack one contact a pass. Overshooting a little spreads it faster, and stiffens
/// the contact by as much. The relaxing pass does not overshoot, so a lone contact still ends exact.
const OVER_RELAXATION: f32 = 1.3;
/// A contact pushes no faster than this, in m/s, since some of that speed stays in a crowd of bodies.
const PUSH_SPEED: f32 = 0.3;

/// How far a contact sinks, over the square of the substep, if its force would give the bodies 1 m/s².
pub(super) const GIVE_PER_ACCELERATION: f32 = 1.0 / (OVER_RELAXATION * STIFFNESS);

#[derive(Clone, Default)]
#[repr(C)]
struct Point {
    impulse: Lanes,
    levers: [Lanes; 2],
    mass: Lanes,
    separation: Lanes,
    initial_separation: Lanes,
    distance_from_center: Lanes,
}

/// What a batch of few points needs comes first.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct ContactBatch {
    ends: Ends,
    /// The most points in any lane.
    count: usize,
    rolls: bool,
    bounces: bool,
    is_deep: bool,
    frame: Frame<Lanes>,
    friction: Friction,
    /// As in [`frame::Response`].
    dragging: Vec3<Lanes>,
    /// Over the step: along the normal, and along the two tangents.
    total_impulse: Vec3<Lanes>,
    points: [Point; 4],
    /// The change of each point's rate for an impulse at each earlier one, row by row.
    couplings: [Lanes; 6],
    dragging_by_tilt: [Vec3<Lanes>; 2],
    /// The sum of the bodies' inverse masses.
    lightness: Lanes,
    rolling: Rolling,
    restitution: Restitution,
}

const fn coupling(point: usize, earlier: usize) -> usize {
    point * (point - 1) / 2 + earlier
}

impl Point {
    #[inline(always)]
    fn rate<S: Simd>(&self, simd: S, pressing: Vec3<Wide<S>>) -> Wide<S> {
        pressing.x + (self.levers[0].load(simd) * pressing.y + self.levers[1].load(simd) * pressing.z)
    }

    /// The pressing impulses that an impulse here amounts to.
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, impulse: Wide<S>) -> Vec3<Wide<S>> {
        vec3(impulse, self.levers[0].load(simd) * impulse, self.levers[1].load(simd) * impulse)
    }

    /// Returns the change in its impulse.
    #[inline(always)]
    fn solve<S: Simd>(&mut self, simd: S, velocity: Wide<S>, h: f32, aim: Aim) -> Wide<S> {
        let (separation, old, mass) =
            (self.separation.load(simd), self.impulse.load(simd), self.mass.load(simd));
        let zero = old.constant(0.0);
        // Across a gap the row only forbids closing more than the gap in this substep.
        let (apart, closing) = (separation.above(zero), separation * (1.0 / h));
        let impulse = match aim {
            Aim::Push(Softness { rate, leak }) => {
                let push = (separation * rate).at_least(zero - PUSH_SPEED);
                // Where the speed is capped the leak shrinks with it, so the contact is as stiff as before.
                let leak = (push / (separation * rate)).at_most(zero + 1.0) * leak;
                let mass = Wide::select(apart, mass, mass * OVER_RELAXATION);
                let rigid = old - mass * (velocity + Wide::select(apart, closing, push));
                (rigid * (-leak.only(!apart) + 1.0)).positive_part()
            }
            Aim::Relax { bounces } => {
                let impulse = (old - mass * (velocity + closing.positive_part())).positive_part();
                // Slowing an approach now would leave the next substep's impact less to reverse.
                if bounces { Wide::select(apart, impulse.at_most(old), impulse) } else { impulse }
            }
        };
        self.impulse = impulse.store();
        impulse - old
    }
}

#[derive(Clone, Copy)]
enum Aim {
    Push(Softness),
    Relax { bounces: bool },
}

impl ContactBatch {
    #[inline(always)]
    fn warm_start<S: Simd>(&mut self, simd: S, scale: f32, frame: &Frame<Wide<S>>) -> [Vec3<Wide<S>>; 2] {
        let (sliding, mut pressing) = (self.friction.impulse.load(simd) * scale, Vec3::ZERO.widen(simd));
        self.friction.impulse = sliding.store();
        for point in &mut self.points[..self.count] {
            let push = point.impulse.load(simd) * scale;
            point.impulse = push.store();
            pressing += point.spread(simd, push);
        }
        let [impulse, mut torque] = frame.in_world(Parts { pressing, sliding });
        if self.rolls {
            let rolling = self.rolling.impulse.load(simd) * scale;
            (self.rolling.impulse, torque) = (rolling.store(), torque + rolling);
        }
        [impulse, torque]
    }

    /// Returns the impulse and the torque that the bodies have yet to be given.
    #[inline(always)]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        h: f32,
        aim: Aim,
        frame: &Frame<Wide<S>>,
        ends: &mut Pair<S>,
    ) -> [Vec3<Wide<S>>; 2] {
        let (mut rates, zero) = (frame.rates(ends), Wide::splat(simd, 0.0));
        let (mut changes, mut pressing, mut loads) = ([zero; 4], Vec3::splat(zero), [zero; 2]);
        for (index, point) in self.points.iter_mut().enumerate() {
            if index == 0 || index < self.count {
                let mut velocity = point.rate(simd, rates.pressing);
                for (earlier, &change) in changes.iter().enumerate().take(index) {
                    velocity += self.couplings[coupling(index, earlier)].load(simd) * change;
                }
                changes[index] = point.solve(simd, velocity, h, aim);
                pressing += point.spread(simd, changes[index]);
                loads[0] += point.impulse.load(simd);
                loads[1] += point.impulse.load(simd) * point.distance_from_center.load(simd);
            }
        }
        if self.rolls {
            frame.press(std::mem::replace(&mut pressing, Vec3::splat(zero)), ends);
            self.rolling.solve(simd, loads[0], ends);
            rates.sliding = frame.rates(ends).sliding;
        }
        rates.sliding += self.dragging.load(simd) * pressing.x;
        if self.count > 1 {
            let [first, second] = &self.dragging_by_tilt;
            rates.sliding += first.load(simd) * pressing.y + second.load(simd) * pressing.z;
        }
        let old = self.friction.impulse.load(simd);
        let friction = self.friction.solve(simd, rates.sliding, old, loads);
        self.friction.impulse = friction.store();
        if let Aim::Relax { .. } = aim {
            self.add_to_total(simd, loads[0], friction);
        }
        frame.in_world(Parts { pressing, sliding: friction - old })
    }

    #[inline(always)]
    fn add_to_total<S: Simd>(&mut self, simd: S, load: Wide<S>, friction: Vec3<Wide<S>>) {
        self.total_impulse = (self.total_impulse.load(simd) + vec3(load, friction.x, friction.y)).store();
    }

    #[inline(always)]
    fn update_separations<S: Simd>(&mut self, simd: S, bodies: &SweptBodies<'_>) {
        let ((shift_a, turn_a), (shift_b, turn_b)) =
            (self.ends.moved(simd, 0, bodies), self.ends.moved(simd, 1, bodies));
        let moved =
            self.frame.load(simd).parts_of([[shift_a, turn_a.xyz * 2.0], [shift_b, turn_b.xyz * 2.0]]);
        for point in &mut self.points[..self.count] {
            point.separation =
                (point.initial_separation.load(simd) + point.rate(simd, moved.pressing)).store();
        }
    }
}

impl Batch for ContactBatch {
    fn extra_passes(&self) -> [bool; 2] {
        [self.is_deep, self.bounces]
    }

    fn ends(&mut self) -> &mut Ends {
        &mut self.ends
    }

    #[inline(always)]
    fn prefetch_items(next: &[Members], world: &Rigids<'_>) {
        if let Some(members) = next.get(1) {
            members.sources.iter().for_each(|source| {
                world.contacts.prefetch(source.index as usize, size_of::<super::BodyContact>())
            });
        }
        if let Some(members) = next.first() {
            for source in &members.sources {
                let patches = world.contacts.get(source.index as usize).patches.as_ptr();
                Patch::prefetch(patches.wrapping_add(source.part as usize), members.points);
            }
        }
    }

    /// The next batch has about as many points as this one.
    #[inline(always)]
    fn prefetch(&self, pass: Pass, next: &Self) {
        let end = match pass {
            Pass::Separate { .. } | Pass::Impact { .. } => return,
            _ if self.count == 4 => offset_of!(Self, lightness),
            _ => offset_of!(Self, points) + self.count * size_of::<Point>(),
        };
        prefetch_bytes(std::ptr::from_ref(next).wrapping_byte_add(ALWAYS_READ), end - ALWAYS_READ);
    }

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, members: &Members, world: &Rigids<'_>, bodies: &MovingBodies) {
        self.take_patches(simd, members, world, bodies);
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) -> bool {
        match pass {
            Pass::Impact { h } => return self.bounces && self.bounce(simd, h, bodies),
            Pass::Separate { time } => {
                if self.is_deep {
                    self.separate(simd, time, bodies);
                }
                return false;
            }
            Pass::Relax { .. } => self.update_separations(simd, bodies),
            Pass::WarmStart { .. } | Pass::Solve { .. } => {}
        }
        let (mut ends, frame) = (self.ends.read(simd, bodies), self.frame.load(simd));
        let impulses = match pass {
            Pass::WarmStart { scale } => self.warm_start(simd, scale, &frame),
            Pass::Solve { h, resolution } => {
                let softness = Softness::new(STIFFNESS, RECOVERY / resolution, h, resolution);
                self.solve(simd, h, Aim::Push(softness), &frame, &mut ends)
            }
            Pass::Relax { h } => self.solve(simd, h, Aim::Relax { bounces: self.bounces }, &frame, &mut ends),
            Pass::Separate { .. } | Pass::Impact { .. } => return false,
        };
        frame.push(impulses, &mut ends);
        self.ends.write(&ends, bodies);
        false
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, members: &Members, world: &Rigids<'_>, ending: Ending) {
        self.return_forces(simd, members, world, ending);
    }
}
