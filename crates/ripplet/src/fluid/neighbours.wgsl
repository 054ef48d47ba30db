// The neighbour lists, and everything that needs each pair's distance. The lists of a group of particles are interleaved, so
// that its lanes read side by side.

struct Neighbour {
    index: u32,
    factor: f32,
}

var<storage, read_write> neighbours: array<Neighbour>;
var<storage, read_write> list_ends: array<u32>;
// The gradient of each particle's constraint, with C. The wall stage leaves ∇γ and γ here.
var<storage, read_write> gradients: array<vec4f>;
// The change of velocity that explicit forces make, with λ of the divergence solve.
var<storage, read_write> kicks: array<vec4f>;
var<private> listed: u32;

// The terms of a list are GROUP apart.
fn list_start(index: u32) -> u32 {
    return index / GROUP * GROUP * liquid.longest_list + index % GROUP;
}

fn offer_neighbour(index: u32, place: vec3f, other: u32) {
    let squared = square(places[other].xyz - place);
    if squared < SUPPORT * SUPPORT && squared > 1e-12 {
        if listed < liquid.longest_list {
            neighbours[list_start(index) + listed * GROUP].index = other;
        }
        listed++;
    }
}

fn end_list(index: u32) {
    list_ends[index] = list_start(index) + min(listed, liquid.longest_list) * GROUP;
    raise_liquid(MOST_LISTED, f32(listed));
}

fn list_by_grid(index: Item) {
    let place = places[index].xyz;
    for (var row = 0; row < 9; row++) {
        let runs = row_of_cells(cell_of_place(place) + vec3i(0, row % 3 - 1, row / 3 - 1));
        for (var own = 0u; own < runs.y - runs.x + runs.w - runs.z; own++) {
            offer_neighbour(index, place, in_runs(runs, own));
        }
    }
    end_list(index);
}

fn bound_particles(index: Item) {
    boxes[index] = around(places[index].xyz, 0.5);
}

fn list_by_tree(index: Item) {
    var search: TreeSearch;
    begin_search(&search, around(places[index].xyz, SUPPORT - 0.499));
    for (var other = next_found(&search); other != NONE; other = next_found(&search)) {
        offer_neighbour(index, places[index].xyz, other);
    }
    end_list(index);
}

// Particles that are each behind the other's wall, where those face apart, are on two sides of something thin.
fn are_parted(screen: vec4f, other: u32, offset: vec3f) -> bool {
    if dot(offset, screen.xyz) + screen.w >= 0.0 {
        return false;
    }
    return dot(screens[other].xyz, screen.xyz) < -0.5 && screens[other].w < dot(offset, screens[other].xyz);
}

// Returns its compression.
fn weigh_list(index: u32) -> f32 {
    let place = places[index];
    let flow = flows[index];
    let screen = screens[index];
    var gradient = gradients[index].xyz;
    var density = gradients[index].w + OWN_WEIGHT;
    var rate = dot(gradient, flow.xyz);
    var diagonal = 0.0;
    var drag = ZERO;
    for (var term = list_start(index); term < list_ends[index]; term += GROUP) {
        let other = neighbours[term].index;
        let offset = places[other].xyz - place.xyz;
        let pair = weight_and_factor(square(offset)) * f32(!are_parted(screen, other, offset));
        let relative = flows[other].xyz - flow.xyz;
        neighbours[term].factor = pair.y;
        density += pair.x;
        gradient += offset * pair.y;
        diagonal += pair.y * pair.y * square(offset) * places[other].w;
        rate -= pair.y * dot(offset, relative);
        drag += relative * (pair.x * (flow.w + flows[other].w));
    }
    let error = select(-1.0, density - 1.0, place.w > 0.0);
    gradients[index] = vec4f(gradient, error);
    // Few neighbours make a small diagonal, but the solver's bound on its eigenvalues assumes a full one.
    pressures[index] = Pressure(0.0, 0.0, inverse_or_zero(max(diagonal, place.w * DIAGONAL) + square(gradient) * place.w), rate);
    kicks[index] = vec4f(drag * (place.w * liquid.viscous_scale), 0.0);
    return max(error, 0.0);
}

fn weigh_neighbours(index: Lane) {
    var compression = 0.0;
    if index < item_count {
        compression = weigh_list(index);
    }
    tally(0u, vec4f(compression), true);
}
