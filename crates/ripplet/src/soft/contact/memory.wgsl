// The impulse of each touch in the last substep, in a hash table by its name. Where a touch lands in it depends on timing, and
// changes no result.

var<storage, read_write> old_touches: array<SoftTouch>;
// Places among the touches, counted from one.
var<storage, read_write> touch_table: array<atomic<u32>>;

fn hash_of_touch(touch: SoftTouch) -> u32 {
    return mix_bits(mix_bits(mix_bits(mix_bits(touch.name.x + touch.kind) ^ touch.name.y) ^ touch.name.z) ^ touch.name.w) ^ touch.body;
}

// The table has two slots for each touch.
fn remember_touches(index: Item) {
    var slot = hash_of_touch(soft_touches[index]) % (2u * item_count);
    loop {
        let outcome = atomicCompareExchangeWeak(&touch_table[slot], 0u, index + 1u);
        if outcome.exchanged {
            break;
        }
        slot = (slot + u32(outcome.old_value != 0u)) % (2u * item_count);
    }
}

fn remembered_impulse(touch: SoftTouch, slots: u32) -> vec3f {
    var place = NONE;
    for (var slot = hash_of_touch(touch) % max(slots, 1u); slots > 0u; slot = (slot + 1u) % slots) {
        let held = atomicLoad(&touch_table[slot]);
        if held == 0u {
            break;
        }
        let old = &old_touches[held - 1u];
        // Two ridges of a body may be in one place.
        place = select(place, min(place, held - 1u), all((*old).name == touch.name) && (*old).kind == touch.kind && (*old).body == touch.body);
    }
    if place == NONE || !is_within(old_touches[place].impulse, HUGE) {
        return ZERO;
    }
    return old_touches[place].impulse;
}
