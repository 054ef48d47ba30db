// The linear BVH. The branches come first, with the root, and then the leaves.
//
// WGSL has no fence between workgroups, so a branch cannot wait for its children. Instead each leaf climbs, widens every box
// above it with atomic maxima, and stops where it changes nothing.

// Its box is in `ordered` numbers, with the lowest corner negated. A leaf has its item and NONE for children.
struct TreeNode {
    below: vec3u,
    first: u32,
    above: vec3u,
    second: u32,
}

struct TreeSearch {
    below: vec3u,
    above: vec3u,
    next: u32,
    depth: u32,
    // Thirty bits of code, and those of the indices that tell equal codes apart.
    stack: array<u32, 56>,
}

var<storage, read_write> tree_nodes: array<TreeNode>;
var<storage, read_write> tree_words: array<array<atomic<u32>, 8>>;
var<storage, read_write> tree_parents: array<u32>;

fn ordered_corner(corner: vec3f) -> vec3u {
    return vec3u(ordered(corner.x), ordered(corner.y), ordered(corner.z));
}

// The length of the prefix that two leaves share, or -1 if there is no such leaf.
fn shared_prefix(own: i32, other: i32) -> i32 {
    if other < 0 || other >= i32(item_count) {
        return -1;
    }
    let difference = box_keys[own].x ^ box_keys[other].x;
    return i32(select(countLeadingZeros(difference), 32u + countLeadingZeros(u32(own ^ other)), difference == 0u));
}

// How far along `way` the leaves share more than `fewest` bits with this one.
fn furthest_sharing(own: i32, way: i32, fewest: i32) -> i32 {
    var stride = 1;
    while shared_prefix(own, own + 2 * stride * way) > fewest {
        stride *= 2;
    }
    var reach = 0;
    for (; stride > 0; stride /= 2) {
        reach += select(0, stride, shared_prefix(own, own + (reach + stride) * way) > fewest);
    }
    return reach * way;
}

fn link_branches(index: Item) {
    let leaves = item_count - 1u;
    tree_nodes[leaves + index].first = box_keys[index].y;
    tree_nodes[leaves + index].second = NONE;
    if index == leaves {
        return;
    }
    let own = i32(index);
    let way = select(-1, 1, shared_prefix(own, own + 1) > shared_prefix(own, own - 1));
    let end = own + furthest_sharing(own, way, shared_prefix(own, own - way));
    let split = own + furthest_sharing(own, way, shared_prefix(own, end)) + min(way, 0);
    let first = u32(split) + select(0u, leaves, split == min(own, end));
    let second = u32(split + 1) + select(0u, leaves, split + 1 == max(own, end));
    tree_nodes[index].first = first;
    tree_nodes[index].second = second;
    tree_parents[first] = index;
    tree_parents[second] = index;
}

fn empty_branches(index: Item) {
    tree_nodes[index].below = vec3u(0u);
    tree_nodes[index].above = vec3u(0u);
}

fn fit_leaves(index: Item) {
    var node = item_count - 1u + index;
    let bounds = boxes[atomicLoad(&tree_words[node][3])];
    var words = array(ordered_corner(-bounds.min), ordered_corner(bounds.max));
    for (var word = 0u; word < 6u; word++) {
        atomicStore(&tree_words[node][word + word / 3u], words[word / 3u][word % 3u]);
    }
    var widens = true;
    while widens && node != 0u {
        node = tree_parents[node];
        widens = false;
        for (var word = 0u; word < 6u; word++) {
            let value = words[word / 3u][word % 3u];
            if atomicLoad(&tree_words[node][word + word / 3u]) < value {
                atomicMax(&tree_words[node][word + word / 3u], value);
                widens = true;
            }
        }
    }
}

fn begin_search(search: ptr<function, TreeSearch>, region: Aabb) {
    (*search).below = ordered_corner(-region.max);
    (*search).above = ordered_corner(region.min);
    (*search).next = 0u;
    (*search).depth = 0u;
}

// The next item whose box overlaps the region, or NONE.
fn next_found(search: ptr<function, TreeSearch>) -> u32 {
    var found = NONE;
    while found == NONE && (*search).next != NONE {
        let node = tree_nodes[(*search).next];
        let overlaps = all(node.below >= (*search).below) && all(node.above >= (*search).above);
        if overlaps && node.second != NONE {
            (*search).stack[(*search).depth] = node.second;
            (*search).depth++;
            (*search).next = node.first;
        } else {
            found = select(NONE, node.first, overlaps);
            (*search).next = select(NONE, (*search).stack[max((*search).depth, 1u) - 1u], (*search).depth > 0u);
            (*search).depth = max((*search).depth, 1u) - 1u;
        }
    }
    return found;
}

// Neighbouring threads take neighbouring boxes.
fn pair_by_tree(place: Item, room: u32) {
    let own = box_keys[place].y;
    if seeks_partners(own, room) {
        var search: TreeSearch;
        begin_search(&search, boxes[own]);
        for (var other = next_found(&search); other != NONE; other = next_found(&search)) {
            offer_partner(own, other, room);
        }
    }
    end_partners(own, room);
}
