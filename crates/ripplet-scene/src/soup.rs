//! Loose triangles, and their refinement.

use ripplet::{Shape, ShapeError, Vec3};
use std::collections::BTreeMap;

/// Triangles as a file gives them: perhaps not welded, and wound any way.
#[derive(Debug, Default)]
pub(crate) struct Soup {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// Welded and wound. The engine judges whether a mesh is closed before it drops the triangles with no area,
    /// so one that hangs off a solid makes it a sheet, until it is judged again.
    pub fn shape(&self, scale: Vec3) -> Result<Shape, ShapeError> {
        let vertices: Vec<Vec3> = self.vertices.iter().map(|vertex| vertex.scale(scale)).collect();
        let shape = Shape::mesh(&vertices, &self.triangles)?;
        let again = (shape.surface())
            .filter(|kept| !shape.is_solid() && kept.triangles().len() < self.triangles.len())
            .and_then(|kept| Shape::mesh(kept.vertices(), kept.triangles()).ok());
        Ok(again.filter(Shape::is_solid).unwrap_or(shape))
    }

    /// The triangle turned so that its longest edge is first, and that edge's length.
    fn longest_first(&self, [a, b, c]: [u32; 3]) -> ([u32; 3], f32) {
        let length =
            |from: u32, to: u32| (self.vertices[to as usize] - self.vertices[from as usize]).length();
        let turns = [[a, b, c], [b, c, a], [c, a, b]].map(|turn| (turn, length(turn[0], turn[1])));
        turns.into_iter().fold(turns[0], |best, turn| if turn.1 > best.1 { turn } else { best })
    }

    /// About how many vertices [`Self::refined`] adds.
    pub fn vertices_to_refine(&self, longest: f32) -> f64 {
        let ratios = self
            .triangles
            .iter()
            .map(|&corners| f64::from(self.longest_first(corners).1) / f64::from(longest));
        ratios.filter(|&ratio| ratio > 1.0).map(|ratio| ratio * ratio).sum()
    }

    /// Halves edges until none is over `longest`. Both sides of an edge halve it alike, so no crack opens.
    /// The new vertices come after the old.
    pub fn refined(mut self, longest: f32) -> Self {
        let (mut pending, mut middles) = (std::mem::take(&mut self.triangles), BTreeMap::new());
        // Far from the origin, rounding leaves a short edge no middle.
        let extent =
            pending.as_flattened().iter().map(|&vertex| self.vertices[vertex as usize].abs().max_element());
        let longest = longest.max(1e-5 * extent.fold(0.0, f32::max));
        pending.reverse();
        while let Some(corners) = pending.pop() {
            let ([a, b, c], length) = self.longest_first(corners);
            if length <= longest {
                self.triangles.push(corners);
                continue;
            }
            let middle = *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| {
                self.vertices.push((self.vertices[a as usize] + self.vertices[b as usize]) * 0.5);
                self.vertices.len() as u32 - 1
            });
            pending.extend([[a, middle, c], [middle, b, c]]);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refined_box_is_still_closed_and_as_large() {
        let cuboid = Shape::cuboid([1.0, 0.3, 0.7]).unwrap();
        let surface = cuboid.surface().unwrap();
        let coarse = Soup { vertices: surface.vertices().to_vec(), triangles: surface.triangles().to_vec() };
        let estimate = coarse.vertices_to_refine(0.1);
        let fine = coarse.refined(0.1);
        assert_eq!(fine.vertices[..8], *surface.vertices());
        assert!(fine.triangles.iter().all(|&corners| fine.longest_first(corners).1 <= 0.1));
        // Euler's formula for a closed surface without handles.
        assert_eq!(fine.triangles.len(), 2 * fine.vertices.len() - 4);
        let volume = Shape::mesh(&fine.vertices, &fine.triangles).unwrap().mass_properties().unwrap().mass;
        assert!((volume - 0.21).abs() < 1e-5, "{volume}");
        assert!(
            (0.3..1.5).contains(&(fine.vertices.len() as f64 / estimate)),
            "{} of {estimate}",
            fine.vertices.len()
        );
    }
}
