//! Folders of files, and the scenes in them.

use ripplet::{Shape, Vec3, vec3};
use ripplet_scene::{Handle, InputError, Machine, Scene, Simulation};
use std::fs;
use std::path::{Path, PathBuf};

pub struct Folder(pub PathBuf);

impl Folder {
    pub fn new(name: &str) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("import").join(name);
        let _ = fs::remove_dir_all(&path);
        Self(path)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn compile(&self, scene: impl AsRef<[u8]>) -> Result<Simulation, String> {
        let scene = Scene::open(self.write("scene.toml", scene));
        scene.and_then(|scene| compile(&scene)).map_err(|error| error.to_string())
    }

    /// The scene whose `body.a` has this mesh, with more keys for its shape.
    pub fn with_mesh(&self, name: &str, bytes: impl AsRef<[u8]>, keys: &str) -> Result<Simulation, String> {
        self.write(name, bytes);
        self.compile(format!("[body.a.shape]\nmesh = '{name}'\n{keys}"))
    }
}

pub fn compile(scene: &Scene) -> Result<Simulation, InputError> {
    let mut machine = Machine::default();
    machine.threads = Some(1);
    scene.compile(machine)
}

/// Of `body.a`.
#[track_caller]
pub fn shape(compiled: Result<Simulation, String>) -> Shape {
    let simulation = compiled.unwrap_or_else(|error| panic!("{error}"));
    let Some(Handle::Bodies(ids)) = simulation.handle("body.a") else { panic!("there is no body.a") };
    simulation.world().body(ids[0]).unwrap().shape().clone()
}

/// A face that is cut wrongly changes the area, and one that is wound wrongly the volume.
#[track_caller]
pub fn assert_is_bracket(name: &str, shape: &Shape) {
    let surface = shape.surface().unwrap();
    let (mut area, mut volume, mut moment) = (0.0, 0.0, Vec3::ZERO);
    for triangle in surface.triangles() {
        let [a, b, c] = triangle.map(|corner| surface.vertices()[corner as usize]);
        let cone = a.dot(b.cross(c)) / 6.0;
        area += (b - a).cross(c - a).length() / 2.0;
        volume += cone;
        moment += (a + b + c) * (cone / 4.0);
    }
    assert!(shape.is_solid(), "{name} is open");
    assert_eq!((surface.vertices().len(), surface.triangles().len()), (12, 20), "{name}");
    assert!((area - 18.0).abs() < 1e-4 && (volume - 4.0).abs() < 1e-4, "{name}: {area} m², {volume} m³");
    assert!((moment / volume - vec3(0.75, 1.25, 0.5)).length() < 1e-5, "{name}: {:?}", moment / volume);
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, String>, expected: &[&str]) {
    let Err(message) = result else { panic!("it was accepted, but {expected:?} was expected") };
    assert!(expected.iter().all(|part| message.contains(part)), "{expected:?} is not in: {message}");
}
