//! Emitters on a GPU. The host keeps their jets and numbers the particles; the device answers for the walls and the liquid.

use super::{Source, Trial};
use crate::fluid::particles::Particles;
use crate::world::State;
use crate::{Pose, Vec3};
use ripplet_compute::gpu::{Gpu, GpuError};

ripplet_compute::layout!(impl Trial { point: Vec3, ends: [Vec3; 2] });
ripplet_compute::layout! {
    /// A layer that is driven, by the low halves of its ids.
    struct Jet { origin: Vec3, first_id: u32, velocity: Vec3, ids: u32, spin: Vec3 }

    struct Finding { is_buried: bool, distance: f32 }
}

ripplet_compute::shader!("emitter.wgsl", layouts [Trial, Jet, Finding]);

/// What the emitters do in one substep.
#[derive(Default)]
pub(in crate::fluid) struct Emission {
    /// The new particles. Their ids go on from the world's.
    pub particles: Particles,
    /// The length of the buffer `jets`.
    pub jets: usize,
    /// For each emitter that takes liquid back: its slot and its fluid, and the centre and the half size of its throat.
    pub throats: Vec<(usize, u32, Pose, Vec3)>,
}

impl Source {
    pub fn has_taken_back(&mut self, count: u32) {
        self.given = self.given.saturating_sub(count.into());
    }
}

/// As [`emit`](super::emit), for a device that holds `count` particles.
pub(in crate::fluid) fn emit(
    gpu: &mut Gpu,
    state: &mut State,
    count: usize,
    elapsed: f32,
) -> Result<Emission, GpuError> {
    let (liquid, time) = (&mut state.liquid, state.time + f64::from(elapsed));
    let (mut emission, mut jets, spacing) = (Emission::default(), Vec::new(), liquid.spacing);
    emission.particles.next_id = liquid.particles.next_id;
    for (slot, source) in liquid
        .sources
        .slots_mut()
        .iter_mut()
        .enumerate()
        .filter_map(|(slot, source)| Some((slot, source.as_mut()?)))
    {
        let Some((frame, pose, outward)) = source.aim(&state.bodies, time, elapsed) else { continue };
        let (jet, material) =
            (|point: Vec3| outward + frame.velocity_at(point), source.emitter.fluid.0.index);
        let (in_front, half) = (|ahead: f32| pose * Pose::at(-Vec3::Y * ahead), source.throat(spacing));
        if liquid.pace.is_overfull {
            source.shut();
            emission.throats.extend((source.given > 0).then_some((slot, material, in_front(spacing), half)));
        } else if source.wait <= 0.0 {
            let (trials, throat): (Vec<_>, _) =
                (source.trials(pose, spacing).collect(), in_front(source.ahead(spacing)));
            gpu.write("trials", trials.iter().copied());
            gpu.reserve("findings", trials.len());
            gpu.clear("in_throat", 1);
            gpu.run("try_sites", trials.len(), ());
            gpu.run("count_in_throat", count, (throat.position, throat.rotation, half));
            let [findings, in_throat] = gpu.fetch([("findings", trials.len()), ("in_throat", 1)])?;
            let findings =
                trials.iter().zip(findings.items()).map(|(trial, Finding { is_buried, distance })| {
                    (trial.point, is_buried, (distance > 0.0).then_some(distance))
                });
            let in_throat = in_throat.first::<u32>() as usize;
            source.add_layer(
                (material as u16, spacing),
                [in_throat, count],
                findings,
                jet,
                &mut emission.particles,
            );
        }
        jets.extend(source.layers.iter().filter(|layer| layer.run > 0.0).map(|layer| Jet {
            origin: pose.position,
            first_id: layer.ids.start as u32,
            velocity: jet(pose.position),
            ids: (layer.ids.end - layer.ids.start) as u32,
            spin: frame.spin,
        }));
    }
    (liquid.particles.next_id, emission.jets) = (emission.particles.next_id, jets.len());
    gpu.write("jets", jets);
    Ok(emission)
}
