//! `preview.gif`, written a frame at a time.

use crate::palette::{Palette, TRANSPARENT};
use crate::{HEIGHT, Renderer, WIDTH};
use ripplet_scene::{Camera, Frame, FrameSink, PendingFile};
use std::io;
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
    renderer: Renderer,
    palette: Palette,
    encoder: gif::Encoder<PendingFile>,
    /// The latest picture waits, since the next frame's time sets its delay.
    waiting: Vec<u8>,
    waiting_since: f64,
}

impl GifPreview {
    /// Nothing is written before the first frame, and nothing is at `path` before the last.
    pub fn new(path: PathBuf, camera: Camera, threads: usize) -> Self {
        Self { path, camera, threads, film: None }
    }

    fn start(&self, frame: &Frame, hundredths: f64) -> io::Result<Film> {
        let mut renderer = Renderer::new(self.camera, frame, self.threads);
        let swatches = renderer.swatches(frame);
        let picture = renderer.draw(frame);
        let mut palette = Palette::new(picture, &swatches);
        let waiting = palette.changes(picture);
        let file = PendingFile::create(&self.path)?;
        let mut encoder =
            gif::Encoder::new(file, WIDTH as u16, HEIGHT as u16, &palette.bytes()).map_err(io_error)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io_error)?;
        Ok(Film { renderer, palette, encoder, waiting, waiting_since: hundredths })
    }
}

impl FrameSink for GifPreview {
    fn frame_rate(&self) -> f64 {
        FRAMES_A_SECOND / self.camera.playback
    }

    fn accept(&mut self, _: u64, frame: &Frame) -> io::Result<()> {
        let hundredths = (frame.time / self.camera.playback * 100.0).round();
        let Some(film) = &mut self.film else {
            self.film = Some(self.start(frame, hundredths)?);
            return Ok(());
        };
        film.write_waiting((hundredths - film.waiting_since).max(SHORTEST_DELAY) as u16)?;
        (film.waiting, film.waiting_since) = (film.palette.changes(film.renderer.draw(frame)), hundredths);
        Ok(())
    }

    fn finish(&mut self, _: u64) -> io::Result<()> {
        let Some(mut film) = self.film.take() else { return Ok(()) };
        film.write_waiting(PAUSE_AT_THE_END)?;
        film.encoder.into_inner().map_err(io_error)?.commit()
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
        self.encoder.write_frame(&frame).map_err(io_error)
    }
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
