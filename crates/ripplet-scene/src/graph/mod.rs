//! The node graph of a scene: text becomes a `document`, which `read` checks against the `schema`.
//!
//! A graph that exists is sound: every value has its declared type and range, every edge ends at a
//! node of a kind that it accepts, and no edges form a cycle.

pub(crate) mod document;
mod json_schema;
mod node;
pub(crate) mod read;
#[cfg(test)]
mod reference;
pub(crate) mod schema;
pub(crate) mod source;

pub(crate) use json_schema::json_schema;
pub(crate) use node::{Edge, Node, Value};

use crate::error::{Result, suggest};
use document::Item;
use schema::{Kind, Param};
use std::collections::BTreeMap;

/// The longest chain of references. It bounds the recursion of whatever follows them.
const DEEPEST_CHAIN: usize = 32;

pub(crate) struct Graph {
    /// The scene's own keys.
    pub root: Node,
    /// By kind, then by name.
    named: BTreeMap<&'static str, BTreeMap<String, Node>>,
}

impl Graph {
    pub fn read(document: &Item, root_kind: &'static Kind) -> Result<Self> {
        let mut root = read::node(root_kind, document, String::new())?;
        let graph = Self { named: root.take_named(), root };
        let mut heights = BTreeMap::new();
        for node in graph.named.values().flat_map(BTreeMap::values) {
            graph.walk(node, &mut Vec::new(), &mut heights)?;
        }
        Ok(graph)
    }

    /// The named nodes of a kind, in name order.
    pub fn nodes(&self, kind: &Kind) -> impl Iterator<Item = (&str, &Node)> + use<'_> {
        self.named.get(kind.name).into_iter().flatten().map(|(name, node)| (name.as_str(), node))
    }

    /// A node with no keys but the defaults.
    pub fn plain(&self, kind: &'static Kind) -> Result<Node> {
        read::node(kind, &Item::parse_value("{}", &self.root.place), kind.name.into())
    }

    /// The node that a key names or holds, if it does either.
    pub fn node_at<'a>(&'a self, owner: &'a Node, param: &Param) -> Option<&'a Node> {
        owner.optional(param).or_else(|| self.target(owner.optional::<&Edge>(param)?).ok())
    }

    /// Those of a key that takes a list, each named or written in place.
    pub fn nodes_at<'a>(&'a self, owner: &'a Node, param: &Param) -> Result<Vec<&'a Node>> {
        let Some(value) = owner.optional::<&Value>(param) else { return Ok(Vec::new()) };
        let items = if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
        let found = items.iter().filter_map(|item| match item {
            Value::Node(in_place) => Some(Ok(&**in_place)),
            Value::Edge(edge) => Some(self.sole_target(edge)),
            _ => None,
        });
        found.collect()
    }

    /// The nodes that an edge may mean. It names one as `NAME`, or as `KIND.NAME` where kinds share a name.
    pub fn targets<'a>(&'a self, edge: &'a Edge) -> impl Iterator<Item = &'a Node> {
        edge.kinds.iter().filter_map(|kind| {
            let nodes = self.named.get(kind.name)?;
            nodes.get(&edge.name).or_else(|| nodes.get(edge.name.strip_prefix(kind.name)?.strip_prefix('.')?))
        })
    }

    /// The node at the end of an edge that accepts one kind.
    pub fn target<'a>(&'a self, edge: &'a Edge) -> Result<&'a Node> {
        self.targets(edge).next().ok_or_else(|| {
            let wanted = edge.kinds.iter().map(|kind| kind.name).collect::<Vec<_>>().join(" or ");
            if edge.name.is_empty() {
                return edge
                    .place
                    .error(format!("{}: the name is empty", edge.path), format!("name a {wanted}"));
            }
            let other_kind = self.named.iter().find(|(_, nodes)| nodes.contains_key(&edge.name));
            let help = match other_kind {
                Some((kind, _)) => format!("`{}` is a {kind}; name a {wanted} here", edge.name),
                None => {
                    let names = edge.kinds.iter().flat_map(|kind| self.nodes(kind)).map(|(name, _)| name);
                    suggest(&edge.name, &format!("names of a {wanted} in this scene"), names)
                }
            };
            edge.place.error(format!("{}: there is no {wanted} named `{}`", edge.path, edge.name), help)
        })
    }

    /// The node at the end of an edge that accepts several kinds.
    pub fn sole_target<'a>(&'a self, edge: &'a Edge) -> Result<&'a Node> {
        edge.unambiguous(self.targets(edge))?.map_or_else(|| self.target(edge), Ok)
    }

    /// Follows every edge below `node`, and returns the length of the longest chain.
    fn walk<'a>(
        &'a self,
        node: &'a Node,
        trail: &mut Vec<&'a str>,
        heights: &mut BTreeMap<&'a str, usize>,
    ) -> Result<usize> {
        let known = heights.get(node.path.as_str()).copied();
        if trail.len() + known.unwrap_or(0) > DEEPEST_CHAIN {
            let cause = format!("{}: a chain of more than {DEEPEST_CHAIN} references", node.path);
            return Err(node.place.error(cause, "refer to the end of the chain directly"));
        }
        if let Some(height) = known {
            return Ok(height);
        }
        trail.push(&node.path);
        let mut height = 0;
        for link in node.links() {
            let next = match link {
                Value::Node(in_place) => in_place,
                Value::Edge(edge) => {
                    let target = self.target(edge)?;
                    if let Some(start) = trail.iter().position(|&path| path == target.path) {
                        let cycle = format!("{} -> {}", trail[start..].join(" -> "), target.path);
                        let help = "write one of them out in full, without a reference";
                        return Err(edge.place.error(format!("a cycle of references: {cycle}"), help));
                    }
                    target
                }
                _ => continue,
            };
            height = height.max(1 + self.walk(next, trail, heights)?);
        }
        trail.pop();
        heights.insert(&node.path, height);
        Ok(height)
    }
}
