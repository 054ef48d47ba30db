//! Recorded motion.

use crate::packed::Packed;
use crate::{Curve, Interpolation, Posture, Quat, Skeleton, vec3};
use ripplet_compute::Real;

/// What a track moves, by the number of the joint or the morph target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Property {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Morph(usize),
}

/// One property over time.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// What it sets.
    pub property: Property,
    /// A rotation is x, y, z and w. The others take its first numbers.
    pub curve: Curve,
}

/// Tracks that play together.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    pub(crate) duration: f32,
    pub(crate) tracks: Vec<Track>,
    /// The tracks that are compressed, and the times that their keys choose from.
    pub(crate) packed: Vec<Packed>,
    pub(crate) times: Vec<f32>,
}

impl Property {
    pub(crate) fn is_rotation(self) -> bool {
        matches!(self, Self::Rotation(_))
    }

    pub(crate) fn joint(self) -> Option<usize> {
        match self {
            Self::Translation(joint) | Self::Rotation(joint) | Self::Scale(joint) => Some(joint),
            Self::Morph(_) => None,
        }
    }

    pub(crate) fn get(self, posture: &Posture) -> Option<[f32; 4]> {
        let widened = |vector: crate::Vec3| [vector.x, vector.y, vector.z, 0.0];
        Some(match self {
            Self::Translation(joint) => widened(posture.joints.get(joint)?.translation),
            Self::Rotation(joint) => posture.joints.get(joint)?.rotation.into(),
            Self::Scale(joint) => widened(posture.joints.get(joint)?.scale),
            Self::Morph(target) => [*posture.morphs.get(target)?, 0.0, 0.0, 0.0],
        })
    }

    /// A rotation of no length sets nothing.
    fn set(self, posture: &mut Posture, value @ [x, y, z, _]: [f32; 4]) -> Option<()> {
        match self {
            Self::Translation(joint) => posture.joints.get_mut(joint)?.translation = vec3(x, y, z),
            Self::Rotation(joint) => {
                posture.joints.get_mut(joint)?.rotation =
                    Some(Quat::from(value).normalize()).filter(|turn| turn.is_finite())?
            }
            Self::Scale(joint) => posture.joints.get_mut(joint)?.scale = vec3(x, y, z),
            Self::Morph(target) => *posture.morphs.get_mut(target)? = x,
        }
        Some(())
    }
}

impl Track {
    pub(crate) fn at(&self, time: f32) -> [f32; 4] {
        if self.property.is_rotation() { self.curve.rotation_at(time) } else { self.curve.at(time) }
    }
}

impl Clip {
    /// It lasts from zero to its last key.
    pub fn new(name: impl Into<String>, tracks: Vec<Track>) -> Self {
        let duration = tracks.iter().fold(0.0, |longest, track| track.curve.end().at_least(longest));
        Self { name: name.into(), duration, tracks, packed: Vec::new(), times: Vec::new() }
    }

    /// Records what `pose` makes of the rest posture at these times, which must rise. What it never changes gets no track.
    pub(crate) fn bake(
        name: &str,
        skeleton: &Skeleton,
        times: &[f32],
        mut pose: impl FnMut(f32, &mut Posture),
    ) -> Self {
        let (rest, mut postures) = (skeleton.rest(), vec![skeleton.rest().clone(); times.len()]);
        times.iter().zip(&mut postures).for_each(|(&time, posture)| pose(time, posture));
        let properties = (0..rest.joints.len())
            .flat_map(|joint| [Property::Translation(joint), Property::Rotation(joint)]);
        let tracks = properties.filter_map(|property| {
            let values: Vec<_> = postures.iter().filter_map(|posture| property.get(posture)).collect();
            values.iter().find(|&&value| Some(value) != property.get(rest))?;
            Some(Track { property, curve: Curve::new(Interpolation::Linear, times.into(), values).ok()? })
        });
        Self { duration: times.last().copied().unwrap_or(0.0), ..Self::new(name, tracks.collect()) }
    }

    /// With [`Interpolation::Nlerp`] in place of [`Interpolation::Linear`].
    #[must_use]
    pub fn with_nlerp(mut self) -> Self {
        let curves = self.tracks.iter_mut().map(|track| &mut track.curve.interpolation);
        curves.filter(|how| **how == Interpolation::Linear).for_each(|how| *how = Interpolation::Nlerp);
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// The size of its numbers as glTF would hold them, with equal lists of times counted once. For a compressed track it is
    /// that of its keys and its range.
    pub fn bytes(&self) -> usize {
        let mut lists: Vec<&[f32]> = vec![&self.times];
        let floats = self.tracks.iter().map(|Track { property, curve }| {
            lists.extend((!lists.contains(&&curve.times[..])).then_some(&curve.times[..]));
            curve.values.len() * if property.is_rotation() { 4 } else { property.joint().map_or(1, |_| 3) }
        });
        4 * (floats.sum::<usize>() + lists.iter().map(|times| times.len()).sum::<usize>())
            + self.packed.iter().map(Packed::bytes).sum::<usize>()
    }

    /// The joint of each track.
    pub(crate) fn joints(&self) -> impl Iterator<Item = usize> {
        self.values(0.0, |_| true).filter_map(|(property, _)| property.joint())
    }

    /// The times of all its keys, and some between those of a cubic curve.
    pub(crate) fn key_times(&self) -> Vec<f32> {
        let mut times = [&self.times[..], &[0.0, self.duration]].concat();
        for Track { curve, .. } in &self.tracks {
            times.extend(subdivided(
                &curve.times,
                if curve.interpolation == Interpolation::Cubic { 4 } else { 1 },
            ));
        }
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    /// Sets what it has tracks for, and leaves the rest. A track for what the posture lacks does nothing.
    pub fn sample(&self, time: f32, posture: &mut Posture) {
        self.values(time, |_| true).for_each(|(property, value)| _ = property.set(posture, value));
    }

    /// Where it has one joint, which is otherwise as `own`.
    pub(crate) fn joint_at(&self, time: f32, joint: usize, mut own: crate::Transform) -> crate::Transform {
        for (property, value @ [x, y, z, _]) in self.values(time, |property| property.joint() == Some(joint))
        {
            match property {
                Property::Translation(_) => own.translation = vec3(x, y, z),
                Property::Rotation(_) => {
                    own.rotation = Some(Quat::from(value).normalize())
                        .filter(|turn| turn.is_finite())
                        .unwrap_or(own.rotation)
                }
                _ => {}
            }
        }
        own
    }

    fn values(
        &self,
        time: f32,
        is_wanted: impl Fn(Property) -> bool + Copy,
    ) -> impl Iterator<Item = (Property, [f32; 4])> {
        let passed = self.times.partition_point(|&key| key <= time);
        let plain = self
            .tracks
            .iter()
            .filter(move |track| is_wanted(track.property))
            .map(move |track| (track.property, track.at(time)));
        let packed = self.packed.iter().filter(move |track| is_wanted(track.property));
        plain.chain(packed.map(move |track| (track.property, track.at(&self.times, passed, time))))
    }
}

/// With each gap cut into so many parts.
pub(crate) fn subdivided(times: &[f32], parts: u32) -> impl Iterator<Item = f32> {
    let gaps = times.windows(2).flat_map(move |gap| {
        (0..parts).map(move |part| gap[0] + (gap[1] - gap[0]) * part as f32 / parts as f32)
    });
    gaps.chain(times.last().copied())
}
