// Each line is a rectangle on the screen, in which a capsule is drawn with a soft edge.

var<storage> lines: array<Line>;

struct LinePoint {
    @builtin(position) clip: vec4f,
    // In samples: along it from its middle, across it, and half its length.
    @location(0) place: vec3f,
    @location(1) @interpolate(flat) line: u32,
}

// `own`, brought in front of the near plane.
fn clipped_end(own: vec4f, other: vec4f) -> vec4f {
    return select(own, mix(own, other, (1.01 * own.z - own.w) / (other.w - own.w)), own.w < own.z);
}

@vertex
fn place_line(@builtin(vertex_index) index: u32, @builtin(instance_index) line: u32) -> LinePoint {
    let whole = array(to_clip(camera(), lines[line].start), to_clip(camera(), lines[line].end));
    if max(whole[0].w, whole[1].w) <= 1.02 * whole[0].z {
        return LinePoint();
    }
    let start = clipped_end(whole[0], whole[1]);
    let end = clipped_end(whole[1], whole[0]);
    let half_size = 0.5 * vec2f(optics.size);
    let span = (end.xy / end.w - start.xy / start.w) * half_size;
    let along = select(vec2f(1.0, 0.0), normalize(span), length(span) > 1e-3);
    let corner = quad_corner(index);
    let margin = corner * (0.5 * lines[line].width + 1.0);
    let own = select(start, end, corner.x > 0.0);
    let shift = (along * margin.x + vec2f(-along.y, along.x) * margin.y) / half_size;
    return LinePoint(vec4f(own.xyz / own.w + vec3f(shift, 0.0), 1.0), vec3f(margin + vec2f(0.5 * length(span) * corner.x, 0.0), 0.5 * length(span)), line);
}

// The allowance lets a line lie on a surface.
fn is_hidden(clip: vec4f, samples: f32) -> bool {
    return camera().scale.z / clip.z * (1.0 - samples / optics.focal_length) > solid_depth(vec2i(clip.xy));
}

@fragment
fn blend_line(point: LinePoint) -> @location(0) vec4f {
    let line = lines[point.line];
    let cover = saturate(0.5 * line.width + 0.5 - length(vec2f(max(abs(point.place.x) - point.place.z, 0.0), point.place.y)));
    let liquid = liquid_depth(point.clip.xy);
    let is_under = camera().scale.z / point.clip.z > liquid + 0.01 * optics.reach;
    return vec4f(line.color, 1.0) * (cover * select(line.opacity, line.hidden, is_under || is_hidden(point.clip, 4.0 * line.width)));
}

@fragment
fn blend_wire(@builtin(position) clip: vec4f) -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 0.0, select(0.9, 0.0, is_hidden(clip, 4.0)));
}
