//! What each joint of a crowd of 1,000 humanoids costs, on one thread. The cases take turns, and each figure is a median.

use ripplet_animation::{
    AnimationError, Clip, Controller, Influence, Layer, Motion, Playback, Pose, Posture, Skeleton, Skin,
    State, Vec3, Workspace, humanoid,
};
use std::hint::black_box;
use std::time::Instant;

const CHARACTERS: usize = 1000;
const FRAMES: usize = 101;
const DT: f32 = 1.0 / 60.0;

/// A name, and what it does to one character in one frame.
type Case = (&'static str, Box<dyn FnMut(usize, usize, &mut Posture)>);

fn sampling(name: &'static str, skeleton: &Skeleton, clip: Clip) -> Case {
    let rest = skeleton.rest().clone();
    let sample = move |character: usize, frame: usize, posture: &mut Posture| {
        posture.set(&rest);
        clip.sample((frame as f32 * DT + character as f32 * 0.0137) % clip.duration(), posture);
    };
    (name, Box::new(sample))
}

fn blending(name: &'static str, skeleton: &Skeleton, layers: Vec<Layer>) -> Result<Case, AnimationError> {
    let (controller, mut workspace) =
        (Controller::new(skeleton.clone(), layers, skeleton.find("hips"))?, Workspace::default());
    let mut playbacks: Vec<Playback> = (0..CHARACTERS).map(|_| controller.start()).collect();
    let blend = move |character: usize, _: usize, posture: &mut Posture| {
        let speed = [1.001 + 1.99 * character as f32 / CHARACTERS as f32];
        black_box(controller.advance(&mut playbacks[character], &speed, DT));
        controller.pose(&playbacks[character], &speed, &mut workspace, posture);
    };
    Ok((name, Box::new(blend)))
}

/// For a skin that is 10 cm from each joint, within 1 mm.
fn compressed(skeleton: &Skeleton, clip: &Clip) -> Clip {
    let places: Vec<Vec3> = (0..skeleton.joints().len())
        .map(|joint| skeleton.whole(skeleton.rest(), joint).translation)
        .collect();
    let skin = Skin { bones: places.iter().map(|&place| Pose::at(-place).into()).enumerate().collect() };
    let vertices = places.iter().zip(0..).flat_map(|(&place, bone)| {
        [Vec3::X, Vec3::Z].map(|axis| (place + axis * 0.1, Influence::whole(bone)))
    });
    clip.compressed(skeleton, &skin, &vertices.collect::<Vec<_>>(), 1e-3)
}

fn main() -> Result<(), AnimationError> {
    let (skeleton, [_, walk, run, wave]) = (humanoid::skeleton(), humanoid::clips());
    let legs =
        Layer::new(vec![State::new(Motion::line(0, vec![(1.0, walk.clone().into()), (3.0, run.into())])?)]);
    let mut arm = Layer::new(vec![State::new(wave)]);
    arm.mask = skeleton.find("right_shoulder").map(|shoulder| skeleton.mask(&[shoulder]));
    let mut cases = [
        sampling("sample, slerp", &skeleton, walk.clone()),
        sampling("sample, nlerp", &skeleton, walk.clone().with_nlerp()),
        sampling("sample, compressed", &skeleton, compressed(&skeleton, &walk)),
        blending("two clips blended, with root motion", &skeleton, vec![legs.clone()])?,
        blending("the same under a masked layer", &skeleton, vec![legs, arm])?,
    ];
    let (mut postures, mut times) =
        (vec![skeleton.rest().clone(); CHARACTERS], vec![Vec::new(); cases.len()]);
    for frame in 0..FRAMES {
        for ((_, work), times) in cases.iter_mut().zip(&mut times) {
            let start = Instant::now();
            postures
                .iter_mut()
                .enumerate()
                .for_each(|(character, posture)| work(character, frame, black_box(posture)));
            times.push(start.elapsed());
        }
    }
    let joints = skeleton.joints().len();
    println!(
        "{CHARACTERS} characters of {joints} joints\n{:<38} {:>10} {:>12}",
        "", "ms a frame", "ns a joint"
    );
    for ((name, _), mut times) in cases.into_iter().zip(times) {
        times.sort();
        let median = times[FRAMES / 2].as_secs_f64();
        println!("{name:<38} {:>10.2} {:>12.1}", median * 1e3, median * 1e9 / (CHARACTERS * joints) as f64);
    }
    Ok(())
}
