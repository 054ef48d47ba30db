// Ropes and rods: a chain of vertices, with a frame on each segment.

var<storage, read_write> rope_segments: array<RopeSegment>;

fn is_live_rope(vertex: u32) -> bool {
    return members[vertex_members[vertex]].kind == ROPE_MEMBER && members[vertex_members[vertex]].is_frozen == 0u;
}

// Whether a segment starts at this vertex.
fn is_rope_segment(vertex: u32) -> bool {
    return is_live_rope(vertex) && vertex + 1u < members[vertex_members[vertex]].vertices.y;
}

// The segment that stands for a vertex.
fn segment_at(vertex: u32) -> u32 {
    let member = &members[vertex_members[vertex]];
    return (*member).segments + min(vertex, (*member).vertices.y - 2u) - (*member).vertices.x;
}

// The least further turn that takes a frame's z axis along `span`.
fn aligned(frame: vec4f, span: vec3f) -> vec4f {
    let before = rotate(frame, vec3f(0, 0, 1));
    let turn = vec4f(cross(before, unit(span)), 1.0 + dot(before, unit(span)));
    return normalize(compose(select(vec4f(perpendicular(before), 0.0), turn, turn.w > 1e-6), frame));
}

// The shortest turn from one frame to another, as its axis in the world times its angle.
fn turn_between(first: vec4f, second: vec4f) -> vec3f {
    let turn = compose(second, opposite(first));
    return unit(turn.xyz) * (2.0 * angle(length(turn.xyz), abs(turn.w)) * select(1.0, -1.0, turn.w < 0.0));
}

fn span_after(vertex: u32) -> vec3f {
    return vertex_positions[vertex + 1u].xyz - vertex_positions[vertex].xyz;
}

fn swing_after(vertex: u32) -> vec3f {
    return vertex_velocities[vertex + 1u].xyz - vertex_velocities[vertex].xyz;
}

// One over the longest substep.
fn haste_of_segment(vertex: u32) -> f32 {
    return length(swing_after(vertex)) / (rope_segments[segment_at(vertex)].rest_length * MOST_TURN);
}

// Of the contacts with other deformables that a vertex and its segment have listed.
fn rope_load(vertex: u32) -> f32 {
    let member = &members[vertex_members[vertex]];
    var most = 0.0;
    for (var side = 0u; side < 1u + u32(is_rope_segment(vertex)); side++) {
        let own = touches_listed_by(select(vertex, census.vertices + (*member).triangles.x + vertex - (*member).vertices.x, side == 1u));
        for (var index = own.x; index < own.y; index++) {
            most = max(most, only(length(soft_touches[index].impulse), soft_touches[index].solver == SHARED_TOUCH));
        }
    }
    return most * vertex_velocities[vertex].w / (soft.h * (*member).cell);
}

// Turns the frames through the substep that has brought the vertices where they are.
fn follow_ropes(vertex: Item) {
    if is_rope_segment(vertex) {
        let segment = &rope_segments[segment_at(vertex)];
        (*segment).frame = aligned(turned((*segment).frame, (*segment).tangent * ((*segment).spin * soft.h)), span_after(vertex));
        (*segment).swing += (swing_after(vertex) - (*segment).swing) * 0.25;
    }
}
