//! A stage of a user's own: a magnet that lifts a ferrofluid, by its particles' distances and neighbours.

use ripplet::{Body, Error, Fill, Fluid, LiquidParticles, LiquidStage, Shape, Vec3, World};

struct Magnet {
    position: Vec3,
    /// The acceleration at 0.1 m, in m/s².
    strength: f32,
}

impl LiquidStage for Magnet {
    fn accelerate(&self, particles: &LiquidParticles<'_>, accelerations: &mut [Vec3]) {
        for (index, (acceleration, &position)) in
            accelerations.iter_mut().zip(particles.positions()).enumerate()
        {
            // Spray is left to fall.
            if particles.neighbours(index).count() > 8 {
                let offset = self.position - position;
                *acceleration += offset.normalize_or_zero()
                    * (self.strength * 0.01 / offset.length_squared().clamp(0.01, f32::MAX));
            }
        }
    }
}

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.add_body(Body::fixed(Shape::cuboid([0.3, 0.4, 0.3])?.hollow()?).position([0.0, 0.2, 0.0]))?;
    let fluid = world.add_fluid(Fluid::new(0.01).viscosity(0.5))?;
    world.fill(fluid, &Fill::new(Shape::cuboid([0.3, 0.05, 0.3])?).position([0.0, 0.025, 0.0]))?;
    world.add_liquid_stage(Magnet { position: Vec3::Y * 0.18, strength: 7.0 });
    for _ in 0..120 {
        world.step(1.0 / 60.0)?;
    }
    let height = |x: f32| Ok::<_, Error>(world.fluid(fluid)?.height_at([x, 0.01, 0.0]).unwrap_or(0.0));
    println!(
        "It stands {:.3} m high under the magnet, and {:.3} m at the wall.",
        height(0.0)?,
        height(0.14)?
    );
    Ok(())
}
