//! Carries postures from one skeleton to another of other proportions and another rest pose.
//!
//! Each bone of the target is first turned to lie as its partner does at rest, and then takes its partner's turn from there. So
//! the two point the same way, whatever their own axes. The highest joint's travel is scaled by its height at rest.

use crate::error::{Result, require};
use crate::{Clip, Posture, Quat, Skeleton, Vec3, arc};

/// A map between two skeletons that stand on y = 0 and face the same way.
#[derive(Clone, Debug)]
pub struct Retarget {
    source: Skeleton,
    target: Skeleton,
    /// A joint of each, with what follows the source's rotation to give the target's. Parents come first.
    pairs: Vec<([usize; 2], Quat)>,
    scale: f32,
}

impl Retarget {
    /// Pairs the joints that have the same name.
    pub fn by_name(source: &Skeleton, target: &Skeleton) -> Result<Self> {
        let named = target.joints().iter().enumerate().filter(|(_, joint)| !joint.name.is_empty());
        Self::new(
            source,
            target,
            &named.filter_map(|(own, joint)| Some([source.find(&joint.name)?, own])).collect::<Vec<_>>(),
        )
    }

    /// Each pair is a joint of the source and one of the target. The target's other joints stay as they are.
    pub fn new(source: &Skeleton, target: &Skeleton, pairs: &[[usize; 2]]) -> Result<Self> {
        require(!pairs.is_empty(), || "the two skeletons have no joint in common".into())?;
        let exists = |&[from, to]: &[usize; 2]| from < source.joints().len() && to < target.joints().len();
        require(pairs.iter().all(exists), || "a pair names a joint that its skeleton lacks".into())?;
        let partner = |joint: usize| pairs.iter().find(|pair| pair[1] == joint).copied();
        let at_rest =
            |[from, to]: [usize; 2]| [source.whole(source.rest(), from), target.whole(target.rest(), to)];
        let above = |joint: usize| target.lineage(joint).skip(1).find_map(partner);

        let (mut alignments, mut made) = (vec![Quat::IDENTITY; target.joints().len()], Vec::new());
        for pair in target.order().iter().filter_map(|&joint| partner(joint)) {
            let ([from, to], inherited) =
                (at_rest(pair), above(pair[1]).map_or(Quat::IDENTITY, |parent| alignments[parent[1]]));
            // Only a joint with one child has a direction.
            alignments[pair[1]] =
                match pairs.iter().filter(|child| above(child[1]) == Some(pair)).collect::<Vec<_>>()[..] {
                    [&child] if from.translation.y != 0.0 => {
                        let [from_end, to_end] = at_rest(child).map(|end| end.translation);
                        arc(inherited.rotate(to_end - to.translation), from_end - from.translation)
                            * inherited
                    }
                    _ => inherited,
                };
            made.push((pair, from.rotation.inverse() * alignments[pair[1]] * to.rotation));
        }
        let mut heights = made.iter().map(|(pair, _)| at_rest(*pair).map(|joint| joint.translation.y));
        let scale = heights.find(|[from, to]| *from > 1e-6 && *to > 1e-6).map_or(1.0, |[from, to]| to / from);
        Ok(Self { source: source.clone(), target: target.clone(), pairs: made, scale })
    }

    /// Sets the paired joints of a posture of the target.
    pub fn apply(&self, from: &Posture, to: &mut Posture) {
        let Self { source, target, .. } = self;
        let mut is_grounded = true;
        for &([theirs, own], offset) in &self.pairs {
            let (now, rest) = (source.whole(from, theirs), source.whole(source.rest(), theirs));
            target.orient(to, own, now.rotation * offset);
            // Joints on the ground, and the first above it, carry the travel.
            if is_grounded {
                let wanted: Vec3 = target.whole(target.rest(), own).translation
                    + (now.translation - rest.translation) * self.scale;
                let local = target.above(to, own).inverse().point(wanted);
                to.joints.get_mut(own).into_iter().for_each(|joint| joint.translation = local);
                is_grounded = rest.translation.y <= 1e-6;
            }
        }
    }

    /// A clip of the source as one of the target, with a key at each of its own. Scales and morph targets are left out.
    pub fn clip(&self, clip: &Clip) -> Clip {
        let mut theirs = Posture::default();
        Clip::bake(clip.name(), &self.target, &clip.key_times(), |time, own| {
            theirs.set(self.source.rest());
            clip.sample(time, &mut theirs);
            self.apply(&theirs, own);
        })
    }
}
