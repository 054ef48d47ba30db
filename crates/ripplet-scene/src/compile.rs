//! From a graph to a simulation.

use crate::error::{Place, Result};
use crate::frame::Look;
use crate::graph::{Graph, Node};
use crate::kinds::attachment::{self, ATTACHMENT};
use crate::kinds::body::{BODY, BodyPlan};
use crate::kinds::cloth::{self, CLOTH};
use crate::kinds::deformable::{DeformablePlan, Numbering, VertexBudget};
use crate::kinds::drain::{self, DRAIN};
use crate::kinds::emitter::{self, EMITTER};
use crate::kinds::figure::{self, FIGURE};
use crate::kinds::fluid::{self, FLUID, FluidPlan};
use crate::kinds::joint::{self, JOINT};
use crate::kinds::material::color_of;
use crate::kinds::mesh_file::MeshFiles;
use crate::kinds::probe::Probe;
use crate::kinds::rope::{self, ROPE};
use crate::kinds::shape::{SHAPE, Shapes};
use crate::kinds::soft_body::{self, SOFT_BODY};
use crate::kinds::timed::Parameters;
use crate::kinds::trigger::{self, TRIGGER};
use crate::kinds::{Clock, camera, character, fracture, set_scene_keys, vehicle};
use crate::plugin::{Plugin, add_liquid_stages};
use crate::warnings::Warnings;
use crate::{BodyGroup, Handle, Liquid, Simulation};
use ripplet::{Backend, BodyId, FluidId, SimdLevel, World};
use std::collections::BTreeMap;

/// What to run on. Only the backend changes the result.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Machine {
    /// All cores if `None`.
    pub threads: Option<usize>,
    /// The best level if `None`, or if the processor lacks this one.
    pub simd: Option<SimdLevel>,
    /// The CPU, unless this says otherwise.
    pub backend: Backend,
}

pub(crate) fn compile(
    name: String,
    graph: &Graph,
    plugins: &[&Plugin],
    meshes: &mut MeshFiles,
    machine: Machine,
) -> Result<Simulation> {
    let (mut warnings, mut shapes) = (Warnings::default(), Shapes::new(graph, meshes));
    let mut simulation = Simulation {
        name,
        fingerprint: 0,
        files: 0,
        origin: 0,
        clock: Clock::of(&graph.root)?,
        camera: camera::describe(graph, None)?,
        probes: Probe::all(graph, &mut shapes)?,
        world: empty_world(&graph.root, machine, &mut warnings)?,
        warnings,
        handles: BTreeMap::new(),
        looks: Vec::new(),
        tracks: Vec::new(),
        script: Default::default(),
        behaviours: Vec::new(),
        shapes: BTreeMap::new(),
        players: Vec::new(),
        parameters: Parameters::new(graph)?,
        steps_taken: 0,
    };

    graph.nodes(&SHAPE).try_for_each(|(_, node)| shapes.build(node).map(drop))?;
    let (mut body_count, mut vertices, mut particle_count) = (0.0, VertexBudget::default(), 0.0);
    let bodies = each(graph.nodes(&BODY), |node| BodyPlan::new(node, &mut shapes, &mut body_count))?;
    let cloths = each(graph.nodes(&CLOTH), |node| cloth::plan(node, &mut shapes, &mut vertices))?;
    let ropes = each(graph.nodes(&ROPE), |node| rope::plan(node, &mut vertices))?;
    let soft_bodies =
        each(graph.nodes(&SOFT_BODY), |node| soft_body::plan(node, &mut shapes, &mut vertices))?;
    let fluids = each(graph.nodes(&FLUID), |node| FluidPlan::new(node, &mut shapes, &mut particle_count))?;

    // The engine sees one copy of each body, the joints and the empty fluids first, so that what it
    // refuses is refused before anything large is built.
    let mut copies = BTreeMap::new();
    for plan in &bodies {
        copies.insert(plan.node.path.as_str(), simulation.add_copies(plan, 0, 1)?);
    }
    for (_, node) in graph.nodes(&vehicle::VEHICLE) {
        copies.insert(node.path.as_str(), vec![vehicle::add(node, &mut shapes, &mut simulation)?]);
    }
    for (_, node) in graph.nodes(&JOINT) {
        let joint = joint::describe(node, graph, |body| copies[body.path.as_str()][0])?;
        let id = simulation.world.add_joint(joint).map_err(|error| node.refusal(&error))?;
        simulation.handles.insert(node.path.clone(), Handle::Joint(id));
        simulation.looks.extend(joint::is_tether(node).then_some(Look::Tether(id)));
    }
    for (_, node) in graph.nodes(&TRIGGER) {
        let trigger = trigger::describe(node, graph, &mut shapes, |body| copies[body.path.as_str()][0])?;
        let id = simulation.world.add_trigger(trigger).map_err(|error| node.refusal(&error))?;
        simulation.handles.insert(node.path.clone(), Handle::Trigger(id));
    }
    let fluid_ids = fluids
        .iter()
        .map(|plan| simulation.add_fluid(plan, graph, |body| copies[body.path.as_str()][0]))
        .collect::<Result<Vec<_>>>()?;

    fluid::set_methods(graph, &mut simulation.world)?;
    for (_, node) in graph.nodes(&DRAIN) {
        let drain = drain::describe(node, graph, &mut shapes, |body| copies[body.path.as_str()][0])?;
        let id = simulation.world.add_drain(drain).map_err(|error| node.refusal(&error))?;
        simulation.handles.insert(node.path.clone(), Handle::Drain(id));
    }

    let mut numberings = BTreeMap::new();
    for plan in cloths.into_iter().chain(ropes).chain(soft_bodies) {
        numberings.insert(plan.node.path.as_str(), simulation.add_deformable(plan, graph)?);
    }
    for plan in bodies {
        let mut ids = copies.remove(plan.node.path.as_str()).unwrap_or_default();
        ids.extend(simulation.add_copies(&plan, 1, usize::MAX)?);
        simulation.handles.insert(plan.node.path.clone(), Handle::Bodies(ids.clone()));
        let copies = ids.iter().copied().zip(plan.offsets());
        simulation.tracks.extend(plan.track.map(|track| (track, copies.collect())));
        simulation.looks.push(Look::Bodies(ids, BodyGroup { name: name_of(plan.node), ..plan.look }));
    }
    graph
        .nodes(&character::CHARACTER)
        .try_for_each(|(_, node)| character::add(node, graph, &mut simulation))?;

    graph
        .nodes(&fracture::FRACTURE)
        .try_for_each(|(_, node)| fracture::add(node, &mut shapes, &mut simulation))?;
    simulation.script.cues.extend(each(graph.nodes(&fracture::EXPLOSION), fracture::explosion)?);
    for named @ (_, node) in graph.nodes(&FIGURE) {
        let mut notes = Vec::new();
        let player = figure::add(
            named,
            graph,
            shapes.files(),
            &mut simulation.world,
            (&simulation.parameters.at(0.0), &mut notes),
        )?;
        notes.into_iter().for_each(|note| simulation.warnings.note(note));
        simulation.handles.extend(
            player
                .puppet
                .ragdoll()
                .map(|ragdoll| (node.path.clone(), Handle::Bodies(ragdoll.bodies().collect()))),
        );
        simulation.players.push(player);
    }
    graph.nodes(&CLOTH).try_for_each(|(_, node)| simulation.dress(node, graph))?;
    for (_, node) in graph.nodes(&ATTACHMENT) {
        attachment::attach(node, graph, &mut simulation.world, &simulation.handles, &numberings)?;
    }
    // Fills come last, so that they skip everything else.
    fluids.iter().zip(fluid_ids).try_for_each(|(plan, id)| simulation.fill(plan, id))?;
    for plugin in plugins {
        simulation.behaviours.extend(plugin.behaviours(graph, &simulation.handles)?);
    }
    add_liquid_stages(&simulation.behaviours, &mut simulation.world);
    simulation.shapes = shapes.by_path();
    simulation.looks.extend(simulation.bounds().map(Look::Stage));
    meshes.doubts().chain(meshes.repairs()).for_each(|doubt| simulation.warnings.note(doubt.clone()));
    simulation.files = meshes.fingerprint();
    let place = Place::whole(&format!("--backend {}", machine.backend.name()));
    simulation
        .world
        .set_backend(machine.backend)
        .map_err(|error| place.error(error.to_string(), "use --backend cpu"))?;
    Ok(simulation)
}

/// Its path, less the kind.
fn name_of(node: &Node) -> String {
    node.path.split_once('.').map_or("", |(_, name)| name).to_owned()
}

fn each<'a, T>(
    nodes: impl Iterator<Item = (&'a str, &'a Node)>,
    plan: impl FnMut(&'a Node) -> Result<T>,
) -> Result<Vec<T>> {
    nodes.map(|(_, node)| node).map(plan).collect()
}

fn empty_world(scene: &Node, machine: Machine, warnings: &mut Warnings) -> Result<World> {
    let mut world = World::new();
    if let Some(threads) = machine.threads {
        let place = Place::whole(&format!("--threads {threads}"));
        world
            .set_threads(threads)
            .map_err(|error| place.error(error.to_string(), "leave it out to use every core"))?;
    }
    if let Some(level) = machine.simd
        && world.set_simd(level).is_err()
    {
        warnings.note(format!("this processor lacks {}, so {} is used", level.name(), world.simd().name()));
    }
    set_scene_keys(scene, &mut world)?;
    Ok(world)
}

impl Simulation {
    fn add_copies(&mut self, plan: &BodyPlan<'_>, skip: usize, most: usize) -> Result<Vec<BodyId>> {
        let add = |body| self.world.add_body(body).map_err(|error| plan.node.refusal(&error));
        plan.copies().skip(skip).take(most).map(add).collect()
    }

    fn add_deformable(&mut self, plan: DeformablePlan<'_>, graph: &Graph) -> Result<Numbering> {
        let (path, name, color) = (plan.node.path.clone(), name_of(plan.node), color_of(plan.node, graph));
        let (handle, numbering) = plan.add_to(&mut self.world)?;
        let look = match handle {
            Handle::Cloth(_) => Look::Cloth,
            Handle::Rope(_) => Look::Rope,
            _ => Look::SoftBody,
        };
        self.looks.extend(handle.deformables().iter().map(|&id| look(id, name.clone(), color)));
        self.handles.insert(path, handle);
        Ok(numbering)
    }

    /// Puts a cloth on the figure that wears it, if one does.
    fn dress(&mut self, node: &Node, graph: &Graph) -> Result<()> {
        let wearer = graph.node_at(node, &cloth::WORN_BY).map(name_of);
        if let Some(player) = self.players.iter_mut().find(|player| Some(player.name()) == wearer.as_deref())
        {
            for &id in self.handles[&node.path].deformables() {
                player.wear(id, self.world.deformable(id).map_err(|error| node.refusal(&error))?.positions());
            }
        }
        Ok(())
    }

    /// Adds it with its emitters.
    fn add_fluid(
        &mut self,
        plan: &FluidPlan<'_>,
        graph: &Graph,
        id_of: impl Fn(&Node) -> BodyId,
    ) -> Result<FluidId> {
        let id = self.world.add_fluid(plan.fluid.clone()).map_err(|error| plan.node.refusal(&error))?;
        self.handles.insert(plan.node.path.clone(), Handle::Fluid(id));
        let mut sources = Vec::new();
        for (_, node) in graph.nodes(&EMITTER) {
            if emitter::fluid_of(node, graph)?.path == plan.node.path {
                let added = self.world.add_emitter(emitter::describe(node, graph, id, &id_of)?);
                self.handles
                    .insert(node.path.clone(), Handle::Emitter(added.map_err(|error| node.refusal(&error))?));
                sources.push(emitter::source(node, graph)?);
            }
        }
        if plan.fills.is_empty() && sources.is_empty() {
            self.warnings
                .note(format!("{}: it has no `fill` and no emitter, so it has no particles", plan.node.path));
        }
        let (name, density, color) = (name_of(plan.node), plan.density, plan.color);
        self.looks.push(Look::Fluid(id, Liquid { name, density, sources, color, ..Liquid::default() }));
        Ok(id)
    }

    fn fill(&mut self, plan: &FluidPlan<'_>, id: FluidId) -> Result<()> {
        for (node, fill) in &plan.fills {
            let at_fault = |error: ripplet::Error| match error.field() {
                Some("spacing") => plan.node.refusal(&error),
                _ => node.refusal(&error),
            };
            if self.world.fill(id, fill).map_err(at_fault)? == 0 {
                let why = "it is thinner than `spacing`, or lies inside solids or other fills";
                self.warnings.note(format!("{}: the fill placed no particles: {why}", node.path));
            }
        }
        Ok(())
    }
}
