// The grid of the colour. A sample's weights are cubic B-splines on the 4 × 4 × 4 nodes round its cell.
//
// Which slot of the table a block gets depends on timing, and changes no result.

const COLOUR_UNIT = 1.0 / 4194304.0;
// A table that takes more tries than this is too full.
const MOST_TRIES = 64u;

// Ten bits of each coordinate of a block, and a one. Blocks that are 1024 apart are taken for the same.
var<storage, read_write> block_keys: array<atomic<u32>>;
var<storage, read_write> blocks_used: atomic<u32>;
var<storage, read_write> colours: array<atomic<u32>>;
// ∂E/∂c and dH/dc.
var<storage, read_write> surface_fields: array<vec2f>;
var<workgroup> near_blocks: array<u32, 27>;
// H at the nodes of a block and those next to them.
var<workgroup> ramps: array<f32, 216>;

fn key_of_block(block: vec3i) -> u32 {
    return bucket_of(block, vec3u(10u)) | (1u << 30u);
}

fn slot_of_block(block: vec3i, slots: u32) -> u32 {
    let key = key_of_block(block);
    for (var tries = 0u; tries < MOST_TRIES; tries++) {
        let slot = (mix_bits(key) + tries) % slots;
        let held = atomicLoad(&block_keys[slot]);
        if held == key || held == 0u {
            return select(NONE, slot, held == key);
        }
    }
    return NONE;
}

fn corner_of_cube(corner: u32) -> vec3i {
    return vec3i((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
}

fn claim_around(place: vec3f, slots: u32) {
    for (var corner = 0u; corner < 8u; corner++) {
        let key = key_of_block((cell_at(place) - 1 + 3 * corner_of_cube(corner)) >> vec3u(2u));
        var tries = 0u;
        while tries < MOST_TRIES {
            let slot = (mix_bits(key) + tries) % slots;
            var held = atomicLoad(&block_keys[slot]);
            if held == 0u {
                let outcome = atomicCompareExchangeWeak(&block_keys[slot], 0u, key);
                held = select(outcome.old_value, key, outcome.exchanged);
                atomicAdd(&blocks_used, u32(outcome.exchanged));
            }
            if held == key {
                break;
            }
            tries += u32(held != 0u);
        }
        if tries == MOST_TRIES {
            atomicMax(&blocks_used, slots);
        }
    }
}

fn spline_weights(t: f32) -> vec4f {
    let s = 1.0 - t;
    return vec4f(s * s * s, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + s * s * (3.0 * s - 6.0), t * t * t) / 6.0;
}

fn spline_slopes(t: f32) -> vec4f {
    let s = 1.0 - t;
    return vec4f(-0.5 * s * s, t * (1.5 * t - 2.0), s * (2.0 - 1.5 * s), 0.5 * t * t);
}

// The spline and its slope, at a distance below two cells.
fn spline(gap: f32) -> vec2f {
    return select(vec2f(spline_weights(gap - 1.0).x, spline_slopes(gap - 1.0).x), vec2f(spline_weights(gap).y, spline_slopes(gap).y), gap < 1.0);
}

// The nodes round a sample: the lowest, and the slots of the blocks that hold them.
struct Stencil {
    first: vec3i,
    slots: array<u32, 8>,
}

fn find_stencil(stencil: ptr<function, Stencil>, place: vec3f, slots: u32) {
    (*stencil).first = cell_at(place) - 1;
    for (var corner = 0u; corner < 8u; corner++) {
        (*stencil).slots[corner] = slot_of_block(((*stencil).first >> vec3u(2u)) + corner_of_cube(corner), slots);
    }
}

fn offset_of_node(node: u32) -> vec3u {
    return (vec3u(node) >> vec3u(0u, 2u, 4u)) & vec3u(3u);
}

// The index of one of its 64 nodes, or NONE.
fn node_of(stencil: ptr<function, Stencil>, offset: vec3u) -> u32 {
    let within = vec3u((*stencil).first & vec3i(3)) + offset;
    let slot = (*stencil).slots[dot(within / 4u, vec3u(1u, 2u, 4u))];
    return select(NONE, slot * GROUP + dot(within % 4u, vec3u(1u, 4u, 16u)), slot != NONE);
}

fn spread_sample(place: vec3f, weight: f32, slots: u32) {
    var stencil: Stencil;
    find_stencil(&stencil, place, slots);
    let weights = mat3x4f(spline_weights(fract(place.x)), spline_weights(fract(place.y)), spline_weights(fract(place.z)));
    for (var own = 0u; own < 64u; own++) {
        let offset = offset_of_node(own);
        let node = node_of(&stencil, offset);
        if node != NONE {
            atomicAdd(&colours[node], u32(weight * weights[0][offset.x] * weights[1][offset.y] * weights[2][offset.z] / COLOUR_UNIT + 0.5));
        }
    }
}

// The gradient and the value of the spline of one of the two fields.
fn read_field(place: vec3f, slots: u32, field: u32) -> vec4f {
    var stencil: Stencil;
    find_stencil(&stencil, place, slots);
    let weights = mat3x4f(spline_weights(fract(place.x)), spline_weights(fract(place.y)), spline_weights(fract(place.z)));
    let slopes = mat3x4f(spline_slopes(fract(place.x)), spline_slopes(fract(place.y)), spline_slopes(fract(place.z)));
    var sum = vec4f(0.0);
    for (var own = 0u; own < 64u; own++) {
        let offset = offset_of_node(own);
        let node = node_of(&stencil, offset);
        let w = vec3f(weights[0][offset.x], weights[1][offset.y], weights[2][offset.z]);
        let s = vec3f(slopes[0][offset.x], slopes[1][offset.y], slopes[2][offset.z]);
        // Where there is no block there is no colour, and the ramp is at its steepest.
        var value = f32(field) * 2.0 / FULL;
        if node != NONE {
            value = surface_fields[node][field];
        }
        sum += vec4f(s * w.yzx * w.zxy, w.x * w.y * w.z) * value;
    }
    return sum;
}

fn fullness(node: u32) -> f32 {
    return min(f32(atomicLoad(&colours[node])) * (COLOUR_UNIT / FULL), 1.0);
}

// A group for each slot. Each cell has the gradient of its eight corners.
fn differentiate_colour(index: Lane) {
    let key = atomicLoad(&block_keys[group_index]);
    if key == 0u {
        return;
    }
    let block = vec3i((vec3u(key) >> vec3u(0u, 10u, 20u)) & vec3u(1023u));
    if lane < 27u {
        near_blocks[lane] = slot_of_block(block + vec3i(vec3u(lane, lane / 3u, lane / 9u) % 3u) - 1, group_count);
    }
    workgroupBarrier();
    for (var own = lane; own < 216u; own += GROUP) {
        let within = vec3u(own, own / 6u, own / 36u) % 6u + 3u;
        let slot = near_blocks[dot(within / 4u, vec3u(1u, 3u, 9u))];
        var t = 0.0;
        if slot != NONE {
            t = fullness(slot * GROUP + dot(within % 4u, vec3u(1u, 4u, 16u)));
        }
        ramps[own] = t * (2.0 - t);
    }
    workgroupBarrier();
    let steepness = (1.0 - fullness(index)) * (2.0 / FULL);
    var potential = 0.0;
    for (var cell = 0u; cell < 8u && steepness > 0.0; cell++) {
        var gradient = ZERO;
        for (var corner = 0u; corner < 8u; corner++) {
            let node = vec3i(offset_of_node(lane)) + corner_of_cube(cell) + corner_of_cube(corner);
            gradient += vec3f(2 * corner_of_cube(corner) - 1) * (0.25 * ramps[dot(node, vec3i(1, 6, 36))]);
        }
        potential += dot(gradient, vec3f(1 - 2 * corner_of_cube(cell))) * (0.25 / sqrt(square(gradient) + FLAT * FLAT));
    }
    let well = 0.75 * FULL * steepness - 1.0;
    surface_fields[index] = vec2f(steepness * ((1.0 - WELL_SHARE) * potential + well * (WELL_SHARE / WELL_WIDTH)), steepness);
}
