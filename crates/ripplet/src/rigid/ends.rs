//! The two bodies of each of sixteen constraints, in and out of registers.

use super::moving::{Displacement, MovingBodies, Properties, Velocity};
use crate::{Quat, Vec3};
use ripplet_compute::{LANES, Lanes, Real, Record, SharedSlice, Simd, Sym3, Wide, WideRecord, gather_all};

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Ends {
    /// Read only if `locked`. It comes first so that what is always read lies together.
    mobility: [Vec3<Lanes>; 2],
    /// Whether any of the bodies has a locked axis.
    locked: bool,
    pub slots: Slots,
    pub inverse_inertia: [Sym3<Lanes>; 2],
}

/// Where the part of a batch begins that every pass reads.
pub(super) const ALWAYS_READ: usize = std::mem::offset_of!(Ends, locked);

#[derive(Clone, Default)]
#[repr(align(64))]
pub(super) struct Slots(pub [[u32; LANES]; 2]);

/// What preparing a constraint needs of one end, beyond its [`End`].
#[derive(Clone, Copy)]
pub(super) struct Placement<S: Simd> {
    center: Vec3<Wide<S>>,
    remainder: Vec3<Wide<S>>,
    pub rotation: Quat<Wide<S>>,
    pub radius: Wide<S>,
    pub rolling_radius: Wide<S>,
}

impl<S: Simd> Placement<S> {
    /// As [`RigidBody::offset_to`](super::RigidBody::offset_to).
    #[inline(always)]
    pub fn offset_to(&self, other: &Self) -> Vec3<Wide<S>> {
        (other.center - self.center) + (other.remainder - self.remainder)
    }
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
    /// Takes the bodies in its `slots`, and returns them as the step begins.
    #[inline(always)]
    pub fn prepare<S: Simd>(&mut self, simd: S, bodies: &MovingBodies) -> (Pair<S>, [Placement<S>; 2]) {
        let (still, zero) = (Vec3::ZERO.widen(simd), Wide::splat(simd, 0.0));
        let rotation = Quat { xyz: still, w: zero };
        let mut placements =
            [Placement { center: still, remainder: still, rotation, radius: zero, rolling_radius: zero }; 2];
        let mut velocities = [[(still, zero); 2]; 2];
        self.locked = false;
        for end in 0..2 {
            let [
                (xyz, w),
                (mobility, locked),
                (diagonal, _),
                (off_diagonal, _),
                (center, radius),
                (remainder, rolling_radius),
            ] = self.properties(
                simd,
                end,
                bodies,
                #[inline(always)]
                |own| {
                    [
                        own.rotation,
                        own.mobility,
                        own.inverse_inertia[0],
                        own.inverse_inertia[1],
                        own.place[0],
                        own.place[1],
                    ]
                },
            );
            placements[end] =
                Placement { center, remainder, rotation: Quat { xyz, w }, radius, rolling_radius };
            (self.inverse_inertia[end], self.mobility[end]) =
                (Sym3 { diagonal, off_diagonal }.store(), mobility.store());
            self.locked |= locked.above(zero).bits() != 0;
            velocities[end] = gather_all(
                simd,
                #[inline(always)]
                |lane| {
                    let velocity = &bodies.velocities[self.slots.0[end][lane] as usize];
                    [velocity.linear, velocity.angular]
                },
            );
        }
        ((self.end(simd, 0, velocities[0]), self.end(simd, 1, velocities[1])), placements)
    }

    #[inline(always)]
    pub fn properties<S: Simd, const N: usize>(
        &self,
        simd: S,
        end: usize,
        bodies: &MovingBodies,
        records: impl Fn(&Properties) -> [Record; N],
    ) -> [WideRecord<S>; N] {
        gather_all(
            simd,
            #[inline(always)]
            |lane| records(&bodies.properties[self.slots.0[end][lane] as usize]),
        )
    }

    #[inline(always)]
    fn end<S: Simd>(
        &self,
        simd: S,
        end: usize,
        [(linear, inverse_mass), (angular, _)]: [WideRecord<S>; 2],
    ) -> End<S> {
        let mobility = if self.locked { self.mobility[end].load(simd) } else { Vec3::splat(inverse_mass) };
        End { linear, angular, inverse_mass, mobility, inverse_inertia: self.inverse_inertia[end].load(simd) }
    }

    #[inline(always)]
    fn read_end<S: Simd>(&self, simd: S, end: usize, bodies: &SweptBodies<'_>) -> End<S> {
        let slots = &self.slots.0[end];
        self.end(
            simd,
            end,
            bodies.velocities.gather_all(
                simd,
                slots,
                #[inline(always)]
                |own| [own.linear, own.angular],
            ),
        )
    }

    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, bodies: &SweptBodies<'_>) -> Pair<S> {
        (self.read_end(simd, 0, bodies), self.read_end(simd, 1, bodies))
    }

    #[inline(always)]
    pub fn write<S: Simd>(&self, (a, b): &Pair<S>, bodies: &SweptBodies<'_>) {
        self.write_end(0, a, bodies);
        self.write_end(1, b, bodies);
    }

    #[inline(always)]
    fn write_end<S: Simd>(&self, index: usize, end: &End<S>, bodies: &SweptBodies<'_>) {
        bodies.velocities.first(bodies.dynamic).scatter_all(
            &self.slots.0[index],
            [(end.linear, end.inverse_mass), (end.angular, end.inverse_mass)],
            #[inline(always)]
            |[linear, angular]| Velocity { linear, angular },
        );
    }

    /// How far one end has moved and turned since the step began.
    #[inline(always)]
    pub fn moved<S: Simd>(
        &self,
        simd: S,
        end: usize,
        bodies: &SweptBodies<'_>,
    ) -> (Vec3<Wide<S>>, Quat<Wide<S>>) {
        let [(translation, _), (xyz, w)] = bodies.displacements.gather_all(
            simd,
            &self.slots.0[end],
            #[inline(always)]
            |own| [own.translation, own.turn],
        );
        (translation, Quat { xyz, w })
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
        bodies.displacements.first(bodies.dynamic).scatter_all(
            &self.slots.0[end],
            [(translation + shift, new.w), (new.xyz, new.w)],
            #[inline(always)]
            |[translation, turn]| Displacement { translation, turn },
        );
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
