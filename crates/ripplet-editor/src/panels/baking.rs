//! Bakes the scene to a folder on a thread of its own, as `ripplet run` and `ripplet render` do.

use crate::runner::{STACK, locked};
use crate::widgets::{FAULT, choice, named};
use eframe::egui::{self, Context, ProgressBar, Ui, Window};
use ripplet_render::{Film, FilmFormat, FilmSettings, GifPreview};
use ripplet_scene::{Bake, Export, Format, Machine, Progress, Scene, Start};
use std::error::Error;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

/// What to tell the user.
type Outcome = Result<String, String>;

const NO_FILM: &str = "none";

#[derive(Clone, Default)]
struct Settings {
    folder: String,
    has_preview: bool,
    export: Export,
    film: Option<FilmFormat>,
    start: Start,
}

#[derive(Default)]
struct Shared {
    /// With the number of steps in all.
    progress: Mutex<(Progress, u64)>,
    is_stopped: AtomicBool,
}

#[derive(Default)]
pub(crate) struct Baking {
    is_open: bool,
    /// The one that the folder was chosen for.
    scene: PathBuf,
    settings: Settings,
    job: Option<(Arc<Shared>, JoinHandle<Outcome>)>,
    outcome: Option<Outcome>,
}

fn bake(scene: &Scene, settings: &Settings, shared: &Shared) -> Result<String, Box<dyn Error>> {
    let (folder, simulation) = (PathBuf::from(&settings.folder), scene.compile(Machine::default())?);
    let mut sinks = settings.export.sinks(&simulation, &folder)?;
    if settings.has_preview {
        sinks.push(Box::new(GifPreview::new(
            folder.join("preview.gif"),
            simulation.camera(),
            simulation.world().threads(),
        )));
    }
    if let Some(format) = settings.film {
        let mut film = FilmSettings::default();
        film.format = format;
        sinks.push(Box::new(Film::new(
            &folder,
            film,
            scene.appearance(None)?,
            &simulation.detailed_frame()?,
        )?));
    }
    let steps = simulation.total_steps();
    let mut bake = Bake::plan(simulation, &folder, sinks, settings.start)?;
    let report = bake.run(|progress| {
        *locked(&shared.progress) = (progress, steps);
        if shared.is_stopped.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    let verb = if report.interrupted { "Stopped after" } else { "Baked" };
    let wrote = format!(
        "{verb} {:.2} s: {} in {}",
        report.progress.simulated_seconds,
        bake.outputs().join(", "),
        folder.display()
    );
    Ok([wrote]
        .into_iter()
        .chain(bake.warnings().to_vec())
        .chain(bake.simulation().warnings())
        .collect::<Vec<_>>()
        .join("\n"))
}

impl Baking {
    /// For the scene at this path. Its bakes go beside it.
    pub fn open(&mut self, scene: &Path) {
        if self.job.is_none() && std::mem::replace(&mut self.scene, scene.into()) != scene {
            let folder = scene.with_file_name("ripplet-out").join(scene.file_stem().unwrap_or_default());
            self.settings.has_preview |= self.settings.folder.is_empty();
            (self.settings.folder, self.outcome) = (folder.display().to_string(), None);
        }
        self.is_open = true;
    }

    /// A bake that is under way goes on.
    pub fn forget_scene(&mut self) {
        self.is_open &= self.job.is_some();
    }

    /// `scene` is `None` while it has an error.
    pub fn show(&mut self, context: &Context, scene: Option<&Arc<Scene>>) {
        if let Some((_, thread)) = self.job.take_if(|(_, thread)| thread.is_finished()) {
            (self.outcome, self.is_open) =
                (Some(thread.join().unwrap_or(Err("the bake's thread has ended".into()))), true);
        }
        if self.job.is_some() {
            context.request_repaint_after(Duration::from_millis(100));
        }
        let mut is_open = self.is_open;
        Window::new("Bake to a folder")
            .open(&mut is_open)
            .collapsible(false)
            .resizable(false)
            .default_pos([60.0, 80.0])
            .show(context, |ui| {
                ui.set_width(400.0);
                ui.add_enabled_ui(self.job.is_none(), |ui| self.settings.show(ui));
                ui.separator();
                self.progress(ui, scene);
            });
        self.is_open = is_open;
    }

    fn progress(&mut self, ui: &mut Ui, scene: Option<&Arc<Scene>>) {
        if let Some((shared, _)) = &self.job {
            let (progress, steps) = *locked(&shared.progress);
            let text = format!(
                "step {} of {steps}, {:.2} times real time",
                progress.steps,
                progress.real_time_factor()
            );
            ui.add(
                ProgressBar::new(progress.steps as f32 / steps.max(1) as f32).text(if progress.steps > 0 {
                    &text
                } else {
                    "starting"
                }),
            );
            shared
                .is_stopped
                .fetch_or(ui.button("Stop").on_hover_text("It can be resumed").clicked(), Ordering::Relaxed);
            return;
        }
        let start = ui.add_enabled(
            scene.is_some() && !self.settings.folder.trim().is_empty(),
            egui::Button::new("Start baking"),
        );
        if let Some(scene) = scene.filter(|_| {
            start.on_disabled_hover_text("It needs a folder, and a scene with no error").clicked()
        }) {
            let (shared, scene, settings) = (Arc::<Shared>::default(), scene.clone(), self.settings.clone());
            let theirs = shared.clone();
            let thread = std::thread::Builder::new()
                .stack_size(STACK)
                .spawn(move || bake(&scene, &settings, &theirs).map_err(|error| error.to_string()));
            self.outcome = thread
                .map(|thread| self.job = Some((shared, thread)))
                .err()
                .map(|error| Err(error.to_string()));
        }
        match &self.outcome {
            Some(Ok(text)) => _ = ui.label(text),
            Some(Err(text)) => _ = ui.colored_label(FAULT, text),
            None => {}
        }
    }
}

impl Drop for Baking {
    /// It leaves whole files, and a checkpoint.
    fn drop(&mut self) {
        if let Some((shared, thread)) = self.job.take() {
            shared.is_stopped.store(true, Ordering::Relaxed);
            _ = thread.join();
        }
    }
}

impl Settings {
    fn show(&mut self, ui: &mut Ui) {
        egui::Grid::new("bake").num_columns(2).show(ui, |ui| {
            ui.label("Folder");
            named(
                ui.add(egui::TextEdit::singleline(&mut self.folder).desired_width(f32::INFINITY)),
                "Folder to bake to",
            );
            ui.end_row();
            ui.label("Pictures");
            ui.horizontal(|ui| {
                ui.checkbox(&mut self.has_preview, "preview.gif");
                ui.label("   rendered film");
                let formats = [NO_FILM].into_iter().chain(FilmFormat::ALL.map(FilmFormat::name));
                if let Some(name) = choice(ui, "Film", self.film.map_or(NO_FILM, FilmFormat::name), formats) {
                    self.film = FilmFormat::ALL.into_iter().find(|format| format.name() == name);
                }
            });
            ui.end_row();
            ui.label("Export");
            ui.horizontal(|ui| {
                let mut is_on = |format: &Format| {
                    let mut is_on = self.export.formats.contains(format);
                    ui.checkbox(&mut is_on, format.name());
                    is_on
                };
                self.export.formats = Format::ALL.into_iter().filter(&mut is_on).collect();
            });
            ui.end_row();
            ui.label("Old files");
            ui.horizontal(|ui| {
                ui.radio_value(&mut self.start, Start::Afresh, "replace this scene's");
                ui.radio_value(&mut self.start, Start::Resume, "resume");
                ui.radio_value(&mut self.start, Start::Overwrite, "overwrite any");
            });
        });
    }
}
