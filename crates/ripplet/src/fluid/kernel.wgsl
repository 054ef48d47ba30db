// The smoothing kernel between particles, in units of the spacing.

// The weight w and the factor f at the square of a distance.
fn weight_and_factor(squared: f32) -> vec2f {
    let t = max(1.0 - squared / (SUPPORT * SUPPORT), 0.0);
    let core = max(1.0 - squared / (CORE * CORE), 0.0);
    // Estrin's scheme, written out for the eight terms.
    const_assert TERMS == 8u;
    let low = (COEFFICIENTS[0] + COEFFICIENTS[1] * t) + (COEFFICIENTS[2] + COEFFICIENTS[3] * t) * (t * t);
    let high = (COEFFICIENTS[4] + COEFFICIENTS[5] * t) + (COEFFICIENTS[6] + COEFFICIENTS[7] * t) * (t * t);
    return (low + high * (t * t * t * t)) * vec2f(t * t, t) + vec2f(core * core, core * 4.0 / (CORE * CORE)) * CORE_WEIGHT;
}
