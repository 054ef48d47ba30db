use crate::samples::{between, point};
use fastrand::Rng;
use ripplet_compute::{Dispatcher, Pool, Team};
use ripplet_geometry::{Aabb, BroadPhase, Bvh, Pose, Shape, Vec3};

fn random_box(rng: &mut Rng) -> Aabb {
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

#[test]
fn broad_phase_pairs_match_brute_force_on_any_thread_count() {
    const COUNT: u32 = 400;
    for threads in [1, 3] {
        let (mut rng, pool) = (Rng::with_seed(2), Pool::new(threads, Dispatcher::default()));
        let (mut broad, mut fat) = (BroadPhase::default(), vec![(Aabb::EMPTY, false); COUNT as usize]);
        fat[0].0 = Shape::plane(Vec3::Y).unwrap().aabb(&Pose::IDENTITY);
        broad.set(0, fat[0].0, 0.0, false);
        for changes in [600, 0, 1, 5, 2000, 20, 2000, 2000, 3].repeat(3) {
            for _ in 0..changes {
                let (id, tight, dynamic) = (rng.u32(1..COUNT), random_box(&mut rng), rng.bool());
                if rng.u8(..8) == 0 {
                    broad.remove(id);
                    fat[id as usize].0 = Aabb::EMPTY;
                    continue;
                }
                broad.set(id, tight, 0.1, dynamic);
                if !fat[id as usize].0.contains(&tight) || fat[id as usize].1 != dynamic {
                    fat[id as usize] = (tight.expanded(0.1), dynamic);
                }
            }
            let before = broad.pairs().to_vec();
            let changed = pool.run(|team| broad.update(team));
            let all = (0..COUNT).flat_map(|a| (a + 1..COUNT).map(move |b| [a, b]));
            let expected = all.filter(|pair| {
                let [a, b] = pair.map(|id| fat[id as usize]);
                (a.1 || b.1) && a.0.overlaps(&b.0)
            });
            assert_eq!(broad.pairs(), expected.collect::<Vec<_>>());
            assert_eq!(changed, before != broad.pairs());
        }
    }
}

#[test]
fn a_box_that_is_not_finite_pairs_with_nothing() {
    let (mut broad, unit) = (BroadPhase::default(), Aabb::from_points([Vec3::ZERO]).expanded(1.0));
    for (id, slack) in [(0, 0.1), (1, f32::NAN), (2, f32::INFINITY), (3, 0.1)] {
        broad.set(id, unit, slack, true);
    }
    broad.update(Team::default());
    assert_eq!(broad.pairs(), [[0, 3]]);
}
