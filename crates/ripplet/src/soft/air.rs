//! The air, and its drag and lift on cloth and ropes.

use super::vertices::Part;
use crate::error::Check;
use crate::{Error, Vec3, World, vec3};
use ripplet_compute::Real;
use serde::{Deserialize, Serialize};

ripplet_compute::shader!("air.wgsl", constants [SKIN_FRICTION, CYLINDER_DRAG, AIR_VISCOSITY, EDDIES], layouts [Wind]);

/// The drag coefficient of a flow along a surface.
const SKIN_FRICTION: f32 = 0.02;
/// That of a flow across a cylinder.
const CYLINDER_DRAG: f32 = 1.1;
/// In Pa s.
const AIR_VISCOSITY: f32 = 1.8e-5;

/// Waves per metre along each axis. No two are in a simple ratio, so the pattern does not repeat.
const EDDIES: [Vec3; 6] = [
    vec3(0.31, 0.53, 0.41),
    vec3(0.83, -0.29, 0.67),
    vec3(-0.47, 0.37, 0.73),
    vec3(1.13, 0.79, -0.97),
    vec3(0.23, -0.61, -0.19),
    vec3(-1.07, 0.43, -1.27),
];

#[cfg(feature = "gpu")]
ripplet_compute::layout! {
    /// The air at one moment. With no density, there is none.
    #[derive(Default)]
    pub(super) struct Wind { velocity: Vec3, density: f32, phases: [f32; 6], strength: f32 }
}

/// The air round cloth and ropes, for [`World::set_air`]. Other things do not feel it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Air {
    wind: Vec3,
    density: f32,
    gusts: f32,
}

impl Air {
    /// Air at sea level that moves at `wind`, in m/s.
    pub fn new(wind: impl Into<Vec3>) -> Self {
        Self { wind: wind.into(), density: 1.225, gusts: 0.0 }
    }

    /// In kg/m³, 1.225 by default.
    pub fn density(self, density: f32) -> Self {
        Self { density, ..self }
    }

    /// Eddies about a metre across that drift with the wind, as a share of its speed. None by default.
    pub fn gusts(self, gusts: f32) -> Self {
        Self { gusts, ..self }
    }

    pub(super) fn is_gusty(&self) -> bool {
        self.gusts > 0.0 && self.wind != Vec3::ZERO
    }

    /// The phase of each eddy, and their speed.
    fn gusts_at(self, time: f64) -> ([f32; 6], f32) {
        (
            EDDIES.map(|eddy| (f64::from(eddy.dot(self.wind)) * time).fract() as f32),
            self.gusts * self.wind.length(),
        )
    }

    #[cfg(feature = "gpu")]
    pub(super) fn at(self, time: f64) -> Wind {
        let (phases, strength) = self.gusts_at(time);
        Wind { velocity: self.wind, density: self.density, phases, strength }
    }

    /// The wind at `time`, as a function of the place.
    fn flow(self, time: f64) -> impl Fn(Vec3) -> Vec3 {
        let (phases, strength) = self.gusts_at(time);
        move |point| {
            // Two arcs of a parabola stand in for a sine.
            let wave = |eddy: usize| {
                let along = 2.0 * (EDDIES[eddy].dot(point) - phases[eddy]).rem_euclid(1.0) - 1.0;
                4.0 * along * (1.0 - along.abs())
            };
            let gust = || Vec3::from([0, 2, 4].map(|eddy| wave(eddy) + wave(eddy + 1)));
            if strength > 0.0 { self.wind + gust() * strength } else { self.wind }
        }
    }

    /// A plate whose normal is at the angle α to a flow of dynamic pressure q feels q·C_d·cos²α along the flow,
    /// and q·C_l·cos α·sin α across it. With equal coefficients that is a push along the normal.
    pub(super) fn blow_on_cloth(
        self,
        part: &mut Part<'_>,
        areas: impl Iterator<Item = Vec3>,
        [drag, lift]: [f32; 2],
        time: f64,
        h: f32,
    ) {
        let flow = self.flow(time);
        for (vertex, area) in areas.enumerate() {
            let (velocity, size) = (part.velocities[vertex], area.length());
            let relative = flow(part.positions[vertex].xyz()) - velocity.xyz();
            let (speed, normal) = (relative.length(), area * size.inverse_or_zero());
            let (rate, facing) = (0.5 * self.density * size * speed * h, relative.dot(normal));
            let cosine = facing.abs() * speed.inverse_or_zero();
            let force =
                relative * ((drag - lift) * cosine * cosine + SKIN_FRICTION) + normal * (lift * facing);
            // Light cloth in a gale takes the wind's speed within a substep, and no more.
            let overshoot = rate * (drag.at_least(lift) + SKIN_FRICTION) * velocity.w();
            part.push(vertex, force * (rate / overshoot.at_least(1.0)));
        }
    }

    pub(super) fn blow_on_rope(self, part: &mut Part<'_>, radius: f32, time: f64, h: f32) {
        let flow = self.flow(time);
        for segment in 1..part.positions.len() {
            let half = (part.positions[segment].xyz() - part.positions[segment - 1].xyz()) * 0.5;
            for vertex in [segment - 1, segment] {
                let velocity = part.velocities[vertex];
                let relative = flow(part.positions[vertex].xyz()) - velocity.xyz();
                part.push(
                    vertex,
                    rope_drag(relative, half, radius, [self.density, AIR_VISCOSITY], velocity.w(), h),
                );
            }
        }
    }
}

/// The impulse in `h` seconds on a piece of rope that spans `piece`, in a fluid that passes it at `relative`.
/// A unit impulse changes that velocity by `response`, and the drag at most stops it.
pub(crate) fn rope_drag(
    relative: Vec3,
    piece: Vec3,
    radius: f32,
    [density, viscosity]: [f32; 2],
    response: f32,
    h: f32,
) -> Vec3 {
    let (length, tangent) = (piece.length(), piece.normalize_or_zero());
    let along = tangent * tangent.dot(relative);
    let resist = |flow: Vec3, coefficient: f32, viscous: f32| {
        let rate = (density * radius * coefficient * flow.length() + viscous * viscosity) * length * h;
        flow * (rate / (rate * response).at_least(1.0))
    };
    // Slender-body theory: 4πμ and 2πμ for each length, over a logarithm of about three.
    resist(relative - along, CYLINDER_DRAG, 4.0) + resist(along, std::f32::consts::PI * SKIN_FRICTION, 2.0)
}

impl Air {
    pub(crate) fn check(self) -> Result<(), Error> {
        const CHECK: Check = Check("air");
        CHECK.vector("wind", self.wind, 1e3)?;
        CHECK.within("density", self.density, 0.0..=1e4)?;
        CHECK.within("gusts", self.gusts, 0.0..=1.0).map(drop)
    }
}

impl World {
    /// The air, if there is any.
    pub fn air(&self) -> Option<Air> {
        self.state.air
    }

    /// Sets the air, and wakes the deformables if that changes it. A new world has none.
    pub fn set_air(&mut self, air: impl Into<Option<Air>>) -> Result<(), Error> {
        let air = air.into();
        air.map(Air::check).transpose()?;
        if std::mem::replace(&mut self.state.air, air) != air {
            self.state.wake_deformables(|_| true);
        }
        Ok(())
    }
}
