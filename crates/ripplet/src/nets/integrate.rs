//! The five ways to take a step.

use super::{Net, State};
use crate::Vec3;
use ripplet_compute::Real;

/// Conjugate gradients stop when the residual has shrunk by this factor, or after so many iterations.
const TOLERANCE: f64 = 1e-5;
const MOST_ITERATIONS: usize = 1000;

/// How a [`Net`] steps. Below, z is the step times the angular frequency of an undamped spring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Integrator {
    /// First order. Each step multiplies the energy by 1 + z².
    ExplicitEuler,
    /// First order. The energy stays bounded while z < 2.
    SemiImplicitEuler,
    /// Velocity Verlet, of second order. The energy stays bounded while z < 2.
    Verlet,
    /// The classical Runge-Kutta method, of fourth order. The energy decays slowly while z < 2√2.
    RungeKutta4,
    /// First order, and stable for any z. Each step divides the energy by 1 + z².
    ImplicitEuler,
}

fn plus(values: &[Vec3], rates: &[Vec3], factor: f32) -> Vec<Vec3> {
    values.iter().zip(rates).map(|(&value, &rate)| value + rate * factor).collect()
}

impl State {
    fn advanced(&self, velocities: &[Vec3], accelerations: &[Vec3], dt: f32) -> Self {
        Self {
            positions: plus(&self.positions, velocities, dt),
            velocities: plus(&self.velocities, accelerations, dt),
        }
    }

    fn moved_at(&self, velocities: Vec<Vec3>, dt: f32) -> Self {
        Self { positions: plus(&self.positions, &velocities, dt), velocities }
    }
}

impl Net {
    pub(super) fn integrated(&self, dt: f32) -> State {
        let now = &self.state;
        let accelerations = |state: &State| self.accelerations(state, &self.links(state));
        match self.integrator {
            Integrator::ExplicitEuler => now.advanced(&now.velocities, &accelerations(now), dt),
            Integrator::SemiImplicitEuler => now.moved_at(plus(&now.velocities, &accelerations(now), dt), dt),
            Integrator::Verlet => {
                let first = accelerations(now);
                let midway = plus(&now.velocities, &first, 0.5 * dt);
                // Damping sees the velocity predicted for the end, or the order would fall to one.
                let end = now.advanced(&midway, &first, dt);
                State { velocities: plus(&midway, &accelerations(&end), 0.5 * dt), ..end }
            }
            Integrator::RungeKutta4 => {
                let (mut stage, mut end) = (now.clone(), now.clone());
                for (weight, ahead) in [(1.0, 0.5), (2.0, 0.5), (2.0, 1.0), (1.0, 0.0)] {
                    let rates = accelerations(&stage);
                    end = end.advanced(&stage.velocities, &rates, weight * dt / 6.0);
                    stage = now.advanced(&stage.velocities, &rates, ahead * dt);
                }
                end
            }
            Integrator::ImplicitEuler => {
                now.moved_at(plus(&now.velocities, &self.implicit_change(dt), 1.0), dt)
            }
        }
    }

    /// Δv = h M⁻¹ f(x + h (v + Δv), v + Δv), made linear as by Baraff and Witkin (1998). With stiffness K
    /// and damping D, that is (1 + M⁻¹ (h D + h² K)) Δv = h M⁻¹ (f - h K v).
    ///
    /// The matrix is symmetric and positive in the product that is weighted by mass, so conjugate gradients
    /// use that. A pin has M⁻¹ = 0, and stays zero in every vector.
    fn implicit_change(&self, dt: f32) -> Vec<Vec3> {
        let (links, weights) = (self.links(&self.state), &self.inverse_masses);
        // M⁻¹ (h K + share D) times velocities.
        let resisted = |velocities: &[Vec3], share: f32| {
            let mut sums = vec![Vec3::ZERO; weights.len()];
            for link in &links {
                let relative = link.relative(velocities);
                link.apply(link.resistance(relative * dt, relative * share), &mut sums);
            }
            let each = sums.into_iter().zip(weights).zip(velocities);
            each.map(|((sum, &weight), &own)| sum * weight + own * (share * self.drag)).collect::<Vec<_>>()
        };
        let dot = |a: &[Vec3], b: &[Vec3]| -> f64 {
            let each = a.iter().zip(b).zip(weights);
            each.map(|((a, &b), weight)| f64::from(a.dot(b)) * f64::from(weight.inverse_or_zero())).sum()
        };

        let mut change = vec![Vec3::ZERO; weights.len()];
        let mut residual =
            plus(&self.accelerations(&self.state, &links), &resisted(self.velocities(), 0.0), -1.0);
        residual.iter_mut().for_each(|rate| *rate = *rate * dt);
        let (mut direction, mut error) = (residual.clone(), dot(&residual, &residual));
        let goal = TOLERANCE * TOLERANCE * error;
        for _ in 0..MOST_ITERATIONS {
            if error.is_finite() && error <= goal {
                break;
            }
            let image = plus(&direction, &resisted(&direction, 1.0), dt);
            let length = (error / dot(&direction, &image)) as f32;
            (change, residual) = (plus(&change, &direction, length), plus(&residual, &image, -length));
            let last = std::mem::replace(&mut error, dot(&residual, &residual));
            direction = plus(&residual, &direction, (error / last) as f32);
        }
        change
    }
}
