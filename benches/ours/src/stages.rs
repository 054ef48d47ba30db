//! Where the time of a step goes.

use ripplet::StepStats;

pub fn print_means(steps: &[StepStats]) {
    if steps.is_empty() {
        return;
    }
    let mean = |field: fn(&StepStats) -> f64| steps.iter().map(field).sum::<f64>() / steps.len() as f64;
    macro_rules! print_fields {
        ($($time:ident),*; $($count:ident),*) => {
            eprint!("mean ms:");
            $(eprint!(" {} {:.3}", stringify!($time), mean(|step| 1e3 * step.$time.as_secs_f64()));)*
            eprint!("\nmean counts:");
            $(eprint!(" {} {:.1}", stringify!($count), mean(|step| step.$count as f64));)*
            eprintln!();
        };
    }
    print_fields!(
        controllers, pairs, contacts, islands, solve, sweep, sleep, events;
        awake_bodies, awake_joints, near_pairs, touching_pairs, awake_islands, sleeping_islands, substeps
    );
}
