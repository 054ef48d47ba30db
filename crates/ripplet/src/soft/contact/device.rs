//! The contacts and attachments of deformables on a GPU.
//!
//! Each vertex, and then each triangle, lists the pairs that it may come near in the next few substeps. In each substep those
//! that are near become touches. One vertex solves the touches that are its alone, and the rest are coloured.

use crate::soft::attachment::Hitch;
use crate::soft::device::SoftMember;
use crate::soft::solver::{CLOTH_SWEEPS, Member};
use crate::soft::{Kind, Partner};
use crate::solver::{DeviceReactions, Gather};
use crate::world::State;
use crate::{Quat, Vec3};
use ripplet_compute::gpu::{Colours, Gpu, GpuError, List};
use ripplet_compute::{NO_NODE, Real};
use ripplet_geometry::gpu::BoxTree;

/// The cells that the fastest vertex may pass before pairs are found anew.
const HORIZON: f32 = 2.0;
/// The rounds in which the guard pushes pairs apart between two looks by the host, and before it makes zones.
const ROUNDS_AT_ONCE: u32 = 4;
const PUSHING_ROUNDS: u32 = 16;

ripplet_compute::layout! {
    /// An attachment: to a point of a body, or with [`NO_NODE`] for that, to another vertex.
    struct Tie { point: Vec3, body: u32, frame: Quat, vertex: u32, other: u32, is_clamp: bool }

    /// What the last round of the guard found.
    struct GuardStatus { has_strayed: bool, has_changed: bool, meets_dynamic: bool, shared_touches: bool }
}

ripplet_compute::shader!(layouts [Tie, GuardStatus]);

const STATUS: (&str, usize) = ("guard_status", 1);

pub(in crate::soft) struct DeviceCollisions {
    vertices: usize,
    triangles: usize,
    bodies: usize,
    ties: usize,
    smallest_cell: f32,
    sweeps: u32,
    has_ropes: bool,
    pub top_speed: f32,
    pairs: List,
    touches: List,
    /// The slots of the table that remembers the last touches, and the length of their substep.
    memory: (usize, f32),
    colours: Colours,
    pub reactions: DeviceReactions,
    status: GuardStatus,
    /// The time that the pairs were found for, and how much of it has passed.
    span: f32,
    age: f32,
}

impl DeviceCollisions {
    pub fn new(gpu: &mut Gpu) -> Self {
        Self {
            vertices: 0,
            triangles: 0,
            bodies: 0,
            ties: 0,
            smallest_cell: 0.0,
            sweeps: 1,
            has_ropes: false,
            top_speed: 0.0,
            pairs: gpu.new_list(),
            touches: gpu.new_list(),
            memory: (0, 1.0),
            colours: Colours::new("touches"),
            reactions: DeviceReactions::new("touches"),
            status: GuardStatus {
                has_strayed: false,
                has_changed: false,
                meets_dynamic: false,
                shared_touches: false,
            },
            span: 0.0,
            age: 0.0,
        }
    }

    pub fn describe(&mut self, members: &[SoftMember], vertices: usize) {
        let has = |kind: Kind| members.iter().any(|member| member.kind == kind as u32);
        (self.vertices, self.triangles) =
            (vertices, members.last().map_or(0, |last| last.triangles.1 as usize));
        (self.sweeps, self.has_ropes) = (if has(Kind::Cloth) { CLOTH_SWEEPS } else { 1 }, has(Kind::Rope));
        self.smallest_cell = members.iter().fold(f32::MAX, |least, member| member.cell.at_most(least));
        self.memory.0 = 0;
    }

    /// Sends the attachments by their vertices, and the vertices that do not collide with a wall.
    pub fn send_ties(&mut self, gpu: &mut Gpu, state: &State, members: &[Member]) {
        self.bodies = state.bodies.slots().len();
        let number = |index: u32| members.partition_point(|member| member.index < index as usize);
        let (mut ties, mut exempt) = (Vec::new(), Vec::new());
        for member in members {
            let (attachments, first) =
                (&state.deformables[member.index].attachments, member.vertices.start as u32);
            ties.extend(attachments.ties.iter().map(|&(vertex, hitch)| {
                let loose = Tie {
                    point: Vec3::ZERO,
                    body: NO_NODE,
                    frame: Quat::IDENTITY,
                    vertex: first + vertex,
                    other: NO_NODE,
                    is_clamp: false,
                };
                match hitch {
                    Hitch::Body { body, point, clamp } => Tie {
                        point,
                        body,
                        frame: clamp.unwrap_or_default(),
                        is_clamp: clamp.is_some(),
                        ..loose
                    },
                    Hitch::Vertex { deformable, vertex } => {
                        Tie { other: members[number(deformable)].vertices.start as u32 + vertex, ..loose }
                    }
                }
            }));
            exempt.extend(attachments.exempt.iter().map(|&(partner, vertex)| match partner {
                Partner::Body(body) => (first + vertex, body),
                Partner::Deformable(index) => (first + vertex, (self.bodies + number(index)) as u32),
            }));
        }
        ties.sort_by_key(|tie| tie.vertex);
        exempt.sort_unstable();
        self.ties = ties.len();
        gpu.write("ties", ties);
        gpu.choose(&["listed_pairs"], "deformables");
        gpu.write("listed_pairs", [(exempt.len() as u32, 0)].into_iter().chain(exempt));
    }

    pub fn begin_step(&mut self) {
        (self.span, self.age) = (0.0, 0.0);
    }

    /// Finds the pairs for the planned moves of `h` seconds, and for up to `remaining` seconds in all.
    fn search(&mut self, gpu: &mut Gpu, surfaces: &BoxTree, h: f32, remaining: f32) {
        gpu.stage("soft pairs");
        (self.span, self.age) =
            ((HORIZON * self.smallest_cell / self.top_speed).at_most(remaining).at_least(h), 0.0);
        let (seekers, margin) = (self.vertices + self.triangles, super::points::MARGIN * self.smallest_cell);
        gpu.reserve("foreseen", self.vertices);
        gpu.reserve("foreseen_bodies", self.bodies);
        gpu.reserve("soft_pair_starts", seekers + 1);
        gpu.reserve_all(&["soft_pairs", "nears", "near_starts"], self.pairs.capacity + 1);
        gpu.choose(&["listed_pairs"], "deformables");
        gpu.run("foresee", self.vertices + self.bodies, (self.span,));
        // Solid bodies have no guard, so their pairs must hold for longer than the span.
        gpu.run("bound_surfaces", self.bodies + self.triangles, (self.span + h, h));
        surfaces.refit(gpu);
        for room in [0, self.pairs.capacity as u32] {
            gpu.run("pair_vertices", self.vertices, (room, self.span, self.ties as u32, margin));
            gpu.run("pair_triangles", self.triangles, (room, self.span, margin));
            if room == 0 {
                gpu.scan("soft_pair_starts", seekers, Some(&self.pairs));
            }
        }
    }

    pub fn find_touches(
        &mut self,
        gpu: &mut Gpu,
        surfaces: &BoxTree,
        h: f32,
        remaining: f32,
    ) -> Result<(), GpuError> {
        gpu.run("plan_moves", self.vertices, (false,));
        gpu.swap("soft_touches", "old_touches");
        let mut must_search = self.age == 0.0;
        let sizes = loop {
            if must_search {
                self.search(gpu, surfaces, h, remaining);
            }
            gpu.stage("soft touches");
            let room = self.touches.capacity;
            gpu.reserve("soft_touches", room);
            gpu.reserve("rope_holds", if self.has_ropes { room } else { 0 });
            self.reactions.reserve(gpu, room);
            Colours::reserve(gpu, room);
            gpu.clear(STATUS.0, STATUS.1);
            gpu.run("measure_pairs", &self.pairs, ());
            gpu.run("pick_pairs", &self.pairs, ());
            gpu.scan("near_starts", &self.pairs, Some(&self.touches));
            gpu.run("make_touches", &self.pairs, (room as u32, self.memory.0 as u32, h / self.memory.1));
            self.colours.begin(gpu, &self.touches, self.vertices);
            let [lengths, sizes, status] = gpu.fetch([List::LENGTHS, self.colours.sizes(), STATUS])?;
            must_search = !self.pairs.fits(&lengths);
            if self.touches.fits(&lengths) && !must_search {
                self.status = status.first();
                break sizes;
            }
        };
        let count = self.touches.length;
        self.colours.finish(gpu, (&self.touches).into(), count, sizes)?;
        self.memory = (2 * count, h);
        if count == 0 {
            self.reactions.index(gpu, 0, [0, self.bodies]);
            return Ok(());
        }
        gpu.clear("touch_table", self.memory.0);
        gpu.run("remember_touches", count, ());
        self.reactions.index(gpu, count, [0, self.bodies]);
        if self.status.meets_dynamic {
            self.reactions.gather(gpu, Gather::Keep);
        }
        if self.status.shared_touches {
            self.colours.sweep(gpu, "warm_start_touch", ());
        }
        if self.has_ropes {
            gpu.run("begin_holds", count, ());
        }
        gpu.run("solve_single_touches", self.vertices, (true,));
        self.push_bodies(gpu);
        Ok(())
    }

    fn push_bodies(&self, gpu: &mut Gpu) {
        if self.status.meets_dynamic {
            self.reactions.gather(gpu, Gather::Push);
        }
    }

    pub fn solve(&self, gpu: &mut Gpu) {
        if self.touches.length > 0 {
            gpu.stage("soft touches");
            self.reactions.choose(gpu);
            for sweep in (0..self.sweeps).filter(|_| self.status.shared_touches) {
                self.colours.sweep(gpu, "solve_shared_touch", (sweep == 0, sweep + 1 == self.sweeps));
            }
            gpu.run("solve_single_touches", self.vertices, (false,));
            self.push_bodies(gpu);
        }
    }

    /// Gives the bodies that do not move the force on them.
    pub fn settle(&self, gpu: &mut Gpu) {
        self.reactions.choose(gpu);
        gpu.run("settle_touches", self.touches.length, ());
        self.reactions.gather(gpu, Gather::LoadStill);
    }

    fn share_in_zones(&self, gpu: &mut Gpu, of_velocities: bool) {
        for kernel in ["clear_zones", "measure_zones", "sum_zones", "move_zones"] {
            gpu.run(kernel, self.vertices, (of_velocities,));
        }
    }

    /// Shortens the planned moves until no pair crosses.
    pub fn guard(
        &mut self,
        gpu: &mut Gpu,
        surfaces: &BoxTree,
        h: f32,
        remaining: f32,
    ) -> Result<(), GpuError> {
        let (mut rounds, mut is_fresh) = (0, self.age + h > 1.001 * self.span);
        if is_fresh {
            self.search(gpu, surfaces, h, remaining);
        }
        gpu.choose(&["parents"], "deformables");
        gpu.reserve_all(&["nudges", "parents", "zones"], self.vertices);
        // The rounds end, since each of the later ones joins two zones.
        loop {
            gpu.stage("guard");
            let before = rounds;
            rounds += if before == 0 || before > PUSHING_ROUNDS { 1 } else { ROUNDS_AT_ONCE };
            for round in before..rounds {
                gpu.clear(STATUS.0, STATUS.1);
                if round <= PUSHING_ROUNDS {
                    gpu.run("count_crossings", &self.pairs, ());
                    gpu.run("push_pairs_apart", &self.pairs, ());
                    gpu.run("nudge_vertices", self.vertices, ());
                } else {
                    gpu.run("join_zones", &self.pairs, ());
                    self.share_in_zones(gpu, false);
                }
            }
            let nodes = self.vertices + if is_fresh { 0 } else { self.bodies };
            gpu.run(
                "find_strays",
                nodes,
                (self.age + h, self.span, super::points::MARGIN * self.smallest_cell),
            );
            let [lengths, status] = gpu.fetch([List::LENGTHS, STATUS])?;
            let GuardStatus { has_strayed, has_changed, .. } = status.first();
            if !self.pairs.fits(&lengths) || has_strayed {
                self.search(gpu, surfaces, h, remaining);
                is_fresh = true;
            } else if !has_changed {
                break;
            }
        }
        if rounds > PUSHING_ROUNDS + 1 {
            self.share_in_zones(gpu, true);
        }
        self.age += h;
        Ok(())
    }
}
