// What bodies do between constraints: forces, damping, the gyroscopic term, and moving.

// The angular velocity after a time `t`.
fn precessed(body: u32, t: f32) -> vec3f {
    let angular = movers[body].angular;
    let inertia = full(body_traits[body].inertia);
    let rotation = compose(movers[body].turn, body_states[body].rotation);
    let spin = unrotate(rotation, angular);
    let momentum = inertia * spin;
    let energy = dot(spin, momentum);
    if energy <= 1e-20 {
        return angular;
    }
    let slope = inertia + (crossing(spin) * inertia - crossing(momentum)) * (0.5 * t);
    let minors = cofactors(slope);
    let next = spin + (cross(momentum, spin) * t * minors) * inverse_or_zero(dot(slope[0], minors[0]));
    return angular + rotate(rotation, next * sqrt(energy / dot(next, inertia * next)) - spin);
}

fn accelerate_bodies(index: Item, h: f32) {
    let mover = movers[index];
    if mover.inverse_mass > 0.0 {
        let lost = vec2f(body_traits[index].linear_damping, body_traits[index].angular_damping) * h;
        let divisors = lost * (lost * 0.5 + 1.0) + 1.0;
        let acceleration = select(ZERO, census.gravity, mover.mobility > ZERO) + body_states[index].applied_force * mover.mobility;
        movers[index].linear = mover.linear / divisors.x + acceleration * h;
        movers[index].angular = precessed(index, 0.5 * h) / divisors.y + full(mover.inverse_inertia) * body_states[index].applied_torque * h;
    }
}

fn integrate_bodies(index: Item, h: f32) {
    if movers[index].moves != 0u {
        movers[index].translation += movers[index].linear * h;
        movers[index].turn = turned(movers[index].turn, movers[index].angular * h);
        movers[index].angular = precessed(index, 0.5 * h);
    }
}

// The turn by which a slender body's axis has swung since the step began.
fn swing_of(body: u32) -> vec4f {
    let before = rotate(body_states[body].rotation, body_traits[body].slender_axis);
    let now = rotate(movers[body].turn, before);
    return normalize(vec4f(cross(before, now), max(1.0 + dot(before, now), 1e-6)));
}

// Contacts see a slender body as if its axis had not swung.
fn swing_ends(ends: vec2u, back: bool) {
    let sense = vec4f(vec3f(select(1.0, -1.0, back)), 1.0);
    if movers[ends.x].is_slender != 0u {
        end_a.angular = rotate(swing_of(ends.x) * sense, end_a.angular);
    }
    if movers[ends.y].is_slender != 0u {
        end_b.angular = rotate(swing_of(ends.y) * sense, end_b.angular);
    }
}
