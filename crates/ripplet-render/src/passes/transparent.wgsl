// A clear surface reflects in full, and only its body is thinned by its opacity.

// Under this opacity its gloss fades too.
const LEAST_GLOSSY = 0.06;

@fragment
fn blend_mesh(point: MeshPoint) -> @location(0) vec4f {
    let surface = mesh_surface(point);
    let flat = flat_normal(point.position, mat2x3f(dpdx(point.position), dpdy(point.position)));
    let depth = depth_of(point.position);
    // A face that lies on a solid is left out, or it would flicker.
    if (dot(point.normal, flat) < 0.0) != (point.is_far_side != 0u) || depth > solid_depth(vec2i(point.clip.xy)) - 2e-3 * optics.reach {
        discard;
    }
    let to_eye = -unit(point.position);
    let light = reflected(surface, point.position, to_eye, noise_at(point.clip.xy));
    let lobe = textureSampleLevel(lobes, bilinear, vec2f(dot(surface.normal, to_eye), surface.roughness), 0.0).xy;
    // A hole in a texture has no gloss either.
    let presence = saturate(surface.opacity / max(coats[point.coat].opacity, LEAST_GLOSSY));
    let cover = mix(presence * (0.04 * lobe.x + lobe.y), 1.0, surface.opacity);
    let shine = light.specular * mix(presence, surface.opacity, surface.metallic);
    let own = min((light.diffuse + surface.glow) * surface.opacity + shine, vec3f(BRIGHTEST));
    return vec4f(mix(fog_light() * cover, own, clearness(point.position)), cover) * seen_through_liquid(point.clip.xy, depth);
}
