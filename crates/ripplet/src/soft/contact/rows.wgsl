// Touches, solved with Coulomb friction. Rows share a body by splitting its mass. Between the times that the body is given their
// impulses, each row follows the velocity of its own part of it.

// The touches that a vertex or a triangle has listed.
fn touches_listed_by(seeker: u32) -> vec2u {
    return vec2u(near_starts[soft_pair_starts[seeker]], near_starts[soft_pair_starts[seeker + 1u]]);
}

fn split_gives(touch: SoftTouch) -> vec2f {
    if touch.gives.x == 0.0 {
        return vec2f(0.0);
    }
    return vec2f(1.0, touch.gives.y) * (touch.gives.x * crowding_of(touch.body).x);
}

fn goal_now(touch: SoftTouch) -> vec3f {
    if touch.body == NONE {
        return touch.aim;
    }
    return touch.aim + velocity_at(touch.body, touch.arm);
}

fn push_touched(touch: SoftTouch, impulse: vec3f) {
    for (var corner = 0u; corner < 4u; corner++) {
        if touch.weights[corner] != 0.0 {
            push_vertex(touch.vertices[corner], impulse * touch.weights[corner]);
        }
    }
}

// Leaves in its share what its body has not had yet.
fn give_body(index: u32) {
    let touch = &soft_touches[index];
    shares[index] = share_of((*touch).given - (*touch).impulse, (*touch).arm);
    (*touch).given = (*touch).impulse;
}

// The change of its impulse that solves it, for this Σ wᵢ·vᵢ.
fn touch_change(touch: SoftTouch, velocity: vec3f) -> vec3f {
    let lacking = touch.goal - velocity;
    let stopping = touch.impulse + lacking * inverse_or_zero(touch.response + touch.gives.x);
    let push = max(dot(touch.normal, touch.impulse + lacking * inverse_or_zero(touch.response + touch.gives.y)), 0.0);
    let limit = select(push * touch.friction, HUGE, all(touch.normal == ZERO));
    return touch.normal * push + clamp_length(stopping - touch.normal * dot(stopping, touch.normal), limit) - touch.impulse;
}

fn goal_after(touch: SoftTouch, change: vec3f) -> vec3f {
    return touch.goal - change * touch.gives.x - touch.normal * (dot(change, touch.normal) * (touch.gives.y - touch.gives.x));
}

fn warm_start_touch(index: Row) {
    let touch = soft_touches[index];
    if touch.solver == SHARED_TOUCH {
        soft_touches[index].gives = split_gives(touch);
        soft_touches[index].impulse = touch.impulse * CARRY;
        push_touched(touch, touch.impulse * CARRY);
        give_body(index);
    }
}

fn solve_shared_touch(index: Row, is_first: bool, is_last: bool) {
    if soft_touches[index].solver != SHARED_TOUCH {
        return;
    }
    var touch = soft_touches[index];
    if is_first {
        touch.goal = goal_now(touch);
    }
    let change = touch_change(touch, (velocities_at(touch.vertices) * touch.weights).xyz);
    soft_touches[index].goal = goal_after(touch, change);
    if any(change != ZERO) {
        soft_touches[index].impulse = touch.impulse + change;
        push_touched(touch, change);
    }
    if is_last && touch.body != NONE {
        give_body(index);
    }
}

// Only a dynamic body needs the last impulse: against any other, one pass is exact.
fn solve_single_touches(vertex: Item, warms: bool) {
    let own = touches_listed_by(vertex);
    var meets_dynamic = false;
    for (var index = own.x; index < own.y; index++) {
        meets_dynamic |= soft_touches[index].gives.x > 0.0;
    }
    for (var index = own.x; warms && index < own.y; index++) {
        if soft_touches[index].solver == SINGLE_TOUCH {
            soft_touches[index].gives = split_gives(soft_touches[index]);
            soft_touches[index].impulse *= only(CARRY, meets_dynamic);
            push_vertex(vertex, soft_touches[index].impulse);
        }
    }
    for (var index = own.x; index < own.y; index++) {
        var touch = soft_touches[index];
        if touch.solver == SINGLE_TOUCH {
            // What the body has yet to be given shows in this row's part of it.
            touch.goal = goal_now(touch);
            touch.goal = goal_after(touch, touch.impulse - touch.given);
            let change = touch_change(touch, vertex_velocities[vertex].xyz);
            soft_touches[index].goal = goal_after(touch, change);
            soft_touches[index].impulse = touch.impulse + change;
            push_vertex(vertex, change);
        }
    }
    if meets_dynamic && own.y > own.x + 1u {
        pinch(own);
    }
    for (var index = own.x; index < own.y; index++) {
        if soft_touches[index].solver == SINGLE_TOUCH {
            give_body(index);
        }
    }
}

// The whole impulse, for the bodies that it does not move.
fn settle_touches(index: Item) {
    shares[index] = share_of(soft_touches[index].impulse * -f32(soft_touches[index].kind != CLAMPED), ZERO);
}
