// One pass over the particles for what a substep must know before it sorts them. It drives and drains them too.

// Whether a point is below every wall, and so can hit nothing.
fn is_past_horizon(position: vec3f, spacing: f32) -> bool {
    let down = unit(census.gravity);
    let ends = mat2x3f(-unordered(tree_nodes[0].below) * down, unordered(tree_nodes[0].above) * down);
    let has_walls = all(unordered(tree_nodes[0].above) > vec3f(-HUGE));
    return any(down != ZERO) && (!has_walls || dot(position, down) > dot(max(ends[0], ends[1]), vec3f(1.0)) + 2.0 * spacing);
}

// The totals are those of a region on the CPU.
fn survey_particles(index: Lane, jet_count: u32, outlet_count: u32, last_substep: f32, spacing: f32) {
    var sums: array<vec4f, 3>;
    var extremes = array(vec4f(NOWHERE.max, 0.0), vec4f(NOWHERE.max, 0.0));
    if index < item_count {
        let role = select(0u, DRIVEN, drive(index, jet_count));
        let is_drained = drain(index, outlet_count, last_substep);
        particle_tags[index].w = select(role, DRAINED, is_drained);
        if !is_drained {
            let position = particles[index].xyz;
            let down = unit(census.gravity);
            var velocity = particle_velocities[index].xyz;
            velocity -= down * only(max(dot(velocity, down) - FREE_FALL, 0.0), is_past_horizon(position, spacing));
            let head = particles[index].w / materials[particle_tags[index].z].density;
            sums = array(vec4f(position, 1.0) * (head + 1e-9), vec4f(velocity, square(velocity)) * (head + 1e-9), vec4f(head * head));
            extremes = array(vec4f(-position, square(velocity)), vec4f(position, 0.0));
        }
    }
    tally(0u, sums[0], true);
    tally(1u, sums[1], true);
    tally(2u, sums[2], true);
    tally(3u, extremes[0], false);
    tally(4u, extremes[1], false);
}

// The fastest point of any wall that can reach the liquid within a step, over the vertices and then the bodies.
fn survey_walls(node: Item, spacing: f32) {
    let wet = Aabb(-totals[3].xyz, totals[4].xyz);
    var bounds = NOWHERE;
    var speed = 0.0;
    if node < census.vertices {
        bounds = around(vertex_positions[node].xyz, 0.0);
        speed = only(length(vertex_velocities[node].xyz), members[vertex_members[node]].kind != ROPE_MEMBER);
    } else {
        let body = node - census.vertices;
        let center = walls[body].center;
        let radius = min(walls[body].radius, length(max(abs(wet.min - center), abs(wet.max - center))));
        bounds = boxes[body];
        speed = length(movers[body].linear) + length(movers[body].angular) * radius;
    }
    let reach = (speed + sqrt(totals[3].w)) * census.dt + 4.0 * spacing;
    raise_liquid(WALL_SPEED, only(speed, overlap(expanded(wet, reach), bounds) && is_within(vec3f(speed), HUGE)));
}
