//! A widget for each type that a key can be declared with.

use crate::document::declared::{default_of, form_of, forms, is_required, sample, set_key};
use crate::document::value::{below, figure, spelled};
use crate::document::{Document, Fault, NodeRef, Step, Value};
use crate::graph::presets::presets;
use crate::widgets::{FAULT, LIVE, choice, line_edit, named};
use eframe::egui::{self, Align, Color32, DragValue, Id, Layout, RichText, Ui, vec2};
use ripplet_scene::nodes::{Kind, Param, Type};

const LABEL_WIDTH: f32 = 132.0;
/// A longer list starts folded, and shows this many items more at a time.
const SHORT_LIST: usize = 8;

/// What a field asks for that is more than a change to its own value.
pub(crate) enum Request {
    Browse(Vec<Step>),
    Extract(Vec<Step>, &'static Kind),
}

pub(super) struct Fields<'a> {
    pub document: &'a Document,
    pub fault: Option<&'a Fault>,
    pub request: Option<Request>,
    /// Whether the key of the node that is being shown applies while it runs.
    pub is_live: bool,
}

fn is_simple(ty: &'static Type) -> bool {
    match ty {
        Type::Tuple(count, item) => {
            *count <= 3
                && forms(item)
                    .iter()
                    .all(|form| is_simple(form) && !matches!(form, Type::Tuple(..) | Type::Edge(_)))
        }
        Type::List(_) | Type::Table(_) | Type::Named(_) => false,
        _ => true,
    }
}

/// Whether a list fits on the line of its name.
fn is_short(list: &Type, items: &[Value]) -> bool {
    items.len() <= 2 && matches!(list, Type::List(Type::Integer(..) | Type::Number(..) | Type::Positive(_)))
}

fn short_name(ty: &Type) -> String {
    match ty {
        Type::Flag => "On or off".into(),
        Type::Choice(_) => "A choice".into(),
        Type::Edge(_) => "A node, by name".into(),
        Type::Table(kind) => format!("A {}, in place", kind.name),
        Type::Tuple(count, _) => format!("{count} values"),
        Type::List(Type::Table(kind)) => format!("A list: {}", kind.name),
        Type::List(_) => "A list".into(),
        Type::Number(..) | Type::Positive(_) | Type::Integer(..) => "One number".into(),
        other => other.to_string(),
    }
}

impl Fields<'_> {
    /// The keys of a table that are `wanted`, and any that its kind does not know.
    pub fn table(
        &mut self,
        ui: &mut Ui,
        kind: &'static Kind,
        table: &mut Value,
        path: &[Step],
        wanted: fn(&Param) -> bool,
    ) {
        let given = kind
            .alternatives
            .iter()
            .find(|key| table.get(key).is_some())
            .or(kind.alternatives.first())
            .copied();
        for &param in kind.params.iter().filter(|param| wanted(param)) {
            if !kind.alternatives.contains(&param.name)
                || given == Some(param.name)
                || table.get(param.name).is_some()
            {
                if path.len() == 2 && self.document.has(&NodeRef::holding(path, self.document.catalog))
                    || path.is_empty()
                {
                    self.is_live = self.document.catalog.is_live(kind, param.name);
                }
                self.key(ui, kind, param, table, path);
            }
        }
        let unknown: Vec<String> = table
            .entries()
            .iter()
            .map(|entry| entry.0.clone())
            .filter(|key| kind.param(key).is_none())
            .collect();
        for key in unknown {
            ui.horizontal(|ui| {
                ui.colored_label(FAULT, format!("{key}: unknown"));
                if named(ui.small_button("Remove"), &format!("Remove {key}")).clicked() {
                    table.remove_at(&[key.as_str().into()]);
                }
            });
        }
    }

    fn key(
        &mut self,
        ui: &mut Ui,
        kind: &'static Kind,
        param: &'static Param,
        table: &mut Value,
        parent: &[Step],
    ) {
        let (path, is_given) = (below(parent, param.name), table.get(param.name).is_some());
        let before = table.get(param.name).cloned().or_else(|| default_of(param));
        let (mut value, mut other) = (before.clone(), None);
        let name = spelled(&path);
        let is_cleared = ui.horizontal(|ui| {
            other = self.label(ui, kind, param, &path, is_given);
            match &mut value {
                Some(value) => self.in_line(ui, param, &param.ty, value, &path),
                None => {
                    let button = ui.small_button(if is_required(param) { "needed" } else { "set" });
                    value = named(button.on_hover_text(param.help()), &format!("Set {name}"))
                        .clicked()
                        .then(|| self.first_value(param, &param.ty));
                }
            }
            ui.weak(param.unit);
            let clear = |ui: &mut Ui| {
                named(cross(ui).on_hover_text("Leave it out"), &format!("Leave out {name}")).clicked()
            };
            is_given && !is_required(param) && clear(ui)
        });
        if let Some(value) = &mut value {
            self.beneath(ui, param, &param.ty, value, &path);
        }
        if let Some(other) = other.filter(|other| other.name != param.name) {
            set_key(table, kind, other.name, self.first_value(other, &other.ty));
        } else if is_cleared.inner {
            table.remove_at(&[param.name.into()]);
        } else if let Some(value) = value.filter(|value| Some(value) != before.as_ref()) {
            set_key(table, kind, param.name, value);
        }
    }

    /// The name of a key. If it has alternatives, it offers those, and returns one that is chosen.
    fn label(
        &self,
        ui: &mut Ui,
        kind: &Kind,
        param: &Param,
        path: &[Step],
        is_given: bool,
    ) -> Option<&'static Param> {
        let is_at_fault = self.fault.is_some_and(|fault| fault.path.starts_with(path));
        let color = match (is_at_fault, is_given) {
            (true, _) => FAULT,
            (_, true) => ui.visuals().strong_text_color(),
            _ => ui.visuals().text_color(),
        };
        let text = RichText::new(param.name).color(color);
        let default =
            default_of(param).map_or(String::new(), |value| format!("\nDefault: {}", value.to_toml()));
        let effect =
            if self.is_live { "A change applies while it runs." } else { "A change starts the run again." };
        let help = format!("{}{default}\n{effect}", param.help());
        let indent = ui.max_rect().left() - ui.clip_rect().left();
        let size = vec2((LABEL_WIDTH - indent).max(60.0), ui.spacing().interact_size.y);
        let cell = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            let (dot, _) = ui.allocate_exact_size(vec2(4.0, 4.0), egui::Sense::hover());
            ui.painter().circle_filled(
                dot.center(),
                2.0,
                if self.is_live { LIVE } else { Color32::TRANSPARENT },
            );
            if !kind.alternatives.contains(&param.name) {
                ui.label(text).on_hover_text(&help);
                return None;
            }
            ui.spacing_mut().combo_width = 70.0;
            let name = format!("Form of {}", spelled(&path[..path.len() - 1]));
            let combo = ui.scope(|ui| {
                ui.push_id(param.name, |ui| choice(ui, &name, text, kind.alternatives.iter().copied())).inner
            });
            combo.response.on_hover_text(&help);
            kind.param(combo.inner?)
        });
        cell.inner
    }

    fn candidates(&self, kinds: &[&'static Kind]) -> Vec<String> {
        let root = self.document.values();
        kinds
            .iter()
            .flat_map(|kind| NodeRef::all_of(root, kind.name))
            .map(|node| node.reference(root, kinds))
            .collect()
    }

    fn first_value(&self, param: &Param, ty: &'static Type) -> Value {
        match ty {
            Type::Edge(kinds) => Value::Text(self.candidates(kinds).into_iter().next().unwrap_or_default()),
            Type::Either([Type::Edge(_), Type::Table(kind)]) if kind.name == "fill" => {
                let preset =
                    presets(self.document.catalog).into_iter().find(|preset| preset.kind.name == kind.name);
                preset.map_or(Value::EMPTY, |preset| preset.keys)
            }
            _ => sample(param, ty),
        }
    }

    /// What fits on the line of a key's name.
    fn in_line(
        &mut self,
        ui: &mut Ui,
        param: &'static Param,
        ty: &'static Type,
        value: &mut Value,
        path: &[Step],
    ) {
        let (form, name) = (form_of(ty, value), spelled(path));
        match (form, &mut *value) {
            (Some(Type::Flag), Value::Flag(flag)) => _ = named(ui.checkbox(flag, ""), &name),
            (Some(form), Value::Number(number)) => {
                _ = named(ui.add(drag(number, form)).on_hover_text(param.help()), &name)
            }
            (Some(Type::Choice(words)), Value::Text(word)) => {
                choice(ui, &name, &*word, words.iter().copied())
                    .into_iter()
                    .for_each(|new| *word = new.into());
            }
            (Some(Type::Edge(kinds)), Value::Text(reference)) => {
                let names = self.candidates(kinds);
                choice(ui, &name, &*reference, names.iter().map(String::as_str))
                    .into_iter()
                    .for_each(|new| *reference = new.into());
            }
            (Some(form), Value::Text(text)) => self.text(ui, form, text, path),
            (Some(form @ Type::Tuple(_, item)), Value::List(items)) if is_simple(form) => {
                ui.spacing_mut().item_spacing.x = 3.0;
                for (index, own) in items.iter_mut().enumerate() {
                    self.in_line(ui, param, item, own, &below(path, Step::Index(index)));
                }
            }
            (Some(form @ Type::List(item)), Value::List(items)) => {
                if is_short(form, items) {
                    for (index, own) in items.iter_mut().enumerate() {
                        self.in_line(ui, param, item, own, &below(path, Step::Index(index)));
                    }
                    if !items.is_empty()
                        && named(ui.small_button("drop"), &format!("Drop from {name}")).clicked()
                    {
                        items.pop();
                    }
                }
                if named(ui.small_button("add"), &format!("Add to {name}")).clicked() {
                    let is_name = matches!(item, Type::Edge(_));
                    items.push(
                        items
                            .last()
                            .filter(|_| !is_name)
                            .cloned()
                            .unwrap_or_else(|| self.first_value(param, item)),
                    );
                }
            }
            (Some(_), _) => {}
            (None, _) => {
                ui.add(egui::Label::new(RichText::new(value.to_toml().to_string()).color(FAULT)).truncate());
                if named(ui.small_button("reset"), &format!("Reset {name}")).clicked() {
                    *value = default_of(param)
                        .filter(|_| std::ptr::eq(ty, &param.ty))
                        .unwrap_or_else(|| self.first_value(param, ty));
                }
            }
        }
        if forms(ty).len() > 1 {
            let menu =
                ui.menu_button(RichText::new("…").small(), |ui| self.form_menu(ui, param, ty, value, path));
            named(menu.response.on_hover_text("Write it another way"), &format!("Way of {name}"));
        }
    }

    fn form_menu(&mut self, ui: &mut Ui, param: &Param, ty: &'static Type, value: &mut Value, path: &[Step]) {
        let current = form_of(ty, value);
        for form in forms(ty) {
            let is_current = current.is_some_and(|current| std::ptr::eq(current, form));
            if ui.selectable_label(is_current, short_name(form)).clicked() && !is_current {
                *value = self.converted(param, form, value);
            }
        }
        if let Some(&Type::Table(kind)) = current
            && forms(ty).iter().any(
                |form| matches!(form, Type::Edge(kinds) if kinds.iter().any(|own| own.name == kind.name)),
            )
            && ui.button("Make it a node").clicked()
        {
            self.request = Some(Request::Extract(path.into(), kind));
        }
    }

    /// In another form, and meaning the same where that can be.
    fn converted(&self, param: &Param, form: &'static Type, old: &Value) -> Value {
        let root = self.document.values();
        match (form, old) {
            (Type::Tuple(count, _), Value::Number(_)) => Value::List(vec![old.clone(); *count]),
            (Type::List(Type::Table(kind)), _)
                if kind.param("time").is_some() && kind.param("value").is_some() =>
            {
                Value::List(vec![Value::Table(vec![
                    ("time".into(), Value::Number(0.0)),
                    ("value".into(), old.clone()),
                ])])
            }
            (Type::Table(kind), Value::Text(name)) => {
                let node = NodeRef::named(root, &[*kind], name).and_then(|node| root.at(&node.path()));
                node.cloned().unwrap_or_else(|| sample(param, form))
            }
            _ => self.first_value(param, form),
        }
    }

    fn text(&mut self, ui: &mut Ui, form: &Type, text: &mut String, path: &[Step]) {
        let name = spelled(path);
        if let (Type::Color, Ok(color)) = (form, Color32::from_hex(text)) {
            let mut parts = [color.r(), color.g(), color.b()];
            if ui.color_edit_button_srgb(&mut parts).changed() && parts != [color.r(), color.g(), color.b()] {
                *text = format!("#{:02x}{:02x}{:02x}", parts[0], parts[1], parts[2]);
            }
        }
        let width = if let Type::Color = form { 60.0 } else { 115.0 };
        line_edit(ui, Id::new(path), text, width, &name).into_iter().for_each(|typed| *text = typed);
        if matches!(form, Type::File) && named(ui.small_button("🗁"), &format!("Browse for {name}")).clicked()
        {
            self.request = Some(Request::Browse(path.into()));
        }
    }

    /// The keys of a table or the items of a list, under its name.
    fn beneath(
        &mut self,
        ui: &mut Ui,
        param: &'static Param,
        ty: &'static Type,
        value: &mut Value,
        path: &[Step],
    ) {
        match (form_of(ty, value).filter(|form| !is_simple(form)), value) {
            (Some(Type::Table(kind)), table) => {
                _ = ui.indent(path, |ui| self.table(ui, kind, table, path, |_| true))
            }
            (Some(form @ (Type::List(item) | Type::Tuple(_, item))), Value::List(items))
                if !items.is_empty() && !is_short(form, items) =>
            {
                ui.indent(path, |ui| {
                    self.items(ui, (param, item), items, path, matches!(form, Type::List(_)))
                });
            }
            _ => {}
        }
    }

    fn items(
        &mut self,
        ui: &mut Ui,
        (param, ty): (&'static Param, &'static Type),
        items: &mut Vec<Value>,
        path: &[Step],
        may_shrink: bool,
    ) {
        let (id, count, mut removed) = (Id::new(path).with("shown"), items.len(), None);
        let shown =
            ui.data(|data| data.get_temp(id)).unwrap_or(if count > SHORT_LIST { 0 } else { SHORT_LIST });
        for (index, item) in items.iter_mut().enumerate().take(shown) {
            let path = below(path, Step::Index(index));
            ui.horizontal(|ui| {
                ui.weak(index.to_string());
                self.in_line(ui, param, ty, item, &path);
                if may_shrink && named(cross(ui), &format!("Remove {}", spelled(&path))).clicked() {
                    removed = Some(index);
                }
            });
            self.beneath(ui, param, ty, item, &path);
        }
        if shown < count && ui.small_button(format!("{} more", count - shown)).clicked() {
            ui.data_mut(|data| data.insert_temp(id, 2 * shown + SHORT_LIST));
        }
        removed.map(|index| items.remove(index));
    }
}

fn cross(ui: &mut Ui) -> egui::Response {
    ui.add(egui::Button::new(RichText::new("×").weak()).frame(false))
}

/// It moves by a hundredth of itself for each point of a drag, so that it serves any size of number.
fn drag<'a>(number: &'a mut f64, form: &Type) -> DragValue<'a> {
    let (low, high) = match *form {
        Type::Number(low, high) => (low, high),
        Type::Positive(high) => (1e-12, high),
        Type::Integer(low, high) => (low.into(), high.into()),
        Type::Version(newest) => (1.0, newest.into()),
        _ => (f64::MIN, f64::MAX),
    };
    let is_whole = matches!(form, Type::Integer(..) | Type::Version(_));
    let least = if is_whole {
        10.0
    } else if low < 0.0 || *number == 0.0 {
        0.2
    } else {
        0.0
    };
    let speed = 0.01 * number.abs().max(least);
    let value = DragValue::from_get_set(move |new| {
        new.inspect(|new| *number = if is_whole { new.round() } else { *new });
        *number
    });
    value
        .range(low..=high)
        .clamp_existing_to_range(false)
        .speed(speed)
        .update_while_editing(false)
        .custom_formatter(|number, _| figure(number))
        .custom_parser(|text| text.trim().parse().ok().filter(|number: &f64| number.is_finite()))
}
