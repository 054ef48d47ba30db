//! What a body collides with, which queries see it, whether it reports its contacts, and what it belongs to.

use crate::Body;
use serde::{Deserialize, Serialize};

/// The groups of whatever has been given none.
pub(crate) const DEFAULT_GROUPS: u32 = 1;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tags {
    pub groups: u32,
    mask: u32,
    pub reports_contacts: bool,
    /// Its owner sets it again when a file is read.
    #[serde(skip)]
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Plain,
    Character,
    Vehicle,
    Fragment,
}

impl std::fmt::Display for Role {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::Plain => "a plain body",
            Self::Character => "a character's",
            Self::Vehicle => "a vehicle's",
            Self::Fragment => "part of a fracture",
        })
    }
}

impl Default for Tags {
    fn default() -> Self {
        Self { groups: DEFAULT_GROUPS, mask: u32::MAX, reports_contacts: false, role: Role::Plain }
    }
}

impl Tags {
    /// Its groups and its mask.
    pub fn filter(&self) -> [u32; 2] {
        [self.groups, self.mask]
    }

    pub fn collides_with(&self, other: &Self) -> bool {
        self.groups & other.mask != 0 && other.groups & self.mask != 0
    }
}

impl super::RigidBody {
    /// Whether `other` is the body of a character that gives way to this one, and so has no contact with it.
    #[inline]
    pub fn shoves(&self, other: &Self) -> bool {
        other.tags.role == Role::Character && self.mass >= other.mass_if_dynamic()
    }

    #[inline]
    pub fn collides_with(&self, other: &Self) -> bool {
        self.tags.collides_with(&other.tags) && !self.shoves(other) && !other.shoves(self)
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
    pub fn report_contacts(mut self, reports: bool) -> Self {
        self.tags.reports_contacts = reports;
        self
    }
}
