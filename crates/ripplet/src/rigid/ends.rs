//! The two bodies of each of sixteen constraints, in and out of registers.

use super::moving::{Displacement, MovingBodies, Velocity};
use crate::{Quat, Vec3};
use ripplet_compute::{LANES, Lanes, Real, SharedSlice, Simd, Sym3, Wide, gather, scatter};

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Ends {
    /// Read only if `locked`. It comes first so that what is always read lies together.
    mobility: [Vec3<Lanes>; 2],
    pub inverse_inertia: [Sym3<Lanes>; 2],
    pub slots: [[u32; LANES]; 2],
    /// Whether any of the bodies has a locked axis.
    locked: bool,
}

/// One end of sixteen constraints, in registers.
#[derive(Clone, Copy)]
pub(super) struct End<S: Simd> {
    pub linear: Vec3<Wide<S>>,
    pub angular: Vec3<Wide<S>>,
    pub inverse_mass: Wide<S>,
    /// The inverse mass along each axis.
    pub mobility: Vec3<Wide<S>>,
    pub inverse_inertia: Sym3<Wide<S>>,
}

pub(super) type Pair<S> = (End<S>, End<S>);

#[derive(Clone, Copy)]
pub(super) struct SweptBodies<'a> {
    pub velocities: SharedSlice<'a, Velocity>,
    pub displacements: SharedSlice<'a, Displacement>,
    pub dynamic: usize,
}

impl<S: Simd> End<S> {
    #[inline(always)]
    pub fn velocity_at(&self, arm: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        self.linear + self.angular.cross(arm)
    }

    #[inline(always)]
    pub fn push(&mut self, impulse: Vec3<Wide<S>>, torque: Vec3<Wide<S>>) {
        self.linear += impulse.scale(self.mobility);
        self.angular += self.inverse_inertia * torque;
    }
}

impl Ends {
    /// Takes the bodies in its `slots`, and returns them as the step begins, with their rotations.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S, bodies: &MovingBodies) -> (Pair<S>, [Quat<Wide<S>>; 2]) {
        let zero = Wide::splat(simd, 0.0);
        let mut rotations = [Quat { xyz: Vec3::splat(zero), w: zero }; 2];
        self.locked = false;
        for (end, rotation) in rotations.iter_mut().enumerate() {
            let properties = |lane: usize| &bodies.properties[self.slots[end][lane] as usize];
            (rotation.xyz, rotation.w) = gather(simd, |lane| properties(lane).rotation);
            let (mobility, locked) = gather(simd, |lane| properties(lane).mobility);
            self.inverse_inertia[end] = Sym3 {
                diagonal: gather(simd, |lane| properties(lane).inverse_inertia[0]).0.store(),
                off_diagonal: gather(simd, |lane| properties(lane).inverse_inertia[1]).0.store(),
            };
            self.locked |= locked.above(zero).bits() != 0;
            self.mobility[end] = mobility.store();
        }
        let velocity = |slot: usize| bodies.velocities[slot];
        ((self.read_end(simd, 0, velocity), self.read_end(simd, 1, velocity)), rotations)
    }

    #[inline(always)]
    fn read_end<S: Simd>(&self, simd: S, end: usize, velocity: impl Fn(usize) -> Velocity) -> End<S> {
        let slots = &self.slots[end];
        let (linear, inverse_mass) = gather(simd, |lane| velocity(slots[lane] as usize).linear);
        let (angular, _) = gather(simd, |lane| velocity(slots[lane] as usize).angular);
        let mobility = if self.locked { self.mobility[end].load(simd) } else { Vec3::splat(inverse_mass) };
        End { linear, angular, inverse_mass, mobility, inverse_inertia: self.inverse_inertia[end].load(simd) }
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, bodies: &SweptBodies<'_>) -> Pair<S> {
        let velocity = |slot| bodies.velocities.get(slot);
        (self.read_end(simd, 0, velocity), self.read_end(simd, 1, velocity))
    }

    #[inline(always)]
    pub fn write<S: Simd>(&self, (a, b): &Pair<S>, bodies: &SweptBodies<'_>) {
        self.write_end(0, a, bodies);
        self.write_end(1, b, bodies);
    }

    #[inline(always)]
    fn write_end<S: Simd>(&self, index: usize, end: &End<S>, bodies: &SweptBodies<'_>) {
        let (linear, angular) =
            (scatter(end.linear, end.inverse_mass), scatter(end.angular, end.inverse_mass));
        for (lane, &slot) in self.slots[index].iter().enumerate() {
            if (slot as usize) < bodies.dynamic {
                bodies.velocities.update(slot as usize, |velocity| {
                    velocity.linear = linear[lane];
                    velocity.angular = angular[lane];
                });
            }
        }
    }

    /// How far one end has moved and turned since the step began.
    #[inline(always)]
    pub fn moved<S: Simd>(
        &self,
        simd: S,
        end: usize,
        bodies: &SweptBodies<'_>,
    ) -> (Vec3<Wide<S>>, Quat<Wide<S>>) {
        let moved = |lane: usize| bodies.displacements.get(self.slots[end][lane] as usize);
        let (xyz, w) = gather(simd, |lane| moved(lane).turn);
        (gather(simd, |lane| moved(lane).translation).0, Quat { xyz, w })
    }

    /// Moves and turns one end at once.
    #[inline(always)]
    pub fn displace<S: Simd>(
        &self,
        simd: S,
        end: usize,
        [shift, turn]: [Vec3<Wide<S>>; 2],
        bodies: &SweptBodies<'_>,
    ) {
        let (translation, old) = self.moved(simd, end, bodies);
        let new = old.turned(turn);
        let (translations, turns) = (scatter(translation + shift, new.w), scatter(new.xyz, new.w));
        for (lane, &slot) in self.slots[end].iter().enumerate() {
            if (slot as usize) < bodies.dynamic {
                bodies.displacements.update(slot as usize, |moved| {
                    moved.translation = translations[lane];
                    moved.turn = turns[lane];
                });
            }
        }
    }

    /// Gives each end the inertia that it has after its turn from the `initial` one. With the inertia of a
    /// moment ago, a thin link that whips round would gain energy.
    #[inline(always)]
    pub fn turn_inertias<S: Simd>(
        &mut self,
        simd: S,
        initial: &[Sym3<Lanes>; 2],
        turns: [Quat<Wide<S>>; 2],
        (a, b): &mut Pair<S>,
    ) {
        a.inverse_inertia = initial[0].load(simd).rotated(turns[0]);
        b.inverse_inertia = initial[1].load(simd).rotated(turns[1]);
        self.inverse_inertia[0] = a.inverse_inertia.store();
        self.inverse_inertia[1] = b.inverse_inertia.store();
    }
}
