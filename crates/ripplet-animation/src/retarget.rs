//! Carries postures from one skeleton to another of other proportions and another rest pose.
//!
//! Each bone of the target is first turned to lie as its partner does at rest, and then takes its partner's turn from there. So
//! the two point the same way, whatever their own axes. The travel of the hips is scaled by their height at rest. They are the joint
//! that most others hang on, leaving out those near the ground, which only place the rig.

use crate::error::{Result, require};
use crate::{Clip, Posture, Quat, Skeleton, Vec3, arc};
use ripplet_compute::Real;

/// A map between two skeletons that stand on y = 0 and face the same way.
#[derive(Clone, Debug)]
pub struct Retarget {
    source: Skeleton,
    target: Skeleton,
    /// A joint of each, with what follows the source's rotation to give the target's. Parents come first.
    pairs: Vec<([usize; 2], Quat)>,
    /// The joints of the target that carry the travel: its hips, and those above them.
    carriers: Vec<usize>,
    scale: f32,
}

impl Retarget {
    /// Pairs the joints that have the same name, or else the same but for its case and a prefix such as `mixamorig:`.
    pub fn by_name(source: &Skeleton, target: &Skeleton) -> Result<Self> {
        let bare = |name: &str| name.rsplit([':', '|']).next().unwrap_or(name).to_lowercase();
        let partner = |name: &str| {
            source
                .find(name)
                .or_else(|| source.joints().iter().position(|joint| bare(&joint.name) == bare(name)))
        };
        let named = target.joints().iter().enumerate().filter(|(_, joint)| !joint.name.is_empty());
        Self::new(
            source,
            target,
            &named.filter_map(|(own, joint)| Some([partner(&joint.name)?, own])).collect::<Vec<_>>(),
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

        let under = |joint: usize| {
            pairs.iter().filter(move |pair| target.lineage(pair[1]).any(|above| above == joint))
        };
        let is_raised = |pair: &[usize; 2]| {
            let top = under(pair[1]).map(|&below| at_rest(below)[1].translation.y).fold(0.0, f32::at_least);
            at_rest(*pair)[0].translation.y > 1e-6
                && at_rest(*pair)[1].translation.y > (0.2 * top).at_least(1e-6)
        };
        let hips = pairs.iter().copied().filter(is_raised).max_by_key(|pair| under(pair[1]).count());
        let carriers: Vec<usize> = match hips {
            Some([_, hips]) => target.lineage(hips).collect(),
            None => pairs.iter().map(|pair| pair[1]).filter(|&joint| above(joint).is_none()).collect(),
        };

        let (mut alignments, mut made) = (vec![Quat::IDENTITY; target.joints().len()], Vec::new());
        for pair in target.order().iter().filter_map(|&joint| partner(joint)) {
            let ([from, to], inherited) =
                (at_rest(pair), above(pair[1]).map_or(Quat::IDENTITY, |parent| alignments[parent[1]]));
            // Only a joint with one child has a direction.
            alignments[pair[1]] =
                match pairs.iter().filter(|child| above(child[1]) == Some(pair)).collect::<Vec<_>>()[..] {
                    [&child] if Some(pair) == hips || !carriers.contains(&pair[1]) => {
                        let [from_end, to_end] = at_rest(child).map(|end| end.translation);
                        arc(inherited.rotate(to_end - to.translation), from_end - from.translation)
                            * inherited
                    }
                    _ => inherited,
                };
            made.push((pair, from.rotation.inverse() * alignments[pair[1]] * to.rotation));
        }
        let scale = hips.map(at_rest).map_or(1.0, |[from, to]| to.translation.y / from.translation.y);
        Ok(Self { source: source.clone(), target: target.clone(), pairs: made, carriers, scale })
    }

    /// The joints of the source that a clip moves, and that have no partner. It is an error if that is all of them.
    pub fn unpaired(&self, clip: &Clip) -> Result<Vec<usize>> {
        let mut moved: Vec<usize> = clip.joints().collect();
        moved.sort_unstable();
        moved.dedup();
        let count = moved.len();
        moved.retain(|&joint| self.pairs.iter().all(|(pair, _)| pair[0] != joint));
        require(moved.len() < count || count == 0, || {
            format!("no joint that `{}` moves has a partner", clip.name())
        })?;
        Ok(moved)
    }

    /// Sets the paired joints of a posture of the target.
    pub fn apply(&self, from: &Posture, to: &mut Posture) {
        let Self { source, target, .. } = self;
        for &([theirs, own], offset) in &self.pairs {
            let (now, rest) = (source.whole(from, theirs), source.whole(source.rest(), theirs));
            target.orient(to, own, now.rotation * offset);
            if self.carriers.contains(&own) {
                let wanted: Vec3 = target.whole(target.rest(), own).translation
                    + (now.translation - rest.translation) * self.scale;
                let local = target.above(to, own).inverse().point(wanted);
                to.joints.get_mut(own).into_iter().for_each(|joint| joint.translation = local);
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
