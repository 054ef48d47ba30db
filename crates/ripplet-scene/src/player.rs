//! Runs a scene's figures, and carries the cloth that they wear.

use crate::{Figure, Model};
use ripplet::{DeformableId, Vec3, World};
use ripplet_animation::{Affine, Influence, Posture, Transform};
use ripplet_figure::{FigureError, Puppet};
use std::sync::Arc;

type Result<T> = std::result::Result<T, FigureError>;

/// When a figure is handed to the physics.
pub(crate) struct Falls {
    pub always: bool,
    pub parameter: Option<usize>,
    pub momentum: Option<f32>,
    pub is_held: bool,
    pub recovery: f32,
}

/// A point that moves with a vertex of the skin: the number of that, and the offset from it as it was modelled.
type Stitch = (usize, Influence, Vec3);

pub(crate) struct Player {
    name: String,
    model: Arc<Model>,
    pub puppet: Puppet,
    falls: Option<Falls>,
    garments: Vec<(DeformableId, Vec<Stitch>)>,
}

/// What the bones do to an offset at a vertex.
fn local_map(influence: &Influence, palette: &[Affine], placement: Transform) -> Affine {
    let origin = influence.carry(Vec3::ZERO, palette);
    let axes = Affine::IDENTITY
        .axes
        .map(|axis| Affine::from(placement).vector(influence.carry(axis, palette) - origin));
    Affine { axes, origin: Vec3::ZERO }
}

impl Player {
    pub fn new(name: String, model: Arc<Model>, puppet: Puppet, falls: Option<Falls>) -> Self {
        Self { name, model, puppet, falls, garments: Vec::new() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    fn skin(&self, placement: Transform, posture: &Posture) -> Vec<Vec3> {
        self.model.positions(posture).into_iter().map(|at| placement.point(at)).collect()
    }

    /// Each vertex of a deformable is to move with the skin that is nearest to it now.
    pub fn wear(&mut self, id: DeformableId, points: &[Vec3]) {
        let (placement, posture) = (self.puppet.placement(), self.puppet.posture());
        let (skin, palette, vertices) =
            (self.skin(placement, posture), self.model.palette(posture), self.model.vertices());
        let stitch = |&point: &Vec3| {
            let distance = |vertex: usize| (skin[vertex] - point).length_squared();
            let nearest = (0..skin.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
            let influence = vertices[nearest].1;
            (
                nearest,
                influence,
                local_map(&influence, &palette, placement)
                    .source_of(point - skin[nearest])
                    .unwrap_or_default(),
            )
        };
        self.garments.push((id, points.iter().map(stitch).collect()));
    }

    /// `parameters` are those of the last step, if there was one, and of this.
    pub fn before_step(
        &mut self,
        world: &mut World,
        (earlier, parameters): (Option<&[f32]>, &[f32]),
        dt: f32,
    ) -> Result<()> {
        if let Some(falls) = &self.falls {
            let is_on =
                |parameters: &[f32]| falls.parameter.map_or(falls.always, |number| parameters[number] > 0.5);
            let is_hit = || {
                falls
                    .momentum
                    .map_or(Ok(false), |momentum| self.puppet.is_about_to_be_hit(world, momentum, dt))
            };
            match (earlier.is_some_and(is_on), is_on(parameters)) {
                (true, false) => self.puppet.recover(world, falls.recovery)?,
                (false, true) if falls.is_held => self.puppet.dangle(world)?,
                (false, true) => self.puppet.fall(world)?,
                _ if (falls.is_held || !self.puppet.is_physical()) && is_hit()? => self.puppet.fall(world)?,
                _ => {}
            }
        }
        // Where the physics will take it is not known yet, so its clothes go on as it has been going.
        let foreseen = (self.puppet.is_physical() && !self.garments.is_empty()).then(|| {
            let mut posture = self.puppet.previous().1.clone();
            posture.blend(self.puppet.posture(), 2.0);
            posture
        });
        self.puppet.before_step(world, parameters, dt)?;
        let (placement, posture) =
            (self.puppet.placement(), foreseen.as_ref().unwrap_or(self.puppet.posture()));
        for (id, stitches) in &self.garments {
            let (skin, palette) = (self.skin(placement, posture), self.model.palette(posture));
            let carried = |(vertex, influence, offset): &Stitch| {
                skin[*vertex] + local_map(influence, &palette, placement).vector(*offset)
            };
            world.animate(*id, &stitches.iter().map(carried).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    pub fn figure(&self, is_detailed: bool) -> Figure {
        let ((placement, posture), (was_at, was, dt)) =
            ((self.puppet.placement(), self.puppet.posture()), self.puppet.previous());
        let mut velocities = Vec::new();
        if is_detailed {
            let moves = self.skin(placement, posture).into_iter().zip(self.skin(was_at, was));
            velocities
                .extend(moves.map(|(now, before)| if dt > 0.0 { (now - before) / dt } else { Vec3::ZERO }));
        }
        Figure {
            name: self.name.clone(),
            model: self.model.clone(),
            placement,
            posture: posture.clone(),
            velocities,
        }
    }
}
