// Sorts the particles into the cells of a hashed grid, each as wide as the kernel's support, and makes their records.

var<storage, read_write> particle_keys: array<vec2u>;
var<storage, read_write> cell_starts: array<u32>;
var<storage, read_write> unsorted_particles: array<vec4f>;
var<storage, read_write> unsorted_velocities: array<vec4f>;
var<storage, read_write> unsorted_tags: array<vec4u>;
var<storage, read_write> unsorted_shears: array<Shear>;
// Positions in the solver's units, with the inverse masses.
var<storage, read_write> places: array<vec4f>;
// Velocities, at first with the viscosities, and once they have been pushed with x·v.
var<storage, read_write> flows: array<vec4f>;

fn to_solver(position: vec3f) -> vec3f {
    return rounded((position - liquid.origin) / liquid.spacing);
}

fn cell_of_place(place: vec3f) -> vec3i {
    return cell_at(place * (1.0 / SUPPORT));
}

// The particles in the row of three cells round `cell`, as two runs, since the row may wrap round the table.
fn row_of_cells(cell: vec3i) -> vec4u {
    let first = bucket_of(cell - vec3i(1, 0, 0), liquid.bits.xyz);
    let last = bucket_of(cell + vec3i(1, 0, 0), liquid.bits.xyz);
    let mask = (1u << liquid.bits.x) - 1u;
    if first < last {
        return vec4u(cell_starts[first], cell_starts[last + 1u], 0u, 0u);
    }
    return vec4u(cell_starts[first], cell_starts[(first | mask) + 1u], cell_starts[last & ~mask], cell_starts[last + 1u]);
}

// The particle at a place in those runs.
fn in_runs(runs: vec4u, place: u32) -> u32 {
    return runs.x + place + select(0u, runs.z - runs.y, runs.x + place >= runs.y);
}

// What has been drained sorts to the end.
fn hash_particles(index: Item) {
    let bucket = bucket_of(cell_of_place(to_solver(particles[index].xyz)), liquid.bits.xyz);
    particle_keys[index] = vec2u(select(bucket, 1u << liquid.bits.w, particle_tags[index].w == DRAINED), index);
}

fn gather_particles(index: Item) {
    let before = particle_keys[index].y;
    let tags = unsorted_tags[before];
    let material = &materials[tags.z];
    particles[index] = unsorted_particles[before];
    particle_tags[index] = tags;
    places[index] = vec4f(to_solver(unsorted_particles[before].xyz), only(1.0 / (*material).mass, tags.w != DRIVEN));
    flows[index] = vec4f(unsorted_velocities[before].xyz, min((*material).explicit_viscosity, (*material).density * liquid.stable_viscosity));
    if liquid.is_viscous != 0u {
        shears[index] = unsorted_shears[before];
    }
}
