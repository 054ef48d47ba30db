//! Finds the walls that each particle is near, and what they add to its density.
//!
//! A wall stands in for the liquid that is missing behind it. Integrating the particles' own kernel
//! over it gives too much density and half the stiffness, because the liquid is in layers and the wall
//! is not: fills pop, and the first layer reads nearly twice the true pressure. So the wall has a kernel
//! of its own, whose radius and scale make a flat wall half a spacing away equal the mirror image of a
//! lattice, in both density and slope.

use super::block::Block;
use super::coupling::Reaction;
use super::footprint::Footprints;
use super::grid::Grid;
use super::kernel::LATTICE;
use super::wall_kernel;
use super::walls::{Owner, Wall, Walls};
use crate::solver::Solids;
use crate::{Aabb, Vec3, vec3};
use ripplet_compute::{Dispatcher, LANES, Lanes, Real, Record, Simd, Wide, dispatch};
use ripplet_geometry::closest_on_triangle;
use std::ops::Range;

ripplet_compute::shader!("touches.wgsl", constants [RADIUS, SCALE, REACH, SHADOW, FLOOR_RADIUS]);

/// The wall kernel's radius in spacings, and its scale.
const RADIUS: f32 = 1.11;
const SCALE: f32 = LATTICE.side_weight / wall_kernel::half_space(0.5 / RADIUS).value;
/// Walls within this many spacings are noted, so that the guard knows of all that a substep can reach.
pub(super) const REACH: f32 = 1.25;
/// The two faces of a thin plate all but cancel, though it hides the liquid behind it. So a wall's share is at least this
/// part of what its near faces give alone. That is below the true share of a thick solid, even at its edges.
const SHADOW: f32 = 0.75;
/// A needle has almost no volume and no shadow, so the wall's share is never less than a parabola in the
/// distance, which ends at this many spacings and lies below a flat wall's share.
const FLOOR_RADIUS: f32 = 0.7;

/// A particle near a wall.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// Within its block.
    pub particle: usize,
    pub wall: usize,
    /// γ, the wall's share of the density, and ∇γ, which points into the wall.
    pub share: f32,
    pub gradient: Vec3,
    /// From the nearest point of the wall, in spacings.
    pub distance: f32,
    pub normal: Vec3,
    /// Where that point is.
    pub triangle: u32,
    pub weights: Vec3,
    /// On a deformable, where its feet start and end in its block's list.
    pub feet: [u32; 2],
    pub reaction: Reaction,
}

/// What one wall gives one particle, in the wall's frame and in kernel radii.
#[derive(Clone, Copy)]
struct Sum {
    value: f32,
    gradient: Vec3,
    /// The part of those from triangles that face the particle.
    facing: (f32, Vec3),
    distance_squared: f32,
    /// From the particle to the nearest point.
    nearest: Vec3,
    triangle: u32,
    weights: Vec3,
}

const FAR: f32 = REACH / RADIUS;
const NOTHING: Sum = Sum {
    value: 0.0,
    gradient: Vec3::ZERO,
    facing: (0.0, Vec3::ZERO),
    distance_squared: FAR * FAR,
    nearest: Vec3::ZERO,
    triangle: 0,
    weights: Vec3::ZERO,
};

/// Pairs of a particle and a triangle, waiting to fill the lanes.
#[derive(Default)]
struct Pairs {
    corners: [Vec3<Lanes>; 3],
    normal: Vec3<Lanes>,
    /// The particle's lane in its pack, and the triangle.
    owners: [(usize, u32); LANES],
    count: usize,
    footprints: Footprints,
}

impl Pairs {
    #[inline(always)]
    fn integrate<S: Simd>(&mut self, simd: S, wall: &Wall, sums: &mut [Sum; LANES]) {
        let corners = [self.corners[0].load(simd), self.corners[1].load(simd), self.corners[2].load(simd)];
        let weights = closest_on_triangle(Vec3::splat(Wide::splat(simd, 0.0)), corners);
        let nearest = corners[0] * weights.x + corners[1] * weights.y + corners[2] * weights.z;
        let integral = wall_kernel::triangle(corners, self.normal.load(simd));
        let (squares, nearest, weights) =
            (nearest.length_squared().store(), nearest.store(), weights.store());
        let (values, slopes) = (integral.value.store(), integral.slope.store());
        for (pair, &(lane, triangle)) in self.owners[..self.count].iter().enumerate() {
            let sum = &mut sums[lane];
            if squares[pair] < 1.0 {
                sum.value += values[pair];
                sum.gradient -= self.normal.lane(pair) * slopes[pair];
                for (corner, &vertex) in wall.vertices(triangle).iter().flatten().enumerate() {
                    if weights[corner][pair] != 0.0 {
                        let part = self.normal.lane(pair) * -(slopes[pair] * weights[corner][pair]);
                        self.footprints.add(lane, vertex, part);
                    }
                }
                if values[pair] > 0.0 {
                    sum.facing =
                        (sum.facing.0 + values[pair], sum.facing.1 - self.normal.lane(pair) * slopes[pair]);
                }
            }
            if squares[pair] < sum.distance_squared {
                (sum.distance_squared, sum.nearest) = (squares[pair], nearest.lane(pair));
                (sum.triangle, sum.weights) = (triangle, weights.lane(pair));
            }
        }
    }

    #[inline(never)]
    fn flush(&mut self, dispatcher: Dispatcher, wall: &Wall, sums: &mut [Sum; LANES]) {
        if self.count > 0 {
            dispatch!(dispatcher, simd => self.integrate(simd, wall, sums));
        }
        self.count = 0;
    }
}

/// The lanes that are within `reach` of both the triangle's plane and its box.
#[inline(always)]
fn lanes_near<S: Simd>(simd: S, points: &Vec3<Lanes>, corners: &[Vec3; 3], normal: Vec3, reach: f32) -> u16 {
    let (points, bounds, reach) = (points.load(simd), Aabb::from_points(*corners), Wide::splat(simd, reach));
    let outside = points - points.max(bounds.min.widen(simd)).min(bounds.max.widen(simd));
    let height = (points - corners[0].widen(simd)).dot(normal.widen(simd));
    (outside.length_squared().below(reach * reach) & height.abs().below(reach)).bits()
}

pub(super) struct WallSearch<'a> {
    pub dispatcher: Dispatcher,
    pub grid: &'a Grid,
    /// Sorted, in metres.
    pub positions: &'a [Vec3],
    pub walls: &'a Walls,
    pub solids: &'a Solids,
}

impl WallSearch<'_> {
    /// Lists the touches of the block that starts at particle `first`, and leaves γ and ∇γ in its packs.
    pub fn run(&self, first: usize, block: &mut Block, screens: &mut [Record]) {
        block.touches.clear();
        block.feet.clear();
        screens.fill(Record::default());
        let mut pairs = Pairs::default();
        for (number, pack) in block.packs.iter_mut().enumerate() {
            (pack.error, pack.gradient) = Default::default();
            for run in self.grid.runs(first + number * LANES) {
                let bounds = Aabb::from_points(self.positions[run.clone()].iter().copied());
                self.walls.tree.query(&bounds.expanded(REACH * self.grid.spacing), |index| {
                    let wall = &self.walls.list[index as usize];
                    let Some(sums) = self.sum_wall(wall, run.clone(), bounds, &mut pairs) else { return };
                    for (lane, sum) in
                        sums.iter().enumerate().filter(|(_, sum)| sum.distance_squared < FAR * FAR)
                    {
                        // A particle that a moving solid has overrun is let out of it, not shut in.
                        if sum.value < -1e-3 && wall.is_moving_solid() {
                            continue;
                        }
                        let (mut touch, scale) = sum.to_touch(number * LANES + lane, index as usize, wall);
                        if let Some(corners) =
                            wall.vertices(touch.triangle).filter(|_| touch.gradient != Vec3::ZERO)
                        {
                            touch.feet[0] = block.feet.len() as u32;
                            pairs.footprints.list(
                                lane,
                                scale,
                                touch.gradient,
                                (corners, touch.weights),
                                &mut block.feet,
                            );
                            touch.feet[1] = block.feet.len() as u32;
                        }
                        pack.error[lane] += touch.share;
                        pack.gradient.set_lane(lane, pack.gradient.lane(lane) + touch.gradient);
                        let screen = &mut screens[touch.particle];
                        if screen.w() == 0.0 || touch.distance < screen.w() {
                            *screen = Record::new(touch.normal, touch.distance);
                        }
                        block.touches.push(touch);
                    }
                });
            }
        }
        block.touches.sort_unstable_by_key(|touch| (touch.particle, touch.wall));
    }

    /// `None` if no part of the wall is near the run.
    fn sum_wall(
        &self,
        wall: &Wall,
        run: Range<usize>,
        bounds: Aabb,
        pairs: &mut Pairs,
    ) -> Option<[Sum; LANES]> {
        let (reach, to_radii) = (REACH * self.grid.spacing, 1.0 / (RADIUS * self.grid.spacing));
        let local = |particle: usize| wall.pose.to_local(self.positions[particle]);
        if let Some(middle) = wall.analytic(wall.pose.to_local(bounds.center())) {
            return (middle.distance < reach + 0.5 * bounds.size().length()).then(|| {
                let mut sums = [NOTHING; LANES];
                run.for_each(|particle| {
                    sums[particle % LANES] = Sum::analytic(wall, local(particle), to_radii)
                });
                sums
            });
        }

        let region = bounds.transformed(&crate::Pose::IDENTITY.relative_to(&wall.pose)).expanded(reach);
        pairs.footprints.clear();
        let mut near: Option<(Vec3<Lanes>, [Sum; LANES])> = None;
        self.walls.visit_triangles(wall, self.solids, &region, |triangle, corners| {
            let (points, sums) = near.get_or_insert_with(|| {
                let mut points = vec3(Lanes([f32::MAX; LANES]), Lanes::default(), Lanes::default());
                run.clone().for_each(|particle| points.set_lane(particle % LANES, local(particle)));
                (points, [NOTHING; LANES])
            });
            let normal = ((corners[1] - corners[0]) * to_radii)
                .cross((corners[2] - corners[0]) * to_radii)
                .normalize_or_zero();
            let mut lanes =
                dispatch!(self.dispatcher, simd => lanes_near(simd, points, &corners, normal, reach));
            while lanes != 0 && normal != Vec3::ZERO {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                for (relative, &corner) in pairs.corners.iter_mut().zip(&corners) {
                    relative.set_lane(pairs.count, (corner - points.lane(lane)) * to_radii);
                }
                pairs.normal.set_lane(pairs.count, normal);
                pairs.owners[pairs.count] = (lane, triangle);
                pairs.count += 1;
                if pairs.count == LANES {
                    pairs.flush(self.dispatcher, wall, sums);
                }
            }
        });
        let (_, mut sums) = near?;
        pairs.flush(self.dispatcher, wall, &mut sums);
        Some(sums)
    }
}

impl Sum {
    fn analytic(wall: &Wall, point: Vec3, to_radii: f32) -> Self {
        let Some(surface) = wall.analytic(point) else { return NOTHING };
        let distance = (surface.distance * to_radii).at_least(1e-3);
        let integral = match surface.radius {
            Some(radius) => wall_kernel::ball(radius * to_radii, distance),
            None => wall_kernel::half_space(distance),
        };
        let (gradient, nearest) = (surface.normal * -integral.slope, surface.normal * -distance);
        Self { value: integral.value, gradient, distance_squared: distance * distance, nearest, ..NOTHING }
    }

    /// With the factor by which the triangles' gradients count in it.
    fn to_touch(self, particle: usize, index: usize, wall: &Wall) -> (Touch, f32) {
        let (distance, normal) = (self.distance_squared.sqrt() * RADIUS, -self.nearest.normalize_or_zero());
        // Seen from behind, a surface sums to the opposite of its share. That makes shells two-sided.
        let (scale, near) = match self.value < 0.0 {
            true => (-SCALE, (self.value - self.facing.0, self.gradient - self.facing.1)),
            false => (SCALE, self.facing),
        };
        // The near faces of a folded cloth need not be those that its touch pushes on.
        let is_rigid = matches!(wall.owner, Owner::Body { .. });
        let (value, gradient) = match is_rigid && SHADOW * near.0.abs() > self.value.abs() {
            true => (near.0 * SHADOW, near.1 * SHADOW),
            false => (self.value, self.gradient),
        };
        let nearness = (1.0 - distance / FLOOR_RADIUS).positive_part();
        let floor = 0.5 * SCALE * nearness * nearness;
        let (share, gradient, factor) = match floor > value * scale {
            true => (floor, normal * (-SCALE * nearness / FLOOR_RADIUS), 0.0),
            false => (value * scale, gradient * (scale / RADIUS), scale / RADIUS),
        };
        let (gradient, normal) = (wall.pose.rotation.rotate(gradient), wall.pose.rotation.rotate(normal));
        let Self { triangle, weights, .. } = self;
        let (feet, reaction) = ([0; 2], Reaction::None);
        (
            Touch {
                particle,
                wall: index,
                share,
                gradient,
                distance,
                normal,
                triangle,
                weights,
                feet,
                reaction,
            },
            factor,
        )
    }
}
