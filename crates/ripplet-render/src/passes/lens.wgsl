// Between places in the world, which are relative to the eye, and places in a picture.

var<uniform> optics: Optics;

// A job that draws geometry is given its lens first.
fn own_lens() -> Lens {
    return optics.lenses[u32(arguments.x)];
}

fn camera() -> Lens {
    return optics.lenses[CAMERA];
}

fn axes_of(lens: Lens) -> mat3x3f {
    return mat3x3f(lens.axes[0], lens.axes[1], lens.axes[2]);
}

fn to_clip(lens: Lens, point: vec3f) -> vec4f {
    let local = point * axes_of(lens) - lens.origin;
    let scaled = local * lens.scale;
    return select(vec4f(scaled.xy, lens.scale.z, local.z), vec4f(scaled.xy, 1.0 - scaled.z, 1.0), lens.is_parallel != 0u);
}

// From 0 to 1, across and down.
fn share_of(clip: vec4f) -> vec2f {
    return clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5;
}

// Along a lens's axes. In perspective it is at a depth of one.
fn local_at(lens: Lens, share: vec2f) -> vec3f {
    return vec3f((share - 0.5) * vec2f(2.0, -2.0) / lens.scale.xy, f32(lens.is_parallel == 0u)) + lens.origin;
}

// Through a place among the samples, to a depth of one.
fn ray_at(pixel: vec2f) -> vec3f {
    return axes_of(camera()) * local_at(camera(), pixel / vec2f(optics.size));
}

fn depth_of(point: vec3f) -> f32 {
    return dot(point, camera().axes[2]);
}
