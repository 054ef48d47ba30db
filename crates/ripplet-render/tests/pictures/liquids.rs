//! Liquid against the laws of Beer, Snell and Fresnel, and its particles against their legend.

use crate::support::*;
use ripplet::Vec3;
use ripplet_scene::linear;

const GLOWING_FLOOR: &str = "body.floor = { motion = 'fixed', shape.plane = [0, 1, 0], material = { color = '#ffffff', glow = 1 } }\n";
const SPACING: f32 = 0.05;

fn pool(depth: f32, keys: &str) -> String {
    format!(
        "fluid.a = {{ spacing = {SPACING}, fill = [{{ shape.box = [1.2, {depth}, 1.2], position = [0, {}, 0] }}], {keys} }}\n",
        depth / 2.0
    )
}

/// What water reflects head on.
fn reflectance() -> f32 {
    (0.33f32 / 2.33).powi(2)
}

#[test]
fn absorption_follows_depth() {
    needs_adapter!();
    let keys = "color = '#80c0e0', look = { clarity = 0.5, cloudiness = 0 }";
    for depth in [0.25, 0.5, 1.0] {
        let picture = Set::new(&[BLACK_SKY, &camera(90.0), GLOWING_FLOOR, &pool(depth, keys)]).light();
        for (left, tint) in
            picture.at(0.0, 0.0).to_array().into_iter().zip(linear([0x80, 0xc0, 0xe0]).to_array())
        {
            let crossed = 0.5 * (left / picture.at(0.9, 0.9).y / (1.0 - reflectance())).ln() / tint.ln();
            assert_near(crossed, depth, 0.5 * SPACING);
        }
    }
}

#[test]
fn each_liquid_absorbs_over_its_own_depth() {
    needs_adapter!();
    let layer = |name: &str, color: &str, [depth, middle]: [f32; 2]| {
        let fill = format!("fill = [{{ shape.box = [1, {depth}, 1], position = [0, {middle}, 0] }}]");
        format!(
            "fluid.{name} = {{ spacing = {SPACING}, {fill}, color = '{color}', look = {{ clarity = 0.4, cloudiness = 0 }} }}\n"
        )
    };
    let picture = Set::new(&[
        BLACK_SKY,
        &camera(90.0),
        GLOWING_FLOOR,
        &layer("a", "#bcffff", [0.6, 0.3]),
        &layer("b", "#ffffbc", [0.2, 0.7]),
    ])
    .light();
    let middle: Vec<Vec3> =
        picture.pixels().filter(|([x, y], _)| x.hypot(*y) < 0.2).map(|(_, light)| light).collect();
    let mean = middle.into_iter().sum::<Vec3>();
    assert_near(mean.x / mean.y, 0.5f32.powf(0.6 / 0.4), 0.02);
    assert_near(mean.z / mean.y, 0.5f32.powf(0.2 / 0.4), 0.03);
}

#[test]
fn a_sunken_mark_is_seen_where_snell_puts_it() {
    needs_adapter!();
    let mark = "body.mark = { motion = 'fixed', shape.box = [0.3, 0.002, 0.12], position = [0, 0, -0.1], material = { color = '#ffffff', glow = 1 } }\n";
    let floor = "body.floor = { motion = 'fixed', shape.plane = [0, 1, 0], color = '#000000' }\n";
    let mut set = Set::new(&[
        BLACK_SKY,
        &camera(45.0),
        floor,
        mark,
        &pool(0.5, "color = '#ffffff', look.cloudiness = 0"),
    ]);
    set.shot.samples = 2;
    // The lower half has a second image, through the side.
    let mut picture = set.light();
    let half = picture.0.len() / 2;
    picture.0[half..].fill(Vec3::ZERO);
    let (_, [_, y]) = picture.moments(|light| light.y);
    // The ray enters at z = -0.1 + 0.5·tan r, and a point is seen at (y - z)·cos 45°.
    let (sine, bent) = (45f32.to_radians().sin(), (45f32.to_radians().sin() / 1.33).asin());
    assert_near(y, (0.5 + 0.1 - 0.5 * bent.tan()) * sine, 0.015);
}

#[test]
fn the_surface_mirrors_as_fresnel_says() {
    needs_adapter!();
    let ink = pool(0.3, "color = '#000000', look = { clarity = 0.01, cloudiness = 0 }");
    // For an index of 1.33, at 0°, 60° and 75° from the normal.
    for (elevation, expected) in [(90.0f32, reflectance()), (30.0, 0.0591), (15.0, 0.2112)] {
        let light = Set::new(&[FURNACE, &camera(elevation), &ink])
            .light()
            .at(0.0, 0.3 * elevation.to_radians().cos());
        assert_near(light.y, expected, 0.05 * expected);
    }
}

#[test]
fn clear_liquid_gains_no_energy_in_a_white_furnace() {
    needs_adapter!();
    let drop = "fluid.a = { spacing = 0.05, fill = [{ shape.sphere = 0.5 }], color = '#ffffff', look.cloudiness = 0.3 }\n";
    let mut set = Set::new(&[
        FURNACE,
        &camera(20.0),
        drop,
        "body.pebble = { shape.sphere = 0.001, position = [9, 0, 0] }",
    ]);
    set.light().0.iter().for_each(|light| assert_near(light.y, 1.0, 0.01));
}

#[test]
fn liquid_fills_its_tank_to_the_corners_and_tints_its_shadow() {
    needs_adapter!();
    let tank = "body.tank = { motion = 'fixed', shape = { box = [1.2, 1, 1.2], hollow = true }, position = [0, 0.5, 0], material.opacity = 0 }\n";
    let water = pool(0.5, "color = '#80ffff', look = { clarity = 0.5, cloudiness = 0 }");
    let mut set = Set::new(&[FURNACE, &camera(0.0), tank, &water]);
    set.shot.samples = 2;
    assert_near(set.light().moments(|light| f32::from(light.x < 0.5)).0, 1.2 * 0.5, 0.025);

    let floor = GLOWING_FLOOR.replace("glow = 1", "roughness = 1");
    let picture = Set::new(&[
        BLACK_SKY,
        "sun = { azimuth = 90, elevation = 45 }\n",
        &camera(90.0),
        &floor,
        tank,
        &water,
    ])
    .light();
    // A quarter of a metre from the tank, the sun has crossed the upper half of the water's depth at 45°.
    let shaded = picture.at(-0.85, 0.0);
    assert_near(shaded.x / shaded.y, linear([0x80; 3]).x.powf(0.25 * 2f32.sqrt() / 0.5), 0.04);
}

#[test]
fn particles_take_the_colours_of_their_legend() {
    needs_adapter!();
    let fills = "fill = [{ shape.box = [0.4, 0.4, 0.4], position = [-0.5, -0.5, 0] }, { shape.box = [0.4, 0.4, 0.4], position = [0.5, -0.5, 0], velocity = [0, 0, 2] }]";
    let hue = |light: Vec3| light / (light.x + light.y + light.z);
    let [dark, bright] = [[68, 1, 84], [253, 231, 37]].map(|color| hue(linear(color)));
    for quantity in ["speed", "pressure"] {
        let fluid = format!(
            "fluid.a = {{ spacing = 0.1, {fills}, look = {{ color_by = '{quantity}', color_range = [0, 2] }} }}"
        );
        let mut set = Set::new(&[BLACK_SKY, &camera(0.0), &fluid]);
        let liquid = &mut set.frame.liquids[0];
        liquid.pressures = liquid.positions.iter().map(|at| 2.0 * f32::from(at.x < 0.0)).collect();
        let (picture, side) = (set.light(), if quantity == "speed" { 1.0 } else { -1.0 });
        assert_near((hue(picture.at(0.45 * side, -0.45)) - bright).length(), 0.0, 0.02);
        assert_near((hue(picture.at(-0.45 * side, -0.45)) - dark).length(), 0.0, 0.02);
        // Each block shows 16 discs, as wide as the spacing.
        set.shot.samples = 4;
        assert_near(
            set.light().moments(|light| f32::from(light.x > 0.0)).0,
            32.0 * std::f32::consts::PI * 0.05 * 0.05,
            0.02,
        );

        set.shot.size = [300, 300];
        let colors = set.colors();
        let has = |wanted: [u8; 3]| {
            colors.0[..300 * 60].iter().any(|color| (0..3).all(|part| color[part].abs_diff(wanted[part]) < 8))
        };
        assert!(has([68, 1, 84]) && has([33, 145, 140]) && has([253, 231, 37]));
        assert!(
            colors.0[..300 * 60].iter().filter(|color| color.iter().all(|&part| part > 150)).count() > 50,
            "its text"
        );
    }
}

#[test]
fn density_is_that_at_rest_within_a_tank_and_less_in_spray() {
    needs_adapter!();
    let tank = "body.tank = { motion = 'fixed', shape = { box = [1.2, 1, 1.2], hollow = true }, position = [0, 0.5, 0], material.opacity = 0 }\n";
    let mut set = Set::new(&[
        BLACK_SKY,
        &camera(0.0),
        tank,
        &pool(0.4, "look = { color_by = 'density', color_range = [500, 1500] }"),
    ]);
    set.frame.liquids[0].positions[0] = [0.0, 0.8, 0.0].into();
    let (picture, hue) = (set.light(), |light: Vec3| light / (light.x + light.y + light.z));
    assert_near((hue(picture.at(0.025, 0.125)) - hue(linear([33, 145, 140]))).length(), 0.0, 0.04);
    assert_near((hue(picture.at(0.0, 0.8)) - hue(linear([68, 1, 84]))).length(), 0.0, 0.02);
}

#[test]
fn ellipsoids_lie_flat_in_a_sheet() {
    needs_adapter!();
    let thickness = |form: &str| {
        let sheet = format!(
            "fluid.a = {{ spacing = 0.2, fill = [{{ shape.box = [1.6, 0.2, 1.6] }}], look = {{ form = '{form}', color_by = 'speed' }} }}"
        );
        let mut set = Set::new(&[BLACK_SKY, &camera(0.0), &sheet]);
        set.shot.samples = 4;
        2.0 * set.light().pixels().filter(|(_, light)| light.x > 0.0).map(|([_, y], _)| y).fold(0.0, f32::max)
    };
    assert_near(thickness("spheres"), 0.2, 0.01);
    assert!((0.05..0.15).contains(&thickness("ellipsoids")));
}
