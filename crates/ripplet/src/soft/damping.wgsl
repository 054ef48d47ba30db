// Gravity, drag, and the damping that leaves rigid motion alone.

// The share of a velocity that is lost in a substep at this rate.
fn lost_share(rate: f32) -> f32 {
    let x = rate * soft.h;
    return select(1.0 - exp(-x), x * (1.0 - x * (0.5 - x / 6.0)), x < 0.03);
}

// Relative to the first vertex and its velocity, so that neither place nor speed adds rounding.
fn tally_motion(index: Lane) {
    let own = members[tallied_member()].vertices;
    var moment = vec4f(0.0);
    var momentum = vec4f(0.0);
    var angular = vec4f(0.0);
    var spread = mat3x3f();
    let vertex = tallied_items(own);
    for (var at = vertex.x; at < vertex.y; at += vertex.z) {
        let mass = vertex_rests[at].w;
        let arm = vertex_positions[at].xyz - vertex_positions[own.x].xyz;
        let motion = (vertex_velocities[at].xyz - vertex_velocities[own.x].xyz) * mass;
        let area = vertex_areas[at].xyz;
        // The spare numbers take its volume, and how its volume answers a pressure.
        moment += vec4f(arm, 1.0) * mass;
        momentum += vec4f(motion, dot(arm, area) / 3.0);
        angular += vec4f(cross(arm, motion), square(area) * vertex_velocities[at].w);
        spread += outer(arm, arm * mass);
    }
    tally_member(0u, moment, true);
    tally_member(1u, momentum, true);
    tally_member(2u, angular, true);
    tally_member(3u, vec4f(symmetric(spread).diagonal, 0.0), true);
    tally_member(4u, vec4f(symmetric(spread).off_diagonal, 0.0), true);
}

fn take_motion(index: Item, parts: u32) {
    let member = &members[index];
    let moment = member_total(index, parts, 0u, true);
    let momentum = member_total(index, parts, 1u, true);
    let angular = member_total(index, parts, 2u, true);
    let center = moment.xyz * inverse_or_zero(moment.w);
    let spread = full(Sym3(member_total(index, parts, 3u, true).xyz, member_total(index, parts, 4u, true).xyz)) - outer(center, moment.xyz);
    // A straight rope has no inertia about its axis, so every axis gets a trace more.
    let inverse = inverted(diagonal_matrix(vec3f(trace(spread) * 1.00001)) - spread);
    var state = MemberState();
    state.center = vertex_positions[(*member).vertices.x].xyz + center;
    state.mean = vertex_velocities[(*member).vertices.x].xyz + momentum.xyz * inverse_or_zero(moment.w);
    state.spin = inverse * (angular.xyz - cross(center, momentum.xyz));
    state.inverse_inertia = symmetric(inverse);
    let turn = state.spin * soft.h;
    state.turn = select(UNTURNED, turned(UNTURNED, turn), (*member).is_free != 0u && square(turn) >= 1e-7 && square(turn) < 1.0);
    state.gas_row = gas_row((*member).gas, momentum.w, angular.w);
    member_states[index] = state;
    member_reports[index].gathering = less_gathered(member_reports[index].gathering);
}

fn accelerate_vertices(vertex: Item) {
    let index = vertex_members[vertex];
    let member = &members[index];
    if (*member).is_matched != 0u {
        pulls[vertex] = ZERO;
    }
    if wind.density > 0.0 && (*member).is_frozen == 0u {
        blow_on(vertex, index);
    }
    let own = vertex_velocities[vertex];
    if own.w > 0.0 {
        let state = &member_states[index];
        let rigid = (*state).mean + cross((*state).spin, vertex_positions[vertex].xyz - (*state).center);
        let velocity = own.xyz + (rigid - own.xyz) * lost_share((*member).damping);
        let drag = velocity * -lost_share((*member).drag);
        vertex_velocities[vertex] = vec4f(velocity + (census.gravity * soft.h + drag), own.w);
        vertex_received[vertex] += drag * vertex_rests[vertex].w;
    }
}
