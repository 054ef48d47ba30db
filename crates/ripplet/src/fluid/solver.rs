//! The liquid's stages in the substep loop.

use super::block::{BLOCK, Block, Pack};
use super::grid::Grid;
use super::guard::{Guard, LONGEST_CLOTH_MOVE};
use super::immersed::Immersion;
use super::kernel::LATTICE;
use super::neighbours::Neighbourhood;
use super::pace::{self, CARRY, MOST_ITERATIONS, MOST_SUBSTEPS, Recovery, TOLERANCE};
use super::pressure::{self, Iteration};
use super::state::Particles;
use super::survey::Horizon;
use super::touches::WallSearch;
use super::walls::Walls;
use super::{Liquid, LiquidStats, Survey};
use crate::error::{FASTEST, FURTHEST, is_within};
use crate::soft::{Kind, Member, SoftSolver};
use crate::solver::{Group, Reactions, Shares, Solids};
use crate::world::State;
use crate::{Event, Vec3};
use ripplet_compute::{LANES, Real, Record, Team, dispatch};
use ripplet_geometry::Bvh;

const MOST_DIVERGENCE_ITERATIONS: u32 = 4;
/// A few drops that strike a wall are not worth the effort that a pool on it is.
const FEWEST_PRESSED: f32 = 32.0;

/// What a step has to report.
#[derive(Default)]
struct Tally {
    stats: LiquidStats,
    frozen: usize,
    unresolved: f32,
    capped: bool,
}

#[derive(Default)]
pub(crate) struct LiquidSolver {
    walls: Walls,
    ropes: Vec<Member>,
    near_rope: Vec<(usize, f32)>,
    horizon: Horizon,
    survey: Survey,
    grid: Grid,
    /// The particles before they were sorted.
    unsorted: Particles,
    blocks: Vec<Block>,
    reactions: Reactions,
    /// Records of every particle, padded to whole packs. See [`Neighbourhood`] and [`pressure`].
    positions: Vec<Record>,
    velocities: Vec<Record>,
    /// Until the pressure solve begins, this holds the screens.
    changes: Vec<Record>,
    iteration: Iteration,
    recovery: Recovery,
    coupled: bool,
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
        self.tally = Tally::default();

        let count = state.liquid.particles.len();
        self.blocks.resize_with(count.div_ceil(BLOCK), Block::default);
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.packs.resize((count - index * BLOCK).min(BLOCK).div_ceil(LANES), Pack::default());
        }
        self.reactions.use_blocks(self.blocks.len());
        for records in [&mut self.positions, &mut self.velocities, &mut self.changes] {
            records.resize(count.next_multiple_of(LANES), Record::default());
        }
    }

    pub fn longest_substep(&mut self, team: Team, state: &mut State, solids: &Solids) -> f32 {
        if self.tally.stats.substeps > 0 {
            self.walls.follow(state, solids, Bvh::refit);
        }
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

        let viscous_scale = 3.0 * h * grid.spacing / LATTICE.second_moment;
        let around = Neighbourhood {
            grid,
            positions: &self.positions,
            velocities: &self.velocities,
            screens: &self.changes,
            viscous_scale,
        };
        team.for_each(blocks.iter_mut().enumerate(), |(index, block)| {
            dispatch!(team.simd, simd => around.build(simd, index, block));
            if block.coupled {
                block.split_masses(reactions, solids);
            }
        });
        self.tally.stats.substeps += 1;
        let compression = self.mean_of_sums();
        self.tally.stats.compression += h * compression;
        self.recovery = Recovery::new(&mut state.liquid, &self.survey, compression, h);
    }

    /// Puts the particles in the grid's order, and makes their records.
    fn sort(&mut self, team: Team, liquid: &mut Liquid) {
        self.grid.sort(team, liquid, &self.survey);
        std::mem::swap(&mut liquid.particles, &mut self.unsorted);
        let (old, new, materials) = (&self.unsorted, &mut liquid.particles, &liquid.materials);
        new.resize(old.len());
        let mut coordinates = std::mem::take(&mut self.grid.coordinates);
        let (grid, h) = (&self.grid, self.h);
        const RUN: usize = 4 * BLOCK;
        let state = (new.positions.chunks_mut(RUN).zip(new.pressures.chunks_mut(RUN)))
            .zip(new.materials.chunks_mut(RUN));
        let records = self.positions.chunks_mut(RUN).zip(self.velocities.chunks_mut(RUN));
        let axes = coordinates
            .x
            .chunks_mut(RUN)
            .zip(coordinates.y.chunks_mut(RUN))
            .zip(coordinates.z.chunks_mut(RUN));
        team.for_each(
            grid.keys.chunks(RUN).zip(state).zip(records.zip(axes)),
            |((keys, state), (records, ((x, y), z)))| {
                let ((positions, pressures), kinds) = state;
                for (to, from) in keys.iter().map(|key| key.index as usize).enumerate() {
                    (positions[to], pressures[to], kinds[to]) =
                        (old.positions[from], old.pressures[from], old.materials[from]);
                    let (position, material) =
                        (grid.to_solver(positions[to]), &materials[usize::from(kinds[to])]);
                    let viscosity =
                        material.viscosity.at_most(pace::stable_viscosity(material.density, grid.spacing, h));
                    records.0[to] = Record::new(position, 1.0 / material.mass);
                    records.1[to] = Record::new(old.velocities[from], viscosity);
                    [x[to], y[to], z[to]] = position.to_array();
                }
                records.0[keys.len()..].fill(Record::default());
                records.1[keys.len()..].fill(Record::default());
            },
        );
        self.grid.coordinates = coordinates;
    }

    /// Stops the liquid from converging where it is already full. Its last change is left for the warm start.
    pub fn remove_divergence(&mut self, team: Team, solids: &mut Solids) {
        self.iteration = Iteration::before_first(self.grid.spacing, self.h, Recovery::default());
        loop {
            let residual = self.update_impulses(team);
            self.push_walls(team, solids, 1.0);
            if residual <= TOLERANCE || self.iteration.number == MOST_DIVERGENCE_ITERATIONS {
                break;
            }
            self.push_particles(team);
        }
    }

    pub fn accelerate_and_warm_start(&mut self, team: Team, state: &State, solids: &mut Solids) {
        let (grid, liquid, gravity) = (&self.grid, &state.liquid, state.gravity);
        let mut immersion = Immersion {
            grid,
            liquid,
            velocities: &mut self.velocities,
            near: &mut self.near_rope,
            gravity,
            h: self.h,
        };
        self.ropes.iter().for_each(|rope| immersion.push_rope(&mut solids.vertices, rope.vertices.clone()));
        let (fall, carry) = (state.gravity * self.h, CARRY * self.impulse_per_pascal());
        let records = self.velocities.chunks_mut(BLOCK).zip(self.changes.chunks_mut(BLOCK));
        let work = self.blocks.iter_mut().zip(state.liquid.particles.pressures.chunks(BLOCK)).zip(records);
        team.for_each(work, |((block, pressures), (velocities, changes))| {
            dispatch!(team.simd, simd => pressure::warm_start(simd, block, fall, carry, pressures, velocities, changes));
        });
        self.couple(team, solids, |block, _, _, shares| block.warm_start_walls(shares));
        self.push_particles(team);
        self.iteration = Iteration::before_first(self.grid.spacing, self.h, self.recovery);
    }

    /// One iteration of the density solve in the bulk. True if it is the last.
    pub fn update_pressure(&mut self, team: Team, state: &mut State) -> bool {
        let residual = self.update_impulses(team);
        if self.iteration.number == MOST_ITERATIONS {
            self.tally.unresolved = residual.at_least(self.tally.unresolved);
        }
        state.liquid.pace.is_enough(self.iteration.number, residual * self.recovery.strictness)
    }

    /// Returns the mean compression that the velocities would have brought.
    fn update_impulses(&mut self, team: Team) -> f32 {
        self.iteration = self.iteration.next();
        self.tally.stats.iterations += 1;
        let (iteration, velocities) = (self.iteration, &self.velocities);
        let work = self.blocks.iter_mut().zip(velocities.chunks(BLOCK)).zip(self.changes.chunks_mut(BLOCK));
        team.for_each(work, |((block, own), changes)| {
            dispatch!(team.simd, simd => pressure::update_impulses(simd, iteration, block, own, velocities, changes));
        });
        let residual = self.mean_of_sums();
        self.iteration.watch(residual);
        residual
    }

    pub fn push_particles(&mut self, team: Team) {
        let changes = &self.changes;
        let work = self.blocks.iter().zip(changes.chunks(BLOCK)).zip(self.velocities.chunks_mut(BLOCK));
        team.for_each(work, |((block, own), velocities)| {
            dispatch!(team.simd, simd => pressure::push_particles(simd, block, own, changes, velocities));
        });
    }

    pub fn push_walls(&mut self, team: Team, solids: &mut Solids, relaxation: f32) {
        let gain = self.iteration.gain;
        self.couple(team, solids, |block, solids, changes, shares| {
            block.solve_coupled(gain, relaxation, solids, changes, shares)
        });
    }

    /// Sets the effort of the next substep's coupled pass by what this one's `passes` left undone.
    pub fn adapt_coupling(&self, state: &mut State, passes: u32) {
        let blocks = self.blocks.iter().filter(|block| block.coupled);
        let (sum, count) =
            blocks.fold((0.0, 0.0), |all, block| (all.0 + block.shortfall, all.1 + block.pressed));
        let compression = sum * self.h / (self.grid.spacing * count.at_least(FEWEST_PRESSED));
        // What the next substep cannot undo would pile up at the wall.
        state.liquid.pace.adapt_coupling(compression * self.recovery.strictness, passes, self.h);
    }

    /// Runs `pass` on the blocks that touch a moving wall, and gives the walls its impulses.
    fn couple(
        &mut self,
        team: Team,
        solids: &mut Solids,
        pass: impl Fn(&mut Block, &Solids, &mut [Record], &mut Shares) + Sync,
    ) {
        if self.coupled {
            let work =
                self.blocks.iter_mut().zip(self.changes.chunks_mut(BLOCK)).zip(&mut self.reactions.blocks);
            team.for_each(work.filter(|((block, _), _)| block.coupled), |((block, changes), shares)| {
                pass(block, solids, changes, shares)
            });
            self.reactions.apply(team, solids);
        }
    }

    pub fn integrate(&mut self, team: Team, state: &mut State, solids: &mut Solids) {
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
        let Tally { stats, frozen, unresolved, capped } = self.tally;

        state.liquid.stats = LiquidStats { compression: stats.compression / dt, ..stats };
        state.events.extend((frozen > 0).then_some(Event::ParticlesFrozen { count: frozen }));
        state
            .events
            .extend((unresolved > TOLERANCE).then_some(Event::LiquidCompressed { compression: unresolved }));
        state.events.extend(capped.then_some(Event::SubstepLimit));
    }

    /// A pressure p does the work p·V·δC on a particle of volume V, and λ is per spacing moved.
    fn impulse_per_pascal(&self) -> f32 {
        self.h * self.grid.spacing * self.grid.spacing
    }

    fn mean_of_sums(&self) -> f32 {
        self.blocks.iter().map(|block| block.sum).sum::<f32>() / self.grid.keys.len() as f32
    }
}
