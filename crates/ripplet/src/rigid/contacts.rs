//! Keeps each near pair's patches up to date.

use super::contact_rows::GIVE_PER_ACCELERATION;
use super::link::Links;
use super::outdated::{Survey, Travel, survey};
use super::pairs::Matching;
use super::patch::Patch;
use super::{Link, RigidBody, Role};
use crate::handle::Arena;
use crate::scratch::Scratch;
use crate::world::State;
use crate::{Pose, Quat, Vec3, vec3};
use ripplet_compute::{LANES, Real, Team, dispatch, prefetch, set_lanes};
use ripplet_geometry::{NarrowPhase, ShapeKind};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;

ripplet_compute::shader!("contacts.wgsl", constants [SINK_TOLERANCE, GIVE_PER_ACCELERATION, MARGIN_SHARE = super::body::MARGIN_SHARE, WIDEST_MARGIN = super::body::WIDEST_MARGIN]);

/// Batches of sixteen pairs in a block of parallel work.
const BLOCK: usize = 8;
/// The share of the thinner body by which an island's contacts may sink on average.
const SINK_TOLERANCE: f32 = 0.005;
const MOST_SPARES: usize = 4096;

#[derive(Default)]
struct Workshop {
    narrow_phase: NarrowPhase,
    old: Vec<Patch>,
    /// The lists of pairs that have parted, for pairs that meet.
    spares: Vec<Vec<Patch>>,
}

thread_local! {
    static WORKSHOP: RefCell<Workshop> = RefCell::default();
}

#[derive(Clone, Default)]
pub(crate) struct Contacts {
    /// Those with an end awake, sorted by their bodies. A sleeping island keeps its own.
    pub pairs: Vec<Contact>,
    pub links: Scratch<Links>,
    pub(super) matching: Matching,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Contact {
    pub bodies: [u32; 2],
    /// The smaller body as the larger saw it at the last narrow phase, and the distance within which that missed nothing.
    pub(super) measured_at: Pose,
    pub(super) margin: f32,
    /// The acceleration that its force would give the bodies, smoothed over time.
    pub(super) load: f32,
    /// The most in any of its patches.
    pub(super) points: u8,
    /// On the heap, since most pairs have none and the list of pairs is copied whenever it changes.
    pub patches: Vec<Patch>,
}

pub(crate) fn update_contacts(team: Team, state: &mut State, dt: f32) {
    let (bodies, Contacts { pairs, links, .. }) = (&state.bodies, &mut state.contacts);
    let fall = state.gravity.length() * dt;
    let links = links.blocks(pairs.len(), BLOCK);
    team.for_each(pairs.chunks_mut(BLOCK * LANES).zip(links), |(contacts, (links, linked))| {
        // The whole block is surveyed first, so that its patches are on their way when they are needed.
        let mut surveys = smallvec::SmallVec::<[Survey; BLOCK]>::new();
        dispatch!(team.simd, simd => for contacts in contacts.chunks(LANES) {
            let found = survey(simd, contacts, bodies, fall, dt);
            for lane in set_lanes(found.outdated & found.touching | found.rolling, contacts.len()) {
                prefetch(contacts[lane].patches.as_ptr());
            }
            surveys.push(found);
        });
        WORKSHOP.with_borrow_mut(|workshop| {
            let batches = contacts.chunks_mut(LANES).zip(links.chunks_mut(LANES)).zip(linked);
            for (((contacts, links), linked), survey) in batches.zip(&surveys) {
                *linked = workshop.update(contacts, links, survey, bodies, [fall, dt]);
            }
        });
    });
}

impl Workshop {
    /// Returns a bit for each of the links that it has written.
    fn update(
        &mut self,
        contacts: &mut [Contact],
        links: &mut [Link],
        survey: &Survey,
        bodies: &Arena<RigidBody>,
        [fall, dt]: [f32; 2],
    ) -> u16 {
        let ends =
            |contact: &Contact| [&bodies[contact.bodies[0] as usize], &bodies[contact.bodies[1] as usize]];
        let (mut touching, moves) = (survey.touching, |[a, b]: [&RigidBody; 2]| a.may_move() || b.may_move());
        for lane in set_lanes(survey.outdated, contacts.len()) {
            let (ends, contact) = (ends(&contacts[lane]), &mut contacts[lane]);
            if moves(ends) {
                let rotation = Quat { xyz: survey.rotation.xyz.lane(lane), w: survey.rotation.w[lane] };
                contact.measured_at = Pose { position: survey.position.lane(lane), rotation };
                contact.margin = survey.margin[lane];
                contact.measure(self, ends, Travel::of(ends, fall, dt));
                touching = touching & !(1 << lane) | u16::from(!contact.patches.is_empty()) << lane;
            }
        }
        for lane in set_lanes(survey.rolling & !survey.outdated, contacts.len()) {
            let ends = ends(&contacts[lane]);
            if moves(ends) {
                contacts[lane].patches.iter_mut().for_each(|patch| patch.roll(ends));
            }
        }
        for lane in set_lanes(touching, contacts.len()) {
            links[lane] = contacts[lane].link(ends(&contacts[lane]));
        }
        touching
    }
}

/// A direction of its own for each body. Shapes at exactly one place would all part along one line.
fn scatter(body: u32) -> Vec3 {
    let fraction = |multiplier: u32| (body.wrapping_mul(multiplier) >> 8) as f32 / 16_777_216.0;
    // The powers of the root of x⁴ = x + 1, which spread points evenly through a cube (Roberts 2018).
    vec3(fraction(0xD1B5_4A33), fraction(0xABC9_8389), fraction(0x8CB9_2BA7))
}

/// Whether a chassis stays clear of a mesh that moves by `travel` as it sees it. At speed it goes further in a step than it is above
/// the road, so a margin that is the same all round would take in every triangle under it. Its box against their planes costs far less.
fn skims([chassis, road]: [&RigidBody; 2], travel: Vec3, margin: f32) -> bool {
    let (Role::Vehicle, ShapeKind::Mesh(mesh)) = (chassis.tags.role, road.shape.kind()) else { return false };
    let pose = chassis.pose_at(Vec3::ZERO, chassis.rotation).relative_to(&road.pose_about(chassis));
    let (bounds, travel) = (chassis.shape.aabb(&Pose::IDENTITY), -road.rotation.inverse().rotate(travel));
    let (center, half, axes) = (pose.to_world(bounds.center()), bounds.size() * 0.5, pose.rotation.axes());
    let mut is_clear = !road.shape.contains(center);
    mesh.bvh().query(&bounds.transformed(&pose).swept(travel).expanded(margin), |triangle| {
        let normal = mesh.normal(triangle);
        let reach = half.x * normal.dot(axes[0]).abs()
            + half.y * normal.dot(axes[1]).abs()
            + half.z * normal.dot(axes[2]).abs();
        let height = normal.dot(center - mesh.corners(triangle)[0]);
        is_clear &= height.abs() - reach - (-normal.dot(travel) * height.signum()).positive_part() > margin;
    });
    is_clear
}

impl Contact {
    pub fn forget_forces(&mut self) {
        for patch in &mut self.patches {
            (patch.friction, patch.rolling) = (Patch::EMPTY.friction, Patch::EMPTY.rolling);
            patch.anchors.iter_mut().for_each(|[_, end]| *end = ripplet_compute::Record::new(end.xyz(), 0.0));
        }
    }

    pub(super) fn new(bodies: [u32; 2]) -> Self {
        Self { bodies, margin: -1.0, ..Self::default() }
    }

    #[inline]
    fn link(&self, [a, b]: [&RigidBody; 2]) -> Link {
        let thickness = |body: &RigidBody| if body.is_dynamic() { body.thickness } else { f32::MAX };
        let strain =
            self.load * GIVE_PER_ACCELERATION / (SINK_TOLERANCE * thickness(a).at_most(thickness(b)));
        Link { points: self.points, ..Link::between(self.bodies, [a, b], self.patches.len(), strain) }
    }

    /// Leaves a patch out of this step. The next one measures the pair again.
    pub(super) fn drop_patch(&mut self, index: usize) {
        self.patches.remove(index);
        self.margin = -1.0;
    }

    /// The offset between the centres at which to measure, and the margin. `None` if they will not meet.
    ///
    /// A wide margin gives the plane between the present nearest points. A fast body would hit that
    /// plane even if it misses the other, so such a pair is measured where a sweep finds it meeting.
    /// So is a ball that will bounce, whose direction depends on the very point.
    fn meeting(&mut self, [a, b]: [&RigidBody; 2], travel: Travel) -> Option<(Vec3, f32)> {
        let (mut offset, thickness) = (a.offset_to(b), a.thickness.at_most(b.thickness));
        if offset.length_squared() < 1e-10 * thickness * thickness {
            offset += (scatter(self.bodies[1]) - scatter(self.bodies[0])) * (1e-3 * thickness);
        }
        let straight = travel.straight.length();
        if skims([a, b], travel.straight, self.margin - straight)
            || skims([b, a], -travel.straight, self.margin - straight)
        {
            self.margin = 0.0;
            return None;
        }
        let is_fast = straight > thickness.at_least(4.0 * travel.curved);
        let glances = a.rolling_radius + b.rolling_radius > 0.0
            && straight > (0.02 * thickness).at_least(2.0 * travel.curved)
            && a.traits.restitution + b.traits.restitution > 0.0;
        if !is_fast && !glances {
            return Some((offset, self.margin));
        }
        let (first, second) =
            (a.shape.at(a.pose_at(Vec3::ZERO, a.rotation)), b.shape.at(b.pose_at(offset, b.rotation)));
        let narrow = self.margin - straight;
        if first.separation(second, if is_fast { narrow } else { 0.01 * thickness }).is_some() {
            return Some((offset, self.margin));
        }
        let Some((share, _)) = second.sweep(travel.straight, first) else {
            let margin = std::mem::replace(&mut self.margin, 0.0);
            return (!is_fast).then_some((offset, margin));
        };
        self.margin = -1.0;
        Some((offset + travel.straight * share, narrow))
    }

    fn measure(&mut self, workshop: &mut Workshop, [a, b]: [&RigidBody; 2], travel: Travel) {
        let Workshop { narrow_phase, old, spares } = workshop;
        let meeting = self.meeting([a, b], travel);
        old.clear();
        old.append(&mut self.patches);
        self.points = 0;
        if let Some((offset, margin)) = meeting {
            // Working about the first centre of mass keeps contacts as exact far from the origin as near it.
            let (pose_a, pose_b) = (a.pose_at(Vec3::ZERO, a.rotation), b.pose_at(offset, b.rotation));
            let manifolds = narrow_phase.collide(&a.shape, &pose_a, &b.shape, &pose_b, margin);
            if self.patches.capacity() == 0 && !manifolds.is_empty() {
                self.patches = spares.pop().unwrap_or_else(|| Vec::with_capacity(manifolds.len()));
            }
            for manifold in manifolds {
                let origins = [-pose_a.position, offset - pose_a.position];
                let mut patch = Patch::new(manifold, [a, b], origins, self.margin < 0.0);
                if let Some(same) = old.iter().position(|old| old.normal.xyz().dot(patch.normal.xyz()) > 0.95)
                {
                    patch.inherit_forces(&old[same]);
                    old.swap_remove(same);
                }
                self.points = self.points.max(patch.points as u8);
                self.patches.push(patch);
            }
            if self.margin > 0.0 {
                // A pair that is well apart need not be looked at until it has gone most of the way.
                let spared = 0.5 * a.contact_margin().at_most(b.contact_margin());
                self.margin = (narrow_phase.gap() - spared).at_least(self.margin);
            }
        }
        if self.patches.is_empty() {
            let list = std::mem::take(&mut self.patches);
            spares.extend((list.capacity() > 0 && spares.len() < MOST_SPARES).then_some(list));
            self.load = 0.0;
        }
    }
}
