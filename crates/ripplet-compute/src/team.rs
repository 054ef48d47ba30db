//! Parallel stages. Callers cut work into blocks whose size does not depend on the thread count,
//! and threads claim those blocks, so which thread runs a block never changes a result.

use crate::Dispatcher;
use crate::crew::{Crew, lock, together};
use bumpalo::Bump;
use std::cell::RefCell;
use std::sync::Mutex;

thread_local! {
    /// Memory for the lists of blocks, one for each stage that this thread can have open.
    static ARENAS: RefCell<Vec<Bump>> = const { RefCell::new(Vec::new()) };
}

/// The threads and the instruction set that a world steps with.
#[derive(Debug, Default)]
pub struct Pool {
    crew: Crew,
    dispatcher: Dispatcher,
}

impl Pool {
    /// The caller is one of the `threads`. Where no others can be started, it works alone.
    pub fn new(threads: usize, dispatcher: Dispatcher) -> Self {
        Self { crew: Crew::new(threads.saturating_sub(1)), dispatcher }
    }

    /// The number of threads really in use.
    pub fn threads(&self) -> usize {
        self.crew.helpers + 1
    }

    /// Runs `work` on the calling thread, and the others join in its stages.
    pub fn run<R>(&self, work: impl FnOnce(Team) -> R) -> R {
        self.crew.lead(|| work(Team { threads: self.threads(), simd: self.dispatcher }))
    }
}

/// Runs parallel stages. The default is one thread on the best instruction set.
#[derive(Clone, Copy, Debug)]
pub struct Team {
    threads: usize,
    /// The instruction set, for [`dispatch!`](crate::dispatch).
    pub simd: Dispatcher,
}

impl Default for Team {
    fn default() -> Self {
        Self::alone(Dispatcher::default())
    }
}

impl Team {
    /// The calling thread alone, for work too small to pay for waking the others.
    pub fn alone(simd: Dispatcher) -> Self {
        Self { threads: 1, simd }
    }

    /// How many threads share the work.
    pub fn threads(self) -> usize {
        self.threads
    }

    /// The calling thread's number among them.
    pub fn seat(self) -> usize {
        crate::crew::seat() % self.threads
    }

    /// Calls `work` on every block, in any order, and returns when all are done. Each thread begins with its own part of
    /// the blocks, so a stage that is repeated finds its data in that thread's cache.
    pub fn for_each<T: Send>(self, blocks: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        if self.is_idle(&blocks) {
            blocks.for_each(&work as &dyn Fn(T))
        } else {
            share(self.threads, blocks, |_| (), &work)
        }
    }

    /// [`Self::for_each`] with the blocks in the order of their `place`, so that those which share data run together.
    pub fn for_each_by<T: Send>(
        self,
        blocks: impl Iterator<Item = T>,
        place: impl Fn(&T) -> u32,
        work: impl Fn(T) + Sync,
    ) {
        share(
            self.threads,
            blocks,
            |blocks| blocks.sort_unstable_by_key(|block| block.as_ref().map(&place)),
            &work,
        );
    }

    /// [`Self::for_each`] for blocks that must begin in their order, such as from the dearest to the cheapest.
    pub fn for_each_in_turn<T: Send>(self, blocks: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
        if self.is_idle(&blocks) {
            blocks.for_each(&work as &dyn Fn(T))
        } else {
            share(IN_TURN, blocks, |_| (), &work)
        }
    }

    /// [`Self::for_each`] on runs of `size` items, each with the index of its first item.
    pub fn for_chunks<T: Send>(self, items: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
        self.for_each(items.chunks_mut(size).enumerate(), |(block, chunk)| work(block * size, chunk));
    }

    fn is_idle(self, blocks: &impl Iterator) -> bool {
        self.threads == 1 || blocks.size_hint().1.is_some_and(|most| most <= 1)
    }

    /// [`Self::for_each`] on runs of `size` of these rising `indices`. Each comes with the stretch of the items that it
    /// reaches, after the index of the first of those.
    pub fn for_listed<T: Send>(
        self,
        items: &mut [T],
        indices: &[u32],
        size: usize,
        work: impl Fn(&[u32], usize, &mut [T]) + Sync,
    ) {
        let (mut rest, mut start) = (items, 0);
        let blocks = indices.chunks(size).filter_map(|indices| {
            let end = *indices.last()? as usize + 1;
            let first = std::mem::replace(&mut start, end);
            Some((indices, first, rest.split_off_mut(..end - first)?))
        });
        self.for_each(blocks, |(indices, first, items)| work(indices, first, items));
    }
}

/// On cache lines of its own.
#[repr(align(128))]
struct Part<T>(Mutex<T>);

/// Stands for the number of threads where all take their blocks from one part.
const IN_TURN: usize = 0;

fn share<T: Send>(
    threads: usize,
    blocks: impl Iterator<Item = T>,
    arrange: impl FnOnce(&mut [Option<T>]),
    work: &(dyn Fn(T) + Sync),
) {
    let mut arena = ARENAS.with_borrow_mut(Vec::pop).unwrap_or_default();
    let mut blocks = bumpalo::collections::Vec::from_iter_in(blocks.map(Some), &arena);
    arrange(&mut blocks);
    share_listed(&arena, threads, &mut blocks, work);
    drop(blocks);
    arena.reset();
    ARENAS.with_borrow_mut(|arenas| arenas.push(arena));
}

fn share_listed<T: Send>(arena: &Bump, threads: usize, blocks: &mut [Option<T>], work: &(dyn Fn(T) + Sync)) {
    if threads == 1 || blocks.len() <= 1 {
        return blocks.iter_mut().filter_map(Option::take).for_each(work);
    }
    let size = blocks.len().div_ceil(threads.max(1));
    let parts =
        &*arena.alloc_slice_fill_iter(blocks.chunks_mut(size).map(|part| Part(Mutex::new(part.iter_mut()))));
    together(&|thread| {
        for turn in 0..parts.len() {
            let Part(part) = &parts[(thread + turn) % parts.len()];
            // Another's part is taken from its far end.
            let claim = || if turn == 0 { lock(part).next() } else { lock(part).next_back() };
            std::iter::from_fn(claim).filter_map(Option::take).for_each(work);
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::sync::Barrier;

    fn add_index(first: usize, chunk: &mut [usize]) {
        chunk.iter_mut().zip(first..).for_each(|(item, index)| *item += index);
    }

    #[test]
    fn every_item_is_visited_once_on_any_thread_count() {
        for threads in [1, 2, 5] {
            let pool = Pool::new(threads, Dispatcher::default());
            assert_eq!(pool.threads(), threads);
            let mut items = vec![0; 1003];
            for _ in 0..500 {
                pool.run(|team| {
                    team.for_chunks(&mut items, 10, add_index);
                    team.for_each_in_turn(items.chunks_mut(100).zip((0..).step_by(100)), |(chunk, first)| {
                        team.for_chunks(chunk, 7, |offset, chunk| add_index(first + offset, chunk));
                    });
                });
            }
            assert!(items.into_iter().eq((0..1_003_000).step_by(1000)));
        }
    }

    #[test]
    fn stages_may_nest_deeply_and_come_from_several_callers() {
        fn halve(team: Team, first: usize, items: &mut [usize]) {
            match items.len() {
                1 => add_index(first, items),
                count => team.for_chunks(items, count / 2, |offset, half| halve(team, first + offset, half)),
            }
        }
        let (pool, mut lists) = (Pool::new(3, Dispatcher::default()), vec![vec![0; 4096]; 3]);
        std::thread::scope(|scope| {
            for list in &mut lists {
                scope.spawn(|| pool.run(|_| pool.run(|team| halve(team, 0, list))));
            }
        });
        assert!(lists.into_iter().all(|list| list.into_iter().eq(0..4096)));
    }

    #[test]
    fn sleeping_helpers_wake_and_a_panic_on_any_thread_reaches_the_caller() {
        let (pool, meeting) = (Pool::new(3, Dispatcher::default()), Barrier::new(3));
        for culprit in 0..3 {
            std::thread::sleep(std::time::Duration::from_millis(30));
            let work = |block| {
                meeting.wait();
                assert_ne!(block, culprit);
            };
            assert!(catch_unwind(AssertUnwindSafe(|| pool.run(|team| team.for_each(0..3, work)))).is_err());
        }
    }
}
