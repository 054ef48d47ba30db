// Prefix sums: each group totals its block, and then scans it from the totals of those before.

var<storage, read_write> scan_values: array<u32>;
var<storage, read_write> scan_totals: array<u32>;
var<workgroup> lane_counts: array<u32, GROUP>;
var<workgroup> octet_counts: array<u32, 8>;

// The sum over the lanes before this one, and over all.
fn scan_lanes(value: u32) -> vec2u {
    lane_counts[lane] = value;
    workgroupBarrier();
    var sums = vec2u(0u);
    for (var other = 0u; other < 7u; other++) {
        sums.x += select(0u, lane_counts[(lane & ~7u) + other], other < lane % 8u);
    }
    if lane % 8u == 7u {
        octet_counts[lane / 8u] = sums.x + value;
    }
    workgroupBarrier();
    for (var octet = 0u; octet < 8u; octet++) {
        sums += vec2u(u32(octet < lane / 8u), 1u) * octet_counts[octet];
    }
    return sums;
}

fn total_blocks(index: Lane, count: vec2u) {
    let block = own_block(count_of(count), 4u * GROUP);
    var sum = 0u;
    for (var at = block.x + lane; at < block.y; at += GROUP) {
        sum += scan_values[at];
    }
    let total = scan_lanes(sum).y;
    if lane == 0u {
        scan_totals[group_index] = total;
    }
}

fn scan_blocks(index: Lane, count: vec2u, list: vec2u) {
    let block = own_block(count_of(count), 4u * GROUP);
    var sum = 0u;
    for (var earlier = lane; earlier < group_index; earlier += GROUP) {
        sum += scan_totals[earlier];
    }
    var before = scan_lanes(sum).y;
    for (var tile = block.x; tile < block.y; tile += 4u * GROUP) {
        let first = tile + 4u * lane;
        var own = vec4u(0u);
        for (var part = 0u; part < 4u; part++) {
            if first + part < block.y {
                own[part] = scan_values[first + part];
            }
        }
        let sums = scan_lanes(own.x + own.y + own.z + own.w);
        let places = before + sums.x + vec4u(0u, own.x, own.x + own.y, own.x + own.y + own.z);
        for (var part = 0u; part < 4u; part++) {
            if first + part < block.y {
                scan_values[first + part] = places[part];
            }
        }
        before += sums.y;
    }
    if group_index + 1u == group_count && lane == 0u {
        scan_values[block.y] = before;
        if list.y != NONE {
            set_length(list, before);
        }
    }
}
