//! Scores a recording. Every engine goes through this one checker.

use crate::density::mean_compression;
use crate::solid::{Solid, deepest_intrusion};
use crate::strain::mean_strain;
use crate::{overlap, rays};
use bench_scenes::rotation::rotate;
use bench_scenes::{
    Cloth, Contents, Frame, Liquid, Result, Rigid, STEP, Scene, Shape, SoftPile, ground_height,
};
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
    /// The milliseconds of each timed step.
    pub steps: Vec<f64>,
    pub measures: Vec<Measure>,
}

impl Score {
    pub fn of(scene: &Scene, frames: &[Frame]) -> Result<Self> {
        let last = frame_at(frames, scene.duration)?;
        let timed = || frames.iter().filter(|frame| frame.time > scene.warm_up + SAME_TIME);
        let steps: Vec<f64> = timed().map(|frame| frame.milliseconds.into()).collect();
        let (count, per) = match scene.contents {
            _ if !scene.rays.is_empty() => (timed().count() as f64, "batch of rays"),
            Contents::Liquid(_) if scene.name != "tank" => {
                (f64::from(scene.duration - scene.warm_up), "simulated second")
            }
            _ => (timed().count() as f64, "step"),
        };
        if let Contents::Rigid(rigid) = &scene.contents
            && (last.poses.len() != rigid.bodies.len()
                || !last.poses.as_flattened().iter().all(|value| value.is_finite()))
        {
            return Err("a body is missing, or its pose is not finite".into());
        }
        if matches!(scene.contents, Contents::Cloth(_) | Contents::SoftPile(_))
            && !frames.iter().flat_map(|frame| frame.particles.as_flattened()).all(|x| x.is_finite())
        {
            return Err("a vertex is not finite".into());
        }
        let measures = match (scene.name, &scene.contents) {
            // The search for the true hits would take minutes.
            ("rays", _) if scene.is_large => Vec::new(),
            ("pyramid", Contents::Rigid(rigid)) => {
                vec![drift(rigid, last, Rule::MatchPeer), drift(rigid, last, Rule::OursAtMost(MOST_DRIFT))]
            }
            ("many-pyramids" | "ten-bodies", Contents::Rigid(rigid)) => {
                vec![drift(rigid, last, Rule::MatchPeer)]
            }
            ("joint-grid", Contents::Rigid(rigid)) => vec![widest_gap(rigid, last)],
            ("ragdolls", Contents::Rigid(rigid)) => {
                vec![widest_gap(rigid, last), sunk(rigid, last, under_mesh(rigid))]
            }
            ("pit", Contents::Rigid(rigid)) => pit(rigid, last)?,
            ("rays", Contents::Rigid(rigid)) => hits(scene, rigid, last),
            ("dam-break", Contents::Liquid(liquid)) => dam_break(liquid, frames)?,
            ("dam-break-coupled" | "tank", Contents::Liquid(liquid)) => {
                vec![
                    missing(liquid, frames),
                    measure(
                        "mean compression as reported, %",
                        1e2 * reported_compression(frames),
                        Rule::ForInformation,
                    ),
                ]
            }
            ("hanging-cloth", Contents::Cloth(cloth)) => hanging_cloth(scene, cloth, frames)?,
            ("soft-pile", Contents::SoftPile(pile)) => soft_pile(pile, last)?,
            (name, _) => return Err(format!("{name} has no measure of quality").into()),
        };
        Ok(Self { milliseconds: steps.iter().sum::<f64>() / count, per, steps, measures })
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

/// The height of the ragdolls' mesh. A limb that hangs over its edge has not gone through it.
fn under_mesh(rigid: &Rigid) -> impl Fn(f32, f32) -> f32 {
    let edge =
        |shape: &Shape| if let Shape::Mesh { vertices, .. } = shape { vertices[0][0].abs() } else { 0.0 };
    let edge = rigid.shapes.iter().map(edge).fold(0.0, f32::max);
    move |x, z| if x.abs().max(z.abs()) <= edge { ground_height(x, z) } else { f32::MIN }
}

/// `floor` is its height over x and z.
fn sunk(rigid: &Rigid, last: &Frame, floor: impl Fn(f32, f32) -> f32) -> Measure {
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
    let wrong = |part: usize| {
        let hits = last.particles.as_chunks().0.iter().zip(truth);
        (scene.rays.len()
            - hits.filter(|(hit, truth)| (0..=part).all(|part| rays::is_right(hit, truth, part))).count())
            as f64
    };
    vec![
        measure("rays with a wrong point", wrong(0), Rule::ForInformation),
        measure("rays with a wrong point or normal", wrong(1), Rule::OursAtMost(GRAZING_RAYS)),
    ]
}

fn missing(liquid: &Liquid, frames: &[Frame]) -> Measure {
    let expected: f64 = liquid.block.iter().map(|side| f64::from(side / liquid.spacing).round()).product();
    let is_in_tank = |point: &&[f32; 3]| {
        (0..3).all(|axis| (-liquid.spacing..=liquid.tank[axis] + liquid.spacing).contains(&point[axis]))
    };
    let kept = frames.last().map_or(0, |last| last.particles.iter().filter(is_in_tank).count());
    measure("particles missing at the end, %", 1e2 * (kept as f64 / expected - 1.0).abs(), Rule::AtMost(0.1))
}

fn reported_compression(frames: &[Frame]) -> f64 {
    mean(frames.iter().map(|frame| frame.compression.into()))
}

fn dam_break(liquid: &Liquid, frames: &[Frame]) -> Result<Vec<Measure>> {
    let mut measures = vec![missing(liquid, frames)];
    let mut add =
        |label: &str, share: f64, rule| measures.push(measure(&format!("{label}, %"), 1e2 * share, rule));
    for (time, reference) in [(0.1, [0.512, 0.377]), (0.5, [0.864, 0.204])] {
        let particles = &frame_at(frames, time)?.particles;
        for (axis, name) in ["x", "y"].into_iter().enumerate() {
            let center = mean(particles.iter().map(|particle| particle[axis].into()));
            let label = format!("centre of mass at {time} s, {name} = {center:.4} m, off by");
            add(&label, (center / reference[axis] - 1.0).abs(), Rule::AtMost(2.0));
        }
    }
    add("mean compression as reported", reported_compression(frames), Rule::AtMost(0.11));
    let measured = |spacings: f64| {
        let samples = frames.iter().filter(|frame| !frame.particles.is_empty());
        mean(samples.map(|frame| mean_compression(&frame.particles, liquid.spacing, spacings)))
    };
    // A solver evens out the density that its own kernel sees, so any other of that width reads disorder as compression.
    add("mean compression from positions, by the peer's kernel", measured(2.0), Rule::ForInformation);
    add("mean compression from positions, by a kernel twice as wide", measured(4.0), Rule::MatchPeer);
    Ok(measures)
}

fn measure(label: &str, value: impl Into<f64>, rule: Rule) -> Measure {
    Measure { label: label.into(), value: value.into(), rule }
}

fn hanging_cloth(scene: &Scene, cloth: &Cloth, frames: &[Frame]) -> Result<Vec<Measure>> {
    let (rest, steps) = (cloth.vertices(), (scene.duration / STEP).round() as usize);
    if frames.len() != steps || frames.iter().any(|frame| frame.particles.len() != rest.len()) {
        return Err("the recording must hold every vertex of the cloth at every step".into());
    }
    // A cloth that falls freely has no strain, and neither has one that never falls.
    let slip = |frame: &Frame, pin: usize| Vec3::from(frame.particles[pin]).distance(rest[pin].into());
    let slips = frames.iter().flat_map(|frame| cloth.pinned.map(|pin| slip(frame, pin as usize)));
    let lowest = frames.iter().flat_map(|frame| &frame.particles).map(|vertex| vertex[1]).fold(0.0, f32::min);
    Ok(vec![
        measure("mean edge strain, %", 1e2 * mean_strain(cloth, frames), Rule::AtMost(1.0)),
        measure("slip of a pinned vertex, mm", 1e3 * slips.fold(0.0, f32::max), Rule::AtMost(1.0)),
        measure("shortfall of the lowest swing, %", 1e2 * (1.0 + lowest / cloth.side), Rule::AtMost(5.0)),
    ])
}

fn soft_pile(pile: &SoftPile, last: &Frame) -> Result<Vec<Measure>> {
    let cubes = Solid::all_in(last, pile.centres.len())?;
    if cubes[0].surface.len() < 12 * pile.cells.pow(2) as usize {
        return Err("a cube's surface is coarser than its cells".into());
    }
    let errors = cubes.iter().map(|cube| (cube.volume() / f64::from(pile.side).powi(3) - 1.0).abs());
    // Cubes that fall through the floor keep their volumes and stay apart.
    let is_outside = |at: &Vec3| at.y < 0.0 || at.x.abs().max(at.z.abs()) > 0.5 * pile.pit_width;
    let escaped = cubes.iter().map(Solid::centre).filter(is_outside).count();
    let top = last.particles.iter().map(|vertex| vertex[1]).fold(f32::MIN, f32::max);
    Ok(vec![
        measure("worst error of a cube's volume, %", 1e2 * errors.fold(0.0, f64::max), Rule::AtMost(5.0)),
        measure("deepest vertex in another cube, mm", 1e3 * deepest_intrusion(&cubes), Rule::AtMost(5.0)),
        measure("cubes outside the pit", escaped as f64, Rule::AtMost(0.0)),
        measure("height of the pile, mm", 1e3 * top, Rule::ForInformation),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert_eq!(sunk(&rigid, &frame, under_mesh(&rigid)).value, 1.0);
        frame.poses[7][0] = 16.1;
        assert_eq!(sunk(&rigid, &frame, under_mesh(&rigid)).value, 0.0);
    }

    fn assert_scores(score: Result<Score>, expected: &[f64], is_fair: bool) {
        let score = score.unwrap();
        let values: Vec<f64> = score.measures.iter().map(|measure| measure.value).collect();
        assert_eq!(values.len(), expected.len());
        assert!(
            values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() < 0.01),
            "{values:?}"
        );
        assert_eq!(score.is_fair_against(&score), is_fair);
    }

    /// A run in which each vertex stays where `place` puts it.
    fn held_cloth(place: impl Fn([f32; 3]) -> [f32; 3]) -> Result<Score> {
        let mut scene = Scene::named("hanging-cloth").unwrap();
        scene.duration = 2.0 * STEP;
        let Contents::Cloth(cloth) = &scene.contents else { panic!() };
        let particles: Vec<[f32; 3]> = cloth.vertices().into_iter().map(place).collect();
        let frames =
            [STEP, 2.0 * STEP].map(|time| Frame { time, particles: particles.clone(), ..Frame::default() });
        assert!(Score::of(&scene, &frames[1..]).is_err());
        Score::of(&scene, &frames)
    }

    #[test]
    fn a_cloth_must_hang_from_its_pins_unstretched() {
        for (stretch, is_fair) in [(0.019, true), (0.021, false)] {
            // Of 128 × 127 edges each way and 127² diagonals, those along the rows keep their lengths.
            let diagonal = f64::hypot(1.0, 1.0 + stretch) / 2.0_f64.sqrt() - 1.0;
            let strain = (128.0 * stretch + 127.0 * diagonal) / 383.0;
            let score = held_cloth(|[x, _, z]| [x, -z * (1.0 + stretch as f32), 0.0]);
            assert_scores(score, &[1e2 * strain, 0.0, -1e2 * stretch], is_fair);
        }
        assert_scores(held_cloth(|[x, _, z]| [x, -1.0, z]), &[0.0, 1000.0, 0.0], false);
        assert_scores(held_cloth(|rest| rest), &[0.0, 0.0, 100.0], false);
        assert!(held_cloth(|_| [f32::NAN; 3]).is_err());
    }

    /// The pile as it starts, but with its first cube scaled about its centre and then shifted.
    fn disturbed_pile(scale: f32, shift: [f32; 3]) -> Result<Score> {
        let mut scene = Scene::named("soft-pile").unwrap();
        let Contents::SoftPile(pile) = &mut scene.contents else { panic!() };
        let (corners, surface) = parry3d::shape::Cuboid::new([0.5 * pile.side; 3].into()).to_trimesh();
        let mut frame = Frame { time: scene.duration, ..Frame::default() };
        for (index, &centre) in pile.centres.iter().enumerate() {
            let (scale, shift) = if index == 0 { (scale, shift) } else { (1.0, [0.0; 3]) };
            let centre = Vec3::from(centre) + Vec3::from(shift);
            frame.add_soft_body(
                corners.iter().map(|at| (centre + scale * Vec3::from(at.to_array())).into()),
                &surface,
            );
        }
        assert!(soft_pile(pile, &frame).is_err());
        pile.cells = 1;
        Score::of(&scene, &[frame])
    }

    #[test]
    fn soft_cubes_must_keep_their_volumes_stay_apart_and_stay_in_the_pit() {
        assert_scores(disturbed_pile(0.99, [0.0; 3]), &[2.9701, 0.0, 0.0, 1020.0], true);
        assert_scores(disturbed_pile(0.98, [0.0; 3]), &[5.8808, 0.0, 0.0, 1020.0], false);
        assert_scores(disturbed_pile(1.0, [0.02, 0.044, 0.02]), &[0.0, 4.0, 0.0, 1020.0], true);
        assert_scores(disturbed_pile(1.0, [0.02, 0.046, 0.02]), &[0.0, 6.0, 0.0, 1020.0], false);
        for shift in [[0.0, -0.21, 0.0], [-0.15, 0.0, 0.0], [0.0, 0.0, -0.15]] {
            assert_scores(disturbed_pile(1.0, shift), &[0.0, 0.0, 1.0, 1020.0], false);
        }
        assert!(disturbed_pile(f32::NAN, [0.0; 3]).is_err());
    }
}
