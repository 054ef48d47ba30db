//! Small scenes that, between them, reach every kernel.

use crate::support::*;
use ripplet::geometry::Field;
use ripplet::{
    Air, Anchor, Body, BroadMethod, Cloth, Drain, Emitter, Fill, Fluid, Joint, NeighbourSearch, Pins, Pose,
    PressureSolver, Quat, Rope, Shape, SoftBody, SoftModel, Vec3, ViscosityModel, World, vec3,
};

fn tilt(angle: f32) -> Quat {
    Quat::from_axis_angle(vec3(1.0, 0.3, 0.5), angle)
}

pub fn bodies_of_every_shape() -> World {
    let mut world = new_world();
    let corners = [vec3(-0.1, -0.1, -0.1), vec3(0.15, -0.1, 0.0), vec3(0.0, -0.1, 0.15), vec3(0.0, 0.1, 0.0)];
    let parts =
        [(cuboid([0.3, 0.1, 0.2]), Pose::at([0.0, -0.05, 0.0])), (sphere(0.06), Pose::at([0.05, 0.05, 0.0]))];
    let shapes = [
        Ok(sphere(0.1)),
        Ok(cuboid([0.2; 3])),
        Shape::capsule(0.05, 0.1),
        Shape::cylinder(0.1, 0.2),
        Shape::tetrahedron(corners),
        Shape::compound(parts),
    ];
    let slab = cuboid([3.0, 0.2, 0.8]);
    let floors = [
        ground().position([0.0, -1.0, 0.0]),
        Body::kinematic(slab.clone()).position([0.0, -0.1, 0.0]).velocity([0.2, 0.0, 0.0]),
        Body::fixed(Shape::height_field(&[0.0; 25], 5, [3.0, 0.8]).unwrap()),
        Body::fixed(Shape::field(&Field::new(&slab, Pose::at([0.0, -0.1, 0.0])).unwrap(), 0.1).unwrap()),
    ];
    for (row, floor) in floors.into_iter().enumerate() {
        let (level, z) = ([-1.0, 0.0, 0.0, 0.0][row], row as f32);
        world.add_body(floor.position([0.0, [-1.0, -0.1, 0.0, 0.0][row], z])).unwrap();
        for (column, shape) in shapes.iter().enumerate() {
            let body =
                Body::dynamic(shape.clone().unwrap()).position([0.4 * column as f32 - 1.0, level + 0.15, z]);
            world
                .add_body(body.rotation(tilt(0.1)).velocity([0.5, 0.0, 0.0]).rolling_resistance(0.01))
                .unwrap();
        }
    }
    world
}

pub fn bounces_and_overlaps() -> World {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let ball = Body::dynamic(sphere(0.1));
    for body in [
        ball.clone().position([0.0, 0.3, 0.0]).velocity([0.5, -3.0, 0.0]).restitution(0.8),
        ball.clone().position([1.0, 2.0, 0.0]),
        ball.clone().position([1.1, 2.0, 0.0]),
        ball.position([2.0, 2.0, 0.0])
            .linear_damping(2.0)
            .lock_translation([true, false, false])
            .velocity([0.0, 0.0, 1.0]),
        Body::dynamic(cuboid([0.1, 0.2, 0.4])).position([3.0, 2.0, 0.0]).angular_velocity([1.0, 8.0, 0.5]),
        Body::dynamic(cuboid([0.2; 3])).position([4.0, 0.1, 0.0]).mass(1.0),
        Body::dynamic(cuboid([0.2; 3])).position([4.0, 0.3, 0.0]).mass(1000.0),
    ] {
        world.add_body(body).unwrap();
    }
    world
}

/// Pairs of balls of several sizes that meet head on.
fn bodies_found_by(method: BroadMethod) -> World {
    let mut world = weightless_world();
    world.set_broad_phase(method);
    world.add_body(ground().position([0.0, -1.0, 0.0])).unwrap();
    for pair in 0..150 {
        let (middle, radius) = (
            Vec3::from([pair % 5, pair / 5 % 5, pair / 25].map(|n| 1.5 * n as f32)),
            0.05 * (1 + pair % 7) as f32,
        );
        for side in [-1.0, 1.0] {
            let ball = Body::dynamic(sphere(radius)).position(middle + Vec3::X * (side * (radius + 0.03)));
            world.add_body(ball.velocity(Vec3::X * -side)).unwrap();
        }
    }
    world
}

pub fn bodies_in_a_grid() -> World {
    bodies_found_by(BroadMethod::HashedGrid)
}

pub fn bodies_in_an_octree() -> World {
    bodies_found_by(BroadMethod::Octree)
}

pub fn joints_of_every_kind() -> World {
    let mut world = new_world();
    let frame = add_frame(&mut world);
    for kind in 0..9 {
        let at = Vec3::Z * kind as f32;
        let link = |x: f32| {
            Body::dynamic(cuboid([0.4, 0.1, 0.1])).position(at + Vec3::X * x).velocity([0.0, 0.0, 0.2])
        };
        let [arm, hand] = [0.3, 0.8].map(|x| world.add_body(link(x)).unwrap());
        let joint = match kind {
            0 => Joint::ball(frame, arm, at).axis(Vec3::X).cone(0.2).twist(-0.1, 0.1),
            1 => Joint::hinge(frame, arm, at, Vec3::Z).limits(-0.2, 0.2),
            2 => Joint::hinge(frame, arm, at, Vec3::Z).velocity_motor(1.0, 100.0),
            3 => Joint::hinge(frame, arm, at, Vec3::Z).position_motor(0.1, 1.0, 100.0),
            4 => Joint::slider(frame, arm, at, Vec3::Y).spring(500.0, 10.0),
            5 => Joint::slider(frame, arm, at, Vec3::Y).friction(30.0),
            6 => Joint::fixed(frame, arm, at),
            7 => Joint::distance(frame, arm, at + Vec3::Y * 0.3, at + Vec3::X * 0.3),
            _ => Joint::rope(frame, arm, at + Vec3::Y * 0.3, at + Vec3::X * 0.3).length(0.5),
        };
        world.add_joint(joint).unwrap();
        world.add_joint(Joint::ball(arm, hand, at + Vec3::X * 0.55)).unwrap();
    }
    world
}

fn dam(solver: PressureSolver, fluid: Fluid) -> World {
    let mut world = world_with(solver);
    add_tank(&mut world, 0.3);
    let fluid = world.add_fluid(fluid).unwrap();
    world.fill(fluid, &Fill::new(cuboid([0.16, 0.2, 0.3])).position([-0.07, 0.1, 0.0])).unwrap();
    world
}

pub fn water() -> World {
    dam(PressureSolver::Dfsph, Fluid::new(0.02))
}

pub fn water_by_position() -> World {
    dam(PressureSolver::Pbf, Fluid::new(0.02))
}

pub fn water_by_projection() -> World {
    dam(PressureSolver::Projection, Fluid::new(0.02))
}

pub fn water_in_a_tree() -> World {
    let mut world =
        dam(PressureSolver::Dfsph, Fluid::new(0.02).viscosity(1.0).viscosity_model(ViscosityModel::Xsph));
    world.set_neighbour_search(NeighbourSearch::LinearBvh);
    world
}

/// One body that tens of thousands of particles push on, so that sums, scans and sorts span many workgroups.
pub fn water_on_a_wide_floor() -> World {
    let mut world = new_world();
    world.add_body(Body::dynamic(cuboid([1.5, 0.1, 1.5])).position([0.0, -0.05, 0.0])).unwrap();
    add_water(&mut world, 0.01, &pool(1.3, 0.02).velocity([0.0, -0.5, 0.0]));
    world
}

pub fn water_with_floats() -> World {
    let mut world = new_world();
    add_tank(&mut world, 0.3);
    world
        .add_body(
            Body::dynamic(cuboid([0.1; 3])).density(300.0).position([-0.07, 0.12, 0.0]).rotation(tilt(0.3)),
        )
        .unwrap();
    world.add_body(Body::dynamic(sphere(0.04)).density(2000.0).position([0.08, 0.13, 0.06])).unwrap();
    world.add_body(Body::dynamic(cup(0.04, 0.06, false)).mass(0.05).position([0.07, 0.16, -0.07])).unwrap();
    add_water(&mut world, 0.02, &pool(0.3, 0.16));
    world
}

pub fn honey_with_a_float() -> World {
    let mut world = dam(
        PressureSolver::Dfsph,
        Fluid::new(0.02).density(1400.0).viscosity(30.0).shear_thinning(5.0, 1.0, 0.5),
    );
    let float = Body::dynamic(cuboid([0.08, 0.04, 0.08])).density(500.0).position([-0.07, 0.22, 0.0]);
    world.add_body(float.velocity([0.2, -0.3, 0.0])).unwrap();
    world
}

pub fn drop_on_a_plate() -> World {
    let mut world = weightless_world();
    world
        .add_body(
            Body::dynamic(cuboid([0.008, 0.001, 0.008])).position([0.0, -0.0005, 0.0]).contact_angle(60.0),
        )
        .unwrap();
    let water = world.add_fluid(Fluid::new(0.0004).surface_tension(0.072)).unwrap();
    world.fill(water, &pool(0.004, 0.0028)).unwrap();
    world
}

pub fn jet_and_drain() -> World {
    let mut world = new_world();
    let water = world.add_fluid(Fluid::new(0.02)).unwrap();
    world.add_emitter(Emitter::disc(water, 0.06).direction(Vec3::X).speed(2.0)).unwrap();
    world.add_drain(Drain::inside(cuboid([0.5; 3])).position([0.5, 0.0, 0.0])).unwrap();
    world
}

pub fn cloth_in_wind() -> World {
    let mut world = new_world();
    world.set_air(Air::new([3.0, 2.0, 0.0])).unwrap();
    let flag = Cloth::grid([0.5, 0.5], [10, 10]).aerodynamics(1.3, 0.7).damping(0.01);
    world.add_cloth(flag.bend_stiffness(1e-3).pin(Pins::Vertices((0..11).collect()))).unwrap();
    world
}

/// Its bending is solved in every pass.
pub fn card() -> World {
    let mut world = new_world();
    let card = Cloth::grid([0.5, 0.5], [10, 10]).bend_stiffness(0.1);
    world.add_cloth(card.pin(Pins::Vertices((0..22).collect()))).unwrap();
    world
}

pub fn balloon() -> World {
    let mut world = weightless_world();
    let (vertices, triangles) = crate::surfaces::ball(0.2, 3);
    let skin = Cloth::mesh(&vertices, &triangles).stretch_stiffness(200.0).pressure(300.0);
    world.add_cloth(skin.angular_velocity([0.0, 3.0, 0.0])).unwrap();
    world
}

pub fn soft_bodies() -> World {
    let mut world = new_world();
    let bar = SoftBody::new(cuboid([0.1, 0.3, 0.1])).cell(0.05).youngs_modulus(2e4).rotation(tilt(0.8));
    let bars = [bar.clone(), bar.clone().yield_stress(500.0), bar.model(SoftModel::ShapeMatching)];
    for (place, bar) in bars.into_iter().enumerate() {
        world.add_soft_body(bar.position([place as f32, 0.0, 0.0]).pin(layer(0.08, 1.0))).unwrap();
    }
    world
}

pub fn cloth_on_bodies() -> World {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    world.add_body(Body::fixed(sphere(0.1)).position([-0.15, 0.1, 0.0])).unwrap();
    world.add_body(Body::dynamic(cuboid([0.1; 3])).density(100.0).position([0.15, 0.05, 0.0])).unwrap();
    world.add_body(Body::dynamic(sphere(0.02)).position([0.0, 0.3, 0.1])).unwrap();
    world.add_cloth(Cloth::grid([0.6, 0.6], [12, 12]).position([0.0, 0.22, 0.0])).unwrap();
    world
}

/// Five sheets, of which the outer ones close at twice `speed`.
fn sheets(speed: f32, cells: u32, outer_density: f32) -> World {
    let mut world = weightless_world();
    for side in [-1.0f32, -0.5, 0.0, 0.5, 1.0] {
        let sheet = Cloth::grid([0.4, 0.4], [cells; 2]).area_density(if side.abs() == 1.0 {
            outer_density
        } else {
            0.2
        });
        let sheet = sheet.rotation(Quat::from_axis_angle(vec3(0.2, 1.0, 0.1), 0.6 * side));
        world
            .add_cloth(sheet.position(vec3(0.015, 0.15, 0.0) * side).velocity(Vec3::Y * (-speed * side)))
            .unwrap();
    }
    world
}

pub fn cloth_thrown_at_cloth() -> World {
    sheets(30.0, 6, 0.2)
}

/// Pushes do not keep these apart, so the guard makes zones.
pub fn cloth_crushed_between_cloths() -> World {
    sheets(100.0, 4, 6.0)
}

pub fn ropes() -> World {
    let mut world = new_world();
    let line = |z: f32| Rope::between([0.0, 0.0, z], [0.6, 0.0, z], 12);
    let held = |z: f32| line(z).pin(Pins::Vertices(vec![0]));
    let (frame, weight) =
        (add_frame(&mut world), Body::dynamic(sphere(0.03)).mass(2.0).position([0.64, 0.0, 0.0]));
    let weight = world.add_body(weight).unwrap();
    let [tether, rod, first, second] = [
        held(0.0),
        line(1.0).bend_stiffness(0.05).twist_stiffness(0.05),
        held(2.0),
        Rope::between([0.6, 0.0, 2.0], [0.6, 0.0, 2.5], 8),
    ]
    .map(|rope| world.add_rope(rope).unwrap());
    world.attach(tether, 12, weight).unwrap();
    world.attach(rod, 0, Anchor::Clamp(frame)).unwrap();
    world.attach(second, 0, Anchor::Vertex(first, 12)).unwrap();
    world
}

pub fn water_on_cloth_and_rope() -> World {
    let mut world = new_world();
    world.add_cloth(Cloth::grid([0.4, 0.4], [10, 10]).pin(Pins::Edges)).unwrap();
    world.add_rope(Rope::between([-0.15, 0.05, 0.0], [0.15, 0.05, 0.0], 10).pin(Pins::Ends)).unwrap();
    add_water(&mut world, 0.02, &Fill::new(cuboid([0.16, 0.1, 0.16])).position([0.0, 0.07, 0.0]));
    world
}
