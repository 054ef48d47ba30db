//! Bounding volumes fitted to points, such as the vertices of a mesh.

use crate::closest::largest;
use crate::double::Double;
use crate::error::{ShapeError, check_coordinates};
use crate::hull::outline;
use crate::primitive::direction_or;
use crate::{Aabb, ConvexHull, Obb, Pose, Quat, Sphere, Vec3, vec3};
use ripplet_compute::Real;

/// Only this many of a hull's faces, the largest, are tried as a side of the box.
const MOST_FACES: usize = 64;
const MOST_PIVOTS: usize = 256;

impl Sphere {
    /// The smallest ball around `points`.
    ///
    /// It grows by the furthest point until none is outside, and each time solves exactly for the few
    /// that it rests on (Welzl, 1991, with Gärtner's pivoting, 1999).
    pub fn around(points: &[Vec3]) -> Result<Self, ShapeError> {
        check_coordinates("sphere", "points", points)?;
        let furthest = |center: Double| {
            let gaps =
                points.iter().map(|&point| (Double::from(point), (Double::from(point) - center).length()));
            gaps.fold((center, 0.0), |best, next| if next.1 > best.1 { next } else { best })
        };
        let mut ball = Ball { center: points[0].into(), radius: 0.0, support: vec![points[0].into()] };
        for _ in 0..MOST_PIVOTS {
            match furthest(ball.center) {
                (point, gap) if gap > ball.radius * (1.0 + 1e-9) => ball = ball.grown_to(point),
                _ => break,
            }
        }
        let center = ball.center.rounded();
        Ok(Self { center, radius: (furthest(center.into()).1 as f32).next_up() })
    }
}

struct Ball {
    center: Double,
    radius: f64,
    support: Vec<Double>,
}

impl Ball {
    /// The smallest around its support and `point`, which is outside it and so on the new surface.
    fn grown_to(self, point: Double) -> Self {
        let subsets = (1..1u32 << self.support.len()).filter(|chosen| chosen.count_ones() < 4);
        let balls = subsets.filter_map(|chosen| {
            let members = self.support.iter().zip(0..).filter(|(_, index)| chosen >> index & 1 == 1);
            let mut support: Vec<Double> = members.map(|(&member, _)| member).collect();
            let offset = circumcenter(&support.iter().map(|&member| member - point).collect::<Vec<_>>());
            let center = point + offset;
            let gaps = self.support.iter().map(|&member| (member - center).length());
            support.push(point);
            let radius = gaps.fold(offset.length(), |most, gap| if gap > most { gap } else { most });
            radius.is_finite().then_some(Self { center, radius, support })
        });
        balls.min_by(|a, b| a.radius.total_cmp(&b.radius)).unwrap_or(self)
    }
}

/// The centre of the smallest sphere through the origin and one to three other points.
fn circumcenter(points: &[Double]) -> Double {
    let square = |vector: Double| vector.dot(vector);
    match *points {
        [a, b] => (b * square(a) - a * square(b)).cross(a.cross(b)) * (0.5 / square(a.cross(b))),
        [a, b, c] => {
            (b.cross(c) * square(a) + c.cross(a) * square(b) + a.cross(b) * square(c))
                * (0.5 / a.dot(b.cross(c)))
        }
        _ => points[0] * 0.5,
    }
}

impl Obb {
    /// A tight box around `points`: the smallest of those that lie flat on a large face of their hull,
    /// or on a plane of the axes. It is never larger than their [`Aabb`].
    pub fn around(points: &[Vec3]) -> Result<Self, ShapeError> {
        check_coordinates("box", "points", points)?;
        let hull = ConvexHull::new(points);
        let corners = hull.as_ref().map_or(points, ConvexHull::vertices);
        let mut normals = hull.as_ref().map_or_else(|| vec![flat_normal(points)], largest_faces);
        normals.extend([Vec3::X, Vec3::Y, Vec3::Z]);
        // The surface decides between boxes that have no volume.
        let cost =
            |Vec3 { x, y, z }: Vec3| x * y * z + 1e-6 * (x + y + z) * (x * y + y * z + z * x + 1e-6 * x * x);
        let boxes = normals.into_iter().map(|up| fitted(corners, resting_on(corners, up)));
        let boxes = boxes.chain([fitted(corners, Quat::IDENTITY)]);
        let best = boxes.min_by(|a, b| cost(a.size).total_cmp(&cost(b.size)));
        Ok(fitted(points, best.map_or(Quat::IDENTITY, |best| best.pose.rotation)))
    }
}

fn fitted(points: &[Vec3], rotation: Quat) -> Obb {
    let frame = Pose { position: points[0], rotation };
    let bounds = Aabb::from_points(points.iter().map(|&point| frame.to_local(point)));
    Obb { pose: Pose { position: frame.to_world(bounds.center()), rotation }, size: bounds.size() }
}

fn largest_faces(hull: &ConvexHull) -> Vec<Vec3> {
    let area = |corners: &[u32]| -> f64 {
        let fan = corners[1..].windows(2).map(|side| [corners[0], side[0], side[1]]);
        fan.map(|corners| Double::area_vector(corners.map(|at| hull.vertices()[at as usize])).length()).sum()
    };
    let mut faces: Vec<(f64, Vec3)> = hull.faces().map(|(normal, corners)| (area(corners), normal)).collect();
    faces.sort_by(|a, b| b.0.total_cmp(&a.0));
    faces.into_iter().take(MOST_FACES).map(|face| face.1).collect()
}

/// Of points that are all in one plane.
fn flat_normal(points: &[Vec3]) -> Vec3 {
    let best = |score: &dyn Fn(Vec3) -> f32| {
        points[largest(points.iter().map(|&point| score(point - points[0]))).0] - points[0]
    };
    let along = direction_or(best(&Vec3::length), Vec3::X);
    let normal = along.cross(best(&|offset| along.cross(offset).length()));
    direction_or(along.cross(normal).cross(along), along.perpendicular())
}

/// The frame with y along `up` whose rectangle around the points, seen from above, is smallest. One
/// side of that lies along their outline (Freeman and Shapira, 1975).
fn resting_on(points: &[Vec3], up: Vec3) -> Quat {
    let up = if up.y < 0.0 { -up } else { up };
    let tilt = Quat { xyz: Vec3::Y.cross(up), w: 1.0 + up.y }.normalize();
    let flattened = |&point: &Vec3| tilt.inverse().rotate(point - points[0]).scale(vec3(1.0, 0.0, 1.0));
    let flat: Vec<Vec3> = points.iter().map(flattened).collect();
    let rim = outline(&flat, (0..flat.len() as u32).collect(), Vec3::Y, 0.0);
    let rim: Vec<Vec3> = rim.into_iter().map(|corner| flat[corner as usize]).collect();
    let sides =
        (0..rim.len()).step_by((rim.len() / 512).max(1)).map(|at| rim[(at + 1) % rim.len()] - rim[at]);
    let turns = sides.map(|side| Quat::from_axis_angle(Vec3::Y, (-side.z).angle(side.x)));
    let area = |size: Vec3| size.x * size.z;
    let best = turns.map(|turn| (area(fitted(&rim, turn).size), turn)).min_by(|a, b| a.0.total_cmp(&b.0));
    (tilt * best.map_or(Quat::IDENTITY, |best| best.1)).normalize()
}
