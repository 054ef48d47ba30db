//! Encodes pictures. A GIF or a video grows in a spool, so that its bake can be resumed.

use super::{FilmFormat, FilmSettings};
use crate::error::{RenderError, Result};
use crate::palette::Palette;
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use ripplet_scene::{Color, PendingFile, Spool};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

const JPEG_QUALITY: u8 = 92;
const GIF_TRAILER: u8 = 0x3b;
/// H.264 that every player takes, whose sides must be even.
const VIDEO_OPTIONS: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -crf 18 -movflags +faststart -f mp4 -y";

/// As a JPEG if that is the format, and otherwise as a PNG.
pub(super) fn encode(picture: &[Color], settings: &FilmSettings, out: &mut impl Write) -> io::Result<()> {
    let (bytes, [width, height], mut encoded) = (picture.as_flattened(), settings.size, Vec::new());
    let outcome = match settings.format {
        FilmFormat::Jpeg => JpegEncoder::new_with_quality(&mut encoded, JPEG_QUALITY).write_image(
            bytes,
            width,
            height,
            ExtendedColorType::Rgb8,
        ),
        _ => PngEncoder::new(&mut encoded).write_image(bytes, width, height, ExtendedColorType::Rgb8),
    };
    outcome.map_err(io::Error::other).and_then(|()| out.write_all(&encoded))
}

pub(super) fn find_ffmpeg() -> Result<()> {
    let refuse = |error| {
        RenderError::Input(format!(
            "a video needs the program `ffmpeg`: {error}\n  help: install it, or write png or gif"
        ))
    };
    Command::new("ffmpeg").arg("-version").stdin(Stdio::null()).output().map(drop).map_err(refuse)
}

/// A GIF without its last byte, or the PNG pictures of a video.
pub(super) struct Reel(pub Spool);

impl Reel {
    pub fn add(&mut self, number: u64, picture: &[Color], settings: &FilmSettings) -> io::Result<()> {
        if settings.format != FilmFormat::Gif {
            return encode(picture, settings, &mut self.0);
        }
        let ([width, height], mut palette) =
            (settings.size.map(|side| side as u16), Palette::new(picture, settings.size[0] as usize, &[]));
        let hundredths = |number: u64| (number as f64 * 100.0 / settings.frame_rate).round();
        let delay = (hundredths(number + 1) - hundredths(number)) as u16;
        let frame = gif::Frame {
            delay,
            width,
            height,
            buffer: palette.changes(picture).into(),
            palette: Some(palette.bytes()),
            ..Default::default()
        };
        let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        if number > 0 {
            encoder.get_mut().clear();
        }
        encoder.write_frame(&frame).map_err(io::Error::other)?;
        self.0.write_all(encoder.get_ref())
    }

    pub fn publish(mut self, path: &Path, settings: &FilmSettings) -> io::Result<()> {
        if settings.format == FilmFormat::Gif {
            return self.0.write_all(&[GIF_TRAILER]).and_then(|()| self.0.publish());
        }
        let (file, mut ffmpeg) = (PendingFile::create(path)?, Command::new("ffmpeg"));
        ffmpeg.args([
            "-v",
            "error",
            "-f",
            "image2pipe",
            "-c:v",
            "png",
            "-framerate",
            &settings.frame_rate.to_string(),
            "-i",
            "-",
        ]);
        // A whole path is never taken for an option or an address.
        let output = ffmpeg
            .args(VIDEO_OPTIONS.split(' '))
            .arg(std::path::absolute(file.temporary())?)
            .stdin(self.0.contents()?)
            .output()?;
        if !output.status.success() {
            return Err(io::Error::other(format!(
                "ffmpeg could not write {}: {}",
                path.display(),
                String::from_utf8_lossy(&output.stderr).trim()
            )));
        }
        file.commit()
    }
}
