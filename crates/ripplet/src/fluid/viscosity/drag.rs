//! No slip: a particle in the layer at a wall, d spacings from it, feels the stress μ·(v_wall − v)/d on its square. A wall that
//! it slips along gives only the normal part, as its mirror image would. Without that a thick liquid would bounce on it.
//!
//! A moving wall is among the solve's unknowns, but single precision cannot solve one that is very light for its drags. So a
//! hold also yields by s·ΔP as its impulse P grows, where s is a small share of the inverse mass of its part of the wall.
//! Solving for P leaves a bounded drag towards v_wall + s·P, which is the true one once P has settled.

use super::THICKEST;
use super::nodes::Node;
use crate::Vec3;
use crate::fluid::block::Block;
use crate::fluid::holds::Hold;
use crate::fluid::particles::Shear;
use crate::fluid::touches::{REACH, Touch};
use crate::fluid::walls::Walls;
use crate::solver::{Shares, Solids};
use crate::vec3;
use ripplet_compute::{LANES, Real, Record, Sym3};

ripplet_compute::shader!("drag.wgsl", constants [NEAREST, LAYER, REACH, THICKEST]);

/// Nearer than this many spacings, the drag grows no more.
const NEAREST: f32 = 0.3;
/// Beyond this many, a particle begins to leave the layer that lies on the wall.
const LAYER: f32 = 0.75;

impl Touch {
    fn layer_share(&self) -> f32 {
        ((REACH - self.distance) / (REACH - LAYER)).clamp(0.0, 1.0)
    }

    /// The projection on the directions in which the wall drags.
    fn held_axes(&self, walls: &Walls) -> Sym3 {
        if walls.list[self.wall].slips {
            Sym3::outer(self.normal)
        } else {
            Sym3::from_diagonal(Vec3::splat(1.0))
        }
    }
}

impl Block {
    /// The impulse of a touch for each m/s that its particle lags behind the velocity that is returned with it.
    fn drag(&self, touch: &Touch, hold: &Hold, solids: &Solids) -> (f32, Vec3) {
        let stickiness = self.viscous[touch.particle / LANES].stickiness[touch.particle % LANES];
        let (drag, (velocity, give)) =
            (stickiness * touch.layer_share() / touch.distance.at_least(NEAREST), hold.motion(solids));
        (drag / (1.0 + drag * give / THICKEST), velocity + hold.impulse * (give / THICKEST))
    }

    /// Leaves in the shares what [`Nodes::weigh`](super::nodes::Nodes::weigh) needs.
    pub(super) fn weigh_holds(&self, solids: &Solids, shares: &mut Shares) {
        shares.forget_impulses();
        for (touch, hold) in self.touches.iter().zip(&self.holds).filter(|(_, hold)| hold.moves()) {
            let (drag, give) = (self.drag(touch, hold, solids).0, hold.motion(solids).1);
            hold.push_wall(vec3(1.0, give, drag * give), shares);
        }
    }

    /// Shares out each particle's last drag among the moving walls that it touches now, as an impulse over `h`. A cloth
    /// adrift gets none: it has no tension to build up, and as it crumples the drag would throw another fold each time.
    pub(super) fn carry_drag(
        &mut self,
        walls: &Walls,
        shears: &[Shear],
        h: f32,
        gained: &mut [Record],
        shares: &mut Shares,
    ) {
        let mut holds = &mut self.holds[..];
        for touches in self.touches.chunk_by(|a, b| a.particle == b.particle) {
            let (particle, own) =
                (touches[0].particle, holds.split_off_mut(..touches.len()).unwrap_or_default());
            let carries = |touch: &Touch| walls.list[touch.wall].moves && !walls.list[touch.wall].is_adrift();
            let count = touches.iter().filter(|touch| carries(touch)).count() as f32;
            let inverse_mass = self.packs[particle / LANES].inverse_mass[particle % LANES];
            for (touch, hold) in touches.iter().zip(own).filter(|(touch, _)| carries(touch)) {
                hold.impulse = touch.held_axes(walls)
                    * shears[particle].from_moving_walls
                    * (h * (inverse_mass * count).inverse_or_zero());
                hold.push_wall(-hold.impulse, shares);
                gained[particle].add(hold.impulse * inverse_mass);
            }
        }
    }

    /// Leaves the walls' drags in the rows, the impulses that they would give in the residuals, and in the shares what the
    /// walls have yet to take of those.
    pub(super) fn measure_drag(
        &mut self,
        walls: &Walls,
        solids: &Solids,
        velocities: &[Record],
        shares: &mut Shares,
    ) {
        self.viscous.iter_mut().for_each(|row| (row.drag, row.residual) = Default::default());
        shares.forget_impulses();
        for (touch, hold) in self.touches.iter().zip(&self.holds) {
            let (drag, goal) = self.drag(touch, hold, solids);
            let drag = touch.held_axes(walls).scaled(drag);
            let impulse = drag * (goal - velocities[touch.particle].xyz());
            let (row, lane) = (&mut self.viscous[touch.particle / LANES], touch.particle % LANES);
            row.drag.diagonal.set_lane(lane, row.drag.diagonal.lane(lane) + drag.diagonal);
            row.drag.off_diagonal.set_lane(lane, row.drag.off_diagonal.lane(lane) + drag.off_diagonal);
            row.residual.set_lane(lane, row.residual.lane(lane) + impulse);
            hold.push_wall(hold.impulse - impulse, shares);
        }
    }

    /// Adds the moving walls' part to the rows' images and to the block's sum, and leaves their own images in the shares.
    pub(super) fn multiply_drag(
        &mut self,
        walls: &Walls,
        (solids, nodes): (&Solids, &[Node]),
        directions: &[Record],
        shares: &mut Shares,
    ) {
        shares.forget_impulses();
        for (touch, hold) in self.touches.iter().zip(&self.holds).filter(|(_, hold)| hold.moves()) {
            let drag = touch.held_axes(walls).scaled(self.drag(touch, hold, solids).0);
            let (own, wall) =
                (directions[touch.particle].xyz(), hold.sample(solids, |node| nodes[node].direction));
            let (image, lane) = (&mut self.viscous[touch.particle / LANES].image, touch.particle % LANES);
            image.set_lane(lane, image.lane(lane) - drag * wall);
            self.sum -= own.dot(drag * wall);
            hold.push_wall(drag * (wall - own), shares);
        }
    }

    /// Gives the walls the reactions at the solved velocities.
    pub(super) fn settle_drag(
        &mut self,
        walls: &Walls,
        (solids, nodes): (&Solids, &[Node]),
        velocities: &[Record],
        shares: &mut Shares,
    ) {
        shares.forget_impulses();
        for (index, touch) in self.touches.iter().enumerate() {
            let ((drag, goal), hold) = (self.drag(touch, &self.holds[index], solids), &mut self.holds[index]);
            let lag =
                goal + hold.sample(solids, |node| nodes[node].gained) - velocities[touch.particle].xyz();
            let impulse = touch.held_axes(walls) * lag * drag;
            hold.push_wall(hold.impulse - impulse, shares);
            hold.impulse = impulse;
        }
    }
}
