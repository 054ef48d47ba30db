//! What cloth, ropes and soft bodies share: their keys, their limit, and how they enter a world.

use crate::Handle;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{NOT_NEGATIVE, Param, Type};
use ripplet::{DeformableId, Error, MAX_VERTICES, Vec3, World};

pub(super) const MOST_VERTICES: u32 = MAX_VERTICES as u32;

pub(super) static DRAG: Param =
    Param::new("drag", Type::Number(0.0, 1e6), "The rate at which every vertex loses its velocity.")
        .unit("1/s")
        .default("0");
pub(super) static DAMPING: Param =
    Param::new("damping", Type::Number(0.0, 1e6), "The rate at which it loses all but its rigid motion.")
        .unit("1/s")
        .default("0");
pub(super) static SELF_COLLISION: Param =
    Param::new("self_collision", Type::Flag, "Whether it collides with itself.").default("true");
pub(super) static EFFORT: Param =
    Param::new("effort", Type::Number(0.1, 100.0), "Multiplies the iterations that the engine picks for it.")
        .default("1");
pub(super) static MAX_DISTANCE: Param = Param::new(
    "max_distance",
    NOT_NEGATIVE,
    "How far each vertex may go from where it starts; any distance if left out.",
)
.unit("m");

/// A kind's own keys, followed by those that every deformable has.
macro_rules! with_common_keys {
    ($($own:expr),* $(,)?) => {{
        use $crate::kinds::{deformable::*, placement::*};
        &[
            $($own,)* &POSITION, &ROTATION, &VELOCITY, &ANGULAR_VELOCITY, &FRICTION, &DRAG, &DAMPING,
            &SELF_COLLISION, &EFFORT, &MAX_DISTANCE, &GROUPS, &COLOR, &$crate::kinds::material::MADE_OF,
        ]
    }};
}
pub(super) use with_common_keys;

/// Gives a description those that say how it starts. The engine's three have the same methods, but share no trait.
macro_rules! with_start {
    ($description:expr, $node:expr) => {{
        use ripplet::Vec3;
        use $crate::kinds::placement::*;
        $description
            .position($node.get::<Vec3>(&POSITION)?)
            .rotation(rotation($node)?)
            .velocity($node.get::<Vec3>(&VELOCITY)?)
            .angular_velocity($node.get::<Vec3>(&ANGULAR_VELOCITY)?)
    }};
}
pub(super) use with_start;

/// Gives it the others.
macro_rules! with_common_settings {
    ($description:expr, $node:expr) => {{
        use $crate::kinds::{deformable::*, placement::*};
        $description
            .friction($node.get(&FRICTION)?)
            .drag($node.get(&DRAG)?)
            .damping($node.get(&DAMPING)?)
            .self_collision($node.get(&SELF_COLLISION)?)
            .effort($node.get(&EFFORT)?)
            .groups(bits($node, &GROUPS))
    }};
}
pub(super) use with_common_settings;

/// Applies a setting whose default is left to the engine.
pub(super) fn if_given<D, T>(description: D, value: Option<T>, set: impl FnOnce(D, T) -> D) -> D {
    match value {
        Some(value) => set(description, value),
        None => description,
    }
}

/// The vertices of a scene's deformables so far.
#[derive(Default)]
pub(crate) struct VertexBudget(f64);

impl VertexBudget {
    /// Refuses at `key` the vertices that pass the limit.
    pub(super) fn spend(&mut self, vertices: f64, node: &Node, key: &Param, help: &str) -> Result<()> {
        self.0 += vertices;
        if self.0 > f64::from(MOST_VERTICES) {
            let cause =
                format!("the scene needs about {:.1e} vertices, over the limit of {MOST_VERTICES}", self.0);
            return Err(node.error(key, cause, help));
        }
        Ok(())
    }
}

/// What a vertex's number means in a scene.
pub(crate) enum Numbering {
    /// The engine's own, for so many vertices.
    Direct(usize),
    /// That of a mesh, before the engine welds it: where each vertex starts, if a triangle uses it.
    Mesh(Vec<Option<Vec3>>),
    /// The engine makes the vertices, so a scene cannot know their numbers.
    Generated,
}

type Add<'a> = Box<dyn FnOnce(&mut World) -> Result<Handle> + 'a>;

/// A cloth, rope or soft body node, checked but not yet in a world.
pub(crate) struct DeformablePlan<'a> {
    pub node: &'a Node,
    numbering: Numbering,
    add: Add<'a>,
}

impl<'a> DeformablePlan<'a> {
    pub(super) fn new(
        node: &'a Node,
        numbering: Numbering,
        add: impl FnOnce(&mut World) -> Result<Handle> + 'a,
    ) -> Self {
        Self { node, numbering, add: Box::new(add) }
    }

    pub fn add_to(self, world: &mut World) -> Result<(Handle, Numbering)> {
        let handle = (self.add)(world)?;
        if let Some(distance) = self.node.optional(&MAX_DISTANCE) {
            for &id in handle.deformables() {
                limit_distance(world, id, distance).map_err(|error| self.node.refusal(&error))?;
            }
        }
        Ok((handle, self.numbering))
    }
}

fn limit_distance(world: &mut World, id: DeformableId, distance: f32) -> std::result::Result<(), Error> {
    let count = world.deformable(id)?.positions().len();
    world.limit_distances(id, &vec![distance; count])
}
