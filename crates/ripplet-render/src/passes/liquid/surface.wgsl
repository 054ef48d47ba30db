// Each ray is bent at every surface, and dimmed by Beer's law along its path. Planes and the sky are met exactly. Other solids
// are looked for in the picture that has been made so far, so only their sides that the camera sees can be met.

// The depth of the liquid at each sample or zero, and its extinction there.
var liquid_fronts: texture_2d<f32>;

const MOST_CROSSINGS = 7u;
const SOLID_STEPS = 32.0;
const LIQUID_ROUGHNESS = 0.16;
const LIQUID_REFLECTANCE = vec3f(0.02);

struct Traced {
    @location(0) light: vec4f,
    @location(1) front: vec4f,
}

fn liquid_front(pixel: vec2f) -> vec2f {
    return textureLoad(liquid_fronts, min(vec2u(pixel), textureDimensions(liquid_fronts) - 1u), 0).xy;
}

fn liquid_depth(pixel: vec2f) -> f32 {
    return select(HUGE, liquid_front(pixel).x, liquid_front(pixel).x > 0.0);
}

// How much shows of what is drawn after the liquid, at a depth.
fn seen_through_liquid(pixel: vec2f, depth: f32) -> f32 {
    return exp(-liquid_front(pixel).y * max(depth - liquid_depth(pixel), 0.0));
}

fn pixel_of(point: vec3f) -> vec2i {
    return vec2i(clamp(share_of(to_clip(camera(), point)), vec2f(-1.0), vec2f(2.0)) * vec2f(optics.size));
}

// How far a point is behind what the picture shows there. Outside the picture nothing is known to be in the way.
fn depth_behind(point: vec3f) -> f32 {
    let pixel = pixel_of(point);
    return select(-HUGE, depth_of(point) - solid_depth(pixel), depth_of(point) > 0.0 && all(vec2u(pixel) < optics.size));
}

// The distance to a solid, or HUGE. A ray that goes behind one's outline, and not through its face, goes on.
fn find_solid(start: vec3f, direction: vec3f, length: f32, noise: f32) -> f32 {
    let steps = clamp(ceil(length / field.cell), 2.0, SOLID_STEPS);
    var before = 0.0;
    var was_behind = false;
    for (var step = 0.0; step <= steps; step += 1.0) {
        // The steps lengthen, since a miss near the start shows most.
        let share = min((step + noise) / steps, 1.0);
        let gone = length * share * share;
        let is_behind = depth_behind(start + direction * gone) > 0.0;
        if is_behind && !was_behind {
            var span = vec2f(before, gone);
            for (var halving = 0u; halving < 6u; halving++) {
                let middle = 0.5 * (span.x + span.y);
                span = select(vec2f(middle, span.y), vec2f(span.x, middle), depth_behind(start + direction * middle) > 0.0);
            }
            if depth_behind(start + direction * span.y) < 0.03 * optics.reach {
                return span.y;
            }
        }
        before = gone;
        was_behind = is_behind;
    }
    return HUGE;
}

// The distance to the nearest plane or HUGE, and its number.
fn find_ground(start: vec3f, direction: vec3f) -> vec2f {
    var nearest = vec2f(HUGE, 0.0);
    for (var ground = 0u; grounds[ground].is_last == 0u; ground++) {
        let distance = distance_to_ground(grounds[ground], start, direction);
        nearest = select(nearest, vec2f(distance, f32(ground)), distance < nearest.x);
    }
    return nearest;
}

fn pictured(point: vec3f) -> vec3f {
    return textureLoad(solid_light, clamp(pixel_of(point), vec2i(0), vec2i(optics.size) - 1), 0).rgb;
}

// What a ray sees if it meets no solid: a plane, from the picture where that has it, or else the sky.
fn backdrop(start: vec3f, direction: vec3f, noise: f32) -> vec3f {
    let found = find_ground(start, direction);
    if found.x > 30.0 * optics.reach {
        return sky_light(direction);
    }
    let point = start + direction * found.x;
    if abs(depth_behind(point)) < 10.0 * depth_of(point) / optics.focal_length {
        return pictured(point);
    }
    let ground = grounds[u32(found.y)];
    var surface = plain_surface(coats[ground.coat], ground.axes[2]);
    surface.albedo *= coats[ground.coat].mean * tile_shade(ground, point, vec2f(0.02 * found.x));
    return light_of(surface, point, -direction, noise);
}

// A ray that has left the liquid for good, or met a solid.
struct Path {
    point: vec3f,
    direction: vec3f,
    // The share of the light from there that reaches the eye, and what is added on the way.
    left: vec3f,
    light: vec3f,
    is_at_solid: bool,
}

// A normal that is taken from the field may lean away from a ray that grazes it.
fn facing(normal: vec3f, direction: vec3f) -> vec3f {
    return normalize(normal - direction * max(dot(normal, direction) + 0.02, 0.0));
}

fn mirror_ray(point: vec3f, direction: vec3f, normal: vec3f, noise: f32) -> Path {
    let away = reflect(direction, normal);
    let start = point + normal * (0.2 * field.cell);
    let solid = find_solid(start, away, min(find_ground(start, away).x, 0.4 * optics.reach), noise);
    let share = fresnel(-dot(normal, direction), 1.0 / medium_of(mixture_at(point)).refractive_index);
    return Path(start + away * select(0.0, solid, solid < HUGE), away, vec3f(share), vec3f(0.0), solid < HUGE);
}

// After the first surface, what would be reflected goes on with the rest, unless all of it is. `sunlight` is that on the liquid.
fn bend_ray(first: Path, first_normal: vec3f, starts_inside: bool, sunlight: vec3f, noise: f32) -> Path {
    var path = first;
    var normal = first_normal;
    var is_inside = starts_inside;
    for (var crossing = 0u; crossing < MOST_CROSSINGS; crossing++) {
        if crossing > 0u || !starts_inside {
            let near_side = facing(select(normal, -normal, is_inside), path.direction);
            let index = medium_of(mixture_at(path.point)).refractive_index;
            let bent = refract(path.direction, near_side, select(1.0 / index, index, is_inside));
            path.direction = select(reflect(path.direction, near_side), bent, any(bent != vec3f(0.0)));
            is_inside = is_inside != any(bent != vec3f(0.0));
            path.point += normal * (select(0.05, -0.05, is_inside) * field.cell);
        }
        let ground = find_ground(path.point, path.direction).x;
        var next = cross_surface(path.point, path.direction, ground, is_inside);
        // A floor under the glass is taken as wet.
        next.distance = select(next.distance, HUGE, is_inside && ground < next.distance + 2.0 * field.cell);
        let free = min(min(next.distance, ground), 4.0 * optics.reach);
        let solid = find_solid(path.point, path.direction, min(free, optics.reach) + select(0.0, field.cell, is_inside), noise);
        if is_inside {
            let length = min(solid, free);
            let medium = medium_of(mixture_along(path.point, path.direction * length, noise));
            let clear = exp(-medium.extinction * length);
            let deep = path.point + path.direction * min(0.5 * length, 1.0 / max(luminance(medium.extinction), 1e-20));
            let lit = daylight.harmonics[0] + sunlight * through_liquid(deep) * (0.8 / PI);
            path.light += path.left * (1.0 - clear) * medium.scattering / max(medium.extinction, vec3f(1e-20)) * lit;
            path.left *= clear;
        }
        path.is_at_solid = solid < min(ground - field.cell, HUGE);
        if path.is_at_solid || next.distance == HUGE {
            path.point += path.direction * select(0.0, solid, path.is_at_solid);
            break;
        }
        path.point += path.direction * next.distance;
        normal = next.normal;
    }
    return path;
}

fn liquid_light(direction: vec3f, first: Crossing, noise: f32) -> vec3f {
    let point = direction * first.distance;
    let normal = facing(first.normal, direction);
    let sunlight = daylight.sunlight * sun_share(point, daylight.sun, noise);
    let surface = Surface(vec3f(0.0), 1.0, normal, LIQUID_ROUGHNESS, vec3f(0.0), 0.0, 1.0, false);
    let glints = gloss(surface, LIQUID_REFLECTANCE, -direction, daylight.sun, daylight.sun_radius) * sunlight + lamps_reflected(surface, LIQUID_REFLECTANCE, point, -direction).specular;
    var paths = array(mirror_ray(point, direction, normal, noise), Path());
    let is_under = first.distance == 0.0;
    paths[0].left *= f32(!is_under);
    paths[1] = bend_ray(Path(point, direction, 1.0 - paths[0].left, vec3f(0.0), false), first.normal, is_under, sunlight, noise);
    var light = min(glints, vec3f(20.0)) * f32(!is_under);
    for (var index = 0u; index < 2u; index++) {
        let path = paths[index];
        var end = pictured(path.point);
        if !path.is_at_solid {
            end = backdrop(path.point, path.direction, noise);
        }
        light += path.light + path.left * end;
    }
    return light;
}

@fragment
fn trace_liquid(pixel: Pixel) -> Traced {
    let dry = textureLoad(solid_light, vec2i(pixel.at.xy), 0);
    let direction = normalize(ray_at(pixel.at.xy));
    let solid = length(solid_point(vec2i(pixel.at.xy)));
    let first = cross_surface(vec3f(0.0), direction, solid, false);
    if first.distance == HUGE {
        return Traced(dry, vec4f(0.0));
    }
    let point = direction * first.distance;
    // The surface bulges a little through a cloth that holds it, so it fades where it is barely in front.
    let presence = smoothstep(0.4, 1.4, (solid - first.distance) / field.cell);
    let light = fogged(liquid_light(direction, first, noise_at(pixel.at.xy)), point);
    let front = vec4f(max(depth_of(point), 1e-20), luminance(medium_of(mixture_at(point)).extinction), 0.0, 0.0);
    return Traced(vec4f(mix(dry.rgb, min(light, vec3f(BRIGHTEST)), presence), 1.0), front);
}
