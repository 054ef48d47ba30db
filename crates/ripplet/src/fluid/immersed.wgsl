// Ropes in liquid. They feel lift and drag, and the particles round them take the reaction, summed as whole numbers.

// In m/s.
const KICK_UNIT = 1.0 / 1048576.0;

// The impulses on the two ends of the segment after each vertex.
var<storage, read_write> immersions: array<mat2x3f>;
var<storage, read_write> rope_kicks: array<array<atomic<i32>, 3>>;

fn immersed_weight(particle: u32, center: vec3f) -> f32 {
    let falloff = max(1.0 - square(places[particle].xyz - center) / (SUPPORT * SUPPORT), 0.0);
    return falloff * falloff;
}

// The impulse on a piece of rope at `point`, whose opposite it gives the particles. `motion` is its velocity and its response.
fn exchange_at(point: vec4f, piece: vec3f, motion: vec4f) -> vec3f {
    let center = to_solver(point.xyz);
    var flow = vec4f(0.0);
    var fluid = ZERO;
    var impulse = ZERO;
    for (var turn = 0; turn < 18 && (turn < 9 || flow.w >= 1e-3); turn++) {
        if turn == 9 {
            let yielding = motion.w + fluid.z / (flow.w * flow.w);
            let wet = fluid.xy / max(flow.w, FULL);
            let lift = census.gravity * (-wet.x * PI * point.w * point.w * length(piece) * liquid.h);
            impulse = lift + rope_drag(flow.xyz / flow.w - motion.xyz - lift * yielding, piece, point.w, wet, yielding, liquid.h);
        }
        let runs = row_of_cells(cell_of_place(center) + vec3i(0, turn % 3 - 1, turn / 3 % 3 - 1));
        for (var own = 0u; own < runs.y - runs.x + runs.w - runs.z; own++) {
            let particle = in_runs(runs, own);
            let weight = immersed_weight(particle, center);
            let material = &materials[particle_tags[particle].z];
            if turn < 9 {
                flow += vec4f(flows[particle].xyz, 1.0) * weight;
                fluid += vec3f((*material).density, (*material).viscosity, weight / (*material).mass) * weight;
            } else if weight > 0.0 {
                let kick = vec3i(round(impulse * (-weight / (flow.w * (*material).mass * KICK_UNIT))));
                atomicAdd(&rope_kicks[particle][0], kick.x);
                atomicAdd(&rope_kicks[particle][1], kick.y);
                atomicAdd(&rope_kicks[particle][2], kick.z);
            }
        }
    }
    return impulse;
}

// Its neighbours push the same vertices at once, so each segment counts on half of their masses.
fn immerse_ropes(vertex: Item) {
    var impulses = mat2x3f();
    if is_rope_segment(vertex) {
        let count = clamp(ceil(length(span_after(vertex)) / liquid.spacing), 1.0, MOST_PIECES);
        for (var piece = 0.5; piece < count; piece += 1.0) {
            let weights = vec2f(1.0 - piece / count, piece / count);
            let ends = mat2x4f(pulled(vertex_velocities[vertex], 2.0 * impulses[0]), pulled(vertex_velocities[vertex + 1u], 2.0 * impulses[1]));
            let point = vertex_positions[vertex] + vec4f(span_after(vertex) * weights.y, 0.0);
            let impulse = exchange_at(point, span_after(vertex) / count, ends * weights * vec4f(1, 1, 1, 2));
            impulses += mat2x3f(impulse * weights.x, impulse * weights.y);
        }
    }
    immersions[vertex] = impulses;
}

// Over the vertices, and then the particles.
fn exchange_with_ropes(node: Item) {
    if node < census.vertices {
        push_vertex(node, immersions[node][0] + immersions[max(node, 1u) - 1u][1] * f32(node > 0u));
        return;
    }
    let kick = &rope_kicks[node - census.vertices];
    flows[node - census.vertices] += vec4f(vec3f(vec3i(atomicLoad(&(*kick)[0]), atomicLoad(&(*kick)[1]), atomicLoad(&(*kick)[2]))) * KICK_UNIT, 0.0);
}
