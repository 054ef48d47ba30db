// Finds the walls that each particle is near, and what they add to its density.

// What a particle's touches make of it.
const PRESSES_BODIES = 1u;
const PRESSES_DEFORMABLES = 2u;

struct Touch {
    // ∇γ and γ.
    gradient: vec3f,
    share: f32,
    // From the nearest point of the wall, in spacings. It is HUGE if the touch counts for nothing.
    normal: vec3f,
    distance: f32,
    // Where that point is. For a body, the weights are the particle's arm from its centre of mass.
    weights: vec3f,
    triangle: u32,
    // The drag that the wall has given the particle in this substep, and the inverse mass of the wall's part for that.
    drag: vec3f,
    give: f32,
    particle: u32,
    wall: u32,
    feet: vec2u,
    // The bound on how much a unit of λ changes the wall's part in Ċ.
    split: f32,
    moves: u32,
    // On a particle's first touch: the Ċ that the last coupled pass found unresolved, and a one if it pressed.
    shortfall: vec2f,
}

// What one wall gives one particle, in the wall's frame and in kernel radii. Each integral is ∇γ with γ.
struct WallSum {
    whole: vec4f,
    facing: vec4f,
    nearest: vec3f,
    triangle: u32,
    weights: vec3f,
}

var<storage, read_write> touch_starts: array<u32>;
var<storage, read_write> touches: array<Touch>;
var<storage, read_write> foot_starts: array<u32>;
var<storage, read_write> couplings: array<u32>;
// The normal of the nearest wall and its distance, or zero.
var<storage, read_write> screens: array<vec4f>;

fn touches_of(particle: u32) -> vec2u {
    return vec2u(touch_starts[particle], touch_starts[particle + 1u]);
}

// With no room it only counts.
fn list_touches(index: Item, room: u32) {
    if room > 0u && touch_starts[index] == touch_starts[index + 1u] {
        return;
    }
    var search: TreeSearch;
    var count = 0u;
    var wall = NONE;
    loop {
        wall = next_wall(&search, particles[index].xyz, REACH * liquid.spacing, wall + 1u);
        if wall == NONE {
            break;
        }
        let place = touch_starts[index] + count;
        if place < room {
            touches[place].particle = index;
            touches[place].wall = wall;
            foot_starts[place] = select(1u, SOFT_FEET, is_soft_wall(wall));
        }
        count++;
    }
    if room == 0u {
        touch_starts[index] = count;
    }
}

fn sum_wall(wall: u32, point: vec3f) -> WallSum {
    let to_radii = 1.0 / (RADIUS * liquid.spacing);
    var sum = WallSum(vec4f(0.0), vec4f(0.0), vec3f(2.0 * REACH), 0u, ZERO);
    if is_analytic(wall) {
        let shape = shapes[walls[wall].shape];
        let surface = closed_form(shape, point);
        let gap = max(surface.distance * to_radii, 1e-3);
        let integral = select(over_ball(shape.size.x * to_radii, gap), over_half_space(gap), shape.kind == PLANE_SHAPE);
        sum.whole = vec4f(surface.normal * -integral.y, integral.x);
        sum.nearest = surface.normal * -gap;
        return sum;
    }
    var search: WallSearch;
    var tree: TreeSearch;
    begin_triangles(&search, &tree, wall, around(point, REACH * liquid.spacing));
    for (var triangle = next_triangle(&search, &tree); triangle != NONE; triangle = next_triangle(&search, &tree)) {
        let corners = seen_from(search.corners, point) * to_radii;
        let normal = unit(area_vector(search.corners) * (to_radii * to_radii));
        let weights = closest_on_triangle(corners);
        let nearest = select(corners * weights, normal * dot(normal, corners[0]), least(weights) > 0.0);
        if square(nearest) < 1.0 && any(normal != ZERO) {
            let integral = over_triangle(corners, normal);
            let part = vec4f(normal * -integral.y, integral.x);
            sum.whole += part;
            sum.facing += part * f32(integral.x > 0.0);
            if is_soft_wall(wall) {
                add_footprint(triangle, weights, part.xyz);
            }
        }
        if square(nearest) < square(sum.nearest) && any(normal != ZERO) {
            sum = WallSum(sum.whole, sum.facing, nearest, triangle, weights);
        }
    }
    return sum;
}

fn measure_touches(index: Item, foot_room: u32) {
    var touch = Touch();
    touch.particle = touches[index].particle;
    touch.wall = touches[index].wall;
    touch.feet = vec2u(foot_starts[index], foot_starts[index + 1u]);
    let wall = walls[touch.wall];
    let position = particles[touch.particle].xyz;
    let sum = sum_wall(touch.wall, to_local(wall.pose, position));
    let gap = length(sum.nearest) * RADIUS;
    let normal = -unit(sum.nearest);

    // Seen from behind, a surface sums to the opposite of its share. That makes shells two-sided.
    let scale = select(SCALE, -SCALE, sum.whole.w < 0.0);
    let near = select(sum.facing, sum.whole - sum.facing, sum.whole.w < 0.0) * SHADOW;
    let integral = select(sum.whole, near, !is_soft_wall(touch.wall) && abs(near.w) > abs(sum.whole.w));
    let nearness = max(1.0 - gap / FLOOR_RADIUS, 0.0);
    let lowest = vec4f(normal * (-SCALE * nearness / FLOOR_RADIUS), 0.5 * SCALE * nearness * nearness);
    let is_floored = lowest.w > integral.w * scale;
    let own = select(integral * scale / vec4f(vec3f(RADIUS), 1.0), lowest, is_floored);
    // A particle that a moving solid has overrun is let out of it, not shut in.
    let counts = gap < REACH && !(sum.whole.w < -1e-3 && is_moving_solid(touch.wall));

    touch.gradient = rotate(wall.pose.rotation, own.xyz) * f32(counts);
    touch.share = only(own.w, counts);
    touch.normal = rotate(wall.pose.rotation, normal);
    touch.distance = select(HUGE, gap, counts);
    touch.weights = select(position - wall.center, sum.weights, is_soft_wall(touch.wall));
    touch.triangle = sum.triangle;
    touch.moves = select(0u, wall.moves, counts);
    if touch.feet.y <= foot_room {
        enlist_touch(&touch, only(scale / RADIUS, !is_floored && counts));
    }
    touches[index] = touch;
    raise_liquid(IS_COUPLED, f32(touch.moves));
}

fn sum_touches(index: Item, room: u32) {
    let own = min(touches_of(index), vec2u(room));
    var whole = vec4f(0.0);
    var soft = vec4f(0.0);
    var screen = vec4f(ZERO, HUGE);
    var coupling = 0u;
    for (var place = own.x; place < own.y; place++) {
        let touch = touches[place];
        whole += vec4f(touch.gradient, touch.share);
        screen = select(screen, vec4f(touch.normal, touch.distance), touch.distance < screen.w);
        if is_pressed(touch) {
            coupling |= select(PRESSES_BODIES, PRESSES_DEFORMABLES, is_soft_wall(touch.wall));
            soft += vec4f(touch.gradient, touch.share) * f32(is_soft_wall(touch.wall));
        }
    }
    gradients[index] = whole;
    screens[index] = select(vec4f(0.0), screen, screen.w < HUGE);
    couplings[index] = coupling;
    if coupling >= PRESSES_DEFORMABLES {
        bearings[index] = Bearing(soft.xyz, soft.w, 0.0, 0.0);
    }
}
