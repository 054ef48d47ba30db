use crate::samples::{between, point};
use fastrand::Rng;
use ripplet_geometry::{Aabb, Bvh};

pub fn random_box(rng: &mut Rng) -> Aabb {
    Aabb::from_points([point(rng, 6.0)]).expanded(between(rng, 0.0, 0.8))
}

#[test]
fn a_tree_finds_exactly_the_overlapping_boxes_before_and_after_a_refit() {
    let (mut rng, mut tree) = (Rng::with_seed(1), Bvh::default());
    for count in [0, 1, 2, 700, 33] {
        let mut boxes = vec![random_box(&mut rng); count];
        tree.rebuild(&boxes);
        for round in 0..20 {
            let (region, mut found) = (random_box(&mut rng).expanded(2.0), Vec::new());
            tree.query(&region, |item| found.push(item as usize));
            found.sort_unstable();
            assert!(found.into_iter().eq((0..count).filter(|&item| boxes[item].overlaps(&region))));
            boxes.fill_with(|| random_box(&mut rng));
            if let Some(first) = boxes.first_mut() {
                first.min.x = f32::NAN;
            }
            if round % 2 == 0 { tree.rebuild(&boxes) } else { tree.refit(&boxes) }
        }
    }
}
