// What an emitter asks of the walls and the liquid, and the layers that it drives.

var<storage, read_write> trials: array<Trial>;
var<storage, read_write> findings: array<Finding>;
var<storage, read_write> in_throat: atomic<u32>;
var<storage, read_write> jets: array<Jet>;

// The distance is zero where there is no wall.
fn try_sites(index: Item) {
    let trial = trials[index];
    let path = trial.ends[1] - trial.ends[0];
    var is_buried = false;
    var first = HUGE;
    var search: TreeSearch;
    begin_search(&search, including(swept(around(trial.ends[0], 0.0), path), trial.point));
    for (var item = next_found(&search); item != NONE; item = next_found(&search)) {
        if item < census.bodies {
            let wall = walls[item];
            is_buried |= contains(wall.shape, to_local(wall.pose, trial.point));
            first = min(first, first_crossing(wall.shape, to_local(wall.pose, trial.ends[0]), unrotate(wall.pose.rotation, path)));
        } else {
            let hit = pierce(seen_from(soft_corners(item - census.bodies), trial.ends[0]), path);
            first = select(first, min(first, hit.x), hit.x > 0.0 && hit.x <= 1.0);
        }
    }
    findings[index] = Finding(u32(is_buried), only(first * length(path), first <= 1.0));
}

fn count_in_throat(index: Item, center: vec3f, rotation: vec4f, half: vec3f) {
    if all(abs(to_local(Pose(center, rotation), particles[index].xyz)) < half) {
        atomicAdd(&in_throat, 1u);
    }
}

// True if one of so many jets has taken the particle.
fn drive(index: u32, count: u32) -> bool {
    var is_driven = false;
    for (var own = 0u; own < count; own++) {
        let jet = jets[own];
        if particle_tags[index].x - jet.first_id < jet.ids {
            particle_velocities[index] = vec4f(jet.velocity + cross(jet.spin, particles[index].xyz - jet.origin), 0.0);
            is_driven = true;
        }
    }
    return is_driven;
}
