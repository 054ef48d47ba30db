//! The state of a node, as flat arrays.

use ripplet::{BodyId, BodyView, DeformableId, Error, FluidId, Particle, Quat, Vec3, World};
use ripplet_scene::Handle;

pub(crate) enum Refusal {
    Engine(Error),
    Other(String),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Engine(error)
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Engine(error) => error.fmt(f),
            Self::Other(text) => f.write_str(text),
        }
    }
}

type Result<T> = std::result::Result<T, Refusal>;

pub(crate) fn bytes_of<T: AsRef<[f32]>>(rows: impl IntoIterator<Item = T>) -> Vec<u8> {
    let mut bytes = Vec::new();
    rows.into_iter()
        .for_each(|row| bytes.extend(row.as_ref().iter().flat_map(|number| number.to_ne_bytes())));
    bytes
}

pub(crate) fn rows_of<const N: usize>(bytes: &[u8]) -> Vec<[f32; N]> {
    let numbers: Vec<f32> = bytes.as_chunks().0.iter().map(|&number| f32::from_ne_bytes(number)).collect();
    numbers.as_chunks().0.into()
}

fn unknown<T>(field: &str) -> Result<T> {
    Err(Refusal::Other(format!("it has no `{field}`")))
}

/// The rigid bodies that a node became.
pub(crate) fn bodies(world: &World, handle: &Handle) -> std::result::Result<Vec<BodyId>, Error> {
    Ok(match *handle {
        Handle::Character(id) => vec![world.character(id)?.body()],
        Handle::Vehicle(id) => vec![world.vehicle(id)?.body()],
        Handle::Fracture(id) => world.fracture(id)?.debris().into(),
        _ => handle.bodies().into(),
    })
}

/// In the order of their ids, which does not change from step to step.
fn particles(world: &World, id: FluidId) -> Result<Vec<Particle>> {
    let mut particles: Vec<Particle> = world.fluid(id)?.particles().collect();
    particles.sort_unstable_by_key(|particle| particle.id);
    Ok(particles)
}

pub(crate) fn read(world: &World, handle: &Handle, field: &str) -> Result<Vec<u8>> {
    let one = |vector: Vec3| Ok(bytes_of([vector.to_array()]));
    match (handle, field) {
        (&Handle::Fluid(id), _) => read_particles(&particles(world, id)?, field),
        (Handle::Cloth(_) | Handle::Rope(_) | Handle::SoftBodies(_), _) => {
            read_vertices(world, handle.deformables(), field)
        }
        (&Handle::Joint(id), "force") => one(world.joint(id)?.force()),
        (&Handle::Joint(id), "torque") => one(world.joint(id)?.torque()),
        (&Handle::Joint(id), "is_broken") => Ok(vec![world.joint(id)?.is_broken().into()]),
        (&Handle::Character(id), "position") => one(world.character(id)?.position()),
        (&Handle::Character(id), "velocity") => one(world.character(id)?.velocity()),
        (&Handle::Character(id), "is_on_ground") => Ok(vec![world.character(id)?.ground().is_some().into()]),
        (&Handle::Vehicle(id), "speed") => Ok(bytes_of([[world.vehicle(id)?.speed()]])),
        _ => {
            let views = bodies(world, handle)?.into_iter().map(|id| world.body(id));
            read_bodies(&views.collect::<std::result::Result<Vec<_>, _>>()?, field)
        }
    }
}

fn read_bodies(bodies: &[BodyView<'_>], field: &str) -> Result<Vec<u8>> {
    let vectors = |of: fn(&BodyView<'_>) -> Vec3| Ok(bytes_of(bodies.iter().map(|body| of(body).to_array())));
    match field {
        "positions" => vectors(|body| body.pose().position),
        "velocities" => vectors(|body| body.velocity()),
        "angular_velocities" => vectors(|body| body.angular_velocity()),
        "forces" => vectors(|body| body.force()),
        "rotations" => Ok(bytes_of(bodies.iter().map(|body| <[f32; 4]>::from(body.pose().rotation)))),
        "masses" => Ok(bytes_of(bodies.iter().map(|body| [body.mass()]))),
        _ => unknown(field),
    }
}

fn read_vertices(world: &World, ids: &[DeformableId], field: &str) -> Result<Vec<u8>> {
    let (mut bytes, mut first) = (Vec::new(), 0);
    for &id in ids {
        let view = world.deformable(id)?;
        bytes.extend(match field {
            "positions" => bytes_of(view.positions().iter().map(|own| own.to_array())),
            "velocities" => bytes_of(view.velocities().iter().map(|own| own.to_array())),
            "triangles" => view
                .triangles()
                .as_flattened()
                .iter()
                .flat_map(|corner| (first + corner).to_ne_bytes())
                .collect(),
            _ => return unknown(field),
        });
        first += view.positions().len() as u32;
    }
    Ok(bytes)
}

fn read_particles(particles: &[Particle], field: &str) -> Result<Vec<u8>> {
    match field {
        "positions" => Ok(bytes_of(particles.iter().map(|own| own.position.to_array()))),
        "velocities" => Ok(bytes_of(particles.iter().map(|own| own.velocity.to_array()))),
        "pressures" => Ok(bytes_of(particles.iter().map(|own| [own.pressure]))),
        "ids" => Ok(particles.iter().flat_map(|own| own.id.to_ne_bytes()).collect()),
        _ => unknown(field),
    }
}

/// So many rows. One alone stands for all.
fn spread<const N: usize, T: From<[f32; N]> + Clone>(
    bytes: &[u8],
    count: usize,
    field: &str,
) -> Result<Vec<T>> {
    match rows_of::<N>(bytes)[..] {
        [row] => Ok(vec![row.into(); count]),
        ref rows if rows.len() == count => Ok(rows.iter().map(|&row| row.into()).collect()),
        ref rows => {
            Err(Refusal::Other(format!("`{field}` must have 1 row or {count}, but has {}", rows.len())))
        }
    }
}

/// If the engine refuses one of several bodies or deformables, none is changed.
pub(crate) fn write(world: &mut World, handle: &Handle, field: &str, bytes: &[u8]) -> Result<()> {
    let (bodies, deformables) = (bodies(world, handle)?, handle.deformables());
    let before = (bodies.len() + deformables.len() > 1).then(|| world.save());
    let outcome = match *handle {
        Handle::Fluid(id) => write_particles(world, id, field, bytes),
        _ if deformables.is_empty() => write_bodies(world, &bodies, field, bytes),
        _ => write_vertices(world, deformables, field, bytes),
    };
    outcome.inspect_err(|_| before.iter().for_each(|before| world.restore(before)))
}

fn write_bodies(world: &mut World, ids: &[BodyId], field: &str, bytes: &[u8]) -> Result<()> {
    if field == "rotations" {
        let mut rotations = ids.iter().zip(spread::<4, Quat>(bytes, ids.len(), field)?);
        return Ok(rotations
            .try_for_each(|(&id, rotation)| world.change_body(id, |body| body.rotation(rotation)))?);
    }
    for (&id, vector) in ids.iter().zip(spread::<3, Vec3>(bytes, ids.len(), field)?) {
        let (linear, angular) = world.body(id).map(|body| (body.velocity(), body.angular_velocity()))?;
        match field {
            "positions" => world.change_body(id, |body| body.position(vector)),
            "velocities" => world.set_velocity(id, vector, angular),
            "angular_velocities" => world.set_velocity(id, linear, vector),
            "force" => world.apply_force(id, vector),
            "torque" => world.apply_torque(id, vector),
            "impulse" => world.apply_impulse(id, vector),
            _ => return unknown(field),
        }?;
    }
    Ok(())
}

fn write_vertices(world: &mut World, ids: &[DeformableId], field: &str, bytes: &[u8]) -> Result<()> {
    let counts =
        ids.iter().map(|&id| Ok(world.deformable(id)?.positions().len())).collect::<Result<Vec<_>>>()?;
    let (rows, mut first) = (spread::<3, Vec3>(bytes, counts.iter().sum(), field)?, 0);
    for (&id, count) in ids.iter().zip(counts) {
        let own = &rows[first..first + count];
        match field {
            "positions" => world.place_vertices(id, own),
            "velocities" => world.set_vertex_velocities(id, own),
            _ => return unknown(field),
        }?;
        first += count;
    }
    Ok(())
}

fn write_particles(world: &mut World, id: FluidId, field: &str, bytes: &[u8]) -> Result<()> {
    let own = particles(world, id)?;
    let rows = spread::<3, Vec3>(bytes, own.len(), field)?;
    let merged = |old: &[Vec3]| -> Vec<Vec3> {
        let new = |(&old, id): (&Vec3, &u64)| {
            own.binary_search_by_key(id, |own| own.id).map_or(old, |row| rows[row])
        };
        old.iter().zip(world.particle_ids()).map(new).collect()
    };
    Ok(match field {
        "positions" => world.place_particles(&merged(world.particle_positions())),
        "velocities" => world.set_particle_velocities(&merged(world.particle_velocities())),
        _ => return unknown(field),
    }?)
}
