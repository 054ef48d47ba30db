//! What the menu offers to add.

use crate::document::Value;
use crate::document::declared::sample_table;
use ripplet_scene::nodes::{Catalog, Kind};

/// The kind, the name, what it is (where the kind's own sentence will not do), and the keys that it starts with.
#[rustfmt::skip]
const PRESETS: &[(&str, &str, &str, &str)] = &[
    ("shape", "box", "A box.", "{ box = [0.2, 0.2, 0.2] }"),
    ("shape", "sphere", "A sphere.", "{ sphere = 0.1 }"),
    ("shape", "capsule", "A capsule.", "{ capsule = { radius = 0.05, length = 0.2 } }"),
    ("shape", "cylinder", "A cylinder.", "{ cylinder = { radius = 0.1, length = 0.2 } }"),
    ("shape", "mesh", "The triangles of an OBJ, STL, PLY or glTF file.", "{ mesh = '' }"),
    ("body", "body", "A rigid body that moves.", "{ shape = { box = [0.2, 0.2, 0.2] }, position = [0, 0.5, 0] }"),
    ("body", "boundary", "A fixed body of any shape or mesh.", "{ motion = 'fixed', shape = { box = [0.6, 0.1, 0.6] } }"),
    ("body", "ground", "A boundary without end.", "{ motion = 'fixed', shape = { plane = [0, 1, 0] } }"),
    ("body", "tank", "A closed, hollow boundary.", "{ motion = 'fixed', shape = { box = [0.8, 0.8, 0.4], hollow = true }, position = [0, 0.4, 0] }"),
    ("joint", "joint", "", "{ kind = 'ball', anchor = [0, 0.8, 0] }"),
    ("cloth", "cloth", "", "{ grid = { size = [0.6, 0.6] }, position = [0, 0.4, 0], pin = 'corners' }"),
    ("rope", "rope", "", "{ points = [[0, 0, 0], [0.6, 0, 0]], position = [0, 0.8, 0], pin = [0] }"),
    ("soft_body", "soft_body", "", "{ shape = { sphere = 0.1 }, position = [0, 0.5, 0] }"),
    ("attachment", "attachment", "", "{ near = [0, 0, 0] }"),
    ("fluid", "liquid", "Water, oil or honey. Wire a fill to it, or it to an emitter.", "{ spacing = 0.02 }"),
    ("fill", "fill", "Samples a shape into the particles of a liquid.", "{ shape = { box = [0.2, 0.2, 0.2] }, position = [0, 0.2, 0] }"),
    ("emitter", "emitter", "", "{ disc = 0.04, position = [0, 0.5, 0] }"),
    ("force", "force", "", "{ attraction = 15, radius = 1, position = [0, 0.5, 0] }"),
    ("explosion", "explosion", "", "{ time = 1, position = [0, 0, 0], energy = 1000 }"),
    ("probe", "probe", "Measures a node, for the plots and for probes.csv.", "{ measure = 'position' }"),
    ("probe", "energy", "A probe of the whole world's energy.", "{ measure = 'energy' }"),
    ("figure", "figure", "", "{ model = { humanoid = 1.8 }, clip = 'walk' }"),
    ("motion", "motion", "", "{ clip = 'walk' }"),
    ("material", "material", "How a surface is displayed.", "{ color = '#d98a4e' }"),
    ("look", "look", "How a liquid is displayed: a surface, or coloured particles.", "{ color_by = 'speed' }"),
    ("model", "model", "", "{ humanoid = 1.8 }"),
    ("light", "light", "", "{ position = [0, 1, 0] }"),
];

#[derive(Clone)]
pub(crate) struct Preset {
    pub kind: &'static Kind,
    pub name: &'static str,
    pub about: &'static str,
    pub keys: Value,
}

/// At least one of every kind.
pub(crate) fn presets(catalog: Catalog) -> Vec<Preset> {
    let mut all = Vec::new();
    for (kind, about) in catalog.kinds() {
        let before = all.len();
        all.extend(PRESETS.iter().filter(|preset| preset.0 == kind.name).map(|&(_, name, own, keys)| {
            Preset { kind, name, about: if own.is_empty() { about } else { own }, keys: Value::parse(keys) }
        }));
        if all.len() == before {
            all.push(Preset { kind, name: kind.name, about, keys: sample_table(kind) });
        }
    }
    all
}

/// Those that have the words, the ones that are called so first.
pub(super) fn matching(mut presets: Vec<Preset>, search: &str) -> Vec<Preset> {
    let search = search.trim().to_lowercase();
    let rank = |preset: &Preset| {
        let everything =
            format!("{} {} {}", preset.name, preset.kind.name, preset.about).replace('_', " ").to_lowercase();
        let tests = [
            preset.name.starts_with(&search),
            preset.kind.name.starts_with(&search),
            search.split_whitespace().all(|word| everything.contains(word)),
        ];
        tests.iter().position(|&holds| holds)
    };
    presets.retain(|preset| rank(preset).is_some());
    presets.sort_by_key(rank);
    presets
}
