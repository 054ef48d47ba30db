//! The scene as text.

use crate::document::{Document, Fault};
use crate::widgets::{FAULT, named, show_fault};
use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Color32, Id, ScrollArea, TextEdit, TextFormat, TextStyle, Ui};

/// In seconds. Typing with no longer pause is undone as one.
const PAUSE: f64 = 1.0;

#[derive(Default)]
pub(crate) struct Source {
    typed_at: Option<f64>,
}

pub(crate) fn id() -> Id {
    Id::new("source")
}

fn coloured(ui: &Ui, text: &str, fault: Option<usize>) -> LayoutJob {
    let (mut job, mut start) = (LayoutJob::default(), 0);
    for line in text.split_inclusive('\n') {
        let color = match line.trim_start().chars().next() {
            Some('#') => Color32::from_rgb(120, 150, 120),
            Some('[') if line.starts_with('[') => Color32::from_rgb(130, 180, 255),
            _ => Color32::from_gray(200),
        };
        let is_at_fault = fault.is_some_and(|offset| (start..start + line.len()).contains(&offset));
        let background = if is_at_fault { FAULT.gamma_multiply(0.3) } else { Color32::TRANSPARENT };
        job.append(
            line,
            0.0,
            TextFormat {
                font_id: TextStyle::Monospace.resolve(ui.style()),
                color,
                background,
                ..Default::default()
            },
        );
        start += line.len();
    }
    job
}

impl Source {
    pub fn is_being_typed(&self, ui: &Ui) -> bool {
        self.typed_at.is_some_and(|time| ui.input(|input| input.time) < time + PAUSE)
    }

    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, fault: Option<&Fault>) {
        if let Some(fault) = fault {
            egui::Panel::bottom("fault in the text").resizable(false).show(ui, |ui| show_fault(ui, fault));
        }
        let (mut text, offset) = (document.text().to_owned(), fault.and_then(|fault| fault.error.offset()));
        let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
            let job = coloured(ui, text.as_str(), offset);
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let size = ui.available_size();
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let field = TextEdit::multiline(&mut text).id(id()).code_editor().desired_width(f32::INFINITY);
            if named(ui.add(field.min_size(size).layouter(&mut layouter)), "Text of the scene").changed() {
                if !self.is_being_typed(ui) {
                    document.end_gesture();
                }
                self.typed_at = Some(ui.input(|input| input.time));
            }
        });
        document.set_text(text);
    }
}
