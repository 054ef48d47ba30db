//! The files in `format-1` must open in every release. They are never written again: a new format gets a folder of its own.
//!
//! The snapshots are of the scene after 30 steps. They have no caches, as those of another release have none that count.

use ripplet::{Snapshot, World};
use ripplet_scene::nodes::{Absent, Catalog, Type};
use ripplet_scene::{Machine, Moment, Scene, Simulation};

const KINDS: &str = "shape body joint cloth rope soft_body attachment fluid fill emitter drain force character vehicle fracture \
    explosion trigger probe figure motion parameter camera material look model light";
const HASH: u64 = 0x1bfa_713e_35a5_2bd3;

fn path(name: &str) -> String {
    format!("{}/tests/format-1/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// It has fallen freely for a second.
fn assert_finishes(mut simulation: Simulation) {
    while simulation.steps_taken() < simulation.total_steps() {
        simulation.step().unwrap();
    }
    let column = simulation.probe_columns().position(|name| name == "meteor.y").unwrap();
    assert!((simulation.probe_values().unwrap()[column] + 9.81).abs() < 1e-3);
    assert_eq!(simulation.warnings(), [""; 0]);
    simulation.detailed_frame().unwrap();
}

#[test]
fn the_scene_opens_and_runs() {
    let text = std::fs::read_to_string(path("scene.toml")).unwrap();
    let starts = |kind: &str| [format!("\n[{kind}."), format!("\n[{kind}]"), format!("\n{kind}.")];
    assert!(KINDS.split_whitespace().all(|kind| starts(kind).iter().any(|start| text.contains(start))));
    let scene = Scene::open(path("scene.toml")).unwrap();
    scene.appearance(None).unwrap();
    assert_finishes(scene.compile(Machine::default()).unwrap());
}

#[test]
fn the_snapshot_of_the_world_opens_whole() {
    let mut world = World::new();
    world.restore(&Snapshot::from_bytes(&std::fs::read(path("world.snapshot")).unwrap()).unwrap());
    assert_eq!(world.state_hash(), HASH);
    assert_eq!(
        [world.deformables().count(), world.characters().count(), world.vehicles().count()],
        [3, 1, 1]
    );
    (0..30).for_each(|_| world.step(1.0 / 60.0).unwrap());
    let meteor = world.bodies().find(|(_, body)| body.pose().position.y > 40.0).unwrap().1;
    assert!((meteor.velocity().y + 9.81).abs() < 1e-3);
}

#[test]
fn the_snapshot_of_the_simulation_goes_on_in_the_scene() {
    let mut simulation = Scene::open(path("scene.toml")).unwrap().compile(Machine::default()).unwrap();
    simulation
        .restore(&Moment::from_bytes(&std::fs::read(path("simulation.snapshot")).unwrap()).unwrap())
        .unwrap();
    assert_eq!((simulation.steps_taken(), simulation.world().state_hash()), (30, HASH));
    assert_finishes(simulation);
}

/// Each key with its unit and its default, and each word, kind and form of value that it takes. Ranges may widen.
fn declared() -> Vec<String> {
    fn takes(ty: &Type) -> Vec<String> {
        let within = |list: String, item| takes(item).iter().map(|own| format!("{list} of {own}")).collect();
        match ty {
            Type::Choice(words) => words.iter().map(|word| format!("{word:?}")).collect(),
            Type::Edge(kinds) => kinds.iter().map(|kind| format!("name of {}", kind.name)).collect(),
            Type::Either(types) => types.iter().flat_map(takes).collect(),
            Type::List(item) => within("list".into(), item),
            Type::Tuple(count, item) => within(count.to_string(), item),
            Type::Number(..) | Type::Positive(_) | Type::Integer(..) | Type::Version(_) => {
                vec!["number".into()]
            }
            Type::Table(kind) | Type::Named(kind) => vec![format!("table of {}", kind.name)],
            Type::Flag => vec!["flag".into()],
            _ => vec!["text".into()],
        }
    }
    let keys = Catalog::default()
        .root()
        .family()
        .into_iter()
        .flat_map(|kind| kind.params.iter().map(move |key| (kind, key)));
    let lines = keys.flat_map(|(kind, key)| {
        let default = match key.absent {
            Absent::Default(value) => value,
            Absent::Refused => "required",
            _ => "",
        };
        takes(&key.ty)
            .into_iter()
            .map(move |form| format!("{}.{}|{}|{default}|{form}", kind.name, key.name, key.unit))
    });
    lines.collect()
}

#[test]
fn every_key_means_what_it_did() {
    let (frozen, now) = (std::fs::read_to_string(path("keys.txt")).unwrap(), declared());
    let lost: Vec<&str> = frozen.lines().filter(|line| !now.iter().any(|own| own == line)).collect();
    assert!(frozen.lines().count() > 500 && lost.is_empty(), "{lost:#?}");
}
