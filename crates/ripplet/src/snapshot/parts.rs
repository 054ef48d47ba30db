//! The two parts of a snapshot file, each in MessagePack.
//!
//! The objects have their fields by name, and every later release must read them. So no field that they reach
//! may be renamed or change its meaning, and a new one needs `#[serde(default)]`. The caches follow the
//! solvers' layouts, and are dropped if they come from another release.

use super::{Snapshot, require};
use crate::character::Walker;
use crate::fluid::{LiquidCaches, StoredLiquid};
use crate::fracture::StoredFractures;
use crate::handle::Arena;
use crate::query::{StoredTrigger, Touching};
use crate::rigid::{RigidCaches, StoredRigids};
use crate::soft::{Deformable, DeformableCache, StoredDeformable};
use crate::solver::SleepCaches;
use crate::vehicle::Car;
use crate::world::{CHECK, State};
use crate::{Air, Error, Event, Vec3};
use ripplet_geometry::stored::ShapeList;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// Of lists within lists. A world needs about a dozen.
const DEEPEST: usize = 64;

#[derive(Serialize, Deserialize)]
struct Objects {
    time: f64,
    #[serde(default)]
    last_dt: f32,
    gravity: Vec3,
    air: Option<Air>,
    sleeping: bool,
    created: u32,
    missing_code: usize,
    rigids: StoredRigids,
    deformables: Arena<StoredDeformable>,
    liquid: StoredLiquid,
    triggers: Vec<StoredTrigger>,
    #[serde(default)]
    characters: Arena<Walker>,
    #[serde(default)]
    vehicles: Arena<Car>,
    #[serde(default)]
    fractures: StoredFractures,
    shapes: ShapeList,
}

#[derive(Serialize, Deserialize)]
struct Caches {
    release: String,
    rigids: RigidCaches,
    deformables: Vec<DeformableCache>,
    liquid: LiquidCaches,
    sleep: SleepCaches,
    touching: Touching,
    events: Vec<Event>,
}

pub(super) fn write(Snapshot { state, missing_code, .. }: &Snapshot) -> [Vec<u8>; 2] {
    let mut shapes = ShapeList::default();
    let constraints: usize = state.deformables.iter().map(Deformable::user_constraints).sum();
    let objects = rmp_serde::to_vec_named(&Objects {
        time: state.time,
        last_dt: state.last_dt,
        gravity: state.gravity,
        air: state.air,
        sleeping: state.sleeping,
        created: state.created,
        missing_code: missing_code + constraints + state.liquid.user_stages(),
        rigids: StoredRigids::of(state, &mut shapes),
        deformables: state.deformables.map(|deformable| StoredDeformable::of(deformable, &mut shapes)),
        liquid: StoredLiquid::of(&state.liquid, &mut shapes),
        triggers: state.triggers.store(&mut shapes),
        characters: state.characters.clone(),
        vehicles: state.vehicles.clone(),
        fractures: StoredFractures::of(state, &mut shapes),
        shapes,
    });
    let caches = rmp_serde::to_vec(&Caches {
        release: RELEASE.into(),
        rigids: RigidCaches::of(state),
        deformables: state.deformables.iter().map(DeformableCache::of).collect(),
        liquid: LiquidCaches::of(&state.liquid),
        sleep: SleepCaches::of(state),
        touching: state.touching.clone(),
        events: state.events.clone(),
    });
    [objects, caches].map(|part| part.expect("plain data can be written to memory"))
}

fn decode<T: DeserializeOwned>(part: &[u8]) -> Result<T, Error> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(part);
    reader.set_max_depth(DEEPEST);
    T::deserialize(&mut reader)
        .map_err(|error| Error::BadSnapshot { problem: format!("cannot be read: {error}") })
}

pub(super) fn read([objects, caches]: [&[u8]; 2]) -> Result<Snapshot, Error> {
    let build = || {
        decode::<Objects>(objects)?.build().map_err(|error| match error {
            Error::BadSnapshot { .. } => error,
            other => Error::BadSnapshot { problem: format!("holds a bad value: {other}") },
        })
    };
    let mut snapshot = build()?;
    match decode::<Caches>(caches).and_then(|caches| caches.load(&mut snapshot.state)) {
        Ok(()) => Ok(Snapshot { is_exact: true, ..snapshot }),
        // Some of them may be in by now.
        Err(_) => build(),
    }
}

impl Objects {
    fn build(self) -> Result<Snapshot, Error> {
        let Self { time, last_dt, gravity, air, sleeping, created, missing_code, .. } = self;
        require((0.0..f64::INFINITY).contains(&time), "time")?;
        CHECK.vector("gravity", gravity, 1e4)?;
        air.map(Air::check).transpose()?;
        let mut state = State { time, last_dt, gravity, air, sleeping, created, ..State::default() };
        let shapes = self.shapes.build()?;
        self.rigids.load(&mut state, &shapes)?;
        StoredDeformable::load_all(self.deformables, &mut state, &shapes)?;
        self.liquid.load(&mut state, &shapes)?;
        state.triggers.load(self.triggers, &shapes)?;
        state.load_characters(self.characters)?;
        state.load_vehicles(self.vehicles)?;
        self.fractures.load(&mut state, &shapes)?;
        Ok(Snapshot { state, is_exact: false, missing_code })
    }
}

impl Caches {
    fn load(self, state: &mut State) -> Result<(), Error> {
        require(self.release == RELEASE && self.deformables.len() == state.deformables.len(), "caches")?;
        self.rigids.load(state)?;
        for (cache, deformable) in self.deformables.into_iter().zip(state.deformables.iter_mut()) {
            cache.load(deformable)?;
        }
        self.liquid.load(&mut state.liquid)?;
        self.sleep.load(state)?;
        (state.touching, state.events) = (self.touching, self.events);
        Ok(())
    }
}
