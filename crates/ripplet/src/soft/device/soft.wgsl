// What all deformables do in a substep, and sums over each of them.

// The fields of the status.
const TOP_SPEED = 0u;
const HASTE = 1u;
const FURTHEST_MOVE = 2u;

var<uniform> soft: SoftSetting;
var<storage, read_write> soft_status: array<atomic<u32>, 3>;
var<storage, read_write> member_tallies: array<vec4f>;

fn raise_soft(field: u32, value: f32) {
    if value > 0.0 && is_within(vec3f(value), HUGE) && atomicLoad(&soft_status[field]) < bitcast<u32>(value) {
        atomicMax(&soft_status[field], bitcast<u32>(value));
    }
}

fn furthest_soft_move() -> f32 {
    return bitcast<f32>(atomicLoad(&soft_status[FURTHEST_MOVE]));
}

// A kernel that totals has the same number of groups for each deformable.
fn tallied_member() -> u32 {
    return group_index / (group_count / census.members);
}

// This lane's first item among some, and its stride.
fn tallied_items(items: vec2u) -> vec3u {
    let parts = group_count / census.members;
    return vec3u(items.x + group_index % parts * GROUP + lane, items.y, parts * GROUP);
}

fn tally_member(which: u32, value: vec4f, adds: bool) {
    let whole = combine_lanes(value, adds);
    if lane == 0u {
        member_tallies[group_index * WIDEST_TALLY + which] = whole;
    }
}

fn member_total(member: u32, parts: u32, which: u32, adds: bool) -> vec4f {
    var whole = vec4f(0.0);
    for (var part = 0u; part < parts; part++) {
        whole = combine(whole, member_tallies[(member * parts + part) * WIDEST_TALLY + which], adds);
    }
    return whole;
}

fn begin_vertices(vertex: Item) {
    vertex_starts[vertex] = vertex_positions[vertex].xyz;
    vertex_received[vertex] = vertex_velocities[vertex].xyz * vertex_rests[vertex].w;
    lead_pin(vertex);
}

// Over the vertices, and then the bodies.
fn survey_solids(node: Item) {
    if node >= census.vertices {
        raise_soft(HASTE, haste_of_body(node - census.vertices));
        return;
    }
    raise_soft(TOP_SPEED, length(vertex_velocities[node].xyz));
    if is_rope_segment(node) {
        raise_soft(HASTE, haste_of_segment(node));
    }
}

// The loads of a deformable's elements, and the angular impulse of its springs.
fn tally_elements(index: Lane) {
    let member = &members[tallied_member()];
    var sums = mat2x4f();
    var peak = 0.0;
    let trio = tallied_items((*member).trios);
    for (var own = trio.x; own < trio.y; own += trio.z) {
        let loads = spring_loads(own);
        sums += mat2x4f(vec4f(spring_twist(own), 0.0), vec4f(loads.x + loads.y + loads.z, 0.0, 0.0, 0.0));
        peak = max(peak, largest(loads));
    }
    let cell = tallied_items((*member).cells);
    for (var own = cell.x; own < cell.y; own += cell.z) {
        sums[1] += vec4f(cell_load(own), f32(determinant(cells_gradient(own)) < 0.0), 0.0, 0.0);
        peak = max(peak, cell_load(own));
    }
    let vertex = tallied_items(select(vec2u(0u), (*member).vertices, (*member).kind == ROPE_MEMBER));
    for (var own = vertex.x; own < vertex.y; own += vertex.z) {
        peak = max(peak, rope_load(own));
    }
    tally_member(0u, sums[0], true);
    tally_member(1u, sums[1], true);
    tally_member(2u, vec4f(peak), false);
}

fn take_elements(index: Item, parts: u32) {
    let member = &members[index];
    let count = (*member).springs + f32((*member).cells.y - (*member).cells.x);
    let means = member_total(index, parts, 1u, true) * inverse_or_zero(count);
    let report = &member_reports[index];
    (*report).peak_load = member_total(index, parts, 2u, false).x;
    (*report).mean_load = means.x;
    (*report).inverted = max(means.y, (*report).inverted / (1.0 + 10.0 * soft.h));
    // However small, the error has the same sense in every substep, and would spin a taut balloon up.
    let twist = full(member_states[index].inverse_inertia) * -member_total(index, parts, 0u, true).xyz;
    member_states[index].twist = select(ZERO, twist, (*member).is_free != 0u);
}

// Before the solve the moves are a forecast. After it they are `settled`.
fn plan_moves(vertex: Item, is_settled: bool) {
    let state = &member_states[vertex_members[vertex]];
    var velocity = vertex_velocities[vertex];
    if is_settled {
        velocity += vec4f(cross((*state).twist, vertex_positions[vertex].xyz - (*state).center), 0.0);
        vertex_velocities[vertex] = velocity;
    }
    var path = velocity.xyz * soft.h;
    if velocity.w > 0.0 {
        path = clamp_length(path, census.longest_move);
        path = select(path, leashed_move(vertex, path), is_settled);
    }
    vertex_moves[vertex] = vec4f(path, velocity.w);
    raise_soft(FURTHEST_MOVE, only(length(path), is_settled));
}

fn move_vertices(vertex: Item) {
    let before = vertex_positions[vertex];
    let path = rounded(vertex_moves[vertex].xyz + vertex_remainders[vertex]);
    let after = rounded(before.xyz + path);
    vertex_positions[vertex] = vec4f(after, before.w);
    vertex_remainders[vertex] = path - rounded(after - before.xyz);
}

// The elements' forces cancel, so the pins took whatever impulse did not become momentum.
fn tally_received(index: Lane) {
    var sum = vec4f(0.0);
    let vertex = tallied_items(members[tallied_member()].vertices);
    for (var own = vertex.x; own < vertex.y; own += vertex.z) {
        let velocity = vertex_velocities[own];
        // Pins go as fast as they are told.
        let has_run_away = !is_sound(vertex_positions[own].xyz, select(ZERO, velocity.xyz, velocity.w > 0.0));
        sum += vec4f(vertex_received[own] + (census.gravity * census.dt - velocity.xyz) * vertex_rests[own].w, f32(has_run_away));
    }
    tally_member(0u, sum, true);
}

fn take_received(index: Item, parts: u32) {
    let sum = member_total(index, parts, 0u, true);
    member_reports[index].pin_force = sum.xyz / census.dt;
    member_reports[index].has_run_away = u32(sum.w > 0.0);
}

fn restore_runaways(vertex: Item) {
    if member_reports[vertex_members[vertex]].has_run_away != 0u {
        vertex_positions[vertex] = vec4f(vertex_starts[vertex], vertex_positions[vertex].w);
        vertex_remainders[vertex] = ZERO;
    }
}
