//! What a body collides with, which queries see it, and whether it reports its contacts.

use crate::Body;
use serde::{Deserialize, Serialize};

/// The groups of whatever has been given none.
pub(crate) const DEFAULT_GROUPS: u32 = 1;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tags {
    pub groups: u32,
    mask: u32,
    pub reports_contacts: bool,
}

impl Default for Tags {
    fn default() -> Self {
        Self { groups: DEFAULT_GROUPS, mask: u32::MAX, reports_contacts: false }
    }
}

impl Tags {
    /// Its groups and its mask.
    #[cfg(feature = "gpu")]
    pub fn filter(&self) -> [u32; 2] {
        [self.groups, self.mask]
    }

    pub fn collides_with(&self, other: &Self) -> bool {
        self.groups & other.mask != 0 && other.groups & self.mask != 0
    }
}

impl Body {
    /// The groups that it is in, one for each bit; the lowest bit by default. Masks choose by them.
    pub fn groups(mut self, groups: u32) -> Self {
        self.tags.groups = groups;
        self
    }

    /// The groups of the bodies that it collides with; all by default. Two bodies collide if each is in a
    /// group of the other's mask. Deformables and liquid meet every body.
    pub fn mask(mut self, mask: u32) -> Self {
        self.tags.mask = mask;
        self
    }

    /// Makes an [`Event`](crate::Event) of each contact with another body that begins or ends.
    pub fn report_contacts(mut self) -> Self {
        self.tags.reports_contacts = true;
        self
    }
}
