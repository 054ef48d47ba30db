// The light from all around, and the two tables of the split sum.

var<uniform> daylight: Daylight;
var panorama: texture_2d<f32>;
var blurred_panoramas: texture_2d_array<f32>;
// By the cosine of the view and the roughness: what a lobe reflects of even light is F0·x + y.
var lobes: texture_2d<f32>;
var around: sampler;

const LOBE_SAMPLES = 256u;

fn on_panorama(direction: vec3f) -> vec2f {
    let longitude = select(0.0, atan2(direction.x, -direction.z), any(direction.xz != vec2f(0.0)));
    return vec2f(0.5 + longitude / (2.0 * PI) + daylight.turns, acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn sky_light(direction: vec3f) -> vec3f {
    return textureSampleLevel(panorama, around, on_panorama(direction), 0.0).rgb;
}

fn blurred_sky_light(direction: vec3f, roughness: f32) -> vec3f {
    let blur = min(roughness * f32(BLURS), f32(BLURS) - 1e-3);
    let at = on_panorama(direction);
    let sharper = select(textureSampleLevel(blurred_panoramas, around, at, max(i32(blur) - 1, 0), 0.0).rgb, sky_light(direction), blur < 1.0);
    return mix(sharper, textureSampleLevel(blurred_panoramas, around, at, i32(blur), 0.0).rgb, fract(blur));
}

// What a white, matt surface gives back of it.
fn diffuse_sky_light(n: vec3f) -> vec3f {
    let h = daylight.harmonics;
    let first = h[0] + h[1] * n.x + h[2] * n.y + h[3] * n.z;
    let second = h[4] * (n.x * n.y) + h[5] * (n.y * n.z) + h[6] * (n.x * n.z) + h[7] * (3.0 * n.y * n.y - 1.0) + h[8] * (n.x * n.x - n.z * n.z);
    return max(first + second, vec3f(0.0));
}

// GGX, for α² and the cosine of the half vector.
fn facet_density(width: f32, cosine: f32) -> f32 {
    let spread = cosine * cosine * (width - 1.0) + 1.0;
    return width / (PI * spread * spread);
}

// Smith's height-correlated masking, over 4·cos·cos.
fn facet_visibility(width: f32, to_eye: f32, to_light: f32) -> f32 {
    return 0.5 / (to_light * sqrt(mix(to_eye * to_eye, 1.0, width)) + to_eye * sqrt(mix(to_light * to_light, 1.0, width)));
}

// A half vector about z, drawn from GGX by Hammersley's points.
fn facet_sample(index: u32, width: f32) -> vec3f {
    let share = (f32(index) + 0.5) / f32(LOBE_SAMPLES);
    let squared = (1.0 - share) / (1.0 + (width - 1.0) * share);
    return vec3f(on_circle(f32(reverseBits(index)) / 4294967296.0) * sqrt(max(1.0 - squared, 0.0)), sqrt(squared));
}

@fragment
fn blur_panorama(pixel: Pixel) -> @location(0) vec4f {
    let level = on_circle(pixel.share.x - 0.5 - daylight.turns);
    let normal = vec3f(level.y, 0.0, -level.x) * sin(PI * pixel.share.y) + vec3f(0.0, cos(PI * pixel.share.y), 0.0);
    let across = vec3f(level.x, 0.0, level.y);
    let axes = mat3x3f(across, cross(normal, across), normal);
    let width = pow(arguments.x, 4.0);
    let size = vec2f(textureDimensions(panorama));
    var sum = vec4f(0.0);
    for (var index = 0u; index < LOBE_SAMPLES; index++) {
        let facet = facet_sample(index, width);
        let light = 2.0 * facet.z * facet - vec3f(0.0, 0.0, 1.0);
        // Each sample reads the level whose texels cover its share of the lobe (Křivánek and Colbert 2008).
        let texels = size.x * size.y / (PI * f32(LOBE_SAMPLES) * facet_density(width, facet.z));
        sum += vec4f(textureSampleLevel(panorama, around, on_panorama(axes * light), 0.5 * log2(texels)).rgb, 1.0) * max(light.z, 0.0);
    }
    return sum / sum.w;
}

@fragment
fn integrate_lobe(pixel: Pixel) -> @location(0) vec4f {
    let eye = vec3f(sqrt(1.0 - pixel.share.x * pixel.share.x), 0.0, pixel.share.x);
    let width = pow(pixel.share.y, 4.0);
    var sum = vec2f(0.0);
    for (var index = 0u; index < LOBE_SAMPLES; index++) {
        let facet = facet_sample(index, width);
        let light = reflect(-eye, facet);
        if light.z > 0.0 {
            let grazing = pow(saturate(1.0 - dot(eye, facet)), 5.0);
            sum += vec2f(1.0 - grazing, grazing) * (4.0 * facet_visibility(width, eye.z, light.z) * light.z * dot(eye, facet) / facet.z);
        }
    }
    return vec4f(sum / max(f32(LOBE_SAMPLES), sum.x + sum.y), 0.0, 1.0);
}
