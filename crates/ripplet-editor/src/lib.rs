//! A window in which to build Ripplet scenes by wiring nodes, and to watch them run. `ripplet view` opens it.
//!
//! The scene's text is the one thing that is edited. The graph, the inspector and the handles all show that text and write to
//! it, and threads of their own simulate it and draw it.

mod app;
mod bench;
mod document;
mod graph;
mod inspector;
mod panels;
mod runner;
mod view;
mod widgets;

pub use app::Editor;

use eframe::egui;

/// Why the window did not open.
#[derive(Debug, thiserror::Error)]
#[error(
    "cannot open a window: {0}\n  help: it needs a display, and a driver for Vulkan, Metal or Direct3D 12"
)]
pub struct WindowError(String);

impl Editor {
    /// Opens a window, and returns when that is closed. Call it on the main thread.
    pub fn run(self) -> Result<(), WindowError> {
        let viewport = egui::ViewportBuilder::default()
            .with_inner_size([1440.0, 900.0])
            .with_min_inner_size([800.0, 560.0]);
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        eframe::run_native("Ripplet", options, Box::new(|_| Ok(Box::new(self)))).map_err(|error| {
            // The window system's errors start with the line of its source that they are from.
            let text = error.to_string();
            WindowError(
                text.split_once(".rs:")
                    .and_then(|(_, rest)| rest.split_once(": "))
                    .map_or(&*text, |cut| cut.1)
                    .into(),
            )
        })
    }
}

impl eframe::App for Editor {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
