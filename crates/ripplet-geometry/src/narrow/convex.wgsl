// Any two convex pieces: an axis, then one face clipped to another.
//
// Single precision cannot follow a distance down to zero. So the pieces are first set a little apart along the best axis of
// their faces, and their closest points there give a better one. Repeating that finds the least overlap nearby.

// How far apart, in tolerances.
const SET_APART = 8.0;

// A face, a segment or a point.
struct Feature {
    corners: array<vec3f, FACE_CORNERS>,
    count: u32,
    // Zero unless it is a face.
    normal: vec3f,
    offset: f32,
}

// The face of `own` that the other is least behind.
fn best_face(own: Convex, other: Convex) -> Gap {
    var best = Gap(ZERO, -HUGE, ZERO);
    if other.is_plane {
        return best;
    }
    let faces = own.piece.faces;
    let count = select(select(faces.y - faces.x, 2u, own.piece.rim > 0.0), 1u, own.is_flat);
    for (var index = 0u; index < count; index++) {
        var normal = own.normal;
        var offset = dot(normal, own.corners[0]);
        if own.piece.rim > 0.0 {
            normal = rotate(own.pose.rotation, own.piece.axis) * (2.0 * f32(index) - 1.0);
            offset = dot(normal, to_world(own.pose, piece_points[own.piece.vertices.x + index].xyz));
        } else if !own.is_flat {
            normal = rotate(own.pose.rotation, piece_faces[faces.x + index].normal);
            offset = piece_faces[faces.x + index].offset + dot(normal, own.pose.position);
        }
        // One vertex that is deep enough rules a face out, and the last one found usually is.
        if index == 0u || dot(normal, best.on_b) - offset > best.distance {
            let vertex = furthest(other, -normal);
            if dot(normal, vertex) - offset > best.distance {
                best = Gap(normal, dot(normal, vertex) - offset, vertex);
            }
        }
    }
    return best;
}

fn center_of(convex: Convex) -> vec3f {
    return select(to_world(convex.pose, convex.piece.center), convex.corners * vec3f(1.0 / 3.0), convex.is_flat);
}

// Between the cores. It stops early beyond `far`.
fn find_axis(a: Convex, b: Convex, far: f32) -> Gap {
    var best = best_face(a, b);
    let of_b = best_face(b, a);
    if of_b.distance > best.distance + 0.5 * tolerance {
        best = Gap(-of_b.normal, of_b.distance, of_b.on_b + of_b.normal * -of_b.distance);
    }
    if a.is_plane || b.is_plane || best.distance > far {
        return best;
    }
    // A face wins near ties, except against a ball, whose closest point is never in doubt.
    var handicap = tolerance * select(1.0, 0.01, a.piece.radius + b.piece.radius > 0.0);
    let guess = direction_or_x(center_of(b) - center_of(a));
    let along_guess = dot(guess, furthest(b, -guess) - furthest(a, guess));
    if along_guess > best.distance + handicap {
        best = Gap(guess, along_guess, ZERO);
        handicap = -HUGE;
    }
    for (var round = 0u; round < 6u; round++) {
        let shift = max(SET_APART * tolerance - best.distance, 0.0);
        let gap = distance_between(a, b, best.normal, best.normal * shift);
        best.on_b = gap.on_b;
        if gap.distance <= best.distance + handicap {
            break;
        }
        best = gap;
        handicap = 0.001 * tolerance;
        if shift == 0.0 || best.distance > far {
            break;
        }
    }
    return best;
}

// A cylinder stands in as the end or the line of its side that looks along `direction`.
fn cylinder_feature(convex: Convex, direction: vec3f, feature: ptr<function, Feature>) {
    let axis = rotate(convex.pose.rotation, convex.piece.axis);
    let along = dot(axis, direction);
    let outward = cross(cross(axis, direction), axis);
    if abs(along) < 0.7071 {
        (*feature).corners[0] += unit(outward) * convex.piece.rim;
        (*feature).corners[1] += unit(outward) * convex.piece.rim;
        return;
    }
    let normal = axis * sign(along);
    let center = (*feature).corners[u32(along > 0.0)];
    // On a level end the outermost point is noise, and corners that followed it would spin.
    let is_level = length(outward) * convex.piece.rim < 0.2 * tolerance;
    var spoke = select(unit(outward), rotate(convex.pose.rotation, perpendicular(convex.piece.axis)), is_level) * convex.piece.rim;
    for (var corner = 0u; corner < 12u; corner++) {
        (*feature).corners[corner] = center + spoke;
        spoke = spoke * 0.8660254 + cross(normal, spoke) * 0.5;
    }
    (*feature).count = 12u;
    (*feature).normal = normal;
    (*feature).offset = dot(normal, center);
}

// Of the faces at the outermost vertex along `direction`, the one that best faces it.
fn facing(convex: Convex, direction: vec3f) -> Feature {
    var feature: Feature;
    if convex.is_flat {
        let normal = convex.normal * select(1.0, -1.0, dot(convex.normal, direction) < 0.0);
        let is_reversed = dot(area_vector(convex.corners), normal) < 0.0;
        feature.corners[0] = convex.corners[0];
        feature.corners[1u + u32(is_reversed)] = convex.corners[1];
        feature.corners[2u - u32(is_reversed)] = convex.corners[2];
        feature.count = select(3u, 0u, convex.is_plane);
        feature.normal = normal;
        feature.offset = dot(normal, convex.corners[0]);
        return feature;
    }
    let local = unrotate(convex.pose.rotation, direction);
    let outermost = to_local(convex.pose, furthest(convex, direction));
    var best = PieceFace(ZERO, 0.0, convex.piece.vertices);
    var cosine = -2.0;
    for (var index = convex.piece.faces.x; index < convex.piece.faces.y; index++) {
        let face = piece_faces[index];
        let score = dot(face.normal, local) - only(2.0, dot(face.normal, outermost) < face.offset - tolerance);
        if score > cosine {
            best = face;
            cosine = score;
        }
    }
    feature.count = min(best.corners.y - best.corners.x, FACE_CORNERS);
    for (var corner = 0u; corner < feature.count; corner++) {
        feature.corners[corner] = to_world(convex.pose, piece_points[best.corners.x + corner].xyz);
    }
    feature.normal = rotate(convex.pose.rotation, best.normal);
    feature.offset = best.offset + dot(feature.normal, convex.pose.position);
    if convex.piece.rim > 0.0 {
        cylinder_feature(convex, direction, &feature);
    }
    return feature;
}

// Cuts off the `found` points that are beyond a plane. A cut of no more than the tolerance is not made, so sides that are
// flush with the plane keep their corners from step to step.
fn clip_found(outward: vec3f, on_plane: vec3f, cuts: bool) {
    var highest = -HUGE;
    for (var index = 0u; index < found_count; index++) {
        highest = max(highest, dot(outward, found[index].xyz - on_plane));
    }
    if highest <= tolerance {
        return;
    }
    var old = found;
    let count = found_count;
    var before = old[count - 1u].xyz;
    found_count = 0u;
    for (var index = 0u; index < count; index++) {
        let heights = vec2f(dot(outward, before - on_plane), dot(outward, old[index].xyz - on_plane));
        // A segment has one side, not two.
        if cuts && (index > 0u || count > 2u) && (heights.x > 0.0) != (heights.y > 0.0) {
            add_found(vec4f(mix(before, old[index].xyz, heights.x / (heights.x - heights.y)), 0.0));
        }
        if heights.y <= only(tolerance, !cuts) {
            add_found(old[index]);
        }
        before = old[index].xyz;
    }
}

// Both ends of the stretch that two nearly parallel segments share.
fn add_side_by_side(a: mat2x3f, b: mat2x3f, radii: vec2f, normal: vec3f) {
    let axis = unit(a[1] - a[0]);
    let along = b[1] - b[0];
    let start = dot(axis, b[0] - a[0]);
    let run = dot(axis, along);
    let stretch = clamp(vec2f(start, start + run), vec2f(0.0), vec2f(distance(a[0], a[1])));
    for (var end = 0u; end < 2u && abs(stretch.y - stretch.x) > tolerance && abs(run) > SIDE_BY_SIDE * length(along); end++) {
        let point = b[0] + along * ((stretch[end] - start) / run);
        let separation = dot(point - a[0] - axis * stretch[end], normal) - radii.x - radii.y;
        add_found(vec4f(point - normal * (radii.y + 0.5 * separation), separation));
    }
}

// Finds the contacts between the faces that best look along `normal`, unless both are steep. If one of the two is `given` as
// the reference, its rim makes no new corners.
fn add_facing(a: Convex, b: Convex, normal: vec3f, given: u32) {
    var features = array(facing(a, normal), facing(b, -normal));
    let radii = vec2f(a.piece.radius, b.piece.radius);
    let cosines = vec2f(dot(features[0].normal, normal), -dot(features[1].normal, normal));
    if features[0].count == 2u && features[1].count == 2u {
        add_side_by_side(mat2x3f(features[0].corners[0], features[0].corners[1]), mat2x3f(features[1].corners[0], features[1].corners[1]), radii, normal);
    }
    let reference = select(given, u32(cosines.y > cosines.x + BETTER_COSINE), given == NONE);
    if cosines[reference] <= STEEP {
        return;
    }
    let up = normal * (1.0 - 2.0 * f32(reference));
    for (var corner = 0u; corner < features[1u - reference].count; corner++) {
        add_found(vec4f(features[1u - reference].corners[corner], 0.0));
    }
    let sides = features[reference].count;
    for (var side = 0u; side < sides; side++) {
        let end = features[reference].corners[side];
        clip_found(unit(cross(end - features[reference].corners[(side + sides - 1u) % sides], up)), end, given == NONE);
    }
    for (var index = 0u; index < found_count; index++) {
        let height = dot(features[reference].normal, found[index].xyz) - features[reference].offset;
        let separation = height / cosines[reference] - radii.x - radii.y;
        found[index] = vec4f(found[index].xyz - up * (radii[1u - reference] + 0.5 * separation), separation);
    }
}
