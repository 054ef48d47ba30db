//! Particles and springs against closed forms.

use ripplet::geometry::Field;
use ripplet::nets::Integrator::{self, ExplicitEuler, ImplicitEuler, RungeKutta4, SemiImplicitEuler, Verlet};
use ripplet::nets::{ContactModel, Net};
use ripplet::{Error, Pose, Shape, Vec3, vec3};

const G: f32 = 9.81;
const ALL: [Integrator; 5] = [ExplicitEuler, SemiImplicitEuler, Verlet, RungeKutta4, ImplicitEuler];

#[track_caller]
fn assert_near(value: f32, expected: f32, share: f32) {
    assert!((value / expected - 1.0).abs() <= share, "{value} is not within {share} of {expected}");
}

/// Steps, and returns what `probe` reads after each step.
fn run(net: &mut Net, steps: usize, dt: f32, probe: impl Fn(&Net) -> f32) -> Vec<f32> {
    (0..steps).map(|_| net.step(dt).map(|()| probe(net)).unwrap()).collect()
}

fn height(net: &Net) -> f32 {
    net.positions()[0].y
}

/// The least and the greatest.
fn range(values: &[f32]) -> [f32; 2] {
    [-1.0, 1.0].map(|sign| *values.iter().max_by(|&a, &b| (sign * a).total_cmp(&(sign * b))).unwrap())
}

/// 2 kg on 2 N/m, so ω = 1, let go 1 m above its place of rest at the origin, with 1 J.
fn oscillator(integrator: Integrator, damping: f32) -> Net {
    let mut net = Net::new(integrator);
    net.set_gravity(Vec3::ZERO).unwrap();
    let ends = [1.0, -4.0].map(|y| net.add_particle([0.0, y, 0.0], 2.0).unwrap());
    net.pin(ends[1]).unwrap();
    net.add_spring(ends, 4.0, 2.0, damping).unwrap();
    net
}

fn floor() -> Field {
    Field::new(&Shape::plane(Vec3::Y).unwrap(), Pose::IDENTITY).unwrap()
}

/// 2 kg over a floor.
fn dropped(integrator: Integrator, height: f32, model: ContactModel) -> Net {
    let mut net = Net::new(integrator);
    net.add_particle([0.0, height, 0.0], 2.0).unwrap();
    net.add_obstacle(&floor(), model).unwrap();
    net
}

#[test]
fn each_integrator_converges_at_its_order() {
    // With c/m + drag = 2γ, y = exp(-γt) (cos Ωt + γ/Ω sin Ωt), where Ω² = 1 - γ².
    let (decay, turn) = (0.28, 0.96);
    let exact =
        |t: f32| libm::expf(-decay * t) * (libm::cosf(turn * t) + decay / turn * libm::sinf(turn * t));
    for (integrator, order) in ALL.into_iter().zip([1.0, 1.0, 2.0, 4.0, 1.0]) {
        let error = |steps: usize| {
            let (mut net, dt) = (oscillator(integrator, 2.0 * decay), 4.0 / steps as f32);
            net.set_drag(decay).unwrap();
            let heights = run(&mut net, steps, dt, height).into_iter().zip(1..);
            range(&heights.map(|(y, step)| (y - exact(step as f32 * dt)).abs()).collect::<Vec<_>>())[1]
        };
        let steps = if integrator == RungeKutta4 { 12 } else { 100 };
        assert_near(libm::log2f(error(steps) / error(2 * steps)), order, 0.05);
    }
}

#[test]
fn energy_follows_the_amplification_factor() {
    let (z, z2) = (0.25, 0.0625);
    for (integrator, dt, factor) in [
        (ExplicitEuler, z, 1.0 + z2),
        (ImplicitEuler, z, 1.0 / (1.0 + z2)),
        // 1 - z⁶/72 + z⁸/576, at z = 1.
        (RungeKutta4, 1.0, 1.0 - 1.0 / 72.0 + 1.0 / 576.0),
    ] {
        let energies = run(&mut oscillator(integrator, 0.0), 30, dt, Net::energy);
        assert_near(energies[29], libm::powf(factor, 30.0), 1e-3);
    }
}

#[test]
fn symplectic_energy_stays_in_its_band() {
    // They conserve x² + v² - z x v, and (1 - z²/4) x² + v².
    let z = 0.5;
    for (integrator, band) in [
        (SemiImplicitEuler, [1.0 / (1.0 + z / 2.0), 1.0 / (1.0 - z / 2.0)]),
        (Verlet, [1.0 - z * z / 4.0, 1.0]),
    ] {
        let found = range(&run(&mut oscillator(integrator, 0.0), 10_000, z, Net::energy));
        (0..2).for_each(|end| assert_near(found[end], band[end], 1e-3));
    }
}

#[test]
fn only_implicit_euler_holds_a_stiff_net() {
    for integrator in ALL {
        // A braced ladder of 10 g particles that swings down from one corner, with z over 100.
        let mut net = Net::new(integrator);
        for particle in 0..12_usize {
            let position = vec3((particle / 2) as f32, -((particle % 2) as f32), 0.0) * 0.1;
            net.add_particle(position, 0.01).unwrap();
            for other in (particle / 2).saturating_sub(1) * 2..particle {
                net.add_spring([other, particle], (position - net.positions()[other]).length(), 1e6, 0.0)
                    .unwrap();
            }
        }
        net.pin(0).unwrap();
        net.set_drag(4.0).unwrap();
        let outcome = (0..600).try_for_each(|_| {
            let before = net.clone();
            net.step(1.0 / 60.0).inspect_err(|_| {
                assert_eq!((net.positions(), net.velocities()), (before.positions(), before.velocities()));
            })
        });
        if integrator == ImplicitEuler {
            outcome.unwrap();
            let centre = net.positions().iter().copied().sum::<Vec3>() / 12.0;
            assert_near(-centre.y, vec3(0.25, 0.05, 0.0).length(), 1e-3);
        } else {
            assert_eq!(outcome.unwrap_err().field(), Some("dt"));
        }
    }
}

#[test]
fn an_impulse_bounces_slides_and_sticks() {
    let mut net = dropped(Verlet, 1.0, ContactModel::Impulse { restitution: 0.6, friction: 0.0 });
    assert_near(range(&run(&mut net, 1000, 1e-3, height)[500..])[1], 0.6 * 0.6, 0.01);

    // It stops after v² / 2(μg - a), and then holds against the pull a.
    let mut net = dropped(SemiImplicitEuler, 0.0, ContactModel::Impulse { restitution: 0.0, friction: 0.5 });
    net.set_gravity([2.0, -G, 0.0]).unwrap();
    net.set_velocity(0, [3.0, 0.0, 0.0]).unwrap();
    let places = run(&mut net, 3000, 1e-3, |net| net.positions()[0].x);
    assert_near(places[1500], 9.0 / (2.0 * (0.5 * G - 2.0)), 0.005);
    assert_near(places[2999], places[1500], 1e-6);
}

#[test]
fn a_penalty_sinks_as_a_spring() {
    // At the deepest, m g (h + d) = k d² / 2. At rest, m g = k d.
    let (stiffness, sag) = (1e4, 2.0 * G / 1e4);
    let mut net = dropped(RungeKutta4, 0.5, ContactModel::Penalty { stiffness, damping: 0.0 });
    assert_near(-range(&run(&mut net, 500, 1e-3, height))[0], sag + (sag * sag + sag).sqrt(), 0.005);
    for integrator in ALL {
        let mut net = dropped(integrator, 0.01, ContactModel::Penalty { stiffness, damping: 200.0 });
        assert_near(-run(&mut net, 1000, 1e-3, height)[999], sag, 1e-3);
    }
}

#[test]
fn a_barrier_stores_a_fall_and_carries_a_weight() {
    // At half its reach r, it holds k r² ln 2 / 4, and pushes with k r (ln 2 + 1/2).
    let (reach, ln_2) = (0.1, std::f32::consts::LN_2);
    let stiffness = 2.0 * G * (0.5 - 0.5 * reach) / (0.25 * reach * reach * ln_2);
    let mut net = dropped(Verlet, 0.5, ContactModel::Barrier { stiffness, reach });
    assert_near(range(&run(&mut net, 1000, 5e-4, height))[0], 0.5 * reach, 0.005);
    let stiffness = 2.0 * G / (reach * (ln_2 + 0.5));
    let mut net = dropped(ImplicitEuler, 0.5, ContactModel::Barrier { stiffness, reach });
    assert_near(run(&mut net, 500, 0.05, height)[499], 0.5 * reach, 1e-3);
}

#[test]
fn nothing_crosses_a_thin_barrier() {
    let plate = Field::new(&Shape::cuboid([1e3, 1e-3, 1e3]).unwrap(), Pose::IDENTITY).unwrap();
    for (integrator, speed) in ALL.into_iter().flat_map(|each| [1.0, 50.0, 1e4].map(|speed| (each, speed))) {
        let mut net = Net::new(integrator);
        net.add_particle(Vec3::Y, 2.0).unwrap();
        net.set_velocity(0, [1.0, -speed, 0.0]).unwrap();
        net.add_obstacle(&plate, ContactModel::Barrier { stiffness: 1.0, reach: 0.01 }).unwrap();
        assert!(range(&run(&mut net, 100, 0.02, height))[0] > 5e-4);
        assert_near(net.positions()[0].x, 2.0, 0.02);
    }
}

#[test]
fn bad_values_are_refused_by_name() {
    let barrier = ContactModel::Barrier { stiffness: 1.0, reach: 0.1 };
    let refused = |field, result: Result<(), Error>| assert_eq!(result.unwrap_err().field(), Some(field));
    let mut net = oscillator(Verlet, 0.0);
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        refused("dt", net.step(bad));
        refused("gravity", net.set_gravity([bad; 3]));
        refused("drag", net.set_drag(bad));
        refused("position", net.add_particle([bad; 3], 1.0).map(drop));
        refused("mass", net.add_particle(Vec3::Y, bad).map(drop));
        refused("velocity", net.set_velocity(0, [bad; 3]));
        refused("length", net.add_spring([0, 1], bad, 1.0, 1.0));
        refused("stiffness", net.add_spring([0, 1], 1.0, bad, 1.0));
        refused("damping", net.add_spring([0, 1], 1.0, 1.0, bad));
        for (field, model) in [
            ("restitution", ContactModel::Impulse { restitution: bad, friction: 0.0 }),
            ("friction", ContactModel::Impulse { restitution: 0.0, friction: bad }),
            ("damping", ContactModel::Penalty { stiffness: 1.0, damping: bad }),
            ("reach", ContactModel::Barrier { stiffness: 1.0, reach: bad }),
        ] {
            refused(field, net.add_obstacle(&floor(), model));
        }
    }
    refused("particle", net.pin(2));
    refused("particle", net.set_velocity(1, Vec3::X));
    refused("ends", net.add_spring([0, 2], 1.0, 1.0, 1.0));
    refused("ends", net.add_spring([0, 0], 1.0, 1.0, 1.0));
    refused("field", net.add_obstacle(&floor(), barrier));
    refused("position", dropped(Verlet, 1.0, barrier).add_particle(-Vec3::Y, 1.0).map(drop));
    assert_eq!((net.positions().len(), net.energy()), (2, 1.0));
}
