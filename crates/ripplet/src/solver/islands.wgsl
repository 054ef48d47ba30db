// Islands, only to find how fine the substeps must be: the strain of a hard corner must not be lost in a mean over the world.

// Sums of strains are whole numbers of this share of what calls for no refinement.
const STRAIN_UNIT = 1.0 / 16.0;

// The root of each set is its lowest member, whatever the order in which they were joined.
var<storage, read_write> parents: array<atomic<u32>>;
// For a root: the strains of its contacts and their count, and the same for its joints.
var<storage, read_write> island_strains: array<array<atomic<u32>, 4>>;

fn root_of(start: u32) -> u32 {
    var node = start;
    loop {
        let parent = atomicLoad(&parents[node]);
        if parent == node {
            break;
        }
        let above = atomicLoad(&parents[parent]);
        if above != parent {
            atomicMin(&parents[node], above);
        }
        node = above;
    }
    return node;
}

// False if they were in one set already.
fn join(first: u32, second: u32) -> bool {
    var roots = vec2u(root_of(first), root_of(second));
    let were_apart = roots.x != roots.y;
    while roots.x != roots.y {
        let low = min(roots.x, roots.y);
        let high = max(roots.x, roots.y);
        let outcome = atomicCompareExchangeWeak(&parents[high], high, low);
        roots = vec2u(low, root_of(outcome.old_value));
        roots = select(vec2u(root_of(low), roots.y), vec2u(low), outcome.exchanged);
    }
    return were_apart;
}

fn add_strain(ends: vec2u, strain: f32, is_joint: bool) {
    let root = root_of(select(ends.y, ends.x, movers[ends.x].inverse_mass > 0.0));
    let most = f32(MOST_REFINEMENT * MOST_REFINEMENT);
    let units = u32(min(strain * LONGEST_SUBSTEP * LONGEST_SUBSTEP, most) / STRAIN_UNIT + 0.5);
    if units > 0u {
        atomicAdd(&island_strains[root][2u * u32(is_joint)], units);
    }
    atomicAdd(&island_strains[root][2u * u32(is_joint) + 1u], 1u);
}

fn in_refinements(time_squared: f32) -> f32 {
    return sqrt(time_squared) * LONGEST_SUBSTEP;
}

fn refine_islands(root: Item) {
    let sums = &island_strains[root];
    let own = vec4f(vec4u(atomicLoad(&(*sums)[0]), atomicLoad(&(*sums)[1]), atomicLoad(&(*sums)[2]), atomicLoad(&(*sums)[3])));
    let strain = max(own.x * inverse_or_zero(own.y), own.z * inverse_or_zero(own.w + SUPPORT * own.y));
    raise_rigid(LOADED, sqrt(strain * STRAIN_UNIT));
}
