// The compressed octree, built from the bottom up along the Z curve.
//
// A leaf is a run of equal codes, and is kept at the place of its first. Any other cell is the smallest that holds two
// neighbours on the curve, and is kept at the first place where its children part, after all the leaves. Each cell finds its
// parent from the codes on either side of it. The last cell stands above the root.

struct OctreeCell {
    // As in a node of the linear BVH.
    bounds: array<atomic<u32>, 6>,
    // Counted from one.
    children: array<u32, 8>,
    parent: u32,
    // Of a leaf's run.
    end: u32,
}

var<storage, read_write> octree_cells: array<OctreeCell>;

// The level of the cell in which the items before and at `place` part. There is none at the ends.
fn parting_level(place: u32) -> u32 {
    if place == 0u || place == item_count {
        return NONE;
    }
    return (34u - countLeadingZeros(box_keys[place - 1u].x ^ box_keys[place].x)) / 3u;
}

// The first place whose code, less its lowest `levels`, is at least `prefix`.
fn first_with_prefix(prefix: u32, levels: u32) -> u32 {
    var range = vec2u(0u, item_count);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), (box_keys[middle].x >> (3u * levels)) < prefix);
    }
    return range.x;
}

// Where the cell of a level round `code` is kept: after the items of its first child.
fn place_of_cell(code: u32, level: u32) -> u32 {
    let first = first_with_prefix(code >> (3u * level), level);
    return item_count + first_with_prefix((box_keys[first].x >> (3u * level - 3u)) + 1u, level - 1u);
}

fn join_parent(cell: u32, code: u32, level: u32) {
    let first = first_with_prefix(code >> (3u * level), level);
    let end = first_with_prefix((code >> (3u * level)) + 1u, level);
    let above = min(parting_level(first), parting_level(end));
    var parent = 2u * item_count;
    var octant = 0u;
    if above != NONE {
        parent = place_of_cell(code, above);
        octant = (code >> (3u * above - 3u)) & 7u;
    }
    octree_cells[parent].children[octant] = cell + 1u;
    octree_cells[cell].parent = parent;
    octree_cells[cell].end = end;
}

fn link_cells(place: Item) {
    let code = box_keys[place].x;
    let level = parting_level(place);
    if level != 0u {
        join_parent(place, code, 0u);
    }
    if level != 0u && level != NONE && place_of_cell(code, level) == item_count + place {
        join_parent(item_count + place, code, level);
    }
}

fn fit_cells(place: Item) {
    let bounds = boxes[box_keys[place].y];
    var words = array(ordered_corner(-bounds.min), ordered_corner(bounds.max));
    var widens = true;
    for (var cell = first_with_prefix(box_keys[place].x, 0u); widens && cell < 2u * item_count; cell = octree_cells[cell].parent) {
        widens = false;
        for (var word = 0u; word < 6u; word++) {
            let value = words[word / 3u][word % 3u];
            widens |= atomicMax(&octree_cells[cell].bounds[word], value) < value;
        }
    }
}

fn pair_by_octree(place: Item, room: u32) {
    let own = box_keys[place].y;
    var words = array(ordered_corner(-boxes[own].max), ordered_corner(boxes[own].min));
    // Seven siblings wait on each of ten levels.
    var stack: array<u32, 72>;
    stack[0] = octree_cells[2u * item_count].children[0] - 1u;
    var depth = u32(seeks_partners(own, room));
    while depth > 0u {
        depth--;
        let cell = stack[depth];
        var overlaps = true;
        for (var word = 0u; word < 6u; word++) {
            overlaps &= atomicLoad(&octree_cells[cell].bounds[word]) >= words[word / 3u][word % 3u];
        }
        if overlaps && cell < item_count {
            offer_run(own, cell, octree_cells[cell].end, room);
        }
        for (var octant = 0u; overlaps && cell >= item_count && octant < 8u; octant++) {
            if octree_cells[cell].children[octant] != 0u {
                stack[depth] = octree_cells[cell].children[octant] - 1u;
                depth++;
            }
        }
    }
    end_partners(own, room);
}
