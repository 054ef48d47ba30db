//! A pile is rammed under a cloth and a jet. Restored in another process, it repeats every frame's bits and events.

use crate::support::*;
use ripplet::*;
use std::path::Path;
use std::process::Command;

const SAVES: [u32; 4] = [1, 90, 105, 200];

fn scene() -> Result<World, Error> {
    let (mut world, cube) = (World::new(), cuboid([0.3; 3]));
    world.add_body(ground())?;
    // It meets the pile in frame 80.
    let pusher = Body::kinematic(cuboid([0.2, 0.5, 1.0])).position([-0.85 - 2.0 * 80.0 * DT, 0.26, 0.0]);
    world.add_body(pusher.velocity([2.0, 0.0, 0.0]))?;
    for index in 0..125_u8 {
        let site = Vec3::from([index % 5, index / 25, index / 5 % 5].map(f32::from));
        world.add_body(
            Body::dynamic(cube.clone()).report_contacts(true).position(site * 0.3 + vec3(-0.6, 0.15, -0.6)),
        )?;
    }
    world.add_cloth(Cloth::grid([1.8; 2], [31, 31]).position([0.0, 1.55, 0.0]))?;
    let water = world.add_fluid(Fluid::new(0.01))?;
    world.add_emitter(Emitter::disc(water, 0.025).speed(2.0).position([0.0, 1.7, 0.0]))?;
    // What has run off the scene goes.
    world.add_drain(Drain::outside(cuboid([2.4, 4.0, 2.4])))?;
    Ok(world)
}

/// Takes the step that ends `frame`, and describes it.
fn play(world: &mut World, frame: u32) -> String {
    if frame == 100 {
        let (cube, _) = world.bodies().nth(40).unwrap();
        world.remove_body(cube).unwrap();
    } else if frame == 110 {
        world
            .add_body(Body::dynamic(cuboid([0.3; 3])).report_contacts(true).position([0.5, 2.0, 0.3]))
            .unwrap();
    }
    world.step(DT).unwrap();
    format!("{frame} {:x} {:?}", world.state_hash(), world.events())
}

/// With `RESUME` set, the test is its own second process.
fn check(test: &str, frames: u32, resumptions: &[(u32, usize)]) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    let (file, log) = (|frame: u32| folder.join(format!("{frame}.snapshot")), folder.join("frames.txt"));
    if let Ok(number) = std::env::var("RESUME") {
        let ((saved, threads), mut world) = (resumptions[number.parse::<usize>().unwrap()], World::new());
        world.set_threads(threads).unwrap();
        world.restore(&Snapshot::from_bytes(&std::fs::read(file(saved)).unwrap()).unwrap());
        let expected = std::fs::read_to_string(log).unwrap();
        for (frame, expected) in (1..).zip(expected.lines()).skip(saved as usize) {
            assert_eq!(play(&mut world, frame), expected);
        }
        return println!("reached {:.0}", world.time() * 60.0);
    }
    std::fs::create_dir_all(&folder).unwrap();
    let (mut world, mut lines) = (scene().unwrap(), Vec::new());
    for frame in 1..=frames {
        lines.push(play(&mut world, frame));
        if SAVES.contains(&frame) {
            std::fs::write(file(frame), world.save().to_bytes()).unwrap();
        }
    }
    assert!(
        lines[85..].iter().any(|line| line.contains("ContactEnded"))
            && world.particle_positions().len() > 1000
    );
    std::fs::write(&log, lines.join("\n")).unwrap();
    for (number, resumption) in resumptions.iter().enumerate() {
        let mut process = Command::new(std::env::current_exe().unwrap());
        process.args(["--include-ignored", "--nocapture", "--exact", &format!("rollback::{test}")]);
        let output = process.env("RESUME", number.to_string()).output().unwrap();
        let [said, complaint] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
        assert!(said.contains(&format!("reached {frames}")), "{resumption:?}: {complaint}");
    }
}

#[test]
#[ignore = "slow: 10 s of a jet on a cloth, thirteen times"]
fn every_save_goes_on_alike_on_any_threads() {
    let all: Vec<_> = SAVES.into_iter().flat_map(|frame| [1, 2, 8].map(|threads| (frame, threads))).collect();
    check("every_save_goes_on_alike_on_any_threads", 600, &all);
}

#[test]
#[ignore = "slow: 2 s of a jet on a cloth"]
fn saves_round_the_edits_go_on_alike() {
    check("saves_round_the_edits_go_on_alike", 115, &[(90, 1), (105, 8)]);
}
