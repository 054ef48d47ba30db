// Closest points on segments and triangles. A triangle is the matrix of its corners.

struct SurfacePoint {
    normal: vec3f,
    // Negative inside a solid, and HUGE if the surface is out of reach.
    distance: f32,
}

// The fraction of the way along `edge` that is nearest to `offset`, and the squared gap there.
fn nearest_along(offset: vec3f, edge: vec3f) -> vec2f {
    let fraction = saturate(dot(offset, edge) * inverse_or_zero(square(edge)));
    return vec2f(fraction, square(offset - edge * fraction));
}

fn seen_from(corners: mat3x3f, point: vec3f) -> mat3x3f {
    return corners - mat3x3f(point, point, point);
}

fn area_vector(corners: mat3x3f) -> vec3f {
    return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

// The barycentric weights of the point that is closest to the origin.
fn closest_on_triangle(corners: mat3x3f) -> vec3f {
    let ab = corners[1] - corners[0];
    let bc = corners[2] - corners[1];
    let ca = corners[0] - corners[2];
    let on_ab = nearest_along(-corners[0], ab);
    let on_bc = nearest_along(-corners[1], bc);
    let on_ca = nearest_along(-corners[2], ca);
    let on_two = select(vec3f(1.0 - on_ab.x, on_ab.x, 0.0), vec3f(0.0, 1.0 - on_bc.x, on_bc.x), on_bc.y < on_ab.y);
    let on_rim = select(on_two, vec3f(on_ca.x, 0.0, 1.0 - on_ca.x), on_ca.y < min(on_ab.y, on_bc.y));
    let normal = cross(ca, ab);
    let areas = normal * mat3x3f(cross(corners[1], bc), cross(corners[2], ca), cross(corners[0], ab));
    let scale = inverse_or_zero(areas.x + areas.y + areas.z);
    let has_area = square(normal) > square(ab) * square(ca) * 1e-10;
    return select(on_rim, areas * scale, least(areas) > 0.0 && scale > 0.0 && has_area);
}

// How far along each their closest points are. The second starts at `offset` from the first.
fn closest_on_segments(along_a: vec3f, offset: vec3f, along_b: vec3f) -> vec2f {
    let across = cross(along_a, along_b);
    let guess = along_a * saturate(dot(cross(offset, along_b), across) * inverse_or_zero(square(across)));
    let on_b = nearest_along(guess - offset, along_b).x;
    return vec2f(nearest_along(offset + along_b * on_b, along_a).x, on_b);
}

// Where the line from the origin along `path` meets a triangle, as a multiple of `path`, and the triangle's side that it
// meets: 1 for the back, -1 for the front, and 0 for a miss.
fn pierce(corners: mat3x3f, path: vec3f) -> vec2f {
    let areas = path * cofactors(corners);
    let side = f32(least(areas) >= 0.0) - f32(largest(areas) <= 0.0);
    let normal = area_vector(corners);
    return vec2f(side * dot(corners[0], normal) * inverse_or_zero(abs(dot(path, normal))), side);
}
