// All weights add up to one, so no light is made.

var bloom: texture_2d<f32>;

// The share of each level that comes from the coarser ones.
const SPREAD = 0.7;

fn blurred(picture: texture_2d<f32>, share: vec2f, texels: f32) -> vec4f {
    let step = texels / vec2f(textureDimensions(picture));
    var sum = vec4f(0.0);
    for (var corner = 1u; corner < 5u; corner++) {
        sum += textureSampleLevel(picture, bilinear, share + (vec2f(vec2u(corner, corner >> 1u) & vec2u(1u)) * 2.0 - 1.0) * step, 0.0);
    }
    return 0.25 * sum;
}

@fragment
fn halve(pixel: Pixel) -> @location(0) vec4f {
    return blurred(source, pixel.share, 0.75);
}

@fragment
fn spread(pixel: Pixel) -> @location(0) vec4f {
    return mix(textureSampleLevel(source, bilinear, pixel.share, 0.0), blurred(bloom, pixel.share, 0.6), SPREAD);
}
