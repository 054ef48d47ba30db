// Percentage-closer soft shadows (Fernando 2005): a penumbra is as wide as the sun looks, at the distance of what casts it.

var shadow_maps: texture_depth_2d_array;
var nearer: sampler_comparison;

const SHADOW_TAPS = 16u;

// What is partly clear stops that share of the texels.
@fragment
fn cast_mesh_shadow(point: MeshPoint) {
    let coat = coats[point.coat];
    let opacity = coat.opacity * point.color.a * look_up_all(mapping_of(point.at), coat.density, coat.has_maps != 0u)[0].a;
    if opacity < select(coat.cutoff, noise_at(point.clip.xy), coat.is_blended != 0u) {
        discard;
    }
}

// Successive taps are the golden angle apart.
fn next_tap(direction: vec2f) -> vec2f {
    return mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * direction;
}

fn cascade_at(point: vec3f) -> u32 {
    for (var cascade = 0u; cascade < CASCADES; cascade++) {
        let lens = optics.lenses[1u + cascade];
        if all(abs(to_clip(lens, point).xy) < 1.0 - lens.scale.xy * (SOFTEST * optics.reach)) {
            return cascade;
        }
    }
    return CASCADES;
}

// The share of the sun that a point sees. The normal is on the sun's side.
fn sun_share(point: vec3f, normal: vec3f, noise: f32) -> f32 {
    let cascade = cascade_at(point);
    if cascade == CASCADES || all(daylight.sunlight == vec3f(0.0)) {
        return 1.0;
    }
    let lens = optics.lenses[1u + cascade];
    let side = f32(textureDimensions(shadow_maps).x);
    let texel = 2.0 / (lens.scale.x * side);
    let clip = to_clip(lens, point + normal * (1.5 * texel));
    let per_metre = lens.scale.xy * vec2f(0.5, -0.5);
    // Each tap is held against the receiver's own plane, and a cone above it that allows for its curve.
    let facing = normal * axes_of(lens);
    let slope = vec3f(facing.xy / min(facing.z, -0.25), 0.3) * lens.scale.z;

    let widest = clamp((1.0 - clip.z) / lens.scale.z * daylight.sun_radius, texel, max(SOFTEST * optics.reach, texel));
    var direction = on_circle(noise);
    var blockers = vec2f(0.0);
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        let offset = vec3f(direction, 1.0) * (widest * f32(tap) / f32(SHADOW_TAPS - 1u));
        let stored = textureLoad(shadow_maps, vec2i((share_of(clip) + offset.xy * per_metre) * side), cascade, 0);
        blockers += vec2f(stored - clip.z, 1.0) * f32(stored > max(clip.z + dot(slope, offset), 0.0));
        direction = next_tap(direction);
    }
    if blockers.y == 0.0 {
        return 1.0;
    }
    let radius = clamp(blockers.x / blockers.y / lens.scale.z * daylight.sun_radius, texel, widest);
    var lit = 0.0;
    for (var tap = 0u; tap < SHADOW_TAPS; tap++) {
        let offset = vec3f(direction, 1.0) * (radius * sqrt((f32(tap) + 0.5) / f32(SHADOW_TAPS)));
        lit += textureSampleCompareLevel(shadow_maps, nearer, share_of(clip) + offset.xy * per_metre, cascade, max(clip.z + dot(slope, offset), 0.0));
        direction = next_tap(direction);
    }
    return lit / f32(SHADOW_TAPS);
}
