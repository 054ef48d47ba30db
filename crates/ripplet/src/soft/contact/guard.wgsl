// Keeps every pair from crossing, whatever the solve has left undone.
//
// All pairs that would cross push at once, each less hard the more pairs share its vertices. The pushes are summed as whole
// numbers, in shares of a deformable's cell. What that does not settle joins a zone that moves as one.

const NUDGE_UNIT = 1.0 / 262144.0;
// Two digits keep 22 bits of a term of at most 1, in sums of a million terms.
const DIGIT = 2048.0;

struct Zone {
    // Both digits of the sum by mass of what it shares, less its root's, and of the masses. Their units are the largest of each.
    sums: array<atomic<i32>, 8>,
    at_root: vec3f,
    widest: atomic<u32>,
    heaviest: atomic<u32>,
    // The lowest pin or body that a vertex has met, and on a root that of its whole zone. A body counts after the vertices.
    met: atomic<u32>,
    leader: atomic<u32>,
    is_in_use: u32,
}

// With the count of crossing pairs.
var<storage, read_write> nudges: array<array<atomic<i32>, 4>>;
var<storage, read_write> zones: array<Zone>;

// Where a pair first comes too near, with the distance at which it should end in place of that at which it is. That is zero if
// it is safe.
fn collision_of(pair: SoftPair, points: PairPoints) -> Closest {
    var closest = closest_of(pair.kind, points.starts);
    // One that is too near already may come no nearer.
    let nearest = min(NEAREST * pair.clearance, closest.distance);
    let is_closing = pair_separation(pair.kind, closest.normal, points.starts + points.moves) < 0.999 * nearest;
    // A pair that starts in one place has no side to keep to.
    if !is_closing || closest.distance <= 4e-3 * NEAREST * pair.clearance || is_inside_other(pair, closest) {
        return Closest();
    }
    var time = 0.0;
    for (var advance = 0u; advance < MOST_ADVANCES; advance++) {
        let heights = closest.normal * (points.starts + points.moves * time);
        let rates = closest.normal * points.moves;
        let is_edges = pair.kind == EDGE_EDGE;
        let rooms = select(heights.xxxx - heights.yzww, heights.xxyy - heights.zwzw, is_edges) - 0.4995 * nearest;
        let closings = select(rates.yzww - rates.xxxx, rates.zwzw - rates.xxyy, is_edges);
        let waits = select(vec4f(HUGE), max(rooms, vec4f(0.0)) / max(closings, vec4f(1e-30)), closings > vec4f(0.0));
        let wait = min(least(waits.xyz), waits.w);
        let is_last = wait >= 1.0 - time;
        time = min(time + wait, 1.0);
        closest = closest_of(pair.kind, points.starts + points.moves * time);
        if closest.distance < select(0.6, 1.0, is_last) * 0.999 * nearest {
            break;
        } else if is_last {
            return Closest();
        }
    }
    return Closest(closest.weights, closest.normal, 1.2 * nearest);
}

fn inverse_masses_of(pair: SoftPair) -> vec4f {
    let own = select(pair.points, vec4u(0u), is_of_body(pair));
    return select(vec4f(vertex_moves[own.x].w, vertex_moves[own.y].w, vertex_moves[own.z].w, vertex_moves[own.w].w), vec4f(0.0), is_of_body(pair));
}

fn cell_of_vertex(vertex: u32) -> f32 {
    return members[vertex_members[vertex]].cell;
}

fn count_crossings(index: Item) {
    let pair = soft_pairs[index];
    if pair.kind < AT_SOLID && collision_of(pair, points_of(pair, soft.h)).distance != 0.0 {
        let inverse_masses = inverse_masses_of(pair);
        for (var corner = 0u; corner < 4u; corner++) {
            if inverse_masses[corner] > 0.0 {
                atomicAdd(&nudges[pair.points[corner]][3], 1);
            }
        }
    }
}

// One factor for the whole pair keeps the centre of mass.
fn push_pairs_apart(index: Item) {
    let pair = soft_pairs[index];
    if pair.kind >= AT_SOLID {
        return;
    }
    let inverse_masses = inverse_masses_of(pair);
    var sharers = 0;
    for (var corner = 0u; corner < 4u; corner++) {
        if inverse_masses[corner] > 0.0 {
            sharers = max(sharers, atomicLoad(&nudges[pair.points[corner]][3]));
        }
    }
    if sharers == 0 {
        return;
    }
    let points = points_of(pair, soft.h);
    let hit = collision_of(pair, points);
    if hit.distance == 0.0 {
        return;
    }
    let freest = max(largest(inverse_masses.xyz), inverse_masses.w);
    // Near a pin, the lever on a free vertex could throw it a long way.
    let height = dot(hit.normal, (points.starts + points.moves) * hit.weights);
    let push = max(hit.distance - height, 0.1 * hit.distance) / max(dot(hit.weights * hit.weights, inverse_masses), 0.1 * freest);
    for (var corner = 0u; corner < 4u; corner++) {
        let part = push * inverseSqrt(f32(sharers)) * hit.weights[corner] * inverse_masses[corner];
        if part != 0.0 {
            let vertex = pair.points[corner];
            let nudge = vec3i(round(clamp_length(hit.normal * part / cell_of_vertex(vertex), 16.0) / NUDGE_UNIT));
            atomicAdd(&nudges[vertex][0], nudge.x);
            atomicAdd(&nudges[vertex][1], nudge.y);
            atomicAdd(&nudges[vertex][2], nudge.z);
        }
    }
    guard_status.has_changed = 1u;
}

// It also leaves each vertex in no zone.
fn nudge_vertices(vertex: Item) {
    atomicStore(&parents[vertex], vertex);
    atomicStore(&zones[vertex].met, NONE);
    zones[vertex].is_in_use = 0u;
    let count = atomicExchange(&nudges[vertex][3], 0);
    if count > 0 {
        let sum = vec3i(atomicExchange(&nudges[vertex][0], 0), atomicExchange(&nudges[vertex][1], 0), atomicExchange(&nudges[vertex][2], 0));
        vertex_moves[vertex] += vec4f(vec3f(sum) * (NUDGE_UNIT * cell_of_vertex(vertex)), 0.0);
        raise_soft(FURTHEST_MOVE, length(vertex_moves[vertex].xyz));
    }
}

// A zone would drag the cloth along with a dynamic body that feels nothing of it, without end.
fn join_zones(index: Item) {
    let pair = soft_pairs[index];
    if pair.kind >= AT_SOLID || (pair.body != NONE && walls[pair.body].is_dynamic != 0u) || collision_of(pair, points_of(pair, soft.h)).distance == 0.0 {
        return;
    }
    let is_free = inverse_masses_of(pair) > vec4f(0.0);
    let leaders = select(select(pair.points, vec4u(census.vertices + pair.body), is_of_body(pair)), vec4u(NONE), is_free);
    let leader = min(min(leaders.x, leaders.y), min(leaders.z, leaders.w));
    for (var corner = 0u; corner < 4u; corner++) {
        if is_free[corner] {
            let vertex = pair.points[corner];
            zones[vertex].is_in_use = 1u;
            let is_led_anew = atomicMin(&zones[vertex].met, leader) > leader;
            if join(pair.points[firstTrailingBit(dot(vec4u(is_free), vec4u(1u, 2u, 4u, 8u)))], vertex) || is_led_anew {
                guard_status.has_changed = 1u;
            }
        }
    }
}

// A zone shares its moves in each round, and at the end its velocities, which would build up while it holds its points still.
fn shared_by(vertex: u32, of_velocities: bool) -> vec3f {
    return select(vertex_moves[vertex].xyz, vertex_velocities[vertex].xyz, of_velocities);
}

fn clear_zones(vertex: Item, of_velocities: bool) {
    for (var part = 0u; part < 8u; part++) {
        atomicStore(&zones[vertex].sums[part], 0);
    }
    atomicStore(&zones[vertex].heaviest, 0u);
    atomicStore(&zones[vertex].widest, bitcast<u32>(1e-20f));
    atomicStore(&zones[vertex].leader, NONE);
    zones[vertex].at_root = shared_by(vertex, of_velocities);
}

fn measure_zones(vertex: Item, of_velocities: bool) {
    if zones[vertex].is_in_use != 0u {
        let root = root_of(vertex);
        atomicMax(&zones[root].heaviest, bitcast<u32>(1.0 / vertex_moves[vertex].w));
        atomicMax(&zones[root].widest, bitcast<u32>(length(shared_by(vertex, of_velocities) - zones[root].at_root)));
        atomicMin(&zones[root].leader, atomicLoad(&zones[vertex].met));
    }
}

fn sum_zones(vertex: Item, of_velocities: bool) {
    if zones[vertex].is_in_use != 0u {
        let root = root_of(vertex);
        let weight = 1.0 / (vertex_moves[vertex].w * bitcast<f32>(atomicLoad(&zones[root].heaviest)));
        let own = (shared_by(vertex, of_velocities) - zones[root].at_root) / bitcast<f32>(atomicLoad(&zones[root].widest));
        let terms = vec4f(own, 1.0) * (weight * DIGIT);
        let digits = array(round(terms), round((terms - round(terms)) * DIGIT));
        for (var part = 0u; part < 8u; part++) {
            atomicAdd(&zones[root].sums[part], i32(digits[part / 4u][part % 4u]));
        }
    }
}

// A point that cannot give way leads its zone.
fn move_zones(vertex: Item, of_velocities: bool) {
    if zones[vertex].is_in_use == 0u {
        return;
    }
    let root = root_of(vertex);
    var sums = vec4f();
    for (var part = 0u; part < 4u; part++) {
        sums[part] = f32(atomicLoad(&zones[root].sums[part])) + f32(atomicLoad(&zones[root].sums[part + 4u])) / DIGIT;
    }
    let leader = atomicLoad(&zones[root].leader);
    var mean = zones[root].at_root + sums.xyz * (bitcast<f32>(atomicLoad(&zones[root].widest)) / sums.w);
    if leader != NONE && of_velocities {
        mean = vertex_moves[vertex].xyz / soft.h;
    } else if leader < census.vertices {
        mean = vertex_moves[leader].xyz;
    } else if leader != NONE {
        mean = velocity_at(leader - census.vertices, vertex_positions[root].xyz - walls[leader - census.vertices].center) * soft.h;
    }
    if of_velocities {
        vertex_velocities[vertex] = vec4f(mean, vertex_velocities[vertex].w);
    } else {
        vertex_moves[vertex] = vec4f(mean, vertex_moves[vertex].w);
        raise_soft(FURTHEST_MOVE, length(mean));
    }
}
