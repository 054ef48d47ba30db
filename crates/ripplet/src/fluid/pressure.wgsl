// The two passes of a pressure iteration, over the bulk of the liquid, and the judge between iterations.

struct Pressure {
    // λ, and its last change.
    impulse: f32,
    change: f32,
    // One over the diagonal.
    mass: f32,
    // What λ would become if the walls stood still. A stage that measures Ċ leaves it here.
    goal: f32,
}

var<storage, read_write> pressures: array<Pressure>;
// (Δλ·x, Δλ)
var<storage, read_write> changes: array<vec4f>;
var<storage, read_write> progress: Progress;

// The rate that changes C by one within the substep.
fn pace() -> f32 {
    return liquid.spacing / liquid.h;
}

// How fast C must fall from `error`.
fn demand(error: f32) -> f32 {
    return min(error * pace(), min(max(error, 0.0) * progress.share * pace(), progress.speed));
}

fn next_iteration() {
    progress.number++;
    progress.degree++;
    let k = f32(progress.degree);
    progress.momentum = max((2.0 * k - 3.0) / (2.0 * k + 1.0), 0.0);
    progress.gain = (8.0 * k - 4.0) / ((2.0 * k + 1.0) * progress.bound);
}

fn begin_solve(index: Item, bound: f32, share: f32, speed: f32, counts_anew: bool) {
    progress.number = 0u;
    progress.degree = 0u;
    progress.bound = bound;
    progress.least_residual = HUGE;
    progress.share = share;
    progress.speed = speed;
    progress.is_done = 0u;
    progress.taken = select(progress.taken, 0u, counts_anew);
    next_iteration();
}

// Ends the solve, or sets the weights of the next iteration.
fn judge_iteration(index: Lane, fewest: u32, most: u32, strictness: f32) {
    let residual = total_of(0u, (liquid.count + GROUP - 1u) / GROUP, true).x / (pace() * f32(liquid.count));
    if lane != 0u || progress.is_done != 0u {
        return;
    }
    progress.residuals[progress.number - 1u] = residual;
    progress.taken++;
    if progress.number >= most || (progress.number >= fewest && residual * strictness <= TOLERANCE) {
        progress.is_done = 1u;
        close_gate();
        return;
    }
    // A mode beyond the bound grows with every iteration.
    if residual > 2.0 * progress.least_residual + TOLERANCE {
        progress.degree = 0u;
        progress.bound *= 1.5;
        progress.least_residual = residual;
    }
    progress.least_residual = min(progress.least_residual, residual);
    next_iteration();
}

// Ċ if the walls stood still.
fn rate_of(index: u32) -> f32 {
    var sum = vec4f(0.0);
    let end = list_ends[index];
    for (var term = list_start(index); term < end; term += GROUP) {
        let neighbour = neighbours[term];
        sum += flows[neighbour.index] * neighbour.factor;
    }
    return dot(gradients[index].xyz, flows[index].xyz) + (dot(places[index].xyz, sum.xyz) - sum.w);
}

fn publish_change(index: u32, change: f32) {
    changes[index] = vec4f(places[index].xyz * change, change);
}

fn update_impulses(index: Lane, has_rates: bool) {
    var compression = 0.0;
    if index < item_count {
        let own = pressures[index];
        var rate = own.goal;
        if !has_rates {
            rate = rate_of(index);
        }
        let residual = rate + demand(gradients[index].w);
        let goal = own.impulse + own.change * progress.momentum + own.mass * residual * progress.gain;
        let change = only(max(goal, 0.0) - own.impulse, couplings[index] == 0u);
        pressures[index] = Pressure(own.impulse + change, change, own.mass, goal);
        publish_change(index, change);
        compression = only(max(residual, 0.0), couplings[index] == 0u);
    }
    tally(0u, vec4f(compression), true);
}

// The velocity that every change of λ gives a particle.
fn push_of(index: u32) -> vec3f {
    var sum = vec4f(0.0);
    let end = list_ends[index];
    for (var term = list_start(index); term < end; term += GROUP) {
        let neighbour = neighbours[term];
        sum += changes[neighbour.index] * neighbour.factor;
    }
    let place = places[index];
    return ((place.xyz * sum.w - sum.xyz) - gradients[index].xyz * changes[index].w) * place.w;
}

fn set_flow(index: u32, velocity: vec3f) {
    flows[index] = vec4f(velocity, dot(places[index].xyz, velocity));
}

fn push_particles(index: Item) {
    set_flow(index, flows[index].xyz + push_of(index) + release(index));
}

// Ends the divergence solve and begins the density solve. The particles have yet to take the last change of the first.
fn warm_start_particles(index: Item) {
    let own = pressures[index];
    let impulse = particles[index].w * (CARRY * impulse_per_pascal());
    flows[index] += vec4f(select(ZERO, kicks[index].xyz + census.gravity * liquid.h, places[index].w > 0.0), 0.0);
    kicks[index].w = own.impulse;
    pressures[index] = Pressure(impulse, 0.0, own.mass, own.goal);
    publish_change(index, own.change + impulse);
}
