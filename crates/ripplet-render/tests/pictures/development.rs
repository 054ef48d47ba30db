//! From light to colours, overlays, and what a renderer refuses.

use crate::support::*;
use ripplet::{DebugLayer, Vec3};
use ripplet_render::{RenderError, Renderer, Shot, wgpu};
use ripplet_scene::Machine;

const LAMP: &str = "body.lamp = { shape.box = [0.6, 0.6, 0.01], rotation = { axis = [0, 0, 1], degrees = 10 }, material.glow = 0.5 }\n";

#[test]
fn exposure_follows_the_light_and_its_stops() {
    needs_adapter!();
    let grey = |luminance: f32, stops: f32, color: &str| {
        let text = format!(
            "sky = {{ color = '#ffffff', luminance = {luminance} }}\ncamera.main = {{ exposure = {stops}, bloom = 0 }}\n"
        );
        f32::from(Set::new(&[&text, &format!("body.a = {{ shape.sphere = 1, material = {{ color = '{color}', metallic = 1, roughness = 0 }} }}")]).colors().at(0.0, 0.0)[1])
    };
    assert_near(grey(0.01, 0.0, "#bcbcbc"), grey(30_000.0, 0.0, "#bcbcbc"), 1.0);
    // That grey is half of white.
    assert_near(grey(1.0, 0.0, "#bcbcbc"), grey(1.0, -1.0, "#ffffff"), 1.0);
    // ACES takes 0.18 to 10% of a display's white, which is 91 in sRGB. The film is 2.2 times as fast.
    assert_near(grey(1.0, (0.18f32 / 2.2).log2(), "#ffffff"), 91.0, 2.0);
    assert!(grey(1.0, 2.0, "#ffffff") < 254.0 && grey(1.0, 6.0, "#ffffff") > 254.0);
}

#[test]
fn a_grade_maps_the_finished_colours() {
    needs_adapter!();
    let entries: String = (0..8)
        .map(|corner| format!("{} {} {}\r\n", corner >> 2, 1 - (corner >> 1 & 1), corner & 1))
        .collect();
    std::fs::write(
        file("swap.cube"),
        format!("\u{feff}TITLE \"swap\"\r\n# red and blue\r\nLUT_3D_SIZE 2\r\n{entries}"),
    )
    .unwrap();
    let ball = "body.a = { shape.sphere = 1, color = '#c06020' }\n";
    let [red, green, blue] = Set::new(&[FURNACE, ball]).colors().at(0.0, 0.0);
    let graded = Set::new(&[FURNACE, ball, "camera.main.grade = 'pictures-swap.cube'"]).colors().at(0.0, 0.0);
    graded
        .into_iter()
        .zip([blue, 255 - green, red])
        .for_each(|(part, expected)| assert_near(part.into(), expected.into(), 2.0));
}

#[test]
fn bloom_spreads_light_and_leaves_an_even_picture_alone() {
    needs_adapter!();
    let pictures = |sky: &str, body: &str| {
        [0.0, 0.5].map(|bloom| {
            Set::new(&[sky, &camera(0.0).replace("bloom = 0", &format!("bloom = {bloom}")), body]).colors()
        })
    };
    let [sharp, soft] = pictures(BLACK_SKY, LAMP);
    assert!(
        sharp.at(0.45, 0.0)[1] == 0
            && soft.at(0.45, 0.0)[1] > soft.at(0.9, 0.0)[1] + 5
            && soft.at(0.0, 0.0)[1] < sharp.at(0.0, 0.0)[1]
    );
    let [sharp, soft] = pictures(FURNACE, "");
    sharp.0.iter().zip(&soft.0).for_each(|(a, b)| assert_near(a[1].into(), b[1].into(), 1.0));
}

#[test]
fn edges_are_smoothed_with_any_number_of_samples() {
    needs_adapter!();
    let mut set = Set::new(&[BLACK_SKY, &camera(0.0), LAMP]);
    for samples in 1..=3 {
        set.shot.samples = samples;
        let picture = set.colors();
        let whole = picture.at(0.0, 0.0)[1];
        // Its outline is 115 pixels long.
        let partial = picture.0.iter().filter(|color| (10..whole - 10).contains(&color[1])).count();
        assert!((50..180).contains(&partial), "{partial} with {samples}");
    }
}

#[test]
fn overlays_are_drawn_where_the_engine_has_them() {
    needs_adapter!();
    let text = "body.a = { motion = 'fixed', shape.box = [1.6, 0.2, 0.2], position = [0, -0.1, 0], color = '#808080' }
        body.b = { shape.sphere = 0.2, position = [0.5, 0.2, 0], color = '#808080' }";
    let scene = scene(&[FURNACE, &camera(0.0), text].concat());
    let mut simulation = scene.compile(Machine::default()).unwrap();
    let mut set = Set::of(scene.appearance(None).unwrap(), simulation.frame().unwrap());
    let mut tinted = |layer, steps, axis: usize| {
        (0..steps).for_each(|_| simulation.step().unwrap());
        simulation.show_layers(&[layer]);
        set.frame = simulation.frame().unwrap();
        set.light()
            .moments(|light| f32::from(light[axis] > 2.0 * light[(axis + 1) % 3].max(light[(axis + 2) % 3])))
    };
    let (_, [x, y]) = tinted(DebugLayer::Contacts, 1, 0);
    assert!((x - 0.5).abs() < 0.02 && y.abs() < 0.03, "{x} {y}");
    assert_eq!(tinted(DebugLayer::SleepingShapes, 0, 2).0, 0.0);
    let (_, [x, y]) = tinted(DebugLayer::SleepingShapes, 120, 2);
    assert!((x - 0.5).abs() < 0.03 && (y - 0.2).abs() < 0.03, "{x} {y}");
}

#[test]
fn a_wireframe_shows_the_diagonal_of_a_face() {
    needs_adapter!();
    let mut set = Set::new(&[FURNACE, &camera(0.0), "body.a = { shape.box = [1, 1, 1], color = '#ffffff' }"]);
    set.shot.has_wireframe = true;
    let picture = set.light();
    let dark: Vec<_> =
        picture.pixels().filter(|([x, y], light)| x.abs().max(y.abs()) < 0.4 && light.y < 0.5).collect();
    assert!(dark.len() > 30 && dark.iter().all(|([x, y], _)| (x.abs() - y.abs()).abs() < 0.03), "{dark:?}");
}

#[test]
fn a_window_of_either_format_gets_the_same_picture() {
    needs_adapter!();
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default())).unwrap();
    let wanted = wgpu::DeviceDescriptor {
        required_features: wgpu::Features::INDIRECT_FIRST_INSTANCE,
        ..Default::default()
    };
    let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).unwrap();
    let scene = scene("body.a = { shape.sphere = 1, color = '#c06020' }");
    let (frame, appearance) =
        (scene.compile(Machine::default()).unwrap().frame().unwrap(), scene.appearance(None).unwrap());
    let shot = Shot::fitting(&appearance.camera, frame.stage.unwrap(), [64, 64]);
    let mut renderer = Renderer::on_device(&device, &queue, appearance, &frame).unwrap();
    let expected = renderer.draw(&frame, &shot).unwrap();
    for format in [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Bgra8UnormSrgb] {
        let (size, usage) = (
            wgpu::Extent3d { width: 64, height: 64, depth_or_array_layers: 1 },
            wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        );
        let dimension = wgpu::TextureDimension::D2;
        let window = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage,
            view_formats: &[],
        });
        renderer.draw_into(&frame, &shot, &window).unwrap();

        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: 4 * 64 * 64,
            usage,
            mapped_at_creation: false,
        });
        let (mut encoder, layout) = (
            device.create_command_encoder(&Default::default()),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(256), ..Default::default() },
        );
        encoder.copy_texture_to_buffer(
            window.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            size,
        );
        queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        for (shown, color) in buffer.get_mapped_range(..).unwrap().chunks(4).zip(&expected) {
            assert!((0..3).all(|part| shown[2 - part].abs_diff(color[part]) <= 1), "{shown:?} {color:?}");
        }
    }
}

#[test]
fn a_bad_shot_is_refused_and_a_wild_frame_is_drawn() {
    needs_adapter!();
    let all = "body.a.shape.box = [1, 1, 1]
        body.b = { motion = 'fixed', shape.height_field = { size = [1, 1], heights = [[0, 0], [0, 0]] } }
        cloth.c = { grid = { size = [1, 1], cells = [2, 2] }, position = [0, 2, 0] }
        fluid.d = { spacing = 0.1, fill = [{ shape.sphere = 0.2, position = [0, 1, 0] }] }";
    let mut set = Set::new(&[all]);
    type Spoil = fn(&mut Shot);
    let faults: [(Spoil, &str); 5] = [
        (|shot| shot.size = [0, 9], "size"),
        (|shot| shot.size = [9, u32::MAX], "size"),
        (|shot| shot.samples = 0, "samples"),
        (|shot| shot.field_of_view = 180.0, "field_of_view"),
        (|shot| shot.eye.x = f32::NAN, "finite"),
    ];
    for (spoil, cause) in faults {
        let mut shot = set.shot;
        spoil(&mut shot);
        assert!(
            matches!(set.renderer.draw(&set.frame, &shot), Err(RenderError::Input(text)) if text.contains(cause)),
            "{cause}"
        );
    }
    for wild in [f32::NAN, f32::INFINITY, 1e30] {
        set.frame.bodies.iter_mut().for_each(|group| group.poses[0].position = Vec3::splat(wild));
        (set.frame.cloths[0].positions[0], set.frame.liquids[0].positions[0]) =
            (Vec3::splat(wild), Vec3::splat(wild));
        set.colors();
    }
    (set.frame, set.shot.size) = (Default::default(), [1, 1]);
    assert_eq!(set.colors().0.len(), 1);
}
