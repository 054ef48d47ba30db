//! Chooses the sites of a solid's Voronoi cells.
//!
//! Random sites give slivers, and in a wall they give wedges that lock each other in. So each is moved to the middle of the random
//! points that are nearest to it (Lloyd's method). With few points the chunks still differ.

use super::solid::Solid;
use crate::double::Double;
use crate::{TriangleMesh, Vec3};
use xxhash_rust::xxh3::xxh3_64;

const POINTS_PER_SITE: usize = 10;
const ROUNDS: usize = 2;
/// For each point. A solid that fills less of its box has its vertices for points.
const MOST_TRIES: usize = 200;

/// No two are in one place.
pub(super) fn scatter(solid: &Solid, count: usize, [seed, chunk]: [u32; 2]) -> Vec<Double> {
    let vertices = solid.points.iter().map(|point| point.rounded()).collect();
    let mesh = TriangleMesh::from_clean(vertices, solid.triangles().collect(), true);
    let (bounds, wanted) = (mesh.bvh().bounds(), count * POINTS_PER_SITE);
    let random = |number: usize| xxh3_64([seed, chunk, number as u32].map(u32::to_le_bytes).as_flattened());
    let in_box = |bits: u64| {
        let shares = [0, 21, 42].map(|shift| (bits >> shift & 0x1f_ffff) as f32 / 2_097_152.0);
        bounds.min + bounds.size().scale(Vec3::from(shares))
    };
    let inside = (0..wanted * MOST_TRIES).map(random).map(in_box).filter(|&point| mesh.contains(point));
    let on_surface = (0..).map(|number| solid.points[(random(number) % solid.points.len() as u64) as usize]);
    let points: Vec<Double> = inside.map(Double::from).chain(on_surface).take(wanted).collect();

    let mut sites = points[..count].to_vec();
    for _ in 0..ROUNDS {
        let mut sums = vec![(Double::default(), 0.0); sites.len()];
        for &point in &points {
            let square = |site: usize| (sites[site] - point).dot(sites[site] - point);
            let nearest = (0..sites.len()).min_by(|&a, &b| square(a).total_cmp(&square(b))).unwrap_or(0);
            sums[nearest] = (sums[nearest].0 + point, sums[nearest].1 + 1.0);
        }
        sites = sums.into_iter().filter(|sum| sum.1 > 0.0).map(|(sum, count)| sum * (1.0 / count)).collect();
    }
    sites
}
