//! The kinds of node that scenes may use.

use crate::error::{Place, Result};
use crate::graph::schema::{Kind, Param, Type};
use crate::graph::{json_schema, source};
use crate::kinds::{SCENE, force};
use crate::plugin::Plugin;
use std::borrow::Cow;
use std::fmt;

/// The kinds of node that scenes may use: by default, the built-in ones.
#[derive(Clone, Copy)]
pub struct Catalog {
    root: &'static Kind,
    pub(crate) plugins: &'static [&'static Plugin],
}

impl Default for Catalog {
    fn default() -> Self {
        static BUILT_IN: [&Plugin; 1] = [&force::FORCE];
        Self { root: &SCENE, plugins: &BUILT_IN }
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.kinds().map(|(kind, _)| kind.name)).finish()
    }
}

impl Catalog {
    /// With one more kind. A catalog lasts as long as the program, so make it once.
    pub fn with(self, plugin: &'static Plugin) -> Result<Self> {
        let (name, known) = (plugin.kind.name, self.root.family());
        let place = Place::whole(&format!("the kind `{name}`"));
        if name.is_empty() || !name.bytes().all(|letter| letter.is_ascii_alphanumeric() || letter == b'_') {
            return Err(place.error("its name is not a plain word", "use letters, digits and `_`"));
        }
        let is_taken =
            |own: &&Kind| known.iter().any(|&kind| kind.name == own.name && !std::ptr::eq(kind, *own));
        if let Some(taken) = plugin
            .kind
            .family()
            .into_iter()
            .find(is_taken)
            .map(|kind| kind.name)
            .or(self.root.param(name).map(|_| name))
        {
            return Err(place.error(format!("the name `{taken}` is taken"), "choose another"));
        }
        let param: &Param = Box::leak(Box::new(Param::new(name, Type::Named(&plugin.kind), plugin.about)));
        let root = Kind::new(self.root.name, [self.root.params, &[param]].concat().leak());
        Ok(Self { root: Box::leak(Box::new(root)), plugins: [self.plugins, &[plugin]].concat().leak() })
    }

    /// The declaration of a whole scene, which holds all the others.
    pub fn root(&self) -> &'static Kind {
        self.root
    }

    /// The kinds whose nodes have names, each with a sentence about it.
    pub fn kinds(&self) -> impl Iterator<Item = (&'static Kind, &'static str)> + use<> {
        self.root.params.iter().filter_map(|param| match param.ty {
            Type::Named(kind) => Some((kind, param.about)),
            _ => None,
        })
    }

    /// The JSON Schema of scene files: every key, with its type, range, default and meaning.
    pub fn json_schema(&self) -> String {
        format!("{:#}", json_schema(self.root))
    }

    /// A scene's text as strict TOML of the same length: its Windows paths get slashes.
    #[doc(hidden)]
    pub fn strict_text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        source::with_plain_paths(text, self.root)
    }
}
