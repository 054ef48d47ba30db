// A rope's direct solve, by one group. The unknowns are each vertex's velocity and the spin of the segment after it.

// The mass of a pin, in kg. Its products must stay within the range of a float.
const IMMOVABLE = 1e16;

// One row of a segment: of its stretch, of its sideways stiffness, or of the hinge after it.
struct RopeRow {
    slopes: array<f32, BAND_WIDTH>,
    stiffness: f32,
    // At the present velocities.
    impulse: Wide,
    // A hinge's angle over h.
    bias: f32,
}

struct RopeUnknown {
    // What all other forces would leave, and the solution so far.
    free: Wide,
    solution: Wide,
    mass: f32,
    // The velocity as the last pass left it. What has changed since came from outside.
    written: f32,
}

// Six for each segment.
var<storage, read_write> rope_rows: array<RopeRow>;
var<storage, read_write> rope_unknowns: array<RopeUnknown>;
// The rope in hand: its vertices and its first segment.
var<private> rope: vec3u;

fn three_axes(along: vec3f) -> mat3x3f {
    return mat3x3f(along, perpendicular(along), cross(along, perpendicular(along)));
}

fn segment_of(vertex: u32) -> u32 {
    return rope.z + vertex - rope.x;
}

// False if this group's deformable is no rope.
fn take_rope() -> bool {
    rope = vec3u(members[group_index].vertices, members[group_index].segments);
    return members[group_index].kind == ROPE_MEMBER && members[group_index].is_frozen == 0u;
}

// The gradient of a segment's turn about `axis`: that of its start with its spin, and that of its end.
fn turning_slopes(segment: u32, axis: vec3f) -> mat2x4f {
    let across = cross(axis, rope_segments[segment].tangent) / rope_segments[segment].length;
    return mat2x4f(vec4f(-across, dot(axis, rope_segments[segment].tangent)), vec4f(across, 0.0));
}

fn as_slopes(first: vec4f, second: vec4f, third: vec3f) -> array<f32, BAND_WIDTH> {
    return array(first.x, first.y, first.z, first.w, second.x, second.y, second.z, second.w, third.x, third.y, third.z);
}

// The gradient of a row that starts at a segment, times the solution so far.
fn rate_along(segment: u32, row: array<f32, BAND_WIDTH>) -> Wide {
    var slopes = row;
    var sum = Wide();
    for (var at = 0u; at < BAND_WIDTH; at++) {
        if slopes[at] != 0.0 {
            sum = plus(sum, scaled(rope_unknowns[4u * segment + at].solution, slopes[at]));
        }
    }
    return sum;
}

fn begin_hinge(segment: u32, material: vec3f, is_inner: bool) {
    let before = rope_segments[segment];
    let after = rope_segments[segment + u32(is_inner)];
    let turn = turn_between(compose(before.frame, before.rest_turn), after.frame);
    var axes = three_axes(select(after.tangent, unit(before.tangent + after.tangent), any(before.tangent != -after.tangent)));
    for (var axis = 0u; axis < 3u; axis++) {
        var row = RopeRow();
        if is_inner {
            let own = turning_slopes(segment, axes[axis]);
            let next = turning_slopes(segment + 1u, axes[axis]);
            row.slopes = as_slopes(-own[0], next[0] - own[1], next[1].xyz);
            row.stiffness = soft.h * soft.h * select(material.y, material.z, axis == 0u) / (0.5 * (before.rest_length + after.rest_length));
            row.bias = dot(turn, axes[axis]) / soft.h;
        }
        rope_rows[6u * segment + 3u + axis] = row;
    }
}

fn begin_ropes(index: Lane) {
    if !take_rope() {
        return;
    }
    let member = &members[group_index];
    var spins = 0.0;
    for (var vertex = rope.x + lane; vertex + 1u < rope.y; vertex += GROUP) {
        let segment = &rope_segments[segment_of(vertex)];
        (*segment).frame = aligned((*segment).frame, span_after(vertex));
        (*segment).tangent = rotate((*segment).frame, vec3f(0, 0, 1));
        (*segment).length = max(length(span_after(vertex)), 0.1 * (*segment).rest_length);
        spins += (*segment).spin;
    }
    storageBarrier();
    let mean_spin = sum_lanes(vec4f(spins)).x / f32(rope.y - rope.x - 1u);
    for (var vertex = rope.x + lane; vertex < rope.y; vertex += GROUP) {
        let segment = segment_of(vertex);
        let spin = mix(rope_segments[segment].spin, mean_spin, lost_share((*member).damping)) * (1.0 - lost_share((*member).drag));
        let motion = vec4f(vertex_velocities[vertex].xyz, spin);
        let masses = vec4f(vec3f(select(IMMOVABLE, vertex_rests[vertex].w, vertex_velocities[vertex].w > 0.0)), rope_segments[segment].spin_inertia);
        for (var part = 0u; part < 4u; part++) {
            rope_unknowns[4u * segment + part] = RopeUnknown(Wide(motion[part], 0.0), Wide(motion[part], 0.0), masses[part], motion[part]);
        }
        begin_hinge(segment, (*member).material, vertex + 2u < rope.y);
    }
    if lane == 0u {
        member_states[group_index].is_settled = 0u;
    }
}

// The span of a segment at the end of the substep, and after it its length.
fn coming_span(vertex: u32) -> array<Wide, 4> {
    var span: array<Wide, 4>;
    let first = 4u * segment_of(vertex);
    for (var axis = 0u; axis < 3u; axis++) {
        let lost = vertex_remainders[vertex + 1u][axis] - vertex_remainders[vertex][axis];
        let now = plus(wide_sum(vertex_positions[vertex + 1u][axis], -vertex_positions[vertex][axis]), Wide(lost, 0.0));
        span[axis] = plus(now, scaled(plus(rope_unknowns[first + 4u + axis].solution, -rope_unknowns[first + axis].solution), soft.h));
        span[3] = plus(span[3], times(span[axis], span[axis]));
    }
    let root = sqrt(span[3].x);
    span[3] = wide_sum(root, plus(span[3], -wide_product(root, root)).x * inverse_or_zero(2.0 * root));
    return span;
}

fn measure_segment(vertex: u32, stretch_stiffness: f32) {
    let index = segment_of(vertex);
    let segment = rope_segments[index];
    var axes = mat3x3f();
    var stiffness = 0.0;
    var stretch = Wide();
    if vertex + 1u < rope.y {
        let span = coming_span(vertex);
        axes = three_axes(select(segment.tangent, vec3f(span[0].x, span[1].x, span[2].x) / max(span[3].x, 1e-30), span[3].x > 1e-6 * segment.rest_length));
        stiffness = stretch_stiffness / segment.rest_length;
        stretch = plus(span[3], Wide(-segment.rest_length, 0.0));
    }
    // Implicit Euler pulls along where a segment will be, which brakes a swing. So the pull is turned back by its recent rate.
    let tautness = soft.h * soft.h * segment.tension / segment.rest_length;
    for (var axis = 0u; axis < 3u; axis++) {
        let impulse = select(Wide(max(tautness, 0.0) * dot(axes[axis], segment.swing), 0.0), scaled(stretch, -soft.h * stiffness), axis == 0u);
        let slopes = as_slopes(vec4f(-axes[axis], 0.0), vec4f(axes[axis], 0.0), ZERO);
        rope_rows[6u * index + axis] = RopeRow(slopes, select(abs(tautness), soft.h * soft.h * stiffness, axis == 0u), impulse, 0.0);
        let hinge = &rope_rows[6u * index + 3u + axis];
        (*hinge).impulse = scaled(plus(rate_along(index, (*hinge).slopes), Wide((*hinge).bias, 0.0)), -(*hinge).stiffness);
    }
}

// The line of the matrix in hand, with its right-hand side.
var<private> band_line: array<Wide, BAND_WIDTH + 1u>;

// For a row in which this unknown is number `at`.
fn add_rope_row(own: RopeRow, at: u32) {
    var row = own;
    if row.slopes[at] != 0.0 {
        let scale = wide_product(row.stiffness, row.slopes[at]);
        for (var other = at; other < BAND_WIDTH; other++) {
            band_line[other - at] = plus(band_line[other - at], scaled(scale, row.slopes[other]));
        }
        band_line[BAND_WIDTH] = plus(band_line[BAND_WIDTH], scaled(row.impulse, row.slopes[at]));
    }
}

fn assemble_line(unknown: u32) {
    let own = rope_unknowns[unknown];
    band_line = array<Wide, BAND_WIDTH + 1u>();
    band_line[0] = Wide(own.mass, 0.0);
    band_line[BAND_WIDTH] = scaled(plus(own.free, -own.solution), own.mass);
    for (var segment = max(unknown / 4u, rope.z + 2u) - 2u; segment <= unknown / 4u; segment++) {
        let at = unknown - 4u * segment;
        let holds = holds_on(rope.x + segment - rope.z);
        for (var row = 0u; at < BAND_WIDTH && row < 6u + 3u * hold_count(holds); row++) {
            var taken: RopeRow;
            if row < 6u { taken = rope_rows[6u * segment + row]; } else { taken = hold_row(in_runs(holds, row / 3u - 2u), row % 3u); }
            add_rope_row(taken, at);
        }
    }
    rope_band[unknown] = band_line;
}

// The gradient of a row that starts at a segment, times the step that has been solved for.
fn step_along(segment: u32, row: array<f32, BAND_WIDTH>) -> Wide {
    var slopes = row;
    var sum = Wide();
    for (var at = 0u; at < 7u; at++) {
        sum = plus(sum, scaled(band_solution(4u * segment + at), slopes[at]));
    }
    return sum;
}

// Whether something has changed its velocities since the last pass, or moved a body that holds it.
fn is_disturbed(vertex: u32) -> bool {
    let first = 4u * segment_of(vertex);
    let written = vec3f(rope_unknowns[first].written, rope_unknowns[first + 1u].written, rope_unknowns[first + 2u].written);
    var has_changed = distance(vertex_velocities[vertex].xyz, written) > SETTLED;
    let holds = holds_on(vertex);
    for (var own = 0u; own < hold_count(holds); own++) {
        has_changed |= hold_has_moved(in_runs(holds, own), SETTLED);
    }
    return has_changed;
}

// Takes the step at a vertex, and returns whether it was too small to solve again for.
fn take_rope_step(vertex: u32) -> bool {
    let segment = segment_of(vertex);
    var is_settled = true;
    if vertex + 1u < rope.y {
        let stretch = rope_rows[6u * segment];
        rope_segments[segment].tension = plus(scaled(step_along(segment, stretch.slopes), stretch.stiffness), -stretch.impulse).x / soft.h;
        let holds = holds_on(vertex);
        for (var own = 0u; own < hold_count(holds); own++) {
            is_settled &= take_hold_step(in_runs(holds, own), segment);
        }
    }
    var solved = vec4f(0.0);
    for (var part = 0u; part < 4u; part++) {
        let unknown = &rope_unknowns[4u * segment + part];
        let change = band_solution(4u * segment + part);
        (*unknown).solution = plus((*unknown).solution, change);
        (*unknown).written = select((*unknown).written, (*unknown).solution.x, vertex_velocities[vertex].w > 0.0);
        solved[part] = select((*unknown).written, (*unknown).solution.x, part == 3u);
        is_settled &= part == 3u || abs(change.x) < SETTLED;
    }
    vertex_velocities[vertex] = vec4f(solved.xyz, vertex_velocities[vertex].w);
    rope_segments[segment].spin = solved.w;
    return is_settled;
}

// One Newton step, unless the last has settled and nothing has disturbed it.
fn solve_ropes(index: Lane) {
    if !take_rope() {
        return;
    }
    var is_due = member_states[group_index].is_settled == 0u;
    for (var vertex = rope.x + lane; vertex < rope.y; vertex += GROUP) {
        is_due |= is_disturbed(vertex);
    }
    storageBarrier();
    if sum_lanes(vec4f(f32(is_due))).x == 0.0 {
        return;
    }
    for (var vertex = rope.x + lane; vertex < rope.y; vertex += GROUP) {
        for (var axis = 0u; axis < 3u; axis++) {
            let unknown = &rope_unknowns[4u * segment_of(vertex) + axis];
            (*unknown).free = plus((*unknown).free, wide_sum(vertex_velocities[vertex][axis], -(*unknown).written));
            (*unknown).written = vertex_velocities[vertex][axis];
        }
        measure_segment(vertex, members[group_index].material.x);
        let holds = holds_on(vertex);
        for (var own = 0u; own < hold_count(holds); own++) {
            measure_hold(in_runs(holds, own), segment_of(vertex));
        }
    }
    storageBarrier();
    let end = 4u * segment_of(rope.y);
    for (var unknown = 4u * rope.z + lane; unknown < end; unknown += GROUP) {
        assemble_line(unknown);
    }
    solve_band(4u * rope.z, end);
    var is_settled = true;
    for (var vertex = rope.x + lane; vertex < rope.y; vertex += GROUP) {
        is_settled &= take_rope_step(vertex);
    }
    let unsettled = sum_lanes(vec4f(f32(!is_settled))).x;
    if lane == 0u {
        member_states[group_index].is_settled = u32(unsettled == 0.0);
    }
}
