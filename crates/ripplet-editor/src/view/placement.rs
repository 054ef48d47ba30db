//! The keys that say where a node starts and how large it is, as the handles read and write them.

use super::gizmo::Change;
use crate::document::declared::default_of;
use crate::document::value::{below, rounded, spelled};
use crate::document::{Document, NodeRef, Step, Value};
use ripplet::{Pose, Quat, Vec3};
use ripplet_scene::nodes::{BODY, FLUID, Kind, VEHICLE};

/// The keys that give a point, of which a table's first counts.
const POINTS: [&str; 3] = ["position", "anchor", "at"];

/// A table that has a place.
#[derive(Clone)]
pub(super) struct Placement {
    pub node: NodeRef,
    pub path: Vec<Step>,
    kind: &'static Kind,
    point: &'static str,
    /// That of a body which carries it.
    frame: Pose,
    local: Pose,
}

fn pose_in(table: &Value, point: &str) -> Pose {
    let turn = |turn: &Value| {
        Some(Quat::from_axis_angle(turn.get("axis")?.vector()?, turn.get("degrees")?.number()?.to_radians()))
    };
    Pose {
        position: table.get(point).and_then(Value::vector).unwrap_or_default(),
        rotation: table
            .get("rotation")
            .and_then(turn)
            .filter(|turn| turn.is_finite())
            .unwrap_or(Quat::IDENTITY),
    }
}

fn as_axis_and_degrees(rotation: Quat) -> Option<Value> {
    let sign = rotation.w.signum();
    let degrees = 2.0 * rotation.xyz.length().atan2(rotation.w.abs()).to_degrees();
    let axis = Value::of_vector((rotation.xyz * sign).normalize_or_zero(), 1e-4);
    (degrees > 0.005)
        .then(|| Value::Table(vec![("axis".into(), axis), ("degrees".into(), rounded(degrees, 0.01))]))
}

impl Placement {
    /// Its own, or for a liquid those of the fills that are written in it.
    pub fn of(document: &Document, node: &NodeRef) -> Vec<Self> {
        let (root, path) = (document.values(), node.path());
        let table = |kind: &'static Kind, path: Vec<Step>| {
            let table = root.at(&path)?;
            let is_placed = |key: &&str| {
                kind.param(key).is_some_and(|param| table.get(key).is_some() || default_of(param).is_some())
            };
            let point = POINTS.into_iter().find(is_placed).filter(|_| kind.name != "model")?;
            let carrier = table
                .get("body")
                .and_then(Value::text)
                .and_then(|name| NodeRef::named(root, &[BODY, VEHICLE], name));
            let frame = carrier
                .and_then(|body| root.at(&body.path()))
                .map_or(Pose::IDENTITY, |body| pose_in(body, POINTS[0]));
            Some(Self { node: node.clone(), path, kind, point, frame, local: pose_in(table, point) })
        };
        if node.kind != FLUID.name {
            return table(node.declaration(document.catalog), path).into_iter().collect();
        }
        let (fill, list) = (NodeRef::new("fill", "").declaration(document.catalog), below(&path, "fill"));
        let in_place = root
            .at(&list)
            .map_or(&[][..], Value::items)
            .iter()
            .enumerate()
            .filter(|(_, item)| item.text().is_none());
        in_place.filter_map(|(index, _)| table(fill, below(&list, Step::Index(index)))).collect()
    }

    pub fn pose(&self) -> Pose {
        self.frame * self.local
    }

    pub fn can_turn(&self) -> bool {
        self.point == POINTS[0] && self.kind.param("rotation").is_some()
    }

    /// Of its shape: in place, or a node of its own.
    fn shape_path(&self, root: &Value) -> Option<Vec<Step>> {
        let path = below(&self.path, "shape");
        Some(
            root.at(&path)?.text().map_or(path, |name| {
                NodeRef::new("shape", name.strip_prefix("shape.").unwrap_or(name)).path()
            }),
        )
    }

    /// What a simulation calls that.
    pub fn shape_name(&self, root: &Value) -> Option<String> {
        self.shape_path(root).map(|path| spelled(&path))
    }

    /// Whether it has anything that the handles can scale.
    pub fn can_scale(&self, root: &Value) -> bool {
        let mut scaled = root.at(&self.path).cloned().unwrap_or(Value::EMPTY);
        self.shape_path(root).is_some() || {
            self.scale_own_keys(&mut scaled, Vec3::splat(2.0));
            Some(&scaled) != root.at(&self.path)
        }
    }

    pub fn apply(&self, root: &mut Value, change: Change) {
        let (to_local, shape) = (self.frame.rotation.inverse(), self.shape_path(root));
        let Some(table) = root.at_mut(&self.path) else { return };
        match (change, shape) {
            (Change::Moved(shift, precision), _) => {
                let shift = to_local.rotate(shift);
                let mut point = table
                    .get(self.point)
                    .filter(|point| point.vector().is_some())
                    .cloned()
                    .unwrap_or(Value::of_vector(Vec3::ZERO, 1.0));
                // What does not move keeps its digits.
                for axis in (0..3).filter(|&axis| shift[axis].abs() > 1e-3 * precision) {
                    point.set_at(
                        &[Step::Index(axis)],
                        rounded(self.local.position[axis] + shift[axis], precision),
                    );
                }
                table.set(self.point, point);
            }
            (Change::Turned(turn), _) => match as_axis_and_degrees(to_local * turn * self.pose().rotation) {
                Some(rotation) => table.set("rotation", rotation),
                None => table.remove_at(&["rotation".into()]),
            },
            (Change::Scaled(factors), Some(shape)) => {
                let is_free = root.at(&shape).is_some_and(|shape| stretches(root, shape, 0));
                root.at_mut(&shape).into_iter().for_each(|shape| scale_shape(shape, factors, is_free));
            }
            (Change::Scaled(factors), None) => self.scale_own_keys(table, factors),
        }
    }

    fn scale_own_keys(&self, table: &mut Value, factors: Vec3) {
        let (even, level) = (strongest(&factors.to_array()), [factors.x, factors.z]);
        let sizes: [(&str, &[f32]); 5] = [
            ("disc", &[even]),
            ("rectangle", &level),
            ("radius", &[even]),
            ("height", &[even]),
            ("points", &factors.to_array()),
        ];
        for (key, factors) in sizes {
            let value = table.get(key).cloned().or_else(|| default_of(self.kind.param(key)?));
            value.into_iter().for_each(|value| table.set(key, multiplied(&value, factors)));
        }
        table
            .at_mut(&["grid".into(), "size".into()])
            .into_iter()
            .for_each(|size| *size = multiplied(size, &level));
    }
}

/// The factor that is furthest from one.
fn strongest(factors: &[f32]) -> f32 {
    factors.iter().copied().max_by(|a, b| a.ln().abs().total_cmp(&b.ln().abs())).unwrap_or(1.0)
}

/// Each number of a list by its own factor, and the last factor for those beyond.
fn multiplied(value: &Value, factors: &[f32]) -> Value {
    match value {
        Value::Number(number) if factors[0] != 1.0 && *number != 0.0 => {
            let product = *number as f32 * factors[0];
            rounded(product, product.abs() / 100.0)
        }
        Value::List(items) => Value::List(
            (items.iter().enumerate())
                .map(|(index, item)| {
                    multiplied(
                        item,
                        if item.number().is_some() {
                            &factors[index.min(factors.len() - 1)..]
                        } else {
                            factors
                        },
                    )
                })
                .collect(),
        ),
        _ => value.clone(),
    }
}

/// Whether a shape may be scaled unevenly.
fn stretches(root: &Value, shape: &Value, depth: u32) -> bool {
    match shape.get("base").filter(|_| depth < 32) {
        Some(base) => base
            .text()
            .map_or(Some(base), |name| root.get("shape")?.get(name))
            .is_some_and(|base| stretches(root, base, depth + 1)),
        None => {
            ["box", "mesh", "hull", "tetrahedron", "height_field"].iter().any(|key| shape.get(key).is_some())
        }
    }
}

fn scale_shape(shape: &mut Value, factors: Vec3, stretches: bool) {
    let even = strongest(&factors.to_array());
    let mut resize = |path: &[&str], factors: &[f32]| {
        let path: Vec<Step> = path.iter().map(|&key| key.into()).collect();
        shape.at_mut(&path).map(|value| *value = multiplied(value, factors)).is_some()
    };
    let mut is_done = resize(&["box"], &factors.to_array()) | resize(&["sphere"], &[even]);
    for round in ["capsule", "cylinder"] {
        is_done |= resize(&[round, "radius"], &[strongest(&[factors.x, factors.z])])
            | resize(&[round, "length"], &[factors.y]);
    }
    resize(&["field", "cell"], &[even]);
    for list in [&["compound"][..], &["field", "union"], &["field", "intersect"], &["field", "subtract"]] {
        if let Some(Value::List(parts)) =
            shape.at_mut(&list.iter().map(|&key| key.into()).collect::<Vec<_>>())
        {
            parts.iter_mut().for_each(|part| scale_part(part, even));
            is_done = true;
        }
    }
    if !is_done && shape.get("plane").is_none() {
        let scale = match shape.get("scale").cloned().unwrap_or(Value::Number(1.0)) {
            one @ Value::Number(_) if stretches && factors != Vec3::splat(even) => Value::List(vec![one; 3]),
            other => other,
        };
        shape.set("scale", multiplied(&scale, &if stretches { factors.to_array() } else { [even; 3] }));
    }
}

fn scale_part(part: &mut Value, factor: f32) {
    part.get_mut("position").into_iter().for_each(|position| *position = multiplied(position, &[factor]));
    let Some(shape) = part.get_mut("shape") else { return };
    // Other nodes may use a shape that has a name.
    if shape.text().is_some() {
        *shape = Value::Table(vec![("base".into(), shape.clone())]);
    }
    scale_shape(shape, Vec3::splat(factor), false);
}
