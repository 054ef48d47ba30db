//! A running scene.

use crate::errors::{bad_input, failure, of_render};
use crate::fields::{self, bytes_of, rows_of};
use crate::scene::{PATIENCE, Scene};
use pyo3::prelude::*;
use ripplet::{Backend, Controls, Object, Ray, SimdLevel};
use ripplet_render::{Framing, Renderer, Shot};
use ripplet_scene::{Camera, Handle, Machine, Simulation};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

/// It becomes `bytes`.
type Bytes = Cow<'static, [u8]>;

/// The rays that are cast between two looks for a signal.
const RAYS_AT_ONCE: usize = 1 << 16;

#[pyclass(frozen, module = "ripplet._native")]
pub(crate) struct Moment(ripplet_scene::Moment, Option<Setting>);

/// What a world had beside its state when it was saved. Bytes do not hold it.
struct Setting {
    world: Arc<()>,
    scene: ripplet_scene::Scene,
    orders: BTreeMap<String, Order>,
}

#[pymethods]
impl Moment {
    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        py.detach(|| {
            ripplet_scene::Moment::from_bytes(bytes).map(|moment| Self(moment, None)).map_err(bad_input)
        })
    }

    fn to_bytes(&self, py: Python<'_>) -> Bytes {
        py.detach(|| self.0.to_bytes().into())
    }
}

/// It replaces the scene's own, until it is replaced.
#[derive(Clone, Copy)]
enum Order {
    Walk(ripplet::CharacterId, [f32; 3]),
    Drive(ripplet::VehicleId, Controls),
}

impl Order {
    fn give(self, world: &mut ripplet::World) -> Result<(), ripplet::Error> {
        match self {
            Self::Walk(id, velocity) => world.walk(id, velocity),
            Self::Drive(id, controls) => world.drive(id, controls),
        }
    }
}

struct Run {
    /// Tells its own snapshots from those of other worlds.
    identity: Arc<()>,
    scene: ripplet_scene::Scene,
    machine: Machine,
    simulation: Simulation,
    orders: BTreeMap<String, Order>,
    /// For the camera of that name.
    renderer: Option<(Option<String>, Camera, Framing, Renderer)>,
}

impl Run {
    fn handle(&self, path: &str) -> PyResult<Handle> {
        self.simulation.handle(path).cloned().ok_or_else(|| bad_input(format!("there is no `{path}`")))
    }

    fn step(&mut self) -> PyResult<()> {
        self.simulation
            .step_with(|world| self.orders.values().try_for_each(|order| order.give(world)))
            .map_err(failure)
    }

    fn order(&mut self, path: &str, order: Option<Order>) -> PyResult<()> {
        let order = order.ok_or_else(|| bad_input(format!("{path} takes no such order")))?;
        order.give(self.simulation.world_mut()).map_err(bad_input)?;
        self.orders.insert(path.into(), order);
        Ok(())
    }

    fn add_row(&self, rows: &mut Vec<u8>) -> PyResult<()> {
        let values = self.simulation.probe_values().map_err(failure)?;
        rows.extend([self.simulation.time()].iter().chain(&values).flat_map(|value| value.to_ne_bytes()));
        Ok(())
    }
}

#[pyclass(frozen, module = "ripplet._native")]
pub(crate) struct World(Mutex<Run>);

impl World {
    /// The lock is taken only without the GIL, so the two cannot wait for each other.
    fn with<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut Run) -> T + Send) -> T {
        py.detach(|| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

fn machine(threads: Option<usize>, simd: &str, backend: &str) -> PyResult<Machine> {
    let levels = [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512, SimdLevel::Neon];
    let mut machine = Machine::default();
    (machine.threads, machine.simd) = (threads, levels.into_iter().find(|level| level.name() == simd));
    if machine.simd.is_none() && simd != "auto" {
        return Err(bad_input(format!(
            "`simd` must be {} or auto, not `{simd}`",
            levels.map(SimdLevel::name).join(", ")
        )));
    }
    let found = [Backend::Cpu, Backend::Gpu].into_iter().find(|own| own.name() == backend);
    machine.backend =
        found.ok_or_else(|| bad_input(format!("`backend` must be cpu or gpu, not `{backend}`")))?;
    Ok(machine)
}

#[pymethods]
impl World {
    #[new]
    fn new(
        py: Python<'_>,
        scene: &Scene,
        threads: Option<usize>,
        simd: &str,
        backend: &str,
    ) -> PyResult<Self> {
        let machine = machine(threads, simd, backend)?;
        let simulation = py.detach(|| scene.0.compile(machine)).map_err(bad_input)?;
        Ok(Self(Mutex::new(Run {
            identity: Arc::new(()),
            scene: scene.0.clone(),
            machine,
            simulation,
            orders: BTreeMap::new(),
            renderer: None,
        })))
    }

    /// The steps taken, those of the scene, and those in a second.
    fn clock(&self, py: Python<'_>) -> (u64, u64, f64) {
        self.with(py, |Run { simulation, .. }| {
            (simulation.steps_taken(), simulation.total_steps(), simulation.rate())
        })
    }

    fn state_hash(&self, py: Python<'_>) -> u64 {
        self.with(py, |run| run.simulation.world().state_hash())
    }

    fn warnings(&self, py: Python<'_>) -> Vec<String> {
        self.with(py, |run| run.simulation.warnings())
    }

    fn paths(&self, py: Python<'_>) -> Vec<String> {
        self.with(py, |run| run.simulation.handles().map(|(path, _)| path.into()).collect())
    }

    fn probe_columns(&self, py: Python<'_>) -> Vec<String> {
        self.with(py, |run| run.simulation.probe_columns().map(String::from).collect())
    }

    /// If it `records`, it returns the time and the probes before the first step and after each.
    fn step(&self, py: Python<'_>, mut count: u64, records: bool) -> PyResult<Bytes> {
        let mut rows = Vec::new();
        if records {
            self.with(py, |run| run.add_row(&mut rows))?;
        }
        while count > 0 {
            self.with(py, |run| {
                let started = Instant::now();
                while count > 0 && started.elapsed() < PATIENCE {
                    run.step()?;
                    count -= 1;
                    records.then(|| run.add_row(&mut rows)).transpose()?;
                }
                PyResult::Ok(())
            })?;
            py.check_signals()?;
        }
        Ok(rows.into())
    }

    fn read(&self, py: Python<'_>, path: &str, field: &str) -> PyResult<Bytes> {
        self.with(py, |run| {
            let bytes = fields::read(run.simulation.world(), &run.handle(path)?, field);
            bytes.map(Bytes::from).map_err(|error| failure(format!("{path}: {error}")))
        })
    }

    fn write(&self, py: Python<'_>, path: &str, field: &str, bytes: &[u8]) -> PyResult<()> {
        self.with(py, |run| {
            let handle = run.handle(path)?;
            fields::write(run.simulation.world_mut(), &handle, field, bytes)
                .map_err(|error| bad_input(format!("{path}: {error}")))
        })
    }

    fn walk(&self, py: Python<'_>, path: &str, velocity: [f32; 3]) -> PyResult<()> {
        self.with(py, |run| {
            run.order(
                path,
                if let Handle::Character(id) = run.handle(path)? {
                    Some(Order::Walk(id, velocity))
                } else {
                    None
                },
            )
        })
    }

    fn jump(&self, py: Python<'_>, path: &str, speed: f32) -> PyResult<()> {
        self.with(py, |run| match run.handle(path)? {
            Handle::Character(id) => run.simulation.world_mut().jump(id, speed).map_err(bad_input),
            _ => run.order(path, None),
        })
    }

    /// The throttle, the brake, the handbrake and the steering.
    fn drive(&self, py: Python<'_>, path: &str, inputs: [f32; 4]) -> PyResult<()> {
        let controls =
            Controls::default().throttle(inputs[0]).brake(inputs[1]).handbrake(inputs[2]).steering(inputs[3]);
        self.with(py, |run| {
            run.order(
                path,
                if let Handle::Vehicle(id) = run.handle(path)? {
                    Some(Order::Drive(id, controls))
                } else {
                    None
                },
            )
        })
    }

    /// Returns false, and changes nothing, unless the run can take the new scene over.
    fn adopt(&self, py: Python<'_>, scene: &Scene) -> PyResult<bool> {
        self.with(py, |run| {
            let resumed = scene
                .0
                .compile(run.machine)
                .and_then(|fresh| scene.0.resume(fresh, &run.scene, &run.simulation.save()));
            let simulation = resumed.map_err(bad_input)?;
            let state = |own: &Simulation| (own.steps_taken(), own.world().state_hash());
            if state(&simulation) != state(&run.simulation) {
                return Ok(false);
            }
            (run.scene, run.simulation, run.renderer) = (scene.0.clone(), simulation, None);
            Ok(true)
        })
    }

    /// Each ray is an origin, a direction and a reach. Each answer is a distance, a point and a normal, and apart from
    /// those the place of the node in `paths` and that of the copy in the node.
    fn cast_rays(&self, py: Python<'_>, rays: &[u8]) -> PyResult<(Bytes, Bytes)> {
        let ray = |&[x, y, z, dx, dy, dz, reach]: &[f32; 7]| Ray::new([x, y, z], [dx, dy, dz]).within(reach);
        let (mut numbers, mut owners) = (Vec::new(), Vec::new());
        for some in rays.chunks(RAYS_AT_ONCE * size_of::<[f32; 7]>()) {
            self.with(py, |Run { simulation, .. }| {
                let (world, rays) = (simulation.world(), rows_of(some).iter().map(ray).collect::<Vec<_>>());
                let hits = world.query().cast_rays(&rays).map_err(bad_input)?;
                let mut nodes = BTreeMap::new();
                for ((_, handle), node) in simulation.handles().zip(0_i32..) {
                    let bodies =
                        fields::bodies(world, handle).unwrap_or_default().into_iter().map(Object::from);
                    let liquid = if let Handle::Fluid(id) = *handle { Some(id.into()) } else { None };
                    let objects =
                        bodies.chain(handle.deformables().iter().map(|&id| id.into())).chain(liquid);
                    nodes.extend(objects.zip(0..).map(|(object, copy)| (object, [node, copy])));
                }
                numbers.extend(bytes_of(hits.iter().map(|hit| match hit {
                    Some(hit) => [
                        hit.distance,
                        hit.point.x,
                        hit.point.y,
                        hit.point.z,
                        hit.normal.x,
                        hit.normal.y,
                        hit.normal.z,
                    ],
                    None => std::array::from_fn(|index| if index == 0 { f32::INFINITY } else { f32::NAN }),
                })));
                let found = hits
                    .iter()
                    .flat_map(|hit| hit.and_then(|hit| nodes.get(&hit.object).copied()).unwrap_or([-1; 2]));
                owners.extend(found.flat_map(i32::to_ne_bytes));
                PyResult::Ok(())
            })?;
            py.check_signals()?;
        }
        Ok((numbers.into(), owners.into()))
    }

    fn save(&self, py: Python<'_>) -> Moment {
        self.with(py, |run| {
            let setting =
                Setting { world: run.identity.clone(), scene: run.scene.clone(), orders: run.orders.clone() };
            Moment(run.simulation.save(), Some(setting))
        })
    }

    fn restore(&self, py: Python<'_>, moment: &Moment) -> PyResult<()> {
        self.with(py, |run| {
            let Moment(moment, setting) = moment;
            if let Err(error) = run.simulation.restore(moment) {
                // If it is this world's own, keys have been set since then, and they go back too.
                let own = setting.as_ref().filter(|own| Arc::ptr_eq(&own.world, &run.identity));
                let scene = &own.ok_or_else(|| bad_input(error))?.scene;
                let mut simulation = scene.compile(run.machine).map_err(bad_input)?;
                simulation.restore(moment).map_err(bad_input)?;
                (run.scene, run.simulation, run.renderer) = (scene.clone(), simulation, None);
            }
            run.orders = setting.as_ref().map(|own| own.orders.clone()).unwrap_or_default();
            Ok(())
        })
    }

    fn render(
        &self,
        py: Python<'_>,
        size: [u32; 2],
        samples: u32,
        camera: Option<String>,
    ) -> PyResult<Bytes> {
        self.with(py, |run| {
            let (_, camera, framing, renderer) = match &mut run.renderer {
                Some(staged) if staged.0 == camera => staged,
                staged => {
                    let appearance = run.scene.appearance(camera.as_deref()).map_err(bad_input)?;
                    let first = run
                        .scene
                        .compile(Machine::default())
                        .map_err(bad_input)?
                        .detailed_frame()
                        .map_err(failure)?;
                    staged.insert((
                        camera,
                        appearance.camera,
                        Framing::new(&first),
                        Renderer::new(appearance, &first).map_err(of_render)?,
                    ))
                }
            };
            let frame = run.simulation.detailed_frame().map_err(failure)?;
            // Framed from the start each time, so that a picture does not depend on those before it.
            let mut shot = Shot::fitting(&camera.aimed(&frame), { *framing }.follow(&frame), size);
            shot.samples = samples;
            Ok(renderer.draw(&frame, &shot).map_err(of_render)?.into_flattened().into())
        })
    }
}
