// The bodies that hold or touch a rope, as rows of its direct solve. Each touch has a hold, which only a rope's uses.

struct RopeHold {
    // How the velocity between rope and body gives under an impulse, and the part of that which is elastic.
    compliance: mat3x3f,
    elastic: mat3x3f,
    // In the last pass: the body's velocity, and each row with its direction.
    seen: vec3f,
    directions: mat3x3f,
    rows: array<RopeRow, 3>,
}

var<storage, read_write> rope_holds: array<RopeHold>;

// The touches of the segment that starts at a vertex of the rope in hand, as two runs. The last segment has those of both ends.
fn holds_on(vertex: u32) -> vec4u {
    if vertex + 1u >= rope.y {
        return vec4u(0u);
    }
    let end = touches_listed_by(vertex + u32(vertex + 2u == rope.y)).y;
    return vec4u(touches_listed_by(vertex).x, end, touches_listed_by(census.vertices + members[group_index].triangles.x + vertex - rope.x));
}

fn hold_count(holds: vec4u) -> u32 {
    return holds.y - holds.x + holds.w - holds.z;
}

fn hold_row(index: u32, row: u32) -> RopeRow {
    if soft_touches[index].solver != ROPE_TOUCH {
        return RopeRow();
    }
    return rope_holds[index].rows[row];
}

fn hold_motion(index: u32) -> vec3f {
    let body = soft_touches[index].body;
    if body == NONE {
        return ZERO;
    }
    return select(velocity_at(body, soft_touches[index].arm), movers[body].angular, soft_touches[index].kind == CLAMPED);
}

// It also empties its share, in case the pass is left out.
fn hold_has_moved(index: u32, speed: f32) -> bool {
    if soft_touches[index].solver != ROPE_TOUCH {
        return false;
    }
    shares[index] = Share();
    return distance(hold_motion(index), rope_holds[index].seen) > speed;
}

fn push_held_body(index: u32, change: vec3f) {
    shares[index] = share_of(-change, soft_touches[index].arm);
    if soft_touches[index].kind == CLAMPED {
        shares[index] = Share(vec4f(0.0), vec4f(-change, 0.0));
    }
}

// Splits the bodies, and gives them the impulses that the substep starts from.
fn begin_holds(index: Item) {
    let touch = soft_touches[index];
    if touch.solver != ROPE_TOUCH {
        return;
    }
    let vertex = min(touch.vertices.x, touch.vertices.y);
    let segment = rope_segments[segment_at(vertex)];
    let material = members[vertex_members[vertex]].material;
    let h2 = soft.h * soft.h;
    let sideways = 2.0 * abs(segment.tension) / segment.rest_length + 6.0 * material.y / (segment.rest_length * segment.rest_length * segment.rest_length);
    let mass = vertex_rests[min(vertex, members[vertex_members[vertex]].vertices.y - 2u)].w + h2 * sideways;
    let split = split_gives(touch).x;
    var hold = RopeHold();
    var response = mat3x3f();
    hold.compliance = IDENTITY * (split + 1.0 / (CONTACT_STIFFNESS * mass));
    if touch.kind == CLAMPED {
        // A hinge between the body and the middle of the segment.
        let gives = 0.5 * segment.rest_length / (h2 * max(material.yz, vec2f(max(1e-4 * (material.y + material.z), 1e-12))));
        hold.elastic = IDENTITY * gives.x + outer(segment.tangent, segment.tangent * (gives.y - gives.x));
        hold.compliance = hold.elastic;
        response = full(movers[touch.body].inverse_inertia);
    } else if all(touch.normal == ZERO) {
        hold.compliance = IDENTITY * (1.0 / (TIE_STIFFNESS * (mass + h2 * material.x / segment.rest_length)) + 1e-4 * split);
        if touch.body != NONE {
            response = response_at(touch.body, touch.arm);
        }
    }
    hold.compliance += response * (split * inverse_or_zero(touch.gives.x * touch.gives.x));
    rope_holds[index] = hold;
    soft_touches[index].impulse = touch.impulse * CARRY;
    push_held_body(index, touch.impulse * CARRY);
}

fn conjugate_to(axis: vec3f, other: vec3f, matrix: mat3x3f) -> vec3f {
    return axis - other * (dot(axis, matrix * other) * inverse_or_zero(dot(other, matrix * other)));
}

// Three directions d for which the inverse of `matrix` is Σ d·dᵀ/(dᵀ·matrix·d).
fn conjugate_axes(matrix: mat3x3f) -> mat3x3f {
    let second = conjugate_to(IDENTITY[1], IDENTITY[0], matrix);
    return mat3x3f(IDENTITY[0], second, conjugate_to(conjugate_to(IDENTITY[2], IDENTITY[0], matrix), second, matrix));
}

fn measure_hold(index: u32, segment: u32) {
    let touch = soft_touches[index];
    if touch.solver != ROPE_TOUCH {
        return;
    }
    let hold = &rope_holds[index];
    let is_contact = any(touch.normal != ZERO);
    let is_end = touch.vertices.xy != vec2u(rope.x + segment - rope.z);
    let weights = vec2f(dot(touch.weights.xy, vec2f(!is_end)), dot(touch.weights.xy, vec2f(is_end)));
    (*hold).seen = hold_motion(index);
    (*hold).directions = conjugate_axes((*hold).compliance);
    if is_contact {
        (*hold).directions = three_axes(touch.normal);
    }
    let goal = (*hold).seen + touch.aim - (*hold).elastic * touch.impulse;
    for (var axis = 0u; axis < 3u; axis++) {
        let direction = (*hold).directions[axis];
        var ends = mat2x4f(vec4f(direction * weights.x, 0.0), vec4f(direction * weights.y, 0.0));
        if touch.kind == CLAMPED {
            ends = turning_slopes(segment, direction);
        }
        let slopes = as_slopes(ends[0], ends[1], ZERO);
        let image = (*hold).compliance * direction;
        let stiffness = inverse_or_zero(dot(direction, image));
        let lacking = plus(wide_sum(dot(image, touch.impulse), dot(direction, goal)), -rate_along(segment, slopes));
        (*hold).rows[axis] = RopeRow(slopes, stiffness, scaled(lacking, stiffness), 0.0);
    }
    // Sliding friction is a damper that gives Coulomb's force at the present speed, for the push that it has had.
    let across = length(vec2f((*hold).rows[1].impulse.x, (*hold).rows[2].impulse.x));
    let grip = min(touch.friction * max(dot(touch.impulse, touch.normal), 0.0) / max(across, 1e-30), 1.0);
    let scales = vec3f(f32((*hold).rows[0].impulse.x > 0.0), grip, grip);
    for (var axis = 0u; axis < 3u && is_contact; axis++) {
        (*hold).rows[axis].stiffness *= scales[axis];
        (*hold).rows[axis].impulse = scaled((*hold).rows[axis].impulse, scales[axis]);
    }
}

// Gives the body what the rope has taken in this step. True if the impulse has settled.
fn take_hold_step(index: u32, segment: u32) -> bool {
    if soft_touches[index].solver != ROPE_TOUCH {
        return true;
    }
    var impulse = ZERO;
    for (var axis = 0u; axis < 3u; axis++) {
        let row = rope_holds[index].rows[axis];
        impulse += rope_holds[index].directions[axis] * plus(row.impulse, -scaled(step_along(segment, row.slopes), row.stiffness)).x;
    }
    let change = impulse - soft_touches[index].impulse;
    soft_touches[index].impulse = impulse;
    push_held_body(index, change);
    // Only the sum over a deformable's vertices counts, so this lane's own takes it.
    vertex_received[rope.x + segment - rope.z] += (impulse - soft_touches[index].given) * f32(soft_touches[index].kind != CLAMPED);
    soft_touches[index].given = impulse;
    return square(change) <= 1e-4 * square(impulse);
}
