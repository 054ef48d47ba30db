//! Adding, steering, changing and removing characters.

use super::description::CHECK;
use super::{Character, Walker};
use crate::gpu::Parts;
use crate::rigid::Role;
use crate::{CharacterId, Error, Vec3, World};

/// In m/s.
pub(super) const FASTEST_WALK: f32 = 1e3;

impl World {
    /// Adds a character.
    ///
    /// ```
    /// # use ripplet::{Body, Character, Shape, World};
    /// # let mut world = World::new();
    /// world.add_body(Body::fixed(Shape::plane([0.0, 1.0, 0.0])?))?;
    /// let hero = world.add_character(Character::new(1.8, 0.3))?;
    /// world.walk(hero, [2.0, 0.0, 0.0])?;
    /// world.step(0.5)?;
    /// assert!(world.character(hero)?.ground().is_some() && world.character(hero)?.position().x > 0.99);
    /// # Ok::<(), ripplet::Error>(())
    /// ```
    pub fn add_character(&mut self, description: Character) -> Result<CharacterId, Error> {
        let Character { feet, settings } = description.check()?;
        let body = self.add_body(settings.body(feet, settings.height, None)?)?;
        self.state.claim_body(body, Role::Character)?;
        let walker = Walker {
            settings,
            body,
            height: settings.height,
            walk: Vec3::ZERO,
            jump: 0.0,
            velocity: Vec3::ZERO,
            footing: None,
            sinking: 0.0,
            shoved: 0.0,
            is_squeezed: false,
            checked_at: None,
            stride: Default::default(),
        };
        let generation = self.state.next_generation();
        Ok(CharacterId(self.state.characters.insert(walker, generation)))
    }

    /// Sets the velocity that a character tries to keep over the ground, and in the air, in m/s. Its y is ignored.
    pub fn walk(&mut self, id: CharacterId, velocity: impl Into<Vec3>) -> Result<(), Error> {
        let index = self.state.characters.find(id)?;
        self.state.characters[index].walk =
            Vec3 { y: 0.0, ..CHECK.vector("walk", velocity.into(), FASTEST_WALK)? };
        Ok(())
    }

    /// Makes a character leave the ground at `speed` in the next step. In the air it does nothing.
    pub fn jump(&mut self, id: CharacterId, speed: f32) -> Result<(), Error> {
        let index = self.state.characters.find(id)?;
        self.state.characters[index].jump = CHECK.within("jump", speed, 0.0..=FASTEST_WALK)?;
        Ok(())
    }

    /// Throws a character at this velocity, beside its walk, on the ground or in the air: for a blow, a spring or a second jump.
    pub fn launch(&mut self, id: CharacterId, velocity: impl Into<Vec3>) -> Result<(), Error> {
        let (index, velocity) =
            (self.state.characters.find(id)?, CHECK.vector("velocity", velocity.into(), FASTEST_WALK)?);
        let walker = &mut self.state.characters[index];
        (walker.velocity, walker.footing) = (velocity, None);
        Ok(())
    }

    /// Changes anything about a character. `change` gets its description as it is now. A new position is a jump, after which it
    /// is at rest.
    ///
    /// ```
    /// # use ripplet::{Character, World};
    /// # let mut world = World::new();
    /// # let hero = world.add_character(Character::new(1.8, 0.3))?;
    /// world.change_character(hero, |hero| hero.height(1.0))?; // It crouches.
    /// # Ok::<(), ripplet::Error>(())
    /// ```
    pub fn change_character(
        &mut self,
        id: CharacterId,
        change: impl FnOnce(Character) -> Character,
    ) -> Result<(), Error> {
        let (old_feet, index) = (self.character(id)?.position(), self.state.characters.find(id)?);
        let old = &self.state.characters[index];
        let Character { feet, settings } =
            change(Character { feet: old_feet, settings: old.settings }).check()?;
        let is_same_capsule = feet == old_feet && settings.radius == old.settings.radius;
        let height =
            if is_same_capsule && settings.height > old.height { old.height } else { settings.height };
        let slot = self.state.bodies.find(old.body)?;
        let body = settings.body(feet, height, Some(&self.state.bodies[slot]))?.build()?;
        self.prepare_edit(Parts::RIGID, Parts::RIGID)?;
        let (present, walker) = (&self.state.bodies[slot], &mut self.state.characters[index]);
        let stays = is_same_capsule
            && height == walker.height
            && body.tags.filter() == present.tags.filter()
            && settings.mass == walker.settings.mass;
        (walker.settings, walker.height) = (settings, height);
        if !is_same_capsule {
            (walker.velocity, walker.footing, walker.checked_at) = (Vec3::ZERO, None, None);
        }
        if !stays {
            self.state.replace_body(slot, body);
        }
        Ok(())
    }

    /// Removes a character with its body. Its handle is stale from now on.
    pub fn remove_character(&mut self, id: CharacterId) -> Result<(), Error> {
        self.remove_body(self.character(id)?.body())
    }
}
