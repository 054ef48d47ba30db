//! Threads that watch for stages and join them.
//!
//! A step has hundreds of stages of a few microseconds. Through a general pool's queues each costs a microsecond or
//! two, and a sleeping worker fifty. Here the caller works too, and its helpers spin on a board while a step lasts.
//!
//! A stage borrows from its owner's stack. The invariant: a helper reads a post's `work` only after it has counted
//! itself among the post's `users`, and the owner clears `work` and sees no users before it returns or unwinds.
#![allow(unsafe_code)]

use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// An idle thread spins so many times, and then yields until it has looked so many: about half a millisecond. A pure spin
/// would starve a thread that shares its core.
const SPINS: u32 = 200;
const LOOKS: u32 = 1500;
/// Stages that can be open at once. One begun beyond these is run by its owner alone.
const POSTS: usize = 8;
/// Unoptimised, the inlined kernels need more than the 2 MB that a thread has by default.
const STACK_BYTES: usize = 16 << 20;

struct Stage<'a> {
    /// It is given the thread's number, and returns once nothing is left to begin.
    work: &'a (dyn Fn(usize) + Sync),
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

#[derive(Debug, Default)]
#[repr(align(128))]
struct Post {
    is_taken: AtomicBool,
    work: AtomicPtr<Stage<'static>>,
    users: AtomicUsize,
}

#[derive(Debug, Default)]
struct Board {
    posts: [Post; POSTS],
    has_sleepers: AtomicBool,
    is_closed: Mutex<bool>,
    bell: Condvar,
}

thread_local! {
    /// The board that this thread works at, and its number there.
    static MEMBERSHIP: RefCell<Option<(Arc<Board>, usize)>> = const { RefCell::new(None) };
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets a moment pass. False once the thread has waited long enough to sleep.
fn pause(looks: &mut u32) -> bool {
    *looks = looks.saturating_add(1);
    if *looks < SPINS {
        std::hint::spin_loop();
    } else {
        std::thread::yield_now();
    }
    *looks < LOOKS
}

impl Board {
    /// False if there was no stage to help with.
    fn help(&self, thread: usize) -> bool {
        let Some(post) = self.posts.iter().find(|post| !post.work.load(SeqCst).is_null()) else {
            return false;
        };
        post.users.fetch_add(1, SeqCst);
        // SAFETY: this thread is among the users, so by the module's invariant the stage is alive.
        if let Some(stage) = unsafe { post.work.load(SeqCst).as_ref() } {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (stage.work)(thread))) {
                *lock(&stage.panic) = Some(panic);
            }
            post.work.store(null_mut(), Relaxed);
        }
        post.users.fetch_sub(1, Release);
        true
    }

    fn serve(&self, thread: usize) {
        let mut looks = LOOKS;
        loop {
            if self.help(thread) {
                looks = 0;
            } else if !pause(&mut looks) {
                let is_closed = lock(&self.is_closed);
                if *is_closed {
                    return;
                }
                self.has_sleepers.store(true, SeqCst);
                if self.posts.iter().all(|post| post.work.load(SeqCst).is_null()) {
                    drop(self.bell.wait(is_closed));
                }
                looks = 0;
            }
        }
    }

    fn ring(&self) {
        if self.has_sleepers.load(SeqCst) {
            let _held = lock(&self.is_closed);
            self.has_sleepers.store(false, SeqCst);
            self.bell.notify_all();
        }
    }

    fn run(&self, thread: usize, work: &(dyn Fn(usize) + Sync)) {
        let Some(post) = self.posts.iter().find(|post| !post.is_taken.swap(true, SeqCst)) else {
            return work(thread);
        };
        let stage = Stage { work, panic: Mutex::new(None) };
        post.work.store(std::ptr::from_ref(&stage).cast_mut().cast(), SeqCst);
        self.ring();
        let outcome = catch_unwind(AssertUnwindSafe(|| work(thread)));
        post.work.store(null_mut(), SeqCst);
        let mut looks = 0;
        while post.users.load(SeqCst) > 0 {
            // What the others are finishing may have stages of its own.
            if self.help(thread) {
                looks = 0;
            } else if !pause(&mut looks) {
                std::thread::sleep(Duration::from_micros(50));
            }
        }
        post.is_taken.store(false, Release);
        if let Some(panic) = outcome.err().or_else(|| lock(&stage.panic).take()) {
            resume_unwind(panic);
        }
    }
}

/// The helpers of a pool. They end when it is dropped.
#[derive(Debug, Default)]
pub(crate) struct Crew {
    board: Arc<Board>,
    pub helpers: usize,
}

impl Crew {
    /// It has fewer if the system starts no more.
    pub fn new(helpers: usize) -> Self {
        let board = Arc::<Board>::default();
        let start = |&thread: &usize| {
            let board = Arc::clone(&board);
            let serve = move || {
                MEMBERSHIP.set(Some((Arc::clone(&board), thread)));
                board.serve(thread);
            };
            std::thread::Builder::new()
                .name(format!("ripplet-{thread}"))
                .stack_size(STACK_BYTES)
                .spawn(serve)
                .is_ok()
        };
        Self { helpers: (1..=helpers).take_while(start).count(), board }
    }

    /// Has the crew help with the stages of `work`. Within another's stage, that one's crew goes on helping.
    pub fn lead<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Leave;
        impl Drop for Leave {
            fn drop(&mut self) {
                MEMBERSHIP.set(None);
            }
        }
        let _leave = MEMBERSHIP.with_borrow(Option::is_none).then(|| {
            MEMBERSHIP.set(Some((Arc::clone(&self.board), 0)));
            Leave
        });
        work()
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        *lock(&self.board.is_closed) = true;
        self.board.bell.notify_all();
    }
}

/// This thread's number in its crew.
pub(crate) fn seat() -> usize {
    MEMBERSHIP.with_borrow(|membership| membership.as_ref().map_or(0, |membership| membership.1))
}

/// Runs `work` on this thread and on any of its crew that are free, each with its number. It must return only when
/// nothing is left for another to begin.
pub(crate) fn together(work: &(dyn Fn(usize) + Sync)) {
    let shared = MEMBERSHIP
        .with_borrow(|membership| membership.as_ref().map(|(board, thread)| board.run(*thread, work)));
    // Outside the borrow, so that the work may lead a crew of its own.
    shared.unwrap_or_else(|| work(0));
}
