// The variational staggered projection.

struct Projected {
    // Ċ as the projection foresees it.
    rate: f32,
    // λ when the velocities were last brought up to date.
    applied: f32,
    diagonal: f32,
    // One over the diagonal that is not in use.
    other_mass: f32,
}

var<storage, read_write> projected: array<Projected>;

fn prepare_projection(index: Item) {
    var push = 2.0 * gradients[index].xyz;
    for (var place = touch_starts[index]; place < touch_starts[index + 1u]; place++) {
        push -= touches[place].gradient;
    }
    let inverse_mass = places[index].w;
    var diagonal = inverse_mass * square(push);
    for (var term = list_start(index); term < list_ends[index]; term += GROUP) {
        diagonal += neighbours[term].factor * (inverse_mass + places[neighbours[term].index].w);
    }
    projected[index] = Projected(0.0, 0.0, diagonal, pressures[index].mass);
    pressures[index].mass = inverse_or_zero(max(diagonal, inverse_mass * 2.0 * FACTORS));
}

// Leaves Ċ in each goal: from the velocities at the start of a solve, and later from the changes of λ.
fn measure_projection(index: Item, is_first: bool) {
    var rate = projected[index].rate - projected[index].diagonal * changes[index].w;
    if is_first {
        rate = rate_of(index);
        projected[index].applied = pressures[index].impulse;
    }
    for (var term = list_start(index); !is_first && term < list_ends[index]; term += GROUP) {
        let neighbour = neighbours[term];
        rate += neighbour.factor * changes[neighbour.index].w * (places[index].w + places[neighbour.index].w);
    }
    projected[index].rate = rate;
    pressures[index].goal = rate;
}

// Changes between the two operators.
fn swap_masses(index: Item) {
    let mass = pressures[index].mass;
    pressures[index].mass = projected[index].other_mass;
    projected[index].other_mass = mass;
}

// Writes the whole change of λ in this solve, for the particles to take.
fn conclude_projection(index: Item) {
    publish_change(index, pressures[index].impulse - projected[index].applied);
    swap_masses(index);
}
