//! How far a cloth's edges are from their rest lengths, from the positions of its vertices alone.

use bench_scenes::{Cloth, Frame};
use glam::Vec3;

/// The mean of |length / rest length - 1| over all edges and frames, so squeezing never hides stretching.
pub fn mean_strain(cloth: &Cloth, frames: &[Frame]) -> f64 {
    let (rest, edges) = (cloth.vertices(), cloth.edges());
    let length = |vertices: &[[f32; 3]], edge: [u32; 2]| {
        let [from, to] = edge.map(|end| Vec3::from(vertices[end as usize]).as_dvec3());
        from.distance(to)
    };
    let strains = frames.iter().flat_map(|frame| {
        edges.iter().map(|&edge| (length(&frame.particles, edge) / length(&rest, edge) - 1.0).abs())
    });
    strains.sum::<f64>() / (frames.len() * edges.len()) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLOTH: Cloth = Cloth { resolution: 3, side: 2.0, mass: 1.0, pinned: [0, 2] };

    fn moved(to: impl Fn([f32; 3]) -> [f32; 3]) -> Frame {
        Frame { particles: CLOTH.vertices().into_iter().map(to).collect(), ..Frame::default() }
    }

    #[test]
    fn squeezing_adds_to_stretching_and_turning_adds_nothing() {
        let scaled = |factor: f32| moved(|point| point.map(|x| factor * x));
        let frames = [scaled(1.25), scaled(0.5), moved(|[x, _, z]| [x, -z, 0.0])];
        assert!((mean_strain(&CLOTH, &frames) - (0.25 + 0.5) / 3.0).abs() < 1e-12);
    }

    #[test]
    fn the_diagonals_alternate() {
        // All four diagonals meet at the centre, so 8 of the 16 edges rise with it.
        let tent = moved(|[x, _, z]| [x, if [x, z] == [1.0, 1.0] { 1.0 } else { 0.0 }, z]);
        let expected = (4.0 * (2.0_f64.sqrt() - 1.0) + 4.0 * (1.5_f64.sqrt() - 1.0)) / 16.0;
        assert!((mean_strain(&CLOTH, &[tent]) - expected).abs() < 1e-12);
    }
}
