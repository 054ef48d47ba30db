//! Checks on other people's meshes: Keenan Crane's `spot.obj`, and `gear.stl` of TrixiParticles.jl.
//!
//! `RIPPLET_MESHES=FOLDER cargo test -p ripplet-cli --test real_meshes -- --ignored --nocapture`

use ripplet::{BodyView, Vec3, vec3};
use ripplet_render::GifPreview;
use ripplet_scene::{FrameSink, Handle, Machine, Scene, Simulation};
use std::path::Path;

/// Runs a scene beside the meshes, calls `observe` after every step, and leaves a preview.
fn run(name: &str, text: &str, mut observe: impl FnMut(&Simulation)) {
    let meshes = std::env::var_os("RIPPLET_MESHES").expect("set RIPPLET_MESHES to the meshes' folder");
    let scene = Scene::parse(Path::new(&meshes).join("scene.toml"), text);
    let mut simulation =
        scene.and_then(|scene| scene.compile(Machine::default())).unwrap_or_else(|error| panic!("{error}"));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.gif"));
    let mut preview = GifPreview::new(path.clone(), simulation.camera(), simulation.world().threads());
    for step in 0..simulation.steps() {
        if step % 3 == 0 {
            preview.accept(&simulation.frame().unwrap()).unwrap();
        }
        simulation.step().unwrap();
        observe(&simulation);
    }
    preview.finish().unwrap();
    println!("{}, warnings: {:?}", path.display(), simulation.warnings());
}

fn body<'a>(simulation: &'a Simulation, path: &str) -> BodyView<'a> {
    let Some(Handle::Bodies(ids)) = simulation.handle(path) else { panic!("{path} is not a body") };
    simulation.world().body(ids[0]).unwrap()
}

/// By the divergence theorem on the field (0, y - level, 0), which is zero on the cut.
fn volume_below(body: &BodyView<'_>, level: f32) -> f32 {
    let (mesh, pose) = (body.shape().surface().unwrap(), body.pose());
    let through_triangle = |index| {
        let corners = mesh.corners(index).map(|corner| pose.to_world(corner) - Vec3::Y * level);
        let mut clipped = Vec::new();
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (corners[a], corners[b])) {
            clipped.extend((a.y < 0.0).then_some(a));
            clipped.extend(((a.y < 0.0) != (b.y < 0.0)).then(|| a + (b - a) * (a.y / (a.y - b.y))));
        }
        let fan = (2..clipped.len()).map(|last| [clipped[0], clipped[last - 1], clipped[last]]);
        fan.map(|[a, b, c]| (b - a).cross(c - a).y * (a.y + b.y + c.y) / 6.0).sum::<f32>()
    };
    (0..mesh.triangles().len() as u32).map(through_triangle).sum()
}

#[test]
#[ignore = "needs spot.obj in the folder that RIPPLET_MESHES names"]
fn real_mesh_spot_floats_with_two_fifths_of_its_volume_under_water() {
    let scene = r#"
        duration = 6
        body.tank = { motion = "fixed", shape = { box = [0.7, 0.8, 0.7], hollow = true }, position = [0, 0.4, 0] }
        body.cow = { shape = { mesh = "spot.obj", scale = 0.25 }, density = 400, position = [0, 0.47, -0.04], rotation = { axis = [0, 0, 1], degrees = 20 } }
        fluid.water = { spacing = 0.02, fill = [{ shape.box = [0.7, 0.26, 0.7], position = [0, 0.13, 0] }] }
        camera.azimuth = 115
    "#;
    let mut shares = Vec::new();
    run("spot", scene, |simulation| {
        let Some(&Handle::Fluid(water)) = simulation.handle("fluid.water") else { panic!("no water") };
        if simulation.time() > 4.0 {
            let (water, cow) = (simulation.world().fluid(water).unwrap(), body(simulation, "body.cow"));
            // The median of a grid of gauges passes over those that the cow covers.
            let gauges = (0..49).map(|i| vec3((i % 7 - 3) as f32 * 0.1, 0.0, (i / 7 - 3) as f32 * 0.1));
            let mut levels: Vec<f32> = gauges.filter_map(|gauge| water.height_at(gauge)).collect();
            levels.sort_by(f32::total_cmp);
            let whole = volume_below(&cow, 1.0);
            assert!((whole / (0.7183 * 0.25_f32.powi(3)) - 1.0).abs() < 1e-3, "spot's volume is 0.7183");
            shares.push(volume_below(&cow, levels[levels.len() / 2]) / whole);
        }
    });
    let share = shares.iter().sum::<f32>() / shares.len() as f32;
    println!("{:.1}% of spot is under water", share * 100.0);
    assert!((share - 0.4).abs() < 0.05);
}

#[test]
#[ignore = "needs gear.stl in the folder that RIPPLET_MESHES names"]
fn real_mesh_gear_lets_water_through_its_hole() {
    // The gear lies from y = 0.15 to 0.3. Its hole, 0.075 in radius, is under 69% of the water.
    let scene = r#"
        duration = 2
        body.tank = { motion = "fixed", shape = { box = [0.6, 0.6, 0.6], hollow = true }, position = [0, 0.3, 0] }
        body.gear = { motion = "fixed", shape = { mesh = "gear.stl", scale = 0.3 }, position = [0, 0.15, 0], rotation = { axis = [1, 0, 0], degrees = -90 } }
        fluid.water = { spacing = 0.01, fill = [{ shape.cylinder = { radius = 0.09, length = 0.2 }, position = [0, 0.42, 0] }] }
        camera.elevation = 28
    "#;
    let (mut through_hole, mut in_metal, mut below) = (0.0, 0, 0.0);
    run("gear", scene, |simulation| {
        let (world, gear) = (simulation.world(), body(simulation, "body.gear"));
        let (positions, count) = (world.particle_positions(), world.particle_positions().len() as f32);
        for (position, velocity) in positions.iter().zip(world.particle_velocities()) {
            if (0.15..0.3).contains(&position.y) && position.x.hypot(position.z) < 0.075 {
                through_hole += -velocity.y / 60.0 / 0.15 / count;
            }
            in_metal += usize::from(gear.shape().contains(gear.pose().to_local(*position)));
        }
        below = positions.iter().filter(|position| position.y < 0.15).count() as f32 / count;
    });
    println!(
        "{:.0}% ran through the hole, and {:.0}% is below the gear",
        through_hole * 100.0,
        below * 100.0
    );
    assert_eq!(in_metal, 0);
    assert!(through_hole > 0.5 && below > 0.5);
}
