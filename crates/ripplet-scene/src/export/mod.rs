//! A bake's frames, in the formats of other programs.
//!
//! A frame's files depend on that frame alone. The formats that are one file keep their frames in a [`Store`], and
//! put them together at the end. So an exporter has nothing to checkpoint, and holds no more than a frame in memory.

mod cast;
mod gltf;
mod mesh;
mod names;
mod obj;
mod ply;
mod store;
mod surface;
mod tube;
mod usd;
mod vtk;

use crate::bake::{FrameSink, PendingFile, pending, work};
use crate::error::{Place, Result};
use crate::{Frame, Simulation};
use cast::{Actor, Cast};
use ripplet::{Vec3, vec3};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use store::Store;

const HIGHEST_DEFAULT_RATE: f64 = 60.0;
const RATES: std::ops::RangeInclusive<f64> = 1e-3..=1e6;
const MOST_FRAMES: f64 = 1e6;
/// For the copies of one body, in a format that writes each of them in full.
const MOST_TRIANGLES: usize = 50_000_000;

/// A format to export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// A series of VTK PolyData files, for ParaView.
    Vtk,
    /// One animated USD stage.
    Usd,
    /// Animated glTF 2.0, without liquids.
    Gltf,
    /// A PLY file for each object and frame.
    Ply,
    /// An OBJ file for each frame.
    Obj,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 5] = [Self::Vtk, Self::Usd, Self::Gltf, Self::Ply, Self::Obj];

    /// Its name in lower case, which is also that of its folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Vtk => "vtk",
            Self::Usd => "usd",
            Self::Gltf => "gltf",
            Self::Ply => "ply",
            Self::Obj => "obj",
        }
    }
}

/// The axis that points up in the files. Both are right-handed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// As in the scene.
    #[default]
    Y,
    /// The scene's (x, y, z) is written as (x, −z, y).
    Z,
}

impl Up {
    fn turn(self, vector: Vec3) -> Vec3 {
        match self {
            Self::Y => vector,
            // A plain minus would write zeros as -0.
            Self::Z => vec3(vector.x, 0.0 - vector.z, vector.y),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Y => "y",
            Self::Z => "z",
        }
    }
}

/// What a bake exports. The default is nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Export {
    /// Their order and any repeats make no difference.
    pub formats: Vec<Format>,
    /// Frames a second. If `None`, the scene's `rate`, but at most 60.
    pub frame_rate: Option<f64>,
    /// glTF has y up whatever this is, as its standard demands.
    pub up: Up,
}

impl Export {
    /// A sink for each format, for the bake in `folder` of a simulation that has taken no step yet.
    pub fn sinks(&self, simulation: &Simulation, folder: &Path) -> Result<Vec<Box<dyn FrameSink>>> {
        if self.formats.is_empty() {
            return Ok(Vec::new());
        }
        let (rate, flag) = (self.rate(simulation)?, Place::whole("--export"));
        let first = simulation.frame().map_err(|error| flag.error(error.to_string(), "leave it out"))?;
        let cast = Rc::new(Cast::new(&first, simulation.world().threads()));
        let exporter = |format: Format| {
            let path = folder.join(format.name());
            if path.exists() && !path.is_dir() {
                let place = Place::whole(&path.display().to_string());
                return Err(place.error("not a folder", "move it, or give --out another folder"));
            }
            if !matches!(format, Format::Usd | Format::Gltf)
                && let Some(actor) =
                    cast.actors.iter().find(|actor| actor.triangles_of_copies() > MOST_TRIANGLES)
            {
                let (name, count, format) = (&actor.name, actor.triangles_of_copies(), format.name());
                return Err(flag.error(
                    format!(
                        "body.{name}: its copies have {count} triangles, and {format} takes {MOST_TRIANGLES}"
                    ),
                    "export usd or gltf, which hold a shape once for all its copies",
                ));
            }
            Ok(Box::new(Exporter {
                format,
                cast: cast.clone(),
                rate,
                up: if format == Format::Gltf { Up::Y } else { self.up },
                folder: path,
                store: Store { folder: work::within(folder).join(format.name()) },
            }) as Box<dyn FrameSink>)
        };
        Format::ALL.into_iter().filter(|format| self.formats.contains(format)).map(exporter).collect()
    }

    fn rate(&self, simulation: &Simulation) -> Result<f64> {
        let rate = self.frame_rate.unwrap_or(simulation.clock.rate.min(HIGHEST_DEFAULT_RATE));
        let flag = Place::whole(&format!("--fps {rate:?}"));
        if !RATES.contains(&rate) {
            let help = format!("give a number from {} to {:e}", RATES.start(), RATES.end());
            return Err(flag.error("not a frame rate", help));
        }
        let frames = (simulation.total_steps() as f64 / simulation.clock.rate * rate).floor();
        if frames > MOST_FRAMES {
            let cause = format!("{frames:e} frames are over the limit of {MOST_FRAMES:e}");
            return Err(flag.error(cause, "lower --fps or `duration`"));
        }
        Ok(rate)
    }
}

/// Writes one format.
struct Exporter {
    format: Format,
    cast: Rc<Cast>,
    rate: f64,
    up: Up,
    folder: PathBuf,
    store: Store,
}

impl Exporter {
    fn time_of(&self, number: u64) -> f64 {
        number as f64 / self.rate
    }

    /// For a format that has no place for time, units or axes but a comment.
    fn caption(&self, number: u64) -> String {
        format!("Ripplet at {} s, in metres, with {} up", self.time_of(number), self.up.name())
    }

    fn write(&self, name: &str, contents: impl FnOnce(&mut PendingFile) -> io::Result<()>) -> io::Result<()> {
        PendingFile::write_lazily(&self.folder.join(name), contents)
    }

    /// The actors that have a file for this frame. A fixed body has one for the first frame only.
    fn actors_in(&self, number: u64) -> impl Iterator<Item = &Actor> {
        self.cast.actors.iter().filter(move |actor| number == 0 || !actor.is_fixed())
    }
}

impl FrameSink for Exporter {
    fn name(&self) -> String {
        self.format.name().into()
    }

    fn settings(&self) -> String {
        format!("at {} fps with {} up", self.rate, self.up.name())
    }

    fn files(&self, frames: u64) -> Vec<(String, u64)> {
        let of_actors = |extension| {
            let count = move |actor: &Actor| if actor.is_fixed() { frames.min(1) } else { frames };
            self.cast
                .actors
                .iter()
                .map(move |actor| (names::sequence(&actor.identifier, extension), count(actor)))
        };
        let one = |name: &str| (name.to_owned(), 1);
        let names: Vec<(String, u64)> = match self.format {
            Format::Vtk => of_actors(vtk::EXTENSION).chain([one(vtk::SERIES)]).collect(),
            Format::Usd => vec![one(usd::STAGE)],
            Format::Gltf => vec![one(gltf::DOCUMENT), (gltf::BUFFER.into(), gltf::has_buffer(self).into())],
            Format::Ply => of_actors(ply::EXTENSION).collect(),
            Format::Obj => vec![(names::sequence(obj::STEM, obj::EXTENSION), frames), one(obj::MATERIALS)],
        };
        names.into_iter().map(|(name, count)| (format!("{}/{name}", self.name()), count)).collect()
    }

    fn frame_rate(&self) -> f64 {
        self.rate
    }

    fn is_exact(&self) -> bool {
        true
    }

    fn accept(&mut self, number: u64, frame: &Frame) -> io::Result<()> {
        match self.format {
            Format::Vtk => vtk::write_frame(self, number, frame),
            Format::Usd => usd::store_frame(self, number, frame),
            Format::Gltf => gltf::store_frame(self, number, frame),
            Format::Ply => ply::write_frame(self, number, frame),
            Format::Obj => obj::write_frame(self, number, frame),
        }
    }

    fn checkpoint(&mut self) -> io::Result<Vec<u8>> {
        pending::settle(&self.store.folder).map(|()| Vec::new())
    }

    fn finish(&mut self, frames: u64) -> io::Result<()> {
        match self.format {
            Format::Vtk => vtk::write_series(self, frames)?,
            Format::Usd => usd::write_stage(self, frames)?,
            Format::Gltf => gltf::write_document(self, frames)?,
            Format::Ply => {}
            Format::Obj => obj::write_materials(self)?,
        }
        pending::settle(&self.store.folder)
    }
}
