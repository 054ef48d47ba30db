//! Reads what a probe measures from the world.

use crate::Handle;
use ripplet::{
    Aabb, BodyId, DeformableId, Error, FractureId, JointAxis, JointView, Pose, Shape, Vec3, World,
};

#[derive(Clone)]
pub(crate) enum Measure {
    Position,
    Velocity,
    AngularVelocity,
    Force,
    Torque,
    Bounds,
    Pressure(Vec3),
    GasPressure,
    Height(Vec3),
    Volume,
    VolumeIn(Shape, Pose),
    Tension,
    Energy,
    Momentum,
    Count,
    Depth,
    Load,
}

const MISMATCH: &str = "`Probe::new` admits only subjects that have the measure";

impl Measure {
    /// Appends one value for each of its columns.
    pub fn read(&self, world: &World, subject: Option<&Handle>, row: &mut Vec<f64>) -> Result<(), Error> {
        let mut push = |values: &[f32]| row.extend(values.iter().copied().map(f64::from));
        match (self, subject) {
            (Self::Energy, _) => row.push(world.energy()),
            (Self::Momentum, _) => push(&world.momentum().to_array()),
            (_, Some(Handle::Bodies(ids))) => row.extend(self.of_bodies(world, ids)?),
            (Self::Position, Some(Handle::Joint(id))) => push(&coordinates(world.joint(*id)?)),
            (Self::Force, Some(Handle::Joint(id))) => push(&world.joint(*id)?.force().to_array()),
            (Self::Torque, Some(Handle::Joint(id))) => push(&world.joint(*id)?.torque().to_array()),
            (Self::Position, Some(Handle::Fluid(id))) => push(&world.fluid(*id)?.center_of_mass().to_array()),
            (Self::Velocity, Some(Handle::Fluid(id))) => push(&world.fluid(*id)?.velocity().to_array()),
            (Self::Bounds, Some(Handle::Fluid(id))) => row.extend(corners(world.fluid(*id)?.bounds())),
            (&Self::Pressure(at), Some(Handle::Fluid(id))) => push(&[world.fluid(*id)?.pressure_at(at)]),
            // A dry gauge reads its own level.
            (&Self::Height(at), Some(Handle::Fluid(id))) => {
                push(&[world.fluid(*id)?.height_at(at).unwrap_or(at.y)])
            }
            (Self::Volume, Some(Handle::Fluid(id))) => push(&[world.fluid(*id)?.volume()]),
            (Self::VolumeIn(shape, pose), Some(Handle::Fluid(id))) => {
                push(&[world.fluid(*id)?.volume_in(shape, *pose)])
            }
            (Self::Volume, Some(Handle::Emitter(id))) => push(&[world.emitted_volume(*id)?]),
            (Self::Volume, Some(Handle::Drain(id))) => push(&[world.drained_volume(*id)?]),
            (Self::Count, Some(Handle::Trigger(id))) => row.push(world.trigger_contents(*id)?.len() as f64),
            (Self::Position, Some(Handle::Character(id))) => {
                push(&world.character(*id)?.position().to_array())
            }
            (Self::Velocity, Some(Handle::Character(id))) => {
                push(&world.character(*id)?.velocity().to_array())
            }
            (Self::Depth, Some(Handle::Character(id))) => push(&[world.character(*id)?.depth()]),
            (Self::Load, Some(Handle::Vehicle(id))) => {
                push(&world.vehicle(*id)?.wheels().map(|wheel| wheel.load))
            }
            (_, Some(Handle::Vehicle(id))) => {
                row.extend(self.of_bodies(world, &[world.vehicle(*id)?.body()])?)
            }
            (Self::Count, Some(Handle::Fracture(id))) => row.push(world.fracture(*id)?.debris().len() as f64),
            (_, Some(Handle::Fracture(id))) => row.extend(self.of_debris(world, *id)?),
            (_, Some(handle)) => self.of_deformables(world, handle.deformables(), row)?,
            (_, None) => unreachable!("{MISMATCH}"),
        }
        Ok(())
    }

    fn of_bodies(&self, world: &World, ids: &[BodyId]) -> Result<[f64; 3], Error> {
        let bodies = ids.iter().map(|&id| world.body(id)).collect::<Result<Vec<_>, _>>()?;
        Ok(match self {
            Self::Position => mean(bodies.iter().map(|body| body.center_of_mass())),
            Self::Velocity => mean(bodies.iter().map(|body| body.velocity())),
            Self::AngularVelocity => mean(bodies.iter().map(|body| body.angular_velocity())),
            Self::Force => sum(bodies.iter().map(|body| body.force())),
            _ => unreachable!("{MISMATCH}"),
        })
    }

    /// The mean by mass of all that has come loose, or that of the body until something has.
    fn of_debris(&self, world: &World, id: FractureId) -> Result<[f64; 3], Error> {
        let (fracture, mut sums, mut mass) = (world.fracture(id)?, [0.0; 3], 0.0);
        for &body in fracture.debris().iter().chain([&fracture.body()]) {
            let (own, values) = (f64::from(world.body(body)?.mass()), self.of_bodies(world, &[body])?);
            (sums, mass) = ([0, 1, 2].map(|axis| sums[axis] + own * values[axis]), mass + own);
        }
        if mass > 0.0 { Ok(sums.map(|sum| sum / mass)) } else { self.of_bodies(world, &[fracture.body()]) }
    }

    fn of_deformables(&self, world: &World, ids: &[DeformableId], row: &mut Vec<f64>) -> Result<(), Error> {
        let views = ids.iter().map(|&id| world.deformable(id)).collect::<Result<Vec<_>, _>>()?;
        let copies = views.iter();
        match self {
            Self::Position => row.extend(mean(copies.map(|copy| copy.center_of_mass()))),
            Self::Velocity => row.extend(mean(copies.map(|copy| copy.velocity()))),
            Self::Force => row.extend(sum(copies.map(|copy| copy.pin_force()))),
            Self::Bounds => row.extend(corners(copies.map(|copy| copy.bounds()).reduce(Aabb::union))),
            Self::Volume => row.push(copies.map(|copy| f64::from(copy.volume())).sum()),
            Self::GasPressure => row.push(copies.map(|copy| f64::from(copy.pressure())).sum()),
            Self::Tension => {
                row.push(copies.flat_map(|copy| copy.tensions()).copied().fold(0.0, f32::max).into())
            }
            _ => unreachable!("{MISMATCH}"),
        }
        Ok(())
    }
}

/// The slides, the turns in degrees, and the distance.
fn coordinates(joint: JointView<'_>) -> [f32; 7] {
    let [x, y, z] =
        [JointAxis::SlideX, JointAxis::SlideY, JointAxis::SlideZ].map(|axis| joint.position(axis));
    let turns =
        [JointAxis::TurnX, JointAxis::TurnY, JointAxis::TurnZ].map(|axis| joint.position(axis).to_degrees());
    [x, y, z, turns[0], turns[1], turns[2], Vec3::from([x, y, z]).length()]
}

fn corners(bounds: Option<Aabb>) -> impl Iterator<Item = f64> {
    let corners = bounds.map_or([Vec3::splat(f32::NAN); 2], |bounds| [bounds.min, bounds.max]);
    corners.into_iter().flat_map(Vec3::to_array).map(f64::from)
}

fn sum(values: impl Iterator<Item = Vec3>) -> [f64; 3] {
    values.fold([0.0; 3], |total, value| [0, 1, 2].map(|axis| total[axis] + f64::from(value[axis])))
}

/// Copies weigh the same, so this is the mean by mass.
fn mean(values: impl ExactSizeIterator<Item = Vec3>) -> [f64; 3] {
    let count = values.len() as f64;
    sum(values).map(|total| total / count)
}
