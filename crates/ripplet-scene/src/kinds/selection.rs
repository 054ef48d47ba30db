//! Ways to choose a deformable's vertices, for pins and attachments.

use super::deformable::{MOST_VERTICES, Numbering};
use super::placement::AXES;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, POINT, Param, Type};
use ripplet::{Aabb, Pins, Vec3};

static MIN: Param =
    Param::new("min", POINT, "The lowest corner of a box, in the world.").unit("m").required();
static MAX: Param = Param::new("max", POINT, "Its highest corner.").unit("m").required();
static REGION_KIND: Kind = Kind::new("region", &[&MIN, &MAX]);

pub(super) const REGION: Type = Type::Table(&REGION_KIND);
pub(super) const NUMBERS: Type = Type::List(&Type::Integer(0, MOST_VERTICES));

pub(super) fn region(node: &Node) -> Result<Aabb> {
    let (min, max): (Vec3, Vec3) = (node.get(&MIN)?, node.get(&MAX)?);
    match (0..3).find(|&axis| max[axis] < min[axis]) {
        Some(axis) => {
            Err(node.error(&MAX, format!("it is below `min` along {}", AXES[axis]), "swap the two values"))
        }
        None => Ok(Aabb { min, max }),
    }
}

/// The vertex numbers at a key, each of which exists.
pub(super) fn numbers(node: &Node, key: &Param, numbering: &Numbering) -> Result<Vec<u32>> {
    let numbers: Vec<u32> = node.get(key)?;
    let count = match numbering {
        Numbering::Direct(count) => *count,
        Numbering::Mesh(starts) => starts.len(),
        Numbering::Generated => {
            return Err(node.error(key, "a soft body's vertices have no numbers", "use `near` or `within`"));
        }
    };
    for &number in &numbers {
        if number as usize >= count {
            let help = format!("the vertices are numbered from 0 to {}", count.saturating_sub(1));
            return Err(node.error(key, format!("there is no vertex {number}"), help));
        }
        if matches!(numbering, Numbering::Mesh(starts) if starts[number as usize].is_none()) {
            let help =
                "name a vertex that a face uses; they count from 0 here, and from 1 in an OBJ file's faces";
            return Err(node.error(key, format!("vertex {number} is in no triangle"), help));
        }
    }
    Ok(numbers)
}

/// Each kind declares its own `key`, with the choices that it has.
pub(super) fn pins(node: &Node, key: &Param, numbering: &Numbering) -> Result<Pins> {
    Ok(match (node.optional(key), node.optional(key)) {
        (Some("edges"), _) => Pins::Edges,
        (Some("corners"), _) => Pins::Corners,
        (Some("ends"), _) => Pins::Ends,
        (Some(_), _) => Pins::Vertices(Vec::new()),
        (None, Some(table)) => Pins::Within(region(table)?),
        (None, None) => Pins::Vertices(numbers(node, key, numbering)?),
    })
}
