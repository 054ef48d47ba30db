#![no_main]

use ripplet_fuzz::{plant, samples};
use ripplet_scene::{BuiltIn, fuzz};

const OVERRIDDEN: &str = r#"[shape]
"水箱" = { mesh = "parts\new\tank.stl", unit = "mm", up = "z" }
lid = { hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] }
#set shape."水箱".mesh="parts\\old.obj"
#set shape.lid.hull[3].2=1e-3
#set body.a={ shape.base = "lid" }
"#;

libfuzzer_sys::fuzz_target!(
    init: {
        plant(BuiltIn::ALL.iter().map(|scene| (scene.name().into(), scene.text().into())));
        plant(samples::as_editors_save("overridden", OVERRIDDEN));
        plant([("everything".into(), samples::SCENE.into())]);
    },
    |bytes: &[u8]| drop(fuzz::scene(bytes).map_err(|error| error.to_string()))
);
