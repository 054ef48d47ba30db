//! What a bake hands its frames to.

use crate::Frame;
use std::io;

/// Takes a bake's frames as they come, to make a film or an export of them.
pub trait FrameSink {
    /// The name of the file or folder that it writes in the bake's folder.
    fn name(&self) -> String;

    /// Its settings in words, or nothing. A bake resumes only with the same ones.
    fn settings(&self) -> String {
        String::new()
    }

    /// The files that this many frames give: each a path from the bake's folder, with slashes, and a count. A `#` before
    /// the extension stands for a frame's number, in five digits or more. A later bake removes these and no others.
    fn files(&self, _frames: u64) -> Vec<(String, u64)> {
        vec![(self.name(), 1)]
    }

    /// The frames that it wants in a second of the scene.
    fn frame_rate(&self) -> f64;

    /// Whether it wants frames at exactly that rate, between steps if need be. Otherwise it gets those of whole steps, no more
    /// often than that, with the first and the last.
    fn is_exact(&self) -> bool {
        false
    }

    /// Whether it wants [detailed frames](crate::Simulation::detailed_frame). Those between steps always are.
    fn is_detailed(&self) -> bool {
        self.is_exact()
    }

    /// Takes the next frame. They are numbered from zero.
    fn accept(&mut self, number: u64, frame: &Frame) -> io::Result<()>;

    /// What it must remember to go on from here in another process. All that it has written must be on disk by then.
    fn checkpoint(&mut self) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }

    /// Goes back to a [checkpoint](Self::checkpoint) of the bake whose `first` frame this is.
    fn resume(&mut self, _checkpoint: &[u8], _first: &Frame) -> io::Result<()> {
        Ok(())
    }

    /// Completes its files, with this many frames. It is called once, also when the bake is stopped early.
    fn finish(&mut self, frames: u64) -> io::Result<()>;
}
