// Lets thousands of rows push on one body or vertex at once. A vertex is one thread, and a body one group.

// An impulse and a torque. While the rows enlist, the numbers beside them are the parts in two kinds of crowding.
alias Share = mat2x4f;

// The node of each foot, or NONE, with its index.
var<storage, read_write> foot_keys: array<vec2u>;
var<storage, read_write> shares: array<Share>;
var<storage, read_write> node_starts: array<u32>;
var<storage, read_write> node_sums: array<Share>;
var<storage, read_write> run_sums: array<Share>;

fn enlist(foot: u32, node: u32, responses: vec2f) {
    foot_keys[foot] = vec2u(node, foot);
    shares[foot] = Share(vec4f(ZERO, responses.x), vec4f(ZERO, responses.y));
}

fn crowding_of(node: u32) -> vec2f {
    return vec2f(node_sums[node][0].w, node_sums[node][1].w);
}

fn share_of(impulse: vec3f, arm: vec3f) -> Share {
    return Share(vec4f(impulse, 0.0), vec4f(cross(arm, impulse), 0.0));
}

fn sum_feet(first: u32, end: u32, stride: u32) -> Share {
    var sum = Share();
    for (var place = first; place < end; place += stride) {
        sum += shares[foot_keys[place].y];
    }
    return sum;
}

fn sum_runs(index: Lane) {
    let own = sum_feet(group_index * RUN + lane, (group_index + 1u) * RUN, GROUP);
    let sum = Share(sum_lanes(own[0]), sum_lanes(own[1]));
    if lane == 0u {
        run_sums[group_index] = sum;
    }
}

fn gather_body(body: u32, node: u32, gather: u32, has_runs: bool) {
    let feet = vec2u(node_starts[node], node_starts[node + 1u]);
    let is_dynamic = movers[body].inverse_mass > 0.0;
    if (feet.x == feet.y && gather != KEEP) || gather == select(PUSH, LOAD_STILL, is_dynamic) {
        return;
    }
    var runs = vec2u((feet.x + RUN - 1u) / RUN, feet.y / RUN);
    var inner = runs * RUN;
    if !has_runs || runs.x >= runs.y {
        runs = vec2u(0u);
        inner = vec2u(feet.y);
    }
    var own = sum_feet(feet.x + lane, inner.x, GROUP) + sum_feet(inner.y + lane, feet.y, GROUP);
    for (var run = runs.x + lane; run < runs.y; run += GROUP) {
        own += run_sums[run];
    }
    let sum = Share(sum_lanes(own[0]), sum_lanes(own[1]));
    if lane == 0u && gather == KEEP {
        node_sums[node] = sum;
    } else if lane == 0u {
        movers[body].received += sum[0].xyz;
        if is_dynamic {
            movers[body].linear += sum[0].xyz * movers[body].mobility;
            movers[body].angular += full(movers[body].inverse_inertia) * sum[1].xyz;
        }
    }
}

fn gather_shares(index: Lane, vertices: u32, gather: u32, has_runs: bool) {
    let vertex_groups = (vertices + GROUP - 1u) / GROUP;
    if group_index >= vertex_groups {
        for (var body = group_index - vertex_groups; body < census.bodies; body += group_count - vertex_groups) {
            gather_body(body, vertices + body, gather, has_runs);
        }
    } else if index < vertices && gather != LOAD_STILL {
        let sum = sum_feet(node_starts[index], node_starts[index + 1u], 1u);
        if gather == KEEP {
            node_sums[index] = sum;
        } else if node_starts[index] < node_starts[index + 1u] {
            push_vertex(index, sum[0].xyz);
        }
    }
}
