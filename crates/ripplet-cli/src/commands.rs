//! What each command does.

use crate::arguments::{Job, Outputs, Request};
use crate::{Failure, console};
use ripplet_editor::Editor;
use ripplet_render::{Film, GifPreview};
use ripplet_scene::nodes::Catalog;
use ripplet_scene::{Bake, BuiltIn, FrameSink, Scene, Simulation, Start};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) fn execute(request: Request, catalog: Catalog) -> Result<(), Failure> {
    match request {
        Request::List => {
            BuiltIn::ALL
                .iter()
                .for_each(|scene| console::say(&format!("{:<12} {}", scene.name(), scene.summary())));
            Ok(())
        }
        Request::Schema => {
            console::say(&catalog.json_schema());
            Ok(())
        }
        Request::View(scene) => {
            Ok(Editor::open(catalog, scene.as_deref())?.run().map_err(io::Error::other)?)
        }
        Request::Check(job) => {
            let (bake, _) = prepare(&job, catalog.open(&job.scene)?, &mut warn)?;
            if let Err(error) = overridden(catalog.open(&job.scene)?, &job)?.appearance(None) {
                console::complain("warning", &format!("`render` would refuse it: {error}"));
            }
            console::say(&format!(
                "{} is valid: {}",
                job.scene.display(),
                console::contents(bake.simulation())
            ));
            Ok(())
        }
        Request::Run(job) => run(&job, catalog),
    }
}

fn warn(warning: &str) {
    console::complain("warning", warning);
}

fn overridden(mut scene: Scene, job: &Job) -> Result<Scene, Failure> {
    job.overrides.iter().try_for_each(|assignment| scene.set(assignment))?;
    if let Some(seconds) = &job.duration {
        scene.set_duration(seconds)?;
    }
    Ok(scene)
}

/// The bake and its folder. Everything that can be refused is refused here.
pub(crate) fn prepare(
    job: &Job,
    scene: Scene,
    warn: &mut dyn FnMut(&str),
) -> Result<(Bake, PathBuf), Failure> {
    let scene = overridden(scene, job)?;
    let folder = job.out.clone().unwrap_or_else(|| Path::new("ripplet-out").join(scene.name()));
    let mut simulation = scene.compile(job.machine)?;
    simulation.warnings().iter().for_each(|warning| warn(warning));
    let sinks = sinks(&job.outputs, &scene, &mut simulation, &folder, warn)?;
    let bake = Bake::plan(simulation, &folder, sinks, job.start)?;
    bake.warnings().iter().for_each(|warning| warn(warning));
    Ok((bake, folder))
}

fn sinks(
    outputs: &Outputs,
    scene: &Scene,
    simulation: &mut Simulation,
    folder: &Path,
    warn: &mut dyn FnMut(&str),
) -> Result<Vec<Box<dyn FrameSink>>, Failure> {
    match outputs {
        Outputs::Data { preview, export } => {
            let mut sinks = export.sinks(simulation, folder)?;
            if *preview {
                let (camera, threads) = (simulation.camera(), simulation.world().threads());
                sinks.push(Box::new(GifPreview::new(folder.join("preview.gif"), camera, threads)));
            }
            Ok(sinks)
        }
        Outputs::Film { settings, camera, layers } => {
            let (appearance, shown) = (scene.appearance(camera.as_deref())?, simulation.warnings());
            appearance
                .warnings
                .iter()
                .filter(|warning| !shown.contains(warning))
                .for_each(|warning| warn(warning));
            simulation.show_layers(layers);
            let first = simulation.detailed_frame().map_err(io::Error::other)?;
            Ok(vec![Box::new(Film::new(folder, *settings, appearance, &first)?)])
        }
    }
}

fn run(job: &Job, catalog: Catalog) -> Result<(), Failure> {
    let (mut bake, folder) = prepare(job, catalog.open(&job.scene)?, &mut warn)?;
    let warnings_shown = bake.simulation().warnings().len();
    // Until here a signal ends the program at once, which is safe: nothing has been written.
    let stop = Arc::new(AtomicBool::new(false));
    // A step may be long, so a second Ctrl-C does not wait for it.
    signal_hook::flag::register_conditional_shutdown(SIGINT, 1, stop.clone())?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, stop.clone())?;
    console::say(&format!("Baking {}: {}", job.scene.display(), console::contents(bake.simulation())));
    match bake.resumes_from() {
        Some(progress) => console::say(&format!("Resuming at step {}", progress.steps)),
        None if job.start == Start::Resume => console::say("There is no checkpoint, so it starts at step 0"),
        None => {}
    }

    let bar = console::Bar::new(bake.simulation().total_steps());
    let report = bake.run(|progress| {
        bar.show(progress);
        if stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    drop(bar);
    let report = report.map_err(|error| match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            io::Error::other(format!(
                "{error}\n  help: make room, leaving the files of this bake; then run it again with --resume"
            ))
        }
        _ => error,
    })?;

    bake.simulation()
        .warnings()
        .iter()
        .skip(warnings_shown)
        .for_each(|warning| console::complain("warning", warning));
    console::say(&console::outcome(&report));
    console::say(&format!("Wrote {} in {}", bake.outputs().join(", "), folder.display()));
    if report.interrupted {
        console::say("To go on, run it again with --resume");
        return Err(Failure::Interrupted);
    }
    Ok(())
}
