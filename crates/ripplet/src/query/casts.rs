//! The kinds of query.

use super::index::Item;
use super::tree::Probe;
use super::{Hit, Object, Query};
use crate::error::{Check, FURTHEST, is_within};
use crate::{Aabb, Error, Ray, Vec3};
use ripplet_geometry::Placed;
use std::cmp::Ordering;

const CHECK: Check = Check("query");

impl Hit {
    /// Ties go by object and part, so that the order of a search decides nothing.
    #[inline]
    fn order(&self, other: &Self) -> Ordering {
        let nearness = self.distance.partial_cmp(&other.distance).unwrap_or(Ordering::Equal);
        nearness.then_with(|| (self.object, self.part).cmp(&(other.object, other.part)))
    }
}

impl Item<'_> {
    #[inline]
    fn hit(&self, distance: f32, point: Vec3, normal: Vec3, part: u32) -> Hit {
        Hit { object: self.object, distance, point, normal, part: self.part + part }
    }

    #[inline]
    fn cast(&self, ray: &Ray) -> Option<Hit> {
        // A line that starts behind a plane has no first point.
        let hit = self.figure.cast_ray(ray).filter(|hit| hit.distance.is_finite())?;
        Some(self.hit(hit.distance, ray.at(hit.distance), hit.normal, hit.part))
    }
}

fn along(ray: &Ray) -> Result<Probe, Error> {
    if !ray.is_valid() || !is_within(ray.origin(), FURTHEST) {
        let needs =
            format!("an origin within ±{FURTHEST:e}, a finite direction and a length of zero or more");
        return CHECK.refuse("ray", format!("must have {needs}, but is {ray:?}"));
    }
    Ok(Probe::moving(Aabb::from_points([ray.origin()]), ray))
}

fn checked<'a>(figure: impl Into<Placed<'a>>) -> Result<Placed<'a>, Error> {
    match figure.into() {
        figure if figure.is_valid() => Ok(figure),
        figure => CHECK
            .refuse("figure", format!("must be finite, with a rotation of unit length, but is {figure:?}")),
    }
}

impl Query<'_> {
    /// The best of the hits that `find` gives. It is told the distance to beat.
    #[inline]
    fn nearest(&self, probe: Probe, limit: f32, find: impl Fn(&Item<'_>, f32) -> Option<Hit>) -> Option<Hit> {
        let mut best: Option<Hit> = None;
        self.search(probe, limit, |item, limit| {
            if let Some(hit) =
                find(&item, limit).filter(|hit| best.is_none_or(|best| hit.order(&best).is_lt()))
            {
                best = Some(hit);
            }
            Some(best.map_or(limit, |best| best.distance))
        });
        best
    }

    /// The first point of a ray, segment or line that is in an object. A ray that starts inside a solid
    /// hits it at once, with a normal that points back along the ray.
    pub fn cast_ray(&self, ray: &Ray) -> Result<Option<Hit>, Error> {
        Ok(self.nearest(along(ray)?, *ray.range().end(), |item, limit| item.cast(&ray.within(limit))))
    }

    /// [`Self::cast_ray`] for each ray, on the world's threads.
    pub fn cast_rays(&self, rays: &[Ray]) -> Result<Vec<Option<Hit>>, Error> {
        let hits = self.batch(rays, |query, ray| query.cast_ray(ray).ok());
        match hits.iter().position(Option::is_none) {
            Some(bad) => CHECK.refuse("rays", format!("must be finite, but number {bad} is {:?}", rays[bad])),
            None => Ok(hits.into_iter().map(Option::flatten).collect()),
        }
    }

    /// Whether the ray hits anything. It stops at the first object that it finds.
    pub fn hits_any(&self, ray: &Ray) -> Result<bool, Error> {
        let mut is_hit = false;
        self.search(along(ray)?, *ray.range().end(), |item, limit| {
            is_hit = item.figure.cast_ray(ray).is_some();
            (!is_hit).then_some(limit)
        });
        Ok(is_hit)
    }

    /// The first hit on each object along the ray, nearest first.
    pub fn all_hits(&self, ray: &Ray) -> Result<Vec<Hit>, Error> {
        let mut hits = Vec::new();
        self.search(along(ray)?, *ray.range().end(), |item, limit| {
            hits.extend(item.cast(ray));
            Some(limit)
        });
        hits.sort_by(|a, b| a.object.cmp(&b.object).then(a.order(b)));
        hits.dedup_by_key(|hit| hit.object);
        hits.sort_by(Hit::order);
        Ok(hits)
    }

    /// What a figure first meets as it moves by `motion` without turning. A figure is a shape at a pose,
    /// from [`Shape::at`](crate::Shape::at), or a primitive.
    ///
    /// An overlap at the start is a hit whose distance is minus its depth, and whose normal leads out of it.
    /// A figure that only touches an object may slide along it or leave it.
    pub fn sweep<'b>(
        &self,
        figure: impl Into<Placed<'b>>,
        motion: impl Into<Vec3>,
    ) -> Result<Option<Hit>, Error> {
        let (figure, motion) = (checked(figure)?, CHECK.vector("motion", motion.into(), FURTHEST)?);
        let probe = Probe::moving(figure.bounds(), &Ray::new(Vec3::ZERO, motion));
        Ok(self.nearest(probe, motion.length(), |item, _| {
            let (share, met) = figure.sweep(motion, item.figure)?;
            Some(item.hit(share * motion.length() + met.distance, met.points[1], -met.normal, met.parts[1]))
        }))
    }

    /// The objects that share a point with a figure, in order.
    pub fn overlaps<'b>(&self, figure: impl Into<Placed<'b>>) -> Result<Vec<Object>, Error> {
        let mut objects = Vec::new();
        self.collect_overlaps(checked(figure)?, &mut objects);
        Ok(objects)
    }

    pub(super) fn collect_overlaps(&self, figure: Placed<'_>, objects: &mut Vec<Object>) {
        self.search(Probe::near(figure.bounds()), 0.0, |item, limit| {
            if let Err(place) = objects.binary_search(&item.object)
                && figure.overlaps(item.figure)
            {
                objects.insert(place, item.object);
            }
            Some(limit)
        });
    }

    /// Where the particles in a box are, in no order.
    pub(crate) fn particles_in(&self, region: Aabb) -> Vec<Vec3> {
        let (positions, mut found) = (&self.state.liquid.particles.positions, Vec::new());
        if !positions.is_empty() {
            let tree = self.state.tree(super::index::Kind::Liquid);
            tree.search(self.workers.dispatcher, &Probe::near(region), &mut 0.0, &mut |index, limit| {
                found.push(positions[index as usize]);
                Some(limit)
            });
        }
        found
    }

    /// The closest point of any surface within `reach`, which may be infinite. Inside a solid the distance
    /// is negative, and the deepest wins.
    pub fn closest_point(&self, point: impl Into<Vec3>, reach: f32) -> Result<Option<Hit>, Error> {
        let point = CHECK.vector("point", point.into(), FURTHEST)?;
        CHECK.within("reach", reach, 0.0..=f32::INFINITY)?;
        Ok(self.nearest(Probe::near(Aabb::from_points([point])), reach, |item, limit| {
            // A little more than the limit, so that rounding loses no tie.
            let nearest =
                item.figure.closest_point(point, 1.001 * limit.abs()).filter(|at| at.distance <= reach)?;
            Some(item.hit(nearest.distance, nearest.point, nearest.normal, 0))
        }))
    }
}
