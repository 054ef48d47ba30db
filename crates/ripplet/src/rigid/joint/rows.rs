//! The general joint on lanes.
//!
//! The slides are the parts of the gap d between the anchors along the first frame's axes, and the turns are
//! as [`Turn`] gives them. Those axes turn with the first body, so its arm reaches to the second anchor:
//!
//! ```text
//! slide rates = axes · (v_b + ω_b × r_b − v_a − ω_a × (r_a + d))        turn rates = halfway axes · (ω_b − ω_a)
//! ```
//!
//! A pass solves the locked axes as one [`Block`], and then each driven row with the locked ones held.

use super::block::{Block, Six, at};
use super::coordinates::Turn;
use super::description::{CONE, DISTANCE, ROWS};
use super::drive::{DriveLanes, Row};
use super::outcome::{Outcome, arms, joints_of, prefetch_joints};
use super::{JointState, softness};
use crate::rigid::Rigids;
use crate::rigid::ends::{Ends, Pair, SweptBodies};
use crate::rigid::moving::MovingBodies;
use crate::rigid::rows::{Batch, Ending, Members, Pass};
use crate::rigid::softness::Softness;
use crate::{Quat, Vec3, vec3};
use ripplet_compute::{Lanes, Real, Record, Simd, Sym3, Wide, gather, gather_all};

ripplet_compute::shader!("rows.wgsl", constants [CLOSING_SPEED, DISTANCE, CONE, STIFFNESS = super::STIFFNESS, RATE = super::RATE]);

/// A joint may be made, or its bodies put, far from where it holds them. It then closes no faster than
/// this, in m/s or rad/s.
pub(super) const CLOSING_SPEED: f32 = 20.0;

/// A motor that is slower than this, in m/s or rad/s, has arrived or stalled.
const STALLED: f32 = 1e-4;

#[derive(Clone, Default)]
pub(crate) struct JointBatch {
    ends: Ends,
    /// One in the lanes that lock each axis, and the axes that any lane locks and the rows that any drives.
    locked: [Lanes; 6],
    any_locked: u8,
    any_driven: u8,
    /// As the step began.
    initial_offset: Vec3<Lanes>,
    initial_arms: [Vec3<Lanes>; 2],
    initial_frames: [Quat<Lanes>; 2],
    initial_inertia: [Sym3<Lanes>; 2],
    /// In the present substep. Both arms reach the second anchor.
    arms: [Vec3<Lanes>; 2],
    axes: [Vec3<Lanes>; 6],
    errors: [Lanes; 6],
    /// C̈, from velocities that no warm start has disturbed.
    curving: [Vec3<Lanes>; 2],
    twist: Lanes,
    alignment: Lanes,
    block: Block,
    impulses: [Lanes; 6],
    total: [Vec3<Lanes>; 2],
    drives: [DriveLanes; ROWS],
}

const fn is_turn(row: usize) -> bool {
    row >= 3 && row != DISTANCE
}

#[inline(always)]
fn load_six<S: Simd>(simd: S, values: &[Lanes; 6]) -> Six<S> {
    let mut loaded = [Wide::splat(simd, 0.0); 6];
    for (wide, lanes) in loaded.iter_mut().zip(values) {
        *wide = lanes.load(simd);
    }
    loaded
}

impl JointBatch {
    /// The force and the torque that have these parts along the axes.
    #[inline(always)]
    fn in_world<S: Simd>(&self, simd: S, parts: &Six<S>) -> [Vec3<Wide<S>>; 2] {
        let mut sums = [Vec3::splat(Wide::splat(simd, 0.0)); 2];
        for (axis, part) in parts.iter().enumerate() {
            sums[axis / 3] += self.axes[axis].load(simd) * *part;
        }
        sums
    }

    #[inline(always)]
    fn along_axes<S: Simd>(&self, simd: S, vectors: [Vec3<Wide<S>>; 2]) -> Six<S> {
        let mut parts = [vectors[0].x; 6];
        for (axis, part) in parts.iter_mut().enumerate() {
            *part = self.axes[axis].load(simd).dot(vectors[axis / 3]);
        }
        parts
    }

    /// The mean rates over a coming time `h`, in which the anchors and the axes turn: Ċ + ½h·C̈.
    #[inline(always)]
    fn coming_rates<S: Simd>(&self, simd: S, h: f32, (a, b): &Pair<S>) -> Six<S> {
        let slip = b.velocity_at(self.arms[1].load(simd)) - a.velocity_at(self.arms[0].load(simd));
        let (sliding, turning) =
            (self.curving[0].load(simd) * (0.5 * h), self.curving[1].load(simd) * (0.5 * h));
        self.along_axes(simd, [slip + sliding, b.angular - a.angular + turning])
    }

    #[inline(always)]
    fn note_curving<S: Simd>(&mut self, simd: S, (a, b): &Pair<S>) {
        let arms = [self.arms[0].load(simd), self.arms[1].load(simd)];
        let slip = b.velocity_at(arms[1]) - a.velocity_at(arms[0]);
        let sliding = b.angular.cross(b.angular.cross(arms[1]))
            - a.angular.cross(a.angular.cross(arms[0]) + slip + slip);
        self.curving = [sliding.store(), b.angular.cross(a.angular).store()];
    }

    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, parts: &Six<S>, (a, b): &mut Pair<S>) {
        let [impulse, torque] = self.in_world(simd, parts);
        a.push(-impulse, impulse.cross(self.arms[0].load(simd)) - torque);
        b.push(impulse, self.arms[1].load(simd).cross(impulse) + torque);
    }

    /// Measures the joint with the bodies where they now are. The locked axes keep `held`, in the world.
    #[inline(always)]
    fn place<S: Simd>(
        &mut self,
        simd: S,
        offset: Vec3<Wide<S>>,
        arms: [Vec3<Wide<S>>; 2],
        frames: [Quat<Wide<S>>; 2],
        held: [Vec3<Wide<S>>; 2],
    ) {
        let (gap, zero) = (offset + (arms[1] - arms[0]), Wide::splat(simd, 0.0));
        let (arms, turn) =
            ([arms[0] + gap, arms[1]], Turn::between(frames[0], frames[1], self.twist.load(simd)));
        let (slides, turns) = (frames[0].axes(), turn.halfway.axes());
        let slid = vec3(slides[0].dot(gap), slides[1].dot(gap), slides[2].dot(gap));
        (self.arms, self.twist, self.alignment) =
            ([arms[0].store(), arms[1].store()], turn.angles.x.store(), turn.alignment.store());

        for axis in 0..3 {
            (self.axes[axis], self.axes[axis + 3]) = (slides[axis].store(), turns[axis].store());
            (self.errors[axis], self.errors[axis + 3]) = (slid[axis].store(), turn.angles[axis].store());
        }
        self.errors[3] = (turn.angles.x * turn.alignment).store();
        let locked = load_six(simd, &self.locked);
        let held = self.along_axes(simd, held);
        for axis in 0..6 {
            self.impulses[axis] = (held[axis] * locked[axis]).store();
        }

        for (row, drive) in
            self.drives.iter_mut().enumerate().filter(|(row, _)| self.any_driven >> row & 1 == 1)
        {
            let (position, direction) = if row < 6 {
                let mut direction = Vec3::splat(zero);
                direction[row % 3] = zero + 1.0;
                ([slid, turn.angles][row / 3][row % 3], direction)
            } else {
                let vector = if row == CONE { vec3(zero, turn.angles.y, turn.angles.z) } else { slid };
                (
                    vector.length(),
                    Vec3::select(
                        vector.length().above(zero + 1e-9),
                        vector.normalize_or_zero(),
                        vec3(zero, zero + 1.0, zero),
                    ),
                )
            };
            (drive.position, drive.direction) =
                (position.store(), [direction.x.store(), direction.y.store(), direction.z.store()]);
        }
    }

    /// Finds the response of the axes as they are placed.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, (a, b): &Pair<S>) {
        let (mut k, arms) =
            ([Wide::splat(simd, 0.0); 21], [self.arms[0].load(simd), self.arms[1].load(simd)]);
        let mut levers = [arms; 3];
        for (i, levers) in levers.iter_mut().enumerate() {
            let slide = self.axes[i].load(simd);
            *levers = [arms[0].cross(slide), arms[1].cross(slide)];
        }
        let (mobility, inverse_inertia) = (a.mobility + b.mobility, a.inverse_inertia + b.inverse_inertia);
        for i in 0..3 {
            let turned = [a.inverse_inertia * levers[i][0], b.inverse_inertia * levers[i][1]];
            let (slid, spun) =
                (self.axes[i].load(simd).scale(mobility), inverse_inertia * self.axes[i + 3].load(simd));
            for j in 0..=i {
                k[at(i, j)] = turned[0].dot(levers[j][0])
                    + turned[1].dot(levers[j][1])
                    + slid.dot(self.axes[j].load(simd));
                k[at(i + 3, j + 3)] = spun.dot(self.axes[j + 3].load(simd));
            }
            for j in 3..6 {
                k[at(j, i)] = (turned[0] + turned[1]).dot(self.axes[j].load(simd));
            }
        }
        self.block.eliminate(k, &load_six(simd, &self.locked), self.any_locked);
    }

    /// Scales every impulse, and returns their sum along each axis.
    #[inline(always)]
    fn rescale<S: Simd>(&mut self, simd: S, scale: f32) -> Six<S> {
        let mut sums = load_six(simd, &self.impulses);
        for (sum, stored) in sums.iter_mut().zip(&mut self.impulses) {
            *sum = *sum * scale;
            *stored = sum.store();
        }
        for (row, drive) in
            self.drives.iter_mut().enumerate().filter(|(row, _)| self.any_driven >> row & 1 == 1)
        {
            let impulse = drive.rescale(simd, scale);
            for (sum, direction) in sums[if is_turn(row) { 3 } else { 0 }..].iter_mut().zip(&drive.direction)
            {
                *sum += direction.load(simd) * impulse;
            }
        }
        sums
    }

    #[inline(always)]
    fn solve_locked<S: Simd>(&mut self, simd: S, ahead: f32, softness: Softness, ends: &mut Pair<S>) {
        let (mut errors, locked, zero) =
            (self.coming_rates(simd, ahead, ends), load_six(simd, &self.locked), Wide::splat(simd, 0.0));
        for axis in 0..6 {
            let closing = (self.errors[axis].load(simd) * softness.rate)
                .at_most(zero + CLOSING_SPEED)
                .at_least(zero - CLOSING_SPEED);
            errors[axis] = (errors[axis] + closing) * locked[axis] * (1.0 - softness.leak);
        }
        let mut changes = self.block.times::<S, 0>(simd, [errors[0], errors[1], errors[2]]);
        let turning = self.block.times::<S, 3>(simd, [errors[3], errors[4], errors[5]]);
        for axis in 0..6 {
            let old = self.impulses[axis].load(simd);
            changes[axis] = (changes[axis] + turning[axis]) * locked[axis] - old * softness.leak;
            self.impulses[axis] = (old + changes[axis]).store();
        }
        self.push(simd, &changes, ends);
    }

    #[inline(always)]
    fn solve_driven<S: Simd>(
        &mut self,
        simd: S,
        [h, ahead]: [f32; 2],
        softness: Softness,
        ends: &mut Pair<S>,
    ) {
        let (mut rates, locked, zero) =
            (self.coming_rates(simd, ahead, ends), load_six(simd, &self.locked), Wide::splat(simd, 0.0));
        let (mut changes, motor_rate) = ([zero; 6], super::softness(h, h).rate);
        for (row, drive) in
            self.drives.iter_mut().enumerate().filter(|(row, _)| self.any_driven >> row & 1 == 1)
        {
            let first = if is_turn(row) { 3 } else { 0 };
            let mut direction = [zero; 3];
            for (part, value) in direction.iter_mut().enumerate() {
                *value = drive.direction[part].load(simd) * (-locked[first + part] + 1.0);
            }
            let column = if is_turn(row) {
                self.block.times::<S, 3>(simd, direction)
            } else {
                self.block.times::<S, 0>(simd, direction)
            };
            let (mut velocity, mut response) = (zero, zero);
            for part in 0..3 {
                velocity += direction[part] * rates[first + part];
                response += direction[part] * column[first + part];
            }
            if row == DISTANCE {
                // A length grows as its end moves across it.
                let across = (vec3(rates[0], rates[1], rates[2]).length_squared() - velocity * velocity)
                    * (0.5 * ahead);
                velocity += across / (drive.position.load(simd) + across.abs() * h + 1e-9);
            }
            let scale = if row == 3 { self.alignment.load(simd) } else { zero + 1.0 };
            let change = drive.solve(simd, h, softness, motor_rate, Row { velocity, response, scale });
            for axis in 0..6 {
                rates[axis] += column[axis] * change;
                changes[axis] -= column[axis] * change * locked[axis];
            }
            for part in 0..3 {
                changes[first + part] += direction[part] * change;
            }
        }
        for axis in 0..6 {
            self.impulses[axis] = (self.impulses[axis].load(simd) + changes[axis] * locked[axis]).store();
        }
        self.push(simd, &changes, ends);
    }

    #[inline(always)]
    fn follow<S: Simd>(&mut self, simd: S, ends: &mut Pair<S>, bodies: &SweptBodies<'_>) {
        let ((shift_a, turn_a), (shift_b, turn_b)) =
            (self.ends.moved(simd, 0, bodies), self.ends.moved(simd, 1, bodies));
        self.ends.turn_inertias(simd, &self.initial_inertia, [turn_a, turn_b], ends);
        let arms =
            [turn_a.rotate(self.initial_arms[0].load(simd)), turn_b.rotate(self.initial_arms[1].load(simd))];
        let frames = [turn_a * self.initial_frames[0].load(simd), turn_b * self.initial_frames[1].load(simd)];
        let held = self.in_world(simd, &load_six(simd, &self.impulses));
        self.place(simd, self.initial_offset.load(simd) + (shift_b - shift_a), arms, frames, held);
        self.weigh(simd, ends);
    }
}

impl Batch for JointBatch {
    fn ends(&mut self) -> &mut Ends {
        &mut self.ends
    }

    #[inline(always)]
    fn prefetch_items(next: &[Members], world: &Rigids<'_>) {
        prefetch_joints(next, world);
    }

    #[inline(always)]
    fn prefetch(&self, _: Pass, _: &Self) {}

    #[inline(always)]
    fn prepare<S: Simd>(&mut self, simd: S, members: &Members, world: &Rigids<'_>, bodies: &MovingBodies) {
        let joints = joints_of(members, world);
        (self.locked, self.any_locked, self.any_driven, self.total) = Default::default();
        for (lane, JointState { settings, .. }) in joints[..members.count].iter().enumerate() {
            (0..6).for_each(|axis| self.locked[axis][lane] = f32::from(settings.locked >> axis & 1));
            self.any_locked |= settings.locked;
            for drive in &settings.drives {
                if self.any_driven >> drive.row & 1 == 0 {
                    self.drives[drive.row].clear();
                    self.any_driven |= 1 << drive.row;
                }
                self.drives[drive.row].set_lane(
                    lane,
                    drive,
                    settings.tether.filter(|_| drive.row == DISTANCE),
                );
            }
        }
        let (ends, placements) = self.ends.prepare(simd, bodies);
        let (offset, arms) =
            (placements[0].offset_to(&placements[1]), arms(simd, &joints, (&self.ends, &placements), bodies));
        let [(force, twist), (torque, _)] = gather_all(
            simd,
            #[inline(always)]
            |lane| {
                [
                    Record::new(joints[lane].last_force, joints[lane].twist),
                    Record::new(joints[lane].last_torque, 0.0),
                ]
            },
        );
        let mut frames = [placements[0].rotation, placements[1].rotation];
        for end in 0..2 {
            let (xyz, w) = gather(
                simd,
                #[inline(always)]
                |lane| {
                    let rotation = joints[lane].frames[end].rotation;
                    Record::new(rotation.xyz, rotation.w)
                },
            );
            frames[end] = frames[end] * Quat { xyz, w };
            (self.initial_arms[end], self.initial_frames[end]) = (arms[end].store(), frames[end].store());
        }
        (self.initial_offset, self.initial_inertia, self.twist) =
            (offset.store(), self.ends.inverse_inertia, twist.store());
        self.place(simd, offset, arms, frames, [force, torque]);
        self.weigh(simd, &ends);
        self.note_curving(simd, &ends);
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, pass: Pass, bodies: &SweptBodies<'_>) -> bool {
        let mut ends = self.ends.read(simd, bodies);
        let (h, softness) = match pass {
            Pass::Separate { .. } | Pass::Impact { .. } => return false,
            Pass::WarmStart { scale } => {
                let impulses = self.rescale(simd, scale);
                self.push(simd, &impulses, &mut ends);
                self.ends.write(&ends, bodies);
                return false;
            }
            Pass::Solve { h, resolution } => (h, softness(h, resolution)),
            Pass::Relax { h } => {
                self.follow(simd, &mut ends, bodies);
                (h, Softness::RIGID)
            }
        };
        let ahead = if let Pass::Solve { .. } = pass { h } else { 0.0 };
        if self.any_locked != 0 {
            self.solve_locked(simd, ahead, softness, &mut ends);
        }
        if self.any_driven != 0 {
            self.solve_driven(simd, [h, ahead], softness, &mut ends);
        }
        self.ends.write(&ends, bodies);
        if let Pass::Relax { .. } = pass {
            self.note_curving(simd, &ends);
            let impulses = self.rescale(simd, 1.0);
            let [impulse, torque] = self.in_world(simd, &impulses);
            self.total =
                [(self.total[0].load(simd) + impulse).store(), (self.total[1].load(simd) + torque).store()];
        }
        false
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, members: &Members, world: &Rigids<'_>, ending: Ending) {
        let (lever, mut gap) = (self.arms[1].load(simd).length(), Wide::splat(simd, 0.0));
        for axis in 0..6 {
            let error = (self.errors[axis].load(simd) * self.locked[axis].load(simd)).abs();
            gap = (if axis < 3 { error } else { error * lever }).at_least(gap);
        }
        for row in (0..ROWS).filter(|&row| !is_turn(row) && self.any_driven >> row & 1 == 1) {
            gap = self.drives[row].excess(simd).at_least(gap);
        }
        let (last, total) = (
            self.in_world(simd, &load_six(simd, &self.impulses)),
            [self.total[0].load(simd), self.total[1].load(simd)],
        );
        let (finite, rate) = (|value: f32| if value.is_finite() { value } else { 0.0 }, 1.0 / ending.h);
        Outcome { last, total, gap }.store(members, world, ending, |lane, joint| {
            (joint.is_driven, joint.twist) = (false, finite(self.twist[lane]));
            for drive in &mut joint.settings.drives {
                let lanes = &self.drives[drive.row];
                let moved =
                    lanes.position[lane] - std::mem::replace(&mut drive.position, lanes.position[lane]);
                joint.is_driven |= drive.motor.max_force > 0.0 && moved.abs() > STALLED * ending.dt;
                drive
                    .forces
                    .iter_mut()
                    .zip(&lanes.impulses)
                    .for_each(|(force, impulse)| *force = finite(impulse[lane] * rate));
            }
        });
    }
}
