//! Which vertices of a deformable take a particle's pressure.
//!
//! A surface that moves at u changes γ at ∫ W·(u·n) dA, so every triangle within the kernel has a part in ∇γ. If the
//! nearest took it all, a cloth finer than the liquid would dent there at no cost, wrap itself round the particle, and
//! never bear any pressure. Nor would the two sides of a fold be pushed apart.

use crate::Vec3;
use ripplet_compute::LANES;

ripplet_compute::shader!("footprint.wgsl", constants [SLOTS, LEAST_SHARE]);

/// The most vertices under one particle. What more would take goes to the nearest triangle.
const SLOTS: usize = 32;
/// So does any part below this share of them all.
const LEAST_SHARE: f32 = 0.03;

/// A vertex's part in the ∇γ of a touch.
#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub vertex: u32,
    /// Where its impulses are summed, once it is enlisted.
    pub share: u32,
    pub gradient: Vec3,
}

/// The parts that one wall has given each particle of a pack so far, in a hash table each.
#[derive(Default)]
pub(super) struct Footprints {
    used: [u32; LANES],
    parts: [[(u32, Vec3); SLOTS]; LANES],
}

impl Footprints {
    pub fn clear(&mut self) {
        self.used = [0; LANES];
    }

    #[inline]
    pub fn add(&mut self, lane: usize, vertex: u32, gradient: Vec3) {
        let first = (vertex.wrapping_mul(0x9E37_79B9) >> (32 - SLOTS.ilog2())) as usize;
        for slot in (first..first + SLOTS).map(|slot| slot % SLOTS) {
            let part = &mut self.parts[lane][slot];
            if self.used[lane] >> slot & 1 == 0 {
                self.used[lane] |= 1 << slot;
                return *part = (vertex, gradient);
            } else if part.0 == vertex {
                return part.1 += gradient;
            }
        }
    }

    /// Adds a lane's parts times `scale` to `feet`, and gives the `nearest` corners what those lack of `gradient`.
    pub fn list(
        &self,
        lane: usize,
        scale: f32,
        gradient: Vec3,
        nearest: ([u32; 3], Vec3),
        feet: &mut Vec<Foot>,
    ) {
        let slots = (0..SLOTS).filter(|slot| self.used[lane] >> slot & 1 == 1);
        let parts = slots.map(|slot| (self.parts[lane][slot].0, self.parts[lane][slot].1 * scale));
        let least = LEAST_SHARE * parts.clone().map(|part| part.1.length()).sum::<f32>();
        let (first, mut rest) = (feet.len(), gradient);
        for (vertex, gradient) in parts.filter(|part| part.1.length_squared() > least * least) {
            feet.push(Foot { vertex, share: 0, gradient });
            rest -= gradient;
        }
        for (vertex, weight) in nearest.0.into_iter().zip(nearest.1.to_array()).filter(|part| part.1 != 0.0) {
            match feet[first..].iter_mut().find(|foot| foot.vertex == vertex) {
                Some(foot) => foot.gradient += rest * weight,
                None => feet.push(Foot { vertex, share: 0, gradient: rest * weight }),
            }
        }
    }
}
