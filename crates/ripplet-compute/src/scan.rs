//! Prefix sums.

use crate::Team;

const BLOCK: usize = 16_384;

/// Replaces each count by the sum of those before it, and returns the sum of all.
pub fn exclusive_scan(team: Team, counts: &mut [u32]) -> u32 {
    if counts.len() <= 2 * BLOCK {
        return scan_from(0, counts);
    }
    // Each block's total is parked in a table on the stack, so the blocks grow with the input.
    let mut totals = [0; 256];
    let size = BLOCK.max(counts.len().div_ceil(totals.len()));
    team.for_each(counts.chunks(size).zip(&mut totals), |(block, total)| *total = block.iter().sum());
    let total = scan_from(0, &mut totals);
    team.for_each(counts.chunks_mut(size).zip(totals), |(block, before)| {
        scan_from(before, block);
    });
    total
}

fn scan_from(start: u32, counts: &mut [u32]) -> u32 {
    counts.iter_mut().fold(start, |before, count| before + std::mem::replace(count, before))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dispatcher, Pool};

    #[test]
    fn odd_numbers_sum_to_squares() {
        let pool = Pool::new(3, Dispatcher::default());
        for length in [0, 1, 1000, 50_001] {
            let mut counts: Vec<u32> = (0..length).map(|n| 2 * n + 1).collect();
            assert_eq!(pool.run(|team| exclusive_scan(team, &mut counts)), length * length);
            assert!(counts.into_iter().eq((0..length).map(|n| n * n)));
        }
    }
}
