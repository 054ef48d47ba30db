// Shape matching: a spring ties each vertex to its place in the rest shape, which is moved and turned to fit the vertices best.

// The impulse on each vertex in this substep.
var<storage, read_write> pulls: array<vec3f>;

// Where a vertex would go without its pull, from the first of its deformable.
fn unpulled(vertex: u32, member: u32) -> vec3f {
    let arm = vertex_positions[vertex].xyz - vertex_positions[members[member].vertices.x].xyz;
    return arm - turning_of(member_states[member].turn, arm) + pulled(vertex_velocities[vertex], -pulls[vertex]).xyz * soft.h;
}

fn rest_arm(vertex: u32, member: u32) -> vec3f {
    return vertex_rests[vertex].xyz - vertex_rests[members[member].vertices.x].xyz;
}

fn tally_fit(index: Lane) {
    let member = tallied_member();
    var centers = mat2x4f();
    var moments = mat3x3f();
    let vertex = tallied_items(select(vec2u(0u), members[member].vertices, members[member].is_matched != 0u));
    for (var own = vertex.x; own < vertex.y; own += vertex.z) {
        let weight = vertex_rests[own].w * select(PIN_WEIGHT, 1.0, vertex_velocities[own].w > 0.0);
        centers += mat2x4f(vec4f(unpulled(own, member), 1.0), vec4f(rest_arm(own, member), 0.0)) * weight;
        moments += outer(unpulled(own, member) * weight, rest_arm(own, member));
    }
    tally_member(0u, centers[0], true);
    tally_member(1u, centers[1], true);
    tally_member(2u, vec4f(moments[0], 0.0), true);
    tally_member(3u, vec4f(moments[1], 0.0), true);
    tally_member(4u, vec4f(moments[2], 0.0), true);
}

// The rotation of the polar decomposition, from the last one.
fn take_fit(index: Item, parts: u32) {
    if members[index].is_matched == 0u {
        return;
    }
    let center = member_total(index, parts, 0u, true);
    let rest_center = member_total(index, parts, 1u, true).xyz / center.w;
    let moments = mat3x3f(member_total(index, parts, 2u, true).xyz, member_total(index, parts, 3u, true).xyz, member_total(index, parts, 4u, true).xyz);
    let matrix = moments - outer(center.xyz, rest_center);
    var rotation = member_reports[index].rotation;
    for (var round = 0u; round < 32u; round++) {
        let axes = axes_of(rotation);
        let torque = cross(axes[0], matrix[0]) + cross(axes[1], matrix[1]) + cross(axes[2], matrix[2]);
        let turn = clamp_length(torque * inverse_or_zero(abs(contract(axes, matrix))), 1.0);
        rotation = turned(rotation, turn);
        if square(turn) < 1e-13 {
            break;
        }
    }
    member_reports[index].rotation = rotation;
    member_states[index].offset = center.xyz / center.w - rotate(rotation, rest_center);
}

fn match_vertices(vertex: Item) {
    let member = vertex_members[vertex];
    if members[member].is_matched != 0u {
        let stiffness = members[member].frequency_squared * soft.h;
        let goal = member_states[member].offset + rotate(member_reports[member].rotation, rest_arm(vertex, member));
        let pull = (goal - unpulled(vertex, member)) * (stiffness / (1.0 + stiffness * soft.h) * vertex_rests[vertex].w);
        add_velocity(vertex, pull - pulls[vertex]);
        pulls[vertex] = pull;
    }
}
