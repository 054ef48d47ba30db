use super::*;
use ripplet::vec3;
use ripplet_compute::{Dispatcher, Pool};

const SPACING: f32 = 0.01;

/// From places in spacings.
fn liquid(places: impl IntoIterator<Item = Vec3>) -> Liquid {
    let positions: Vec<Vec3> = places.into_iter().map(|place| place * SPACING).collect();
    Liquid { spacing: SPACING, velocities: vec![Vec3::ZERO; positions.len()], positions, ..Liquid::default() }
}

fn lattice([wide, high, deep]: [usize; 3]) -> impl Iterator<Item = Vec3> {
    (0..wide * high * deep)
        .map(move |at| vec3((at % wide) as f32, (at / wide % high) as f32, (at / wide / high) as f32))
}

fn scattered(seed: u64, count: usize, side: f32) -> impl Iterator<Item = Vec3> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(move |_| Vec3::from([(); 3].map(|()| (random.f32() - 0.5) * side)))
}

#[track_caller]
fn assert_closed(mesh: &Mesh) {
    let mut edges: Vec<[u32; 2]> =
        mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    edges.sort_unstable();
    assert!(
        !edges.is_empty() && edges.windows(2).all(|pair| pair[0] != pair[1]),
        "an edge is crossed twice one way"
    );
    assert!(edges.iter().all(|&[a, b]| a != b && edges.binary_search(&[b, a]).is_ok()), "an edge is open");
    assert_eq!(edges.chunk_by(|a, b| a[0] == b[0]).count(), mesh.positions.len(), "a vertex is unused");
}

/// The closed surface's volume over that of the particles.
#[track_caller]
fn volume_ratio(liquid: &Liquid) -> f32 {
    let mesh = surface(liquid, Team::default());
    assert_closed(&mesh);
    let six_times = |triangle: &[u32; 3]| {
        let [a, b, c] =
            triangle.map(|vertex| (mesh.positions[vertex as usize] - liquid.positions[0]) / SPACING);
        f64::from(a.dot((b - a).cross(c - a)))
    };
    mesh.triangles.iter().map(six_times).sum::<f64>() as f32 / (6 * liquid.positions.len()) as f32
}

#[test]
fn it_holds_the_volume_of_blocks_sheets_threads_and_drops() {
    let blocks = [
        [20, 20, 20],
        [10, 10, 10],
        [30, 3, 30],
        [30, 2, 30],
        [30, 1, 30],
        [60, 3, 3],
        [60, 1, 1],
        [4, 4, 4],
        [2, 2, 2],
        [1, 1, 1],
    ];
    for size in blocks {
        let ratio = volume_ratio(&liquid(lattice(size).map(|place| place - vec3(7.3, 0.5, 2.0))));
        assert!((ratio - 1.0).abs() < 0.1, "{size:?}: {ratio}");
    }
    for stretch in [1.1, 1.2, 1.3, 1.5, 2.0, 3.0] {
        let ratio = volume_ratio(&liquid(lattice([30, 1, 30]).map(|place| place * stretch)));
        assert!((ratio - 1.0).abs() < 0.1, "a film that is stretched {stretch} times: {ratio}");
    }
    for side in [14.0, 20.0, 30.0] {
        let ratio = volume_ratio(&liquid(
            lattice([10, 10, 10])
                .zip(scattered(7, 1000, 0.5))
                .map(|(place, shift)| place * (side / 10.0) + shift),
        ));
        assert!((ratio - 1.0).abs() < 0.1, "a cloud {side} spacings wide: {ratio}");
    }
}

#[test]
fn every_pattern_of_corners_closes() {
    let mut random = fastrand::Rng::with_seed(1);
    let inner = || (1..CELLS).flat_map(|z| (1..CELLS).flat_map(move |y| (1..CELLS).map(move |x| [x, y, z])));
    // Each of the 4,096 patterns of two cubes that share a face comes up about a dozen times, on each axis.
    for _ in 0..20 {
        let mut nodes = vec![Node::default(); NODES.pow(3)];
        inner().for_each(|node| nodes[contour::index(node)].share = random.f32());
        assert_closed(&contour::weld(&[Piece::new([0; 3], &nodes, LEVEL, |at| {
            at.map(|at| at as f32).into()
        })]));
    }
}

#[test]
fn spray_is_closed_wherever_it_is() {
    for (seed, side) in [(1, 6.0), (2, 12.0), (3, 20.0), (4, 1e6)] {
        let far = Vec3::splat(seed as f32 * 1e3);
        assert_closed(&surface(
            &liquid(scattered(seed, 500, side).map(|place| place + far)),
            Team::default(),
        ));
    }
    assert!(surface(&liquid([]), Team::default()).positions.is_empty());
    assert_closed(&surface(
        &liquid([Vec3::ZERO, Vec3::ZERO, Vec3::splat(f32::NAN), Vec3::X * 1e9]),
        Team::default(),
    ));
}

#[test]
fn a_pool_is_level_at_half_a_spacing_above_its_particles() {
    let mesh = surface(&liquid(lattice([60, 20, 60]).map(|place| place - Vec3::Y * 14.0)), Team::default());
    let is_on_top =
        |point: &&Vec3| point.y > 0.03 && [point.x, point.z].iter().all(|at| (0.05..0.14).contains(at));
    let heights: Vec<f32> = mesh.positions.iter().filter(is_on_top).map(|point| point.y / SPACING).collect();
    assert!(heights.len() > 300 && heights.iter().all(|height| (height - 5.5).abs() < 0.02), "{heights:?}");
}

#[test]
fn it_moves_as_the_particles_near_it_do() {
    let mut liquid = liquid(lattice([12, 12, 12]));
    let flow = |point: Vec3| vec3(1.0, 2.0, 0.0) + Vec3::Z.cross(point) * 10.0;
    liquid.velocities = liquid.positions.iter().map(|&position| flow(position)).collect();
    let mesh = surface(&liquid, Team::default());
    // The particles that a vertex sees lie to one side of it, by about a spacing.
    let errors = mesh
        .positions
        .iter()
        .zip(&mesh.velocities)
        .map(|(&point, &velocity)| (velocity - flow(point)).length());
    assert!(errors.fold(0.0, f32::max) < 1.2 * SPACING * 10.0);
}

#[test]
fn it_is_the_same_on_any_thread_count() {
    let mut liquid = liquid(scattered(5, 3000, 18.0));
    liquid.velocities = scattered(6, 3000, 1.0).collect();
    let [one, three] =
        [1, 3].map(|threads| Pool::new(threads, Dispatcher::default()).run(|team| surface(&liquid, team)));
    assert!(
        one.positions == three.positions
            && one.velocities == three.velocities
            && one.triangles == three.triangles
    );
}
