//! Liquids. The particles are sorted and measured, and then drawn as themselves or spread into a field that rays go through.

mod field;
mod neighbourhood;
mod particles;
mod shade;
mod surface;

use super::Sight;
use super::legend::Scale;
use super::lens::Lens;
use crate::colors;
use crate::framing::diagonal;
use crate::gpu::{Graph, Job};
use crate::view::{Basis, corners};
use field::Medium;
use ripplet::{Aabb, Vec3, vec3};
use ripplet_scene::{Appearance, Frame, LiquidForm, LiquidLook, Quantity, linear};

/// The kernel's radius, in spacings.
const RADIUS: f32 = 2.5;
/// The most kinds of clear liquid: one for each channel of a texture.
const MEDIA: usize = 4;
/// In m/s: where spray starts to turn white, and where it is all white.
const FOAM_SPEEDS: [f32; 2] = [1.2, 4.0];
const NO_MEDIUM: u32 = u32::MAX;
/// In diagonals of the stage.
const USUAL_CLARITY: f32 = 0.1;
/// What water with no colour of its own leaves of white light at that depth.
const WATER_TINT: Vec3 = vec3(0.36, 0.76, 0.86);

ripplet_compute::layout! {
    /// How the particles of one fluid are drawn.
    struct Style { color: Vec3, medium: u32, foam: u32, low: f32, high: f32, density: f32, is_ramped: bool, shows_density: bool, is_stretched: bool }

    /// `value` is its pressure if it is coloured by that, and otherwise its speed.
    struct Particle { position: Vec3, value: f32, style: u32 }
}

ripplet_compute::shader! {
    layouts [Style, Particle], parts [field::SHADER, neighbourhood::SHADER, particles::SHADER, shade::SHADER, surface::SHADER]
}

pub(crate) struct Liquids {
    looks: Vec<LiquidLook>,
    styles: Vec<Style>,
    media: Vec<Medium>,
    pub scales: Vec<Scale>,
}

/// The liquid of one frame.
pub(crate) struct Wet {
    count: usize,
    /// Relative to the eye.
    bounds: Aabb,
    has_particles: bool,
    has_surface: bool,
}

/// Up to 1, 2 or 5 times a power of ten.
fn rounded_up(value: f32) -> f32 {
    let power = 10f32.powf(value.max(1e-6).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|step| step * power).find(|&round| round >= value).unwrap_or(10.0 * power)
}

impl Liquids {
    pub fn new(graph: &mut Graph, appearance: &Appearance, first: &Frame, stage: Aabb) -> Self {
        let mut all = Self { looks: Vec::new(), styles: Vec::new(), media: Vec::new(), scales: Vec::new() };
        let speed = colors::top_speed(first, stage);
        let densest = first.liquids.iter().map(|liquid| liquid.density).fold(0.0, f32::max);
        for (color, liquid) in colors::of_liquids(first) {
            let look = appearance.liquids.get(&liquid.name).copied().unwrap_or_default();
            let [low, high] = look.color_range.unwrap_or(match look.color_by {
                Some(Quantity::Speed) => [0.0, rounded_up(0.8 * speed)],
                Some(Quantity::Pressure) => [0.0, rounded_up(0.6 * densest * speed * speed)],
                _ => [0.5 * densest, 1.1 * densest],
            });
            all.scales.extend(
                look.color_by
                    .map(|quantity| (quantity, [low, high]))
                    .filter(|scale| !all.scales.contains(scale)),
            );
            let tint =
                if liquid.color.is_none() && color == colors::WATER { WATER_TINT } else { linear(color) };
            let medium = Medium::new(&look, tint, look.clarity.unwrap_or(USUAL_CLARITY * diagonal(stage)));
            let medium = if look.form == LiquidForm::Surface { all.number_of(medium) } else { NO_MEDIUM };
            all.styles.push(Style {
                color: linear(color),
                medium,
                foam: medium,
                low,
                high,
                density: liquid.density,
                is_ramped: look.color_by.is_some(),
                shows_density: look.color_by == Some(Quantity::Density),
                is_stretched: look.form == LiquidForm::Ellipsoids,
            });
            all.looks.push(look);
        }
        for index in (0..all.styles.len()).filter(|&index| first.liquids[index].spacing > 0.0) {
            if all.looks[index].has_foam && all.styles[index].medium != NO_MEDIUM && speed > FOAM_SPEEDS[0] {
                all.styles[index].foam = all.number_of(Medium::foam(first.liquids[index].spacing));
            }
        }
        graph.resources.write("styles", &all.styles);
        all
    }

    /// Once there is no room, it is that of the most alike.
    fn number_of(&mut self, medium: Medium) -> u32 {
        if self.media.len() < MEDIA && self.media.iter().all(|known| known.unlikeness(&medium) > 0.0) {
            self.media.push(medium);
        }
        let unlikeness = |number: usize| self.media[number].unlikeness(&medium);
        (0..self.media.len()).min_by(|&a, &b| unlikeness(a).total_cmp(&unlikeness(b))).unwrap_or(0) as u32
    }

    /// Measures the particles, and makes the field.
    pub fn place(&self, graph: &mut Graph, sight: &Sight, frame: &Frame) -> Wet {
        let (window, mut particles) = (sight.action.expanded(2.0 * sight.reach), Vec::new());
        for ((liquid, look), style) in frame.liquids.iter().zip(&self.looks).zip(0..) {
            let value = |index: usize| match look.color_by {
                Some(Quantity::Pressure) => liquid.pressures.get(index).copied(),
                _ => liquid.velocities.get(index).map(|velocity| velocity.length()),
            };
            let all = liquid.positions.iter().map(|&position| position - sight.view.eye).enumerate();
            let near = all.filter(|&(_, at)| window.contains(&Aabb { min: at, max: at }));
            particles.extend(near.map(|(index, position)| Particle {
                position,
                value: value(index).unwrap_or(0.0),
                style,
            }));
        }
        let spacing = frame.liquids.iter().map(|liquid| liquid.spacing).fold(1e-9, f32::max);
        let bounds =
            Aabb::from_points(particles.iter().map(|particle| particle.position)).expanded(RADIUS * spacing);
        let is_clear = |particle: &&Particle| self.styles[particle.style as usize].medium != NO_MEDIUM;
        let clear: Vec<Vec3> = particles.iter().filter(is_clear).map(|particle| particle.position).collect();
        neighbourhood::add(
            graph,
            &particles,
            bounds,
            spacing,
            neighbourhood::tank_round(&particles, frame, sight, spacing),
        );
        field::add(graph, sight, (&clear, spacing), particles.len(), &self.media);
        Wet {
            count: particles.len(),
            bounds,
            has_particles: clear.len() < particles.len(),
            has_surface: !clear.is_empty(),
        }
    }
}

impl Wet {
    /// The box round it, along the sun's axes.
    pub fn seen_from(&self, sun: Basis) -> Option<Aabb> {
        (self.count > 0).then(|| Aabb::from_points(corners(self.bounds).map(|corner| sun.to_local(corner))))
    }

    pub fn lens(&self, sun: Basis) -> Lens {
        Lens::parallel(sun, self.seen_from(sun).unwrap_or(Aabb::from_points([Vec3::ZERO]).expanded(1.0)))
    }

    pub fn add_particles(&self, graph: &mut Graph) {
        if self.has_particles {
            particles::add(graph, self.count);
        }
    }

    pub fn particle_shadows(&self) -> Option<Job> {
        self.has_particles.then(|| particles::shadows(self.count))
    }

    pub fn add_shade(&self, graph: &mut Graph, sight: &Sight, has_sun: bool) {
        shade::add(graph, sight, self.has_surface && has_sun);
    }

    /// Returns the texture that has the light with it.
    pub fn add_surface(&self, graph: &mut Graph, sight: &Sight, light: &'static str) -> &'static str {
        surface::add(graph, sight, self.has_surface).unwrap_or(light)
    }
}
