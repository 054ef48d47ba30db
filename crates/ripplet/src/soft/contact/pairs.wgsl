// Pairs of a vertex and a triangle, or of two edges, and where they are closest. Either side may be part of a body.

const VERTEX_TRIANGLE = 0u;
const EDGE_EDGE = 1u;
// These have only a first point: a vertex at a solid body, on the tie in `points.y`, or on its leash.
const AT_SOLID = 2u;
const TIED = 3u;
const CLAMPED = 4u;
const LEASHED = 5u;

struct SoftPair {
    // Vertices. For a point of a body, a name.
    points: vec4u,
    // The points of the body in its shape's frame, and the way out of it there.
    locals: mat3x3f,
    outward: vec3f,
    kind: u32,
    body: u32,
    // A bit for each point that is the body's.
    of_body: u32,
    // How far apart they rest, and the sum of their margins.
    clearance: f32,
    margins: f32,
    is_ball: u32,
}

// Relative to the first point.
struct PairPoints {
    origin: vec3f,
    starts: mat4x3f,
    moves: mat4x3f,
}

struct Closest {
    // Positive on the first side and negative on the second.
    weights: vec4f,
    // Towards the first side.
    normal: vec3f,
    distance: f32,
}

var<storage, read_write> soft_pair_starts: array<u32>;
var<storage, read_write> soft_pairs: array<SoftPair>;

fn is_of_body(pair: SoftPair) -> vec4<bool> {
    return (vec4u(pair.of_body) & vec4u(1u, 2u, 4u, 8u)) != vec4u(0u);
}

// Where a point of a pair is, and how far it goes in `time`.
fn pair_point(pair: SoftPair, corner: u32, time: f32) -> mat2x3f {
    if ((pair.of_body >> corner) & 1u) == 0u {
        return mat2x3f(vertex_positions[pair.points[corner]].xyz, vertex_moves[pair.points[corner]].xyz * (time / soft.h));
    }
    var locals = pair.locals;
    let point = to_world(walls[pair.body].pose, locals[corner - firstTrailingBit(pair.of_body)]);
    return mat2x3f(point, movers[pair.body].linear * time + turning_of(turned(UNTURNED, movers[pair.body].angular * time), point - walls[pair.body].center));
}

fn points_of(pair: SoftPair, time: f32) -> PairPoints {
    var points = PairPoints();
    var first = mat2x3f();
    for (var corner = 0u; corner < 4u; corner++) {
        let own = pair_point(pair, corner, time);
        if corner == 0u {
            first = own;
        }
        points.starts[corner] = own[0] - first[0];
        points.moves[corner] = own[1] - first[1];
    }
    points.origin = first[0];
    return points;
}

// The first point is at the origin.
fn closest_of(kind: u32, points: mat4x3f) -> Closest {
    let on_triangle = closest_on_triangle(mat3x3f(points[1], points[2], points[3]));
    let on_edges = closest_on_segments(points[1], points[2], points[3] - points[2]);
    let weights = select(vec4f(1.0, -on_triangle), vec4f(1.0 - on_edges.x, on_edges.x, on_edges.y - 1.0, -on_edges.y), kind == EDGE_EDGE);
    return Closest(weights, unit(points * weights), length(points * weights));
}

// How far the whole first side is in front of the whole second along `normal`.
fn pair_separation(kind: u32, normal: vec3f, points: mat4x3f) -> f32 {
    let heights = normal * points;
    return select(-largest(heights.yzw), min(heights.x, heights.y) - max(heights.z, heights.w), kind == EDGE_EDGE);
}
