//! The engines: how each is built or installed, and run in a process of its own.

use bench_scenes::{Contents, Effort, Frame, Result, Scene, Shape, read_recording, start_of};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

pub struct Engine {
    pub name: &'static str,
    pub scenes: &'static [&'static str],
    program: Program,
    /// What must be on the machine already.
    needs: &'static str,
}

#[derive(PartialEq)]
enum Program {
    /// The package `bench-NAME`, as a plain release build.
    Plain,
    /// The package `bench-NAME`, built for this very processor.
    Native,
    /// `peers/NAME/run.py`, with any library that must be loaded before it.
    Python { preload: Option<&'static str> },
}

pub static OURS: Engine =
    Engine { name: "ours", scenes: &bench_scenes::NAMES, program: Program::Plain, needs: "Rust" };

pub static PEERS: [Engine; 5] = [
    Engine {
        name: "rapier",
        scenes: &[
            "pyramid",
            "many-pyramids",
            "pit",
            "joint-grid",
            "ragdolls",
            "rays",
            "hanging-cloth",
            "soft-pile",
            "ten-bodies",
        ],
        program: Program::Native,
        needs: "Rust",
    },
    Engine {
        name: "box3d",
        scenes: &["pyramid", "many-pyramids", "pit", "joint-grid", "ragdolls", "rays"],
        program: Program::Native,
        needs: "cmake, libclang and a C compiler",
    },
    Engine {
        name: "jolt",
        scenes: &["rays"],
        program: Program::Native,
        needs: "cmake, libclang and a C++ compiler",
    },
    Engine {
        name: "splishsplash",
        scenes: &["dam-break"],
        program: Program::Python { preload: Some("libGLdispatch.so.0") },
        needs: "python3 with venv, and libGLdispatch.so.0 (Debian: libglvnd0)",
    },
    Engine {
        name: "pypbd",
        scenes: &["hanging-cloth", "soft-pile"],
        program: Program::Python { preload: None },
        needs: "python3 with venv",
    },
];

impl Engine {
    /// Builds or installs the engine, which is quick if that is done already.
    pub fn prepare(&self) -> Result<()> {
        eprintln!("preparing {}", self.name);
        let outcome = match self.program {
            Program::Plain | Program::Native => self.build(),
            Program::Python { preload } => self.install(preload),
        };
        outcome.map_err(|error| format!("{} is missing: {error}. It needs {}.", self.name, self.needs).into())
    }

    fn build(&self) -> Result<()> {
        // Cargo links a program that is up to date again, so one that is absent afterwards has failed.
        std::fs::remove_file(self.executable()).ok();
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .current_dir(ROOT)
            .args(["build", "--release", "--keep-going", "--target-dir"])
            .arg(self.target());
        if self.program == Program::Native {
            // Built together, the peers share their dependencies.
            let peers = PEERS.iter().filter(|peer| peer.program == Program::Native);
            cargo.args(peers.map(|peer| format!("--package=bench-{}", peer.name)));
            cargo.env("RUSTFLAGS", "-C target-cpu=native");
        } else {
            cargo.arg(format!("--package=bench-{}", self.name)).env_remove("RUSTFLAGS");
        }
        cargo.status()?;
        if self.executable().exists() { Ok(()) } else { Err("it did not build".into()) }
    }

    fn install(&self, preload: Option<&str>) -> Result<()> {
        if !self.target().join("bin/pip").exists() {
            finish(Command::new("python3").args(["-m", "venv"]).arg(self.target()))?;
        }
        let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement"];
        finish(Command::new(self.executable()).args(pip).arg(self.source("requirements.txt")))?;
        let load = "import ctypes, sys; ctypes.CDLL(sys.argv[1])";
        preload.map_or(Ok(()), |library| finish(Command::new(self.executable()).args(["-c", load, library])))
    }

    fn target(&self) -> PathBuf {
        Path::new(ROOT).join(match self.program {
            Program::Plain => "target",
            Program::Native => "target/peers",
            Program::Python { .. } => "target/venv",
        })
    }

    fn executable(&self) -> PathBuf {
        match self.program {
            Program::Python { .. } => self.target().join("bin/python"),
            _ => self.target().join(format!("release/bench-{}{}", self.name, std::env::consts::EXE_SUFFIX)),
        }
    }

    fn source(&self, file: &str) -> PathBuf {
        Path::new(ROOT).join("peers").join(self.name).join(file)
    }

    /// Runs a scene once.
    pub fn record(&self, scene: &Scene, threads: usize, simd: Option<&str>) -> Result<(Vec<Frame>, Effort)> {
        let path = recording();
        let mut command = Command::new(self.executable());
        if let Program::Python { preload } = self.program {
            command
                .envs(preload.map(|library| ("LD_PRELOAD", library)))
                .env("OMP_NUM_THREADS", threads.to_string());
            command.arg(self.source("run.py")).arg(as_json(scene));
        } else {
            command
                .args([scene.full_name(), threads.to_string()])
                .envs(simd.map(|level| ("RIPPLET_SIMD", level)));
        }
        let frames = finish(command.arg(&path)).and_then(|()| read_recording(&path));
        std::fs::remove_file(&path).ok();
        let frames =
            frames.map_err(|error| format!("{} failed on {}: {error}", self.name, scene.full_name()))?;
        Ok((frames, Effort::take(&path).unwrap_or_default()))
    }
}

fn recording() -> PathBuf {
    Path::new(ROOT).join(format!("target/recording-{}", std::process::id()))
}

/// The settled pit, on disk until this is dropped. Every engine casts its rays at these same poses.
pub struct SettledPit(PathBuf);

impl SettledPit {
    /// `None` for a scene with no rays.
    pub fn for_scene(scene: &Scene, threads: usize) -> Result<Option<Self>> {
        if scene.rays.is_empty() {
            return Ok(None);
        }
        eprintln!("settling the pit");
        let pit = Self(start_of(&recording(), scene));
        let name = scene.full_name().replace(scene.name, "pit");
        finish(Command::new(OURS.executable()).args([name, threads.to_string()]).arg(&pit.0))?;
        Effort::take(&pit.0);
        Ok(Some(pit))
    }
}

impl Drop for SettledPit {
    fn drop(&mut self) {
        std::fs::remove_file(&self.0).ok();
    }
}

fn finish(command: &mut Command) -> Result<()> {
    let outcome = command.stdout(Stdio::null()).status();
    match outcome.map_err(|error| format!("{}: {error}", command.get_program().display()))? {
        status if status.success() => Ok(()),
        status => Err(format!("{} ended with {status}", command.get_program().display()).into()),
    }
}

/// The scene, for peers that cannot read it from `bench_scenes`.
fn as_json(scene: &Scene) -> String {
    let Scene { duration, sample_interval, gravity, .. } = scene;
    let mut json = json!({ "duration": duration, "sample_interval": sample_interval, "gravity": gravity });
    match &scene.contents {
        Contents::Rigid(_) => {}
        Contents::Liquid(liquid) => {
            json["tank"] = liquid.tank.into();
            json["block"] = liquid.block.into();
            json["spacing"] = liquid.spacing.into();
        }
        Contents::Cloth(cloth) => {
            json["cloth"] = json!({
                "resolution": cloth.resolution,
                "side": cloth.side,
                "mass": cloth.mass,
                "pinned": cloth.pinned,
            });
        }
        Contents::SoftPile(pile) => {
            let boxes = pile.pit.bodies.iter().filter_map(|body| match pile.pit.shapes[body.shape] {
                Shape::Cuboid(size) => Some(json!({ "position": body.position, "size": size })),
                _ => None,
            });
            json["pile"] = json!({
                "pit": boxes.collect::<Vec<_>>(),
                "friction": pile.pit.friction,
                "centres": pile.centres,
                "side": pile.side,
                "cells": pile.cells,
                "young_modulus": pile.young_modulus,
                "poisson_ratio": pile.poisson_ratio,
                "density": pile.density,
            });
        }
    }
    json.to_string()
}
