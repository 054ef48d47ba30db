//! Runs the real program in a folder of its own.

#![allow(dead_code, reason = "each test file uses a part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const FALLING_BALL: &str = r#"format = 1
duration = 0.5
[body.ball]
shape = { sphere = 0.1 }
position = [0, 2, 0]
[probe.ball]
measure = "position"
of = "ball"
"#;

pub struct Folder(pub PathBuf);

impl Folder {
    /// Empty but for `scene.toml`.
    pub fn with_scene(name: &str, scene: impl AsRef<[u8]>) -> Self {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        fs::write(path.join("scene.toml"), scene).unwrap();
        Self(path)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ripplet"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.join(file)).unwrap()
    }

    pub fn report(&self) -> serde_json::Value {
        serde_json::from_str(&self.read("out/report.json")).unwrap()
    }

    pub fn files_in(&self, folder: &str) -> Vec<String> {
        let entries = self.0.join(folder).read_dir().into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Decodes every frame of the preview, and returns their delays in hundredths of a second.
    pub fn preview_delays(&self) -> Vec<u16> {
        let mut decoder = gif::Decoder::new(fs::File::open(self.0.join("out/preview.gif")).unwrap()).unwrap();
        assert_eq!((decoder.width(), decoder.height()), (640, 400));
        std::iter::from_fn(|| decoder.read_next_frame().unwrap().map(|frame| frame.delay)).collect()
    }
}
