// Position-based fluids: the constraint is the density where the particles are heading.

fn heading(index: u32) -> vec3f {
    return places[index].xyz + flows[index].xyz / pace();
}

// Leaves in each goal the mean Ċ that would bring that density.
fn measure_density(index: Item) {
    var density = OWN_WEIGHT;
    for (var place = touch_starts[index]; place < touch_starts[index + 1u]; place++) {
        density += touches[place].share + dot(touches[place].gradient, flows[index].xyz) / pace();
    }
    let own = heading(index);
    for (var term = list_start(index); term < list_ends[index]; term += GROUP) {
        let neighbour = neighbours[term];
        density += only(weight_and_factor(square(heading(neighbour.index) - own)).x, neighbour.factor > 0.0);
    }
    let rate = min((density - 1.0 - gradients[index].w) * pace(), rate_of(index) + MOST_NONLINEAR * pace());
    pressures[index].goal = only(rate, places[index].w > 0.0);
}
