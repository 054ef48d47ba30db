//! The walls that particles are mirrored in. The colour reaches much further than the pressure's touches do.

use crate::fluid::holds::Hold;
use crate::fluid::walls::{Wall, Walls};
use crate::solver::{Shares, Solids};
use crate::{Aabb, Vec3};
use ripplet_geometry::closest_on_triangle;
use smallvec::SmallVec;

ripplet_compute::shader!("mirrors.wgsl", constants [DISTINCT, FACING, MOST_MIRRORS]);

/// A second wall must face another way than those before it: this is the largest cosine between them.
const DISTINCT: f32 = 0.5;
/// It must also face the particle: this is the least cosine between its normal and the way there.
const FACING: f32 = 0.98;
pub(super) const MOST_MIRRORS: usize = 5;

pub(super) struct Mirror {
    /// Within its block.
    pub particle: usize,
    /// Towards the particle, which is so many metres away.
    pub normal: Vec3,
    pub distance: f32,
    pub wettability: f32,
    pub hold: Hold,
}

/// The nearest point of a part of a wall.
#[derive(Clone, Copy)]
struct Foot<'a> {
    wall: &'a Wall,
    normal: Vec3,
    distance: f32,
    triangle: u32,
    weights: Vec3,
}

/// The nearest foot of all, and the nearest that faces `point` from each direction.
fn feet<'a>(walls: &'a Walls, solids: &Solids, point: Vec3, reach: f32) -> SmallVec<[Foot<'a>; 8]> {
    let (mut feet, mut nearest) = (SmallVec::<[Foot<'a>; 8]>::new(), None::<Foot<'a>>);
    let mut consider = |foot: Foot<'a>, is_facing: bool| {
        if !(foot.distance > 0.0 && foot.distance < reach) {
            return;
        }
        if nearest.is_none_or(|nearest| foot.distance < nearest.distance) {
            nearest = Some(foot);
        }
        match feet.iter_mut().find(|other| other.normal.dot(foot.normal) > DISTINCT) {
            Some(other) if is_facing && foot.distance < other.distance => *other = foot,
            None if is_facing => feet.push(foot),
            _ => {}
        }
    };
    let around = |point: Vec3| Aabb { min: point, max: point }.expanded(reach);
    walls.tree.query(&around(point), |index| {
        let wall = &walls.list[index as usize];
        let local = wall.pose.to_local(point);
        let foot = |normal: Vec3, distance, triangle, weights| Foot {
            wall,
            normal: wall.pose.rotation.rotate(normal),
            distance,
            triangle,
            weights,
        };
        if let Some(surface) = wall.analytic(local) {
            return consider(foot(surface.normal, surface.distance, 0, Vec3::ZERO), true);
        }
        walls.visit_triangles(wall, solids, &around(local), |triangle, corners| {
            let [a, b, c] = corners.map(|corner| (corner - local) / reach);
            let weights = closest_on_triangle(Vec3::ZERO, [a, b, c]);
            let away = -(a * weights.x + b * weights.y + c * weights.z);
            if away.length_squared() < 1.0 {
                let normal = away.normalize_or_zero();
                let is_facing = normal.dot((b - a).cross(c - a).normalize_or_zero()).abs() > FACING;
                consider(foot(normal, away.length() * reach, triangle, weights), is_facing);
            }
        });
    });
    feet.extend(nearest);
    feet
}

/// Adds the mirrors within `reach` of a particle: one at a face, two in a crease or a gap, and more in a corner or a tube.
pub(super) fn find(
    walls: &Walls,
    solids: &Solids,
    (particle, position): (usize, Vec3),
    reach: f32,
    shares: &mut Shares,
    mirrors: &mut Vec<Mirror>,
) {
    let (first, mut feet) = (mirrors.len(), feet(walls, solids, position, reach));
    feet.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    for Foot { wall, normal, distance, triangle, weights } in feet {
        let known = &mirrors[first..];
        if known.len() < MOST_MIRRORS && known.iter().all(|other| other.normal.dot(normal) <= DISTINCT) {
            let hold = Hold::new(wall, (triangle, weights), position, solids, shares);
            mirrors.push(Mirror { particle, normal, distance, wettability: wall.wettability, hold });
        }
    }
}
