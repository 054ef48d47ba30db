//! Cameras.

use super::character::CHARACTER;
use super::figure::FIGURE;
use super::vehicle::VEHICLE;
use crate::Camera;
use crate::error::{Place, Result, suggest};
use crate::graph::schema::{Kind, POINT, POSITIVE, Param, SIGNED, Type};
use crate::graph::{Graph, Node};

static AZIMUTH: Param = Param::new("azimuth", SIGNED, "Where it stands around y: 0 is on +z and 90 on +x.")
    .unit("°")
    .default("24");
static ELEVATION: Param =
    Param::new("elevation", Type::Number(-90.0, 90.0), "How far it looks down.").unit("°").default("20");
static FIELD_OF_VIEW: Param =
    Param::new("field_of_view", Type::Number(1.0, 120.0), "From the top of the picture to the bottom.")
        .unit("°")
        .default("26");
static TARGET: Param =
    Param::new("target", POINT, "What it looks at; the middle of the action if left out.").unit("m");
static FOLLOW: Param = Param::new(
    "follow",
    Type::Edge(&[&FIGURE, &CHARACTER, &VEHICLE]),
    "In place of `target`: what to keep in the middle.",
);
static DISTANCE: Param =
    Param::new("distance", POSITIVE, "From the target; enough to see the action if left out.").unit("m");
static PLAYBACK: Param =
    Param::new("playback", Type::Number(1e-4, 1e4), "Seconds of the scene in a second of film.").default("1");
static EXPOSURE: Param = Param::new(
    "exposure",
    Type::Number(-20.0, 20.0),
    "Stops above what a light meter in the scene would choose.",
)
.default("0");
static BLOOM: Param =
    Param::new("bloom", Type::Number(0.0, 1.0), "The share of the light that its lens spreads.")
        .default("0.03");
pub(crate) static GRADE: Param =
    Param::new("grade", Type::File, "A .cube table that maps the finished picture's colours.");
pub(super) static CAMERA: Kind = Kind::new(
    "camera",
    &[
        &AZIMUTH,
        &ELEVATION,
        &FIELD_OF_VIEW,
        &TARGET,
        &FOLLOW,
        &DISTANCE,
        &PLAYBACK,
        &EXPOSURE,
        &BLOOM,
        &GRADE,
    ],
);

/// The camera of that name. Without one it is `main`, or else the first, if there is any.
pub(crate) fn choose<'a>(graph: &'a Graph, name: Option<&str>) -> Result<Option<&'a Node>> {
    let found = graph.nodes(&CAMERA).find(|camera| camera.0 == name.unwrap_or("main"));
    if let (None, Some(name)) = (found, name) {
        let help = suggest(name, "cameras in this scene", graph.nodes(&CAMERA).map(|camera| camera.0));
        return Err(Place::whole(&format!("--camera {name}")).error("the scene has no such camera", help));
    }
    Ok(found.or(graph.nodes(&CAMERA).next()).map(|camera| camera.1))
}

pub(crate) fn describe(graph: &Graph, name: Option<&str>) -> Result<Camera> {
    let plain = graph.plain(&CAMERA)?;
    let node = choose(graph, name)?.unwrap_or(&plain);
    let followed = node.optional(&FOLLOW).map(|edge| graph.sole_target(edge)).transpose()?;
    Ok(Camera {
        azimuth: node.get(&AZIMUTH)?,
        elevation: node.get(&ELEVATION)?,
        field_of_view: node.get(&FIELD_OF_VIEW)?,
        target: node.optional(&TARGET),
        follows: followed.and_then(|followed| {
            [&FIGURE, &CHARACTER, &VEHICLE]
                .into_iter()
                .flat_map(|kind| graph.nodes(kind))
                .position(|own| own.1.path == followed.path)
        }),
        distance: node.optional(&DISTANCE),
        playback: node.get(&PLAYBACK)?,
        exposure: node.get(&EXPOSURE)?,
        bloom: node.get(&BLOOM)?,
    })
}
