//! What each command does.

use crate::arguments::{Job, Request};
use crate::{Failure, console};
use ripplet_render::GifPreview;
use ripplet_scene::{BuiltIn, FrameSink, Scene, Simulation, bake};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) fn execute(request: Request) -> Result<(), Failure> {
    match request {
        Request::List => {
            BuiltIn::ALL
                .iter()
                .for_each(|scene| console::say(&format!("{:<12} {}", scene.name(), scene.summary())));
            Ok(())
        }
        Request::Check(job) => {
            let (simulation, _) = prepare(&job)?;
            console::say(&format!("{} is valid: {}", job.scene.display(), console::contents(&simulation)));
            Ok(())
        }
        Request::Run(job) => run(&job),
    }
}

/// The simulation and its output folder. Everything that can be refused is refused here.
fn prepare(job: &Job) -> Result<(Simulation, PathBuf), Failure> {
    let mut scene = Scene::open(&job.scene)?;
    job.overrides.iter().try_for_each(|assignment| scene.set(assignment))?;
    if let Some(seconds) = &job.duration {
        scene.set_duration(seconds)?;
    }
    let folder = job.out.clone().unwrap_or_else(|| Path::new("ripplet-out").join(scene.name()));
    if let Some(file) = folder.ancestors().find(|path| path.exists() && !path.is_dir()) {
        return Err(Failure::BadInput(format!(
            "{}: not a folder\n  help: give --out a folder",
            file.display()
        )));
    }
    let simulation = scene.compile(job.machine)?;
    simulation.warnings().iter().for_each(|warning| console::complain("warning", warning));
    Ok((simulation, folder))
}

fn run(job: &Job) -> Result<(), Failure> {
    let (mut simulation, folder) = prepare(job)?;
    let warnings_shown = simulation.warnings().len();
    // Until here a signal ends the program at once, which is safe: nothing has been written.
    let stop = Arc::new(AtomicBool::new(false));
    // A step may be long, so a second Ctrl-C does not wait for it.
    signal_hook::flag::register_conditional_shutdown(SIGINT, 1, stop.clone())?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGHUP, stop.clone())?;
    console::say(&format!("Baking {}: {}", job.scene.display(), console::contents(&simulation)));

    let mut sinks: Vec<Box<dyn FrameSink>> = Vec::new();
    if job.preview {
        let (camera, threads) = (simulation.camera(), simulation.world().threads());
        sinks.push(Box::new(GifPreview::new(folder.join("preview.gif"), camera, threads)));
    }
    let bar = console::Bar::new(simulation.steps());
    let report = bake(&mut simulation, &folder, &mut sinks, |progress| {
        bar.show(progress);
        if stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    drop(bar);

    simulation
        .warnings()
        .iter()
        .skip(warnings_shown)
        .for_each(|warning| console::complain("warning", warning));
    console::say(&console::outcome(&report));
    let preview = if job.preview { "preview.gif, " } else { "" };
    console::say(&format!("Wrote {preview}probes.csv and report.json in {}", folder.display()));
    if report.interrupted { Err(Failure::Interrupted) } else { Ok(()) }
}
