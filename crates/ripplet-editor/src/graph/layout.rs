//! Where nodes go. A scene file holds no places, so that opening one changes nothing in it.

use eframe::egui::{Pos2, Rect, Vec2, pos2, vec2};

const GAP: Vec2 = vec2(56.0, 14.0);
const GROUP_GAP: f32 = 26.0;

/// The corner of each node, for wires that go (from, to). Wires run to the right, and the whole suits a view of that `aspect`.
pub(super) fn arrange(sizes: &[Vec2], wires: &[(usize, usize)], aspect: f32) -> Vec<Pos2> {
    let area: f32 = sizes.iter().map(|size| (size.x + GAP.x) * (size.y + GAP.y)).sum();
    let tries = (7..20).map(|tenths| stacked(sizes, wires, 0.1 * tenths as f32 * (area / aspect).sqrt()));
    let width_needed = |places: &[Pos2]| {
        let extent =
            places.iter().zip(sizes).fold(Pos2::ZERO, |extent, (place, size)| extent.max(*place + *size));
        extent.x.max(extent.y * aspect)
    };
    tries.min_by(|a, b| width_needed(a).total_cmp(&width_needed(b))).unwrap_or_default()
}

fn stacked(sizes: &[Vec2], wires: &[(usize, usize)], tallest: f32) -> Vec<Pos2> {
    let (mut columns, mut groups) = (vec![0; sizes.len()], (0..sizes.len()).collect::<Vec<_>>());
    // A cycle would push its nodes on for ever, and a sound scene has no longer chain.
    for _ in 0..sizes.len().min(32) {
        for &(from, to) in wires {
            columns[to] = columns[to].max(columns[from] + 1);
            let group = groups[from].min(groups[to]);
            (groups[from], groups[to]) = (group, group);
        }
    }
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&node| (groups[node], columns[node]));

    // Groups are stacked while they fit, and then start a new stack to the right.
    let (mut places, mut corner, mut right) = (vec![Pos2::ZERO; sizes.len()], Pos2::ZERO, 0.0);
    for group in order.chunk_by(|&a, &b| groups[a] == groups[b]) {
        let (mut x, mut extent) = (0.0, Vec2::ZERO);
        for column in group.chunk_by(|&a, &b| columns[a] == columns[b]) {
            let (mut column, mut y) = (column.to_vec(), 0.0);
            let source_height = |node: usize| {
                wires.iter().find(|wire| wire.1 == node).map_or(0, |wire| places[wire.0].y as i32)
            };
            column.sort_by_key(|&node| source_height(node));
            for node in column {
                if y > 0.0 && y + sizes[node].y > tallest {
                    (x, y) = (extent.x + GROUP_GAP, 0.0);
                }
                places[node] = pos2(x, y);
                extent = extent.max(vec2(x, y) + sizes[node]);
                y += sizes[node].y + GAP.y;
            }
            x = extent.x + GAP.x;
        }
        if corner.y > 0.0 && corner.y + extent.y > tallest {
            corner = pos2(right + GROUP_GAP, 0.0);
        }
        group.iter().for_each(|&node| places[node] += corner.to_vec2());
        right = f32::max(right, corner.x + extent.x);
        corner.y += extent.y + GAP.y;
    }
    places
}

/// A place for a new node that covers no other: in view if there is one.
pub(super) fn free_place(taken: &[Rect], view: Rect) -> Pos2 {
    const SIZE: Vec2 = vec2(190.0, 100.0);
    let steps = ((view.size() - SIZE) / 20.0).floor();
    let places = (1..steps.x as u32)
        .flat_map(|x| (1..steps.y as u32).map(move |y| view.min + 20.0 * vec2(x as f32, y as f32)));
    let is_free = |&place: &Pos2| {
        taken.iter().all(|rect| !rect.expand2(GAP).intersects(Rect::from_min_size(place, SIZE)))
    };
    let beyond = pos2(
        taken.iter().fold(view.left(), |right, rect| right.max(rect.right())) + GAP.x,
        view.top() + 20.0,
    );
    places.into_iter().find(is_free).unwrap_or(beyond)
}
