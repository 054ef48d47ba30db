// The general joint. Six numbers are a matrix of two columns: those of the slides, and those of the turns.

alias Six = mat2x3f;

struct JointRow {
    // As the step began.
    initial_offset: vec3f,
    initial_arms: mat2x3f,
    initial_frames: mat2x4f,
    // In the present substep. Both arms reach the second anchor.
    arms: mat2x3f,
    slide_axes: mat3x3f,
    turn_axes: mat3x3f,
    errors: Six,
    // The second derivatives of the errors, in the world.
    curving: Six,
    impulses: Six,
    total: Six,
    twist: f32,
    alignment: f32,
    // The columns of the response, with the locked axes eliminated.
    block: array<Six, 6>,
}

var<storage, read_write> joints: array<DeviceJoint>;
var<storage, read_write> joint_rows: array<JointRow>;
var<storage, read_write> drives: array<DeviceDrive>;
// The joint in hand: its row, a one for each locked axis, and its drives.
var<private> joint: JointRow;
var<private> locked: Six;
var<private> own_drives: vec2u;

fn each_times(a: Six, b: Six) -> Six {
    return Six(a[0] * b[0], a[1] * b[1]);
}

fn is_turn(row: u32) -> bool {
    return row >= 3u && row != DISTANCE;
}

fn in_world(parts: Six) -> Six {
    return Six(joint.slide_axes * parts[0], joint.turn_axes * parts[1]);
}

fn along_axes(vectors: Six) -> Six {
    return Six(vectors[0] * joint.slide_axes, vectors[1] * joint.turn_axes);
}

fn block_times(parts: Six) -> Six {
    let slides = joint.block[0] * parts[0].x + joint.block[1] * parts[0].y + joint.block[2] * parts[0].z;
    return slides + joint.block[3] * parts[1].x + joint.block[4] * parts[1].y + joint.block[5] * parts[1].z;
}

fn read_joint(index: u32) {
    let bits = vec3u(joints[index].locked) >> vec3u(0u, 1u, 2u);
    locked = Six(vec3f(bits & vec3u(1u)), vec3f((bits >> vec3u(3u)) & vec3u(1u)));
    own_drives = joints[index].drives;
    let ends = joints[index].ends;
    read_ends(ends);
    end_a.inverse_inertia = rotated(end_a.inverse_inertia, movers[ends.x].turn);
    end_b.inverse_inertia = rotated(end_b.inverse_inertia, movers[ends.y].turn);
    joint = joint_rows[index];
}

// The mean rates over a coming time `h`, in which the anchors and the axes turn.
fn coming_rates(h: f32) -> Six {
    return along_axes(Six(slip_at(joint.arms), end_b.angular - end_a.angular) + joint.curving * (0.5 * h));
}

fn note_curving() {
    let sliding = cross(end_b.angular, cross(end_b.angular, joint.arms[1])) - cross(end_a.angular, cross(end_a.angular, joint.arms[0]) + 2.0 * slip_at(joint.arms));
    joint.curving = Six(sliding, cross(end_b.angular, end_a.angular));
}

fn push_joint(parts: Six) {
    let whole = in_world(parts);
    push_ends(joint.arms, whole[0], whole[1]);
}

// The twist and the swing between two frames. It leaves the axes of the turns in the row.
fn measure_turn(first: vec4f, second: vec4f) -> vec3f {
    let between = compose(opposite(first), second);
    let cosine = max(length(between.xw), 1e-6);
    let swing = vec3f(0.0, between.y * between.w - between.z * between.x, between.z * between.w + between.y * between.x) / cosine;
    let twist = 2.0 * angle(between.x, between.w);
    let swung = swing * select(2.0, 2.0 * angle(length(swing), cosine) / max(length(swing), 1e-3), length(swing) > 1e-3);
    joint.twist = twist + round((joint.twist - twist) / (2.0 * PI)) * (2.0 * PI);
    joint.alignment = cosine;
    joint.turn_axes = axes_of(compose(first, normalize(vec4f(swing, cosine + 1.0))));
    return vec3f(joint.twist, swung.yz);
}

// Measures the joint with the bodies where they now are. The locked axes keep `held`, in the world.
fn place_joint(ends: vec2u, held: Six) {
    let turns = mat2x4f(movers[ends.x].turn, movers[ends.y].turn);
    let arms = mat2x3f(rotate(turns[0], joint.initial_arms[0]), rotate(turns[1], joint.initial_arms[1]));
    let gap = joint.initial_offset + (movers[ends.y].translation - movers[ends.x].translation) + (arms[1] - arms[0]);
    let frame = compose(turns[0], joint.initial_frames[0]);
    joint.arms = mat2x3f(arms[0] + gap, arms[1]);
    joint.slide_axes = axes_of(frame);
    var places = Six(gap * joint.slide_axes, measure_turn(frame, compose(turns[1], joint.initial_frames[1])));
    joint.errors = Six(places[0], places[1] * vec3f(joint.alignment, 1.0, 1.0));
    joint.impulses = each_times(along_axes(held), locked);
    for (var drive = own_drives.x; drive < own_drives.y; drive++) {
        let row = drives[drive].row;
        let vector = select(places[0], vec3f(0.0, places[1].yz), row == CONE);
        let axis = vec3f(vec3u(row % 3u) == vec3u(0u, 1u, 2u));
        drives[drive].direction = select(select(vec3f(0, 1, 0), unit(vector), length(vector) > 1e-9), axis, row < 6u);
        drives[drive].position = select(length(vector), dot(select(places[0], places[1], row >= 3u), axis), row < 6u);
    }
}

// Finds the response of the axes as they are placed, and sweeps it on each locked one.
fn weigh_joint() {
    let slides = transpose(joint.slide_axes) * slip_response(joint.arms) * joint.slide_axes;
    let turns = transpose(joint.turn_axes) * (end_a.inverse_inertia + end_b.inverse_inertia) * joint.turn_axes;
    let across = transpose(joint.turn_axes) * (end_a.inverse_inertia * crossing(joint.arms[0]) + end_b.inverse_inertia * crossing(joint.arms[1])) * joint.slide_axes;
    // A light body far from its anchor, or one with locked axes, makes it singular to rounding.
    var k = array(slides + diagonal_matrix(vec3f(trace(slides) * 2e-6)), across, transpose(across), turns + diagonal_matrix(vec3f(trace(turns) * 2e-6)));
    for (var axis = 0u; axis < 3u; axis++) {
        joint.block[axis] = Six(k[0][axis], k[1][axis]);
        joint.block[axis + 3u] = Six(k[2][axis], k[3][axis]);
    }
    for (var pivot = 0u; pivot < 6u; pivot++) {
        if locked[pivot / 3u][pivot % 3u] > 0.0 {
            var column = joint.block[pivot];
            let inverse = inverse_or_zero(column[pivot / 3u][pivot % 3u]);
            for (var other = 0u; other < 6u; other++) {
                let ratio = column[other / 3u][other % 3u] * inverse;
                joint.block[other] -= column * ratio;
                joint.block[other][pivot / 3u][pivot % 3u] = ratio;
            }
            joint.block[pivot] = column * inverse;
            joint.block[pivot][pivot / 3u][pivot % 3u] = -inverse;
        }
    }
}

fn among_six(drive: u32) -> Six {
    let turns = f32(is_turn(drives[drive].row));
    return Six(drives[drive].direction * (1.0 - turns), drives[drive].direction * turns);
}

// Scales every impulse, and returns their sum along each axis.
fn rescale_joint(scale: f32) -> Six {
    joint.impulses *= scale;
    var sums = joint.impulses;
    for (var drive = own_drives.x; drive < own_drives.y; drive++) {
        for (var part = 0u; part < 4u; part++) {
            drives[drive].forces[part] *= scale;
            sums += among_six(drive) * drives[drive].forces[part];
        }
    }
    return sums;
}

fn solve_locked(ahead: f32, softness: Softness) {
    let closing = joint.errors * softness.rate;
    let limit = vec3f(CLOSING_SPEED);
    let errors = coming_rates(ahead) + Six(clamp(closing[0], -limit, limit), clamp(closing[1], -limit, limit));
    let changes = each_times(block_times(each_times(errors, locked) * (1.0 - softness.leak)), locked) - joint.impulses * softness.leak;
    joint.impulses += changes;
    push_joint(changes);
}

fn solve_driven(h: f32, ahead: f32, softness: Softness) {
    var rates = coming_rates(ahead);
    var changes = Six();
    for (var drive = own_drives.x; drive < own_drives.y; drive++) {
        let direction = among_six(drive) - each_times(among_six(drive), locked);
        let column = block_times(direction);
        var velocity = dot(direction[0], rates[0]) + dot(direction[1], rates[1]);
        if drives[drive].row == DISTANCE {
            // A length grows as its end moves across it.
            let across = (square(rates[0]) - velocity * velocity) * (0.5 * ahead);
            velocity += across / (drives[drive].position + abs(across) * h + 1e-9);
        }
        let response = dot(direction[0], column[0]) + dot(direction[1], column[1]);
        let scale = select(1.0, joint.alignment, drives[drive].row == 3u);
        let change = solve_drive(drive, h, softness, softness_of(STIFFNESS, RATE, h, h).rate, vec3f(velocity, response, scale));
        rates += column * change;
        changes += (direction - each_times(column, locked)) * change;
    }
    joint.impulses += each_times(changes, locked);
    push_joint(changes);
}

fn prepare_joints(index: Item) {
    read_joint(index);
    let ends = joints[index].ends;
    for (var end = 0u; end < 2u; end++) {
        let rotation = body_states[ends[end]].rotation;
        joint.initial_arms[end] = rotate(rotation, joints[index].frames[end].position - body_traits[ends[end]].local_center);
        joint.initial_frames[end] = compose(rotation, joints[index].frames[end].rotation);
    }
    joint.initial_offset = offset_between(ends);
    joint.twist = joints[index].twist;
    joint.total = Six();
    place_joint(ends, Six(joints[index].last_force, joints[index].last_torque));
    weigh_joint();
    note_curving();
    joint_rows[index] = joint;
    link_bodies(ends);
}

fn warm_start_joint(index: Row, scale: f32) {
    read_joint(index);
    push_joint(rescale_joint(scale));
    write_ends(joints[index].ends);
    joint_rows[index].impulses = joint.impulses;
}

fn solve_joint(index: Row, h: f32, resolution: f32, relaxes: bool) {
    read_joint(index);
    var softness = softness_of(STIFFNESS, RATE, h, resolution);
    if relaxes {
        place_joint(joints[index].ends, in_world(joint.impulses));
        weigh_joint();
        softness = Softness();
    }
    solve_locked(only(h, !relaxes), softness);
    if own_drives.x < own_drives.y {
        solve_driven(h, only(h, !relaxes), softness);
    }
    write_ends(joints[index].ends);
    joint_rows[index].impulses = joint.impulses;
    if relaxes {
        note_curving();
        joint.total += in_world(rescale_joint(1.0));
        joint_rows[index] = joint;
    }
}

// `h` is the last substep.
fn store_joints(index: Item, h: f32, resolution: f32) {
    read_joint(index);
    let errors = each_times(joint.errors, locked);
    var gap = max(largest(abs(errors[0])), largest(abs(errors[1])) * length(joint.arms[1]));
    var last = in_world(joint.impulses) * (1.0 / h);
    var mean = joint.total * (1.0 / census.dt);
    // Forces from a body that turned non-finite must not reach the next step.
    let holds = is_within(abs(last[0]) + abs(last[1]) + abs(mean[0]) + abs(mean[1]), HUGE);
    for (var drive = own_drives.x; drive < own_drives.y; drive++) {
        let own = &drives[drive];
        gap = max(gap, only(max((*own).limits[0] - (*own).position, (*own).position - (*own).limits[1]), !is_turn((*own).row)));
        for (var part = 0u; part < 4u; part++) {
            (*own).forces[part] = only((*own).forces[part] / h, holds);
        }
    }
    if !holds {
        last = Six();
        mean = Six();
        gap = 0.0;
    }
    let stored = &joints[index];
    (*stored).last_force = last[0];
    (*stored).last_torque = last[1];
    (*stored).mean_force = mean[0];
    (*stored).mean_torque = mean[1];
    (*stored).twist = only(joint.twist, holds);
    // A chain's load comes on within a swing, so it is followed faster as it rises.
    let changes = capped_load(gap / (resolution * resolution)) - vec2f((*stored).give, (*stored).lasting_give);
    let paces = select(vec2f(smoothing(census.dt)), vec2f(smoothing(5.0 * census.dt), smoothing(0.2 * census.dt)), changes > vec2f(0.0));
    (*stored).give += changes.x * paces.x;
    (*stored).lasting_give += changes.y * paces.y;
    raise_rigid(NEEDS_HOST, f32(length(mean[0]) > (*stored).break_force || length(mean[1]) > (*stored).break_torque));
}
