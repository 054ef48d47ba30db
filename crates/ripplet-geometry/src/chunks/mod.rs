//! A solid cut into Voronoi chunks, and each of those cut again.

mod cap;
mod interfaces;
mod sites;
mod solid;
mod stored;

pub use interfaces::Interface;
pub use stored::StoredChunks;

use crate::double::Double;
use crate::{Shape, ShapeError, ShapeKind, Vec3};
use serde::{Deserialize, Serialize};
use solid::{Side, Solid};
use std::ops::Range;
use std::sync::Arc;

/// As many as a compound has parts.
const MOST_LEAVES: usize = 4096;
const MOST_LEVELS: usize = 6;
/// A piece under this share of the mean chunk of its cut is dust, and is left out.
const DUST: f64 = 1e-3;
/// A chunk collides as its hull if it fills this share of it.
const NEARLY_CONVEX: f32 = 0.85;

/// A solid in pieces, as a tree: the whole, its chunks, and theirs. It is cheap to clone.
///
/// ```
/// use ripplet_geometry::{Chunks, Shape};
///
/// let chunks = Chunks::new(&Shape::cuboid([2.0, 1.0, 0.2])?, &[8, 3], 0)?;
/// let volume: f32 = chunks.leaves().map(|(_, chunk)| chunk.volume).sum();
/// assert!((volume - 0.4).abs() < 1e-4 && chunks.leaves().count() == 24);
/// # Ok::<(), ripplet_geometry::ShapeError>(())
/// ```
#[derive(Clone)]
pub struct Chunks {
    all: Arc<[Chunk]>,
    interfaces: Arc<[Interface]>,
}

/// One connected piece, in the frame of the whole.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chunk {
    /// How many cuts made it: zero for the whole.
    pub level: u32,
    /// The chunks that it is cut into. A leaf has none.
    pub children: Range<u32>,
    /// What it collides as: its hull, or its triangles if it is far from convex.
    pub shape: Shape,
    /// In m³.
    pub volume: f32,
    /// The centre of that.
    pub center: Vec3,
    /// Those of its triangles.
    pub vertices: Vec<Vec3>,
    /// Its closed surface, wound outward.
    pub triangles: Vec<ChunkTriangle>,
}

/// A triangle of a chunk's surface.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChunkTriangle {
    /// Indices into the chunk's vertices.
    pub corners: [u32; 3],
    /// If a cut made it, the texture coordinates of its corners, in metres along that cut. Both sides have the same.
    pub inner: Option<[[f32; 2]; 3]>,
}

impl Chunks {
    /// Cuts a solid into about `levels[0]` chunks, each of those into `levels[1]`, and so on. A cell that holds
    /// several pieces of a concave solid gives a chunk for each. Another `seed` gives other cuts.
    pub fn new(shape: &Shape, levels: &[u32], seed: u32) -> Result<Self, ShapeError> {
        let refuse = |field, problem: String| Err(ShapeError::new("fracture", field, problem));
        let too_many = || refuse("chunks", format!("must come to at most {MOST_LEAVES} in all"));
        if !(1..=MOST_LEVELS).contains(&levels.len()) || levels.iter().any(|&count| count < 2) {
            let needs = format!("from 1 to {MOST_LEVELS} numbers, each 2 or more");
            return refuse("chunks", format!("must be {needs}, but is {levels:?}"));
        }
        if levels.iter().map(|&count| f64::from(count)).product::<f64>() > MOST_LEAVES as f64 {
            return too_many();
        }
        let is_one_solid = shape.is_solid() && !matches!(shape.kind(), ShapeKind::Compound(_));
        let Some(whole) = Solid::of(shape).filter(|_| is_one_solid) else {
            return refuse(
                "body",
                "must be one convex solid or closed mesh: no plane, sheet, shell or compound".into(),
            );
        };

        let mut planes = Vec::new();
        let (mut all, mut solids) = (vec![Chunk::of(&whole, 0, &planes, Some(shape.clone()))?], vec![whole]);
        for parent in 0.. {
            let Some(&count) = all.get(parent).and_then(|chunk| levels.get(chunk.level as usize)) else {
                break;
            };
            let (first, level) = (all.len() as u32, all[parent].level + 1);
            let sites = sites::scatter(&solids[parent], count as usize, [seed, parent as u32]);
            let least = DUST * f64::from(all[parent].volume) / f64::from(count);
            for piece in voronoi(&solids[parent], &sites, &mut planes) {
                // One that is too flat to have a hull is dust too.
                if piece.volume_and_center().0 > least
                    && let Ok(chunk) = Chunk::of(&piece, level, &planes, None)
                {
                    all.push(chunk);
                    solids.push(piece);
                }
            }
            all[parent].children = first..all.len() as u32;
        }
        let leaves = || (0..).zip(&solids).filter(|&(index, _)| all[index as usize].children.is_empty());
        if leaves().count() > MOST_LEAVES {
            return too_many();
        }
        if all.len() == 1 {
            return refuse("body", "is too small or too thin to cut".into());
        }
        Ok(Self { interfaces: interfaces::find(leaves(), &planes).into(), all: all.into() })
    }

    /// The whole first, and every chunk before its children.
    pub fn all(&self) -> &[Chunk] {
        &self.all
    }

    /// The chunks that are not cut further, each after its place in [`Self::all`].
    pub fn leaves(&self) -> impl Iterator<Item = (u32, &Chunk)> + Clone {
        (0..).zip(self.all()).filter(|(_, chunk)| chunk.children.is_empty())
    }

    /// Where two leaves meet.
    pub fn interfaces(&self) -> &[Interface] {
        &self.interfaces
    }
}

impl std::fmt::Debug for Chunks {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} chunks", self.leaves().count())
    }
}

/// The plane midway between two sites.
#[derive(Clone, Copy)]
struct Cut {
    /// From the site that has the lower number.
    normal: Double,
    offset: f64,
    /// That of the chunks that it parts.
    level: u32,
}

/// Two unit vectors whose cross product is the unit `normal`.
fn basis(normal: Double) -> [Double; 2] {
    let across = normal.cross(normal.rounded().perpendicular().into()).unit_or(Double::default());
    [across, normal.cross(across)]
}

/// The connected pieces of each site's cell. The planes that cut them are added to `planes`.
fn voronoi(solid: &Solid, sites: &[Double], planes: &mut Vec<Cut>) -> Vec<Solid> {
    let (mut numbers, mut pieces) = (std::collections::BTreeMap::new(), Vec::new());
    for (own, &site) in sites.iter().enumerate() {
        let mut others: Vec<_> = sites.iter().map(|&other| (other - site).length()).zip(0..).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut cell = std::borrow::Cow::Borrowed(solid);
        for (distance, other) in others.into_iter().filter(|&(_, other)| other != own) {
            if 0.5 * distance > cell.reach_from(site) {
                break;
            }
            let [low, high] = [own.min(other), own.max(other)];
            let cut = *numbers.entry([low, high]).or_insert_with(|| {
                let normal = (sites[high] - sites[low]) * (1.0 / distance);
                let offset = 0.5 * normal.dot(sites[low] + sites[high]);
                planes.push(Cut { normal, offset, level: solid.level + 1 });
                planes.len() - 1
            });
            if let Some(rest) = cell.clipped(planes[cut], Side { cut: cut as u32, is_low: own == low }) {
                cell = std::borrow::Cow::Owned(rest);
            }
        }
        pieces.extend(cell.pieces());
    }
    pieces.iter_mut().for_each(|piece: &mut Solid| piece.level = solid.level + 1);
    pieces
}

impl Chunk {
    fn of(solid: &Solid, level: u32, planes: &[Cut], shape: Option<Shape>) -> Result<Self, ShapeError> {
        let (volume, center) = solid.volume_and_center();
        let vertices: Vec<Vec3> = solid.points.iter().map(|point| point.rounded()).collect();
        let mut triangles = Vec::new();
        for face in &solid.faces {
            let axes = face.side.map(|side| basis(planes[side.cut as usize].normal));
            let flat = |axes: [Double; 2], corner: u32| {
                axes.map(|axis| axis.dot(solid.points[corner as usize]) as f32)
            };
            triangles.extend(crate::polygon::fan(&face.corners).map(|corners| ChunkTriangle {
                corners,
                inner: axes.map(|axes| corners.map(|corner| flat(axes, corner))),
            }));
        }
        let shape = shape.map_or_else(|| collider(&vertices, &triangles, volume as f32), Ok)?;
        Ok(Self {
            level,
            children: 0..0,
            shape,
            volume: volume as f32,
            center: center.rounded(),
            vertices,
            triangles,
        })
    }
}

/// A hull stays within its chunk's cell, so it does not overlap those of other cells.
fn collider(vertices: &[Vec3], triangles: &[ChunkTriangle], volume: f32) -> Result<Shape, ShapeError> {
    let hull = Shape::convex_hull(vertices)?;
    if hull.mass_properties().is_some_and(|hull| volume >= NEARLY_CONVEX * hull.mass) {
        return Ok(hull);
    }
    let corners: Vec<_> = triangles.iter().map(|triangle| triangle.corners).collect();
    Ok(Shape::mesh(vertices, &corners).ok().filter(Shape::is_solid).unwrap_or(hull))
}
