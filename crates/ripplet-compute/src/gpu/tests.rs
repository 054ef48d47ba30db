//! Each primitive against its twin on the CPU.

use super::*;
use crate::{Keyed, RadixSorter, Real, Record, Team, exclusive_scan, vec3};
use std::sync::{LazyLock, Mutex};

const PROBES: Shader = Shader {
    source: "
var<storage, read_write> numbers: array<u32>;
var<storage, read_write> visits: array<u32>;
var<storage, read_write> pairs: array<vec2u>;
var<storage, read_write> records: array<vec4f>;

fn visit(index: Item) {
    visits[index] += 1u;
}

fn close_after(index: Item, rounds: u32) {
    if visits[0] == rounds { close_gate(); }
}

fn tally_records(index: Lane) {
    tally(0u, select(vec4f(0.0), records[index], index < item_count), true);
    tally(1u, select(vec4f(-HUGE), records[index], index < item_count), false);
}

fn measure_angles(index: Item) {
    records[index].w = angle(records[index].y, records[index].x);
}

fn ask_for_pairs(row: Item) {
    ask_colour(row, vec4u(pairs[row], NONE, NONE), row);
}

fn count_ends(row: Row) {
    let before = vec2u(visits[pairs[row].x], visits[pairs[row].y]);
    visits[pairs[row].x] = before.x + 1u;
    visits[pairs[row].y] = before.y + 1u;
}
",
    constants: Vec::new,
    layouts: &[],
    parts: &[],
};

static PROGRAM: LazyLock<Program> = LazyLock::new(|| Program::new(&[PROBES]));
const SIZES: [usize; 8] = [0, 1, 63, 64, 257, 2048, 2049, 70_001];

fn gpu() -> Option<Gpu> {
    static KEPT: Mutex<Option<std::sync::Arc<Context>>> = Mutex::new(None);
    for_tests(Context::shared(&KEPT, &PROGRAM)).map(Gpu::new)
}

fn read<T: Layout>(gpu: &mut Gpu, name: &str, count: usize) -> Vec<T> {
    gpu.fetch([(name, count)]).unwrap()[0].items().collect()
}

#[test]
fn the_scan_is_that_of_the_cpu() {
    let (Some(mut gpu), mut random) = (gpu(), fastrand::Rng::with_seed(1)) else { return };
    for count in SIZES {
        let mut values: Vec<u32> = (0..count).map(|_| random.u32(0..9)).collect();
        gpu.write("numbers", values.iter().copied());
        gpu.scan("numbers", count, None);
        let total = exclusive_scan(Team::default(), &mut values);
        values.push(total);
        assert_eq!(read::<u32>(&mut gpu, "numbers", count + 1), values, "of {count}");
    }
}

#[test]
fn the_sort_is_that_of_the_cpu_and_each_key_is_found() {
    let (Some(mut gpu), mut random) = (gpu(), fastrand::Rng::with_seed(2)) else { return };
    for (count, bits) in SIZES.into_iter().flat_map(|count| [(count, 3), (count, 13), (count, 32)]) {
        let mut keyed: Vec<_> =
            (0..count as u32).map(|index| Keyed { key: random.u64(..1 << bits), index }).collect();
        let pairs =
            |keyed: &[Keyed]| keyed.iter().map(|item| (item.key as u32, item.index)).collect::<Vec<_>>();
        gpu.write("pairs", pairs(&keyed));
        gpu.sort("pairs", count, bits);
        gpu.find_starts("pairs", count, "numbers", 8);
        RadixSorter::default().sort(Team::default(), &mut keyed, bits);
        assert!(read::<(u32, u32)>(&mut gpu, "pairs", count) == pairs(&keyed), "{count} of {bits} bits");
        let starts: Vec<_> = (0..=8).map(|key| keyed.partition_point(|item| item.key < key) as u32).collect();
        assert_eq!(read::<u32>(&mut gpu, "numbers", 9), starts);
    }
}

#[test]
fn a_reduction_gives_the_sum_and_the_largest() {
    let (Some(mut gpu), mut random) = (gpu(), fastrand::Rng::with_seed(3)) else { return };
    for count in SIZES.into_iter().skip(1) {
        // Whole numbers add up exactly in any order.
        let values: Vec<f32> = (0..count).map(|_| random.i32(-99..-9) as f32).collect();
        gpu.write("records", values.iter().map(|&value| Record::new(vec3(1.0, 0.0, 0.0), value)));
        gpu.reserve_tallies(count, 2);
        gpu.run("tally_records", count, ());
        gpu.total(count, [1, 2]);
        let totals = read::<Record>(&mut gpu, "totals", 2);
        assert_eq!([totals[0].xyz().x, totals[0].w()], [count as f32, values.iter().sum()]);
        assert_eq!(totals[1].w(), values.iter().copied().fold(f32::MIN, f32::at_least));
    }
}

#[test]
fn angles_are_those_of_libm() {
    let Some(mut gpu) = gpu() else { return };
    let points = (-100..=100).map(|step| libm::sincosf(step as f32 * 0.0314));
    gpu.write("records", points.map(|(y, x)| Record::new(vec3(x, y, 0.0), 0.0)));
    gpu.run("measure_angles", 201, ());
    for point in read::<Record>(&mut gpu, "records", 201) {
        assert!((point.w() - libm::atan2f(point.xyz().y, point.xyz().x)).abs() < 1e-6);
    }
}

#[test]
fn a_list_that_overflows_says_so_and_grows() {
    let Some(mut gpu) = gpu() else { return };
    let mut list = gpu.new_list();
    for (fits, visited) in [(false, list.capacity), (true, 3000)] {
        gpu.write("numbers", [3u32; 1000]);
        gpu.scan("numbers", 1000, Some(&list));
        gpu.clear("visits", 4000);
        gpu.run("visit", &list, ());
        let [lengths, visits] = gpu.fetch([List::LENGTHS, ("visits", 4000)]).unwrap();
        assert_eq!((list.fits(&lengths), list.length), (fits, 3000));
        assert_eq!(visits.items::<u32>().sum::<u32>() as usize, visited);
    }
}

#[test]
fn a_closed_gate_stops_dispatches_of_every_size() {
    let Some(mut gpu) = gpu() else { return };
    for count in [1, 1089, 100_000, 2_200_000] {
        gpu.clear("visits", count + 1);
        gpu.open_gate();
        gpu.gated(|gpu| {
            for _ in 0..5 {
                gpu.run("visit", count, ());
                gpu.run("close_after", 1, (2u32,));
            }
        });
        let visits = read::<u32>(&mut gpu, "visits", count + 1);
        assert!(visits[..count].iter().all(|&visits| visits == 2) && visits[count] == 0, "of {count}");
    }
}

#[test]
fn no_two_rows_of_a_colour_share_a_node_and_none_is_dropped() {
    let (Some(mut gpu), mut random) = (gpu(), fastrand::Rng::with_seed(4)) else { return };
    for (rows, nodes, hub) in [(300, 100, 0), (20_000, 9000, 150)] {
        let pair = |row| (if row < hub { 0 } else { random.u32(0..nodes / 2) }, random.u32(nodes / 2..nodes));
        let pairs: Vec<(u32, u32)> = (0..rows).map(pair).collect();
        let mut degrees = vec![0u32; nodes as usize];
        pairs.iter().flat_map(|&(a, b)| [a, b]).for_each(|node| degrees[node as usize] += 1);
        gpu.write("pairs", pairs.iter().copied());

        let [mut on_device, mut on_host] = ["device", "host"].map(Colours::new);
        Colours::reserve(&mut gpu, rows);
        gpu.run("ask_for_pairs", rows, ());
        on_device.begin(&mut gpu, rows, nodes as usize);
        let [sizes] = gpu.fetch([on_device.sizes()]).unwrap();
        on_device.finish(&mut gpu, rows.into(), rows, sizes).unwrap();
        let colours = read::<u32>(&mut gpu, "colour_of", rows);
        let uses: std::collections::BTreeSet<_> =
            pairs.iter().zip(&colours).flat_map(|(&(a, b), &colour)| [(a, colour), (b, colour)]).collect();
        assert_eq!(uses.len(), 2 * rows);
        assert!(colours.iter().max() < degrees.iter().max().map(|degree| 2 * degree).as_ref());

        on_host.upload(&mut gpu, nodes as usize, rows, |row| pairs[row].into());
        for colours in [on_device, on_host] {
            gpu.clear("visits", nodes as usize);
            colours.sweep(&mut gpu, "count_ends", ());
            assert!(read::<u32>(&mut gpu, "visits", nodes as usize) == degrees);
        }
    }
}

#[test]
fn a_buffer_keeps_its_items_as_it_grows_and_one_too_large_is_named() {
    let Some(mut gpu) = gpu() else { return };
    gpu.write("numbers", [7u32, 8]);
    gpu.reserve("numbers", 100_000);
    assert_eq!(read::<u32>(&mut gpu, "numbers", 3), [7, 8, 0]);
    gpu.reserve("records", 1 << 30);
    gpu.run("measure_angles", 1 << 30, ());
    let message = gpu.fetch([("numbers", 1)]).err().unwrap().to_string();
    assert!(message.contains("too little memory: `records` needs 16384 MiB"), "{message}");
}

#[test]
fn a_lost_device_is_an_error() {
    let Some(mut gpu) = for_tests(Context::open(&PROGRAM)).map(Gpu::new) else { return };
    gpu.write("visits", [1u32]);
    gpu.context.device.destroy();
    gpu.run("visit", 1, ());
    assert!(matches!(gpu.fetch([("visits", 1)]), Err(GpuError::Lost(_))));
}

#[test]
fn an_adapter_with_too_few_bindings_is_told_so() {
    let lack = context::check_limits(&wgpu::Limits::downlevel_defaults()).unwrap_err();
    assert!(lack.starts_with("offers 4 storage buffers in a kernel"), "{lack}");
}
