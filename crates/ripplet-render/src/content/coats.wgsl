// What a point of a surface is made of.

var<storage> coats: array<Coat>;

@group(1) @binding(0) var color_map: texture_2d<f32>;
@group(1) @binding(1) var color_sampler: sampler;
@group(1) @binding(2) var metal_map: texture_2d<f32>;
@group(1) @binding(3) var metal_sampler: sampler;
@group(1) @binding(4) var normal_map: texture_2d<f32>;
@group(1) @binding(5) var normal_sampler: sampler;
@group(1) @binding(6) var occlusion_map: texture_2d<f32>;
@group(1) @binding(7) var occlusion_sampler: sampler;
@group(1) @binding(8) var glow_map: texture_2d<f32>;
@group(1) @binding(9) var glow_sampler: sampler;

struct Surface {
    albedo: vec3f,
    opacity: f32,
    // On the side that is seen.
    normal: vec3f,
    roughness: f32,
    glow: vec3f,
    metallic: f32,
    occlusion: f32,
    // Whether the sun shines through it.
    is_thin: bool,
}

// A place on the textures, and its change to the next pixel across and down.
struct Mapping {
    at: vec2f,
    steps: mat2x2f,
}

fn mapping_of(at: vec2f) -> Mapping {
    return Mapping(at, mat2x2f(dpdx(at), dpdy(at)));
}

fn look_up(map: texture_2d<f32>, how: sampler, mapping: Mapping, density: f32) -> vec4f {
    return textureSampleGrad(map, how, mapping.at * density, mapping.steps[0] * density, mapping.steps[1] * density);
}

// Every shader that has textures calls this, so that all bind the whole set.
fn look_up_all(mapping: Mapping, density: f32, has_maps: bool) -> array<vec4f, 5> {
    if !has_maps {
        return array(vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0), vec4f(1.0));
    }
    return array(
        look_up(color_map, color_sampler, mapping, density),
        look_up(metal_map, metal_sampler, mapping, density),
        look_up(normal_map, normal_sampler, mapping, density),
        look_up(occlusion_map, occlusion_sampler, mapping, density),
        look_up(glow_map, glow_sampler, mapping, density),
    );
}

fn plain_surface(coat: Coat, normal: vec3f) -> Surface {
    return Surface(coat.color, coat.opacity, normal, coat.roughness, coat.glow, coat.metallic, 1.0, coat.is_thin != 0u);
}

// `steps` are those of the position. The tangents come from them, as in Schüler's cotangent frame (2006).
fn coated_surface(coat: Coat, normal: vec3f, mapping: Mapping, steps: mat2x3f) -> Surface {
    let texels = look_up_all(mapping, coat.density, coat.has_maps != 0u);
    var surface = plain_surface(coat, normal);
    surface.albedo *= texels[0].rgb;
    surface.opacity *= texels[0].a;
    surface.roughness *= texels[1].g;
    surface.metallic *= texels[1].b;
    surface.occlusion = mix(1.0, texels[3].r, coat.occlusion);
    surface.glow *= texels[4].rgb;
    if coat.relief > 0.0 {
        let duals = mat2x3f(cross(steps[1], normal), cross(normal, steps[0])) * sign(dot(cross(steps[0], steps[1]), normal));
        let tangents = duals * transpose(mapping.steps);
        let bent = texels[2].xyz * 2.0 - 1.0;
        // In glTF green points up the picture, where the coordinate falls.
        surface.normal = unit((unit(tangents[0]) * bent.x - unit(tangents[1]) * bent.y) * coat.relief + normal * max(bent.z, 1e-3));
    }
    return surface;
}
