//! Liquids: divergence-free SPH (Bender and Koschier 2015) with walls that carry no particles.
//!
//! Inside the solver, lengths are in particle spacings from a nearby origin, velocities are in m/s and
//! a particle's pressure is an impulse λ in N s. Each particle has one constraint on its number density:
//!
//! ```text
//! Cᵢ = Σⱼ w(|xⱼ − xᵢ|) + γ(xᵢ) − 1 ≤ 0,   λᵢ ≥ 0
//! ```
//!
//! where γ is the share of the walls. Particles, bodies and cloth vertices all take −λᵢ·∇Cᵢ.

mod block;
mod coupling;
mod description;
mod fill;
mod grid;
mod guard;
mod immersed;
mod kernel;
mod neighbours;
mod pace;
mod pressure;
mod probes;
mod solver;
mod state;
mod survey;
mod touches;
mod view;
mod wall_kernel;
mod walls;

pub use description::Fluid;
pub use fill::{Fill, MAX_PARTICLES};
pub(crate) use solver::LiquidSolver;
pub(crate) use state::Liquid;
pub(crate) use survey::{Horizon, Survey};
pub use view::{FluidView, LiquidStats, Particle};
