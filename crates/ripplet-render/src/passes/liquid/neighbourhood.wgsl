// Each particle's volume is spread by the kernel (1 - r²/R²)³, as for an exported surface: spray has a smaller R, and is
// weighted up so that a lone particle makes a ball of its own volume.

var<uniform> crowd: Crowd;
var<storage> particles: array<Particle>;
var<storage> styles: array<Style>;
var<storage> cell_starts: array<u32>;
var<storage> blobs: array<Blob>;
var<storage, read_write> blobs_out: array<Blob>;

// The share of liquid at its surface.
const LEVEL = 0.5;
// Over R³, it makes the kernel's integral one.
const NORMALISATION = 315.0 / (64.0 * PI);
// In spacings: R for a particle with no close neighbour, what counts as close, and the ball of one particle's volume.
const LONE_RADIUS = 1.25;
const CLOSE = 1.5;
const DROP_RADIUS = 0.62035;
// Added to the spread of the neighbours along every axis, so that no ellipsoid is flatter than about one to three.
const ROUNDNESS = 0.05;
const SMOOTHING = 0.8;

fn kernel(squared: f32, radius: f32) -> f32 {
    let falloff = max(1.0 - squared / (radius * radius), 0.0);
    return falloff * falloff * falloff;
}

// The share of the kernel on the near side of planes at these distances, in radii. Its profile along a line is (1 - x²)⁴.
fn share_within(distances: vec3f) -> vec3f {
    let x = clamp(distances, vec3f(-1.0), vec3f(1.0));
    let s = x * x;
    return 0.5 + 315.0 / 256.0 * x * (1.0 + s * (-4.0 / 3.0 + s * (1.2 + s * (-4.0 / 7.0 + s / 9.0))));
}

// The share of a kernel that is between each pair of the tank's walls.
fn rooms_at(point: vec3f, radius: f32) -> vec3f {
    let local = unrotate(crowd.tank.pose.rotation, point - crowd.tank.pose.position);
    return share_within((crowd.tank.half - local) / radius) + share_within((crowd.tank.half + local) / radius) - 1.0;
}

// The share that is inside it. Dividing by this keeps the liquid level up to the glass.
fn room_at(point: vec3f, radius: f32) -> f32 {
    let shares = rooms_at(point, radius);
    return max(shares.x * shares.y * shares.z, 0.02);
}

// Axes whose outer products add up to the matrix, by Cholesky's factor, for a volume of one.
fn root_of(m: mat3x3f) -> mat3x3f {
    let first = m[0] * inverseSqrt(m[0].x);
    let rest = m[1] - first * first.y;
    let second = rest * inverseSqrt(rest.y);
    let last = sqrt(m[2].z - first.z * first.z - second.z * second.z);
    return mat3x3f(first, second, vec3f(0.0, 0.0, last)) * pow(first.x * second.y * last, -1.0 / 3.0);
}

@compute @workgroup_size(GROUP)
fn measure_neighbours(@builtin(global_invocation_id) id: vec3u) {
    let index = thread_of(id);
    if index >= crowd.count {
        return;
    }
    let own = particles[index].position;
    let cells = crowd.cells.xyz;
    let home = vec3u((own - crowd.origin) / (RADIUS * crowd.spacing)) + cells - 1u;
    // The sums of the whole kernel, of the close one, and of that of a lone drop.
    var sums = vec3f(0.0);
    var mean = vec3f(0.0);
    var spread = mat3x3f();
    for (var near = 0u; near < 27u; near++) {
        let at = (home + vec3u(near % 3u, near / 3u % 3u, near / 9u)) % cells;
        let cell = (at.z * cells.y + at.y) * cells.x + at.x;
        for (var other = cell_starts[cell]; other < cell_starts[cell + 1u]; other++) {
            let offset = (particles[other].position - own) / crowd.spacing;
            let weight = kernel(square(offset), RADIUS);
            sums += vec3f(weight, kernel(square(offset), CLOSE), kernel(square(offset), LONE_RADIUS + DROP_RADIUS));
            mean += offset * weight;
            spread += mat3x3f(offset * offset.x, offset * offset.y, offset * offset.z) * weight;
        }
    }
    let company = saturate((sums.y - 1.0) / 0.3);
    let radius = mix(LONE_RADIUS, RADIUS, company);
    let room = room_at(own, RADIUS * crowd.spacing);
    let least = LEVEL / kernel(DROP_RADIUS * DROP_RADIUS, radius) * mix(1.0, room, company) / mix(sums.z, sums.x, company);

    mean /= sums.x;
    spread = spread * (1.0 / sums.x) - mat3x3f(mean * mean.x, mean * mean.y, mean * mean.z);
    var axes = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    if styles[particles[index].style].is_stretched != 0u {
        axes = root_of(spread + axes * ROUNDNESS) * DROP_RADIUS;
    } else {
        axes *= 0.5;
    }
    axes *= crowd.spacing;
    let fullness = sums.x * NORMALISATION / (RADIUS * RADIUS * RADIUS * room);
    // Moving towards the neighbours evens out the surface (Yu and Turk 2013). Moving off the glass would leave a gap.
    let turn = crowd.tank.pose.rotation;
    let free = smoothstep(vec3f(0.9), vec3f(1.0), rooms_at(own, RADIUS * crowd.spacing));
    let shift = rotate(turn, unrotate(turn, mean) * free) * (SMOOTHING * crowd.spacing * smoothstep(0.3, 0.6, fullness));
    blobs_out[index] = Blob(array(axes[0], axes[1], axes[2]), shift, radius, max(NORMALISATION / (radius * radius * radius), least), fullness);
}
