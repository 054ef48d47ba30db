//! The whole `ripplet` program, with thrusters: `cargo run --release -p ripplet-thruster -- view examples/thruster/rocket.toml`.

use ripplet_scene::nodes::Catalog;
use std::process::ExitCode;

fn main() -> Result<ExitCode, ripplet_scene::InputError> {
    Ok(ripplet_cli::main(Catalog::default().with(&ripplet_thruster::THRUSTER)?))
}
