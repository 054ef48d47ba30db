// From bodies to their patches, which are measured anew in every step.

var<storage, read_write> patches: array<DevicePatch>;
var<storage, read_write> old_patches: array<DevicePatch>;
// A count, and then so many pairs in order.
var<storage, read_write> listed_pairs: array<vec2u>;

fn is_before(a: vec2u, b: vec2u) -> bool {
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

fn is_listed(pair: vec2u) -> bool {
    var range = vec2u(1u, listed_pairs[0].x + 1u);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), is_before(listed_pairs[middle], pair));
    }
    return range.x <= listed_pairs[0].x && all(listed_pairs[range.x] == pair);
}

fn contact_margin(body: u32) -> f32 {
    return min(MARGIN_SHARE * body_traits[body].radius, WIDEST_MARGIN);
}

fn sweep_speed(body: u32) -> f32 {
    return length(body_states[body].angular_velocity) * body_traits[body].sweep_radius;
}

fn shape_pose(body: u32, center: vec3f) -> Pose {
    return Pose(center - rotate(body_states[body].rotation, body_traits[body].local_center), body_states[body].rotation);
}

// Where each can be during the step.
fn bound_bodies(index: Item) {
    let is_dynamic = body_traits[index].inverse_mass > 0.0;
    var bounds = NOWHERE;
    if body_traits[index].shape != NONE {
        bounds = swept(shape_bounds(body_traits[index].shape, shape_pose(index, body_states[index].center)), body_states[index].velocity * census.dt);
        bounds = swept(bounds, census.gravity * only(census.dt * census.dt, is_dynamic));
        bounds = expanded(bounds, contact_margin(index) + min(sweep_speed(index) * census.dt, body_traits[index].radius));
    }
    boxes[index] = bounds;
    box_is_dynamic[index] = u32(is_dynamic);
    atomicStore(&parents[index], index);
}

// A direction of its own for each body. Shapes at exactly one place would all part along one line.
fn scatter(body: u32) -> vec3f {
    return vec3f((body * vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u)) >> vec3u(8u)) / 16777216.0;
}

// About the first centre of mass.
fn pose_pairs(index: Item) {
    let ends = pairs[index];
    let a = &body_traits[ends.x];
    let b = &body_traits[ends.y];
    var offset = offset_between(ends);
    let thickness = min((*a).thickness, (*b).thickness);
    if square(offset) < 1e-10 * thickness * thickness {
        offset += (scatter(ends.y) - scatter(ends.x)) * (1e-3 * thickness);
    }
    let closing = distance(body_states[ends.x].velocity, body_states[ends.y].velocity) + sweep_speed(ends.x) + sweep_speed(ends.y);
    let margin = (closing + length(census.gravity) * census.dt) * census.dt + min(contact_margin(ends.x), contact_margin(ends.y));
    let collides = ((*a).groups & (*b).mask) != 0u && ((*b).groups & (*a).mask) != 0u && !is_listed(vec2u(min(ends.x, ends.y), max(ends.x, ends.y)));
    shape_pairs[index] = ShapePair(array(shape_pose(ends.x, ZERO), shape_pose(ends.y, offset)), vec2u((*a).shape, (*b).shape), select(-1.0, margin, collides));
}

// The last step's patch of this pair that faces most nearly the same way, or NONE.
fn old_patch_of(ends: vec2u, normal: vec3f, count: u32) -> u32 {
    var range = vec2u(0u, count);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), is_before(old_patches[middle].bodies, ends));
    }
    var best = NONE;
    var likeness = 0.95;
    for (var place = range.x; place < count && all(old_patches[place].bodies == ends); place++) {
        if dot(old_patches[place].normal, normal) > likeness {
            best = place;
            likeness = dot(old_patches[place].normal, normal);
        }
    }
    return best;
}

// An old patch has one heir: the one of the pair's new manifolds that is most like it.
fn is_heir(index: u32, place: u32, old: u32) -> bool {
    let pair = meetings[index].x;
    let likeness = dot(old_patches[old].normal, manifolds[index].normal);
    var is_best = true;
    for (var other = manifold_starts[pair]; other < manifold_starts[pair + 1u]; other++) {
        is_best &= other == place || dot(old_patches[old].normal, manifolds[index + other - place].normal) <= likeness;
    }
    return is_best;
}

fn make_patches(index: Item, probes: vec2u, room: u32, old_count: u32) {
    let place = place_of_manifold(index, probes);
    if place >= room {
        return;
    }
    let ends = pairs[meetings[index].x];
    let offset = offset_between(ends);
    var made: DevicePatch;
    made.bodies = ends;
    made.points = manifolds[index].count;
    made.normal = manifolds[index].normal;
    for (var point = 0u; point < 4u; point++) {
        let own = manifolds[index].points[point];
        made.anchors[point][0] = select(vec4f(ZERO, UNUSED_SEPARATION), vec4f(unrotate(body_states[ends.x].rotation, own.xyz), own.w), point < made.points);
        made.anchors[point][1] = select(vec4f(0.0), vec4f(unrotate(body_states[ends.y].rotation, own.xyz - offset), 0.0), point < made.points);
    }
    let old = old_patch_of(ends, made.normal, old_count);
    if old != NONE && is_heir(index, place, old) {
        made.friction = old_patches[old].friction;
        made.rolling = old_patches[old].rolling;
        made.load = old_patches[old].load;
        // Each old force goes to the nearest point.
        for (var point = 0u; point < old_patches[old].points; point++) {
            let before = old_patches[old].anchors[point][0].xyz;
            var heir = 0u;
            for (var other = 1u; other < made.points; other++) {
                heir = select(heir, other, square(made.anchors[other][0].xyz - before) < square(made.anchors[heir][0].xyz - before));
            }
            made.anchors[heir][1].w += max(old_patches[old].anchors[point][1].w, 0.0);
        }
    }
    patches[place] = made;
}

fn strain_contacts(index: Item) {
    let ends = patches[index].bodies;
    let thickness = min(body_traits[ends.x].thickness, select(HUGE, body_traits[ends.y].thickness, movers[ends.y].inverse_mass > 0.0));
    add_strain(ends, patches[index].load * GIVE_PER_ACCELERATION / (SINK_TOLERANCE * thickness), false);
}
