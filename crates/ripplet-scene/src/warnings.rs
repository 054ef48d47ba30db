//! What went wrong without stopping the run. A repeated event is counted, so the list stays short.

use crate::Handle;
use ripplet::Event;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::mem::discriminant;

#[derive(Default)]
pub(crate) struct Warnings {
    notes: Vec<String>,
    pub events: Vec<Repeated>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Repeated {
    first: Event,
    subject: String,
    first_time: f64,
    count: u64,
}

impl Warnings {
    pub fn note(&mut self, text: String) {
        self.notes.push(text);
    }

    pub fn record(&mut self, event: &Event, time: f64, handles: &BTreeMap<String, Handle>) {
        if let Event::TriggerEntered { .. }
        | Event::TriggerLeft { .. }
        | Event::ClothTore { .. }
        | Event::CharacterHit { .. }
        | Event::BondBroke { .. }
        | Event::FragmentMade { .. }
        | Event::FragmentRemoved { .. } = event
        {
            return;
        }
        let concerned = handles.iter().filter(|(_, handle)| match (event, handle) {
            (Event::BodyFrozen(body), Handle::Bodies(ids)) => ids.contains(body),
            (Event::DeformableFrozen(id), _) => handle.deformables().contains(id),
            (Event::EmitterBlocked(emitter), Handle::Emitter(id)) => emitter == id,
            (Event::JointBroke(joint), Handle::Joint(id)) => joint == id,
            (
                Event::ParticlesFrozen { .. }
                | Event::LiquidCompressed { .. }
                | Event::ViscosityUnresolved { .. }
                | Event::SubstepLimit,
                Handle::Fluid(_),
            ) => true,
            _ => false,
        });
        let paths: Vec<&str> = concerned.map(|(path, _)| path.as_str()).collect();
        let (kind, subject) =
            (discriminant(event), if paths.is_empty() { "scene".into() } else { paths.join(", ") });
        match self
            .events
            .iter_mut()
            .find(|known| discriminant(&known.first) == kind && known.subject == subject)
        {
            Some(known) => known.count += 1,
            None => {
                self.events.push(Repeated { first: *event, subject, first_time: time, count: 1 });
            }
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let events =
            self.events.iter().map(|Repeated { subject, first, first_time, count, .. }| match count {
                1 => format!("{subject}: {first} (at {first_time:.3} s)"),
                _ => format!("{subject}: {first} (at {first_time:.3} s; {count} times in all)"),
            });
        self.notes.iter().cloned().chain(events).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ripplet::{Body, Fluid, Rope, Shape, World};

    #[test]
    fn events_name_their_node_and_are_counted() {
        let mut world = World::new();
        let [a, b] = [(); 2].map(|()| world.add_body(Body::dynamic(Shape::sphere(1.0).unwrap())).unwrap());
        let water = world.add_fluid(Fluid::new(0.1)).unwrap();
        let mut handles: BTreeMap<_, _> =
            [("body.a", a), ("body.b", b)].map(|(path, id)| (path.into(), Handle::Bodies(vec![id]))).into();
        handles.insert("fluid.water".into(), Handle::Fluid(water));
        let [rope, other] =
            [0.0, 1.0].map(|y| world.add_rope(Rope::between([0.0, y, 0.0], [1.0, y, 0.0], 2)).unwrap());
        handles
            .extend([("rope.line".into(), Handle::Rope(rope)), ("rope.other".into(), Handle::Rope(other))]);
        let mut warnings = Warnings::default();
        warnings.record(&Event::DeformableFrozen(rope), 0.25, &handles);
        warnings.record(&Event::BodyFrozen(b), 0.5, &handles);
        (1..=1000).for_each(|step| warnings.record(&Event::SubstepLimit, step.into(), &handles));
        let [line, frozen, limit] = &warnings.lines()[..] else { panic!("{:?}", warnings.lines()) };
        assert!(line.starts_with("rope.line: ") && line.contains("frozen"), "{line}");
        assert!(frozen.starts_with("body.b: ") && frozen.ends_with("(at 0.500 s)"), "{frozen}");
        assert!(
            limit.starts_with("fluid.water: ") && limit.ends_with("(at 1.000 s; 1000 times in all)"),
            "{limit}"
        );
    }
}
