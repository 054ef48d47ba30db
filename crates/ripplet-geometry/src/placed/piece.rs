//! The convex pieces that every figure is made of, and the gap and the sweep between two of them.

use crate::double::Double;
use crate::gjk::{self, Gap, Proximity, Support, furthest_of, furthest_of_disc};
use crate::shape::HORIZON;
use crate::{Aabb, Pose, Quat, Vec3, epa};
use ripplet_compute::Real;

/// As shares of the pieces' size: a gap that is none, one that ends a sweep, and an overlap that is
/// only the rounding of a resting pose.
const TOUCHING: f64 = 1e-11;
const ARRIVED: f64 = 1e-8;
const RESTING: f64 = 1e-6;
/// A sweep at a smaller sine to a surface runs along it.
const GRAZING: f64 = 1e-6;
const LOOK_AHEAD: f64 = 1e-4;
const MOST_ADVANCES: usize = 48;

#[derive(Clone, Copy)]
pub(super) enum Core<'a> {
    Points(&'a [Vec3]),
    /// Half its lengths.
    Box(Vec3),
    Cylinder {
        ends: [Vec3; 2],
        axis: Vec3,
        radius: f32,
    },
    /// Behind the plane through the origin with this normal.
    HalfSpace(Vec3),
}

/// A pose whose position keeps the digits of a small figure beside a large one.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub rotation: Quat,
    pub position: Double,
}

impl Place {
    pub fn rounded(&self) -> Pose {
        Pose { rotation: self.rotation, position: self.position.rounded() }
    }

    pub fn of_part(&self, within: &Pose) -> Self {
        let position = self.position + self.rotation.rotate(within.position).into();
        Self { rotation: self.rotation * within.rotation, position }
    }
}

/// A core at a pose, grown by a radius.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    core: Core<'a>,
    radius: f64,
    axes: [Double; 3],
    origin: Double,
    local_center: Vec3,
    pub bounds: Aabb,
    pub part: u32,
}

impl Support for Piece<'_> {
    fn center(&self) -> Double {
        self.origin + self.turned(self.local_center.into())
    }

    #[inline]
    fn furthest(&self, direction: Double) -> Double {
        let local = Double(self.axes.map(|axis| axis.dot(direction)));
        self.origin
            + self.turned(match self.core {
                Core::Points(points) => furthest_of(points, local),
                Core::Box(half) => {
                    Double([0, 1, 2].map(|axis| f64::from(half[axis]).copysign(local.0[axis])))
                }
                Core::Cylinder { ends, axis, radius } => {
                    furthest_of(&ends, local) + furthest_of_disc(axis, radius, local)
                }
                Core::HalfSpace(_) => Double::default(),
            })
    }

    fn axis(&self) -> Option<Double> {
        let Core::Cylinder { axis, .. } = self.core else { return None };
        Some(self.turned(axis.into()))
    }
}

impl<'a> Piece<'a> {
    /// `bounds` is around the piece in its own frame.
    pub fn new(core: Core<'a>, radius: f32, bounds: Aabb, place: &Place, part: u32) -> Self {
        let local_center = bounds.center();
        let bounds = match core {
            Core::HalfSpace(_) => Aabb::around(Vec3::ZERO, Vec3::splat(HORIZON)),
            _ => bounds.transformed(&place.rounded()),
        };
        let (axes, origin) = (place.rotation.axes().map(Double::from), place.position);
        Self { core, radius: radius.positive_part().into(), axes, origin, local_center, bounds, part }
    }

    #[inline]
    fn turned(&self, Double([x, y, z]): Double) -> Double {
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    fn plane(&self) -> Option<Double> {
        let Core::HalfSpace(normal) = self.core else { return None };
        Some(self.turned(normal.into()).unit_or(Vec3::Y.into()))
    }

    fn size(&self) -> f64 {
        if self.plane().is_some() { 0.0 } else { self.bounds.size().max_element().into() }
    }

    /// A point of the core, well inside it.
    pub fn middle(&self) -> Double {
        let mean = |points: &[Vec3]| {
            points.iter().fold(Double::default(), |sum, &point| sum + point.into())
                * (1.0 / points.len() as f64)
        };
        self.origin
            + self.turned(match self.core {
                Core::Points(points) => mean(points),
                Core::Cylinder { ends, .. } => mean(&ends),
                Core::Box(_) | Core::HalfSpace(_) => Double::default(),
            })
    }

    /// The point of the surface that is furthest along the unit vector `direction`.
    pub fn outermost(&self, direction: Double) -> Double {
        self.furthest(direction) + direction * self.radius
    }

    /// The gap to `other` if it is at most `reach`. Two half-spaces have none.
    pub fn gap(&self, other: &Self, reach: f64) -> Option<Gap> {
        let gap = match self.proximity(other, reach) {
            Proximity::Far(_) => return None,
            Proximity::Near(gap) => gap,
            Proximity::Touching => epa::penetration(self, other),
        };
        let distance = gap.distance - self.radius - other.radius;
        (distance <= reach).then(|| Gap { distance, on_b: gap.on_b - gap.normal * other.radius, ..gap })
    }

    pub fn touches(&self, other: &Self) -> bool {
        match self.proximity(other, 0.0) {
            Proximity::Far(_) => false,
            Proximity::Near(gap) => gap.distance <= self.radius + other.radius,
            Proximity::Touching => true,
        }
    }

    /// Of the cores.
    fn proximity(&self, other: &Self, reach: f64) -> Proximity {
        match (self.plane(), other.plane()) {
            (Some(_), Some(_)) => Proximity::Far(0.0),
            (Some(normal), None) => {
                let on_b = other.furthest(normal * -1.0);
                Proximity::Near(Gap { distance: normal.dot(on_b - self.origin), normal, on_b })
            }
            (None, Some(up)) => {
                let lowest = self.furthest(up * -1.0);
                let distance = up.dot(lowest - other.origin);
                Proximity::Near(Gap { distance, normal: up * -1.0, on_b: lowest - up * distance })
            }
            (None, None) => {
                let touching = TOUCHING * (self.size() + other.size());
                gjk::proximity(self, other, touching, reach.abs() + self.radius + other.radius)
            }
        }
    }

    /// How far this piece moves along `direction` before it meets `other`, and how they then lie.
    ///
    /// Each advance goes to the plane that parts the two, so it never passes a contact (Mirtich's
    /// conservative advancement).
    pub fn sweep(&self, direction: Double, reach: f64, other: &Self) -> Option<(f64, Gap)> {
        let size = self.size() + other.size();
        let (mut moved, mut travel) = (*self, 0.0);
        let mut gap = self.gap(other, reach)?;
        if gap.distance < -RESTING * size {
            return Some((0.0, gap));
        }
        for _ in 0..MOST_ADVANCES {
            let approach = direction.dot(gap.normal);
            if approach <= GRAZING || travel + gap.distance / approach > reach {
                return None;
            }
            if gap.distance <= ARRIVED * size {
                break;
            }
            // Stopping a hair short leaves a gap to take the normal from.
            travel += (gap.distance - 0.5 * ARRIVED * size) / approach;
            moved.origin = self.origin + direction * travel;
            gap = moved.gap(other, f64::INFINITY)?;
        }
        // A touch at the rim of a face can have any normal. A little further on it shows whether the
        // piece only slides along that face.
        moved.origin = self.origin + direction * (travel + LOOK_AHEAD * size);
        let slides =
            |ahead: Gap| ahead.distance >= -RESTING * size && direction.dot(ahead.normal).abs() <= GRAZING;
        (!moved.gap(other, RESTING * size).is_some_and(slides))
            .then_some((travel, Gap { distance: 0.0, ..gap }))
    }
}
