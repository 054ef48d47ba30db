//! Contacts to and from a GPU. There a pair's first body is its lowest dynamic one, and the patches are sorted by their pairs.

use super::DeviceRigids;
use crate::Vec3;
use crate::rigid::RigidBody;
use crate::rigid::contacts::Contact;
use crate::rigid::pairs::drop_void;
use crate::rigid::patch::Patch;
use crate::world::State;
use ripplet_compute::Record;
use ripplet_compute::gpu::{Gpu, GpuError};

ripplet_compute::layout! {
    /// As a [`Patch`], but with its normal in the world.
    struct DevicePatch {
        bodies: (u32, u32),
        points: u32,
        /// The acceleration that its force would give the bodies, smoothed over time.
        load: f32,
        normal: Vec3,
        friction: Record,
        rolling: Vec3,
        mean_force: Vec3,
        anchors: [[Record; 2]; 4],
    }
}

ripplet_compute::shader!(layouts[DevicePatch]);

impl DevicePatch {
    fn of(contact: &Contact, patch: &Patch, first: &RigidBody) -> Self {
        Self {
            bodies: contact.bodies.into(),
            points: patch.points,
            load: contact.load / contact.patches.len() as f32,
            normal: first.rotation.rotate(patch.normal.xyz()),
            friction: patch.friction,
            rolling: patch.rolling.xyz(),
            mean_force: patch.mean_force,
            anchors: patch.anchors,
        }
    }

    /// With its bodies the other way round. The twist about the normal stays, since both change their signs.
    fn reversed(self) -> Self {
        Self {
            bodies: (self.bodies.1, self.bodies.0),
            normal: -self.normal,
            friction: Record::new(-self.friction.xyz(), self.friction.w()),
            rolling: -self.rolling,
            mean_force: -self.mean_force,
            anchors: self.anchors.map(|[a, b]| [Record::new(b.xyz(), a.w()), Record::new(a.xyz(), b.w())]),
            ..self
        }
    }

    fn to_patch(self, state: &State) -> Patch {
        let seen_by = |body: u32| state.bodies[body as usize].previous.rotation.inverse().rotate(self.normal);
        let mut patch = Patch::EMPTY;
        (patch.normal, patch.normal_in_b) =
            (Record::new(seen_by(self.bodies.0), 0.0), seen_by(self.bodies.1));
        (patch.friction, patch.rolling, patch.mean_force) =
            (self.friction, Record::new(self.rolling, 0.0), self.mean_force);
        (patch.points, patch.anchors) = (self.points, self.anchors);
        patch
    }
}

impl DeviceRigids {
    pub(super) fn send_patches(&mut self, gpu: &mut Gpu, state: &mut State) {
        drop_void(&mut state.contacts.pairs, &mut state.contacts.matching.void);
        let mut patches = Vec::new();
        for contact in &state.contacts.pairs {
            let first = &state.bodies[contact.bodies[0] as usize];
            let own = contact.patches.iter().map(|patch| DevicePatch::of(contact, patch, first));
            patches.extend(own.map(|patch| if first.is_dynamic() { patch } else { patch.reversed() }));
        }
        patches.sort_by_key(|patch| patch.bodies);
        self.patches = patches.len();
        gpu.write("patches", patches);
        let excluded = state.contacts.excluded();
        gpu.choose(&["listed_pairs"], "bodies");
        gpu.write(
            "listed_pairs",
            [(excluded.len() as u32, 0)].into_iter().chain(excluded.map(|&pair| pair.into())),
        );
    }

    pub(super) fn fetch_patches(&self, gpu: &mut Gpu, state: &mut State) -> Result<(), GpuError> {
        let in_order =
            |patch: DevicePatch| if patch.bodies.0 < patch.bodies.1 { patch } else { patch.reversed() };
        let mut patches: Vec<_> = gpu.fetch([("patches", self.patches)])?[0].items().map(in_order).collect();
        patches.sort_by_key(|patch| patch.bodies);
        let contact = |own: &[DevicePatch]| Contact {
            load: own.iter().map(|patch| patch.load).sum(),
            points: own.iter().map(|patch| patch.points as u8).max().unwrap_or(0),
            patches: own.iter().map(|patch| patch.to_patch(state)).collect(),
            ..Contact::new(own[0].bodies.into())
        };
        state.contacts.pairs = patches.chunk_by(|a, b| a.bodies == b.bodies).map(contact).collect();
        state.contacts.rematch();
        Ok(())
    }
}
