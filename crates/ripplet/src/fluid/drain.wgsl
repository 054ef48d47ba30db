// Regions that take liquid out of the world.

var<storage, read_write> outlets: array<Outlet>;
var<storage, read_write> drained: array<atomic<u32>>;

// True if one of so many outlets has taken the particle. A thin drain lies between where it was and where it is.
fn drain(index: u32, count: u32, last_substep: f32) -> bool {
    let material = particle_tags[index].z;
    for (var own = 0u; own < count; own++) {
        let outlet = outlets[own];
        let point = to_local(outlet.pose, particles[index].xyz);
        var is_taken = material == outlet.material && all(abs(point) < outlet.half);
        if outlet.shape != NONE && (materials[material].groups & outlet.mask) != 0u {
            let path = unrotate(outlet.pose.rotation, particle_velocities[index].xyz * last_substep);
            is_taken = contains(outlet.shape, point) != (outlet.is_outside != 0u);
            is_taken |= outlet.is_outside == 0u && first_crossing(outlet.shape, point - path, path) <= 1.0;
        }
        if is_taken {
            atomicAdd(&drained[own], 1u);
            return true;
        }
    }
    return false;
}
