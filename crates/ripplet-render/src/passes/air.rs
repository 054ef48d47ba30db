//! The light of a clear sky: the sun's, scattered once by air (Rayleigh) and by haze (Mie), as in Nishita et al. (1993).
//! The coefficients are those of Hillaire (2020).

use ripplet::{Vec3, vec3};
use std::f32::consts::PI;

/// In km, as are all lengths here.
const PLANET: f32 = 6360.0;
const ATMOSPHERE: f32 = 6420.0;
const EYE: Vec3 = vec3(0.0, PLANET + 0.05, 0.0);
const RAYLEIGH: Vec3 = vec3(5.8e-3, 13.6e-3, 33.1e-3);
/// Its column is folded into that of the air.
const OZONE: Vec3 = vec3(1.2e-3, 3.5e-3, 0.16e-3);
const MIE: f32 = 4e-3;
const MIE_ABSORPTION: f32 = 0.1;
const MIE_ASYMMETRY: f32 = 0.76;
/// Of air and of haze.
const SCALE_HEIGHTS: [f32; 2] = [8.0, 1.2];
/// Light that has been scattered more than once, or by the ground, is taken as even, at this share of a high sun's.
const SCATTERED_AGAIN: Vec3 = vec3(0.085, 0.12, 0.19);

/// The height of the clouds, and their luminance in a sun of one lux, which is that of a silver lining.
const CLOUD_HEIGHT: f32 = 3.0;
const CLOUD_LIGHT: f32 = 0.8;

pub(super) struct Air {
    pub sun: Vec3,
    pub haze: f32,
    pub clouds: f32,
}

/// Points along a ray out of the air, closer together at its start, each with the air and the haze about it.
fn path(start: Vec3, direction: Vec3, steps: usize) -> impl Iterator<Item = (Vec3, [f32; 2])> {
    let along = start.dot(direction);
    let length =
        (along * along + (ATMOSPHERE - start.length()) * (ATMOSPHERE + start.length())).max(0.0).sqrt()
            - along;
    (0..steps).map(move |step| {
        let [from, to] = [step, step + 1].map(|step| length * (step as f32 / steps as f32).powi(2));
        let point = start + direction * (0.5 * (from + to));
        (
            point,
            SCALE_HEIGHTS.map(|height| (to - from) * ((PLANET - point.length()) / height).min(40.0).exp()),
        )
    })
}

fn decay(depth: Vec3) -> Vec3 {
    depth.to_array().map(|depth| (-depth).exp()).into()
}

fn smooth(share: f32) -> f32 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Value noise, from 0 to 1.
fn noise([x, y]: [f32; 2]) -> f32 {
    let at = |across: f32, down: f32| {
        let bits = ((x.floor() + across) as i32 as u32).wrapping_mul(0x9e37_79b1)
            ^ ((y.floor() + down) as i32 as u32).wrapping_mul(0x85eb_ca77);
        ((bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / 16_777_216.0
    };
    let [top, bottom] =
        [0.0, 1.0].map(|down| at(0.0, down) + (at(1.0, down) - at(0.0, down)) * smooth(x - x.floor()));
    top + (bottom - top) * smooth(y - y.floor())
}

impl Air {
    fn extinction(&self, [air, haze]: [f32; 2]) -> Vec3 {
        (RAYLEIGH + OZONE) * air + Vec3::splat(MIE * (1.0 + MIE_ABSORPTION) * self.haze * haze)
    }

    /// Under the ground the density soars, which makes the planet's shadow.
    fn sunlight_at(&self, point: Vec3) -> Vec3 {
        decay(path(point, self.sun, 8).map(|(_, amounts)| self.extinction(amounts)).sum())
    }

    /// The share of the sun that reaches the ground.
    pub fn transmittance(&self) -> Vec3 {
        self.sunlight_at(EYE)
    }

    /// From a direction above the horizon, for a sun of one lux. The clouds are a level sheet, and hardly more than a pattern
    /// for water and metal to mirror, so they keep away from the horizon, where a camera would see them.
    pub fn luminance(&self, direction: Vec3) -> Vec3 {
        let place = [direction.x, direction.z].map(|across| 1.7 * across / (direction.y + 0.25));
        let thickness: f32 = [(1.0, 0.55), (2.3, 0.3), (5.1, 0.15)]
            .map(|(scale, share)| share * noise(place.map(|at| at * scale + 7.0)))
            .iter()
            .sum();
        let cover = smooth((thickness - 0.85 + 0.7 * self.clouds) / 0.2)
            * (10.0 * self.clouds).min(1.0)
            * smooth((direction.y - 0.12) / 0.25);
        let clear = self.clear_luminance(direction);
        clear + (self.sunlight_at(EYE + Vec3::Y * CLOUD_HEIGHT) * (CLOUD_LIGHT * cover) - clear) * cover
    }

    fn clear_luminance(&self, direction: Vec3) -> Vec3 {
        let (cosine, g) = (direction.dot(self.sun), MIE_ASYMMETRY);
        let even = SCATTERED_AGAIN * ((self.sun.y.max(0.0) + 0.15) / 1.15);
        let rayleigh = even + Vec3::splat(3.0 / (16.0 * PI) * (1.0 + cosine * cosine));
        // Henyey and Greenstein's lobe.
        let mie = even + Vec3::splat((1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cosine).powf(1.5)));
        let (mut light, mut clear) = (Vec3::ZERO, Vec3::splat(1.0));
        for (point, [air, haze]) in path(EYE, direction, 20) {
            let (depth, scattered) = (
                self.extinction([air, haze]),
                RAYLEIGH.scale(rayleigh) * air + mie * (MIE * self.haze * haze),
            );
            // The mean of the transmittance over the step.
            let mean: Vec3 = depth.to_array().map(|depth| -(-depth).exp_m1() / depth.max(1e-20)).into();
            light += scattered.scale(self.sunlight_at(point)).scale(clear).scale(mean);
            clear = clear.scale(decay(depth));
        }
        light
    }
}
