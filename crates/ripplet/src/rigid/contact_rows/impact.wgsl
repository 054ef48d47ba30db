// Restitution, as impacts between two bodies at a time.

// For the row in hand, where `size` is the smaller body's radius. It is HUGE if there can be no impact in this step.
fn least_impact_speed(size: f32) -> f32 {
    let hard = max(size * HARD_IMPACT, 2.0);
    if contact.restitution > 0.0 {
        return max(abs(dot(contact.normal, census.gravity)) * LEAST_FALL_TIME, LEAST_SPEED);
    }
    return select(HUGE, hard, dot(contact.normal, end_a.linear - end_b.linear) > hard);
}

fn bounce_contact(index: Row, h: f32) {
    if contact_rows[index].least_speed == HUGE {
        return;
    }
    read_contact(index);
    let before = array(end_a, end_b);
    let speeds = -parting_rates();
    let strikes = (speeds > vec4f(contact.least_speed)) & (contact.masses > vec4f(0.0));
    let times = select(vec4f(1e9), max(separations(), vec4f(0.0)) / max(speeds, vec4f(1e-9)), strikes);
    let time = min(least(times.xyz), times.w);
    if time >= h {
        return;
    }
    // A substep's velocity is that of its middle, so gravity's share is taken out before the reversal.
    let fall = dot(contact.normal, census.gravity) * (f32(end_a.inverse_mass > 0.0) - f32(end_b.inverse_mass > 0.0));
    let lag = fall * (time - 0.5 * h);
    let is_level = strikes & ((times - time) * speeds <= distances_from_center() * 0.02);
    let rebounds = max(contact.restitution * (speeds + lag) + lag, vec4f(0.0));
    var impulses = vec4f(0.0);
    for (var turn = 0u; turn < ROUNDS * contact.count; turn++) {
        let point = turn % contact.count;
        let wanted = impulses[point] - contact.masses[point] * (parting_rates()[point] - rebounds[point]);
        let change = at_point(point, only(max(wanted, 0.0), is_level[point]) - impulses[point]);
        press(change);
        impulses += change;
    }
    var friction = ZERO;
    for (var round = 0u; round < ROUNDS; round++) {
        friction = solve_friction(friction, loads_of(impulses));
    }
    contact.total_impulse += vec3f(loads_of(impulses).x, friction.xy);
    let after = array(end_a, end_b);
    write_contact(index);
    displace(contact.ends.x, (before[0].linear - after[0].linear) * time, (before[0].angular - after[0].angular) * time);
    displace(contact.ends.y, (before[1].linear - after[1].linear) * time, (before[1].angular - after[1].angular) * time);
    raise_rigid(STRUCK, 1.0);
}
