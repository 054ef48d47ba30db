// Shear thinning by Cross's law, from each particle's rate of shear at the start of the substep.

// In 1/s.
fn shear_rate(index: u32) -> f32 {
    var spread = diagonal_matrix(vec3f(1e-3));
    var moments = mat3x3f();
    for (var term = list_start(index); term < list_ends[index]; term += GROUP) {
        let neighbour = neighbours[term];
        let offset = places[neighbour.index].xyz - places[index].xyz;
        spread += outer(offset, offset * neighbour.factor);
        moments += outer(offset, (flows[neighbour.index].xyz - flows[index].xyz) * neighbour.factor);
    }
    let slopes = inverted(spread) * moments;
    let twice = slopes + transpose(slopes);
    return sqrt(0.5 * contract(twice, twice)) / liquid.spacing;
}

fn viscosity_of(index: u32) -> f32 {
    let material = materials[particle_tags[index].z];
    if material.thins == 0u {
        return material.implicit_viscosity + only(material.explicit_viscosity, material.is_viscous != 0u);
    }
    let law = material.thinning;
    let thinning = pow(max(law.y * shear_rate(index), 1e-30), law.z);
    return max(law.x + (material.implicit_viscosity - law.x) / (1.0 + thinning), material.least_viscosity);
}
