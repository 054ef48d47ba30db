// The shapes of a world. Their trees are stored depth first, so a query needs no stack.

const PLANE_SHAPE = PLANE;
const ROUND_SHAPE = ROUND;
const CYLINDER_SHAPE = CYLINDER;
const CUBOID_SHAPE = CUBOID;
const FACETED_SHAPE = FACETED;
const CONVEX_LEAF = CONVEX;
const FACE_CORNERS = MOST_CORNERS;

var<storage, read_write> shapes: array<ShapeEntry>;
var<storage, read_write> shape_nodes: array<ShapeNode>;
var<storage, read_write> shape_triangles: array<ShapeTriangle>;
var<storage, read_write> pieces: array<Piece>;
var<storage, read_write> piece_faces: array<PieceFace>;
var<storage, read_write> piece_points: array<vec4f>;

// The next leaf among `nodes` whose box overlaps `region`, or NONE. It moves the start of `nodes` past it.
fn next_leaf(nodes: ptr<function, vec2u>, region: Aabb) -> u32 {
    var found = NONE;
    while found == NONE && (*nodes).x < (*nodes).y {
        let node = shape_nodes[(*nodes).x];
        let overlaps = overlap(Aabb(node.min, node.max), region);
        (*nodes).x = select(node.next, (*nodes).x + 1u, overlaps);
        found = select(NONE, node.item, overlaps);
    }
    return found;
}

fn corners_of(triangle: u32) -> mat3x3f {
    let corners = shape_triangles[triangle].corners;
    return mat3x3f(corners[0], corners[1], corners[2]);
}
