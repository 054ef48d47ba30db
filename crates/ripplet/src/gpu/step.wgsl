// The surfaces that liquid and deformables touch. There is a wall for each slot of a body, and then one for each deformable.
// Their tree holds those bodies, and then the deformables' triangles.

struct Wall {
    // The frame of its triangles. For a deformable that is the world.
    pose: Pose,
    center: vec3f,
    // NONE for a deformable or an empty slot.
    shape: u32,
    friction: f32,
    wettability: f32,
    radius: f32,
    moves: u32,
    slips: u32,
    is_dynamic: u32,
    is_solid: u32,
    // Whether it is a cloth that nothing holds.
    is_adrift: u32,
}

var<uniform> census: Census;
var<storage, read_write> walls: array<Wall>;

fn is_sound(position: vec3f, velocity: vec3f) -> bool {
    return is_within(position, FURTHEST) && is_within(velocity, FASTEST);
}

fn follow_walls(index: Item) {
    if index >= census.bodies {
        let member = members[index - census.bodies];
        walls[index] = Wall(Pose(ZERO, UNTURNED), ZERO, NONE, member.friction, member.wettability, 0.0, 1u, member.slips, 0u, 0u, member.is_adrift);
        return;
    }
    let body = body_traits[index];
    let mover = movers[index];
    let center = body_states[index].center + mover.translation;
    let rotation = compose(mover.turn, body_states[index].rotation);
    let pose = Pose(center - rotate(rotation, body.local_center), rotation);
    let is_solid = select(0u, shapes[body.shape].is_solid, body.shape != NONE);
    walls[index] = Wall(pose, center, body.shape, body.friction, body.wettability, body.radius, mover.moves, body.slips, u32(mover.inverse_mass > 0.0), is_solid, 0u);
}

// With a `time`, each box also holds where it is foreseen to go in that time, and the margins of contact. `h` is the substep.
fn bound_surfaces(index: Item, time: f32, h: f32) {
    var bounds = NOWHERE;
    if index >= census.bodies {
        bounds = triangle_bounds(index - census.bodies, time, h);
    } else if walls[index].shape != NONE {
        let turning = min(length(movers[index].angular) * time, 2.0) * walls[index].radius;
        bounds = expanded(swept(shape_bounds(walls[index].shape, walls[index].pose), movers[index].linear * time), turning);
    }
    boxes[index] = bounds;
}
