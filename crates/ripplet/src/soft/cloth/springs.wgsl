// XPBD rows for stretch and shear, three to a triangle.

var<storage, read_write> trios: array<DeviceTrio>;

fn less_gathered(gathering: f32) -> f32 {
    return max(gathering - BILLOWING * soft.h, 0.0);
}

// The velocities of a trio's corners, each with its inverse mass.
fn read_trio(index: u32) -> mat3x4f {
    return mat3x4f(vertex_velocities[trios[index].corners[0]], vertex_velocities[trios[index].corners[1]], vertex_velocities[trios[index].corners[2]]);
}

fn write_trio(index: u32, motion: mat3x4f) {
    vertex_velocities[trios[index].corners[0]] = motion[0];
    vertex_velocities[trios[index].corners[1]] = motion[1];
    vertex_velocities[trios[index].corners[2]] = motion[2];
}

fn pulled(velocity: vec4f, impulse: vec3f) -> vec4f {
    return vec4f(velocity.xyz + impulse * velocity.w, velocity.w);
}

// Measures the springs, and applies what they carry of their last impulses.
fn warm_start_springs(index: Row) {
    let own = trios[index];
    let spans = mat2x3f(vertex_positions[own.corners[1]].xyz - vertex_positions[own.corners[0]].xyz, vertex_positions[own.corners[2]].xyz - vertex_positions[own.corners[1]].xyz);
    let lengths = vec3f(length(spans[0]), length(spans[1]), length(spans[0] + spans[1]));
    let give = own.compliances / soft.h;
    let gains = select(ZERO, 1.0 / max(own.responses * soft.h + give, vec3f(1e-37)), own.responses > ZERO);
    let relaxed = max(own.relaxed, own.rest_lengths);
    let floors = own.rest_lengths / max(lengths, vec3f(1e-18)) * (1.0 - max(member_reports[own.member].gathering, SLACK));
    trios[index].relaxed = relaxed + (max(lengths - own.rest_lengths, ZERO) * CREEP - (relaxed - own.rest_lengths)) * (soft.h / (CREEP_TIME + soft.h));
    trios[index].gains = gains;
    trios[index].floors = min(floors, (floors - 1.0) * RECOVERY + 1.0);
    trios[index].spans = array(spans[0], spans[1]);
    let turn = member_states[own.member].turn;
    let rates = give * gains;
    let impulses = array(
        rotate(turn, own.impulses[0] * carried(rates.x, soft.worth)),
        rotate(turn, own.impulses[1] * carried(rates.y, soft.worth)),
        rotate(turn, own.impulses[2] * carried(rates.z, soft.worth)),
    );
    trios[index].impulses = impulses;
    let motion = read_trio(index);
    write_trio(index, mat3x4f(pulled(motion[0], impulses[0] - impulses[2]), pulled(motion[1], impulses[1] - impulses[0]), pulled(motion[2], impulses[2] - impulses[1])));
}

// The change of one spring's impulse. `row` is its gain, its floor and its relaxed length.
fn spring_change(start: vec3f, ends: mat2x4f, old: vec3f, row: vec3f, turn: vec4f) -> vec3f {
    let free = start + (ends[1].xyz - ends[0].xyz + old * (ends[0].w + ends[1].w)) * soft.h - turning_of(turn, start);
    let push = start * max(row.y - dot(free, start) / max(square(start), 1e-36), 0.0);
    let size = max(length(free + push), 1e-18);
    return ((free + push) * (max(size - row.z, 0.0) / size) - push) * row.x - old;
}

fn solve_springs(index: Row, count: u32) {
    let own = &trios[index];
    let relaxation = relaxation_of(count, suited_relaxation(members[(*own).member].frequency_squared));
    let turn = member_states[(*own).member].turn;
    let rows = transpose(mat3x3f((*own).gains, (*own).floors, (*own).relaxed));
    let spans = (*own).spans;
    let old = (*own).impulses;
    let before = read_trio(index);
    let first = spring_change(spans[0], mat2x4f(before[0], before[1]), old[0], rows[0], turn) * relaxation;
    let second = spring_change(spans[1], mat2x4f(pulled(before[1], -first), before[2]), old[1], rows[1], turn) * relaxation;
    let third = spring_change(-(spans[0] + spans[1]), mat2x4f(pulled(before[2], -second), pulled(before[0], first)), old[2], rows[2], turn) * relaxation;
    (*own).impulses = array(old[0] + first, old[1] + second, old[2] + third);
    write_trio(index, mat3x4f(pulled(before[0], first - third), pulled(before[1], second - first), pulled(before[2], third - second)));
}

// F·w/L of each side.
fn spring_loads(index: u32) -> vec3f {
    let own = &trios[index];
    let sizes = vec3f(length((*own).impulses[0]), length((*own).impulses[1]), length((*own).impulses[2]));
    return sizes * (*own).responses / (max((*own).rest_lengths, vec3f(1e-18)) * soft.h);
}

// The angular impulse that they have given in this substep, which would be none if the passes had converged.
fn spring_twist(index: u32) -> vec3f {
    let own = &trios[index];
    return cross((*own).impulses[0] - (*own).impulses[2], (*own).spans[0]) + cross((*own).impulses[1] - (*own).impulses[2], (*own).spans[1]);
}
