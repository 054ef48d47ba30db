// The metallic-roughness model. What one bounce among the facets loses is put back as in Fdez-Agüera (2019), so a white
// surface in even light is as bright as that light.

var solid_light: texture_2d<f32>;

// The share of the sun that goes through cloth.
const TRANSLUCENCY = 0.22;
// How wide a lamp looks in a mirror, as a tangent.
const LAMP_RADIUS = 0.03;

// What a surface gives the eye from its body, and from its gloss.
struct Reflected {
    diffuse: vec3f,
    specular: vec3f,
}

// The lobe times the cosine, for a light that looks `radius` wide.
fn gloss(surface: Surface, reflectance: vec3f, to_eye: vec3f, to_light: vec3f, radius: f32) -> vec3f {
    let half = unit(to_eye + to_light);
    let alpha = clamp(surface.roughness * surface.roughness, max(0.35 * radius, 0.004), 1.0);
    let cosine = saturate(dot(surface.normal, to_light));
    let lobe = facet_density(alpha * alpha, saturate(dot(surface.normal, half))) * facet_visibility(alpha * alpha, max(dot(surface.normal, to_eye), 1e-2), cosine);
    return mix(reflectance, vec3f(1.0), pow(saturate(1.0 - dot(half, to_eye)), 5.0)) * (lobe * cosine);
}

// The diffuse part is that of white.
fn lamps_reflected(surface: Surface, reflectance: vec3f, point: vec3f, to_eye: vec3f) -> Reflected {
    var light: Reflected;
    let cluster = cluster_at(point);
    for (var word = 0u; word < lamps[0].words; word++) {
        for (var bits = clusters[cluster + word]; bits != 0u; bits &= bits - 1u) {
            let lamp = lamps[32u * word + countTrailingZeros(bits)];
            let to_lamp = unit(lamp.position - point);
            let arriving = lamplight(lamp, lamp.position - point);
            light.diffuse += arriving * (saturate(dot(surface.normal, to_lamp)) / PI);
            light.specular += gloss(surface, reflectance, to_eye, to_lamp, LAMP_RADIUS) * arriving;
        }
    }
    return light;
}

fn reflected(surface: Surface, point: vec3f, to_eye: vec3f, noise: f32) -> Reflected {
    let reflectance = mix(vec3f(0.04), surface.albedo, surface.metallic);
    let lobe = textureSampleLevel(lobes, bilinear, vec2f(dot(surface.normal, to_eye), surface.roughness), 0.0).xy;
    let once = reflectance * lobe.x + lobe.y;
    let lost = 1.0 - lobe.x - lobe.y;
    let mean = reflectance + (1.0 - reflectance) / 21.0;
    let again = once * mean * lost / (1.0 - mean * lost);
    let matt = surface.albedo * (1.0 - surface.metallic) * (1.0 - once - again) + again;

    let mirrored = unit(mix(reflect(-to_eye, surface.normal), surface.normal, pow(surface.roughness, 3.0)));
    var light = Reflected(matt * diffuse_sky_light(surface.normal) * surface.occlusion, once * blurred_sky_light(mirrored, surface.roughness) * surface.occlusion);
    let cosine = dot(surface.normal, daylight.sun);
    if cosine > 0.0 || surface.is_thin {
        let sunlight = daylight.sunlight * sun_share(point, surface.normal * sign(cosine), noise) * through_liquid(point);
        let share = select(1.0, select(TRANSLUCENCY, 1.0 - TRANSLUCENCY, cosine > 0.0), surface.is_thin);
        light.diffuse += matt * sunlight * (share * abs(cosine) / PI);
        light.specular += gloss(surface, reflectance, to_eye, daylight.sun, daylight.sun_radius) * sunlight;
    }
    let lamplit = lamps_reflected(surface, reflectance, point, to_eye);
    return Reflected(light.diffuse + matt * lamplit.diffuse, light.specular + lamplit.specular);
}

fn light_of(surface: Surface, point: vec3f, to_eye: vec3f, noise: f32) -> vec3f {
    let light = reflected(surface, point, to_eye, noise);
    return min(light.diffuse + light.specular + surface.glow, vec3f(BRIGHTEST));
}

// Far outside the action, the ground gives way to the sky's own.
fn into_distance(light: vec3f, point: vec3f) -> vec3f {
    let away = (distance(point, optics.center) - length(optics.center)) / optics.reach;
    return mix(light, sky_light(unit(point)), smoothstep(2.0, 30.0, away));
}

fn sky_with_sun(direction: vec3f) -> vec3f {
    let radius = max(daylight.sun_radius, 4e-3);
    let disc = 1.0 - smoothstep(0.9, 1.1, distance(direction, daylight.sun) / radius);
    return min(sky_light(direction) + daylight.sunlight * (disc / (PI * radius * radius)), vec3f(BRIGHTEST));
}

@fragment
fn light_solids(pixel: Pixel) -> @location(0) vec4f {
    let own = vec2i(pixel.at.xy);
    let point = solid_point(own);
    if solid_depth(own) == HUGE {
        return vec4f(fogged(sky_with_sun(unit(point)), point), 1.0);
    }
    var surface = stored_surface(own);
    surface.occlusion *= textureLoad(openness, own, 0).x;
    return vec4f(fogged(into_distance(light_of(surface, point, -unit(point), noise_at(pixel.at.xy)), point), point), 1.0);
}
