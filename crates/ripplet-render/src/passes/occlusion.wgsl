// Horizon-based ambient occlusion (Bavoil, Sainz and Dimitrov 2008). The samples of each block of 4 × 4 look different ways,
// and the blur joins them.

var openness: texture_2d<f32>;

const HORIZON_WAYS = 4.0;
const HORIZON_STEPS = 5.0;
// As a sine. It hides the facets of curved meshes.
const LOWEST_HORIZON = 0.12;

fn solid_point(pixel: vec2i) -> vec3f {
    return ray_at(vec2f(pixel) + 0.5) * min(solid_depth(pixel), 1e6 * optics.reach);
}

@fragment
fn find_horizons(pixel: Pixel) -> @location(0) vec4f {
    let own = vec2i(pixel.at.xy);
    let point = solid_point(own);
    let normal = textureLoad(normals, own, 0).xyz;
    let radius = RADIUS * optics.reach;
    let span = min(radius * optics.focal_length / depth_of(point), 0.2 * f32(optics.size.y));
    let cell = u32(own.x % 4 + 4 * (own.y % 4));
    let jitter = vec2f(f32(reverseBits(cell) >> 28u), f32(cell * 7u % 16u) + 0.5) / 16.0;
    var closed = 0.0;
    for (var way = 0.0; way < HORIZON_WAYS && span > 1.0; way += 1.0) {
        let direction = on_circle((way + jitter.x) / HORIZON_WAYS);
        var horizon = LOWEST_HORIZON;
        for (var step = 0.0; step < HORIZON_STEPS; step += 1.0) {
            let share = (step + jitter.y) / HORIZON_STEPS;
            let other = clamp(vec2i(pixel.at.xy + direction * (1.5 + span * share * share)), vec2i(0), vec2i(optics.size) - 1);
            let offset = solid_point(other) - point;
            let rise = max(dot(normal, unit(offset)) - horizon, 0.0) * saturate(1.0 - square(offset) / (2.0 * radius * radius));
            closed += rise;
            horizon += rise;
        }
    }
    return vec4f(1.0 - closed / (HORIZON_WAYS * (1.0 - LOWEST_HORIZON)));
}

@fragment
fn blur_openness(pixel: Pixel) -> @location(0) vec4f {
    let own = vec2i(pixel.at.xy);
    let depth = solid_depth(own);
    let normal = textureLoad(normals, own, 0).xyz;
    var sum = vec2f(textureLoad(source, own, 0).x, 1.0) * 1e-3;
    for (var tap = 0; tap < 16; tap++) {
        let other = clamp(own + vec2i(tap % 4, tap / 4) - 2, vec2i(0), vec2i(optics.size) - 1);
        let is_near = abs(solid_depth(other) - depth) < 30.0 * depth / optics.focal_length;
        sum += vec2f(textureLoad(source, other, 0).x, 1.0) * f32(is_near && dot(textureLoad(normals, other, 0).xyz, normal) > 0.7);
    }
    return vec4f(sum.x / sum.y);
}
