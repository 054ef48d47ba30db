//! Carries a posture that was made for level ground onto the ground that is there.
//!
//! Each foot keeps the height over the ground under it that it had over the level. So one that the clip plants stays planted. The
//! hips sink as far as the lowest foot needs, and the legs bend to suit.

use crate::error::Result;
use ripplet::{Hit, Motion, Object, Pose, Quat, Ray, Vec3, World};
use ripplet_animation::{Ik, Posture, Skeleton, Transform, arc, nlerp};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

pub(crate) const MOST_FEET: usize = 16;
/// In lengths of a leg: how far up and down ground is looked for, and the height at which a foot no longer takes its slope.
const SEARCH: f32 = 0.7;
const FLAT_FOOTED: f32 = 0.1;
/// In lengths of a leg a second: the fastest that a foot follows the ground up or down a step.
const FASTEST_STEP: f32 = 3.0;
/// In seconds.
const SETTLING_TIME: f32 = 0.08;

/// The heights in the world that each foot last stood on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footing(Vec<f32>);

pub(crate) struct Walker<'a> {
    pub skeleton: &'a Skeleton,
    pub feet: &'a [usize],
    pub ik: &'a mut Ik,
}

/// The top of what is fixed, near a point.
pub(crate) fn ground(world: &World, near: Vec3, reach: f32) -> Result<Option<Hit>> {
    let is_fixed = |object: Object| matches!(object, Object::Body(id) if world.body(id).is_ok_and(|body| body.motion() == Motion::Fixed));
    let hit = world
        .query()
        .matching(&is_fixed)
        .cast_ray(&Ray::segment(near + Vec3::Y * reach, near - Vec3::Y * reach))?;
    Ok(hit.filter(|hit| hit.distance > 0.0))
}

impl Footing {
    pub fn plant(
        &mut self,
        world: &World,
        Walker { skeleton, feet, ik }: Walker<'_>,
        placement: &mut Transform,
        posture: &mut Posture,
        dt: f32,
    ) -> Result<()> {
        let Some(hips) = feet.first().and_then(|&foot| {
            skeleton
                .lineage(foot)
                .skip(3)
                .find(|&above| feet.iter().all(|&other| skeleton.lineage(other).any(|joint| joint == above)))
        }) else {
            return Ok(());
        };
        let (scale, rest) = (placement.scale.y, skeleton.rest());
        let leg = |foot: usize, posture: &Posture| {
            let mut joints = skeleton.lineage(foot).map(|joint| skeleton.whole(posture, joint).translation);
            [(); 3].map(|()| joints.next().unwrap_or_default())
        };
        let length_of = |[ankle, knee, hip]: [Vec3; 3]| (ankle - knee).length() + (knee - hip).length();
        let (length, is_first) = (length_of(leg(feet[0], rest)) * scale, self.0.len() != feet.len());

        if let Some(hit) = ground(world, placement.translation, SEARCH * length)? {
            placement.translation.y += (hit.point.y - placement.translation.y)
                * if is_first { 1.0 } else { -libm::expm1f(-dt / SETTLING_TIME) };
        }
        self.0.resize(feet.len(), 0.0);
        let (mut sink, mut goals) = (0.0f32, [(Vec3::ZERO, Quat::IDENTITY); MOST_FEET]);
        for ((&foot, height), goal) in feet.iter().zip(&mut self.0).zip(&mut goals) {
            let joints @ [ankle, _, hip] = leg(foot, posture);
            let under = placement.point(Vec3 { y: 0.0, ..ankle });
            let hit = ground(world, under, SEARCH * length)?;
            let (wanted, most) = (hit.map_or(under.y, |hit| hit.point.y), FASTEST_STEP * length * dt);
            *height = if is_first { wanted } else { wanted.at_least(*height - most).at_most(*height + most) };
            let lifted = (ankle.y - leg(foot, rest)[0].y) * scale / (FLAT_FOOTED * length);
            let slope =
                arc(Vec3::Y, placement.rotation.inverse().rotate(hit.map_or(Vec3::Y, |hit| hit.normal)));
            *goal = (
                ankle + Vec3::Y * ((*height - under.y) / scale),
                nlerp(slope, Quat::IDENTITY, lifted.clamp(0.0, 1.0)) * skeleton.whole(posture, foot).rotation,
            );
            let (reach, span) = ((0.995 * length_of(joints)).at_least((hip - ankle).length()), hip - goal.0);
            sink = sink
                .at_least(span.y - (reach * reach - span.x * span.x - span.z * span.z).at_least(0.0).sqrt());
        }
        skeleton.shift(posture, hips, Pose::at(Vec3::Y * -sink).into());
        for (&foot, (target, rotation)) in feet.iter().zip(goals) {
            // A straight knee is taken to bend the way that the figure faces.
            let [ankle, knee, hip] = leg(foot, posture);
            let pole = knee + ((knee - (ankle + hip) * 0.5) * 10.0 + Vec3::Z * (0.05 * length / scale));
            ik.two_bone(skeleton, posture, foot, target, pole)?;
            skeleton.orient(posture, foot, rotation);
        }
        Ok(())
    }
}
