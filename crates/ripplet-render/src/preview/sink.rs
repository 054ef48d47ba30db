//! `preview.gif`, written a frame at a time.

use super::{HEIGHT, Sketcher, WIDTH};
use crate::framing::Framing;
use crate::palette::{Palette, TRANSPARENT};
use ripplet_scene::{Camera, Frame, FrameSink, Mark, Spool};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::io::{self, Write};
use std::path::PathBuf;

const FRAMES_A_SECOND: f64 = 30.0;
/// Delays are in hundredths of a second. Browsers replace a shorter one than this with a long one.
const SHORTEST_DELAY: f64 = 2.0;
const PAUSE_AT_THE_END: u16 = 50;

/// Makes a looping GIF of a bake.
pub struct GifPreview {
    path: PathBuf,
    camera: Camera,
    threads: usize,
    film: Option<Film>,
}

struct Film {
    renderer: Sketcher,
    palette: Palette,
    /// It writes to memory, which is emptied into the spool.
    encoder: gif::Encoder<Vec<u8>>,
    spool: Spool,
    /// The latest picture waits, since the next frame's time sets its delay.
    waiting: Vec<u8>,
    waiting_since: f64,
}

/// What a film cannot work out again from its first frame.
#[derive(Serialize, Deserialize)]
struct Remembered {
    written: Mark,
    framing: Framing,
    shown: ByteBuf,
    waiting: ByteBuf,
    waiting_since: f64,
}

impl GifPreview {
    /// Nothing is written before the first frame, and nothing is at `path` before the last.
    pub fn new(path: PathBuf, camera: Camera, threads: usize) -> Self {
        Self { path, camera, threads, film: None }
    }

    fn start(&self, frame: &Frame, hundredths: f64, spool: Spool) -> io::Result<Film> {
        let mut renderer = Sketcher::new(self.camera, frame, self.threads);
        let swatches = renderer.swatches(frame);
        let picture = renderer.draw(frame);
        let mut palette = Palette::new(picture, WIDTH, &swatches);
        let waiting = palette.changes(picture);
        let mut encoder = gif::Encoder::new(Vec::new(), WIDTH as u16, HEIGHT as u16, &palette.bytes())
            .map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Film { renderer, palette, encoder, spool, waiting, waiting_since: hundredths })
    }
}

impl FrameSink for GifPreview {
    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn frame_rate(&self) -> f64 {
        FRAMES_A_SECOND / self.camera.playback
    }

    fn accept(&mut self, _: u64, frame: &Frame) -> io::Result<()> {
        let hundredths = (frame.time / self.camera.playback * 100.0).round();
        let Some(film) = &mut self.film else {
            let film = self.film.insert(self.start(frame, hundredths, Spool::create(&self.path)?)?);
            return film.spool_encoded();
        };
        film.write_waiting((hundredths - film.waiting_since).max(SHORTEST_DELAY) as u16)?;
        (film.waiting, film.waiting_since) = (film.palette.changes(film.renderer.draw(frame)), hundredths);
        Ok(())
    }

    fn checkpoint(&mut self) -> io::Result<Vec<u8>> {
        let Some(film) = &mut self.film else { return Ok(Vec::new()) };
        let remembered = Remembered {
            written: film.spool.mark()?,
            framing: film.renderer.framing,
            shown: film.palette.shown().into(),
            waiting: film.waiting.clone().into(),
            waiting_since: film.waiting_since,
        };
        rmp_serde::to_vec(&remembered).map_err(io::Error::other)
    }

    fn resume(&mut self, checkpoint: &[u8], first: &Frame) -> io::Result<()> {
        if checkpoint.is_empty() {
            return Ok(());
        }
        let Remembered { written, framing, shown, waiting, waiting_since } =
            rmp_serde::from_slice(checkpoint).map_err(io::Error::other)?;
        let film = self.film.insert(self.start(first, waiting_since, Spool::reopen(&self.path, written)?)?);
        // The spool has the header already.
        film.encoder.get_mut().clear();
        film.palette.assume_shown(&shown);
        (film.renderer.framing, film.waiting) = (framing, waiting.into_vec());
        Ok(())
    }

    fn finish(&mut self, _: u64) -> io::Result<()> {
        let Some(mut film) = self.film.take() else { return Ok(()) };
        film.write_waiting(PAUSE_AT_THE_END)?;
        film.spool.write_all(&film.encoder.into_inner().map_err(io::Error::other)?)?;
        film.spool.publish()
    }
}

impl Film {
    fn write_waiting(&mut self, delay: u16) -> io::Result<()> {
        let frame = gif::Frame {
            delay,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(TRANSPARENT),
            width: WIDTH as u16,
            height: HEIGHT as u16,
            buffer: self.waiting.as_slice().into(),
            ..Default::default()
        };
        self.encoder.write_frame(&frame).map_err(io::Error::other)?;
        self.spool_encoded()
    }

    fn spool_encoded(&mut self) -> io::Result<()> {
        self.spool.write_all(&std::mem::take(self.encoder.get_mut()))
    }
}
