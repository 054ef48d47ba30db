//! Cylinders, tetrahedra, height fields, compounds, fields and concave meshes, against everything else.

use crate::support::*;
use ripplet::geometry::Field;
use ripplet::{Body, Cloth, Fill, Pose, Quat, Shape, Vec3, vec3};
use std::f32::consts::{FRAC_PI_2, PI, TAU};

/// Each about 0.2 m across and standing on y = 0 when its origin is at the height given, with its volume.
fn solids() -> [(Shape, f32, f32); 5] {
    let corners = [vec3(0.15, 0.0, 0.0), vec3(-0.1, 0.0, 0.12), vec3(-0.1, 0.0, -0.12), vec3(0.0, 0.2, 0.0)];
    let (slab, post) = (cuboid([0.2, 0.1, 0.2]), cuboid([0.1, 0.1, 0.1]));
    let block = Field::new(&cuboid([0.2; 3]), Pose::IDENTITY).unwrap();
    let bitten = block.difference(&Field::new(&sphere(0.1), Vec3::splat(0.1)).unwrap()).unwrap();
    let heights = [0.1, 0.1, 0.1, 0.1, 0.19, 0.1, 0.1, 0.1, 0.1];
    [
        (Shape::cylinder(0.1, 0.2), 0.1, PI * 0.002),
        (Shape::tetrahedron(corners), 0.0, 0.002),
        (Shape::compound([(slab, Pose::IDENTITY), (post, Pose::at([0.0, 0.1, 0.0]))]), 0.05, 0.005),
        (Shape::field(&bitten, 0.02), 0.1, 0.008 - PI / 6000.0),
        (Shape::height_field(&heights, 3, [0.2, 0.2]), -0.09, 0.0004 + 0.0009),
    ]
    .map(|(shape, height, volume)| (shape.unwrap(), height, volume))
}

#[test]
fn each_solid_rests_on_each_kind_of_floor_with_its_true_weight() {
    let slab = Field::new(&cuboid([1.0, 0.2, 1.0]), [0.0, -0.1, 0.0]).unwrap();
    let floors = [
        ground(),
        Body::fixed(Shape::cylinder(1.0, 0.2).unwrap()).position([0.0, -0.1, 0.0]),
        Body::fixed(Shape::height_field(&[0.0; 100], 10, [1.0, 1.0]).unwrap()),
        Body::fixed(Shape::field(&slab, 0.1).unwrap()),
        Body::fixed(
            Shape::compound([-0.5, 0.5].map(|x| (cuboid([1.0; 3]), Pose::at([x, -0.5, 0.0])))).unwrap(),
        ),
    ];
    for (shape, height, volume) in solids() {
        for floor in &floors {
            let mut world = new_world();
            let floor = world.add_body(floor.clone()).unwrap();
            let body =
                world.add_body(Body::dynamic(shape.clone()).position([0.01, height + 0.03, 0.02])).unwrap();
            run(&mut world, 1.5);
            let (body, floor) = (world.body(body).unwrap(), world.body(floor).unwrap());
            println!("{shape:?} on {:?}", floor.shape());
            assert!(body.is_sleeping());
            assert_near("height", body.pose().position.y, height, 1e-3);
            assert_within_percent("load", -floor.force().y, 1000.0 * volume * G, 1.0);
        }
    }
}

#[test]
fn a_cylinder_rolls_down_a_slope_at_two_thirds_of_the_sliding_rate() {
    let flat = Shape::height_field(&[0.0; 400], 20, [10.0, 10.0]).unwrap();
    for floor in
        [ground(), Body::fixed(cuboid([10.0, 1.0, 10.0])).position([0.0, -0.5, 0.0]), Body::fixed(flat)]
    {
        let mut world = new_world();
        world.set_gravity([1.0, -G, 0.0]).unwrap();
        world.add_body(floor).unwrap();
        let roller = Body::dynamic(Shape::cylinder(0.2, 0.5).unwrap()).position([0.0, 0.2, 0.1]);
        let roller = world.add_body(roller.rotation(Quat::from_axis_angle(Vec3::X, FRAC_PI_2))).unwrap();
        let hops = record(&mut world, 2.0, |world| world.body(roller).unwrap().velocity().y.abs());
        assert_within_percent("speed", world.body(roller).unwrap().velocity().x, 4.0 / 3.0, 1.0);
        assert_below("vertical speed", largest(hops), 0.01);
    }
}

#[test]
fn a_ring_falls_onto_a_peg_and_has_the_mass_of_a_torus() {
    let at = |index: u32| {
        let (sin, cos) = libm::sincosf(TAU * (index / 24) as f32 / 48.0);
        let (rise, out) = libm::sincosf(TAU * (index % 24) as f32 / 24.0);
        vec3((0.2 + 0.04 * out) * cos, 0.04 * rise, (0.2 + 0.04 * out) * sin)
    };
    let quad = |i: u32| [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(u, v)| (i / 24 + u) % 48 * 24 + (i + v) % 24);
    let triangles: Vec<[u32; 3]> =
        (0..1152).map(quad).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let ring = Shape::mesh(&(0..1152).map(at).collect::<Vec<_>>(), &triangles).unwrap();
    let cylinder = Shape::cylinder(0.05, 0.6).unwrap();
    let surface = cylinder.surface().unwrap();
    for peg in [Shape::mesh(surface.vertices(), surface.triangles()).unwrap(), cylinder] {
        let mut world = new_world();
        world.add_body(ground()).unwrap();
        world.add_body(Body::fixed(peg).position([0.0, 0.3, 0.0])).unwrap();
        let thrown = Body::dynamic(ring.clone()).position([0.0, 0.65, 0.0]).velocity([0.6, 0.0, 0.1]);
        let ring = world.add_body(thrown).unwrap();
        run(&mut world, 2.0);
        let ring = world.body(ring).unwrap();
        assert_within_percent("mass", ring.mass(), 1000.0 * 2.0 * PI * PI * 0.2 * 0.04 * 0.04, 2.0);
        assert_near("height", ring.center_of_mass().y, 0.04, 1e-3);
        assert_below(
            "distance from the peg",
            ring.center_of_mass().scale(vec3(1.0, 0.0, 1.0)).length(),
            0.112,
        );
    }
}

#[test]
fn cloth_comes_to_lie_on_each_solid_and_no_vertex_enters_it() {
    for (shape, height, _) in solids() {
        let mut world = new_world();
        let body = world.add_body(Body::fixed(shape.clone()).position([0.0, height, 0.0])).unwrap();
        let sheet = Cloth::grid([0.3, 0.3], [20, 20]).position([0.0, 0.22, 0.0]).friction(1.0).drag(5.0);
        let cloth = world.add_cloth(sheet).unwrap();
        let depths = record(&mut world, 0.6, |world| {
            let local = world.deformable(cloth).unwrap().positions().iter().map(|&at| at - Vec3::Y * height);
            largest(local.map(|at| -shape.closest_point(at, 9.0).unwrap().distance))
        });
        println!("{shape:?}");
        assert_near("nearest vertex", largest(depths), -0.0025, 0.002);
        assert!(world.body(body).unwrap().force().y < -0.5 * 0.018 * G);
    }
}

#[test]
fn each_solid_is_lifted_by_the_weight_of_the_water_that_it_displaces() {
    // The height field is too thin for this spacing, so it is the bed of the next test.
    for (shape, height, volume) in solids().into_iter().take(4) {
        let mut world = new_world();
        add_tank(&mut world, 0.4);
        let body = world.add_body(Body::fixed(shape.clone()).position([0.0, height + 0.06, 0.0])).unwrap();
        add_water(&mut world, 0.02, &pool(0.4, 0.32));
        run(&mut world, 0.5);
        let lifts = record(&mut world, 0.5, |world| world.body(body).unwrap().force().y);
        println!("{shape:?}");
        // The liquid places a surface to within a quarter of its spacing.
        let skin = 0.25 * 0.02 * shape.hollow().unwrap().mass_properties().unwrap().mass;
        assert_near("lift", mean(lifts), 1000.0 * G * volume, 1000.0 * G * skin);
        assert!(!world.particle_positions().iter().any(|&at| shape.contains(at - Vec3::Y * (height + 0.06))));
    }
}

#[test]
fn a_height_field_carries_all_the_water_in_its_hollow() {
    let mut world = new_world();
    let height =
        |index: usize| vec3((index % 21) as f32 - 10.0, 0.0, (index / 21) as f32 - 10.0).length_squared();
    let bowl =
        Shape::height_field(&(0..441).map(|index| 0.003 * height(index)).collect::<Vec<_>>(), 21, [0.6, 0.6]);
    let bowl = bowl.unwrap();
    let bed = world.add_body(Body::fixed(bowl.clone())).unwrap();
    let water = add_water(&mut world, 0.02, &Fill::new(cuboid([0.6, 0.14, 0.6])).position([0.0, 0.07, 0.0]));
    run(&mut world, 0.5);
    let loads = record(&mut world, 1.0, |world| -world.body(bed).unwrap().force().y);
    assert_within_percent("load", mean(loads), world.fluid(water).unwrap().mass() * G, 2.0);
    assert!(world.particle_positions().iter().all(|&at| at.y > 0.0 && !bowl.contains(at)));
}
