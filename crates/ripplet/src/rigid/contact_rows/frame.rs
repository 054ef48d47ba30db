//! The frame of a patch: its normal n from a to b, two tangents t and o = n × t, and its centre at the arms r.
//!
//! All of a patch's rows depend on the bodies through six rates: the parts along those axes of the slip
//! v_b + ω_b × r_b − v_a − ω_a × r_a and of the spin ω_b − ω_a. So a pass measures those once, solves the rows among
//! themselves, and pushes the bodies once.

use crate::rigid::ends::Pair;
use crate::{Vec3, vec3};
use ripplet_compute::{Lanes, Simd, Sym3, Wide};

#[derive(Clone, Copy, Default)]
pub(super) struct Frame<T> {
    pub normal: Vec3<T>,
    pub tangent: Vec3<T>,
    pub arms: [Vec3<T>; 2],
}

/// Rates, or the impulses that go with them.
#[derive(Clone, Copy)]
pub(super) struct Parts<T> {
    /// Along n, about t and about o: what the points bear.
    pub pressing: Vec3<T>,
    /// Along t, along o and about n: what friction bears.
    pub sliding: Vec3<T>,
}

/// J·M⁻¹·Jᵀ for the six rates.
pub(super) struct Response<T> {
    pub pressing: Sym3<T>,
    /// The change of the sliding rates for each pressing impulse.
    pub dragging: [Vec3<T>; 3],
    /// In the tangent plane: its diagonal, then the entry off it.
    pub sliding: Vec3<T>,
    pub twisting: T,
}

impl Frame<Lanes> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Frame<Wide<S>> {
        let arms = [self.arms[0].load(simd), self.arms[1].load(simd)];
        Frame { normal: self.normal.load(simd), tangent: self.tangent.load(simd), arms }
    }
}

impl<S: Simd> Frame<Wide<S>> {
    #[inline(always)]
    pub fn store(self) -> Frame<Lanes> {
        let arms = [self.arms[0].store(), self.arms[1].store()];
        Frame { normal: self.normal.store(), tangent: self.tangent.store(), arms }
    }

    #[inline(always)]
    pub fn other(&self) -> Vec3<Wide<S>> {
        self.normal.cross(self.tangent)
    }

    /// For the linear and the angular part of each body's motion.
    #[inline(always)]
    pub fn parts_of(&self, [a, b]: [[Vec3<Wide<S>>; 2]; 2]) -> Parts<Wide<S>> {
        let slip = (b[0] - a[0]) + (b[1].cross(self.arms[1]) - a[1].cross(self.arms[0]));
        let (spin, n, t, o) = (b[1] - a[1], self.normal, self.tangent, self.other());
        Parts {
            pressing: vec3(n.dot(slip), t.dot(spin), o.dot(spin)),
            sliding: vec3(t.dot(slip), o.dot(slip), n.dot(spin)),
        }
    }

    #[inline(always)]
    pub fn rates(&self, (a, b): &Pair<S>) -> Parts<Wide<S>> {
        self.parts_of([[a.linear, a.angular], [b.linear, b.angular]])
    }

    /// The impulse on the second body, and the torque about the centre.
    #[inline(always)]
    pub fn in_world(&self, Parts { pressing, sliding }: Parts<Wide<S>>) -> [Vec3<Wide<S>>; 2] {
        let (n, t, o) = (self.normal, self.tangent, self.other());
        [n * pressing.x + t * sliding.x + o * sliding.y, t * pressing.y + o * pressing.z + n * sliding.z]
    }

    #[inline(always)]
    pub fn push(&self, [impulse, torque]: [Vec3<Wide<S>>; 2], (a, b): &mut Pair<S>) {
        a.push(-impulse, impulse.cross(self.arms[0]) - torque);
        b.push(impulse, self.arms[1].cross(impulse) + torque);
    }

    /// For impulses of the points alone.
    #[inline(always)]
    pub fn press(&self, pressing: Vec3<Wide<S>>, ends: &mut Pair<S>) {
        self.push([self.normal * pressing.x, self.tangent * pressing.y + self.other() * pressing.z], ends);
    }

    #[inline(always)]
    pub fn response(&self, (a, b): &Pair<S>) -> Response<Wide<S>> {
        let (n, t, o) = (self.normal, self.tangent, self.other());
        let levers = [
            [self.arms[0].cross(n), self.arms[1].cross(n)],
            [self.arms[0].cross(t), self.arms[1].cross(t)],
            [self.arms[0].cross(o), self.arms[1].cross(o)],
        ];
        // Among the three slides, and the spin that each slide's impulse gives.
        let (mut slides, mut spins, axes) = ([[n.x; 3]; 3], [n; 3], [n, t, o]);
        for i in 0..3 {
            let turned = [a.inverse_inertia * levers[i][0], b.inverse_inertia * levers[i][1]];
            let slid = axes[i].scale(a.mobility + b.mobility);
            spins[i] = turned[0] + turned[1];
            for j in 0..=i {
                slides[i][j] = slid.dot(axes[j]) + turned[0].dot(levers[j][0]) + turned[1].dot(levers[j][1]);
            }
        }
        let turns = (a.inverse_inertia + b.inverse_inertia).congruent(axes);
        Response {
            pressing: Sym3 {
                diagonal: vec3(slides[0][0], turns.diagonal.y, turns.diagonal.z),
                off_diagonal: vec3(turns.off_diagonal.x, spins[0].dot(o), spins[0].dot(t)),
            },
            dragging: [
                vec3(slides[1][0], slides[2][0], spins[0].dot(n)),
                vec3(spins[1].dot(t), spins[2].dot(t), turns.off_diagonal.z),
                vec3(spins[1].dot(o), spins[2].dot(o), turns.off_diagonal.y),
            ],
            sliding: vec3(slides[1][1], slides[2][2], slides[2][1]),
            twisting: turns.diagonal.x,
        }
    }
}
