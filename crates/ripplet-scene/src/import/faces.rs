//! Faces of any number of corners, kept until every vertex is known.

use super::{limits, polygon};
use crate::error::Result;
use crate::soup::Soup;
use ripplet::Vec3;

#[derive(Default)]
pub(super) struct Faces {
    corners: Vec<u32>,
    sizes: Vec<u32>,
    triangles: usize,
}

impl Faces {
    /// Adds a face of the file `name`.
    pub fn push(&mut self, name: &str, corners: &[u32]) -> Result<()> {
        if corners.len() >= 3 {
            self.triangles += corners.len() - 2;
            limits::CORNERS.check(name, corners.len())?;
            limits::TRIANGLES.check(name, self.triangles)?;
            self.corners.extend(corners);
            self.sizes.push(corners.len() as u32);
        }
        Ok(())
    }

    /// Every corner must be one of the `vertices`.
    pub fn cut(self, vertices: Vec<Vec3>) -> Soup {
        let (mut triangles, mut rest) = (Vec::with_capacity(self.triangles), &self.corners[..]);
        for size in self.sizes {
            let face;
            (face, rest) = rest.split_at(size as usize);
            polygon::cut(face, &vertices, &mut triangles);
        }
        Soup { vertices, triangles }
    }
}
