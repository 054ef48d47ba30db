// After Lottes's FXAA (2009): an edge is followed to its next step, and the nearer that is, the more is taken from across it.

const LONGEST_STAIR = 12.0;

fn lightness_at(place: vec2f) -> f32 {
    return luminance(textureSampleLevel(source, bilinear, place / vec2f(optics.size), 0.0).rgb);
}

// How far the edge goes one way, and how the lightness on it has changed there.
fn stair_end(start: vec2f, along: vec2f, contrast: f32) -> vec2f {
    var end = vec2f(0.0);
    while end.x < LONGEST_STAIR && abs(end.y) < 0.25 * abs(contrast) {
        end = vec2f(end.x + 1.0, lightness_at(start + along * (end.x + 1.0)) - lightness_at(start));
    }
    return end;
}

@fragment
fn smooth_edges(pixel: Pixel) -> @location(0) vec4f {
    let at = pixel.at.xy;
    let changes = vec4f(lightness_at(at + vec2f(1.0, 0.0)), lightness_at(at - vec2f(1.0, 0.0)), lightness_at(at + vec2f(0.0, 1.0)), lightness_at(at - vec2f(0.0, 1.0))) - lightness_at(at);
    let diagonals = vec2f(lightness_at(at + 0.5) - lightness_at(at - 0.5), lightness_at(at + vec2f(0.5, -0.5)) - lightness_at(at - vec2f(0.5, -0.5)));
    let is_level = abs(diagonals.x - diagonals.y) > abs(diagonals.x + diagonals.y);
    let pair = select(changes.xy, changes.zw, is_level);
    let contrast = select(pair.y, pair.x, abs(pair.x) > abs(pair.y));
    let across = select(vec2f(1.0, 0.0), vec2f(0.0, 1.0), is_level) * select(-1.0, 1.0, abs(pair.x) > abs(pair.y));
    var shift = 0.0;
    if abs(contrast) > 0.04 {
        let ahead = stair_end(at + 0.5 * across, across.yx, contrast);
        let behind = stair_end(at + 0.5 * across, -across.yx, contrast);
        let nearest = select(behind, ahead, ahead.x < behind.x);
        shift = select(0.0, 0.5 - (nearest.x - 0.5) / (ahead.x + behind.x - 1.0), nearest.y * contrast > 0.0);
    }
    return textureSampleLevel(source, bilinear, (at + across * shift) / vec2f(optics.size), 0.0);
}
