// The walls that particles are mirrored in.

const MIRRORS = MOST_MIRRORS;

struct Mirror {
    // Towards the particle, which is so many cells away. The distance is HUGE in one that is not in use.
    normal: vec3f,
    distance: f32,
    // On its triangle, or for a body the particle's arm.
    weights: vec3f,
    triangle: u32,
    wall: u32,
}

var<storage, read_write> mirror_starts: array<u32>;
var<storage, read_write> mirrors: array<Mirror>;
// The nearest point that faces the particle from each direction, and after those the nearest of all.
var<private> candidates: array<Mirror, 9>;
var<private> candidate_count: u32;

fn count_mirrored(index: Item) {
    var search: TreeSearch;
    var wall = NONE;
    if materials[particle_tags[index].z].surface_tension > 0.0 {
        wall = next_wall(&search, particles[index].xyz, MIRROR_DEPTH * tension_cell(), 0u);
    }
    mirror_starts[index] = u32(wall != NONE);
}

fn consider_mirror(mirror: Mirror, is_facing: bool) {
    if !(mirror.distance > 0.0 && mirror.distance < MIRROR_DEPTH) {
        return;
    }
    if mirror.distance < candidates[8].distance {
        candidates[8] = mirror;
    }
    var like = 0u;
    while like < candidate_count && dot(candidates[like].normal, mirror.normal) <= DISTINCT {
        like++;
    }
    if is_facing && like < 8u && (like == candidate_count || mirror.distance < candidates[like].distance) {
        candidates[like] = mirror;
        candidate_count = max(candidate_count, like + 1u);
    }
}

fn consider_item(item: u32, point: vec3f) {
    let wall = wall_of(item);
    let pose = walls[wall].pose;
    let local = to_local(pose, point);
    let arm = point - walls[wall].center;
    if is_analytic(wall) {
        let surface = closed_form(shapes[walls[wall].shape], local);
        consider_mirror(Mirror(rotate(pose.rotation, surface.normal), surface.distance / tension_cell(), arm, 0u, wall), true);
        return;
    }
    var nodes = vec2u(0u);
    var triangle = item - census.bodies;
    if !is_soft_wall(wall) {
        nodes = shapes[walls[wall].shape].coarse;
        triangle = next_leaf(&nodes, around(local, MIRROR_DEPTH * tension_cell()));
    }
    for (; triangle != NONE; triangle = next_leaf(&nodes, around(local, MIRROR_DEPTH * tension_cell()))) {
        var corners: mat3x3f;
        if is_soft_wall(wall) { corners = soft_corners(triangle); } else { corners = corners_of(triangle); }
        corners = seen_from(corners, local) * (1.0 / tension_cell());
        let weights = closest_on_triangle(corners);
        let face = unit(area_vector(corners));
        let away = -select(corners * weights, face * dot(face, corners[0]), least(weights) > 0.0);
        let mirror = Mirror(rotate(pose.rotation, unit(away)), only(length(away), any(face != ZERO)), select(arm, weights, is_soft_wall(wall)), triangle, wall);
        consider_mirror(mirror, abs(dot(unit(away), face)) > FACING);
    }
}

// One at a face, two in a crease or a gap, and more in a corner or a tube: the nearest first, each facing another way.
fn find_mirrors(index: Item, room: u32, feet_each: u32) {
    if mirror_starts[index] == mirror_starts[index + 1u] || mirror_starts[index] >= room {
        return;
    }
    for (var slot = 0u; slot < 9u; slot++) {
        candidates[slot].distance = HUGE;
    }
    var search: TreeSearch;
    begin_search(&search, around(particles[index].xyz, MIRROR_DEPTH * tension_cell()));
    for (var item = next_found(&search); item != NONE; item = next_found(&search)) {
        consider_item(item, particles[index].xyz);
    }
    for (var place = mirror_starts[index] * MIRRORS; place < mirror_starts[index + 1u] * MIRRORS; place++) {
        var nearest = 8u;
        for (var slot = 0u; slot < 8u; slot++) {
            nearest = select(nearest, slot, candidates[slot].distance < candidates[nearest].distance);
        }
        let mirror = candidates[nearest];
        mirrors[place] = mirror;
        for (var slot = 0u; slot < 9u; slot++) {
            candidates[slot].distance = select(candidates[slot].distance, HUGE, dot(candidates[slot].normal, mirror.normal) > DISTINCT);
        }
        for (var foot = 0u; foot < feet_each; foot++) {
            var node = select(NONE, census.vertices + mirror.wall, foot == 0u);
            if is_soft_wall(mirror.wall) {
                node = soft_triangles[mirror.triangle][foot];
            }
            enlist(place * feet_each + foot, select(NONE, node, mirror.distance < HUGE), vec2f(0.0));
        }
    }
}

// `load` is an impulse with its torque about the particle.
fn push_mirror(place: u32, feet_each: u32, load: Six) {
    let mirror = mirrors[place];
    for (var foot = 0u; foot < feet_each; foot++) {
        shares[place * feet_each + foot] = share_of(load[0] * mirror.weights[foot], ZERO);
    }
    if !is_soft_wall(mirror.wall) {
        shares[place * feet_each] = share_of(load[0], mirror.weights) + Share(vec4f(0.0), vec4f(load[1], 0.0));
    }
}
