// Contact points, and how many of them become a few manifolds of at most four.

const MOST_FOUND = 2u * FACE_CORNERS;

// The points in hand, each with its separation.
var<private> found: array<vec4f, MOST_FOUND>;
var<private> found_count: u32;
// A length too small to matter to the pair in hand.
var<private> tolerance: f32;

fn add_found(point: vec4f) {
    if found_count < MOST_FOUND {
        found[found_count] = point;
        found_count++;
    }
}

fn deepest_found() -> f32 {
    var deepest = HUGE;
    for (var index = 0u; index < found_count; index++) {
        deepest = min(deepest, found[index].w);
    }
    return deepest;
}

// Keeps a deepest point, and those that span the most area with it. Nearer points are favoured, so that a wide margin does
// not crowd out the ones that bear the load.
fn keep_spanning(normal: vec3f, margin: f32) {
    let deepest = deepest_found();
    var kept: array<vec4f, 4>;
    var count = 0u;
    for (var round = 0u; round < 4u; round++) {
        var best = -HUGE;
        for (var index = 0u; index < found_count; index++) {
            let point = found[index];
            let corners = seen_from(mat3x3f(kept[0].xyz, kept[1].xyz, kept[2].xyz), point.xyz);
            let areas = normal * cofactors(corners);
            let weight = 1.0 / (NEARNESS * tolerance + point.w - deepest);
            // Depth alone would pick another point of a level patch at every step.
            var score = select(-HUGE, dot(point.xyz, vec3f(0.81, 0.49, 0.32)), point.w <= deepest + 0.1 * tolerance);
            score = select(score, length(cross(normal, corners[0])) * weight, round == 1u);
            score = select(score, abs(areas.z) * weight, round == 2u);
            score = select(score, largest(areas * -sign(areas.x + areas.y + areas.z)) * weight, round == 3u);
            var is_new = point.w <= margin;
            for (var earlier = 0u; earlier < count; earlier++) {
                is_new &= distance(kept[earlier].xyz, point.xyz) > 0.1 * tolerance;
            }
            if is_new && score > best && count == round {
                best = score;
                kept[round] = point;
            }
        }
        count += u32(best > -HUGE);
    }
    for (var index = 0u; index < count; index++) {
        found[index] = kept[index];
    }
    found_count = count;
}

fn manifold_of_found(pair: u32, normal: vec3f) -> PairManifold {
    return PairManifold(array(found[0], found[1], found[2], found[3]), normal, found_count, pair);
}

// Groups the manifolds of a pair's pieces by normal, deepest first, and returns how many there then are at the start of them.
fn group_manifolds(first: u32, end: u32) -> u32 {
    var groups = 0u;
    for (; groups < MAX_MANIFOLDS; groups++) {
        var leader = NONE;
        var deepest = HUGE;
        for (var index = first + groups; index < end; index++) {
            if manifolds[index].count > 0u && manifolds[index].points[0].w < deepest {
                leader = index;
                deepest = manifolds[index].points[0].w;
            }
        }
        if leader == NONE {
            break;
        }
        let normal = manifolds[leader].normal;
        found_count = 0u;
        for (var index = first + groups; index < end; index++) {
            if dot(manifolds[index].normal, normal) >= LIKE_NORMALS || index == leader {
                for (var point = 0u; point < manifolds[index].count; point++) {
                    add_found(manifolds[index].points[point]);
                }
                manifolds[index].count = 0u;
            }
            if found_count + 4u > MOST_FOUND || index + 1u == end {
                keep_spanning(normal, HUGE);
            }
        }
        manifolds[leader] = manifolds[first + groups];
        manifolds[first + groups] = manifold_of_found(manifolds[leader].pair, normal);
    }
    return groups;
}
