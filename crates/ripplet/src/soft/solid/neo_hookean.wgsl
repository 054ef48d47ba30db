// The material of a soft body. Its numbers are μ and λ.

// The stress at one F, and a bound on its slope.
struct Stress {
    stress: mat3x3f,
    cofactors: mat3x3f,
    stiffness: f32,
    bulk: f32,
}

fn stress_at(material: vec2f, gradient: mat3x3f) -> Stress {
    let minors = cofactors(gradient);
    let volume = dot(gradient[0], minors[0]);
    let inverse = 1.0 / max(volume, CRUSHED);
    let pressure = (volume - 1.0) * material.y + (min(volume - CRUSHED, 0.0) * inverse - 1.0) * inverse * material.x;
    let stiffness = (abs(pressure) + max(pressure, 0.0)) * sqrt(contract(gradient, gradient) / 3.0) + material.x;
    return Stress(gradient * material.x + minors * pressure, minors, stiffness, max(inverse * inverse - 1.0, 0.0) * material.x + material.y);
}

fn stiffest(material: vec2f, gradient: mat3x3f) -> f32 {
    let strains = vec2f(contract(gradient, gradient) / 3.0, determinant(gradient)) - 1.0;
    return (dot(strains, strains) * 50.0 + 1.0) * (material.y + 2.0 * material.x);
}
