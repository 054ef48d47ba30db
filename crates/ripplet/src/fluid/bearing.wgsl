// How much of a particle's pressure the deformables beside it bear.

struct Bearing {
    // Their ∇γ and γ together.
    gradient: vec3f,
    share: f32,
    // The part of λ that acts on the liquid alone, and how much of that the particle's velocity has yet to show.
    unborne: f32,
    pending: f32,
}

// What a coupled pass does to a particle.
struct Outcome {
    // Of λ, and of the part of it that deformables bear.
    changes: vec2f,
    shortfall: f32,
}

var<storage, read_write> bearings: array<Bearing>;

// `all_borne` is the outcome if the deformables bear all of λ.
fn limit_bearing(index: u32, yields: vec4f, all_borne: Outcome) -> Outcome {
    let bearing = bearings[index];
    let pressure = pressures[index];
    let stride = progress.gain * pressure.mass;
    let error = gradients[index].w;
    let if_still = dot(bearing.gradient, flows[index].xyz) + demand(error) - demand(error - min(bearing.share, MOST_ROOM));
    let stiffening = square(gradients[index].xyz - bearing.gradient) * places[index].w;
    let lacking = pressure.goal - pressure.impulse + stride * (yields.x - if_still - stiffening * pressure.change);
    let alone = lacking / (1.0 + stride * (yields.y + stiffening));
    var outcome = all_borne;
    var unborne = 0.0;
    if alone > all_borne.changes.x {
        // What the wall does not bear does not hold the particle back from it.
        let own = 2.0 * square(bearing.gradient) * places[index].w;
        let added = if_still + yields.z + own * (bearing.pending + alone);
        let borne = min(max(added * inverse_or_zero(yields.w + own), bearing.unborne - pressure.impulse), bearing.unborne + alone);
        unborne = bearing.unborne + alone - borne;
        outcome = Outcome(vec2f(alone, borne), borne * (yields.w + own));
    }
    bearings[index].unborne = unborne;
    bearings[index].pending += unborne - bearing.unborne;
    return outcome;
}

// The velocity that takes back the walls' push on a particle, for the part of λ that they do not bear.
fn release(index: u32) -> vec3f {
    if couplings[index] < PRESSES_DEFORMABLES {
        return ZERO;
    }
    let pending = bearings[index].pending;
    bearings[index].pending = 0.0;
    return bearings[index].gradient * (pending * places[index].w);
}
