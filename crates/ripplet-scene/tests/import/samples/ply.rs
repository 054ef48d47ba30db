//! PLY files of the bracket.

use super::{Mesh, Sample, as_editors_save};

pub struct Layout {
    /// The types of a coordinate, of a face's length and of a corner.
    types: [&'static str; 3],
    /// Colours, texture coordinates and edges, before and after what is wanted.
    has_extras: bool,
    has_strips: bool,
}

pub const USUAL: Layout = Layout { types: ["float", "uchar", "int"], has_extras: false, has_strips: false };

pub fn write(mesh: &Mesh, format: &str, layout: &Layout) -> Vec<u8> {
    let [real, length, index] = layout.types;
    let extra = |text| if layout.has_extras { text } else { "" };
    let mut rows: Vec<Vec<(&str, f64)>> = Vec::new();
    let extras = |values: &[(&'static str, f64)]| if layout.has_extras { values.to_vec() } else { vec![] };
    for vertex in &mesh.vertices {
        // As the first byte of a binary body, 10 looks like a line end.
        rows.push([extras(&[("uchar", 10.0)]), vertex.map(|x| (real, x.into())).into()].concat());
    }
    let mut lists: Vec<Vec<f64>> =
        mesh.faces.iter().map(|face| face.iter().map(|&corner| corner.into()).collect()).collect();
    if layout.has_strips {
        // The six sides are one strip.
        let sides = (0..=6).flat_map(|i| [i % 6 + 6, i % 6].map(f64::from)).collect();
        lists = vec![[&[sides], &lists[12..]].concat().join(&-1.0)];
    }
    for list in &lists {
        let corners = list.iter().map(|&corner| (index, corner)).collect();
        let texture = extras(&[("uchar", 2.0), ("float", f64::NAN), ("float", 0.5)]);
        rows.push([vec![(length, list.len() as f64)], corners, texture].concat());
    }
    rows.push(extras(&[("short", 0.0), ("short", 1.0)]));
    let header = [
        &format!("ply\nformat {format} 1.0\ncomment 支架\nelement vertex {}\n", mesh.vertices.len()),
        extra("property uchar red\n"),
        &format!("property {real} x\nproperty {real} y\nproperty {real} z\n"),
        &format!("element {} {}\n", if layout.has_strips { "tristrips" } else { "face" }, lists.len()),
        &format!("property list {length} {index} vertex_indices\n"),
        extra("property list uchar float texcoord\nelement edge 1\nproperty short a\nproperty short b\n"),
        "end_header\n",
    ];
    header.concat().bytes().chain(rows.iter().flat_map(|row| encode(row, format))).collect()
}

fn encode(row: &[(&str, f64)], format: &str) -> Vec<u8> {
    if format == "ascii" {
        return (row.iter().map(|(_, value)| value.to_string()).collect::<Vec<_>>().join(" ") + "\n").into();
    }
    let values = row.iter().map(|&(ty, value)| {
        let mut bytes = match ty {
            "uchar" => vec![value as u8],
            "short" => (value as i16).to_le_bytes().into(),
            "int" | "uint32" => (value as i32).to_le_bytes().into(),
            "float" => (value as f32).to_le_bytes().into(),
            _ => value.to_le_bytes().into(),
        };
        if format == "binary_big_endian" {
            bytes.reverse();
        }
        bytes
    });
    values.flatten().collect()
}

pub fn samples() -> Vec<Sample> {
    let layouts = [
        ("n-gons", Mesh::bracket(), USUAL),
        ("doubles", Mesh::bracket(), Layout { types: ["double", "int", "uint32"], ..USUAL }),
        ("shorts", Mesh::bracket(), Layout { types: ["short"; 3], ..USUAL }),
        ("extras", Mesh::bracket(), Layout { has_extras: true, ..USUAL }),
        ("strips", Mesh::triangles(), Layout { has_strips: true, ..USUAL }),
    ];
    let files = ["ascii", "binary_little_endian", "binary_big_endian"].into_iter().flat_map(|format| {
        (layouts.iter())
            .map(move |(name, mesh, layout)| (format!("{format}-{name}.ply"), write(mesh, format, layout)))
    });
    let text = String::from_utf8(write(&Mesh::bracket(), "ascii", &USUAL)).unwrap();
    files.chain(as_editors_save("text.ply", &text)).collect()
}
