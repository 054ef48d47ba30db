// The coupled pass: pressure at the particles that touch a moving wall. A particle's first touch works for all of them.

fn is_pressed(touch: Touch) -> bool {
    return touch.moves != 0u && any(touch.gradient != ZERO);
}

fn foot_response(foot: Foot) -> f32 {
    return sqrt(square(foot.gradient) * vertex_velocities[foot.vertex].w);
}

// Announces it to its wall, for the pressure and for its hold. For a body, its splits are left as its responses.
fn enlist_touch(touch: ptr<function, Touch>, scale: f32) {
    let own = *touch;
    if !is_soft_wall(own.wall) {
        let response = response_at(own.wall, own.weights);
        (*touch).split = sqrt(max(dot(own.gradient, response * own.gradient), 0.0));
        (*touch).give = only(body_hold_response(own.wall, response), own.moves != 0u);
        enlist(own.feet.x, census.vertices + own.wall, vec2f((*touch).split, (*touch).give));
        return;
    }
    list_feet(own, scale);
    for (var foot = own.feet.x; foot < own.feet.y; foot++) {
        var responses = vec2f(0.0);
        if feet[foot].vertex != NONE {
            responses = vec2f(foot_response(feet[foot]), corner_hold_response(own, foot));
        }
        enlist(foot, select(NONE, feet[foot].vertex, foot < own.feet.x + 3u || responses.x > 0.0 || any(feet[foot].gradient != ZERO)), responses);
    }
}

fn split_masses(index: Item) {
    let touch = touches[index];
    var splits = vec2f(0.0);
    if !is_soft_wall(touch.wall) {
        splits = vec2f(touch.split, touch.give) * crowding_of(census.vertices + touch.wall);
    }
    for (var foot = touch.feet.x; is_soft_wall(touch.wall) && foot < touch.feet.y && feet[foot].vertex != NONE; foot++) {
        splits += vec2f(foot_response(feet[foot]), corner_hold_response(touch, foot)) * crowding_of(feet[foot].vertex);
    }
    touches[index].split = splits.x;
    touches[index].give = splits.y;
}

// The wall's part in Ċ.
fn wall_rate(touch: Touch) -> f32 {
    if !is_soft_wall(touch.wall) {
        return -dot(touch.gradient, velocity_at(touch.wall, touch.weights));
    }
    var rate = 0.0;
    for (var foot = touch.feet.x; foot < touch.feet.y && feet[foot].vertex != NONE; foot++) {
        rate -= dot(feet[foot].gradient, vertex_velocities[feet[foot].vertex].xyz);
    }
    return rate;
}

// `impulses` are λ for a body, and the part of it that deformables bear.
fn press_wall(touch: Touch, impulses: vec2f) {
    if !is_soft_wall(touch.wall) {
        shares[touch.feet.x] = share_of(touch.gradient * impulses.x, touch.weights);
    }
    for (var foot = touch.feet.x; is_soft_wall(touch.wall) && foot < touch.feet.y && feet[foot].vertex != NONE; foot++) {
        shares[foot] = share_of(feet[foot].gradient * impulses.y, ZERO);
    }
}

fn solve_coupled(first: Item, relaxation: f32) {
    let index = touches[first].particle;
    let own = touches_of(index);
    if first != own.x {
        return;
    }
    var outcome = Outcome();
    if couplings[index] != 0u {
        // The rate and the split of the bodies, and of the deformables.
        var yields = vec4f(0.0);
        for (var place = own.x; place < own.y; place++) {
            let touch = touches[place];
            if is_pressed(touch) {
                let part = vec2f(wall_rate(touch), touch.split);
                yields += select(vec4f(part, 0.0, 0.0), vec4f(0.0, 0.0, part.x, part.y / relaxation), is_soft_wall(touch.wall));
            }
        }
        let bears = couplings[index] >= PRESSES_DEFORMABLES;
        let unborne = only(bearings[select(0u, index, bears)].unborne, bears);
        let pressure = pressures[index];
        let stride = progress.gain * pressure.mass;
        let lacking = pressure.goal + stride * (yields.x + yields.z - yields.w * unborne) - pressure.impulse;
        let change = max(pressure.impulse + lacking / (1.0 + stride * (yields.y + yields.w)), 0.0) - pressure.impulse;
        outcome = Outcome(vec2f(change, change + unborne), max(lacking, -pressure.impulse) * inverse_or_zero(stride));
        if bears {
            outcome = limit_bearing(index, yields, outcome);
        }
        pressures[index].impulse += outcome.changes.x;
        pressures[index].change += outcome.changes.x;
        publish_change(index, pressures[index].change);
    }
    touches[first].shortfall = vec2f(outcome.shortfall, 1.0) * f32(any(outcome.changes != vec2f(0.0)));
    for (var place = own.x; place < own.y; place++) {
        press_wall(touches[place], outcome.changes);
    }
}

fn tally_shortfall(index: Lane) {
    tally(0u, vec4f(select(vec2f(0.0), touches[index].shortfall, index < item_count), 0.0, 0.0), true);
}

// Gives moving walls the impulses that the density solve starts from.
fn warm_start_walls(index: Item) {
    let touch = touches[index];
    press_wall(touch, vec2f(pressures[touch.particle].impulse));
    if couplings[touch.particle] >= PRESSES_DEFORMABLES && index == touch_starts[touch.particle] {
        bearings[touch.particle].unborne = 0.0;
    }
}

// All the impulses of the substep, for the walls that they do not move.
fn load_still_walls(index: Item) {
    let touch = touches[index];
    press_wall(touch, vec2f(pressures[touch.particle].impulse + kicks[touch.particle].w, 0.0));
}
