//! Meshes for the tests of deformables, and an exact test for triangles that cross.

use ripplet::geometry::Bvh;
use ripplet::{Aabb, DeformableId, DeformableView, Vec3, World, vec3};

pub type Mesh = (Vec<Vec3>, Vec<[u32; 3]>);

/// An icosahedron whose faces are cut in four so many times. No two triangles share a vertex, as in an STL file.
pub fn ball(radius: f32, cuts: u32) -> Mesh {
    let golden = 0.5 * (1.0 + 5f32.sqrt());
    let signs = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
    let turns =
        |[a, b]: [f32; 2]| [vec3(0.0, a, b * golden), vec3(a, b * golden, 0.0), vec3(b * golden, 0.0, a)];
    let corners: Vec<Vec3> = signs.into_iter().flat_map(turns).collect();
    let triples = (0..12).flat_map(|a| (0..a).flat_map(move |b| (0..b).map(move |c| [a, b, c])));
    let is_face = |&[a, b, c]: &[Vec3; 3]| [a - b, b - c, c - a].iter().all(|side| side.length() < 2.1);
    let on_ball = |point: Vec3| point.normalize_or_zero() * radius;
    let mut faces: Vec<[Vec3; 3]> = triples
        .map(|triple| triple.map(|at| corners[at]))
        .filter(is_face)
        .map(|face| face.map(on_ball))
        .collect();
    for _ in 0..cuts {
        let quarters = |&[a, b, c]: &[Vec3; 3]| {
            let [x, y, z] = [a + b, b + c, c + a].map(on_ball);
            [[a, x, z], [x, b, y], [z, y, c], [x, y, z]]
        };
        faces = faces.iter().flat_map(quarters).collect();
    }
    (faces.concat(), (0..faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner)).collect())
}

/// A cube as it is drawn: 24 vertices, four to a face.
pub fn seamed_cube(side: f32) -> Mesh {
    let (mut vertices, mut triangles) = Mesh::default();
    for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let first = vertices.len() as u32;
        for [u, v] in [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]] {
            let mut corner = Vec3::ZERO;
            (corner[axis], corner[(axis + 1) % 3], corner[(axis + 2) % 3]) = (sign, u * sign, v);
            vertices.push(corner * (0.5 * side));
        }
        triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
    }
    (vertices, triangles)
}

/// The side of the plane through three points that a fourth is on. Coordinates are whole numbers of 2⁻³⁴ m, so it is
/// exact.
fn side(points: [Vec3; 4]) -> i128 {
    let [origin, a, b, c] =
        points.map(|point| point.to_array().map(|x| (f64::from(x) * (1u64 << 34) as f64) as i128));
    let [a, b, c] = [a, b, c].map(|point| [0, 1, 2].map(|axis| point[axis] - origin[axis]));
    (0..3)
        .map(|at| a[at] * (b[(at + 1) % 3] * c[(at + 2) % 3] - b[(at + 2) % 3] * c[(at + 1) % 3]))
        .sum::<i128>()
        .signum()
}

pub fn pierces([from, to]: [Vec3; 2], [a, b, c]: [Vec3; 3]) -> bool {
    let around = [[a, b], [b, c], [c, a]].map(|[u, v]| side([from, to, u, v]));
    side([a, b, c, from]) * side([a, b, c, to]) < 0 && !(around.contains(&1) && around.contains(&-1))
}

/// How many times an edge of these deformables, or a rope's axis, passes through one of their triangles.
pub fn crossings(world: &World, ids: &[DeformableId]) -> usize {
    let (mut triangles, mut edges) = (Vec::new(), Vec::new());
    for view in ids.iter().map(|&id| world.deformable(id).unwrap()) {
        let own =
            view.triangles().iter().map(|corners| corners.map(|vertex| view.positions()[vertex as usize]));
        edges.extend(own.clone().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]));
        edges.extend(view.positions().windows(2).take(view.frames().len()).map(|ends| [ends[0], ends[1]]));
        triangles.extend(own);
    }
    let tree = Bvh::new(&triangles.iter().map(|&corners| Aabb::from_points(corners)).collect::<Vec<_>>());
    let mut count = 0;
    for edge in edges {
        tree.query(&Aabb::from_points(edge), |triangle| {
            count += usize::from(pierces(edge, triangles[triangle as usize]))
        });
    }
    count
}

#[test]
fn the_test_for_crossings_finds_two_sheets_that_cut_each_other() {
    let mut world = World::new();
    let sheet = ripplet::Cloth::grid([1.0, 1.0], [3, 3]);
    let turned = sheet
        .clone()
        .rotation(ripplet::Quat::from_axis_angle(vec3(1.0, 0.0, 0.3), 1.0))
        .position([0.01, 0.02, 0.0]);
    let ids = [sheet, turned].map(|sheet| world.add_cloth(sheet).unwrap());
    assert_eq!([crossings(&world, &ids[..1]), crossings(&world, &ids[1..])], [0, 0]);
    assert!(crossings(&world, &ids) > 0);
}

/// Whether a ray from `point` straight up crosses the cloth an odd number of times.
pub fn is_under(cloth: &DeformableView<'_>, point: Vec3) -> bool {
    let crosses = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| cloth.positions()[vertex as usize] - point);
        let area = |p: Vec3, q: Vec3| f64::from(p.x) * f64::from(q.z) - f64::from(p.z) * f64::from(q.x);
        let [u, v, w] = [area(b, c), area(c, a), area(a, b)];
        let height = (u * f64::from(a.y) + v * f64::from(b.y) + w * f64::from(c.y)) / (u + v + w);
        (u > 0.0) == (v > 0.0) && (v > 0.0) == (w > 0.0) && height > 0.0
    };
    cloth.triangles().iter().filter(crosses).count() % 2 == 1
}
