//! Water with bodies and cloth in it.

use crate::{Body, Cloth, Contents, Liquid, Scene, dam_break};

/// Crates of half the density of water, `step` apart in a level grid that begins at `first`.
fn crates([columns, rows]: [u16; 2], first: [f32; 3], step: [f32; 2]) -> Vec<Body> {
    let place = |index: u16| {
        [
            first[0] + step[0] * f32::from(index % columns),
            first[1],
            first[2] + step[1] * f32::from(index / columns),
        ]
    };
    (0..columns * rows).map(|index| Body { density: 500.0, ..Body::dynamic(0, place(index)) }).collect()
}

/// The dam break, with 100 crates on the block and a cow in its way.
pub fn dam_break_coupled() -> Scene {
    let mut scene = Scene { name: "dam-break-coupled", ..dam_break(1.0) };
    if let Contents::Liquid(liquid) = &mut scene.contents {
        (liquid.crates, liquid.crate_side) = (crates([10, 10], [0.05, 0.84, 0.05], [0.1; 2]), 0.08);
        liquid.obstacle = Some(("spot.obj", [2.0, 0.5, 0.5]));
    }
    scene
}

/// 10,000 particles slosh along a tank with 20 crates and a sheet of cloth on them.
pub fn tank() -> Scene {
    let liquid = Liquid {
        crates: crates([4, 5], [0.2, 0.6, 0.125], [0.25, 0.25]),
        crate_side: 0.2,
        cloth: Some((Cloth { resolution: 32, side: 0.8, mass: 0.128, pinned: [0; 2] }, [1.15, 0.55, 0.225])),
        ..Liquid::plain([2.4, 1.5, 1.25], [2.0, 0.5, 1.25], 0.05)
    };
    Scene { gravity: 9.81, ..Scene::stepped("tank", 300, Contents::Liquid(liquid)) }
}
