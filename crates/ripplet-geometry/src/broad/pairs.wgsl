// What the methods of the broad phase share: boxes, their Morton codes, and the list of pairs.

const NOWHERE = Aabb(vec3f(HUGE), vec3f(-HUGE));
// A longer box, such as a plane's, has no say in the lattice.
const LONGEST_MEASURED = 1e8;

var<storage, read_write> boxes: array<Aabb>;
var<storage, read_write> box_is_dynamic: array<u32>;
var<storage, read_write> box_keys: array<vec2u>;
var<storage, read_write> pair_starts: array<u32>;
var<storage, read_write> pairs: array<vec2u>;
var<private> partners: u32;

fn overlap(a: Aabb, b: Aabb) -> bool {
    return all(a.min <= b.max) && all(b.min <= a.max);
}

fn is_empty(bounds: Aabb) -> bool {
    return !all(bounds.min <= bounds.max);
}

fn around(point: vec3f, reach: f32) -> Aabb {
    return Aabb(point - reach, point + reach);
}

fn expanded(bounds: Aabb, reach: f32) -> Aabb {
    return Aabb(bounds.min - reach, bounds.max + reach);
}

fn including(bounds: Aabb, point: vec3f) -> Aabb {
    return Aabb(min(bounds.min, point), max(bounds.max, point));
}

fn swept(bounds: Aabb, path: vec3f) -> Aabb {
    return Aabb(bounds.min + min(path, ZERO), bounds.max + max(path, ZERO));
}

fn transformed(bounds: Aabb, pose: Pose) -> Aabb {
    let axes = axes_of(pose.rotation);
    let half = mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2])) * (0.5 * (bounds.max - bounds.min));
    let center = to_world(pose, 0.5 * (bounds.min + bounds.max));
    return Aabb(center - half, center + half);
}

// Totals the logarithms of the sizes with their count, and the extremes of the lowest corners.
fn measure_boxes(index: Lane) {
    let bounds = boxes[min(index, item_count - 1u)];
    let size = largest(bounds.max - bounds.min);
    let counts = index < item_count && size > 0.0 && size < LONGEST_MEASURED;
    tally(0u, select(vec4f(0.0), vec4f(log2(max(size, 1e-9)), 1.0, 0.0, 0.0), counts), true);
    tally(1u, vec4f(select(NOWHERE.max, -bounds.min, counts), 0.0), false);
    tally(2u, vec4f(select(NOWHERE.max, bounds.min, counts), 0.0), false);
}

fn usual_size() -> f32 {
    return exp2(totals[0].x / max(totals[0].y, 1.0));
}

// Ten bits, each followed by two zeros.
fn spread_bits(cell: vec3u) -> vec3u {
    var bits = (cell | (cell << vec3u(16u))) & vec3u(0x030000ffu);
    bits = (bits | (bits << vec3u(8u))) & vec3u(0x0300f00fu);
    bits = (bits | (bits << vec3u(4u))) & vec3u(0x030c30c3u);
    return (bits | (bits << vec3u(2u))) & vec3u(0x09249249u);
}

fn code_boxes(index: Item) {
    let side = max(largest(totals[2].xyz + totals[1].xyz) / 1023.0, 1e-3 * usual_size());
    let bits = spread_bits(vec3u(clamp((boxes[index].min + totals[1].xyz) / side, ZERO, vec3f(1023.0))));
    box_keys[index] = vec2u((bits.x << 2u) | (bits.y << 1u) | bits.z, index);
}

// With no room, a search only counts. With room, one that found nothing need not run again.
fn seeks_partners(own: u32, room: u32) -> bool {
    partners = 0u;
    return box_is_dynamic[own] != 0u && !is_empty(boxes[own]) && (room == 0u || pair_starts[own + 1u] > pair_starts[own]);
}

fn offer_partner(own: u32, other: u32, room: u32) {
    if other > own || box_is_dynamic[other] == 0u {
        if room > 0u && pair_starts[own] + partners < room {
            pairs[pair_starts[own] + partners] = vec2u(own, other);
        }
        partners++;
    }
}

// Shell's sort, so that the method leaves no trace in the list.
fn end_partners(own: u32, room: u32) {
    if room == 0u {
        pair_starts[own] = partners;
        return;
    }
    let first = pair_starts[own];
    let end = min(first + partners, room);
    var stride = partners;
    while stride > 1u {
        stride = (stride / 4u) | 1u;
        for (var next = first + stride; next < end; next++) {
            let other = pairs[next].y;
            var place = next;
            for (; place >= first + stride && pairs[place - stride].y > other; place -= stride) {
                pairs[place].y = pairs[place - stride].y;
            }
            pairs[place].y = other;
        }
    }
}
