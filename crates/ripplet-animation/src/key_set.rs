//! Which of a clip's times a track has keys at, in little over a bit each.

const BLOCK: usize = 16;

/// Each block has the number of keys before it, and a bit for each of its times.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KeySet(Vec<(u16, u16)>);

impl KeySet {
    /// There may be up to 65,535.
    pub fn all(count: usize) -> Self {
        Self(
            (0..count)
                .step_by(BLOCK)
                .map(|first| (first as u16, u16::MAX >> (first + BLOCK).saturating_sub(count)))
                .collect(),
        )
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    /// Takes a key out, or puts it in.
    pub fn flip(&mut self, time: usize) {
        self.0[time / BLOCK].1 ^= 1 << (time % BLOCK);
        for block in time / BLOCK + 1..self.0.len() {
            self.0[block].0 = self.0[block - 1].0 + self.0[block - 1].1.count_ones() as u16;
        }
    }

    /// The number of keys before a time.
    pub fn rank(&self, time: usize) -> usize {
        let (before, bits) = self.0[time / BLOCK];
        usize::from(before) + (bits & !(u16::MAX << (time % BLOCK))).count_ones() as usize
    }

    /// The last key before a time.
    pub fn before(&self, time: usize) -> Option<usize> {
        let last = time.checked_sub(1)?;
        (0..(last / BLOCK + 1).min(self.0.len())).rev().find_map(|block| {
            let bits = self.0[block].1 & u16::MAX >> (block * BLOCK + BLOCK - 1).saturating_sub(last);
            Some(block * BLOCK + bits.checked_ilog2()? as usize)
        })
    }

    /// The first key after a time.
    pub fn after(&self, time: usize) -> Option<usize> {
        ((time + 1) / BLOCK..self.0.len()).find_map(|block| {
            let bits = self.0[block].1 & u16::MAX << (time + 1).saturating_sub(block * BLOCK);
            (bits != 0).then(|| block * BLOCK + bits.trailing_zeros() as usize)
        })
    }
}
