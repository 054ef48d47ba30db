//! Moves a capsule among its surroundings: out of overlaps, along what it meets, and down to the ground.

use super::description::Settings;
use super::scene::{Manner, Scene};
use crate::surroundings::{Neighbour, Surroundings, TOUCHING, Touch, Touches};
use crate::{Aabb, Ray, Vec3, vec3};
use ripplet_compute::{Dispatcher, Real};
use ripplet_geometry::{Capsule, Placed, ShapeKind};
use smallvec::SmallVec;

/// The straight legs of one move, and the rounds of leaving overlaps.
const MOST_LEGS: usize = 10;
const MOST_ROUNDS: usize = 12;
/// In radii: how far one such round may go, and an overlap that is too deep for triangles to show the way out of.
const LONGEST_SHOVE: f32 = 0.25;
const DEEP: f32 = 0.5;
/// A body that turns goes further in places than at its centre.
const OUTRUN: f32 = 1.5;

type Normals = SmallVec<[Vec3; 8]>;

#[derive(Clone, Copy)]
pub(super) enum Gait {
    /// It follows the ground, and takes what is too steep for a wall.
    Walk,
    /// It slides along all that it meets.
    Slide,
    /// It slides along fixed bodies, and passes the rest.
    Ride,
    /// It slides until it finds a support that it is not leaving. `level` is that from which a step is measured.
    Drop { level: f32, rising: f32 },
}

#[derive(Clone, Copy)]
pub(super) struct Support {
    pub touch: Touch,
    pub level: f32,
}

pub(super) struct Move {
    pub feet: Vec3,
    /// What it ran into.
    pub blocks: Touches,
    pub support: Option<Support>,
    /// The share of the motion that it had no time for.
    pub left: f32,
}

pub(super) struct Mover<'a> {
    pub scene: &'a Scene<'a>,
    pub around: &'a mut Surroundings,
    pub height: f32,
    /// Where a body that moves has run into it.
    pub blow: Option<Touch>,
    manners: SmallVec<[Manner; 8]>,
    settings: &'a Settings,
    simd: Dispatcher,
    /// Of the steepest ground.
    sine: f32,
    cosine: f32,
    /// The gap that is none.
    tolerance: f32,
    /// The box that its feet may move in during a step, and the same from where it has last looked round.
    reach: Aabb,
    range: Aabb,
}

/// The nearest vector to `wanted` that goes into none of the planes.
pub(super) fn clip(wanted: Vec3, normals: &[Vec3]) -> Vec3 {
    let rounding = 1e-5 * wanted.length();
    let is_free = |motion: &Vec3| normals.iter().all(|normal| normal.dot(*motion) >= -rounding);
    if is_free(&wanted) {
        return wanted;
    }
    let faces = normals.iter().map(|&normal| wanted - normal * normal.dot(wanted));
    let pairs = (0..normals.len()).flat_map(|a| (0..a).map(move |b| normals[a].cross(normals[b])));
    let creases = pairs.filter(|crease| crease.length_squared() > 1e-8);
    let creases = creases.map(|crease| crease * (crease.dot(wanted) / crease.length_squared()));
    let best =
        faces.chain(creases).filter(is_free).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    best.unwrap_or(Vec3::ZERO)
}

pub(super) fn level(vector: Vec3) -> Vec3 {
    Vec3 { y: 0.0, ..vector }
}

impl<'a> Mover<'a> {
    /// For a step in which it may walk by `walk`, and fall or rise by `fall`.
    pub fn new(
        scene: &'a Scene<'a>,
        around: &'a mut Surroundings,
        simd: Dispatcher,
        [walk, fall]: [Vec3; 2],
    ) -> Self {
        let (settings, height) = (&scene.walker.settings, scene.walker.height);
        // Ground that is exactly at the limit is within it.
        let (sine, cosine) = libm::sincosf(settings.max_slope.to_radians() + 1e-4);
        // Sliding turns a move, and a drop may slide too.
        let (stride, rise) =
            (walk.length() / cosine + fall.length() + scene.carry.length(), settings.step_height());
        let spread = stride + LONGEST_SHOVE * settings.radius;
        let up = rise.at_least(settings.height - height);
        let reach = Aabb {
            min: -vec3(spread, spread + settings.snap_distance(), spread),
            max: vec3(spread, spread + up, spread),
        };
        let tolerance = TOUCHING * settings.radius;
        let mut mover = Self {
            scene,
            around,
            height,
            blow: None,
            manners: SmallVec::new(),
            settings,
            simd,
            sine,
            cosine,
            tolerance,
            reach,
            range: reach,
        };
        mover.look_round(Vec3::ZERO, scene.carry);
        mover
    }

    fn capsule(&self, feet: Vec3) -> Capsule {
        let radius = self.settings.radius;
        Capsule { ends: [radius, self.height - radius].map(|y| feet + Vec3::Y * y), radius }
    }

    /// `carried` is where it will be once the ground has carried it.
    fn look_round(&mut self, feet: Vec3, carried: Vec3) {
        let radius = self.settings.radius;
        self.range = Aabb { min: self.reach.min + feet, max: self.reach.max + feet };
        let region = Aabb {
            min: self.range.min - vec3(radius, 0.0, radius),
            max: self.range.max + vec3(radius, self.settings.height, radius),
        };
        let striker = self.blow.map(|blow| self.around.neighbours[blow.neighbour].body);
        self.manners =
            self.scene.gather(self.around, &region.expanded(self.tolerance), self.capsule(carried));
        let neighbour = self.around.neighbours.iter().position(|neighbour| Some(neighbour.body) == striker);
        self.blow = self.blow.zip(neighbour).map(|(blow, neighbour)| Touch { neighbour, ..blow });
    }

    fn touches(&mut self, feet: Vec3, reach: f32) -> Touches {
        self.around.touches(self.simd, self.capsule(feet), reach + self.tolerance)
    }

    fn is_fixed(&self, touch: &Touch) -> bool {
        self.around.neighbours[touch.neighbour].is_fixed
    }

    /// Leaves the bodies that have swallowed it. Out of fixed ones it jumps, and out of others it slides along the fixed ones.
    pub fn escape(&mut self, mut feet: Vec3, is_suspect: impl Fn(&Neighbour, Manner) -> bool) -> Vec3 {
        for _ in 0..MOST_ROUNDS {
            let suspects = (0..self.manners.len()).filter(|&index| {
                let neighbour = &self.around.neighbours[index];
                is_suspect(neighbour, self.manners[index]) && !self.scene.is_character(neighbour.body)
            });
            let ways = suspects.filter_map(|index| Some((index, self.way_out(index, feet)?)));
            let Some((index, way)) = ways.max_by(|a, b| a.1.length().total_cmp(&b.1.length())) else { break };
            let is_fixed = self.around.neighbours[index].is_fixed;
            if self.manners[index].travel.is_some() {
                let (normal, middle) = (way.normalize_or_zero(), feet + Vec3::Y * (0.5 * self.height));
                self.blow = Some(Touch {
                    neighbour: index,
                    gap: 0.0,
                    normal,
                    point: middle + way - normal * self.settings.radius,
                });
            }
            let end = if is_fixed { feet + way } else { self.go(feet, way, Gait::Ride).feet };
            if (end - std::mem::replace(&mut feet, end)).length() <= self.tolerance {
                break;
            }
            self.look_round(feet, feet);
        }
        feet
    }

    fn way_out(&self, neighbour: usize, feet: Vec3) -> Option<Vec3> {
        let (body, capsule @ Capsule { ends: [low, high], radius }) =
            (self.around.placed(neighbour), self.capsule(feet));
        let deepest = body.separation(capsule, 0.0).filter(|way| way.distance < -DEEP * radius)?;
        // It leaves a body that has run over it by the way that this came. If it was inside already, it is caught.
        if let Some(travel) = self.manners[neighbour].travel.filter(|travel| travel.length() > self.tolerance)
        {
            let ahead = self.capsule(feet + travel * OUTRUN);
            let (share, met) = Placed::from(ahead).sweep(-travel * OUTRUN, body)?;
            return (met.distance > -DEEP * radius).then_some(travel * (OUTRUN * (1.0 - share)));
        }
        // The way off one triangle leads onto the next, so a floor or a ceiling that its axis crosses is left along that.
        let crossing = |from: Vec3, to: Vec3| {
            let hit = body.cast_ray(&Ray::segment(from, to)).filter(|hit| hit.distance > 0.0)?;
            Some((from - to).normalize_or_zero() * ((high - low).y - hit.distance + radius))
        };
        let is_convex = self.around.neighbours[neighbour].shape.is_solid()
            && !matches!(
                self.around.neighbours[neighbour].shape.kind(),
                ShapeKind::Mesh(_) | ShapeKind::Compound(_)
            );
        let ways = [crossing(high, low), crossing(low, high)].into_iter().flatten().filter(|_| !is_convex);
        Some(
            ways.min_by(|a, b| a.length().total_cmp(&b.length()))
                .unwrap_or(deepest.normal * -deepest.distance),
        )
    }

    /// Steps out of shallow overlaps, and returns whether any is left. Where there is no room, the fixed bodies win.
    pub fn shove(&mut self, feet: &mut Vec3) -> bool {
        let longest = LONGEST_SHOVE * self.settings.radius;
        for round in 0..MOST_ROUNDS {
            let depth = |mover: &Self, touch: &Touch| -touch.gap - mover.manners[touch.neighbour].leeway;
            if self.touches(*feet, 0.0).iter().all(|touch| depth(self, touch) <= self.tolerance) {
                return false;
            }
            if round > 0 {
                self.look_round(*feet, *feet);
            }
            let (touches, mut shift) = (self.touches(*feet, longest), Vec3::ZERO);
            let is_blow = |touch: &&Touch| {
                depth(self, touch) > self.tolerance && self.manners[touch.neighbour].travel.is_some()
            };
            self.blow = touches.iter().find(is_blow).copied().or(self.blow);
            for pass in 0..32 {
                for touch in touches.iter().filter(|touch| pass < 16 || self.is_fixed(touch)) {
                    shift += touch.normal * (depth(self, touch) - touch.normal.dot(shift)).positive_part();
                }
            }
            *feet += shift.clamp_length(longest);
            if shift.length() <= self.tolerance {
                break;
            }
        }
        true
    }

    /// Goes by `motion` in straight legs, each as far as the planes round its start allow.
    pub fn go(&mut self, from: Vec3, motion: Vec3, gait: Gait) -> Move {
        let mut made = Move { feet: from, blocks: Touches::new(), support: None, left: 1.0 };
        let (tolerance, climb) =
            (self.tolerance, if let Gait::Walk = gait { 1.0 / self.cosine } else { 1.0 });
        for _ in 0..MOST_LEGS {
            let (wanted, feet) = (motion * made.left, made.feet);
            let is_done = wanted.length() < 1e-3 * tolerance;
            if is_done && !matches!(gait, Gait::Drop { .. }) {
                break;
            }
            let mut touches = self.touches(feet, wanted.length() * climb);
            touches.retain(|touch| !matches!(gait, Gait::Ride) || self.is_fixed(touch));
            let touching = &touches[..touches.partition_point(|touch| touch.gap <= tolerance)];
            if let Gait::Drop { level, rising } = gait {
                made.support = self.support(feet, touching, level, rising);
            }
            if is_done || made.support.is_some() {
                break;
            }
            let allowed = self.allowed(wanted, touching, gait);
            let is_in_way = |touch: &&Touch| {
                touch.normal.dot(wanted) < -1e-3 * wanted.length()
                    && !(matches!(gait, Gait::Walk) && touch.normal.y >= self.cosine)
            };
            made.blocks.extend(touching.iter().filter(is_in_way).copied());
            let mut share = self.share_in_range(feet, allowed);
            for touch in &touches {
                let (approach, gap) = (-touch.normal.dot(allowed), touch.gap.positive_part());
                if approach > gap + 0.02 * tolerance + 2e-5 * wanted.length() {
                    share = share.at_most(gap / approach);
                }
            }
            (made.feet, made.left) = (feet + allowed * share, made.left * (1.0 - share));
        }
        made
    }

    /// It has not looked further.
    fn share_in_range(&self, feet: Vec3, motion: Vec3) -> f32 {
        let room = |axis: usize| {
            if motion[axis] > 0.0 {
                self.range.max[axis] - feet[axis]
            } else {
                feet[axis] - self.range.min[axis]
            }
        };
        let limited = (0..3).filter(|&axis| motion[axis].abs() > room(axis).positive_part());
        limited.fold(1.0, |share, axis| (room(axis).positive_part() / motion[axis].abs()).at_most(share))
    }

    fn allowed(&self, mut wanted: Vec3, touching: &[Touch], gait: Gait) -> Vec3 {
        let mut normals: Normals = touching.iter().map(|touch| touch.normal).collect();
        if let Gait::Walk = gait {
            for normal in touching.iter().map(|touch| touch.normal) {
                if normal.y >= self.cosine {
                    wanted.y = wanted.y.at_least(-level(wanted).dot(normal) / normal.y);
                } else if normal.y > 1e-4 {
                    normals.push(level(normal).normalize_or_zero());
                }
            }
        }
        clip(wanted, &normals)
    }

    /// What holds it up: gentle ground, the edge of a step, or the sides of a crevice.
    fn support(&self, feet: Vec3, touching: &[Touch], level: f32, rising: f32) -> Option<Support> {
        let is_met = |touch: &&Touch| {
            let body = self.around.neighbours[touch.neighbour].body;
            touch.normal.y > 0.01 && rising <= self.scene.velocity_of(body, touch.point).y.positive_part()
        };
        let under = || touching.iter().filter(is_met).copied();
        let gentlest = under().max_by(|a, b| a.normal.y.total_cmp(&b.normal.y))?;
        if gentlest.normal.y >= self.cosine {
            return Some(Support { touch: gentlest, level: gentlest.point.y });
        }
        let edge = under().find_map(|touch| Some(Support { touch, level: self.tread(feet, &touch, level)? }));
        edge.or_else(|| {
            let normals: Normals = touching.iter().map(|touch| touch.normal).collect();
            (clip(-Vec3::Y, &normals).length() <= self.sine)
                .then_some(Support { touch: gentlest, level: feet.y })
        })
    }

    /// The height of the tread behind a steep touch, if that is within a step of `base`, and there is ground under the feet too.
    fn tread(&self, feet: Vec3, touch: &Touch, base: f32) -> Option<f32> {
        let (radius, step) = (self.settings.radius, self.settings.step_height());
        let (top, inward) = (base + step + self.tolerance, -level(touch.normal).normalize_or_zero());
        if touch.point.y > top || !self.manners[touch.neighbour].is_stair {
            return None;
        }
        self.around.cast(feet + Vec3::Y * radius, feet - Vec3::Y * (step + radius))?;
        for reach in [0.05, 0.5, 1.0] {
            let above = Vec3 { y: top, ..touch.point + inward * (reach * radius) };
            if self.around.cast(Vec3 { y: top, ..feet }, above).is_some() {
                return None;
            }
            match self.around.cast(above, Vec3 { y: touch.point.y - self.tolerance, ..above }) {
                None => return Some(touch.point.y),
                Some(hit) if hit.normal.y >= self.cosine => return Some(top - hit.distance),
                Some(_) => {}
            }
        }
        None
    }

    pub fn is_stair(&self, touch: &Touch) -> bool {
        self.manners[touch.neighbour].is_stair
    }

    /// Whether it could be taller by so much.
    pub fn has_headroom(&mut self, feet: Vec3, more: f32) -> bool {
        let is_over = |touch: &Touch, tolerance: f32| touch.normal.y < -0.01 && touch.gap < -tolerance;
        let (raised, tolerance) = (self.go(feet, Vec3::Y * more, Gait::Slide).feet, self.tolerance);
        (raised - feet - Vec3::Y * more).length() <= tolerance
            && !self.touches(raised, 0.0).iter().any(|touch| is_over(touch, tolerance))
    }
}
