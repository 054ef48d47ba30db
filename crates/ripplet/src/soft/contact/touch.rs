//! One contact or tie in one substep, before it is packed into lanes.

use crate::Vec3;
use crate::rigid::MovingBodies;
use crate::solver::{Reactions, Shares};
use ripplet_compute::{Real, Sym3};

ripplet_compute::shader!("touch.wgsl", constants [RECOVERY, PUSH_SPEED, PULL_SPEED]);

/// The part of an overlap or a gap that one substep removes, and the most speed that this may give, in m/s.
const RECOVERY: f32 = 0.2;
const PUSH_SPEED: f32 = 0.1;
const PULL_SPEED: f32 = 5.0;

/// It acts on Σ wᵢ·vᵢ, less the velocity of its body. A contact keeps that above `target` along `normal`, with
/// friction across. A tie has no normal, and keeps it at `target`.
#[derive(Clone, Copy)]
pub(in crate::soft) struct Touch {
    /// Those that it does not need repeat the first, with no weight.
    pub vertices: [u32; 4],
    pub weights: [f32; 4],
    pub normal: Vec3,
    pub target: Vec3,
    pub friction: f32,
    /// The body's slot, and the arm from its centre of mass.
    pub body: Option<(u32, Vec3)>,
    /// For [`Memory`](super::Memory), or zero.
    pub name: u64,
}

/// A touch's hold on its body.
#[derive(Clone, Copy)]
pub(in crate::soft) struct Grip {
    pub slot: u32,
    pub share: u32,
    pub arm: Vec3,
    /// √(J M⁻¹ Jᵀ) of the body, for the direction in which it gives most.
    pub weight: f32,
    /// How much it gives along the normal, as a share of that.
    pub along_normal: f32,
}

impl Touch {
    /// A tie of one vertex to the world.
    pub fn at(vertex: u32) -> Self {
        let (normal, target) = (Vec3::ZERO, Vec3::ZERO);
        Self {
            vertices: [vertex; 4],
            weights: [1.0, 0.0, 0.0, 0.0],
            normal,
            target,
            friction: 0.0,
            body: None,
            name: 0,
        }
    }

    /// Makes it a contact, with this gap at the start of a substep `h`.
    pub fn facing(self, normal: Vec3, gap: f32, friction: f32, h: f32) -> Self {
        let least = if gap > 0.0 { -gap / h } else { (-RECOVERY * gap / h).at_most(PUSH_SPEED) };
        // Across a gap, the arm would be a lever that the body does not have.
        let body = self.body.map(|(slot, arm)| (slot, arm - normal * gap.positive_part()));
        Self { normal, target: normal * least, friction, body, ..self }
    }

    /// Makes it a tie whose other end is `offset` away.
    pub fn closing(self, offset: Vec3, h: f32) -> Self {
        Self { target: (offset * (RECOVERY / h)).clamp_length(PULL_SPEED), ..self }
    }

    pub fn is_single(&self) -> bool {
        self.vertices == [self.vertices[0]; 4]
    }

    pub fn enlist(&self, bodies: &MovingBodies, vertices: usize, shares: &mut Shares) -> Option<Grip> {
        let (slot, arm) = self.body?;
        let mut grip = Grip { slot, share: 0, arm, weight: 0.0, along_normal: 1.0 };
        if (slot as usize) < bodies.dynamic {
            // Gershgorin's bound on the largest eigenvalue.
            let response @ Sym3 { diagonal, off_diagonal } = grip.response(bodies);
            let off = off_diagonal.abs();
            grip.weight =
                (diagonal + Vec3::splat(off.x + off.y + off.z) - off).max_element().positive_part().sqrt();
            grip.along_normal =
                self.normal.dot(response * self.normal) * (grip.weight * grip.weight).inverse_or_zero();
        }
        grip.share = shares.enlist(crate::solver::Node::body(vertices, slot), grip.weight);
        Some(grip)
    }
}

impl Grip {
    #[inline]
    pub fn velocity(&self, bodies: &MovingBodies) -> Vec3 {
        bodies.velocities[self.slot as usize].at(self.arm)
    }

    /// J M⁻¹ Jᵀ
    pub fn response(&self, bodies: &MovingBodies) -> Sym3 {
        let properties = &bodies.properties[self.slot as usize];
        let levers = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| self.arm.cross(axis));
        Sym3::from_diagonal(properties.mobility.xyz()) + properties.inverse_inertia().congruent(levers)
    }

    /// The inverse mass of its part of the body.
    pub fn split(&self, reactions: &Reactions) -> f32 {
        self.weight * reactions.crowding_of_body(self.slot)
    }
}
