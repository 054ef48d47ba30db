//! Takes patches into a batch as a step begins, and gives them their forces as it ends.

use super::frame::{Frame, Parts};
use super::{ContactBatch, coupling, overlap};
use crate::rigid::Rigids;
use crate::rigid::link::{MOST_LOAD, smoothing};
use crate::rigid::moving::MovingBodies;
use crate::rigid::patch::{Patch, UNUSED};
use crate::rigid::rows::{Ending, Members};
use crate::{Vec3, vec3};
use ripplet_compute::{LANES, Lanes, Real, Record, Simd, Wide, gather, gather_all};

ripplet_compute::shader!("transfer.wgsl", constants [DEEP = overlap::DEEP, UNUSED]);

impl ContactBatch {
    #[inline(always)]
    pub(super) fn take_patches<S: Simd>(
        &mut self,
        simd: S,
        members: &Members,
        world: &Rigids<'_>,
        bodies: &MovingBodies,
    ) {
        let mut patches = [&Patch::EMPTY; LANES];
        for (patch, source) in patches.iter_mut().zip(&members.sources[..members.count]) {
            *patch = &world.contacts.get(source.index as usize).patches[source.part as usize];
        }
        let (ends, [a, b]) = self.ends.prepare(simd, bodies);
        let [(normal, ahead), (friction, twist)] = gather_all(
            simd,
            #[inline(always)]
            |lane| [patches[lane].normal, patches[lane].friction],
        );
        let (normal, zero) = (a.rotation.rotate(normal), Wide::splat(simd, 0.0));
        let (offset, size, lightness) =
            (a.offset_to(&b), a.radius.at_most(b.radius), ends.0.inverse_mass + ends.1.inverse_mass);
        (self.count, self.lightness) = (members.points.max(1), lightness.store());

        // Both impulses act at one point, the lighter body's, so angular momentum is conserved. Bodies
        // that have yet to meet will be at one point when they do.
        let a_is_lighter = ends.0.inverse_mass.above(ends.1.inverse_mass);
        let (mut arms, mut between, mut nearest) = ([offset; 4], offset, zero + UNUSED);
        for (index, point) in self.points[..self.count].iter_mut().enumerate() {
            let [(anchor_a, measured), (anchor_b, force)] = gather_all(
                simd,
                #[inline(always)]
                |lane| patches[lane].anchors[index],
            );
            let (arm_a, arm_b) = (a.rotation.rotate(anchor_a), b.rotation.rotate(anchor_b));
            let separation = measured + normal.dot(offset + (arm_b - arm_a));
            if index == 0 {
                between = Vec3::select(ahead.above(zero), arm_a - arm_b, offset);
            }
            arms[index] = Vec3::select(a_is_lighter, arm_a, arm_b);
            (point.separation, point.initial_separation) = (separation.store(), separation.store());
            (point.impulse, point.mass) =
                (force.store(), (zero + 1.0).only(measured.below(zero + UNUSED)).store());
            nearest = nearest.at_most(separation);
        }
        self.is_deep = nearest.below(zero - overlap::DEEP).bits() != 0;

        let center = self.center_of(simd, &arms, nearest, size);
        let frame = Frame {
            normal,
            tangent: normal.perpendicular(),
            arms: [
                Vec3::select(a_is_lighter, center, center + between),
                Vec3::select(a_is_lighter, center - between, center),
            ],
        };
        let (response, other) = (frame.response(&ends), frame.other());
        let mut rows = [normal; 4];
        for (index, point) in self.points[..self.count].iter_mut().enumerate() {
            let from_center = arms[index] - center;
            let row = vec3(zero + 1.0, from_center.dot(other), -from_center.dot(frame.tangent));
            let rates = response.pressing * row;
            // Locked axes can leave a row that hardly moves anything.
            let counts = point.mass.load(simd).above(zero) & rates.dot(row).above(lightness * 1e-4);
            point.levers = [row.y.store(), row.z.store()];
            point.distance_from_center = (row.y * row.y + row.z * row.z).sqrt().store();
            point.mass = rates.dot(row).inverse_or_zero().only(counts).store();
            point.impulse = point.impulse.load(simd).only(counts).store();
            for (earlier, &row) in rows[..index].iter().enumerate() {
                self.couplings[coupling(index, earlier)] = rates.dot(row).store();
            }
            rows[index] = row;
        }
        (self.frame, self.dragging, self.total_impulse) =
            (frame.store(), response.dragging[0].store(), Vec3::default());
        if self.count > 1 {
            self.dragging_by_tilt = [response.dragging[1].store(), response.dragging[2].store()];
        }

        let [(of_a, _)] = self.ends.properties(
            simd,
            0,
            bodies,
            #[inline(always)]
            |own| [own.material],
        );
        let [(of_b, _)] = self.ends.properties(
            simd,
            1,
            bodies,
            #[inline(always)]
            |own| [own.material],
        );
        self.friction.prepare(&response);
        self.friction.coefficient = (of_a.x * of_b.x).sqrt().store();
        self.friction.impulse = vec3(friction.dot(frame.tangent), friction.dot(other), twist).store();
        self.bounces = self.restitution.prepare(of_a.y.at_least(of_b.y), size, normal, world.gravity, &ends);
        // Of two round bodies, it is the smaller that rolls on the other.
        let (small, large) =
            (a.rolling_radius.at_most(b.rolling_radius), a.rolling_radius.at_least(b.rolling_radius));
        let lever = of_a.z.at_least(of_b.z) * Wide::select(small.above(zero), small, large);
        self.rolls = lever.above(zero).bits() != 0;
        if self.rolls {
            self.rolling.lever = lever.store();
            self.rolling.impulse = gather(simd, |lane| patches[lane].rolling).0.store();
        }
    }

    /// The centre of friction. It leaves out points that are well above the nearest.
    #[inline(always)]
    fn center_of<S: Simd>(
        &self,
        simd: S,
        arms: &[Vec3<Wide<S>>; 4],
        nearest: Wide<S>,
        size: Wide<S>,
    ) -> Vec3<Wide<S>> {
        if self.count == 1 {
            return arms[0];
        }
        let (mut sum, mut total) = (Vec3::ZERO.widen(simd), size.constant(0.0));
        let falloff = (size * 0.02).inverse_or_zero();
        for (point, &arm) in self.points[..self.count].iter().zip(arms) {
            let weight = ((nearest - point.separation.load(simd)) * falloff + 1.0).positive_part();
            (sum, total) = (sum + arm * weight, total + weight);
        }
        sum * total.inverse_or_zero()
    }

    #[inline(always)]
    pub(super) fn return_forces<S: Simd>(
        &self,
        simd: S,
        members: &Members,
        world: &Rigids<'_>,
        ending: Ending,
    ) {
        let (frame, still) = (self.frame.load(simd), Vec3::ZERO.widen(simd));
        let mean = self.total_impulse.load(simd) * (1.0 / ending.dt);
        let [mean_force, _] = frame.in_world(Parts {
            pressing: vec3(mean.x, still.y, still.z),
            sliding: vec3(mean.y, mean.z, still.z),
        });
        // Forces from a body that turned non-finite must not reach the next step.
        let is_sound = (mean_force.abs().dot(Vec3::splat(still.x + 1.0))).below(still.x + f32::INFINITY);
        let mean_force = Vec3::select(is_sound, mean_force, still);
        let sliding = Vec3::select(is_sound, self.friction.impulse.load(simd) * (1.0 / ending.h), still);
        let (friction, twist) =
            (frame.in_world(Parts { pressing: still, sliding })[0].store(), sliding.z.store());
        let mut forces = [Lanes::default(); 4];
        for (force, point) in forces.iter_mut().zip(&self.points[..self.count]) {
            *force = (point.impulse.load(simd) * (1.0 / ending.h)).only(is_sound).store();
        }
        let rolling = match self.rolls {
            true => Some(
                Vec3::select(is_sound, self.rolling.impulse.load(simd) * (1.0 / ending.h), still).store(),
            ),
            false => None,
        };
        let share = smoothing(ending.dt);
        let loads =
            ((mean_force.length() * self.lightness.load(simd)).at_most(still.x + MOST_LOAD) * share).store();
        let mean_force = mean_force.store();
        for (lane, source) in (0..LANES).zip(&members.sources[..members.count]) {
            world.contacts.update(
                source.index as usize,
                #[inline(always)]
                |contact| {
                    // The first patch is in the earliest colour.
                    contact.load =
                        contact.load * if source.part == 0 { 1.0 - share } else { 1.0 } + loads[lane];
                    let patch = &mut contact.patches[source.part as usize];
                    (patch.friction, patch.mean_force) =
                        (Record::new(friction.lane(lane), twist[lane]), mean_force.lane(lane));
                    for ([_, anchor], force) in patch.anchors.iter_mut().zip(&forces).take(self.count) {
                        *anchor = Record::new(anchor.xyz(), force[lane]);
                    }
                    rolling.as_ref().inspect(|rolling| patch.rolling = Record::new(rolling.lane(lane), 0.0));
                },
            );
        }
    }
}
