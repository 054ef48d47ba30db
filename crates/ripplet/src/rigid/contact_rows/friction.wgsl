// Friction and rolling resistance of the row in hand.

// `sliding` is the response along the two tangents: its diagonal, then the entry off it.
fn friction_masses(sliding: vec3f, twisting: f32) -> vec4f {
    // Locked axes can leave one direction with no response. Scaling keeps the determinant within range.
    let size = inverse_or_zero(sliding.x + sliding.y);
    let response = sliding * size + vec3f(1e-5, 1e-5, 0.0);
    let scale = size / (response.x * response.y - response.z * response.z);
    return vec4f(vec3f(response.y, response.x, -response.z) * scale, inverse_or_zero(twisting));
}

fn rub(impulse: vec3f) {
    push_ends(contact.arms, contact_axes * vec3f(0.0, impulse.xy), contact.normal * impulse.z);
}

// Applies and returns the impulse, in place of `old`, that stops the sliding within what these `loads` can hold.
fn solve_friction(old: vec3f, loads: vec2f) -> vec3f {
    let slip = (slip_at(contact.arms) * contact_axes).yz;
    let mass = contact.friction_masses;
    let limits = loads * contact.friction_coefficient;
    var impulse = old.xy - mat2x2f(mass.xz, mass.zy) * slip;
    if dot(impulse, impulse) > limits.x * limits.x {
        // Clamping an impulse from the full mass would turn it off the line of slip; a scalar mass does not.
        let scalar = (mass.x * mass.y - mass.z * mass.z) * inverse_or_zero(mass.x + mass.y);
        impulse = clamp_length(vec3f(old.xy - scalar * slip, 0.0), limits.x).xy;
    }
    let whole = vec3f(impulse, clamp(old.z - mass.w * dot(contact.normal, end_b.angular - end_a.angular), -limits.y, limits.y));
    rub(whole - old);
    return whole;
}

fn resist_rolling(load: f32) {
    let mass = inverse_or_zero(largest_row(end_a.inverse_inertia + end_b.inverse_inertia));
    let torque = clamp_length(contact.rolling - (end_b.angular - end_a.angular) * mass, contact.rolling_lever * load);
    push_ends(contact.arms, ZERO, torque - contact.rolling);
    contact.rolling = torque;
}
