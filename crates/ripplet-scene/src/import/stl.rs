//! STL, ASCII and binary. It is read here because `stl_io` gives no line in its errors, drops every
//! solid after the first, and takes a binary header that starts with "solid" for text.

use super::{BAD_POINT, COPY_AGAIN, EXPORT_AGAIN, Soup, TextFile, limits, text};
use crate::error::{Place, Result};
use ripplet::Vec3;

const HEADER_BYTES: usize = 80;
const FACET_BYTES: usize = 50;

pub(super) fn read(name: &str, bytes: &[u8]) -> Result<Soup> {
    let vertices = match binary_facets(bytes) {
        Some((facets, word)) => {
            limits::TRIANGLES.check(name, facets.len())?;
            facets.iter().flat_map(|facet| binary_corners(facet, word)).collect()
        }
        None => ascii_corners(TextFile { name, text: &text::decode(bytes) })?,
    };
    if let Some(vertex) = vertices.iter().position(|vertex| !vertex.is_finite()) {
        return Err(
            Place::whole(name).error(format!("triangle {}: {BAD_POINT}", vertex / 3 + 1), EXPORT_AGAIN)
        );
    }
    let triangles = (0..vertices.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    Ok(Soup { vertices, triangles })
}

type ByteOrder = fn([u8; 4]) -> u32;

/// `None` unless the file is as long as its count says, in one byte order. Text, read as a count, asks for
/// hundreds of megabytes.
fn binary_facets(bytes: &[u8]) -> Option<(&[[u8; FACET_BYTES]], ByteOrder)> {
    let (count, body) = bytes.get(HEADER_BYTES..)?.split_first_chunk()?;
    let (facets, remainder) = body.as_chunks();
    [u32::from_le_bytes as ByteOrder, u32::from_be_bytes].into_iter().find_map(|word| {
        // A writer that streams may never come back to fill in the count.
        let count =
            if word(*count) == 0 && remainder.is_empty() { facets.len() } else { word(*count) as usize };
        let (counted, surplus) = facets.split_at_checked(count)?;
        text::is_padding(surplus.as_flattened()).then_some((counted, word))
    })
}

fn binary_corners(facet: &[u8; FACET_BYTES], word: ByteOrder) -> [Vec3; 3] {
    let floats = facet.as_chunks().0;
    // The normal comes first.
    [3, 6, 9].map(|start| [0, 1, 2].map(|axis| f32::from_bits(word(floats[start + axis]))).into())
}

fn ascii_corners(file: TextFile<'_>) -> Result<Vec<Vec3>> {
    let (mut corners, mut in_whole_facets, mut inside_solid) = (Vec::new(), 0, false);
    for (offset, line) in text::lines(file.text.trim_end_matches('\0')) {
        let mut words = line.split_whitespace();
        match words.next().map(str::to_ascii_lowercase).as_deref() {
            Some("vertex") => corners.push(file.point(offset, words)?),
            Some("endfacet") if corners.len() == in_whole_facets + 3 => {
                in_whole_facets += 3;
                limits::TRIANGLES.check(file.name, in_whole_facets / 3)?;
            }
            Some("endfacet") => {
                return Err(file.error(offset, "a facet needs exactly three vertices", EXPORT_AGAIN));
            }
            Some("solid") => inside_solid = true,
            Some("endsolid") => inside_solid = false,
            _ => {}
        }
    }
    if corners.is_empty() && file.text.contains('\0') {
        let cause = "the length of this binary STL does not match its count of triangles";
        return Err(Place::whole(file.name).error(cause, COPY_AGAIN));
    }
    if inside_solid || corners.len() != in_whole_facets {
        return Err(file.error(file.text.trim_end().len(), "the file ends before `endsolid`", COPY_AGAIN));
    }
    Ok(corners)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [0.0, -2.0, 0.0]];
    const ASCII: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1.5 0 0\nvertex 0 -2e0 0\n\
                         endloop\nendfacet\nendsolid a\n";

    fn binary() -> Vec<u8> {
        let floats = [[0.0; 3]].into_iter().chain(CORNERS).flatten().flat_map(f32::to_le_bytes);
        format!("{:80}", "solid part").bytes().chain(1u32.to_le_bytes()).chain(floats).chain([0, 0]).collect()
    }

    #[test]
    fn both_encodings_give_the_same_triangle() {
        for bytes in [binary(), ASCII.into(), ASCII.to_uppercase().replace('\n', "\r\n").into()] {
            assert_eq!(read("a.stl", &bytes).unwrap().vertices, CORNERS.map(Vec3::from));
        }
    }

    #[test]
    fn every_solid_of_a_file_is_read() {
        assert_eq!(read("a.stl", ASCII.repeat(2).as_bytes()).unwrap().triangles, [[0, 1, 2], [3, 4, 5]]);
    }

    #[test]
    fn damaged_files_are_refused() {
        let message = |bytes: &[u8]| read("a.stl", bytes).unwrap_err().to_string();
        assert!(message(&binary()[..120]).contains("cut short"));
        assert!(message(ASCII.replace("endsolid", "").as_bytes()).contains("ends before"));
        assert!(message(ASCII.replace("1.5", "1,5").as_bytes()).starts_with("a.stl:5: "));
    }
}
