//! VTK's XML formats: PolyData for each actor and frame, and a collection that ParaView plays.

use super::cast::Kind;
use super::mesh::{Mesh, float_bytes, index_bytes, vector_bytes};
use super::{Exporter, names};
use crate::Frame;
use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::{self, Write};

pub(super) const SERIES: &str = "scene.pvd";
pub(super) const EXTENSION: &str = "vtp";

pub(super) fn write_frame(exporter: &Exporter, number: u64, frame: &Frame) -> io::Result<()> {
    exporter.actors_in(number).try_for_each(|actor| {
        let mesh = exporter.cast.mesh(actor, frame, exporter.up);
        exporter.write(&names::numbered(&actor.identifier, number, EXTENSION), |file| {
            document(file, "PolyData", |file| piece(file, &mesh, actor.kind))
        })
    })
}

pub(super) fn write_series(exporter: &Exporter, frames: u64) -> io::Result<()> {
    exporter.write(SERIES, |file| {
        document(file, "Collection", |file| {
            for number in 0..frames {
                for (part, actor) in exporter.cast.actors.iter().enumerate() {
                    let (time, stem) = (exporter.time_of(number), &actor.identifier);
                    let name = names::xml_attribute(&format!("{}.{}", actor.kind.name(), actor.name));
                    let path = names::numbered(stem, if actor.is_fixed() { 0 } else { number }, EXTENSION);
                    writeln!(
                        file,
                        r#"<DataSet timestep="{time}" part="{part}" name={name} file="{path}"/>"#
                    )?;
                }
            }
            Ok(())
        })
    })
}

fn document<W: Write>(
    file: &mut W,
    kind: &str,
    body: impl FnOnce(&mut W) -> io::Result<()>,
) -> io::Result<()> {
    writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(
        file,
        r#"<VTKFile type="{kind}" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#
    )?;
    writeln!(file, "<{kind}>")?;
    body(file)?;
    writeln!(file, "</{kind}>\n</VTKFile>")
}

fn piece(file: &mut impl Write, mesh: &Mesh, kind: Kind) -> io::Result<()> {
    let points = mesh.positions.len();
    let (cells, corners, connectivity) = match kind {
        // A point that is in no cell is not drawn.
        Kind::Particles => ("Verts", 1, (0..points as u32).collect()),
        _ => ("Polys", 3, mesh.triangles.as_flattened().to_vec()),
    };
    let count = connectivity.len() as u32 / corners;
    writeln!(file, r#"<Piece NumberOfPoints="{points}" NumberOf{cells}="{count}">"#)?;

    let is_smooth = matches!(kind, Kind::Cloth | Kind::Rope | Kind::LiquidSurface);
    writeln!(
        file,
        r#"<PointData Vectors="velocity"{}>"#,
        if is_smooth { r#" Normals="normal""# } else { "" }
    )?;
    array(file, "velocity", "Float32", 3, &vector_bytes(&mesh.velocities))?;
    if is_smooth {
        array(file, "normal", "Float32", 3, &vector_bytes(&mesh.vertex_normals()))?;
    }
    if let Some(ids) = &mesh.ids {
        array(file, "id", "Int64", 1, &ids.iter().flat_map(|id| id.to_le_bytes()).collect::<Vec<_>>())?;
    }
    for (name, values) in &mesh.fields {
        array(file, name, "Float32", 1, &float_bytes(values.iter().copied()))?;
    }
    writeln!(file, "</PointData>\n<Points>")?;
    array(file, "Points", "Float32", 3, &vector_bytes(&mesh.positions))?;
    writeln!(file, "</Points>\n<{cells}>")?;
    array(file, "connectivity", "Int32", 1, &index_bytes(connectivity))?;
    array(file, "offsets", "Int32", 1, &index_bytes((1..=count).map(|cell| cell * corners)))?;
    writeln!(file, "</{cells}>\n</Piece>")
}

/// Raw bytes would be smaller, but the file would no longer be XML.
fn array(file: &mut impl Write, name: &str, number: &str, components: u32, bytes: &[u8]) -> io::Result<()> {
    write!(
        file,
        r#"<DataArray Name="{name}" type="{number}" NumberOfComponents="{components}" format="binary">"#
    )?;
    let counted = [&(bytes.len() as u64).to_le_bytes(), bytes].concat();
    writeln!(file, "{}</DataArray>", BASE64_STANDARD.encode(counted))
}
