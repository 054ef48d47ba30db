// Bending: XPBD rows on the dihedral angle across each inner edge.

var<storage, read_write> hinges: array<DeviceHinge>;

// Every so many passes solve a cloth's hinges, or none if they are not stiff.
fn hinge_stride(member: u32) -> u32 {
    let needed = members[member].bending_effort * soft.h;
    return select(0u, u32(max(f32(soft.passes) / max(needed, STIFF), 1.0)), needed > STIFF);
}

fn hinge_slopes(hinge: DeviceHinge) -> mat4x3f {
    let end = -(hinge.wings[0].xyz * hinge.wings[0].w + hinge.wings[1].xyz * hinge.wings[1].w);
    return mat4x3f(-(end + hinge.wings[0].xyz + hinge.wings[1].xyz), end, hinge.wings[0].xyz, hinge.wings[1].xyz);
}

// The impulse that solves the row, of which `old` has been applied.
fn hinge_impulse(hinge: DeviceHinge, old: f32) -> f32 {
    let slopes = hinge_slopes(hinge);
    let first = vertex_velocities[hinge.corners.x].xyz;
    let rate = dot(slopes[1], vertex_velocities[hinge.corners.y].xyz - first) + dot(slopes[2], vertex_velocities[hinge.corners.z].xyz - first)
        + dot(slopes[3], vertex_velocities[hinge.corners.w].xyz - first);
    return (hinge.bias + old * hinge.response + rate) * hinge.gain;
}

fn turn_hinge(hinge: DeviceHinge, impulse: f32) {
    let pushes = hinge_slopes(hinge) * -impulse;
    add_velocity(hinge.corners.x, pushes[0]);
    add_velocity(hinge.corners.y, pushes[1]);
    add_velocity(hinge.corners.z, pushes[2]);
    add_velocity(hinge.corners.w, pushes[3]);
}

// Most cloth bends so easily that it is solved as it is measured.
fn warm_start_hinge(index: Row) {
    var hinge = hinges[index];
    let start = vertex_positions[hinge.corners.x].xyz;
    let edge = vertex_positions[hinge.corners.y].xyz - start;
    let wings = mat2x3f(vertex_positions[hinge.corners.z].xyz - start, vertex_positions[hinge.corners.w].xyz - start);
    let normals = mat2x3f(cross(edge, wings[0]), cross(wings[1], edge));
    // A wing that has been crushed flat counts as a hundredth of the edge high.
    let lowest = square(edge) * square(edge) * 1e-4;
    let along = edge * wings * inverse_or_zero(square(edge));
    hinge.wings[0] = vec4f(normals[0] * (-length(edge) * inverse_or_zero(max(square(normals[0]), lowest))), along.x);
    hinge.wings[1] = vec4f(normals[1] * (-length(edge) * inverse_or_zero(max(square(normals[1]), lowest))), along.y);
    let slopes = hinge_slopes(hinge);
    hinge.response = square(slopes[0]) * vertex_velocities[hinge.corners.x].w + square(slopes[1]) * vertex_velocities[hinge.corners.y].w
        + square(slopes[2]) * vertex_velocities[hinge.corners.z].w + square(slopes[3]) * vertex_velocities[hinge.corners.w].w;
    let stiffness = hinge.stiffness * soft.h * soft.h;
    hinge.gain = stiffness / (stiffness * hinge.response + 1.0);
    let bent = angle(dot(cross(normals[0], normals[1]), edge), dot(normals[0], normals[1]) * length(edge)) - hinge.rest_angle;
    let most = MOST_TURN * inverse_or_zero(hinge.gain * hinge.response);
    hinge.bias = clamp(bent - only(2.0 * PI * sign(bent), abs(bent) > PI), -most, most) / soft.h;

    let stride = hinge_stride(hinge.member);
    let worth = select(soft.worth, f32((soft.passes + stride - 1u) / max(stride, 1u)), stride > 1u);
    hinge.impulse = select(hinge.impulse * carried(1.0 - hinge.gain * hinge.response, worth), hinge_impulse(hinge, 0.0), stride == 0u);
    hinges[index] = hinge;
    turn_hinge(hinge, hinge.impulse);
}

fn solve_hinge(index: Row, count: u32) {
    let hinge = hinges[index];
    let stride = hinge_stride(hinge.member);
    if stride > 0u && count % stride == 0u {
        let change = (hinge_impulse(hinge, hinge.impulse) - hinge.impulse) * relaxation_of(count, select(soft.relaxation, 1.0, stride > 1u));
        hinges[index].impulse = hinge.impulse + change;
        turn_hinge(hinge, change);
    }
}
