// Patches of height fields, and their layers of ground.

var<storage> patches: array<Patch>;
var<storage> heights: array<f32>;

struct TerrainPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    // In the field's frame.
    @location(1) local: vec3f,
    // Above zero on its sides.
    @location(2) drop: f32,
    @location(3) @interpolate(flat) leaf: u32,
}

fn height_at(leaf: Patch, node: vec2i) -> f32 {
    let at = vec2u(clamp(node, vec2i(0), vec2i(leaf.cells)));
    return heights[leaf.first_height + at.y * (leaf.cells.x + 1u) + at.x];
}

@vertex
fn place_terrain(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> TerrainPoint {
    let leaf = patches[drawn[item]];
    let stride = i32(leaf.stride);
    let cells = vec2i(leaf.cells);
    let step = vec2i(vec2u(index % PATCH_SIDE, index / PATCH_SIDE)) - 1;
    let wanted = vec2i(leaf.corner) + step * stride;
    let is_foot = any(wanted < vec2i(0)) || any(wanted - stride >= cells);
    var node = min(vec2i(leaf.corner) + clamp(step, vec2i(0), vec2i(i32(PATCH))) * stride, cells);
    let edges = select(select(vec2u(1u), leaf.strides.yw, step >= vec2i(i32(PATCH))), leaf.strides.xz, step <= vec2i(0));
    node = select(node - node % vec2i(edges.yx), node, node == cells);

    let level = leaf.origin.xz + vec2f(node) * leaf.cell.xz;
    let local = vec3f(level.x, select(height_at(leaf, node), leaf.origin.y, is_foot), level.y);
    let position = leaf.pose.position + rotate(leaf.pose.rotation, local);
    return TerrainPoint(to_clip(own_lens(), position), position, local, f32(is_foot), drawn[item]);
}

fn slope_at(leaf: Patch, node: vec2i) -> vec2f {
    let rise = vec2f(height_at(leaf, node + vec2i(1, 0)) - height_at(leaf, node - vec2i(1, 0)), height_at(leaf, node + vec2i(0, 1)) - height_at(leaf, node - vec2i(0, 1)));
    return rise / (vec2f(max(min(node + 1, vec2i(leaf.cells)) - max(node - 1, vec2i(0)), vec2i(1))) * leaf.cell.xz);
}

// From the finest heights, so that shading does not change with the detail.
fn terrain_normal(leaf: Patch, local: vec3f) -> vec3f {
    let at = (local.xz - leaf.origin.xz) / leaf.cell.xz;
    let node = vec2i(floor(at));
    let near = mix(slope_at(leaf, node), slope_at(leaf, node + vec2i(1, 0)), fract(at.x));
    let slope = mix(near, mix(slope_at(leaf, node + vec2i(0, 1)), slope_at(leaf, node + 1), fract(at.x)), fract(at.y));
    return rotate(leaf.pose.rotation, normalize(vec3f(-slope.x, 1.0, -slope.y)));
}

fn random_at(node: vec2i) -> f32 {
    var bits = bitcast<u32>(node.x) * 0x9e3779b1u + bitcast<u32>(node.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32((bits ^ (bits >> 13u)) >> 8u) / 16777216.0 - 0.5;
}

// Value noise about zero. Octaves that are finer than `footprint` fade.
fn mottle(place: vec2f, footprint: f32) -> f32 {
    var sum = 0.0;
    for (var scale = 1.0; scale < 100.0; scale *= 2.9) {
        let node = vec2i(floor(place * scale));
        let ease = smoothstep(vec2f(0.0), vec2f(1.0), fract(place * scale));
        let rows = mix(vec2f(random_at(node), random_at(node + vec2i(0, 1))), vec2f(random_at(node + vec2i(1, 0)), random_at(node + 1)), ease.x);
        sum += mix(rows.x, rows.y, ease.y) * inverseSqrt(scale) * saturate(1.0 - footprint * scale);
    }
    return sum;
}

// Each layer has a relief, from its texture or from noise. Near its border it shows where that stands highest.
@fragment
fn store_terrain(point: TerrainPoint) -> Stored {
    let leaf = patches[point.leaf];
    let mapping = mapping_of(point.local.xz);
    let flat = flat_normal(point.position, mat2x3f(dpdx(point.position), dpdy(point.position)));
    let grain = 2.0 / max(leaf.cell.y, leaf.cell.x);
    let noise = mottle(mapping.at * grain, length(mapping.steps[0] + mapping.steps[1]) * grain);
    var surface = plain_surface(coats[leaf.coat], select(terrain_normal(leaf, point.local), flat, point.drop > 0.0));
    for (var layer = 0u; layer <= coats[leaf.coat].layers; layer++) {
        let coat = coats[leaf.coat + layer];
        var texels = look_up_all(mapping, coat.density, coat.has_maps != 0u);
        let relief = select(noise, luminance(texels[layer].rgb) / max(luminance(coat.mean), 1e-3) - 1.0, coat.has_maps != 0u);
        let rise = (point.local.y - coat.above) / max(leaf.cell.y, 1e-20) + 0.1 * clamp(relief, -1.0, 1.0);
        let cover = select(smoothstep(-0.02, 0.02, rise), 1.0, layer == 0u);
        surface.albedo = mix(surface.albedo, coat.color * select(vec3f(1.0 + 0.25 * noise), texels[layer].rgb, coat.has_maps != 0u), cover);
        surface.roughness = mix(surface.roughness, coat.roughness, cover);
        surface.metallic = mix(surface.metallic, coat.metallic, cover);
        surface.glow = mix(surface.glow, coat.glow * texels[layer].rgb, cover);
    }
    return store(surface);
}
