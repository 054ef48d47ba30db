// The air, and its drag and lift on cloth and ropes.

var<storage, read_write> wind: Wind;

fn wind_at(point: vec3f) -> vec3f {
    var gust = ZERO;
    for (var eddy = 0u; eddy < 6u && wind.strength > 0.0; eddy++) {
        // Two arcs of a parabola stand in for a sine.
        let along = 2.0 * fract(dot(EDDIES[eddy], point) - wind.phases[eddy]) - 1.0;
        gust[eddy / 2u] += 4.0 * along * (1.0 - abs(along));
    }
    return wind.velocity + gust * wind.strength;
}

// The impulse in `h` seconds on a piece of rope, in a fluid of this density and viscosity. The drag at most stops it.
fn rope_drag(relative: vec3f, piece: vec3f, radius: f32, fluid: vec2f, response: f32, h: f32) -> vec3f {
    let along = unit(piece) * dot(unit(piece), relative);
    let speeds = vec2f(CYLINDER_DRAG * length(relative - along), PI * SKIN_FRICTION * length(along));
    let rates = (fluid.x * radius * speeds + vec2f(4.0, 2.0) * fluid.y) * length(piece) * h;
    return mat2x3f(relative - along, along) * (rates / max(rates * response, vec2f(1.0)));
}

fn blow_on(vertex: u32, index: u32) {
    let member = &members[index];
    let position = vertex_positions[vertex];
    let flow = wind_at(position.xyz);
    if (*member).kind == CLOTH_MEMBER {
        // Each vertex catches the air of the area that it has the mass of, so that a flat sheet falls flat.
        let normal = unit(vertex_areas[vertex].xyz);
        let coefficients = (*member).aerodynamics.yz;
        let relative = flow - vertex_velocities[vertex].xyz;
        let rate = 0.5 * wind.density * vertex_rests[vertex].w * (*member).aerodynamics.x * length(relative) * soft.h;
        let cosine = dot(unit(relative), normal);
        let force = relative * ((coefficients.x - coefficients.y) * cosine * cosine + SKIN_FRICTION) + normal * (coefficients.y * dot(relative, normal));
        let overshoot = rate * (max(coefficients.x, coefficients.y) + SKIN_FRICTION) * vertex_velocities[vertex].w;
        push_vertex(vertex, force * (rate / max(overshoot, 1.0)));
    }
    for (var side = 0u; side < 2u && (*member).kind == ROPE_MEMBER; side++) {
        let other = clamp(vertex + 2u * side, (*member).vertices.x + 1u, (*member).vertices.y) - 1u;
        let half = 0.5 * (vertex_positions[other].xyz - position.xyz);
        let velocity = vertex_velocities[vertex];
        push_vertex(vertex, rope_drag(flow - velocity.xyz, half, position.w, vec2f(wind.density, AIR_VISCOSITY), velocity.w, soft.h));
    }
}
