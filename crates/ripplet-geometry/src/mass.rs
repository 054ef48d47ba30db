//! Mass, centre of mass and inertia at unit density.

use crate::double::Double;
use crate::{Pose, Sym3, TriangleMesh, Vec3, vec3};
use std::f64::consts::PI;

/// How a shape's mass is spread, at a density of one: per unit volume for a solid, and per unit
/// area for a sheet or a shell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MassProperties {
    /// The volume of a solid, or the area of a sheet or a shell.
    pub mass: f32,
    /// The centre of mass.
    pub center: Vec3,
    /// The inertia tensor about `center`.
    pub inertia: Sym3,
}

impl MassProperties {
    /// A tube along y and two half balls. A length of zero gives a sphere.
    pub(crate) fn of_capsule(radius: f32, length: f32, solid: bool) -> Self {
        let (r, l) = (f64::from(radius), f64::from(length));
        // Each part's mass, its moment about y over m r², and how far out a cap's centre of mass is.
        let (tube, tube_spread, caps, caps_spread, caps_offset) = if solid {
            (PI * r * r * l, 0.5, 4.0 / 3.0 * PI * r * r * r, 0.4, 0.375 * r)
        } else {
            (2.0 * PI * r * l, 1.0, 4.0 * PI * r * r, 2.0 / 3.0, 0.5 * r)
        };
        let axial = (tube * tube_spread + caps * caps_spread) * r * r;
        let across = tube * (0.5 * tube_spread * r * r + l * l / 12.0)
            + caps * (caps_spread * r * r + l * l / 4.0 + l * caps_offset);
        let inertia = Sym3::from_diagonal(Double([across, axial, across]).rounded());
        Self { mass: (tube + caps) as f32, center: Vec3::ZERO, inertia }
    }

    /// A tube along y and, if it is not solid, the two discs that close it.
    pub(crate) fn of_cylinder(radius: f32, length: f32, solid: bool) -> Self {
        let (r, l) = (f64::from(radius), f64::from(length));
        let (tube, spread, ends) =
            if solid { (PI * r * r * l, 0.5, 0.0) } else { (2.0 * PI * r * l, 1.0, 2.0 * PI * r * r) };
        let axial = (tube * spread + 0.5 * ends) * r * r;
        let across = 0.5 * axial + (tube / 12.0 + ends / 4.0) * l * l;
        let inertia = Sym3::from_diagonal(Double([across, axial, across]).rounded());
        Self { mass: (tube + ends) as f32, center: Vec3::ZERO, inertia }
    }

    /// Parts that each come with their pose, joined by the parallel axis theorem.
    pub(crate) fn of_parts(parts: impl Iterator<Item = (Self, Pose)> + Clone) -> Self {
        let (mut mass, mut moment) = (0.0, Double::default());
        for (part, pose) in parts.clone() {
            mass += f64::from(part.mass);
            moment = moment + Double::from(pose.to_world(part.center)) * part.mass.into();
        }
        let center = (moment * (1.0 / mass)).rounded();
        let inertia = parts.fold(Sym3::default(), |sum, (part, pose)| {
            let arm = pose.to_world(part.center) - center;
            let Sym3 { diagonal: Vec3 { x, y, z }, off_diagonal } = Sym3::outer(arm);
            let shift = Sym3 { diagonal: vec3(y + z, z + x, x + y), off_diagonal: -off_diagonal };
            sum + part.inertia.rotated(pose.rotation) + shift.scaled(part.mass)
        });
        Self { mass: mass as f32, center, inertia }
    }

    /// Sums over the triangles or, for a solid, over the tetrahedra that join them to one point.
    ///
    /// A simplex of n corners and measure m has the second moment m (Σ v vᵀ + s sᵀ) / (n (n + 1)),
    /// where s = Σ v.
    pub(crate) fn of_mesh(mesh: &TriangleMesh, solid: bool) -> Self {
        let origin = Double::from(mesh.bvh().bounds().center());
        let corner_count = if solid { 4.0 } else { 3.0 };
        let squares = |Double([x, y, z])| Double([x * x, y * y, z * z]);
        let products = |Double([x, y, z])| Double([y * z, z * x, x * y]);
        let (mut mass, [mut first, mut diagonal, mut off_diagonal]) = (0.0, [Double::default(); 3]);
        for triangle in 0..mesh.triangles().len() as u32 {
            let [a, b, c] = mesh.corners(triangle).map(|corner| Double::from(corner) - origin);
            let area = (b - a).cross(c - a);
            let measure = if solid { a.dot(area) / 6.0 } else { area.length() / 2.0 };
            let (sum, weight) = (a + b + c, measure / (corner_count * (corner_count + 1.0)));
            mass += measure;
            first = first + sum * (measure / corner_count);
            diagonal = diagonal + (squares(a) + squares(b) + squares(c) + squares(sum)) * weight;
            off_diagonal = off_diagonal + (products(a) + products(b) + products(c) + products(sum)) * weight;
        }
        let center = first * (1.0 / mass);
        let Vec3 { x, y, z } = (diagonal - squares(center) * mass).rounded();
        let off_diagonal = (products(center) * mass - off_diagonal).rounded();
        let inertia = Sym3 { diagonal: vec3(y + z, z + x, x + y), off_diagonal };
        Self { mass: mass as f32, center: (origin + center).rounded(), inertia }
    }
}
