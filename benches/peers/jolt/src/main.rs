//! Casts rays in Jolt. Its C interface gives no normals, so it is spared their cost.

use bench_scenes::{Body, Contents, Frame, Hit, Job, Result, Shape, Simulation, cast_on_threads};
use joltc_sys::*;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

// `joltc-sys` leaves this to its user.
#[cfg_attr(target_os = "linux", link(name = "stdc++"))]
#[cfg_attr(target_vendor = "apple", link(name = "c++"))]
unsafe extern "C" {}

/// Nothing is ever destroyed, so the pointer stays valid.
struct Jolt {
    query: *const JPC_NarrowPhaseQuery,
    poses: Vec<[f32; 7]>,
}

// SAFETY: Jolt's queries may run on many threads at once.
unsafe impl Sync for Jolt {}

fn vector([x, y, z]: [f32; 3]) -> JPC_Vec3 {
    JPC_Vec3 { x, y, z, _w: z }
}

/// Fixed bodies have a tree of their own, as Jolt recommends.
fn new_system(bodies: u32) -> *mut JPC_PhysicsSystem {
    extern "C" fn layers(_: *const c_void) -> u32 {
        2
    }
    extern "C" fn layer(_: *const c_void, layer: JPC_ObjectLayer) -> JPC_BroadPhaseLayer {
        layer as JPC_BroadPhaseLayer
    }
    extern "C" fn collides<T>(_: *const c_void, _: JPC_ObjectLayer, _: T) -> bool {
        true
    }
    let trees = JPC_BroadPhaseLayerInterfaceFns {
        GetNumBroadPhaseLayers: Some(layers),
        GetBroadPhaseLayer: Some(layer),
    };
    // SAFETY: these are the calls that begin every Jolt program, and no callback reads its null `self`.
    unsafe {
        JPC_RegisterDefaultAllocator();
        JPC_FactoryInit();
        JPC_RegisterTypes();
        let system = JPC_PhysicsSystem_new();
        JPC_PhysicsSystem_Init(
            system,
            bodies,
            0,
            1024,
            1024,
            JPC_BroadPhaseLayerInterface_new(null(), trees),
            JPC_ObjectVsBroadPhaseLayerFilter_new(
                null(),
                JPC_ObjectVsBroadPhaseLayerFilterFns { ShouldCollide: Some(collides) },
            ),
            JPC_ObjectLayerPairFilter_new(
                null(),
                JPC_ObjectLayerPairFilterFns { ShouldCollide: Some(collides) },
            ),
        );
        system
    }
}

fn new_shape(shape: &Shape) -> Result<*const JPC_Shape> {
    let (mut made, mut error) = (null_mut(), null_mut());
    // SAFETY: each of the settings comes from Jolt's own defaults, and Jolt copies the points before it returns.
    let is_made = unsafe {
        match *shape {
            Shape::Cuboid(size) => {
                let settings = JPC_BoxShapeSettings {
                    HalfExtent: vector(size.map(|side| 0.5 * side)),
                    ..Default::default()
                };
                JPC_BoxShapeSettings_Create(&settings, &mut made, &mut error)
            }
            Shape::Sphere(radius) => {
                let settings = JPC_SphereShapeSettings { Radius: radius, ..Default::default() };
                JPC_SphereShapeSettings_Create(&settings, &mut made, &mut error)
            }
            Shape::Capsule { radius, length } => {
                let settings = JPC_CapsuleShapeSettings {
                    Radius: radius,
                    HalfHeightOfCylinder: 0.5 * length,
                    ..Default::default()
                };
                JPC_CapsuleShapeSettings_Create(&settings, &mut made, &mut error)
            }
            Shape::Hull(ref points) => {
                let points: Vec<JPC_Vec3> = points.iter().copied().map(vector).collect();
                let settings = JPC_ConvexHullShapeSettings {
                    Points: points.as_ptr(),
                    PointsLen: points.len(),
                    ..Default::default()
                };
                JPC_ConvexHullShapeSettings_Create(&settings, &mut made, &mut error)
            }
            Shape::Mesh { .. } => false,
        }
    };
    if is_made { Ok(made) } else { Err("a shape could not be made".into()) }
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    let Contents::Rigid(rigid) = &job.scene.contents else { return Err("the scene is not rigid".into()) };
    let system = new_system(rigid.bodies.len().try_into()?);
    let shapes = rigid.shapes.iter().map(new_shape).collect::<Result<Vec<_>>>()?;
    let mut poses = Vec::new();
    for &Body { shape, position, rotation: [x, y, z, w], is_fixed, .. } in &rigid.bodies {
        let settings = JPC_BodyCreationSettings {
            Position: vector(position),
            Rotation: JPC_Quat { x, y, z, w },
            ObjectLayer: (!is_fixed).into(),
            MotionType: if is_fixed { JPC_MOTION_TYPE_STATIC } else { JPC_MOTION_TYPE_DYNAMIC },
            Shape: shapes[shape],
            ..Default::default()
        };
        // SAFETY: the system and the shape are valid, and Jolt copies the settings.
        unsafe {
            let bodies = JPC_PhysicsSystem_GetBodyInterface(system);
            JPC_BodyInterface_CreateAndAddBody(bodies, &settings, JPC_ACTIVATION_ACTIVATE);
        }
        poses.push([position[0], position[1], position[2], x, y, z, w]);
    }
    // SAFETY: the system is valid.
    let query = unsafe {
        JPC_PhysicsSystem_OptimizeBroadPhase(system);
        JPC_PhysicsSystem_GetNarrowPhaseQuery(system)
    };
    job.record(&mut Jolt { query, poses })
}

impl Jolt {
    fn hit(&self, [from, to]: [[f32; 3]; 2]) -> Option<Hit> {
        let run = [0, 1, 2].map(|axis| to[axis] - from[axis]);
        let mut cast = JPC_NarrowPhaseQuery_CastRayArgs {
            Ray: JPC_RRayCast { Origin: vector(from), Direction: vector(run) },
            Result: JPC_RayCastResult { BodyID: 0, Fraction: 1.0, SubShapeID2: 0 },
            BroadPhaseLayerFilter: null(),
            ObjectLayerFilter: null(),
            BodyFilter: null(),
        };
        // SAFETY: the query is valid, and null filters pass everything.
        let is_hit = unsafe { JPC_NarrowPhaseQuery_CastRay(self.query, &mut cast) };
        is_hit.then(|| [[0, 1, 2].map(|axis| from[axis] + run[axis] * cast.Result.Fraction), [f32::NAN; 3]])
    }
}

impl Simulation for Jolt {
    fn step(&mut self) -> Result<()> {
        Err("only rays are run in Jolt".into())
    }

    fn cast(&self, job: &Job) -> Result<Vec<Hit>> {
        Ok(cast_on_threads(&job.scene.rays, job.threads, |ends| self.hit(ends)))
    }

    fn sample(&self, frame: &mut Frame) {
        frame.poses.extend(&self.poses);
    }
}
