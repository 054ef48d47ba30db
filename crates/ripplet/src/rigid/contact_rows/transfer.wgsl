// Makes rows of the patches as a step begins, and gives them their forces as it ends.

const UNUSED_SEPARATION = UNUSED;

fn take_patches(index: Item) {
    let ends = patches[index].bodies;
    let a = &body_traits[ends.x];
    let b = &body_traits[ends.y];
    let size = min((*a).radius, (*b).radius);
    read_ends(ends);
    contact.ends = ends;
    contact.count = patches[index].points;
    contact.normal = patches[index].normal;
    contact.tangent = perpendicular(contact.normal);
    contact_axes = mat3x3f(contact.normal, contact.tangent, cross(contact.normal, contact.tangent));

    var arms: mat4x3f;
    for (var point = 0u; point < 4u; point++) {
        arms[point] = rotate(body_states[ends.x].rotation, patches[index].anchors[point][0].xyz);
        contact.initial_separations[point] = patches[index].anchors[point][0].w;
        contact.impulses[point] = patches[index].anchors[point][1].w;
    }
    // The centre of friction leaves out points that are well above the nearest.
    let nearest = min(least(contact.initial_separations.xyz), contact.initial_separations.w);
    let weights = max((nearest - contact.initial_separations) * inverse_or_zero(size * 0.02) + 1.0, vec4f(0.0));
    let center = arms * weights / dot(weights, vec4f(1.0));
    contact.arms = mat2x3f(center, center - offset_between(ends));
    for (var point = 0u; point < contact.count; point++) {
        let along = (arms[point] - center) * contact_axes;
        let offset = contact_axes * vec3f(0.0, along.yz);
        let turning = mat2x3f(cross(contact.arms[0] + offset, contact.normal), cross(contact.arms[1] + offset, contact.normal));
        let response = dot(contact.normal * contact.normal, end_a.mobility + end_b.mobility)
            + dot(turning[0], end_a.inverse_inertia * turning[0]) + dot(turning[1], end_b.inverse_inertia * turning[1]);
        // Locked axes can leave a row that hardly moves anything.
        let counts = response > (end_a.inverse_mass + end_b.inverse_mass) * 1e-4;
        contact.levers[0][point] = along.z;
        contact.levers[1][point] = -along.y;
        contact.masses[point] = only(inverse_or_zero(response), counts);
        contact.impulses[point] = only(contact.impulses[point], counts);
    }

    let sliding = transpose(contact_axes) * slip_response(contact.arms) * contact_axes;
    let twisting = dot(contact.normal, (end_a.inverse_inertia + end_b.inverse_inertia) * contact.normal);
    contact.friction_masses = friction_masses(vec3f(sliding[1].y, sliding[2].z, sliding[1].z), twisting);
    contact.friction_coefficient = sqrt((*a).friction * (*b).friction);
    contact.friction = vec3f((patches[index].friction.xyz * contact_axes).yz, patches[index].friction.w);
    contact.restitution = max((*a).restitution, (*b).restitution);
    contact.least_speed = least_impact_speed(size);
    // Of two round bodies, it is the smaller that rolls on the other.
    let small = min((*a).rolling_radius, (*b).rolling_radius);
    contact.rolling_lever = max((*a).rolling_resistance, (*b).rolling_resistance) * select(max((*a).rolling_radius, (*b).rolling_radius), small, small > 0.0);
    contact.rolling = select(ZERO, patches[index].rolling, contact.rolling_lever > 0.0);
    contact_rows[index] = contact;

    raise_rigid(IS_DEEP, f32(nearest < -DEEP));
    raise_rigid(BOUNCES, f32(contact.least_speed < HUGE));
    link_bodies(ends);
    ask_colour(index, nodes_of(ends), mix_bits(ends.x) + ends.y);
}

// `h` is the last substep.
fn return_forces(index: Item, h: f32) {
    var row = contact_rows[index];
    let axes = mat3x3f(row.normal, row.tangent, cross(row.normal, row.tangent));
    // Forces from a body that turned non-finite must not reach the next step.
    if !is_within(row.total_impulse, HUGE) {
        row = ContactRow();
    }
    let mean_force = axes * row.total_impulse / census.dt;
    let load = capped_load(length(mean_force) * (movers[row.ends.x].inverse_mass + movers[row.ends.y].inverse_mass));
    patches[index].load = mix(patches[index].load, load, smoothing(census.dt));
    patches[index].mean_force = mean_force;
    patches[index].friction = vec4f(axes * vec3f(0.0, row.friction.xy), row.friction.z) / h;
    patches[index].rolling = row.rolling / h;
    for (var point = 0u; point < 4u; point++) {
        patches[index].anchors[point][1].w = row.impulses[point] / h;
    }
}
