//! Fills a shape with particles on a cubic lattice, leaving out what is already occupied.

use super::description::CHECK;
use crate::error::{Check, FASTEST};
use crate::gpu::Parts;
use crate::soft::Deformable;
use crate::world::State;
use crate::{Aabb, Error, FluidId, Pose, Quat, Shape, Vec3, World, vec3};
use ripplet_compute::Real;
use ripplet_geometry::ShapeKind;

/// The most particles that a world may hold.
pub const MAX_PARTICLES: usize = 20_000_000;

/// In spacings. At rest a particle is half a spacing from a wall and one from its neighbours; any
/// nearer and it would start compressed.
const WALL_CLEARANCE: f32 = 0.48;
const PARTICLE_CLEARANCE: f32 = 0.98;
/// A box's lattice may be this much wider to reach its sides. It is then as much flatter, and keeps its density.
const MOST_STRETCH: f32 = 1.09;

/// Describes a region of liquid for [`World::fill`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Fill {
    shape: Shape,
    pose: Pose,
    velocity: Vec3,
}

impl Fill {
    /// The inside of a solid shape.
    pub fn new(shape: Shape) -> Self {
        Self { shape, pose: Pose::IDENTITY, velocity: Vec3::ZERO }
    }

    /// Where the shape's origin is, in metres.
    pub fn position(mut self, position: impl Into<Vec3>) -> Self {
        self.pose.position = position.into();
        self
    }

    /// How the shape is turned.
    pub fn rotation(mut self, rotation: impl Into<Quat>) -> Self {
        self.pose.rotation = rotation.into();
        self
    }

    /// The velocity of the new particles, in m/s.
    pub fn velocity(self, velocity: impl Into<Vec3>) -> Self {
        Self { velocity: velocity.into(), ..self }
    }

    /// About how many particles it takes at `spacing`, if nothing is in the way.
    pub fn particle_estimate(&self, spacing: f32) -> f64 {
        let (volume, spacing) =
            (self.shape.mass_properties().map_or(0.0, |unit| unit.mass), f64::from(spacing));
        if let ShapeKind::Cuboid { size } = self.shape.kind()
            && size.min_element() < spacing as f32
        {
            return size.to_array().iter().map(|&length| (f64::from(length) / spacing).max(1.0)).product();
        }
        f64::from(volume) / (spacing * spacing * spacing)
    }

    /// The sites of the lattice in the shape's frame, layer by layer from the bottom.
    fn sites(&self, spacing: f32) -> Result<impl Iterator<Item = Vec3>, Error> {
        let bounds = self.shape.aabb(&Pose::IDENTITY);
        let size = bounds.size() / spacing;
        let is_box = matches!(self.shape.kind(), ShapeKind::Cuboid { .. });
        let whole = |length: f32| {
            f64::from(if is_box { (length + 0.02).floor().at_least(1.0) } else { length.ceil() })
        };
        let (columns, rows) = (whole(size.x), whole(size.z));
        let stretch = |length: f32, count: f64| match is_box && size.y >= 2.0 && length > count as f32 + 0.02
        {
            true => (length / count as f32).at_most(MOST_STRETCH),
            false => 1.0,
        };
        let [wide, deep] = [stretch(size.x, columns), stretch(size.z, rows)];
        let pitch = vec3(wide, 1.0 / (wide * deep), deep);
        // A box keeps its volume where it can: it is filled from the bottom, and its top layer is
        // partial, as long as that layer's centres are still inside.
        let (layers, lowest) = match is_box && size.y >= 1.0 {
            true => {
                let wanted = (self.particle_estimate(spacing).round() / (columns * rows))
                    .min(f64::from(((size.y - 0.48) / pitch.y + 1.0).floor()));
                (wanted, 0.5 - 0.5 * size.y)
            }
            false => (whole(size.y), 0.5 - 0.5 * whole(size.y) as f32),
        };
        if columns * rows * layers > 10.0 * MAX_PARTICLES as f64 {
            return CHECK.refuse("spacing", "is too fine for the box round this fill: use a larger spacing");
        }
        let first = vec3((0.5 - 0.5 * columns as f32) * wide, lowest, (0.5 - 0.5 * rows as f32) * deep);
        let (columns, rows) = (columns as u32, rows as u32);
        let sites = (0..layers.ceil() as u32).flat_map(move |layer| {
            (0..columns).flat_map(move |column| (0..rows).map(move |row| [column, layer, row]))
        });
        // Steps of the plastic number spread a partial layer evenly.
        let in_layer = move |&[column, layer, row]: &[u32; 3]| {
            (f64::from(column) * 0.754_877_666_2 + f64::from(row) * 0.569_840_291 + 0.5).fract()
                < layers - f64::from(layer)
        };
        let place = move |site: [u32; 3]| {
            bounds.center() + (first + pitch.scale(site.map(|index| index as f32).into())) * spacing
        };
        Ok(sites.filter(in_layer).map(place).filter(move |&site| is_box || self.shape.contains(site)))
    }
}

/// What is already in the region of a fill.
struct Obstacles<'a> {
    state: &'a State,
    deformables: Vec<Shape>,
    /// Sorted by cell.
    particles: Vec<([i64; 3], Vec3)>,
}

impl<'a> Obstacles<'a> {
    fn within(state: &'a State, region: Aabb) -> Self {
        let near = state.deformables.iter().filter(|deformable| deformable.reach(0.0).overlaps(&region));
        let surface = |deformable: &Deformable| {
            let shape = Shape::mesh(&deformable.positions, &deformable.structure.triangles)?;
            if deformable.is_sealed() { Ok(shape) } else { shape.hollow() }
        };
        let deformables = near.filter_map(|deformable| surface(deformable).ok()).collect();
        let near = state
            .liquid
            .particles
            .positions
            .iter()
            .filter(|&&point| region.contains(&Aabb { min: point, max: point }));
        let mut particles: Vec<_> = near.map(|&point| (cell(point, state.liquid.spacing), point)).collect();
        particles.sort_by_key(|particle| particle.0);
        Self { state, deformables, particles }
    }

    fn occupy(&self, point: Vec3, nearby: &mut Vec<u32>) -> bool {
        let spacing = self.state.liquid.spacing;
        let clearance = WALL_CLEARANCE * spacing;
        let blocks = |shape: &Shape, local: Vec3| {
            shape.closest_point(local, clearance).is_some() || shape.contains(local)
        };
        nearby.clear();
        self.state
            .broad_phase
            .query(&Aabb { min: point, max: point }.expanded(clearance), |body| nearby.push(body));
        let mut bodies = nearby.iter().map(|&body| &self.state.bodies[body as usize]);
        if bodies.any(|body| blocks(&body.shape, body.pose().to_local(point)))
            || self.deformables.iter().any(|surface| blocks(surface, point))
        {
            return true;
        }
        let [x, y, z] = cell(point, spacing);
        (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (x, y))).any(|(x, y)| {
            let row =
                &self.particles[self.particles.partition_point(|particle| particle.0 < [x, y, z - 1])..];
            let mut row = row.iter().take_while(|particle| particle.0 <= [x, y, z + 1]);
            row.any(|particle| (particle.1 - point).length() < PARTICLE_CLEARANCE * spacing)
        })
    }
}

fn cell(point: Vec3, spacing: f32) -> [i64; 3] {
    (point / spacing).to_array().map(|coordinate| coordinate.floor() as i64)
}

impl World {
    /// Fills a region with a fluid, and returns the number of particles added. It leaves out solids,
    /// the surfaces of shells and cloth, and liquid that is already there, so add those first.
    pub fn fill(&mut self, id: FluidId, fill: &Fill) -> Result<usize, Error> {
        const FILL: Check = Check("fill");
        self.prepare_edit(Parts::ALL, Parts::LIQUID)?;
        let material = self.state.liquid.materials.find(id)? as u16;
        let pose = FILL.pose(fill.pose.position, fill.pose.rotation)?;
        let velocity = FILL.vector("velocity", fill.velocity, FASTEST)?;
        if !fill.shape.is_solid() || fill.shape.mass_properties().is_none() {
            return FILL
                .refuse("shape", "must enclose a volume, so it cannot be a plane, hollow or an open mesh");
        }
        let (spacing, before) = (self.state.liquid.spacing, self.state.liquid.particles.len());
        let refuse_count = |count: f64| {
            let limit = format!("more than the limit of {MAX_PARTICLES}: use a larger spacing");
            CHECK.refuse("spacing", format!("of {spacing} m makes {count:.0} particles, {limit}"))
        };
        let estimate = before as f64 + fill.particle_estimate(spacing);
        if estimate > MAX_PARTICLES as f64 {
            return refuse_count(estimate);
        }
        let sites = fill.sites(spacing)?;

        self.state.refresh_broad_phase();
        let obstacles = Obstacles::within(&self.state, fill.shape.aabb(&pose).expanded(2.0 * spacing));
        let mut nearby = Vec::new();
        let free =
            sites.map(|site| pose.to_world(site)).filter(|&point| !obstacles.occupy(point, &mut nearby));
        let points: Vec<Vec3> = free.take(MAX_PARTICLES - before + 1).collect();
        let (added, after) = (points.len(), before + points.len());
        if after > MAX_PARTICLES {
            return refuse_count(after as f64);
        }
        self.state.index.outdate();
        self.state.wake_liquid();
        points.into_iter().for_each(|point| self.state.liquid.particles.push(material, point, velocity));
        Ok(added)
    }
}
