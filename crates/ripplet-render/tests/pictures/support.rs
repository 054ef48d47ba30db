//! Scenes in a few lines, and the light at places in their pictures.

use ripplet::Vec3;
use ripplet_render::{Framing, Renderer, Shot};
use ripplet_scene::{Appearance, Color, Frame, Machine, Scene};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

/// Even light of 1 cd/m².
pub const FURNACE: &str = "sky = { color = '#ffffff', luminance = 1, floor = false }\n";
pub const BLACK_SKY: &str = "sky = { color = '#000000', floor = false }\n";
pub const SIDE: u32 = 96;

/// The others share its shaders.
static FIRST: LazyLock<Result<Mutex<Renderer>, String>> = LazyLock::new(|| {
    let appearance = scene(FURNACE).appearance(None).unwrap();
    Renderer::new(appearance, &Frame::default()).map(Mutex::new).map_err(|error| error.to_string())
});

pub fn has_adapter() -> bool {
    ripplet_compute::gpu::for_tests(FIRST.as_ref()).is_some()
}

/// Where the scenes' files are.
pub fn file(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("pictures-{name}"))
}

pub fn scene(text: &str) -> Scene {
    Scene::parse(file("scene.toml"), text).unwrap_or_else(|error| panic!("{error}"))
}

/// It sees from -1 to 1 at the origin, from so far that its rays are nearly parallel.
pub fn camera(elevation: f32) -> String {
    format!(
        "camera.main = {{ azimuth = 0, elevation = {elevation}, field_of_view = 2, target = [0, 0, 0], distance = 57.29, bloom = 0 }}\n"
    )
}

pub fn renderer(appearance: Appearance, first: &Frame) -> Result<Renderer, ripplet_render::RenderError> {
    FIRST.as_ref().unwrap().lock().unwrap().restaged(appearance, first)
}

pub struct Set {
    pub renderer: Renderer,
    pub frame: Frame,
    pub shot: Shot,
}

impl Set {
    pub fn new(parts: &[&str]) -> Self {
        let scene = scene(&parts.concat());
        let frame = scene
            .compile(Machine::default())
            .unwrap_or_else(|error| panic!("{error}"))
            .detailed_frame()
            .unwrap();
        Self::of(scene.appearance(None).unwrap_or_else(|error| panic!("{error}")), frame)
    }

    pub fn of(appearance: Appearance, frame: Frame) -> Self {
        let mut shot = Shot::fitting(&appearance.camera, Framing::new(&frame).start(), [SIDE; 2]);
        shot.samples = 1;
        Self { renderer: renderer(appearance, &frame).unwrap(), frame, shot }
    }

    pub fn light(&mut self) -> Picture<Vec3> {
        Picture(self.renderer.draw_light(&self.frame, &self.shot).unwrap())
    }

    pub fn colors(&mut self) -> Picture<Color> {
        Picture(self.renderer.draw(&self.frame, &self.shot).unwrap())
    }
}

/// A square one.
pub struct Picture<T>(pub Vec<T>);

impl<T: Copy> Picture<T> {
    /// From -1 to 1, to the right and upwards.
    pub fn at(&self, x: f32, y: f32) -> T {
        let side = self.0.len().isqrt();
        let [column, row] = [x, -y].map(|at| ((at + 1.0) * 0.5 * side as f32) as usize);
        self.0[row * side + column]
    }

    /// Each pixel with the place of its centre.
    pub fn pixels(&self) -> impl Iterator<Item = ([f32; 2], T)> {
        let side = self.0.len().isqrt();
        let place = move |index: usize| (index as f32 + 0.5) * 2.0 / side as f32 - 1.0;
        self.0
            .iter()
            .enumerate()
            .map(move |(index, &value)| ([place(index % side), -place(index / side)], value))
    }

    /// The area and the centroid of some amount.
    pub fn moments(&self, amount: impl Fn(T) -> f32) -> (f32, [f32; 2]) {
        let sum = |weight: &dyn Fn([f32; 2]) -> f32| {
            self.pixels().map(|(at, value)| amount(value) * weight(at)).sum::<f32>()
        };
        let whole = sum(&|_| 1.0);
        (whole * 4.0 / self.0.len() as f32, [sum(&|at| at[0]) / whole, sum(&|at| at[1]) / whole])
    }
}

#[track_caller]
pub fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// Leaves a test that has no adapter.
macro_rules! needs_adapter {
    () => {
        if !$crate::support::has_adapter() {
            return;
        }
    };
}
pub(crate) use needs_adapter;
