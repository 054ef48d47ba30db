//! glTF 2.0, as text or GLB: the triangles of a whole scene, at rest, or its model.

mod asset;
mod clips;
mod document;
mod materials;
mod model;
mod placement;
mod rig;

pub(crate) use model::model_of;

use super::{BAD_POINT, Beside, Soup, limits, polygon};
use crate::error::Result;
use asset::Asset;
use gltf::mesh::Mode;
use gltf::{Accessor, Mesh, Primitive, Semantic};
use ripplet::Vec3;
use std::collections::btree_map::{BTreeMap, Entry};

pub(super) fn read(name: &str, bytes: &[u8], beside: Beside<'_>) -> Result<Soup> {
    let asset = Asset::load(name, bytes, beside)?;
    let copies = placement::copies(&asset)?;

    // Copies cost a file almost nothing, so they are counted before any is made.
    let sizes: Vec<[usize; 2]> = asset.document.meshes().map(|mesh| size(&mesh)).collect();
    let total = |which: usize| sum(copies.iter().map(|(mesh, _)| sizes[mesh.index()][which]));
    limits::TRIANGLES.check(name, total(1))?;
    limits::VERTICES.check(name, total(0))?;

    let (mut whole, mut meshes) = (Soup::default(), BTreeMap::new());
    for (mesh, matrix) in &copies {
        let part = match meshes.entry(mesh.index()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(triangles(&asset, mesh)?),
        };
        let (first, mirrors) = (whole.vertices.len() as u32, matrix.mirrors());
        let wound = part.triangles.iter().map(|&[a, b, c]| if mirrors { [a, c, b] } else { [a, b, c] });
        whole.triangles.extend(wound.map(|corners| corners.map(|corner| first + corner)));
        whole.vertices.extend(part.vertices.iter().map(|&vertex| matrix.place(vertex)));
        if !whole.vertices[first as usize..].iter().all(|vertex| vertex.is_finite()) {
            return Err(asset.invalid(&format!("mesh {}: {BAD_POINT}", mesh.index())));
        }
    }
    Ok(whole)
}

fn sum(counts: impl Iterator<Item = usize>) -> usize {
    counts.fold(0, usize::saturating_add)
}

/// The primitives that are not points or lines, each with its positions.
fn surfaces<'a>(mesh: &Mesh<'a>) -> impl Iterator<Item = (Primitive<'a>, Accessor<'a>)> {
    (mesh.primitives())
        .filter(|primitive| {
            matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
        })
        .filter_map(|primitive| primitive.get(&Semantic::Positions).map(|positions| (primitive, positions)))
}

/// The vertices and the triangles that the file claims for a mesh.
fn size(mesh: &Mesh<'_>) -> [usize; 2] {
    let vertices: BTreeMap<usize, usize> =
        surfaces(mesh).map(|(_, positions)| (positions.index(), positions.count())).collect();
    let triangles = surfaces(mesh).map(|(primitive, positions)| {
        let corners = primitive.indices().unwrap_or(positions).count();
        if primitive.mode() == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
    });
    [sum(vertices.into_values()), sum(triangles)]
}

fn triangles(asset: &Asset, mesh: &Mesh<'_>) -> Result<Soup> {
    // Primitives that differ only in their material often share their positions.
    let (mut soup, mut starts) = (Soup::default(), BTreeMap::new());
    for (primitive, positions) in surfaces(mesh) {
        if let Entry::Vacant(start) = starts.entry(positions.index()) {
            start.insert(soup.vertices.len() as u32);
            soup.vertices
                .extend(asset.read(&positions, |point: [f64; 3]| Vec3::from(point.map(|x| x as f32)))?);
        }
        let (first, own) = (starts[&positions.index()], faces(asset, mesh, &primitive, &positions)?);
        soup.triangles.extend(own.into_iter().map(|triangle| triangle.map(|corner| first + corner)));
    }
    Ok(soup)
}

fn faces(
    asset: &Asset,
    mesh: &Mesh<'_>,
    primitive: &Primitive<'_>,
    positions: &Accessor<'_>,
) -> Result<Vec<[u32; 3]>> {
    let count = positions.count() as u32;
    let corners = match primitive.indices() {
        Some(indices) => asset.read(&indices, |[index]| index as u32)?,
        None => (0..count).collect(),
    };
    if let Some(corner) = corners.iter().find(|&&corner| corner >= count) {
        return Err(asset.invalid(&format!("mesh {} has vertex {corner}, of only {count}", mesh.index())));
    }
    Ok(match primitive.mode() {
        Mode::TriangleStrip => polygon::strip(&corners).collect(),
        Mode::TriangleFan => polygon::fan(&corners).collect(),
        _ => corners.as_chunks::<3>().0.to_vec(),
    })
}
