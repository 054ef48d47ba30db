//! Draws frames on a thread of its own, so that a slow adapter or a new stage does not hold up the window.

use super::Orbit;
use crate::runner::{STACK, Sight, Stage};
use eframe::egui::{self, Color32, ColorImage, Context, TextureHandle, TextureOptions};
use ripplet::Aabb;
use ripplet_render::{RenderError, Renderer, Shot};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The shares of the view's pixels, along a side, that a moving picture may have.
const SCALES: [f32; 4] = [1.0, 0.7, 0.5, 0.35];
/// A moving picture gets coarser above the second time, and finer below the first.
const PACE: (Duration, Duration) = (Duration::from_millis(14), Duration::from_millis(40));
/// One that has stood so long is drawn in full.
const PATIENCE: Duration = Duration::from_millis(250);

/// All that a picture depends on.
#[derive(Clone)]
pub(super) struct Subject {
    pub sight: Arc<Sight>,
    pub orbit: Orbit,
    pub action: Aabb,
    /// In pixels.
    pub size: egui::Vec2,
    pub has_wireframe: bool,
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        let rest = |own: &Self| (own.orbit, own.size, own.has_wireframe);
        Arc::ptr_eq(&self.sight, &other.sight) && rest(self) == rest(other)
    }
}

struct Job {
    subject: Subject,
    scale: f32,
    samples: u32,
    is_final: bool,
}

type Print = (Job, Result<ColorImage, RenderError>, Duration);

pub(super) struct Darkroom {
    jobs: Option<Sender<Job>>,
    prints: Receiver<Print>,
    thread: Option<JoinHandle<()>>,
    is_busy: bool,
    /// The last that was asked for, when that was, and whether in full.
    asked: Option<(Subject, Instant, bool)>,
    coarseness: usize,
    pub picture: Option<(TextureHandle, Subject)>,
    pub error: Option<String>,
    pub last_time: Duration,
}

impl Darkroom {
    pub fn new(window: Context) -> Self {
        let ((jobs, inbox), (outbox, prints)) = (channel::<Job>(), channel());
        let work = move || {
            let mut staged = None;
            for job in inbox {
                let (image, time) = develop(&mut staged, &job)
                    .map_or_else(|error| (Err(error), Duration::ZERO), |(image, time)| (Ok(image), time));
                _ = outbox.send((job, image, time));
                window.request_repaint();
            }
        };
        let thread = std::thread::Builder::new().name("pictures".into()).stack_size(STACK).spawn(work).ok();
        Self {
            jobs: Some(jobs),
            prints,
            thread,
            is_busy: false,
            asked: None,
            coarseness: 0,
            picture: None,
            error: None,
            last_time: Duration::ZERO,
        }
    }

    /// Takes a picture that is ready, and asks for the next.
    pub fn update(&mut self, window: &Context, subject: Subject) {
        if let Ok((job, image, time)) = self.prints.try_recv() {
            (self.is_busy, self.error) = (false, image.as_ref().err().map(RenderError::to_string));
            if !job.is_final {
                let change = isize::from(time > PACE.1) - isize::from(time < PACE.0);
                (self.coarseness, self.last_time) =
                    (self.coarseness.saturating_add_signed(change).min(SCALES.len() - 1), time);
            }
            self.picture = image.ok().map(|image| match self.picture.take() {
                Some((mut texture, _)) => {
                    texture.set(image, TextureOptions::LINEAR);
                    (texture, job.subject)
                }
                None => (window.load_texture("view", image, TextureOptions::LINEAR), job.subject),
            });
        }
        let is_final = match &self.asked {
            _ if self.is_busy => return,
            Some((asked, _, true)) if *asked == subject => return,
            Some((asked, since, _)) if *asked == subject && since.elapsed() < PATIENCE => {
                return window.request_repaint_after(PATIENCE);
            }
            asked => asked.as_ref().is_some_and(|asked| asked.0 == subject),
        };
        self.asked = Some((subject.clone(), Instant::now(), is_final));
        let (scale, samples) =
            if is_final { (1.0, 1 + u32::from(self.coarseness == 0)) } else { (SCALES[self.coarseness], 1) };
        self.is_busy = self
            .jobs
            .as_ref()
            .is_some_and(|jobs| jobs.send(Job { subject, scale, samples, is_final }).is_ok());
    }
}

impl Drop for Darkroom {
    /// A driver may crash if the program ends while it is at work.
    fn drop(&mut self) {
        self.jobs = None;
        self.thread.take().map(JoinHandle::join);
    }
}

/// With the time that the drawing alone took.
fn develop(
    staged: &mut Option<(Arc<Stage>, Renderer)>,
    job: &Job,
) -> Result<(ColorImage, Duration), RenderError> {
    let Subject { sight, orbit, action, size, has_wireframe } = &job.subject;
    let Stage { appearance, first, .. } = &*sight.stage;
    let renderer = match staged {
        Some((stage, renderer)) if Arc::ptr_eq(stage, &sight.stage) => renderer,
        Some((_, renderer)) => {
            let renderer = renderer.restaged(appearance.clone(), first)?;
            &mut staged.insert((sight.stage.clone(), renderer)).1
        }
        None => &mut staged.insert((sight.stage.clone(), Renderer::new(appearance.clone(), first)?)).1,
    };
    let pixels = [size.x, size.y].map(|side| (side * job.scale).round().max(1.0) as u32);
    let mut shot = Shot::fitting(&appearance.camera, *action, pixels);
    (shot.eye, shot.field_of_view) = (orbit.lens(egui::Rect::ZERO).eye, orbit.field_of_view);
    (shot.azimuth, shot.elevation, shot.has_wireframe) = (orbit.azimuth, orbit.elevation, *has_wireframe);
    // A dense screen needs no more.
    shot.samples = if pixels[0].max(pixels[1]) > 2048 { 1 } else { job.samples };
    let started = Instant::now();
    let colors = renderer
        .draw(&sight.frame, &shot)?
        .into_iter()
        .map(|[red, green, blue]| Color32::from_rgb(red, green, blue));
    Ok((ColorImage::new(pixels.map(|side| side as usize), colors.collect()), started.elapsed()))
}
