//! Decides which part of the world to show. The camera stands still while it can, backs off when
//! the action spreads, lets strays go, and follows when everything leaves together.

use crate::ground::planes;
use crate::view::corners;
use ripplet::{Aabb, Vec3};
use ripplet_scene::{Frame, Liquid};
use serde::{Deserialize, Serialize};

/// Things further than this many scene sizes from the start are strays.
const REACH: f32 = 1.0;
/// The share of the way to its goal that the camera goes in a frame.
const EASING: f32 = 0.15;

/// Chooses the box to show in each frame of one simulation, moving smoothly from each to the next.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Framing {
    start: Aabb,
    goal: Aabb,
    shown: Aabb,
}

impl Framing {
    /// For the first frame.
    pub fn new(frame: &Frame) -> Self {
        let moving = union(movers(frame).chain(frame.liquids.iter().flat_map(nozzles)))
            .map(|moving| with_landing(moving, frame));
        let fixed = frame.bodies.iter().filter(|group| group.fixed && group.shape.surface().is_some());
        let scenery = fixed.flat_map(|group| {
            group.poses.iter().filter_map(|pose| match (group.shape.aabb(pose), moving) {
                // Of a wide floor, only the part near the action matters.
                (whole, Some(moving)) if !group.hollow => {
                    intersection(whole, moving.expanded(2.0 * diagonal(moving)))
                }
                (whole, _) => Some(whole),
            })
        });
        let start =
            union(scenery.chain(moving)).unwrap_or(Aabb { min: Vec3::splat(-1.0), max: Vec3::splat(1.0) });
        Self { start, goal: start, shown: start }
    }

    /// The box to show in this frame.
    pub fn follow(&mut self, frame: &Frame) -> Aabb {
        let (size, reach) = (diagonal(self.start), self.start.expanded(REACH * diagonal(self.start)));
        let nearby = union(movers(frame).filter_map(|mover| intersection(mover, reach)));
        let Some(action) = nearby.or_else(|| union(movers(frame))) else { return self.shown };
        if !self.goal.expanded(0.02 * size).contains(&action) {
            // Going further than needed saves many small moves.
            let grown = self.goal.union(action);
            let further = |new: Vec3, old: Vec3| new + ((new - old) * 4.0).clamp_length(0.1 * size);
            self.goal =
                Aabb { min: further(grown.min, self.goal.min), max: further(grown.max, self.goal.max) };
        }
        if nearby.is_none() {
            self.goal = action.expanded(REACH * size / 2.0);
        }
        let ease = |from: Vec3, to: Vec3| {
            if (to - from).length() < 1e-3 * size { to } else { from + (to - from) * EASING }
        };
        self.shown =
            Aabb { min: ease(self.shown.min, self.goal.min), max: ease(self.shown.max, self.goal.max) };
        if !self.shown.expanded(0.03 * size).contains(&action) {
            self.shown = self.shown.union(action);
        }
        self.shown
    }

    /// The box of the first frame.
    pub fn start(&self) -> Aabb {
        self.start
    }
}

pub(crate) fn diagonal(aabb: Aabb) -> f32 {
    aabb.size().length()
}

fn union(boxes: impl Iterator<Item = Aabb>) -> Option<Aabb> {
    boxes.reduce(Aabb::union)
}

fn intersection(a: Aabb, b: Aabb) -> Option<Aabb> {
    a.overlaps(&b).then(|| Aabb { min: a.min.max(b.min), max: a.max.min(b.max) })
}

fn movers(frame: &Frame) -> impl Iterator<Item = Aabb> {
    let groups = frame.bodies.iter().filter(|group| !group.fixed && group.shape.surface().is_some());
    let bodies = groups.flat_map(|group| group.poses.iter().map(|pose| group.shape.aabb(pose)));
    let surfaces = frame.cloths.iter().chain(frame.solid_skins());
    let surfaces = surfaces.map(|surface| Aabb::from_points(surface.positions.iter().copied()));
    let ropes =
        frame.ropes.iter().map(|rope| Aabb::from_points(rope.points.iter().copied()).expanded(rope.radius));
    let liquids = frame.liquids.iter().filter_map(bulk);
    let figures = frame.figures.iter().map(|figure| Aabb::from_points(figure.surface().positions));
    bodies.chain(figures).chain(surfaces).chain(ropes).chain(liquids).filter(|mover| mover.size().is_finite())
}

/// Room round each of a liquid's emitters.
fn nozzles(liquid: &Liquid) -> impl Iterator<Item = Aabb> {
    liquid.sources.iter().map(|&(at, _)| Aabb { min: at, max: at }.expanded(8.0 * liquid.spacing))
}

/// The bounds of a liquid without its spray.
fn bulk(liquid: &Liquid) -> Option<Aabb> {
    const SAMPLE_SIZE: usize = 2000;
    let sample = liquid.positions.iter().step_by(liquid.positions.len() / SAMPLE_SIZE + 1);
    let mut bounds = Aabb::EMPTY;
    for axis in 0..3 {
        let mut values: Vec<f32> = sample.clone().map(|position| position[axis]).collect();
        values.sort_unstable_by(f32::total_cmp);
        let kept = &values[values.len() / 50..values.len() - values.len() / 50];
        (bounds.min[axis], bounds.max[axis]) = (*kept.first()?, *kept.last()?);
    }
    Some(bounds.expanded(liquid.spacing / 2.0))
}

/// `moving`, down to where it would land on a plane.
fn with_landing(moving: Aabb, frame: &Frame) -> Aabb {
    let down = frame.gravity.normalize_or_zero();
    let drops = planes(frame).filter(|plane| plane.normal.dot(down) < -0.5).map(|plane| {
        let lowest =
            corners(moving).map(|corner| plane.height_of(corner)).into_iter().fold(f32::MAX, f32::min);
        lowest.max(0.0) / -plane.normal.dot(down)
    });
    // A fall much longer than the thing itself would leave it a speck; it is followed instead.
    let drop = drops.reduce(f32::min).filter(|&drop| drop < 40.0 * diagonal(moving));
    moving.swept(down * drop.unwrap_or(0.0))
}
