//! The kinds of node. Each file declares one kind's parameters, and turns such a node into what the engine takes.

pub(crate) mod air;
mod assembly;
pub(crate) mod attachment;
pub(crate) mod body;
pub(crate) mod camera;
pub(crate) mod character;
pub(crate) mod cloth;
pub(crate) mod deformable;
pub(crate) mod drain;
mod drive;
pub(crate) mod emitter;
pub(crate) mod figure;
pub(crate) mod fluid;
pub(crate) mod force;
pub(crate) mod fracture;
pub(crate) mod joint;
pub(crate) mod keyframes;
mod layer;
pub(crate) mod light;
pub(crate) mod material;
pub(crate) mod mesh_file;
pub(crate) mod model;
mod motion;
mod placement;
pub(crate) mod probe;
mod repeat;
pub(crate) mod rope;
mod selection;
pub(crate) mod shape;
pub(crate) mod soft_body;
pub(crate) mod timed;
pub(crate) mod trigger;
pub(crate) mod vehicle;

use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, Param, Type};
use ripplet::{BroadMethod, Vec3, World};

const MOST_STEPS: f64 = 1e9;

static FORMAT: Param =
    Param::new("format", Type::Version(1), "The version of the scene format.").default("1");
pub(crate) static DURATION: Param =
    Param::new("duration", Type::Number(0.0, 1e6), "How long to simulate.").unit("s").default("4");
static RATE: Param = Param::new(
    "rate",
    Type::Number(1.0, 1e5),
    "Steps, and rows of probes, a second; the engine picks its substeps.",
)
.unit("1/s")
.default("60");
static GRAVITY: Param =
    Param::new("gravity", Type::Tuple(3, &Type::Number(-1e4, 1e4)), "The acceleration of free fall.")
        .unit("m/s²")
        .default("[0, -9.81, 0]");
static SLEEPING: Param =
    Param::new("sleeping", Type::Flag, "Whether bodies at rest may sleep.").default("true");
static BROAD_PHASE: Param = Param::new(
    "broad_phase",
    Type::Choice(&["bvh", "linear-bvh", "sweep-and-prune", "hashed-grid", "octree"]),
    "How pairs of bodies are found. It changes the speed, never the result.",
)
.default("\"bvh\"");

pub(crate) static SCENE: Kind = Kind::new(
    "scene",
    &[
        &FORMAT,
        &DURATION,
        &RATE,
        &GRAVITY,
        &SLEEPING,
        &BROAD_PHASE,
        &fluid::NEIGHBOUR_SEARCH,
        &air::AIR,
        &Param::new("shape", Type::Named(&shape::SHAPE), "Shapes that other nodes use by name."),
        &Param::new("body", Type::Named(&body::BODY), "Rigid bodies."),
        &Param::new("joint", Type::Named(&joint::JOINT), "Joints between bodies."),
        &Param::new("cloth", Type::Named(&cloth::CLOTH), "Sheets of cloth, and balloons."),
        &Param::new("rope", Type::Named(&rope::ROPE), "Ropes and rods."),
        &Param::new("soft_body", Type::Named(&soft_body::SOFT_BODY), "Elastic and plastic solids."),
        &Param::new(
            "attachment",
            Type::Named(&attachment::ATTACHMENT),
            "Ties from cloth, ropes and soft bodies.",
        ),
        &Param::new("fluid", Type::Named(&fluid::FLUID), "Liquids."),
        &Param::new(
            "fill",
            Type::Named(&fluid::FILL),
            "Shapes sampled into particles, which fluids use by name.",
        ),
        &Param::new("emitter", Type::Named(&emitter::EMITTER), "Nozzles that add liquid."),
        &Param::new("drain", Type::Named(&drain::DRAIN), "Regions that remove liquid."),
        &Param::new("force", Type::Named(&force::FORCE.kind), force::FORCE.about),
        &Param::new("character", Type::Named(&character::CHARACTER), "Capsules that walk."),
        &Param::new("vehicle", Type::Named(&vehicle::VEHICLE), "Cars."),
        &Param::new(
            "fracture",
            Type::Named(&fracture::FRACTURE),
            "How bodies break. Their colours and materials are those of the cut faces.",
        ),
        &Param::new("explosion", Type::Named(&fracture::EXPLOSION), "Blasts at set times."),
        &Param::new("trigger", Type::Named(&trigger::TRIGGER), "Regions that notice what is in them."),
        &Param::new("probe", Type::Named(&probe::PROBE), "Measurements to write to probes.csv."),
        &Param::new("figure", Type::Named(&figure::FIGURE), "Models that are animated."),
        &Param::new("motion", Type::Named(&motion::MOTION), "Clips and blends that figures use by name."),
        &Param::new("parameter", Type::Named(&timed::PARAMETER), "Numbers that steer the figures."),
        &Param::new(
            "camera",
            Type::Named(&camera::CAMERA),
            "Where it is seen from: by `main`, or else by the first.",
        ),
        &Param::new("material", Type::Named(&material::MATERIAL), "Materials that other nodes use by name."),
        &Param::new(
            "look",
            Type::Named(&material::LOOK_KIND),
            "Ways to draw a liquid, which fluids use by name.",
        ),
        &Param::new("model", Type::Named(&model::MODEL), "Models that other nodes use by name."),
        &Param::new("light", Type::Named(&light::LIGHT), "Points of light."),
        &light::SUN,
        &light::SKY,
    ],
);

/// Gives the world what the scene's own keys say.
pub(crate) fn set_scene_keys(scene: &Node, world: &mut World) -> Result<()> {
    world.set_gravity(scene.get::<Vec3>(&GRAVITY)?).map_err(|error| scene.refusal(&error))?;
    world.set_sleeping(scene.get(&SLEEPING)?);
    world.set_broad_phase(broad_method(scene)?);
    air::set(scene, world)
}

fn broad_method(scene: &Node) -> Result<BroadMethod> {
    Ok(match scene.get(&BROAD_PHASE)? {
        "linear-bvh" => BroadMethod::LinearBvh,
        "sweep-and-prune" => BroadMethod::SweepAndPrune,
        "hashed-grid" => BroadMethod::HashedGrid,
        "octree" => BroadMethod::Octree,
        _ => BroadMethod::IncrementalBvh,
    })
}

/// When the steps fall.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub rate: f64,
    pub steps: u64,
}

impl Clock {
    pub fn of(scene: &Node) -> Result<Self> {
        let (duration, rate): (f64, f64) = (scene.get(&DURATION)?, scene.get(&RATE)?);
        // A product that rounding left just above a whole number must not add a step.
        let steps = (duration * rate - 1e-6).ceil();
        if steps > MOST_STEPS {
            let cause = format!("{steps:e} steps are over the limit of {MOST_STEPS:e}");
            return Err(scene.error(&DURATION, cause, "lower `duration` or `rate`"));
        }
        Ok(Self { rate, steps: steps as u64 })
    }
}
