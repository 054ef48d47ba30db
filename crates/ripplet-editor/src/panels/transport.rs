//! Play, pause, step, reset and the timeline.

use crate::runner::{Order, Runner, Sight, USUAL_BUDGET};
use crate::widgets::{ACCENT, named};
use eframe::egui::{self, Align, Button, Color32, DragValue, Key, Layout, Rect, Sense, Ui, vec2};

pub(crate) struct Transport {
    /// In MiB.
    budget: usize,
}

impl Transport {
    pub fn new() -> Self {
        Self { budget: USUAL_BUDGET }
    }

    pub fn show(&mut self, ui: &mut Ui, runner: &mut Runner, sight: Option<&Sight>, has_keys: bool) {
        let has_keys = has_keys && !ui.ctx().egui_wants_keyboard_input();
        let step = sight.map_or(0, |sight| sight.step);
        ui.horizontal(|ui| {
            let mut button = |name: &str, key: Key| {
                // A reset tries the scene again, since a file that it lacked may have come.
                let is_on = sight.is_some() || name == "Reset";
                let button = ui
                    .add_enabled(is_on, Button::new(name).min_size(vec2(46.0, 0.0)))
                    .on_hover_text(key.name());
                button.clicked() || is_on && has_keys && ui.input(|input| input.key_pressed(key))
            };
            if button(if runner.is_playing() { "Pause" } else { "Play" }, Key::Space) {
                runner.play(!runner.is_playing());
            }
            let orders = [
                ("Back", Key::Comma, Order::Seek(step.saturating_sub(1))),
                ("Step", Key::Period, Order::Step),
                ("Reset", Key::Home, Order::Reset),
            ];
            for (name, key, order) in orders {
                if button(name, key) {
                    runner.play(false);
                    runner.send(order);
                }
            }
            let Some(sight) = sight else { return };
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.available_width() > 420.0 {
                    let budget = ui.add(
                        DragValue::new(&mut self.budget)
                            .range(1..=65536)
                            .suffix(" MiB")
                            .update_while_editing(false),
                    );
                    if named(
                        budget.on_hover_text("The most memory that the timeline may take"),
                        "Memory budget",
                    )
                    .changed()
                    {
                        runner.send(Order::Budget(self.budget.saturating_mul(1 << 20)));
                    }
                    let (count, bytes) = sight.snapshots;
                    ui.add_sized(
                        [70.0, 18.0],
                        egui::Label::new(
                            egui::RichText::new(format!("{:.1} of", bytes as f64 / f64::from(1 << 20)))
                                .weak(),
                        ),
                    )
                    .on_hover_text(format!("{count} snapshots"));
                }
                ui.add_sized(
                    [120.0, 18.0],
                    egui::Label::new(format!("{:.2} s, step {step}", sight.frame.time)),
                );
                timeline(ui, runner, sight);
            });
        });
    }
}

fn timeline(ui: &mut Ui, runner: &mut Runner, sight: &Sight) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 18.0), Sense::click_and_drag());
    let (track, steps) = (rect.shrink2(vec2(6.0, 5.0)), sight.stage.steps.max(sight.last_step).max(1));
    let up_to = |step: u64| {
        Rect::from_min_size(track.min, vec2(track.width() * (step as f32 / steps as f32), track.height()))
    };
    for (step, color) in [
        (steps, Color32::from_gray(48)),
        (sight.last_step, Color32::from_gray(96)),
        (sight.step, ACCENT.gamma_multiply(0.6)),
    ] {
        ui.painter().rect_filled(up_to(step), 3.0, color);
    }
    ui.painter().circle_filled(up_to(sight.step).right_center(), 6.0, ACCENT);
    let response = named(response, "Timeline");
    if let Some(pointer) = response
        .interact_pointer_pos()
        .filter(|_| response.clicked() || response.drag_delta() != egui::Vec2::ZERO)
    {
        if runner.is_playing() {
            runner.play(false);
        }
        runner.send(Order::Seek(
            (((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0) * steps as f32).round() as u64,
        ));
    }
}
