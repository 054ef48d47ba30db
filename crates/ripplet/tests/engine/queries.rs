//! Queries against a search of every body, triangle and particle.

use crate::support::*;
use fastrand::Rng;
use ripplet::geometry::{Placed, Sphere, Triangle};
use ripplet::{
    Body, Cloth, DeformableId, Fill, Fluid, FluidId, Object, Pose, Quat, Ray, Shape, SimdLevel, Vec3, World,
};

fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    [(); 3].map(|()| (2.0 * rng.f32() - 1.0) * reach).into()
}

fn pose(rng: &mut Rng) -> Pose {
    Pose { position: point(rng, 2.0), rotation: Quat::from_axis_angle(point(rng, 1.0), 6.0 * rng.f32()) }
}

fn shapes() -> [Shape; 6] {
    let parts = [-0.1, 0.1].map(|x| (sphere(0.08), Pose::at([x, 0.0, 0.0])));
    let rough = Shape::height_field(&[0.0, 0.1, 0.05, 0.0, 0.0, 0.2], 3, [0.3, 0.2]);
    let [capsule, cylinder] = [Shape::capsule, Shape::cylinder].map(|make| make(0.05, 0.2).unwrap());
    [cuboid([0.1, 0.2, 0.3]), sphere(0.1), capsule, cylinder, Shape::compound(parts).unwrap(), rough.unwrap()]
}

/// Bodies are in groups 1 and 2 by turns, the cloth in 4 and the water in 8.
struct Crowd {
    world: World,
    cloth: DeformableId,
    water: FluidId,
}

impl Crowd {
    fn new(rng: &mut Rng) -> Self {
        let mut world = weightless_world();
        world.add_body(ground().position([0.0, -2.5, 0.0])).unwrap();
        for (shape, index) in shapes().iter().cycle().zip(1..300) {
            let Pose { position, rotation } = pose(rng);
            let body =
                Body::dynamic(shape.clone()).position(position).rotation(rotation).velocity(point(rng, 3.0));
            world.add_body(body.groups(1 << (index % 2))).unwrap();
        }
        let cloth = world.add_cloth(Cloth::grid([2.0, 2.0], [8, 8]).velocity(Vec3::Y).groups(4)).unwrap();
        let water = world.add_fluid(Fluid::new(0.15).groups(8)).unwrap();
        world.fill(water, &Fill::new(sphere(0.6)).position(Vec3::splat(1.0))).unwrap();
        Self { world, cloth, water }
    }

    fn everything(&self, mask: u32) -> Vec<(Object, Placed<'_>)> {
        let (cloth, water) =
            (self.world.deformable(self.cloth).unwrap(), self.world.fluid(self.water).unwrap());
        let bodies = self.world.bodies().zip(0..).filter(|(_, index)| mask >> (index % 2) & 1 == 1);
        let bodies = bodies.map(|((id, body), _)| (id.into(), body.shape().at(body.pose())));
        let triangles =
            cloth.triangles().iter().map(|t| Triangle(t.map(|at| cloth.positions()[at as usize])));
        let balls =
            water.particles().map(|particle| Sphere { center: particle.position, radius: 0.867 * 0.15 });
        bodies
            .chain(triangles.filter(|_| mask & 4 != 0).map(|triangle| (self.cloth.into(), triangle.into())))
            .chain(balls.filter(|_| mask & 8 != 0).map(|ball| (self.water.into(), ball.into())))
            .collect()
    }
}

/// Each object's least distance, nearest first.
fn ranked(all: &[(Object, Placed<'_>)], distance: impl Fn(Placed<'_>) -> Option<f32>) -> Vec<(f32, Object)> {
    let mut found: Vec<_> =
        all.iter().filter_map(|&(object, figure)| Some((distance(figure)?, object))).collect();
    found.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let is_first = |index: &usize| found[..*index].iter().all(|earlier| earlier.1 != found[*index].1);
    (0..found.len()).filter(is_first).map(|index| found[index]).collect()
}

#[test]
fn every_query_finds_what_a_search_of_everything_finds_as_the_world_moves() {
    let (mut rng, shapes) = (Rng::with_seed(1), shapes());
    let (mut crowd, mut seen) = (Crowd::new(&mut rng), std::collections::BTreeSet::new());
    for round in 0..36 {
        let mask = [u32::MAX, 1, 2 | 8, 4, 0, u32::MAX][round % 6];
        let shunned = Object::from(crowd.world.bodies().nth(round).unwrap().0);
        let mut all = crowd.everything(mask);
        all.retain(|item| item.0 != shunned);
        let is_wanted = |object: Object| object != shunned;
        let query = crowd.world.query().mask(mask).matching(&is_wanted);
        for shape in &shapes {
            let (at, motion) = (pose(&mut rng), point(&mut rng, 2.0));
            for ray in [
                Ray::new(at.position, motion),
                Ray::segment(at.position, motion),
                Ray::new(at.position, Vec3::X),
            ] {
                let expected = ranked(&all, |figure| Some(figure.cast_ray(&ray)?.distance));
                let hits = query.all_hits(&ray).unwrap();
                assert_eq!(hits.iter().map(|hit| (hit.distance, hit.object)).collect::<Vec<_>>(), expected);
                assert_eq!(query.cast_ray(&ray).unwrap(), hits.first().copied());
                assert_eq!(query.hits_any(&ray).unwrap(), !hits.is_empty());
                seen.extend(hits.iter().map(|hit| hit.object));
            }
            let (moving, reach) = (shape.at(at), [0.1, f32::INFINITY][round % 2]);
            let touched = ranked(&all, |figure| moving.overlaps(figure).then_some(0.0));
            assert_eq!(
                query.overlaps(moving).unwrap(),
                touched.iter().map(|found| found.1).collect::<Vec<_>>()
            );
            let swept = |figure: Placed<'_>| {
                moving.sweep(motion, figure).map(|(t, met)| t * motion.length() + met.distance)
            };
            let found = query.sweep(moving, motion).unwrap().map(|hit| (hit.distance, hit.object));
            assert_eq!(found, ranked(&all, swept).first().copied());
            let nearest = ranked(&all, |figure| Some(figure.closest_point(at.position, reach)?.distance));
            let found =
                query.closest_point(at.position, reach).unwrap().map(|hit| (hit.distance, hit.object));
            assert_eq!(found, nearest.first().copied());
        }
        crowd.world.step(DT).unwrap();
    }
    assert!(seen.len() > 50 && seen.contains(&crowd.cloth.into()) && seen.contains(&crowd.water.into()));
}

#[test]
fn a_batch_gives_the_single_answers_on_any_thread_count_and_instruction_set_and_after_a_restore() {
    let mut rng = Rng::with_seed(2);
    let mut world = Crowd::new(&mut rng).world;
    let rays: Vec<Ray> = (0..1000).map(|_| Ray::new(point(&mut rng, 2.0), point(&mut rng, 1.0))).collect();
    let (expected, saved): (Vec<_>, _) =
        (rays.iter().map(|ray| world.query().cast_ray(ray).unwrap()).collect(), world.save());
    for (level, threads) in SimdLevel::available().zip([3, 1, 2, 5]) {
        world.step(DT).unwrap();
        assert_ne!(world.query().cast_rays(&rays).unwrap(), expected);
        world.restore(&saved);
        world.set_simd(level).and_then(|()| world.set_threads(threads)).unwrap();
        assert_eq!(world.query().cast_rays(&rays).unwrap(), expected);
    }
}

#[test]
fn a_ray_and_a_sweep_meet_a_ball_a_cloth_and_a_pool_where_they_are() {
    let mut world = new_world();
    let down = Ray::new([0.02, 3.0, 0.04], -Vec3::Y);
    assert_eq!(world.query().cast_ray(&down).unwrap(), None);
    let water = add_water(&mut world, 0.02, &pool(0.2, 0.2));
    // The ray runs between four columns of particles, where a smaller ball would let it through.
    assert_near("surface", world.query().cast_ray(&down).unwrap().unwrap().point.y, 0.2, 0.01);
    let cloth = world.add_cloth(Cloth::grid([1.0, 1.0], [4, 4]).position([0.0, 1.0, 0.0])).unwrap();
    let ball = world.add_body(Body::fixed(sphere(0.5)).position([0.32, 2.0, 0.04])).unwrap();
    let hits = world.query().all_hits(&down).unwrap();
    assert_eq!(
        hits.iter().map(|hit| hit.object).collect::<Vec<_>>(),
        [ball.into(), cloth.into(), water.into()]
    );
    assert_near("to the ball", hits[0].distance, 0.6, 1e-6);
    assert_near("its normal", (hits[0].normal - Vec3::from([-0.6, 0.8, 0.0])).length(), 0.0, 1e-6);
    assert_eq!((hits[1].distance, hits[1].normal), (2.0, Vec3::Y));
    let hit = world.query().sweep(cuboid([0.2; 3]).at([0.0, 0.5, 0.0]), Vec3::Y).unwrap().unwrap();
    assert_eq!((hit.object, hit.normal), (cloth.into(), -Vec3::Y));
    assert_near("to the cloth", hit.distance, 0.4, 1e-6);
}

#[test]
fn bad_queries_are_refused_by_field() {
    let (world, bad) = (new_world(), Vec3::splat(f32::NAN));
    let (query, good) = (world.query(), Ray::new(Vec3::ZERO, Vec3::X));
    for ray in [Ray::new(bad, Vec3::X), Ray::new(Vec3::ZERO, bad), good.within(-1.0), good.within(f32::NAN)] {
        assert_eq!(query.cast_ray(&ray).unwrap_err().field(), Some("ray"));
        assert!(query.cast_rays(&[good, ray]).unwrap_err().to_string().contains("number 1"));
    }
    assert_eq!(query.overlaps(bad).unwrap_err().field(), Some("figure"));
    assert_eq!(query.sweep(Vec3::ZERO, bad).unwrap_err().field(), Some("motion"));
    assert_eq!(query.closest_point(bad, 1.0).unwrap_err().field(), Some("point"));
    assert_eq!(query.closest_point(Vec3::ZERO, -1.0).unwrap_err().field(), Some("reach"));
}

#[test]
fn a_line_meets_the_ground_whichever_way_it_points() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let meets = |direction: Vec3| world.query().hits_any(&Ray::line(Vec3::Y, direction)).unwrap();
    assert_eq!([Vec3::Y, -Vec3::Y, Vec3::X].map(meets), [true, true, false]);
}
