//! glTF models: textures, skins and morph targets.

use crate::support::*;
use base64::Engine;
use ripplet_render::RenderError;
use ripplet_scene::{Machine, linear};
use serde_json::{Value, json};

/// A square from -0.5 to 0.5 that faces +z. Its upper edge is on the second joint, which a clip turns by 90° about y
/// in a second while a morph target widens the lower edge from 1 to 1.6.
fn write_square(name: &str, material: Value, images: &[&str]) -> String {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let lists: [(&str, &[f32]); 9] = [
        ("VEC3", &[-0.5, -0.5, 0.0, 0.5, -0.5, 0.0, -0.5, 0.5, 0.0, 0.5, 0.5, 0.0]),
        ("VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0]),
        ("VEC4", &[0.0, 1.0, 0.0, 0.0].repeat(4)),
        ("VEC4", &[[1.0, 0.0, 0.0, 0.0].repeat(2), [0.0, 1.0, 0.0, 0.0].repeat(2)].concat()),
        ("VEC3", &[-0.3, 0.0, 0.0, 0.3, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
        (
            "MAT4",
            &[
                1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 1., 0., 0., 0., 0., 1., 0.,
                0., 0., 0., 1., 0., 0., -0.5, 0., 1.,
            ],
        ),
        ("SCALAR", &[0.0, 1.0]),
        ("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, half, 0.0, half]),
        ("VEC3", &[0.0, 0.0, 1.0].repeat(4)),
    ];
    let (mut bytes, mut accessors) = (Vec::new(), Vec::new());
    for (kind, numbers) in lists {
        let width = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)]
            .into_iter()
            .find(|known| known.0 == kind)
            .unwrap()
            .1;
        accessors.push(json!({ "bufferView": 0, "byteOffset": bytes.len(), "type": kind, "componentType": 5126, "count": numbers.len() / width }));
        bytes.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    let attributes = json!({ "POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 2, "WEIGHTS_0": 3, "NORMAL": 8 });
    let document = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "byteLength": bytes.len(), "uri": format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes)) }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": accessors,
        "meshes": [{ "primitives": [{ "mode": 5, "attributes": attributes, "targets": [{ "POSITION": 4 }], "material": 0 }] }],
        "nodes": [{ "mesh": 0, "skin": 0 }, { "children": [2] }, { "translation": [0, 0.5, 0] }],
        "skins": [{ "joints": [1, 2], "inverseBindMatrices": 5 }],
        "animations": [{
            "samplers": [{ "input": 6, "output": 7 }, { "input": 6, "output": 6 }],
            "channels": [{ "sampler": 0, "target": { "node": 2, "path": "rotation" } }, { "sampler": 1, "target": { "node": 0, "path": "weights" } }],
        }],
        "materials": [material],
        "images": images.iter().map(|image| json!({ "uri": format!("pictures-{image}") })).collect::<Vec<_>>(),
        "textures": (0..images.len()).map(|source| json!({ "source": source })).collect::<Vec<_>>(),
    });
    std::fs::write(file(&format!("{name}.gltf")), document.to_string()).unwrap();
    format!("'pictures-{name}.gltf'")
}

fn write_image(name: &str, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) {
    image::RgbaImage::from_fn(side, side, |x, y| texel(x, y).into()).save(file(name)).unwrap();
}

#[test]
fn a_skin_and_a_morph_target_move_the_picture() {
    needs_adapter!();
    let square = write_square("moving", json!({ "emissiveFactor": [1, 1, 1] }), &[]);
    let scene = scene(&[BLACK_SKY, &camera(0.0), &format!("figure.a.model.file = {square}")].concat());
    let mut simulation = scene.compile(Machine::default()).unwrap();
    let mut set = Set::of(scene.appearance(None).unwrap(), simulation.frame().unwrap());
    set.shot.samples = 3;
    for _ in 0..3 {
        let time = simulation.time() as f32;
        set.frame = simulation.frame().unwrap();
        // It is seen as a trapezium.
        let [top, bottom] = [(time * std::f32::consts::FRAC_PI_2).cos(), 1.0 + 0.6 * time];
        let (area, [_, y]) = set.light().moments(|light| f32::from(light.y > 0.0));
        assert_near(area, 0.5 * (top + bottom), 0.02);
        assert_near(y, (top - bottom) / (6.0 * (top + bottom)), 0.01);
        (0..25).for_each(|_| simulation.step().unwrap());
    }
}

#[test]
fn a_mesh_shows_its_own_texture_the_right_way_up_with_its_holes() {
    needs_adapter!();
    write_image("quarters.png", 32, |x, y| {
        [[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 128, 255], [0; 4]]][y as usize / 16][x as usize / 16]
    });
    let material = json!({ "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 }, "roughnessFactor": 0 } });
    let square = write_square("quarters", material, &["quarters.png"]);
    let body = format!("body.a = {{ motion = 'fixed', shape = {{ mesh = {square}, scale = 1.6 }} }}");
    let picture = Set::new(&[FURNACE, &camera(0.0), &body]).light();
    // Head on, a smooth metal mirrors its own colour.
    for ([x, y], color) in [
        ([-0.6, 0.6], [255, 0, 0]),
        ([0.6, 0.6], [0, 255, 0]),
        ([-0.6, -0.6], [0, 0, 128]),
        ([0.6, -0.6], [255; 3]),
    ] {
        assert_near((picture.at(x, y) - linear(color)).length(), 0.0, 0.01);
    }
}

#[test]
fn a_fine_chequer_fades_to_the_mean_of_its_light() {
    needs_adapter!();
    write_image("chequer.png", 256, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let body = "body.a = { shape.box = [1, 1, 1], material = { texture = 'pictures-chequer.png', tile = 0.7, metallic = 1, roughness = 0 } }";
    let picture = Set::new(&[FURNACE, &camera(0.0), body]).light();
    picture
        .pixels()
        .filter(|([x, y], _)| x.hypot(*y) < 0.45)
        .for_each(|(_, light)| assert_near(light.y, 0.5, 0.02));
}

#[test]
fn the_other_four_textures_do_what_gltf_says() {
    needs_adapter!();
    // Normals that lean up by 30°, and a picture that is rough, no metal and half occluded.
    write_image("leaning.png", 2, |_, _| [128, 191, 238, 255]);
    write_image("packed.png", 2, |_, _| [128, 255, 0, 255]);
    let packed = json!({ "metallicRoughnessTexture": { "index": 1 } });
    let lit = |name: &str, material: Value, light: &str| {
        let square = write_square(name, material, &["leaning.png", "packed.png"]);
        Set::new(&[light, &camera(0.0), &format!("body.a = {{ shape.sphere = 0.1, model.file = {square} }}")])
            .light()
            .at(0.3, 0.3)
    };
    let sun = [BLACK_SKY, "sun = { azimuth = 0, elevation = 60, illuminance = 3.14159 }\n"].concat();
    let leaning =
        lit("leaning", json!({ "pbrMetallicRoughness": packed, "normalTexture": { "index": 0 } }), &sun);
    assert_near(leaning.y, 30f32.to_radians().cos(), 0.03);
    assert_near(
        lit(
            "occluded",
            json!({ "pbrMetallicRoughness": packed, "occlusionTexture": { "index": 1 } }),
            FURNACE,
        )
        .y,
        0.5,
        0.01,
    );
    let glow =
        lit("glowing", json!({ "emissiveFactor": [1, 1, 1], "emissiveTexture": { "index": 1 } }), BLACK_SKY);
    assert_near((glow - linear([128, 255, 0])).length(), 0.0, 0.01);
}

#[test]
fn a_damaged_picture_is_named() {
    needs_adapter!();
    std::fs::write(file("damaged.png"), b"\x89PNG\r\n\x1a\n and no more").unwrap();
    let scene = scene("body.a = { shape.sphere = 1, material.texture = 'pictures-damaged.png' }");
    let refused = renderer(
        scene.appearance(None).unwrap(),
        &scene.compile(Machine::default()).unwrap().frame().unwrap(),
    );
    assert!(matches!(refused, Err(RenderError::Input(text)) if text.contains("damaged.png")));
}
