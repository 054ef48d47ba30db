//! The benchmark scenes in terms that no engine owns, and the recording that every engine writes.

mod pit;
mod recording;

pub use recording::{Frame, Hit, Job, Simulation, cast_on_threads, read_recording, start_of};

/// The length of a step, in seconds, for every engine that can take one so long.
pub const STEP: f32 = 1.0 / 60.0;
/// The names of all scenes.
pub const NAMES: [&str; 4] = ["pyramid", "pit", "rays", "dam-break"];

/// Anything that can go wrong, as a message for the user.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What to simulate. Times are in seconds.
pub struct Scene {
    pub name: &'static str,
    pub duration: f32,
    /// The time before which steps are not timed.
    pub warm_up: f32,
    /// The time between two recordings of where everything is.
    pub sample_interval: f32,
    /// Downward, in m/s².
    pub gravity: f32,
    pub contents: Contents,
    /// From one point to another. A scene with rays starts from where `pit` has settled.
    pub rays: Vec<[[f32; 3]; 2]>,
}

pub enum Contents {
    Rigid(Rigid),
    Liquid(Liquid),
}

/// Bodies of one material. Recordings hold their poses in this order.
pub struct Rigid {
    pub friction: f32,
    pub density: f32,
    pub shapes: Vec<Shape>,
    pub bodies: Vec<Body>,
}

pub struct Body {
    /// An index into the shapes.
    pub shape: usize,
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    pub is_fixed: bool,
}

impl Body {
    fn dynamic(shape: usize, position: [f32; 3]) -> Self {
        Self { shape, position, rotation: [0.0, 0.0, 0.0, 1.0], is_fixed: false }
    }

    fn fixed(shape: usize, position: [f32; 3]) -> Self {
        Self { is_fixed: true, ..Self::dynamic(shape, position) }
    }
}

pub enum Shape {
    /// A box of these full lengths.
    Cuboid([f32; 3]),
    Sphere(f32),
    /// Along y, with `length` between its centres.
    Capsule {
        radius: f32,
        length: f32,
    },
    Hull(Vec<[f32; 3]>),
}

/// A block of water in a closed tank. Both are boxes with their lowest corner at the origin.
pub struct Liquid {
    pub tank: [f32; 3],
    pub block: [f32; 3],
    pub spacing: f32,
}

impl Scene {
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "pyramid" => Ok(pyramid()),
            "pit" => Ok(pit::pit()),
            "rays" => Ok(pit::rays()),
            "dam-break" => Ok(dam_break()),
            _ => Err(format!("there is no scene `{name}`; the scenes are {}", NAMES.join(", ")).into()),
        }
    }
}

/// The top cube is the last body.
fn pyramid() -> Scene {
    const BASE: u16 = 100;
    let shapes = vec![Shape::Cuboid([200.0, 2.0, 200.0]), Shape::Cuboid([1.0; 3])];
    let cubes = (0..BASE).flat_map(|row| {
        let x = move |column: u16| f32::from(column) - 0.5 * f32::from(BASE - row - 1);
        (0..BASE - row).map(move |column| Body::dynamic(1, [x(column), f32::from(row) + 0.5, 0.0]))
    });
    let bodies = std::iter::once(Body::fixed(0, [0.0, -1.0, 0.0])).chain(cubes).collect();
    Scene {
        name: "pyramid",
        duration: 300.0 * STEP,
        warm_up: 20.0 * STEP,
        sample_interval: 300.0 * STEP,
        gravity: 10.0,
        contents: Contents::Rigid(Rigid { friction: 0.6, density: 1000.0, shapes, bodies }),
        rays: Vec::new(),
    }
}

fn dam_break() -> Scene {
    Scene {
        name: "dam-break",
        duration: 0.9,
        // Engines take steps of different lengths, and this is a whole number of each.
        warm_up: 0.05,
        sample_interval: 0.1,
        gravity: 9.81,
        contents: Contents::Liquid(Liquid { tank: [3.2, 1.2, 1.0], block: [1.0, 0.8, 1.0], spacing: 0.02 }),
        rays: Vec::new(),
    }
}
