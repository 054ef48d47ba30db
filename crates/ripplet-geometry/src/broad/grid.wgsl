// The hashed grid. Cells wrap round a table along each axis, so that neighbours are near in memory. Each box is in the cell of its
// lowest corner, and those that are larger than a cell share one more bucket.

var<storage, read_write> bucket_starts: array<u32>;

// For a table of two to the power of `bits` cells along each axis.
fn bucket_of(cell: vec3i, bits: vec3u) -> u32 {
    let wrapped = vec3u(cell) & ((vec3u(1u) << bits) - 1u);
    return wrapped.x | (wrapped.y << bits.x) | (wrapped.z << (bits.x + bits.y));
}

fn cell_at(place: vec3f) -> vec3i {
    return vec3i(floor(clamp(place, vec3f(-1e9), vec3f(1e9))));
}

fn cell_of_corner(corner: vec3f) -> vec3i {
    return cell_at(corner * (0.5 / usual_size()));
}

fn is_oversized(bounds: Aabb) -> bool {
    return is_empty(bounds) || any(cell_of_corner(bounds.max) - cell_of_corner(bounds.min) > vec3i(1));
}

fn hash_boxes(index: Item, bits: u32) {
    let bucket = bucket_of(cell_of_corner(boxes[index].min), vec3u(bits));
    box_keys[index] = vec2u(select(bucket, 1u << (3u * bits), is_oversized(boxes[index])), index);
}

fn offer_run(own: u32, first: u32, end: u32, room: u32) {
    for (var place = first; place < end; place++) {
        if overlap(boxes[own], boxes[box_keys[place].y]) {
            offer_partner(own, box_keys[place].y, room);
        }
    }
}

fn pair_by_grid(place: Item, room: u32, bits: u32) {
    let own = box_keys[place].y;
    if seeks_partners(own, room) {
        let is_large = is_oversized(boxes[own]);
        let low = cell_of_corner(boxes[own].min) - 1;
        let size = vec3u(cell_of_corner(boxes[own].max) - low + 1);
        for (var cell = 0u; !is_large && cell < size.x * size.y * size.z; cell++) {
            let bucket = bucket_of(low + vec3i(vec3u(cell, cell / size.x, cell / (size.x * size.y)) % size), vec3u(bits));
            offer_run(own, bucket_starts[bucket], bucket_starts[bucket + 1u], room);
        }
        offer_run(own, select(bucket_starts[1u << (3u * bits)], 0u, is_large), item_count, room);
    }
    end_partners(own, room);
}
