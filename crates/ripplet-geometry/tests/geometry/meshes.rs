use crate::samples::{self, Soup, assert_near, cuboid, mesh, point, soup};
use fastrand::Rng;
use ripplet_geometry::{Shape, Vec3, vec3};

fn volume(shape: &Shape) -> f32 {
    shape.mass_properties().unwrap().mass
}

fn joined((mut vertices, mut triangles): Soup, more: Soup, offset: Vec3) -> Soup {
    triangles.extend(more.1.iter().map(|corners| corners.map(|vertex| vertex + vertices.len() as u32)));
    vertices.extend(more.0.iter().map(|&vertex| vertex + offset));
    (vertices, triangles)
}

#[test]
fn unwelded_repeated_and_miswound_triangles_make_the_same_solid() {
    let (mut rng, clean) = (Rng::with_seed(1), samples::torus(0.3, 40, 20));
    let (mut vertices, mut triangles) = joined(clean.clone(), clean.clone(), Vec3::ZERO);
    vertices.iter_mut().for_each(|vertex| *vertex += point(&mut rng, 1e-7));
    triangles.push([0, 0, 1]);
    triangles.iter_mut().for_each(|corners| rng.shuffle(corners));
    rng.shuffle(&mut triangles);
    let repaired = mesh(&(vertices, triangles));
    let surface = repaired.surface().unwrap();
    assert!(repaired.is_solid());
    assert_eq!((surface.vertices().len(), surface.triangles().len()), (800, 1600));
    // Pappus: the area of the 20-gon times the path of its centre, projected as the 40-gon has it.
    let shrink = |sides: f32| 0.5 * sides * libm::sinf(std::f32::consts::TAU / sides);
    assert_near(volume(&repaired), 0.09 * shrink(20.0) * 2.0 * shrink(40.0), 1e-5);
}

#[test]
fn a_part_inside_another_is_a_cavity_and_a_part_beside_it_is_not() {
    let (outer, inner) = (soup(&cuboid([2.0; 3])), soup(&cuboid([1.0; 3])));
    let vault = mesh(&joined(outer.clone(), inner.clone(), Vec3::ZERO));
    assert_near(volume(&vault), 7.0, 1e-6);
    assert!(!vault.contains(Vec3::ZERO) && vault.contains(Vec3::X * -0.75));
    assert_near(volume(&mesh(&joined(outer, inner, Vec3::X * 3.0))), 9.0, 1e-6);
}

#[test]
fn an_open_mesh_is_a_sheet() {
    let (vertices, triangles) = soup(&cuboid([1.0; 3]));
    let cup = Shape::mesh(&vertices, &triangles[2..]).unwrap();
    assert!(!cup.is_solid() && !cup.contains(Vec3::ZERO));
    assert_near(volume(&cup), 5.0, 1e-6);
    assert_near(cup.closest_point(Vec3::ZERO, 1.0).unwrap().distance, 0.5, 1e-6);
}

#[test]
fn rays_through_edges_and_vertices_count_once() {
    let tips = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| [axis, -axis]);
    let octahedron = mesh(&soup(&Shape::convex_hull(tips.as_flattened()).unwrap()));
    for n in 0..17 * 17 * 17 {
        let at = Vec3::from([n % 17, n / 17 % 17, n / 289].map(|step| (step - 8) as f32 / 8.0));
        let reach = at.abs().dot(Vec3::splat(1.0));
        assert!(reach == 1.0 || octahedron.contains(at) == (reach < 1.0), "{at:?}");
    }
}

/// The solid angle that the surface subtends, in whole spheres (Van Oosterom and Strackee, 1983).
fn winding_number(shape: &Shape, at: Vec3) -> f32 {
    let surface = shape.surface().unwrap();
    let angles = (0..surface.triangles().len() as u32).map(|triangle| {
        let [a, b, c] = surface.corners(triangle).map(|corner| (corner - at).normalize_or_zero());
        libm::atan2f(a.dot(b.cross(c)), 1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    });
    angles.sum::<f32>() / std::f32::consts::TAU
}

#[test]
fn the_side_of_a_spiky_mesh_matches_its_winding_number() {
    let mut rng = Rng::with_seed(2);
    let (mut vertices, triangles) = soup(&mesh(&samples::torus(0.3, 16, 8)));
    for vertex in vertices.iter_mut().step_by(3) {
        let spine = vertex.scale(vec3(1.0, 0.0, 1.0)).normalize_or_zero();
        *vertex = spine + (*vertex - spine) * samples::between(&mut rng, 0.2, 2.8);
    }
    let spiky = Shape::mesh(&vertices, &triangles).unwrap();
    for _ in 0..4000 {
        let at = vertices[rng.u32(..128) as usize] + point(&mut rng, 0.15);
        let is_inside = winding_number(&spiky, at) > 0.5;
        assert_eq!(spiky.contains(at), is_inside);
        assert_eq!(spiky.closest_point(at, 1.0).unwrap().distance < 0.0, is_inside);
    }
}
