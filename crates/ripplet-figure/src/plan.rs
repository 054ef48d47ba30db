//! Which capsules a ragdoll has.

use ripplet::{Aabb, Vec3, vec3};
use ripplet_animation::{Clip, Limit, Posture, Skeleton, humanoid, swing_and_twist};
use ripplet_compute::Real;
use std::f32::consts::{FRAC_PI_4, FRAC_PI_6, PI};

/// As shares of the skin's diagonal: the shortest piece that gets a limb of its own, and the least radius.
const SHORTEST: f32 = 0.09;
const THINNEST: f32 = 0.012;

/// One capsule, in the skeleton's own frame at rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Limb {
    /// It turns with this joint, and hangs there on the nearest limb above.
    pub joint: usize,
    /// The centres of its two ends.
    pub ends: [Vec3; 2],
    /// It must be positive.
    pub radius: f32,
    /// In kg.
    pub mass: f32,
    /// How far it may turn on the limb above.
    pub limit: Limit,
}

/// A ragdoll before it is in a world. Its lengths scale with the figure, and its masses do not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RagdollPlan {
    /// One of them must be above all the others.
    pub limbs: Vec<Limb>,
    /// The torque that it takes to turn a joint, in N·m.
    pub joint_friction: f32,
}

fn usual_limit(axis: Vec3) -> Limit {
    Limit::cone(axis, FRAC_PI_4, [-FRAC_PI_6, FRAC_PI_6])
}

impl RagdollPlan {
    /// With joints that have no friction.
    pub fn new(limbs: Vec<Limb>) -> Self {
        Self { limbs, joint_friction: 0.0 }
    }

    /// Eleven limbs of 70 kg in all for the [`humanoid`], which float. Elbows and knees are hinges.
    pub fn humanoid() -> Self {
        let skeleton = humanoid::skeleton();
        let joint = |name: &str| skeleton.find(name).unwrap_or(0);
        let place = |name: &str| skeleton.whole(skeleton.rest(), joint(name)).translation;
        let trunk = |name, ends, radius, mass| Limb {
            joint: joint(name),
            ends,
            radius,
            mass,
            limit: usual_limit(Vec3::Y),
        };
        let mut limbs = vec![
            trunk("hips", [vec3(-0.06, 0.97, 0.0), vec3(0.06, 0.97, 0.0)], 0.12, 10.0),
            trunk("spine", [vec3(0.0, 1.22, 0.0), vec3(0.0, 1.41, 0.0)], 0.16, 28.0),
            trunk("head", [vec3(0.0, 1.65, 0.0), vec3(0.0, 1.69, 0.0)], 0.11, 5.0),
        ];
        for (side, sign) in [("left", 1.0), ("right", -1.0)] {
            // Each reaches so far past its two joints.
            let bones = [
                ("shoulder", "elbow", [0.05, 0.015], 0.05, 2.0, None),
                ("elbow", "hand", [0.015, 0.1], 0.045, 1.5, Some(vec3(-4.0, -sign, 0.0))),
                ("hip", "knee", [-0.025, 0.015], 0.08, 7.0, None),
                ("knee", "foot", [0.015, 0.07], 0.06, 3.0, Some(Vec3::X)),
            ];
            limbs.extend(bones.map(|(from, to, past, radius, mass, hinge): (_, _, [f32; 2], f32, _, _)| {
                let [from, to] = [from, to].map(|name| format!("{side}_{name}"));
                let along = (place(&to) - place(&from)).normalize_or_zero();
                let ends =
                    [place(&from) + along * (radius - past[0]), place(&to) - along * (radius - past[1])];
                let limit =
                    hinge.map_or(usual_limit(along), |axis| Limit::hinge(axis, [0.0, 140.0 * PI / 180.0]));
                Limb { joint: joint(&from), ends, radius, mass, limit }
            }));
        }
        Self { limbs, joint_friction: 0.5 }
    }

    /// Fits capsules to a skin, given as each vertex at rest with the joint that moves it most. A joint with little of it rides on
    /// the limb above. Each limb may lean by 45° and twist by 30°, and weighs as much as water.
    pub fn fitted(skeleton: &Skeleton, vertices: &[(Vec3, usize)]) -> Self {
        let size = |points: &[Vec3]| {
            if points.is_empty() { 0.0 } else { Aabb::from_points(points.iter().copied()).size().length() }
        };
        let (mut owned, mut limbs) = (vec![Vec::new(); skeleton.joints().len()], Vec::<Limb>::new());
        vertices.iter().for_each(|&(vertex, joint)| {
            owned.get_mut(joint).into_iter().for_each(|points| points.push(vertex))
        });
        // What stands apart from the rig, such as a prop, is no limb.
        let tree_of = |joint: usize| skeleton.lineage(joint).last();
        let mut counts = std::collections::BTreeMap::new();
        owned
            .iter()
            .enumerate()
            .filter(|(_, points)| !points.is_empty())
            .for_each(|(joint, _)| *counts.entry(tree_of(joint)).or_insert(0) += 1);
        let rig = counts.into_iter().max_by_key(|&(_, count)| count).and_then(|(tree, _)| tree);
        owned
            .iter_mut()
            .enumerate()
            .filter(|&(joint, _)| tree_of(joint) != rig)
            .for_each(|(_, points)| points.clear());
        let whole = size(&owned.concat());
        // The lowest joint that is above all of the skin.
        let skinned = || (0..owned.len()).filter(|&joint| !owned[joint].is_empty());
        let top = skinned().next().and_then(|first| {
            skeleton
                .lineage(first)
                .find(|&top| skinned().all(|joint| skeleton.lineage(joint).any(|above| above == top)))
        });
        for &joint in skeleton.order().iter().rev() {
            let (points, rest) = (std::mem::take(&mut owned[joint]), skeleton.whole(skeleton.rest(), joint));
            if size(&points) >= SHORTEST * whole || Some(joint) == top {
                let (ends, radius) = capsule_in(
                    if points.is_empty() { vec![rest.translation] } else { points },
                    THINNEST * whole,
                );
                let mass =
                    1000.0 * PI * radius * radius * ((ends[1] - ends[0]).length() + 4.0 / 3.0 * radius);
                let along = rest.rotation.inverse().rotate((ends[0] + ends[1]) * 0.5 - rest.translation);
                limbs.push(Limb {
                    joint,
                    ends,
                    radius,
                    mass,
                    limit: usual_limit(if along.length() > 1e-3 * radius { along } else { Vec3::Y }),
                });
            } else if let Some(parent) = skeleton.joints()[joint].parent {
                owned[parent].extend(points);
            }
        }
        let mut plan = Self::new(limbs);
        // That of the humanoid, for its weight and its size.
        plan.joint_friction = 0.5 * plan.mass() / 70.0 * whole / 2.0;
        plan
    }

    /// With limits that are wide enough for these clips, so that motors can follow them and a fall starts with no jolt.
    #[must_use]
    pub fn allowing(mut self, skeleton: &Skeleton, clips: &[Clip]) -> Self {
        const SAMPLES: u32 = 64;
        const WIDEST: f32 = 2.8;
        let joints: Vec<usize> = self.limbs.iter().map(|limb| limb.joint).collect();
        let mut posture = Posture::default();
        for (clip, sample) in clips.iter().flat_map(|clip| (0..=SAMPLES).map(move |sample| (clip, sample))) {
            posture.set(skeleton.rest());
            clip.sample(clip.duration() * sample as f32 / SAMPLES as f32, &mut posture);
            for Limb { joint, limit, .. } in &mut self.limbs {
                let Some(above) = skeleton.lineage(*joint).skip(1).find(|above| joints.contains(above))
                else {
                    continue;
                };
                let [rest, now] = [skeleton.rest(), &posture].map(|posture| {
                    skeleton.whole(posture, above).rotation.inverse()
                        * skeleton.whole(posture, *joint).rotation
                });
                let (swing, twist) = swing_and_twist(rest.inverse() * now, limit.axis);
                limit.swing = swing.length().at_most(WIDEST).at_least(limit.swing).only(limit.swing > 0.0);
                limit.twist = [
                    twist.at_least(-WIDEST).at_most(limit.twist[0]),
                    twist.at_most(WIDEST).at_least(limit.twist[1]),
                ];
            }
        }
        self
    }

    /// In kg.
    pub fn mass(&self) -> f32 {
        self.limbs.iter().map(|limb| limb.mass).sum()
    }

    /// With this mass in all. The friction of its joints goes with it.
    #[must_use]
    pub fn weighing(mut self, mass: f32) -> Self {
        let ratio = mass / self.mass();
        self.limbs.iter_mut().for_each(|limb| limb.mass *= ratio);
        Self { joint_friction: self.joint_friction * ratio, ..self }
    }
}

/// Along the line that the points spread most along, and as wide as their mean distance from it.
fn capsule_in(points: Vec<Vec3>, thinnest: f32) -> ([Vec3; 2], f32) {
    let center = Aabb::from_points(points.iter().copied()).center();
    let offsets = || points.iter().map(move |&point| point - center);
    let mut axis = vec3(0.6, 0.7, 0.4);
    for _ in 0..32 {
        axis = offsets().map(|offset| offset * offset.dot(axis)).sum::<Vec3>().normalize_or_zero();
    }
    let radius = (offsets().map(|offset| axis.cross(offset).length()).sum::<f32>() / points.len() as f32)
        .at_least(thinnest);
    let reach = |side: f32| {
        offsets().fold(0.0, |reach: f32, offset| (side * offset.dot(axis) - radius).at_least(reach))
    };
    ([center - axis * reach(-1.0), center + axis * reach(1.0)], radius)
}
