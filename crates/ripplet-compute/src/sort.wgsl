// A stable, least-significant-digit radix sort of pairs of a key and an index.

var<storage, read_write> sort_input: array<vec2u>;
var<storage, read_write> sort_output: array<vec2u>;
// Digit by digit, and block by block within a digit.
var<storage, read_write> digit_places: array<u32>;
var<workgroup> digit_counts: array<atomic<u32>, DIGITS>;
// A bit for each lane that holds each digit.
var<workgroup> digit_lanes: array<array<atomic<u32>, 2>, DIGITS>;

fn count_block(block: vec2u, shift: u32) {
    for (var digit = lane; digit < DIGITS; digit += GROUP) {
        atomicStore(&digit_counts[digit], 0u);
    }
    workgroupBarrier();
    for (var at = block.x + lane; at < block.y; at += GROUP) {
        atomicAdd(&digit_counts[(sort_input[at].x >> shift) % DIGITS], 1u);
    }
    workgroupBarrier();
}

fn count_digits(index: Lane, count: vec2u, shift: u32) {
    count_block(own_block(count_of(count), GROUP), shift);
    for (var digit = lane; digit < DIGITS; digit += GROUP) {
        digit_places[digit * group_count + group_index] = atomicLoad(&digit_counts[digit]);
    }
}

// A group that is alone counts and scans for itself.
fn distribute(index: Lane, count: vec2u, shift: u32) {
    let block = own_block(count_of(count), GROUP);
    if group_count == 1u {
        count_block(block, shift);
    }
    var before = 0u;
    for (var first = 0u; first < DIGITS; first += GROUP) {
        let digit = first + lane;
        var place = digit_places[digit * group_count + group_index];
        if group_count == 1u {
            let sums = scan_lanes(atomicLoad(&digit_counts[digit]));
            place = before + sums.x;
            before += sums.y;
        }
        atomicStore(&digit_counts[digit], place);
        atomicStore(&digit_lanes[digit][0], 0u);
        atomicStore(&digit_lanes[digit][1], 0u);
    }
    for (var tile = block.x; tile < block.y; tile += GROUP) {
        workgroupBarrier();
        let counts = tile + lane < block.y;
        let pair = sort_input[min(tile + lane, block.y - 1u)];
        let digit = (pair.x >> shift) % DIGITS;
        let bit = 1u << (lane % 32u);
        if counts {
            atomicOr(&digit_lanes[digit][lane / 32u], bit);
        }
        workgroupBarrier();
        let alike = vec2u(atomicLoad(&digit_lanes[digit][0]), atomicLoad(&digit_lanes[digit][1]));
        let earlier = countOneBits(alike & select(vec2u(bit - 1u, 0u), vec2u(NONE, bit - 1u), lane >= 32u));
        if counts {
            sort_output[atomicLoad(&digit_counts[digit]) + earlier.x + earlier.y] = pair;
        }
        workgroupBarrier();
        if counts && earlier.x + earlier.y == 0u {
            atomicAdd(&digit_counts[digit], countOneBits(alike.x) + countOneBits(alike.y));
            atomicStore(&digit_lanes[digit][0], 0u);
            atomicStore(&digit_lanes[digit][1], 0u);
        }
    }
}

fn find_starts(key: Item, count: vec2u) {
    var range = vec2u(0u, count_of(count));
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(range.x, middle), vec2u(middle + 1u, range.y), sort_input[middle].x < key);
    }
    scan_values[key] = range.x;
}
