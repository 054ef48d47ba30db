// How the liquid meets a wall: as a plane, as a solid sphere, or as triangles.

// The triangles of one wall whose boxes meet a region of its frame.
struct WallSearch {
    wall: u32,
    region: Aabb,
    nodes: vec2u,
    corners: mat3x3f,
}

fn is_soft_wall(wall: u32) -> bool {
    return wall >= census.bodies;
}

fn is_analytic(wall: u32) -> bool {
    let shape = walls[wall].shape;
    return shape != NONE && (shapes[shape].kind == PLANE_SHAPE || (shapes[shape].kind == ROUND_SHAPE && shapes[shape].size.y == 0.0));
}

fn is_moving_solid(wall: u32) -> bool {
    return walls[wall].moves != 0u && walls[wall].is_solid != 0u;
}

// Of an item of the surfaces' tree.
fn wall_of(item: u32) -> u32 {
    return select(item, census.bodies + soft_triangles[max(item, census.bodies) - census.bodies].w % MEMBER_LIMIT, item >= census.bodies);
}

fn begin_triangles(search: ptr<function, WallSearch>, tree: ptr<function, TreeSearch>, wall: u32, region: Aabb) {
    (*search).wall = wall;
    (*search).region = region;
    if is_soft_wall(wall) {
        begin_search(tree, region);
    } else {
        (*search).nodes = shapes[walls[wall].shape].coarse;
    }
}

// Returns the next triangle or NONE, and leaves its corners in the search.
fn next_triangle(search: ptr<function, WallSearch>, tree: ptr<function, TreeSearch>) -> u32 {
    var triangle = NONE;
    if is_soft_wall((*search).wall) {
        loop {
            triangle = next_found(tree);
            if triangle == NONE || wall_of(triangle) == (*search).wall {
                break;
            }
        }
        if triangle != NONE {
            triangle -= census.bodies;
            (*search).corners = soft_corners(triangle);
        }
    } else {
        // naga cannot pass a pointer to a member.
        var nodes = (*search).nodes;
        triangle = next_leaf(&nodes, (*search).region);
        (*search).nodes = nodes;
        if triangle != NONE {
            (*search).corners = corners_of(triangle);
        }
    }
    return triangle;
}

// Whether an item of the surfaces' tree comes within `reach` of a point. A rope's triangles have no area, and do not count.
fn is_near_item(item: u32, point: vec3f, reach: f32) -> bool {
    if item >= census.bodies {
        let corners = seen_from(soft_corners(item - census.bodies), point) * (1.0 / reach);
        return any(area_vector(corners) != ZERO) && square(corners * closest_on_triangle(corners)) < 1.0;
    }
    let local = to_local(walls[item].pose, point);
    if is_analytic(item) {
        return closed_form(shapes[walls[item].shape], local).distance < reach;
    }
    var nodes = shapes[walls[item].shape].coarse;
    var is_near = false;
    while !is_near {
        let triangle = next_leaf(&nodes, around(local, reach));
        if triangle == NONE {
            break;
        }
        let corners = seen_from(corners_of(triangle), local) * (1.0 / reach);
        is_near = square(corners * closest_on_triangle(corners)) < 1.0;
    }
    return is_near;
}

// The lowest wall from `first` on that is within `reach` of a point, or NONE.
fn next_wall(search: ptr<function, TreeSearch>, point: vec3f, reach: f32, first: u32) -> u32 {
    var lowest = NONE;
    begin_search(search, around(point, reach));
    for (var item = next_found(search); item != NONE; item = next_found(search)) {
        let wall = wall_of(item);
        if wall >= first && wall < lowest && is_near_item(item, point, reach) {
            lowest = wall;
        }
    }
    return lowest;
}

// At a point of the world, which on a deformable has this triangle and these weights.
fn wall_velocity(wall: u32, point: vec3f, triangle: u32, weights: vec3f) -> vec3f {
    if is_soft_wall(wall) {
        let corners = soft_triangles[triangle];
        return mat3x3f(vertex_velocities[corners.x].xyz, vertex_velocities[corners.y].xyz, vertex_velocities[corners.z].xyz) * weights;
    }
    return velocity_at(wall, point - walls[wall].center);
}
