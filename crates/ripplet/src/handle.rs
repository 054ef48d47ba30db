//! Typed, generational handles and the stores that they index.

use crate::Error;
use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key {
    pub index: u32,
    generation: u32,
}

macro_rules! handles {
    ($($name:ident $object:literal),*) => {$(
        #[doc = concat!("Names a ", $object, " of a world.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) Key);

        impl Handle for $name {
            const OBJECT: &str = $object;
            fn key(self) -> Key {
                self.0
            }
        }
    )*};
}
handles!(BodyId "body", JointId "joint", ClothId "cloth", FluidId "fluid");

pub(crate) trait Handle {
    const OBJECT: &str;
    fn key(self) -> Key;
}

/// Objects of one kind. The solver sees it as a plain slice.
#[derive(Clone, Debug)]
pub(crate) struct Arena<T> {
    items: Vec<T>,
    generations: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { items: Vec::new(), generations: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub fn insert(&mut self, item: T, generation: u32) -> Key {
        self.items.push(item);
        self.generations.push(generation);
        self.key(self.items.len() - 1)
    }

    pub fn key(&self, index: usize) -> Key {
        Key { index: index as u32, generation: self.generations[index] }
    }

    /// The index of a live object.
    pub fn find<H: Handle>(&self, handle: H) -> Result<usize, Error> {
        let Key { index, generation } = handle.key();
        match self.generations.get(index as usize) == Some(&generation) {
            true => Ok(index as usize),
            false => Err(Error::StaleHandle { object: H::OBJECT }),
        }
    }
}

impl<T> Deref for Arena<T> {
    type Target = [T];
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Arena<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
