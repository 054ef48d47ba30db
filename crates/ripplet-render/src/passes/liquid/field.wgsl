// Makes the field of clear liquids, and follows rays through it.

var<uniform> field: Field;
var<storage> brick_table: array<u32>;
var<storage> brick_places: array<u32>;
// As whole numbers, whose sum does not depend on the order.
var<storage> shares: array<u32>;
var<storage, read_write> shares_out: array<atomic<u32>>;
var atlas: texture_3d<f32>;
var atlas_out: texture_storage_3d<rgba16float, write>;

const SHARE_UNIT = 65536.0;
// A ray leaves the liquid at a lower share than it enters at, so that it meets a wetted solid before any gap.
const LEAVING_LEVEL = 0.33;
const MOST_FIELD_STEPS = 700u;

// One more than the number of the brick that holds a node, or zero.
fn brick_at(node: vec3i) -> u32 {
    let place = vec3u(node) / BRICK;
    if any(place >= field.places.xyz) {
        return 0u;
    }
    return brick_table[(place.z * field.places.y + place.y) * field.places.x + place.x];
}

fn first_share(brick: u32, node: vec3i) -> u32 {
    let local = vec3u(node) % BRICK;
    return ((((brick - 1u) * BRICK + local.z) * BRICK + local.y) * BRICK + local.x) * field.channels;
}

fn atlas_corner(brick: u32) -> vec3u {
    return vec3u(brick % ATLAS_SIDE, brick / ATLAS_SIDE % ATLAS_SIDE, brick / (ATLAS_SIDE * ATLAS_SIDE)) * (BRICK + 1u);
}

@compute @workgroup_size(GROUP)
fn spread_particles(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_of(id);
    if index >= crowd.count || styles[particles[index].style].medium == NO_MEDIUM {
        return;
    }
    let style = styles[particles[index].style];
    let foam = smoothstep(FOAM_SPEEDS.x, FOAM_SPEEDS.y, particles[index].value) * (1.0 - smoothstep(0.3, 0.62, blobs[index].fullness));
    let center = (particles[index].position + blobs[index].shift - field.origin) / field.cell;
    let radius = blobs[index].radius * CELLS_IN_A_SPACING;
    // On a coarser grid the kernel is wider, and so fainter.
    let peak = blobs[index].peak * pow(crowd.spacing / (CELLS_IN_A_SPACING * field.cell), 3.0) * SHARE_UNIT;
    for (var z = ceil(center.z - radius); z < center.z + radius; z += 1.0) {
        for (var y = ceil(center.y - radius); y < center.y + radius; y += 1.0) {
            let half = sqrt(max(radius * radius - square(vec3f(center.x, y, z) - center), 0.0));
            for (var x = ceil(center.x - half); x < center.x + half; x += 1.0) {
                let node = vec3f(x, y, z);
                let brick = brick_at(vec3i(node));
                if brick != 0u {
                    let parts = vec2u(vec2f(1.0 - foam, foam) * (peak * kernel(square(node - center), radius)) + 0.5);
                    atomicAdd(&shares_out[first_share(brick, vec3i(node)) + style.medium], parts.x);
                    if parts.y > 0u {
                        atomicAdd(&shares_out[first_share(brick, vec3i(node)) + style.foam], parts.y);
                    }
                }
            }
        }
    }
}

@compute @workgroup_size(GROUP)
fn fill_atlas(@builtin(global_invocation_id) id: vec3u) {
    let side = BRICK + 1u;
    let index = thread_of(id);
    let brick = index / (side * side * side);
    if brick >= field.places.w {
        return;
    }
    let local = vec3u(index, index / side, index / (side * side)) % side;
    let place = brick_places[brick];
    let node = vec3i(vec3u(place % field.places.x, place / field.places.x % field.places.y, place / (field.places.x * field.places.y)) * BRICK + local);
    var own = vec4f(0.0);
    for (var medium = 0u; medium < field.channels && brick_at(node) != 0u; medium++) {
        own[medium] = f32(shares[first_share(brick_at(node), node) + medium]) / SHARE_UNIT;
    }
    let room = room_at(field.origin + vec3f(node) * field.cell, RADIUS * CELLS_IN_A_SPACING * field.cell);
    textureStore(atlas_out, atlas_corner(brick) + local, own / room);
}

fn to_field(point: vec3f) -> vec3f {
    return (point - field.origin) / field.cell;
}

fn shares_in(brick: u32, at: vec3f) -> vec4f {
    let local = at - floor(at / f32(BRICK)) * f32(BRICK);
    return textureSampleLevel(atlas, bilinear, (vec3f(atlas_corner(max(brick, 1u) - 1u)) + local + 0.5) / vec3f(textureDimensions(atlas)), 0.0) * f32(brick != 0u);
}

fn shares_at(at: vec3f) -> vec4f {
    return shares_in(brick_at(vec3i(floor(at))), at);
}

fn share_at(at: vec3f) -> f32 {
    return dot(shares_at(at), vec4f(1.0));
}

// Which liquids are at a point. They add up to one.
fn mixture_at(point: vec3f) -> vec4f {
    let own = shares_at(to_field(point)) + vec4f(1e-6, 0.0, 0.0, 0.0);
    return own / dot(own, vec4f(1.0));
}

// The mean of that along a path.
fn mixture_along(start: vec3f, path: vec3f, noise: f32) -> vec4f {
    var sum = vec4f(0.0);
    for (var part = 0.0; part < 8.0 && field.channels > 1u; part += 1.0) {
        sum += mixture_at(start + path * ((part + noise) / 8.0)) / 8.0;
    }
    return select(vec4f(1.0, 0.0, 0.0, 0.0), sum, field.channels > 1u);
}

fn medium_of(mixture: vec4f) -> Medium {
    var mixed: Medium;
    for (var medium = 0u; medium < field.channels; medium++) {
        mixed.extinction += field.media[medium].extinction * mixture[medium];
        mixed.scattering += field.media[medium].scattering * mixture[medium];
        mixed.refractive_index += field.media[medium].refractive_index * mixture[medium];
    }
    return mixed;
}

// Out of the liquid.
fn liquid_normal(point: vec3f) -> vec3f {
    var slope = vec3f(0.0);
    for (var axis = 0u; axis < 3u; axis++) {
        let step = vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
        slope[axis] = share_at(to_field(point) - step) - share_at(to_field(point) + step);
    }
    return unit(slope);
}

// The distances at which a ray enters each pair of faces of a box about the origin, and those at which it leaves.
fn slabs(start: vec3f, direction: vec3f, half: vec3f) -> mat2x3f {
    let inverse = 1.0 / select(direction, vec3f(1e-9), abs(direction) < vec3f(1e-9));
    return mat2x3f(-start * inverse - half * abs(inverse), -start * inverse + half * abs(inverse));
}

fn span_of(slabs: mat2x3f) -> vec2f {
    return vec2f(max(slabs[0].x, max(slabs[0].y, slabs[0].z)), min(slabs[1].x, min(slabs[1].y, slabs[1].z)));
}

// Where a ray next crosses the surface. The distance is HUGE if it does not.
struct Crossing {
    distance: f32,
    // Out of the liquid.
    normal: vec3f,
    is_glass: bool,
}

fn cross_surface(start: vec3f, direction: vec3f, limit: f32, is_inside: bool) -> Crossing {
    let turn = crowd.tank.pose.rotation;
    let heading = unrotate(turn, direction);
    let walls = slabs(unrotate(turn, start - crowd.tank.pose.position), heading, crowd.tank.half);
    let half = vec3f(field.places.xyz * BRICK) * (0.5 * field.cell);
    let tank = span_of(walls);
    let grid = span_of(slabs(start - field.origin - half, direction, half));
    let end = min(min(tank.y, grid.y), limit);
    let level = select(LEVEL, LEAVING_LEVEL, is_inside);
    var span = vec2f(max(max(tank.x, grid.x), 0.0));
    for (var step = 0u; step < MOST_FIELD_STEPS && span.x < end; step++) {
        let at = to_field(start + direction * span.y);
        let brick = brick_at(vec3i(floor(at)));
        let excess = dot(shares_in(brick, at), vec4f(1.0)) - level;
        if (excess > 0.0) != is_inside {
            if span.y == tank.x {
                return Crossing(tank.x, rotate(turn, unit(-sign(heading) * vec3f(walls[0] == vec3f(tank.x)))), true);
            }
            for (var halving = 0u; halving < 6u; halving++) {
                let middle = 0.5 * (span.x + span.y);
                span = select(vec2f(middle, span.y), vec2f(span.x, middle), (share_at(to_field(start + direction * middle)) > level) != is_inside);
            }
            return Crossing(span.y, liquid_normal(start + direction * span.y), false);
        }
        let to_next_brick = span_of(slabs(fract(at / f32(BRICK)) - 0.5, direction, vec3f(0.5))).y * f32(BRICK) + 0.05;
        let cells = select(0.4 + abs(excess) * select(1.4, 3.0, is_inside), to_next_brick, brick == 0u);
        span = vec2f(span.y, min(span.y + cells * field.cell, end));
    }
    if is_inside && tank.y < limit {
        return Crossing(max(tank.y, 0.0), rotate(turn, unit(sign(heading) * vec3f(walls[1] == vec3f(tank.y)))), true);
    }
    return Crossing(HUGE, vec3f(0.0), false);
}

// Fresnel's equations for unpolarised light. `ratio` is the near index over the far one.
fn fresnel(cosine: f32, ratio: f32) -> f32 {
    let bent = sqrt(max(1.0 - ratio * ratio * (1.0 - cosine * cosine), 0.0));
    let amplitudes = vec2f(ratio * cosine - bent, cosine - ratio * bent) / max(vec2f(ratio * cosine + bent, cosine + ratio * bent), vec2f(1e-9));
    return select(0.5 * dot(amplitudes, amplitudes), 1.0, bent == 0.0);
}
