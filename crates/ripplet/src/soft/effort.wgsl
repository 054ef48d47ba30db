// How one substep is solved.

// The over-relaxation for elements whose own frequency has this square.
fn suited_relaxation(frequency_squared: f32) -> f32 {
    let rate = 1.0 / (1.0 + frequency_squared * soft.h * soft.h * 0.7);
    return min(soft.relaxation, 2.0 / (1.0 + sqrt(rate * (2.0 - rate))));
}

// That of one pass, which rises to `most`.
fn relaxation_of(count: u32, most: f32) -> f32 {
    return select(min(1.0 + f32(count) / f32(count + 1u), most), 1.0, count + 1u == soft.passes);
}

// The part of an element's last impulse that starts this substep, if a plain pass removes the share `rate` of its error.
fn carried(rate: f32, worth: f32) -> f32 {
    return min((rate * TRUSTED * worth + 1.0) * HANDED_ON, 1.0) * soft.rescale;
}

// How far a turn moves the tip of a vector.
fn turning_of(turn: vec4f, vector: vec3f) -> vec3f {
    let twice = 2.0 * cross(turn.xyz, vector);
    return twice * turn.w + cross(turn.xyz, twice);
}
