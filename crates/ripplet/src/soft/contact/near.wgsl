// Makes touches of the pairs that are near enough to meet in this substep.

// A pair that is not near has a distance of HUGE.
var<storage, read_write> nears: array<Closest>;
var<storage, read_write> near_starts: array<u32>;

// Whether either side is inside the solid that the other belongs to. It is let out, not shut in.
fn is_inside_other(pair: SoftPair, closest: Closest) -> bool {
    var sides = vec2f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        var outward: vec3f;
        if is_of_body(pair)[corner] {
            outward = rotate(walls[pair.body].pose.rotation, pair.outward);
        } else {
            outward = unit(vertex_areas[pair.points[corner]].xyz) * vertex_areas[pair.points[corner]].w;
        }
        sides[u32(closest.weights[corner] < 0.0)] += dot(outward, closest.normal) * closest.weights[corner];
    }
    return max(sides.x, sides.y) > INSIDE;
}

fn measure_solid(pair: SoftPair) -> Closest {
    let position = vertex_positions[pair.points.x];
    let wall = &walls[pair.body];
    let speed = length(vertex_velocities[pair.points.x].xyz - velocity_at(pair.body, position.xyz - (*wall).center));
    let surface = closest_point((*wall).shape, to_local((*wall).pose, position.xyz), 2.0 * pair.margins);
    // The solve may yet turn the vertex towards the body, and speed it up.
    let is_near = surface.distance < 2.0 * (speed * soft.h + position.w) + 0.05 * members[vertex_members[pair.points.x]].cell;
    return Closest(vec4f(1, 0, 0, 0), rotate((*wall).pose.rotation, surface.normal), select(HUGE, surface.distance, is_near));
}

fn measure_pairs(index: Item) {
    let pair = soft_pairs[index];
    var closest = Closest();
    if pair.kind == AT_SOLID {
        closest = measure_solid(pair);
    } else if pair.kind < AT_SOLID {
        let points = points_of(pair, soft.h);
        closest = closest_of(pair.kind, points.starts);
        let reach = pair.clearance + 1.5 * max(-dot(closest.normal, points.moves * closest.weights), 0.0) + pair.margins * SLACK;
        // Nearer than this, the normal is rounding noise.
        closest.distance = select(HUGE, closest.distance, closest.distance < reach && closest.distance > 1e-3 * pair.clearance);
    }
    nears[index] = closest;
}

fn is_of_rope(pair: SoftPair, corner: u32) -> bool {
    return !is_of_body(pair)[corner] && members[vertex_members[pair.points[corner]]].kind == ROPE_MEMBER;
}

// Whether it is closest at a rim, where another pair has the same point or a nearer one. Such a row would be a bump in a flat
// surface.
fn is_redundant(index: u32, pair: SoftPair, closest: Closest) -> bool {
    let is_unused = closest.weights == vec4f(0.0);
    if pair.kind == EDGE_EDGE {
        let is_at_end = (pair.points.xz != pair.points.yw) & (is_unused.xz | is_unused.yw);
        return any(is_at_end) && !is_of_rope(pair, 0u) && !is_of_rope(pair, 3u);
    }
    if !any(is_unused) || pair.of_body == 1u {
        // A ball's own edge pairs and its signed distance see to the rims.
        return any(is_unused) && pair.is_ball != 0u;
    }
    var is_covered = false;
    for (var other = soft_pair_starts[pair.points.x]; other < min(soft_pair_starts[pair.points.x + 1u], item_count); other++) {
        let is_nearer = nears[other].distance < closest.distance || (nears[other].distance == closest.distance && other < index);
        let theirs = soft_pairs[other].points.yzw;
        let has = vec3(any(theirs == pair.points.yyy), any(theirs == pair.points.zzz), any(theirs == pair.points.www));
        is_covered |= is_nearer && soft_pairs[other].kind == VERTEX_TRIANGLE && soft_pairs[other].body == pair.body && all(has | is_unused.yzw);
    }
    return is_covered;
}

fn pick_pairs(index: Item) {
    let pair = soft_pairs[index];
    let closest = nears[index];
    var is_touch = closest.distance < HUGE;
    if is_touch && pair.kind < AT_SOLID {
        is_touch = !is_redundant(index, pair, closest) && !is_inside_other(pair, closest);
    }
    near_starts[index] = u32(is_touch);
}

// A rim that is only going by would be a bump, if it were met where it is now. So it is met where it passes closest.
fn in_passing(pair: SoftPair, points: PairPoints, now: Closest) -> Closest {
    let passing = points.moves * now.weights;
    if now.distance <= pair.clearance || all(now.weights != vec4f(0.0)) || length(passing) < 0.1 * pair.clearance {
        return now;
    }
    let time = saturate(-now.distance * dot(now.normal, passing) / square(passing));
    let later = closest_of(pair.kind, points.starts + points.moves * time);
    if later.distance > 0.5 * pair.clearance && dot(later.normal, now.normal) > 0.0 {
        return Closest(later.weights, later.normal, max(dot(later.normal, points.starts * later.weights), pair.clearance));
    }
    return now;
}

fn friction_of(vertex: u32) -> f32 {
    return members[vertex_members[vertex]].friction;
}

fn contact_touch(pair: SoftPair, now: Closest) -> SoftTouch {
    var touch = touch_at(pair.points.x);
    var closest = now;
    var point = vertex_positions[select(pair.points.x, pair.points.w, pair.of_body == 1u)].xyz;
    if pair.kind != AT_SOLID {
        let points = points_of(pair, soft.h);
        closest = in_passing(pair, points, now);
        // The deformable's side comes first, with positive weights.
        let sense = select(1.0, -1.0, pair.of_body == 1u);
        let weights = select(closest.weights * sense, vec4f(0.0), is_of_body(pair));
        touch.vertices = select(pair.points, pair.points.yzwy, pair.of_body == 1u);
        touch.vertices = select(touch.vertices, touch.vertices.xxxx, is_of_body(pair) & vec4(pair.of_body != 1u));
        touch.weights = select(weights, weights.yzwx, pair.of_body == 1u);
        closest.normal *= sense;
        point = points.origin + points.starts * weights;
    }
    var friction = friction_of(touch.vertices.w);
    if pair.body != NONE {
        friction = walls[pair.body].friction;
        touch.body = pair.body;
        touch.arm = point - walls[pair.body].center;
    }
    return facing_touch(touch, closest.normal, closest.distance - pair.clearance, sqrt(friction * friction_of(touch.vertices.x)));
}

// `scale` turns the impulses of the last substep into this one's.
fn make_touches(index: Item, room: u32, slots: u32, scale: f32) {
    let place = near_starts[index];
    if place == near_starts[index + 1u] || place >= room {
        return;
    }
    let pair = soft_pairs[index];
    var touch: SoftTouch;
    if pair.kind == LEASHED {
        touch = leash_touch(pair.points.x);
    } else if pair.kind >= TIED {
        touch = tie_touch(ties[pair.points.y], pair.kind == CLAMPED);
    } else {
        touch = contact_touch(pair, nears[index]);
    }
    touch.name = pair.points;
    touch.kind = pair.kind;
    touch.impulse = remembered_impulse(touch, slots) * scale;
    enlist_soft_touch(place, touch);
}
