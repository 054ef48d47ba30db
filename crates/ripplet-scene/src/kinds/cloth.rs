//! Cloth.

use super::placement::{COLOR, FRICTION, GROUPS, POSITION, ROTATION, VELOCITY, bits, rotation};
use crate::Color;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, NOT_NEGATIVE, Param, Type};
use ripplet::{Cloth, MAX_CLOTH_VERTICES, Pins, Vec3};

const MOST_VERTICES: u32 = MAX_CLOTH_VERTICES as u32;

static SIZE: Param = Param::new(
    "size",
    Type::Tuple(2, &Type::Number(1e-5, 1e5)),
    "Its lengths along x and z; at least 1e-5 m for each cell.",
)
.unit("m")
.required();
static CELLS: Param =
    Param::new("cells", Type::Tuple(2, &Type::Integer(1, MOST_VERTICES)), "Cells along x and z.")
        .default("[20, 20]");
static GRID_KIND: Kind = Kind::new("cloth grid", &[&SIZE, &CELLS]);

static GRID: Param =
    Param::new("grid", Type::Table(&GRID_KIND), "A level sheet, centred on `position`.").required();
static AREA_DENSITY: Param =
    Param::new("area_density", Type::Number(1e-6, 1e6), "Mass by area.").unit("kg/m²").default("0.2");
static STRETCH: Param =
    Param::new("stretch_stiffness", Type::Number(1e-6, 1e12), "Tension by width at unit strain.")
        .unit("N/m")
        .default("5000");
static SHEAR: Param = Param::new(
    "shear_stiffness",
    Type::Number(0.0, 1e12),
    "Resistance to shear; a fiftieth of `stretch_stiffness` if left out.",
)
.unit("N/m");
static BEND: Param =
    Param::new("bend_stiffness", NOT_NEGATIVE, "Flexural rigidity.").unit("N m").default("1e-5");
static THICKNESS: Param =
    Param::new("thickness", Type::Number(1e-6, 1e3), "Its thickness in contacts.").unit("m").default("0.005");
static DRAG: Param =
    Param::new("drag", Type::Number(0.0, 1e6), "The rate at which air slows it.").unit("1/s").default("0");
static GATHER: Param = Param::new(
    "gather",
    Type::Tuple(2, &Type::Number(0.05, 1.0)),
    "It starts drawn in to these fractions of its size, so that it hangs slack.",
)
.default("[1, 1]");
static PIN: Param = Param::new(
    "pin",
    Type::Either(&[
        Type::choice(&["edges", "corners", "none"]),
        Type::List(&Type::Integer(0, MOST_VERTICES)),
    ]),
    "Vertices that are held still; vertex (x, z) has the index z · (cells along x + 1) + x.",
)
.default("\"none\"");

pub(crate) static CLOTH: Kind = Kind::new(
    "cloth",
    &[
        &GRID,
        &POSITION,
        &ROTATION,
        &VELOCITY,
        &AREA_DENSITY,
        &STRETCH,
        &SHEAR,
        &BEND,
        &FRICTION,
        &THICKNESS,
        &DRAG,
        &GATHER,
        &PIN,
        &GROUPS,
        &COLOR,
    ],
);

/// A cloth node, checked but not yet in a world.
pub(crate) struct ClothPlan<'a> {
    pub node: &'a Node,
    pub cloth: Cloth,
    pub color: Option<Color>,
}

impl<'a> ClothPlan<'a> {
    /// `total` counts the scene's cloth vertices so far.
    pub fn new(node: &'a Node, total: &mut u64) -> Result<Self> {
        let grid: &Node = node.get(&GRID)?;
        let cells: [u32; 2] = grid.get(&CELLS)?;
        let vertices = u64::from(cells[0] + 1) * u64::from(cells[1] + 1);
        *total += vertices;
        if *total > u64::from(MOST_VERTICES) {
            let cause = format!("{total} cloth vertices are over the limit of {MOST_VERTICES}");
            return Err(grid.error(&CELLS, cause, "use fewer `cells`"));
        }
        let mut cloth = Cloth::grid(grid.get(&SIZE)?, cells)
            .position(node.get::<Vec3>(&POSITION)?)
            .rotation(rotation(node)?)
            .velocity(node.get::<Vec3>(&VELOCITY)?)
            .area_density(node.get(&AREA_DENSITY)?)
            .stretch_stiffness(node.get(&STRETCH)?)
            .bend_stiffness(node.get(&BEND)?)
            .groups(bits(node, &GROUPS))
            .friction(node.get(&FRICTION)?)
            .thickness(node.get(&THICKNESS)?)
            .drag(node.get(&DRAG)?)
            .gather(node.get(&GATHER)?);
        if let Some(stiffness) = node.optional(&SHEAR) {
            cloth = cloth.shear_stiffness(stiffness);
        }
        if let Some(pins) = pins(node, vertices)? {
            cloth = cloth.pin(pins);
        }
        Ok(Self { node, cloth, color: node.optional(&COLOR) })
    }
}

fn pins(node: &Node, vertices: u64) -> Result<Option<Pins>> {
    Ok(match node.optional(&PIN) {
        Some("edges") => Some(Pins::Edges),
        Some("corners") => Some(Pins::Corners),
        Some(_) => None,
        None => {
            let indices: Vec<u32> = node.get(&PIN)?;
            if let Some(index) = indices.iter().find(|&&index| u64::from(index) >= vertices) {
                let help = format!("this cloth's vertices are numbered from 0 to {}", vertices - 1);
                return Err(node.error(&PIN, format!("there is no vertex {index}"), help));
            }
            Some(Pins::Vertices(indices))
        }
    })
}
