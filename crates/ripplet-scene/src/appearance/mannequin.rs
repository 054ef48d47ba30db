//! The skin of the built-in humanoid: tubes of oval rings, each ring on one bone or between two.

use super::{Material, Model, Part, linear};
use crate::Color;
use ripplet::{Pose, Vec3, vec3};
use ripplet_animation::{Influence, Skeleton, Skin, humanoid};
use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

const SIDES: u32 = 16;
const SKIN: Color = [226, 178, 140];
const SHIRT: Color = [232, 226, 208];
const TROUSERS: Color = [44, 74, 122];
const LEATHER: Color = [74, 50, 36];

/// Its centre, its two radii, and the two joints that it is half way between. A tube runs downwards, or backwards along a foot.
type Ring = ([f32; 3], [f32; 2], [&'static str; 2]);

#[rustfmt::skip]
const TUBES: [(Color, &[Ring]); 8] = [
    (LEATHER, &[
        ([0.0, 1.805, -0.005], [0.0, 0.0], ["head"; 2]), ([0.0, 1.79, -0.005], [0.05, 0.058], ["head"; 2]), ([0.0, 1.755, -0.008], [0.082, 0.094], ["head"; 2]),
        ([0.0, 1.71, -0.016], [0.092, 0.1], ["head"; 2]), ([0.0, 1.65, -0.035], [0.078, 0.072], ["head"; 2]), ([0.0, 1.6, -0.04], [0.0, 0.0], ["head"; 2]),
    ]),
    (SKIN, &[
        ([0.0, 1.78, 0.0], [0.0, 0.0], ["head"; 2]), ([0.0, 1.75, 0.0], [0.07, 0.08], ["head"; 2]), ([0.0, 1.7, 0.004], [0.086, 0.098], ["head"; 2]),
        ([0.0, 1.64, 0.012], [0.078, 0.094], ["head"; 2]), ([0.0, 1.59, 0.02], [0.058, 0.074], ["head"; 2]), ([0.0, 1.565, 0.0], [0.045, 0.048], ["head", "neck"]),
        ([0.0, 1.48, 0.0], [0.052, 0.052], ["neck"; 2]),
    ]),
    (SHIRT, &[
        ([0.0, 1.52, 0.0], [0.0, 0.0], ["chest"; 2]), ([0.0, 1.505, 0.0], [0.08, 0.065], ["chest"; 2]), ([0.0, 1.465, 0.0], [0.17, 0.1], ["chest"; 2]),
        ([0.0, 1.38, 0.005], [0.18, 0.125], ["chest"; 2]), ([0.0, 1.27, 0.005], [0.165, 0.125], ["chest", "spine"]), ([0.0, 1.15, 0.0], [0.148, 0.108], ["spine"; 2]),
        ([0.0, 1.08, 0.0], [0.15, 0.108], ["spine", "hips"]), ([0.0, 1.02, 0.0], [0.165, 0.116], ["hips"; 2]), ([0.0, 1.01, 0.0], [0.0, 0.0], ["hips"; 2]),
    ]),
    (TROUSERS, &[
        ([0.0, 1.04, 0.0], [0.15, 0.105], ["hips"; 2]), ([0.0, 0.95, -0.005], [0.172, 0.115], ["hips"; 2]), ([0.0, 0.87, -0.005], [0.14, 0.09], ["hips"; 2]),
        ([0.0, 0.84, 0.0], [0.0, 0.0], ["hips"; 2]),
    ]),
    (SHIRT, &[
        ([0.16, 1.485, 0.0], [0.0, 0.0], ["chest", "shoulder"]), ([0.175, 1.465, 0.0], [0.045, 0.05], ["chest", "shoulder"]), ([0.19, 1.4, 0.0], [0.058, 0.06], ["shoulder"; 2]),
        ([0.225, 1.25, 0.0], [0.05, 0.052], ["shoulder"; 2]), ([0.227, 1.245, 0.0], [0.0, 0.0], ["shoulder"; 2]),
    ]),
    (SKIN, &[
        ([0.22, 1.27, 0.0], [0.042, 0.044], ["shoulder"; 2]), ([0.24, 1.19, 0.0], [0.039, 0.04], ["shoulder"; 2]), ([0.25, 1.15, 0.0], [0.039, 0.042], ["shoulder", "elbow"]),
        ([0.263, 1.1, 0.0], [0.04, 0.042], ["elbow"; 2]), ([0.308, 0.92, 0.0], [0.024, 0.028], ["elbow", "hand"]), ([0.32, 0.86, 0.0], [0.024, 0.044], ["hand"; 2]),
        ([0.325, 0.8, 0.0], [0.016, 0.034], ["hand"; 2]), ([0.325, 0.78, 0.0], [0.0, 0.0], ["hand"; 2]),
    ]),
    (TROUSERS, &[
        ([0.08, 0.99, 0.0], [0.07, 0.08], ["hips"; 2]), ([0.09, 0.9, 0.0], [0.085, 0.095], ["hips", "hip"]), ([0.095, 0.8, 0.0], [0.084, 0.09], ["hip"; 2]),
        ([0.095, 0.56, 0.0], [0.062, 0.064], ["hip"; 2]), ([0.095, 0.49, 0.0], [0.058, 0.064], ["hip", "knee"]), ([0.095, 0.42, -0.004], [0.058, 0.062], ["knee"; 2]),
        ([0.095, 0.32, -0.006], [0.056, 0.06], ["knee"; 2]), ([0.095, 0.11, 0.0], [0.04, 0.043], ["knee"; 2]), ([0.095, 0.06, 0.0], [0.03, 0.035], ["knee", "foot"]),
    ]),
    (LEATHER, &[
        ([0.095, 0.024, 0.19], [0.0, 0.0], ["foot"; 2]), ([0.095, 0.024, 0.17], [0.036, 0.022], ["foot"; 2]), ([0.095, 0.032, 0.1], [0.048, 0.032], ["foot"; 2]),
        ([0.095, 0.05, 0.02], [0.045, 0.05], ["foot"; 2]), ([0.095, 0.046, -0.045], [0.038, 0.046], ["foot"; 2]), ([0.095, 0.04, -0.07], [0.0, 0.0], ["foot"; 2]),
    ]),
];

fn tube(skeleton: &Skeleton, color: Color, rings: &[Ring], (side, sign): (&str, f32)) -> Part {
    let bone =
        |name: &str| skeleton.find(name).or(skeleton.find(&format!("{side}_{name}"))).unwrap_or(0) as u32;
    let second_axis = if rings[0].2[0] == "foot" { -Vec3::Y } else { Vec3::Z };
    let mut part = Part {
        material: Material { color: Some(linear(color)), roughness: 0.7, ..Material::default() },
        ..Part::default()
    };
    for (&([x, y, z], [wide, deep], joints), step) in
        rings.iter().flat_map(|ring| (0..SIDES).map(move |step| (ring, step)))
    {
        let ((sin, cos), [a, b]) = (libm::sincosf(TAU * step as f32 / SIDES as f32), joints.map(bone));
        part.positions.push(vec3(sign * x + wide * cos, y, z) + second_axis * (deep * sin));
        part.influences.push(Influence { bones: [a, b, a, a], weights: [0.5, 0.5, 0.0, 0.0] });
    }
    let count = part.positions.len();
    (part.normals, part.coordinates, part.colors) =
        (vec![Vec3::ZERO; count], vec![[0.0; 2]; count], vec![[1.0; 4]; count]);
    for own in 0..count as u32 - SIDES {
        let next = own - own % SIDES + (own + 1) % SIDES;
        for triangle in [[own, next, next + SIDES], [own, next + SIDES, own + SIDES]] {
            let [a, b, c] = triangle.map(|corner| part.positions[corner as usize]);
            triangle.iter().for_each(|&corner| part.normals[corner as usize] += (b - a).cross(c - a));
            part.triangles.extend(((b - a).cross(c - a) != Vec3::ZERO).then_some(triangle));
        }
    }
    part.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
    part
}

pub(crate) fn mannequin() -> Arc<Model> {
    static MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| {
        let skeleton = humanoid::skeleton();
        let bones = (0..skeleton.joints().len())
            .map(|joint| (joint, Pose::at(-skeleton.whole(skeleton.rest(), joint).translation).into()));
        let sides = |rings: &[Ring]| {
            [("left", 1.0), ("right", -1.0)].into_iter().take(if rings[0].0[0] == 0.0 { 1 } else { 2 })
        };
        let parts =
            TUBES.iter().flat_map(|&(color, rings)| sides(rings).map(move |side| (color, rings, side)));
        let parts = parts.map(|(color, rings, side)| tube(&skeleton, color, rings, side)).collect();
        Arc::new(Model {
            skin: Skin { bones: bones.collect() },
            parts,
            clips: humanoid::clips().into(),
            skeleton,
        })
    });
    MODEL.clone()
}
