//! The `ripplet` program.

fn main() -> std::process::ExitCode {
    ripplet_cli::main(Default::default())
}
