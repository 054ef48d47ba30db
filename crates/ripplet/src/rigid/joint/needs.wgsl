// What each joint asks of its island: how fine its substeps must be.

fn strain_joints(index: Item) {
    let own = &joints[index];
    var size = HUGE;
    var spin = 0.0;
    var mobility = 0.0;
    for (var end = 0u; end < 2u; end++) {
        let body = &body_traits[(*own).ends[end]];
        let arm = (*own).frames[end].position - (*body).local_center;
        let inverse = full((*body).inverse_inertia);
        size = min(size, select(HUGE, (*body).radius, (*body).inverse_mass > 0.0));
        spin = max(spin, length(movers[(*own).ends[end]].angular));
        mobility = max(mobility, length(arm) * 0.5 * (trace(inverse) - dot(arm, inverse * arm) * inverse_or_zero(square(arm))));
    }
    let force = max(length((*own).mean_force), length((*own).last_force));
    let swing = only(sqrt(force * mobility) / EASY_SWING, ((*own).locked & TURNS) != TURNS);
    raise_rigid(LINKED, max(max(swing, spin / EASY_SPIN), in_refinements((*own).lasting_give / (size * LASTING_GAP_TOLERANCE))));
    add_strain((*own).ends, (*own).give / (size * GAP_TOLERANCE), true);
}
