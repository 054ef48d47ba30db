// Fog of density ρ·exp(-y/H). From y₀ to y₁ over a length s its depth is ρ·s·exp(-min y/H)·(1 - exp(-Δ))/Δ, with Δ = |y₁ - y₀|/H.

var<uniform> mist: Mist;

// The share of a point's light that reaches the eye.
fn clearness(point: vec3f) -> f32 {
    let rise = point.y * mist.thinning;
    let mean = select(1.0 - 0.5 * abs(rise), (1.0 - exp(-abs(rise))) / abs(rise), abs(rise) > 1e-2);
    return exp(-mist.density * length(point) * mean * exp(min(-mist.eye - min(rise, 0.0), 30.0)));
}

// It scatters evenly, so it glows with the mean of all the light.
fn fog_light() -> vec3f {
    return daylight.harmonics[0] + daylight.sunlight / (4.0 * PI);
}

fn fogged(light: vec3f, point: vec3f) -> vec3f {
    return mix(fog_light(), light, clearness(point));
}
