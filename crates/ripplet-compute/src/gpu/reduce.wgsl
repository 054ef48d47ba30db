// Sums and maxima in a fixed order: over the lanes of a group, and then over the groups.

var<storage, read_write> tallies: array<vec4f>;
var<storage, read_write> totals: array<vec4f>;
var<workgroup> lane_values: array<vec4f, GROUP>;
var<workgroup> octet_values: array<vec4f, 8>;

fn combine(a: vec4f, b: vec4f, adds: bool) -> vec4f {
    return select(max(a, b), a + b, adds);
}

// Every lane gets the result.
fn combine_lanes(value: vec4f, adds: bool) -> vec4f {
    lane_values[lane] = value;
    workgroupBarrier();
    if lane < 8u {
        var octet = value;
        for (var other = 1u; other < 8u; other++) {
            octet = combine(octet, lane_values[lane + 8u * other], adds);
        }
        octet_values[lane] = octet;
    }
    workgroupBarrier();
    var whole = octet_values[0];
    for (var octet = 1u; octet < 8u; octet++) {
        whole = combine(whole, octet_values[octet], adds);
    }
    return whole;
}

fn sum_lanes(value: vec4f) -> vec4f {
    return combine_lanes(value, true);
}

// Every lane of a kernel gives its part in total number `which`.
fn tally(which: u32, value: vec4f, adds: bool) {
    let whole = combine_lanes(value, adds);
    if lane == 0u {
        tallies[which * group_count + group_index] = whole;
    }
}

// For the lanes of one group: the total of some tallies.
fn total_of(first: u32, count: u32, adds: bool) -> vec4f {
    var whole = vec4f(select(-HUGE, 0.0, adds));
    for (var at = lane; at < count; at += GROUP) {
        whole = combine(whole, tallies[first + at], adds);
    }
    return combine_lanes(whole, adds);
}

fn total_tallies(index: Lane, groups: u32, sums: u32) {
    let whole = total_of(group_index * groups, groups, group_index < sums);
    if lane == 0u {
        totals[group_index] = whole;
    }
}
