//! The editor, worked by the names that a screen reader would be given.

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use ripplet_editor::Editor;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub struct Window(pub Harness<'static, Editor>);

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl Window {
    pub fn of(editor: Editor) -> Self {
        let builder = Harness::builder().with_size([1440.0, 900.0]).with_step_dt(0.05);
        let mut window = Self(builder.build_ui_state(|ui, editor: &mut Editor| editor.show(ui), editor));
        window.settle();
        window
    }

    pub fn open(path: impl AsRef<Path>) -> Self {
        Self::of(Editor::open(Default::default(), Some(path.as_ref())).unwrap().without_pictures())
    }

    /// All that is written in it.
    pub fn texts(&self) -> Vec<String> {
        let nodes = self.0.root().children_recursive();
        nodes.flat_map(|node| [node.accesskit_node().label(), node.value()]).flatten().collect()
    }

    pub fn text_with(&self, part: &str) -> Option<String> {
        self.texts().into_iter().find(|text| text.contains(part))
    }

    pub fn has(&self, part: &str) -> bool {
        self.text_with(part).is_some()
    }

    #[track_caller]
    pub fn wait(&mut self, holds: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !holds(self) {
            assert!(started.elapsed() < Duration::from_secs(120), "it never came: {:?}", self.texts());
            std::thread::sleep(Duration::from_millis(30));
            self.0.step();
        }
    }

    /// Until the simulation has caught up.
    pub fn settle(&mut self) {
        self.0.run_steps(3);
        self.wait(|window| !window.has("Working…"));
    }

    #[track_caller]
    pub fn place(&self, name: &str) -> Pos2 {
        let found = self.0.query_all_by_label(name).last();
        found.unwrap_or_else(|| panic!("there is no `{name}` in {:?}", self.texts())).rect().center()
    }

    pub fn press(&mut self, pos: Pos2, pressed: bool) {
        self.0.event(Event::PointerMoved(pos));
        self.0.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.0.step();
    }

    pub fn click_at(&mut self, place: Pos2) {
        [true, false].into_iter().for_each(|pressed| self.press(place, pressed));
        self.settle();
    }

    #[track_caller]
    pub fn click(&mut self, name: &str) {
        self.click_at(self.place(name));
    }

    /// It leaves the button down.
    pub fn pull(&mut self, from: Pos2, to: Pos2) {
        self.press(from, true);
        (1..=4).for_each(|step| self.0.hover_at(from.lerp(to, step as f32 / 4.0)));
        self.0.step();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.pull(from, to);
        self.press(to, false);
        self.settle();
    }

    #[track_caller]
    pub fn wire(&mut self, source: &str, port: &str) {
        self.drag(self.place(&format!("Output {source}")), self.place(&format!("Input {port}")));
    }

    pub fn command(&mut self, key: Key) {
        self.0.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle();
    }

    /// In place of what the field that has the focus holds.
    pub fn enter(&mut self, text: &str) {
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(text.into()));
        self.0.key_press(Key::Enter);
        self.settle();
    }

    #[track_caller]
    pub fn set(&mut self, field: &str, text: &str) {
        self.click(field);
        self.enter(text);
    }

    pub fn add(&mut self, search: &str) {
        self.click("Add node");
        self.enter(search);
    }

    #[track_caller]
    pub fn choose(&mut self, field: &str, word: &str) {
        self.click(field);
        self.click(word);
    }

    pub fn drop_file(&mut self, path: PathBuf) {
        self.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
        self.settle();
    }

    pub fn hash(&self) -> String {
        self.text_with("hash ").unwrap().replace("hash ", "")
    }

    /// From the start. Returns the last hash.
    pub fn play_through(&mut self) -> String {
        self.click("Reset");
        self.click("Play");
        self.wait(|window| !window.has("Pause"));
        self.settle();
        self.hash()
    }

    pub fn source(&mut self) -> String {
        self.click("Text");
        let text = self.0.get_by_label("Text of the scene").value().unwrap();
        self.click("Graph");
        text
    }
}
