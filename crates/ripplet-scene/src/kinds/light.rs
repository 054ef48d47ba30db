//! Lights, the sky and fog.

use super::mesh_file::MeshFiles;
use crate::appearance::direction_of;
use crate::error::Result;
use crate::graph::schema::{Kind, LENGTH, POINT, Param, SIGNED, Type};
use crate::graph::{Graph, Node};
use crate::{Camera, Fog, Lamp, Sky, Sun, linear};
use std::f32::consts::PI;

/// The degrees from the camera round to a sun that has no `azimuth`.
const SUN_BESIDE_CAMERA: f32 = -62.0;
const LIGHT_AMOUNT: Type = Type::Number(0.0, 1e12);

static COLOR: Param = Param::new("color", Type::Color, "Its colour.").default("\"#ffffff\"");

static AZIMUTH: Param = Param::new(
    "azimuth",
    SIGNED,
    "Where it stands around y, as for a camera; over the camera's left shoulder if left out.",
)
.unit("°");
static ELEVATION: Param = Param::new("elevation", Type::Number(-4.0, 90.0), "Its height above the horizon.")
    .unit("°")
    .default("48");
static ILLUMINANCE: Param =
    Param::new("illuminance", LIGHT_AMOUNT, "On a surface that faces it, above the air.")
        .unit("lx")
        .default("128000");
static SIZE: Param =
    Param::new("size", Type::Number(0.0, 20.0), "Its width, which softens shadows; the real one's is 0.53.")
        .unit("°")
        .default("4");
static SUN_KIND: Kind = Kind::new("sun", &[&AZIMUTH, &ELEVATION, &ILLUMINANCE, &SIZE, &COLOR]);
pub(super) static SUN: Param = Param::new(
    "sun",
    Type::Table(&SUN_KIND),
    "The light that casts shadows. A scene with no other light gets one.",
);

static POSITION: Param = Param::new("position", POINT, "Where it is.").unit("m").required();
static FLUX: Param =
    Param::new("flux", LIGHT_AMOUNT, "All the light that it gives.").unit("lm").default("1000");
pub(super) static LIGHT: Kind = Kind::new("light", &[&POSITION, &FLUX, &COLOR]);

static PICTURE: Param = Param::new(
    "picture",
    Type::File,
    "A panorama by longitude and latitude, as a Radiance .hdr file, in place of the air.",
);
static EVEN: Param = Param::new("color", Type::Color, "One colour from every side, in place of the air.");
static LUMINANCE: Param =
    Param::new("luminance", LIGHT_AMOUNT, "Of a white `color`, or the mean of a `picture`.")
        .unit("cd/m²")
        .default("8000");
static ROTATION: Param = Param::new("rotation", SIGNED, "Turns a `picture` about y.").unit("°").default("0");
static HAZE: Param = Param::new(
    "haze",
    Type::Number(0.0, 100.0),
    "The dust and mist in the air, as a multiple of a very clear day's.",
)
.default("8");
static CLOUDS: Param =
    Param::new("clouds", Type::Number(0.0, 1.0), "The share of the air that has thin clouds.").default("0.4");
static FOG: Param = Param::new("fog", Type::Table(&FOG_KIND), "Mist near the ground.");
pub(crate) static FLOOR: Param = Param::new(
    "floor",
    Type::Flag,
    "Whether a floor is drawn under the lowest fixed body or figure, in a scene without planes.",
)
.default("true");
static SKY_KIND: Kind =
    Kind::new("sky", &[&PICTURE, &EVEN, &LUMINANCE, &ROTATION, &HAZE, &CLOUDS, &FOG, &FLOOR])
        .alternatives(&["picture", "color"]);
pub(crate) static SKY: Param =
    Param::new("sky", Type::Table(&SKY_KIND), "What surrounds the scene in a render.").default("{}");

static VISIBILITY: Param =
    Param::new("visibility", LENGTH, "The distance that leaves 5% of the contrast, at its `level`.")
        .unit("m")
        .required();
static HEIGHT: Param =
    Param::new("height", LENGTH, "The rise over which it thins by a factor of e.").unit("m").default("2");
static LEVEL: Param =
    Param::new("level", SIGNED, "The y at which it has that `visibility`.").unit("m").default("0");
static FOG_KIND: Kind = Kind::new("fog", &[&VISIBILITY, &HEIGHT, &LEVEL]);

pub(crate) fn sun(graph: &Graph, camera: &Camera) -> Result<Option<Sun>> {
    let (sky, plain): (&Node, _) = (graph.root.get(&SKY)?, graph.plain(&SUN_KIND)?);
    let is_unlit = graph.nodes(&LIGHT).next().is_none() && !sky.has(&PICTURE) && !sky.has(&EVEN);
    let Some(node) = graph.root.optional(&SUN).or(is_unlit.then_some(&plain)) else { return Ok(None) };
    let azimuth = node.optional(&AZIMUTH).unwrap_or(camera.azimuth + SUN_BESIDE_CAMERA);
    Ok(Some(Sun {
        direction: direction_of(azimuth, node.get(&ELEVATION)?),
        illuminance: linear(node.get(&COLOR)?) * node.get::<f32>(&ILLUMINANCE)?,
        size: node.get(&SIZE)?,
    }))
}

pub(crate) fn lamps(graph: &Graph) -> Result<Vec<Lamp>> {
    let lamp = |(_, node): (_, &Node)| {
        let intensity = linear(node.get(&COLOR)?) * (node.get::<f32>(&FLUX)? / (4.0 * PI));
        Ok(Lamp { position: node.get(&POSITION)?, intensity })
    };
    graph.nodes(&LIGHT).map(lamp).collect()
}

pub(crate) fn sky(node: &Node, files: &mut MeshFiles) -> Result<Sky> {
    let luminance: f32 = node.get(&LUMINANCE)?;
    Ok(match (files.image(node, &PICTURE)?, node.optional(&EVEN)) {
        (Some(image), _) => Sky::Picture { image, luminance, rotation: node.get(&ROTATION)? },
        (None, Some(color)) => Sky::Even(linear(color) * luminance),
        (None, None) => Sky::Air { haze: node.get(&HAZE)?, clouds: node.get(&CLOUDS)? },
    })
}

pub(crate) fn fog(sky: &Node) -> Result<Option<Fog>> {
    let fog = |node: &Node| {
        Ok(Fog { visibility: node.get(&VISIBILITY)?, height: node.get(&HEIGHT)?, level: node.get(&LEVEL)? })
    };
    sky.optional(&FOG).map(fog).transpose()
}
