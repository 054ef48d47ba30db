//! Saving a simulation, and going back to it.

use crate::Simulation;
use crate::error::{Place, Result};
use crate::plugin::add_liquid_stages;
use crate::warnings::Repeated;
use ripplet::Snapshot;
use ripplet_figure::PuppetState;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

const SIGNATURE: &[u8] = b"Ripplet moment 1\n";

/// A simulation at one instant: a [`Snapshot`] of its world, and what the scene keeps beside that.
#[derive(Clone)]
pub struct Moment {
    world: Snapshot,
    pub(crate) scene: SceneState,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SceneState {
    pub fingerprint: u128,
    pub files: u128,
    steps: u64,
    warnings: Vec<Repeated>,
    figures: Vec<PuppetState>,
}

impl Moment {
    /// The world alone.
    pub fn snapshot(&self) -> &Snapshot {
        &self.world
    }

    /// As the bytes of a file: a signature, a checksum and MessagePack.
    pub fn to_bytes(&self) -> Vec<u8> {
        let parts = (ByteBuf::from(self.world.to_bytes()), &self.scene);
        // Only a writer can fail, and this one is memory.
        let bytes = rmp_serde::to_vec_named(&parts).unwrap_or_default();
        [SIGNATURE, &xxh3_64(&bytes).to_le_bytes(), &bytes].concat()
    }

    /// Reads what [`Self::to_bytes`] wrote. Bytes that were cut short or changed are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let refuse = |cause: &str| Place::whole("snapshot").error(cause, "save the simulation again");
        let rest =
            bytes.strip_prefix(SIGNATURE).ok_or_else(|| refuse("not a saved simulation of this format"))?;
        let whole =
            rest.split_first_chunk().filter(|(sum, bytes)| u64::from_le_bytes(**sum) == xxh3_64(bytes));
        let parts = whole.and_then(|(_, bytes)| rmp_serde::from_slice::<(ByteBuf, _)>(bytes).ok());
        let (world, scene) = parts.ok_or_else(|| refuse("it is damaged or cut short"))?;
        Ok(Self { world: Snapshot::from_bytes(&world).map_err(|error| refuse(&error.to_string()))?, scene })
    }
}

impl Simulation {
    /// Saves everything that later steps depend on.
    pub fn save(&self) -> Moment {
        let scene = SceneState {
            fingerprint: self.fingerprint,
            files: self.files,
            steps: self.steps_taken,
            warnings: self.warnings.events.clone(),
            figures: self.players.iter().map(|player| player.puppet.state().clone()).collect(),
        };
        Moment { world: self.world.save(), scene }
    }

    /// Goes on from a moment of the same scene, with the same bits.
    pub fn restore(&mut self, moment: &Moment) -> Result<()> {
        if moment.scene.fingerprint != self.fingerprint {
            let help = "restore it into the scene that saved it, with the same values and files";
            return Err(Place::whole("snapshot").error("it is of another scene", help));
        }
        self.adopt(moment)?;
        if moment.world.missing_code() > 0 {
            add_liquid_stages(&self.behaviours, &mut self.world);
        }
        Ok(())
    }

    /// For a moment whose handles are known to be those of this simulation.
    pub(crate) fn adopt(&mut self, moment: &Moment) -> Result<()> {
        for (player, state) in self.players.iter_mut().zip(&moment.scene.figures) {
            let restored = player.puppet.restore(state.clone());
            restored.map_err(|error| {
                Place::whole("snapshot").error(error.to_string(), "save the simulation again")
            })?;
        }
        self.world.restore(&moment.world);
        (self.steps_taken, self.warnings.events) = (moment.scene.steps, moment.scene.warnings.clone());
        Ok(())
    }
}
