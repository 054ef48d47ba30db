use crate::samples::{SIZES, between, point};
use crate::trees::random_box;
use fastrand::Rng;
use ripplet_compute::{Dispatcher, Pool, Team};
use ripplet_geometry::{Aabb, BroadMethod, BroadPhase, Octree, Pose, Shape, Vec3, vec3};

fn brute_pairs(boxes: &[(Aabb, bool)]) -> Vec<[u32; 2]> {
    let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| [a, b]));
    let pairs = all.filter(|&[a, b]| (boxes[a].1 || boxes[b].1) && boxes[a].0.overlaps(&boxes[b].0));
    pairs.map(|pair| pair.map(|id| id as u32)).collect()
}

fn with_method(method: BroadMethod) -> BroadPhase {
    let mut broad = BroadPhase::default();
    broad.set_method(method);
    broad
}

fn cube(center: Vec3, half: f32) -> Aabb {
    Aabb::from_points([center]).expanded(half)
}

const INPUTS: usize = 8;

fn input(rng: &mut Rng, kind: usize, count: usize, size: f32) -> Vec<Aabb> {
    let clusters = [(); 5].map(|()| point(rng, 1e5));
    let boxes = (0..count).map(|index| {
        let (near, half) = (point(rng, 10.0), between(rng, 0.2, 0.6));
        match kind {
            0 => cube(near, half),
            1 => cube(clusters[index % 5] + near * 0.5, half),
            2 => cube(clusters[0], 0.5),
            3 if index == count / 2 => cube(Vec3::ZERO, 1e4),
            3 => cube(near, 0.3 * half),
            // Boxes that touch exactly, points, every size at once, and a line.
            4 => cube(near.to_array().map(f32::round).into(), 0.5),
            5 => cube((near * 0.3).to_array().map(f32::round).into(), 0.0),
            6 => cube(near, libm::exp2f(between(rng, -12.0, 2.0))),
            _ => cube(Vec3::Z * near.z * 30.0, half),
        }
    });
    boxes.map(|Aabb { min, max }| Aabb { min: min * size, max: max * size }).collect()
}

#[test]
fn every_method_finds_exactly_the_overlapping_pairs_of_every_kind_of_input() {
    let (mut rng, pool) = (Rng::with_seed(1), Pool::new(3, Dispatcher::default()));
    for (round, count) in [0, 1, 2, 3, 40, 500, 5000].into_iter().enumerate() {
        for kind in (0..INPUTS).filter(|&kind| count < 5000 || kind != 2) {
            let boxes = input(&mut rng, kind, count, SIZES[(round + kind) % 3]);
            let boxes: Vec<(Aabb, bool)> =
                boxes.into_iter().map(|bounds| (bounds, rng.u8(..4) > 0)).collect();
            let expected = brute_pairs(&boxes);
            assert!(count < 500 || !expected.is_empty());
            for &method in BroadMethod::ALL {
                let mut broad = with_method(method);
                boxes
                    .iter()
                    .zip(0..)
                    .for_each(|(&(bounds, dynamic), id)| broad.set(id, bounds, 0.0, dynamic));
                pool.run(|team| broad.update(team));
                assert!(broad.pairs() == expected, "{method:?} on {count} of kind {kind}");
                let endless = Aabb { min: Vec3::splat(f32::NEG_INFINITY), max: Vec3::splat(f32::INFINITY) };
                let regions = boxes.windows(2).take(10).flat_map(|two| [two[0].0, two[0].0.union(two[1].0)]);
                for region in regions.chain([endless, cube(Vec3::splat(f32::NAN), 1.0)]) {
                    let mut found = Vec::new();
                    broad.query(&region, |id| found.push(id as usize));
                    assert!(found.into_iter().eq((0..count).filter(|&id| boxes[id].0.overlaps(&region))));
                }
            }
        }
    }
}

#[test]
fn every_method_follows_boxes_that_come_move_and_go_on_any_thread_count() {
    for (&method, threads) in BroadMethod::ALL.iter().flat_map(|method| [(method, 1), (method, 3)]) {
        let (mut rng, pool) = (Rng::with_seed(2), Pool::new(threads, Dispatcher::default()));
        let mut fat = vec![(Shape::plane(Vec3::Y).unwrap().aabb(&Pose::IDENTITY), false)];
        let mut broad = with_method(method);
        broad.set(0, fat[0].0, 0.0, false);
        for (round, changes) in [600, 0, 1, 5, 2000, 20, 2000, 2000, 3].repeat(3).into_iter().enumerate() {
            fat.resize(400 + 3 * round, (Aabb::EMPTY, false));
            for change in 0..changes {
                let id = if change == 0 { fat.len() as u32 - 1 } else { rng.u32(1..fat.len() as u32) };
                let (tight, dynamic, own) = (random_box(&mut rng), rng.bool(), &mut fat[id as usize]);
                broad.set(id, tight, 0.1, dynamic);
                if rng.u8(..8) == 0 {
                    broad.remove(id);
                    own.0 = Aabb::EMPTY;
                } else if !own.0.contains(&tight)
                    || own.0.size().x > 4.0 * (tight.size().x + 0.2)
                    || own.1 != dynamic
                {
                    *own = (tight.expanded(0.1), dynamic);
                }
            }
            let before = broad.pairs().to_vec();
            let changed = pool.run(|team| broad.update(team));
            assert!(broad.pairs() == brute_pairs(&fat), "{method:?} in round {round}");
            assert_eq!(changed, before != broad.pairs());
        }
    }
}

#[test]
fn every_method_keeps_its_pairs_when_the_origin_shifts_and_shows_a_structure_around_its_boxes() {
    let (boxes, shift) = (input(&mut Rng::with_seed(3), 4, 2000, 1.0), vec3(2048.0, 0.0, -512.0));
    for &method in BroadMethod::ALL {
        let mut broad = with_method(method);
        boxes.iter().zip(0..).for_each(|(&bounds, id)| broad.set(id, bounds, 0.0, true));
        assert!(broad.update(Team::default()));
        broad.translate(shift);
        assert!(!broad.update(Team::default()));
        let mut deepest = Vec::new();
        broad.visit_structure(|bounds, _| deepest.push(bounds.expanded(1e-3)));
        for corner in boxes.iter().map(|bounds| cube(bounds.min + shift, 0.0)) {
            assert!(
                deepest.iter().any(|bounds| bounds.contains(&corner) && bounds.size().min_element() < 6.0)
            );
        }
    }
}

#[test]
fn a_box_that_has_shrunk_to_a_small_part_of_its_fat_box_loses_its_far_pairs() {
    let mut broad = BroadPhase::default();
    broad.set(0, cube(Vec3::X * 9.0, 1.0), 0.1, false);
    for (half, pairs) in [(10.0, 1), (5.0, 1), (1.0, 0)] {
        broad.set(1, cube(Vec3::ZERO, half), 0.1, true);
        broad.update(Team::default());
        assert_eq!(broad.pairs().len(), pairs);
    }
}

#[test]
fn a_box_that_is_not_finite_pairs_with_nothing_and_one_at_the_end_of_the_numbers_is_found() {
    for &method in BroadMethod::ALL {
        let mut broad = with_method(method);
        for (id, slack) in [(0, 0.1), (1, f32::NAN), (2, f32::INFINITY), (3, 0.1), (4, -5.0)] {
            broad.set(id, cube(Vec3::ZERO, 1.0), slack, true);
        }
        for (id, x) in [(5, 3e38), (6, 3e38), (7, -3e38)] {
            broad.set(id, cube(Vec3::splat(x), 1.0), 0.0, true);
        }
        broad.update(Team::default());
        assert_eq!(broad.pairs(), [[0, 3], [5, 6]], "{method:?}");
    }
}

#[test]
fn an_octree_has_no_only_child_and_expands_to_every_occupied_cell_of_every_depth() {
    for kind in [0, 1, 2] {
        let boxes = input(&mut Rng::with_seed(4), kind, 300, 1.0);
        let tree = Octree::new(&boxes);
        let (cells, full) = (tree.cells(), tree.expanded_cells());
        assert!(
            cells.len() < 600 && cells.iter().all(|cell| full.iter().any(|other| other.cube == cell.cube))
        );
        assert!(
            (0..cells.len()).all(|index| cells.iter().filter(|cell| cell.parent == Some(index)).count() != 1)
        );
        for cell in &full[1..] {
            let (parent, side) = (full[cell.parent.unwrap()], cell.cube.size().x);
            assert!(cell.depth == parent.depth + 1 && parent.cube.contains(&cell.cube));
            assert!((parent.cube.size().x - 2.0 * side).abs() < 0.05 * side);
        }
        for depth in 0..=full.iter().map(|cell| cell.depth).max().unwrap() {
            let level = full.iter().filter(|cell| cell.depth == depth);
            assert_eq!(level.clone().map(|cell| cell.count).sum::<usize>(), 300);
            for cell in level {
                assert!(
                    boxes.iter().filter(|bounds| cell.cube.contains(&cube(bounds.min, 0.0))).count()
                        >= cell.count
                );
            }
        }
    }
}

#[test]
fn a_lattice_too_large_for_brute_force_pairs_each_box_with_its_neighbour() {
    let (pool, side) = (Pool::new(3, Dispatcher::default()), 30);
    let place = |id: u32| [id % side, id / side % side, id / side / side];
    let steps = |id: u32| {
        (0..3).filter(move |&axis| place(id)[axis] + 1 < side).map(move |axis| (axis, side.pow(axis as u32)))
    };
    for &method in BroadMethod::ALL {
        let mut broad = with_method(method);
        // A box that is stretched along one axis reaches just its neighbours there.
        for axis in 0..3 {
            for id in 0..side * side * side {
                let bounds = cube(place(id).map(|at| at as f32).into(), 0.3);
                broad.set(id, bounds.swept([Vec3::X, Vec3::Y, Vec3::Z][axis] * 0.5), 0.0, true);
            }
            pool.run(|team| broad.update(team));
            let neighbours =
                |id: u32| steps(id).filter(|step| step.0 == axis).map(move |step| [id, id + step.1]);
            assert!(
                broad.pairs().iter().copied().eq((0..side * side * side).flat_map(neighbours)),
                "{method:?}"
            );
        }
    }
}

#[test]
fn a_few_moves_among_many_boxes_give_the_pairs_that_a_fresh_sweep_finds() {
    for threads in [1, 3] {
        let (pool, mut rng) = (Pool::new(threads, Dispatcher::default()), Rng::with_seed(9));
        let mut anywhere = || cube(Vec3::from([(); 3].map(|()| 35.0 * rng.f32())), 0.4);
        let mut both = [BroadMethod::IncrementalBvh, BroadMethod::SweepAndPrune].map(with_method);
        // All come; then in each round about 1,500 of them jump or go, and ten more come.
        for (round, stride) in (0..).zip([1, 18, 19, 20]) {
            let count = 27_000 + 10 * round;
            for id in (0..count).filter(|id| id % stride == 0 || *id >= count - 10) {
                let bounds = anywhere();
                for broad in &mut both {
                    if round > 0 && id % 7 == 0 {
                        broad.remove(id)
                    } else {
                        broad.set(id, bounds, 0.0, id % 5 > 0)
                    }
                }
            }
            both.iter_mut().for_each(|broad| assert!(pool.run(|team| broad.update(team))));
            assert!(both[0].pairs().len() > 10_000 && both[0].pairs() == both[1].pairs(), "in round {round}");
        }
    }
}
