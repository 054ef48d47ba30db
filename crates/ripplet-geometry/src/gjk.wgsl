// The distance between two convex pieces that are known to be apart.

// A piece where it is. A plane or a triangle has no entry among the pieces.
struct Convex {
    piece: Piece,
    pose: Pose,
    corners: mat3x3f,
    // Of a plane or a triangle: the side that may be touched.
    normal: vec3f,
    is_flat: bool,
    is_plane: bool,
}

struct Gap {
    // From a to b.
    normal: vec3f,
    distance: f32,
    on_b: vec3f,
}

// The point of the core that is furthest along a direction. A plane has none.
fn furthest(convex: Convex, direction: vec3f) -> vec3f {
    let heights = direction * convex.corners;
    var best = select(select(convex.corners[2], convex.corners[1], heights.y >= heights.z), convex.corners[0], heights.x == largest(heights));
    if !convex.is_flat {
        let local = unrotate(convex.pose.rotation, direction);
        var height = -HUGE;
        for (var vertex = convex.piece.vertices.x; vertex < convex.piece.vertices.y; vertex++) {
            let point = piece_points[vertex].xyz;
            best = select(best, point, dot(point, local) > height);
            height = max(height, dot(point, local));
        }
        let outward = cross(cross(convex.piece.axis, local), convex.piece.axis);
        best = to_world(convex.pose, best + unit(outward) * convex.piece.rim);
    }
    return best;
}

// With b moved by `shift`. The origin is never inside the simplex, so that stays a triangle.
fn distance_between(a: Convex, b: Convex, guess: vec3f, shift: vec3f) -> Gap {
    var simplex: mat3x3f;
    var on_b: mat3x3f;
    var weights = vec3f(1, 0, 0);
    var nearest = guess;
    for (var round = 0u; round < 24u; round++) {
        let next_on_b = furthest(b, -nearest);
        let next = next_on_b + shift - furthest(a, nearest);
        if round == 0u {
            simplex = mat3x3f(next, next, next);
            on_b = mat3x3f(next_on_b, next_on_b, next_on_b);
            nearest = next;
            continue;
        }
        var replaced = NONE;
        let is_converged = dot(next, nearest) >= square(nearest) * (1.0 - 1e-5);
        for (var corner = 0u; corner < 3u && !is_converged; corner++) {
            var trial = simplex;
            trial[corner] = next;
            let shares = closest_on_triangle(trial);
            if square(trial * shares) < square(nearest) {
                replaced = corner;
                weights = shares;
                nearest = trial * shares;
            }
        }
        if replaced == NONE {
            break;
        }
        simplex[replaced] = next;
        on_b[replaced] = next_on_b;
    }
    let normal = unit(nearest);
    return Gap(normal, length(nearest) - dot(shift, normal), on_b * weights);
}
