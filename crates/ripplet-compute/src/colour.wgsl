// Greedy graph colouring in rounds (Jones and Plassmann 1993). Every row claims its nodes, and one that holds the highest
// claim on all of them takes the lowest colour that they have free. Claims come from the rows' names, so the colours do
// not depend on timing, and mostly stay as rows come and go.

struct ColourRequest {
    nodes: array<u32, 4>,
    name: u32,
}

struct ColourNode {
    // A round reads the claims of the last, makes its own, and clears those of the next.
    claims: array<atomic<u32>, 3>,
    taken: array<u32, 2>,
    beyond: u32,
}

var<storage, read_write> colour_requests: array<ColourRequest>;
var<storage, read_write> colour_nodes: array<ColourNode>;
var<storage, read_write> colour_of: array<u32>;
// The last round in which a row got its colour, and then the size of each colour.
var<storage, read_write> colour_sizes: array<atomic<u32>>;
var<storage, read_write> colour_starts: array<u32>;
var<storage, read_write> colour_order: array<u32>;

// `nodes` are those that the row writes, or NONE.
fn ask_colour(row: u32, nodes: vec4u, name: u32) {
    colour_requests[row] = ColourRequest(array(nodes.x, nodes.y, nodes.z, nodes.w), mix_bits(name));
    colour_of[row] = NONE;
}

fn take_colour(row: u32, nodes: vec4u, round: u32) {
    var taken = vec2u(0u);
    var beyond = 0u;
    for (var corner = 0u; corner < 4u; corner++) {
        if nodes[corner] != NONE {
            let node = &colour_nodes[nodes[corner]];
            taken |= vec2u((*node).taken[0], (*node).taken[1]);
            beyond = max(beyond, (*node).beyond);
        }
    }
    let free = countTrailingZeros(~taken);
    let colour = select(free.x, select(32u + free.y, MASKED + beyond, free.y == 32u), free.x == 32u);
    for (var corner = 0u; corner < 4u; corner++) {
        if nodes[corner] != NONE && colour < MASKED {
            colour_nodes[nodes[corner]].taken[colour / 32u] |= 1u << (colour % 32u);
        } else if nodes[corner] != NONE {
            colour_nodes[nodes[corner]].beyond = beyond + 1u;
        }
    }
    colour_of[row] = colour;
    atomicAdd(&colour_sizes[1u + colour], 1u);
    atomicMax(&colour_sizes[0], round);
}

fn claim_nodes(row: u32, rows: u32, round: u32) {
    let request = colour_requests[row];
    let nodes = vec4u(request.nodes[0], request.nodes[1], request.nodes[2], request.nodes[3]);
    // The index makes it unique.
    let claim = (request.name & ~(NONE >> countLeadingZeros(rows))) | (row + 1u);
    var holds = round > 0u;
    for (var corner = 0u; corner < 4u; corner++) {
        if nodes[corner] != NONE && atomicLoad(&colour_nodes[nodes[corner]].claims[(round + 2u) % 3u]) != claim {
            holds = false;
        }
    }
    if holds {
        take_colour(row, nodes, round);
        return;
    }
    for (var corner = 0u; corner < 4u; corner++) {
        if nodes[corner] != NONE {
            atomicMax(&colour_nodes[nodes[corner]].claims[round % 3u], claim);
            atomicStore(&colour_nodes[nodes[corner]].claims[(round + 1u) % 3u], 0u);
        }
    }
}

// Several rounds need one group.
fn colour_rows(index: Lane, count: vec2u, first: u32, end: u32) {
    let rows = count_of(count);
    for (var round = first; round < end; round++) {
        for (var row = index; row < rows; row += group_count * GROUP) {
            if colour_of[row] == NONE {
                claim_nodes(row, rows, round);
            }
        }
        storageBarrier();
    }
}

// The order within a colour depends on timing, and changes no result.
fn order_by_colour(row: Item) {
    let colour = colour_of[row];
    colour_order[colour_starts[colour + 1u] - atomicSub(&colour_sizes[1u + colour], 1u)] = row;
}
