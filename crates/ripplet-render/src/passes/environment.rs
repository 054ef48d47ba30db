//! The sun, the light from all around, and the exposure that suits them. It is made once.
//!
//! Diffuse light is nine spherical harmonics (Ramamoorthi and Hanrahan 2001), and reflections are Karis's split sum (2013).

use super::air::Air;
use super::{LIGHT, grounds};
use crate::content::{Pixels, decode, halves};
use crate::error::Result;
use crate::framing::diagonal;
use crate::gpu::{Graph, Job, Slot};
use crate::view::{Basis, corners};
use ripplet::{Aabb, Vec3, vec3};
use ripplet_scene::{Appearance, Sky, linear};
use std::f32::consts::{PI, TAU};

const AIR_SIZE: [u32; 2] = [256, 128];
/// The share of the lamps' light that the night sends back, so that metal has something to mirror.
const LAMP_GLOW: f32 = 0.04;
/// The panoramas for rough reflections, at even steps of roughness up to one.
const BLURS: u32 = 5;

ripplet_compute::layout! {
    struct Daylight {
        /// Their sum with the polynomials of a normal is the light of a white surface.
        harmonics: [Vec3; 9],
        sun: Vec3,
        /// As a tangent.
        sun_radius: f32,
        sunlight: Vec3,
        /// Of the panorama about y.
        turns: f32,
    }
}

ripplet_compute::shader!("environment.wgsl", constants[BLURS], layouts[Daylight]);

pub(crate) fn luminance(color: Vec3) -> f32 {
    color.dot(vec3(0.2126, 0.7152, 0.0722))
}

/// The direction of each pixel of a panorama, whose middle is along -z, and the solid angle that it covers.
fn directions([width, height]: [u32; 2], turns: f32) -> impl Iterator<Item = (Vec3, f32)> {
    (0..height).flat_map(move |row| {
        let [top, middle, bottom] = [0.0, 0.5, 1.0].map(|part| PI * (row as f32 + part) / height as f32);
        (0..width).map(move |column| {
            let (sin, cos) = (TAU * ((column as f32 + 0.5) / width as f32 - 0.5 - turns)).sin_cos();
            (
                vec3(sin * middle.sin(), middle.cos(), -cos * middle.sin()),
                (top.cos() - bottom.cos()) * TAU / width as f32,
            )
        })
    })
}

fn polynomials(Vec3 { x, y, z }: Vec3) -> [f32; 9] {
    [1.0, x, y, z, x * y, y * z, x * z, 3.0 * y * y - 1.0, x * x - z * z]
}

fn color_of([red, green, blue, _]: [f32; 4]) -> Vec3 {
    vec3(red, green, blue)
}

fn harmonics(panorama: &Pixels, turns: f32) -> [Vec3; 9] {
    // The square of each harmonic's constant, times what the cosine keeps of its band: 1, 2/3 and 1/4.
    let weights =
        [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375].map(|weight: f32| weight / (4.0 * PI));
    let mut sums = [Vec3::ZERO; 9];
    for ((direction, angle), &value) in directions(panorama.size, turns).zip(&panorama.values) {
        let terms = polynomials(direction);
        sums =
            std::array::from_fn(|term| sums[term] + color_of(value) * (terms[term] * weights[term] * angle));
    }
    sums
}

fn even(light: Vec3) -> Pixels {
    Pixels { size: [1, 1], values: vec![[light.x, light.y, light.z, 1.0]] }
}

/// With the sunlight that gets through. Under the horizon is a ground like the usual floor, which fades into the haze.
fn air_panorama(air: &Air, illuminance: Vec3, lamplight: Vec3) -> (Pixels, Vec3) {
    let mut skies = Vec::<(f32, f32, Vec3)>::new();
    for (direction, angle) in directions(AIR_SIZE, 0.0) {
        let sky = if direction.y > 0.0 {
            air.luminance(direction).scale(illuminance)
        } else {
            skies[skies.len() - AIR_SIZE[0] as usize].2
        };
        skies.push((direction.y, angle, sky));
    }
    let sunlight = air.transmittance().scale(illuminance);
    let from_sky: Vec3 = skies.iter().map(|&(up, angle, light)| light * (up.max(0.0) * angle)).sum();
    let ground = (from_sky + lamplight + sunlight * air.sun.y.max(0.0)).scale(linear(grounds::COLOR)) / PI;
    let values = skies.into_iter().map(|(up, _, sky)| {
        ground + (sky + lamplight * (LAMP_GLOW / PI) - ground) * (up.min(0.0) * 20.0).exp()
    });
    (
        Pixels { size: AIR_SIZE, values: values.map(|light| [light.x, light.y, light.z, 1.0]).collect() },
        sunlight,
    )
}

/// Roughly, the mean illuminance from the lamps on the stage's surfaces that face one way.
fn lamplight(appearance: &Appearance, stage: Aabb, normal: Vec3) -> Vec3 {
    let (places, nearest) =
        (corners(stage).map(|corner| (corner + stage.center()) * 0.5), 0.25 * diagonal(stage));
    let lamps =
        appearance.lamps.iter().flat_map(|lamp| places.map(|place| (lamp.position - place, lamp.intensity)));
    lamps
        .map(|(to, light)| {
            light * (to.normalize_or_zero().dot(normal).max(0.2) / to.length().max(nearest).powi(2))
        })
        .sum::<Vec3>()
        / 8.0
}

/// One over the luminance of white, where the most light falls on what the camera sees of the stage.
fn meter(appearance: &Appearance, daylight: &Daylight, stage: Aabb) -> f32 {
    let camera = &appearance.camera;
    let white = |normal: Vec3| {
        let sky: Vec3 =
            polynomials(normal).into_iter().zip(daylight.harmonics).map(|(term, light)| light * term).sum();
        luminance(
            sky + (daylight.sunlight * daylight.sun.dot(normal).max(0.0)
                + lamplight(appearance, stage, normal))
                / PI,
        )
    };
    let brightest = white(Vec3::Y).max(white(-Basis::from_angles(camera.azimuth, camera.elevation).ahead()));
    camera.exposure.exp2() / if brightest > 1e-12 { brightest } else { 1.0 }
}

/// Returns the exposure, which takes cd/m² to the units of the passes.
pub(crate) fn prepare(graph: &mut Graph, appearance: &Appearance, stage: Aabb) -> Result<f32> {
    let (sun, above, size) =
        appearance.sun.map_or((Vec3::Y, Vec3::ZERO, 0.0), |sun| (sun.direction, sun.illuminance, sun.size));
    let ((panorama, sunlight), turns) = match &appearance.sky {
        &Sky::Air { haze, clouds } => {
            (air_panorama(&Air { sun, haze, clouds }, above, lamplight(appearance, stage, Vec3::Y)), 0.0)
        }
        Sky::Picture { image, rotation, .. } => ((decode(image, true)?, above), rotation / 360.0 % 1.0),
        Sky::Even(light) => ((even(*light), above), 0.0),
        _ => ((even(Vec3::ZERO), above), 0.0),
    };
    let levels = panorama.levels(graph.resources.device.limits().max_texture_dimension_2d);
    let mut sums = harmonics(&resampled(&levels), turns);
    let scale = match appearance.sky {
        Sky::Picture { luminance: wanted, .. } => wanted / luminance(sums[0]).max(1e-20),
        _ => 1.0,
    };
    sums = sums.map(|sum| sum * scale);
    let daylight =
        Daylight { harmonics: sums, sun, sun_radius: (0.5 * size.to_radians()).tan(), sunlight, turns };
    let exposure = meter(appearance, &daylight, stage);
    let exposed =
        Daylight { harmonics: sums.map(|sum| sum * exposure), sunlight: sunlight * exposure, ..daylight };

    let resources = &mut graph.resources;
    resources.write("daylight", &[exposed]);
    let bytes =
        |level: &Pixels| halves(level.values.as_flattened().iter().map(|light| light * scale * exposure));
    let [width, height] = levels[0].size;
    resources.adopt(
        "panorama",
        resources.picture(LIGHT, [width, height, 1], &levels.iter().map(bytes).collect::<Vec<_>>()),
    );
    resources.layered_target("blurred_panoramas", LIGHT, [128, 64, BLURS], 1);
    resources.target("lobes", LIGHT, [64, 32]);
    for blur in 0..BLURS {
        let roughness = (blur + 1) as f32 / BLURS as f32;
        graph.add(
            Job::screen("blur_panorama").given(&[roughness]).to([Slot::layer("blurred_panoramas", blur)]),
        );
    }
    graph.add(Job::screen("integrate_lobe").to(["lobes"]));
    graph.run(&["blurred_panoramas", "lobes"]).map(|_| exposure)
}

/// At a size that is fine enough to integrate over, whatever its own.
fn resampled(levels: &[Pixels]) -> Pixels {
    let level = levels.iter().find(|level| level.size.iter().all(|&side| side <= 256)).unwrap_or(&levels[0]);
    let repeats = level.size.map(|side| 128u32.div_ceil(side));
    let size = [0, 1].map(|axis| level.size[axis] * repeats[axis]);
    let value = |index: u32| {
        level.values[(index / size[0] / repeats[1] * level.size[0] + index % size[0] / repeats[0]) as usize]
    };
    Pixels { size, values: (0..size[0] * size[1]).map(value).collect() }
}
