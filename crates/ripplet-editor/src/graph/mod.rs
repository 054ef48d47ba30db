//! The node graph: a picture of the scene's text, in which a wire is a name used as a value.

mod cards;
mod layout;
mod menu;
pub(crate) mod presets;

use crate::document::declared::forms;
use crate::document::{Document, Fault, NodeRef};
use cards::{Card, Cards, Marks};
use eframe::egui::emath::TSTransform;
use eframe::egui::{self, Color32, Id, Pos2, Rect, Sense, Stroke, Ui, WidgetInfo, WidgetType, vec2};
use egui_snarl::ui::{BackgroundPattern, PinPlacement, SnarlStyle, SnarlWidget};
use egui_snarl::{InPinId, NodeId, OutPinId, Snarl};
use menu::{Answer, Menu};
use ripplet_scene::nodes::{Kind, Type};
use std::collections::{BTreeMap, BTreeSet};

const SMALLEST_SCALE: f32 = 0.15;
/// A node knows its size once that has stayed the same for a few frames.
const SETTLING_FRAMES: u8 = 3;

#[derive(Default)]
pub(crate) struct Graph {
    snarl: Snarl<Card>,
    revision: u64,
    menu: Option<Menu>,
    /// For the next node that appears.
    place: Option<Pos2>,
    transform: TSTransform,
    view: Option<Rect>,
    frames_to_tidy: u8,
    /// The sum of the sizes that the nodes were last arranged for.
    arranged: egui::Vec2,
    wants_fit: bool,
}

/// Adds the names of all the kinds that a key of this one can name.
fn add_nameable(kind: &'static Kind, seen: &mut BTreeSet<&str>, nameable: &mut BTreeSet<&str>) {
    let mut types: Vec<&Type> = kind.params.iter().flat_map(|param| forms(&param.ty)).collect();
    while let Some(ty) = types.pop() {
        match ty {
            Type::Edge(kinds) => nameable.extend(kinds.iter().map(|kind| kind.name)),
            Type::List(item) | Type::Tuple(_, item) => types.extend(forms(item)),
            Type::Table(inner) | Type::Named(inner) if seen.insert(inner.name) => {
                add_nameable(inner, seen, nameable)
            }
            _ => {}
        }
    }
}

impl Graph {
    pub fn new() -> Self {
        Self { frames_to_tidy: SETTLING_FRAMES, ..Self::default() }
    }

    pub fn buttons(&mut self, ui: &mut Ui) {
        let add = ui.button("Add node").on_hover_text("Or right-click the graph, or drop a wire on nothing");
        if add.clicked() {
            self.menu = Some(Menu::new(add.rect.left_bottom(), None, None));
        }
        if ui.button("Tidy").on_hover_text("Arrange the nodes, and show them all").clicked() {
            self.frames_to_tidy = 1;
        }
    }

    /// Keeps the nodes that stay where they are.
    fn follow(&mut self, document: &Document) {
        let mut nameable = BTreeSet::new();
        add_nameable(document.catalog.root(), &mut BTreeSet::new(), &mut nameable);
        let nodes: Vec<NodeRef> =
            [NodeRef::SCENE, NodeRef::SOLVERS].into_iter().chain(document.nodes()).collect();
        let mut ids: BTreeMap<NodeRef, NodeId> =
            self.snarl.node_ids().map(|(id, card)| (card.node.clone(), id)).collect();
        let wanted: BTreeSet<&NodeRef> = nodes.iter().collect();
        // One that has gone leaves its place to one that comes, as after a new name.
        let gone = ids.extract_if(.., |node, _| !wanted.contains(node));
        let mut vacated: Vec<Rect> = gone.filter_map(|(_, id)| self.snarl.remove_node(id).rect).collect();
        if nodes.len() - ids.len() > 3 {
            self.frames_to_tidy = SETTLING_FRAMES;
        }
        for node in &nodes {
            let id = *ids.entry(node.clone()).or_insert_with(|| {
                let place = self
                    .place
                    .take()
                    .or_else(|| Some(vacated.pop()?.min + vec2(7.5, 7.5)))
                    .unwrap_or_else(|| self.free_place());
                let rect = Some(Rect::from_min_size(place, vec2(150.0, 100.0)));
                self.snarl.insert_node(
                    place,
                    Card {
                        node: node.clone(),
                        ports: Vec::new(),
                        has_output: nameable.contains(node.kind),
                        rect,
                    },
                )
            });
            self.snarl[id].ports = document.ports(node);
        }
        let wires: Vec<_> = self.snarl.wires().collect();
        wires.into_iter().for_each(|(from, to)| _ = self.snarl.disconnect(from, to));
        for &node in ids.values() {
            for (input, port) in self.snarl[node].ports.clone().iter().enumerate() {
                if let Some(&source) = port.source.as_ref().and_then(|source| ids.get(source)) {
                    self.snarl.connect(OutPinId { node: source, output: 0 }, InPinId { node, input });
                }
            }
        }
    }

    fn free_place(&mut self) -> Pos2 {
        let Some(view) = self.view.filter(|_| self.frames_to_tidy == 0) else { return Pos2::ZERO };
        let (taken, view) = (
            self.snarl.nodes().filter_map(|card| card.rect).collect::<Vec<_>>(),
            self.transform.inverse() * view,
        );
        let place = layout::free_place(&taken, view);
        self.wants_fit |= !view.contains(place + vec2(150.0, 0.0));
        place
    }

    fn tidy(&mut self, view: Rect) {
        let ids: Vec<NodeId> = self.snarl.node_ids().map(|(id, _)| id).collect();
        let sizes: Vec<_> = ids
            .iter()
            .map(|&id| self.snarl[id].rect.map_or(vec2(150.0, 100.0), |rect| rect.size()))
            .collect();
        let total = sizes.iter().fold(egui::Vec2::ZERO, |total, size| total + *size);
        if (std::mem::replace(&mut self.arranged, total) - total).length() > 0.5 * sizes.len() as f32 {
            self.frames_to_tidy = SETTLING_FRAMES;
        }
        let index = |id: NodeId| ids.iter().position(|own| *own == id).unwrap_or(0);
        let mut wires: Vec<_> =
            self.snarl.wires().map(|(from, to)| (index(from.node), index(to.node))).collect();
        wires.sort_unstable();
        for ((id, size), place) in
            ids.iter().zip(&sizes).zip(layout::arrange(&sizes, &wires, view.aspect_ratio()))
        {
            if let Some(node) = self.snarl.get_node_info_mut(*id) {
                (node.pos, node.value.rect) = (place, Some(Rect::from_min_size(place, *size)));
            }
        }
        self.wants_fit = true;
    }

    fn fit(&mut self, view: Rect) {
        let all =
            self.snarl.nodes().filter_map(|card| card.rect).fold(Rect::NOTHING, Rect::union).expand(18.0);
        let scale = (view.size() / all.size()).min_elem().clamp(SMALLEST_SCALE, 1.0);
        self.transform =
            TSTransform::new(view.min.to_vec2() - (all.min.to_vec2() - vec2(7.0, 7.0)) * scale, scale);
    }

    /// Returns something to tell the user.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
        chosen: &mut NodeRef,
        fault: Option<&Fault>,
    ) -> Option<String> {
        let (view, mut notice) = (ui.available_rect_before_wrap(), None);
        // The nodes go with their panel.
        let shift = self.view.replace(view).map_or(egui::Vec2::ZERO, |before| view.min - before.min);
        self.transform.translation += shift;
        if std::mem::replace(&mut self.revision, document.revision()) != document.revision() {
            self.follow(document);
        }
        if self.frames_to_tidy > 0 {
            self.frames_to_tidy -= 1;
            self.tidy(view);
            ui.ctx().request_repaint();
        }
        let is_refitted = std::mem::take(&mut self.wants_fit);
        if is_refitted {
            self.fit(view);
        }
        let marks = Marks::default();
        let press = ui.input(|input| input.pointer.interact_pos().filter(|_| input.pointer.any_pressed()));
        let is_uncovered = |place: Pos2| {
            ui.ctx().layer_id_at(place).is_none_or(|layer| layer.order == egui::Order::Background)
        };
        let press = press.filter(|&place| view.contains(place) && is_uncovered(place));
        let (menu, transform) = (&mut self.menu, &mut self.transform);
        let mut cards = Cards {
            document,
            chosen,
            fault,
            menu,
            notice: &mut notice,
            transform,
            is_refitted: is_refitted || shift != egui::Vec2::ZERO,
            press,
            marks: marks.clone(),
        };
        ui.style_mut().interaction.selectable_labels = false;
        let response =
            SnarlWidget::new().id(Id::new("graph")).style(style()).show(&mut self.snarl, &mut cards, ui);
        if let Some(pointer) = ui
            .input(|input| input.pointer.latest_pos())
            .filter(|_| response.clicked_by(egui::PointerButton::Secondary))
        {
            self.menu = Some(Menu::new(pointer, Some(self.transform.inverse() * pointer), None));
        }
        // Screen readers know nothing of the graph's zoom, so they are told where things really are.
        for (name, rect) in marks.take() {
            let mark = ui.interact(self.transform * rect, Id::new(&name), Sense::hover());
            mark.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, &name));
        }
        match self.menu.as_mut().map(|menu| menu.show(ui.ctx(), document)) {
            Some(Answer::Added(node)) => {
                (*chosen, self.place) = (node, self.menu.take().and_then(|menu| menu.in_graph))
            }
            Some(Answer::Closed) => self.menu = None,
            _ => {}
        }
        notice
    }
}

fn style() -> SnarlStyle {
    SnarlStyle {
        collapsible: Some(false),
        header_drag_space: Some(egui::Vec2::ZERO),
        pin_placement: Some(PinPlacement::Edge),
        pin_size: Some(12.0),
        wire_width: Some(2.0),
        min_scale: Some(SMALLEST_SCALE),
        max_scale: Some(1.5),
        bg_frame: Some(egui::Frame::NONE.fill(Color32::from_gray(18))),
        bg_pattern: Some(BackgroundPattern::grid(vec2(40.0, 40.0), 0.0)),
        bg_pattern_stroke: Some(Stroke::new(1.0, Color32::from_gray(26))),
        ..SnarlStyle::new()
    }
}
