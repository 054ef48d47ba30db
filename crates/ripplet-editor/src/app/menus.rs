//! The menu bar, and the keys that do the same.

use super::Editor;
use super::files::{Errand, Successor};
use crate::document::NodeRef;
use crate::panels::source;
use eframe::egui::{Button, Context, Key, KeyboardShortcut, MenuBar, Modifiers, Ui};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Command {
    New,
    Open,
    AddMesh,
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    Duplicate,
    Delete,
}

type Entry = (Command, &'static str, Modifiers, Key);

const WITH_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const FILE: &[Entry] = &[
    (Command::New, "New", Modifiers::COMMAND, Key::N),
    (Command::Open, "Open…", Modifiers::COMMAND, Key::O),
    (Command::AddMesh, "Add a mesh…", Modifiers::COMMAND, Key::M),
    (Command::Save, "Save", Modifiers::COMMAND, Key::S),
    (Command::SaveAs, "Save as…", WITH_SHIFT, Key::S),
    (Command::Quit, "Quit", Modifiers::COMMAND, Key::Q),
];
const EDIT: &[Entry] = &[
    (Command::Undo, "Undo", Modifiers::COMMAND, Key::Z),
    (Command::Redo, "Redo", WITH_SHIFT, Key::Z),
    (Command::Duplicate, "Duplicate the node", Modifiers::COMMAND, Key::D),
    (Command::Delete, "Delete the node", Modifiers::NONE, Key::Delete),
];

impl Editor {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        MenuBar::new().ui(ui, |ui| {
            for (title, entries) in [("File", FILE), ("Edit", EDIT)] {
                ui.menu_button(title, |ui| {
                    for &(command, name, modifiers, key) in entries {
                        let button = Button::new(name)
                            .shortcut_text(ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)));
                        if crate::widgets::named(ui.add_enabled(self.allows(command), button), name).clicked()
                        {
                            self.order(ui.ctx(), command);
                        }
                    }
                });
            }
            self.gallery.is_open |= ui.button("Gallery").clicked();
            if ui.button("Bake").clicked() {
                self.baking.open(self.document.path());
            }
        });
    }

    pub(super) fn shortcuts(&mut self, context: &Context) {
        if let Some(command) = self.postponed.take() {
            self.carry_out(context, command);
        }
        // The scene's text is undone with everything else, but any other field has its own history.
        let is_in_source = context.memory(|memory| memory.has_focus(source::id()));
        let is_theirs = |command| match command {
            Command::Undo | Command::Redo => context.text_edit_focused() && !is_in_source,
            Command::Delete | Command::Duplicate => context.text_edit_focused(),
            _ => false,
        };
        let mut entries = [FILE, EDIT, &[(Command::Redo, "", Modifiers::COMMAND, Key::Y)]].concat();
        // A shortcut without Shift would take the same key with it.
        entries.sort_by_key(|entry| !entry.2.shift);
        for (command, _, modifiers, key) in entries {
            if !is_theirs(command)
                && context.input_mut(|input| input.consume_key(modifiers, key))
                && self.allows(command)
            {
                self.order(context, command);
            }
        }
    }

    /// A field takes what was typed into it when it loses the focus, so a command waits one frame for that.
    pub(super) fn order(&mut self, context: &Context, command: Command) {
        match context.memory(|memory| memory.focused()).filter(|id| *id != source::id()) {
            Some(field) => {
                context.memory_mut(|memory| memory.surrender_focus(field));
                context.request_repaint();
                self.postponed = Some(command);
            }
            None => self.carry_out(context, command),
        }
    }

    fn allows(&self, command: Command) -> bool {
        match command {
            // A drag goes on from the values that it began with.
            Command::Undo | Command::Redo if self.view.is_gripping() => false,
            Command::Undo => self.document.can_undo(),
            Command::Redo => self.document.can_redo(),
            Command::Duplicate | Command::Delete => {
                self.chosen.is_named() && self.document.is_editable() && !self.shows_bench
            }
            _ => true,
        }
    }

    fn carry_out(&mut self, context: &Context, command: Command) {
        match command {
            Command::New => self.leave_for(context, Successor::Empty),
            Command::Open => self.ask_for(Errand::Open),
            Command::AddMesh => self.ask_for(Errand::Mesh),
            Command::Save => self.save(),
            Command::SaveAs => self.ask_for(Errand::SaveAs),
            Command::Quit => self.leave_for(context, Successor::Nothing),
            Command::Undo => self.document.undo(),
            Command::Redo => self.document.redo(),
            Command::Duplicate => {
                self.chosen = self.document.duplicate(&self.chosen).unwrap_or(NodeRef::SCENE)
            }
            Command::Delete => self.document.delete(&self.chosen),
        }
    }
}
