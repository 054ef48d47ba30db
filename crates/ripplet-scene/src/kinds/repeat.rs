//! Copies of a body or a soft body in a pyramid, a grid, or a grid of pyramids.

use super::placement::AXES;
use crate::error::Result;
use crate::graph::Node;
use crate::graph::schema::{Kind, POSITIVE, Param, Type, VECTOR};
use ripplet::{Vec3, vec3};

pub(crate) const MOST_BODIES: u32 = 2_000_000;

pub(super) static GRID: Param = Param::new(
    "grid",
    Type::Table(&GRID_KIND),
    "Repeats the body, or its pyramid, in a grid that is centred on `position` in x and z and rises from it.",
);
static COUNT: Param =
    Param::new("count", Type::Tuple(3, &Type::Integer(1, MOST_BODIES)), "Copies along x, y and z.")
        .required();
static GRID_STEP: Param =
    Param::new("step", VECTOR, "From one copy to the next along x, y and z.").unit("m").required();
static GRID_KIND: Kind = Kind::new("body grid", &[&COUNT, &GRID_STEP]);

pub(super) static PYRAMID: Param = Param::new(
    "pyramid",
    Type::Table(&PYRAMID_KIND),
    "Repeats the body in a flat pyramid along x, whose lowest row is centred on `position`.",
);
static BASE: Param =
    Param::new("base", Type::Integer(1, MOST_BODIES), "Copies in the lowest row.").required();
static PYRAMID_STEP: Param =
    Param::new("step", Type::Tuple(2, &POSITIVE), "From one copy to the next in a row, and from row to row.")
        .unit("m")
        .required();
static PYRAMID_KIND: Kind = Kind::new("pyramid", &[&BASE, &PYRAMID_STEP]);

#[derive(Clone, Copy)]
pub(super) struct Repeat {
    grid: ([u32; 3], Vec3),
    pyramid: (u32, [f32; 2]),
}

impl Repeat {
    pub fn of(body: &Node) -> Result<Self> {
        let grid = match body.optional::<&Node>(&GRID) {
            Some(grid) => {
                let (count, step): ([u32; 3], Vec3) = (grid.get(&COUNT)?, grid.get(&GRID_STEP)?);
                if let Some(axis) = (0..3).find(|&axis| count[axis] > 1 && step[axis] == 0.0) {
                    let cause = format!(
                        "it is 0 along {}, which puts {} copies in one place",
                        AXES[axis], count[axis]
                    );
                    return Err(grid.error(
                        &GRID_STEP,
                        cause,
                        "make it at least the size of the body, or the count 1",
                    ));
                }
                (count, step)
            }
            None => ([1; 3], Vec3::ZERO),
        };
        let pyramid = match body.optional::<&Node>(&PYRAMID) {
            Some(pyramid) => (pyramid.get(&BASE)?, pyramid.get(&PYRAMID_STEP)?),
            None => (1, [0.0; 2]),
        };
        Ok(Self { grid, pyramid })
    }

    pub fn count(self) -> f64 {
        let base = f64::from(self.pyramid.0);
        self.grid.0.map(f64::from).iter().product::<f64>() * base * (base + 1.0) / 2.0
    }

    /// Where each copy is, relative to the body's position.
    pub fn offsets(self) -> impl Iterator<Item = Vec3> {
        let (([nx, ny, nz], step), (base, [across, up])) = (self.grid, self.pyramid);
        let centred = |index: u32, count: u32| index as f32 - (count - 1) as f32 / 2.0;
        let cells = (0..ny).flat_map(move |y| (0..nz).flat_map(move |z| (0..nx).map(move |x| (x, y, z))));
        cells.flat_map(move |(x, y, z)| {
            let origin = vec3(centred(x, nx), y as f32, centred(z, nz)).scale(step);
            (0..base).flat_map(move |row| {
                (0..base - row)
                    .map(move |i| origin + vec3(centred(i, base - row) * across, row as f32 * up, 0.0))
            })
        })
    }
}
