//! The meshes and coats of a simulation's bodies, deformables and figures, and their instances in each frame.

use super::{Coats, Finish, Meshes};
use crate::error::Result;
use crate::facets::{Facets, corners};
use crate::gpu::Graph;
use crate::view::View;
use crate::{colors, tube};
use ripplet::{Aabb, Vec3};
use ripplet_animation::{Affine, Posture};
use ripplet_scene::{Appearance, BodyGroup, Color, Creases, Form, Frame, Material, Model, Surface};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// In samples.
const LEAST_ROPE_WIDTH: f32 = 1.5;
const NO_BONES: u32 = u32::MAX;

ripplet_compute::layout! {
    /// As an [`Affine`].
    struct Placement { axes: [Vec3; 3], origin: Vec3 }

    struct Instance {
        place: Placement,
        coat: u32,
        shade: f32,
        first_bone: u32,
        /// Where its weights start in `morph_weights`, and how many there are.
        weights: (u32, u32),
    }
}

ripplet_compute::shader!("cast.wgsl", constants [NO_BONES], layouts [Placement, Instance]);

impl From<Affine> for Placement {
    fn from(Affine { axes, origin }: Affine) -> Self {
        Self { axes, origin }
    }
}

/// Some instances of a mesh in one coat.
#[derive(Clone)]
pub(crate) struct Piece {
    pub mesh: Range<u32>,
    pub finish: Finish,
    pub instances: Range<u32>,
}

/// All the triangles of one frame.
#[derive(Default)]
pub(crate) struct Pieces {
    /// In the order of their textures.
    pub all: Vec<Piece>,
    /// The centre and radius of each instance.
    pub spheres: Vec<(Vec3, f32)>,
    instances: Vec<Instance>,
    bones: Vec<Placement>,
    weights: Vec<f32>,
}

/// The piece of each part of a model.
type Parts = Vec<Piece>;

enum Costume {
    /// Another pass draws it.
    None,
    Shape(Piece, Aabb),
    Model(Arc<Model>, Affine, Parts, Aabb),
}

pub(crate) struct Cast {
    bodies: Vec<Costume>,
    /// Each cloth, soft body and form, with its first state.
    skins: Vec<(Finish, Creases, Surface)>,
    /// Each with its first triangles.
    ropes: Vec<(Finish, Vec<[Vec3; 3]>)>,
    figures: Vec<Parts>,
}

/// What a cast is made with.
struct Wardrobe<'a> {
    graph: &'a mut Graph,
    meshes: &'a mut Meshes,
    coats: &'a mut Coats,
    appearance: &'a Appearance,
    models: HashMap<*const Model, Parts>,
}

fn plain(roughness: f32) -> Material {
    let mut material = Material::default();
    material.roughness = roughness;
    material
}

fn glass() -> Material {
    let mut material = plain(0.06);
    (material.opacity, material.is_blended) = (0.025, true);
    material
}

impl Wardrobe<'_> {
    fn finish(&mut self, [kind, name]: [&str; 2], usual: Material, color: Color) -> Result<Finish> {
        let material = self.appearance.materials.get(&format!("{kind}.{name}")).unwrap_or(&usual);
        self.coats.add(self.graph, material, color, kind == "cloth")
    }

    fn parts(&mut self, model: &Arc<Model>) -> Result<Parts> {
        if let Some(known) = self.models.get(&Arc::as_ptr(model)) {
            return Ok(known.clone());
        }
        let mut parts = Vec::new();
        for part in &model.parts {
            let finish = self.coats.add(self.graph, &part.material, colors::ROPE, false)?;
            parts.push(Piece { mesh: self.meshes.add_part(part), finish, instances: 0..0 });
        }
        Ok(self.models.entry(Arc::as_ptr(model)).or_insert(parts).clone())
    }

    fn costume(&mut self, group: &BodyGroup, index: usize) -> Result<Costume> {
        if let Some((model, placement)) = self.appearance.models.get(&group.name) {
            let bounds = Aabb::from_points(model.positions(model.skeleton.rest()));
            return Ok(Costume::Model(model.clone(), *placement, self.parts(model)?, bounds));
        }
        let Some(surface) = group.shape.surface().filter(|_| crate::passes::heights_of(group).is_none())
        else {
            return Ok(Costume::None);
        };
        let usual = if group.hollow { glass() } else { plain(if group.fixed { 0.7 } else { 0.45 }) };
        let finish = self.finish(["body", &group.name], usual, colors::of_body(group, index))?;
        let mesh = self.meshes.add_facets(&Facets::new(surface, false));
        Ok(Costume::Shape(Piece { mesh: mesh.clone(), finish, instances: 0..0 }, self.meshes.bounds(mesh)))
    }

    fn skin(
        &mut self,
        kind: &str,
        surface: &Surface,
        roughness: f32,
        color: Color,
    ) -> Result<(Finish, Creases, Surface)> {
        let finish = self.finish([kind, &surface.name], plain(roughness), color)?;
        Ok((finish, Creases::new(&surface.positions, &surface.triangles), surface.clone()))
    }
}

impl Cast {
    pub fn new(
        graph: &mut Graph,
        (meshes, coats): (&mut Meshes, &mut Coats),
        appearance: &Appearance,
        first: &Frame,
    ) -> Result<Self> {
        let mut wardrobe = Wardrobe { graph, meshes, coats, appearance, models: HashMap::new() };
        let mut cast = Self { bodies: Vec::new(), skins: Vec::new(), ropes: Vec::new(), figures: Vec::new() };
        for (index, group) in first.bodies.iter().enumerate() {
            cast.bodies.push(wardrobe.costume(group, index)?);
        }
        for (index, cloth) in first.cloths.iter().enumerate() {
            cast.skins.push(wardrobe.skin("cloth", cloth, 0.75, colors::of_cloth(cloth.color, index))?);
        }
        for (index, body) in first.soft_bodies.iter().enumerate() {
            cast.skins.push(wardrobe.skin(
                "soft_body",
                body,
                0.25,
                colors::of_soft_body(body.color, index),
            )?);
        }
        for Form { kind, surface, .. } in &first.forms {
            cast.skins.push(wardrobe.skin(kind, surface, 0.7, colors::of_soft_body(surface.color, 0))?);
        }
        for rope in &first.ropes {
            let mut at_rest = Vec::new();
            tube::triangles(rope, None, |corners| at_rest.push(corners.map(|corner| corner.0)));
            cast.ropes.push((
                wardrobe.finish(["rope", &rope.name], plain(0.85), rope.color.unwrap_or(colors::ROPE))?,
                at_rest,
            ));
        }
        for figure in &first.figures {
            cast.figures.push(wardrobe.parts(&figure.model)?);
        }
        Ok(cast)
    }

    /// Sends a frame's instances and its deformed triangles.
    pub fn place(&self, graph: &mut Graph, meshes: &mut Meshes, frame: &Frame, view: &View) -> Pieces {
        let (mut pieces, near) =
            (Pieces::default(), |place: Affine| Affine { origin: place.origin - view.eye, ..place });
        for (costume, group) in self.bodies.iter().zip(&frame.bodies) {
            let places = group.poses.iter().map(|&pose| near(pose.into()));
            match costume {
                Costume::None => {}
                Costume::Shape(piece, bounds) => pieces.add(piece, *bounds, places, (NO_BONES, (0, 0))),
                Costume::Model(model, placement, parts, bounds) => {
                    pieces.add_model(
                        (model, model.skeleton.rest()),
                        parts,
                        *bounds,
                        places.map(|place| place * *placement),
                    );
                }
            }
        }
        for (parts, figure) in self.figures.iter().zip(&frame.figures) {
            let bounds = Aabb::from_points(figure.model.positions(&figure.posture));
            pieces.add_model(
                (&figure.model, &figure.posture),
                parts,
                bounds,
                [near(figure.placement.into())].into_iter(),
            );
        }
        for ((finish, creases, first), now) in
            self.skins.iter().zip(frame.cloths.iter().chain(frame.solid_skins()))
        {
            // A torn cloth keeps the order of its triangles, but a skin that has lost some does not.
            let (start, at_rest) =
                (meshes.end(), if first.triangles.len() == now.triangles.len() { first } else { now });
            let normals = creases.normals(&now.positions, &now.triangles);
            for ((&triangle, normals), &own) in now.triangles.iter().zip(normals).zip(&at_rest.triangles) {
                let points = corners(&now.positions, triangle);
                meshes.add_triangle(
                    [0, 1, 2].map(|corner| (points[corner] - view.eye, normals[corner])),
                    corners(&at_rest.positions, own),
                );
            }
            pieces.add_fresh(meshes, start, *finish);
        }
        for ((finish, at_rest), rope) in self.ropes.iter().zip(&frame.ropes) {
            let (start, mut at_rest) = (meshes.end(), at_rest.iter().copied());
            tube::triangles(rope, Some((view, LEAST_ROPE_WIDTH)), |corners| {
                meshes.add_triangle(
                    corners.map(|(point, normal)| (point - view.eye, normal)),
                    at_rest.next().unwrap_or_default(),
                );
            });
            pieces.add_fresh(meshes, start, *finish);
        }
        pieces.all.sort_by_key(|piece| piece.finish.maps);
        meshes.send_fresh(&mut graph.resources);
        graph.resources.write("instances", &pieces.instances);
        graph.resources.write("bones", &pieces.bones);
        graph.resources.write("morph_weights", &pieces.weights);
        pieces
    }
}

impl Pieces {
    fn add(
        &mut self,
        piece: &Piece,
        bounds: Aabb,
        places: impl Iterator<Item = Affine>,
        (first_bone, weights): (u32, (u32, u32)),
    ) {
        let (first, half) = (self.instances.len() as u32, bounds.size() * 0.5);
        for (copy, place) in places.enumerate() {
            // The shade is for sRGB, which is near the root of the light.
            let shade = if first_bone == NO_BONES { colors::shade_of_copy(copy).powi(2) } else { 1.0 };
            self.instances.push(Instance {
                place: place.into(),
                coat: piece.finish.coat,
                shade,
                first_bone,
                weights,
            });
            let stretch = place.axes.iter().map(|axis| axis.length()).fold(0.0, f32::max);
            self.spheres.push((place.point(bounds.center()), half.length() * stretch));
        }
        self.all.push(Piece { instances: first..self.instances.len() as u32, ..piece.clone() });
    }

    fn add_model(
        &mut self,
        (model, posture): (&Model, &Posture),
        parts: &Parts,
        bounds: Aabb,
        places: impl Iterator<Item = Affine> + Clone,
    ) {
        let (first_bone, first_weight) = (self.bones.len() as u32, self.weights.len());
        self.bones.extend(model.palette(posture).into_iter().map(Placement::from));
        self.weights.extend(&posture.morphs);
        for (piece, part) in parts.iter().zip(&model.parts) {
            let weights = ((first_weight + part.first_morph) as u32, part.morphs.len() as u32);
            self.add(piece, bounds, places.clone(), (first_bone, weights));
        }
    }

    /// The triangles from `start` on.
    fn add_fresh(&mut self, meshes: &Meshes, start: u32, finish: Finish) {
        let piece = Piece { mesh: start..meshes.end(), finish, instances: 0..0 };
        let places = (!piece.mesh.is_empty()).then_some(Affine::IDENTITY).into_iter();
        self.add(&piece, meshes.bounds(piece.mesh.clone()), places, (NO_BONES, (0, 0)));
    }
}
