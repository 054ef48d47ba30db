//! The keys that drive a character or a vehicle, and the camera that goes with it.

use super::Lens;
use crate::document::{Document, NodeRef};
use crate::runner::{Order, Runner, Steering};
use eframe::egui::{Key, Ui};
use ripplet::Vec3;
use ripplet_scene::Frame;

#[derive(Default)]
pub(super) struct Driving {
    pub node: Option<NodeRef>,
    sent: Option<(String, Steering)>,
}

/// In the order of a frame's travellers.
fn drivable(document: &Document) -> Vec<NodeRef> {
    let mut nodes: Vec<_> = ["character", "vehicle"]
        .into_iter()
        .flat_map(|kind| NodeRef::all_of(document.values(), kind))
        .collect();
    nodes.sort();
    nodes
}

impl Driving {
    /// It drives the chosen one, or else the first.
    pub fn button(&mut self, ui: &mut Ui, document: &Document, chosen: &NodeRef, runner: &mut Runner) {
        let all = drivable(document);
        self.node.take_if(|node| !all.contains(node) || ui.input(|input| input.key_pressed(Key::Escape)));
        let Some(next) = all.iter().find(|node| *node == chosen).or(all.first()) else { return };
        let button = ui.selectable_label(
            self.node.is_some(),
            format!("Drive {}", self.node.as_ref().unwrap_or(next).name),
        );
        if button
            .on_hover_text("With W, A, S and D or the arrows. Space jumps, or pulls the handbrake.")
            .clicked()
        {
            self.node = self.node.take().xor(Some(next.clone()).filter(|_| self.sent.is_none()));
            runner.play(self.node.is_some() || runner.is_playing());
        }
    }

    pub fn send_keys(&mut self, ui: &Ui, lens: &Lens, runner: &mut Runner) {
        let is_typing = ui.ctx().text_edit_focused();
        let is_down = |keys: &[Key]| {
            !is_typing
                && ui.input(|input| !input.modifiers.command && keys.iter().any(|&key| input.key_down(key)))
        };
        let axis = |more: [Key; 2], less: [Key; 2]| f32::from(is_down(&more)) - f32::from(is_down(&less));
        let steering = Steering {
            forward: axis([Key::W, Key::ArrowUp], [Key::S, Key::ArrowDown]),
            left: axis([Key::A, Key::ArrowLeft], [Key::D, Key::ArrowRight]),
            is_space: is_down(&[Key::Space]),
            ahead: Vec3::Y.cross(lens.right),
        };
        let order = self.node.as_ref().map(|node| (node.to_string(), steering));
        if order != self.sent {
            self.sent = order.clone();
            runner.send(Order::Steer(order));
        }
    }

    /// The middle of what is driven.
    pub fn middle(&self, document: &Document, frame: &Frame) -> Option<Vec3> {
        let node = self.node.as_ref()?;
        frame.travellers.get(drivable(document).iter().position(|own| own == node)?).copied()
    }
}
