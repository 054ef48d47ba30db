//! Particles and their materials to and from a GPU.

use super::DeviceLiquid;
use crate::Vec3;
use crate::fluid::Liquid;
use crate::fluid::description::Material;
use crate::fluid::particles::{Particles, Shear};
use ripplet_compute::gpu::{Gpu, GpuError};
use ripplet_compute::{NO_NODE, Record};
use ripplet_geometry::gpu::ShapeLibrary;

ripplet_compute::layout!(impl Shear { from_moving_walls: Vec3, from_the_rest: Vec3 });
ripplet_compute::layout! {
    /// As a [`Material`].
    #[derive(Default)]
    struct DeviceMaterial {
        mass: f32,
        density: f32,
        viscosity: f32,
        explicit_viscosity: f32,
        implicit_viscosity: f32,
        least_viscosity: f32,
        is_viscous: bool,
        thins: bool,
        /// The thinnest viscosity, the time and the exponent.
        thinning: Vec3,
        surface_tension: f32,
        groups: u32,
    }
}

ripplet_compute::shader!(layouts [Shear, DeviceMaterial]);

impl DeviceMaterial {
    fn of(
        &Material { ref fluid, mass, explicit_viscosity, implicit_viscosity, least_viscosity, is_viscous }: &Material,
    ) -> Self {
        Self {
            mass,
            density: fluid.density,
            viscosity: fluid.viscosity,
            explicit_viscosity,
            implicit_viscosity,
            least_viscosity,
            is_viscous,
            thins: fluid.thinning.is_some(),
            thinning: fluid.thinning.map_or(Vec3::ZERO, |law| [law.thinnest, law.time, law.exponent].into()),
            surface_tension: fluid.surface_tension,
            groups: fluid.groups,
        }
    }
}

impl DeviceLiquid {
    pub fn send(&mut self, gpu: &mut Gpu, liquid: &Liquid) {
        (self.count, self.places, self.is_viscous) = (0, 0, !liquid.particles.shears.is_empty());
        self.append(gpu, &liquid.particles);
    }

    /// Sends the materials, and the shapes of the drains.
    pub fn send_controls(&mut self, gpu: &mut Gpu, liquid: &Liquid, shapes: &mut ShapeLibrary) {
        gpu.write(
            "materials",
            liquid
                .materials
                .slots()
                .iter()
                .map(|slot| slot.as_ref().map(DeviceMaterial::of).unwrap_or_default()),
        );
        let shape_of = |slot: &Option<crate::fluid::drain::Sink>| {
            slot.as_ref().map_or(NO_NODE, |sink| shapes.add(&sink.drain.shape))
        };
        self.drain_shapes = liquid.sinks.slots().iter().map(shape_of).collect();
        let is_viscous = liquid.materials.iter().any(|material| material.is_viscous);
        if !std::mem::replace(&mut self.is_viscous, is_viscous) && is_viscous {
            gpu.clear("shears", self.count);
        }
    }

    pub(super) fn append(&mut self, gpu: &mut Gpu, new: &Particles) {
        let (first, all) = (self.places, || 0..new.len());
        gpu.write_at(
            "particles",
            first,
            all().map(|own| Record::new(new.positions[own], new.pressures[own])),
        );
        gpu.write_at(
            "particle_velocities",
            first,
            all().map(|own| Record::new(new.velocities[own], f32::from(new.at_wall[own]))),
        );
        gpu.write_at(
            "particle_tags",
            first,
            all().map(|own| {
                (new.ids[own] as u32, (new.ids[own] >> 32) as u32, u32::from(new.materials[own]), 0)
            }),
        );
        if self.is_viscous {
            gpu.write_at("shears", first, all().map(|own| new.shears.get(own).copied().unwrap_or_default()));
        }
        (self.count, self.places) = (self.count + new.len(), first + new.len());
    }

    pub fn fetch(&self, gpu: &mut Gpu, liquid: &mut Liquid) -> Result<(), GpuError> {
        let (count, own) = (self.count, &mut liquid.particles);
        let [positions, velocities, tags, shears] = gpu.fetch([
            ("particles", count),
            ("particle_velocities", count),
            ("particle_tags", count),
            ("shears", if self.is_viscous { count } else { 0 }),
        ])?;
        (own.positions, own.pressures) =
            positions.items().map(|record: Record| (record.xyz(), record.w())).unzip();
        (own.velocities, own.at_wall) =
            velocities.items().map(|record: Record| (record.xyz(), record.w() != 0.0)).unzip();
        let tag = |(low, high, material, _): (u32, u32, u32, u32)| {
            (u64::from(high) << 32 | u64::from(low), material as u16)
        };
        (own.ids, own.materials) = tags.items().map(tag).unzip();
        own.shears = shears.items().collect();
        Ok(())
    }
}
