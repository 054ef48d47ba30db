use crate::brute::Brute;
use crate::samples::{self, assert_near, between, collide, cuboid, deepest, mesh, soup, turned};
use fastrand::Rng;
use ripplet_geometry::{Aabb, Manifold, Pose, Shape, Vec3, vec3};

#[test]
fn seams_of_a_flat_floor_push_only_straight_up_from_either_side() {
    let mut rng = Rng::with_seed(1);
    let floor = mesh(&samples::grid(80, 8, |i, j| vec3(0.5 * i as f32, 0.0, 0.5 * j as f32 - 2.0)));
    let plane = Shape::plane(Vec3::Y).unwrap();
    for round in 0..3000 {
        let shape = samples::convex(&mut rng, round % 5, 1.0);
        let mut pose = if round % 2 == 0 { samples::pose(&mut rng, 0.5) } else { Pose::IDENTITY };
        pose.position.x += 2.0 + 0.125 * rng.u8(..) as f32;
        let gap = [-5e-3, -1e-4, 0.0, 0.02][rng.u8(..4) as usize];
        pose.position.y += gap - deepest(&collide(&plane, Pose::IDENTITY, &shape, pose, 9.0)).unwrap().0;
        let either_side =
            if rng.bool() { Pose::IDENTITY } else { turned([0.0; 3], Vec3::X, std::f32::consts::PI) };
        let manifolds = collide(&floor, either_side, &shape, pose, 0.1);
        assert_eq!(manifolds.len(), 1, "round {round}: {manifolds:?}");
        let (found, normal) = deepest(&manifolds).unwrap();
        assert!((normal - Vec3::Y).length() < 3e-4, "round {round}: {normal:?}");
        assert!((found - gap).abs() < 1e-3, "round {round}: {found} for {gap}");
    }
}

#[test]
fn a_crate_in_the_corner_of_a_tank_has_four_points_on_each_wall() {
    let (mut rng, tank, solid) =
        (Rng::with_seed(2), cuboid([3.2, 1.2, 1.0]).hollow().unwrap(), cuboid([0.2; 3]));
    for shape in [mesh(&soup(&solid)), solid.hollow().unwrap(), solid] {
        for _ in 0..300 {
            let corner = Vec3::from([(); 3].map(|()| if rng.bool() { 1.0 } else { -1.0 }));
            let position = corner.scale(vec3(1.5, 0.5, 0.4)) + samples::point(&mut rng, 2e-3);
            let pose = turned(position.into(), samples::direction(&mut rng), 1e-3);
            let manifolds = collide(&shape, pose, &tank, Pose::IDENTITY, 0.05);
            assert_eq!(manifolds.len(), 3, "{shape:?}: {manifolds:?}");
            for manifold in manifolds {
                assert_near(manifold.normal.scale(corner).max_element(), 1.0, 1e-5);
                let size = Aabb::from_points(manifold.points().iter().map(|point| point.position)).size();
                assert_eq!(manifold.points().len(), 4);
                assert_near(size.x + size.y + size.z, 0.4, 0.01);
                assert!(manifold.points().iter().all(|point| point.separation.abs() < 3e-3));
            }
        }
    }
}

/// Holds the manifolds of two convex figures against their true separation, and says whether the deepest
/// is that. Where sharp corners overlap, a mesh may also push along a way out that is not the shortest.
#[track_caller]
fn assert_true_depths(manifolds: &[Manifold], [a, b]: [&Brute; 2], expected: f32, size: f32) -> bool {
    let (tolerance, depth) = (5e-3 * size, |manifold: &Manifold| deepest(&[*manifold]).unwrap().0);
    assert!(
        manifolds.iter().any(|own| (depth(own) - expected).abs() <= tolerance),
        "{expected}: {manifolds:?}"
    );
    for manifold in manifolds {
        let along_normal = a.gap(b, manifold.normal);
        assert!(depth(manifold) > along_normal - 0.5 * tolerance, "{along_normal}: {manifold:?}");
        let longest_detour = if expected < 0.0 { 4.0 * expected } else { expected };
        assert!(depth(manifold) >= longest_detour - tolerance, "{expected}: {manifold:?}");
    }
    manifolds.iter().all(|manifold| depth(manifold) >= expected - tolerance)
}

/// Moves `b` along the normal until the pair is `gap` apart.
fn brought_to(gap: f32, a: &Shape, b: &Shape, mut pose: Pose) -> Pose {
    let (separation, normal) = deepest(&collide(a, Pose::IDENTITY, b, pose, 1e3)).unwrap();
    pose.position += normal * (gap - separation);
    pose
}

#[test]
fn convex_solids_collide_the_same_as_meshes_and_as_shells() {
    let (mut rng, mut detours) = (Rng::with_seed(3), 0);
    for round in 0..3000 {
        let size = [0.01, 1.0, 100.0][round % 3];
        let [a, b] = [2 + round / 3 % 3, round / 9 % 5].map(|kind| samples::convex(&mut rng, kind, size));
        let mut far = samples::pose(&mut rng, 0.0);
        far.position = samples::direction(&mut rng) * (2.0 * size);
        let pose = brought_to(between(&mut rng, -0.01, 0.01) * size, &a, &b, far);
        let (solid, shell) = (mesh(&soup(&a)), a.hollow().unwrap());
        let brutes = [&Brute::new(&solid, &Pose::IDENTITY), &Brute::new(&b, &pose)];
        let expected = brutes[0].separation(brutes[1]);
        for a in [solid, shell] {
            let manifolds = collide(&a, Pose::IDENTITY, &b, pose, 0.05 * size);
            detours += usize::from(!assert_true_depths(&manifolds, brutes, expected, size));
        }
    }
    assert!(detours < 2 * 3000 / 100, "{detours}");
}

#[test]
fn two_meshes_see_the_overlap_of_the_convex_solids_that_they_are() {
    let (mut rng, mut detours) = (Rng::with_seed(4), 0);
    for round in 0..1500 {
        let size = [0.01, 1.0, 100.0][round % 3];
        let [a, b] = [2 + round / 3 % 3, 2 + round / 9 % 3].map(|kind| samples::convex(&mut rng, kind, size));
        let [a, b] = [a, b].map(|shape| Shape::convex_hull(&soup(&shape).0).unwrap());
        let mut far = samples::pose(&mut rng, 0.0);
        far.position = samples::direction(&mut rng) * (2.0 * size);
        let pose = brought_to(between(&mut rng, -0.012, -0.003) * size, &a, &b, far);
        let brutes @ [own, other] = [&Brute::new(&a, &Pose::IDENTITY), &Brute::new(&b, &pose)];
        let manifolds = collide(&mesh(&soup(&a)), Pose::IDENTITY, &mesh(&soup(&b)), pose, 0.02 * size);
        detours += usize::from(!assert_true_depths(&manifolds, brutes, own.separation(other), size));
        let leads_out = |manifold: &Manifold| {
            let moved = other.moved(manifold.normal * (0.05 * size));
            own.gap(&moved, manifold.normal) > 0.0 || own.separation(&moved) > 0.0
        };
        assert!(manifolds.iter().any(leads_out), "round {round} has no normal that parts the shapes");
    }
    assert!(detours < 1500 / 100, "{detours}");
}

#[test]
fn flush_mesh_cubes_stack() {
    let cube = mesh(&soup(&cuboid([1.0; 3])));
    for (x, angle) in [(0.0, 0.0), (0.5, 0.0), (0.0, 0.7)] {
        for gap in [-0.01, -1e-4, 0.0, 0.01] {
            let manifolds =
                collide(&cube, Pose::IDENTITY, &cube, turned([x, 1.0 + gap, 0.0], Vec3::Y, angle), 0.05);
            assert_eq!(manifolds.len(), 1, "{x} {angle} {gap}: {manifolds:?}");
            assert_near(manifolds[0].normal.y, 1.0, 1e-6);
            assert_eq!(manifolds[0].points().len(), 4);
            manifolds[0].points().iter().for_each(|point| assert_near(point.separation, gap, 1e-6));
        }
    }
}

#[test]
fn a_ring_is_concave_to_everything() {
    let ring = mesh(&samples::torus(0.25, 64, 32));
    assert_eq!(collide(&ring, Pose::IDENTITY, &Shape::sphere(0.6).unwrap(), Pose::IDENTITY, 0.1), []);
    let link = |x| turned([x, 0.0, 0.0], Vec3::X, std::f32::consts::FRAC_PI_2);
    assert_eq!(collide(&ring, Pose::IDENTITY, &ring, link(1.0), 0.1), []);
    let (separation, normal) = deepest(&collide(&ring, Pose::IDENTITY, &ring, link(1.51), 0.02)).unwrap();
    assert_near(separation, -0.01, 3e-3);
    assert!(normal.x < -0.98);

    for floor in [Shape::plane(Vec3::Y).unwrap(), cuboid([4.0; 3]).hollow().unwrap()] {
        let floor_pose = Pose::at([0.0, if floor.is_solid() { -0.25 } else { 1.75 }, 0.0]);
        let manifolds = collide(&ring, Pose::IDENTITY, &floor, floor_pose, 0.2);
        assert_eq!((manifolds.len(), manifolds[0].points().len()), (1, 4));
        manifolds[0].points().iter().for_each(|point| assert_near(point.separation, 0.0, 1e-5));
        assert_near(manifolds[0].points().iter().map(|point| point.position).sum::<Vec3>().y, -1.0, 1e-4);
    }
}

#[test]
fn a_body_sunk_in_a_solid_mesh_leaves_by_the_nearest_face() {
    let (block, ball) = (mesh(&soup(&cuboid([2.0; 3]))), Shape::sphere(0.1).unwrap());
    let (separation, normal) =
        deepest(&collide(&block, Pose::IDENTITY, &ball, Pose::at([0.1, 0.0, 0.6]), 0.0)).unwrap();
    assert_near(separation, -0.5, 1e-6);
    assert_near(normal.z, 1.0, 1e-6);
}

#[test]
fn a_mesh_on_a_box_is_pushed_only_straight_up_and_all_round() {
    let (mut rng, floor, plane) =
        (Rng::with_seed(5), cuboid([9.0, 1.0, 9.0]), Shape::plane(Vec3::Y).unwrap());
    let ring = mesh(&samples::torus(0.25, 32, 16));
    for round in 0..200 {
        let mut pose =
            turned([0.0; 3], samples::direction(&mut rng), if round % 2 == 0 { 1e-3 } else { 1.0 });
        pose.position.y -= 1e-3 + deepest(&collide(&plane, Pose::IDENTITY, &ring, pose, 9.0)).unwrap().0;
        let manifolds = collide(&ring, pose, &floor, Pose::at([0.0, -0.5, 0.0]), 0.05);
        assert_eq!(manifolds.len(), 1, "round {round}: {manifolds:?}");
        assert_near(manifolds[0].normal.y, -1.0, 1e-6);
        let side = Vec3::Y.cross(samples::direction(&mut rng)).normalize_or_zero();
        let is_propped = manifolds[0].points().iter().any(|point| point.position.dot(side) > 0.3);
        assert!(round % 2 == 1 || is_propped, "a level ring could tip toward {side:?}");
    }
}

#[test]
fn a_thin_mesh_is_not_held_by_its_far_side() {
    let plate = mesh(&soup(&cuboid([1.0, 0.02, 1.0])));
    let sheet = mesh(&samples::grid(4, 4, |i, j| vec3(i as f32 - 2.0, 0.01, j as f32 - 2.0)));
    for floor in [&plate, &sheet] {
        let manifolds = collide(floor, Pose::IDENTITY, &plate, turned([0.1, 0.019, 0.2], Vec3::Y, 0.3), 0.05);
        assert_eq!(manifolds.len(), 1, "{manifolds:?}");
        assert_near(manifolds[0].normal.y, 1.0, 1e-6);
        manifolds[0].points().iter().for_each(|point| assert_near(point.separation, -1e-3, 1e-6));
    }
}

#[test]
fn a_mesh_that_rests_on_the_very_corner_of_another_is_not_pushed_off() {
    let cube = mesh(&soup(&cuboid([1.0; 3])));
    for pose in
        [turned([0.84, 0.999, 0.84], Vec3::Y, std::f32::consts::FRAC_PI_4), Pose::at([0.98, 0.999, 0.2])]
    {
        let manifolds = collide(&cube, Pose::IDENTITY, &cube, pose, 0.0);
        assert_eq!(manifolds.len(), 1, "{manifolds:?}");
        assert_near(manifolds[0].normal.y, 1.0, 1e-6);
    }
}
