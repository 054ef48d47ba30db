//! The named nodes of a scene, and the places where one may name another.

use super::declared::{edge_kinds, form_of, forms, is_required};
use super::value::{Step, Value, below, spelled};
use ripplet_scene::nodes::{Catalog, Kind, Param, Type};
use std::fmt;

/// A named node, or one of the two that every graph has.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeRef {
    pub kind: &'static str,
    pub name: String,
}

impl NodeRef {
    /// The scene's own keys.
    pub const SCENE: Self = Self { kind: "scene", name: String::new() };
    /// The choices of method.
    pub const SOLVERS: Self = Self { kind: "solvers", name: String::new() };

    pub fn new(kind: &'static str, name: &str) -> Self {
        Self { kind, name: name.into() }
    }

    pub fn is_named(&self) -> bool {
        *self != Self::SCENE && *self != Self::SOLVERS
    }

    pub fn path(&self) -> Vec<Step> {
        if self.is_named() { vec![self.kind.into(), self.name.as_str().into()] } else { Vec::new() }
    }

    /// The one that a value is in.
    pub fn holding(path: &[Step], catalog: Catalog) -> Self {
        let [Step::Key(kind), Step::Key(name), ..] = path else { return Self::SCENE };
        catalog
            .kinds()
            .find(|(own, _)| own.name == kind)
            .map_or(Self::SCENE, |(kind, _)| Self::new(kind.name, name))
    }

    pub fn declaration(&self, catalog: Catalog) -> &'static Kind {
        catalog.kinds().find(|(kind, _)| kind.name == self.kind).map_or(catalog.root(), |(kind, _)| kind)
    }

    /// Kind by kind, each in the order of the file.
    pub fn all(root: &Value, catalog: Catalog) -> Vec<Self> {
        catalog.kinds().flat_map(|(kind, _)| Self::all_of(root, kind.name)).collect()
    }

    pub fn all_of(root: &Value, kind: &'static str) -> impl Iterator<Item = Self> {
        root.get(kind).into_iter().flat_map(Value::entries).map(move |(name, _)| Self::new(kind, name))
    }

    /// The one that a reference means: it is `NAME` or `KIND.NAME`.
    pub fn named(root: &Value, kinds: &[&'static Kind], reference: &str) -> Option<Self> {
        kinds.iter().find_map(|kind| {
            let names =
                [Some(reference), reference.strip_prefix(kind.name).and_then(|rest| rest.strip_prefix('.'))];
            let nodes = root.get(kind.name)?;
            names
                .into_iter()
                .flatten()
                .find(|name| nodes.get(name).is_some())
                .map(|name| Self::new(kind.name, name))
        })
    }

    /// How a key that takes these kinds names it.
    pub fn reference(&self, root: &Value, kinds: &[&'static Kind]) -> String {
        let shares_name = |kind: &&Kind| {
            kind.name != self.kind && root.get(kind.name).is_some_and(|all| all.get(&self.name).is_some())
        };
        if kinds.iter().any(shares_name) { self.to_string() } else { self.name.clone() }
    }
}

impl fmt::Display for NodeRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_named() { write!(f, "{}.{}", self.kind, self.name) } else { f.write_str(self.kind) }
    }
}

/// A value that may be the name of a node.
#[derive(Clone)]
pub(crate) struct Port {
    /// From the root.
    pub path: Vec<Step>,
    pub param: &'static Param,
    /// That of the table which has the key.
    pub owner: &'static Kind,
    pub kinds: &'static [&'static Kind],
    /// The node that it names.
    pub source: Option<NodeRef>,
    /// A word for what is written there in place of a node's name.
    pub content: Option<String>,
    /// The length of its list, if that is fixed.
    fixed_length: Option<usize>,
}

impl Port {
    /// All those of a node. Of the tables inside it, only those that are wired or must be.
    pub fn all(root: &Value, node: &NodeRef, catalog: Catalog) -> Vec<Self> {
        let mut finder = Finder { root, ports: Vec::new() };
        if let Some(table) = root.at(&node.path()).filter(|_| node.is_named()) {
            finder.table(node.declaration(catalog), table, &node.path(), true);
        }
        finder.ports
    }

    pub fn label(&self) -> String {
        spelled(&self.path[2..])
    }

    pub fn takes(&self, kind: &str) -> bool {
        self.kinds.iter().any(|own| own.name == kind)
    }

    pub fn connect(&self, root: &mut Value, source: &NodeRef) {
        let key = self.path.iter().rposition(|step| matches!(step, Step::Key(_))).unwrap_or(0);
        if let Some(table) = root.at_mut(&self.path[..key]) {
            let blank = Value::List(vec![Value::Text(String::new()); self.fixed_length.unwrap_or(0)]);
            let value = table.get(self.param.name).cloned().unwrap_or(blank);
            super::declared::set_key(table, self.owner, self.param.name, value);
        }
        let reference = source.reference(root, self.kinds);
        root.set_at(&self.path, Value::Text(reference));
    }

    pub fn disconnect(&self, root: &mut Value) {
        match self.fixed_length {
            Some(_) => root.set_at(&self.path, Value::Text(String::new())),
            None => root.remove_at(&self.path),
        }
        let list = &self.path[..self.path.len() - 1];
        // A list that has no default may mean more by its absence than by being empty.
        let may_go = self.fixed_length.is_some() || super::declared::default_of(self.param).is_some();
        if may_go
            && matches!(root.at(list), Some(Value::List(items)) if items.iter().all(|item| item.text() == Some("")))
        {
            root.remove_at(list);
        }
    }
}

struct Finder<'a> {
    root: &'a Value,
    ports: Vec<Port>,
}

impl Finder<'_> {
    fn table(&mut self, kind: &'static Kind, table: &Value, path: &[Step], is_top: bool) {
        for &param in kind.params {
            // A shape that is a box has no use for the ports of a hull.
            let is_ruled_out = kind.name == "shape"
                && kind.alternatives.iter().any(|other| *other != param.name && table.get(other).is_some());
            let value = table.get(param.name);
            let is_offered = is_top && !is_ruled_out || (is_required(param) && value.is_none());
            self.value((kind, param), &param.ty, value, below(path, param.name), is_offered, None);
        }
    }

    fn value(
        &mut self,
        key @ (owner, param): (&'static Kind, &'static Param),
        ty: &'static Type,
        value: Option<&Value>,
        path: Vec<Step>,
        is_offered: bool,
        fixed_length: Option<usize>,
    ) {
        let reference = value.and_then(Value::text);
        if let Some(kinds) = edge_kinds(ty).filter(|_| is_offered || reference.is_some()) {
            let source = reference.and_then(|name| NodeRef::named(self.root, kinds, name));
            let content = value.filter(|_| source.is_none() && reference != Some("")).map(summary);
            self.ports.push(Port { path: path.clone(), param, owner, kinds, source, content, fixed_length });
        }
        let (item, fixed_length) = match value.map_or(forms(ty).first(), |value| form_of(ty, value)) {
            Some(Type::Table(kind)) => {
                return value.into_iter().for_each(|own| self.table(kind, own, &path, false));
            }
            Some(Type::List(item)) => (item, None),
            Some(Type::Tuple(count, item)) => (item, Some(*count)),
            _ => return,
        };
        if forms(item).iter().any(|form| matches!(form, Type::Edge(_) | Type::Table(_))) {
            let items = value.map_or(&[][..], Value::items);
            // One more than there are, to wire the next to.
            for index in 0..fixed_length.unwrap_or(items.len() + 1) {
                self.value(
                    key,
                    item,
                    items.get(index),
                    below(&path, Step::Index(index)),
                    is_offered,
                    fixed_length,
                );
            }
        }
    }
}

fn summary(value: &Value) -> String {
    match value {
        Value::Text(name) => format!("{name}?"),
        Value::Table(entries) => match entries.first() {
            Some((key, inner)) if key == "shape" => {
                inner.text().map_or_else(|| summary(inner), str::to_owned)
            }
            Some((key, _)) => key.clone(),
            None => "in place".into(),
        },
        _ => "in place".into(),
    }
}
