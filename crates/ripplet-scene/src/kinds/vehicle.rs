//! Vehicles.

use super::body::DRAWN_AS;
use super::deformable::if_given;
use super::material::{MADE_OF, color_of};
use super::placement::{COLOR, GROUPS, MASK, ROTATION, VELOCITY, bits, rotation};
use super::shape::{ANY_SHAPE, Shapes};
use super::timed::{TIMED_VALUES, Timed};
use crate::error::Result;
use crate::frame::Look;
use crate::graph::Node;
use crate::graph::schema::{Kind, POINT, Param, Type};
use crate::script::Driver;
use crate::{BodyGroup, Color, Handle, Simulation};
use ripplet::{BodyId, Controls, Drive, Error, Pose, Quat, Shape, Vec3, Vehicle};

const PAINT: Color = [200, 48, 42];
const RUBBER: Color = [44, 44, 48];
const SIZE: Type = Type::Number(1e-3, 1e3);
const RATIO: Type = Type::Number(1e-2, 1e3);
const FORCE: Type = Type::Number(0.0, 1e12);
const PEDAL: Type = Type::Either(&[Type::Number(0.0, 1.0), TIMED_VALUES]);
const EITHER_WAY: Type = Type::Either(&[Type::Number(-1.0, 1.0), TIMED_VALUES]);

static MASS: Param = Param::new("mass", Type::Number(1e-3, 1e9), "Its springs, engine and brakes suit this.")
    .unit("kg")
    .default("1500");
static ORIGIN: Param = Param::new("position", POINT, "On the ground, midway between its axles. It faces +x.")
    .unit("m")
    .default("[0, 0, 0]");
static THROTTLE: Param = Param::new("throttle", EITHER_WAY, "Below zero is in reverse.").default("0");
static BRAKE: Param = Param::new("brake", PEDAL, "1 locks the wheels.").default("0");
static HANDBRAKE: Param = Param::new("handbrake", PEDAL, "1 locks the rear wheels.").default("0");
static STEERING: Param =
    Param::new("steering", EITHER_WAY, "1 is full left, which is towards −z.").default("0");
static GEAR: Param =
    Param::new("gear", Type::Integer(0, 256), "A gear to hold, or 0 for neutral; automatic if left out.");
static SHAPE: Param =
    Param::new("shape", Type::Either(&ANY_SHAPE), "Its chassis, about its position; a saloon's if left out.");
static CENTER_OF_MASS: Param = Param::new(
    "center_of_mass",
    POINT,
    "From its position, and between its wheels; 0.19 of the wheelbase up if left out.",
)
.unit("m");
static WHEELBASE: Param = Param::new("wheelbase", SIZE, "Between its axles.").unit("m").default("2.6");
static TRACK: Param =
    Param::new("track", SIZE, "Between the wheels of an axle; 0.62 of the wheelbase if left out.").unit("m");
static WHEEL_RADIUS: Param =
    Param::new("wheel_radius", SIZE, "Of every wheel; 0.13 of the wheelbase if left out.").unit("m");
static TRAVEL: Param = Param::new(
    "travel",
    Type::Number(1e-4, 1e3),
    "Of a wheel, up or down from rest; 0.36 of its radius if left out.",
)
.unit("m");
static SPRING: Param =
    Param::new("spring", Type::Number(1e-3, 1e12), "At each wheel; for a bounce of 1.4 Hz if left out.")
        .unit("N/m");
static DAMPER: Param =
    Param::new("damper", FORCE, "At each wheel; 0.45 of critical if left out.").unit("N·s/m");
static ANTI_ROLL: Param = Param::new(
    "anti_roll",
    Type::Tuple(2, &FORCE),
    "The front and the rear bar; 0.6 and 0.3 of a spring if left out.",
)
.unit("N/m");
static FRICTION: Param = Param::new(
    "friction",
    Type::Number(0.0, 10.0),
    "Of the tyres. On a body whose own is under 0.5, it falls in proportion.",
)
.default("1");
static SLIP_STIFFNESS: Param = Param::new(
    "slip_stiffness",
    Type::Tuple(2, &Type::Number(0.1, 1e3)),
    "A front and a rear tyre's force over its load, per unit of slip.",
)
.default("[12, 20]");
static ROLLING_RESISTANCE: Param =
    Param::new("rolling_resistance", Type::Number(0.0, 1.0), "As a share of the load.").default("0.012");
static DRAG_AREA: Param = Param::new(
    "drag_area",
    Type::Number(0.0, 1e4),
    "Its drag coefficient times its frontal area; 0.7 for the usual wheelbase.",
)
.unit("m²");
static MAX_STEERING: Param =
    Param::new("max_steering", Type::Number(0.0, 80.0), "The angle of full steering.")
        .unit("°")
        .default("35");
static STABILITY_CONTROL: Param = Param::new(
    "stability_control",
    Type::Flag,
    "Whether it catches a slide of its tail, unless the handbrake is on.",
)
.default("true");
static DRIVE: Param =
    Param::new("drive", Type::Choice(&["all", "front", "rear"]), "The wheels that the engine turns.")
        .default("\"all\"");
static TORQUE_CURVE: Param = Param::new(
    "torque_curve",
    Type::List(&Type::Tuple(2, &FORCE)),
    "Speeds in rpm, each with a torque in N·m. It idles at the first, and is cut at the last.",
);
static GEARS: Param =
    Param::new("gears", Type::List(&RATIO), "The ratio of each; reverse has that of the first.")
        .default("[3.5, 2.1, 1.4, 1, 0.8]");
static FINAL_DRIVE: Param = Param::new("final_drive", RATIO, "The differential's own ratio.").default("3.9");
static DIFFERENTIAL_LOCK: Param = Param::new(
    "differential_lock",
    Type::Number(0.0, 1.0),
    "The share of the torque that can move to slower wheels; 0 is open.",
)
.default("0.3");

pub(crate) static VEHICLE: Kind = Kind::new(
    "vehicle",
    &[
        &MASS,
        &ORIGIN,
        &ROTATION,
        &VELOCITY,
        &THROTTLE,
        &BRAKE,
        &HANDBRAKE,
        &STEERING,
        &GEAR,
        &SHAPE,
        &CENTER_OF_MASS,
        &WHEELBASE,
        &TRACK,
        &WHEEL_RADIUS,
        &TRAVEL,
        &SPRING,
        &DAMPER,
        &ANTI_ROLL,
        &FRICTION,
        &SLIP_STIFFNESS,
        &ROLLING_RESISTANCE,
        &DRAG_AREA,
        &MAX_STEERING,
        &STABILITY_CONTROL,
        &DRIVE,
        &TORQUE_CURVE,
        &GEARS,
        &FINAL_DRIVE,
        &DIFFERENTIAL_LOCK,
        &GROUPS,
        &MASK,
        &COLOR,
        &MADE_OF,
        &DRAWN_AS,
    ],
);

fn describe<'a>(node: &'a Node, shapes: &mut Shapes<'a>) -> Result<Vehicle> {
    let drive = match node.get(&DRIVE)? {
        "front" => Drive::Front,
        "rear" => Drive::Rear,
        _ => Drive::All,
    };
    let vehicle = Vehicle::new(node.get(&MASS)?)
        .position(node.get::<Vec3>(&ORIGIN)?)
        .rotation(rotation(node)?)
        .velocity(node.get::<Vec3>(&VELOCITY)?)
        .wheelbase(node.get(&WHEELBASE)?)
        .friction(node.get(&FRICTION)?)
        .slip_stiffness(node.get(&SLIP_STIFFNESS)?)
        .rolling_resistance(node.get(&ROLLING_RESISTANCE)?)
        .max_steering(node.get(&MAX_STEERING)?)
        .stability_control(node.get(&STABILITY_CONTROL)?)
        .drive(drive)
        .gears(&node.get::<Vec<f32>>(&GEARS)?)
        .final_drive(node.get(&FINAL_DRIVE)?)
        .differential_lock(node.get(&DIFFERENTIAL_LOCK)?)
        .groups(bits(node, &GROUPS))
        .mask(bits(node, &MASK));
    let vehicle = if_given(vehicle, node.optional::<Vec3>(&CENTER_OF_MASS), Vehicle::center_of_mass);
    let vehicle = if_given(vehicle, node.optional(&TRACK), Vehicle::track);
    let vehicle = if_given(vehicle, node.optional(&WHEEL_RADIUS), Vehicle::wheel_radius);
    let vehicle = if_given(vehicle, node.optional(&DRAG_AREA), Vehicle::drag_area);
    let vehicle = if_given(vehicle, node.optional(&TRAVEL), Vehicle::travel);
    let vehicle = if_given(vehicle, node.optional(&SPRING), Vehicle::spring);
    let vehicle = if_given(vehicle, node.optional(&DAMPER), Vehicle::damper);
    let vehicle = if_given(vehicle, node.optional(&ANTI_ROLL), Vehicle::anti_roll);
    let vehicle =
        if_given(vehicle, node.optional::<Vec<[f32; 2]>>(&TORQUE_CURVE).as_deref(), Vehicle::torque_curve);
    let shape = node.has(&SHAPE).then(|| shapes.of(node, &SHAPE)).transpose()?;
    Ok(if_given(vehicle, shape.map(|built| built.shape), Vehicle::shape))
}

/// A tyre about z, with a bar across its hub that shows it turning.
fn wheel(radius: f32) -> std::result::Result<Shape, Error> {
    let onto_z =
        Pose { position: Vec3::ZERO, rotation: Quat::from_axis_angle(Vec3::X, std::f32::consts::FRAC_PI_2) };
    let bar = Shape::cuboid(Vec3::from([1.3, 0.3, 0.85]) * radius)?;
    Ok(Shape::compound([(Shape::cylinder(radius, 0.7 * radius)?, onto_z), (bar, Pose::IDENTITY)])?)
}

/// Returns its chassis.
pub(crate) fn add<'a>(
    node: &'a Node,
    shapes: &mut Shapes<'a>,
    simulation: &mut Simulation,
) -> Result<BodyId> {
    let (refusal, world) = (|error| node.refusal(&error), &mut simulation.world);
    let (id, gear) = (world.add_vehicle(describe(node, shapes)?).map_err(refusal)?, node.optional(&GEAR));
    world.drive(id, if_given(Controls::default(), gear, Controls::gear)).map_err(refusal)?;
    let input = |param, least: f32| Timed::of(node, param, least..=1.0);
    let inputs =
        [input(&THROTTLE, -1.0)?, input(&BRAKE, 0.0)?, input(&HANDBRAKE, 0.0)?, input(&STEERING, -1.0)?];
    simulation.script.drivers.push(Driver::Vehicle { id, inputs, gear });
    simulation.handles.insert(node.path.clone(), Handle::Vehicle(id));

    let (body, radius) =
        world.vehicle(id).map(|view| (view.body(), view.wheels()[0].radius)).map_err(refusal)?;
    let group = |name: String, shape: Shape, color: Color| BodyGroup {
        name,
        color: Some(color),
        ..BodyGroup::new(shape, Vec::new())
    };
    let chassis = world.body(body).map_err(refusal)?.shape().clone();
    simulation.looks.extend([
        Look::Bodies(
            vec![body],
            group(node.path.clone(), chassis, color_of(node, shapes.graph).unwrap_or(PAINT)),
        ),
        Look::Wheels(id, group(format!("{}.wheels", node.path), wheel(radius).map_err(refusal)?, RUBBER)),
    ]);
    Ok(body)
}
