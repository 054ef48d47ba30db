// What the host must know of the rigid bodies.

const LINKED = LINKED_PLACE;
const LOADED = LOADED_PLACE;
const IS_DEEP = IS_DEEP_PLACE;
const BOUNCES = BOUNCES_PLACE;
const STRUCK = STRUCK_PLACE;
const NEEDS_HOST = NEEDS_HOST_PLACE;
const HAS_DEFLECTED = HAS_DEFLECTED_PLACE;

var<storage, read_write> rigid_status: array<atomic<u32>>;

// The bits of positive floats are in their order. Looking first spares most threads the atomic.
fn raise_rigid(place: u32, value: f32) {
    if value > 0.0 && atomicLoad(&rigid_status[place]) < bitcast<u32>(value) {
        atomicMax(&rigid_status[place], bitcast<u32>(value));
    }
}

// A pass that has struck leaves a one, which becomes less than that once it has been seen.
fn judge_impacts(index: Item) {
    let has_struck = atomicLoad(&rigid_status[STRUCK]) == bitcast<u32>(1.0f);
    atomicStore(&rigid_status[STRUCK], u32(has_struck));
    if !has_struck {
        close_gate();
    }
}
