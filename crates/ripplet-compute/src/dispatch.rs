//! Picks the instruction set at run time.

use fearless_simd::{Fallback, Level};

/// An instruction set for the kernels. Results have the same bits on all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SimdLevel {
    /// Plain loops, on any processor.
    Scalar,
    /// x86-64 with SSE4.2.
    Sse,
    /// x86-64 with AVX2.
    Avx2,
    /// x86-64 with the AVX-512 of Ice Lake, Zen 4 and later.
    Avx512,
    /// 64-bit ARM.
    Neon,
    /// WebAssembly built with `simd128`.
    Wasm,
}

impl SimdLevel {
    /// The levels that this machine can run, from the slowest to the fastest.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        [Self::Scalar, Self::Sse, Self::Avx2, Self::Avx512, Self::Neon, Self::Wasm]
            .into_iter()
            .filter(|&level| Dispatcher::new(level).is_some())
    }

    /// The fastest level that this machine can run.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Scalar)
    }

    /// The level's name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Sse => "sse",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::Wasm => "wasm",
        }
    }
}

#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "named only by the macro")]
pub enum Token {
    Scalar(Fallback),
    #[cfg(target_arch = "x86_64")]
    Sse(fearless_simd::x86::Sse4_2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::aarch64::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Wasm(fearless_simd::wasm32::WasmSimd128),
}

/// Proof that this machine can run a level. [`dispatch!`](crate::dispatch) takes one.
#[derive(Clone, Copy, Debug)]
pub struct Dispatcher {
    level: SimdLevel,
    #[doc(hidden)]
    pub token: Token,
}

impl Dispatcher {
    /// Instrumented for fuzzing, the kernels take gigabytes and hours to compile, and no reader of files runs one.
    #[doc(hidden)]
    pub const HAS_KERNELS: bool = !cfg!(fuzzing);

    /// `None` if this machine cannot run `level`.
    pub fn new(level: SimdLevel) -> Option<Self> {
        #[allow(unused_variables, reason = "some targets have only the scalar level")]
        let machine = Level::new();
        let token = match level {
            SimdLevel::Scalar => Token::Scalar(Fallback::new()),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Sse => Token::Sse(machine.as_sse4_2()?),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx2 => Token::Avx2(machine.as_avx2()?),
            #[cfg(target_arch = "x86_64")]
            SimdLevel::Avx512 => Token::Avx512(machine.as_avx512()?),
            #[cfg(target_arch = "aarch64")]
            SimdLevel::Neon => Token::Neon(machine.as_neon()?),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            SimdLevel::Wasm => Token::Wasm(machine.as_wasm_simd128()?),
            _ => return None,
        };
        Some(Self { level, token })
    }

    /// The level that kernels run on.
    pub fn level(self) -> SimdLevel {
        self.level
    }
}

impl Default for Dispatcher {
    fn default() -> Self {
        let scalar = Self { level: SimdLevel::Scalar, token: Token::Scalar(Fallback::new()) };
        Self::new(SimdLevel::best()).unwrap_or(scalar)
    }
}

/// Compiles `body` once for each instruction set and runs the one that `dispatcher` names.
///
/// Whatever `body` calls with lanes must be `#[inline(always)]`, closures too, or it is compiled
/// without the instruction set and runs many times slower.
#[macro_export]
macro_rules! dispatch {
    ($dispatcher:expr, $simd:ident => $body:expr) => {
        match $dispatcher.token {
            _ if !$crate::Dispatcher::HAS_KERNELS => unreachable!("a build for fuzzing cannot step"),
            $crate::Token::Scalar($simd) => $crate::dispatch!(@run $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Token::Sse($simd) => $crate::dispatch!(@run $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Token::Avx2($simd) => $crate::dispatch!(@run $simd => $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Token::Avx512($simd) => $crate::dispatch!(@run $simd => $body),
            #[cfg(target_arch = "aarch64")]
            $crate::Token::Neon($simd) => $crate::dispatch!(@run $simd => $body),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            $crate::Token::Wasm($simd) => $crate::dispatch!(@run $simd => $body),
        }
    };
    (@run $simd:ident => $body:expr) => {
        $crate::Simd::vectorize($simd, #[inline(always)] || $body)
    };
}
