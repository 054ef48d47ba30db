//! A ready figure, 1.8 m tall, that stands on the origin and faces +z. Its left is +x, and at rest no joint is turned.

use crate::transform::rotation_by;
use crate::{Clip, Easing, Ik, Posture, Skeleton, SkeletonJoint, Transform, Vec3, vec3};
use std::f32::consts::{PI, TAU};

/// In metres.
pub const HEIGHT: f32 = 1.8;

const KEYS: u32 = 40;
/// Each with its parent and its place.
const TRUNK: [(&str, &str, Vec3); 5] = [
    ("hips", "", vec3(0.0, 0.98, 0.0)),
    ("spine", "hips", vec3(0.0, 1.08, 0.0)),
    ("chest", "spine", vec3(0.0, 1.3, 0.0)),
    ("neck", "chest", vec3(0.0, 1.5, 0.0)),
    ("head", "neck", vec3(0.0, 1.56, 0.0)),
];
/// The left ones. Each has `left_` or `right_` before its name, and so has a parent that is not in the trunk.
const LIMBS: [(&str, &str, Vec3); 6] = [
    ("shoulder", "chest", vec3(0.18, 1.43, 0.0)),
    ("elbow", "shoulder", vec3(0.25, 1.15, 0.0)),
    ("hand", "elbow", vec3(0.31, 0.91, 0.0)),
    ("hip", "hips", vec3(0.095, 0.91, 0.0)),
    ("knee", "hip", vec3(0.095, 0.49, 0.0)),
    ("foot", "knee", vec3(0.095, 0.08, 0.0)),
];
const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];

/// Its joints are `hips`, `spine`, `chest`, `neck` and `head`, and with `left_` or `right_` before them, `shoulder`, `elbow`,
/// `hand`, `hip`, `knee` and `foot`.
pub fn skeleton() -> Skeleton {
    let mut all: Vec<(String, String, Vec3)> =
        TRUNK.map(|(name, parent, at)| (name.into(), parent.into(), at)).into();
    for (side, sign) in SIDES {
        let named = |name: &str| {
            if TRUNK.iter().any(|joint| joint.0 == name) { name.into() } else { format!("{side}_{name}") }
        };
        all.extend(
            LIMBS.map(|(name, parent, at)| (named(name), named(parent), Vec3 { x: at.x * sign, ..at })),
        );
    }
    let joints = all.iter().map(|(name, parent, at)| {
        let parent = all.iter().position(|joint| joint.0 == *parent);
        let translation = *at - parent.map_or(Vec3::ZERO, |parent| all[parent].2);
        SkeletonJoint { name: name.clone(), parent, rest: Transform { translation, ..Transform::IDENTITY } }
    });
    Skeleton::new(joints.collect(), Vec::new()).expect("the table is a tree")
}

/// One cycle of two steps. Lengths are in metres, and angles in radians.
struct Gait {
    duration: f32,
    stride: f32,
    /// The share of the cycle that a foot is on the ground.
    stance: f32,
    lift: f32,
    /// How far the hips sink, at least and at most, and the phase at which they are lowest.
    sink: [f32; 3],
    lean: f32,
    /// The swing of the arms, and the bend of the elbows.
    arms: [f32; 2],
}

const WALK: Gait = Gait {
    duration: 1.1,
    stride: 1.1,
    stance: 0.58,
    lift: 0.1,
    sink: [0.015, 0.072, 0.04],
    lean: 0.05,
    arms: [0.35, 0.3],
};
const RUN: Gait = Gait {
    duration: 0.7,
    stride: 2.1,
    stance: 0.28,
    lift: 0.3,
    sink: [0.06, 0.11, 0.14],
    lean: 0.18,
    arms: [0.6, 1.4],
};

struct Poser<'a> {
    skeleton: &'a Skeleton,
    posture: &'a mut Posture,
}

impl Poser<'_> {
    fn joint(&self, name: &str) -> usize {
        self.skeleton.find(name).unwrap_or(0)
    }

    fn turn(&mut self, name: &str, turn: Vec3) {
        let joint = self.joint(name);
        self.posture.joints[joint].rotation = rotation_by(turn);
    }

    /// The elbow bends about its own hinge.
    fn arm(&mut self, (side, sign): (&str, f32), shoulder: Vec3, elbow: f32) {
        self.turn(&format!("{side}_shoulder"), shoulder);
        self.turn(&format!("{side}_elbow"), vec3(-4.0, -sign, 0.0).normalize_or_zero() * elbow);
    }

    fn step(&mut self, gait: &Gait, phase: f32) {
        let ([least, most, lowest], swing) = (gait.sink, libm::cosf(TAU * phase));
        let sink = least + (most - least) * 0.5 * (1.0 + libm::cosf(2.0 * TAU * (phase - lowest)));
        self.posture.joints[0].translation += vec3(0.0, -sink, gait.stride * phase);
        self.turn("spine", vec3(gait.lean, 0.25 * gait.arms[0] * swing, 0.0));
        self.turn("head", vec3(-0.5 * gait.lean, -0.25 * gait.arms[0] * swing, 0.0));
        for (side @ (name, sign), landing) in SIDES.into_iter().zip([0.0, 0.5]) {
            self.arm(
                side,
                vec3(sign * gait.arms[0] * swing, 0.0, -0.06 * sign),
                gait.arms[1] * (1.0 - 0.3 * sign * swing),
            );
            // A foot stays where it landed, and then swings a stride ahead.
            let (cycles, own) = ((phase - landing).floor(), (phase - landing).rem_euclid(1.0));
            let flight = ((own - gait.stance) / (1.0 - gait.stance)).clamp(0.0, 1.0);
            let ahead = gait.stride * (cycles + landing + 0.5 * gait.stance + Easing::Smooth.at(flight));
            let foot = self.joint(&format!("{name}_foot"));
            let ankle = self.skeleton.whole(self.skeleton.rest(), foot).translation
                + vec3(0.0, gait.lift * libm::sinf(PI * flight.sqrt()), ahead);
            _ = Ik::default().two_bone(self.skeleton, self.posture, foot, ankle, ankle + vec3(0.0, 0.5, 3.0));
            self.skeleton.orient(
                self.posture,
                foot,
                rotation_by(Vec3::X * (3.5 * gait.lift * libm::sinf(TAU * flight) * (1.0 - flight) * 2.0)),
            );
        }
    }

    fn stand(&mut self, phase: f32) {
        let breath = libm::sinf(TAU * phase);
        self.turn("spine", Vec3::X * (0.015 * breath));
        SIDES.into_iter().for_each(|side| self.arm(side, Vec3::Z * (side.1 * (0.015 * breath - 0.06)), 0.2));
    }

    fn wave(&mut self, phase: f32) {
        self.arm(SIDES[1], Vec3::ZERO, 1.1 + 0.4 * libm::sinf(TAU * phase));
        let shoulder = self.joint("right_shoulder");
        self.posture.joints[shoulder].rotation = rotation_by(Vec3::Z * -1.5) * rotation_by(Vec3::Y * -1.4);
    }
}

/// `idle`, `walk` at 1 m/s, `run` at 3 m/s, and `wave`, which moves the right arm alone. The hips carry the travel.
pub fn clips() -> [Clip; 4] {
    let skeleton = &skeleton();
    let bake = |name: &str, duration: f32, pose: &dyn Fn(&mut Poser<'_>, f32)| {
        let times: Vec<f32> = (0..=KEYS).map(|key| duration * key as f32 / KEYS as f32).collect();
        Clip::bake(name, skeleton, &times, |time, posture| {
            pose(&mut Poser { skeleton, posture }, time / duration)
        })
    };
    [
        bake("idle", 3.0, &|poser, phase| poser.stand(phase)),
        bake("walk", WALK.duration, &|poser, phase| poser.step(&WALK, phase)),
        bake("run", RUN.duration, &|poser, phase| poser.step(&RUN, phase)),
        bake("wave", 0.7, &|poser, phase| poser.wave(phase)),
    ]
}
