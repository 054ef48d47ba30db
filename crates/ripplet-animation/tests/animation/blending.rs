//! Blend spaces, cross-fades, layers and root motion.

use crate::support::*;
use ripplet_animation::*;

struct Player {
    controller: Controller,
    playback: Playback,
}

impl Player {
    fn new(layers: Vec<Layer>, root: Option<usize>) -> Self {
        let controller = Controller::new(chain(&[Vec3::ZERO, Vec3::X]), layers, root).unwrap();
        Self { playback: controller.start(), controller }
    }

    fn after(&mut self, parameters: &[f32], dt: f32) -> Posture {
        let mut posture = Posture::default();
        self.controller.advance(&mut self.playback, parameters, dt);
        self.controller.pose(&self.playback, parameters, &mut Workspace::default(), &mut posture);
        posture
    }

    fn place_after(&mut self, parameters: &[f32], dt: f32) -> Vec3 {
        self.after(parameters, dt).joints[0].translation
    }
}

fn still(at: [f32; 3]) -> Motion {
    slide(1.0, [at; 2]).into()
}

fn playing(motion: impl Into<Motion>) -> Layer {
    Layer::new(vec![State::new(motion)])
}

fn when(range: std::ops::RangeInclusive<f32>, from: Option<usize>, to: usize, duration: f32) -> Transition {
    let mut way = Transition::new(from, to);
    (way.conditions, way.duration) = (vec![Condition { parameter: 0, range }], duration);
    way
}

#[test]
fn a_line_gives_each_clip_at_its_point_and_mixes_its_neighbours_between() {
    let line = Motion::line(
        0,
        vec![(4.0, still([0.0, 0.0, 1.0])), (0.0, still([1.0, 0.0, 0.0])), (1.0, still([0.0, 1.0, 0.0]))],
    )
    .unwrap();
    let mut player = Player::new(vec![playing(line)], None);
    for (at, weights) in [
        (-3.0, [1.0, 0.0, 0.0]),
        (0.25, [0.75, 0.25, 0.0]),
        (1.0, [0.0, 1.0, 0.0]),
        (3.25, [0.0, 0.25, 0.75]),
        (1e9, [0.0, 0.0, 1.0]),
    ] {
        assert_at(player.place_after(&[at], 0.1), weights, 1e-6);
    }
}

#[test]
fn a_plane_gives_each_clip_at_its_point_and_barycentric_weights_between() {
    let corners = vec![
        ([0.0, 0.0], still([1.0, 0.0, 0.0])),
        ([2.0, 0.0], still([0.0, 1.0, 0.0])),
        ([0.0, 4.0], still([0.0, 0.0, 1.0])),
        ([5.0, 5.0], still([9.0; 3])),
    ];
    let mut player = Player::new(vec![playing(Motion::plane([0, 1], corners).unwrap())], None);
    for (at, weights) in [
        ([2.0, 0.0], [0.0, 1.0, 0.0]),
        ([5.0, 5.0], [9.0; 3]),
        ([0.5, 1.0], [0.5, 0.25, 0.25]),
        ([-7.0, 3.0], [0.25, 0.0, 0.75]),
    ] {
        assert_at(player.place_after(&at, 0.1), weights, 1e-6);
    }
}

#[test]
fn on_a_grid_or_at_random_the_weights_give_back_the_point_and_change_smoothly() {
    let mut random = fastrand::Rng::with_seed(2);
    for case in 0..40 {
        let mut points: Vec<[f32; 2]> =
            (0..9).map(|index| [index % 3, index / 3].map(|at| at as f32 - 1.0)).collect();
        points.extend((0..case % 8).map(|_| [(); 2].map(|()| 2.0 * random.f32() - 1.0)));
        let plane = Motion::plane(
            [0, 1],
            points.iter().map(|&[x, y]| ([x, y], still([x, y, random.f32()]))).collect(),
        )
        .unwrap();
        let (mut player, y, mut last) =
            (Player::new(vec![playing(plane)], None), 2.0 * random.f32() - 1.0, None::<f32>);
        for x in (-1200..1200).map(|step| step as f32 / 1000.0) {
            let got = player.place_after(&[x, y], 0.0);
            assert_at(Vec3 { z: 0.0, ..got }, [x.clamp(-1.0, 1.0), y, 0.0], 1e-5);
            assert!(case % 8 > 0 || last.replace(got.z).is_none_or(|last| (last - got.z).abs() < 0.0021));
        }
    }
}

#[test]
fn the_clips_of_a_blend_keep_in_step() {
    let line = Motion::line(
        0,
        vec![
            (0.0, slide(1.0, [[0.0; 3], [1.0, 0.0, 0.0]]).into()),
            (1.0, slide(3.0, [[0.0; 3], [0.0, 1.0, 0.0]]).into()),
        ],
    );
    // The cycle takes 2 s, so both are at 0.3 of theirs.
    assert_at(
        Player::new(vec![playing(line.unwrap())], None).place_after(&[0.5], 2.6),
        [0.15, 0.15, 0.0],
        1e-6,
    );
}

#[test]
fn a_cross_fade_follows_its_curve() {
    type Formula = fn(f32) -> f32;
    let curves: [(Easing, Formula); 4] = [
        (Easing::Linear, |t| t),
        (Easing::Smooth, |t| 3.0 * t * t - 2.0 * t * t * t),
        (Easing::In, |t| t * t),
        (Easing::Out, |t| 1.0 - (1.0 - t) * (1.0 - t)),
    ];
    for (easing, curve) in curves {
        let mut layer = Layer::new(vec![State::new(still([0.0; 3])), State::new(still([1.0, 0.0, 0.0]))]);
        layer.transitions = vec![when(1.0..=9.0, Some(0), 1, 2.0)];
        layer.transitions[0].easing = easing;
        let mut player = Player::new(vec![layer], None);
        assert_eq!(player.place_after(&[0.5], 5.0).x, 0.0);
        (1..=24).for_each(|step| {
            assert_near(player.place_after(&[1.0], 0.1).x, curve((step as f32 / 20.0).clamp(0.0, 1.0)), 1e-5)
        });
    }
}

#[test]
fn a_fade_that_is_cut_short_does_not_jump() {
    let mut layer =
        Layer::new([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]].map(|at| State::new(still(at))).into());
    layer.transitions = (0..3).map(|to| when(to as f32..=to as f32, None, to, 1.0)).collect();
    let (mut player, mut last) = (Player::new(vec![layer], None), Vec3::ZERO);
    for step in 0..400 {
        let now = player.place_after(&[(step / 30 % 3) as f32], 0.01);
        assert_at(now, last, 0.04);
        assert_eq!(player.playback.state(0), Some(step / 30 % 3));
        last = now;
    }
}

#[test]
fn a_transition_can_wait_for_the_end_or_keep_the_phase() {
    let states = vec![
        State::new(slide(1.0, [[0.0; 3], [1.0, 0.0, 0.0]])),
        State::new(slide(2.0, [[0.0; 3], [0.0, 1.0, 0.0]])),
    ];
    let mut layer = Layer::new(states);
    layer.transitions = vec![when(1.0..=1.0, Some(0), 1, 0.4)];
    (layer.transitions[0].is_synchronised, layer.transitions[0].easing) = (true, Easing::Linear);
    let mut player = Player::new(vec![layer.clone()], None);
    player.after(&[0.0], 0.3);
    let half_way = (0..200).map(|_| player.place_after(&[1.0], 0.001)).last().unwrap();
    // The rate has fallen from 1 to 3/4 a second.
    assert_at(half_way, Vec3::from([0.5, 0.5, 0.0]) * (0.3 + 0.2 * 0.875), 1e-3);

    layer.transitions[0].waits = true;
    let mut player = Player::new(vec![layer], None);
    let states: Vec<_> =
        (0..6).map(|_| (player.after(&[1.0], 0.25), player.playback.state(0).unwrap()).1).collect();
    assert_eq!(states, [0, 0, 0, 0, 1, 1]);
}

#[test]
fn a_mask_keeps_a_layer_to_its_joints_and_an_additive_one_adds_its_change() {
    let turning = |ends: [f32; 2]| {
        let turns = [0, 1].map(|joint| track(Property::Rotation(joint), 1.0, ends.map(about_y)));
        playing(Clip::new(
            "turn",
            [&turns[..], &[track(Property::Morph(0), 1.0, ends.map(|end| [end; 4]))]].concat(),
        ))
    };
    let angles = |layer: Layer, weight: f32| {
        let posture = Player::new(vec![turning([0.2, 0.2]), layer], None).after(&[weight], 0.5);
        let angle = |joint: usize| swing_and_twist(posture.joints[joint].rotation, Vec3::Y).1;
        vec3(angle(0), angle(1), posture.morphs[0])
    };
    let mut layer = turning([1.0, 1.6]);
    layer.weight = Some(0);
    assert_at(angles(layer.clone(), 0.5), [0.75; 3], 1e-5);
    layer.is_additive = true;
    assert_at(angles(layer.clone(), 1.0), [0.5; 3], 1e-5);
    assert_at(angles(layer.clone(), 0.5), [0.35; 3], 1e-5);
    (layer.is_additive, layer.mask) = (false, Some(chain(&[Vec3::ZERO; 2]).mask(&[1])));
    assert_at(angles(layer, 1.0), [0.2, 1.3, 0.2], 1e-5);
}

#[test]
fn root_motion_goes_on_from_cycle_to_cycle_and_leaves_the_rise_in_the_posture() {
    let quarter = std::f32::consts::FRAC_PI_2;
    let tracks = vec![
        track(Property::Translation(0), 1.0, [[0.0; 4], [0.0, 0.4, 2.0, 0.0]]),
        track(Property::Rotation(0), 1.0, [0.0, quarter].map(about_y)),
    ];
    for steps in [1, 7, 100] {
        let mut player = Player::new(vec![playing(Clip::new("corner", tracks.clone()))], Some(0));
        let Player { controller, playback } = &mut player;
        let reached = (0..steps)
            .fold(Pose::IDENTITY, |at, _| at * controller.advance(playback, &[], 2.5 / steps as f32));
        // Two sides of a square, and half of the third.
        assert_at(reached.position, [2.0, 0.0, 1.0], 1e-4);
        assert_at(reached.rotation.rotate(Vec3::Z), Quat::from(about_y(2.5 * quarter)).rotate(Vec3::Z), 1e-4);
        let held = player.after(&[], 0.0).joints[0];
        assert_at(held.point(Vec3::Z), [0.0, 0.2, 1.0], 1e-4);
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    assert!(
        Motion::line(0, Vec::new()).is_err() && Motion::line(0, vec![(1.0, still([0.0; 3])); 2]).is_err()
    );
    let mut layer = playing(still([0.0; 3]));
    layer.transitions.push(Transition::new(None, 1));
    assert!(
        Controller::new(chain(&[Vec3::ZERO]), vec![layer], None)
            .unwrap_err()
            .to_string()
            .contains("state that it lacks")
    );
    assert!(Controller::new(chain(&[Vec3::ZERO]), Vec::new(), Some(1)).is_err());
    assert!(
        Player::new(vec![playing(still([1.0; 3]))], Some(0)).after(&[f32::NAN], f32::INFINITY).joints[0]
            .is_finite()
    );
}

#[test]
fn a_steady_frame_allocates_nothing() {
    let (skeleton, [idle, walk, run, wave]) = (humanoid::skeleton(), humanoid::clips());
    let mut legs = Layer::new(vec![
        State::new(idle),
        State::new(Motion::line(0, vec![(1.0, walk.into()), (3.0, run.into())]).unwrap()),
    ]);
    legs.transitions = vec![when(0.5..=9.0, None, 1, 0.5), when(0.0..=0.4, None, 0, 0.5)];
    let mut arm = playing(wave);
    arm.is_additive = true;
    let controller = Controller::new(skeleton.clone(), vec![legs, arm], Some(0)).unwrap();
    let (mut playback, mut posture, mut workspace, mut ik, mut placed) =
        (controller.start(), Posture::default(), Workspace::default(), Ik::default(), Vec::new());
    let reach = Reach { base: 1, tip: skeleton.find("left_hand").unwrap(), target: vec3(0.3, 1.3, 0.3) };
    let mut frames = |count: usize| {
        for frame in 0..count {
            let speed = [(frame / 5 % 4) as f32];
            controller.advance(&mut playback, &speed, 1.0 / 60.0);
            controller.pose(&playback, &speed, &mut workspace, &mut posture);
            ik.jacobian(&skeleton, &mut posture, &[reach]).unwrap();
            ik.fabrik(&skeleton, &mut posture, Reach { target: vec3(0.3, 1.2, 0.3), ..reach }).unwrap();
            skeleton.place(&posture, &mut placed);
        }
    };
    frames(20);
    assert_eq!(allocation_counter::measure(|| frames(200)).count_total, 0);
}

#[test]
fn hips_that_sway_or_are_held_askew_travel_straight() {
    for yaws in [[0.14, -0.14, 0.14], [0.5; 3]] {
        let curve =
            Curve::new(Interpolation::Linear, vec![0.0, 0.5, 1.0], yaws.map(about_y).to_vec()).unwrap();
        let tracks = vec![
            track(Property::Translation(0), 1.0, [[0.0; 4], [0.0, 0.0, 1.0, 0.0]]),
            Track { property: Property::Rotation(0), curve },
        ];
        let layers = vec![Layer::new(vec![State::new(Clip::new("walk", tracks))])];
        let Player { controller, mut playback } = Player::new(layers, Some(0));
        let end = (0..103).fold(Pose::IDENTITY, |pose, _| pose * controller.advance(&mut playback, &[], 0.1));
        assert_at(end.to_world(Vec3::X), vec3(1.0, 0.0, 10.3), 1e-3);
    }
}

#[test]
fn of_two_transitions_from_any_state_the_first_that_holds_is_kept() {
    let mut layer = Layer::new(vec![State::new(Clip::new("still", Vec::new())); 3]);
    for (to, least) in [(2, 2.0), (1, 0.5)] {
        layer.transitions.push(Transition::new(None, to));
        layer.transitions.last_mut().unwrap().conditions.push(Condition { parameter: 0, range: least..=9.0 });
    }
    let Player { controller, mut playback } = Player::new(vec![layer], None);
    let states = [3.0, 3.0, 3.0, 1.0, 1.0].map(|speed| {
        controller.advance(&mut playback, &[speed], 0.1);
        playback.state(0).unwrap()
    });
    assert_eq!(states, [2, 2, 2, 1, 1]);
}
