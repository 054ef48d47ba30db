//! The window: its panels, and what passes between them.

mod files;
mod menus;

use crate::bench::Bench;
use crate::document::{Document, Fault, NodeRef};
use crate::graph::Graph;
use crate::inspector::{self, Request};
use crate::panels::{
    baking::Baking, gallery::Gallery, plots::Plots, source::Source, timings::Timings, transport::Transport,
};
use crate::runner::{Order, Runner, Status};
use crate::view::{Scope, View};
use crate::widgets::{ACCENT, FAULT};
use eframe::egui::{
    self, Align, CentralPanel, Frame, Label, Layout, Panel, RichText, Sense, Ui, ViewportCommand,
};
use files::{Errand, Files, Successor};
use ripplet_scene::InputError;
use ripplet_scene::nodes::Catalog;
use std::path::Path;
use std::time::{Duration, Instant};

const NOTICE_TIME: Duration = Duration::from_secs(8);

/// The editor, with one scene in it.
pub struct Editor {
    document: Document,
    files: Files,
    runner: Runner,
    /// The first revision of this document, and the last that the runner has been given.
    opened_at: u64,
    sent: u64,
    fault: Option<(u64, Fault)>,
    chosen: NodeRef,
    notice: Option<(String, Instant)>,
    postponed: Option<menus::Command>,
    /// The last revision that was said to have started the run again.
    restarted: u64,
    title: String,
    view: View,
    bench: Bench,
    graph: Graph,
    source: Source,
    plots: Plots,
    timings: Timings,
    transport: Transport,
    gallery: Gallery,
    baking: Baking,
    shows_bench: bool,
    shows_text: bool,
    shows_timings: bool,
}

fn tabs(ui: &mut Ui, is_second: &mut bool, [first, second]: [&str; 2]) {
    ui.selectable_value(is_second, false, first);
    ui.selectable_value(is_second, true, second);
    ui.separator();
}

impl Editor {
    /// With a file, a built-in scene, or else an empty one. The file may be faulty, or not exist yet.
    pub fn open(catalog: Catalog, file_or_name: Option<&Path>) -> Result<Self, InputError> {
        let mut editor = Self {
            document: Document::new(catalog, Path::new(""), ""),
            files: Files::default(),
            runner: Runner::new(),
            opened_at: 0,
            sent: 0,
            fault: None,
            chosen: NodeRef::SCENE,
            notice: None,
            postponed: None,
            restarted: 0,
            title: String::new(),
            view: View::default(),
            bench: Bench::new(),
            graph: Graph::new(),
            source: Source::default(),
            plots: Plots::default(),
            timings: Timings::default(),
            transport: Transport::new(),
            gallery: Gallery::default(),
            baking: Baking::default(),
            shows_bench: false,
            shows_text: false,
            shows_timings: false,
        };
        editor.gallery.is_open = file_or_name.is_none();
        editor.replace(file_or_name.map_or(Ok(Successor::Empty), Successor::named)?)?;
        Ok(editor)
    }

    /// For tests that have no use for pictures, which are slow in software.
    #[doc(hidden)]
    #[must_use]
    pub fn without_pictures(mut self) -> Self {
        self.view.draws_nothing = true;
        self
    }

    fn tell(&mut self, notice: String) {
        self.notice = Some((notice, Instant::now()));
    }

    /// Gives the runner what is new, and returns what it has of this document.
    fn exchange(&mut self) -> Status {
        let revision = self.document.revision();
        if std::mem::replace(&mut self.sent, revision) != revision
            && let Ok(scene) = self.document.scene()
        {
            self.runner.send(Order::Load(scene.clone(), revision));
        }
        let mut status = self.runner.status();
        status.sight.take_if(|_| status.revision < self.opened_at);
        if std::mem::replace(&mut self.restarted, status.restarted) < status.restarted {
            self.tell("That change cannot apply while it runs, so it starts again.".into());
        }
        // Until the runner has answered, the last error stays, so that it does not flicker during a drag.
        let error = match self.document.scene() {
            Err(error) => Some(error),
            Ok(_) if status.revision == revision => status.error.as_ref(),
            Ok(_) => return status,
        };
        let is_known = |(of, fault): &(u64, Fault)| {
            *of == revision && Some(fault.error.cause()) == error.map(InputError::cause)
        };
        if !self.fault.as_ref().is_some_and(is_known) {
            self.fault = error.map(|error| (revision, self.document.locate(error)));
        }
        status
    }

    /// Draws one frame of it. [`Self::run`] does that in a window of its own.
    #[doc(hidden)]
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        if self.title.is_empty() {
            crate::widgets::set_style(&context);
        }
        self.runner.wake(&context);
        if !self.is_asking() {
            self.shortcuts(&context);
        }
        self.tend_files(&context);
        let status = self.exchange();
        let fault =
            self.fault.as_ref().filter(|(of, _)| *of >= self.opened_at).map(|(_, fault)| fault.clone());
        if !self.document.has(&self.chosen) {
            self.chosen = NodeRef::SCENE;
        }
        Panel::top("menus").show(ui, |ui| {
            self.menu_bar(ui);
            self.show_rival(ui);
        });
        Panel::bottom("status").show(ui, |ui| self.status_bar(ui, &status, fault.as_ref()));
        Panel::right("inspector")
            .default_size(370.0)
            .size_range(260.0..=(0.36 * ui.available_width()).max(260.0))
            .show(ui, |ui| self.side(ui, &status, fault.as_ref()));
        if !self.shows_bench {
            let height = 0.36 * ui.available_height();
            let lower = Panel::bottom("lower")
                .resizable(true)
                .default_size(height)
                .size_range(120.0..=(ui.available_height() - 150.0).max(120.0))
                .frame(Frame::NONE);
            lower.show(ui, |ui| self.lower(ui, &status, fault.as_ref()));
        }
        CentralPanel::default().show(ui, |ui| self.middle(ui, &status, fault.as_ref()));
        if let Some(scene) = self.gallery.show(&context) {
            self.leave_for(&context, Successor::BuiltIn(scene));
        }
        self.baking.show(&context, self.document.scene().as_ref().ok().filter(|_| fault.is_none()));
        self.finish_frame(ui);
    }

    fn finish_frame(&mut self, ui: &Ui) {
        if !ui.input(|input| input.pointer.any_down()) && !self.source.is_being_typed(ui) {
            self.document.end_gesture();
        }
        if self.sent != self.document.revision() {
            ui.ctx().request_repaint();
        }
        let name = self.document.path().file_name().unwrap_or_default().display();
        let title = format!("{name}{} - Ripplet", if self.is_changed() { " (changed)" } else { "" });
        if title != self.title {
            ui.ctx().send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn middle(&mut self, ui: &mut Ui, status: &Status, fault: Option<&Fault>) {
        let has_keys = !self.is_asking() && !self.view.is_driving();
        let sight = status.sight.as_ref();
        let mut scope =
            Scope { document: &mut self.document, chosen: &mut self.chosen, runner: &mut self.runner, sight };
        ui.horizontal_wrapped(|ui| {
            tabs(ui, &mut self.shows_bench, ["Scene", "Geometry bench"]);
            if self.shows_bench { self.bench.buttons(ui) } else { self.view.buttons(ui, &mut scope) }
        });
        if self.shows_bench {
            return self.bench.show(ui);
        }
        let transport = Panel::bottom("transport")
            .frame(Frame::NONE.inner_margin(egui::Margin { top: 6, ..Default::default() }));
        transport
            .show_separator_line(false)
            .show(ui, |ui| self.transport.show(ui, scope.runner, sight.map(|sight| &**sight), has_keys));
        let rect = ui.available_rect_before_wrap();
        self.view.show(ui, &mut scope);
        if let Some(fault) = fault {
            let shown = if sight.is_some() { " This is the scene as it last ran." } else { "" };
            let text = RichText::new(format!(" There is an error at {}.{shown} ", fault.node)).color(FAULT);
            let label =
                Label::new(text.background_color(egui::Color32::from_black_alpha(220))).selectable(false);
            ui.place(rect.with_max_y(rect.top() + 32.0), label);
        }
    }

    fn side(&mut self, ui: &mut Ui, status: &Status, fault: Option<&Fault>) {
        if self.shows_bench {
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| self.bench.panel(ui, status.sight.as_ref().map(|sight| &*sight.stage)));
            return;
        }
        let is_editable = self.document.is_editable();
        let outcome = ui
            .add_enabled_ui(is_editable, |ui| {
                inspector::show(ui, &mut self.document, &mut self.chosen, fault)
            })
            .inner;
        match outcome.request {
            Some(Request::Browse(path)) => self.ask_for(Errand::Browse(path)),
            Some(Request::Extract(path, kind)) => _ = self.document.extract(&path, kind),
            None => {}
        }
        outcome.notice.into_iter().for_each(|notice| self.tell(notice));
    }

    fn lower(&mut self, ui: &mut Ui, status: &Status, fault: Option<&Fault>) {
        Panel::right("readings")
            .default_size(0.3 * ui.available_width())
            .size_range(150.0..=(ui.available_width() - 330.0).max(150.0))
            .show(ui, |ui| {
                ui.add_space(6.0);
                ui.horizontal(|ui| tabs(ui, &mut self.shows_timings, ["Plots", "Timings"]));
                match (&status.sight, self.shows_timings) {
                    (Some(sight), true) => {
                        self.timings.show(ui, sight, self.runner.is_playing(), self.view.drawing_time())
                    }
                    (Some(sight), false) => self.plots.show(
                        ui,
                        &self.document,
                        &self.chosen,
                        &self.runner.records(),
                        sight.frame.time,
                    ),
                    (None, _) => {}
                }
                ui.take_available_space();
            });
        CentralPanel::default().show(ui, |ui| {
            // Text that is not TOML has no graph.
            self.shows_text |= !self.document.is_editable();
            ui.horizontal(|ui| {
                tabs(ui, &mut self.shows_text, ["Graph", "Text"]);
                if !self.shows_text {
                    self.graph.buttons(ui);
                }
            });
            if self.shows_text || !self.document.is_editable() {
                self.source.show(ui, &mut self.document, fault);
            } else if let Some(notice) = self.graph.show(ui, &mut self.document, &mut self.chosen, fault) {
                self.tell(notice);
            }
        });
    }

    fn status_bar(&mut self, ui: &mut Ui, status: &Status, fault: Option<&Fault>) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(sight) = &status.sight {
                    let hash = RichText::new(format!("hash {:016x}", sight.hash)).monospace().weak();
                    ui.label(hash).on_hover_text("Of every position and velocity, as in report.json");
                    if sight.is_touched {
                        ui.weak("changed on the way").on_hover_text(
                            "It was dragged, driven or edited while it ran. Reset runs it as the file says.",
                        );
                    }
                }
                if self.runner.is_behind(status) && !self.runner.is_playing() {
                    ui.weak("Working…");
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.message(ui, status, fault));
            });
        });
    }

    /// The most pressing thing that there is to say.
    fn message(&mut self, ui: &mut Ui, status: &Status, fault: Option<&Fault>) {
        let mut say = |text: &str, color| {
            ui.add(
                Label::new(RichText::new(text.replace('\n', " ")).color(color))
                    .truncate()
                    .sense(Sense::click()),
            )
        };
        self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_TIME);
        let warnings = status.sight.as_ref().map_or(&[][..], |sight| &sight.warnings);
        if let Some((notice, _)) = &self.notice {
            say(notice, ACCENT).ctx.request_repaint_after(NOTICE_TIME / 4);
        } else if let Some(fault) = fault {
            if say(&format!("Error: {}", fault.error.cause()), FAULT)
                .on_hover_text(fault.error.to_string())
                .clicked()
            {
                self.chosen = fault.node.clone();
            }
        } else if let Some(failure) = &status.failure {
            say(&format!("Stopped: {failure}"), FAULT);
        } else if !warnings.is_empty() {
            say(&format!("Warning: {}", warnings.join("; ")), ACCENT).on_hover_text(warnings.join("\n"));
        } else {
            say(
                "Drag to orbit, with Shift to pan; scroll to zoom. While it plays, drag anything that moves.",
                egui::Color32::GRAY,
            );
        }
    }
}
