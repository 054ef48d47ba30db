// Bounds, inside tests and closest points of shapes, in their own frames.

fn shape_bounds(number: u32, pose: Pose) -> Aabb {
    let shape = shapes[number];
    if shape.kind == ROUND_SHAPE {
        let half = abs(rotate(pose.rotation, vec3f(0.0, shape.size.y, 0.0))) + shape.size.x;
        return Aabb(pose.position - half, pose.position + half);
    }
    if shape.kind != PLANE_SHAPE {
        return transformed(shape.bounds, pose);
    }
    let normal = rotate(pose.rotation, shape.size);
    let is_along = (normal.yzx == ZERO) & (normal.zxy == ZERO);
    return Aabb(select(vec3f(-HORIZON), pose.position, is_along & (normal < ZERO)), select(vec3f(HORIZON), pose.position, is_along & (normal > ZERO)));
}

fn signs(vector: vec3f) -> vec3f {
    return select(vec3f(1.0), vec3f(-1.0), vector < ZERO);
}

// For a box, from how far a point is beyond its faces along each axis.
fn beyond_faces(heights: vec3f) -> SurfacePoint {
    let outside = max(heights, ZERO);
    if largest(heights) > 0.0 {
        return SurfacePoint(unit(outside), length(outside));
    }
    let nearest = select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), heights.y >= heights.z), vec3f(1, 0, 0), heights.x == largest(heights));
    return SurfacePoint(nearest, largest(heights));
}

fn direction_or_x(vector: vec3f) -> vec3f {
    return select(vec3f(1, 0, 0), unit(vector), square(vector) > 1e-30);
}

// For any shape but a faceted one.
fn closed_form(shape: ShapeEntry, point: vec3f) -> SurfacePoint {
    if shape.kind == PLANE_SHAPE {
        return SurfacePoint(shape.size, dot(shape.size, point));
    }
    if shape.kind == CUBOID_SHAPE {
        let nearest = beyond_faces(abs(point) - shape.size);
        return SurfacePoint(nearest.normal * signs(point), nearest.distance);
    }
    if shape.kind == ROUND_SHAPE {
        let offset = point - vec3f(0.0, clamp(point.y, -shape.size.y, shape.size.y), 0.0);
        return SurfacePoint(direction_or_x(offset), length(offset) - shape.size.x);
    }
    let nearest = beyond_faces(vec3f(length(point.xz) - shape.size.x, abs(point.y) - shape.size.y, -HUGE));
    let outward = direction_or_x(point * vec3f(1, 0, 1));
    return SurfacePoint(outward * nearest.normal.x + vec3f(0.0, signs(point).y * nearest.normal.y, 0.0), nearest.distance);
}

// How many more times a ray leaves than enters. It is a little askew, so that it meets no edge of a regular mesh.
fn winding(surface: vec2u, point: vec3f, size: f32) -> f32 {
    let path = vec3f(0.0013171, 1.0, 0.0007193) * size;
    var nodes = surface;
    var turns = 0.0;
    loop {
        let triangle = next_leaf(&nodes, Aabb(point, point + path));
        if triangle == NONE {
            break;
        }
        let hit = pierce(seen_from(corners_of(triangle), point), path);
        turns += only(hit.y, hit.x > 0.0);
    }
    return turns;
}

fn contains(number: u32, point: vec3f) -> bool {
    let shape = shapes[number];
    if shape.kind != FACETED_SHAPE {
        return closed_form(shape, point).distance <= 0.0;
    }
    let may_be = shape.is_solid != 0u && overlap(shape.bounds, around(point, 0.0));
    return may_be && winding(shape.surface, point, 1.01 * (shape.bounds.max.y - shape.bounds.min.y)) > 0.0;
}

fn closest_point(number: u32, point: vec3f, reach: f32) -> SurfacePoint {
    let shape = shapes[number];
    if shape.kind != FACETED_SHAPE {
        return closed_form(shape, point);
    }
    var nodes = shape.surface;
    var best = SurfacePoint(ZERO, reach);
    var face = ZERO;
    loop {
        let triangle = next_leaf(&nodes, around(point, best.distance));
        if triangle == NONE {
            break;
        }
        let corners = seen_from(corners_of(triangle), point);
        let weights = closest_on_triangle(corners);
        let normal = unit(area_vector(corners));
        let offset = select(-(corners * weights), normal * -dot(normal, corners[0]), least(weights) > 0.0);
        if length(offset) <= best.distance {
            best = SurfacePoint(select(normal, unit(offset), square(offset) > 1e-18), length(offset));
            face = select(ZERO, normal, least(weights) > 0.0 || square(offset) <= 1e-18);
        }
    }
    if all(best.normal == ZERO) {
        return SurfacePoint(ZERO, HUGE);
    }
    // Near an edge or a vertex one face's normal cannot tell the side.
    var is_inside = shape.is_solid != 0u && dot(face, best.normal) < 0.0;
    if all(face == ZERO) {
        is_inside = contains(number, point);
    }
    let side = select(1.0, -1.0, is_inside);
    return SurfacePoint(best.normal * side, best.distance * side);
}

// The share of `path` at which it first meets the surface, or HUGE. What is not a plane needs its triangles.
fn first_crossing(number: u32, start: vec3f, path: vec3f) -> f32 {
    let shape = shapes[number];
    var first = HUGE;
    if shape.kind == PLANE_SHAPE {
        let heights = vec2f(dot(shape.size, start), dot(shape.size, start + path));
        first = select(HUGE, heights.x * inverse_or_zero(heights.x - heights.y), heights.x > 0.0 && heights.y <= 0.0);
    }
    var nodes = shape.surface;
    loop {
        let triangle = next_leaf(&nodes, swept(around(start, 0.0), path));
        if triangle == NONE {
            break;
        }
        let hit = pierce(seen_from(corners_of(triangle), start), path);
        first = select(first, min(first, hit.x), hit.x > 0.0 && hit.x <= 1.0);
    }
    return first;
}
