//! Snapshots of a run, as evenly spread as a budget of memory allows.

/// Each is kept as bytes, so its size is known exactly, with a `T` that says where it came from.
pub(super) struct Timeline<T> {
    entries: Vec<Entry<T>>,
    budget: usize,
    /// The steps from one to the next.
    stride: u64,
}

pub(super) struct Entry<T> {
    pub step: u64,
    pub bytes: Box<[u8]>,
    pub origin: T,
}

impl<T> Timeline<T> {
    pub fn new(budget: usize) -> Self {
        Self { entries: Vec::new(), budget, stride: 1 }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.entries.iter().map(|entry| entry.bytes.len()).sum()
    }

    pub fn last_step(&self) -> Option<u64> {
        self.entries.last().map(|entry| entry.step)
    }

    pub fn wants(&self, step: u64) -> bool {
        self.last_step().is_none_or(|last| step >= last + self.stride)
    }

    /// The last at or before a step.
    pub fn at(&self, step: u64) -> Option<&Entry<T>> {
        self.entries[..self.entries.partition_point(|entry| entry.step <= step)].last()
    }

    /// It must be later than all the others.
    pub fn push(&mut self, entry: Entry<T>) {
        self.entries.push(entry);
        self.set_budget(self.budget);
    }

    pub fn forget_after(&mut self, step: u64) {
        self.entries.truncate(self.entries.partition_point(|entry| entry.step <= step));
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.budget);
    }

    /// Drops every second snapshot until the rest fit. The first goes last.
    pub fn set_budget(&mut self, budget: usize) {
        self.budget = budget;
        while self.bytes() > budget {
            let (count, mut index) = (self.entries.len(), 0);
            self.entries.retain(|_| {
                index += 1;
                count > 1 && index % 2 == 1
            });
            self.stride = (self.stride * 2).min(1 << 30);
        }
    }
}

#[test]
fn a_long_run_stays_within_the_budget_and_evenly_covered() {
    let mut timeline = Timeline::new(10_000);
    for step in 0..5000 {
        if timeline.wants(step) {
            timeline.push(Entry { step, bytes: vec![0; 100].into(), origin: () });
        }
        assert!(timeline.bytes() <= 10_000);
    }
    // At least half of the hundred that fit are kept, so they are at most a fiftieth of the run apart.
    assert!((0..5000).all(|step| step - timeline.at(step).unwrap().step < 100));
    timeline.set_budget(99);
    assert_eq!(timeline.len(), 0);
}
