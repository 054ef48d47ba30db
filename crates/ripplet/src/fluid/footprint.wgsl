// Which vertices of a deformable take a particle's pressure. The first three feet are the corners of the nearest triangle.

const SOFT_FEET = 12u;

struct Foot {
    gradient: vec3f,
    // NONE if it is not in use.
    vertex: u32,
}

var<storage, read_write> feet: array<Foot>;
// The parts that the wall has given the particle so far.
var<private> footprint: array<Foot, SLOTS>;
var<private> footprint_size: u32;

fn add_footprint(triangle: u32, weights: vec3f, gradient: vec3f) {
    for (var corner = 0u; corner < 3u; corner++) {
        let vertex = soft_triangles[triangle][corner];
        var slot = 0u;
        while slot < footprint_size && footprint[slot].vertex != vertex {
            slot++;
        }
        if weights[corner] != 0.0 && slot < SLOTS {
            footprint[slot] = Foot(footprint[slot].gradient + gradient * weights[corner], vertex);
            footprint_size = max(footprint_size, slot + 1u);
        }
    }
}

// Writes the parts times `scale` as a touch's feet, and gives the nearest corners what those lack of its gradient.
fn list_feet(touch: Touch, scale: f32) {
    let corners = soft_triangles[touch.triangle].xyz;
    var total = 0.0;
    for (var slot = 0u; slot < footprint_size; slot++) {
        total += length(footprint[slot].gradient * scale);
    }
    var nearest = mat3x3f();
    var rest = touch.gradient;
    var next = touch.feet.x + 3u;
    for (var slot = 0u; slot < footprint_size; slot++) {
        let part = Foot(footprint[slot].gradient * scale, footprint[slot].vertex);
        let is_corner = corners == vec3u(part.vertex);
        if length(part.gradient) > LEAST_SHARE * total && (any(is_corner) || next < touch.feet.y) {
            rest -= part.gradient;
            nearest += outer(part.gradient, vec3f(is_corner));
            if !any(is_corner) {
                feet[next] = part;
                next++;
            }
        }
    }
    for (var corner = 0u; corner < 3u; corner++) {
        feet[touch.feet.x + corner] = Foot(nearest[corner] + rest * touch.weights[corner], corners[corner]);
    }
    for (; next < touch.feet.y; next++) {
        feet[next] = Foot(ZERO, NONE);
    }
}
