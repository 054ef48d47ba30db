//! What breaks bonds: impacts, explosions and cuts.
//!
//! A blow's energy E spreads over a sphere, so a bond of area A at a distance r takes E/(4πr² + A) for each square metre. Bonds take it
//! nearest first, until it is spent. An impact is taken before the step is solved, with E = ½μv² for the speed v at which the two
//! bodies are about to meet and their reduced mass μ. What the bonds have spent is taken out of v. So a car goes on into the loose
//! chunks with what is left, where a whole wall would have stopped it.

use super::Breakable;
use crate::error::{Check, FASTEST, FURTHEST};
use crate::rigid::{BodyContact, RigidBody, Role};
use crate::solver::base_substeps;
use crate::world::State;
use crate::{BodyId, Error, Event, FractureId, Vec3};
use ripplet_compute::Real;
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::f32::consts::PI;

/// A slower meeting, in m/s, is no impact.
const LEAST_SPEED: f32 = 0.5;
/// A blow under this share of a bond's strength leaves no mark.
const HARMLESS: f32 = 0.1;
/// The share of an explosion's energy that throws bodies, and the least speed in m/s that it bothers to give.
const THROWING: f32 = 0.25;
const LEAST_THROW: f32 = 0.05;

type Points = SmallVec<[Vec3; 8]>;

fn middle(points: &[Vec3]) -> Vec3 {
    points.iter().copied().sum::<Vec3>() / points.len() as f32
}

pub(super) fn check_explosion((center, energy): (Vec3, f32)) -> Result<(Vec3, f32), Error> {
    let check = Check("explosion");
    Ok((check.vector("position", center, FURTHEST)?, check.within("energy", energy, 0.0..=1e18)?))
}

/// Carries out the cuts and the explosions that have been asked for.
pub(crate) fn detonate(state: &mut State) {
    let explosions = std::mem::take(&mut state.fractures.explosions);
    for index in 0..state.fractures.all.slots().len() {
        if state.fractures.all.get(index).is_none_or(|own| own.cuts.is_empty() && explosions.is_empty()) {
            continue;
        }
        let mut broken = Vec::new();
        for bond in std::mem::take(&mut state.fractures.all[index].cuts) {
            broken.extend(state.break_bond(index, bond));
        }
        for &(center, energy) in &explosions {
            state.strike_bonds(index, None, &[center], energy, &mut broken);
        }
        state.split(index, broken);
    }
    explosions.into_iter().for_each(|(center, energy)| throw_bodies(state, center, energy));
}

fn throw_bodies(state: &mut State, center: Vec3, energy: f32) {
    let share_of = |body: &RigidBody| {
        // A quarter of the surface of its box is that box's mean cross-section (Cauchy).
        let Vec3 { x, y, z } = body.shape.aabb(&crate::Pose::IDENTITY).size();
        let area = 0.5 * (x * y + y * z + z * x);
        area / (4.0 * PI * (body.center - center).length_squared() + area)
    };
    // Bodies that lie behind each other cannot all have their share.
    let total: f32 = state.bodies.iter().filter(|body| body.is_dynamic()).map(share_of).sum();
    for index in 0..state.bodies.slots().len() {
        let Some(body) = state.bodies.get(index).filter(|body| body.is_dynamic()) else { continue };
        let received = THROWING * energy * share_of(body) / total.at_least(1.0);
        let speed = (2.0 * received / body.mass).sqrt().at_most(0.1 * FASTEST);
        if speed >= LEAST_THROW {
            let impulse = (body.center - center).normalize_or_zero() * (speed * body.mass);
            state.wake_body(index);
            state.bodies[index].kick(impulse, Vec3::ZERO);
        }
    }
}

/// Two bodies that will meet in this step.
struct Impact {
    bodies: [u32; 2],
    /// From the first to the second.
    normal: Vec3,
    /// Where each is met, from its centre of mass.
    points: [Points; 2],
    /// The seconds until then.
    time: f32,
}

impl Impact {
    /// At the patch that closes fastest.
    fn of(contact: &BodyContact, state: &State, dt: f32) -> Option<Self> {
        let [a, b] = contact.bodies.map(|body| &state.bodies[body as usize]);
        // The last substep already slows what the one after it would bring into touch.
        let soon = dt + dt / base_substeps(dt) as f32;
        let of_patch = |patch: &crate::rigid::Patch| {
            let (normal, is_ahead) = (a.rotation.rotate(patch.normal.xyz()), patch.normal.w() > 0.0);
            let meets = |[on_a, on_b]: &[ripplet_compute::Record; 2]| {
                let arms = [a.rotation.rotate(on_a.xyz()), b.rotation.rotate(on_b.xyz())];
                let gap = on_a.w() + normal.dot(a.offset_to(b) + arms[1] - arms[0]);
                let speed = normal.dot(a.velocity_at(arms[0]) - b.velocity_at(arms[1]));
                let pull =
                    normal.dot(state.gravity) * (f32::from(a.is_dynamic()) - f32::from(b.is_dynamic()));
                let is_met = speed > LEAST_SPEED && (is_ahead || gap < (speed + pull * soon) * soon);
                // An anchor lies half way between the surfaces.
                let half = normal * (0.5 * on_a.w());
                is_met.then(|| ([arms[0] - half, arms[1] + half], gap.positive_part() / speed))
            };
            let time = patch.anchors().iter().filter_map(meets).map(|(_, time)| time).reduce(f32::at_most)?;
            let points = [0, 1].map(|end| {
                let mut own: Points =
                    patch.anchors().iter().filter_map(meets).map(|(arms, _)| arms[end]).collect();
                own.push(middle(&own));
                own
            });
            Some(Self { bodies: contact.bodies, normal, points, time })
        };
        let speed = |impact: &Self| impact.speed_and_mass(state).0;
        contact.patches.iter().filter_map(of_patch).max_by(|a, b| speed(a).total_cmp(&speed(b)))
    }

    /// Whether one of its bodies will meet something that stops it first.
    fn is_shielded(&self, by: &Self, state: &State, dt: f32) -> bool {
        let ends = [[0, 0], [0, 1], [1, 0], [1, 1]]
            .into_iter()
            .filter(|&[own, other]| self.bodies[own] == by.bodies[other]);
        let stops = |[own, other]: [usize; 2]| {
            let (striker, shield) =
                (&state.bodies[self.bodies[own] as usize], &state.bodies[by.bodies[1 - other] as usize]);
            let way = self.normal * if own == 0 { 1.0 } else { -1.0 };
            striker.is_dynamic()
                && striker.velocity.dot(way) > LEAST_SPEED
                && (!shield.is_dynamic() || shield.mass >= striker.mass)
                && way.dot(by.normal) * if other == 0 { 1.0 } else { -1.0 } > 0.5
        };
        by.time < self.time - 0.02 * dt && { ends }.any(stops)
    }

    fn arms(&self, state: &State) -> [Vec3; 2] {
        let ([a, b], arm) = (self.bodies.map(|body| &state.bodies[body as usize]), middle(&self.points[0]));
        [arm, arm - a.offset_to(b)]
    }

    fn speed_and_mass(&self, state: &State) -> (f32, f32) {
        let ([a, b], arms) = (self.bodies.map(|body| &state.bodies[body as usize]), self.arms(state));
        let mobility = a.mobility_along(arms[0], self.normal) + b.mobility_along(arms[1], self.normal);
        (
            self.normal.dot(a.velocity_at(arms[0]) - b.velocity_at(arms[1])).positive_part(),
            mobility.inverse_or_zero(),
        )
    }
}

fn drop_shielded(impacts: &mut Vec<Impact>, state: &State, dt: f32) {
    let ends = impacts
        .iter()
        .flat_map(|impact| impact.bodies)
        .filter(|&body| state.bodies[body as usize].is_dynamic());
    let mut meetings: BTreeMap<u32, Vec<Impact>> = ends.map(|body| (body, Vec::new())).collect();
    if !meetings.is_empty() {
        state.contacts.links.for_each(|pair, link| {
            for body in link.bodies {
                meetings.entry(body).and_modify(|own| {
                    own.extend(Impact::of(&state.contacts.pairs[pair as usize], state, dt))
                });
            }
        });
    }
    impacts.retain(|impact| {
        let mut others = impact.bodies.iter().filter_map(|body| meetings.get(body)).flatten();
        !others.any(|other| impact.is_shielded(other, state, dt))
    });
}

/// Damages the fragments that are about to be struck. True if any has come apart, so that the contacts must be found again.
pub(crate) fn take_impacts(state: &mut State, dt: f32) -> bool {
    if state.fractures.all.len() == 0 {
        return false;
    }
    let (mut impacts, mut broken) = (Vec::new(), Vec::new());
    state.contacts.links.for_each(|pair, link| {
        if link.bodies.iter().any(|&body| state.fractures.owner(body).is_some()) {
            impacts.extend(Impact::of(&state.contacts.pairs[pair as usize], state, dt));
        }
    });
    // A character pushes only with its bounded force.
    impacts.retain(|impact| {
        impact.bodies.iter().all(|&body| state.bodies[body as usize].tags.role != Role::Character)
    });
    drop_shielded(&mut impacts, state, dt);
    for impact in impacts {
        let (speed, mass) = impact.speed_and_mass(state);
        let energy = 0.5 * mass * speed * speed;
        let struck = [0, 1].map(|end| {
            let body = impact.bodies[end];
            let (index, center) = (state.fractures.owner(body)?, state.bodies[body as usize].center);
            let points: Points = impact.points[end].iter().map(|&arm| center + arm).collect();
            Some((index, BodyId(state.bodies.key(body as usize)), points))
        });
        let (share, mut spent) = (energy / struck.iter().flatten().count() as f32, 0.0);
        for (index, body, points) in struck.into_iter().flatten() {
            let mut bodies = Vec::new();
            spent += state.strike_bonds(index, Some(body), &points, share, &mut bodies);
            broken.extend(bodies.into_iter().map(|body| (index, body)));
        }
        if spent > 0.0 {
            let impulse =
                impact.normal * (mass * speed * (1.0 - (1.0 - spent / energy).positive_part().sqrt()));
            let arms = impact.arms(state);
            state.bodies[impact.bodies[0] as usize].kick(-impulse, arms[0]);
            state.bodies[impact.bodies[1] as usize].kick(impulse, arms[1]);
        }
    }
    broken.sort_unstable();
    let split = |changed, own: &[(usize, BodyId)]| {
        state.split(own[0].0, own.iter().map(|end| end.1).collect()) | changed
    };
    broken.chunk_by(|a, b| a.0 == b.0).fold(false, split)
}

impl State {
    /// Spreads `energy` from the nearest of some `points` over the bonds of a fracture, or of one fragment. It adds the fragments that
    /// have lost bonds to `broken`, and returns the energy that those bonds took.
    fn strike_bonds(
        &mut self,
        index: usize,
        only: Option<BodyId>,
        points: &[Vec3],
        energy: f32,
        broken: &mut Vec<BodyId>,
    ) -> f32 {
        let Breakable { bonds, homes, .. } = &self.fractures.all[index];
        let blow = |(number, bond): (u32, &super::Bond)| {
            let home = homes[bond.chunks.0 as usize]
                .filter(|&home| !bond.is_broken() && only.is_none_or(|only| only == home))?;
            let center = self.bodies[self.bodies.find(home).ok()?].pose().to_world(bond.center);
            let square = points
                .iter()
                .fold(f32::MAX, |least, &point| (point - center).length_squared().at_most(least));
            let damage = energy / (4.0 * PI * square + bond.area);
            (damage > HARMLESS * bond.strength).then_some((square, damage, number))
        };
        let mut blows: Vec<_> = (0..).zip(bonds).filter_map(blow).collect();
        blows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut left, mut spent) = (energy, 0.0);
        for (_, damage, number) in blows {
            let bond = &mut self.fractures.all[index].bonds[number as usize];
            let (damage, needed) = (damage.at_most(left / bond.area), bond.strength - bond.damage);
            left = (left - damage.at_most(needed) * bond.area).positive_part();
            if bond.damage + damage < bond.strength {
                bond.damage += damage;
            } else {
                spent += needed * bond.area;
                broken.extend(self.break_bond(index, number));
            }
        }
        spent
    }

    /// Returns the fragment that it was in, unless it was broken already.
    fn break_bond(&mut self, index: usize, number: u32) -> Option<BodyId> {
        let fracture = FractureId(self.fractures.all.key(index));
        let Breakable { bonds, homes, .. } = &mut self.fractures.all[index];
        let bond = Some(&mut bonds[number as usize]).filter(|bond| !bond.is_broken())?;
        let home = homes[bond.chunks.0 as usize]?;
        bond.damage = bond.strength;
        let point = self.bodies[self.bodies.find(home).ok()?].pose().to_world(bond.center);
        self.events.push(Event::BondBroke { fracture, bond: number, point });
        Some(home)
    }
}
