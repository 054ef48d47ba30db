//! Binary PLY: a file for each actor and frame.

use super::cast::Kind;
use super::mesh::Mesh;
use super::{Exporter, names};
use crate::Frame;
use std::io::{self, Write};

pub(super) const EXTENSION: &str = "ply";

pub(super) fn write_frame(exporter: &Exporter, number: u64, frame: &Frame) -> io::Result<()> {
    exporter.actors_in(number).try_for_each(|actor| {
        let mesh = exporter.cast.mesh(actor, frame, exporter.up);
        exporter.write(&names::numbered(&actor.identifier, number, EXTENSION), |file| {
            writeln!(file, "ply\nformat binary_little_endian 1.0\ncomment {}", exporter.caption(number))?;
            header(file, &mesh, actor.kind)?;
            elements(file, &mesh)
        })
    })
}

fn header(file: &mut impl Write, mesh: &Mesh, kind: Kind) -> io::Result<()> {
    writeln!(file, "element vertex {}", mesh.positions.len())?;
    for name in ["x", "y", "z", "vx", "vy", "vz"].into_iter().chain(mesh.fields.iter().map(|(name, _)| *name))
    {
        writeln!(file, "property float {name}")?;
    }
    if mesh.ids.is_some() {
        writeln!(file, "property uint id")?;
    }
    if kind != Kind::Particles {
        writeln!(file, "element face {}\nproperty list uchar int vertex_indices", mesh.triangles.len())?;
    }
    writeln!(file, "end_header")
}

fn elements(file: &mut impl Write, mesh: &Mesh) -> io::Result<()> {
    for (point, (position, velocity)) in mesh.positions.iter().zip(&mesh.velocities).enumerate() {
        let fields = mesh.fields.iter().map(|(_, values)| values[point]);
        for value in position.to_array().into_iter().chain(velocity.to_array()).chain(fields) {
            file.write_all(&value.to_le_bytes())?;
        }
        if let Some(ids) = &mesh.ids {
            // PLY has no wider integer.
            file.write_all(&(ids[point] as u32).to_le_bytes())?;
        }
    }
    mesh.triangles.iter().try_for_each(|triangle| {
        file.write_all(&[3])?;
        file.write_all(triangle.map(u32::to_le_bytes).as_flattened())
    })
}
