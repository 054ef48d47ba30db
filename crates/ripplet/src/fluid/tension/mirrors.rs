//! The walls that particles are mirrored in. The colour reaches much further than the pressure's touches do.

use crate::fluid::holds::Hold;
use crate::fluid::walls::{Owner, Wall, Walls};
use crate::solver::{Shares, Solids};
use crate::{Aabb, Vec3};
use ripplet_geometry::closest_on_triangle;

/// A second wall must face another way than those before it: this is the largest cosine between them.
const DISTINCT: f32 = 0.5;

pub(super) struct Mirror {
    /// Within its block.
    pub particle: usize,
    /// Towards the particle, which is so many metres away.
    pub normal: Vec3,
    pub distance: f32,
    pub wettability: f32,
    pub hold: Hold,
}

/// The nearest point of a wall.
#[derive(Clone, Copy)]
struct Foot<'a> {
    wall: &'a Wall,
    /// From the point that was asked about.
    offset: Vec3,
    triangle: u32,
    weights: Vec3,
}

fn nearest<'a>(walls: &'a Walls, solids: &Solids, point: Vec3, reach: f32) -> Option<Foot<'a>> {
    let (region, mut best) = (Aabb { min: point, max: point }.expanded(reach), None::<Foot<'_>>);
    let mut consider = |foot: Foot<'a>| {
        if foot.offset.length() < best.map_or(reach, |best| best.offset.length()) {
            best = Some(foot);
        }
    };
    walls.tree.query(&region, |index| {
        let wall = &walls.list[index as usize];
        if let Owner::Body { shape, .. } = &wall.owner {
            let local = wall.pose.to_local(point);
            if let Some(surface) = shape.closest_point(local, reach) {
                consider(Foot {
                    wall,
                    offset: wall.pose.rotation.rotate(surface.point - local),
                    triangle: 0,
                    weights: Vec3::ZERO,
                });
            }
        } else {
            walls.visit_triangles(wall, solids, &region, |triangle, corners| {
                let [a, b, c] = corners.map(|corner| corner - point);
                let weights = closest_on_triangle(Vec3::ZERO, [a, b, c]);
                consider(Foot {
                    wall,
                    offset: a * weights.x + b * weights.y + c * weights.z,
                    triangle,
                    weights,
                });
            });
        }
    });
    best
}

/// Adds the mirrors within `reach` of a particle: one at a face, two in a crease and three in a corner.
pub(super) fn find(
    walls: &Walls,
    solids: &Solids,
    (particle, position): (usize, Vec3),
    reach: f32,
    shares: &mut Shares,
    mirrors: &mut Vec<Mirror>,
) {
    let (first, mut probe) = (mirrors.len(), position);
    while mirrors.len() < first + 3
        && let Some(Foot { wall, offset, triangle, weights }) = nearest(walls, solids, probe, reach)
    {
        let normal = -offset.normalize_or_zero();
        let distance = (position - probe - offset).dot(normal);
        if !(distance > 0.0 && distance < reach)
            || mirrors[first..].iter().any(|other| other.normal.dot(normal) > DISTINCT)
        {
            break;
        }
        let hold = Hold::new(wall, (triangle, weights), position, solids, shares);
        mirrors.push(Mirror { particle, normal, distance, wettability: wall.wettability, hold });
        // From just beyond this wall's reach, the next is the nearest.
        probe += normal * (1.01 * reach - offset.length());
    }
}
