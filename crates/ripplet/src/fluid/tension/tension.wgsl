// Surface tension and wetting. A particle stands for samples: itself, and its images in every subset of its mirrors.

const MIRROR_DEPTH = DEPTH;

// The first of the mirrors of the particle in hand, and how many it has.
var<private> own_mirrors: vec2u;

fn tension_cell() -> f32 {
    return CELL * liquid.spacing;
}

// Returns how many subsets of mirrors there are, or none if the particle's tension is below `level`.
fn begin_samples(index: u32, level: f32, room: u32) -> u32 {
    own_mirrors = vec2u(mirror_starts[index] * MIRRORS, 0u);
    let has_mirrors = mirror_starts[index] < min(mirror_starts[index + 1u], room);
    while has_mirrors && own_mirrors.y < MIRRORS && mirrors[own_mirrors.x + own_mirrors.y].distance < HUGE {
        own_mirrors.y++;
    }
    return select(0u, 1u << own_mirrors.y, materials[particle_tags[index].z].surface_tension >= level);
}

// Its offset from the particle in cells, with its weight, which is zero if there is no such image.
fn image_of(subset: u32) -> vec4f {
    var image = vec4f(ZERO, 1.0 / (CELL * CELL * CELL));
    for (var own = 0u; (subset >> own) != 0u; own++) {
        let mirror = mirrors[own_mirrors.x + own];
        let gap = mirror.distance + dot(image.xyz, mirror.normal);
        if ((subset >> own) & 1u) != 0u {
            image = vec4f(image.xyz - mirror.normal * (2.0 * gap), image.w * only(saturate(DEPTH - gap), gap > 0.0));
        }
    }
    return image;
}

fn on_grid(index: u32, shift: vec3f) -> vec3f {
    return rounded(places[index].xyz / CELL + shift);
}

// The foot under a particle lies between it and its image, and needs no blocks but theirs.
fn claim_blocks(index: Item, shift: vec3f, slots: u32, room: u32) {
    let subsets = begin_samples(index, 1e-30, room);
    for (var subset = 0u; subset < subsets; subset++) {
        let image = image_of(subset);
        if image.w > 0.0 {
            claim_around(on_grid(index, shift) + image.xyz, slots);
        }
    }
}

fn spread_colour(index: Item, shift: vec3f, slots: u32, level: f32) {
    let subsets = begin_samples(index, level, NONE);
    for (var subset = 0u; subset < subsets; subset++) {
        let image = image_of(subset);
        if image.w > 0.0 {
            spread_sample(on_grid(index, shift) + image.xyz, image.w, slots);
        }
    }
}

// The grid leaves a small net force, of the order of its noise. This totals it, with the sizes of the forces.
fn total_pulls(index: Lane, shift: vec3f, slots: u32, level: f32) {
    var sum = vec4f(0.0);
    let subsets = select(0u, begin_samples(min(index, item_count - 1u), level, NONE), index < item_count);
    for (var subset = 0u; subset < subsets; subset++) {
        let image = image_of(subset);
        if image.w > 0.0 {
            let slope = read_field(on_grid(index, shift) + image.xyz, slots, 0u).xyz;
            sum += vec4f(slope, largest(abs(slope))) * image.w;
        }
    }
    tally(0u, sum, true);
}

// `scale` turns the grid's gradients into impulses.
fn pull_surface(index: Item, shift: vec3f, slots: u32, level: f32, scale: f32, feet_each: u32) {
    let subsets = begin_samples(index, level, NONE);
    let excess = totals[0].xyz * inverse_or_zero(totals[0].w);
    var own = ZERO;
    var loads: array<Six, MIRRORS>;
    // After the images come the feet.
    for (var sample = 0u; sample < subsets + select(0u, own_mirrors.y, subsets > 0u); sample++) {
        let is_foot = sample >= subsets;
        let which = select(firstLeadingBit(sample), sample - subsets, is_foot);
        let mirror = mirrors[own_mirrors.x + min(which, own_mirrors.y)];
        var image = image_of(select(sample, 0u, is_foot));
        if is_foot {
            image = vec4f(mirror.normal * -mirror.distance, only(image.w, mirror.distance < 2.0 && walls[mirror.wall].wettability != 0.0));
        }
        if image.w == 0.0 {
            continue;
        }
        let field = read_field(on_grid(index, shift) + image.xyz, slots, u32(is_foot));
        let impulse = (field.xyz - excess * largest(abs(field.xyz))) * (-scale * image.w);
        if is_foot {
            // The particle and its image each add the spline of their distance to the colour on the wall.
            let near = spline(mirror.distance);
            let force = (field.xyz - mirror.normal * dot(mirror.normal, field.xyz)) * near.x + mirror.normal * (near.y * field.w);
            let wetting = force * (2.0 * walls[mirror.wall].wettability * scale * image.w);
            own += wetting;
            loads[which][0] -= wetting;
        } else if sample == 0u {
            own += impulse;
        } else {
            loads[which] += Six(impulse, cross(image.xyz * tension_cell(), impulse));
        }
    }
    kicks[index] += vec4f(own * places[index].w, 0.0);
    for (var which = 0u; which < own_mirrors.y; which++) {
        push_mirror(own_mirrors.x + which, feet_each, loads[which]);
    }
}
