// What acts on a free axis of a joint: a spring, a motor, friction and limits.

// The impulse of one limit, from the one that would stop the row. Across a gap it only forbids closing it.
fn limit_impulse(stopping: f32, gap: f32, mass: f32, h: f32, softness: Softness) -> f32 {
    let pushing = (stopping - mass * max(gap * softness.rate, -PUSH_SPEED)) * (1.0 - softness.leak);
    return max(select(pushing, stopping - mass * gap / h, gap > 0.0), 0.0);
}

// Returns the change in its impulse. `row` is its velocity, its response, and its velocity for one of its position's rate.
fn solve_drive(index: u32, h: f32, softness: Softness, rate: f32, row: vec3f) -> f32 {
    let drive = drives[index];
    let mass = inverse_or_zero(row.y);
    let gaps = vec2f(drive.position - drive.limits[0], drive.limits[1] - drive.position) * row.z;
    var total = 0.0;
    for (var part = 0u; part < 4u; part++) {
        if drives[index].has[part] == 0u || (part == 0u && softness.rate == 0.0) {
            continue;
        }
        let old = drives[index].forces[part];
        let velocity = row.x + total * row.y;
        let stopping = old - mass * velocity;
        var impulse = clamp(stopping, -drive.friction * h, drive.friction * h);
        if part == 0u {
            let k = drive.stiffness * h;
            let drag = (drive.damping + min(k * row.y * 2.0 * h, 1.0) * k) * h;
            impulse = (k * (drive.rest - drive.position) + drag * (row.y * old - velocity)) / (drag * row.y + 1.0);
            impulse = select(impulse, only(min(impulse, 0.0), drive.position > drive.rest), drive.is_slack != 0u);
        } else if part == 1u {
            let way = (drive.goal - drive.position) * row.z;
            let braking = sqrt(drive.max_force * row.y * abs(way));
            let wanted = max(min(clamp(way * rate, -braking, braking), drive.speeds[1]), drive.speeds[0]);
            // It brakes for a limit too, which could not stop a much stronger motor.
            let allowed = clamp(wanted, -max(gaps.x * rate, 0.0), max(gaps.y * rate, 0.0));
            impulse = clamp(stopping + mass * allowed, -drive.max_force * h, drive.max_force * h);
        } else if part == 3u {
            impulse = limit_impulse(stopping, gaps.x, mass, h, softness) - limit_impulse(-stopping, gaps.y, mass, h, softness);
        }
        drives[index].forces[part] = impulse;
        total += impulse - old;
    }
    return total;
}
