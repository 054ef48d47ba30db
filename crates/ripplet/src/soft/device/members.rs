//! Deformables to and from a GPU.

use super::{DeviceSoft, MOST_PARTS, PART, WIDEST_TALLY};
use crate::soft::cloth::{DeviceHinge, DeviceTrio};
use crate::soft::effort::Schedule;
use crate::soft::model::Model;
use crate::soft::rope::RopeSegment;
use crate::soft::solid::DeviceCell;
use crate::soft::solver::Member;
use crate::soft::{Deformable, Kind, Structure};
use crate::world::State;
use crate::{Quat, Vec3};
use ripplet_compute::Record;
use ripplet_compute::gpu::{Gpu, GpuError};

/// A triangle's last number is its deformable, and above that a bit for each side whose edge it stands for, and then a bit for
/// each of those that is smooth.
const MEMBER_BITS: u32 = 26;

ripplet_compute::layout! {
    /// What no step changes of a deformable. Each pair is the first of something, and the end of them.
    #[derive(Default)]
    pub(in crate::soft) struct SoftMember {
        vertices: (u32, u32),
        triangles: (u32, u32),
        trios: (u32, u32),
        cells: (u32, u32),
        /// The first of its segments, if it is a rope.
        segments: u32,
        kind: u32,
        is_frozen: bool,
        is_free: bool,
        is_adrift: bool,
        self_collides: bool,
        slips: bool,
        wettability: f32,
        friction: f32,
        drag: f32,
        damping: f32,
        cell: f32,
        /// The number of its springs, and the square of the frequency of its springs, cells or shape matching.
        springs: f32,
        frequency_squared: f32,
        bending_effort: f32,
        /// Of cloth: the area of a unit of mass, and the coefficients of drag and of lift.
        aerodynamics: Vec3,
        /// Its gas's pressure, volume and ambient pressure, or zero.
        gas: Vec3,
        /// μ, λ and the yield stress; or a rope's stiffness in stretch, bending and twist.
        material: Vec3,
        is_matched: bool,
    }

    /// What a step keeps of a deformable, and tells the host.
    #[derive(Default)]
    pub(super) struct MemberReport {
        pin_force: Vec3,
        has_run_away: bool,
        /// Of shape matching.
        rotation: Quat,
        peak_load: f32,
        mean_load: f32,
        inverted: f32,
        gathering: f32,
    }
}

ripplet_compute::shader! {
    "members.wgsl",
    constants [MEMBER_BITS, CLOTH = Kind::Cloth as u32, ROPE = Kind::Rope as u32, SOLID = Kind::Solid as u32],
    layouts [SoftMember, MemberReport]
}

/// Which stages have anything to do.
#[derive(Default)]
pub(super) struct Present {
    pub ropes: bool,
    pub solids: bool,
    pub gases: bool,
    pub matched: bool,
    pub segments: usize,
}

/// The elements of all deformables, as they are gathered to be sent.
#[derive(Default)]
pub(in crate::soft) struct Elements {
    pub trios: Vec<DeviceTrio>,
    pub hinges: Vec<DeviceHinge>,
    pub cells: Vec<DeviceCell>,
    pub segments: Vec<RopeSegment>,
}

/// The same as they come back. Each deformable takes its own off the front. Their impulses are those of a substep `h`.
pub(in crate::soft) struct Fetches<'a> {
    pub trios: &'a mut dyn Iterator<Item = DeviceTrio>,
    pub hinges: &'a mut dyn Iterator<Item = DeviceHinge>,
    pub cells: &'a mut dyn Iterator<Item = DeviceCell>,
    pub segments: &'a mut dyn Iterator<Item = RopeSegment>,
    pub h: f32,
}

/// A rope's segments stand in as triangles with no area.
fn list_triangles(structure: &Structure, member: u32, first: u32, all: &mut Vec<(u32, u32, u32, u32)>) {
    let edges = |kind: usize| structure.features[kind].iter().map(move |&[a, b, _]| ([a, b], kind == 3));
    let mut unclaimed: std::collections::BTreeMap<_, _> = edges(1).chain(edges(3)).collect();
    let own = if structure.kind == Kind::Rope { &structure.features[1] } else { &structure.triangles };
    let mut own = own.clone();
    if structure.kind == Kind::Rope {
        own.sort_unstable();
    }
    for corners in own {
        let flags = |side: usize| {
            let [a, b] = [corners[side], corners[(side + 1) % 3]];
            unclaimed
                .remove(&[a.min(b), a.max(b)])
                .map_or(0, |is_smooth| (1 | u32::from(is_smooth) << 3) << side)
        };
        let (flags, [a, b, c]) = ((0..3).map(flags).sum::<u32>(), corners.map(|vertex| first + vertex));
        all.push((a, b, c, member | flags << MEMBER_BITS));
    }
}

impl DeviceSoft {
    pub fn send(&mut self, gpu: &mut Gpu, state: &State) {
        let (mut elements, mut triangles, mut members, mut reports) =
            (Elements::default(), Vec::new(), Vec::new(), Vec::new());
        (self.vertices, self.present) = Default::default();
        self.members.clear();
        for (number, (index, deformable)) in (0..).zip(state.deformables.entries()) {
            let (Deformable { structure, model, frozen, .. }, first) = (deformable, self.vertices as u32);
            self.vertices += deformable.positions.len();
            self.members.push(Member { index, vertices: first as usize..self.vertices });
            let before =
                [triangles.len(), elements.trios.len(), elements.cells.len(), elements.segments.len()]
                    .map(|count| count as u32);
            list_triangles(structure, number, first, &mut triangles);
            let (settings, mut report) = (&structure.settings, MemberReport::default());
            let mut member = SoftMember {
                vertices: (first, self.vertices as u32),
                triangles: (before[0], triangles.len() as u32),
                segments: before[3],
                kind: structure.kind as u32,
                is_frozen: *frozen,
                is_free: !deformable.is_pinned() && structure.kind != Kind::Rope,
                is_adrift: deformable.is_adrift(),
                self_collides: settings.self_collision && !frozen,
                slips: settings.wetting.slips,
                wettability: settings.wetting.wettability(),
                friction: settings.friction,
                drag: settings.drag,
                damping: settings.damping,
                cell: structure.cell,
                ..SoftMember::default()
            };
            match model {
                _ if *frozen => {}
                Model::Cloth(sheet) => {
                    report.gathering =
                        sheet.describe(&deformable.positions, (number, &mut member), &mut elements)
                }
                Model::Rope(rod) => rod.describe(structure, &mut member, &mut elements),
                Model::Elastic(_, cells) => {
                    report.inverted = cells.describe((number, &mut member), &mut elements)
                }
                Model::Matched(_, matching) => report.rotation = matching.describe(&mut member),
            }
            (member.trios, member.cells) =
                ((before[1], elements.trios.len() as u32), (before[2], elements.cells.len() as u32));
            self.present.solids |= structure.kind == Kind::Solid;
            self.present.gases |= member.gas != Vec3::ZERO;
            self.present.matched |= member.is_matched;
            members.push(member);
            reports.push(report);
        }
        (self.present.ropes, self.present.segments) =
            (!elements.segments.is_empty(), elements.segments.len());
        self.parts = self
            .members
            .iter()
            .map(|member| member.vertices.len().div_ceil(PART))
            .max()
            .unwrap_or(1)
            .min(MOST_PARTS);
        self.bending = members.iter().map(|member| member.bending_effort).collect();
        self.bending.sort_by(f32::total_cmp);
        self.bending.dedup();
        // The elements come with forces, which are the impulses of a substep of one second.
        (self.triangles, self.schedule) = (triangles.len(), Schedule { h: 1.0, ..Schedule::default() });
        gpu.reserve("member_states", members.len());
        gpu.reserve("member_tallies", members.len() * self.parts * WIDEST_TALLY);
        self.collisions.describe(&members, self.vertices);
        gpu.write("members", members);
        gpu.write("member_reports", reports);
        self.send_vertices(gpu, state);
        send_fans(gpu, &triangles, self.vertices);
        gpu.write("soft_triangles", triangles);
        self.send_elements(gpu, elements);
    }

    fn send_vertices(&self, gpu: &mut Gpu, state: &State) {
        let each = || {
            (0u32..)
                .zip(state.deformables.iter())
                .flat_map(|(number, own)| (0..own.positions.len()).map(move |at| (number, own, at)))
        };
        gpu.write(
            "vertex_positions",
            each().map(|(_, own, at)| Record::new(own.positions[at], own.structure.radius)),
        );
        let mobility =
            |own: &Deformable, at: usize| own.structure.inverse_masses[at] * f32::from(!own.frozen);
        gpu.write(
            "vertex_velocities",
            each().map(|(_, own, at)| Record::new(own.velocities[at], mobility(own, at))),
        );
        gpu.write("vertex_remainders", each().map(|(_, own, at)| own.remainders[at]));
        gpu.write(
            "vertex_rests",
            each().map(|(_, own, at)| Record::new(own.structure.rest[at], own.structure.masses[at])),
        );
        gpu.write("vertex_members", each().map(|(number, ..)| number));
        gpu.reserve_all(&["vertex_moves", "vertex_received", "vertex_starts"], self.vertices);
        gpu.clear("vertex_areas", self.vertices);
        gpu.reserve("pulls", if self.present.matched { self.vertices } else { 0 });
    }

    fn send_elements(&mut self, gpu: &mut Gpu, Elements { trios, hinges, cells, segments }: Elements) {
        self.colours[0].upload(gpu, self.vertices, trios.len(), |trio| trios[trio].corners);
        self.colours[1].upload(gpu, self.vertices, hinges.len(), |hinge| hinges[hinge].corners.into());
        self.colours[2].upload(gpu, self.vertices, cells.len(), |cell| cells[cell].corners.into());
        gpu.reserve_all(&["rope_band", "rope_unknowns"], 4 * segments.len());
        gpu.reserve("rope_rows", 6 * segments.len());
        gpu.write("trios", trios);
        gpu.write("hinges", hinges);
        gpu.write("cells", cells);
        gpu.write("rope_segments", segments);
    }

    /// Sends the leashes and the attachments.
    pub fn send_controls(&mut self, gpu: &mut Gpu, state: &State) {
        let leashed = self.members.iter().map(|member| (member, &state.deformables[member.index]));
        let leashed: Vec<_> =
            leashed.map(|(member, own)| (member, own, own.leash.as_ref().filter(|_| !own.frozen))).collect();
        gpu.write("is_leashed", leashed.iter().map(|(_, _, leash)| leash.is_some()));
        for (member, own, leash) in leashed {
            leash.iter().for_each(|leash| {
                _ = gpu.write_at("tethers", member.vertices.start, leash.tethers(&own.structure))
            });
        }
        self.collisions.send_ties(gpu, state, &self.members);
    }

    pub fn fetch(&self, gpu: &mut Gpu, state: &mut State) -> Result<(), GpuError> {
        let [positions, velocities, remainders, reports, trios, hinges, cells, segments] = gpu.fetch([
            ("vertex_positions", self.vertices),
            ("vertex_velocities", self.vertices),
            ("vertex_remainders", self.vertices),
            ("member_reports", self.members.len()),
            ("trios", self.colours[0].rows()),
            ("hinges", self.colours[1].rows()),
            ("cells", self.colours[2].rows()),
            ("rope_segments", self.present.segments),
        ])?;
        let mut vertices =
            positions.items::<Record>().zip(velocities.items::<Record>()).zip(remainders.items());
        let (trios, hinges, cells, segments) =
            (&mut trios.items(), &mut hinges.items(), &mut cells.items(), &mut segments.items());
        let mut fetches = Fetches { trios, hinges, cells, segments, h: self.schedule.h };
        for (member, report) in self.members.iter().zip(reports.items::<MemberReport>()) {
            let own = &mut state.deformables[member.index];
            for (at, ((position, velocity), remainder)) in (0..member.vertices.len()).zip(&mut vertices) {
                (own.positions[at], own.velocities[at], own.remainders[at]) =
                    (position.xyz(), velocity.xyz(), remainder);
            }
            own.touch_forces.clear();
            match &mut own.model {
                _ if own.frozen && !report.has_run_away => {}
                Model::Cloth(sheet) => sheet.take(&mut fetches, report.gathering),
                Model::Rope(rod) => rod.take(&mut fetches),
                Model::Elastic(_, cells) => cells.take(&mut fetches),
                Model::Matched(_, matching) => matching.take(report.rotation),
            }
            if own.frozen {
                own.freeze();
            }
        }
        Ok(())
    }
}

/// The triangles round each vertex.
fn send_fans(gpu: &mut Gpu, triangles: &[(u32, u32, u32, u32)], vertices: usize) {
    let mut uses: Vec<_> = triangles
        .iter()
        .zip(0u32..)
        .flat_map(|(&(a, b, c, _), triangle)| [a, b, c].map(|vertex| (vertex, triangle)))
        .collect();
    uses.sort_unstable();
    gpu.write(
        "fan_starts",
        (0..=vertices as u32).map(|vertex| uses.partition_point(|used| used.0 < vertex) as u32),
    );
    gpu.write("fans", uses.iter().map(|used| used.1));
}
