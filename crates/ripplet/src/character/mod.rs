//! Characters: capsules that go where they are told, as far as the world lets them.
//!
//! Each has a kinematic body, through which bodies, deformables, liquid and queries meet it. Before a step's contacts are found, every
//! character plans its move from the same state, and gives its body the velocity that makes that move.

mod description;
mod edit;
mod mover;
mod pushes;
mod scene;
mod stride;
mod view;

pub use description::Character;
pub use view::{CharacterView, Ground};

use crate::error::{FASTEST, is_within};
use crate::handle::Arena;
use crate::rigid::{Role, Steering};
use crate::scratch::Scratch;
use crate::snapshot::require;
use crate::surroundings::Surroundings;
use crate::world::State;
use crate::{BodyId, CharacterId, Error, Event, Motion, Vec3};
use description::Settings;
use ripplet_compute::Team;
use serde::{Deserialize, Serialize};
use stride::Stride;

const BLOCK: usize = 16;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Walker {
    settings: Settings,
    pub body: BodyId,
    /// It may be less than the one that it wants.
    height: f32,
    walk: Vec3,
    jump: f32,
    /// Apart from its walk. On the ground it is that of the ground.
    pub velocity: Vec3,
    footing: Option<Footing>,
    /// How fast it would rise if it moved only by gravity and by what its weight does to a dynamic ground.
    sinking: f32,
    /// How fast a body shoved it in the last step.
    shoved: f32,
    is_squeezed: bool,
    /// The world's count of objects when it last looked whether it is inside one.
    checked_at: Option<u32>,
    #[serde(skip)]
    stride: Scratch<Stride>,
}

/// What it stands on. Places are from its feet.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Footing {
    body: BodyId,
    point: Vec3,
    normal: Vec3,
    /// The height of the tread, from which the next step is measured.
    level: f32,
}

pub(crate) fn move_characters(team: Team, state: &mut State, dt: f32) {
    let mut walkers = std::mem::take(&mut state.characters);
    team.for_chunks(walkers.slots_mut(), BLOCK, |_, walkers| {
        for walker in walkers.iter_mut().flatten() {
            let stride = Surroundings::with(|around| Stride::plan(walker, state, around, team.simd, dt));
            *walker.stride = stride.unwrap_or_default();
        }
    });
    for index in 0..walkers.slots().len() {
        if walkers.get(index).is_some() {
            let id = CharacterId(walkers.key(index));
            walkers[index].take_stride(id, state, dt);
        }
    }
    state.characters = walkers;
}

impl Walker {
    /// Makes it look, in the next step, whether it is inside something.
    pub fn doubt(&mut self) {
        self.checked_at = self.checked_at.map(|count| count.wrapping_sub(1));
    }

    /// `None` once it has run out of the world, and been frozen.
    fn body_in(&self, state: &State) -> Option<usize> {
        state.bodies.find(self.body).ok().filter(|&index| state.bodies[index].motion == Motion::Kinematic)
    }

    fn take_stride(&mut self, id: CharacterId, state: &mut State, dt: f32) {
        let Some(index) = self.body_in(state) else { return };
        let stride = std::mem::take(&mut *self.stride);
        let feet = state.bodies[index].center - Vec3::Y * (0.5 * self.height);
        if stride.height != self.height
            && let Ok(taller) = self
                .settings
                .body(feet, stride.height, Some(&state.bodies[index]))
                .and_then(crate::Body::build)
        {
            state.replace_body(index, taller);
            self.height = stride.height;
        }
        let last_ground = self.footing.map(|footing| footing.body);
        for hit in &stride.hits {
            let body = BodyId(state.bodies.key(hit.body as usize));
            let (point, normal, speed) = (feet + hit.point, hit.normal, hit.speed);
            state.events.push(Event::CharacterHit { character: id, body, point, normal, speed });
        }
        self.push_bodies(state, &stride, feet, dt);
        self.resist(state, &stride, feet);
        self.weigh_on_ground(state, &stride, feet, last_ground, dt);
        (self.velocity, self.footing, self.is_squeezed) =
            (stride.velocity, stride.footing, stride.is_squeezed);
        // One that is new has only now found the ground.
        if self.checked_at.replace(state.created).is_some() {
            self.jump = 0.0;
        }

        let body = &mut state.bodies[index];
        (body.velocity, body.angular_velocity) = (stride.motion / dt, Vec3::Y * stride.spin);
        // A way out of an overlap is a jump. As a velocity it would throw whatever is near.
        body.translate(stride.escape);
        body.steering = Steering::Off;
        if stride.escape == Vec3::ZERO { state.set_going(index) } else { state.introduce(index) }
    }
}

impl State {
    /// Checks the characters that a file gave.
    pub fn load_characters(&mut self, walkers: Arena<Walker>) -> Result<(), Error> {
        self.characters = walkers.build(|walker| {
            walker.settings.check().and(walker.settings.check_height(walker.height))?;
            let Footing { point, normal, level, .. } = walker.footing.unwrap_or(Footing {
                body: walker.body,
                point: Vec3::ZERO,
                normal: Vec3::Y,
                level: 0.0,
            });
            let others = Vec3::from([walker.jump, walker.sinking + walker.shoved, level]);
            let vectors = [walker.walk, walker.velocity, others, point, normal];
            require(vectors.iter().all(|&vector| is_within(vector, FASTEST)), "characters")?;
            self.claim_body(walker.body, Role::Character).map(|_| walker)
        })?;
        Ok(())
    }
}
