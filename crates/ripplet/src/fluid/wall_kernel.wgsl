// The integral γ of the walls' kernel over a solid, in kernel radii. Each gives γ, and the rate at which it grows towards the solid.

fn over_half_space(gap: f32) -> vec2f {
    let z = clamp(gap, -1.0, 1.0);
    let z2 = z * z;
    let rim = (1.0 - z2) * (1.0 - z2);
    let odd = z * (1.0 + z2 * (-4.0 / 3.0 + z2 * (6.0 / 5.0 + z2 * (-4.0 / 7.0 + z2 / 9.0))));
    return vec2f(0.5 - 315.0 / 256.0 * odd, 315.0 / 256.0 * rim * rim);
}

fn over_ball(radius: f32, gap: f32) -> vec2f {
    let near = saturate(gap);
    let center = radius + near;
    let half = 0.5 * (min(near + 2.0 * radius, 1.0) - near);
    var sum = vec2f(0.0);
    for (var point = 0u; point < 5u; point++) {
        let r = near + half * (1.0 + GAUSS[point].x);
        let rim = 1.0 - r * r;
        let area = (r - near) * (2.0 * radius + near - r);
        sum += vec2f(area, area / center + 2.0 * (center - r)) * (GAUSS[point].y * half * PEAK * rim * rim * rim * PI * r / center);
    }
    return sum;
}

// For a triangle with these corners about the particle and this unit normal.
fn over_triangle(triangle: mat3x3f, normal: vec3f) -> vec2f {
    var corners = triangle;
    let height = -dot(corners[0], normal);
    // On the plane itself the angles are undefined.
    let z = clamp(abs(height), 1e-6, 1.0);
    let z2 = z * z;
    var wedge = 0.0;
    var sectors = 0.0;
    var seen = 0.0;
    var moments = vec4f(0.0);
    for (var edge = 0u; edge < 3u; edge++) {
        let ends = mat2x3f(corners[edge], corners[(edge + 1u) % 3u]);
        let tangent = unit(ends[1] - ends[0]);
        let b = dot(ends[0], cross(tangent, normal));
        let s = tangent * ends;
        let l2 = b * b + z2;
        let limit = sqrt(max(1.0 - l2, 0.0));
        let u = clamp(s, vec2f(-limit), vec2f(limit));
        let q = l2 + u * u;
        let r = sqrt(q);
        let whole = angle(b * (s.y - s.x), b * b + s.x * s.y);
        let j0 = angle(b * (u.y - u.x), b * b + u.x * u.y);
        seen += angle(z * b * (u.y * r.x - u.x * r.y), b * b * r.x * r.y + z2 * u.x * u.y);
        wedge += whole;
        sectors += whole - j0;
        let i0 = u.y - u.x;
        let i2 = (dot(u * q, vec2f(-1, 1)) + 2.0 * l2 * i0) / 3.0;
        let i4 = (dot(u * q * q, vec2f(-1, 1)) + 4.0 * l2 * i2) / 5.0;
        let i6 = (dot(u * q * q * q, vec2f(-1, 1)) + 6.0 * l2 * i4) / 7.0;
        let j2 = z2 * j0 + b * i0;
        let j4 = z2 * j2 + b * i2;
        let j6 = z2 * j4 + b * i4;
        moments += vec4f(j2, j4, j6, z2 * j6 + b * i6);
    }
    let powers = wedge * z2 * vec4f(1.0, z2, z2 * z2, z2 * z2 * z2);
    let terms = (moments + sectors - powers) * (PEAK * vec4f(1, -3, 3, -1) / vec4f(2, 4, 6, 8));
    let value = (wedge - seen - z * sectors) * (0.25 / PI) - z * dot(terms, 1.0 / vec4f(3, 5, 7, 9));
    return vec2f(select(value, -value, height < 0.0), dot(terms, vec4f(1.0)));
}
