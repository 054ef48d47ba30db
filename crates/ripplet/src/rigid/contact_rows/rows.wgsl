// Contact patches: a normal row for each point, and friction once for the patch. Each vec4f holds the four points.

struct ContactRow {
    ends: vec2u,
    count: u32,
    friction_coefficient: f32,
    normal: vec3f,
    restitution: f32,
    tangent: vec3f,
    // The least speed of an impact.
    least_speed: f32,
    arms: mat2x3f,
    // The torques about the two tangents for an impulse at each point.
    levers: mat2x4f,
    masses: vec4f,
    initial_separations: vec4f,
    // The inverse of the response in the tangent plane, its diagonal and then the entry off it, and that about the normal.
    friction_masses: vec4f,
    impulses: vec4f,
    // Along the two tangents, then about the normal.
    friction: vec3f,
    rolling_lever: f32,
    rolling: vec3f,
    // Over the step: along the normal, and along the two tangents.
    total_impulse: vec3f,
}

var<storage, read_write> contact_rows: array<ContactRow>;
// The row in hand, and its normal with its two tangents.
var<private> contact: ContactRow;
var<private> contact_axes: mat3x3f;

fn read_contact(index: u32) {
    contact = contact_rows[index];
    contact_axes = mat3x3f(contact.normal, contact.tangent, cross(contact.normal, contact.tangent));
    read_ends(contact.ends);
    swing_ends(contact.ends, true);
}

fn write_contact(index: u32) {
    swing_ends(contact.ends, false);
    write_ends(contact.ends);
    contact_rows[index].impulses = contact.impulses;
    contact_rows[index].friction = contact.friction;
    contact_rows[index].rolling = contact.rolling;
    contact_rows[index].total_impulse = contact.total_impulse;
}

// How fast each point parts, for this slip of the centre and this spin.
fn parting(slip: vec3f, spin: vec3f) -> vec4f {
    return dot(contact.normal, slip) + contact.levers * (spin * contact_axes).yz;
}

fn parting_rates() -> vec4f {
    return parting(slip_at(contact.arms), end_b.angular - end_a.angular);
}

fn separations() -> vec4f {
    let turns = mat2x3f(movers[contact.ends.x].turn.xyz, movers[contact.ends.y].turn.xyz) * 2.0;
    let shift = movers[contact.ends.y].translation - movers[contact.ends.x].translation;
    return contact.initial_separations + parting(shift + (cross(turns[1], contact.arms[1]) - cross(turns[0], contact.arms[0])), turns[1] - turns[0]);
}

fn press(impulses: vec4f) {
    push_ends(contact.arms, contact.normal * dot(impulses, vec4f(1.0)), contact_axes * vec3f(0.0, impulses * contact.levers));
}

fn at_point(point: u32, value: f32) -> vec4f {
    return select(vec4f(0.0), vec4f(value), vec4u(0u, 1u, 2u, 3u) == vec4u(point));
}

fn distances_from_center() -> vec4f {
    return sqrt(contact.levers[0] * contact.levers[0] + contact.levers[1] * contact.levers[1]);
}

// The normal impulse, and its moment about the centre.
fn loads_of(impulses: vec4f) -> vec2f {
    return vec2f(dot(impulses, vec4f(1.0)), dot(impulses, distances_from_center()));
}

fn warm_start_contact(index: Row, scale: f32) {
    read_contact(index);
    contact.impulses *= scale;
    contact.friction *= scale;
    contact.rolling *= scale;
    press(contact.impulses);
    rub(contact.friction);
    push_ends(contact.arms, ZERO, contact.rolling);
    write_contact(index);
}

fn solve_contact(index: Row, h: f32, resolution: f32, relaxes: bool) {
    read_contact(index);
    let softness = softness_of(STIFFNESS, RECOVERY / resolution, h, resolution);
    let gaps = separations();
    for (var point = 0u; point < contact.count; point++) {
        let gap = gaps[point];
        let old = contact.impulses[point];
        let velocity = parting_rates()[point];
        // Across a gap the row only forbids closing more than the gap in this substep.
        var impulse = old - contact.masses[point] * (velocity + max(gap, 0.0) / h);
        if !relaxes && gap <= 0.0 {
            let push = max(gap * softness.rate, -PUSH_SPEED);
            // Where the speed is capped the leak shrinks with it, so the contact is as stiff as before.
            let leak = softness.leak * PUSH_SPEED / max(-gap * softness.rate, PUSH_SPEED);
            impulse = (old - contact.masses[point] * OVER_RELAXATION * (velocity + push)) * (1.0 - leak);
        } else if relaxes && gap > 0.0 && contact.least_speed < HUGE {
            // Slowing an approach now would leave the next substep's impact less to reverse.
            impulse = min(impulse, old);
        }
        contact.impulses[point] = max(impulse, 0.0);
        press(at_point(point, contact.impulses[point] - old));
    }
    let loads = loads_of(contact.impulses);
    if contact.rolling_lever > 0.0 {
        resist_rolling(loads.x);
    }
    contact.friction = solve_friction(contact.friction, loads);
    if relaxes {
        contact.total_impulse += vec3f(loads.x, contact.friction.xy);
    }
    write_contact(index);
}
