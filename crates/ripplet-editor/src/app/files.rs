//! Opening, saving and reloading, without ever losing a change unasked.

use super::Editor;
use crate::document::{Document, NodeRef, SceneFile, Step, Value};
use crate::graph::Graph;
use crate::runner::{Order, Runner};
use eframe::egui::{Align2, Context, Id, Modal, Ui, ViewportCommand};
use egui_file_dialog::FileDialog;
use ripplet_scene::{BuiltIn, InputError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const EMPTY_SCENE: &str = "format = 1\n";
const MESH_EXTENSIONS: [&str; 5] = ["obj", "stl", "ply", "gltf", "glb"];
const POLL: Duration = Duration::from_millis(500);

/// What takes the place of the scene.
pub(super) enum Successor {
    Empty,
    BuiltIn(BuiltIn),
    File(PathBuf),
    Nothing,
}

pub(super) enum Errand {
    Open,
    SaveAs,
    Mesh,
    /// For the key at this path.
    Browse(Vec<Step>),
}

#[derive(Default)]
pub(super) struct Files {
    /// `None` for a scene that has never had one.
    file: Option<SceneFile>,
    /// The text that there is no harm in losing.
    baseline: String,
    /// Whether the file has been removed, so that the window has the only copy.
    is_lost: bool,
    /// Another program's version, which waits for the user's word.
    rival: Option<SceneFile>,
    polled: Option<Instant>,
    waiting: Option<Successor>,
    dialog: Option<(FileDialog, Errand)>,
    may_close: bool,
}

impl Successor {
    pub fn named(file_or_name: &Path) -> Result<Self, InputError> {
        Ok(BuiltIn::find(file_or_name)?.map_or_else(|| Self::File(file_or_name.into()), Self::BuiltIn))
    }
}

impl Editor {
    pub(super) fn is_changed(&self) -> bool {
        self.document.text() != self.files.baseline || self.files.is_lost
    }

    /// At once, whatever has been changed.
    pub(super) fn replace(&mut self, successor: Successor) -> Result<(), InputError> {
        let (path, text, file) = match successor {
            Successor::Empty | Successor::Nothing => ("untitled.toml".into(), EMPTY_SCENE.into(), None),
            Successor::BuiltIn(scene) => {
                (Path::new(scene.name()).with_extension("toml"), scene.text().into(), None)
            }
            Successor::File(path) => {
                let file = SceneFile::read(&path)?;
                if file.text().is_none() {
                    self.tell(format!("{} is a new file. It is made when you save.", path.display()));
                }
                (path, file.text().unwrap_or(EMPTY_SCENE).to_owned(), Some(file))
            }
        };
        self.document = Document::new(self.document.catalog, &path, &text);
        self.files = Files { file, baseline: text, ..Files::default() };
        (self.chosen, self.graph, self.opened_at) = (NodeRef::SCENE, Graph::new(), self.document.revision());
        self.view.clear();
        self.baking.forget_scene();
        if self.runner.has_died() {
            self.runner = Runner::new();
        }
        self.runner.play(false);
        self.runner.send(Order::Close);
        Ok(())
    }

    /// It asks first if there are changes.
    pub(super) fn leave_for(&mut self, context: &Context, successor: Successor) {
        match self.is_changed() {
            true => self.files.waiting = Some(successor),
            false => self.go_to(context, successor),
        }
    }

    fn go_to(&mut self, context: &Context, successor: Successor) {
        if let Successor::Nothing = successor {
            self.files.may_close = true;
            context.send_viewport_cmd(ViewportCommand::Close);
        } else if let Err(error) = self.replace(successor) {
            self.tell(error.to_string());
        }
    }

    pub(super) fn save(&mut self) {
        let Some(file) = &mut self.files.file else { return self.ask_for(Errand::SaveAs) };
        let path = file.path.clone();
        match SceneFile::read(&path) {
            Ok(now) if now.text().is_none() || now.is_like(file) => self.save_as(&path),
            Ok(now) => (self.files.rival, self.files.waiting) = (Some(now), None),
            Err(error) => {
                self.tell(format!("Not saved, since what is in the file now is unknown: {}", error.cause()))
            }
        }
    }

    fn save_as(&mut self, path: &Path) {
        let text = self.document.text_for(self.document.text(), path);
        match SceneFile::write(path, &text, self.files.file.as_ref()) {
            Ok(file) => {
                if path != self.document.path() {
                    self.document.move_to(path);
                }
                (self.files.file, self.files.baseline, self.files.rival) = (Some(file), text, None);
                self.files.is_lost = false;
                self.tell(format!("Saved {}", path.display()));
            }
            Err(error) => self.tell(format!("Not saved: {error}")),
        }
    }

    pub(super) fn ask_for(&mut self, errand: Errand) {
        let name = self.document.path().file_name().unwrap_or_default().to_string_lossy();
        let dialog = FileDialog::new()
            .anchor(Align2::CENTER_CENTER, [0.0, 0.0])
            .initial_directory(self.document.folder());
        let filtered = |dialog: FileDialog, title, name, extensions: &[&'static str]| {
            dialog.title(title).add_file_filter_extensions(name, extensions.into()).default_file_filter(name)
        };
        let mut dialog = match errand {
            Errand::Open => filtered(dialog, "Open a scene", "Scenes", &["toml"]),
            Errand::Mesh => filtered(dialog, "Add a mesh", "Meshes", &MESH_EXTENSIONS),
            Errand::SaveAs => dialog.title("Save the scene").default_file_name(&name),
            Errand::Browse(_) => dialog.title("Choose a file"),
        };
        if let Errand::SaveAs = errand {
            dialog.save_file()
        } else {
            dialog.pick_file()
        }
        self.files.dialog = Some((dialog, errand));
    }

    fn take_file(&mut self, context: &Context, path: &Path) {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if extension == "toml" {
            self.leave_for(context, Successor::File(path.into()));
        } else if !MESH_EXTENSIONS.contains(&&*extension) {
            self.tell(format!(
                "{} is neither a scene nor a mesh ({}).",
                path.display(),
                MESH_EXTENSIONS.join(", ")
            ));
        } else if self.document.is_editable() {
            self.chosen = self.document.add_mesh(path);
        } else {
            self.tell("The text must be mended first.".into());
        }
    }

    /// Whether a question or a dialog has the keys.
    pub(super) fn is_asking(&self) -> bool {
        self.files.dialog.is_some() || self.files.waiting.is_some() || self.gallery.is_open
    }

    pub(super) fn tend_files(&mut self, context: &Context) {
        let may_lose = self.is_changed() || context.text_edit_focused();
        if context.input(|input| input.viewport().close_requested()) && may_lose && !self.files.may_close {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.order(context, super::menus::Command::Quit);
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.take_file(context, file.path());
        }
        self.watch(context);
        self.run_dialog(context);
        if self.files.dialog.is_none() {
            self.ask_before_leaving(context);
        }
    }

    fn watch(&mut self, context: &Context) {
        let Some(file) = &mut self.files.file else { return };
        context.request_repaint_after(POLL);
        if self.files.polled.is_some_and(|time| time.elapsed() < POLL / 2) {
            return;
        }
        self.files.polled = Some(Instant::now());
        match file.touched() {
            Some(now) if now.is_like(file) => self.files.rival = None,
            Some(now) if now.text().is_none() => {
                self.tell(format!("{} has been removed. Save to make it again.", now.path.display()));
                (self.files.file, self.files.is_lost, self.files.rival) = (Some(now), true, None);
            }
            Some(now) if self.document.text() != self.files.baseline => self.files.rival = Some(now),
            Some(now) => self.reload(now),
            None => {}
        }
    }

    /// It can be undone.
    fn reload(&mut self, file: SceneFile) {
        self.files.baseline = file.text().unwrap_or_default().into();
        self.document.end_gesture();
        self.document.set_text(self.files.baseline.clone());
        self.tell(format!("Reloaded {}", file.path.display()));
        (self.files.file, self.files.is_lost, self.files.rival) = (Some(file), false, None);
    }

    /// A bar with the choice, while there are two versions.
    pub(super) fn show_rival(&mut self, ui: &mut Ui) {
        let Some(rival) = self.files.rival.take() else { return };
        ui.horizontal(|ui| {
            ui.colored_label(
                crate::widgets::ACCENT,
                "Another program has changed the file, and you have changes too.",
            );
            match [ui.button("Load theirs"), ui.button("Keep mine")].map(|button| button.clicked()) {
                [true, _] => self.reload(rival),
                [_, true] => {
                    (self.files.baseline, self.files.file) =
                        (rival.text().unwrap_or_default().into(), Some(rival))
                }
                _ => self.files.rival = Some(rival),
            }
        });
    }

    fn run_dialog(&mut self, context: &Context) {
        let Some((mut dialog, errand)) = self.files.dialog.take() else { return };
        dialog.update(context);
        match (dialog.take_picked(), errand) {
            (None, errand) if matches!(dialog.state(), egui_file_dialog::DialogState::Open) => {
                self.files.dialog = Some((dialog, errand))
            }
            (None, _) => {}
            (Some(path), Errand::Open) => self.leave_for(context, Successor::File(path)),
            (Some(path), Errand::Mesh) => self.take_file(context, &path),
            (Some(path), Errand::SaveAs) => {
                let with_extension = path.with_added_extension("toml");
                // The dialog has asked only about replacing the name as it was typed.
                self.save_as(if path.extension().is_none() && !with_extension.exists() {
                    &with_extension
                } else {
                    &path
                });
            }
            (Some(path), Errand::Browse(key)) => {
                let reference = Value::Text(self.document.reference_to(&path));
                self.document.edit(|root| root.set_at(&key, reference));
            }
        }
    }

    fn ask_before_leaving(&mut self, context: &Context) {
        let Some(successor) = self.files.waiting.take() else { return };
        if !self.is_changed() {
            return self.go_to(context, successor);
        }
        let modal = Modal::new(Id::new("unsaved")).show(context, |ui| {
            ui.heading("Save your changes?");
            ui.label(format!("{} has changes that are in no file.", self.document.path().display()));
            ui.add_space(6.0);
            ui.horizontal(|ui| {
                ["Save changes", "Discard changes", "Cancel"].map(|name| ui.button(name).clicked())
            })
            .inner
        });
        match modal.inner {
            [_, true, _] => self.go_to(context, successor),
            [saves, _, cancels] if !cancels && !modal.should_close() => {
                self.files.waiting = Some(successor);
                if saves {
                    self.save();
                }
            }
            _ => {}
        }
    }
}
