//! Fits a clip's tracks with as few keys as keep the skin within a bound.
//!
//! Each track may be off by the same distance at the furthest vertex that it moves. The errors of a chain seldom add up in
//! full, so that distance is the largest for which the skin itself, measured, stays within the bound. Then each track in
//! turn is allowed more, where the skin still does.

use crate::clip::subdivided;
use crate::key_set::KeySet;
use crate::packed::Packed;
use crate::{Clip, Influence, Interpolation, Posture, Property, Quat, Skeleton, Skin, Track, Vec3};
use ripplet_compute::Real;
use std::collections::{BTreeMap, BTreeSet};

/// The error is measured so many times between two keys.
const CHECKS: u32 = 4;
const SEARCHES: u32 = 9;
const LOOSENINGS: [f32; 3] = [1.4, 2.0, 3.0];

struct Subject<'a> {
    skeleton: &'a Skeleton,
    skin: &'a Skin,
    vertices: &'a [(Vec3, Influence)],
}

impl Subject<'_> {
    fn positions(&self, posture: &Posture) -> impl Iterator<Item = Vec3> {
        let mut placed = Vec::new();
        self.skeleton.place(posture, &mut placed);
        let palette: Vec<_> = self.skin.palette(&placed).collect();
        self.vertices.iter().map(move |(vertex, influence)| influence.carry(*vertex, &palette))
    }

    fn at(&self, clip: &Clip, time: f32) -> Vec<Vec3> {
        let mut posture = self.skeleton.rest().clone();
        clip.sample(time, &mut posture);
        self.positions(&posture).collect()
    }

    fn keeps_within(&self, whole: &Clip, small: &Clip, times: &[f32], bound: f32) -> bool {
        times.iter().all(|&time| {
            self.at(whole, time).into_iter().zip(self.at(small, time)).all(|(a, b)| (a - b).length() <= bound)
        })
    }

    /// How far the skin moves for a unit of a property's value, at rest.
    fn lever(&self, property: Property, joint: usize) -> f32 {
        let (rest, moved) = (self.skeleton.rest(), self.skeleton.mask(&[joint]));
        if let Property::Translation(_) = property {
            return self.skeleton.above(rest, joint).scale.abs().max_element();
        }
        let is_moved = |influence: &Influence| {
            let joints = influence
                .bones
                .map(|bone| self.skin.bones.get(bone as usize).and_then(|bone| moved.get(bone.0)));
            joints
                .into_iter()
                .zip(influence.weights)
                .any(|(moved, weight)| moved == Some(&1.0) && weight > 0.0)
        };
        let (center, skin) =
            (self.skeleton.whole(rest, joint).translation, self.positions(rest).zip(self.vertices));
        let reach = skin
            .filter(|(_, (_, influence))| is_moved(influence))
            .fold(0.0, |reach, (at, _)| (at - center).length().at_least(reach));
        // A quaternion changes by half the angle.
        if property.is_rotation() { 2.0 * reach } else { reach }
    }
}

fn normalized(property: Property, value: [f32; 4]) -> [f32; 4] {
    if property.is_rotation() {
        Quat::from(value).normalize().into()
    } else {
        [value[0], value[1], value[2], 0.0]
    }
}

/// A track, with its values at the times that are checked.
struct Wanted<'a> {
    track: &'a Track,
    values: Vec<[f32; 4]>,
    lever: f32,
}

impl Wanted<'_> {
    fn error(&self, check: usize, value: [f32; 4]) -> f32 {
        let (wanted, value) = (self.values[check], normalized(self.track.property, value));
        let apart = |sign: f32| {
            (0..4)
                .map(|part| (wanted[part] - sign * value[part]) * (wanted[part] - sign * value[part]))
                .sum::<f32>()
        };
        self.lever
            * if self.track.property.is_rotation() { apart(1.0).at_most(apart(-1.0)) } else { apart(1.0) }
                .sqrt()
    }

    fn holds(
        &self,
        packed: &Packed,
        [times, checks]: [&[f32]; 2],
        range: std::ops::Range<usize>,
        allowed: f32,
    ) -> bool {
        range.into_iter().all(|check| {
            self.error(check, packed.at(times, check / CHECKS as usize + 1, checks[check])) <= allowed
        })
    }

    /// It starts with every key, and drops each that it can do without.
    fn fit(&self, is_spline: bool, grids @ [times, checks]: [&[f32]; 2], allowed: f32) -> Option<Packed> {
        let mut packed = Packed::new(self.track.property, is_spline, &self.values);
        let all: Vec<_> =
            self.values.iter().step_by(CHECKS as usize).map(|&value| packed.pack(value)).collect();
        for (keys, values) in
            [(KeySet::default(), vec![all[times.len() / 2]]), (KeySet::all(times.len()), all)]
        {
            (packed.keys, packed.values) = (keys, values);
            if self.holds(&packed, grids, 0..checks.len(), allowed) {
                while self.thin(&mut packed, grids, allowed) {}
                return Some(packed);
            }
        }
        None
    }

    /// It tries every other key, so that those that stay are evenly spread, and says whether it dropped any.
    fn thin(&self, packed: &mut Packed, grids: [&[f32]; 2], allowed: f32) -> bool {
        let (count, mut kept) = (packed.values.len(), 0);
        while let Some((key, next)) =
            packed.keys.after(kept).and_then(|key| Some((key, packed.keys.after(key)?)))
        {
            let (index, [first, last]) = (
                packed.keys.rank(key),
                [packed.keys.before(kept).unwrap_or(kept), packed.keys.after(next).unwrap_or(next)],
            );
            let dropped = packed.values.remove(index);
            packed.keys.flip(key);
            kept = next;
            if !self.holds(packed, grids, first * CHECKS as usize..last * CHECKS as usize, allowed) {
                packed.values.insert(index, dropped);
                packed.keys.flip(key);
                kept = key;
            }
        }
        packed.values.len() < count
    }

    /// Nothing if it can stay at rest, and the track itself if it cannot be packed.
    fn smallest(&self, rest: &Posture, grids: [&[f32]; 2], allowed: f32) -> Option<Result<Packed, Track>> {
        let rest = self.track.property.get(rest)?;
        (0..self.values.len()).find(|&check| self.error(check, rest) > allowed)?;
        let fits = [false, true].into_iter().filter_map(|is_spline| self.fit(is_spline, grids, allowed));
        Some(fits.min_by_key(Packed::bytes).ok_or_else(|| self.track.clone()))
    }
}

/// One key for a track that never changes, and no track if that is at rest.
fn without_repeats(track: &Track, rest: &Posture) -> Option<Track> {
    let (Track { property, curve }, first) = (track, track.curve.values[0]);
    if curve.interpolation == Interpolation::Cubic || curve.values.iter().any(|&value| value != first) {
        return Some(track.clone());
    }
    let curve = crate::Curve { interpolation: Interpolation::Step, times: vec![0.0], values: vec![first] };
    (property.get(rest) != Some(first)).then_some(Track { property: *property, curve })
}

/// The vertices of each bone that are furthest in 26 directions. Errors are largest there.
fn outermost(vertices: &[(Vec3, Influence)]) -> Vec<(Vec3, Influence)> {
    let mut best = BTreeMap::new();
    for (index, (vertex, influence)) in vertices.iter().enumerate() {
        for way in (0..27).filter(|&way| way != 13) {
            let reach = vertex.dot([way % 3, way / 3 % 3, way / 9].map(|step| step as f32 - 1.0).into());
            let known = best.entry((influence.bones[0], way)).or_insert((reach, index));
            *known = if reach > known.0 { (reach, index) } else { *known };
        }
    }
    best.into_values()
        .map(|(_, index)| index)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(|index| vertices[index])
        .collect()
}

impl Clip {
    /// A smaller copy, with which none of these vertices is further than `bound` from where this clip has it, at its keys and
    /// at three times between each two. It is to be sampled over the rest posture, since tracks that stay there are dropped.
    /// Morph weights and steps that change, and whatever 48 bits cannot hold within the bound are kept as they are.
    #[must_use]
    pub fn compressed(
        &self,
        skeleton: &Skeleton,
        skin: &Skin,
        vertices: &[(Vec3, Influence)],
        bound: f32,
    ) -> Self {
        let (subject, times) = (Subject { skeleton, skin, vertices }, self.key_times());
        if times.len() > usize::from(u16::MAX) || !self.packed.is_empty() {
            return self.clone();
        }
        let checks: Vec<f32> = subdivided(&times, CHECKS).collect();
        let (mut kept, mut tracks) = (Vec::new(), Vec::new());
        for track in &self.tracks {
            match track.property.joint().filter(|_| track.curve.interpolation != Interpolation::Step) {
                None => kept.extend(without_repeats(track, skeleton.rest())),
                Some(joint) => {
                    let values =
                        checks.iter().map(|&time| normalized(track.property, track.at(time))).collect();
                    tracks.push(Wanted { track, values, lever: subject.lever(track.property, joint) });
                }
            }
        }
        let fit =
            |track: &Wanted<'_>, allowed: f32| track.smallest(skeleton.rest(), [&times, &checks], allowed);
        let assemble = |fits: &[Option<Result<Packed, Track>>]| {
            let mut clip = Self::new(self.name(), kept.clone());
            (clip.times, clip.duration) = (times.clone(), self.duration());
            for fit in fits.iter().flatten().cloned() {
                fit.map_or_else(|track| clip.tracks.push(track), |packed| clip.packed.push(packed));
            }
            clip
        };
        let (outermost, mut best) = (outermost(vertices), self.clone());
        let probes = Subject { vertices: &outermost, ..subject };
        // The margin is for the vertices that are not probed.
        for bound_at_probes in [0.98, 0.85, 0.6].map(|share| share * bound) {
            let is_close = |fits: &[_]| probes.keeps_within(self, &assemble(fits), &checks, bound_at_probes);
            let mut span = [0.0, 2.0 * bound];
            for _ in 0..SEARCHES {
                let allowed = 0.5 * (span[0] + span[1]);
                span[usize::from(!is_close(
                    &tracks.iter().map(|track| fit(track, allowed)).collect::<Vec<_>>(),
                ))] = allowed;
            }
            let mut fits: Vec<_> = tracks.iter().map(|track| fit(track, span[0])).collect();
            for (loosening, index) in LOOSENINGS
                .into_iter()
                .flat_map(|loosening| (0..tracks.len()).map(move |index| (loosening, index)))
            {
                let tighter = std::mem::replace(&mut fits[index], fit(&tracks[index], loosening * span[0]));
                if fits[index] != tighter && !is_close(&fits) {
                    fits[index] = tighter;
                }
            }
            let clip = assemble(&fits);
            if subject.keeps_within(self, &clip, &checks, bound) {
                best = if clip.bytes() < best.bytes() { clip } else { best };
                break;
            }
        }
        best
    }
}
