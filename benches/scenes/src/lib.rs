//! The benchmark scenes in terms that no engine owns, and the recording that every engine writes.

mod cloth;
mod coupled;
mod joint;
mod pit;
mod ragdolls;
mod recording;
pub mod rotation;
mod soft_pile;

pub use cloth::Cloth;
pub use joint::{Joint, JointKind};

pub use ragdolls::ground_height;
pub use recording::{Effort, Frame, Hit, Job, Simulation, cast_on_threads, read_recording, start_of};
pub use soft_pile::SoftPile;

/// The length of a step, in seconds, for every engine that can take one so long.
pub const STEP: f32 = 1.0 / 60.0;
/// The names of all scenes.
pub const NAMES: [&str; 12] = [
    "pyramid",
    "many-pyramids",
    "pit",
    "joint-grid",
    "ragdolls",
    "rays",
    "dam-break",
    "hanging-cloth",
    "soft-pile",
    "ten-bodies",
    "dam-break-coupled",
    "tank",
];
/// After the name of one of the first nine scenes, this gives it ten times the elements.
pub const TEN_TIMES: &str = "-x10";

/// Anything that can go wrong, as a message for the user.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// What to simulate. Times are in seconds.
pub struct Scene {
    pub name: &'static str,
    /// Whether it has ten times its usual elements.
    pub is_large: bool,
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
    Cloth(Cloth),
    SoftPile(SoftPile),
}

/// Bodies of one friction. Recordings hold their poses in this order.
pub struct Rigid {
    pub friction: f32,
    pub shapes: Vec<Shape>,
    pub bodies: Vec<Body>,
    pub joints: Vec<Joint>,
}

impl Rigid {
    fn new(shapes: Vec<Shape>, bodies: Vec<Body>) -> Self {
        Self { friction: 0.6, shapes, bodies, joints: Vec::new() }
    }
}

pub struct Body {
    /// An index into the shapes.
    pub shape: usize,
    pub position: [f32; 3],
    /// A quaternion: x, y, z, w.
    pub rotation: [f32; 4],
    pub is_fixed: bool,
    pub density: f32,
    /// If not, a collision filter keeps it from meeting anything.
    pub collides: bool,
}

impl Body {
    fn dynamic(shape: usize, position: [f32; 3]) -> Self {
        Self {
            shape,
            position,
            rotation: rotation::IDENTITY,
            is_fixed: false,
            density: 1000.0,
            collides: true,
        }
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
    /// For a fixed body. Triangles are anticlockwise from above.
    Mesh {
        vertices: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
    },
}

/// A block of water in a closed tank. Both are boxes with their lowest corner at the origin.
pub struct Liquid {
    pub tank: [f32; 3],
    pub block: [f32; 3],
    pub spacing: f32,
    /// What is in the tank beside the water.
    pub crates: Vec<Body>,
    pub crate_side: f32,
    /// A mesh file, which is fixed on the floor under this point and scaled to this height.
    pub obstacle: Option<(&'static str, [f32; 3])>,
    /// A level cloth that nothing holds, with its lowest corner here.
    pub cloth: Option<(Cloth, [f32; 3])>,
}

impl Liquid {
    fn plain(tank: [f32; 3], block: [f32; 3], spacing: f32) -> Self {
        Self { tank, block, spacing, crates: Vec::new(), crate_side: 0.0, obstacle: None, cloth: None }
    }
}

impl Scene {
    pub fn named(name: &str) -> Result<Self> {
        let (base, is_large) = name.strip_suffix(TEN_TIMES).map_or((name, false), |base| (base, true));
        let size = |usual: u16, large: u16| if is_large { large } else { usual };
        let scene = match base {
            "pyramid" => pyramids("pyramid", 300, 1, size(100, 318)),
            "many-pyramids" => pyramids("many-pyramids", 200, size(14, 45), 10),
            "pit" => pit::pit(size(20, 64)),
            "joint-grid" => joint_grid(size(100, 317).into()),
            "ragdolls" => ragdolls::ragdolls(size(10, 32)),
            "rays" => pit::rays(size(20, 64)),
            "dam-break" => dam_break(size(1, 10).into()),
            "hanging-cloth" => cloth::hanging_cloth(size(128, 405).into()),
            "soft-pile" => soft_pile::soft_pile(size(4, 13)),
            "ten-bodies" if !is_large => pyramids("ten-bodies", 20_000, 1, 4),
            "dam-break-coupled" if !is_large => coupled::dam_break_coupled(),
            "tank" if !is_large => coupled::tank(),
            _ => {
                return Err(format!("there is no scene `{name}`; the scenes are {}", NAMES.join(", ")).into());
            }
        };
        Ok(Self { is_large, ..scene })
    }

    /// The name that [`Self::named`] takes.
    pub fn full_name(&self) -> String {
        format!("{}{}", self.name, if self.is_large { TEN_TIMES } else { "" })
    }

    /// Its bodies, particles, vertices or cubes.
    pub fn elements(&self) -> f64 {
        match &self.contents {
            Contents::Rigid(rigid) => rigid.bodies.len() as f64,
            Contents::Liquid(liquid) => {
                liquid.block.iter().map(|side| f64::from(side / liquid.spacing).round()).product()
            }
            Contents::Cloth(cloth) => cloth.resolution.pow(2).into(),
            Contents::SoftPile(pile) => pile.centres.len() as f64,
        }
    }

    fn rigid(name: &'static str, steps: u16, rigid: Rigid) -> Self {
        Self::stepped(name, steps, Contents::Rigid(rigid))
    }

    fn stepped(name: &'static str, steps: u16, contents: Contents) -> Self {
        let duration = f32::from(steps) * STEP;
        Self {
            name,
            is_large: false,
            duration,
            warm_up: 20.0 * STEP,
            sample_interval: duration,
            gravity: 10.0,
            contents,
            rays: Vec::new(),
        }
    }
}

/// A square of `side` × `side` flat pyramids.
fn pyramids(name: &'static str, steps: u16, side: u16, base: u16) -> Scene {
    let centred = |index: u16, count: u16| f32::from(index) - 0.5 * f32::from(count - 1);
    let width = f32::from(base.max(12 * side)).max(168.0) + 32.0;
    let shapes = vec![Shape::Cuboid([width, 2.0, width]), Shape::Cuboid([1.0; 3])];
    let mut bodies = vec![Body::fixed(0, [0.0, -1.0, 0.0])];
    for pyramid in 0..side * side {
        let (x, z) = (12.0 * centred(pyramid % side, side), 4.0 * centred(pyramid / side, side));
        for row in 0..base {
            let cube = |column| Body::dynamic(1, [x + centred(column, base - row), f32::from(row) + 0.5, z]);
            bodies.extend((0..base - row).map(cube));
        }
    }
    Scene::rigid(name, steps, Rigid::new(shapes, bodies))
}

/// Its first row is fixed, and each joint is midway between two spheres.
fn joint_grid(side: usize) -> Scene {
    let mut grid = Rigid::new(vec![Shape::Sphere(0.4)], Vec::new());
    for index in 0..side * side {
        let (column, row) = (index % side, index / side);
        let (x, z) = (column as f32 - 0.5 * (side - 1) as f32, row as f32);
        grid.bodies.push(Body { is_fixed: row == 0, collides: false, ..Body::dynamic(0, [x, 0.0, z]) });
        let mut join = |other, anchor| {
            grid.joints.push(Joint {
                bodies: [other, index],
                anchor,
                frame: rotation::IDENTITY,
                kind: JointKind::Ball,
            })
        };
        if row > 0 {
            join(index - side, [x, 0.0, z - 0.5]);
        }
        if row > 0 && column > 0 {
            join(index - 1, [x - 0.5, 0.0, z]);
        }
    }
    Scene::rigid("joint-grid", 200, grid)
}

fn dam_break(width: f32) -> Scene {
    Scene {
        name: "dam-break",
        is_large: false,
        duration: 0.9,
        // Engines take steps of different lengths, and this is a whole number of each.
        warm_up: 0.05,
        sample_interval: 0.1,
        gravity: 9.81,
        contents: Contents::Liquid(Liquid::plain([3.2, 1.2, width], [1.0, 0.8, width], 0.02)),
        rays: Vec::new(),
    }
}
