//! `ripplet render`.

mod common;

use common::{FALLING_BALL, Folder};
use std::process::Command;

const SMALL: &str = "render scene.toml --out out --size 48x32 --samples 1 --fps 10";

fn has_adapter(folder: &Folder) -> bool {
    let output = folder.command(&format!("{SMALL} --duration 0 --out trial")).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr).into_owned();
    ripplet_compute::gpu::for_tests(if complaint.contains("no graphics adapter") {
        Err(complaint)
    } else {
        Ok(())
    })
    .is_some()
}

#[test]
fn it_writes_frames_a_still_a_gif_and_a_video() {
    let folder = Folder::with_scene("render", FALLING_BALL);
    if !has_adapter(&folder) {
        return;
    }
    folder.succeed(SMALL);
    let frames = |folder: &Folder| {
        folder.files_in("out").into_iter().filter(|name| name.starts_with("frame_")).collect::<Vec<_>>()
    };
    assert_eq!(frames(&folder), (0..6).map(|number| format!("frame_0000{number}.png")).collect::<Vec<_>>());
    let read = |name: &str| std::fs::read(folder.0.join("out").join(name)).unwrap();
    let last = read("frame_00005.png");
    assert_eq!((&last[1..4], last[19], last[23]), (&b"PNG"[..], 48, 32));
    assert_ne!(last, read("frame_00000.png"));

    folder.succeed(&format!("{SMALL} --still"));
    assert_eq!(read("still.png"), last);
    folder.succeed(&format!("{SMALL} --still --fps 1 --set camera.a.playback=1 --set camera.b.distance=9"));
    assert_ne!(read("still.png"), read("frame_00000.png"));
    let other = format!(
        "{SMALL} --still --fps 1 --set camera.a.playback=1 --set camera.b.distance=9 --resume --camera b"
    );
    assert!(String::from_utf8_lossy(&folder.command(&other).output().unwrap().stderr).contains("camera `a`"));
    // A shorter film leaves none of the longer one's frames.
    folder.succeed(&format!("{SMALL} --duration 0.1"));
    assert_eq!(frames(&folder).len(), 2);
    folder.succeed(&format!("{SMALL} --duration 0.1 --format jpg"));
    assert_eq!(frames(&folder).len(), 4);

    folder.succeed(&format!("{SMALL} --format gif --overlay wireframe,contacts,joints,boxes,sleep"));
    let mut decoder = gif::Decoder::new(std::io::Cursor::new(read("film.gif"))).unwrap();
    assert_eq!(
        std::iter::from_fn(|| decoder.read_next_frame().unwrap().map(|frame| frame.delay))
            .collect::<Vec<_>>(),
        [10; 6]
    );

    let video = folder.command(&format!("{SMALL} --format mp4 --size 47x31")).output().unwrap();
    let count = "-v error -count_frames -show_entries stream=nb_read_frames,width -of csv=p=0 out/film.mp4";
    match Command::new("ffprobe").args(count.split(' ')).current_dir(&folder.0).output() {
        Ok(counted) => assert_eq!(String::from_utf8_lossy(&counted.stdout).trim(), "48,6"),
        Err(_) => assert_eq!(video.status.code(), Some(2)),
    }
}

#[test]
fn what_it_refuses_is_named_and_nothing_is_written() {
    let folder = Folder::with_scene("render-refused", FALLING_BALL);
    std::fs::write(folder.0.join("short.cube"), "LUT_3D_SIZE 2\n0 0 0\n").unwrap();
    std::fs::write(folder.0.join("commas.cube"), "LUT_3D_SIZE 2\n0,5 0 0\n").unwrap();
    let mut faults = vec![
        ("--size 640", "1920x1080"),
        ("--fps 0", "frames in a second"),
        ("--still --format gif", "png or jpg"),
        ("--format mp4", "ffmpeg"),
        ("--camera side", "no such camera"),
        ("--overlay x-ray", "wireframe"),
        ("--set body.ball.material=gold", "no material named `gold`"),
        ("--set body.ball.material.texture=wood.png", "wood.png: no such file"),
        ("--set body.ball.model.file=scene.toml", "use .gltf or .glb"),
        ("--set camera.main.grade=short.cube", "its size needs 8"),
        ("--set camera.main.grade=commas.cube", "commas.cube:2"),
    ];
    if has_adapter(&folder) {
        faults.extend([
            ("--size 0x9", "`size`"),
            ("--samples 9", "`samples`"),
            ("--set sky.picture=short.cube", "Radiance"),
        ]);
    }
    for (flags, cause) in faults {
        let output = folder.command(&format!("{SMALL} {flags}")).env("PATH", "").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains(cause), "{flags}: {message}");
        assert!(!folder.0.join("out").exists(), "{flags}");
    }
}

#[test]
fn with_no_adapter_it_says_what_to_install_and_run_still_makes_its_preview() {
    let folder = Folder::with_scene("render-blind", FALLING_BALL);
    // The program is built without that backend.
    let output = folder.command(SMALL).env("WGPU_BACKEND", "gl").output().unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("mesa-vulkan-drivers")
    );
    assert!(!folder.0.join("out").exists());
    assert!(
        folder
            .command("run scene.toml --out out")
            .env("WGPU_BACKEND", "gl")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(folder.preview_delays().len() > 10);
}
