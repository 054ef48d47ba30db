//! Lists of indirect draws. Copies of one mesh share a command, and commands with one set of textures share a call.

use crate::gpu::{Command, Resources, Run};
use std::ops::Range;

#[derive(Default)]
pub(crate) struct DrawLists {
    commands: Vec<Command>,
    /// What each instance of a command stands for.
    drawn: Vec<u32>,
}

impl DrawLists {
    /// Each item is a set of textures, a mesh's indices, and what its shader finds in `drawn`. They keep their order.
    pub fn list(&mut self, items: impl IntoIterator<Item = (usize, Range<u32>, u32)>) -> Vec<Run> {
        let mut runs = Vec::<Run>::new();
        for (maps, mesh, item) in items.into_iter().filter(|item| !item.1.is_empty()) {
            let (end, is_same_run) =
                (self.commands.len() as u32, runs.last().is_some_and(|run| run.maps == maps));
            runs.extend((!is_same_run).then_some(Run { maps, commands: end..end }));
            match self.commands.last_mut().filter(|last| is_same_run && last.first_index == mesh.start) {
                Some(last) => last.instances += 1,
                None => {
                    let (indices, first_instance) = (mesh.len() as u32, self.drawn.len() as u32);
                    self.commands.push(Command {
                        indices,
                        instances: 1,
                        first_index: mesh.start,
                        base_vertex: 0,
                        first_instance,
                    });
                    runs.last_mut().into_iter().for_each(|run| run.commands.end += 1);
                }
            }
            self.drawn.push(item);
        }
        runs
    }

    /// Of some runs.
    pub fn triangles(&self, runs: &[Run]) -> u64 {
        let commands =
            runs.iter().flat_map(|run| run.commands.clone()).map(|command| self.commands[command as usize]);
        commands.map(|command| u64::from(command.indices / 3) * u64::from(command.instances)).sum()
    }

    pub fn send(&self, resources: &mut Resources) {
        resources.write("commands", &self.commands);
        resources.write("drawn", &self.drawn);
    }
}
