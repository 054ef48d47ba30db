//! Types that the host and the kernels share. Each is declared once, in Rust, and laid out by WGSL's rules.

use crate::{Pose, Quat, Record, Sym3, Vec3};

/// A type with a twin in WGSL. Sizes are in words of four bytes.
pub trait Layout: Sized {
    /// Its size.
    const WORDS: usize;
    /// What its place is a multiple of.
    const ALIGN: usize;
    /// From one to the next, in an array.
    const STRIDE: usize = Self::WORDS.next_multiple_of(Self::ALIGN);

    /// Its name in WGSL.
    fn name() -> String;
    /// What WGSL must be told of it.
    fn declaration() -> String {
        String::new()
    }
    /// Writes it at the start of `words`.
    fn write(&self, words: &mut [u32]);
    /// Reads it from there.
    fn read(words: &[u32]) -> Self;
}

/// The place of a field that follows `end`, which then moves past it.
pub const fn aligned<T: Layout>(end: &mut usize) -> usize {
    *end = end.next_multiple_of(T::ALIGN) + T::WORDS;
    *end - T::WORDS
}

/// Declares structs for both Rust and WGSL. With `impl`, it takes one that Rust already has.
#[macro_export]
macro_rules! layout {
    (impl $name:ident { $($field:ident: $type:ty),* $(,)? }) => {
        impl $crate::gpu::Layout for $name {
            const ALIGN: usize = {
                let mut align = 1;
                $(if <$type as $crate::gpu::Layout>::ALIGN > align { align = <$type as $crate::gpu::Layout>::ALIGN; })*
                align
            };
            const WORDS: usize = {
                let mut end = 0;
                $($crate::gpu::aligned::<$type>(&mut end);)*
                end.next_multiple_of(Self::ALIGN)
            };
            fn name() -> String {
                stringify!($name).into()
            }
            fn declaration() -> String {
                let fields = [$(format!("{}: {}", stringify!($field), <$type as $crate::gpu::Layout>::name())),*];
                format!("struct {} {{ {} }}\n", stringify!($name), fields.join(", "))
            }
            fn write(&self, words: &mut [u32]) {
                let mut end = 0;
                $($crate::gpu::Layout::write(&self.$field, &mut words[$crate::gpu::aligned::<$type>(&mut end)..]);)*
            }
            fn read(words: &[u32]) -> Self {
                let mut end = 0;
                Self { $($field: $crate::gpu::Layout::read(&words[$crate::gpu::aligned::<$type>(&mut end)..])),* }
            }
        }
    };
    ($($(#[$meta:meta])* $seen:vis struct $name:ident { $($(#[$note:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy)]
        $seen struct $name { $($(#[$note])* pub $field: $type),* }
        $crate::layout!(impl $name { $($field: $type),* });
    )*};
}

macro_rules! plain {
    ($($type:ty, $name:literal, $words:literal, $align:literal, $write:expr, $read:expr;)*) => {$(
        impl Layout for $type {
            const WORDS: usize = $words;
            const ALIGN: usize = $align;
            fn name() -> String {
                $name.into()
            }
            fn write(&self, words: &mut [u32]) {
                let write: fn($type) -> [u32; $words] = $write;
                words[..$words].copy_from_slice(&write(*self));
            }
            fn read(words: &[u32]) -> Self {
                let read: fn([u32; $words]) -> $type = $read;
                read(std::array::from_fn(|word| words[word]))
            }
        }
    )*};
}

plain! {
    u32, "u32", 1, 1, |value| [value], |[word]| word;
    f32, "f32", 1, 1, |value| [value.to_bits()], |[word]| f32::from_bits(word);
    bool, "u32", 1, 1, |value| [value.into()], |[word]| word != 0;
    (u32, u32), "vec2u", 2, 2, Into::into, Into::into;
    (u32, u32, u32, u32), "vec4u", 4, 4, Into::into, Into::into;
    Vec3, "vec3f", 3, 4, |value| value.to_array().map(f32::to_bits), |words| words.map(f32::from_bits).into();
    Quat, "vec4f", 4, 4, |value| <[f32; 4]>::from(value).map(f32::to_bits), |words| words.map(f32::from_bits).into();
    Record, "vec4f", 4, 4,
        |value| [value.xyz().x, value.xyz().y, value.xyz().z, value.w()].map(f32::to_bits),
        |words| Record::new(Vec3::read(&words), f32::from_bits(words[3]));
}

layout!(impl Sym3 { diagonal: Vec3, off_diagonal: Vec3 });
layout!(impl Pose { position: Vec3, rotation: Quat });

impl<T: Layout, const N: usize> Layout for [T; N] {
    const WORDS: usize = N * T::STRIDE;
    const ALIGN: usize = T::ALIGN;
    fn name() -> String {
        format!("array<{}, {N}>", T::name())
    }
    fn write(&self, words: &mut [u32]) {
        self.iter().zip(words.chunks_mut(T::STRIDE)).for_each(|(item, words)| item.write(words));
    }
    fn read(words: &[u32]) -> Self {
        std::array::from_fn(|index| T::read(&words[index * T::STRIDE..]))
    }
}

/// The arguments of a kernel after its first: a tuple of `u32`, `f32`, `bool` and vectors.
pub trait Arguments {
    /// Writes them with no gaps, and returns how many words that took.
    fn pack(&self, words: &mut [u32]) -> usize;
}

macro_rules! tuples {
    ($(($($part:ident $index:tt),*))*) => {$(
        impl<$($part: Layout),*> Arguments for ($($part,)*) {
            #[allow(unused, reason = "the empty tuple")]
            fn pack(&self, words: &mut [u32]) -> usize {
                let mut end = 0;
                $(self.$index.write(&mut words[end..]); end += $part::WORDS;)*
                end
            }
        }
    )*};
}

tuples!(() (A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4) (A 0, B 1, C 2, D 3, E 4, F 5));
