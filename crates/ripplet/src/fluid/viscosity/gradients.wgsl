// Conjugate gradients on the viscous system, with its diagonal as the preconditioner.

var<storage, read_write> descent: Descent;

// The offset of a pair, with its k.
fn viscous_pair(own: vec4f, neighbour: Neighbour) -> vec4f {
    let other = thickness[neighbour.index];
    return vec4f(other.xyz - own.xyz, neighbour.factor * (own.w * PAIR_SCALE) * (other.w / (own.w + other.w + 1e-30)));
}

fn weigh_pairs(index: Item) {
    var sum = 0.0;
    for (var term = list_start(index); term < list_ends[index]; term += GROUP) {
        let pair = viscous_pair(thickness[index], neighbours[term]);
        sum += pair.w * square(pair.xyz);
    }
    viscous[index].stiffness = sum / 3.0;
    weigh_holds(index);
}

// The first pass multiplies the velocities by the pairs alone, and later ones the directions by the whole matrix.
fn multiply_particle(index: u32, is_first: bool) -> f32 {
    let own = thickness[index];
    var field = flows[index].xyz;
    var image = vec4f(0.0);
    if is_first {
        measure_drag(index);
    } else {
        field = directions[index].xyz;
        image = multiply_drag(index) + vec4f(field * inverse_or_zero(places[index].w) + full(viscous[index].drag) * field, 0.0);
    }
    let end = select(0u, list_ends[index], own.w > 0.0);
    for (var term = list_start(index); term < end; term += GROUP) {
        let neighbour = neighbours[term];
        let pair = viscous_pair(own, neighbour);
        var other: vec3f;
        if is_first { other = flows[neighbour.index].xyz; } else { other = directions[neighbour.index].xyz; }
        image += vec4f(pair.xyz * (pair.w * dot(pair.xyz, field - other)), 0.0);
    }
    viscous[index].image = image.xyz;
    return dot(image.xyz, field) + image.w;
}

fn multiply_viscous(index: Lane, is_first: bool) {
    var product = 0.0;
    if index < liquid.count {
        product = multiply_particle(index, is_first);
    } else if index < item_count && !is_first {
        product = dot_six(viscous_nodes[index - liquid.count].push, viscous_nodes[index - liquid.count].direction);
    }
    tally(0u, vec4f(product), true);
}

fn find_stride(index: Lane, groups: u32, is_first: bool) {
    let product = total_of(0u, groups, true).x;
    if lane == 0u {
        descent.stride = only(descent.progress * inverse_or_zero(product), !is_first);
    }
}

// Returns r·z, |r/m|² and |v − u|².
fn advance_particle(index: u32, is_first: bool) -> vec3f {
    let row = viscous[index];
    let inverse_mass = places[index].w;
    var residual = row.residual - row.image * descent.stride;
    if is_first {
        let mass = inverse_or_zero(inverse_mass);
        residual = row.residual - row.image - gained[index].xyz * mass;
        viscous[index].conditioner = only(inverse_or_zero(mass + largest(row.drag.diagonal) + row.stiffness), inverse_mass > 0.0);
    } else {
        let change = directions[index].xyz * descent.stride;
        set_flow(index, flows[index].xyz + change);
        gained[index] += vec4f(change, 0.0);
    }
    viscous[index].residual = residual;
    return vec3f(square(residual) * viscous[index].conditioner, square(residual * inverse_mass), square(gained[index].xyz));
}

fn advance_viscous(index: Lane, is_first: bool) {
    var sums = ZERO;
    if index < liquid.count {
        sums = advance_particle(index, is_first);
    } else if index < item_count {
        sums = advance_node(index - liquid.count, is_first);
    }
    tally(0u, vec4f(sums, 0.0), true);
}

fn judge_descent(index: Lane, groups: u32, is_first: bool) {
    let sums = total_of(0u, groups, true);
    if lane != 0u || !is_gate_open() {
        return;
    }
    let negligible = NEGLIGIBLE * pace() * sqrt(f32(liquid.count));
    let is_unresolved = sqrt(sums.y) > TOLERANCE * sqrt(sums.z) + negligible;
    let iterations = select(descent.iterations + 1u, 0u, is_first);
    let is_done = !is_unresolved || iterations >= MOST_ITERATIONS;
    let keep = only(sums.x * inverse_or_zero(descent.progress), !is_first);
    descent = Descent(0.0, keep, sums.x, iterations, only(sqrt(sums.y) / (sqrt(sums.z) + negligible), is_unresolved), u32(is_done));
    if is_done {
        close_gate();
    }
}

fn steer_viscous(index: Item, is_first: bool) {
    if index >= liquid.count {
        steer_node(index - liquid.count);
        return;
    }
    let kept = select(directions[index].xyz * descent.keep, ZERO, is_first);
    directions[index] = vec4f(viscous[index].residual * viscous[index].conditioner + kept, 0.0);
}
