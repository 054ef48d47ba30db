//! Colours and small widgets that all the panels share.

use crate::document::Fault;
use eframe::egui::{self, Color32, Id, Response, RichText, TextEdit, Ui};

pub(crate) const ACCENT: Color32 = Color32::from_rgb(255, 176, 48);
pub(crate) const FAULT: Color32 = Color32::from_rgb(255, 112, 102);
pub(crate) const LIVE: Color32 = Color32::from_rgb(96, 200, 120);

pub(crate) fn set_style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(182);
        style.visuals.weak_text_color = Some(Color32::from_gray(138));
    });
}

/// Of a kind's nodes, and of the ports that take it.
pub(crate) fn color_of(kind: &str) -> Color32 {
    let (red, green, blue) = match kind {
        "scene" | "solvers" => (150, 150, 160),
        "shape" => (86, 190, 150),
        "body" | "vehicle" | "character" | "fracture" => (230, 150, 80),
        "joint" | "attachment" => (205, 190, 90),
        "cloth" | "rope" | "soft_body" => (225, 115, 150),
        "fluid" => (80, 150, 245),
        "fill" | "emitter" | "drain" => (90, 200, 225),
        "probe" | "trigger" => (160, 205, 90),
        "figure" | "motion" | "parameter" => (205, 125, 225),
        "camera" | "material" | "look" | "model" | "light" => (150, 135, 235),
        _ => (235, 105, 90),
    };
    Color32::from_rgb(red, green, blue)
}

/// Gives a widget a name for screen readers and tests.
pub(crate) fn named(response: Response, name: &str) -> Response {
    response.ctx.accesskit_node_builder(response.id, |node| node.set_label(name));
    response
}

/// A line of text. What is typed counts once the focus leaves it, and not after Escape.
pub(crate) fn line_edit(ui: &mut Ui, id: Id, text: &str, width: f32, name: &str) -> Option<String> {
    let mut typed = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or(text.into());
    let response =
        named(ui.add(TextEdit::singleline(&mut typed).id(id.with("field")).desired_width(width)), name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed.clone()));
    }
    let is_kept = response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    (is_kept && typed != text).then_some(typed)
}

/// The cause of an error, and the way out.
pub(crate) fn show_fault(ui: &mut Ui, fault: &Fault) {
    ui.add(egui::Label::new(RichText::new(fault.error.cause()).color(FAULT)).wrap());
    ui.add(egui::Label::new(RichText::new(fault.error.help()).weak()).wrap());
}

/// One of several words. Returns a new choice.
pub(crate) fn choice<'a>(
    ui: &mut Ui,
    name: &str,
    shown: impl Into<egui::WidgetText>,
    words: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let (shown, mut chosen) = (shown.into(), None);
    let current = shown.text().to_owned();
    let combo = egui::ComboBox::from_id_salt(name).selected_text(shown).height(400.0).show_ui(ui, |ui| {
        for word in words {
            if ui.selectable_label(word == current, word).clicked() {
                chosen = Some(word);
            }
        }
    });
    named(combo.response, name);
    chosen
}
