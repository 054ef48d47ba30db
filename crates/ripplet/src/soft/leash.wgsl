// An animated pose: pins follow it, and other vertices may be kept within a distance of it.

var<storage, read_write> is_leashed: array<u32>;
var<storage, read_write> tethers: array<Tether>;

fn has_tether(vertex: u32) -> bool {
    return is_leashed[vertex_members[vertex]] != 0u && tethers[vertex].length >= 0.0;
}

// From the vertex to its place in the pose, as the substep ends.
fn to_pose(vertex: u32) -> vec3f {
    return mix(tethers[vertex].start, tethers[vertex].end, soft.share) - vertex_positions[vertex].xyz;
}

fn lead_pin(vertex: u32) {
    if is_leashed[vertex_members[vertex]] != 0u && vertex_velocities[vertex].w == 0.0 {
        vertex_velocities[vertex] = vec4f((tethers[vertex].end - tethers[vertex].start) / census.dt, 0.0);
    }
}

// A row is flat, and a vertex may slide off the ball along it. This shortens such moves.
fn leashed_move(vertex: u32, path: vec3f) -> vec3f {
    if !has_tether(vertex) {
        return path;
    }
    return to_pose(vertex) + clamp_length(path - to_pose(vertex), tethers[vertex].length);
}

// A leash of no length is a tie. Any other is a contact with the inside of its ball.
fn leash_touch(vertex: u32) -> SoftTouch {
    var touch = touch_at(vertex);
    let offset = to_pose(vertex);
    touch.aim = offset / soft.h;
    if tethers[vertex].length > 0.0 {
        touch.normal = direction_or_x(offset - vertex_velocities[vertex].xyz * soft.h);
        touch.aim = touch.normal * ((dot(offset, touch.normal) - tethers[vertex].length) / soft.h);
    }
    return touch;
}
