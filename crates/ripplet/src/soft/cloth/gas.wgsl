// The gas in a balloon: one row on its volume, whose gradient is the vertices' areas.

// Its value, its compliance and its response, for a gas's pressure, first volume and ambient pressure.
fn gas_row(gas: vec3f, volume: f32, response: f32) -> vec3f {
    let squeezed = max(volume, LEAST_VOLUME * gas.y);
    let pressure = (gas.x * gas.y + gas.z * (gas.y - squeezed)) * inverse_or_zero(squeezed);
    let compliance = squeezed * squeezed * inverse_or_zero((gas.x + gas.z) * gas.y);
    return select(ZERO, vec3f(-pressure * compliance, compliance, response), gas.y > 0.0);
}

fn tally_swelling(index: Lane) {
    var rate = 0.0;
    let vertex = tallied_items(members[tallied_member()].vertices);
    for (var own = vertex.x; own < vertex.y; own += vertex.z) {
        rate += dot(vertex_areas[own].xyz, vertex_velocities[own].xyz);
    }
    tally_member(0u, vec4f(rate), true);
}

fn take_swelling(index: Item, parts: u32) {
    let row = member_states[index].gas_row;
    let old = member_states[index].gas_impulse.x;
    let softness = row.y / (soft.h * soft.h);
    let change = -(row.x / soft.h + member_total(index, parts, 0u, true).x + softness * old) * inverse_or_zero(row.z + softness);
    member_states[index].gas_impulse = vec2f(old + change, change);
}

fn inflate_vertices(vertex: Item) {
    push_vertex(vertex, vertex_areas[vertex].xyz * member_states[vertex_members[vertex]].gas_impulse.y);
}
