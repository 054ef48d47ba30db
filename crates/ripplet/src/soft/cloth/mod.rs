//! Cloth: springs along its edges, hinges across them, and perhaps a gas inside.

mod description;
mod fabric;
mod gas;
mod hinges;
mod pattern;
mod springs;
mod stored;
mod tear;
mod trios;

pub use description::Cloth;
pub(super) use stored::{SheetCache, StoredCloth};
pub(super) use tear::tear;

use super::effort::{Load, Schedule};
use super::model::Pass;
use super::structure::{area_vectors, volume};
use super::vertices::Part;
use super::{Air, ConstraintRows, Structure};
use crate::Vec3;
use fabric::Fabric;
use gas::Gas;
use hinges::Moment;
use ripplet_compute::{Real, Team};
use springs::Tension;
use std::sync::Arc;

#[cfg(feature = "gpu")]
pub(super) use {hinges::device::DeviceHinge, hinges::hinge_stride, springs::device::DeviceTrio};

ripplet_compute::shader!(parts [springs::SHADER, hinges::SHADER, gas::SHADER]);

/// The most passes in a second that a few loaded edges may ask for. In a solid their strain would be a sag, but in
/// cloth it is local.
const EASY_EFFORT: f32 = 7680.0;
/// The strain that a gathered cloth recovers in a second, so that it billows and does not burst out.
const BILLOWING: f32 = 1.0;

#[derive(Clone)]
pub(super) struct Sheet {
    pub description: Arc<Cloth>,
    fabric: Arc<Fabric>,
    tensions: Vec<Tension>,
    moments: Vec<Moment>,
    pub gas: Option<Gas>,
    /// How far its edges may still be short, if it began gathered. None until a substep has measured it.
    gathering: Option<f32>,
}

impl Sheet {
    fn new(description: Arc<Cloth>, structure: &Structure, gas: Option<Gas>) -> Self {
        let fabric = Fabric::new(structure, &description);
        Self {
            tensions: fabric.edges.slack(),
            moments: fabric.hinges.slack(),
            fabric: Arc::new(fabric),
            description,
            gas,
            gathering: None,
        }
    }

    pub fn effort(&self, load: Load) -> f32 {
        load.effort(self.fabric.edges.frequency_squared, EASY_EFFORT).at_least(self.fabric.hinges.effort())
    }

    /// Applies the air, and adds the row of the gas. `areas` is scratch.
    pub fn feel_gases(
        &self,
        structure: &Structure,
        air: Option<Air>,
        (time, h): (f64, f32),
        part: &mut Part<'_>,
        areas: &mut Vec<Vec3>,
        rows: &mut ConstraintRows,
    ) {
        if air.is_none() && self.gas.is_none() {
            return;
        }
        let positions = part.positions;
        let position = |vertex: u32| positions[vertex as usize].xyz();
        areas.resize(positions.len(), Vec3::ZERO);
        area_vectors(&structure.triangles, position, areas);
        if let Some(air) = air {
            // Each vertex catches the air of the area that it has the mass of, so that a flat sheet falls flat.
            let per_mass = 1.0 / self.description.material.area_density;
            let areas = areas
                .iter()
                .zip(&structure.masses)
                .map(|(area, mass)| area.normalize_or_zero() * (mass * per_mass));
            air.blow_on_cloth(part, areas, self.description.material.aerodynamics, time, h);
        }
        if let Some(gas) = self.gas {
            gas.add_row(volume(&structure.triangles, position), areas, rows);
        }
    }

    pub fn run(&mut self, team: Team, pass: Pass, schedule: Schedule, part: &mut Part<'_>) {
        self.fabric.hinges.sweep(team, pass, schedule, &mut self.moments, part);
        let gathering = self.gathering.get_or_insert_with(|| self.fabric.edges.gathering(part.positions));
        if pass == Pass::WarmStart {
            *gathering -= BILLOWING * schedule.h;
        }
        self.fabric.edges.sweep(team, pass, schedule, *gathering, &mut self.tensions, part);
    }

    /// The angular impulse that its edges have wrongly given it in this substep.
    pub fn twist(&mut self, team: Team) -> Vec3 {
        self.fabric.edges.twist(team, &mut self.tensions)
    }

    pub fn load(&mut self, team: Team, h: f32) -> Load {
        self.fabric.edges.load(team, &mut self.tensions, h)
    }

    pub fn store_forces(&mut self, h: f32) {
        self.moments.iter_mut().for_each(|moment| moment.store_torque(h));
        self.tensions.iter_mut().for_each(|tension| tension.store_force(h));
    }

    pub fn slacken(&mut self) {
        self.gathering = None;
        (self.tensions, self.moments) = (self.fabric.edges.slack(), self.fabric.hinges.slack());
    }

    pub fn energy(&self, structure: &Structure, positions: &[Vec3]) -> f64 {
        let gas =
            self.gas.map(|gas| gas.energy(volume(&structure.triangles, |vertex| positions[vertex as usize])));
        self.fabric.edges.energy(&self.tensions)
            + self.fabric.hinges.energy(&self.moments)
            + gas.unwrap_or(0.0)
    }
}

#[cfg(feature = "gpu")]
impl Sheet {
    pub fn tears(&self) -> bool {
        self.description.material.strength.is_finite()
    }

    /// Adds it to what a GPU is sent, and returns how far it is gathered.
    pub fn describe(
        &self,
        positions: &[Vec3],
        (number, member): (u32, &mut super::device::SoftMember),
        elements: &mut super::device::Elements,
    ) -> f32 {
        let (Fabric { edges, hinges }, material) = (&*self.fabric, &self.description.material);
        edges.describe(&self.tensions, (number, member), &mut elements.trios);
        hinges.describe(&self.moments, (number, member), &mut elements.hinges);
        member.aerodynamics =
            [1.0 / material.area_density, material.aerodynamics[0], material.aerodynamics[1]].into();
        member.gas = self.gas.map_or(Vec3::ZERO, |gas| [gas.pressure, gas.volume, gas.ambient].into());
        let records = || {
            positions.iter().map(|&position| ripplet_compute::Record::new(position, 0.0)).collect::<Vec<_>>()
        };
        self.gathering.unwrap_or_else(|| edges.gathering(&records()))
    }

    pub fn take(&mut self, fetches: &mut super::device::Fetches<'_>, gathering: f32) {
        self.fabric.edges.take(&mut self.tensions, fetches);
        self.fabric.hinges.take(&mut self.moments, fetches);
        self.gathering = Some(gathering);
    }
}
