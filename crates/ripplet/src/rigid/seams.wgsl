// Finds the patches in which a body would catch on a seam between others that forces do not move.
//
// All are judged at once. Two could each be the other's ghost, so a suspect holds only those that come before it.

// One for a suspect, and two for a ghost.
var<storage, read_write> may_be_ghost: array<atomic<u32>>;

fn is_footing(index: u32) -> bool {
    return body_traits[patches[index].bodies.y].inverse_mass == 0.0;
}

// About the rider's centre of mass.
fn ground_pose(index: u32) -> Pose {
    return shape_pose(patches[index].bodies.y, offset_between(patches[index].bodies));
}

fn bearing_of(index: u32) -> SeamBearing {
    let ends = patches[index].bodies;
    var bearing = SeamBearing(ground_pose(index), -patches[index].normal, body_traits[ends.y].shape, mat4x3f(), patches[index].points, HUGE);
    for (var point = 0u; point < bearing.count; point++) {
        let middle = patches[index].anchors[point][0];
        bearing.points[point] = rotate(body_states[ends.x].rotation, middle.xyz) - bearing.normal * (0.5 * middle.w);
        bearing.separation = min(bearing.separation, middle.w);
    }
    return bearing;
}

fn is_ghost(index: u32, heeds_suspects: bool) -> bool {
    let ends = patches[index].bodies;
    var range = vec2u(index, index + 1u);
    while range.x > 0u && patches[range.x - 1u].bodies.x == ends.x {
        range.x--;
    }
    while range.y < item_count && patches[range.y].bodies.x == ends.x {
        range.y++;
    }
    var has_seam = false;
    for (var other = range.x; other < range.y; other++) {
        has_seam |= patches[other].bodies.y != ends.y && is_footing(other);
    }
    if !has_seam {
        return false;
    }
    let own = bearing_of(index);
    let tolerance = seam_tolerance(body_traits[ends.x].shape);
    for (var holder = range.x; holder < range.y; holder++) {
        var is_held = holder != index && is_footing(holder) && !(heeds_suspects && holder < index && atomicLoad(&may_be_ghost[holder]) != 0u);
        for (var point = 0u; point < own.count && is_held; point++) {
            let probe = seam_probe(own, point, bearing_of(holder), tolerance);
            is_held = false;
            for (var other = range.x; other < range.y && probe.w != 0.0 && !is_held; other++) {
                is_held = other != index && is_footing(other)
                    && is_within_solid(body_traits[patches[other].bodies.y].shape, ground_pose(other), probe.xyz, tolerance);
            }
        }
        if is_held {
            return true;
        }
    }
    return false;
}

fn find_ghosts(index: Item, is_second_look: bool) {
    if is_second_look && atomicLoad(&may_be_ghost[index]) == 0u {
        return;
    }
    atomicStore(&may_be_ghost[index], u32(is_second_look) + u32(is_footing(index) && is_ghost(index, is_second_look)));
}

// It is left as one point, far from touching.
fn drop_ghosts(index: Item) {
    if atomicLoad(&may_be_ghost[index]) == 2u {
        var ghost: DevicePatch;
        ghost.bodies = patches[index].bodies;
        ghost.normal = patches[index].normal;
        ghost.points = 1u;
        for (var point = 0u; point < 4u; point++) {
            ghost.anchors[point][0].w = UNUSED_SEPARATION;
        }
        patches[index] = ghost;
    }
}
