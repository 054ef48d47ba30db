//! The command line.

use crate::Failure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use ripplet::{Backend, SimdLevel};
use ripplet_scene::{BuiltIn, Export, Format, Machine, Start, Up};
use std::path::PathBuf;

const UNSUPPORTED_COMMANDS: [&str; 2] = ["render", "view"];
const SIMD_LEVELS: [SimdLevel; 5] =
    [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512, SimdLevel::Neon];

pub(crate) enum Request {
    List,
    Schema,
    Check(Job),
    Run(Job),
}

pub(crate) struct Job {
    pub scene: PathBuf,
    pub overrides: Vec<String>,
    pub duration: Option<String>,
    pub machine: Machine,
    pub out: Option<PathBuf>,
    pub preview: bool,
    pub export: Export,
    pub start: Start,
}

/// Prints help, or an error with exit status 2, where the command line asks for no work.
pub(crate) fn parse() -> Result<Request, Failure> {
    let matches = command().get_matches();
    match matches.subcommand() {
        None => job(&matches, BuiltIn::DEFAULT.name().into()).map(Request::Run),
        Some(("list", _)) => Ok(Request::List),
        Some(("schema", _)) => Ok(Request::Schema),
        Some((name @ ("run" | "check"), matches)) => {
            let job = job(matches, matches.get_one("scene").cloned().unwrap_or_default())?;
            Ok(if name == "run" { Request::Run(job) } else { Request::Check(job) })
        }
        Some((name, _)) => Err(unsupported(&format!("`ripplet {name}`"), "use run, check, list or schema")),
    }
}

fn command() -> Command {
    let scene = Arg::new("scene")
        .value_name("SCENE")
        .required(true)
        .value_parser(value_parser!(PathBuf))
        .help("A scene file, or the name of a built-in scene");
    let anything = Arg::new("rest").num_args(0..).allow_hyphen_values(true).trailing_var_arg(true);
    Command::new("ripplet")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Simulates rigid bodies, cloth, rope, soft bodies and liquid in one world. With no command, it runs the default scene.")
        .args(flags())
        .args_conflicts_with_subcommands(true)
        .args_override_self(true)
        .subcommand(Command::new("run").about("Bake a scene to probes.csv, preview.gif and report.json").arg(&scene).args(flags()))
        .subcommand(Command::new("check").about("Find whatever `run` would refuse, and write nothing").arg(scene).args(flags()))
        .subcommand(Command::new("list").about("List the built-in scenes"))
        .subcommand(Command::new("schema").about("Print the JSON schema of scene files"))
        .subcommands(UNSUPPORTED_COMMANDS.map(|name| Command::new(name).hide(true).arg(&anything)))
}

fn flags() -> [Arg; 12] {
    let valued = |name, value| Arg::new(name).long(name).value_name(value).allow_negative_numbers(true);
    let switch = |name| Arg::new(name).long(name).action(ArgAction::SetTrue);
    let levels: Vec<_> = SIMD_LEVELS.map(SimdLevel::name).into_iter().chain(["auto"]).collect();
    [
        valued("out", "DIR")
            .value_parser(value_parser!(PathBuf))
            .help("Where to write [default: ripplet-out/SCENE]"),
        valued("duration", "S").help("Seconds to simulate, in place of the scene's"),
        valued("set", "KEY.PATH=VALUE")
            .action(ArgAction::Append)
            .help("Override a value of the scene; may be repeated"),
        valued("threads", "N")
            .value_parser(value_parser!(usize))
            .help("Threads to use [default: one a core]"),
        valued("simd", "LEVEL").value_parser(levels).default_value("auto").help("The instruction set"),
        valued("backend", "NAME")
            .value_parser(["cpu", "gpu"])
            .default_value("cpu")
            .help("What to compute on"),
        switch("no-preview").help("Do not make preview.gif"),
        valued("export", "FORMATS")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(Format::ALL.map(Format::name))
            .help("Write the motion for other programs, each format in a folder of its name"),
        valued("fps", "N")
            .value_parser(|text: &str| {
                text.parse::<f64>().or(Err("give a number with a decimal point and no comma, as in 23.976"))
            })
            .requires("export")
            .help("Exported frames a second [default: the scene's rate, at most 60]"),
        valued("up", "AXIS")
            .value_parser(
                PossibleValuesParser::new(["y", "z"]).map(|axis| if axis == "z" { Up::Z } else { Up::Y }),
            )
            .requires("export")
            .help("The axis that is up in the export [default: y]"),
        switch("resume").help("Go on from the last checkpoint in the output folder"),
        switch("overwrite").conflicts_with("resume").help("Replace files that are not from this scene"),
    ]
}

fn job(matches: &ArgMatches, scene: PathBuf) -> Result<Job, Failure> {
    let text = |name| matches.get_one::<String>(name).map(String::as_str);
    let mut export = Export::default();
    let formats: Vec<&String> = matches.get_many("export").into_iter().flatten().collect();
    export.formats =
        Format::ALL.into_iter().filter(|format| formats.iter().any(|name| *name == format.name())).collect();
    export.frame_rate = matches.get_one("fps").copied();
    export.up = matches.get_one("up").copied().unwrap_or_default();
    let start = match (matches.get_flag("resume"), matches.get_flag("overwrite")) {
        (true, _) => Start::Resume,
        (_, true) => Start::Overwrite,
        _ => Start::Afresh,
    };
    let mut machine = Machine::default();
    machine.threads = matches.get_one("threads").copied();
    machine.simd = SIMD_LEVELS.into_iter().find(|level| Some(level.name()) == text("simd"));
    machine.backend = if text("backend") == Some("gpu") { Backend::Gpu } else { Backend::Cpu };
    Ok(Job {
        scene,
        overrides: matches.get_many("set").into_iter().flatten().cloned().collect(),
        duration: text("duration").map(str::to_owned),
        machine,
        out: matches.get_one("out").cloned(),
        preview: !matches.get_flag("no-preview"),
        export,
        start,
    })
}

fn unsupported(what: &str, help: &str) -> Failure {
    Failure::BadInput(format!("{what} is not supported by this version\n  help: {help}"))
}
