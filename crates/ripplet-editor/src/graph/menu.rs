//! The searchable menu that adds a node.

use super::presets::{Preset, matching, presets};
use crate::document::{Document, NodeRef, Port, Value};
use crate::widgets::{color_of, named};
use eframe::egui::{
    self, Area, AtomExt, Context, Frame, Id, Key, Modifiers, Pos2, RichText, ScrollArea, TextEdit,
};
use ripplet_scene::nodes::Catalog;

/// The end of a wire that was dropped on nothing.
pub(super) enum Loose {
    Output(NodeRef),
    Input(Port),
}

pub(super) struct Menu {
    on_screen: Pos2,
    /// Where the node goes; anywhere free if `None`.
    pub in_graph: Option<Pos2>,
    wire: Option<Loose>,
    search: String,
    row: usize,
    is_new: bool,
}

pub(super) enum Answer {
    Open,
    Closed,
    Added(NodeRef),
}

/// The first port of such a node that takes a kind, with those that are empty before the others.
fn port_for(ports: Vec<Port>, kind: &str) -> Option<Port> {
    ports.into_iter().filter(|port| port.takes(kind)).min_by_key(|port| port.source.is_some())
}

fn takes(preset: &Preset, catalog: Catalog, kind: &str) -> bool {
    let (node, mut root) = (NodeRef::new(preset.kind.name, preset.name), Value::EMPTY);
    root.set_at(&node.path(), preset.keys.clone());
    port_for(Port::all(&root, &node, catalog), kind).is_some()
}

impl Menu {
    pub fn new(on_screen: Pos2, in_graph: Option<Pos2>, wire: Option<Loose>) -> Self {
        Self { on_screen, in_graph, wire, search: String::new(), row: 0, is_new: true }
    }

    pub fn show(&mut self, context: &Context, document: &mut Document) -> Answer {
        let mut offered = presets(document.catalog);
        offered.retain(|preset| match &self.wire {
            Some(Loose::Input(port)) => port.takes(preset.kind.name),
            Some(Loose::Output(node)) => takes(preset, document.catalog, node.kind),
            None => true,
        });
        let pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [up, down, enter, escape] = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Escape].map(pressed);
        let area = Area::new(Id::new("add a node")).order(egui::Order::Foreground).fixed_pos(self.on_screen);
        let shown = area.show(context, |ui| {
            Frame::menu(ui.style()).show(ui, |ui| {
                ui.set_width(480.0);
                let search = ui.add(
                    TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY),
                );
                named(search.clone(), "Search nodes").request_focus();
                let found = matching(offered, &self.search);
                self.row = if search.changed() {
                    0
                } else {
                    (self.row + usize::from(down)).saturating_sub(up.into())
                };
                self.row = self.row.min(found.len().saturating_sub(1));
                let mut picked = found.get(self.row).filter(|_| enter).cloned();
                ScrollArea::vertical().min_scrolled_height(280.0).max_height(280.0).auto_shrink(false).show(
                    ui,
                    |ui| {
                        for (row, preset) in found.iter().enumerate() {
                            let title = RichText::new(preset.name.replace('_', " "))
                                .color(color_of(preset.kind.name));
                            let button = egui::Button::selectable(
                                row == self.row,
                                (title, RichText::new(preset.about).atom_shrink(true), egui::Atom::grow()),
                            );
                            let button =
                                ui.add(button.truncate().min_size(egui::vec2(ui.available_width(), 0.0)));
                            if row == self.row && (up || down || search.changed()) {
                                button.scroll_to_me(None);
                            }
                            if named(button, &format!("Add {}", preset.name)).clicked() {
                                picked = Some(preset.clone());
                            }
                        }
                        if found.is_empty() {
                            ui.weak("No node has those words.");
                        }
                    },
                );
                picked
            })
        });
        let is_dismissed =
            escape || (!std::mem::take(&mut self.is_new) && shown.response.clicked_elsewhere());
        match shown.inner.inner {
            Some(preset) => Answer::Added(self.add(preset, document)),
            None if is_dismissed => Answer::Closed,
            None => Answer::Open,
        }
    }

    fn add(&self, preset: Preset, document: &mut Document) -> NodeRef {
        let node = document.add(preset.kind.name, preset.name, preset.keys);
        let wire = match &self.wire {
            Some(Loose::Input(port)) => Some((port.clone(), &node)),
            Some(Loose::Output(source)) => {
                port_for(document.ports(&node), source.kind).map(|port| (port, source))
            }
            None => None,
        };
        wire.inspect(|(port, source)| document.edit(|root| port.connect(root, source)));
        node
    }
}
