// The bodies as the solver has them during a step, and the two ends of a row.

// One line of the cache.
struct Mover {
    linear: vec3f,
    inverse_mass: f32,
    angular: vec3f,
    moves: u32,
    // Since the step began.
    translation: vec3f,
    is_slender: u32,
    turn: vec4f,
    inverse_inertia: Sym3,
    mobility: vec3f,
    // Impulses from deformables and liquid in this step.
    received: vec3f,
}

struct End {
    linear: vec3f,
    angular: vec3f,
    mobility: vec3f,
    inverse_inertia: mat3x3f,
    inverse_mass: f32,
}

var<storage, read_write> body_traits: array<BodyTraits>;
var<storage, read_write> body_states: array<BodyState>;
var<storage, read_write> movers: array<Mover>;
var<storage, read_write> is_deflected: array<u32>;
// The ends of the row in hand.
var<private> end_a: End;
var<private> end_b: End;

fn velocity_at(body: u32, arm: vec3f) -> vec3f {
    return movers[body].linear + cross(movers[body].angular, arm);
}

// J M⁻¹ Jᵀ at a point.
fn response_at(body: u32, arm: vec3f) -> mat3x3f {
    return diagonal_matrix(movers[body].mobility) - crossing(arm) * full(movers[body].inverse_inertia) * crossing(arm);
}

fn end_of(body: u32) -> End {
    let mover = &movers[body];
    return End((*mover).linear, (*mover).angular, (*mover).mobility, full((*mover).inverse_inertia), (*mover).inverse_mass);
}

fn read_ends(ends: vec2u) {
    end_a = end_of(ends.x);
    end_b = end_of(ends.y);
}

fn write_end(body: u32, end: End) {
    if end.inverse_mass > 0.0 {
        movers[body].linear = end.linear;
        movers[body].angular = end.angular;
    }
}

fn write_ends(ends: vec2u) {
    write_end(ends.x, end_a);
    write_end(ends.y, end_b);
}

// Of the second end past the first, at these arms.
fn slip_at(arms: mat2x3f) -> vec3f {
    return (end_b.linear - end_a.linear) + (cross(end_b.angular, arms[1]) - cross(end_a.angular, arms[0]));
}

// Gives the second end an impulse and a torque, and the first their opposites.
fn push_ends(arms: mat2x3f, impulse: vec3f, torque: vec3f) {
    end_a.linear -= impulse * end_a.mobility;
    end_a.angular -= end_a.inverse_inertia * (cross(arms[0], impulse) + torque);
    end_b.linear += impulse * end_b.mobility;
    end_b.angular += end_b.inverse_inertia * (cross(arms[1], impulse) + torque);
}

// How the slip at these arms answers an impulse.
fn slip_response(arms: mat2x3f) -> mat3x3f {
    let turning = crossing(arms[0]) * end_a.inverse_inertia * crossing(arms[0]) + crossing(arms[1]) * end_b.inverse_inertia * crossing(arms[1]);
    return diagonal_matrix(end_a.mobility + end_b.mobility) - turning;
}

fn displace(body: u32, shift: vec3f, turn: vec3f) {
    if movers[body].inverse_mass > 0.0 {
        movers[body].translation += shift;
        movers[body].turn = turned(movers[body].turn, turn);
    }
}

// From one centre of mass to another, with the digits that the centres cannot hold.
fn offset_between(ends: vec2u) -> vec3f {
    return rounded(body_states[ends.y].center - body_states[ends.x].center) + (body_states[ends.y].remainder - body_states[ends.x].remainder);
}

fn load_bodies(index: Item) {
    let body = body_traits[index];
    let state = body_states[index];
    var inverse = rotated(full(body.inverse_inertia), state.rotation);
    // A lock answers with the torque that cancels the turn about its axis.
    for (var axis = 0u; axis < 3u; axis++) {
        inverse -= outer(inverse[axis], inverse[axis] * ((1.0 - body.free_turns[axis]) * inverse_or_zero(inverse[axis][axis])));
    }
    inverse = diagonal_matrix(body.free_turns) * inverse * diagonal_matrix(body.free_turns);
    let moves = body.inverse_mass > 0.0 || any(state.velocity != ZERO) || any(state.angular_velocity != ZERO);
    let is_slender = any(body.slender_axis != ZERO);
    movers[index] = Mover(state.velocity, body.inverse_mass, state.angular_velocity, u32(moves), ZERO, u32(is_slender), UNTURNED, symmetric(inverse), body.mobility, ZERO);
}

// The host moves the bodies that are not dynamic.
fn store_bodies(index: Item) {
    let mover = movers[index];
    var state = body_states[index];
    state.received = mover.received;
    is_deflected[index] = 0u;
    if mover.inverse_mass > 0.0 {
        state.previous = Pose(state.center, state.rotation);
        state.applied_force = ZERO;
        state.applied_torque = ZERO;
        let sum = rounded(state.center + mover.translation);
        if is_sound(sum, mover.linear) && is_sound(mover.turn.xyz, mover.angular) {
            let thickness = body_traits[index].thickness;
            let surprise = distance(mover.linear, state.velocity + census.gravity * census.dt) * census.dt;
            let whirl = length(mover.angular) * body_traits[index].sweep_radius * census.dt;
            if length(mover.translation) > FAST_SHARE * thickness && (surprise > SURPRISE_SHARE * thickness || whirl > thickness) {
                is_deflected[index] = 1u;
                raise_rigid(HAS_DEFLECTED, 1.0);
            }
            // Knuth's two-sum.
            let taken = rounded(sum - state.center);
            let lost = rounded(rounded(state.center - rounded(sum - taken)) + rounded(mover.translation - taken) + state.remainder);
            state.center = rounded(sum + lost);
            state.remainder = lost - rounded(state.center - sum);
            state.rotation = normalize(compose(mover.turn, state.rotation));
            state.velocity = mover.linear;
            state.angular_velocity = mover.angular;
        } else {
            state.is_frozen = 1u;
            raise_rigid(NEEDS_HOST, 1.0);
        }
    }
    body_states[index] = state;
}
