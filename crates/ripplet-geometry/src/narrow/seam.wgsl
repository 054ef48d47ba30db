// Whether a contact at a seam is a ghost of the one that really holds the rider.

struct SeamBearing {
    pose: Pose,
    // Out of the solid.
    normal: vec3f,
    shape: u32,
    // On the solid's surface.
    points: mat4x3f,
    count: u32,
    separation: f32,
}

fn seam_tolerance(rider: u32) -> f32 {
    return TOLERANCE * shapes[rider].thickness;
}

fn is_within_solid(shape: u32, pose: Pose, point: vec3f, reach: f32) -> bool {
    return closest_point(shape, to_local(pose, point), reach).distance <= reach;
}

// If a point of `own` lies in the plane of `holder`, this is where another solid must go on, with a one.
fn seam_probe(own: SeamBearing, index: u32, holder: SeamBearing, tolerance: f32) -> vec4f {
    var points = array(own.points, holder.points);
    let point = points[0][index];
    let up = holder.normal;
    let lean = cross(cross(up, own.normal), up);
    let sine = length(lean);
    let height = dot(up, point - holder.points[0]);
    // Of two nearly equal bearings the further is the ghost, if the nearer can take its load.
    var stands_in = false;
    for (var other = 0u; other < holder.count; other++) {
        stands_in |= length(cross(up, points[1][other] - point)) <= sine * tolerance / TOLERANCE + tolerance;
    }
    let is_further = dot(up, own.normal) >= 0.0 && own.separation >= holder.separation;
    if sine <= PARALLEL || height > tolerance || (sine < SLIGHT && !(is_further && stands_in)) {
        return vec4f();
    }
    let level = point - up * height;
    let probe = PROBE * tolerance;
    return vec4f(level + lean * (probe / sine), f32(!is_within_solid(own.shape, own.pose, level + up * probe, probe - tolerance)));
}
