//! Stanford PLY. It is read here so that it streams past colours and normals, whatever faults they have,
//! and holds no more than the mesh in memory.

mod body;
mod header;

use super::faces::Faces;
use super::{BAD_POINT, EXPORT_AGAIN, Soup, TextFile, limits, polygon, text};
use crate::error::{Place, Result};
use body::{Body, whole};
use header::{Element, Encoding, Header};
use ripplet::Vec3;

/// The vertices keep the file's order, so that a scene can name them by number.
pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Soup> {
    // No end is found in UTF-16, which is decoded whole.
    let start = header::length(bytes).unwrap_or(bytes.len());
    let header = Header::read(TextFile { name, text: &text::decode(&bytes[..start]) })?;
    if header.encoding != Encoding::Text {
        return read_elements(name, &header.elements, Body::binary(name, header.encoding, bytes, start));
    }
    let text = &text::decode(bytes);
    let start = header::length(text.as_bytes()).unwrap_or(text.len());
    read_elements(name, &header.elements, Body::text(TextFile { name, text }, start))
}

fn read_elements(name: &str, elements: &[Element], mut body: Body<'_>) -> Result<Soup> {
    let claimed = |kind: &str| {
        let of_kind = elements.iter().filter(|element| element.name == kind);
        of_kind.fold(0, |sum: usize, element| sum.saturating_add(element.count))
    };
    let total = claimed("vertex");
    limits::VERTICES.check(name, total)?;
    limits::TRIANGLES.check(name, claimed("face"))?;
    let (mut vertices, mut faces) = (Vec::new(), Faces::default());
    for element in elements.iter().filter(|element| element.count > 0) {
        body.check_room(element)?;
        match element.name.as_str() {
            "vertex" => read_vertices(name, element, &mut body, &mut vertices)?,
            "face" | "tristrips" => read_faces(name, element, &mut body, total, &mut faces)?,
            _ if element.properties.is_empty() => {}
            _ => {
                (0..element.count).flat_map(|_| &element.properties).try_for_each(|other| body.skip(other))?
            }
        }
    }
    body.finish()?;
    Ok(faces.cut(vertices))
}

/// The number of the first property that has one of the `names`.
fn column(file: &str, element: &Element, names: &[&str], is_list: bool) -> Result<usize> {
    let mut properties = element.properties.iter();
    let found =
        properties.position(|own| names.contains(&own.name.as_str()) && own.length.is_some() == is_list);
    let cause = || format!("`element {}` has no property `{}`", element.name, names[0]);
    found.ok_or_else(|| Place::whole(file).error(cause(), EXPORT_AGAIN))
}

fn read_vertices(name: &str, element: &Element, body: &mut Body<'_>, vertices: &mut Vec<Vec3>) -> Result<()> {
    let axis = |axis| column(name, element, &[axis], false);
    let columns = [axis("x")?, axis("y")?, axis("z")?];
    for _ in 0..element.count {
        let mut point = [0.0; 3];
        for (column, property) in element.properties.iter().enumerate() {
            match columns.iter().position(|&wanted| wanted == column) {
                Some(axis) => point[axis] = body.number(property.scalar)? as f32,
                None => body.skip(property)?,
            }
        }
        if !Vec3::from(point).is_finite() {
            return Err(body.error(BAD_POINT, EXPORT_AGAIN));
        }
        vertices.push(point.into());
    }
    Ok(())
}

fn read_faces(
    name: &str,
    element: &Element,
    body: &mut Body<'_>,
    total: usize,
    faces: &mut Faces,
) -> Result<()> {
    let wanted = column(name, element, &["vertex_indices", "vertex_index"], true)?;
    let (is_strip, mut corners) = (element.name == "tristrips", Vec::new());
    let mut flush = |corners: &mut Vec<u32>| {
        let pushed = match is_strip {
            true => polygon::strip(corners).try_for_each(|triangle| faces.push(name, &triangle)),
            false => faces.push(name, corners),
        };
        corners.clear();
        pushed
    };
    for (column, property) in (0..element.count).flat_map(|_| element.properties.iter().enumerate()) {
        if column != wanted {
            body.skip(property)?;
            continue;
        }
        for _ in 0..body.length(property)? {
            let number = body.number(property.scalar)?;
            match whole(number).filter(|&index| index < total) {
                Some(index) => corners.push(index as u32),
                None if is_strip && number == -1.0 => flush(&mut corners)?,
                None => {
                    let help = format!("the file has {total} vertices, numbered from 0");
                    return Err(
                        body.error(&format!("a face has vertex {number}, which does not exist"), &help)
                    );
                }
            }
        }
        flush(&mut corners)?;
    }
    Ok(())
}
