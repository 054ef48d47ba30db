// Moves bodies out of deep overlaps directly, so that they gain no speed by it.

// `time` is from the start of the step to the end of this substep.
fn separate_contact(index: Row, time: f32) {
    let is_deep = contact_rows[index].initial_separations < vec4f(-DEEP);
    if !any(is_deep) {
        return;
    }
    read_contact(index);
    // The rows that turn impulses into velocities turn these pushes into moves.
    end_a.linear = ZERO;
    end_a.angular = ZERO;
    end_b.linear = ZERO;
    end_b.angular = ZERO;
    let lacking = min(contact.initial_separations + SPEED * time, vec4f(-DEEP)) - separations();
    var pushes = vec4f(0.0);
    for (var turn = 0u; turn < 4u * contact.count; turn++) {
        let point = turn % contact.count;
        let wanted = pushes[point] + contact.masses[point] * (lacking[point] - parting_rates()[point]);
        let change = at_point(point, only(max(wanted, 0.0), is_deep[point]) - pushes[point]);
        press(change);
        pushes += change;
    }
    displace(contact.ends.x, end_a.linear, end_a.angular);
    displace(contact.ends.y, end_b.linear, end_b.angular);
}
