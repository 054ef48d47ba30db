//! Chunks as a snapshot file holds them. Another release might cut the same shape differently.

use super::{Chunk, ChunkTriangle, Chunks, Interface, MOST_LEAVES};
use crate::error::check_coordinates;
use crate::stored::{ShapeList, ShapeNumber, Shapes};
use crate::{ShapeError, Vec3};
use serde::{Deserialize, Serialize};

/// The chunks of one solid. It is internal to Ripplet.
#[derive(Serialize, Deserialize)]
pub struct StoredChunks {
    all: Vec<StoredChunk>,
    interfaces: Vec<Interface>,
}

#[derive(Serialize, Deserialize)]
struct StoredChunk {
    /// How many it has. They follow those of the chunks before it.
    children: u32,
    shape: ShapeNumber,
    volume: f32,
    center: Vec3,
    vertices: Vec<Vec3>,
    triangles: Vec<ChunkTriangle>,
}

impl StoredChunks {
    /// A copy of `chunks`.
    pub fn of(chunks: &Chunks, shapes: &mut ShapeList) -> Self {
        let store = |chunk: &Chunk| StoredChunk {
            children: chunk.children.len() as u32,
            shape: shapes.add(&chunk.shape),
            volume: chunk.volume,
            center: chunk.center,
            vertices: chunk.vertices.clone(),
            triangles: chunk.triangles.clone(),
        };
        Self { all: chunks.all.iter().map(store).collect(), interfaces: chunks.interfaces.to_vec() }
    }

    /// Checks them, and makes the tree.
    pub fn build(self, shapes: &Shapes) -> Result<Chunks, ShapeError> {
        let require = |holds: bool| {
            holds.then_some(()).ok_or_else(|| ShapeError::new("fracture", "chunks", "do not make a solid"))
        };
        let (count, mut levels, mut all) = (self.all.len(), vec![0], Vec::new());
        for (index, StoredChunk { children, shape, volume, center, vertices, triangles }) in
            self.all.into_iter().enumerate()
        {
            require(
                index < levels.len()
                    && children as usize <= count - levels.len()
                    && volume.is_normal()
                    && volume > 0.0,
            )?;
            require(
                triangles
                    .iter()
                    .flat_map(|triangle| triangle.corners)
                    .all(|corner| (corner as usize) < vertices.len()),
            )?;
            check_coordinates("fracture", "chunks", &vertices).and(check_coordinates(
                "fracture",
                "chunks",
                &[center],
            ))?;
            let (level, first) = (levels[index], levels.len() as u32);
            levels.extend((0..children).map(|_| level + 1));
            let children = if children == 0 { 0..0 } else { first..first + children };
            all.push(Chunk {
                level,
                children,
                shape: shapes.get(shape)?,
                volume,
                center,
                vertices,
                triangles,
            });
        }
        let chunks = Chunks { all: all.into(), interfaces: self.interfaces.into() };
        let is_leaf =
            |chunk: &u32| chunks.all.get(*chunk as usize).is_some_and(|chunk| chunk.children.is_empty());
        require((1..=MOST_LEAVES).contains(&chunks.leaves().count()))?;
        require(chunks.interfaces.iter().all(|interface| interface.chunks.iter().all(is_leaf)))?;
        Ok(chunks)
    }
}
