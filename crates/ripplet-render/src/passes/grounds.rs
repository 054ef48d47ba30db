//! Draws planes, which have no edge, by a ray from each sample.

use super::Sight;
use super::solids::G_BUFFER;
use crate::content::{Coats, DrawLists, Finish, Meshes};
use crate::error::Result;
use crate::framing::diagonal;
use crate::gpu::{Graph, Job, Work};
use crate::ground::{Plane, planes, stage_floor, tiles_per_metre};
use ripplet::{Aabb, Vec3};
use ripplet_scene::{Appearance, Color, Frame, Material};
use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) const COLOR: Color = [114, 126, 140];
/// How much lighter and darker the tiles of a plane with no material are.
const TILE_CONTRAST: f32 = 0.15;
/// In stages. A floor lies so far under what stands on it, so that the two do not flicker.
const FLOOR_GAP: f32 = 2e-4;

ripplet_compute::layout! {
    struct Ground {
        /// Its two axes, and its normal.
        axes: [Vec3; 3],
        /// The eye along those, less whole copies of its pattern.
        eye: Vec3,
        coat: u32,
        tiles_per_metre: f32,
        contrast: f32,
        is_last: bool,
    }
}

ripplet_compute::shader!("grounds.wgsl", layouts[Ground]);

pub(crate) struct Grounds {
    floor: Option<Plane>,
    /// By their groups, with the length of the texture if they have a material.
    finishes: BTreeMap<Option<usize>, (Finish, Option<f32>)>,
    tiles_per_metre: f32,
    triangle: Range<u32>,
}

impl Grounds {
    pub fn new(
        graph: &mut Graph,
        (meshes, coats): (&mut Meshes, &mut Coats),
        appearance: &Appearance,
        (first, stage): (&Frame, Aabb),
    ) -> Result<Self> {
        let lowered =
            |floor: Plane| Plane { point: floor.point - Vec3::Y * (FLOOR_GAP * diagonal(stage)), ..floor };
        let floor = stage_floor(first, stage).filter(|_| appearance.has_floor).map(lowered);
        let (mut finishes, mut usual) = (BTreeMap::new(), Material::default());
        usual.roughness = 0.8;
        for plane in planes(first).chain(floor) {
            let material = plane
                .group
                .and_then(|group| appearance.materials.get(&format!("body.{}", first.bodies[group].name)));
            let finish = coats.add(graph, material.unwrap_or(&usual), plane.color.unwrap_or(COLOR), false)?;
            finishes.insert(plane.group, (finish, material.map(|material| material.tile)));
        }
        let camera = &appearance.camera;
        let width = camera
            .distance
            .map_or(diagonal(stage), |distance| 1.5 * distance * camera.field_of_view.to_radians());
        Ok(Self {
            floor,
            finishes,
            tiles_per_metre: tiles_per_metre(width),
            triangle: meshes.add_indices(0..3),
        })
    }

    pub fn add(&self, graph: &mut Graph, Sight { view, .. }: &Sight, lists: &mut DrawLists, frame: &Frame) {
        let (mut grounds, mut items) = (Vec::new(), Vec::new());
        for plane in planes(frame).chain(self.floor).filter(|plane| plane.height_of(view.eye) > 0.0) {
            let Some(&(finish, tile)) = self.finishes.get(&plane.group) else { continue };
            let period = tile.unwrap_or(2.0 / self.tiles_per_metre);
            let [across, along] = plane.axes.map(|axis| axis.dot(view.eye - plane.point).rem_euclid(period));
            items.push((finish.maps, self.triangle.clone(), grounds.len() as u32));
            grounds.push(Ground {
                axes: [plane.axes[0], plane.axes[1], plane.normal],
                eye: [across, along, plane.height_of(view.eye)].into(),
                coat: finish.coat,
                tiles_per_metre: self.tiles_per_metre,
                contrast: tile.map_or(TILE_CONTRAST, |_| 0.0),
                is_last: false,
            });
        }
        grounds.push(Ground {
            axes: [Vec3::ZERO; 3],
            eye: Vec3::ZERO,
            coat: 0,
            tiles_per_metre: 0.0,
            contrast: 0.0,
            is_last: true,
        });
        graph.resources.write("grounds", &grounds);
        graph.add(
            Job::new(&["cover_with_ground", "store_ground"], Work::Runs(lists.list(items))).to(G_BUFFER),
        );
    }
}
