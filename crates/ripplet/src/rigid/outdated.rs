//! Finds, on lanes, the pairs whose patches no longer serve.

use super::RigidBody;
use super::contacts::Contact;
use crate::handle::Arena;
use crate::{Quat, Vec3};
use ripplet_compute::{LANES, Lanes, Mask, Real, Record, Simd, Wide, gather_all};

/// The share of the smaller body's radius that a pair may move and keep its patches.
const KEPT_MOVE: f32 = 0.04;
/// The same where the point of contact cannot be followed, and no part of either body may have moved further.
const KEPT_ROLL: f32 = 0.002;

/// How the second body of a pair may move in this step, as the first sees it.
#[derive(Clone, Copy)]
pub(super) struct Travel<T = f32> {
    pub straight: Vec3<T>,
    /// How much more turning and gravity can close the gap.
    pub curved: T,
}

/// What a pair is measured with: the smaller body as the larger sees it, and the margin.
#[derive(Clone, Copy)]
pub(super) struct Survey {
    pub position: Vec3<Lanes>,
    pub rotation: Quat<Lanes>,
    pub margin: Lanes,
    /// A bit for each lane that must be measured again, for each that has patches, and for each of those in which just
    /// one body is rounded.
    pub outdated: u16,
    pub touching: u16,
    pub rolling: u16,
}

#[derive(Clone, Copy)]
struct End<S: Simd> {
    center: Vec3<Wide<S>>,
    remainder: Vec3<Wide<S>>,
    rotation: Quat<Wide<S>>,
    velocity: Vec3<Wide<S>>,
    radius: Wide<S>,
    sweep_speed: Wide<S>,
    /// How far turning by a radian moves what other bodies touch.
    lever: Wide<S>,
    rolls: Mask<S>,
    is_rounded: Mask<S>,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    fn gather(simd: S, bodies: &[&RigidBody; LANES]) -> Self {
        let [(center, radius), (remainder, sweep_radius), (xyz, w), (velocity, _), (spin, rolling_radius)] =
            gather_all(
                simd,
                #[inline(always)]
                |lane| {
                    let body = bodies[lane];
                    [
                        Record::new(body.center, body.radius),
                        Record::new(body.remainder, body.sweep_radius),
                        Record::new(body.rotation.xyz, body.rotation.w),
                        Record::new(body.velocity, body.thickness),
                        Record::new(body.angular_velocity, body.rolling_radius),
                    ]
                },
            );
        // Of the shapes that roll, only a cylinder sweeps as far as it reaches.
        let rolls = rolling_radius.above(radius.constant(0.0));
        let is_rounded = rolls & sweep_radius.below(radius);
        let (sweep_speed, lever) =
            (spin.length() * sweep_radius, Wide::select(is_rounded, sweep_radius, radius));
        Self {
            center,
            remainder,
            rotation: Quat { xyz, w },
            velocity,
            radius,
            sweep_speed,
            lever,
            rolls,
            is_rounded,
        }
    }
}

impl Travel {
    /// `fall` is the speed that gravity adds in the step.
    #[inline]
    pub fn of([a, b]: [&RigidBody; 2], fall: f32, dt: f32) -> Self {
        Travel::between([a.velocity, b.velocity], a.sweep_speed() + b.sweep_speed(), fall, dt)
    }
}

impl<T: Real> Travel<T> {
    #[inline(always)]
    fn between([a, b]: [Vec3<T>; 2], sweep_speeds: T, fall: f32, dt: f32) -> Self {
        Self { straight: (b - a) * sweep_speeds.constant(dt), curved: (sweep_speeds + fall) * dt }
    }
}

#[inline(always)]
fn select<S: Simd>(mask: Mask<S>, yes: Quat<Wide<S>>, no: Quat<Wide<S>>) -> Quat<Wide<S>> {
    Quat { xyz: Vec3::select(mask, yes.xyz, no.xyz), w: Wide::select(mask, yes.w, no.w) }
}

/// For one to sixteen contacts.
#[inline(always)]
pub(super) fn survey<S: Simd>(
    simd: S,
    contacts: &[Contact],
    bodies: &Arena<RigidBody>,
    fall: f32,
    dt: f32,
) -> Survey {
    let (mut lanes, mut touching) = ([&contacts[0]; LANES], 0);
    let mut ends = [[&bodies[contacts[0].bodies[0] as usize]; LANES]; 2];
    for (lane, contact) in (0..LANES).zip(contacts) {
        (lanes[lane], touching) = (contact, touching | u16::from(!contact.patches.is_empty()) << lane);
        (ends[0][lane], ends[1][lane]) =
            (&bodies[contact.bodies[0] as usize], &bodies[contact.bodies[1] as usize]);
    }
    let (a, b) = (End::gather(simd, &ends[0]), End::gather(simd, &ends[1]));
    let [(old_position, old_margin), (xyz, w)] = gather_all(
        simd,
        #[inline(always)]
        |lane| {
            let Contact { measured_at: pose, margin, .. } = lanes[lane];
            [Record::new(pose.position, *margin), Record::new(pose.rotation.xyz, pose.rotation.w)]
        },
    );

    let (is_swapped, offset) = (a.lever.below(b.lever), (b.center - a.center) + (b.remainder - a.remainder));
    let into_large = select(is_swapped, b.rotation, a.rotation).inverse();
    let position = into_large.rotate(Vec3::select(is_swapped, -offset, offset));
    let rotation = into_large * select(is_swapped, a.rotation, b.rotation);
    let turn = (Quat { xyz, w }.inverse() * rotation).xyz.length() * 2.0;
    let shift = (position - old_position).length();
    let moved = shift + turn * a.lever.at_most(b.lever);

    let Travel { straight, curved } =
        Travel::between([a.velocity, b.velocity], a.sweep_speed + b.sweep_speed, fall, dt);
    let (travel, size) = (straight.length() + curved, a.radius.at_most(b.radius));
    // On a round shape the point of contact moves with the smallest roll. It is followed only on what is flat.
    let is_followed = (!a.rolls | (a.is_rounded & !b.rolls)) & (!b.rolls | (b.is_rounded & !a.rolls));
    let (rolled, margin) =
        (shift + turn * Wide::select(is_swapped, a.radius, b.radius), RigidBody::margin_for(size));
    let has_slid = !(Wide::select(is_followed, moved, rolled))
        .below(size * Wide::select(is_followed, size.constant(KEPT_MOVE), size.constant(KEPT_ROLL)));
    Survey {
        position: position.store(),
        rotation: rotation.store(),
        margin: (travel + margin).store(),
        outdated: (has_slid.bits() & touching) | (moved + travel + margin * 0.25).above(old_margin).bits(),
        touching,
        rolling: (a.is_rounded.bits() ^ b.is_rounded.bits()) & touching,
    }
}
