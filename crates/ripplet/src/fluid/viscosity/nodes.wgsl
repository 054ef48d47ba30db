// The vertices and bodies that the liquid drags, as unknowns of its conjugate gradients.

struct ViscousNode {
    residual: Six,
    push: Six,
    direction: Six,
    // The velocity that it has gained in this solve.
    gained: Six,
    conditioner: f32,
    // The mean inverse mass of its holds' parts of it.
    give: f32,
}

var<storage, read_write> viscous_nodes: array<ViscousNode>;

fn dot_six(a: Six, b: Six) -> f32 {
    return dot(a[0], b[0]) + dot(a[1], b[1]);
}

// The velocity and the spin that an impulse and a torque give a node.
fn node_response(node: u32, push: Six) -> Six {
    if node < census.vertices {
        return Six(push[0] * vertex_velocities[node].w, ZERO);
    }
    return Six(push[0] * movers[node - census.vertices].mobility, full(movers[node - census.vertices].inverse_inertia) * push[1]);
}

fn field_of(node: u32, is_gained: bool) -> Six {
    if is_gained {
        return viscous_nodes[node].gained;
    }
    return viscous_nodes[node].direction;
}

// The wall's velocity at a hold, if its nodes had their directions or their gains for velocities.
fn sample_nodes(touch: Touch, is_gained: bool) -> vec3f {
    if !is_soft_wall(touch.wall) {
        let field = field_of(census.vertices + touch.wall, is_gained);
        return field[0] + cross(field[1], touch.weights);
    }
    let corners = soft_triangles[touch.triangle];
    return mat3x3f(field_of(corners.x, is_gained)[0], field_of(corners.y, is_gained)[0], field_of(corners.z, is_gained)[0]) * touch.weights;
}

fn weigh_nodes(node: Item) {
    let mean = node_sums[node][0].xyz * inverse_or_zero(node_sums[node][0].x);
    viscous_nodes[node].give = mean.y;
    viscous_nodes[node].conditioner = 1.0 / (1.0 + mean.z);
}

// Returns r·z, and the squared error of its holds' velocities.
fn advance_node(index: u32, is_first: bool) -> vec3f {
    var node = viscous_nodes[index];
    let sum = Six(node_sums[index][0].xyz, node_sums[index][1].xyz);
    node.gained += node.direction * descent.stride;
    node.residual -= (node.push + sum) * descent.stride;
    if is_first {
        node = ViscousNode(sum, Six(), Six(), Six(), node.conditioner, node.give);
    }
    viscous_nodes[index] = node;
    return vec3f(node.conditioner, node.give, 0.0) * dot_six(node.residual, node_response(index, node.residual));
}

fn steer_node(index: u32) {
    let push = viscous_nodes[index].residual * viscous_nodes[index].conditioner + viscous_nodes[index].push * descent.keep;
    viscous_nodes[index].push = push;
    viscous_nodes[index].direction = node_response(index, push);
}
