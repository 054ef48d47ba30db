// What every kernel is told of its dispatch, and the gate.

alias Item = u32;
alias Lane = u32;
alias Row = u32;

const NONE = 0xffffffffu;

var<immediate> call: Call;
var<private> lane: u32;
var<private> group_index: u32;
var<private> group_count: u32;
var<private> item_count: u32;

// How many items each list would have, given room.
var<storage, read_write> list_lengths: array<u32>;
// The groups of indirect dispatches: one for each size behind the gate, and then one for each list.
var<storage, read_write> launches: array<vec4u>;

// For the most that there may be, and the list that says how many there are.
fn count_of(count: vec2u) -> u32 {
    if count.y == NONE {
        return count.x;
    }
    return min(count.x, list_lengths[count.y]);
}

fn count_items() {
    item_count = count_of(call.words[0].xy);
    group_count = (item_count + GROUP - 1u) / GROUP;
}

fn launch_of(groups: u32) -> vec4u {
    return vec4u(min(groups, WIDEST), (groups + WIDEST - 1u) / WIDEST, 1u, 0u);
}

fn set_length(list: vec2u, length: u32) {
    list_lengths[list.y] = length;
    launches[SIZES + list.y] = launch_of((min(length, list.x) + GROUP - 1u) / GROUP);
}

fn open_gate(size: Item) {
    let doublings = max(size / 8u, 1u) - 1u;
    launches[size] = launch_of((size - 8u * doublings) << doublings);
}

// For one thread.
fn close_gate() {
    for (var size = 0u; size < SIZES; size++) {
        launches[size].x = 0u;
    }
}

fn is_gate_open() -> bool {
    return launches[1].x != 0u;
}

// The items of this group, when all groups share `count` in runs that are multiples of `multiple`.
fn own_block(count: u32, multiple: u32) -> vec2u {
    let size = (count / (group_count * multiple) + 1u) * multiple;
    return min(vec2u(group_index, group_index + 1u) * size, vec2u(count));
}
