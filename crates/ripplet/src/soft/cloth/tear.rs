//! Tearing. An edge that carries more than the cloth's strength splits one of its vertices in two, by the plane
//! across the edge. The triangles stay, so no cloth is lost.

use super::Sheet;
use crate::Vec3;
use crate::soft::Deformable;
use crate::soft::model::Model;
use std::sync::Arc;

/// Returns how many vertices it split.
pub(in crate::soft) fn tear(cloth: &mut Deformable) -> usize {
    let Model::Cloth(sheet) = &cloth.model else { return 0 };
    let strength = sheet.description.material.strength;
    if strength == f32::INFINITY {
        return 0;
    }
    let mut overloaded: Vec<_> =
        sheet.fabric.edges.line_loads(&sheet.tensions).filter(|edge| edge.1 > strength).collect();
    if overloaded.is_empty() {
        return 0;
    }
    overloaded.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));

    let old = &*cloth.structure;
    let (mut triangles, mut fans) = (old.triangles.clone(), vec![Vec::new(); old.rest.len()]);
    for (triangle, corners) in triangles.iter().enumerate() {
        corners.iter().for_each(|&vertex| fans[vertex as usize].push(triangle));
    }
    // A split relieves the edges round it, so those wait for the next step.
    let (mut is_relieved, mut parents) = (vec![false; old.rest.len()], Vec::new());
    for ([a, b], _) in overloaded {
        for [vertex, toward] in [[a, b], [b, a]].map(|ends| ends.map(|end| end as usize)) {
            let is_beyond = |&&triangle: &&usize| {
                let offsets =
                    old.triangles[triangle].map(|corner| old.rest[corner as usize] - old.rest[vertex]);
                offsets.into_iter().sum::<Vec3>().dot(old.rest[toward] - old.rest[vertex]) > 0.0
            };
            let (fan, beyond) = (&fans[vertex], fans[vertex].iter().filter(is_beyond));
            if is_relieved[vertex] || is_relieved[toward] || !(1..fan.len()).contains(&beyond.clone().count())
            {
                continue;
            }
            for &triangle in beyond {
                let corners = triangles[triangle].iter_mut().filter(|corner| **corner as usize == vertex);
                corners.for_each(|corner| *corner = (old.rest.len() + parents.len()) as u32);
            }
            fan.iter()
                .flat_map(|&triangle| old.triangles[triangle])
                .for_each(|near| is_relieved[near as usize] = true);
            parents.push(vertex as u32);
        }
    }
    if !parents.is_empty() {
        split(cloth, &parents, triangles);
    }
    parents.len()
}

/// Adds a copy of each of the `parents`, and takes the `triangles` that use the copies.
pub(super) fn split(cloth: &mut Deformable, parents: &[u32], triangles: Vec<[u32; 3]>) {
    let (Model::Cloth(sheet), old) = (&cloth.model, &*cloth.structure) else { return };
    let mut origins = old.origins.clone();
    let (mut rest, mut pinned) =
        (old.rest.clone(), old.inverse_masses.iter().map(|&w| w == 0.0).collect::<Vec<_>>());
    for parent in parents.iter().map(|&parent| parent as usize) {
        origins.push(origins[parent]);
        pinned.push(pinned[parent]);
        for list in [&mut rest, &mut cloth.positions, &mut cloth.velocities, &mut cloth.remainders] {
            list.push(list[parent]);
        }
    }
    let mut structure = sheet.description.structure(rest, triangles, &pinned);
    (structure.origins, structure.skin, structure.radius) = (origins, old.skin.clone(), old.radius);
    // A balloon bursts.
    cloth.model = Model::Cloth(Sheet {
        gathering: sheet.gathering,
        ..Sheet::new(Arc::clone(&sheet.description), &structure, None)
    });
    cloth.structure = Arc::new(structure);
}
