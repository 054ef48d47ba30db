//! Two layers of ragdolls that fall on a rolling mesh.

use crate::rotation::{IDENTITY, Rotation, about, product, rotate};
use crate::{Body, Joint, JointKind, Rigid, Scene, Shape};
use fastrand::Rng;
use std::f32::consts::PI;

/// Along a side of the mesh, for each doll of a row.
const CELLS_A_DOLL: f32 = 6.4;
const CELL: f32 = 0.5;
const SOCKET: JointKind = JointKind::ConeTwist { cone: 45f32.to_radians(), twist: 30f32.to_radians() };
const BEND: JointKind = JointKind::Hinge { lower: 0.0, upper: 140f32.to_radians() };

/// The surface that the mesh's vertices lie on.
pub fn ground_height(x: f32, z: f32) -> f32 {
    0.5 * (0.7 * x).sin() * (0.7 * z).cos()
}

fn ground(side: u32) -> Shape {
    let cells = |count: u32| (0..count).flat_map(move |row| (0..count).map(move |column| [column, row]));
    let vertices = cells(side + 1).map(|cell| {
        let [x, z] = cell.map(|index| CELL * (index as f32 - 0.5 * side as f32));
        [x, ground_height(x, z), z]
    });
    let triangles = cells(side).flat_map(|[column, row]| {
        let [near, far] = [row, row + 1].map(|row| row * (side + 1) + column);
        [[near, far, near + 1], [near + 1, far, far + 1]]
    });
    Shape::Mesh { vertices: vertices.collect(), triangles: triangles.collect() }
}

/// One doll, with its soles at the origin and its arms out, facing +z. Joined parts overlap by 30 mm.
fn doll() -> Rigid {
    let mut doll = Rigid::new(Vec::new(), Vec::new());
    let mut part = |[x, y]: [f32; 2], rotation: Rotation, radius: f32, length: f32, mass: f32| {
        let density = mass / (PI * radius * radius * (length + 4.0 / 3.0 * radius));
        doll.bodies.push(Body { rotation, density, ..Body::dynamic(doll.shapes.len(), [x, y, 0.0]) });
        doll.shapes.push(Shape::Capsule { radius, length });
        doll.bodies.len() - 1
    };
    let mut join = |bodies, [x, y]: [f32; 2], frame, kind| {
        doll.joints.push(Joint { bodies, anchor: [x, y, 0.0], frame, kind })
    };
    let quarter = about(2, 90.0);
    let pelvis = part([0.0, 0.98], quarter, 0.11, 0.18, 10.0);
    let chest = part([0.0, 1.29], IDENTITY, 0.15, 0.16, 28.0);
    let head = part([0.0, 1.63], IDENTITY, 0.1, 0.08, 5.0);
    join([pelvis, chest], [0.0, 1.075], quarter, SOCKET);
    join([chest, head], [0.0, 1.505], quarter, SOCKET);
    for side in [-1.0, 1.0] {
        let upper_arm = part([side * 0.285, 1.37], quarter, 0.045, 0.24, 2.0);
        let forearm = part([side * 0.6, 1.37], quarter, 0.04, 0.28, 1.5);
        let thigh = part([side * 0.09, 0.68], IDENTITY, 0.07, 0.3, 7.0);
        let shin = part([side * 0.09, 0.245], IDENTITY, 0.05, 0.39, 3.0);
        join([chest, upper_arm], [side * 0.135, 1.37], IDENTITY, SOCKET);
        join([upper_arm, forearm], [side * 0.435, 1.37], about(2, -side * 90.0), BEND);
        join([pelvis, thigh], [side * 0.09, 0.885], quarter, SOCKET);
        join([thigh, shin], [side * 0.09, 0.475], IDENTITY, BEND);
    }
    doll
}

/// Each layer has `side` × `side` dolls.
pub fn ragdolls(side: u16) -> Scene {
    let (doll, mut rng) = (doll(), Rng::with_seed(3));
    let floor = Body::fixed(doll.shapes.len(), [0.0; 3]);
    let mut all = Rigid::new(
        doll.shapes.into_iter().chain([ground((CELLS_A_DOLL * f32::from(side)).round() as u32)]).collect(),
        vec![floor],
    );
    for index in 0..2 * side * side {
        let [x, z] = [index % side, index / side % side]
            .map(|place| 3.0 * (f32::from(place) - 0.5 * f32::from(side - 1)));
        let (soles, facing) =
            ([x, if index < side * side { 2.0 } else { 4.2 }, z], about(1, 360.0 * rng.f32()));
        let place = |point| [0, 1, 2].map(|axis| soles[axis] + rotate(facing, point)[axis]);
        let first = all.bodies.len();
        all.bodies.extend(doll.bodies.iter().map(|part| Body {
            position: place(part.position),
            rotation: product(facing, part.rotation),
            ..*part
        }));
        all.joints.extend(doll.joints.iter().map(|joint| Joint {
            bodies: joint.bodies.map(|end| first + end),
            anchor: place(joint.anchor),
            frame: product(facing, joint.frame),
            kind: joint.kind,
        }));
    }
    Scene::rigid("ragdolls", 300, all)
}
