//! Typed, generational handles and the stores that they index.

use crate::Error;
use crate::snapshot::require;
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    pub index: u32,
    generation: u32,
}

macro_rules! handles {
    ($($name:ident $object:literal),*) => {$(
        #[doc = concat!("Names one ", $object, " of a world.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub(crate) Key);

        impl Handle for $name {
            const OBJECT: &str = $object;
            fn key(self) -> Key {
                self.0
            }
        }
    )*};
}
handles!(BodyId "body", JointId "joint", DeformableId "deformable", FluidId "fluid", EmitterId "emitter", DrainId "drain");
handles!(CharacterId "character", VehicleId "vehicle", FractureId "fracture");

pub(crate) trait Handle {
    const OBJECT: &str;
    fn key(self) -> Key;
}

/// Objects of one kind, each in a slot that it keeps for life.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Arena<T> {
    slots: Vec<Option<T>>,
    generations: Vec<u32>,
    free: Vec<u32>,
    /// Emptied since the last step, so contacts and trees may still name them.
    retired: Vec<u32>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), generations: Vec::new(), free: Vec::new(), retired: Vec::new() }
    }
}

impl<T> Arena<T> {
    pub fn insert(&mut self, item: T, generation: u32) -> Key {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.generations.push(0);
            self.slots.len() as u32 - 1
        });
        (self.slots[index as usize], self.generations[index as usize]) = (Some(item), generation);
        Key { index, generation }
    }

    pub fn remove(&mut self, index: usize) {
        if self.slots[index].take().is_some() {
            self.retired.push(index as u32);
        }
    }

    /// Removes the first that is chosen.
    pub fn remove_where(&mut self, is_chosen: impl Fn(&T) -> bool) {
        let chosen = self.slots.iter().position(|slot| slot.as_ref().is_some_and(&is_chosen));
        chosen.into_iter().for_each(|index| self.remove(index));
    }

    /// Lets new objects have the emptied slots. Nothing may name those any more.
    pub fn recycle(&mut self) {
        self.free.append(&mut self.retired);
    }

    pub fn key(&self, index: usize) -> Key {
        Key { index: index as u32, generation: self.generations[index] }
    }

    /// The index of a live object.
    pub fn find<H: Handle>(&self, handle: H) -> Result<usize, Error> {
        let Key { index, generation } = handle.key();
        match self.get(index as usize).is_some() && self.generations[index as usize] == generation {
            true => Ok(index as usize),
            false => Err(Error::StaleHandle { object: H::OBJECT }),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.slots.get(index)?.as_ref()
    }

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len() - self.retired.len()
    }

    pub fn slots(&self) -> &[Option<T>] {
        &self.slots
    }

    /// For stages that work in parallel. They must leave each slot as full as they find it.
    pub fn slots_mut(&mut self) -> &mut [Option<T>] {
        &mut self.slots
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.slots.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.slots.iter_mut().flatten()
    }

    /// The same slots, with something else in each.
    pub fn map<U>(&self, mut convert: impl FnMut(&T) -> U) -> Arena<U> {
        Arena {
            slots: self.slots.iter().map(|slot| slot.as_ref().map(&mut convert)).collect(),
            generations: self.generations.clone(),
            free: self.free.clone(),
            retired: self.retired.clone(),
        }
    }

    /// Checks the slots that a file gave, and builds the object of each.
    pub fn build<U>(self, mut build: impl FnMut(T) -> Result<U, Error>) -> Result<Arena<U>, Error> {
        let Self { slots, generations, free, retired } = self;
        let mut listed = [&free[..], &retired].concat();
        listed.sort_unstable();
        let empty = (0..).zip(&slots).filter(|(_, slot)| slot.is_none()).map(|(index, _)| index);
        require(generations.len() == slots.len() && empty.eq(listed), "slots")?;
        let slots = slots.into_iter().map(|slot| slot.map(&mut build).transpose());
        Ok(Arena { slots: slots.collect::<Result<_, _>>()?, generations, free, retired })
    }

    /// Each object with its index.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &T)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.as_ref()?)))
    }
}

impl<T> Index<usize> for Arena<T> {
    type Output = T;
    #[inline]
    fn index(&self, index: usize) -> &T {
        self.slots[index].as_ref().expect("nothing names a removed object")
    }
}

impl<T> IndexMut<usize> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.slots[index].as_mut().expect("nothing names a removed object")
    }
}
