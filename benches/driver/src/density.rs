//! A liquid's compression, from the positions of its particles alone.

use std::collections::HashMap;

/// The mean of max(density / rest - 1, 0), with a cubic kernel that reaches so many `spacings`.
/// Walls add nothing to a density, so particles next to one read low.
pub fn mean_compression(particles: &[[f32; 3]], spacing: f32, spacings: f64) -> f64 {
    let reach = spacings * f64::from(spacing);
    let scaled = || particles.iter().map(|particle| particle.map(|x| f64::from(x) / reach));
    let cell_of = |point: [f64; 3]| point.map(|x| i64::from(x.floor() as i32));
    let mut cells: HashMap<[i64; 3], Vec<[f64; 3]>> = HashMap::new();
    scaled().for_each(|point| cells.entry(cell_of(point)).or_default().push(point));

    let compression = |point: [f64; 3]| {
        let [x, y, z] = cell_of(point);
        let around = (0..27).filter_map(|n| cells.get(&[x + n % 3 - 1, y + n / 3 % 3 - 1, z + n / 9 - 1]));
        let distance =
            |other: &[f64; 3]| (0..3).map(|axis| (point[axis] - other[axis]).powi(2)).sum::<f64>().sqrt();
        (around.flatten().map(distance).map(spline).sum::<f64>() / spacings.powi(3) - 1.0).max(0.0)
    };
    scaled().map(compression).sum::<f64>() / particles.len() as f64
}

/// The cubic spline at `q` of its reach, scaled so that its integral is one.
fn spline(q: f64) -> f64 {
    (16.0 * (1.0 - q).max(0.0).powi(3) - 64.0 * (0.5 - q).max(0.0).powi(3)) / std::f64::consts::PI
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lattice_is_at_rest_until_it_is_squeezed() {
        let lattice = |pitch: f32| -> Vec<[f32; 3]> {
            (0..8000_u16)
                .map(|n| [n % 20, n / 20 % 20, n / 400].map(|step| f32::from(step) * pitch))
                .collect()
        };
        assert_eq!(mean_compression(&lattice(0.02), 0.02, 2.0), 0.0);
        assert!(mean_compression(&lattice(0.02), 0.02, 4.0) < 1e-4);
        // The outer layer lacks neighbours, and the rest gains the ratio of the volumes.
        let expected = 0.9_f64.powi(3) * (0.98_f64.powi(-3) - 1.0);
        assert!((mean_compression(&lattice(0.0196), 0.02, 2.0) / expected - 1.0).abs() < 0.05);
        // The wider kernel loses a second layer.
        let expected = expected * (0.8_f64 / 0.9).powi(3);
        assert!((mean_compression(&lattice(0.0196), 0.02, 4.0) / expected - 1.0).abs() < 0.1);
    }
}
