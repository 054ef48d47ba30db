//! The liquid's stages in the substep loop.

mod iterate;
mod sort;

use super::block::{BLOCK, Block, Pack, Setting, total};
use super::grid::Grid;
use super::guard::{Guard, LONGEST_CLOTH_MOVE};
use super::neighbours::{self, Neighbourhood, Workspace};
use super::pace::{self, MOST_SUBSTEPS, Recovery};
use super::particles::{Particles, Shear};
use super::pressure::Iteration;
use super::run_tree::RunTree;
use super::survey::Horizon;
use super::tally::Tally;
use super::tension::Tension;
use super::touches::WallSearch;
use super::viscosity::Viscosity;
use super::walls::Walls;
use super::{NeighbourSearch, PressureSolver, Survey, drain, emitter, holds, stage};
use crate::Vec3;
use crate::error::{FASTEST, FURTHEST, is_within};
use crate::soft::{Kind, Member, SoftSolver};
use crate::solver::{Group, Reactions, Solids};
use crate::world::State;
use ripplet_compute::{LANES, Real, Record, Team, dispatch};
use ripplet_geometry::Bvh;

#[derive(Default)]
pub(crate) struct LiquidSolver {
    walls: Walls,
    ropes: Vec<Member>,
    near_rope: Vec<(usize, f32)>,
    horizon: Horizon,
    survey: Survey,
    grid: Grid,
    tree: RunTree,
    /// The particles before they were sorted.
    unsorted: Particles,
    blocks: Vec<Block>,
    /// Those that a drain has emptied keep their memory here.
    spare_blocks: Vec<Block>,
    /// For pressure, and for the holds.
    reactions: Reactions,
    grips: Reactions,
    /// Records of every particle, padded to whole packs. See [`Neighbourhood`] and [`pressure`].
    positions: Vec<Record>,
    velocities: Vec<Record>,
    /// Until the pressure solve begins, this holds the screens.
    changes: Vec<Record>,
    /// What the other pressure solvers read of a neighbour.
    published: Vec<Record>,
    viscosity: Viscosity,
    tension: Tension,
    accelerations: Vec<Vec3>,
    solver: PressureSolver,
    iteration: Iteration,
    recovery: Recovery,
    coupled: bool,
    /// Whether the projection has converged, and is yet to be applied.
    is_projected: bool,
    shortest_substep: f32,
    h: f32,
    tally: Tally,
}

impl LiquidSolver {
    pub fn prepare(&mut self, state: &State, group: &Group, soft: &SoftSolver, solids: &mut Solids, dt: f32) {
        self.walls.collect(state, group, soft, solids);
        self.ropes.clear();
        self.ropes.extend(
            soft.members
                .iter()
                .filter(|member| state.deformables[member.index].structure.kind == Kind::Rope)
                .cloned(),
        );
        solids.vertices.longest_move = LONGEST_CLOTH_MOVE * state.liquid.spacing;
        self.shortest_substep = dt / MOST_SUBSTEPS;
        (self.tally, self.solver) = (Tally::default(), state.liquid.solver);
    }

    /// Moves the walls on, and lets liquid in and out. False if there is none in this substep.
    pub fn begin_substep(&mut self, state: &mut State, solids: &Solids, elapsed: f32) -> bool {
        if elapsed > 0.0 {
            self.walls.follow(state, solids, Bvh::refit);
        }
        emitter::emit(state, (&self.walls, solids), elapsed);
        drain::drain(state, elapsed);

        let count = state.liquid.particles.len();
        let is_viscous = state.liquid.materials.iter().any(|material| material.is_viscous);
        state.liquid.particles.shears.resize(if is_viscous { count } else { 0 }, Shear::default());
        self.spare_blocks.extend(self.blocks.drain(count.div_ceil(BLOCK).min(self.blocks.len())..).rev());
        self.blocks.resize_with(count.div_ceil(BLOCK), || self.spare_blocks.pop().unwrap_or_default());
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.packs.resize((count - index * BLOCK).min(BLOCK).div_ceil(LANES), Pack::default());
        }
        self.reactions.use_blocks(self.blocks.len());
        for records in [&mut self.positions, &mut self.velocities, &mut self.changes] {
            records.resize(count.next_multiple_of(LANES), Record::default());
        }
        self.published.resize(
            if self.solver == PressureSolver::Dfsph { 0 } else { self.changes.len() },
            Record::default(),
        );
        count > 0
    }

    pub fn longest_substep(&mut self, team: Team, state: &mut State, solids: &Solids) -> f32 {
        self.horizon = self.walls.horizon(state.gravity, 2.0 * state.liquid.spacing);
        self.survey.take(team, &state.liquid, self.horizon);
        let wall_speed = self.walls.top_speed(state, solids, &self.survey.bounds);
        let safe = pace::safe_substep(&state.liquid, &self.survey, wall_speed, state.gravity.length());
        self.tally.capped |= safe < self.shortest_substep;
        state.liquid.pace.substep_within(safe).at_least(self.shortest_substep)
    }

    pub fn find_neighbours(&mut self, team: Team, state: &mut State, solids: &Solids, h: f32) {
        self.h = h;
        self.sort(team, &mut state.liquid);
        let uses_tree = state.liquid.search == NeighbourSearch::LinearBvh;
        if uses_tree {
            self.tree.rebuild(team, &self.grid);
        }
        let Self { grid, walls, blocks, reactions, .. } = self;
        let positions = &state.liquid.particles.positions;
        let search = WallSearch { dispatcher: team.simd, grid, positions, walls, solids };
        let work = blocks.iter_mut().zip(&mut reactions.blocks).zip(self.changes.chunks_mut(BLOCK));
        team.for_each(work.enumerate(), |(index, ((block, shares), screens))| {
            search.run(index * BLOCK, block, screens);
            block.enlist(&positions[index * BLOCK..], walls, solids, shares);
        });
        reactions.index(team, solids);
        self.coupled = blocks.iter().any(|block| block.coupled);

        let viscous_scale = neighbours::viscous_scale(grid.spacing, h);
        let around = Neighbourhood {
            grid,
            tree: uses_tree.then_some(&self.tree),
            positions: &self.positions,
            velocities: &self.velocities,
            screens: &self.changes,
            viscous_scale,
        };
        team.for_each(blocks.iter_mut().enumerate(), |(index, block)| {
            Workspace::with(
                |workspace| dispatch!(team.simd, simd => around.build(simd, index, block, workspace)),
            );
            if block.coupled {
                block.split_masses(reactions, solids);
            }
        });
        self.tally.stats.substeps += 1;
        state.liquid.pace.substeps = state.liquid.pace.substeps.wrapping_add(1);
        let compression = self.mean_of_sums();
        self.tally.stats.compression += h * compression;
        self.recovery = Recovery::new(
            &mut state.liquid,
            &self.survey,
            (compression, self.grid.keys.len()),
            [h, state.gravity.length()],
        );
    }

    /// Adds the forces that are known before the solve to the particles' kicks.
    pub fn feel_forces(&mut self, team: Team, state: &mut State, solids: &mut Solids, elapsed: f32) {
        let Self { blocks, walls, positions, velocities, grips, h, .. } = self;
        if !state.liquid.stages.is_empty() {
            let now = (state.time + f64::from(elapsed), *h);
            self.tally.has_failed_stage |=
                !stage::run(&mut state.liquid, blocks, velocities, now, &mut self.accelerations);
        }
        let setting = Setting { team, liquid: &state.liquid, walls, positions, h: *h };
        if state.liquid.capillarity() > 0.0 {
            self.tension.pull(setting, blocks, solids, grips);
        }
        if !state.liquid.particles.shears.is_empty() {
            holds::enlist(setting, blocks, solids, grips);
            self.viscosity.begin(setting, blocks, velocities, solids, grips);
            self.tally.capped |= self.viscosity.is_capped;
        }
    }

    pub fn integrate(&mut self, team: Team, state: &mut State, solids: &mut Solids) {
        if !state.liquid.particles.shears.is_empty() {
            self.viscosity.store(team, self.h, &self.blocks, &mut state.liquid.particles.shears);
        }
        let (h, spacing, horizon, to_pascals) =
            (self.h, self.grid.spacing, self.horizon, 1.0 / self.impulse_per_pascal());
        let cloth_move = solids.vertices.furthest_move();
        let guard = Guard { walls: &self.walls, solids, spacing, h, cloth_move };
        let longest = guard.longest_move();
        let Particles { positions, velocities, pressures, at_wall, .. } = &mut state.liquid.particles;
        let state =
            positions.chunks_mut(BLOCK).zip(velocities.chunks_mut(BLOCK)).zip(pressures.chunks_mut(BLOCK));
        let work = self
            .blocks
            .iter_mut()
            .zip(&mut self.reactions.blocks)
            .zip(self.velocities.chunks(BLOCK))
            .zip(state)
            .zip(at_wall.chunks_mut(BLOCK));
        team.for_each(
            work,
            |((((block, shares), solved), ((positions, velocities), pressures)), at_wall)| {
                at_wall.fill(false);
                block.load_still_walls(shares);
                block.sum = 0.0;
                let mut touches = block.touches.chunk_by(|a, b| a.particle == b.particle).peekable();
                for (particle, position) in positions.iter_mut().enumerate() {
                    let (pack, lane, velocity) =
                        (&block.packs[particle / LANES], particle % LANES, solved[particle].xyz());
                    let mut step = velocity * h;
                    if step.length_squared() > longest * longest && !horizon.hides(*position) {
                        step = step.clamp_length(longest);
                    }
                    if let Some(touches) = touches.next_if(|touches| touches[0].particle == particle) {
                        (step, at_wall[particle]) = (guard.limit(*position, step, touches), true);
                    }
                    let pressure = (pack.impulse[lane] + pack.divergence_impulse[lane]) * to_pascals;
                    if is_within(*position + step, FURTHEST)
                        && is_within(velocity, FASTEST)
                        && pressure.is_finite()
                    {
                        (*position, velocities[particle], pressures[particle]) =
                            (*position + step, velocity, pressure);
                    } else {
                        (velocities[particle], pressures[particle]) = (Vec3::ZERO, 0.0);
                        block.sum += 1.0;
                    }
                }
            },
        );
        self.reactions.apply(team, solids);
        self.tally.frozen += self.blocks.iter().map(|block| block.sum as usize).sum::<usize>();
    }

    pub fn report(&self, state: &mut State, dt: f32) {
        self.tally.report(state, dt);
    }

    /// A pressure p does the work p·V·δC on a particle of volume V, and λ is per spacing moved.
    fn impulse_per_pascal(&self) -> f32 {
        self.h * self.grid.spacing * self.grid.spacing
    }

    fn mean_of_sums(&self) -> f32 {
        total(&self.blocks) / self.grid.keys.len() as f32
    }
}
