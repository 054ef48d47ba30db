use super::*;
use ripplet::vec3;
use ripplet_scene::Machine;

struct Rig(Runner);

impl Rig {
    fn new(text: &str) -> Self {
        let mut rig = Self(Runner::new());
        rig.load(text);
        rig
    }

    fn load(&mut self, text: &str) -> Arc<Sight> {
        self.order(Order::Load(Arc::new(Scene::parse("scene.toml", text).unwrap()), 1))
    }

    fn order(&mut self, order: Order) -> Arc<Sight> {
        self.0.send(order);
        let status = loop {
            let status = self.0.status();
            if !self.0.is_behind(&status) {
                break status;
            }
            std::thread::sleep(std::time::Duration::from_micros(200));
        };
        assert!(
            status.failure.is_none() && status.error.is_none(),
            "{:?} {:?}",
            status.failure,
            status.error
        );
        status.sight.unwrap()
    }

    fn steps(&mut self, count: u32) -> Arc<Sight> {
        (0..count).for_each(|_| self.0.send(Order::Step));
        self.order(Order::Wake)
    }
}

const GROUND: &str = "body.ground = { motion = 'fixed', shape.plane = [0, 1, 0] }\n";

#[test]
fn scrubbing_back_and_going_on_gives_the_bits_of_a_plain_run() {
    let text = format!(
        "{GROUND}fluid.w = {{ spacing = 0.04, fill = [{{ shape.sphere = 0.12, position = [0, 0.2, 0] }}] }}
        force.f = {{ swirl = 5 }}\nbody.b = {{ shape.sphere = 0.1, position = [0, 0.5, 0] }}\nprobe.e.measure = 'energy'"
    );
    let mut plain = Scene::parse("scene.toml", &text).unwrap().compile(Machine::default()).unwrap();
    let hashes: Vec<u64> = (0..=40).map(|_| (plain.world().state_hash(), plain.step()).0).collect();
    let mut rig = Rig::new(&text);
    assert_eq!(rig.steps(30).hash, hashes[30]);
    let back = rig.order(Order::Seek(17));
    assert!(back.step <= 17 && back.hash == hashes[back.step as usize] && back.last_step == 30);
    let painted = rig.load(&format!(
        "{}\ncamera.main.azimuth = 9",
        text.replace("sphere = 0.1,", "sphere = 0.1, color = '#ff0000',")
    ));
    assert!((painted.step, painted.last_step, painted.is_touched) == (back.step, 30, false));
    assert_eq!(rig.order(Order::Seek(99)).hash, hashes[30]);
    let back = rig.order(Order::Seek(17));
    assert_eq!(rig.steps(40 - back.step as u32).hash, hashes[40]);
    assert_eq!(rig.0.records().0["e"].len(), 41);

    let (_, bytes) = rig.order(Order::Wake).snapshots;
    rig.order(Order::Budget(bytes / 2));
    assert!(rig.steps(40).snapshots.1 <= bytes / 2);
    assert_eq!(rig.order(Order::Reset).hash, hashes[0]);
}

#[test]
fn a_live_edit_holds_after_scrubbing_to_before_it() {
    let scene = |gravity: f32| format!("gravity = [0, {gravity}, 0]\nbody.b.shape.sphere = 0.1");
    let mut rig = Rig::new(&scene(0.0));
    rig.steps(10);
    let edited = rig.load(&scene(-10.0));
    assert!(edited.step == 10 && edited.is_touched);
    rig.steps(10);
    rig.order(Order::Seek(5));
    let height = rig.steps(60).frame.bodies[0].poses[0].position.y;
    assert!((height + 5.0).abs() < 0.1, "{height}");
    assert_eq!(rig.load(&scene(-10.0).replace("0.1", "0.2")).step, 0);
}

#[test]
fn a_hand_lifts_anything_that_can_move_and_lets_it_fall() {
    let things = [
        "body.it = { shape.box = [0.2, 0.2, 0.2], position = [0, 0.1, 0] }",
        "cloth.it = { grid = { size = [0.4, 0.4], cells = [8, 8] }, position = [0, 0.01, 0] }",
        "rope.it = { points = [[-0.3, 0.02, 0], [0.3, 0.02, 0]] }",
        "soft_body.it = { shape.box = [0.2, 0.2, 0.2], cell = 0.1, position = [0, 0.1, 0] }",
    ];
    for thing in things {
        let mut rig = Rig::new(&format!("{GROUND}{thing}"));
        let heights = |sight: Arc<Sight>| {
            let frame = &sight.frame;
            let poses = frame.bodies.iter().filter(|group| !group.fixed).map(|group| group.poses[0].position);
            let skins = frame.cloths.iter().chain(&frame.soft_bodies).flat_map(|own| own.positions.clone());
            let all = poses.chain(skins).chain(frame.ropes.iter().flat_map(|own| own.points.clone()));
            all.fold([f32::MAX, f32::MIN], |[low, high], at| [low.min(at.y), high.max(at.y)])
        };
        rig.steps(5);
        rig.order(Order::Grab(thing.split(' ').next().unwrap().into(), vec3(0.0, 0.2, 0.0)));
        rig.order(Order::Pull(vec3(0.0, 1.0, 0.0)));
        let [low, high] = heights(rig.steps(90));
        assert!(low > 0.5 && (0.85..1.1).contains(&high), "{thing}: {low} to {high}");
        let held = rig.order(Order::Wake).step;
        rig.order(Order::Pull(vec3(0.0, -0.3, 0.0)));
        let [low, _] = heights(rig.steps(60));
        assert!(low > -0.03, "{thing} is pulled through the ground, to {low}");
        // Going back to when it was held must not bring the hand back.
        rig.order(Order::Release);
        rig.order(Order::Seek(held));
        let [low, _] = heights(rig.steps(90));
        assert!(low < 0.15, "{thing}: {low}");
    }
}

#[test]
fn keys_drive_a_character_and_a_car() {
    let mut rig = Rig::new(&format!("{GROUND}character.c.walk = [0, 0, 1]\nvehicle.v.position = [0, 0, 20]"));
    let keys = Steering { forward: 1.0, ahead: Vec3::X, ..Steering::default() };
    rig.order(Order::Steer(Some(("character.c".into(), keys))));
    let walker = rig.steps(60).frame.travellers[0];
    assert!((walker.x - 3.0).abs() < 0.1 && walker.z.abs() < 1e-3, "{walker:?}");
    rig.order(Order::Steer(Some(("vehicle.v".into(), Steering { left: 1.0, ..keys }))));
    let car = rig.steps(90).frame.travellers[1];
    assert!(car.x > 1.0 && car.z < 19.8, "{car:?}");
}
