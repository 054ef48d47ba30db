//! Merges a hull's coplanar triangles into polygons.

use crate::Vec3;
use crate::double::Double;
use crate::mesh::sides;
use crate::polytope::{Edge, Face, Polytope};
use std::collections::BTreeMap;

/// The polyhedron of a closed convex surface. Each face grows from the largest triangle that is
/// left, over the neighbours within `tolerance` of its plane.
pub(super) fn merge(vertices: &[Vec3], triangles: &[[u32; 3]], tolerance: f32) -> Polytope {
    let at = |vertex: u32| vertices[vertex as usize];
    let owners = triangles.iter().enumerate();
    let owner: BTreeMap<[u32; 2], usize> =
        owners.flat_map(|(index, &corners)| sides(corners).map(|side| (side, index))).collect();
    let areas: Vec<Double> = triangles.iter().map(|corners| Double::area_vector(corners.map(at))).collect();
    let mut by_area: Vec<usize> = (0..triangles.len()).collect();
    by_area.sort_by(|&a, &b| areas[b].length().total_cmp(&areas[a].length()));

    let center = vertices.iter().fold(Double::default(), |sum, &vertex| sum + vertex.into());
    let center = (center * (1.0 / vertices.len() as f64)).rounded();
    let mut hull = Polytope { vertices: vertices.to_vec(), center, ..Polytope::default() };
    let mut face_of = vec![None; triangles.len()];
    for seed in by_area {
        if face_of[seed].is_some() {
            continue;
        }
        let (normal, origin) = (areas[seed].direction(), at(triangles[seed][0]));
        let is_level = |&vertex: &u32| normal.dot(at(vertex) - origin).abs() <= tolerance;
        face_of[seed] = Some(hull.faces.len() as u32);
        let (mut pending, mut members) = (vec![seed], Vec::new());
        while let Some(triangle) = pending.pop() {
            members.extend(triangles[triangle]);
            for [from, to] in sides(triangles[triangle]) {
                let next = owner[&[to, from]];
                if face_of[next].is_none() && triangles[next].iter().all(is_level) {
                    face_of[next] = face_of[seed];
                    pending.push(next);
                }
            }
        }
        let first = hull.loops.len();
        hull.loops.extend(outline(vertices, members, normal, tolerance));
        hull.faces.push(Face { normal, offset: normal.dot(origin), corners: first..hull.loops.len() });
    }
    for (&ends @ [from, to], &triangle) in &owner {
        if let (Some(left), Some(right)) = (face_of[triangle], face_of[owner[&[to, from]]])
            && left < right
        {
            let along = (at(to) - at(from)).normalize_or_zero();
            let normal = |face: u32| hull.faces[face as usize].normal;
            let wings = [normal(left).cross(along), along.cross(normal(right))];
            hull.edges.push(Edge { ends, faces: [left, right], wings });
        }
    }
    hull
}

/// The corners of the convex polygon around coplanar vertices, by Andrew's monotone chain.
pub(crate) fn outline(vertices: &[Vec3], mut members: Vec<u32>, normal: Vec3, tolerance: f32) -> Vec<u32> {
    let at = |vertex: u32| Double::from(vertices[vertex as usize]);
    let right = Double::from(normal.perpendicular());
    let up = Double::from(normal).cross(right);
    // Adding zero makes the two zeros sort as one.
    let order = |axis: Double, a: u32, b: u32| (axis.dot(at(a)) + 0.0).total_cmp(&(axis.dot(at(b)) + 0.0));
    members.sort_by(|&a, &b| order(right, a, b).then(order(up, a, b)).then(a.cmp(&b)));
    members.dedup();
    let turn = |a: u32, b: u32, c: u32| (at(b) - at(a)).cross(at(c) - at(a)).dot(normal.into());
    let mut corners: Vec<u32> = Vec::new();
    for _ in 0..2 {
        let first = corners.len();
        for &next in &members {
            while matches!(corners[first..], [.., a, b] if turn(a, b, next) <= 0.0) {
                corners.pop();
            }
            corners.push(next);
        }
        corners.pop();
        members.reverse();
    }
    for index in (0..corners.len()).rev() {
        let count = corners.len();
        let [a, b, c] = [count - 1, 0, 1].map(|step| corners[(index + step) % count]);
        let is_between = (at(b) - at(a)).dot(at(c) - at(b)) > 0.0;
        if count > 3 && is_between && turn(a, b, c) <= f64::from(tolerance) * (at(c) - at(a)).length() {
            corners.remove(index);
        }
    }
    corners
}
