//! Pictures of frames whose look follows from geometry.

use ripplet::{Pose, Quat, Shape, Vec3, vec3};
use ripplet_render::{HEIGHT, Sketcher, WIDTH};
use ripplet_scene::{BodyGroup, Camera, Color, Frame, Liquid, Machine, Scene, Strand, Surface};
use std::f32::consts::FRAC_PI_4;

const RED: Color = [255, 0, 0];
const GREEN: Color = [0, 255, 0];
const MIDDLE: usize = HEIGHT / 2 * WIDTH + WIDTH / 2;

/// A value with some fields set, for types that may gain more.
macro_rules! made {
    ($base:expr; $($field:ident $(: $value:expr)?),*) => {{
        let mut made = $base;
        $(made.$field = made!(@$field $($value)?);)*
        made
    }};
    (@$field:ident) => { $field };
    (@$field:ident $value:expr) => { $value };
}

fn camera(keys: &str) -> Camera {
    Scene::parse("test.toml", &format!("camera.main = {{ {keys} }}"))
        .unwrap()
        .compile(Machine::default())
        .unwrap()
        .camera()
}

/// From (0, 0, 10), with a focal length of 200 pixels.
fn head_on() -> Camera {
    camera("azimuth = 0, elevation = 0, field_of_view = 90, target = [0, 0, 0], distance = 10")
}

fn body(shape: Shape, position: [f32; 3], color: Color) -> BodyGroup {
    made!(BodyGroup::new(shape.clone(), vec![Pose::at(position)]); hollow: !shape.is_solid(), color: Some(color))
}

fn frame_of(bodies: Vec<BodyGroup>) -> Frame {
    made!(Frame::default(); bodies, gravity: vec3(0.0, -9.81, 0.0))
}

fn picture(camera: Camera, frame: &Frame) -> Vec<Color> {
    Sketcher::new(camera, frame, 2).draw(frame).to_vec()
}

fn is_red([red, green, blue]: Color) -> bool {
    red / 2 > green.max(blue)
}

fn red_area(picture: &[Color]) -> f32 {
    picture.iter().filter(|&&color| is_red(color)).count() as f32
}

#[test]
fn shapes_cover_the_area_that_perspective_gives() {
    let cube = frame_of(vec![body(Shape::cuboid([4.0; 3]).unwrap(), [0.0; 3], RED)]);
    assert_eq!(red_area(&picture(head_on(), &cube)), (200.0 * 4.0 / 8.0_f32).powi(2));
    let ball = frame_of(vec![body(Shape::sphere(1.2).unwrap(), [0.0; 3], RED)]);
    let radius = 200.0 * 0.12_f32.asin().tan();
    assert!(
        (red_area(&picture(head_on(), &ball)) / (std::f32::consts::PI * radius * radius) - 1.0).abs() < 0.05
    );
}

#[test]
fn the_nearer_body_shows_in_either_order() {
    let near = body(Shape::sphere(0.5).unwrap(), [0.0, 0.0, 2.0], RED);
    let far = body(Shape::cuboid([2.0; 3]).unwrap(), [0.0; 3], GREEN);
    for bodies in [vec![near.clone(), far.clone()], vec![far, near]] {
        assert!(is_red(picture(head_on(), &frame_of(bodies))[MIDDLE]));
    }
}

#[test]
fn a_hollow_body_shows_what_is_inside() {
    let tank = body(Shape::cuboid([4.0; 3]).unwrap().hollow().unwrap(), [0.0; 3], GREEN);
    let picture = picture(head_on(), &frame_of(vec![tank, body(Shape::sphere(1.0).unwrap(), [0.0; 3], RED)]));
    assert!(is_red(picture[MIDDLE]));
    // The near face's edge is 50 pixels from the middle, so two pixels share its line.
    let greenish = |offset: &usize| picture[MIDDLE + offset][1] / 3 > picture[MIDDLE + offset][0];
    assert_eq!((40..60).filter(greenish).collect::<Vec<_>>(), [49, 50]);
}

#[test]
fn a_tether_is_a_line_between_its_anchors_that_a_nearer_body_hides() {
    let bare = frame_of(vec![body(Shape::cuboid([1.6, 1.6, 2.0]).unwrap(), [0.0, 0.0, 1.0], RED)]);
    let tethers = vec![Some([vec3(-3.0, -0.025, 0.0), vec3(2.0, -0.025, 0.0)]), None];
    let [bare, tied] = [bare.clone(), made!(bare; tethers)].map(|frame| picture(head_on(), &frame));
    // A metre is 20 pixels, and the box covers 20 on each side of the middle.
    let line = (MIDDLE - 60..MIDDLE - 20).chain(MIDDLE + 20..MIDDLE + 40);
    assert_eq!(
        (0..bare.len()).filter(|&at| bare[at] != tied[at]).collect::<Vec<_>>(),
        line.collect::<Vec<_>>()
    );
}

#[test]
fn a_floor_that_passes_under_the_camera_is_clipped() {
    let floor = body(Shape::cuboid([1000.0, 1.0, 1000.0]).unwrap(), [0.0, -1.5, 0.0], RED);
    let picture = picture(head_on(), &frame_of(vec![floor]));
    assert_eq!(red_area(&picture[..HEIGHT / 2 * WIDTH]), 0.0);
    assert_eq!(red_area(&picture[(HEIGHT / 2 + 2) * WIDTH..]), ((HEIGHT / 2 - 2) * WIDTH) as f32);
}

#[test]
fn cloth_shows_from_both_sides() {
    for triangle in [[0, 1, 2], [0, 2, 1]] {
        let positions = vec![vec3(-1.0, -1.0, 0.0), vec3(1.0, -1.0, 0.0), Vec3::Y];
        let cloths = vec![made!(Surface::default(); positions, triangles: vec![triangle], color: Some(RED))];
        assert!(is_red(picture(head_on(), &made!(Frame::default(); cloths))[MIDDLE]));
    }
}

fn soft_body(shape: &Shape, rotation: Quat) -> Frame {
    let mesh = shape.surface().unwrap();
    let positions = mesh.vertices().iter().map(|&vertex| rotation.rotate(vertex)).collect();
    let soft_bodies =
        vec![made!(Surface::default(); positions, triangles: mesh.triangles().to_vec(), color: Some(RED))];
    made!(Frame::default(); soft_bodies)
}

#[test]
fn a_soft_cube_has_flat_faces_and_a_soft_ball_has_no_facets() {
    let shades = |frame: Frame, half_width: usize| -> Vec<u8> {
        picture(head_on(), &frame)[MIDDLE - half_width..MIDDLE + half_width]
            .iter()
            .map(|color| color[0])
            .collect()
    };
    let mut across_an_edge =
        shades(soft_body(&Shape::cuboid([4.0; 3]).unwrap(), Quat::from_axis_angle(Vec3::Y, FRAC_PI_4)), 50);
    across_an_edge.dedup();
    assert_eq!(across_an_edge.len(), 2, "{across_an_edge:?}");
    // The side towards the sun, which no shadow crosses.
    let mut across_a_ball = shades(soft_body(&Shape::sphere(5.0).unwrap(), Quat::IDENTITY), 80);
    across_a_ball.truncate(110);
    assert!(across_a_ball.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 3), "{across_a_ball:?}");
}

#[test]
fn a_cloth_that_tears_shows_the_gap() {
    let [left, right, low, high] = [-Vec3::X, Vec3::X, -Vec3::Y, Vec3::Y].map(|corner| corner * 4.0);
    let cloth = |positions: &[Vec3], triangles: &[[u32; 3]]| made!(Frame::default(); cloths: vec![made!(Surface::default(); positions: positions.to_vec(), triangles: triangles.to_vec(), color: Some(RED))]);
    let whole = cloth(&[left, right, low, high], &[[0, 2, 3], [1, 3, 2]]);
    let parted = [left, right, low - Vec3::X, high - Vec3::X, low + Vec3::X, high + Vec3::X];
    let mut renderer = Sketcher::new(head_on(), &whole, 1);
    assert!(is_red(renderer.draw(&whole)[MIDDLE]));
    for triangles in [&[[0, 2, 3], [1, 5, 4]][..], &[[1, 5, 4]]] {
        let picture = renderer.draw(&cloth(&parted, triangles));
        assert!(!is_red(picture[MIDDLE]) && is_red(picture[MIDDLE + 40]));
    }
}

#[test]
fn a_rope_is_as_wide_as_its_radius_says_but_never_vanishes() {
    let rope = |radius| {
        let points = (-4..=4).map(|step| vec3(step as f32, 0.31 * step as f32, 0.0)).collect();
        picture(
            head_on(),
            &made!(Frame::default(); ropes: vec![made!(Strand::default(); points, radius, color: Some(RED))]),
        )
    };
    // A metre is 20 pixels, and the rope's slope makes a column through it 5% longer.
    let thick = rope(0.5);
    let width = (0..HEIGHT).filter(|row| is_red(thick[row * WIDTH + WIDTH / 2])).count();
    assert!((19..=22).contains(&width), "{width}");
    let thread = rope(1e-5);
    let is_tinted = |[red, green, _]: Color| red.saturating_sub(green) > 30;
    for column in WIDTH / 2 - 78..WIDTH / 2 + 78 {
        assert!((0..HEIGHT).any(|row| is_tinted(thread[row * WIDTH + column])), "column {column}");
    }
}

#[test]
fn liquid_is_blue_when_still_and_pale_when_fast() {
    let (positions, velocities) = (vec![Vec3::X * -2.0, Vec3::X * 2.0], vec![Vec3::ZERO, Vec3::Y * 5.0]);
    let liquids = vec![made!(Liquid::default(); spacing: 1.0, positions, velocities)];
    let picture = picture(head_on(), &made!(Frame::default(); liquids));
    let ([red, _, blue], fast) = (picture[MIDDLE - 40], picture[MIDDLE + 40]);
    assert!(blue / 2 > red && fast.iter().all(|&channel| channel > 160), "{red} {blue} {fast:?}");
}

#[test]
fn the_camera_keeps_a_thrown_ball_in_the_picture() {
    let ground = made!(body(Shape::plane(Vec3::Y).unwrap(), [0.0; 3], GREEN); fixed: true);
    let at = |time: f32| {
        let position = [6.0 * time, (2.0 - 4.9 * time * time).max(0.2), 0.0];
        frame_of(vec![ground.clone(), body(Shape::sphere(0.2).unwrap(), position, RED)])
    };
    let mut renderer = Sketcher::new(camera(""), &at(0.0), 2);
    for index in 0..45 {
        assert!(red_area(renderer.draw(&at(index as f32 / 15.0))) > 100.0, "frame {index}");
    }
}

#[test]
fn wild_positions_leave_the_rest_of_the_picture_alone() {
    let cube = |position| body(Shape::cuboid([1.0; 3]).unwrap(), position, RED);
    let alone = frame_of(vec![cube([0.0; 3]), cube([0.0; 3])]);
    let mut renderer = Sketcher::new(camera(""), &alone, 1);
    let expected = renderer.draw(&alone).to_vec();
    for wild in [f32::NAN, f32::INFINITY, -1e12] {
        assert!(renderer.draw(&frame_of(vec![cube([0.0; 3]), cube([0.0, wild, 0.0])])) == expected, "{wild}");
    }
}
