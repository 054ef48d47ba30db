//! Height fields.

use crate::support::*;
use ripplet::{Aabb, Shape, Vec3, vec3};
use ripplet_scene::{Frame, Machine};

/// A black field with these cells and 100 m wide, as jagged as it can be, under a white sky.
fn jagged([across, along]: [usize; 2]) -> Set {
    let text = "body.land = { motion = 'fixed', shape.box = [1, 1, 1], material = { color = '#000000', roughness = 1 } }";
    let scene = scene(&[FURNACE, text].concat());
    let mut frame: Frame = scene.compile(Machine::default()).unwrap().frame().unwrap();
    let heights: Vec<f32> = (0..(across + 1) * (along + 1))
        .map(|index| ((index * index) as f64 * 0.618_034).fract() as f32)
        .collect();
    frame.bodies[0].shape = Shape::height_field(&heights, across + 1, [100.0, 100.0]).unwrap();
    Set::of(scene.appearance(None).unwrap(), frame)
}

#[test]
fn no_sky_shows_through_the_seams_between_levels_of_detail() {
    needs_adapter!();
    for cells in [[256, 256], [301, 187]] {
        let mut set = jagged(cells);
        (set.shot.size, set.shot.samples) = ([128, 128], 3);
        for (eye, azimuth) in
            [(vec3(3.0, 4.0, 21.0), 10.0), (vec3(-30.0, 6.0, -27.0), 225.0), (vec3(33.3, 5.0, 1.0), 95.0)]
        {
            (set.shot.eye, set.shot.azimuth, set.shot.elevation, set.shot.field_of_view) =
                (eye, azimuth, 42.0, 68.0);
            set.shot.action = Aabb::from_points([Vec3::ZERO]).expanded(50.0);
            let holes = set.light().0.iter().filter(|light| light.y > 0.9).count();
            assert_eq!(holes, 0, "{cells:?} from {eye:?}");
            let triangles = set.renderer.stats().triangles as usize;
            assert!(triangles > 4000 && triangles < cells[0] * cells[1] / 2, "{triangles}");
        }
    }
}

#[test]
fn a_field_is_whole_to_its_rim_and_coarser_from_afar() {
    needs_adapter!();
    let mut set = jagged([301, 187]);
    let triangles =
        [(100.0, 90.0), (2000.0, 2.0 * 0.05f32.atan().to_degrees())].map(|(height, field_of_view)| {
            (set.shot.eye, set.shot.azimuth, set.shot.elevation, set.shot.field_of_view) =
                (Vec3::Y * height, 0.0, 90.0, field_of_view);
            assert_near(set.light().moments(|light| f32::from(light.y < 0.9)).0, 1.0, 0.03);
            set.shot.field_of_view = 90.0;
            set.light();
            set.renderer.stats().triangles
        });
    assert!(triangles[1] < triangles[0], "{triangles:?}");
}

#[test]
fn each_layer_takes_over_at_its_height() {
    needs_adapter!();
    let ramp = "[body.ramp]
        motion = 'fixed'
        shape.height_field = { size = [2, 2], heights = [[0, 1], [0, 1]] }
        material.color = '#ff0000'
        material.layers = [{ above = 0.75, material.color = '#0000ff' }, { above = 0.25, material.color = '#00ff00' }]";
    let picture = Set::new(&[FURNACE, &camera(90.0), ramp]).light();
    for (axis, (area, middle)) in [(1.0, -0.75), (2.0, 0.0), (1.0, 0.75)].into_iter().enumerate() {
        let (covered, [x, _]) = picture.moments(|light| f32::from(light[axis] == light.max_element()));
        assert_near(covered, area, 0.25);
        assert_near(x, middle, 0.08);
    }
}
