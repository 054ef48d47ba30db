// One contact or tie in one substep.

// Who solves a touch: its one vertex, its colour, or the rope that it holds.
const SINGLE_TOUCH = 0u;
const SHARED_TOUCH = 1u;
const ROPE_TOUCH = 2u;

// It acts on Σ wᵢ·vᵢ, less the velocity of its body. A contact keeps that above its aim along its normal, with friction across.
// A tie has no normal, and keeps it at the aim.
struct SoftTouch {
    // Those that it does not need repeat the first, with no weight.
    vertices: vec4u,
    weights: vec4f,
    normal: vec3f,
    friction: f32,
    // The aim, plus the velocity of its part of the body.
    goal: vec3f,
    solver: u32,
    impulse: vec3f,
    // Σ wᵢ²/mᵢ
    response: f32,
    // How far its part of the body gives, across the normal and along it. Until the bodies are split, the first is the root of
    // the body's response, and the second a share of the first.
    gives: vec2f,
    body: u32,
    kind: u32,
    aim: vec3f,
    arm: vec3f,
    // What the body has had of the impulse.
    given: vec3f,
    name: vec4u,
}

var<storage, read_write> soft_touches: array<SoftTouch>;

fn touch_at(vertex: u32) -> SoftTouch {
    var touch = SoftTouch();
    touch.vertices = vec4u(vertex);
    touch.weights.x = 1.0;
    touch.body = NONE;
    return touch;
}

// Makes it a contact, with this gap at the start of the substep.
fn facing_touch(loose: SoftTouch, normal: vec3f, gap: f32, friction: f32) -> SoftTouch {
    var touch = loose;
    touch.normal = normal;
    touch.friction = friction;
    touch.aim = normal * select(min(-RECOVERY * gap / soft.h, PUSH_SPEED), -gap / soft.h, gap > 0.0);
    // Across a gap, the arm would be a lever that the body does not have.
    touch.arm -= normal * max(gap, 0.0);
    return touch;
}

// A clamp's aim is the spin that the segment's angle asks for.
fn tie_touch(tie: Tie, is_clamp: bool) -> SoftTouch {
    var touch = touch_at(tie.vertex);
    var anchor: vec3f;
    if tie.body == NONE {
        touch.vertices.y = tie.other;
        touch.weights.y = -1.0;
        anchor = vertex_positions[tie.other].xyz;
    } else {
        anchor = to_world(walls[tie.body].pose, tie.point);
        touch.body = tie.body;
        touch.arm = anchor - walls[tie.body].center;
        // The anchor goes round, so its velocity alone would lead the vertex off along the tangent.
        touch.aim = cross(movers[tie.body].angular, cross(movers[tie.body].angular, touch.arm)) * (0.5 * soft.h);
    }
    touch.aim += clamp_length((anchor - vertex_positions[tie.vertex].xyz) * (RECOVERY / soft.h), PULL_SPEED);
    if is_clamp && is_live_rope(tie.vertex) {
        touch.aim = turn_between(rope_segments[segment_at(tie.vertex)].frame, compose(walls[tie.body].pose.rotation, tie.frame)) / soft.h;
    }
    return touch;
}

fn enlist_soft_touch(place: u32, made: SoftTouch) {
    var touch = made;
    let inverse_masses = vec4f(vertex_moves[touch.vertices.x].w, vertex_moves[touch.vertices.y].w, vertex_moves[touch.vertices.z].w, vertex_moves[touch.vertices.w].w);
    let is_single = all(touch.vertices == touch.vertices.xxxx) && touch.kind != EDGE_EDGE;
    touch.response = dot(touch.weights * touch.weights, inverse_masses);
    touch.solver = select(select(SHARED_TOUCH, SINGLE_TOUCH, is_single), ROPE_TOUCH, (is_single || touch.body != NONE) && is_live_rope(touch.vertices.x));
    if touch.body != NONE && movers[touch.body].inverse_mass > 0.0 {
        let response = response_at(touch.body, touch.arm);
        touch.gives = vec2f(sqrt(largest_row(response)), dot(touch.normal, response * touch.normal) / largest_row(response));
        guard_status.meets_dynamic = 1u;
    }
    if touch.solver == SHARED_TOUCH {
        guard_status.shared_touches = 1u;
    }
    soft_touches[place] = touch;
    enlist(place, touch.body, vec2f(touch.gives.x));
    ask_colour(place, select(vec4u(NONE), touch.vertices, touch.solver == SHARED_TOUCH), hash_of_touch(touch));
}
