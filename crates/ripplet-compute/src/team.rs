//! Parallel stages. Callers cut work into blocks whose size does not depend on the thread count,
//! and threads claim those blocks, so which thread runs a block never changes a result.

use crate::Dispatcher;
use std::sync::{Mutex, PoisonError};

/// The threads and the instruction set that a world steps with.
#[derive(Debug, Default)]
pub struct Pool {
    workers: Option<rayon::ThreadPool>,
    dispatcher: Dispatcher,
}

impl Pool {
    /// Starts `threads` workers. Where threads cannot be started, work runs on the caller's.
    pub fn new(threads: usize, dispatcher: Dispatcher) -> Self {
        let builder = rayon::ThreadPoolBuilder::new().thread_name(|index| format!("ripplet-{index}"));
        let workers = (threads > 1).then(|| builder.num_threads(threads).build().ok()).flatten();
        Self { workers, dispatcher }
    }

    /// The number of threads really in use.
    pub fn threads(&self) -> usize {
        self.workers.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// Runs `work` among the workers. Enter once a step: a stage begun inside costs a twentieth of
    /// one begun outside.
    pub fn run<R: Send>(&self, work: impl FnOnce(Team) -> R + Send) -> R {
        match &self.workers {
            Some(workers) => {
                workers.install(|| work(Team { threads: self.threads(), simd: self.dispatcher }))
            }
            None => work(Team::alone(self.dispatcher)),
        }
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

    /// Calls `work` on every block, in any order, and returns when all are done.
    pub fn for_each<I>(self, blocks: I, work: impl Fn(I::Item) + Sync)
    where
        I: Iterator + Send,
    {
        let threads = blocks.size_hint().1.map_or(self.threads, |count| count.min(self.threads));
        let blocks = Mutex::new(blocks);
        let claim = || blocks.lock().unwrap_or_else(PoisonError::into_inner).next();
        on_threads(threads, &|| {
            while let Some(block) = claim() {
                work(block);
            }
        });
    }

    /// [`Self::for_each`] on runs of `size` items, each with the index of its first item.
    pub fn for_chunks<T: Send>(self, items: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
        self.for_each(items.chunks_mut(size).enumerate(), |(block, chunk)| work(block * size, chunk));
    }

    /// [`Self::for_chunks`] for runs that cost alike. Each thread keeps to its own part of the items, so a stage
    /// that is repeated finds its data in that thread's cache.
    pub fn for_even_chunks<T: Send>(
        self,
        items: &mut [T],
        size: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        in_parts(self.threads.min(items.len().div_ceil(size)), 0, items, size, &work);
    }

    /// [`Self::for_each`] on the items at these rising `indices`, each with its place among them.
    pub fn for_listed<T: Send>(
        self,
        items: &mut [T],
        indices: &[u32],
        size: usize,
        work: impl Fn(usize, &mut T) + Sync,
    ) {
        let (mut rest, mut start) = (items, 0);
        let blocks = indices.chunks(size).enumerate().filter_map(|(block, indices)| {
            let end = *indices.last()? as usize + 1;
            let first = std::mem::replace(&mut start, end);
            Some((block * size, indices, first, rest.split_off_mut(..end - first)?))
        });
        self.for_each(blocks, |(place, indices, first, items)| {
            (place..)
                .zip(indices)
                .for_each(|(place, &index)| work(place, &mut items[index as usize - first]));
        });
    }
}

fn on_threads(threads: usize, work: &(dyn Fn() + Sync)) {
    if threads <= 1 {
        return work();
    }
    rayon::join(|| on_threads(threads / 2, work), || on_threads(threads - threads / 2, work));
}

/// Two threads share each part, and work towards each other from its ends.
fn in_parts<T: Send>(
    threads: usize,
    first: usize,
    items: &mut [T],
    size: usize,
    work: &(impl Fn(usize, &mut [T]) + Sync),
) {
    if threads > 2 {
        let low_threads = threads.div_ceil(4) * 2;
        let middle = items.len().div_ceil(size) * low_threads / threads * size;
        let (low, high) = items.split_at_mut(middle);
        rayon::join(
            || in_parts(low_threads, first, low, size, work),
            || in_parts(threads - low_threads, first + middle, high, size, work),
        );
        return;
    }
    let blocks = Mutex::new(items.chunks_mut(size).enumerate());
    let from = |is_back: bool| {
        let claim = || {
            let mut blocks = blocks.lock().unwrap_or_else(PoisonError::into_inner);
            if is_back { blocks.next_back() } else { blocks.next() }
        };
        while let Some((block, chunk)) = claim() {
            work(first + block * size, chunk);
        }
    };
    if threads == 2 {
        rayon::join(|| from(false), || from(true));
    } else {
        from(false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_visited_once_on_any_thread_count() {
        for threads in [1, 2, 5] {
            let pool = Pool::new(threads, Dispatcher::default());
            assert_eq!(pool.threads(), threads);
            let mut items = vec![0; 1003];
            let add_index = |first: usize, chunk: &mut [usize]| {
                chunk.iter_mut().zip(first..).for_each(|(item, index)| *item += index);
            };
            pool.run(|team| {
                team.for_chunks(&mut items, 10, add_index);
                team.for_even_chunks(&mut items, 10, add_index);
            });
            assert!(items.into_iter().eq((0..2006).step_by(2)));
        }
    }
}
