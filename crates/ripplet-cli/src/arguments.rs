//! The command line.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use ripplet::{Backend, DebugLayer, SimdLevel};
use ripplet_render::{FilmFormat, FilmSettings, Overlay};
use ripplet_scene::{BuiltIn, Export, Format, Machine, Start, Up};
use std::ffi::OsString;
use std::path::PathBuf;

const SIMD_LEVELS: [SimdLevel; 5] =
    [SimdLevel::Scalar, SimdLevel::Sse, SimdLevel::Avx2, SimdLevel::Avx512, SimdLevel::Neon];

pub(crate) enum Request {
    List,
    Schema,
    View(Option<PathBuf>),
    Check(Job),
    Run(Job),
}

pub(crate) struct Job {
    pub scene: PathBuf,
    pub overrides: Vec<String>,
    pub duration: Option<String>,
    pub machine: Machine,
    pub out: Option<PathBuf>,
    pub outputs: Outputs,
    pub start: Start,
}

/// What a bake writes beside its probes and its report.
pub(crate) enum Outputs {
    Data { preview: bool, export: Export },
    Film { settings: FilmSettings, camera: Option<String>, layers: Vec<DebugLayer> },
}

/// The error may be a request for help.
pub(crate) fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Request, clap::Error> {
    let matches = command().try_get_matches_from(arguments)?;
    Ok(match matches.subcommand() {
        None => Request::Run(job(&matches, BuiltIn::DEFAULT.name().into(), data(&matches))),
        Some(("list", _)) => Request::List,
        Some(("schema", _)) => Request::Schema,
        Some(("view", matches)) => Request::View(matches.get_one("scene").cloned()),
        Some((name, matches)) => {
            let outputs = if name == "render" { film(matches) } else { data(matches) };
            let job = job(matches, matches.get_one("scene").cloned().unwrap_or_default(), outputs);
            if name == "check" { Request::Check(job) } else { Request::Run(job) }
        }
    })
}

fn command() -> Command {
    let scene = Arg::new("scene")
        .value_name("SCENE")
        .required(true)
        .value_parser(value_parser!(PathBuf))
        .help("A scene file, or the name of a built-in scene");
    Command::new("ripplet")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Simulates rigid bodies, cloth, rope, soft bodies and liquid in one world. With no command, it runs the default scene.")
        .args(flags(data_flags()))
        .args_conflicts_with_subcommands(true)
        .args_override_self(true)
        .subcommand(Command::new("run").about("Bake a scene to probes.csv, preview.gif and report.json").arg(&scene).args(flags(data_flags())))
        .subcommand(Command::new("render").about("Bake a scene to pictures, a GIF or a video").arg(&scene).args(flags(film_flags())))
        .subcommand(Command::new("check").about("Find whatever `run` would refuse, and write nothing").arg(&scene).args(flags(data_flags())))
        .subcommand(Command::new("view").about("Open the editor, to build a scene and watch it run").arg(scene.required(false)))
        .subcommand(Command::new("list").about("List the built-in scenes"))
        .subcommand(Command::new("schema").about("Print the JSON schema of scene files"))
}

fn valued(name: &'static str, value: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).allow_negative_numbers(true)
}

fn switch(name: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue)
}

fn frame_rate() -> Arg {
    valued("fps", "N").value_parser(|text: &str| {
        text.parse::<f64>().or(Err("give a number with a decimal point and no comma, as in 23.976"))
    })
}

/// Those of every bake, and then a command's own.
fn flags(own: Vec<Arg>) -> impl Iterator<Item = Arg> {
    let levels: Vec<_> = SIMD_LEVELS.map(SimdLevel::name).into_iter().chain(["auto"]).collect();
    let shared = [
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
        switch("resume").help("Go on from the last checkpoint in the output folder"),
        switch("overwrite").conflicts_with("resume").help("Replace files that are not from this scene"),
    ];
    shared.into_iter().chain(own)
}

fn data_flags() -> Vec<Arg> {
    vec![
        switch("no-preview").help("Do not make preview.gif"),
        valued("export", "FORMATS")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(Format::ALL.map(Format::name))
            .help("Write the motion for other programs, each format in a folder of its name"),
        frame_rate()
            .requires("export")
            .help("Exported frames a second [default: the scene's rate, at most 60]"),
        valued("up", "AXIS")
            .value_parser(
                PossibleValuesParser::new(["y", "z"]).map(|axis| if axis == "z" { Up::Z } else { Up::Y }),
            )
            .requires("export")
            .help("The axis that is up in the export [default: y]"),
    ]
}

fn film_flags() -> Vec<Arg> {
    let size = |text: &str| {
        let sides = text
            .split_once(['x', 'X', '×'])
            .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
        sides.map(<[u32; 2]>::from).ok_or("give a width and a height in pixels, as in 1920x1080")
    };
    vec![
        valued("format", "NAME")
            .value_parser(FilmFormat::ALL.map(FilmFormat::name))
            .default_value("png")
            .help("What to write; mp4 needs ffmpeg"),
        valued("size", "WxH").value_parser(size).help("In pixels [default: 1280x720]"),
        valued("samples", "N")
            .value_parser(value_parser!(u32))
            .help("Along each side of a pixel, from 1 to 4 [default: 2]"),
        frame_rate().help("Frames in a second of film [default: 30]"),
        switch("still").help("Draw only the last frame"),
        valued("camera", "NAME").help("The camera to look through [default: `main`, or else the first]"),
        valued("overlay", "NAMES")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(Overlay::ALL.map(Overlay::name))
            .help("Lines to draw over the scene"),
    ]
}

fn data(matches: &ArgMatches) -> Outputs {
    let mut export = Export::default();
    let formats: Vec<&String> = matches.get_many("export").into_iter().flatten().collect();
    export.formats =
        Format::ALL.into_iter().filter(|format| formats.iter().any(|name| *name == format.name())).collect();
    export.frame_rate = matches.get_one("fps").copied();
    export.up = matches.get_one("up").copied().unwrap_or_default();
    Outputs::Data { preview: !matches.get_flag("no-preview"), export }
}

fn film(matches: &ArgMatches) -> Outputs {
    let has = |flag: &str, name: &str| {
        matches.get_many::<String>(flag).into_iter().flatten().any(|given| given == name)
    };
    let mut settings = FilmSettings::default();
    settings.format =
        FilmFormat::ALL.into_iter().find(|format| has("format", format.name())).unwrap_or_default();
    settings.size = matches.get_one("size").copied().unwrap_or(settings.size);
    settings.samples = matches.get_one("samples").copied().unwrap_or(settings.samples);
    settings.frame_rate = matches.get_one("fps").copied().unwrap_or(settings.frame_rate);
    (settings.is_still, settings.has_wireframe) =
        (matches.get_flag("still"), has("overlay", Overlay::Wireframe.name()));
    let layers = Overlay::ALL
        .into_iter()
        .filter(|overlay| has("overlay", overlay.name()))
        .flat_map(Overlay::layers)
        .copied()
        .collect();
    Outputs::Film { settings, camera: matches.get_one("camera").cloned(), layers }
}

fn job(matches: &ArgMatches, scene: PathBuf, outputs: Outputs) -> Job {
    let text = |name| matches.get_one::<String>(name).map(String::as_str);
    let start = match (matches.get_flag("resume"), matches.get_flag("overwrite")) {
        (true, _) => Start::Resume,
        (_, true) => Start::Overwrite,
        _ => Start::Afresh,
    };
    let mut machine = Machine::default();
    machine.threads = matches.get_one("threads").copied();
    machine.simd = SIMD_LEVELS.into_iter().find(|level| Some(level.name()) == text("simd"));
    machine.backend = if text("backend") == Some("gpu") { Backend::Gpu } else { Backend::Cpu };
    Job {
        scene,
        overrides: matches.get_many("set").into_iter().flatten().cloned().collect(),
        duration: text("duration").map(str::to_owned),
        machine,
        out: matches.get_one("out").cloned(),
        outputs,
        start,
    }
}
