// Vectors, rotations and symmetric matrices, as the Rust types have them. A rotation is a quaternion with its cosine in w.

const PI = 3.14159265;
const HUGE = 1e30;
const ZERO = vec3f(0.0);
const UNTURNED = vec4f(0.0, 0.0, 0.0, 1.0);

fn inverse_or_zero(value: f32) -> f32 {
    return select(0.0, 1.0 / max(value, 1e-37), value > 1e-37);
}

fn only(value: f32, counts: bool) -> f32 {
    return select(0.0, value, counts);
}

fn square(vector: vec3f) -> f32 {
    return dot(vector, vector);
}

fn largest(vector: vec3f) -> f32 {
    return max(vector.x, max(vector.y, vector.z));
}

fn least(vector: vec3f) -> f32 {
    return min(vector.x, min(vector.y, vector.z));
}

fn unit(vector: vec3f) -> vec3f {
    return vector * inverse_or_zero(length(vector));
}

fn clamp_length(vector: vec3f, limit: f32) -> vec3f {
    let size = length(vector);
    return vector * select(1.0, limit * inverse_or_zero(size), size > limit);
}

fn perpendicular(v: vec3f) -> vec3f {
    return unit(select(vec3f(0.0, v.z, -v.y), vec3f(v.y, -v.x, 0.0), abs(v.x) > 0.57));
}

// False for NaN. It compares bits, since a compiler may assume that there is none.
fn is_within(vector: vec3f, limit: f32) -> bool {
    return all((bitcast<vec3u>(vector) & vec3u(0x7fffffffu)) <= vec3u(bitcast<u32>(limit)));
}

// The same value, in a way that a compiler cannot see through. It would simplify (a + b) - a to b.
fn rounded(vector: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(vector) ^ vec3u(call.words[7].w));
}

// The angle of the point (x, y). A device's own may be wrong in the third digit.
fn angle(y: f32, x: f32) -> f32 {
    let t = min(abs(x), abs(y)) * inverse_or_zero(max(abs(x), abs(y)));
    var series = 0.0028662257;
    for (var term = 0u; term < 8u; term++) {
        series = series * t * t + ARCTANGENT[term];
    }
    let eighth = select(series * t, 0.5 * PI - series * t, abs(y) > abs(x));
    let upper = select(eighth, PI - eighth, x < 0.0);
    return select(upper, -upper, y < 0.0);
}

// Unsigned numbers in the order of the floats, so that atomics can find extremes. No float gives zero.
fn ordered(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    return bits ^ select(0x80000000u, NONE, bits >= 0x80000000u);
}

fn unordered(bits: vec3u) -> vec3f {
    let value = bitcast<vec3f>(bits ^ select(vec3u(NONE), vec3u(0x80000000u), bits >= vec3u(0x80000000u)));
    return select(value, vec3f(-HUGE), bits == vec3u(0u));
}

fn mix_bits(value: u32) -> u32 {
    let once = (value ^ (value >> 16u)) * 0x9e3779b1u;
    let twice = (once ^ (once >> 15u)) * 0x85ebca6bu;
    return twice ^ (twice >> 13u);
}

fn rotate(rotation: vec4f, vector: vec3f) -> vec3f {
    let twice = 2.0 * cross(rotation.xyz, vector);
    return vector + twice * rotation.w + cross(rotation.xyz, twice);
}

fn opposite(rotation: vec4f) -> vec4f {
    return vec4f(-rotation.xyz, rotation.w);
}

fn unrotate(rotation: vec4f, vector: vec3f) -> vec3f {
    return rotate(opposite(rotation), vector);
}

// Turns by b, then by a.
fn compose(a: vec4f, b: vec4f) -> vec4f {
    return vec4f(b.xyz * a.w + a.xyz * b.w + cross(a.xyz, b.xyz), a.w * b.w - dot(a.xyz, b.xyz));
}

fn turned(rotation: vec4f, turn: vec3f) -> vec4f {
    return normalize(compose(vec4f(turn * (square(turn) / 24.0 + 0.5), 1.0), rotation));
}

fn axes_of(rotation: vec4f) -> mat3x3f {
    return mat3x3f(rotate(rotation, vec3f(1, 0, 0)), rotate(rotation, vec3f(0, 1, 0)), rotate(rotation, vec3f(0, 0, 1)));
}

fn to_world(pose: Pose, point: vec3f) -> vec3f {
    return pose.position + rotate(pose.rotation, point);
}

fn to_local(pose: Pose, point: vec3f) -> vec3f {
    return unrotate(pose.rotation, point - pose.position);
}

fn relative_to(pose: Pose, frame: Pose) -> Pose {
    return Pose(to_local(frame, pose.position), compose(opposite(frame.rotation), pose.rotation));
}

fn diagonal_matrix(d: vec3f) -> mat3x3f {
    return mat3x3f(d.x, 0.0, 0.0, 0.0, d.y, 0.0, 0.0, 0.0, d.z);
}

fn diagonal_of(matrix: mat3x3f) -> vec3f {
    return vec3f(matrix[0].x, matrix[1].y, matrix[2].z);
}

fn trace(matrix: mat3x3f) -> f32 {
    return matrix[0].x + matrix[1].y + matrix[2].z;
}

fn outer(a: vec3f, b: vec3f) -> mat3x3f {
    return mat3x3f(a * b.x, a * b.y, a * b.z);
}

// The matrix of the cross product with `v`.
fn crossing(v: vec3f) -> mat3x3f {
    return mat3x3f(0.0, v.z, -v.y, -v.z, 0.0, v.x, v.y, -v.x, 0.0);
}

fn cofactors(matrix: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]), cross(matrix[0], matrix[1]));
}

fn contract(a: mat3x3f, b: mat3x3f) -> f32 {
    return dot(a[0], b[0]) + dot(a[1], b[1]) + dot(a[2], b[2]);
}

// Of a positive definite matrix, or zero for a singular one.
fn inverted(matrix: mat3x3f) -> mat3x3f {
    let scale = inverse_or_zero(largest(diagonal_of(matrix)));
    let minors = cofactors(matrix * scale);
    return minors * (inverse_or_zero(dot(matrix[0] * scale, minors[0])) * scale);
}

// Gershgorin's bound on the largest eigenvalue.
fn largest_row(matrix: mat3x3f) -> f32 {
    return largest(abs(matrix[0]) + abs(matrix[1]) + abs(matrix[2]));
}

fn full(matrix: Sym3) -> mat3x3f {
    let d = matrix.diagonal;
    let o = matrix.off_diagonal;
    return mat3x3f(d.x, o.z, o.y, o.z, d.y, o.x, o.y, o.x, d.z);
}

fn symmetric(matrix: mat3x3f) -> Sym3 {
    return Sym3(diagonal_of(matrix), vec3f(matrix[1].z, matrix[2].x, matrix[0].y));
}

fn rotated(matrix: mat3x3f, rotation: vec4f) -> mat3x3f {
    let axes = axes_of(rotation);
    return axes * matrix * transpose(axes);
}
