// The deformables and their vertices.

const MEMBER_LIMIT = 1u << MEMBER_BITS;
const CLOTH_MEMBER = CLOTH;
const ROPE_MEMBER = ROPE;
const SOLID_MEMBER = SOLID;

// What a substep knows of a deformable as a whole.
struct MemberState {
    // Its rigid motion: the centre of mass, and the velocity there.
    center: vec3f,
    mean: vec3f,
    spin: vec3f,
    inverse_inertia: Sym3,
    // How that is foreseen to turn it, if it is free.
    turn: vec4f,
    // The spin that undoes what its springs have wrongly given it.
    twist: vec3f,
    // Where shape matching puts the first vertex of its rest shape.
    offset: vec3f,
    // The row of its gas: the value, the compliance, the response, and the impulse with its last change.
    gas_row: vec3f,
    gas_impulse: vec2f,
    // Whether a rope needs no more passes.
    is_settled: u32,
}

var<storage, read_write> members: array<SoftMember>;
var<storage, read_write> member_states: array<MemberState>;
var<storage, read_write> member_reports: array<MemberReport>;
var<storage, read_write> soft_triangles: array<vec4u>;
var<storage, read_write> fan_starts: array<u32>;
var<storage, read_write> fans: array<u32>;
// With the radii.
var<storage, read_write> vertex_positions: array<vec4f>;
// With the inverse masses, as are the moves.
var<storage, read_write> vertex_velocities: array<vec4f>;
var<storage, read_write> vertex_moves: array<vec4f>;
// The momentum as the step began, and impulses since from everything but gravity and the deformable's own elements.
var<storage, read_write> vertex_received: array<vec3f>;
var<storage, read_write> vertex_remainders: array<vec3f>;
var<storage, read_write> vertex_starts: array<vec3f>;
// With the masses.
var<storage, read_write> vertex_rests: array<vec4f>;
var<storage, read_write> vertex_members: array<u32>;
// A third of the area vectors round each, with a one in a solid.
var<storage, read_write> vertex_areas: array<vec4f>;

fn soft_corners(triangle: u32) -> mat3x3f {
    let own = soft_triangles[triangle];
    return mat3x3f(vertex_positions[own.x].xyz, vertex_positions[own.y].xyz, vertex_positions[own.z].xyz);
}

fn add_velocity(vertex: u32, impulse: vec3f) {
    let velocity = vertex_velocities[vertex];
    vertex_velocities[vertex] = vec4f(velocity.xyz + impulse * velocity.w, velocity.w);
}

// Gives a vertex an impulse from outside.
fn push_vertex(vertex: u32, impulse: vec3f) {
    add_velocity(vertex, impulse);
    vertex_received[vertex] += impulse;
}

fn measure_areas(vertex: Item) {
    var sum = ZERO;
    for (var place = fan_starts[vertex]; place < fan_starts[vertex + 1u]; place++) {
        sum += area_vector(soft_corners(fans[place]));
    }
    vertex_areas[vertex] = vec4f(sum / 6.0, f32(members[vertex_members[vertex]].kind == SOLID));
}
