var grade: texture_3d<f32>;

// It puts a grey of 18% a little above the middle of sRGB, as a camera does.
const FILM_SPEED = 2.2;

// Hill's fit of the ACES rendering and output transforms, between sRGB's primaries.
fn aces(light: vec3f) -> vec3f {
    let wide = light * mat3x3f(0.59719, 0.35458, 0.04823, 0.07600, 0.90834, 0.01566, 0.02840, 0.13383, 0.83777);
    let toned = (wide * (wide + 0.0245786) - 0.000090537) / (wide * (0.983729 * wide + 0.4329510) + 0.238081);
    return saturate(toned * mat3x3f(1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602));
}

// Each sample is toned before the mean is taken, or a bright one would make a hard edge.
@fragment
fn develop(pixel: Pixel) -> @location(0) vec4f {
    let samples = i32(optics.samples);
    let spread = textureSampleLevel(bloom, bilinear, pixel.share, 0.0).rgb;
    var sum = vec3f(0.0);
    for (var index = 0; index < samples * samples; index++) {
        let light = textureLoad(source, vec2i(pixel.at.xy) * samples + vec2i(index % samples, index / samples), 0).rgb;
        sum += aces(max(mix(light, spread, arguments.x), vec3f(0.0)) * FILM_SPEED);
    }
    let size = vec3f(textureDimensions(grade));
    let color = encode_srgb(sum / f32(samples * samples));
    let graded = textureSampleLevel(grade, bilinear, (color * (size - 1.0) + 0.5) / size, 0.0).rgb;
    // The noise hides the steps of 8 bits.
    return vec4f(graded + (noise_at(pixel.at.xy) - 0.5) / 256.0, 1.0);
}

@fragment
fn present(pixel: Pixel) -> @location(0) vec4f {
    let color = textureSampleLevel(source, bilinear, pixel.share, 0.0).rgb;
    return vec4f(select(color, decode_srgb(color), arguments.x > 0.0), 1.0);
}
