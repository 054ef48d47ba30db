//! Trees of joints, and their postures.

use crate::error::{Result, require};
use crate::{Affine, Quat, Transform};
use serde::{Deserialize, Serialize};

/// One joint of a [`Skeleton`].
#[derive(Clone, Debug, PartialEq)]
pub struct SkeletonJoint {
    /// It need not be unique.
    pub name: String,
    /// The number of the joint that carries it.
    pub parent: Option<usize>,
    /// Where it is in its parent when nothing moves it.
    pub rest: Transform,
}

/// Joints in one or more trees, and the weights of the morph targets that go with them.
#[derive(Clone, Debug, PartialEq)]
pub struct Skeleton {
    joints: Vec<SkeletonJoint>,
    /// Each joint after its parent.
    order: Vec<usize>,
    rest: Posture,
}

/// Where each joint is in its parent, and the weight of each morph target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    /// In the order of the skeleton.
    pub joints: Vec<Transform>,
    /// 0 leaves a target out, and 1 applies it in full.
    pub morphs: Vec<f32>,
}

impl Skeleton {
    /// The joints may be in any order. `morphs` are the weights at rest.
    pub fn new(mut joints: Vec<SkeletonJoint>, morphs: Vec<f32>) -> Result<Self> {
        let (count, mut order) = (joints.len(), Vec::new());
        let mut children = vec![Vec::new(); count];
        for (index, SkeletonJoint { name, parent, rest }) in joints.iter_mut().enumerate() {
            rest.rotation = rest.rotation.normalize();
            require(rest.is_finite(), || {
                format!("joint {index} `{name}` has a rest pose that is not finite")
            })?;
            require(parent.is_none_or(|parent| parent < count), || {
                format!("joint {index} `{name}` has a parent that is not one of the {count} joints")
            })?;
            parent.map_or(&mut order, |parent| &mut children[parent]).push(index);
        }
        let mut next = 0;
        while let Some(&joint) = order.get(next) {
            order.append(&mut children[joint]);
            next += 1;
        }
        let unreached = children.iter().position(|left| !left.is_empty());
        require(unreached.is_none(), || {
            let index = unreached.unwrap_or(0);
            format!("joint {index} `{}` is in or under a cycle of joints", joints[index].name)
        })?;
        require(morphs.iter().all(|weight| weight.is_finite()), || "a morph's weight is not finite".into())?;
        let rest = Posture { joints: joints.iter().map(|joint| joint.rest).collect(), morphs };
        Ok(Self { joints, order, rest })
    }

    /// As they were given.
    pub fn joints(&self) -> &[SkeletonJoint] {
        &self.joints
    }

    /// The first joint of that name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }

    /// The posture that nothing has moved.
    pub fn rest(&self) -> &Posture {
        &self.rest
    }

    /// Each joint's number, after that of its parent.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// A joint, its parent, and so on up to a root. It is empty if there is no such joint.
    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors((joint < self.joints.len()).then_some(joint), |&joint| {
            self.joints[joint].parent
        })
    }

    /// Where one joint is in the skeleton's own frame, less any shear.
    pub fn whole(&self, posture: &Posture, joint: usize) -> Transform {
        self.lineage(joint).fold(Transform::IDENTITY, |below, joint| {
            *posture.joints.get(joint).unwrap_or(&self.joints[joint].rest) * below
        })
    }

    /// The same for the frame that a joint is in.
    pub fn above(&self, posture: &Posture, joint: usize) -> Transform {
        self.lineage(joint).nth(1).map_or(Transform::IDENTITY, |parent| self.whole(posture, parent))
    }

    /// Gives a joint this rotation in the skeleton's own frame.
    pub fn orient(&self, posture: &mut Posture, joint: usize, rotation: Quat) {
        let local = (self.above(posture, joint).rotation.inverse() * rotation).normalize();
        posture.joints.get_mut(joint).into_iter().for_each(|own| own.rotation = local);
    }

    /// Moves a joint, with all that hangs on it, by a change in the skeleton's own frame.
    pub fn shift(&self, posture: &mut Posture, joint: usize, change: Transform) {
        let above = self.above(posture, joint);
        if let Some(own) = posture.joints.get_mut(joint) {
            let moved = above.inverse() * change * above * *own;
            (own.translation, own.rotation) = (moved.translation, moved.rotation.normalize());
        }
    }

    /// A weight for each joint: one for these and all that hangs on them, and zero for the rest.
    pub fn mask(&self, roots: &[usize]) -> Vec<f32> {
        let mut mask = vec![0.0; self.joints.len()];
        for &joint in &self.order {
            mask[joint] = if roots.contains(&joint) {
                1.0
            } else {
                self.joints[joint].parent.map_or(0.0, |parent| mask[parent])
            };
        }
        mask
    }

    /// Fills `placed` with where each joint is in the skeleton's own frame. A joint that the posture lacks is at rest.
    pub fn place(&self, posture: &Posture, placed: &mut Vec<Affine>) {
        placed.resize(self.joints.len(), Affine::IDENTITY);
        for &index in &self.order {
            let joint = &self.joints[index];
            let own = Affine::from(*posture.joints.get(index).unwrap_or(&joint.rest));
            placed[index] = joint.parent.map_or(own, |parent| placed[parent] * own);
        }
    }
}

impl Posture {
    /// Becomes a copy of another, in the memory that it has.
    pub fn set(&mut self, other: &Self) {
        self.joints.clone_from(&other.joints);
        self.morphs.clone_from(&other.morphs);
    }

    /// Goes this share of the way to another.
    pub fn blend(&mut self, other: &Self, share: f32) {
        self.joints.iter_mut().zip(&other.joints).for_each(|(own, &other)| *own = own.towards(other, share));
        self.morphs.iter_mut().zip(&other.morphs).for_each(|(own, other)| *own += (other - *own) * share);
    }
}
