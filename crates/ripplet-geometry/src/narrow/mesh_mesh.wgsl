// Two triangles of meshes: the corners of each that are over the other, and the pairs of edges that cross.

// The sine by which edges may miss being outermost.
const EDGE_SLACK = 0.03;

// Candidate `which` of the fifteen, with a distance of HUGE if it is no own.
fn triangle_contact(a: Convex, b: Convex, leaves: vec2u, which: u32) -> Gap {
    var corners = array(a.corners, b.corners);
    if which < 6u {
        let face = which / 3u;
        let normal = select(a.normal, b.normal, face == 1u);
        let point = corners[1u - face][which % 3u];
        let near = seen_from(corners[face], point);
        let height = -dot(normal, near[0]);
        let is_over = length(near * closest_on_triangle(near) + normal * height) <= tolerance;
        return Gap(normal * (1.0 - 2.0 * f32(face)), select(HUGE, height, is_over), point - normal * (0.5 * height));
    }
    let sides = vec2u(which / 3u - 2u, which % 3u);
    let starts = mat2x3f(corners[0][sides.x], corners[1][sides.y]);
    let along = mat2x3f(corners[0][(sides.x + 1u) % 3u], corners[1][(sides.y + 1u) % 3u]) - starts;
    let across = unit(cross(along[0], along[1]));
    let rises = across * mat4x3f(
        unit(cross(area_vector(a.corners), along[0])),
        rotate(a.pose.rotation, shape_triangles[leaves.x].wings[sides.x]),
        -unit(cross(area_vector(b.corners), along[1])),
        -rotate(b.pose.rotation, shape_triangles[leaves.y].wings[sides.y]),
    );
    let sense = select(1.0, -1.0, dot(rises, vec4f(1.0)) > 0.0);
    let places = closest_on_segments(along[0], starts[1] - starts[0], along[1]);
    let normal = across * select(sense, sign(dot(across, a.normal)), all(abs(rises) <= vec4f(EDGE_SLACK)));
    let crosses = all(rises * sense <= vec4f(EDGE_SLACK)) && all(abs(places - 0.5) < vec2f(0.5)) && square(cross(unit(along[0]), unit(along[1]))) > 1e-4;
    let gap = dot(normal, starts[1] - starts[0]);
    return Gap(normal, select(HUGE, gap, crosses), starts[1] + along[1] * places.y - normal * (0.5 * gap));
}

// Finds those that face as the deepest does, and returns that normal. `separation` is that of the two triangles alone.
fn add_triangle_contacts(a: Convex, b: Convex, leaves: vec2u, separation: f32) -> vec3f {
    var best = Gap(ZERO, HUGE, ZERO);
    for (var turn = 0u; turn < 30u; turn++) {
        let own = triangle_contact(a, b, leaves, turn % 15u);
        let is_hidden = is_from_behind(a, leaves.x, own.normal) || is_from_behind(b, leaves.y, -own.normal);
        let counts = own.distance < HUGE && !is_hidden && !has_come_round(own.distance, separation);
        // Behind a face, only a vertex that sticks out towards it can have gone through.
        let may_lead = turn >= 6u || own.distance > -tolerance || select(is_exposed(a, leaves.x, own.normal), is_exposed(b, leaves.y, -own.normal), turn < 3u);
        if turn < 15u && counts && may_lead && own.distance < best.distance {
            best = own;
        } else if turn >= 15u && counts && own.distance >= best.distance && dot(own.normal, best.normal) > LIKE_NORMALS {
            add_found(vec4f(own.on_b, own.distance));
        }
    }
    return best.normal;
}
