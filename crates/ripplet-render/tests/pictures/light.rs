//! Surfaces, lights, shadows and fog against their formulas.

use crate::support::*;
use ripplet::Vec3;
use std::f32::consts::PI;

const WHITE_FLOOR: &str = "body.floor = { motion = 'fixed', shape.plane = [0, 1, 0], material = { color = '#ffffff', roughness = 1 } }\n";

#[test]
fn a_white_furnace_gains_no_energy_and_white_loses_none() {
    needs_adapter!();
    let mut balls = String::new();
    for (row, kind) in
        ["metallic = 0", "metallic = 1", "opacity = 0.4", "metallic = 0.5"].into_iter().enumerate()
    {
        for (column, roughness) in [0.0, 0.3, 0.6, 1.0].into_iter().enumerate() {
            let [x, y] = [column, row].map(|place| 0.5 * place as f32 - 0.75);
            balls += &format!(
                "body.b{row}{column} = {{ shape.sphere = 0.17, position = [{x}, {y}, 0], material = {{ color = '#ffffff', roughness = {roughness}, {kind} }} }}\n"
            );
        }
    }
    let mut set = Set::new(&[FURNACE, &camera(0.0), &balls]);
    let picture = set.light();
    assert!(set.renderer.stats().triangles > 16 * 1000);
    for ([x, y], light) in picture.pixels() {
        assert!(light.max_element() < 1.005, "{light:?} at {x} {y}");
        // Half a metal is no real material, and darkens.
        assert!(light.min_element() > 0.97 || y > 0.5, "{light:?} at {x} {y}");
    }
    assert!(picture.at(0.25, 0.75).x < 0.9);
}

#[test]
fn black_paint_mirrors_four_percent_head_on() {
    needs_adapter!();
    let ball = "body.a = { shape.sphere = 0.9, material = { color = '#000000', roughness = 0 } }";
    let picture = Set::new(&[FURNACE, &camera(0.0), ball]).light();
    assert_near(picture.at(0.0, 0.0).y, 0.04, 0.002);
    // Schlick's curve, where the sine is 0.927.
    assert_near(
        picture.at(0.835, 0.0).y,
        0.04 + 0.96 * (1.0 - (1.0 - (0.84375f32 / 0.9).powi(2)).sqrt()).powi(5),
        0.03,
    );
}

#[test]
fn a_highlight_has_the_peak_and_the_width_of_ggx() {
    needs_adapter!();
    let ball = "sun = { azimuth = 0, elevation = 0, illuminance = 1, size = 0 }
        body.a = { shape.sphere = 1, material = { color = '#ffffff', metallic = 1, roughness = 0.5 } }";
    let picture = Set::new(&[BLACK_SKY, &camera(0.0), ball]).light();
    for ([x, y], light) in picture.pixels().filter(|([x, y], _)| x.hypot(*y) < 0.6) {
        // With the sun behind the eye, the half vector is the view. Walter et al. (2007) give D and Λ by its tangent.
        let (squared, width) = (1.0 - x * x - y * y, 0.5f32.powi(4));
        let tangent = (1.0 - squared) / squared;
        let density = width / (PI * (squared * (width + tangent)).powi(2));
        let once = density / (1.0 + width * tangent).sqrt() / (4.0 * squared.sqrt());
        // What bounces again adds up to a tenth of the light, as if matt.
        assert!((0.9 * once..1.1 * once + 0.12 / PI).contains(&light.y), "{} for {once} at {x} {y}", light.y);
    }
}

#[test]
fn a_shadow_falls_where_geometry_puts_it() {
    needs_adapter!();
    let sun = "sun = { azimuth = 60, elevation = 40, illuminance = 1000, size = 0 }\n";
    let plate = "body.plate = { shape.box = [0.5, 0.002, 0.3], position = [0.55, 0.8, 0.6], color = '#ffffff', material.roughness = 1 }";
    let mut set = Set::new(&[BLACK_SKY, sun, &camera(90.0), WHITE_FLOOR, plate]);
    set.shot.samples = 2;
    let picture = set.light();
    let lit = picture.at(-0.9, -0.9).y;
    // Lambert's law. The gloss takes a little, and sends it elsewhere.
    assert_near(lit, 1000.0 * 40f32.to_radians().sin() / PI, 0.03 * lit);
    let (area, [x, y]) =
        picture.moments(|light| (1.0 - light.y / lit).max(0.0) * f32::from(light.y < 0.95 * lit));
    let reach = 0.8 / 40f32.to_radians().tan();
    assert_near(x, 0.55 - reach * 60f32.to_radians().sin(), 0.01);
    assert_near(-y, 0.6 - reach * 60f32.to_radians().cos(), 0.01);
    assert_near(area, 0.5 * 0.3, 0.008);
}

#[test]
fn a_penumbra_is_as_wide_as_the_sun_looks() {
    needs_adapter!();
    let widths = [1.0, 2.0].map(|height: f32| {
        let sun = "sun = { azimuth = 0, elevation = 45, size = 3 }\n";
        let plate = format!(
            "body.plate = {{ shape.box = [6, 0.002, 2], position = [3, {height}, {}] }}",
            height + 0.5
        );
        let mut set = Set::new(&[BLACK_SKY, sun, &camera(90.0), WHITE_FLOOR, &plate]);
        set.shot.samples = 4;
        let picture = set.light();
        let lit = picture.at(-0.9, 0.0).y;
        // Over the edge of a disc, the integral of s·(1 - s) is 0.1441 of its width.
        let partial = picture
            .pixels()
            .filter(|([_, y], _)| y.abs() < 0.25)
            .map(|(_, light)| light.y / lit * (1.0 - light.y / lit).max(0.0));
        partial.sum::<f32>() * 4.0 / picture.0.len() as f32 / 0.5 / 0.1441
    });
    assert_near(widths[0], 2f32.sqrt() * 3f32.to_radians(), 0.015);
    assert_near(widths[1], 2.0 * 2f32.sqrt() * 3f32.to_radians(), 0.025);
}

#[test]
fn shadows_are_whole_in_every_cascade() {
    needs_adapter!();
    let scene = "sun = { azimuth = 90, elevation = 45, size = 0 }
        camera.main = { azimuth = 0, elevation = 20, field_of_view = 50, target = [0, 0, 0], distance = 6 }
        body.beam = { shape.box = [1.6, 0.1, 60], position = [8, 8, -22] }\n";
    let picture = Set::new(&[BLACK_SKY, scene, WHITE_FLOOR]).light();
    // From 3 m ahead of the camera to 30 m.
    for y in (-95..60).map(|step| step as f32 / 100.0) {
        assert!(picture.at(0.0, y).y < 0.02 * picture.at(0.9, y).y, "at {y}");
    }
}

#[test]
fn the_sun_shines_through_cloth_from_either_side() {
    needs_adapter!();
    let cloth = "cloth.a = { grid = { size = [1, 1], cells = [2, 2] }, color = '#ffffff', material.roughness = 1, rotation = { axis = [1, 0, 0], degrees = TURN } }";
    let [front, back, through] = [(0, "90"), (0, "-90"), (180, "90")].map(|(azimuth, turn)| {
        let sun = format!("sun = {{ azimuth = {azimuth}, elevation = 0, illuminance = 3.14159 }}\n");
        Set::new(&[BLACK_SKY, &sun, &camera(0.0), &cloth.replace("TURN", turn)]).light().at(0.1, 0.2).y
    });
    assert_near(front, back, 0.005);
    assert!(through > 0.1 && through < front, "{through}");
    assert_near(front + through, 1.0, 0.02);
}

#[test]
fn lamps_add_up_by_the_inverse_square_whatever_their_clusters() {
    needs_adapter!();
    let places: Vec<Vec3> = (0..70)
        .map(|index| {
            [(index % 10) as f32 * 0.7 - 3.0, 0.1 + 0.004 * index as f32, (index / 10) as f32 * 0.7 - 2.0]
                .into()
        })
        .collect();
    let lamps = places
        .iter()
        .enumerate()
        .map(|(index, at)| format!("light.l{index} = {{ position = {:?}, flux = 100 }}\n", at.to_array()));
    let picture = Set::new(&[BLACK_SKY, &camera(90.0), WHITE_FLOOR, &lamps.collect::<String>()]).light();
    for ([x, y], light) in picture.pixels() {
        let cosines = places.iter().map(|&lamp| lamp.y / (lamp - Vec3::from([x, 0.0, -y])).length().powi(3));
        let expected = cosines.sum::<f32>() * 100.0 / (4.0 * PI) / PI;
        assert_near(light.y, expected, 0.05 * expected);
    }
}

#[test]
fn a_panorama_lights_from_where_it_is_bright() {
    needs_adapter!();
    // Its right half, which is towards +x, has all the light.
    let half = image::Rgb32FImage::from_fn(64, 32, |x, _| [f32::from(x >= 32) * 7.0; 3].into());
    half.save(file("half.hdr")).unwrap();
    let balls = "body.matt = { shape.sphere = 0.45, position = [0, 0.5, 0], material = { color = '#ffffff', roughness = 1 } }
        body.mirror = { shape.sphere = 0.45, position = [0, -0.5, 0], material = { color = '#ffffff', roughness = 0, metallic = 1 } }";
    for (rotation, side) in [(0, 1.0), (180, -1.0)] {
        let sky =
            format!("sky = {{ picture = 'pictures-half.hdr', luminance = 0.5, rotation = {rotation} }}\n");
        let picture = Set::new(&[&sky, &camera(0.0), balls]).light();
        // A surface sees (1 + cos θ)/2 of a half space.
        for ([x, _], light) in picture.pixels().filter(|([x, y], _)| x.hypot(y - 0.5) < 0.4) {
            assert_near(light.y, 0.5 + 0.5 * side * x / 0.45, 0.03);
        }
        assert_near(picture.at(0.2 * side, -0.5).y, 1.0, 0.02);
        assert_near(picture.at(-0.2 * side, -0.5).y, 0.0, 0.02);
    }
}

#[test]
fn the_air_makes_the_sky_blue_and_a_low_sun_red() {
    needs_adapter!();
    let wall = "body.wall = { shape.box = [1, 1, 0.1], material = { color = '#ffffff', roughness = 1 } }";
    let mut set = Set::new(&[
        "sun = { azimuth = 0, elevation = 3 }\nsky = { clouds = 0, haze = 1 }\n",
        &camera(0.0),
        wall,
    ]);
    let lit = set.light().at(0.0, 0.0);
    assert!(lit.x > 1.2 * lit.y && lit.y > 1.2 * lit.z, "{lit:?}");
    let skies = [(0.0, -85.0), (180.0, -12.0), (90.0, -12.0)].map(|angles| {
        (set.shot.azimuth, set.shot.elevation) = angles;
        set.light().at(0.0, 0.0)
    });
    assert!(skies[0].z > 1.5 * skies[0].x, "{skies:?}");
    // Both kinds of scattering favour the sun's own direction.
    assert!(skies[1].x > 2.0 * skies[2].x, "{skies:?}");
}

#[test]
fn fog_leaves_what_its_depth_allows() {
    needs_adapter!();
    let sky =
        "sky = { color = '#ffffff', luminance = 1, floor = false, fog = { visibility = 6, height = 2 } }\n";
    let mut clear =
        Set::new(&[FURNACE, &camera(90.0), "body.a = { shape.box = [1, 2, 1], color = '#000000' }"]);
    let foggy =
        Set::new(&[sky, &camera(90.0), "body.a = { shape.box = [1, 2, 1], color = '#000000' }"]).light();
    // Straight down to y = 1, the depth is ρ·H·exp(-1/H).
    let left = (0.05f32.ln() / 6.0 * 2.0 * (-0.5f32).exp()).exp();
    assert_near(1.0 - foggy.at(0.0, 0.0).y, left * (1.0 - clear.light().at(0.0, 0.0).y), 0.005);
}

#[test]
fn a_corner_sees_less_sky_and_open_ground_all_of_it() {
    needs_adapter!();
    let wall = "body.wall = { shape.box = [4, 1, 0.2], position = [0, 0.5, -0.1], color = '#ffffff' }";
    let picture = Set::new(&[FURNACE, &camera(45.0), WHITE_FLOOR, wall]).light();
    assert_near(picture.at(0.0, -0.8).y, 1.0, 0.01);
    // At the wall itself it would be a half.
    assert_near(picture.at(0.0, -0.01).y, 0.65, 0.15);
}

#[test]
fn clear_things_are_blended_from_back_to_front() {
    needs_adapter!();
    let pane = |name: &str, color: &str, z: f32| {
        format!(
            "body.{name} = {{ shape.box = [1, 1, 0.01], position = [0, 0, {z}], material = {{ color = '{color}', opacity = 0.5, glow = 1 }} }}\n"
        )
    };
    for (red_z, is_red_nearer) in [(2.0, true), (-2.0, false)] {
        let light =
            Set::new(&[BLACK_SKY, &camera(0.0), &pane("a", "#ff0000", red_z), &pane("b", "#00ff00", 0.0)])
                .light()
                .at(0.0, 0.0);
        // Each of a pane's two faces lets through a half, less the 4% that it mirrors.
        assert_near(
            if is_red_nearer { light.y / light.x } else { light.x / light.y },
            (0.5f32 * 0.96).powi(2),
            0.01,
        );
    }
}
