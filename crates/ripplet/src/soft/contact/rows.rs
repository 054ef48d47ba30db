//! Touches of `N` vertices, coloured and solved on lanes with Coulomb friction.
//!
//! Rows share a body by splitting its mass. Between the times that the body is given their impulses, each row
//! follows the velocity of its own part of it.

use super::Memory;
use super::pinch::{Jaw, OPPOSITE, squeeze};
use super::touch::{Grip, Touch};
use crate::Vec3;
use crate::rigid::MovingBodies;
use crate::soft::Vertices;
use crate::soft::batch::{Corners, Shared, sweep};
use crate::solver::{Reactions, Shares, Solids};
use ripplet_compute::{Colouring, LANES, Lanes, NO_NODE, Real, Record, Simd, Team, Wide, dispatch};

ripplet_compute::shader!("rows.wgsl", constants[CARRY]);

/// Batches in a block of parallel work, which has its own shares.
const BLOCK: usize = 32;
/// The part of the last substep's impulse that starts the next.
const CARRY: f32 = 0.95;

#[derive(Clone)]
struct Batch<const N: usize> {
    corners: Corners<N>,
    weights: [Lanes; N],
    normal: Vec3<Lanes>,
    /// The target, plus the body's velocity.
    goal: Vec3<Lanes>,
    /// Across the normal and along it. Until the bodies are split, the first is the vertices' response.
    mass: Lanes,
    normal_mass: Lanes,
    /// The response of its part of the body, likewise.
    give: [Lanes; 2],
    friction: Lanes,
    /// The most impulse across the normal beyond friction's: all that it takes for a tie, and none for a contact.
    hold: Lanes,
    impulse: Vec3<Lanes>,
    meets_dynamic: bool,
    /// Whether the last sweep neither found nor left an impulse in any lane.
    is_idle: bool,
}

/// The bodies of a batch, each with its row's target and the impulse that it has had.
type Ends = [Option<(Grip, Vec3, Vec3)>; LANES];

#[derive(Default)]
pub(in crate::soft) struct Rows<const N: usize> {
    pub touches: Vec<Touch>,
    colouring: Colouring,
    batches: Vec<Batch<N>>,
    ends: Vec<Ends>,
    /// Pairs of rows, each as its batch times sixteen plus its lane.
    pinches: Vec<[usize; 2]>,
    by_vertex: Vec<(u32, usize)>,
    meets_dynamic: bool,
}

impl<const N: usize> Default for Batch<N> {
    fn default() -> Self {
        let (corners, normal, goal, mass, normal_mass, give, friction, hold, impulse, meets_dynamic) =
            Default::default();
        Self {
            corners,
            weights: [Lanes::default(); N],
            normal,
            goal,
            mass,
            normal_mass,
            give,
            friction,
            hold,
            impulse,
            meets_dynamic,
            is_idle: false,
        }
    }
}

impl<const N: usize> Rows<N> {
    /// Returns how many blocks of shares it needs.
    pub fn colour(&mut self, vertices: usize) -> usize {
        let touches = &self.touches;
        self.colouring.build(vertices, touches.len(), |index| {
            std::array::from_fn::<_, N, _>(|corner| touches[index].vertices[corner])
        });
        let count = self.colouring.batches().len();
        self.pinches.clear();
        self.batches.resize_with(count, Batch::default);
        self.ends.resize(count, [None; LANES]);
        self.blocks()
    }

    pub fn blocks(&self) -> usize {
        self.batches.len().div_ceil(BLOCK)
    }

    pub fn pack(&mut self, team: Team, solids: &Solids, shares: &mut [Shares]) {
        let (touches, velocities, bodies) = (&self.touches, &solids.vertices.velocities, &solids.bodies);
        let blocks = self
            .batches
            .chunks_mut(BLOCK)
            .zip(self.ends.chunks_mut(BLOCK))
            .zip(self.colouring.batches().chunks(BLOCK));
        team.for_each(blocks.zip(shares), |(((batches, ends), members), shares)| {
            for ((batch, ends), members) in batches.iter_mut().zip(ends).zip(members) {
                *batch = Batch::default();
                for (lane, &member) in members.iter().take_while(|&&member| member != NO_NODE).enumerate() {
                    let touch = &touches[member as usize];
                    let grip = touch.enlist(bodies, velocities.len(), shares);
                    batch.push(touch, velocities, grip.map_or(Vec3::ZERO, |grip| grip.velocity(bodies)));
                    batch.meets_dynamic |= grip.is_some_and(|grip| grip.weight > 0.0);
                    ends[lane] = grip.map(|grip| (grip, touch.target, Vec3::ZERO));
                }
            }
        });
        self.meets_dynamic = self.batches.iter().any(|batch| batch.meets_dynamic);
    }

    /// Once every row has enlisted.
    pub fn split_masses(&mut self, team: Team, reactions: &Reactions) {
        team.for_each(self.batches.chunks_mut(BLOCK).zip(self.ends.chunks(BLOCK)), |(batches, ends)| {
            for (batch, ends) in batches.iter_mut().zip(ends) {
                batch.normal_mass = batch.mass;
                for (lane, end) in
                    ends[..batch.corners.count].iter().enumerate().filter(|_| batch.meets_dynamic)
                {
                    if let Some((grip, ..)) = end {
                        batch.give[0][lane] = grip.split(reactions);
                        batch.give[1][lane] = grip.split(reactions) * grip.along_normal;
                        batch.mass[lane] += batch.give[0][lane];
                        batch.normal_mass[lane] += batch.give[1][lane];
                    }
                }
                for masses in [&mut batch.mass, &mut batch.normal_mass] {
                    masses.iter_mut().for_each(|mass| *mass = mass.inverse_or_zero());
                }
            }
        });
    }

    pub fn warm_start(
        &mut self,
        team: Team,
        memory: &Memory,
        h: f32,
        velocities: &mut [Record],
        shares: &mut [Shares],
    ) {
        let (touches, members) = (&self.touches, self.colouring.batches());
        sweep(
            team,
            self.colouring.colours(),
            &mut self.batches,
            BLOCK,
            velocities,
            |first, batches, velocities| {
                for (batch, members) in batches.iter_mut().zip(&members[first..]) {
                    for (lane, &member) in members[..batch.corners.count].iter().enumerate() {
                        batch
                            .impulse
                            .set_lane(lane, memory.force(touches[member as usize].name) * (CARRY * h));
                    }
                }
                dispatch!(team.simd, simd => for batch in batches {
                    batch.push_vertices(simd, batch.corners.read(simd, velocities), batch.impulse.load(simd), velocities);
                });
            },
        );
        if self.meets_dynamic {
            self.push_bodies(team, false, shares);
        }
    }

    pub fn remember(&self, memory: &mut Memory, h: f32) {
        for (batch, members) in self.batches.iter().zip(self.colouring.batches()) {
            let rows = members[..batch.corners.count].iter().enumerate();
            let forces = rows.map(|(lane, &member)| {
                (self.touches[member as usize].name, batch.impulse.lane(lane) * (1.0 / h))
            });
            memory.forces.extend(forces.filter(|&(name, force)| name != 0 && force != Vec3::ZERO));
        }
    }

    /// Sweeps after the first leave out the batches that it found idle. Sorting the pressing rows together would leave
    /// more so, but an order that changes in every substep keeps a pile of cloth from coming to rest.
    pub fn solve(
        &mut self,
        team: Team,
        sweeps: u32,
        velocities: &mut [Record],
        bodies: &MovingBodies,
        shares: &mut [Shares],
    ) {
        let (ends, colours) = (&self.ends, self.colouring.colours());
        for count in 0..sweeps {
            sweep(team, colours, &mut self.batches, BLOCK, velocities, |first, batches, velocities| {
                if count == 0 {
                    batches
                        .iter_mut()
                        .zip(&ends[first..])
                        .for_each(|(batch, ends)| batch.follow(ends, bodies));
                }
                let due = batches.iter_mut().filter(|batch| count == 0 || !batch.is_idle);
                dispatch!(team.simd, simd => for batch in due { batch.solve(simd, velocities) });
            });
        }
        for &rows in &self.pinches {
            let change = squeeze(rows.map(|row| self.batches[row / LANES].jaw(row % LANES)));
            for (row, change) in rows.into_iter().zip([change, -change]) {
                let impulse = &mut self.batches[row / LANES].impulse;
                impulse.set_lane(row % LANES, impulse.lane(row % LANES) + change);
            }
        }
        if self.meets_dynamic {
            self.push_bodies(team, false, shares);
        }
    }

    /// For each vertex that a dynamic body touches, finds the nearest contact that opposes it.
    pub fn find_pinches(&mut self) {
        self.by_vertex.clear();
        for (batch, number) in self.batches.iter().zip(0..).filter(|_| self.colouring.colours().len() > 1) {
            self.by_vertex.extend(
                (0..batch.corners.count).map(|lane| (batch.corners.vertices[0][lane], number * LANES + lane)),
            );
        }
        self.by_vertex.sort_unstable();
        let jaw = |row: usize| self.batches[row / LANES].jaw(row % LANES);
        for rows in self.by_vertex.chunk_by(|a, b| a.0 == b.0) {
            let pairs =
                rows.iter().flat_map(|&(_, first)| rows.iter().map(move |&(_, second)| [first, second]));
            let opposed =
                pairs.filter(|&[a, b]| jaw(a).give[0] > 0.0 && jaw(a).normal.dot(jaw(b).normal) < OPPOSITE);
            let closing = |&[a, b]: &[usize; 2]| (jaw(a).goal - jaw(b).goal).dot(jaw(a).normal);
            self.pinches.extend(opposed.max_by(|a, b| closing(a).total_cmp(&closing(b))));
        }
    }

    /// Gives dynamic bodies, or `all`, what they have not had yet.
    pub fn push_bodies(&mut self, team: Team, all: bool, shares: &mut [Shares]) {
        team.for_each(
            self.batches.chunks(BLOCK).zip(self.ends.chunks_mut(BLOCK)).zip(shares),
            |((batches, ends), shares)| {
                for (batch, ends) in batches.iter().zip(ends).filter(|(batch, _)| all || batch.meets_dynamic)
                {
                    for (lane, end) in ends[..batch.corners.count].iter_mut().enumerate() {
                        if let Some((grip, _, given)) = end {
                            let impulse = batch.impulse.lane(lane);
                            shares.push_body(
                                grip.share,
                                std::mem::replace(given, impulse) - impulse,
                                grip.arm,
                            );
                        }
                    }
                }
            },
        );
    }

    /// Each vertex of each row, with the impulse that it got.
    pub fn visit_impulses(&self, mut visit: impl FnMut(u32, Vec3)) {
        for batch in &self.batches {
            for lane in 0..batch.corners.count {
                let impulse = batch.impulse.lane(lane);
                (0..N).for_each(|corner| {
                    visit(batch.corners.vertices[corner][lane], impulse * batch.weights[corner][lane])
                });
            }
        }
    }

    pub fn add_received(&self, vertices: &mut Vertices) {
        self.visit_impulses(|vertex, impulse| vertices.received[vertex as usize] += impulse);
    }
}

impl<const N: usize> Batch<N> {
    #[inline]
    fn push(&mut self, touch: &Touch, velocities: &[Record], body_velocity: Vec3) {
        let lane = self.corners.count;
        self.corners.push(std::array::from_fn(|corner| touch.vertices[corner]));
        for corner in 0..N {
            let weight = touch.weights[corner];
            self.weights[corner][lane] = weight;
            self.mass[lane] += weight * weight * velocities[touch.vertices[corner] as usize].w();
        }
        self.normal.set_lane(lane, touch.normal);
        self.goal.set_lane(lane, touch.target + body_velocity);
        self.friction[lane] = touch.friction;
        self.hold[lane] = if touch.normal == Vec3::ZERO { f32::MAX } else { 0.0 };
    }

    /// Takes its goals from the bodies as they now move.
    fn follow(&mut self, ends: &Ends, bodies: &MovingBodies) {
        for (lane, end) in ends[..if self.meets_dynamic { self.corners.count } else { 0 }].iter().enumerate()
        {
            end.inspect(|(grip, target, _)| self.goal.set_lane(lane, *target + grip.velocity(bodies)));
        }
    }

    fn jaw(&self, lane: usize) -> Jaw {
        Jaw {
            normal: self.normal.lane(lane),
            goal: self.goal.lane(lane),
            give: [self.give[0][lane], self.give[1][lane]],
            friction: self.friction[lane],
            impulse: self.impulse.lane(lane),
        }
    }

    #[inline(always)]
    fn solve<S: Simd>(&mut self, simd: S, velocities: &Shared<'_>) {
        let (state @ (before, _), mut lacking) = (self.corners.read(simd, velocities), self.goal.load(simd));
        for (velocity, weight) in before.iter().zip(&self.weights) {
            lacking -= *velocity * weight.load(simd);
        }
        let (old, normal) = (self.impulse.load(simd), self.normal.load(simd));
        let stopping = old + lacking * self.mass.load(simd);
        let push = (old.dot(normal) + lacking.dot(normal) * self.normal_mass.load(simd)).positive_part();
        let limit = push * self.friction.load(simd) + self.hold.load(simd);
        let impulse = normal * push + (stopping - normal * stopping.dot(normal)).clamp_length(limit);
        self.impulse = impulse.store();
        self.is_idle = (push + limit + old.length_squared()).above(push.constant(0.0)).bits() == 0;
        if self.is_idle {
            return;
        }
        if self.meets_dynamic {
            let (change, across, along) = (impulse - old, self.give[0].load(simd), self.give[1].load(simd));
            self.goal =
                (self.goal.load(simd) - change * across - normal * (change.dot(normal) * (along - across)))
                    .store();
        }
        self.push_vertices(simd, state, impulse - old, velocities);
    }

    #[inline(always)]
    fn push_vertices<S: Simd>(
        &self,
        simd: S,
        (before, inverse_masses): ([Vec3<Wide<S>>; N], [Wide<S>; N]),
        impulse: Vec3<Wide<S>>,
        velocities: &Shared<'_>,
    ) {
        // Backward, so that the first corner overwrites the unused ones that repeat it.
        for corner in (0..N).rev() {
            let w = inverse_masses[corner];
            self.corners.write(
                corner,
                before[corner] + impulse * (self.weights[corner].load(simd) * w),
                w,
                velocities,
            );
        }
    }
}
