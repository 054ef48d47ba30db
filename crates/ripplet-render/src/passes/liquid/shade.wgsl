// The sun's rays go straight. Each is dimmed by the liquid that it crosses, and brightened where the surface would focus it.

// Where each ray first enters and last leaves, as shares of the lens's depth; its gain; and a one if it meets any liquid.
var liquid_spans: texture_2d<f32>;
// The optical depth of all that it crosses.
var liquid_depths: texture_2d<f32>;

struct Shade {
    @location(0) span: vec4f,
    @location(1) depth: vec4f,
}

// A bundle of rays whose directions diverge by d has its area times (1 + s·d/2)² after a length s. The floor stands for the
// width of the sun, which keeps a focus finite.
fn focus(point: vec3f, index: f32, length: f32) -> f32 {
    let lens = optics.lenses[LIQUID_LENS];
    let normal = liquid_normal(point);
    var divergence = 0.0;
    for (var tap = 0u; tap < 4u; tap++) {
        let aside = axes_of(lens) * vec3f(on_circle(f32(tap) / 4.0), 0.0);
        let along = aside - normal * dot(normal, aside);
        divergence += dot(refract(lens.axes[2], liquid_normal(point + along * (2.0 * field.cell)), 1.0 / index), aside) / (4.0 * field.cell);
    }
    let width = 1.0 + 0.5 * length * divergence;
    return max(1.6 / (width * width + 0.6), 0.55);
}

@fragment
fn shine_through_liquid(pixel: Pixel) -> Shade {
    let lens = optics.lenses[LIQUID_LENS];
    let start = axes_of(lens) * local_at(lens, pixel.share);
    var shade: Shade;
    var gone = 0.0;
    var longest = 0.0;
    for (var body = 0u; body < 4u; body++) {
        let entry = cross_surface(start + lens.axes[2] * gone, lens.axes[2], HUGE, false);
        if entry.distance == HUGE {
            break;
        }
        gone += entry.distance;
        let point = start + lens.axes[2] * gone;
        let length = min(cross_surface(point + lens.axes[2] * (0.01 * field.cell), lens.axes[2], HUGE, true).distance, 1.0 / lens.scale.z);
        let medium = medium_of(mixture_along(point, lens.axes[2] * length, 0.5));
        let reflected = fresnel(saturate(-dot(entry.normal, lens.axes[2])), 1.0 / medium.refractive_index);
        shade.depth += vec4f(medium.extinction * length - log(max(1.0 - reflected, 0.5)), 0.0);
        if length > longest {
            longest = length;
            shade.span.z = select(focus(point, medium.refractive_index, length), 1.0, entry.is_glass);
        }
        shade.span = vec4f(select(shade.span.x, gone * lens.scale.z, body == 0u), (gone + length) * lens.scale.z, shade.span.z, 1.0);
        gone += length + 0.1 * field.cell;
    }
    return Shade(shade.span, min(shade.depth, vec4f(20.0)));
}

// What is left of the sun at a point.
fn through_liquid(point: vec3f) -> vec3f {
    let clip = to_clip(optics.lenses[LIQUID_LENS], point);
    let span = textureSampleLevel(liquid_spans, bilinear, share_of(clip), 0.0);
    if span.w == 0.0 || any(abs(clip.xy) > vec2f(1.0)) {
        return vec3f(1.0);
    }
    let crossed = saturate(((1.0 - clip.z) * span.w - span.x) / max(span.y - span.x, 1e-4));
    return exp(-textureSampleLevel(liquid_depths, bilinear, share_of(clip), 0.0).rgb * crossed) * (1.0 + (span.z - span.w) * crossed);
}
