//! How a user describes a fracture, and the bonds that follow from that.

use super::{Bond, Breakable};
use crate::error::Check;
use crate::rigid::RigidBody;
use crate::{BodyId, Error, Pose, Shape, Vec3};
use ripplet_geometry::{Chunk, Chunks};

pub(super) const CHECK: Check = Check("fracture");
/// How many times stronger the bonds of each level are than those of the one before.
const LEVEL_FACTOR: f32 = 2.0;
/// An anchor holds the chunks that are within this share of their own size of it.
const ANCHOR_REACH: f32 = 0.01;

/// The depth of the default anchor, in chunks. A wall that is not quite level is still held all along.
const FOOTING: f32 = 0.5;

/// Describes how a body breaks, for [`World::add_fracture`](crate::World::add_fracture).
#[derive(Clone, Debug)]
#[must_use]
pub struct Fracture {
    pub(super) body: BodyId,
    chunks: Chunks,
    strength: f32,
    anchors: Vec<(Shape, Pose)>,
    max_debris: u32,
}

impl Fracture {
    /// `chunks` must be cut from the body's shape. Bodies of one shape can share them.
    pub fn new(body: BodyId, chunks: Chunks) -> Self {
        Self { body, chunks, strength: 2000.0, anchors: Vec::new(), max_debris: 500 }
    }

    /// The energy that breaks a square metre of the first level's bonds; 2000 J/m² by default, which is about masonry. Each further
    /// level takes twice that of the last.
    pub fn strength(self, strength: f32) -> Self {
        Self { strength, ..self }
    }

    /// Bonds the chunks that touch a solid or a plane, at this pose in the world, to their place. A body that is not dynamic and
    /// has no anchors is held by its lowest chunks.
    pub fn anchor(mut self, region: Shape, pose: impl Into<Pose>) -> Self {
        self.anchors.push((region, pose.into()));
        self
    }

    /// The most fragments beside the body itself; 500 by default. Past that, the smallest are removed.
    pub fn max_debris(self, max_debris: u32) -> Self {
        Self { max_debris, ..self }
    }

    pub(super) fn build(mut self, body: &RigidBody) -> Result<Breakable, Error> {
        CHECK.within("strength", self.strength, 1e-6..=1e12)?;
        if !self.chunks.all()[0].shape.is_same_as(&body.shape) {
            return CHECK.refuse("chunks", "must be cut from the body's own shape");
        }
        if body.is_dynamic() && !self.anchors.is_empty() {
            return CHECK.refuse("anchors", "cannot hold a dynamic body: make it fixed");
        }
        if !body.is_dynamic() && self.anchors.is_empty() {
            let heights = self.chunks.all()[0].vertices.iter().map(|&vertex| body.pose().to_world(vertex));
            let size = libm::cbrtf(self.chunks.all()[0].volume / self.chunks.leaves().count() as f32);
            let lowest = heights.min_by(|a, b| a.y.total_cmp(&b.y)).unwrap_or_default();
            self.anchors.push((Shape::plane(Vec3::Y)?, Pose::at(lowest + Vec3::Y * (FOOTING * size))));
        }
        let bond = |chunks, area, center, level: u32| {
            let strength = self.strength * (1..level).fold(1.0, |factor, _| factor * LEVEL_FACTOR);
            Bond { chunks, area, center, strength, damage: 0.0 }
        };
        let mut bonds: Vec<Bond> = (self.chunks.interfaces().iter())
            .map(|between| {
                bond(
                    (between.chunks[0], Some(between.chunks[1])),
                    between.area,
                    between.center,
                    between.level,
                )
            })
            .collect();
        for (number, (region, pose)) in self.anchors.iter().enumerate() {
            let (pose, before) =
                (CHECK.pose(pose.position, pose.rotation)?.relative_to(&body.pose()), bonds.len());
            for (index, chunk) in self.chunks.leaves() {
                bonds.extend(
                    foot(chunk, region, pose).map(|(area, center)| bond((index, None), area, center, 1)),
                );
            }
            if bonds.len() == before {
                return CHECK
                    .refuse("anchors", format!("must each touch the body, but number {number} does not"));
            }
        }
        let homes =
            self.chunks.all().iter().map(|chunk| chunk.children.is_empty().then_some(self.body)).collect();
        Ok(Breakable {
            body: self.body,
            chunks: self.chunks,
            bonds,
            homes,
            debris: Vec::new(),
            max_debris: self.max_debris,
            cuts: Vec::new(),
        })
    }
}

/// The area and the centre of a chunk's bond to an anchor, if they touch. The area is that of a side of a cube of its volume.
fn foot(chunk: &Chunk, region: &Shape, pose: Pose) -> Option<(f32, Vec3)> {
    let size = libm::cbrtf(chunk.volume);
    region.at(pose).separation(chunk.shape.at(Pose::IDENTITY), ANCHOR_REACH * size)?;
    let nearest =
        region.at(pose).closest_point(chunk.center, f32::INFINITY).filter(|nearest| nearest.distance > 0.0);
    Some((size * size, nearest.map_or(chunk.center, |nearest| nearest.point)))
}
