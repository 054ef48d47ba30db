use super::*;
use ripplet::{Quat, Ray, vec3};
use ripplet_scene::Machine;
use ripplet_scene::nodes::Catalog;

fn document(text: &str) -> Document {
    Document::new(Catalog::default(), "scene.toml".as_ref(), text)
}

#[test]
fn scaling_by_two_doubles_every_form_of_shape() {
    let shapes = [
        "{ box = [1, 2, 3] }",
        "{ sphere = 1 }",
        "{ capsule = { radius = 1, length = 2 } }",
        "{ hull = 'ball', scale = 3 }",
        "{ compound = [{ shape = 'ball', position = [2, 0, 0] }, { shape.box = [1, 1, 1] }] }",
        "'ball'",
    ];
    for shape in shapes {
        let mut document = document(&format!("shape.ball.sphere = 0.5\nbody.it.shape = {shape}"));
        let size = |document: &Document| {
            let frame =
                document.scene().as_ref().unwrap().compile(Machine::default()).unwrap().frame().unwrap();
            frame.bodies[0].shape.aabb(&frame.bodies[0].poses[0]).size()
        };
        let (before, placement) =
            (size(&document), Placement::of(&document, &NodeRef::new("body", "it")).remove(0));
        document.edit(|root| placement.apply(root, Change::Scaled(Vec3::splat(2.0))));
        assert!((size(&document) - before * 2.0).length() < 1e-4, "{}", document.text());
        // Whatever cannot be stretched is scaled evenly, so the scene stays sound.
        document.edit(|root| placement.apply(root, Change::Scaled(vec3(1.5, 1.0, 1.0))));
        assert!((size(&document).x - before.x * 3.0).abs() < 0.03, "{}", document.text());
    }
}

#[test]
fn the_handles_of_a_carried_node_work_in_the_world() {
    let mut document = document(
        "body.b = { shape.sphere = 1, position = [1, 0, 0], rotation = { axis = [0, 0, 1], degrees = 90 } }
        drain.d = { shape.sphere = 1, body = 'b', position = [2, 0, 0] }",
    );
    let drain = |document: &Document| Placement::of(document, &NodeRef::new("drain", "d")).remove(0);
    for change in [
        Change::Moved(vec3(0.5, 0.0, 0.0), 1e-3),
        Change::Turned(Quat::from_axis_angle(Vec3::X, 90f32.to_radians())),
    ] {
        let placement = drain(&document);
        document.edit(|root| placement.apply(root, change));
    }
    let pose = drain(&document).pose();
    assert!(
        (pose.position - vec3(1.5, 2.0, 0.0)).length() < 1e-5
            && (pose.rotation.rotate(Vec3::X) - Vec3::Z).length() < 1e-3
    );
}

#[test]
fn a_pick_passes_through_a_tank_and_its_water_to_what_floats_there() {
    let document = document(
        "body.ground = { motion = 'fixed', shape.plane = [0, 1, 0] }
        body.tank = { motion = 'fixed', shape = { box = [1, 1, 1], hollow = true }, position = [0, 0.6, 0] }
        body.ball = { shape.sphere = 0.1, position = [0, 0.25, 0] }
        fluid.water = { spacing = 0.1, fill = [{ shape.box = [0.6, 0.4, 0.6], position = [0, 0.3, 0] }] }
        cloth.sheet = { grid.size = [1, 1], position = [3, 1, 0] }
        rope.line = { points = [[5, 1, -1], [5, 1, 1]] }
        character.hero.position = [7, 0, 0]
        vehicle.car.position = [12, 0, 0]",
    );
    let frame = document.scene().as_ref().unwrap().compile(Machine::default()).unwrap().frame().unwrap();
    let places = [0.0, 0.25, 0.45, 1.5, 3.01, 5.0, 7.01, 12.0];
    let picked = places.map(|x| {
        things::pick(&frame, &document, &Ray::new([x, 5.0, 0.02], -Vec3::Y), 1e-3).unwrap().node.name
    });
    assert_eq!(picked, ["ball", "water", "tank", "ground", "sheet", "line", "hero", "car"]);
}
