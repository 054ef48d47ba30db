struct ParticlePoint {
    @builtin(position) clip: vec4f,
    // From its centre, in the plane of its square.
    @location(0) offset: vec3f,
    @location(1) @interpolate(flat) particle: u32,
}

fn axes_of_blob(particle: u32) -> mat3x3f {
    return mat3x3f(blobs[particle].axes[0], blobs[particle].axes[1], blobs[particle].axes[2]);
}

fn sight_line(lens: Lens, point: vec3f) -> vec3f {
    return select(unit(point), lens.axes[2], lens.is_parallel != 0u);
}

@vertex
fn place_particle(@builtin(vertex_index) index: u32) -> ParticlePoint {
    let particle = particles[index / 6u];
    if styles[particle.style].medium != NO_MEDIUM {
        return ParticlePoint();
    }
    let ahead = sight_line(own_lens(), particle.position);
    let right = unit(cross(ahead, own_lens().axes[1]));
    let up = cross(right, ahead);
    let axes = axes_of_blob(index / 6u);
    // The margin is for perspective.
    let corner = quad_corner(index % 6u) * vec2f(length(right * axes), length(up * axes)) * 1.1;
    let offset = right * corner.x + up * corner.y;
    return ParticlePoint(to_clip(own_lens(), particle.position + offset), offset, index / 6u);
}

// The point on it and the normal there, or zeros. In the frame of its axes it is the unit sphere.
fn hit_particle(point: ParticlePoint) -> mat2x3f {
    let center = particles[point.particle].position;
    let axes = axes_of_blob(point.particle) * (1.0 / crowd.spacing);
    let duals = mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * (1.0 / determinant(axes));
    let direction = normalize(sight_line(own_lens(), center + point.offset) * duals);
    let start = point.offset / crowd.spacing * duals;
    let nearest = start - direction * dot(start, direction);
    if square(nearest) > 1.0 {
        return mat2x3f();
    }
    let hit = nearest - direction * sqrt(1.0 - square(nearest));
    return mat2x3f(center + axes * hit * crowd.spacing, normalize(duals * hit));
}

@fragment
fn store_particle(point: ParticlePoint) -> StoredAt {
    let hit = hit_particle(point);
    if all(hit[1] == vec3f(0.0)) {
        discard;
    }
    let style = styles[particles[point.particle].style];
    let value = select(particles[point.particle].value, blobs[point.particle].fullness * style.density, style.shows_density != 0u);
    let color = select(style.color, ramp_color((value - style.low) / (style.high - style.low)), style.is_ramped != 0u);
    // Part of the colour is its own light, so that it can be read in the shade.
    return store_at(Surface(0.7 * color, 1.0, hit[1], 0.45, 0.15 * color, 0.0, 1.0, false), hit[0]);
}

@fragment
fn cast_particle_shadow(point: ParticlePoint) -> @builtin(frag_depth) f32 {
    let hit = hit_particle(point);
    if all(hit[1] == vec3f(0.0)) {
        discard;
    }
    return to_clip(own_lens(), hit[0]).z;
}
