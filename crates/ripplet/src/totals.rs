//! Sums over masses: energy, momentum and centres of mass.

use crate::{Motion, Vec3, World};

/// A mass with its position and velocity.
#[derive(Clone, Copy)]
pub(crate) struct PointMass {
    pub mass: f32,
    pub position: Vec3,
    pub velocity: Vec3,
}

/// Sums in double precision, since a million `f32` terms would lose three digits.
#[derive(Default)]
pub(crate) struct Totals {
    mass: f64,
    moment: [f64; 3],
    momentum: [f64; 3],
    kinetic_energy: f64,
}

impl Totals {
    pub fn of(points: impl Iterator<Item = PointMass>) -> Self {
        let mut totals = Self::default();
        for point in points {
            let mass = f64::from(point.mass);
            totals.mass += mass;
            totals.kinetic_energy += 0.5 * mass * f64::from(point.velocity.length_squared());
            for axis in 0..3 {
                totals.moment[axis] += mass * f64::from(point.position[axis]);
                totals.momentum[axis] += mass * f64::from(point.velocity[axis]);
            }
        }
        totals
    }

    pub fn mass(&self) -> f32 {
        self.mass as f32
    }

    pub fn center(&self) -> Vec3 {
        self.per_mass(self.moment)
    }

    pub fn velocity(&self) -> Vec3 {
        self.per_mass(self.momentum)
    }

    pub fn momentum(&self) -> Vec3 {
        self.momentum.map(|sum| sum as f32).into()
    }

    fn per_mass(&self, sums: [f64; 3]) -> Vec3 {
        sums.map(|sum| if self.mass > 0.0 { (sum / self.mass) as f32 } else { 0.0 }).into()
    }
}

impl World {
    /// Kinetic, elastic and gravitational energy in joules, the last being zero at the origin.
    pub fn energy(&self) -> f64 {
        let totals = self.totals();
        let potential: f64 =
            (0..3).map(|axis| -f64::from(self.state.gravity[axis]) * totals.moment[axis]).sum();
        let bodies = self.state.bodies.iter().filter(|body| body.motion == Motion::Dynamic);
        let rotational: f64 = bodies.map(|body| f64::from(body.rotational_energy())).sum();
        let elastic: f64 = self.state.deformables.iter().map(|deformable| deformable.elastic_energy()).sum();
        let joints =
            self.state.joints.all.iter().map(|joint| f64::from(joint.elastic_energy(&self.state.bodies)));
        totals.kinetic_energy + rotational + elastic + joints.sum::<f64>() + potential
    }

    /// The linear momentum of dynamic bodies, deformables and liquid, in kg m/s.
    pub fn momentum(&self) -> Vec3 {
        self.totals().momentum()
    }

    fn totals(&self) -> Totals {
        let bodies = self.state.bodies.iter().filter(|body| body.motion == Motion::Dynamic);
        let bodies =
            bodies.map(|body| PointMass { mass: body.mass, position: body.center, velocity: body.velocity });
        let vertices = self.state.deformables.iter().flat_map(|deformable| deformable.point_masses());
        Totals::of(bodies.chain(vertices).chain(self.state.liquid.point_masses().map(|(_, point)| point)))
    }
}
