//! Whatever is done to deformables between steps, nothing panics, and a restored world goes on with the same bits.

use crate::support::*;
use fastrand::Rng;
use ripplet::*;

struct Monkey {
    rng: Rng,
    world: World,
    /// The latest handles, of which some are stale.
    deformables: Vec<DeformableId>,
    bodies: Vec<BodyId>,
}

impl Monkey {
    /// Now and then it is a bad one.
    fn number(&mut self, most: f32) -> f32 {
        let bad = [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e30, 1e-30];
        if self.rng.u8(..60) == 0 { bad[self.rng.usize(..6)] } else { (0.1 + 0.9 * self.rng.f32()) * most }
    }

    fn place(&mut self) -> Vec3 {
        [(); 3].map(|()| self.number(1.5)).into()
    }

    fn add_deformable(&mut self) -> Result<(), Error> {
        let (at, amount, pins) =
            (self.place(), self.number(1.0), Pins::Vertices(vec![0; self.rng.usize(..2)]));
        let cloth = Cloth::grid([0.6; 2], [3, 3]).position(at).pin(pins.clone());
        let solid = SoftBody::new(cuboid([0.3; 3])).cell(0.15).position(at).youngs_modulus(1e5 * amount);
        let id = match self.rng.u8(..6) {
            0 => self.world.add_cloth(cloth.area_density(amount)),
            1 => self.world.add_cloth(cloth.strength(20.0 * amount)),
            2 | 3 => self.world.add_rope(Rope::between(at, at + Vec3::X, 6).bend_stiffness(amount).pin(pins)),
            4 => self.world.add_soft_body(solid.yield_stress(1e4)),
            _ => self.world.add_soft_body(solid.model(SoftModel::ShapeMatching).pin(pins)),
        }?;
        self.deformables.push(id);
        if self.deformables.len() > 4 {
            self.world.remove_deformable(self.deformables.remove(0)).ok();
        }
        Ok(())
    }

    fn add_body(&mut self) -> Result<(), Error> {
        let shape = if self.rng.bool() { sphere(0.1) } else { cuboid([0.2; 3]) };
        let body = Body::dynamic(shape).mass(self.number(5.0)).position(self.place());
        self.bodies.push(self.world.add_body(body)?);
        self.world.remove_body(self.bodies.remove(0))
    }

    fn call(&mut self) -> Result<(), Error> {
        let [id, other] = [(); 2].map(|()| self.deformables[self.rng.usize(..self.deformables.len())]);
        let (body, vertex) = (self.bodies[self.rng.usize(..2)], self.rng.u32(..9));
        let (amount, offset) = (self.number(1.0), self.place() * 0.02);
        let moved = |world: &World| -> Result<Vec<Vec3>, Error> {
            Ok(world.deformable(id)?.positions().iter().map(|&point| point + offset).collect())
        };
        let world = &mut self.world;
        match self.rng.u8(..20) {
            0..=2 => self.add_deformable(),
            3 => self.add_body(),
            4 => world.remove_deformable(id),
            5 => world.attach(id, vertex, body),
            6 => world.attach(id, vertex, Anchor::Clamp(body)),
            7 => world.attach(id, vertex, Anchor::Vertex(other, self.rng.u32(..9))),
            8 => world.detach(id, vertex),
            9 => world.push_vertex(id, vertex, offset),
            10 => world.place_vertices(id, &moved(world)?),
            11 => world.animate(id, &moved(world)?),
            12 => world.limit_distances(id, &vec![amount; moved(world)?.len()]),
            13 => world.change_cloth(id, |cloth| cloth.stretch_stiffness(1e3 * amount).pin(Pins::Corners)),
            14 => world.change_rope(id, |rope| rope.segments(vertex).damping(amount)),
            15 => world.change_soft_body(id, |body| body.poissons_ratio(0.45 * amount)),
            16 => world.set_air((vertex < 4).then(|| Air::new(offset * 200.0).gusts(amount))),
            17 => world.shift_origin(offset * 0.01),
            18 => world.query().all_hits(&Ray::new(offset * 50.0, -Vec3::Y)).map(drop),
            _ => {
                world.deformable(id).map(|view| assert!(view.skin().0.iter().all(|point| point.is_finite())))
            }
        }
    }
}

#[test]
fn random_calls_on_deformables_break_nothing() {
    let mut world = new_world();
    world.add_body(ground()).unwrap();
    let bodies =
        [1.0, 2.0].map(|x| world.add_body(Body::dynamic(sphere(0.1)).position([x, 1.0, 0.0])).unwrap());
    let first = world.add_rope(Rope::between(Vec3::Y, Vec3::Y * 2.0, 8)).unwrap();
    let mut monkey =
        Monkey { rng: Rng::with_seed(5), world, deformables: vec![first], bodies: bodies.into() };
    let mut refused = 0;
    for call in 1..=6000 {
        let hash = monkey.world.state_hash();
        if let Err(error) = monkey.call() {
            assert!(
                monkey.world.state_hash() == hash,
                "call {call} changed the world and then said: {error}"
            );
            refused += 1;
        }
        if call % 4 == 0 {
            let snapshot = (call % 40 == 0).then(|| monkey.world.save());
            monkey.world.step(DT).unwrap();
            let is_frozen = |event: &Event| matches!(event, Event::DeformableFrozen(_));
            assert!(!monkey.world.events().iter().any(is_frozen), "after call {call}");
            for (_, view) in monkey.world.deformables() {
                // None is much over a metre long, and what is torn off a cloth falls no further than the ground.
                assert!(
                    view.bounds().size().y < 4.0,
                    "it has grown to {:?} after call {call}",
                    view.bounds()
                );
            }
            if let Some(snapshot) = snapshot {
                let mut twin = new_world();
                twin.restore(&snapshot);
                reload(&mut twin);
                twin.step(DT).unwrap();
                assert_eq!(twin.state_hash(), monkey.world.state_hash(), "after call {call}");
            }
        }
    }
    assert!((500..4000).contains(&refused), "{refused} refused");
}
