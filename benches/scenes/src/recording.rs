//! A recording is a run of little-endian `f32`. Each step adds its time, its milliseconds, its
//! compression, its counts of poses, particles and triangles, and then those poses, particles and
//! triangles.

use crate::{Contents, Result, STEP, Scene};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

/// One step. Only steps that end on the scene's sample interval hold poses, particles and triangles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// At the end of the step, in seconds.
    pub time: f32,
    pub milliseconds: f32,
    /// The mean of max(density / rest - 1, 0), by the engine's own account.
    pub compression: f32,
    /// Each a position and a quaternion: x, y, z, then x, y, z, w.
    pub poses: Vec<[f32; 7]>,
    /// Or the vertices of cloth or soft bodies; or, in a scene of rays, the two vectors of each [`Hit`].
    pub particles: Vec<[f32; 3]>,
    /// The surfaces of soft bodies, as [`Self::add_soft_body`] adds them.
    pub triangles: Vec<[u32; 3]>,
}

impl Frame {
    /// `surface` is closed, is anticlockwise from outside, and indexes this body's `vertices` from 0.
    /// All bodies of a frame must have as many vertices, and as many triangles, as each other.
    pub fn add_soft_body(&mut self, vertices: impl IntoIterator<Item = [f32; 3]>, surface: &[[u32; 3]]) {
        self.particles.extend(vertices);
        self.triangles.extend(surface);
    }

    fn values(&self) -> impl Iterator<Item = f32> {
        let counts = [self.poses.len(), self.particles.len(), self.triangles.len()].map(|count| count as f32);
        let rows = self.poses.as_flattened().iter().chain(self.particles.as_flattened());
        let rows = rows.copied().chain(self.triangles.as_flattened().iter().map(|&index| index as f32));
        [self.time, self.milliseconds, self.compression].into_iter().chain(counts).chain(rows)
    }
}

pub fn read_recording(path: &Path) -> Result<Vec<Frame>> {
    let bytes = std::fs::read(path)?;
    let values: Vec<f32> = bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let (mut rest, mut frames) = (values.as_slice(), Vec::new());
    while let Some(([time, milliseconds, compression, poses, particles, triangles], rows)) =
        rest.split_first_chunk()
    {
        let cut_short = || format!("{} is cut short", path.display());
        let (poses, rows) = rows.split_at_checked(7 * *poses as usize).ok_or_else(cut_short)?;
        let (particles, rows) = rows.split_at_checked(3 * *particles as usize).ok_or_else(cut_short)?;
        let (triangles, rows) = rows.split_at_checked(3 * *triangles as usize).ok_or_else(cut_short)?;
        let triangles =
            triangles.as_chunks().0.iter().map(|corners| corners.map(|index| index as u32)).collect();
        let (poses, particles) = (poses.as_chunks().0.to_vec(), particles.as_chunks().0.to_vec());
        frames.push(Frame {
            time: *time,
            milliseconds: *milliseconds,
            compression: *compression,
            poses,
            particles,
            triangles,
        });
        rest = rows;
    }
    Ok(frames)
}

/// A ray's closest point and the normal there; NaN for a miss.
pub type Hit = [[f32; 3]; 2];

/// The recording whose last poses a scene of rays starts from, when its own goes to `recording`.
pub fn start_of(recording: &Path, scene: &Scene) -> PathBuf {
    recording.with_extension(if scene.is_large { "large-start" } else { "start" })
}

/// Lets threads claim blocks of rays, as ours do, for an engine that casts one at a time.
pub fn cast_on_threads(
    rays: &[[[f32; 3]; 2]],
    threads: usize,
    cast: impl Fn([[f32; 3]; 2]) -> Option<Hit> + Sync,
) -> Vec<Hit> {
    const BLOCK: usize = 256;
    let mut hits = vec![[[f32::NAN; 3]; 2]; rays.len()];
    let blocks = Mutex::new(hits.chunks_mut(BLOCK).zip(rays.chunks(BLOCK)));
    let claim = || blocks.lock().ok()?.next();
    let work = || {
        while let Some((hits, rays)) = claim() {
            hits.iter_mut().zip(rays).for_each(|(hit, &ray)| *hit = cast(ray).unwrap_or(*hit));
        }
    };
    std::thread::scope(|scope| {
        (1..threads).for_each(|_| drop(scope.spawn(work)));
        work();
    });
    hits
}

/// A scene that has been built in one engine.
pub trait Simulation {
    /// Advances by [`STEP`]. Only this is timed.
    fn step(&mut self) -> Result<()>;

    /// Casts every ray on the job's threads. In a scene of rays this is timed in place of a step.
    fn cast(&self, job: &Job) -> Result<Vec<Hit>>;

    /// Where everything is now: a frame's poses, particles and triangles.
    fn sample(&self, frame: &mut Frame);

    /// Of the liquid, over the last step.
    fn compression(&self) -> f32 {
        0.0
    }
}

/// What a run cost beyond its time. Only Ripplet tells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// The most on the heap.
    pub bytes: f64,
    /// In a step, on average.
    pub substeps: f64,
}

impl Effort {
    /// Reads and removes what was written beside a recording.
    pub fn take(recording: &Path) -> Option<Self> {
        let path = recording.with_extension("effort");
        let text = std::fs::read_to_string(&path).ok()?;
        std::fs::remove_file(path).ok();
        let (bytes, substeps) = text.split_once(' ')?;
        Some(Self { bytes: bytes.parse().ok()?, substeps: substeps.parse().ok()? })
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
        let mut scene = Scene::named(scene)?;
        let start = start_of(recording.as_ref(), &scene);
        if let (Contents::Rigid(rigid), [_, ..]) = (&mut scene.contents, &scene.rays[..]) {
            let settled = read_recording(&start)?.pop().ok_or("the pit has not been run")?;
            for (body, [x, y, z, rotation @ ..]) in rigid.bodies.iter_mut().zip(settled.poses) {
                (body.position, body.rotation) = ([x, y, z], rotation);
            }
        }
        Ok(Self { scene, threads: threads.parse()?, recording: recording.into() })
    }

    pub fn write_effort(&self, Effort { bytes, substeps }: Effort) -> Result<()> {
        Ok(std::fs::write(self.recording.with_extension("effort"), format!("{bytes} {substeps}"))?)
    }

    /// Steps through the scene and writes the recording.
    pub fn record(&self, simulation: &mut impl Simulation) -> Result<()> {
        let steps_in = |seconds: f32| (seconds / STEP).round() as u32;
        let mut file = BufWriter::new(File::create(&self.recording)?);
        for step in 1..=steps_in(self.scene.duration) {
            let start = Instant::now();
            let hits = match self.scene.rays.is_empty() {
                true => simulation.step().map(|()| Vec::new())?,
                false => simulation.cast(self)?,
            };
            let milliseconds = 1e3 * start.elapsed().as_secs_f32();
            let (time, compression) = (step as f32 * STEP, simulation.compression());
            let mut frame = Frame { time, milliseconds, compression, ..Frame::default() };
            if step.is_multiple_of(steps_in(self.scene.sample_interval)) {
                simulation.sample(&mut frame);
                frame.particles.extend(hits.as_flattened());
            }
            frame.values().try_for_each(|value| file.write_all(&value.to_le_bytes()))?;
        }
        Ok(file.flush()?)
    }
}
