//! Scores a recording. Every engine goes through this one checker.

use crate::density::mean_compression;
use crate::{overlap, rays};
use bench_scenes::rotation::rotate;
use bench_scenes::{Contents, Frame, Liquid, Result, Rigid, Scene, ground_height};
use glam::Vec3;

/// Times closer than this, in seconds, are the same step.
const SAME_TIME: f32 = 1e-4;
/// Our error may be this many times a peer's.
const ALLOWANCE: f64 = 1.1;

/// Rounding decides rays that graze a shape or land on an edge, so this many may be wrong.
const GRAZING_RAYS: f64 = 10.0;

/// How far the top of our pyramid may move, in mm, however soft the peers are.
const MOST_DRIFT: f64 = 450.0;

/// An error, so less is better.
pub struct Measure {
    pub label: String,
    pub value: f64,
    pub rule: Rule,
}

pub enum Rule {
    /// Ours must be no worse than the peer's, within the allowance.
    MatchPeer,
    /// Every engine must be within this.
    AtMost(f64),
    /// Ours must be within this, and a peer may be as it likes.
    OursAtMost(f64),
    ForInformation,
}

pub struct Score {
    pub milliseconds: f64,
    /// What takes that long.
    pub per: &'static str,
    pub measures: Vec<Measure>,
}

impl Score {
    pub fn of(scene: &Scene, frames: &[Frame]) -> Result<Self> {
        let last = frame_at(frames, scene.duration)?;
        let timed = || frames.iter().filter(|frame| frame.time > scene.warm_up + SAME_TIME);
        let total: f64 = timed().map(|frame| f64::from(frame.milliseconds)).sum();
        let (count, per) = match scene.contents {
            _ if !scene.rays.is_empty() => (timed().count() as f64, "batch of rays"),
            Contents::Rigid(_) => (timed().count() as f64, "step"),
            Contents::Liquid(_) => (f64::from(scene.duration - scene.warm_up), "simulated second"),
        };
        if let Contents::Rigid(rigid) = &scene.contents
            && (last.poses.len() != rigid.bodies.len()
                || !last.poses.as_flattened().iter().all(|value| value.is_finite()))
        {
            return Err("a body is missing, or its pose is not finite".into());
        }
        let measures = match (scene.name, &scene.contents) {
            ("pyramid", Contents::Rigid(rigid)) => {
                vec![drift(rigid, last, Rule::MatchPeer), drift(rigid, last, Rule::OursAtMost(MOST_DRIFT))]
            }
            ("many-pyramids", Contents::Rigid(rigid)) => vec![drift(rigid, last, Rule::MatchPeer)],
            ("joint-grid", Contents::Rigid(rigid)) => vec![widest_gap(rigid, last)],
            ("ragdolls", Contents::Rigid(rigid)) => {
                vec![widest_gap(rigid, last), sunk(rigid, last, ground_height)]
            }
            ("pit", Contents::Rigid(rigid)) => pit(rigid, last)?,
            ("rays", Contents::Rigid(rigid)) => hits(scene, rigid, last),
            ("dam-break", Contents::Liquid(liquid)) => dam_break(liquid, frames)?,
            (name, _) => return Err(format!("{name} has no measure of quality").into()),
        };
        Ok(Self { milliseconds: total / count, per, measures })
    }

    /// Whether these two runs' times may be compared.
    pub fn is_fair_against(&self, peer: &Self) -> bool {
        self.measures.iter().zip(&peer.measures).all(|(ours, theirs)| match ours.rule {
            Rule::MatchPeer => ours.value <= ALLOWANCE * theirs.value,
            Rule::AtMost(limit) => ours.value <= limit && theirs.value <= limit,
            Rule::OursAtMost(limit) => ours.value <= limit,
            Rule::ForInformation => true,
        })
    }
}

fn frame_at(frames: &[Frame], time: f32) -> Result<&Frame> {
    let frame = frames.iter().find(|frame| (frame.time - time).abs() < SAME_TIME);
    Ok(frame.ok_or_else(|| format!("the recording has no step that ends at {time} s"))?)
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The furthest that any of the highest cubes has moved.
fn drift(rigid: &Rigid, last: &Frame, rule: Rule) -> Measure {
    let top = rigid.bodies.iter().map(|body| body.position[1]).fold(f32::MIN, f32::max);
    let tops = rigid.bodies.iter().zip(&last.poses).filter(|(body, _)| body.position[1] == top);
    let drifts = tops.map(|(body, pose)| Vec3::from_slice(pose).distance(body.position.into()));
    Measure {
        label: "drift of a top cube, mm".into(),
        value: 1e3 * f64::from(drifts.fold(0.0, f32::max)),
        rule,
    }
}

fn widest_gap(rigid: &Rigid, last: &Frame) -> Measure {
    let gaps = rigid.joints.iter().map(|joint| {
        let frames = joint.local_frames(&rigid.bodies);
        let [first, second] = [0, 1].map(|end| {
            let [x, y, z, rotation @ ..] = last.poses[joint.bodies[end]];
            Vec3::new(x, y, z) + Vec3::from(rotate(rotation, frames[end].0))
        });
        first.distance(second)
    });
    Measure {
        label: "widest joint gap, mm".into(),
        value: 1e3 * f64::from(gaps.fold(0.0, f32::max)),
        rule: Rule::MatchPeer,
    }
}

/// `floor` is its height over x and z.
fn sunk(rigid: &Rigid, last: &Frame, floor: fn(f32, f32) -> f32) -> Measure {
    let placed = rigid.bodies.iter().zip(&last.poses);
    let sunk = placed.filter(|(body, pose)| !body.is_fixed && pose[1] < floor(pose[0], pose[2]));
    Measure { label: "bodies under the floor".into(), value: sunk.count() as f64, rule: Rule::MatchPeer }
}

fn pit(rigid: &Rigid, last: &Frame) -> Result<Vec<Measure>> {
    let depths = overlap::depths(rigid, &last.poses)?;
    let depth = depths.get(depths.len() * 99 / 100).map_or(0.0, |&depth| f64::from(depth));
    Ok(vec![
        Measure {
            label: "99th percentile of overlaps, mm".into(),
            value: 1e3 * depth,
            rule: Rule::MatchPeer,
        },
        sunk(rigid, last, |_, _| 0.0),
    ])
}

fn hits(scene: &Scene, rigid: &Rigid, last: &Frame) -> Vec<Measure> {
    // Every engine has the same poses, and the search takes seconds.
    static TRUTH: std::sync::OnceLock<Vec<Option<[glam::DVec3; 2]>>> = std::sync::OnceLock::new();
    let truth = TRUTH.get_or_init(|| rays::true_hits(rigid, &last.poses, &scene.rays));
    let right =
        last.particles.as_chunks().0.iter().zip(truth).filter(|(hit, truth)| rays::is_right(hit, truth));
    let value = (scene.rays.len() - right.count()) as f64;
    vec![Measure {
        label: "rays with a wrong point or normal".into(),
        value,
        rule: Rule::OursAtMost(GRAZING_RAYS),
    }]
}

fn dam_break(liquid: &Liquid, frames: &[Frame]) -> Result<Vec<Measure>> {
    let mut measures = Vec::new();
    let mut add = |label: &str, share: f64, rule| {
        measures.push(Measure { label: format!("{label}, %"), value: 1e2 * share, rule })
    };
    let expected: f64 = liquid.block.iter().map(|side| f64::from(side / liquid.spacing).round()).product();
    let is_in_tank = |point: &&[f32; 3]| {
        (0..3).all(|axis| (-liquid.spacing..=liquid.tank[axis] + liquid.spacing).contains(&point[axis]))
    };
    let kept = frames.last().map_or(0, |last| last.particles.iter().filter(is_in_tank).count());
    add("particles missing at the end", (kept as f64 / expected - 1.0).abs(), Rule::AtMost(0.1));

    for (time, reference) in [(0.1, [0.512, 0.377]), (0.5, [0.864, 0.204])] {
        let particles = &frame_at(frames, time)?.particles;
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let center = mean(particles.iter().map(|particle| particle[axis].into()));
            let label = format!("centre of mass at {time} s, {name} = {center:.4} m, off by");
            add(&label, (center / reference[axis] - 1.0).abs(), Rule::AtMost(2.0));
        }
    }
    add(
        "mean compression as reported",
        mean(frames.iter().map(|frame| frame.compression.into())),
        Rule::AtMost(0.11),
    );
    let samples = frames.iter().filter(|frame| !frame.particles.is_empty());
    let measured = mean(samples.map(|frame| mean_compression(&frame.particles, liquid.spacing)));
    add("mean compression from positions", measured, Rule::ForInformation);
    Ok(measures)
}

#[cfg(test)]
mod tests {
    use super::*;
    use bench_scenes::STEP;

    /// A run whose warm-up is slow, and whose bodies all sink by `sag`.
    fn sagging_pyramid(sag: f32) -> Result<Score> {
        let scene = Scene::named("pyramid").unwrap();
        let Contents::Rigid(rigid) = &scene.contents else { panic!() };
        let frame = |step: u16| Frame {
            time: f32::from(step) * STEP,
            milliseconds: if step <= 20 { 99.0 } else { 2.0 },
            ..Frame::default()
        };
        let mut frames: Vec<Frame> = (1..=300).map(frame).collect();
        let positions = rigid.bodies.iter().map(|body| body.position);
        frames[299].poses.extend(positions.map(|[x, y, z]| [x, y - sag, z, 0.0, 0.0, 0.0, 1.0]));
        assert!(Score::of(&scene, &frames[..299]).is_err());
        Score::of(&scene, &frames)
    }

    #[test]
    fn a_time_leaves_out_the_warm_up_and_counts_only_at_the_peers_quality() {
        let peer = sagging_pyramid(0.25).unwrap();
        assert_eq!((peer.milliseconds, peer.measures[0].value), (2.0, 250.0));
        for (sag, peers_sag, is_fair) in
            [(0.27, 0.25, true), (0.28, 0.25, false), (0.44, 0.9, true), (0.46, 0.9, false)]
        {
            let [ours, peer] = [sag, peers_sag].map(|sag| sagging_pyramid(sag).unwrap());
            assert_eq!(ours.is_fair_against(&peer), is_fair);
        }
        assert!(sagging_pyramid(f32::NAN).is_err());
    }

    #[test]
    fn a_body_that_is_moved_opens_its_joints_as_far() {
        let Contents::Rigid(rigid) = Scene::named("ragdolls").unwrap().contents else { panic!() };
        let pose = |([x, y, z], [i, j, k, w]): ([f32; 3], [f32; 4])| [x, y, z, i, j, k, w];
        let poses = rigid.bodies.iter().map(|body| pose((body.position, body.rotation))).collect();
        let mut frame = Frame { poses, ..Frame::default() };
        assert!(widest_gap(&rigid, &frame).value < 0.01);
        frame.poses[7][1] -= 5.0;
        assert!((widest_gap(&rigid, &frame).value - 5000.0).abs() < 0.01);
        assert_eq!(sunk(&rigid, &frame, ground_height).value, 1.0);
    }
}
