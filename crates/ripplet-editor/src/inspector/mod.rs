//! The keys of the chosen node, from its kind's own declaration.

mod fields;

pub(crate) use fields::Request;

use crate::document::declared::default_of;
use crate::document::{Document, Fault, NodeRef, SOLVER, Value};
use crate::widgets::{LIVE, choice, color_of, line_edit, show_fault};
use eframe::egui::{self, Id, RichText, ScrollArea, Ui};
use fields::Fields;
use ripplet_scene::nodes::{FLUID, Param, Type};

/// The keys of the scene that choose methods.
const METHODS: [&str; 2] = ["broad_phase", "neighbour_search"];

#[derive(Default)]
pub(crate) struct Outcome {
    pub request: Option<Request>,
    pub notice: Option<String>,
}

pub(crate) fn show(
    ui: &mut Ui,
    document: &mut Document,
    chosen: &mut NodeRef,
    fault: Option<&Fault>,
) -> Outcome {
    let (mut outcome, frame) = (Outcome::default(), ui.ctx().cumulative_frame_nr());
    if ui.input(|input| input.key_pressed(egui::Key::Escape)) {
        ui.data_mut(|data| data.insert_temp(Id::new("escape"), frame));
    }
    heading(ui, document, chosen, &mut outcome);
    if let Some(fault) = fault.filter(|fault| fault.node == *chosen) {
        show_fault(ui, fault);
    }
    ui.separator();
    ScrollArea::both().id_salt(&*chosen).auto_shrink(false).show(ui, |ui| {
        if *chosen == NodeRef::SOLVERS {
            return solvers(ui, document, "");
        }
        let Some(before) = document.values().at(&chosen.path()) else { return };
        let (mut keys, mut fields) =
            (before.clone(), Fields { document, fault, request: None, is_live: false });
        let is_shown = |param: &Param| !matches!(param.ty, Type::Named(_) | Type::Version(_));
        fields.table(ui, chosen.declaration(document.catalog), &mut keys, &chosen.path(), is_shown);
        outcome.request = fields.request;
        ui.add_space(8.0);
        ui.horizontal(|ui| {
            [RichText::new("•").color(LIVE), RichText::new("applies while it runs").weak()]
                .map(|text| ui.label(text))
        });
        if keys != *before && !is_escaping(ui) {
            let solver = keys
                .get(SOLVER)
                .filter(|new| chosen.kind == FLUID.name && before.get(SOLVER) != Some(new))
                .cloned();
            document.edit(|root| root.set_at(&chosen.path(), keys));
            solver.as_ref().and_then(Value::text).inspect(|solver| document.set_solver(solver));
        }
    });
    outcome
}

/// Whether Escape was pressed in this frame or the last. A number's field takes its text up to a frame after it loses the focus.
fn is_escaping(ui: &Ui) -> bool {
    let pressed = ui.data(|data| data.get_temp::<u64>(Id::new("escape")));
    pressed.is_some_and(|frame| ui.ctx().cumulative_frame_nr() <= frame + 1)
}

fn heading(ui: &mut Ui, document: &mut Document, chosen: &mut NodeRef, outcome: &mut Outcome) {
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.label(RichText::new(chosen.kind).heading().color(color_of(chosen.kind)));
        if chosen.is_named()
            && let Some(name) = line_edit(ui, Id::new(&*chosen), &chosen.name, f32::INFINITY, "Name")
        {
            match document.rename(chosen, name.trim()) {
                Ok(renamed) => *chosen = renamed,
                Err(problem) => outcome.notice = Some(problem),
            }
        }
    });
    let about = document.catalog.kinds().find(|(kind, _)| kind.name == chosen.kind).map(|(_, about)| about);
    ui.weak(about.unwrap_or(match *chosen == NodeRef::SCENE {
        true => "What holds for everything. Click a thing or a node to see its keys.",
        false => "The methods that the whole scene shares. Each may be swapped while it runs.",
    }));
}

/// One choice for each method. `place` tells the widgets from those of another panel.
pub(crate) fn solvers(ui: &mut Ui, document: &mut Document, place: &str) {
    let root = document.catalog.root();
    egui::Grid::new(("solvers", place)).show(ui, |ui| {
        for param in [FLUID.param(SOLVER)].into_iter().chain(METHODS.map(|key| root.param(key))).flatten() {
            let (Type::Choice(words), is_pressure) = (&param.ty, param.name == SOLVER) else { continue };
            let given = if is_pressure {
                document.solver()
            } else {
                document.values().get(param.name).and_then(Value::text)
            };
            let default = default_of(param);
            let shown = given.or(default.as_ref().and_then(Value::text)).unwrap_or(words[0]).to_owned();
            let title = if is_pressure { "pressure".into() } else { param.name.replace('_', " ") };
            ui.label(&title).on_hover_text(param.about);
            let has_use = !is_pressure || NodeRef::all_of(document.values(), FLUID.name).next().is_some();
            let name = format!("Method for {title}{place}");
            match ui.add_enabled_ui(has_use, |ui| choice(ui, &name, &shown, words.iter().copied())).inner {
                Some(word) if word == shown => {}
                Some(word) if is_pressure => document.set_solver(word),
                Some(word) => document.edit(|root| root.set(param.name, Value::Text(word.into()))),
                None => {}
            }
            ui.end_row();
        }
    });
}
