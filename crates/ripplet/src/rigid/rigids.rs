//! The bodies, contacts and joints of a world, as groups that are solved at once share them.
//!
//! A group writes its results back while they are still in its thread's cache. The invariant: a dynamic body, a contact
//! or a joint is read and written only by the one group that lists it, and no group writes any other body. Within a
//! group, an item is written by one block of a stage that reads it nowhere else.

use super::contacts::Contact;
use super::joint::JointState;
use super::{Link, RigidBody};
use crate::Vec3;
use crate::world::State;
use ripplet_compute::SharedSlice;

#[derive(Clone, Copy)]
pub(crate) struct Rigids<'a> {
    pub(super) bodies: SharedSlice<'a, Option<RigidBody>>,
    pub(super) contacts: SharedSlice<'a, Contact>,
    pub(super) joints: SharedSlice<'a, Option<JointState>>,
    pub(super) contact_links: &'a [Link],
    pub(super) joint_links: &'a [Link],
    pub(super) body_slots: usize,
    pub(super) gravity: Vec3,
}

impl State {
    pub fn rigids(&mut self) -> Rigids<'_> {
        let body_slots = self.bodies.slots().len();
        #[allow(unsafe_code)]
        // SAFETY: only this module's parent can reach the slices, and it keeps the invariant above.
        let (bodies, contacts, joints) = unsafe {
            (
                SharedSlice::new(self.bodies.slots_mut()),
                SharedSlice::new(&mut self.contacts.pairs),
                SharedSlice::new(self.joints.all.slots_mut()),
            )
        };
        let (contact_links, joint_links) = (self.contacts.links.by_pair(), &self.joints.links[..]);
        Rigids { bodies, contacts, joints, contact_links, joint_links, body_slots, gravity: self.gravity }
    }
}

impl Rigids<'_> {
    #[inline(always)]
    pub(super) fn body(&self, index: u32) -> &RigidBody {
        self.bodies.get(index as usize).as_ref().expect("nothing names a removed body")
    }

    #[inline(always)]
    pub(super) fn joint(&self, index: u32) -> &JointState {
        self.joints.get(index as usize).as_ref().expect("nothing names a removed joint")
    }
}
