// Clustered lights (Olsson, Billeter and Assarsson 2012).

// The first says how many words each cluster has. With no lamps it is zeros.
var<storage> lamps: array<Lamp>;
var<storage> clusters: array<u32>;
var<storage, read_write> clusters_out: array<u32>;

// Slices deepen by half an octave, up to eight times the far side of the action. The first and the last have no end.
fn deepest_slice() -> f32 {
    return 8.0 * (length(optics.center) + optics.reach);
}

fn slice_start(slice: u32) -> f32 {
    return select(deepest_slice() * exp2(0.5 * (f32(slice) - f32(SLICES))), select(0.0, 1e15, slice > 0u), slice % SLICES == 0u);
}

// Where its words start.
fn cluster_at(point: vec3f) -> u32 {
    let slice = f32(SLICES) + 2.0 * log2(max(depth_of(point) / deepest_slice(), 1e-9));
    let counts = vec3f(vec3u(ACROSS, DOWN, SLICES));
    let cell = vec3u(clamp(vec3f(share_of(to_clip(camera(), point)) * counts.xy, slice), vec3f(0.0), counts - 1.0));
    return ((cell.z * DOWN + cell.y) * ACROSS + cell.x) * lamps[0].words;
}

@compute @workgroup_size(GROUP)
fn fill_clusters(@builtin(global_invocation_id) id: vec3u) {
    let cluster = thread_of(id) / lamps[0].words;
    let cell = vec3u(cluster % ACROSS, cluster / ACROSS % DOWN, cluster / (ACROSS * DOWN));
    if cell.z >= SLICES {
        return;
    }
    let counts = vec2f(vec2u(ACROSS, DOWN));
    let rays = mat2x3f(local_at(camera(), vec2f(cell.xy) / counts), local_at(camera(), vec2f(cell.xy + 1u) / counts));
    let near = rays * slice_start(cell.z);
    let far = rays * slice_start(cell.z + 1u);
    let low = min(min(near[0], near[1]), min(far[0], far[1]));
    let high = max(max(near[0], near[1]), max(far[0], far[1]));
    let first = thread_of(id) % lamps[0].words * 32u;
    var bits = 0u;
    for (var lamp = first; lamp < min(first + 32u, u32(arguments.x)); lamp++) {
        let local = lamps[lamp].position * axes_of(camera());
        bits |= u32(length(local - clamp(local, low, high)) < lamps[lamp].range) << (lamp - first);
    }
    clusters_out[thread_of(id)] = bits;
}

// On a surface that faces it. It goes smoothly to zero at its range.
fn lamplight(lamp: Lamp, offset: vec3f) -> vec3f {
    let squared = max(square(offset), 1e-6 * optics.reach * optics.reach);
    let share = squared / max(lamp.range * lamp.range, 1e-30);
    let window = saturate(1.0 - share * share);
    return lamp.intensity * (window * window / squared);
}
