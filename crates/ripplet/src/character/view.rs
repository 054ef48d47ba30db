//! Reading a character.

use super::Walker;
use crate::rigid::RigidBody;
use crate::{Aabb, BodyId, CharacterId, Error, Quat, Vec3, World, vec3};
use ripplet_compute::Real;

/// A character as it is now.
#[derive(Clone, Copy)]
pub struct CharacterView<'a> {
    walker: &'a Walker,
    body: &'a RigidBody,
    world: &'a World,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// The body.
    pub body: BodyId,
    /// Where it touches.
    pub point: Vec3,
    /// The unit normal there. On the edge of a step it may be steep.
    pub normal: Vec3,
}

impl std::fmt::Debug for CharacterView<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("CharacterView").field("position", &self.position()).finish_non_exhaustive()
    }
}

impl CharacterView<'_> {
    /// Where its feet are.
    pub fn position(&self) -> Vec3 {
        self.body.center - Vec3::Y * (0.5 * self.walker.height)
    }

    /// How far platforms have turned it about y.
    pub fn rotation(&self) -> Quat {
        self.body.rotation
    }

    /// Its mean velocity over the last step, in m/s.
    pub fn velocity(&self) -> Vec3 {
        self.body.velocity
    }

    /// The height that it has. Where there is no room, that is less than it wants.
    pub fn height(&self) -> f32 {
        self.walker.height
    }

    /// Its radius.
    pub fn radius(&self) -> f32 {
        self.walker.settings.radius
    }

    /// What it stood on at the end of the last step; `None` while it falls or slides.
    pub fn ground(&self) -> Option<Ground> {
        let footing = self.walker.footing?;
        Some(Ground { body: footing.body, point: self.position() + footing.point, normal: footing.normal })
    }

    /// Whether it was left overlapping something, for want of room. It then stays out of what is fixed.
    pub fn is_squeezed(&self) -> bool {
        self.walker.is_squeezed
    }

    /// The kinematic body through which everything else meets it. It is 5% of the radius smaller all round.
    pub fn body(&self) -> BodyId {
        self.walker.body
    }

    /// How far the surface of the liquid round it is above its feet, in metres, or zero.
    pub fn depth(&self) -> f32 {
        let (feet, spacing) = (self.position(), self.world.state.liquid.spacing);
        let ring = self.radius() + 2.0 * spacing;
        let half = vec3(ring + 3.0 * spacing, 0.0, ring + 3.0 * spacing);
        let column = Aabb { min: feet - half, max: feet + half + Vec3::Y * crate::error::FURTHEST };
        let mut particles = self.world.query().particles_in(column);
        particles.sort_by(|a, b| a.y.total_cmp(&b.y).then(a.x.total_cmp(&b.x)).then(a.z.total_cmp(&b.z)));
        // What is parted from it by air, such as a tank upstairs, does not count.
        let mut top = feet.y + self.height();
        particles.retain(|particle| {
            let is_joined = particle.y <= top;
            top = if is_joined { top.at_least(particle.y + 2.0 * spacing) } else { top };
            is_joined
        });
        let gauge =
            |side: Vec3| crate::fluid::surface_height(particles.iter().copied(), feet + side * ring, spacing);
        let mut levels: Vec<f32> =
            [Vec3::X, Vec3::Z, -Vec3::X, -Vec3::Z].into_iter().filter_map(gauge).collect();
        levels.sort_by(f32::total_cmp);
        // A walker has a wave before it and a trough behind.
        let middle = || 0.5 * (levels[(levels.len() - 1) / 2] + levels[levels.len() / 2]);
        if levels.is_empty() { 0.0 } else { (middle() - feet.y).positive_part() }
    }
}

impl World {
    /// One character.
    pub fn character(&self, id: CharacterId) -> Result<CharacterView<'_>, Error> {
        let walker = &self.state.characters[self.state.characters.find(id)?];
        Ok(CharacterView {
            walker,
            body: &self.state.bodies[self.state.bodies.find(walker.body)?],
            world: self,
        })
    }

    /// Every character, in the order of adding until one is removed.
    pub fn characters(&self) -> impl Iterator<Item = (CharacterId, CharacterView<'_>)> {
        let all = &self.state.characters;
        let ids = all.entries().map(|(index, _)| CharacterId(all.key(index)));
        ids.filter_map(|id| Some((id, self.character(id).ok()?)))
    }
}
