// Keeps particles from crossing walls, whatever the pressure solve has left undone.

// Which of a particle's walls count: all, all but moving solids, or only the bodies among those.
const ANY_WALL = 0u;
const FIRM_WALL = 1u;
const FIRM_BODY = 2u;

// The move of the particle in hand.
var<private> allowed: vec3f;

// No further than the walls that it has been told of, since a cloth may be coming to meet it.
fn wanted_move(index: u32) -> vec3f {
    let longest = max(LONGEST_MOVE * liquid.spacing - furthest_soft_move(), CLEARANCE * liquid.spacing);
    let path = flows[index].xyz * liquid.h;
    return select(clamp_length(path, longest), path, is_past_horizon(particles[index].xyz, liquid.spacing));
}

fn is_among(place: u32, kind: u32) -> bool {
    let wall = touches[place].wall;
    return touches[place].distance < HUGE && (kind == ANY_WALL || !is_moving_solid(wall)) && (kind != FIRM_BODY || !is_soft_wall(wall));
}

fn wall_move(place: u32, position: vec3f) -> vec3f {
    return wall_velocity(touches[place].wall, position, touches[place].triangle, touches[place].weights) * liquid.h;
}

// `advance` is how far the wall comes along `normal`. Returns the push.
fn keep_off(normal: vec3f, gap: f32, advance: f32) -> f32 {
    // A particle that is already too near is eased out, or rounding would let it creep through.
    let room = gap - CLEARANCE * liquid.spacing;
    let push = max(advance - dot(normal, allowed) - max(max(room, 0.25 * room), -CLEARANCE * liquid.spacing), 0.0);
    allowed += normal * push;
    return push;
}

// Projects the move in front of each part of a touch's wall that it can reach, and returns how far in all.
fn project_move(search: ptr<function, WallSearch>, tree: ptr<function, TreeSearch>, place: u32, position: vec3f) -> f32 {
    let wall = touches[place].wall;
    let along = wall_move(place, position);
    var reach = length(allowed - along) + select(1.0, 3.0, walls[wall].moves != 0u) * CLEARANCE * liquid.spacing;
    if is_soft_wall(wall) {
        // Any part of a cloth may be coming faster than the nearest.
        reach = length(allowed) + furthest_soft_move() + CLEARANCE * liquid.spacing;
    }
    if reach <= touches[place].distance * liquid.spacing {
        return 0.0;
    }
    let pose = walls[wall].pose;
    let local = to_local(pose, position);
    if is_analytic(wall) {
        let surface = closed_form(shapes[walls[wall].shape], local);
        let normal = rotate(pose.rotation, surface.normal);
        return keep_off(normal, surface.distance, dot(normal, along));
    }
    var pushed = 0.0;
    begin_triangles(search, tree, wall, around(local, reach));
    for (var triangle = next_triangle(search, tree); triangle != NONE; triangle = next_triangle(search, tree)) {
        let corners = seen_from((*search).corners, local);
        let weights = closest_on_triangle(corners * (1.0 / liquid.spacing));
        let face = unit(area_vector((*search).corners) * (1.0 / liquid.spacing));
        let away = -select(corners * weights, face * dot(face, corners[0]), least(weights) > 0.0);
        if length(away) < reach {
            let normal = rotate(pose.rotation, unit(away));
            var advance = dot(normal, along);
            if is_soft_wall(wall) {
                // A cloth's triangle turns and stretches, but stays behind a plane if its corners do.
                let own = soft_triangles[triangle];
                advance = largest(normal * (seen_from(corners, -away) + mat3x3f(vertex_moves[own.x].xyz, vertex_moves[own.y].xyz, vertex_moves[own.z].xyz)));
            }
            pushed += keep_off(normal, length(away), advance);
        }
    }
    return pushed;
}

// Leaves the move of each particle at a wall in `changes`.
//
// Between walls that close on it, something must give. So each attempt that finds no room is followed by one with fewer walls,
// or from the nearest wall's own move.
fn guard_particles(first: Item) {
    let index = touches[first].particle;
    let own = touches_of(index);
    if first != own.x {
        return;
    }
    var nearest = NONE;
    var tank = NONE;
    for (var place = own.x; place < own.y; place++) {
        nearest = select(nearest, place, is_among(place, FIRM_WALL) && (nearest == NONE || touches[place].distance < touches[nearest].distance));
        tank = select(tank, place, is_among(place, FIRM_BODY) && tank == NONE);
    }
    nearest = select(nearest, first, nearest == NONE);
    let position = particles[index].xyz;
    let attempts = select(3u, 4u, is_soft_wall(touches[nearest].wall));
    var search: WallSearch;
    var tree: TreeSearch;
    var is_settled = false;
    for (var attempt = 0u; attempt < attempts && !is_settled; attempt++) {
        allowed = select(select(wanted_move(index), wall_move(nearest, position), attempt == 2u), allowed, attempt == 3u);
        for (var round = 0u; round < ROUNDS[attempt / 2u] && !is_settled; round++) {
            var pushed = 0.0;
            for (var place = own.x; place < own.y; place++) {
                if is_among(place, (attempt + 1u) / 2u) {
                    pushed += project_move(&search, &tree, place, position);
                }
            }
            is_settled = pushed <= 0.01 * CLEARANCE * liquid.spacing;
        }
    }
    let leader = select(nearest, tank, attempts == 4u);
    if !is_settled && leader != NONE {
        allowed = wall_move(leader, position);
    }
    changes[index] = vec4f(allowed, 0.0);
}
