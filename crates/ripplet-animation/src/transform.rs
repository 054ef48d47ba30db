//! The two forms of a joint's place: parts that can be blended, and a matrix that can be chained.

use crate::{Pose, Quat, Vec3, vec3};
use serde::{Deserialize, Serialize};
use std::ops::Mul;

/// A scaling, then a rotation, then a translation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// Where its origin goes.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Along its own axes.
    pub scale: Vec3,
}

/// A linear map and a translation. Unlike a [`Transform`], it can hold the shear of a turned child under a stretched parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// Where x, y and z go.
    pub axes: [Vec3; 3],
    /// Where the origin goes.
    pub origin: Vec3,
}

impl Transform {
    /// It changes nothing.
    pub const IDENTITY: Self =
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: vec3(1.0, 1.0, 1.0) };

    /// So far from this one to another, with the rotation by [`nlerp`].
    pub fn towards(self, other: Self, share: f32) -> Self {
        Self {
            translation: self.translation + (other.translation - self.translation) * share,
            rotation: nlerp(self.rotation, other.rotation, share),
            scale: self.scale + (other.scale - self.scale) * share,
        }
    }

    /// Where it takes a point.
    pub fn point(self, point: Vec3) -> Vec3 {
        self.translation + self.rotation.rotate(point.scale(self.scale))
    }

    /// What undoes it, exactly if its scale is even. An axis that it flattens stays flat.
    pub fn inverse(self) -> Self {
        let (rotation, scale) =
            (self.rotation.inverse(), Vec3::from(self.scale.to_array().map(inverse_or_zero)));
        Self { translation: -rotation.rotate(self.translation).scale(scale), rotation, scale }
    }

    /// Whether all its numbers are.
    pub fn is_finite(self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

/// The right one applies first. It is exact if the left one's scale is even, and otherwise leaves out the shear.
impl Mul for Transform {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self {
            translation: self.point(first.translation),
            rotation: self.rotation * first.rotation,
            scale: self.scale.scale(first.scale),
        }
    }
}

impl From<Pose> for Transform {
    fn from(pose: Pose) -> Self {
        Self { translation: pose.position, rotation: pose.rotation, ..Self::IDENTITY }
    }
}

impl Affine {
    /// It changes nothing.
    pub const IDENTITY: Self = Self { axes: [Vec3::X, Vec3::Y, Vec3::Z], origin: Vec3::ZERO };

    /// Where it takes a direction.
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.axes[0] * vector.x + self.axes[1] * vector.y + self.axes[2] * vector.z
    }

    /// Where it takes a point.
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.vector(point) + self.origin
    }

    /// The point that it takes to this one, unless it flattens.
    pub fn source_of(&self, point: Vec3) -> Option<Vec3> {
        let ([x, y, z], offset) = (self.axes, point - self.origin);
        Some(
            Vec3::from([y.cross(z), z.cross(x), x.cross(y)].map(|dual| dual.dot(offset))) / x.dot(y.cross(z)),
        )
        .filter(|source| source.is_finite())
    }

    /// Whether all its numbers are.
    pub fn is_finite(&self) -> bool {
        self.axes.iter().all(|axis| axis.is_finite()) && self.origin.is_finite()
    }
}

impl From<Transform> for Affine {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        let [x, y, z] = rotation.axes();
        Self { axes: [x * scale.x, y * scale.y, z * scale.z], origin: translation }
    }
}

impl From<Pose> for Affine {
    fn from(pose: Pose) -> Self {
        Self { axes: pose.rotation.axes(), origin: pose.position }
    }
}

/// The right one applies first.
impl Mul for Affine {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self { axes: first.axes.map(|axis| self.vector(axis)), origin: self.point(first.origin) }
    }
}

pub(crate) fn inverse_or_zero(value: f32) -> f32 {
    if value.is_normal() { value.recip() } else { 0.0 }
}

/// By the length of a vector, about it.
pub(crate) fn rotation_by(turn: Vec3) -> Quat {
    Some(Quat::from_axis_angle(turn, turn.length()))
        .filter(|rotation| rotation.is_finite())
        .unwrap_or(Quat::IDENTITY)
}

/// The least rotation from one direction to another. It is none if either has no length.
pub fn arc(from: Vec3, to: Vec3) -> Quat {
    let (from, to) = (from.normalize_or_zero(), to.normalize_or_zero());
    let halfway = from + to;
    match halfway.length_squared() {
        _ if from == Vec3::ZERO || to == Vec3::ZERO => Quat::IDENTITY,
        ..1e-10 => Quat { xyz: from.perpendicular(), w: 0.0 }.normalize(),
        _ => Quat { xyz: from.cross(halfway), w: 0.5 * halfway.length_squared() }.normalize(),
    }
}

pub(crate) fn dot(a: Quat, b: Quat) -> f32 {
    a.xyz.dot(b.xyz) + a.w * b.w
}

/// With the second on the side of the first.
fn weighted(from: Quat, to: Quat, [kept, taken]: [f32; 2]) -> Quat {
    let taken = if dot(from, to) < 0.0 { -taken } else { taken };
    Quat { xyz: from.xyz * kept + to.xyz * taken, w: from.w * kept + to.w * taken }.normalize()
}

/// Along the shortest arc between two rotations, a little faster in its middle than at its ends.
pub fn nlerp(from: Quat, to: Quat, share: f32) -> Quat {
    weighted(from, to, [1.0 - share, share])
}

/// Along the shortest arc between two rotations, at an even speed.
pub fn slerp(from: Quat, to: Quat, share: f32) -> Quat {
    // Closer than this, nlerp is within 1e-6 rad of it.
    const NEAR: f32 = 0.9995;
    match dot(from, to).abs() {
        cosine if cosine < NEAR => {
            let angle = libm::acosf(cosine);
            weighted(from, to, [1.0 - share, share].map(|part| libm::sinf(part * angle)))
        }
        _ => nlerp(from, to, share),
    }
}
