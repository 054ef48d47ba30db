//! Liquids: SPH with walls that carry no particles.
//!
//! Inside the solver, lengths are in particle spacings from a nearby origin, velocities are in m/s and
//! a particle's pressure is an impulse λ in N s. Each particle has one constraint on its number density:
//!
//! ```text
//! Cᵢ = Σⱼ w(|xⱼ − xᵢ|) + γ(xᵢ) − 1 ≤ 0,   λᵢ ≥ 0
//! ```
//!
//! where γ is the share of the walls. Particles, bodies and cloth vertices all take −λᵢ·∇Cᵢ.

mod bearing;
mod block;
mod coupling;
mod description;
#[cfg(feature = "gpu")]
mod device;
mod drain;
mod edit;
mod emitter;
mod fill;
mod footprint;
mod grid;
mod guard;
mod holds;
mod immersed;
mod kernel;
mod methods;
mod mount;
mod neighbours;
mod pace;
mod particles;
mod position_based;
mod pressure;
mod probes;
mod projection;
mod run_tree;
mod solver;
mod stage;
mod state;
mod stored;
mod survey;
mod tally;
mod tension;
mod thinning;
mod touches;
mod view;
mod viscosity;
mod wall_kernel;
mod walls;

pub use description::{Fluid, ViscosityModel};
pub use drain::Drain;
pub use emitter::Emitter;
pub(crate) use emitter::open_taps;
pub use fill::{Fill, MAX_PARTICLES};
pub use methods::{NeighbourSearch, PressureSolver};
pub(crate) use probes::height as surface_height;
pub(crate) use solver::LiquidSolver;
pub use stage::{LiquidParticles, LiquidStage};
pub(crate) use state::Liquid;
pub(crate) use stored::{LiquidCaches, StoredLiquid};
pub(crate) use survey::{Horizon, Survey};
pub use view::{FluidView, LiquidStats, Particle};
pub(crate) use walls::Wetting;
#[cfg(feature = "gpu")]
pub(crate) use {device::DeviceLiquid, guard::LONGEST_CLOTH_MOVE};

ripplet_compute::shader! {
    parts [
        device::SHADER, kernel::SHADER, survey::SHADER, grid::SHADER, neighbours::SHADER, walls::SHADER, wall_kernel::SHADER, touches::SHADER,
        footprint::SHADER, pressure::SHADER, position_based::SHADER, projection::SHADER, coupling::SHADER, bearing::SHADER, guard::SHADER,
        holds::SHADER, viscosity::SHADER, thinning::SHADER, tension::SHADER, emitter::SHADER, drain::SHADER, immersed::SHADER,
    ]
}
