//! Moving the origin of a large world to where the action is.

use crate::error::{FURTHEST, is_within};
use crate::gpu::Parts;
use crate::rigid::Steering;
use crate::world::CHECK;
use crate::{Aabb, Error, Vec3, World};

impl World {
    /// Makes `origin` the new origin, by taking it from every position. Nothing wakes, and no contact is lost.
    pub fn shift_origin(&mut self, origin: impl Into<Vec3>) -> Result<(), Error> {
        self.prepare_edit(Parts::ALL, Parts::ALL)?;
        let (state, offset) = (&mut self.state, -CHECK.vector("origin", origin.into(), FURTHEST)?);
        let vertices = state.deformables.iter().flat_map(|deformable| &deformable.positions);
        let points = state
            .bodies
            .iter()
            .map(|body| &body.center)
            .chain(vertices)
            .chain(&state.liquid.particles.positions);
        if !points.into_iter().all(|&point| is_within(point + offset, FURTHEST)) {
            return CHECK.refuse("origin", format!("would leave something beyond ±{FURTHEST:e} m"));
        }
        let shift = |bounds: &mut Aabb| (bounds.min, bounds.max) = (bounds.min + offset, bounds.max + offset);
        for body in state.bodies.iter_mut() {
            body.translate(offset);
            body.previous.position += offset;
            if let Steering::Towards(target) = &mut body.steering {
                target.position += offset;
            }
        }
        state.deformables.iter_mut().for_each(|deformable| deformable.translate(offset));
        state.liquid.translate(offset);
        shift(&mut state.liquid.last_reach);
        state.triggers.translate(offset);
        state.fractures.explosions.iter_mut().for_each(|(center, _)| *center += offset);
        state.broad_phase.translate(offset);
        state.refresh_broad_phase();
        state.index.outdate_all();
        Ok(())
    }
}
