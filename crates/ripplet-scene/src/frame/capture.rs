//! Copies a simulation's state into a frame.

use super::{BodyGroup, Color, FormLook, Frame, Liquid, Movement, Strand, Surface, skin};
use crate::Simulation;
use ripplet::geometry::ShapeKind;
use ripplet::{Aabb, BodyId, DebugLayer, DeformableId, Error, FluidId, JointId, Particle, Vec3, VehicleId};

/// One thing that frames show, with what never changes about it.
pub(crate) enum Look {
    Stage(Aabb),
    Bodies(Vec<BodyId>, BodyGroup),
    Wheels(VehicleId, BodyGroup),
    Form(FormLook),
    Tether(JointId),
    Cloth(DeformableId, String, Option<Color>),
    Rope(DeformableId, String, Option<Color>),
    SoftBody(DeformableId, String, Option<Color>),
    Fluid(FluidId, Liquid),
    Lines(DebugLayer),
}

impl Simulation {
    /// A copy of what there is to see now.
    pub fn frame(&self) -> Result<Frame, Error> {
        self.capture(false)
    }

    /// A [frame](Self::frame) with every velocity, and the particles' ids and pressures.
    pub fn detailed_frame(&self) -> Result<Frame, Error> {
        self.capture(true)
    }

    /// Makes frames hold these layers of lines, and no others.
    pub fn show_layers(&mut self, layers: &[DebugLayer]) {
        self.looks.retain(|look| !matches!(look, Look::Lines(_)));
        self.looks.extend(layers.iter().map(|&layer| Look::Lines(layer)));
    }

    /// The box round everything finite, and the mouths of emitters.
    pub(crate) fn bounds(&self) -> Option<Aabb> {
        let world = &self.world;
        let bodies =
            world.bodies().filter(|(_, body)| !matches!(body.shape().kind(), ShapeKind::Plane { .. }));
        let solids = bodies.map(|(_, body)| body.shape().aabb(&body.pose()));
        let solids = solids.chain(world.deformables().map(|(_, deformable)| deformable.bounds()));
        let solids = solids.chain(
            self.players.iter().map(|player| Aabb::from_points(player.figure(false).surface().positions)),
        );
        let mouths = self.looks.iter().flat_map(|look| match look {
            Look::Fluid(_, liquid) => &liquid.sources[..],
            _ => &[],
        });
        let liquid = world.particle_positions().iter().copied().chain(mouths.map(|&(mouth, _)| mouth));
        Some(solids.fold(Aabb::from_points(liquid), Aabb::union)).filter(|&bounds| bounds != Aabb::EMPTY)
    }

    fn capture(&self, detailed: bool) -> Result<Frame, Error> {
        let mut frame = Frame { time: self.time(), gravity: self.world.gravity(), ..Frame::default() };
        frame.figures.extend(self.players.iter().map(|player| player.figure(detailed)));
        let middles = self.world.characters().map(|(_, own)| own.position() + Vec3::Y * (0.5 * own.height()));
        let cars = self
            .world
            .vehicles()
            .filter_map(|(_, car)| Some(self.world.body(car.body()).ok()?.center_of_mass()));
        frame.travellers.extend(middles.chain(cars));
        let surface = |id, name: &String, color| {
            let deformable = self.world.deformable(id)?;
            let (positions, triangles) = deformable.skin();
            let velocities = if detailed { skin::velocities(deformable, &positions) } else { Vec::new() };
            Ok::<_, Error>(Surface { name: name.clone(), positions, velocities, triangles, color })
        };
        for look in &self.looks {
            match *look {
                Look::Stage(bounds) => frame.stage = Some(bounds),
                Look::Bodies(ref ids, ref group) => frame.bodies.push(self.bodies(ids, group, detailed)?),
                Look::Wheels(id, ref group) => frame.bodies.push(self.wheels(id, group, detailed)?),
                Look::Form(ref look) => frame.forms.push(look.capture(&self.world, detailed)?),
                Look::Tether(id) => {
                    let joint = self.world.joint(id)?;
                    frame.tethers.push((!joint.is_broken()).then(|| joint.frames().map(|end| end.position)));
                }
                Look::Cloth(id, ref name, color) => frame.cloths.push(surface(id, name, color)?),
                Look::SoftBody(id, ref name, color) => frame.soft_bodies.push(surface(id, name, color)?),
                Look::Rope(id, ref name, color) => {
                    let rope = self.world.deformable(id)?;
                    frame.ropes.push(Strand {
                        name: name.clone(),
                        points: rope.positions().to_vec(),
                        velocities: if detailed { rope.velocities().to_vec() } else { Vec::new() },
                        rotations: if detailed { rope.frames().to_vec() } else { Vec::new() },
                        radius: rope.radius(),
                        color,
                    });
                }
                Look::Fluid(id, ref liquid) => frame.liquids.push(self.liquid(id, liquid, detailed)?),
                Look::Lines(layer) => {
                    let mut lines = Vec::new();
                    self.world.debug_lines(layer, |from, to| lines.push([from, to]));
                    frame.lines.push((layer, lines));
                }
            }
        }
        Ok(frame)
    }

    fn bodies(&self, ids: &[BodyId], look: &BodyGroup, detailed: bool) -> Result<BodyGroup, Error> {
        let mut group = look.clone();
        for &id in ids {
            let body = self.world.body(id)?;
            group.poses.push(body.pose());
            group.movements.extend(detailed.then(|| Movement {
                center: body.center_of_mass(),
                velocity: body.velocity(),
                angular_velocity: body.angular_velocity(),
            }));
        }
        Ok(group)
    }

    fn wheels(&self, id: VehicleId, look: &BodyGroup, detailed: bool) -> Result<BodyGroup, Error> {
        let (vehicle, mut group) = (self.world.vehicle(id)?, look.clone());
        let chassis = self.world.body(vehicle.body())?;
        for wheel in vehicle.wheels() {
            group.poses.push(wheel.pose);
            group.movements.extend(detailed.then(|| Movement {
                center: wheel.pose.position,
                velocity: chassis.velocity_at(wheel.pose.position),
                angular_velocity: chassis.angular_velocity()
                    - wheel.pose.rotation.rotate(Vec3::Z) * wheel.spin,
            }));
        }
        Ok(group)
    }

    fn liquid(&self, id: FluidId, look: &Liquid, detailed: bool) -> Result<Liquid, Error> {
        let fluid = self.world.fluid(id)?;
        let mut liquid = Liquid { spacing: fluid.spacing(), ..look.clone() };
        let mut particles: Vec<Particle> = fluid.particles().collect();
        if detailed {
            particles.sort_unstable_by_key(|particle| particle.id);
            liquid.ids = particles.iter().map(|particle| particle.id).collect();
            liquid.pressures = particles.iter().map(|particle| particle.pressure).collect();
        }
        (liquid.positions, liquid.velocities) =
            particles.iter().map(|particle| (particle.position, particle.velocity)).unzip();
        Ok(liquid)
    }
}
