//! Draws frames through wgpu.

use crate::Shot;
use crate::content::{Cast, Coats, DrawLists, Meshes, Pieces};
use crate::error::{RenderError, Result};
use crate::framing::{Framing, diagonal};
use crate::gpu::{self, Graph, Job, Program, Work};
use crate::passes::grounds::Grounds;
use crate::passes::lens::{self, Lens};
use crate::passes::lines::{self, Outlines};
use crate::passes::liquid::{Liquids, Wet};
use crate::passes::terrain::{Patches, Terrains};
use crate::passes::{
    self, Sight, bloom, develop, environment, fog, lamps, legend, lighting, occlusion, shadows, smooth,
    solids, transparent,
};
use crate::view::Basis;
use ripplet::{Aabb, Vec3};
use ripplet_scene::{Appearance, Color, Frame};
use std::sync::LazyLock;

static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::new(&passes::SHADER));

/// The work of one picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct DrawStats {
    /// The calls that draw or dispatch.
    pub calls: usize,
    /// The triangles that were sent to the camera, after culling.
    pub triangles: u64,
}

/// Draws the frames of one simulation, in any order.
pub struct Renderer {
    graph: Graph,
    appearance: Appearance,
    /// From cd/m² to the light of the passes.
    exposure: f32,
    meshes: Meshes,
    cast: Cast,
    grounds: Grounds,
    terrains: Terrains,
    liquids: Liquids,
    outlines: Outlines,
    stats: DrawStats,
}

impl Renderer {
    /// On the fastest adapter. The `first` frame sets the stage, and with that the exposure.
    pub fn new(appearance: Appearance, first: &Frame) -> Result<Self> {
        let (device, queue) = gpu::open()?;
        Self::on_device(&device, &queue, appearance, first)
    }

    /// On a device of your own, such as a window's. It needs the feature `INDIRECT_FIRST_INSTANCE`, and for wireframes
    /// `POLYGON_MODE_LINE`.
    pub fn on_device(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        appearance: Appearance,
        first: &Frame,
    ) -> Result<Self> {
        require(device, gpu::FEATURES)?;
        gpu::watched(device, || Self::staged(Graph::new(device, queue, &PROGRAM), appearance, first))
    }

    /// One for another simulation or appearance, on the same device. It compiles no shader again.
    pub fn restaged(&self, appearance: Appearance, first: &Frame) -> Result<Self> {
        gpu::watched(&self.graph.resources.device, || Self::staged(self.graph.sibling(), appearance, first))
    }

    fn staged(mut graph: Graph, appearance: Appearance, first: &Frame) -> Result<Self> {
        let stage = Framing::new(first).start();
        let (mut meshes, mut coats) = (Meshes::default(), Coats::default());
        let cast = Cast::new(&mut graph, (&mut meshes, &mut coats), &appearance, first)?;
        let grounds = Grounds::new(&mut graph, (&mut meshes, &mut coats), &appearance, (first, stage))?;
        let terrains = Terrains::new(&mut graph, (&mut meshes, &mut coats), &appearance, first)?;
        let (liquids, outlines) =
            (Liquids::new(&mut graph, &appearance, first, stage), Outlines::new(&appearance, first));
        meshes.keep(&mut graph.resources);
        coats.send(&mut graph);
        develop::prepare(&mut graph, appearance.grade.as_ref());
        let exposure = environment::prepare(&mut graph, &appearance, stage)?;
        Ok(Self {
            graph,
            appearance,
            exposure,
            meshes,
            cast,
            grounds,
            terrains,
            liquids,
            outlines,
            stats: DrawStats::default(),
        })
    }

    /// The picture of a frame, row by row from the top left. Colours by pressure need a detailed frame.
    pub fn draw(&mut self, frame: &Frame, shot: &Shot) -> Result<Vec<Color>> {
        self.watched(|renderer| {
            let colors = renderer.add_picture(frame, shot)?;
            Ok(renderer
                .read(colors)?
                .as_chunks()
                .0
                .iter()
                .map(|&[red, green, blue, _]| [red, green, blue])
                .collect())
        })
    }

    /// The light at each sample in cd/m², before bloom and tone mapping.
    pub fn draw_light(&mut self, frame: &Frame, shot: &Shot) -> Result<Vec<Vec3>> {
        self.watched(|renderer| {
            let light = renderer.add_light(frame, shot)?.1;
            let (bytes, exposure) = (renderer.read(light)?, renderer.exposure);
            let color = |texel: &[u8; 8]| {
                [0, 2, 4].map(|at| half::f16::from_le_bytes([texel[at], texel[at + 1]]).to_f32() / exposure)
            };
            Ok(bytes.as_chunks().0.iter().map(|texel| color(texel).into()).collect())
        })
    }

    /// Draws over all of a texture of its device, such as a window's, and does not wait for that.
    pub fn draw_into(&mut self, frame: &Frame, shot: &Shot, target: &wgpu::Texture) -> Result<()> {
        self.watched(|renderer| {
            let colors = renderer.add_picture(frame, shot)?;
            renderer.graph.resources.adopt("target", target.clone());
            develop::present(&mut renderer.graph, colors, "target");
            let calls = renderer.graph.run(&["target"]);
            renderer.graph.resources.forget("target");
            calls.map(|calls| renderer.stats.calls = calls)
        })
    }

    /// Of the last picture.
    pub fn stats(&self) -> DrawStats {
        self.stats
    }

    /// Whether it can draw such a shot.
    pub(crate) fn sight(&self, shot: &Shot) -> Result<Sight> {
        let device = &self.graph.resources.device;
        require(device, if shot.has_wireframe { wgpu::Features::POLYGON_MODE_LINE } else { gpu::FEATURES })?;
        let view = shot.view(device.limits().max_texture_dimension_2d)?;
        let action = Aabb { min: shot.action.min - shot.eye, max: shot.action.max - shot.eye };
        Ok(Sight {
            view,
            size: shot.size.map(|side| side * shot.samples),
            samples: shot.samples,
            action,
            reach: diagonal(shot.action),
        })
    }

    fn watched<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        gpu::watched(&self.graph.resources.device.clone(), || work(self))
    }

    fn read(&mut self, texture: &'static str) -> Result<Vec<u8>> {
        self.stats.calls = self.graph.run(&[texture])?;
        let resources = &self.graph.resources;
        gpu::read_back(&resources.device, &resources.queue, resources.texture(texture))
    }

    /// Returns the texture that will have it.
    fn add_picture(&mut self, frame: &Frame, shot: &Shot) -> Result<&'static str> {
        let (sight, light) = self.add_light(frame, shot)?;
        let graph = &mut self.graph;
        bloom::add(graph, &sight, light);
        let colors = develop::add(graph, &sight, light, self.appearance.camera.bloom);
        let colors = smooth::add(graph, &sight, colors);
        legend::add(graph, &sight, &self.liquids.scales, colors);
        Ok(colors)
    }

    /// Returns the texture that will have it.
    fn add_light(&mut self, frame: &Frame, shot: &Shot) -> Result<(Sight, &'static str)> {
        let (sight, mut lists) = (self.sight(shot)?, DrawLists::default());
        let (graph, camera) = (&mut self.graph, Lens::of_camera(&sight));
        let pieces = self.cast.place(graph, &mut self.meshes, frame, &sight.view);
        let patches = self.terrains.place(graph, &sight, frame);
        let wet = self.liquids.place(graph, &sight, frame);
        let opaque = solids::list(&mut lists, &pieces, &camera, |piece| !piece.finish.is_blended);
        let (terrain, blended) =
            (patches.list(&mut lists, &camera), transparent::list(&mut lists, &pieces, &camera));
        self.stats.triangles =
            [&opaque, &terrain, &blended].into_iter().map(|runs| lists.triangles(runs)).sum();

        add_shadows(
            graph,
            &sight,
            &mut lists,
            self.appearance.sun.map(|sun| sun.direction),
            (&pieces, &patches, &wet),
        );
        lamps::add(graph, &sight, &self.appearance.lamps, self.exposure);
        fog::send(graph, &sight, self.appearance.fog);
        solids::add(graph, &sight, opaque.clone());
        graph.add(
            Job::new(&["place_terrain", "store_terrain"], Work::Runs(terrain.clone())).to(solids::G_BUFFER),
        );
        wet.add_particles(graph);
        self.grounds.add(graph, &sight, &mut lists, frame);
        occlusion::add(graph, &sight);
        let light = lighting::add(graph, &sight);
        let light = wet.add_surface(graph, &sight, light);
        transparent::add(graph, blended.clone(), light);
        if shot.has_wireframe {
            lines::add_wireframe(
                graph,
                [("place_vertex", opaque), ("place_vertex", blended), ("place_terrain", terrain)],
                light,
            );
        }
        self.outlines.add(graph, &sight, frame, light);
        lists.send(&mut graph.resources);
        Ok((sight, light))
    }
}

fn require(device: &wgpu::Device, features: wgpu::Features) -> Result<()> {
    if device.features().contains(features) {
        Ok(())
    } else {
        Err(RenderError::Adapter(format!("lacks the feature {features}")))
    }
}

/// It also sends the lenses.
fn add_shadows(
    graph: &mut Graph,
    sight: &Sight,
    lists: &mut DrawLists,
    sun: Option<Vec3>,
    (pieces, patches, wet): (&Pieces, &Patches, &Wet),
) {
    let basis = Basis::along(-sun.unwrap_or(Vec3::Y));
    let casting =
        pieces.all.iter().filter(|piece| piece.finish.casts_shadow).flat_map(|piece| piece.instances.clone());
    let spheres = casting
        .map(|instance| pieces.spheres[instance as usize])
        .chain(patches.leaves.iter().map(|leaf| leaf.1));
    let cascades = shadows::fit(
        sight,
        basis,
        shadows::seen_from(basis, spheres).union(wet.seen_from(basis).unwrap_or(Aabb::EMPTY)),
    );
    let [a, b, c, d] = cascades;
    lens::send(graph, sight, [Lens::of_camera(sight), a, b, c, d, wet.lens(basis)]);
    shadows::add(graph, sight, sun.map(|_| &cascades[..]), |lens| {
        let meshes = Job::new(
            &["place_vertex", "cast_mesh_shadow"],
            Work::Runs(solids::list(lists, pieces, lens, |piece| piece.finish.casts_shadow)),
        );
        [meshes, Job::new(&["place_terrain"], Work::Runs(patches.list(lists, lens)))]
            .into_iter()
            .chain(wet.particle_shadows())
            .collect()
    });
    wet.add_shade(graph, sight, sun.is_some());
}
