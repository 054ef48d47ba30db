fn ramp_color(share: f32) -> vec3f {
    var ramp = RAMP;
    let place = clamp(share, 0.0, 0.9999) * f32(STEPS);
    return mix(ramp[u32(place)], ramp[u32(place) + 1u], fract(place));
}

// At the top left, with a margin that is given in pixels.
@vertex
fn place_legend(@builtin(vertex_index) index: u32) -> Pixel {
    let share = quad_corner(index) * 0.5 + 0.5;
    let place = (arguments.x + share * vec2f(textureDimensions(source))) * optics.samples / vec2f(optics.size);
    return Pixel(vec4f((place - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0), share);
}

@fragment
fn blend_legend(pixel: Pixel) -> @location(0) vec4f {
    return textureLoad(source, vec2i(pixel.at.xy - arguments.x), 0);
}
