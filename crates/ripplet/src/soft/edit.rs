//! Adding, changing and removing deformables.

use super::model::Model;
use super::{Cloth, Deformable, Partner, Rope, SoftBody};
use crate::error::{Check, FASTEST, FURTHEST};
use crate::gpu::Parts;
use crate::world::State;
use crate::{DeformableId, Error, Vec3, World};

pub(super) const CHECK: Check = Check("deformable");

impl State {
    /// Wakes a deformable that is about to change.
    pub(super) fn edit_deformable(&mut self, id: DeformableId) -> Result<&mut Deformable, Error> {
        let index = self.deformables.find(id)?;
        self.wake_deformable(index);
        self.index.outdate();
        Ok(&mut self.deformables[index])
    }

    fn insert_deformable(&mut self, deformable: Deformable) -> DeformableId {
        let generation = self.next_generation();
        DeformableId(self.deformables.insert(deformable, generation))
    }

    /// If it has the `same_layout`, the new one takes over where the old one is.
    fn replace_deformable(
        &mut self,
        id: DeformableId,
        mut new: Deformable,
        same_layout: bool,
    ) -> Result<(), Error> {
        let old = self.edit_deformable(id)?;
        if same_layout {
            for (vertex, &w) in new.structure.inverse_masses.iter().enumerate() {
                new.velocities[vertex] = if w > 0.0 { old.velocities[vertex] } else { Vec3::ZERO };
            }
            match (&mut new.model, &old.model) {
                (Model::Rope(new), Model::Rope(old)) => new.take_frames(old),
                (Model::Elastic(_, new), Model::Elastic(_, old)) => new.take_rest_shape(old),
                _ => {}
            }
            let Deformable { structure, model, velocities, load, .. } = new;
            (old.structure, old.model, old.velocities, old.load, old.frozen) =
                (structure, model, velocities, load, false);
        } else {
            *old = new;
            self.detach_all_from(Partner::Deformable(id.0.index));
        }
        Ok(())
    }
}

impl World {
    /// Adds a cloth.
    pub fn add_cloth(&mut self, cloth: Cloth) -> Result<DeformableId, Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        Ok(self.state.insert_deformable(cloth.build(None)?))
    }

    /// Adds a rope or a rod.
    pub fn add_rope(&mut self, rope: Rope) -> Result<DeformableId, Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        Ok(self.state.insert_deformable(rope.build()?))
    }

    /// Adds a soft body.
    pub fn add_soft_body(&mut self, body: SoftBody) -> Result<DeformableId, Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        Ok(self.state.insert_deformable(body.build(None)?))
    }

    /// Changes a cloth's material or pins. `change` gets the description that it was made from. It stays where it
    /// is, unless it is given another shape or pose, which makes it start afresh with nothing attached.
    pub fn change_cloth(
        &mut self,
        id: DeformableId,
        change: impl FnOnce(Cloth) -> Cloth,
    ) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        let old = &self.state.deformables[self.state.deformables.find(id)?];
        let Model::Cloth(sheet) = &old.model else { return Err(Error::StaleHandle { object: "cloth" }) };
        let cloth = change(Cloth::clone(&sheet.description));
        let same_layout = cloth.has_layout_of(&sheet.description);
        let new = cloth.build(same_layout.then_some(&old.structure))?;
        self.state.replace_deformable(id, new, same_layout)
    }

    /// The same for a rope.
    pub fn change_rope(&mut self, id: DeformableId, change: impl FnOnce(Rope) -> Rope) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        let old = &self.state.deformables[self.state.deformables.find(id)?];
        let Model::Rope(rod) = &old.model else { return Err(Error::StaleHandle { object: "rope" }) };
        let rope = change(Rope::clone(&rod.description));
        let same_layout = rope.has_layout_of(&rod.description);
        self.state.replace_deformable(id, rope.build()?, same_layout)
    }

    /// The same for a soft body.
    pub fn change_soft_body(
        &mut self,
        id: DeformableId,
        change: impl FnOnce(SoftBody) -> SoftBody,
    ) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        let (Model::Elastic(old, _) | Model::Matched(old, _)) =
            &self.state.deformables[self.state.deformables.find(id)?].model
        else {
            return Err(Error::StaleHandle { object: "soft body" });
        };
        let body = change(SoftBody::clone(old));
        let same_layout = body.has_layout_of(old);
        let new = body.build(old.mesh.clone().filter(|_| same_layout))?;
        self.state.replace_deformable(id, new, same_layout)
    }

    /// Removes a deformable and its attachments, and wakes what it held. Its handle is stale from now on.
    pub fn remove_deformable(&mut self, id: DeformableId) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        self.state.edit_deformable(id)?;
        self.state.detach_all_from(Partner::Deformable(id.0.index));
        self.state.deformables.remove(id.0.index as usize);
        Ok(())
    }

    /// Puts every vertex somewhere else, at rest. It is a jump: nothing on the way is hit.
    pub fn place_vertices(&mut self, id: DeformableId, positions: &[Vec3]) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        CHECK.one_each("positions", positions, self.deformable(id)?.positions().len(), FURTHEST)?;
        let deformable = self.state.edit_deformable(id)?;
        deformable.leash.iter_mut().for_each(|leash| leash.jump_to(positions));
        deformable.positions.copy_from_slice(positions);
        deformable.velocities.fill(Vec3::ZERO);
        deformable.model.slacken();
        (deformable.load, deformable.frozen) = (None, false);
        Ok(())
    }

    /// Sets the velocity of every vertex but the pinned ones.
    pub fn set_vertex_velocities(&mut self, id: DeformableId, velocities: &[Vec3]) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        CHECK.one_each("velocities", velocities, self.deformable(id)?.positions().len(), FASTEST)?;
        let deformable = self.state.edit_deformable(id)?;
        for (vertex, &velocity) in velocities.iter().enumerate() {
            if !deformable.frozen && deformable.structure.inverse_masses[vertex] > 0.0 {
                deformable.velocities[vertex] = velocity;
            }
        }
        Ok(())
    }

    /// Gives one vertex an impulse, in N s.
    pub fn push_vertex(
        &mut self,
        id: DeformableId,
        vertex: u32,
        impulse: impl Into<Vec3>,
    ) -> Result<(), Error> {
        self.prepare_edit(Parts::SOFT, Parts::SOFT)?;
        let old = &self.state.deformables[self.state.deformables.find(id)?];
        let vertex = CHECK.vertex("vertex", vertex, old.positions.len())?;
        let mobility = if old.frozen { 0.0 } else { old.structure.inverse_masses[vertex] };
        let velocity =
            CHECK.vector("impulse", old.velocities[vertex] + impulse.into() * mobility, FASTEST)?;
        self.state.edit_deformable(id)?.velocities[vertex] = velocity;
        Ok(())
    }
}
