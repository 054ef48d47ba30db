// Where a wall takes the forces of a particle that are not pressure. A hold has its touch's feet, and the second kind of crowding.

// The trace bounds the response in every direction.
fn body_hold_response(body: u32, response: mat3x3f) -> f32 {
    return sqrt(max(movers[body].inverse_mass + trace(response) - dot(movers[body].mobility, vec3f(1.0)), 0.0));
}

// The weight of a foot in its hold.
fn hold_weight(touch: Touch, foot: u32) -> f32 {
    return dot(touch.weights, vec3f(vec3u(foot - touch.feet.x) == vec3u(0u, 1u, 2u)));
}

fn corner_hold_response(touch: Touch, foot: u32) -> f32 {
    return abs(hold_weight(touch, foot)) * sqrt(vertex_velocities[feet[foot].vertex].w);
}

fn hold_velocity(touch: Touch) -> vec3f {
    if is_soft_wall(touch.wall) {
        return wall_velocity(touch.wall, ZERO, touch.triangle, touch.weights);
    }
    return velocity_at(touch.wall, touch.weights);
}

fn push_hold(touch: Touch, impulse: vec3f) {
    if !is_soft_wall(touch.wall) {
        shares[touch.feet.x] = share_of(impulse, touch.weights);
    }
    for (var foot = touch.feet.x; is_soft_wall(touch.wall) && foot < touch.feet.y; foot++) {
        shares[foot] = share_of(impulse * hold_weight(touch, foot), ZERO);
    }
}
