// No slip: the drag of a wall on the particles in the layer at it.

// The projection on the directions in which the wall drags.
fn held_axes(touch: Touch) -> mat3x3f {
    if walls[touch.wall].slips != 0u {
        return outer(touch.normal, touch.normal);
    }
    return diagonal_matrix(vec3f(1.0));
}

// The impulse of a touch for each m/s that its particle lags behind the goal.
fn drag_of(touch: Touch) -> f32 {
    let drag = viscous[touch.particle].stickiness * saturate((REACH - touch.distance) / (REACH - LAYER)) / max(touch.distance, NEAREST);
    return drag / (1.0 + drag * touch.give / THICKEST);
}

fn drag_goal(touch: Touch) -> vec3f {
    return hold_velocity(touch) + touch.drag * (touch.give / THICKEST);
}

fn carries_drag(touch: Touch) -> bool {
    return touch.moves != 0u && walls[touch.wall].is_adrift == 0u;
}

// Shares out a particle's last drag among the moving walls that it touches now, and returns the velocity that it gains.
fn carry_drag(index: u32) -> vec3f {
    let own = touches_of(index);
    var count = 0.0;
    for (var place = own.x; place < own.y; place++) {
        count += f32(carries_drag(touches[place]));
    }
    var gain = ZERO;
    for (var place = own.x; place < own.y; place++) {
        let touch = touches[place];
        let impulse = held_axes(touch) * shears[index].from_moving_walls * only(liquid.h * inverse_or_zero(places[index].w * count), carries_drag(touch));
        touches[place].drag = impulse;
        push_hold(touch, -impulse);
        gain += impulse * places[index].w;
    }
    return gain;
}

// Leaves in the shares what `weigh_nodes` needs.
fn weigh_holds(index: u32) {
    for (var place = touch_starts[index]; place < touch_starts[index + 1u]; place++) {
        let touch = touches[place];
        push_hold(touch, vec3f(1.0, touch.give, drag_of(touch) * touch.give) * f32(touch.moves));
    }
}

// Leaves the walls' drags in the row, the impulses that they would give in its residual, and in the shares what the walls have
// yet to take of those.
fn measure_drag(index: u32) {
    var whole = mat3x3f();
    var residual = ZERO;
    for (var place = touch_starts[index]; place < touch_starts[index + 1u]; place++) {
        let touch = touches[place];
        let drag = held_axes(touch) * drag_of(touch);
        let impulse = drag * (drag_goal(touch) - flows[index].xyz);
        whole += drag;
        residual += impulse;
        push_hold(touch, touch.drag - impulse);
    }
    viscous[index].drag = symmetric(whole);
    viscous[index].residual = residual;
}

// Returns the moving walls' part in a particle's image, with their own part in the product. It leaves their images in the shares.
fn multiply_drag(index: u32) -> vec4f {
    var sum = vec4f(0.0);
    for (var place = touch_starts[index]; place < touch_starts[index + 1u]; place++) {
        let touch = touches[place];
        if touch.moves != 0u {
            let drag = held_axes(touch) * drag_of(touch);
            let wall = sample_nodes(touch, false);
            let resistance = drag * (wall - directions[index].xyz);
            sum += vec4f(-(drag * wall), dot(wall, resistance));
            push_hold(touch, resistance);
        }
    }
    return sum;
}

// Gives the walls the reactions at the solved velocities.
fn settle_drag(index: Item, has_nodes: bool) {
    for (var place = touch_starts[index]; place < touch_starts[index + 1u]; place++) {
        let touch = touches[place];
        var lag = drag_goal(touch) - flows[index].xyz;
        if has_nodes && touch.moves != 0u {
            lag += sample_nodes(touch, true);
        }
        let impulse = held_axes(touch) * lag * drag_of(touch);
        push_hold(touch, touch.drag - impulse);
        touches[place].drag = impulse;
    }
}
