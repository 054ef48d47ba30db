//! The vertices of all the deformables of a group, end to end.

use super::Deformable;
use crate::Vec3;
use crate::error::FURTHEST;
use ripplet_compute::{Real, Record, Team};

const BLOCK: usize = 4096;

#[derive(Default)]
pub(crate) struct Vertices {
    /// With the radii.
    pub positions: Vec<Record>,
    /// With the inverse masses.
    pub velocities: Vec<Record>,
    /// How far each is about to move, with the inverse masses. A guard may shorten that, and leave the velocity.
    pub moves: Vec<Record>,
    /// Impulses in this step from everything but gravity and the deformable's own elements.
    pub received: Vec<Vec3>,
    pub(super) remainders: Vec<Vec3>,
    /// The furthest that a vertex may move in a substep.
    pub longest_move: f32,
}

/// Those of one deformable.
pub(super) struct Part<'a> {
    pub positions: &'a [Record],
    pub remainders: &'a [Vec3],
    pub velocities: &'a mut [Record],
    pub received: &'a mut [Vec3],
}

impl Vertices {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub(super) fn clear(&mut self) {
        self.longest_move = FURTHEST;
        [&mut self.positions, &mut self.velocities].into_iter().for_each(Vec::clear);
        [&mut self.received, &mut self.remainders].into_iter().for_each(Vec::clear);
    }

    pub(super) fn append(&mut self, deformable: &Deformable) {
        let (structure, mobility) = (&*deformable.structure, f32::from(!deformable.frozen));
        self.positions.extend(deformable.positions.iter().map(|&at| Record::new(at, structure.radius)));
        let velocities = deformable.velocities.iter().zip(&structure.inverse_masses);
        self.velocities.extend(velocities.map(|(&velocity, w)| Record::new(velocity, w * mobility)));
        self.remainders.extend(&deformable.remainders);
        self.received.resize(self.len(), Vec3::ZERO);
        self.moves.resize(self.len(), Record::default());
    }

    pub(super) fn whole(&mut self) -> Part<'_> {
        let Self { positions, remainders, velocities, received, .. } = self;
        Part { positions, remainders, velocities, received }
    }

    pub(super) fn plan_moves(&mut self, team: Team, h: f32) {
        let (longest, velocities) = (self.longest_move, &self.velocities);
        team.for_chunks(&mut self.moves[..velocities.len()], BLOCK, |first, moves| {
            for (planned, velocity) in moves.iter_mut().zip(&velocities[first..]) {
                let step = velocity.xyz() * h;
                let is_long = step.length_squared() > longest * longest && velocity.w() > 0.0;
                *planned = Record::new(if is_long { step.clamp_length(longest) } else { step }, velocity.w());
            }
        });
    }

    pub fn furthest_move(&self) -> f32 {
        self.moves[..self.len()]
            .iter()
            .fold(0.0, |most, planned| planned.xyz().length_squared().at_least(most))
            .sqrt()
    }

    pub fn integrate(&mut self, team: Team) {
        let chunks = self.positions.chunks_mut(BLOCK).zip(self.remainders.chunks_mut(BLOCK));
        team.for_each(chunks.zip(self.moves.chunks(BLOCK)), |((positions, remainders), moves)| {
            for ((position, remainder), planned) in positions.iter_mut().zip(remainders).zip(moves) {
                let (before, step) = (position.xyz(), planned.xyz() + *remainder);
                position.add(step);
                *remainder = step - (position.xyz() - before);
            }
        });
    }
}

impl<'a> Part<'a> {
    /// Takes the first `count` vertices off.
    pub fn split_off(&mut self, count: usize) -> Option<Self> {
        Some(Self {
            positions: self.positions.split_off(..count)?,
            remainders: self.remainders.split_off(..count)?,
            velocities: self.velocities.split_off_mut(..count)?,
            received: self.received.split_off_mut(..count)?,
        })
    }

    /// Gives a vertex an impulse from outside.
    #[inline]
    pub fn push(&mut self, vertex: usize, impulse: Vec3) {
        let velocity = &mut self.velocities[vertex];
        velocity.add(impulse * velocity.w());
        self.received[vertex] += impulse;
    }
}
