// Vertices that are caught between two bodies. A pinch changes both impulses by opposite amounts, which leaves the vertex alone.

// As much of a change of its impulse as keeps that within the cone of friction.
fn allowed_change(touch: SoftTouch, change: vec3f) -> vec3f {
    let wanted = touch.impulse + change;
    let push = max(dot(wanted, touch.normal), 0.0);
    return touch.normal * push + clamp_length(wanted - touch.normal * dot(wanted, touch.normal), touch.friction * push) - touch.impulse;
}

// Among the touches of one vertex, for the two that close on it fastest.
fn pinch(own: vec2u) {
    var jaws = vec2u(NONE);
    var fastest = -HUGE;
    for (var first = own.x; first < own.y; first++) {
        for (var second = own.x; second < own.y && soft_touches[first].gives.x > 0.0 && soft_touches[first].solver == SINGLE_TOUCH; second++) {
            let closing = dot(soft_touches[first].goal - soft_touches[second].goal, soft_touches[first].normal);
            if soft_touches[second].solver == SINGLE_TOUCH && dot(soft_touches[first].normal, soft_touches[second].normal) < OPPOSITE && closing > fastest {
                jaws = vec2u(first, second);
                fastest = closing;
            }
        }
    }
    if jaws.x != NONE {
        let first = soft_touches[jaws.x];
        let second = soft_touches[jaws.y];
        let masses = vec2f(inverse_or_zero(first.gives.x + second.gives.x), inverse_or_zero(first.gives.y + second.gives.y));
        let wanted = (first.goal - second.goal) * masses.x + first.normal * (fastest * (masses.y - masses.x));
        let change = allowed_change(second, -allowed_change(first, wanted));
        soft_touches[jaws.x].impulse -= change;
        soft_touches[jaws.y].impulse += change;
    }
}
