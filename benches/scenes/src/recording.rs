//! A recording is a run of little-endian `f32`. Each step adds its time, its milliseconds, its
//! compression, a count of poses and a count of particles, and then those poses and particles.

use crate::{Result, STEP, Scene};
use std::path::{Path, PathBuf};
use std::time::Instant;

/// One step. Only steps that end on the scene's sample interval hold poses and particles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// At the end of the step, in seconds.
    pub time: f32,
    pub milliseconds: f32,
    /// The mean of max(density / rest - 1, 0), by the engine's own account.
    pub compression: f32,
    /// Each a position and a quaternion: x, y, z, then x, y, z, w.
    pub poses: Vec<[f32; 7]>,
    pub particles: Vec<[f32; 3]>,
}

impl Frame {
    fn values(&self) -> impl Iterator<Item = f32> {
        let counts = [self.poses.len() as f32, self.particles.len() as f32];
        let rows = self.poses.as_flattened().iter().chain(self.particles.as_flattened());
        [self.time, self.milliseconds, self.compression].into_iter().chain(counts).chain(rows.copied())
    }
}

pub fn read_recording(path: &Path) -> Result<Vec<Frame>> {
    let bytes = std::fs::read(path)?;
    let values: Vec<f32> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let (mut rest, mut frames) = (values.as_slice(), Vec::new());
    while let Some(([time, milliseconds, compression, poses, particles], rows)) = rest.split_first_chunk() {
        let cut_short = || format!("{} is cut short", path.display());
        let (poses, rows) = rows.split_at_checked(7 * *poses as usize).ok_or_else(cut_short)?;
        let (particles, rows) = rows.split_at_checked(3 * *particles as usize).ok_or_else(cut_short)?;
        let (poses, particles) = (poses.as_chunks().0.to_vec(), particles.as_chunks().0.to_vec());
        frames.push(Frame {
            time: *time,
            milliseconds: *milliseconds,
            compression: *compression,
            poses,
            particles,
        });
        rest = rows;
    }
    Ok(frames)
}

/// A scene that has been built in one engine.
pub trait Simulation {
    /// Advances by [`STEP`]. Only this is timed.
    fn step(&mut self) -> Result<()>;

    /// Where everything is now: a frame's poses and particles.
    fn sample(&self, frame: &mut Frame);

    /// Of the liquid, over the last step.
    fn compression(&self) -> f32 {
        0.0
    }
}

/// What an engine's program is asked to do.
pub struct Job {
    pub scene: Scene,
    pub threads: usize,
    recording: PathBuf,
}

impl Job {
    /// Reads the arguments `SCENE THREADS RECORDING`.
    pub fn from_arguments() -> Result<Self> {
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        let [scene, threads, recording] = arguments.as_slice() else {
            return Err("the arguments are SCENE THREADS RECORDING".into());
        };
        Ok(Self { scene: Scene::named(scene)?, threads: threads.parse()?, recording: recording.into() })
    }

    /// Steps through the scene and writes the recording.
    pub fn record(&self, simulation: &mut impl Simulation) -> Result<()> {
        let steps_in = |seconds: f32| (seconds / STEP).round() as u32;
        let mut bytes = Vec::new();
        for step in 1..=steps_in(self.scene.duration) {
            let start = Instant::now();
            simulation.step()?;
            let milliseconds = 1e3 * start.elapsed().as_secs_f32();
            let (time, compression) = (step as f32 * STEP, simulation.compression());
            let mut frame = Frame { time, milliseconds, compression, ..Frame::default() };
            if step.is_multiple_of(steps_in(self.scene.sample_interval)) {
                simulation.sample(&mut frame);
            }
            bytes.extend(frame.values().flat_map(f32::to_le_bytes));
        }
        Ok(std::fs::write(&self.recording, bytes)?)
    }
}
