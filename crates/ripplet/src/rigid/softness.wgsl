// Soft constraints. With a rate and a leak of zero, a row only stops motion.

struct Softness {
    rate: f32,
    leak: f32,
}

fn softness_of(stiffness: f32, quick_rate: f32, h: f32, resolution: f32) -> Softness {
    let rate = quick_rate / (1.0 + quick_rate * h);
    let give = rate * resolution * resolution;
    return Softness(rate, give / (give + stiffness * h));
}
