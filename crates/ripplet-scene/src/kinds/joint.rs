//! Joints.

use super::body::{BODY, is_repeated};
use crate::error::Result;
use crate::graph::schema::{Kind, POINT, Param, Type};
use crate::graph::{Edge, Graph, Node};
use ripplet::{BodyId, Joint, Vec3};

static KIND: Param = Param::new(
    "kind",
    Type::Choice {
        words: &["ball"],
        unsupported: &["hinge", "slider", "cylindrical", "fixed", "distance", "rope"],
    },
    "A ball joint holds one point of two bodies together.",
)
.default("\"ball\"");
static BODIES: Param = Param::new(
    "bodies",
    Type::Tuple(2, &Type::Edge(&[&BODY])),
    "The bodies; a probe reads the force on the second.",
)
.required();
static ANCHOR: Param =
    Param::new("anchor", POINT, "The point, in the world, at the start.").unit("m").required();
static COLLIDE: Param =
    Param::new("collide", Type::Flag, "Whether the two collide; they always do if one is not dynamic.")
        .default("false");

pub(crate) static JOINT: Kind =
    Kind { name: "joint", params: &[&KIND, &BODIES, &ANCHOR, &COLLIDE], unsupported: &["axis"] };

pub(crate) fn describe(node: &Node, graph: &Graph, body_id: impl Fn(&Node) -> BodyId) -> Result<Joint> {
    let [first, second] = node.get::<[&Edge; 2]>(&BODIES)?.map(|edge| {
        let body = graph.target(edge)?;
        if is_repeated(body)? {
            let help = "give the body to be joined a table of its own";
            return Err(node.error(&BODIES, format!("`{}` has many copies", edge.name), help));
        }
        Ok(body_id(body))
    });
    Ok(Joint::ball(first?, second?, node.get::<Vec3>(&ANCHOR)?).collide(node.get(&COLLIDE)?))
}
