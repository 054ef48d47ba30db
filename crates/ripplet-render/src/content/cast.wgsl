// Morphs, skins and places the vertices of instances.

var<storage> vertices: array<Vertex>;
var<storage> morphs: array<Morph>;
var<storage> instances: array<Instance>;
var<storage> bones: array<Placement>;
var<storage> morph_weights: array<f32>;
// What each instance of a command stands for. For meshes its top bit asks for their far sides.
var<storage> drawn: array<u32>;

struct MeshPoint {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) at: vec2f,
    @location(4) @interpolate(flat) coat: u32,
    @location(5) @interpolate(flat) is_far_side: u32,
}

fn matrix_of(place: Placement) -> mat4x3f {
    return mat4x3f(place.axes[0], place.axes[1], place.axes[2], place.origin);
}

// By the cofactors, which keep it square to a surface that is stretched or mirrored.
fn carry_normal(map: mat4x3f, normal: vec3f) -> vec3f {
    let cofactors = mat3x3f(cross(map[1], map[2]), cross(map[2], map[0]), cross(map[0], map[1]));
    return unit(cofactors * normal) * sign(dot(cofactors[0], map[0]));
}

@vertex
fn place_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) item: u32) -> MeshPoint {
    let instance = instances[drawn[item] & 0x7fffffffu];
    var vertex = vertices[index];
    for (var morph = 0u; morph < instance.weights.y; morph++) {
        let weight = morph_weights[instance.weights.x + morph];
        vertex.position += morphs[vertex.first_morph + morph].position * weight;
        vertex.normal += morphs[vertex.first_morph + morph].normal * weight;
    }
    if instance.first_bone != NO_BONES {
        var weights = vec4f(unpack2x16unorm(vertex.weights.x), unpack2x16unorm(vertex.weights.y));
        weights /= dot(weights, vec4f(1.0));
        var map = mat4x3f();
        for (var bone = 0u; bone < 4u; bone++) {
            map += matrix_of(bones[instance.first_bone + vertex.bones[bone]]) * weights[bone];
        }
        vertex.position = map * vec4f(vertex.position, 1.0);
        vertex.normal = carry_normal(map, vertex.normal);
    }
    let place = matrix_of(instance.place);
    let position = place * vec4f(vertex.position, 1.0);
    let root = unpack4x8unorm(vertex.color);
    let color = root * root * vec4f(vec3f(instance.shade), 1.0);
    return MeshPoint(to_clip(own_lens(), position), position, carry_normal(place, vertex.normal), color, vec2f(vertex.across, vertex.down), instance.coat, drawn[item] >> 31u);
}

// The normal of the triangle itself, towards the eye.
fn flat_normal(position: vec3f, steps: mat2x3f) -> vec3f {
    let normal = unit(cross(unit(steps[0]), unit(steps[1])));
    return select(normal, -normal, dot(normal, position) > 0.0);
}

// Every triangle has two sides, so winding does not matter.
fn mesh_surface(point: MeshPoint) -> Surface {
    let steps = mat2x3f(dpdx(point.position), dpdy(point.position));
    let flat = flat_normal(point.position, steps);
    let normal = select(flat, unit(point.normal) * sign(dot(point.normal, flat)), abs(dot(point.normal, flat)) > 1e-3);
    var surface = coated_surface(coats[point.coat], normal, mapping_of(point.at), steps);
    surface.albedo *= point.color.rgb;
    surface.opacity *= point.color.a;
    return surface;
}
