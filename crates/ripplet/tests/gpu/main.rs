//! The GPU backend. Without an adapter these tests say that they are skipped, or fail if `RIPPLET_NEEDS_GPU` is set.

mod hard_cases;
mod residence;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../engine/support.rs"]
mod support;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../engine/surfaces.rs"]
mod surfaces;
mod twin_scenes;
mod twins;

use ripplet::{Backend, World};

fn on_gpu(mut world: World) -> Option<World> {
    ripplet_compute::gpu::for_tests(world.set_backend(Backend::Gpu)).map(|()| world)
}
