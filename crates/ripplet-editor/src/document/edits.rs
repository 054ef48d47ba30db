//! Edits that touch more than one value.

use super::declared::files_of;
use super::ports::{NodeRef, Port};
use super::value::{Step, Value};
use super::{Document, patch};
use ripplet_scene::nodes::Kind;
use std::path::{Path, PathBuf};

/// The key of a fluid that all fluids share.
pub(crate) const SOLVER: &str = "solver";

impl Document {
    pub fn nodes(&self) -> Vec<NodeRef> {
        NodeRef::all(&self.values, self.catalog)
    }

    pub fn ports(&self, node: &NodeRef) -> Vec<Port> {
        Port::all(&self.values, node, self.catalog)
    }

    pub fn has(&self, node: &NodeRef) -> bool {
        self.values.at(&node.path()).is_some()
    }

    /// The name, with a number if any node has it: a reference then never has to say its kind.
    fn free_name(&self, wanted: &str) -> String {
        let nodes = self.nodes();
        let names = std::iter::once(wanted.into()).chain((2..).map(|number| format!("{wanted}_{number}")));
        names
            .into_iter()
            .find(|name: &String| nodes.iter().all(|node| node.name != *name))
            .unwrap_or_default()
    }

    pub fn add(&mut self, kind: &'static str, name: &str, keys: Value) -> NodeRef {
        let node = NodeRef::new(kind, &self.free_name(name));
        self.edit(|root| root.set_at(&node.path(), keys));
        node
    }

    /// Last first, so that taking one out of a list does not move the others.
    fn ports_naming(&self, node: &NodeRef) -> Vec<Port> {
        let ports = self.nodes().into_iter().flat_map(|own| self.ports(&own));
        ports.filter(|port| port.source.as_ref() == Some(node)).rev().collect()
    }

    /// With its wires.
    pub fn delete(&mut self, node: &NodeRef) {
        for port in self.ports_naming(node) {
            self.edit(|root| port.disconnect(root));
        }
        self.edit(|root| root.remove_at(&node.path()));
    }

    pub fn duplicate(&mut self, node: &NodeRef) -> Option<NodeRef> {
        let keys = self.values.at(&node.path()).filter(|_| node.is_named())?.clone();
        Some(self.add(node.kind, &node.name, keys))
    }

    pub fn rename(&mut self, node: &NodeRef, name: &str) -> Result<NodeRef, String> {
        if name.is_empty() {
            return Err("A node needs a name.".into());
        }
        if let Some(other) = self.nodes().into_iter().find(|other| other.name == name && other != node) {
            return Err(format!("There is already a {} named `{name}`.", other.kind));
        }
        let (new, ports) = (NodeRef::new(node.kind, name), self.ports_naming(node));
        let text = patch::renamed(&self.catalog.strict_text(&self.text), node.kind, &node.name, name);
        self.set_text(text.filter(|_| self.is_editable).ok_or("The text must be mended first.")?);
        // A node may name itself, and then its own path has changed.
        let moved = |port: &Port| match port.path.strip_prefix(&node.path()[..]) {
            Some(rest) => [&new.path(), rest].concat(),
            None => port.path.clone(),
        };
        self.edit(|root| ports.iter().for_each(|port| root.set_at(&moved(port), Value::Text(name.into()))));
        Ok(new)
    }

    /// Turns a table that is written in place into a node, and wires that in.
    pub fn extract(&mut self, path: &[Step], kind: &'static Kind) -> Option<NodeRef> {
        let name = format!("{}_{}", NodeRef::holding(path, self.catalog).name, kind.name);
        let node = self.add(kind.name, &name, self.values.at(path)?.clone());
        self.edit(|root| root.set_at(path, Value::Text(node.name.clone())));
        Some(node)
    }

    /// The one that any fluid names.
    pub fn solver(&self) -> Option<&str> {
        self.values.get("fluid")?.entries().iter().find_map(|(_, fluid)| fluid.get(SOLVER)?.text())
    }

    /// On every fluid that names one, or else on the first.
    pub fn set_solver(&mut self, solver: &str) {
        let is_named = self.solver().is_some();
        self.edit(|root| {
            let Some(Value::Table(fluids)) = root.get_mut("fluid") else { return };
            let chosen = fluids.iter_mut().enumerate().filter(|(index, (_, fluid))| match is_named {
                true => fluid.get(SOLVER).is_some(),
                false => *index == 0,
            });
            chosen.for_each(|(_, (_, fluid))| fluid.set(SOLVER, Value::Text(solver.into())));
        });
    }

    /// A shape of the mesh, and a fixed body of that.
    pub fn add_mesh(&mut self, file: &Path) -> NodeRef {
        let stem = file
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .replace(|c: char| !c.is_alphanumeric(), "_");
        let keys = Value::Table(vec![("mesh".into(), Value::Text(self.reference_to(file)))]);
        let shape = self.add("shape", &format!("{stem}_mesh"), keys);
        let mut body = Value::parse("{ motion = 'fixed' }");
        body.set("shape", Value::Text(shape.name));
        self.add("body", &stem, body)
    }

    /// How the scene names a file.
    pub fn reference_to(&self, file: &Path) -> String {
        seen_from(&self.folder(), file)
    }

    pub fn folder(&self) -> PathBuf {
        folder_of(&self.path)
    }

    /// A text of this scene as it must read at another path, to name the same files.
    pub fn text_for(&self, text: &str, path: &Path) -> String {
        let (from, to, strict) = (self.folder(), folder_of(path), self.catalog.strict_text(text));
        let is_sound = from != to && self.catalog.parse(path, text).is_ok();
        let Some(old) = is_sound.then(|| patch::values_of(&strict)).flatten() else { return text.into() };
        let mut new = old.clone();
        for path in files_of(self.catalog.root(), &old, &[]) {
            if let Some(Value::Text(file)) = new.at_mut(&path)
                && !file.is_empty()
                && Path::new(file).is_relative()
            {
                *file = seen_from(&to, &from.join(&*file));
            }
        }
        (new != old).then(|| patch::merged(&strict, &new)).flatten().unwrap_or(text.into())
    }
}

fn whole(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.into())
}

fn folder_of(file: &Path) -> PathBuf {
    whole(file.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new(".")))
}

/// Relative if the file is near, so that the two can be moved together.
fn seen_from(folder: &Path, file: &Path) -> String {
    let file = folder_of(file).join(file.file_name().unwrap_or_default());
    let near =
        pathdiff::diff_paths(&file, folder).filter(|way| way.is_relative() && !way.starts_with("../../.."));
    near.map_or(file.display().to_string(), |way| {
        way.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
    })
}
