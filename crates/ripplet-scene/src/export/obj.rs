//! Wavefront OBJ: every surface of a frame in one file.

use super::cast::{Actor, Kind};
use super::mesh::{Mesh, Patches};
use super::{Exporter, names};
use crate::Frame;
use ripplet::Vec3;
use std::io::{self, Write};

pub(super) const STEM: &str = "frame";
pub(super) const EXTENSION: &str = "obj";
pub(super) const MATERIALS: &str = "materials.mtl";

/// OBJ counts vertices and normals through the whole file, from one.
struct Objects<W> {
    file: W,
    next_vertex: u64,
    next_normal: u64,
}

fn surfaces(exporter: &Exporter) -> impl Iterator<Item = &Actor> {
    exporter.cast.actors.iter().filter(|actor| actor.kind != Kind::Particles)
}

pub(super) fn write_frame(exporter: &Exporter, number: u64, frame: &Frame) -> io::Result<()> {
    exporter.write(&names::numbered(STEM, number, EXTENSION), |file| {
        writeln!(file, "# {}\nmtllib {MATERIALS}", exporter.caption(number))?;
        let mut objects = Objects { file, next_vertex: 1, next_normal: 1 };
        for actor in surfaces(exporter) {
            writeln!(objects.file, "o {0}\nusemtl {0}\ns 1", actor.identifier)?;
            if let Some(rigid) = &actor.rigid {
                let patches = Patches::new(&rigid.shape, &actor.creases);
                for placement in actor.placements(frame) {
                    objects.add(actor, &rigid.shape.placed(placement).turned(exporter.up), &patches)?;
                }
            } else {
                let mesh = exporter.cast.mesh(actor, frame, exporter.up);
                objects.add(actor, &mesh, &Patches::new(&mesh, &actor.creases))?;
            }
        }
        Ok(())
    })
}

impl<W: Write> Objects<W> {
    fn add(&mut self, actor: &Actor, mesh: &Mesh, patches: &Patches) -> io::Result<()> {
        let normals = patches.normals(mesh, &actor.creases);
        for Vec3 { x, y, z } in &mesh.positions {
            writeln!(self.file, "v {x:?} {y:?} {z:?}")?;
        }
        for Vec3 { x, y, z } in &normals {
            writeln!(self.file, "vn {x:.4} {y:.4} {z:.4}")?;
        }
        for (vertices, normals) in mesh.triangles.iter().zip(&patches.triangles) {
            let [a, b, c] = vertices.map(|vertex| self.next_vertex + u64::from(vertex));
            let [at_a, at_b, at_c] = normals.map(|normal| self.next_normal + u64::from(normal));
            writeln!(self.file, "f {a}//{at_a} {b}//{at_b} {c}//{at_c}")?;
        }
        self.next_vertex += mesh.positions.len() as u64;
        self.next_normal += normals.len() as u64;
        Ok(())
    }
}

pub(super) fn write_materials(exporter: &Exporter) -> io::Result<()> {
    exporter.write(MATERIALS, |file| {
        surfaces(exporter).try_for_each(|actor| {
            let (Vec3 { x, y, z }, gloss) = (actor.linear_color(), 1.0 - actor.roughness());
            writeln!(file, "newmtl {}\nKd {x:.4} {y:.4} {z:.4}\nKs 0.5 0.5 0.5", actor.identifier)?;
            writeln!(file, "Ns {:.0}\nd {}\nillum 2\n", 1000.0 * gloss * gloss, actor.opacity)
        })
    })
}
