// Finds the pairs that may come near each other in the next few substeps. Each point is foreseen to move straight on, give or
// take a margin, and the pairs stay good until one strays further.

struct ForeseenBody {
    pose: Pose,
    linear: vec3f,
    angular: vec3f,
}

// Where each vertex was, and how far it was foreseen to go.
var<storage, read_write> foreseen: array<mat2x3f>;
var<storage, read_write> foreseen_bodies: array<ForeseenBody>;
var<storage, read_write> ties: array<Tie>;
var<storage, read_write> guard_status: GuardStatus;
// Of the vertex or the triangle in hand: where its pairs go, how many it has, the room for all, and the time that they are for.
var<private> first_pair: u32;
var<private> pair_count: u32;
var<private> pair_room: u32;
var<private> pair_span: f32;

fn margin_of(vertex: u32) -> f32 {
    return MARGIN * members[vertex_members[vertex]].cell;
}

fn vertex_bounds(vertex: u32, time: f32, h: f32) -> Aabb {
    if time == 0.0 {
        return around(vertex_positions[vertex].xyz, 0.0);
    }
    return swept(around(vertex_positions[vertex].xyz, vertex_positions[vertex].w + margin_of(vertex)), vertex_moves[vertex].xyz * (time / h));
}

fn either(a: Aabb, b: Aabb) -> Aabb {
    return Aabb(min(a.min, b.min), max(a.max, b.max));
}

// One that is not finite is near nothing.
fn triangle_bounds(triangle: u32, time: f32, h: f32) -> Aabb {
    let own = soft_triangles[triangle];
    let bounds = either(vertex_bounds(own.x, time, h), either(vertex_bounds(own.y, time, h), vertex_bounds(own.z, time, h)));
    if is_within(bounds.max - bounds.min, 1e8) {
        return bounds;
    }
    return NOWHERE;
}

// One over the longest substep, for a dynamic body near a deformable. Going far or turning far, it would meet vertices that no
// touch has foreseen.
fn haste_of_body(body: u32) -> f32 {
    if walls[body].is_dynamic == 0u {
        return 0.0;
    }
    let reach = (length(movers[body].linear) + 1.0) * census.dt;
    var search: TreeSearch;
    begin_search(&search, around(walls[body].center, walls[body].radius + reach));
    var item = 0u;
    while item < census.bodies {
        item = next_found(&search);
    }
    if item == NONE {
        return 0.0;
    }
    let vertex = soft_triangles[item - census.bodies].x;
    let speed = distance(movers[body].linear, vertex_velocities[vertex].xyz);
    return max(speed / members[vertex_members[vertex]].cell, length(movers[body].angular)) / MOST_TRAVEL;
}

fn foresee(node: Item, span: f32) {
    if node < census.vertices {
        foreseen[node] = mat2x3f(vertex_positions[node].xyz, vertex_moves[node].xyz * (span / soft.h));
    } else {
        let body = node - census.vertices;
        foreseen_bodies[body] = ForeseenBody(Pose(walls[body].center, walls[body].pose.rotation), movers[body].linear, movers[body].angular);
    }
}

// Whether the pairs hold throughout the coming moves, which end `age` seconds after the pairs were found.
fn find_strays(node: Item, age: f32, span: f32, body_margin: f32) {
    var error = 0.0;
    var margin = body_margin;
    if node < census.vertices {
        error = length(vertex_positions[node].xyz - foreseen[node][0] + vertex_moves[node].xyz - foreseen[node][1] * (age / span));
        margin = margin_of(node);
    } else if walls[node - census.vertices].moves != 0u && walls[node - census.vertices].shape != NONE {
        let body = node - census.vertices;
        let was = foreseen_bodies[body];
        let turn = compose(turned(walls[body].pose.rotation, movers[body].angular * soft.h), opposite(turned(was.pose.rotation, was.angular * age)));
        let curve = square(was.angular * span) / 8.0;
        error = length(walls[body].center + movers[body].linear * soft.h - was.pose.position - was.linear * age) + (2.0 * length(turn.xyz) + curve) * walls[body].radius;
    }
    // A runaway is frozen when the step ends, and is past helping.
    if error > margin && is_within(vec3f(error), 1e3 * margin) {
        guard_status.has_strayed = 1u;
    }
}

// False if it has nothing to do. With no room, a search only counts.
fn begin_pairs(seeker: u32, room: u32, span: f32) -> bool {
    first_pair = soft_pair_starts[seeker];
    pair_room = room;
    pair_span = span;
    return room == 0u || soft_pair_starts[seeker + 1u] > first_pair;
}

fn keep_pair(pair: SoftPair) {
    if pair_room > 0u && first_pair + pair_count < pair_room {
        soft_pairs[first_pair + pair_count] = pair;
    }
    pair_count++;
}

fn end_pairs(seeker: u32) {
    if pair_room == 0u {
        soft_pair_starts[seeker] = pair_count;
    }
}

fn pair_of(kind: u32, points: vec4u) -> SoftPair {
    return SoftPair(points, mat3x3f(), ZERO, kind, NONE, 0u, 0.0, 0.0, 0u);
}

fn name_of_point(local: vec3f) -> u32 {
    let bits = bitcast<vec3u>(local);
    return mix_bits(mix_bits(mix_bits(bits.x) ^ bits.y) ^ bits.z);
}

// Whether a vertex of either side is attached to the other side's wall.
fn is_exempt(pair: SoftPair, sides: vec2u) -> bool {
    var is_attached = false;
    for (var corner = 0u; corner < 4u && listed_pairs[0].x > 0u; corner++) {
        let is_first = corner <= u32(pair.kind == EDGE_EDGE);
        is_attached |= !is_of_body(pair)[corner] && is_listed(vec2u(pair.points[corner], select(sides.x, sides.y, is_first)));
    }
    return is_attached;
}

// Keeps a pair if no plane parts its sides both at the start and at the end of their paths. `of_body` is the radius and the
// margin of a body's side.
fn sift_pair(candidate: SoftPair, of_body: vec2f) {
    var pair = candidate;
    var sides = vec2u(pair.body);
    var radii = vec2f(of_body.x);
    var margins = vec2f(of_body.y);
    for (var side = 0u; side < 2u; side++) {
        if !is_of_body(pair)[3u * side] {
            sides[side] = census.bodies + vertex_members[pair.points[3u * side]];
            radii[side] = vertex_positions[pair.points[3u * side]].w;
            margins[side] = margin_of(pair.points[3u * side]);
        }
    }
    let points = points_of(pair, pair_span);
    let closest = closest_of(pair.kind, points.starts);
    pair.margins = margins.x + margins.y;
    pair.clearance = radii.x + radii.y;
    let room = min(closest.distance, pair_separation(pair.kind, closest.normal, points.starts + points.moves)) - pair.margins;
    if room < pair.clearance && sides.x == sides.y {
        let first = vertex_rests[pair.points.x].xyz;
        let rests = mat4x3f(ZERO, vertex_rests[pair.points.y].xyz - first, vertex_rests[pair.points.z].xyz - first, vertex_rests[pair.points.w].xyz - first);
        pair.clearance = min(pair.clearance, closest_of(pair.kind, rests).distance * REST_SHARE);
    }
    // The two lips of a tear are in one place at rest.
    if room < pair.clearance && pair.clearance > 0.01 * min(radii.x, radii.y) && !is_exempt(pair, sides) {
        keep_pair(pair);
    }
}

fn may_collide(member: u32, triangle: u32) -> bool {
    return soft_triangles[triangle].w % MEMBER_LIMIT != member || members[member].self_collides != 0u;
}

// What can meet a box of the world within the span, in a body's frame.
fn in_frame_of(body: u32, bounds: Aabb, margin: f32) -> Aabb {
    let turning = min(length(movers[body].angular) * pair_span, 2.0) * walls[body].radius;
    return transformed(expanded(swept(bounds, movers[body].linear * -pair_span), margin + turning), relative_to(Pose(ZERO, UNTURNED), walls[body].pose));
}

// A pair of the `own` points and those of a body, which are the last of the pair unless there is just one.
fn pair_with_body(kind: u32, own: vec4u, body: u32, locals: mat3x3f, of_body: u32) -> SoftPair {
    var pair = SoftPair(own, locals, ZERO, kind, body, of_body, 0.0, 0.0, 0u);
    let names = vec3u(name_of_point(locals[0]), name_of_point(locals[1]), name_of_point(locals[2]));
    pair.points = select(own, select(vec4u(names.x, names), names.xxxy, kind == EDGE_EDGE), is_of_body(pair));
    return pair;
}

fn keep_ties(vertex: u32, tie_count: u32) {
    var range = vec2u(0u, tie_count);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), ties[middle].vertex < vertex);
    }
    for (var tie = range.x; tie < tie_count && ties[tie].vertex == vertex; tie++) {
        for (var kind = TIED; kind <= select(TIED, CLAMPED, ties[tie].is_clamp != 0u); kind++) {
            var pair = pair_of(kind, vec4u(vertex, tie, vertex, vertex));
            pair.body = ties[tie].body;
            keep_pair(pair);
        }
    }
    if has_tether(vertex) {
        keep_pair(pair_of(LEASHED, vec4u(vertex)));
    }
}

// A solid's faces are met through its signed distance, so that a vertex inside finds its way out.
fn keep_solid(vertex: u32, body: u32, body_margin: f32) {
    let position = vertex_positions[vertex];
    let speed = length(vertex_moves[vertex].xyz / soft.h - velocity_at(body, position.xyz - walls[body].center));
    let reach = 2.0 * speed * (pair_span + soft.h) + 2.0 * (position.w + margin_of(vertex)) + body_margin;
    let can_give = walls[body].is_dynamic != 0u || vertex_moves[vertex].w > 0.0;
    if can_give && closest_point(walls[body].shape, to_local(walls[body].pose, position.xyz), 2.0 * reach).distance < reach && !is_listed(vec2u(vertex, body)) {
        keep_pair(SoftPair(vec4u(vertex), mat3x3f(), ZERO, AT_SOLID, body, 0u, position.w, reach, 0u));
    }
}

fn pair_vertices(vertex: Item, room: u32, span: f32, tie_count: u32, body_margin: f32) {
    if !begin_pairs(vertex, room, span) {
        return;
    }
    keep_ties(vertex, tie_count);
    let member = vertex_members[vertex];
    // Those inside a soft body have no triangles.
    let bounds = expanded(vertex_bounds(vertex, span + soft.h, soft.h), body_margin);
    let is_on_surface = fan_starts[vertex] < fan_starts[vertex + 1u];
    var search: TreeSearch;
    begin_search(&search, expanded(bounds, vertex_positions[vertex].w));
    for (var item = next_found(&search); item != NONE; item = next_found(&search)) {
        var nodes = vec2u(0u);
        var region = NOWHERE;
        var triangle = NONE;
        if item >= census.bodies {
            let other = soft_triangles[item - census.bodies];
            triangle = select(NONE, item - census.bodies, is_on_surface && other.y != other.z && all(other.xyz != vec3u(vertex)) && may_collide(member, item - census.bodies));
        } else if walls[item].is_solid != 0u {
            keep_solid(vertex, item, body_margin);
        } else if is_on_surface {
            nodes = shapes[walls[item].shape].surface;
            region = in_frame_of(item, bounds, 0.0);
            triangle = next_leaf(&nodes, region);
        }
        for (; triangle != NONE; triangle = next_leaf(&nodes, region)) {
            var pair = pair_of(VERTEX_TRIANGLE, vec4u(vertex));
            if item >= census.bodies {
                pair.points = vec4u(vertex, soft_triangles[triangle].xyz);
            } else {
                pair = pair_with_body(VERTEX_TRIANGLE, pair.points, item, corners_of(triangle), 14u);
            }
            sift_pair(pair, vec2f(0.0, body_margin));
        }
    }
    end_pairs(vertex);
}

// Of the sides of a triangle: those whose edges it stands for, and above them those that are smooth.
fn edge_flags(triangle: vec4u) -> u32 {
    return triangle.w / MEMBER_LIMIT;
}

fn edge_of(triangle: vec4u, side: u32) -> vec2u {
    return vec2u(triangle[side], triangle[(side + 1u) % 3u]);
}

fn edge_bounds(edge: vec2u) -> Aabb {
    return either(vertex_bounds(edge.x, pair_span, soft.h), vertex_bounds(edge.y, pair_span, soft.h));
}

// Candidate `which` of nine between two triangles, or one of no kind. Between soft bodies, vertices and triangles keep all but
// the sharp edges apart.
fn pair_of_edges(own: vec4u, other: vec4u, which: u32) -> SoftPair {
    let flags = vec2u(edge_flags(own) >> (which / 3u), edge_flags(other) >> (which % 3u));
    let points = vec4u(edge_of(own, which / 3u), edge_of(other, which % 3u));
    var counts = (flags.x & flags.y & 1u) != 0u && all(points.xxyy != points.zwzw);
    if counts && ((flags.x | flags.y) & 8u) != 0u {
        counts = members[own.w % MEMBER_LIMIT].kind != members[other.w % MEMBER_LIMIT].kind;
    }
    if counts {
        counts = overlap(edge_bounds(points.xy), edge_bounds(points.zw));
    }
    return pair_of(select(NONE, EDGE_EDGE, counts), points);
}

// Candidate `which` of twelve with a part of a body: its ridges with the triangle's edges, and then its corners.
fn pair_with_part(own: vec4u, body: u32, part: ShapeTriangle, which: u32) -> SoftPair {
    var corners = part.corners;
    var outward = part.outward;
    let side = which % 3u;
    if which >= 9u {
        var pair = pair_with_body(VERTEX_TRIANGLE, vec4u(0u, own.xyz), body, mat3x3f(corners[side], ZERO, ZERO), 1u);
        pair.outward = outward[side];
        pair.kind = select(NONE, pair.kind, ((part.owned >> (3u + side)) & 1u) != 0u && own.y != own.z);
        return pair;
    }
    var pair = pair_with_body(EDGE_EDGE, vec4u(edge_of(own, which / 3u), 0u, 0u), body, mat3x3f(corners[side], corners[(side + 1u) % 3u], ZERO), 12u);
    pair.outward = unit(outward[side] + outward[(side + 1u) % 3u]);
    pair.kind = select(NONE, pair.kind, ((part.owned >> side) & (edge_flags(own) >> (which / 3u)) & 1u) != 0u);
    return pair;
}

// A ball or a capsule is one ridge with a radius. If it bulges between vertices by less than they keep off it, it is left to
// them, since a facet would rock on it.
fn core_as_part(shape: ShapeEntry, own: vec4u) -> ShapeTriangle {
    var part = ShapeTriangle();
    let cell = members[own.w % MEMBER_LIMIT].cell;
    part.corners = array(vec3f(0.0, -shape.size.y, 0.0), vec3f(0.0, shape.size.y, 0.0), ZERO);
    part.owned = select(select(9u, 25u, shape.size.y > 0.0), 0u, cell * cell < 3.0 * shape.size.x * vertex_positions[own.x].w);
    return part;
}

fn pair_triangles(triangle: Item, room: u32, span: f32, body_margin: f32) {
    if !begin_pairs(census.vertices + triangle, room, span) {
        return;
    }
    let own = soft_triangles[triangle];
    let bounds = expanded(triangle_bounds(triangle, span, soft.h), body_margin);
    var search: TreeSearch;
    begin_search(&search, bounds);
    for (var item = next_found(&search); item != NONE; item = next_found(&search)) {
        var nodes = vec2u(0u);
        var region = NOWHERE;
        var leaf = NONE;
        var part = ShapeTriangle();
        var radius = 0.0;
        if item >= census.bodies {
            let other = item - census.bodies;
            leaf = select(NONE, other, other > triangle && edge_flags(own) != 0u && edge_flags(soft_triangles[other]) != 0u && may_collide(own.w % MEMBER_LIMIT, other));
        } else if shapes[walls[item].shape].kind == ROUND_SHAPE {
            part = core_as_part(shapes[walls[item].shape], own);
            radius = shapes[walls[item].shape].size.x;
            leaf = select(NONE, 0u, part.owned != 0u);
        } else {
            nodes = shapes[walls[item].shape].surface;
            region = in_frame_of(item, bounds, 0.0);
            leaf = next_leaf(&nodes, region);
        }
        for (; leaf != NONE; leaf = next_leaf(&nodes, region)) {
            if item < census.bodies && radius == 0.0 {
                part = shape_triangles[leaf];
            }
            for (var which = 0u; which < select(12u, 9u, item >= census.bodies); which++) {
                var pair: SoftPair;
                if item >= census.bodies {
                    pair = pair_of_edges(own, soft_triangles[leaf], which);
                } else {
                    pair = pair_with_part(own, item, part, which);
                }
                pair.is_ball = u32(radius > 0.0);
                if pair.kind != NONE {
                    sift_pair(pair, vec2f(radius, body_margin));
                }
            }
        }
    }
    end_pairs(census.vertices + triangle);
}
