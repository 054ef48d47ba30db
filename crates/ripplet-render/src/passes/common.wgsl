// What all passes share.

const PI = 3.14159265;
const HUGE = 1e30;
// Light stays within 16-bit floats.
const BRIGHTEST = 3e4;

// Those of the job.
var<uniform> arguments: vec4f;
var bilinear: sampler;
// The texture that a job reads in place of this name.
var source: texture_2d<f32>;

struct Pixel {
    @builtin(position) at: vec4f,
    // From 0 to 1, across and down.
    @location(0) share: vec2f,
}

fn screen_corner(index: u32) -> Pixel {
    let share = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Pixel(vec4f(share * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), share);
}

@vertex
fn cover_screen(@builtin(vertex_index) index: u32) -> Pixel {
    return screen_corner(index);
}

// The corners of two triangles, from -1 to 1.
fn quad_corner(index: u32) -> vec2f {
    return vec2f((vec2u(0x32u, 0x2cu) >> vec2u(index)) & vec2u(1u)) * 2.0 - 1.0;
}

fn thread_of(id: vec3u) -> u32 {
    return id.y * WIDEST * GROUP + id.x;
}

fn square(vector: vec3f) -> f32 {
    return dot(vector, vector);
}

fn unit(vector: vec3f) -> vec3f {
    let largest = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return select(vec3f(0.0), normalize(vector / largest), largest > 1e-30);
}

fn rotate(turn: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

fn unrotate(turn: vec4f, vector: vec3f) -> vec3f {
    return rotate(vec4f(-turn.xyz, turn.w), vector);
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Jimenez's interleaved gradient noise (2014).
fn noise_at(pixel: vec2f) -> f32 {
    return fract(52.9829189 * fract(dot(floor(pixel), vec2f(0.06711056, 0.00583715))));
}

fn on_circle(turns: f32) -> vec2f {
    return vec2f(cos(2.0 * PI * turns), sin(2.0 * PI * turns));
}

fn encode_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3f(0.0031308));
}

fn decode_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}
