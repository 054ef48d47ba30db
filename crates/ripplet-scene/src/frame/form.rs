//! The surfaces of characters and of bodies that break.

use super::{Color, Form, Surface};
use ripplet::{CharacterId, Chunks, Error, FractureId, Shape, Vec3, World};
use std::collections::BTreeMap;

/// Of a character's radius. It is drawn within its body, so that it does not show through the cloth that lies on that.
const DRAWN_SHARE: f32 = 0.9;
const CLOTHES: Color = [240, 168, 60];

/// A form at rest, and what moves it.
pub(crate) struct FormLook {
    rest: Form,
    source: Source,
}

enum Source {
    /// Its vertices are those of a capsule with a metre between its ends.
    Character(CharacterId),
    /// The chunk of each vertex.
    Chunks(FractureId, Vec<u32>),
}

fn form(path: &str, color: Color, positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Form {
    let (kind, name) = path.split_once('.').unwrap_or_default();
    Form {
        kind: kind.into(),
        surface: Surface {
            name: name.into(),
            positions,
            triangles,
            color: Some(color),
            ..Surface::default()
        },
    }
}

impl FormLook {
    pub fn character(path: &str, color: Option<Color>, id: CharacterId, radius: f32) -> Result<Self, Error> {
        let capsule = Shape::capsule(DRAWN_SHARE * radius, 1.0)?;
        let (positions, triangles) = capsule
            .surface()
            .map(|mesh| (mesh.vertices().to_vec(), mesh.triangles().to_vec()))
            .unwrap_or_default();
        Ok(Self {
            rest: form(path, color.unwrap_or(CLOTHES), positions, triangles),
            source: Source::Character(id),
        })
    }

    /// The faces that cuts have made, or else the others.
    pub fn chunks(path: &str, color: Color, id: FractureId, chunks: &Chunks, inner: bool) -> Self {
        let (mut positions, mut owners, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for (index, chunk) in chunks.leaves() {
            let mut numbers = BTreeMap::new();
            for triangle in chunk.triangles.iter().filter(|triangle| triangle.inner.is_some() == inner) {
                let [a, b, c] = triangle.corners.map(|corner| chunk.vertices[corner as usize]);
                // Each cut face has its own vertices, so that it is shaded flat.
                let facing = if inner {
                    ((b - a).cross(c - a).normalize_or_zero() * 64.0)
                        .to_array()
                        .map(|part| part.round() as i32)
                } else {
                    [0; 3]
                };
                triangles.push(triangle.corners.map(|corner| {
                    *numbers.entry((corner, facing)).or_insert_with(|| {
                        positions.push(chunk.vertices[corner as usize]);
                        owners.push(index);
                        owners.len() as u32 - 1
                    })
                }));
            }
        }
        Self { rest: form(path, color, positions, triangles), source: Source::Chunks(id, owners) }
    }

    pub(super) fn capture(&self, world: &World, detailed: bool) -> Result<Form, Error> {
        let mut form = self.rest.clone();
        let Surface { positions, velocities, .. } = &mut form.surface;
        match &self.source {
            Source::Character(id) => {
                let character = world.character(*id)?;
                let middle = 0.5 * character.height() - (1.0 - DRAWN_SHARE) * character.radius();
                let stretch = 0.5 * character.height() - character.radius() - 0.5;
                positions.iter_mut().for_each(|at| {
                    *at += character.position() + Vec3::Y * (middle + stretch * at.y.signum())
                });
                velocities.extend(positions.iter().filter(|_| detailed).map(|_| character.velocity()));
            }
            Source::Chunks(id, owners) => {
                let fracture = world.fracture(*id)?;
                let gone = world.body(fracture.body())?.center_of_mass();
                for (at, &chunk) in positions.iter_mut().zip(owners) {
                    let body = fracture.body_of(chunk).map(|body| world.body(body)).transpose()?;
                    *at = body.map_or(gone, |body| body.pose().to_world(*at));
                    velocities
                        .extend(detailed.then(|| body.map_or(Vec3::ZERO, |body| body.velocity_at(*at))));
                }
            }
        }
        Ok(form)
    }
}
