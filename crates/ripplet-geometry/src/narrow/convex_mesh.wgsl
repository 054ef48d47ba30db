// A triangle alone would push along its edges too, and a body sliding over a seam would catch on it. So an edge or a vertex may
// push only in directions in which the mesh around it falls away. At a seam, only what is over the face counts.

// The sine of an angle that is only rounding.
const LEVEL_SINE = 3e-3;

fn is_square_on(triangle: Convex, normal: vec3f) -> bool {
    return triangle.is_flat && square(cross(triangle.normal, normal)) <= LEVEL_SINE * LEVEL_SINE;
}

// Whether the mesh falls away around the part of a triangle that is outermost along `push`.
fn is_exposed(convex: Convex, leaf: u32, push: vec3f) -> bool {
    if !convex.is_flat {
        return true;
    }
    var corners = convex.corners;
    let heights = push * corners;
    let top = select(select(2u, 1u, heights.y >= heights.z), 0u, heights.x == largest(heights));
    let local = unrotate(convex.pose.rotation, push);
    var is_peak = true;
    var is_ridge = false;
    for (var turn = 0u; turn < 2u; turn++) {
        let side = (top + 2u * turn) % 3u;
        let falls_away = dot(shape_triangles[leaf].wings[side], local) <= LEVEL_SINE;
        is_peak &= falls_away;
        is_ridge |= falls_away && abs(dot(unit(corners[(side + 1u) % 3u] - corners[side]), push)) <= LEVEL_SINE;
    }
    return is_peak || is_ridge;
}

// A point that is far deeper behind a face than the pieces overlap has come round its edge.
fn has_come_round(deepest: f32, separation: f32) -> bool {
    return deepest < ROUND_THE_EDGE * min(separation, 0.0) - tolerance;
}
