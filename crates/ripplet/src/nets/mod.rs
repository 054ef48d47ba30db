//! Free particles and mass-spring nets, for effects and for comparing methods. They stand apart from a world.
//!
//! ```
//! use ripplet::nets::{Integrator, Net};
//!
//! let mut net = Net::new(Integrator::ImplicitEuler);
//! let (hook, bob) = (net.add_particle([0.0, 1.0, 0.0], 1.0)?, net.add_particle([0.0, 0.0, 0.0], 1.0)?);
//! net.pin(hook)?;
//! net.add_spring([hook, bob], 1.0, 981.0, 0.0)?;
//! for _ in 0..100 {
//!     net.step(0.1)?;
//! }
//! assert!((net.positions()[bob].y + 0.01).abs() < 1e-4); // It hangs mg/k lower.
//! # Ok::<(), ripplet::Error>(())
//! ```

mod contact;
mod forces;
mod integrate;

pub use contact::ContactModel;
pub use integrate::Integrator;

use crate::error::{Check, FASTEST, FURTHEST, is_within};
use crate::{Error, Vec3, vec3};
use contact::Obstacle;
use forces::Spring;
use ripplet_geometry::Field;

const CHECK: Check = Check("net");
/// The largest mass, stiffness or damping.
const LARGEST: f32 = 1e12;

/// Point masses, the springs between them, and the fixed solids that they meet.
#[derive(Clone, Debug)]
pub struct Net {
    integrator: Integrator,
    state: State,
    /// Zero for a pinned particle.
    inverse_masses: Vec<f32>,
    springs: Vec<Spring>,
    obstacles: Vec<Obstacle>,
    gravity: Vec3,
    drag: f32,
}

#[derive(Clone, Debug, Default)]
struct State {
    positions: Vec<Vec3>,
    velocities: Vec<Vec3>,
}

impl Net {
    /// An empty net with Earth's gravity and no drag.
    pub fn new(integrator: Integrator) -> Self {
        let (state, gravity) = (State::default(), vec3(0.0, -9.81, 0.0));
        Self {
            integrator,
            state,
            inverse_masses: vec![],
            springs: vec![],
            obstacles: vec![],
            gravity,
            drag: 0.0,
        }
    }

    /// Sets the acceleration of gravity, in m/s².
    pub fn set_gravity(&mut self, gravity: impl Into<Vec3>) -> Result<(), Error> {
        self.gravity = CHECK.vector("gravity", gravity.into(), 1e4)?;
        Ok(())
    }

    /// Sets the rate, in 1/s, at which every particle loses its velocity.
    pub fn set_drag(&mut self, drag: f32) -> Result<(), Error> {
        self.drag = CHECK.within("drag", drag, 0.0..=1e6)?;
        Ok(())
    }

    /// Adds a particle of `mass` kg at rest, outside every barrier, and returns its index.
    pub fn add_particle(&mut self, position: impl Into<Vec3>, mass: f32) -> Result<usize, Error> {
        let position = CHECK.vector("position", position.into(), FURTHEST)?;
        CHECK.within("mass", mass, 1e-12..=LARGEST)?;
        if self.obstacles.iter().any(|obstacle| obstacle.bars(position)) {
            return CHECK.refuse("position", "must be outside every barrier");
        }
        self.state.positions.push(position);
        self.state.velocities.push(Vec3::ZERO);
        self.inverse_masses.push(1.0 / mass);
        Ok(self.inverse_masses.len() - 1)
    }

    /// Sets the velocity of a particle that is not pinned, in m/s.
    pub fn set_velocity(&mut self, particle: usize, velocity: impl Into<Vec3>) -> Result<(), Error> {
        if self.inverse_masses[self.index("particle", particle)?] == 0.0 {
            return CHECK.refuse("particle", "is pinned");
        }
        self.state.velocities[particle] = CHECK.vector("velocity", velocity.into(), FASTEST)?;
        Ok(())
    }

    /// Holds a particle where it is.
    pub fn pin(&mut self, particle: usize) -> Result<(), Error> {
        self.index("particle", particle)?;
        (self.inverse_masses[particle], self.state.velocities[particle]) = (0.0, Vec3::ZERO);
        Ok(())
    }

    /// Joins two particles, with a rest `length` in m, `stiffness` in N/m and `damping` along it in N·s/m.
    pub fn add_spring(
        &mut self,
        ends: [usize; 2],
        length: f32,
        stiffness: f32,
        damping: f32,
    ) -> Result<(), Error> {
        if self.index("ends", ends[0])? == self.index("ends", ends[1])? {
            return CHECK.refuse("ends", "must be two different particles");
        }
        self.springs.push(Spring {
            ends,
            length: CHECK.within("length", length, 0.0..=FURTHEST)?,
            stiffness: CHECK.within("stiffness", stiffness, 0.0..=LARGEST)?,
            damping: CHECK.within("damping", damping, 0.0..=LARGEST)?,
        });
        Ok(())
    }

    /// Adds a fixed solid. A barrier must have no particle in it or on it.
    pub fn add_obstacle(&mut self, field: &Field, model: ContactModel) -> Result<(), Error> {
        let obstacle = Obstacle::new(field, model)?;
        if let Some(particle) = self.positions().iter().position(|&position| obstacle.bars(position)) {
            return CHECK.refuse("field", format!("is a barrier, but particle {particle} is not outside it"));
        }
        self.obstacles.push(obstacle);
        Ok(())
    }

    /// Takes one step of `dt` seconds, with no substeps. If a particle would run away or turn non-finite,
    /// the step is refused and nothing changes.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        let mut next = self.integrated(CHECK.within("dt", dt, 1e-7..=1.0)?);
        for (particle, (position, velocity)) in
            next.positions.iter_mut().zip(&mut next.velocities).enumerate()
        {
            let is_sound = |position, velocity| is_within(position, FURTHEST) && is_within(velocity, FASTEST);
            if self.inverse_masses[particle] > 0.0 && is_sound(*position, *velocity) {
                contact::resolve(&self.obstacles, self.state.positions[particle], position, velocity);
            }
            if !is_sound(*position, *velocity) {
                return CHECK.refuse("dt", format!("of {dt:?} s would make particle {particle} run away"));
            }
        }
        self.state = next;
        Ok(())
    }

    /// Where the particles are, in the order in which they were added.
    pub fn positions(&self) -> &[Vec3] {
        &self.state.positions
    }

    /// Their velocities, in m/s.
    pub fn velocities(&self) -> &[Vec3] {
        &self.state.velocities
    }

    fn index(&self, field: &'static str, particle: usize) -> Result<usize, Error> {
        match self.inverse_masses.len() {
            count if particle < count => Ok(particle),
            count => CHECK.refuse(field, format!("names particle {particle}, but there are {count}")),
        }
    }
}
