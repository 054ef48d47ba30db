//! What a step has to report.

use crate::{
    BodyId, CharacterId, Contact, DeformableId, EmitterId, FractureId, JointId, Object, TriggerId, Vec3,
};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Something that happened in the last step.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Event {
    /// A body ran away or turned non-finite. It is now fixed at its last good pose.
    BodyFrozen(BodyId),
    /// A deformable ran away or turned non-finite. It now stays in its last good shape.
    DeformableFrozen(DeformableId),
    /// A cloth tore, and has more vertices than before.
    #[non_exhaustive]
    ClothTore {
        /// The cloth.
        cloth: DeformableId,
        /// How many it gained.
        vertices: usize,
    },
    /// A user's constraint on this deformable returned an error.
    ConstraintFailed(DeformableId),
    /// Particles ran away or turned non-finite. They were stopped where they were.
    #[non_exhaustive]
    ParticlesFrozen {
        /// How many times a particle was stopped.
        count: usize,
    },
    /// The pressure solver used all its iterations without reaching its tolerance, or the liquid is compressed by over 5%.
    #[non_exhaustive]
    LiquidCompressed {
        /// The mean compression that it left, as a fraction of the rest density.
        compression: f32,
    },
    /// The viscous solver used all its iterations without reaching its tolerance.
    #[non_exhaustive]
    ViscosityUnresolved {
        /// The force that it left unbalanced, as a fraction of the viscous force.
        error: f32,
    },
    /// A user's stage gave accelerations that were not finite, or beyond 1e9 m/s². Those were left out.
    LiquidStageFailed,
    /// An emitter was held back: by a solid in its mouth, by crushed liquid, or by the limit on particles.
    EmitterBlocked(EmitterId),
    /// A liquid needed more substeps than a step may take, so its speed or viscosity was capped.
    SubstepLimit,
    /// A joint passed its breaking load, and holds nothing any more.
    JointBroke(JointId),
    /// Two bodies, of which one reports its contacts, began to push on each other.
    ContactBegan(Contact),
    /// Two such bodies parted.
    ContactEnded([BodyId; 2]),
    /// An object began to overlap a trigger.
    #[non_exhaustive]
    TriggerEntered {
        /// The trigger.
        trigger: TriggerId,
        /// What entered it.
        object: Object,
    },
    /// An object that was in a trigger no longer is.
    #[non_exhaustive]
    TriggerLeft {
        /// The trigger.
        trigger: TriggerId,
        /// What left it.
        object: Object,
    },
    /// A character ran into a body, or landed on one. It is reported in every step that it presses on.
    #[non_exhaustive]
    CharacterHit {
        /// The character.
        character: CharacterId,
        /// What it met.
        body: BodyId,
        /// Where.
        point: Vec3,
        /// The unit normal of the body there.
        normal: Vec3,
        /// How fast they closed along that, in m/s.
        speed: f32,
    },
    /// A bond between two chunks broke, or one to an anchor.
    #[non_exhaustive]
    BondBroke {
        /// Whose it was.
        fracture: FractureId,
        /// Its place in [`FractureView::bonds`](crate::FractureView::bonds).
        bond: u32,
        /// Where it was.
        point: Vec3,
    },
    /// Some chunks came off a body, and are now one of their own.
    #[non_exhaustive]
    FragmentMade {
        /// Whose they are.
        fracture: FractureId,
        /// The new body.
        body: BodyId,
        /// The one that they came off.
        from: BodyId,
    },
    /// A fragment was removed, to keep to the budget for debris.
    #[non_exhaustive]
    FragmentRemoved {
        /// Whose it was.
        fracture: FractureId,
        /// Its handle, which is now stale.
        body: BodyId,
    },
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BodyFrozen(_) => write!(out, "the body ran away or turned non-finite, and was frozen"),
            Self::DeformableFrozen(_) => {
                write!(out, "the deformable ran away or turned non-finite, and was frozen")
            }
            Self::ClothTore { vertices, .. } => write!(out, "the cloth tore at {vertices} vertices"),
            Self::ConstraintFailed(_) => write!(out, "a constraint returned an error"),
            Self::ParticlesFrozen { count } => {
                write!(out, "{count} particles ran away or turned non-finite, and were stopped")
            }
            Self::LiquidCompressed { compression } => {
                write!(out, "the pressure solver left the liquid compressed by {:.2}%", compression * 100.0)
            }
            Self::ViscosityUnresolved { error } => {
                write!(
                    out,
                    "the viscous solver left {:.0}% of the force unbalanced; take shorter steps",
                    error * 100.0
                )
            }
            Self::LiquidStageFailed => {
                write!(out, "a liquid stage gave accelerations that were not finite or too large")
            }
            Self::EmitterBlocked(_) => write!(
                out,
                "the emitter was held back by a solid, by crushed liquid or by the limit on particles"
            ),
            Self::ContactBegan(contact) => {
                write!(out, "two bodies met with {} N·s", contact.impulse.length())
            }
            Self::JointBroke(_) => write!(out, "the joint broke"),
            Self::ContactEnded(_) => write!(out, "two bodies parted"),
            Self::TriggerEntered { .. } => write!(out, "an object entered a trigger"),
            Self::TriggerLeft { .. } => write!(out, "an object left a trigger"),
            Self::CharacterHit { speed, .. } => write!(out, "the character met a body at {speed} m/s"),
            Self::BondBroke { .. } => write!(out, "a bond broke"),
            Self::FragmentMade { .. } => write!(out, "a fragment came off"),
            Self::FragmentRemoved { .. } => write!(out, "a fragment was removed"),
            Self::SubstepLimit => write!(
                out,
                "the liquid is too fast or too viscous for its spacing, and was capped; take shorter steps"
            ),
        }
    }
}
