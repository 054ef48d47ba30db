// The G-buffer: what is seen at each sample, before it is lit.

// With how metallic it is.
var albedos: texture_2d<f32>;
// With the roughness, which is negative if the surface is thin.
var normals: texture_2d<f32>;
// With the occlusion.
var glows: texture_2d<f32>;
var depths: texture_depth_2d;

struct Stored {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) glow: vec4f,
}

// For what is found by a ray, and not at the depth of its triangle.
struct StoredAt {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) glow: vec4f,
    @builtin(frag_depth) depth: f32,
}

fn store(surface: Surface) -> Stored {
    let roughness = max(surface.roughness, 1e-3) * select(1.0, -1.0, surface.is_thin);
    return Stored(vec4f(surface.albedo, surface.metallic), vec4f(surface.normal, roughness), vec4f(surface.glow, surface.occlusion));
}

fn store_at(surface: Surface, point: vec3f) -> StoredAt {
    let stored = store(surface);
    return StoredAt(stored.albedo, stored.normal, stored.glow, min(camera().scale.z / depth_of(point), 1.0));
}

fn stored_surface(pixel: vec2i) -> Surface {
    let albedo = textureLoad(albedos, pixel, 0);
    let normal = textureLoad(normals, pixel, 0);
    let glow = textureLoad(glows, pixel, 0);
    return Surface(albedo.rgb, 1.0, unit(normal.xyz), abs(normal.w), glow.rgb, albedo.a, glow.a, normal.w < 0.0);
}

// Along the camera's axis. It is HUGE where there is only sky.
fn solid_depth(pixel: vec2i) -> f32 {
    let stored = textureLoad(depths, clamp(pixel, vec2i(0), vec2i(optics.size) - 1), 0);
    return select(HUGE, camera().scale.z / stored, stored > 0.0);
}

@fragment
fn store_mesh(point: MeshPoint) -> Stored {
    let surface = mesh_surface(point);
    if surface.opacity < coats[point.coat].cutoff {
        discard;
    }
    return store(surface);
}
