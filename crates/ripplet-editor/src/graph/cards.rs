//! How a node is drawn, and what is done to it there.

use super::menu::{Loose, Menu};
use crate::document::{Document, Fault, NodeRef, Port};
use crate::widgets::{ACCENT, FAULT, color_of};
use eframe::egui::emath::TSTransform;
use eframe::egui::{self, Color32, Frame, Painter, Pos2, Rect, RichText, Stroke, Style, Ui};
use egui_snarl::ui::{AnyPins, PinInfo, PinWireInfo, SnarlPin, SnarlStyle, SnarlViewer};
use egui_snarl::{InPin, NodeId, OutPin, Snarl};
use std::cell::RefCell;
use std::rc::Rc;

pub(super) struct Card {
    pub node: NodeRef,
    pub ports: Vec<Port>,
    /// Whether any key can name its kind.
    pub has_output: bool,
    /// As it was last drawn.
    pub rect: Option<Rect>,
}

/// The name and the place of each thing in the graph.
pub(super) type Marks = Rc<RefCell<Vec<(String, Rect)>>>;

pub(super) struct Pin {
    look: PinInfo,
    name: String,
    marks: Marks,
}

impl SnarlPin for Pin {
    fn draw(self, snarl_style: &SnarlStyle, style: &Style, rect: Rect, painter: &Painter) -> PinWireInfo {
        self.marks.borrow_mut().push((self.name, rect));
        self.look.draw(snarl_style, style, rect, painter)
    }
}

pub(super) struct Cards<'a> {
    pub document: &'a mut Document,
    pub chosen: &'a mut NodeRef,
    pub fault: Option<&'a Fault>,
    pub menu: &'a mut Option<Menu>,
    pub notice: &'a mut Option<String>,
    pub transform: &'a mut TSTransform,
    /// Whether `transform` is to replace the graph's own.
    pub is_refitted: bool,
    /// Where a button has just gone down in the graph.
    pub press: Option<Pos2>,
    pub marks: Marks,
}

impl Cards<'_> {
    fn pin(&self, name: String, color: Color32) -> Pin {
        Pin {
            look: PinInfo::circle().with_fill(color).with_wire_color(color),
            name,
            marks: self.marks.clone(),
        }
    }

    fn unwire(&mut self, ports: impl DoubleEndedIterator<Item = Port>) {
        ports
            .rev()
            .filter(|port| port.source.is_some())
            .for_each(|port| self.document.edit(|root| port.disconnect(root)));
    }
}

fn kinds_of(port: &Port) -> String {
    port.kinds.iter().map(|kind| kind.name).collect::<Vec<_>>().join(" or ")
}

#[allow(refining_impl_trait, reason = "one type of pin serves both sides")]
impl SnarlViewer<Card> for Cards<'_> {
    fn title(&mut self, card: &Card) -> String {
        card.node.to_string()
    }

    fn node_frame(
        &mut self,
        frame: Frame,
        id: NodeId,
        _: &[InPin],
        _: &[OutPin],
        snarl: &Snarl<Card>,
    ) -> Frame {
        let color = match &snarl[id].node {
            node if self.fault.is_some_and(|fault| fault.node == *node) => FAULT,
            node if node == self.chosen => ACCENT,
            _ => Color32::from_gray(64),
        };
        frame.stroke(Stroke::new(1.5, color)).fill(Color32::from_gray(36)).shadow(egui::Shadow::NONE)
    }

    fn header_frame(
        &mut self,
        frame: Frame,
        id: NodeId,
        _: &[InPin],
        _: &[OutPin],
        snarl: &Snarl<Card>,
    ) -> Frame {
        frame
            .fill(color_of(snarl[id].node.kind).lerp_to_gamma(Color32::from_gray(24), 0.66))
            .stroke(Stroke::NONE)
    }

    fn show_header(&mut self, id: NodeId, _: &[InPin], _: &[OutPin], ui: &mut Ui, snarl: &mut Snarl<Card>) {
        let node = &snarl[id].node;
        let title = ui
            .label(RichText::new(if node.is_named() { &node.name } else { node.kind }).color(Color32::WHITE));
        if node.is_named() && node.name != node.kind {
            ui.label(RichText::new(node.kind).small().color(color_of(node.kind)));
        }
        self.marks.borrow_mut().push((format!("Node {node}"), title.rect));
    }

    fn inputs(&mut self, card: &Card) -> usize {
        card.ports.len()
    }

    fn outputs(&mut self, card: &Card) -> usize {
        card.has_output.into()
    }

    fn show_input(&mut self, pin: &InPin, ui: &mut Ui, snarl: &mut Snarl<Card>) -> Pin {
        let card = &snarl[pin.id.node];
        let port = &card.ports[pin.id.input];
        ui.label(port.label()).on_hover_text(format!("Takes a {}. {}", kinds_of(port), port.param.about));
        port.content.as_ref().map(|content| ui.weak(content));
        let kind =
            port.source.as_ref().map(|source| source.kind).or(port.kinds.first().map(|kind| kind.name));
        self.pin(format!("Input {}.{}", card.node, port.label()), color_of(kind.unwrap_or_default()))
    }

    fn show_output(&mut self, pin: &OutPin, _: &mut Ui, snarl: &mut Snarl<Card>) -> Pin {
        let node = &snarl[pin.id.node].node;
        self.pin(format!("Output {node}"), color_of(node.kind))
    }

    fn has_footer(&mut self, card: &Card) -> bool {
        card.node == NodeRef::SOLVERS || self.fault.is_some_and(|fault| fault.node == card.node)
    }

    fn show_footer(&mut self, id: NodeId, _: &[InPin], _: &[OutPin], ui: &mut Ui, snarl: &mut Snarl<Card>) {
        ui.vertical(|ui| match self.fault {
            Some(fault) if snarl[id].node == fault.node => {
                let (cause, node) = (fault.error.cause(), fault.node.to_string());
                let cause =
                    cause.strip_prefix(&node).map_or(cause, |rest| rest.trim_start_matches(['.', ':', ' ']));
                ui.set_width(150.0);
                let label = ui
                    .add(egui::Label::new(RichText::new(cause).color(FAULT)).wrap())
                    .on_hover_text(fault.error.help());
                self.marks.borrow_mut().push((format!("Error at {node}"), label.rect));
            }
            _ => crate::inspector::solvers(ui, self.document, " in the graph"),
        });
    }

    fn final_node_rect(&mut self, id: NodeId, rect: Rect, _: &mut Ui, snarl: &mut Snarl<Card>) {
        snarl[id].rect = Some(rect);
        if self.press.is_some_and(|place| (*self.transform * rect).contains(place)) {
            *self.chosen = snarl[id].node.clone();
        }
    }

    fn has_node_menu(&mut self, card: &Card) -> bool {
        card.node.is_named()
    }

    fn show_node_menu(
        &mut self,
        id: NodeId,
        _: &[InPin],
        _: &[OutPin],
        ui: &mut Ui,
        snarl: &mut Snarl<Card>,
    ) {
        if ui.button("Duplicate").clicked() {
            self.document.duplicate(&snarl[id].node).into_iter().for_each(|copy| *self.chosen = copy);
        }
        if ui.button("Delete").clicked() {
            self.document.delete(&snarl[id].node);
        }
    }

    fn has_dropped_wire_menu(&mut self, _: AnyPins, _: &mut Snarl<Card>) -> bool {
        true
    }

    fn show_dropped_wire_menu(&mut self, place: Pos2, ui: &mut Ui, pins: AnyPins, snarl: &mut Snarl<Card>) {
        let (wire, shift) = match pins {
            AnyPins::Out(pins) => (pins.first().map(|pin| Loose::Output(snarl[pin.node].node.clone())), 0.0),
            AnyPins::In(pins) => (
                pins.first().and_then(|pin| snarl[pin.node].ports.get(pin.input)).cloned().map(Loose::Input),
                -120.0,
            ),
        };
        *self.menu = Some(Menu::new(*self.transform * place, Some(place + egui::vec2(shift, -30.0)), wire));
        ui.close();
    }

    fn connect(&mut self, from: &OutPin, to: &InPin, snarl: &mut Snarl<Card>) {
        let (source, target) = (&snarl[from.id.node].node, &snarl[to.id.node]);
        let Some(port) = target.ports.get(to.id.input) else { return };
        if !port.takes(source.kind) {
            *self.notice =
                Some(format!("`{}` takes a {}, not a {}.", port.label(), kinds_of(port), source.kind));
        } else if *source != target.node {
            self.document.edit(|root| port.connect(root, source));
        }
    }

    fn disconnect(&mut self, _: &OutPin, to: &InPin, snarl: &mut Snarl<Card>) {
        self.drop_inputs(to, snarl);
    }

    fn drop_inputs(&mut self, pin: &InPin, snarl: &mut Snarl<Card>) {
        self.unwire(snarl[pin.id.node].ports.get(pin.id.input).cloned().into_iter());
    }

    fn drop_outputs(&mut self, pin: &OutPin, snarl: &mut Snarl<Card>) {
        let source = Some(&snarl[pin.id.node].node);
        let ports = snarl.nodes().flat_map(|card| &card.ports).filter(|port| port.source.as_ref() == source);
        self.unwire(ports.cloned().collect::<Vec<_>>().into_iter());
    }

    fn current_transform(&mut self, transform: &mut TSTransform, _: &mut Snarl<Card>) {
        if self.is_refitted {
            *transform = *self.transform;
        }
        *self.transform = *transform;
    }
}
