//! Writes a bake's frames as pictures, a GIF or a video.

mod reel;

use crate::error::{RenderError, Result};
use crate::{Framing, Renderer, Shot};
use reel::Reel;
use ripplet_scene::{Appearance, Camera, Frame, FrameSink, Mark, PendingFile, Spool, numbered};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::{Path, PathBuf};

/// What a film is written as.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum FilmFormat {
    /// `frame_00000.png` and so on.
    #[default]
    Png,
    /// `frame_00000.jpg` and so on.
    Jpeg,
    /// `film.gif`.
    Gif,
    /// `film.mp4`, by the program `ffmpeg`.
    Mp4,
}

impl FilmFormat {
    /// Every one.
    pub const ALL: [Self; 4] = [Self::Png, Self::Jpeg, Self::Gif, Self::Mp4];

    /// The extension of its files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
            Self::Gif => "gif",
            Self::Mp4 => "mp4",
        }
    }

    fn is_one_file(self) -> bool {
        matches!(self, Self::Gif | Self::Mp4)
    }
}

/// How a film is made.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FilmSettings {
    /// What it is written as.
    pub format: FilmFormat,
    /// The width and the height, in pixels.
    pub size: [u32; 2],
    /// Along each side of a pixel.
    pub samples: u32,
    /// In a second of film.
    pub frame_rate: f64,
    /// Whether only the last frame is drawn, as `still.png` or `still.jpg`.
    pub is_still: bool,
    /// Whether the edges of triangles are drawn.
    pub has_wireframe: bool,
}

impl Default for FilmSettings {
    fn default() -> Self {
        Self {
            format: FilmFormat::Png,
            size: [1280, 720],
            samples: 2,
            frame_rate: 30.0,
            is_still: false,
            has_wireframe: false,
        }
    }
}

/// Draws the frames of a bake, into its folder.
pub struct Film {
    renderer: Renderer,
    camera: Camera,
    framing: Framing,
    settings: FilmSettings,
    /// Its camera and its layers of lines, in words.
    choices: String,
    folder: PathBuf,
    reel: Option<Reel>,
    /// For a still.
    latest: Option<(Frame, Shot)>,
}

#[derive(Serialize, Deserialize)]
struct Remembered {
    framing: Framing,
    written: Option<Mark>,
}

impl Film {
    /// Everything that can be refused is refused here, and nothing is written.
    pub fn new(folder: &Path, settings: FilmSettings, appearance: Appearance, first: &Frame) -> Result<Self> {
        let fastest = if settings.format == FilmFormat::Gif { 50.0 } else { 1000.0 };
        if !(0.1..=fastest).contains(&settings.frame_rate) {
            return Err(RenderError::Input(format!(
                "the frames in a second must be from 0.1 to {fastest}, not {}",
                settings.frame_rate
            )));
        }
        if settings.is_still && settings.format.is_one_file() {
            return Err(RenderError::Input(format!(
                "a still cannot be written as {}\n  help: use png or jpg",
                settings.format.name()
            )));
        }
        if settings.format == FilmFormat::Mp4 {
            reel::find_ffmpeg()?;
        }
        let layers: String = first.lines.iter().map(|(layer, _)| format!(" {layer:?}")).collect();
        let (camera, choices) = (appearance.camera, format!("camera `{}`{layers}", appearance.camera_name));
        let (renderer, framing) = (Renderer::new(appearance, first)?, Framing::new(first));
        let mut film = Self {
            renderer,
            camera,
            framing,
            settings,
            choices,
            folder: folder.into(),
            reel: None,
            latest: None,
        };
        let shot = film.shot(first);
        film.framing = framing;
        film.renderer.sight(&shot).map(|_| film)
    }

    fn shot(&mut self, frame: &Frame) -> Shot {
        let FilmSettings { size, samples, has_wireframe, .. } = self.settings;
        Shot {
            samples,
            has_wireframe,
            ..Shot::fitting(&self.camera.aimed(frame), self.framing.follow(frame), size)
        }
    }

    fn write(&mut self, number: u64, frame: &Frame, shot: &Shot) -> io::Result<()> {
        let (picture, path) = (
            self.renderer.draw(frame, shot).map_err(io::Error::other)?,
            self.folder.join(numbered(&self.name(), number)),
        );
        if !self.settings.format.is_one_file() {
            return PendingFile::write_whole(&path, |file| reel::encode(&picture, &self.settings, file));
        }
        let reel = self.reel.take().map_or_else(|| Spool::create(&path).map(Reel), Ok)?;
        self.reel.insert(reel).add(number, &picture, &self.settings)
    }
}

impl FrameSink for Film {
    fn name(&self) -> String {
        let FilmSettings { format, is_still, .. } = self.settings;
        format!(
            "{}.{}",
            if is_still {
                "still"
            } else if format.is_one_file() {
                "film"
            } else {
                "frame_#"
            },
            format.name()
        )
    }

    fn settings(&self) -> String {
        let FilmSettings { size: [width, height], samples, frame_rate, has_wireframe, .. } = self.settings;
        let wireframe = if has_wireframe { " Wireframe" } else { "" };
        format!("({width}x{height}, {samples} samples, {frame_rate} a second, {}{wireframe})", self.choices)
    }

    fn files(&self, frames: u64) -> Vec<(String, u64)> {
        vec![(self.name(), if self.name().contains('#') { frames } else { 1 })]
    }

    fn frame_rate(&self) -> f64 {
        self.settings.frame_rate / self.camera.playback
    }

    fn is_exact(&self) -> bool {
        !self.settings.is_still
    }

    fn is_detailed(&self) -> bool {
        true
    }

    fn accept(&mut self, number: u64, frame: &Frame) -> io::Result<()> {
        let shot = self.shot(frame);
        if self.settings.is_still {
            self.latest = Some((frame.clone(), shot));
            return Ok(());
        }
        self.write(number, frame, &shot)
    }

    fn checkpoint(&mut self) -> io::Result<Vec<u8>> {
        let written = self.reel.as_mut().map(|reel| reel.0.mark()).transpose()?;
        rmp_serde::to_vec(&Remembered { framing: self.framing, written }).map_err(io::Error::other)
    }

    fn resume(&mut self, checkpoint: &[u8], _: &Frame) -> io::Result<()> {
        let Remembered { framing, written } = rmp_serde::from_slice(checkpoint).map_err(io::Error::other)?;
        self.framing = framing;
        self.reel =
            written.map(|mark| Spool::reopen(&self.folder.join(self.name()), mark).map(Reel)).transpose()?;
        Ok(())
    }

    fn finish(&mut self, _: u64) -> io::Result<()> {
        if let Some((frame, shot)) = self.latest.take() {
            self.write(0, &frame, &shot)?;
        }
        self.reel.take().map_or(Ok(()), |reel| reel.publish(&self.folder.join(self.name()), &self.settings))
    }
}
