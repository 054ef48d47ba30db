//! Judges figures against their targets, and counts the misses for the exit status.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static MISSES: AtomicU32 = AtomicU32::new(0);

pub fn verdict(is_met: bool) -> &'static str {
    MISSES.fetch_add(u32::from(!is_met), Relaxed);
    if is_met { "met" } else { "MISSED" }
}

pub fn misses() -> u32 {
    MISSES.load(Relaxed)
}
