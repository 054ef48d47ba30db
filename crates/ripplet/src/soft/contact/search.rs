//! Finds the pairs that may come near each other in the next few substeps.
//!
//! Each point is foreseen to move straight on, give or take a margin, and the pairs stay good until one strays
//! further. Two things are ruled out if a plane parts them both at the start and at the end of those paths, so
//! neighbours that fall or swing together cost no more than at rest. Features are in packs of sixteen: a tree finds
//! the packs that meet, and lanes test one feature against a whole pack.

use super::pairs::{PairBatch, PairKind};
use super::points::Points;
use crate::soft::batch::Corners;
use crate::soft::{Member, Partner};
use crate::world::State;
use crate::{Aabb, Vec3};
use ripplet_compute::{Dispatcher, LANES, Lanes, Mask, Real, Record, Simd, Team, Wide, dispatch, set_lanes};
use ripplet_geometry::Bvh;

ripplet_compute::shader!("search.wgsl", constants [REST_SHARE, MARGIN = super::points::MARGIN, MOST_TRAVEL = super::MOST_TRAVEL]);

/// Packs in a block of parallel work.
const BLOCK: usize = 16;
/// Two parts of one deformable keep no more than this share of their distance at rest.
const REST_SHARE: f32 = 0.5;

#[derive(Clone, Copy)]
struct Pack {
    points: Corners<3>,
    owner: u32,
    /// The lowest and the highest corner of each feature's box, at the start and at the end.
    boxes: [[Vec3<Lanes>; 2]; 2],
    bounds: [Aabb; 2],
}

#[derive(Default)]
pub(super) struct Block {
    pub pairs: Vec<PairBatch>,
    /// The packs that the one in hand meets, each with those of its lanes that do.
    met: Vec<(u32, u16)>,
}

#[derive(Default)]
pub(super) struct Search {
    /// Of vertices, edges and triangles.
    packs: [Vec<Pack>; 3],
    /// How many packs of edges come before the smooth ones.
    sharp: usize,
    /// Over the packs of edges and of triangles.
    trees: [Bvh; 2],
    swept: Vec<Aabb>,
    pub blocks: Vec<Block>,
    /// Where each point was, and how far it was foreseen to go, in the frame that drifts with all.
    starts: Vec<Record>,
    paths: Vec<Record>,
    drift: Vec3,
    /// The time that the paths take, and how much of it has passed.
    span: f32,
    pub age: f32,
}

impl Search {
    pub fn pack(&mut self, state: &State, members: &[Member], points: &Points) {
        let pack = |owner: u32, features: &mut dyn Iterator<Item = [u32; 3]>| {
            let mut points = Corners::default();
            features.for_each(|feature| points.push(feature));
            Pack { points, owner, boxes: Default::default(), bounds: [Aabb::EMPTY; 2] }
        };
        self.packs.iter_mut().for_each(Vec::clear);
        for kind in 0..4 {
            self.sharp = self.packs[1].len();
            let packs = &mut self.packs[[0, 1, 2, 1][kind]];
            for (member, owner) in members.iter().zip(0..) {
                let (runs, first) = (
                    state.deformables[member.index].structure.features[kind].chunks(LANES),
                    member.vertices.start as u32,
                );
                packs.extend(runs.map(|run| {
                    pack(owner, &mut run.iter().map(|feature| feature.map(|vertex| vertex + first)))
                }));
            }
            let runs = points
                .body_features
                .get(kind)
                .into_iter()
                .flat_map(|features| features.chunk_by(|a, b| a.0 == b.0))
                .flat_map(|features| features.chunks(LANES));
            packs.extend(runs.map(|run| pack(run[0].0, &mut run.iter().map(|feature| feature.1))));
        }
        (self.span, self.age) = (0.0, 0.0);
    }

    /// Whether the pairs hold throughout the coming moves, which take `h` seconds.
    pub fn covers(&self, points: &Points, h: f32) -> bool {
        let share = (self.age + h) / self.span;
        let is_near = |point: usize| {
            let gone = points.positions[point].xyz() - self.starts[point].xyz() + points.moves[point].xyz();
            let margin = points.rest[point].w();
            (gone - (self.paths[point].xyz() + self.drift) * share).length_squared() <= margin * margin
        };
        share <= 1.001 && (0..points.positions.len()).all(is_near)
    }

    /// Finds the pairs for the coming moves of `h` seconds, and for up to `remaining` seconds in all.
    pub fn run(&mut self, team: Team, state: &State, points: &Points, h: f32, remaining: f32) {
        (self.span, self.age) = (points.horizon(h).at_most(remaining).at_least(h), 0.0);
        let scale = self.span / h;
        self.drift = Aabb::from_points(points.moves.iter().map(Record::xyz)).center() * scale;
        self.starts.clone_from(&points.positions);
        self.paths.clear();
        self.paths.extend(
            points
                .moves
                .iter()
                .zip(&points.rest)
                .map(|(step, rest)| Record::new(step.xyz() * scale - self.drift, rest.w())),
        );
        let (starts, paths) = (&self.starts, &self.paths);
        team.for_each(self.packs.iter_mut().flat_map(|packs| packs.chunks_mut(4 * BLOCK)), |packs| {
            dispatch!(team.simd, simd => for pack in packs { pack.fit(simd, starts, paths) });
        });
        for (tree, packs) in self.trees.iter_mut().zip(&self.packs[1..]) {
            self.swept.clear();
            self.swept.extend(packs.iter().map(Pack::swept));
            tree.rebuild(&self.swept);
        }

        let mut blocks = std::mem::take(&mut self.blocks);
        let runs = |kind: usize| {
            (0..[self.packs[0].len(), self.sharp][kind]).step_by(BLOCK).map(move |first| (kind, first))
        };
        blocks.resize_with(blocks.len().max(runs(0).count() + runs(1).count()), Block::default);
        blocks.iter_mut().for_each(|block| block.pairs.clear());
        team.for_each(blocks.iter_mut().zip(runs(0).chain(runs(1))), |(block, (kind, first))| {
            let kind = [PairKind::VertexTriangle, PairKind::EdgeEdge][kind];
            let mut sieve = Sieve {
                search: self,
                state,
                points,
                dispatcher: team.simd,
                queue: PairBatch { kind, ..PairBatch::default() },
                kept: &mut block.pairs,
            };
            dispatch!(team.simd, simd => sieve.run(simd, first, &mut block.met));
        });
        self.blocks = blocks;
    }
}

impl Pack {
    #[inline(always)]
    fn fit<S: Simd>(&mut self, simd: S, starts: &[Record], paths: &[Record]) {
        let ((mut corners, radii), (paths, margins)) =
            (self.points.gather(simd, starts), self.points.gather(simd, paths));
        let skin = Vec3::splat(radii[0] + margins[0]);
        for time in 0..2 {
            let [a, b, c] = corners;
            let [low, high] = [(a.min(b).min(c) - skin).store(), (a.max(b).max(c) + skin).store()];
            let mut bounds = Aabb::EMPTY;
            for lane in 0..LANES {
                bounds = bounds.union(Aabb { min: low.lane(lane), max: high.lane(lane) });
            }
            (self.boxes[time], self.bounds[time]) = ([low, high], bounds);
            corners = [a + paths[0], b + paths[1], c + paths[2]];
        }
    }

    fn swept(&self) -> Aabb {
        self.bounds[0].union(self.bounds[1])
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> [Aabb; 2] {
        let [[low, high], [later_low, later_high]] = &self.boxes;
        [
            Aabb { min: low.lane(lane), max: high.lane(lane) },
            Aabb { min: later_low.lane(lane), max: later_high.lane(lane) },
        ]
    }

    /// The lanes whose boxes no face of this moving box stays clear of.
    #[inline(always)]
    fn meeting<S: Simd>(&self, simd: S, [start, end]: &[Aabb; 2]) -> u16 {
        let ([[low, high], [later_low, later_high]], mut apart) = (&self.boxes, Mask::first(simd, 0));
        for axis in 0..3 {
            let above = low[axis].load(simd).above(Wide::splat(simd, start.max[axis]))
                & later_low[axis].load(simd).above(Wide::splat(simd, end.max[axis]));
            let below = high[axis].load(simd).below(Wide::splat(simd, start.min[axis]))
                & later_high[axis].load(simd).below(Wide::splat(simd, end.min[axis]));
            apart = apart | above | below;
        }
        !apart.bits()
    }
}

/// Queues the pairs whose boxes meet, and keeps those that may really come near.
struct Sieve<'a> {
    search: &'a Search,
    state: &'a State,
    points: &'a Points,
    dispatcher: Dispatcher,
    queue: PairBatch,
    kept: &'a mut Vec<PairBatch>,
}

impl Sieve<'_> {
    fn may_collide(&self, a: u32, b: u32) -> bool {
        let [first, second] = [a, b].map(|owner| &self.points.owners[owner as usize]);
        match (first.neighbour, second.neighbour) {
            (None, None) => a != b || first.self_collides,
            (Some((_, met)), None) => met == b,
            (None, Some((_, met))) => met == a,
            (Some(_), Some(_)) => false,
        }
    }

    /// For the block of packs from `first` on. The pairs of one vertex come together.
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, first: usize, met: &mut Vec<(u32, u16)>) {
        let (search, is_edges) = (self.search, self.queue.kind == PairKind::EdgeEdge);
        let (own, others, tree) = match is_edges {
            true => (&search.packs[1][..search.sharp], &search.packs[1], &search.trees[0]),
            false => (&search.packs[0][..], &search.packs[2], &search.trees[1]),
        };
        for (pack, index) in own[first..].iter().take(BLOCK).zip(first as u32..) {
            met.clear();
            // Between soft bodies, vertices and triangles keep all but the sharp edges apart.
            let is_soft_body = self.points.owners[pack.owner as usize].is_soft_body;
            let edges = index..if is_soft_body { search.sharp as u32 } else { u32::MAX };
            tree.query(&pack.swept(), |other| {
                if (edges.contains(&other) || !is_edges)
                    && self.may_collide(pack.owner, others[other as usize].owner)
                {
                    met.push((other, 0));
                }
            });
            for (other, lanes) in met.iter_mut() {
                *lanes = pack.meeting(simd, &others[*other as usize].bounds);
            }
            met.retain(|(_, lanes)| *lanes != 0);
            for lane in set_lanes(met.iter().fold(0, |any, (_, lanes)| any | lanes), pack.points.count) {
                let ([a, b, _], boxes) = (pack.points.lane(lane), pack.lane(lane));
                for &(number, _) in met.iter().filter(|(_, lanes)| lanes >> lane & 1 == 1) {
                    let (other, earlier) = (
                        &others[number as usize],
                        if is_edges && number == index { (1 << lane) - 1 } else { 0 },
                    );
                    for found in set_lanes(other.meeting(simd, &boxes) & !earlier, other.points.count) {
                        let [x, y, z] = other.points.lane(found);
                        self.offer(
                            if is_edges { [a, b, x, y] } else { [a, x, y, z] },
                            (a != x) & (a != y) & (a != z) & (b != x) & (b != y),
                        );
                    }
                }
            }
        }
        self.flush();
    }

    /// It writes the pair whether or not it `counts`, which spares the processor a guess.
    #[inline(always)]
    fn offer(&mut self, pair: [u32; 4], counts: bool) {
        let queue = &mut self.queue.points;
        for (lanes, point) in queue.vertices.iter_mut().zip(pair) {
            lanes[queue.count % LANES] = point;
        }
        queue.count += usize::from(counts);
        if queue.count == LANES {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let (PairBatch { kind, points: queue, .. }, Search { starts, paths, .. }) =
            (&self.queue, self.search);
        let owner = |corner: usize, lane: usize| self.points.owner_of[queue.vertices[corner][lane] as usize];
        let (near, clearance) = dispatch!(self.dispatcher, simd => {
            let ((starts, radii), (paths, margins)) = (queue.gather(simd, starts), queue.gather(simd, paths));
            let (closest, mut clearance) = (kind.closest(starts), radii[0] + radii[3]);
            let room = closest.distance.at_most(kind.separation(closest.normal, &starts, &paths)) - margins[0] - margins[3];
            let mut is_own = Lanes::default();
            for lane in set_lanes(room.below(clearance).bits(), queue.count) {
                is_own[lane] = f32::from(owner(0, lane) == owner(3, lane));
            }
            let is_own = is_own.load(simd).above(room.constant(0.0));
            if is_own.bits() != 0 {
                let at_rest = kind.closest(queue.gather(simd, &self.points.rest).0).distance * REST_SHARE;
                clearance = Real::select(is_own, at_rest.at_most(clearance), clearance);
            }
            // The two lips of a tear are in one place at rest.
            ((room.below(clearance) & clearance.above(radii[0].at_most(radii[3]) * 0.01)).bits(), clearance.store())
        });
        for lane in set_lanes(near, queue.count) {
            let pair = queue.lane(lane);
            if !self.is_exempt(&pair[..kind.split()], pair[3])
                && !self.is_exempt(&pair[kind.split()..], pair[0])
            {
                if self.kept.last().is_none_or(|batch| batch.points.count == LANES) {
                    self.kept.push(PairBatch { kind: *kind, ..PairBatch::default() });
                }
                let last = self.kept.len() - 1;
                let batch = &mut self.kept[last];
                batch.clearance[batch.points.count] = clearance[lane];
                batch.points.push(pair);
            }
        }
        self.queue.points.count = 0;
    }

    /// Whether a point of this side is attached to the owner of the point `other`.
    #[inline(always)]
    fn is_exempt(&self, side: &[u32], other: u32) -> bool {
        let owner = self.points.owner(side[0]);
        let Partner::Deformable(index) = owner.partner else { return false };
        let attachments = &self.state.deformables[index as usize].attachments;
        !attachments.ties.is_empty()
            && side
                .iter()
                .any(|point| attachments.is_exempt(self.points.owner(other).partner, point - owner.first))
    }
}
