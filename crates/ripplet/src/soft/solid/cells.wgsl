// Elastic tetrahedra, as XPBD rows of nine numbers.

const IDENTITY = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

var<storage, read_write> cells: array<DeviceCell>;

fn as_matrix(columns: array<vec3f, 3>) -> mat3x3f {
    return mat3x3f(columns[0], columns[1], columns[2]);
}

fn as_columns(matrix: mat3x3f) -> array<vec3f, 3> {
    return array(matrix[0], matrix[1], matrix[2]);
}

fn cells_gradient(index: u32) -> mat3x3f {
    return as_matrix(cells[index].gradient);
}

// F from the corners' positions, or its rate from their velocities.
fn gradient_over(corners: mat4x4f, slopes: mat3x3f) -> mat3x3f {
    return seen_from(mat3x3f(corners[1].xyz, corners[2].xyz, corners[3].xyz), corners[0].xyz) * transpose(slopes);
}

fn velocities_at(corners: vec4u) -> mat4x4f {
    return mat4x4f(vertex_velocities[corners.x], vertex_velocities[corners.y], vertex_velocities[corners.z], vertex_velocities[corners.w]);
}

fn push_cell(corners: vec4u, before: mat4x4f, pushes: mat3x3f) {
    vertex_velocities[corners.x] = pulled(before[0], pushes * vec3f(1.0));
    vertex_velocities[corners.y] = pulled(before[1], -pushes[0]);
    vertex_velocities[corners.z] = pulled(before[2], -pushes[1]);
    vertex_velocities[corners.w] = pulled(before[3], -pushes[2]);
}

// Von Mises yield, for the material's μ, λ and yield stress.
fn yielded(material: vec3f, slopes: mat3x3f, gradient: mat3x3f, stress: mat3x3f, flattest: f32) -> mat3x3f {
    let mandel = transpose(gradient) * stress;
    let shear = mandel + transpose(mandel) - IDENTITY * (2.0 * trace(mandel) / 3.0);
    let equivalent = sqrt(contract(shear, shear) * 0.375);
    let strain = min(max(equivalent - material.z, 0.0) * (0.25 / material.x), 0.05);
    let flowed = slopes - shear * slopes * (strain * inverse_or_zero(equivalent));
    let kept = flowed * ((determinant(slopes) * inverse_or_zero(determinant(flowed)) - 1.0) / 3.0 + 1.0);
    if strain > 0.0 && contract(kept, kept) < flattest {
        return kept;
    }
    return slopes;
}

fn warm_start_cell(index: Row) {
    let cell = cells[index];
    let material = members[cell.member].material;
    let turn = member_states[cell.member].turn;
    let corners = mat4x4f(vertex_positions[cell.corners.x], vertex_positions[cell.corners.y], vertex_positions[cell.corners.z], vertex_positions[cell.corners.w]);
    var slopes = as_matrix(cell.slopes);
    var impulse = axes_of(turn) * as_matrix(cell.impulse);
    if material.z < HUGE {
        slopes = yielded(material, slopes, gradient_over(corners, slopes), impulse * (inverse_or_zero(cell.volume * soft.h) * soft.rescale), cell.flattest);
        cells[index].slopes = as_columns(slopes);
    }
    var gradient = gradient_over(corners, slopes);
    gradient -= mat3x3f(turning_of(turn, gradient[0]), turning_of(turn, gradient[1]), turning_of(turn, gradient[2]));
    let before = velocities_at(cell.corners);
    let sum = slopes * vec3f(1.0);
    let spread = outer(sum, sum * before[0].w) + slopes * diagonal_matrix(vec3f(before[1].w, before[2].w, before[3].w)) * transpose(slopes);
    let response = spread * (cell.volume * soft.h * soft.h);
    impulse *= carried(inverse_or_zero(trace(response) * stiffest(material.xy, gradient) + 1.0), soft.worth);
    cells[index].gradient = as_columns(gradient);
    cells[index].response = symmetric(response);
    cells[index].impulse = as_columns(impulse);
    push_cell(cell.corners, before, impulse * slopes);
}

// The change that takes away the torque that a step leaves in a stiff cell.
fn balancing(gradient: mat3x3f, inverse: mat3x3f, impulse: mat3x3f) -> mat3x3f {
    let torque = cross(gradient[0], impulse[0]) + cross(gradient[1], impulse[1]) + cross(gradient[2], impulse[2]);
    let arms = gradient * inverse * inverse_or_zero(contract(gradient * inverse, gradient));
    // A cell that is crushed to a line has no leverage about it.
    let turn = inverted(full(symmetric(IDENTITY * 1.01 - arms * transpose(gradient)))) * torque;
    return crossing(-turn) * arms;
}

fn solve_cell(index: Row, count: u32) {
    let cell = cells[index];
    let member = &members[cell.member];
    // Cells that keep their volume cannot pass each other, so while many are inside out they may shrink.
    let material = (*member).material.xy * vec2f(1.0, max(1.0 - 10.0 * member_reports[cell.member].inverted, 0.0));
    let before = velocities_at(cell.corners);
    let slopes = as_matrix(cell.slopes);
    let old = as_matrix(cell.impulse);
    let ahead = as_matrix(cell.gradient) + gradient_over(before, slopes) * soft.h;
    let now = stress_at(material, ahead);
    let scale = cell.volume * soft.h;
    let residual = now.stress * scale - old;
    let inverse = inverted(full(cell.response) * now.stiffness + IDENTITY);
    let resisted = now.cofactors - now.cofactors * inverse;
    let swelling = now.bulk * contract(residual, resisted) / (now.stiffness + now.bulk * max(contract(now.cofactors, resisted), 0.0));
    var change = (residual - now.cofactors * swelling) * inverse;
    if (*member).frequency_squared * soft.h * soft.h > STIFF {
        change += balancing(ahead, inverse, old + change);
    }
    let reach = sqrt(contract(change, change)) * trace(full(cell.response));
    change *= min(scale * LONGEST_STEP * inverse_or_zero(reach), relaxation_of(count, suited_relaxation((*member).frequency_squared)));
    cells[index].impulse = as_columns(old + change);
    push_cell(cell.corners, before, change * slopes);
}

// For a cell, what F·w/L is for a spring.
fn cell_load(index: u32) -> f32 {
    let impulse = as_matrix(cells[index].impulse);
    return sqrt(contract(impulse, impulse)) * trace(full(cells[index].response)) * inverse_or_zero(cells[index].volume * soft.h * soft.h * soft.h);
}
