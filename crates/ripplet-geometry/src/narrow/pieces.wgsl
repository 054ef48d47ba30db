// The narrow phase. Each pair of shapes gives a probe for each node of the simpler one, each probe finds the pieces of the other
// that it is near, and each such pair of pieces gives one manifold. So no thread has more than one convex pair to solve.

var<storage, read_write> shape_pairs: array<ShapePair>;
var<storage, read_write> probe_starts: array<u32>;
var<storage, read_write> meeting_starts: array<u32>;
// The pair, and the leaf of each shape.
var<storage, read_write> meetings: array<vec4u>;
var<storage, read_write> manifolds: array<PairManifold>;
// Where each pair's grouped manifolds go in a list of all.
var<storage, read_write> manifold_starts: array<u32>;

fn node_count(shape: u32) -> u32 {
    return shapes[shape].pieces.y - shapes[shape].pieces.x;
}

fn pose_of(pair: ShapePair, end: u32) -> Pose {
    return Pose(select(pair.poses[0].position, pair.poses[1].position, end == 1u), select(pair.poses[0].rotation, pair.poses[1].rotation, end == 1u));
}

// A negative margin leaves the pair out. Against a plane the other shape probes, since the plane's box would find all of it.
fn count_probes(index: Item) {
    let pair = shape_pairs[index];
    probe_starts[index] = select(0u, node_count(pair.shapes[probing_end(pair)]), pair.margin >= 0.0);
}

fn probing_end(pair: ShapePair) -> u32 {
    let planes = vec2(shapes[pair.shapes.x].kind, shapes[pair.shapes.y].kind) == vec2u(PLANE_SHAPE);
    return u32(planes.x || (!planes.y && node_count(pair.shapes.y) < node_count(pair.shapes.x)));
}

fn find_meetings(probe: Item, pair_count: vec2u, room: u32) {
    if room > 0u && meeting_starts[probe + 1u] == meeting_starts[probe] {
        return;
    }
    var range = vec2u(0u, count_of(pair_count));
    while range.x + 1u < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle, range.y), probe_starts[middle] <= probe);
    }
    let pair = shape_pairs[range.x];
    let end = probing_end(pair);
    let node = shape_nodes[shapes[pair.shapes[end]].pieces.x + probe - probe_starts[range.x]];
    let other = shapes[pair.shapes[1u - end]];
    let region = expanded(transformed(Aabb(node.min, node.max), relative_to(pose_of(pair, end), pose_of(pair, 1u - end))), pair.margin);
    let is_clear = other.kind == PLANE_SHAPE && dot(other.size, select(region.min, region.max, other.size < ZERO)) > 0.0;
    var nodes = select(other.pieces, vec2u(0u), node.item == NONE || is_clear);
    var count = 0u;
    for (var leaf = next_leaf(&nodes, region); leaf != NONE; leaf = next_leaf(&nodes, region)) {
        if room > 0u && meeting_starts[probe] + count < room {
            meetings[meeting_starts[probe] + count] = vec4u(range.x, select(vec2u(node.item, leaf), vec2u(leaf, node.item), end == 1u), 0u);
        }
        count++;
    }
    if room == 0u {
        meeting_starts[probe] = count;
    }
}

fn placed_piece(shape: u32, leaf: u32, pose: Pose) -> Convex {
    var convex: Convex;
    convex.pose = pose;
    convex.is_plane = shapes[shape].kind == PLANE_SHAPE;
    convex.is_flat = convex.is_plane || leaf < CONVEX_LEAF;
    if convex.is_plane {
        convex.corners[0] = pose.position;
        convex.normal = rotate(pose.rotation, shapes[shape].size);
    } else if convex.is_flat {
        convex.corners = seen_from(axes_of(pose.rotation) * corners_of(leaf), -pose.position);
        convex.normal = rotate(pose.rotation, unit(area_vector(corners_of(leaf))));
    } else {
        convex.piece = pieces[leaf - CONVEX_LEAF];
    }
    return convex;
}

// Turns the triangle of a sheet towards the other piece. False if that is behind the triangle of a solid.
fn may_face(own: ptr<function, Convex>, leaf: u32, other: Convex) -> bool {
    let is_behind = (*own).is_flat && !(*own).is_plane && !other.is_plane && dot((*own).normal, center_of(other) - (*own).corners[0]) < 0.0;
    if is_behind && shape_triangles[leaf].is_solid == 0u {
        (*own).normal = -(*own).normal;
        return true;
    }
    return !is_behind || other.is_flat;
}

fn is_from_behind(own: Convex, leaf: u32, push: vec3f) -> bool {
    return own.is_flat && !own.is_plane && shape_triangles[leaf].is_solid != 0u && dot(own.normal, push) < -LEVEL_SINE;
}

// In place of the count of a manifold of one point that is used only at need.
const IN_RESERVE = NONE;

fn thickness_of(pair: ShapePair) -> f32 {
    return min(shapes[pair.shapes.x].thickness, shapes[pair.shapes.y].thickness);
}

fn collide_pieces(index: Item) {
    let meeting = meetings[index];
    let pair = shape_pairs[meeting.x];
    var a = placed_piece(pair.shapes.x, meeting.y, pair.poses[0]);
    var b = placed_piece(pair.shapes.y, meeting.z, pair.poses[1]);
    tolerance = TOLERANCE * thickness_of(pair);
    found_count = 0u;
    manifolds[index].count = 0u;
    manifolds[index].pair = meeting.x;
    if !may_face(&a, meeting.y, b) || !may_face(&b, meeting.z, a) {
        return;
    }
    let radii = a.piece.radius + b.piece.radius;
    let axis = find_axis(a, b, pair.margin + radii);
    let separation = axis.distance - radii;
    if separation > pair.margin {
        return;
    }
    var normal = axis.normal;
    var is_reserve = false;
    if a.is_flat && b.is_flat && !a.is_plane && !b.is_plane {
        normal = add_triangle_contacts(a, b, meeting.yz, separation);
        let is_clear = separation > 0.0 && is_exposed(a, meeting.y, axis.normal) && is_exposed(b, meeting.z, -axis.normal);
        if is_clear && deepest_found() > separation + tolerance {
            normal = axis.normal;
            found[0] = vec4f(axis.on_b - normal * (0.5 * separation), separation);
            found_count = 1u;
        }
    } else {
        var hidden = vec2(is_from_behind(a, meeting.y, normal), is_from_behind(b, meeting.z, -normal));
        if !is_square_on(a, normal) && !is_square_on(b, normal) {
            hidden |= vec2(!is_exposed(a, meeting.y, normal), !is_exposed(b, meeting.z, -normal));
        }
        // At a seam, the convex piece's own corners can still rest on the face.
        normal = select(select(normal, a.normal, hidden.x), -b.normal, hidden.y);
        add_facing(a, b, normal, select(select(NONE, 0u, hidden.x || a.is_plane), 1u, hidden.y || b.is_plane));
        if !any(hidden) && deepest_found() > separation + tolerance {
            // Clipping has left nothing, so the pieces meet at a rim.
            add_found(vec4f(axis.on_b - normal * (b.piece.radius + 0.5 * separation), separation));
        }
        found_count = select(found_count, 0u, any(hidden) && has_come_round(deepest_found(), separation));
        is_reserve = any(hidden) && separation < 0.0 && dot(axis.normal, normal) > 0.0 && deepest_found() > separation + tolerance;
        if is_reserve {
            normal = axis.normal;
            found[0] = vec4f(axis.on_b - normal * (b.piece.radius + 0.5 * separation), separation);
            found_count = 1u;
        }
    }
    keep_spanning(normal, pair.margin);
    manifolds[index] = manifold_of_found(meeting.x, normal);
    manifolds[index].count = select(found_count, IN_RESERVE, is_reserve);
}

// In an overlap each triangle's shortest way out can be over a seam, and one must still push: the deepest, if nothing else is as deep.
fn call_on_reserves(first: u32, end: u32) {
    var deepest = vec2f(HUGE);
    var chosen = NONE;
    for (var index = first; index < end; index++) {
        let separation = manifolds[index].points[0].w;
        if manifolds[index].count == IN_RESERVE {
            manifolds[index].count = 0u;
            chosen = select(chosen, index, separation < deepest.y);
            deepest.y = min(deepest.y, separation);
        } else if manifolds[index].count > 0u {
            deepest.x = min(deepest.x, separation);
        }
    }
    if chosen != NONE && deepest.x > deepest.y + tolerance {
        manifolds[chosen].count = 1u;
    }
}

// Where the manifolds of a pair start, and where they end before they are grouped.
fn manifolds_of(pair: u32, probes: vec2u, room: u32) -> vec2u {
    let limit = count_of(probes);
    return min(vec2u(meeting_starts[min(probe_starts[pair], limit)], meeting_starts[min(probe_starts[pair + 1u], limit)]), vec2u(room));
}

// A convex shape whose centre is inside a solid mesh leaves by the nearest way. False if this pair is none such.
fn push_out(pair: ShapePair, index: u32, first: u32) -> bool {
    let end = probing_end(pair);
    let leaf = shape_nodes[shapes[pair.shapes[end]].pieces.x].item;
    let mesh = pair.shapes[1u - end];
    if leaf == NONE || leaf < CONVEX_LEAF || meetings[first][2u - end] >= CONVEX_LEAF {
        return false;
    }
    let convex = placed_piece(pair.shapes[end], leaf, pose_of(pair, end));
    let center = to_local(pose_of(pair, 1u - end), center_of(convex));
    if !contains(mesh, center) {
        return false;
    }
    let exit = closest_point(mesh, center, HUGE);
    let inward = -rotate(pose_of(pair, 1u - end).rotation, exit.normal);
    let depth = dot(inward, furthest(convex, inward) - center_of(convex)) + convex.piece.radius;
    found[0] = vec4f(center_of(convex) + inward * (0.5 * (depth + exit.distance)), exit.distance - depth);
    found_count = 1u;
    manifolds[first] = manifold_of_found(index, inward * (1.0 - 2.0 * f32(end)));
    return true;
}

// Two meshes can meet in thousands of pairs of pieces, which is too many for one thread. So they are grouped in a tree: each
// round leaves the groups of every `span` manifolds at their start.
fn group_runs(index: Item, probes: vec2u, room: u32, span: u32) {
    let pair = meetings[index].x;
    let own = manifolds_of(pair, probes, room);
    if own.y - own.x <= max(RUN, span / FAN_IN) || (index - own.x) % span != 0u {
        return;
    }
    tolerance = TOLERANCE * thickness_of(shape_pairs[pair]);
    let limit = index + min(span, own.y - index);
    var end = limit;
    if span == RUN {
        call_on_reserves(index, end);
    } else {
        end = index;
        for (var child = index; child < limit; child += span / FAN_IN) {
            for (var place = child; place < min(child + RUN / FAN_IN, limit); place++) {
                manifolds[end] = manifolds[place];
                end++;
            }
        }
    }
    for (var place = index + group_manifolds(index, end); place < min(index + RUN / FAN_IN, end); place++) {
        manifolds[place].count = 0u;
    }
}

fn group_pairs(index: Item, probes: vec2u, room: u32) {
    var own = manifolds_of(index, probes, room);
    own.y = select(own.y, own.x + RUN / FAN_IN, own.y - own.x > RUN);
    var count = u32(own.y > own.x);
    if count > 0u && !push_out(shape_pairs[index], index, own.x) {
        tolerance = TOLERANCE * thickness_of(shape_pairs[index]);
        call_on_reserves(own.x, own.y);
        count = min(manifolds[own.x].count, 1u);
        if own.y > own.x + 1u {
            count = group_manifolds(own.x, own.y);
        }
    }
    manifold_starts[index] = count;
}

// The place in the list of all of the manifold at `index`, or NONE if it was grouped into another.
fn place_of_manifold(index: u32, probes: vec2u) -> u32 {
    let pair = meetings[index].x;
    let place = manifold_starts[pair] + index - manifolds_of(pair, probes, NONE).x;
    return select(NONE, place, place < manifold_starts[pair + 1u]);
}
