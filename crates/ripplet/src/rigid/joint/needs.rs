//! What each joint asks of its island: how fine its substeps must be.

use super::description::TURNS;
use super::{JointState, Joints};
use crate::rigid::{Link, RigidBody};
use crate::solver::LONGEST_SUBSTEP;
use crate::world::State;
use ripplet_compute::{LANES, Lanes, Real, Record, Simd, Sym3, Team, Wide, dispatch, gather_all, prefetch};

ripplet_compute::shader!("needs.wgsl", constants [EASY_SWING, GAP_TOLERANCE, LASTING_GAP_TOLERANCE, EASY_SPIN, TURNS]);

const BLOCK: usize = 16 * LANES;
/// A force F on an arm r swings a body at √(F·r/I) rad/s. This is the most of that at the longest substep.
const EASY_SWING: f32 = 150.0;
/// The share of the smaller body's radius by which an island's joints may part on average.
const GAP_TOLERANCE: f32 = 0.003;
/// The same for any one joint, over a second or so.
const LASTING_GAP_TOLERANCE: f32 = 0.015;
/// The fastest that a jointed body may turn at the longest substep, in rad/s.
const EASY_SPIN: f32 = 48.0;

pub(crate) fn link_joints(team: Team, state: &mut State) {
    let (bodies, Joints { all, links }, awake) =
        (&state.bodies, &mut state.joints, &mut state.activity.joints);
    awake.tidy();
    links.resize(all.slots().len(), Link::default());
    team.for_listed(links, awake.listed(), BLOCK, |indices, first, links| {
        dispatch!(team.simd, simd => for (batch, own) in indices.chunks(LANES).enumerate() {
            for &index in indices.iter().skip((batch + 1) * LANES).take(LANES) {
                prefetch(&all.slots()[index as usize]);
            }
            let mut joints = [&all[own[0] as usize]; LANES];
            let mut ends = [[&bodies[joints[0].bodies[0] as usize]; LANES]; 2];
            for (lane, &index) in (0..LANES).zip(own) {
                joints[lane] = &all[index as usize];
                let [a, b] = joints[lane].bodies;
                (ends[0][lane], ends[1][lane]) = (&bodies[a as usize], &bodies[b as usize]);
            }
            let [strains, refinements, swings] = needs(simd, &joints, &ends);
            for (lane, &index) in (0..LANES).zip(own) {
                let (joint, settings) = (joints[lane], &joints[lane].settings);
                let link = Link::between(joint.bodies, [ends[0][lane], ends[1][lane]], 1, strains[lane]);
                let swing = if settings.locked & TURNS == TURNS { 0.0 } else { swings[lane] };
                links[index as usize - first] = Link {
                    refinement: link.refinement.at_least(refinements[lane]).at_least(swing),
                    stirs: link.stirs | joint.is_driven,
                    is_plain_ball: joint.is_plain_ball(),
                    may_break: settings.break_force.at_most(settings.break_torque).is_finite(),
                    ..link
                };
            }
        });
    });
}

/// Each joint's strain, the refinement that its gap and spin call for, and that for its swing if it can swing.
#[inline(always)]
fn needs<S: Simd>(simd: S, joints: &[&JointState; LANES], ends: &[[&RigidBody; LANES]; 2]) -> [Lanes; 3] {
    let zero = Wide::splat(simd, 0.0);
    let (mut size, mut spin, mut mobility) = (zero + f32::MAX, zero, zero);
    for (end, bodies) in ends.iter().enumerate() {
        let [(angular_velocity, radius), (arm, mass), (diagonal, _), (off_diagonal, _)] = gather_all(
            simd,
            #[inline(always)]
            |lane| {
                let (body, inverse) = (bodies[lane], &bodies[lane].local_inverse_inertia);
                [
                    Record::new(body.angular_velocity, body.radius),
                    Record::new(joints[lane].frames[end].position - body.local_center, body.mass),
                    Record::new(inverse.diagonal, inverse.off_diagonal.x),
                    Record::new(inverse.off_diagonal, 0.0),
                ]
            },
        );
        size = Wide::select(mass.above(zero), radius.at_most(size), size);
        spin = spin.at_least(angular_velocity.length_squared());
        let along = arm.dot(Sym3 { diagonal, off_diagonal } * arm) * arm.length_squared().inverse_or_zero();
        mobility = (arm.length() * 0.5 * (diagonal.x + diagonal.y + diagonal.z - along)).at_least(mobility);
    }
    let [(mean_force, give), (last_force, lasting_give)] = gather_all(
        simd,
        #[inline(always)]
        |lane| {
            [
                Record::new(joints[lane].mean_force, joints[lane].give),
                Record::new(joints[lane].last_force, joints[lane].lasting_give),
            ]
        },
    );
    let lasting = (lasting_give / (size * LASTING_GAP_TOLERANCE)).sqrt() * LONGEST_SUBSTEP;
    let force = mean_force.length_squared().at_least(last_force.length_squared()).sqrt();

    [
        (give / (size * GAP_TOLERANCE)).store(),
        lasting.at_least(spin.sqrt() / EASY_SPIN).store(),
        ((force * mobility).sqrt() / EASY_SWING).store(),
    ]
}
