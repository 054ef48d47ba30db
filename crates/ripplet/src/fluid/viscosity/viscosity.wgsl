// Implicit viscosity: what comes before and after its conjugate gradients.

struct Viscous {
    // The sum of the walls' drags.
    drag: Sym3,
    residual: vec3f,
    // One over the mean of the matrix's diagonal.
    conditioner: f32,
    // The matrix times the direction.
    image: vec3f,
    // The sum of the pairs' k·|x|²/3, and h·spacing·μ for the walls.
    stiffness: f32,
    stickiness: f32,
}

var<storage, read_write> viscous: array<Viscous>;
// Positions, with h·spacing·μ for the pairs.
var<storage, read_write> thickness: array<vec4f>;
// v − u
var<storage, read_write> gained: array<vec4f>;
var<storage, read_write> directions: array<vec4f>;

fn begin_viscosity(index: Item) {
    let material = &materials[particle_tags[index].z];
    let thick = viscosity_of(index) * liquid.h * liquid.spacing;
    let own = min(thick, THICKEST * (*material).mass);
    raise_liquid(THICKNESS, thick / (*material).mass);
    viscous[index].stickiness = own;
    thickness[index] = vec4f(places[index].xyz, only(own, (*material).implicit_viscosity > 0.0));
    let gain = select(ZERO, shears[index].from_the_rest * liquid.h, places[index].w > 0.0) + carry_drag(index);
    gained[index] = vec4f(gain, 0.0);
    kicks[index] += vec4f(gain, 0.0);
}

// No velocity changes. The particles' gains follow in `gain_pressure`.
fn hand_over(index: Item) {
    let own = touches_of(index);
    var rate = rate_of(index) + min(gradients[index].w * pace(), 0.0);
    for (var place = own.x; place < own.y; place++) {
        rate -= only(dot(touches[place].gradient, hold_velocity(touches[place])), is_pressed(touches[place]));
    }
    let old = pressures[index].impulse;
    let change = max(old + rate * thickness[index].w * BULK, 0.0) - old;
    pressures[index].impulse = old + change;
    publish_change(index, -change);
    for (var place = own.x; place < own.y; place++) {
        touches[place].drag += touches[place].gradient * only(change, is_pressed(touches[place]));
    }
}

fn gain_pressure(index: Item) {
    gained[index] += vec4f(push_of(index), 0.0);
}

// Keeps what each particle has gained, for the next substep.
fn store_shears(index: Item) {
    var from_walls = ZERO;
    for (var place = touch_starts[index]; place < touch_starts[index + 1u]; place++) {
        from_walls += touches[place].drag * only(places[index].w / liquid.h, touches[place].moves != 0u);
    }
    let whole = gained[index].xyz / liquid.h;
    shears[index] = Shear();
    if is_within(whole, HUGE) && is_within(from_walls, HUGE) {
        shears[index] = Shear(from_walls, whole - from_walls);
    }
}
