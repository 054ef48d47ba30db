// What a contact or a joint means for the island of its bodies.

fn link_bodies(ends: vec2u) {
    let light = max(movers[ends.x].inverse_mass, movers[ends.y].inverse_mass);
    let heavy = min(movers[ends.x].inverse_mass, movers[ends.y].inverse_mass);
    if heavy > 0.0 {
        join(ends.x, ends.y);
        raise_rigid(LINKED, min(sqrt(light / (EASY_MASS_RATIO * heavy)), 16.0));
    }
}

// The bodies of a row that it writes.
fn nodes_of(ends: vec2u) -> vec4u {
    return vec4u(select(vec2u(NONE), ends, vec2f(movers[ends.x].inverse_mass, movers[ends.y].inverse_mass) > vec2f(0.0)), NONE, NONE);
}

fn smoothing(dt: f32) -> f32 {
    return dt / (0.25 + dt);
}

fn capped_load(load: f32) -> f32 {
    return min(load, MOST_LOAD);
}
