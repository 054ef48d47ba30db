//! Linear-blend skinning.

use crate::{Affine, Vec3};

/// The bones that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// Places in [`Skin::bones`].
    pub bones: [u32; 4],
    /// They add up to one.
    pub weights: [f32; 4],
}

/// Ties vertices to a skeleton.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// Each is a joint, and the map from the vertices as they were modelled to that joint's frame.
    pub bones: Vec<(usize, Affine)>,
}

impl Skin {
    /// Each bone's map from the vertices as they were modelled, for joints that are [placed](crate::Skeleton::place) so.
    pub fn palette<'a>(&'a self, placed: &'a [Affine]) -> impl Iterator<Item = Affine> + 'a {
        self.bones
            .iter()
            .map(|&(joint, to_joint)| placed.get(joint).map_or(Affine::IDENTITY, |&at| at * to_joint))
    }
}

impl Influence {
    /// That of one bone alone.
    pub fn whole(bone: u32) -> Self {
        Self { bones: [bone; 4], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    /// Where a [palette](Skin::palette) takes the vertex. A bone that it lacks stands still.
    pub fn carry(&self, vertex: Vec3, palette: &[Affine]) -> Vec3 {
        let moved = |bone: u32| palette.get(bone as usize).map_or(vertex, |map| map.point(vertex));
        self.bones.into_iter().zip(self.weights).map(|(bone, weight)| moved(bone) * weight).sum()
    }
}
