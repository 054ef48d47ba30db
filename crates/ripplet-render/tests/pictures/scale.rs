//! Large scenes, and scenes far from the origin.

use crate::support::*;
use ripplet::{Pose, Vec3, vec3};
use ripplet_scene::Machine;

/// In a small scene a cascade may have no body, and then needs no call for them.
const CASCADES: usize = 4;

/// The calls that draw so many bodies and particles, in two blocks.
fn calls(bodies: usize, particles: usize, form: &str) -> usize {
    let text = format!(
        "body.a.shape.box = [0.01, 0.01, 0.01]
        body.b = {{ shape.box = [0.01, 0.01, 0.01], material.opacity = 0.5 }}
        body.c.shape.tetrahedron = [[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0], [0, 0, 0.01]]
        fluid.d = {{ spacing = 0.02, look.form = '{form}', fill = [{{ shape.sphere = 0.05, position = [0, 1, 0] }}] }}"
    );
    let scene = scene(&text);
    let mut frame = scene.compile(Machine::default()).unwrap().frame().unwrap();
    let block = |count: usize| {
        let side = (count as f64).cbrt().ceil() as usize;
        (0..count).map(move |index| {
            Vec3::from([index % side, index / side % side, index / side / side].map(|at| 0.02 * at as f32))
        })
    };
    frame.bodies.iter_mut().for_each(|group| group.poses.clear());
    // One in a hundred is see-through.
    block(bodies).enumerate().for_each(|(index, at)| {
        frame.bodies[if index % 100 == 0 { 1 } else { index % 2 * 2 }].poses.push(Pose::at(at - Vec3::X))
    });
    (frame.liquids[0].positions, frame.liquids[0].velocities) =
        (block(particles).collect(), vec![Vec3::ZERO; particles]);
    let mut set = Set::of(scene.appearance(None).unwrap(), frame);
    set.colors();
    assert!(set.renderer.stats().triangles >= 8 * bodies as u64);
    set.renderer.stats().calls
}

#[test]
fn the_calls_do_not_grow_with_bodies_or_particles() {
    needs_adapter!();
    for form in ["surface", "spheres"] {
        assert!(calls(3000, 10_000, form) <= calls(10, 100, form) + CASCADES);
    }
}

#[test]
#[ignore = "slow"]
fn nor_with_a_million_particles_and_100_000_bodies() {
    needs_adapter!();
    for form in ["surface", "spheres"] {
        assert!(calls(100_000, 1_000_000, form) <= calls(10, 100, form) + CASCADES);
    }
}

#[test]
fn nor_with_see_through_bodies_whose_textures_take_turns() {
    needs_adapter!();
    image::RgbImage::new(1, 1).save(file("plain.png")).unwrap();
    let calls = [100, 1000].map(|count| {
        let row = format!("shape.box = [1, 1, 0.001], grid = {{ count = [1, 1, {count}], step = [0, 0, 0.01] }}, material.opacity = 0.1");
        let bodies = format!("body.a = {{ {row} }}\nbody.b = {{ {row}, position = [0, 0, 0.005], material.texture = 'pictures-plain.png' }}");
        let mut set = Set::new(&[BLACK_SKY, &camera(0.0), &bodies]);
        set.shot.size = [8, 8];
        set.light();
        set.renderer.stats().calls
    });
    assert!(calls.iter().all(|&calls| calls < 80), "{calls:?}");
}

#[test]
fn what_is_out_of_view_is_not_sent_and_still_casts_its_shadow() {
    needs_adapter!();
    let row = "sun = { azimuth = 90, elevation = 45 }
        body.floor = { motion = 'fixed', shape.plane = [0, 1, 0] }
        body.roof = { shape.box = [0.5, 0.01, 0.5], position = [5, 5, 0] }
        body.row = { shape.box = [0.1, 0.1, 0.1], position = [0, 0.05, 0.8], grid = { count = [101, 1, 1], step = [0.6, 0, 0] } }";
    let mut set = Set::new(&[BLACK_SKY, &camera(90.0), row]);
    let picture = set.light();
    assert_eq!(set.renderer.stats().triangles, 3 * 12);
    assert!(picture.at(0.0, 0.0).y < 0.1 * picture.at(0.0, 0.8).y);
}

#[test]
fn a_scene_looks_the_same_100_km_from_the_origin() {
    needs_adapter!();
    let mut set = Set::new(&[
        "sun.size = 0\nbody.a = { shape.box = [0.02, 0.02, 0.02], rotation = { axis = [1, 2, 3], degrees = 40 } }",
    ]);
    // Floats are 1/128 m apart out there.
    set.shot.eye = vec3(0.0625, 0.0625, 0.125);
    let (near, shift) = (set.colors(), vec3(1e5, 0.0, -1e5));
    set.frame.bodies[0].poses[0].position += shift;
    (set.shot.eye, set.shot.action) = (set.shot.eye + shift, set.shot.action.transformed(&Pose::at(shift)));
    let far = set.colors();
    assert!(near.at(0.0, 0.0) != near.at(0.9, -0.9));
    let changed =
        near.0.iter().zip(&far.0).filter(|(a, b)| (0..3).any(|part| a[part].abs_diff(b[part]) > 6)).count();
    assert!(changed < 10, "{changed}");
}
