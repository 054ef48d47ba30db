//! The preview's camera.

use crate::Camera;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, POINT, POSITIVE, Param, SIGNED, Type};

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
static DISTANCE: Param =
    Param::new("distance", POSITIVE, "From the target; enough to see the action if left out.").unit("m");
static PLAYBACK: Param =
    Param::new("playback", Type::Number(1e-4, 1e4), "Seconds of the scene in a second of the preview.")
        .default("1");
static CAMERA: Kind =
    Kind::new("camera", &[&AZIMUTH, &ELEVATION, &FIELD_OF_VIEW, &TARGET, &DISTANCE, &PLAYBACK]);

pub(super) static VIEW: Param =
    Param::new("camera", Type::Table(&CAMERA), "How the preview sees the scene.").default("{}");

pub(crate) fn describe(scene: &Node) -> Result<Camera> {
    let node: &Node = scene.get(&VIEW)?;
    Ok(Camera {
        azimuth: node.get(&AZIMUTH)?,
        elevation: node.get(&ELEVATION)?,
        field_of_view: node.get(&FIELD_OF_VIEW)?,
        target: node.optional(&TARGET),
        distance: node.optional(&DISTANCE),
        playback: node.get(&PLAYBACK)?,
    })
}
