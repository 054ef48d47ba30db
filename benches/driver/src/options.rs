//! The command line.

use crate::engines::PEERS;
use bench_scenes::{NAMES, Result, Scene};
use lexopt::prelude::*;
use std::num::NonZero;
use std::path::PathBuf;

const HELP: &str = "\
Times Ripplet beside its peers, on the scenes named or on all of them.

Usage: benches/run [OPTIONS] [SCENE...]

  --json FILE    write a list of {scene, peer, ours_ms, peer_ms, ratio, quality_ok}
  --threads N    threads for every engine (default 2)
  --rounds N     times that each engine runs each scene (default 3)
  --peer NAME    run only this peer
  --ours-only    run no peers
  --simd LEVEL   the instruction set of Ripplet, such as avx2 (default: the best)
  --speed-up     run no peers, and compare --threads with one thread
  --growth       run no peers, and compare each scene with one of ten times its size
  --strict       exit with 1 if a target is missed
  --score FILE   run nothing, and score this recording of the one scene named
";

pub struct Options {
    pub json: Option<PathBuf>,
    pub threads: usize,
    pub rounds: usize,
    pub peer: Option<String>,
    pub ours_only: bool,
    pub simd: Option<String>,
    pub speed_up: bool,
    pub growth: bool,
    pub strict: bool,
    pub score: Option<PathBuf>,
    pub scenes: Vec<Scene>,
}

impl Options {
    pub fn parse() -> Result<Self> {
        let mut options = Self {
            json: None,
            threads: 2,
            rounds: 3,
            peer: None,
            ours_only: false,
            simd: None,
            speed_up: false,
            growth: false,
            strict: false,
            score: None,
            scenes: Vec::new(),
        };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("json") => options.json = Some(parser.value()?.into()),
                Long("threads") => options.threads = parser.value()?.parse::<NonZero<usize>>()?.get(),
                Long("rounds") => options.rounds = parser.value()?.parse::<NonZero<usize>>()?.get(),
                Long("peer") => {
                    let name = parser.value()?.string()?;
                    if !PEERS.iter().any(|peer| peer.name == name) {
                        return Err(format!(
                            "there is no peer `{name}`; the peers are {}",
                            PEERS.each_ref().map(|peer| peer.name).join(", ")
                        )
                        .into());
                    }
                    options.peer = Some(name);
                }
                Long("ours-only") => options.ours_only = true,
                Long("simd") => options.simd = Some(parser.value()?.string()?),
                Long("speed-up") => (options.speed_up, options.ours_only) = (true, true),
                Long("growth") => (options.growth, options.ours_only) = (true, true),
                Long("strict") => options.strict = true,
                Long("score") => options.score = Some(parser.value()?.into()),
                Long("help") | Short('h') => {
                    println!("{HELP}\nScenes: {}", NAMES.join(", "));
                    std::process::exit(0);
                }
                Value(name) => options.scenes.push(Scene::named(&name.string()?)?),
                _ => return Err(argument.unexpected().into()),
            }
        }
        if options.score.is_some() && options.scenes.len() != 1 {
            return Err("--score needs exactly one scene".into());
        }
        if options.scenes.is_empty() {
            options.scenes = NAMES.into_iter().map(Scene::named).collect::<Result<_>>()?;
        }
        // Better now than after minutes of timing.
        if let Some(folder) = options.json.as_ref().and_then(|path| path.parent())
            && !folder.as_os_str().is_empty()
            && !folder.is_dir()
        {
            return Err(format!("--json: there is no folder {}", folder.display()).into());
        }
        Ok(options)
    }
}
