//! Contact points, and how many of them become a few manifolds of at most four.

use crate::closest::{largest, sign};
use crate::{Pose, Vec3, vec3};

ripplet_compute::shader!("manifold.wgsl", constants [MAX_MANIFOLDS, LIKE_NORMALS, NEARNESS]);

const MAX_MANIFOLDS: usize = 16;
/// Normals within about 4° share a manifold.
pub(super) const LIKE_NORMALS: f32 = 0.9975;
/// A point that is this many tolerances further out than the deepest counts for half.
const NEARNESS: f32 = 4.0;

/// A place where two shapes touch, or soon may.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ContactPoint {
    /// Midway between the surfaces, on the world's axes, from the position of the first shape.
    pub position: Vec3,
    /// The gap along the normal; negative for an overlap.
    pub separation: f32,
    /// Names the features that touch, so it stays the same while they do.
    pub id: u32,
}

/// One to four contact points with one normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Manifold {
    /// The unit direction from the first shape to the second, on the world's axes.
    pub normal: Vec3,
    points: [ContactPoint; 4],
    count: u8,
}

impl Manifold {
    /// The points.
    #[inline]
    pub fn points(&self) -> &[ContactPoint] {
        &self.points[..self.count.into()]
    }

    #[inline]
    pub(super) fn place(&mut self, pose: &Pose, reversed: bool) {
        self.normal = pose.rotation.rotate(if reversed { -self.normal } else { self.normal });
        for point in &mut self.points[..self.count.into()] {
            point.position = pose.to_world(point.position);
        }
    }

    /// Adds a point unless one is as good as there already.
    #[inline]
    fn add(&mut self, point: ContactPoint, tolerance: f32) {
        let is_apart =
            |old: &ContactPoint| (old.position - point.position).length_squared() > tolerance * tolerance;
        if self.points().iter().all(is_apart) {
            self.points[usize::from(self.count)] = point;
            self.count += 1;
        }
    }

    /// Triangles and parts that meet at a point each find it, and rounding picks the one that is kept.
    /// Taking the lowest of their ids keeps the point's from changing.
    fn settle_ids(&mut self, contacts: &[Contact], tolerance: f32) {
        for point in &mut self.points[..self.count.into()] {
            for other in contacts.iter().map(|contact| &contact.point) {
                if (other.position - point.position).length_squared() <= tolerance * tolerance {
                    point.id = point.id.min(other.id);
                }
            }
        }
    }

    /// Keeps a deepest point, and those that span the most area with it. Nearer points are
    /// favoured, so that a wide margin does not crowd out the ones that bear the load.
    fn spanning(normal: Vec3, contacts: &[Contact], tolerance: f32) -> Self {
        let mut manifold = Self { normal, points: Default::default(), count: 0 };
        let points = contacts.iter().map(|contact| &contact.point);
        let deepest = -largest(points.clone().map(|point| -point.separation)).1;
        let best =
            |score: &dyn Fn(&ContactPoint) -> f32| contacts[largest(points.clone().map(score)).0].point;
        let weight = |point: &ContactPoint| 1.0 / (NEARNESS * tolerance + point.separation - deepest);

        // Depth alone would pick another point of a level patch at every step.
        let skew = vec3(0.81, 0.49, 0.32);
        let is_deep = |point: &ContactPoint| point.separation <= deepest + 0.1 * tolerance;
        let first = best(&|point| if is_deep(point) { point.position.dot(skew) } else { f32::MIN });
        let second = best(&|point| normal.cross(point.position - first.position).length() * weight(point));
        let area = |from: &ContactPoint, to: &ContactPoint, point: &ContactPoint| {
            (to.position - from.position).cross(point.position - from.position).dot(normal)
        };
        let third = best(&|point| area(&first, &second, point).abs() * weight(point));
        let outward = -sign(area(&first, &second, &third));
        let fourth = best(&|point| {
            let areas =
                vec3(area(&first, &second, point), area(&second, &third, point), area(&third, &first, point));
            (areas * outward).max_element() * weight(point)
        });
        [first, second, third, fourth].into_iter().for_each(|point| manifold.add(point, 0.1 * tolerance));
        manifold
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub normal: Vec3,
    pub point: ContactPoint,

    group: u32,
}

/// The contacts of the pair in hand, in the frame of its first shape.
#[derive(Clone, Debug, Default)]
pub(super) struct Contacts {
    pub found: Vec<Contact>,
    /// The shallowest of the overlaps that were set aside.
    pub reserve: Option<Contact>,
    pub margin: f32,
    /// A length too small to matter to this pair.
    pub tolerance: f32,
    /// What a search that found nothing has learnt: two convex shapes are at least this far apart.
    pub gap: f32,
}

impl Contacts {
    pub fn start(&mut self, margin: f32, tolerance: f32) {
        self.found.clear();
        (self.reserve, self.margin, self.tolerance) = (None, margin, tolerance);
    }

    /// Takes back the contacts from `first` on, which are overlaps that may not be the shortest way
    /// out. The shallowest still counts if no other overlap is found.
    pub fn set_aside(&mut self, first: usize) {
        let candidates = self.found.drain(first..).chain(self.reserve);
        self.reserve = candidates.max_by(|a, b| a.point.separation.total_cmp(&b.point.separation));
    }

    /// Records a contact if it is within the margin.
    #[inline]
    pub fn add(&mut self, normal: Vec3, position: Vec3, separation: f32, id: u32) {
        if separation <= self.margin && separation.is_finite() {
            let point = ContactPoint { position, separation, id };
            self.found.push(Contact { normal, point, group: 0 });
        }
    }

    /// Groups the contacts by normal. Each group takes the normal of its deepest contact, and if
    /// there are too many groups the furthest are left out.
    pub fn group_into(&mut self, manifolds: &mut Vec<Manifold>) {
        if let Some(reserve) = self.reserve
            && self.found.iter().all(|contact| contact.point.separation >= 0.0)
        {
            self.found.push(reserve);
        }
        let mut normals = [Vec3::ZERO; MAX_MANIFOLDS];
        let Some(first) = self.found.first() else { return };
        normals[0] = first.normal;
        if self.found.iter().any(|contact| contact.normal != normals[0]) {
            self.sort_into_groups(&mut normals);
        }
        for (group, normal) in self.found.chunk_by(|a, b| a.group == b.group).zip(normals) {
            let mut manifold = Manifold { normal, points: Default::default(), count: 0 };
            if group.len() > 4 {
                manifold = Manifold::spanning(normal, group, self.tolerance);
            } else {
                group.iter().for_each(|contact| manifold.add(contact.point, 0.1 * self.tolerance));
            }
            if group.len() > manifold.points().len() {
                // At half the spacing of the points, no two of them can take one id.
                manifold.settle_ids(group, 0.05 * self.tolerance);
            }
            manifolds.push(manifold);
        }
    }

    fn sort_into_groups(&mut self, normals: &mut [Vec3; MAX_MANIFOLDS]) {
        let mut grouped = 0;
        for (group, normal) in (0..).zip(normals) {
            let rest = &mut self.found[grouped..];
            let deepest = largest(rest.iter().map(|contact| -contact.point.separation)).0;
            let Some(leader) = rest.get(deepest) else { break };
            *normal = leader.normal;
            let mut members = 0;
            for index in 0..rest.len() {
                if index == deepest || rest[index].normal.dot(*normal) >= LIKE_NORMALS {
                    rest[index].group = group;
                    rest.swap(members, index);
                    members += 1;
                }
            }
            grouped += members;
        }
        self.found.truncate(grouped);
    }
}

/// One id for two features. Small numbers never share one.
#[inline]
pub(super) fn pair_id(first: u32, second: u32) -> u32 {
    (first ^ first >> 15).wrapping_add(1).wrapping_mul(0x9e37_79b1).wrapping_add(second)
}
