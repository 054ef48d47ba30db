// Planes, with faint tiles that show distance and refraction.

// One that is marked as the last ends them.
var<storage> grounds: array<Ground>;

struct GroundPixel {
    @builtin(position) at: vec4f,
    @location(0) @interpolate(flat) ground: u32,
}

// In lengths of the direction, or HUGE.
fn distance_to_ground(ground: Ground, start: vec3f, direction: vec3f) -> f32 {
    let descent = -dot(ground.axes[2], direction);
    return select(HUGE, max(ground.eye.z + dot(ground.axes[2], start), 0.0) / descent, descent > 1e-6);
}

fn place_on(ground: Ground, point: vec3f) -> vec2f {
    return ground.eye.xy + vec2f(dot(ground.axes[0], point), dot(ground.axes[1], point));
}

// The mean of a chequer over a box is the difference of its integral, which is a triangle wave along each axis.
fn tile_shade(ground: Ground, point: vec3f, footprint: vec2f) -> f32 {
    let tiles = place_on(ground, point) * ground.tiles_per_metre;
    let width = footprint * ground.tiles_per_metre + 1e-2;
    let waves = 2.0 * (abs(fract((tiles - 0.5 * width) * 0.5) - 0.5) - abs(fract((tiles + 0.5 * width) * 0.5) - 0.5)) / width;
    // They fade away from the action, and so lead the eye to it.
    return 1.0 + ground.contrast * waves.x * waves.y / (1.0 + square(point - optics.center) / (optics.reach * optics.reach));
}

fn ground_point(ground: Ground, pixel: vec2f) -> vec3f {
    return ray_at(pixel) * min(distance_to_ground(ground, vec3f(0.0), ray_at(pixel)), 1e6 * ground.eye.z);
}

@vertex
fn cover_with_ground(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> GroundPixel {
    return GroundPixel(screen_corner(index).at, drawn[item]);
}

@fragment
fn store_ground(pixel: GroundPixel) -> StoredAt {
    let ground = grounds[pixel.ground];
    if distance_to_ground(ground, vec3f(0.0), ray_at(pixel.at.xy)) == HUGE {
        discard;
    }
    let point = ground_point(ground, pixel.at.xy);
    let steps = mat2x3f(ground_point(ground, pixel.at.xy + vec2f(1.0, 0.0)) - point, ground_point(ground, pixel.at.xy + vec2f(0.0, 1.0)) - point);
    let mapping = Mapping(place_on(ground, point), transpose(mat2x3f(ground.axes[0], ground.axes[1])) * steps);
    var surface = coated_surface(coats[ground.coat], ground.axes[2], mapping, steps);
    surface.albedo *= tile_shade(ground, point, abs(mapping.steps[0]) + abs(mapping.steps[1]));
    return store_at(surface, point);
}
