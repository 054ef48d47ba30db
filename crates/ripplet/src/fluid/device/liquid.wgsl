// The particles, in the order of the last neighbour search, and their moves.

// What the survey has found a particle to be, in the last number of its tags.
const DRIVEN = 1u;
const DRAINED = 2u;

// The fields of the status.
const WALL_SPEED = 0u;
const MOST_LISTED = 1u;
const IS_COUPLED = 2u;
const THICKNESS = 3u;

var<uniform> liquid: LiquidSetting;
var<storage, read_write> liquid_status: array<atomic<u32>, 4>;
var<storage, read_write> materials: array<DeviceMaterial>;
// Positions in metres, with the pressures.
var<storage, read_write> particles: array<vec4f>;
// With a one where a wall bore on it.
var<storage, read_write> particle_velocities: array<vec4f>;
// The two halves of its id, and its material.
var<storage, read_write> particle_tags: array<vec4u>;
var<storage, read_write> shears: array<Shear>;
var<storage, read_write> frozen_particles: atomic<u32>;

fn raise_liquid(field: u32, value: f32) {
    if value > 0.0 && atomicLoad(&liquid_status[field]) < bitcast<u32>(value) {
        atomicMax(&liquid_status[field], bitcast<u32>(value));
    }
}

// A pressure p does the work p·V·δC on a particle of volume V, and λ is per spacing moved.
fn impulse_per_pascal() -> f32 {
    return liquid.h * liquid.spacing * liquid.spacing;
}

// The guard has left the moves of the particles at walls in `changes`.
fn move_particles(index: Item) {
    let own = touches_of(index);
    let velocity = flows[index].xyz;
    var path = changes[index].xyz;
    if own.x == own.y {
        path = wanted_move(index);
    }
    let position = particles[index].xyz + path;
    let pressure = (pressures[index].impulse + kicks[index].w) / impulse_per_pascal();
    if is_sound(position, velocity) && is_within(vec3f(pressure), HUGE) {
        particles[index] = vec4f(position, pressure);
        particle_velocities[index] = vec4f(velocity, f32(own.x < own.y));
    } else {
        particles[index].w = 0.0;
        particle_velocities[index] = vec4f(0.0);
        atomicAdd(&frozen_particles, 1u);
    }
}
