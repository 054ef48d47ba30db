//! Checks on other people's meshes: Keenan Crane's `spot.obj`, `gear.stl` of TrixiParticles.jl, and
//! `hand_open.obj`, Oded Stein's adaptation of the Max Planck Society's SMPL hand; and `Fox.glb`, by PixelMannen, tomkranis,
//! AsoboStudio and scurest.
//!
//! `RIPPLET_MESHES=FOLDER cargo test -p ripplet-cli --test real_meshes -- --ignored --nocapture`

use ripplet::{BodyView, DeformableView, Vec3, vec3};
use ripplet_render::GifPreview;
use ripplet_scene::{FrameSink, Handle, InputError, Machine, Scene, Simulation};
use std::path::Path;

/// The volume of spot at a scale of 0.25.
const SPOT_VOLUME: f32 = 0.7183 / 64.0;

/// Compiles a scene as if it were beside the meshes.
fn compile(text: &str) -> Result<Simulation, InputError> {
    let meshes = std::env::var_os("RIPPLET_MESHES").expect("set RIPPLET_MESHES to the meshes' folder");
    Scene::parse(Path::new(&meshes).join("scene.toml"), text)?.compile(Machine::default())
}

/// Calls `observe` after every step, and leaves a preview.
fn run(name: &str, text: &str, mut observe: impl FnMut(&Simulation)) -> Simulation {
    let mut simulation = compile(text).unwrap_or_else(|error| panic!("{error}"));
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.gif"));
    let mut preview = GifPreview::new(path.clone(), simulation.camera(), simulation.world().threads());
    for step in 0..simulation.total_steps() {
        if step % 3 == 0 {
            preview.accept(0, &simulation.frame().unwrap()).unwrap();
        }
        simulation.step().unwrap();
        observe(&simulation);
    }
    preview.finish(0).unwrap();
    println!("{}, warnings: {:?}", path.display(), simulation.warnings());
    simulation
}

fn body<'a>(simulation: &'a Simulation, path: &str) -> BodyView<'a> {
    let Some(Handle::Bodies(ids)) = simulation.handle(path) else { panic!("{path} is not a body") };
    simulation.world().body(ids[0]).unwrap()
}

fn deformable<'a>(simulation: &'a Simulation, path: &str) -> DeformableView<'a> {
    simulation.world().deformable(simulation.handle(path).unwrap().deformables()[0]).unwrap()
}

#[track_caller]
fn assert_near(value: f32, expected: f32, share: f32) {
    assert!((value / expected - 1.0).abs() <= share, "{value} is not within {share} of {expected}");
}

/// By the divergence theorem on the field (0, y - level, 0), which is zero on the cut.
fn volume_below(vertices: &[Vec3], triangles: &[[u32; 3]], level: f32) -> f32 {
    let through_triangle = |triangle: &[u32; 3]| {
        let corners = triangle.map(|vertex| vertices[vertex as usize] - Vec3::Y * level);
        let mut clipped = Vec::new();
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (corners[a], corners[b])) {
            clipped.extend((a.y < 0.0).then_some(a));
            clipped.extend(((a.y < 0.0) != (b.y < 0.0)).then(|| a + (b - a) * (a.y / (a.y - b.y))));
        }
        let fan = (2..clipped.len()).map(|last| [clipped[0], clipped[last - 1], clipped[last]]);
        fan.map(|[a, b, c]| (b - a).cross(c - a).y * (a.y + b.y + c.y) / 6.0).sum::<f32>()
    };
    triangles.iter().map(through_triangle).sum()
}

/// Floats a `cow` of this kind, and returns the mean share of the volume of its `surface` that is under water.
fn float_spot(
    kind: &str,
    volume_tolerance: f32,
    surface: impl Fn(&Simulation) -> (Vec<Vec3>, Vec<[u32; 3]>),
) -> f32 {
    let scene = format!(
        r#"
        duration = 6
        body.tank = {{ motion = "fixed", shape = {{ box = [0.7, 0.8, 0.7], hollow = true }}, position = [0, 0.4, 0] }}
        {kind}.cow = {{ shape = {{ mesh = "spot.obj", scale = 0.25 }}, density = 400, position = [0, 0.47, -0.04], rotation = {{ axis = [0, 0, 1], degrees = 20 }} }}
        fluid.water = {{ spacing = 0.02, fill = [{{ shape.box = [0.7, 0.26, 0.7], position = [0, 0.13, 0] }}] }}
        camera.main.azimuth = 115
    "#
    );
    let mut shares = Vec::new();
    run(&format!("spot-{kind}"), &scene, |simulation| {
        let Some(&Handle::Fluid(water)) = simulation.handle("fluid.water") else { panic!("no water") };
        if simulation.time() > 4.0 {
            let (water, (vertices, triangles)) =
                (simulation.world().fluid(water).unwrap(), surface(simulation));
            // The median of a grid of gauges passes over those that the cow covers.
            let gauges = (0..49).map(|i| vec3((i % 7 - 3) as f32 * 0.1, 0.0, (i / 7 - 3) as f32 * 0.1));
            let mut levels: Vec<f32> = gauges.filter_map(|gauge| water.height_at(gauge)).collect();
            levels.sort_by(f32::total_cmp);
            let whole = volume_below(&vertices, &triangles, 1.0);
            assert_near(whole, SPOT_VOLUME, volume_tolerance);
            shares.push(volume_below(&vertices, &triangles, levels[levels.len() / 2]) / whole);
        }
    });
    let share = shares.iter().sum::<f32>() / shares.len() as f32;
    println!("{:.1}% of spot is under water", share * 100.0);
    share
}

#[test]
#[ignore = "needs spot.obj in the folder that RIPPLET_MESHES names"]
fn real_mesh_spot_floats_with_two_fifths_of_its_volume_under_water() {
    let share = float_spot("body", 1e-3, |simulation| {
        let cow = body(simulation, "body.cow");
        let mesh = cow.shape().surface().unwrap();
        (
            mesh.vertices().iter().map(|&vertex| cow.pose().to_world(vertex)).collect(),
            mesh.triangles().to_vec(),
        )
    });
    assert!((share - 0.4).abs() < 0.05);
}

#[test]
#[ignore = "needs spot.obj in the folder that RIPPLET_MESHES names"]
fn real_mesh_soft_spot_floats_with_two_fifths_of_its_volume_under_water() {
    let share = float_spot("soft_body", 0.02, |simulation| deformable(simulation, "soft_body.cow").skin());
    assert!((share - 0.4).abs() < 0.05);
}

#[test]
#[ignore = "needs spot.obj in the folder that RIPPLET_MESHES names"]
fn real_mesh_soft_spot_drops_and_keeps_its_shape_and_its_weight() {
    let scene = r#"
        duration = 4
        body.ground = { motion = "fixed", shape.plane = [0, 1, 0] }
        soft_body.cow = { shape = { mesh = "spot.obj", scale = 0.25 }, cell = 0.03, damping = 3, position = [0, 0.5, 0] }
        camera.main.azimuth = 115
    "#;
    let first = compile(scene).unwrap();
    let (energy, size) =
        (first.world().energy(), deformable(&first, "soft_body.cow").bounds().size().length());
    let mut loads = Vec::new();
    let last = run("spot-drop", scene, |simulation| {
        let (bounds, time) = (deformable(simulation, "soft_body.cow").bounds(), simulation.time());
        assert!(bounds.min.y > 0.0 && bounds.size().length() < 1.5 * size, "{bounds:?} at {time} s");
        assert!(simulation.world().energy() < 1.01 * energy, "it has gained energy at {time} s");
        loads.extend((time > 3.0).then(|| -body(simulation, "body.ground").force().y));
    });
    assert_near(loads.iter().sum::<f32>() / loads.len() as f32, 1000.0 * SPOT_VOLUME * 9.81, 0.05);
    let (vertices, triangles) = deformable(&last, "soft_body.cow").skin();
    assert_near(volume_below(&vertices, &triangles, 1.0), SPOT_VOLUME, 0.05);
}

#[test]
#[ignore = "needs spot.obj in the folder that RIPPLET_MESHES names"]
fn real_mesh_spot_carries_a_cloth_that_its_horns_do_not_pierce() {
    let scene = r#"
        duration = 3
        air = {}
        body.cow = { motion = "fixed", shape = { mesh = "spot.obj", scale = 0.25 } }
        cloth.sheet = { grid = { size = [0.7, 0.7], cells = [44, 44] }, position = [0, 0.285, 0], damping = 2 }
        camera.main.azimuth = 115
    "#;
    let last = run("spot-drape", scene, |simulation| {
        let (sheet, cow) = (deformable(simulation, "cloth.sheet"), body(simulation, "body.cow"));
        for triangle in sheet.triangles() {
            let [a, b, c] = triangle.map(|vertex| sheet.positions()[vertex as usize]);
            for point in [a, (a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0, (a + b + c) / 3.0] {
                assert!(!cow.shape().contains(point), "{point:?} at {} s", simulation.time());
            }
        }
    });
    assert_near(-body(&last, "body.cow").force().y, 0.2 * 0.7 * 0.7 * 9.81, 0.05);
}

#[test]
#[ignore = "needs hand_open.obj in the folder that RIPPLET_MESHES names"]
fn real_mesh_open_hand_is_held_by_its_wrist_as_cloth_but_is_no_solid() {
    let shape = "shape.hand = { mesh = 'hand_open.obj', scale = 0.2 }";
    for solid in ["soft_body.hand.shape = 'hand'", "cloth.hand = { shape = 'hand', pressure = 100 }"] {
        let error = compile(&format!("{shape}\n{solid}")).err().unwrap().to_string();
        assert!(error.contains("the edge from "), "{error}");
    }
    let scene = format!(
        "{shape}
        duration = 2
        cloth.glove = {{ shape = 'hand', pin = 'edges', drag = 5 }}"
    );
    let first = compile(&scene).unwrap();
    let last = run("glove", &scene, |_| {});
    let [before, after] = [&first, &last].map(|simulation| deformable(simulation, "cloth.glove"));
    let unmoved = before.positions().iter().zip(after.positions()).filter(|(start, end)| start == end);
    assert_eq!((after.triangles().len(), unmoved.count()), (1602, 16));
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| before.positions()[vertex as usize]);
        (b - a).cross(c - a).length() / 2.0
    };
    assert_near(-after.pin_force().y, 0.2 * before.triangles().iter().map(area).sum::<f32>() * 9.81, 0.05);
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
        camera.main.elevation = 28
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

#[test]
#[ignore = "needs RIPPLET_MESHES"]
fn real_mesh_fox_clips_compress_five_times_within_a_thousandth_of_its_size() {
    let model =
        compile("figure.fox.model.file = 'Fox.glb'").unwrap().frame().unwrap().figures.remove(0).model;
    let size = ripplet::Aabb::from_points(model.positions(model.skeleton.rest())).size().max_element();
    let mut totals = [0, 0];
    for clip in &model.clips {
        // The margin is for the times between those that it checks.
        let (small, mut worst) =
            (clip.compressed(&model.skeleton, &model.skin, &model.vertices(), 0.95e-3 * size), 0.0f32);
        for time in (0..=1000).map(|step| clip.duration() * step as f32 / 1000.0) {
            let [whole, packed] = [clip, &small].map(|clip| {
                let mut posture = model.skeleton.rest().clone();
                clip.sample(time, &mut posture);
                model.positions(&posture)
            });
            worst = whole.into_iter().zip(packed).map(|(a, b)| (a - b).length() / size).fold(worst, f32::max);
        }
        println!("{}: {} to {} bytes, off by {worst:e}", clip.name(), clip.bytes(), small.bytes());
        assert!(worst < 1e-3);
        totals = [totals[0] + clip.bytes(), totals[1] + small.bytes()];
    }
    assert!(model.clips.len() == 3 && totals[0] >= 5 * totals[1], "{totals:?}");
}

#[test]
#[ignore = "needs RIPPLET_MESHES"]
fn real_mesh_fox_falls_as_a_ragdoll_of_its_own_shape() {
    let text = "duration = 4
        body.floor = { motion = 'fixed', shape.plane = [0, 1, 0] }
        parameter.down.value = [{ time = 0, value = 0 }, { time = 2, value = 1 }]
        figure.fox = { model = { file = 'Fox.glb', scale = 0.01 }, clip = 'Run', ragdoll.physical = 'down' }
        camera.main.azimuth = 70";
    let simulation = run("fox", text, |_| {});
    let skin = ripplet::Aabb::from_points(simulation.frame().unwrap().figures[0].surface().positions);
    assert!(skin.min.y > -0.08 && skin.max.y < 0.55 && simulation.warnings().is_empty(), "{skin:?}");
}

#[test]
#[ignore = "needs RIPPLET_MESHES"]
fn real_meshes_break_into_chunks_that_add_up_and_come_to_rest() {
    for (name, shape) in [("spot", "{ mesh = 'spot.obj' }"), ("gear", "{ mesh = 'gear.stl' }")] {
        let whole = compile(&format!("body.it.shape = {shape}")).unwrap();
        let size = body(&whole, "body.it").shape().aabb(&ripplet::Pose::IDENTITY);
        let (scale, volume) = (1.0 / size.size().max_element(), body(&whole, "body.it").mass() / 1000.0);
        let Vec3 { x, y, z } = vec3(0.0, 1.5, 0.0) - size.center() * scale;
        let text = format!(
            "duration = 3\nbody.ground = {{ motion = 'fixed', shape.plane = [0, 1, 0] }}\nfracture.it = {{ body = 'it', chunks = [12, 2], strength = 100 }}
            body.it = {{ shape = {}, position = [{x}, {y}, {z}] }}",
            shape.replace('}', &format!(", scale = {scale} }}"))
        );
        let simulation = run(&format!("broken-{name}"), &text, |_| {});
        let Some(&Handle::Fracture(id)) = simulation.handle("fracture.it") else { panic!() };
        let (world, fracture) = (simulation.world(), simulation.world().fracture(id).unwrap());
        assert_near(
            fracture.chunks().leaves().map(|(_, chunk)| chunk.volume).sum(),
            volume * scale.powi(3),
            0.005,
        );
        assert!(fracture.debris().len() > 5);
        for piece in fracture.debris().iter().map(|&id| world.body(id).unwrap()) {
            assert!(
                (0.0..0.7).contains(&piece.center_of_mass().y) && piece.velocity().length() < 1.0,
                "{name}: {piece:?}"
            );
        }
    }
}
