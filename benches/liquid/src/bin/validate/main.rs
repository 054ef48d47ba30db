//! Repeats three published experiments at several spacings, and plots them beside the measurements.

mod cavity;
mod chart;
mod column;
mod curve;
mod obstacle;

use anyhow::{Context, Result, bail};
use chart::Chart;
use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "usage: validate DATA_FOLDER PLOT_FOLDER [column|obstacle|cavity]...";

/// An error against the measurements, for each run from the coarsest to the finest.
struct Figure {
    name: &'static str,
    errors: Vec<f32>,
    /// For the finest run.
    limit: f32,
    /// Whether the finest must beat the coarsest. It need not where the model's own error leads.
    converges: bool,
    /// One that docs/limits.md lists as out of reach does not fail the run.
    is_required: bool,
}

struct Outcome {
    charts: Vec<Chart>,
    figures: Vec<Figure>,
}

type Experiment = fn(&Path) -> Result<Outcome>;
const EXPERIMENTS: [(&str, Experiment); 3] =
    [("column", column::run), ("obstacle", obstacle::run), ("cavity", cavity::run)];

impl Figure {
    fn is_met(&self) -> bool {
        let (coarsest, finest) = (self.errors[0], self.errors[self.errors.len() - 1]);
        finest <= self.limit && (!self.converges || finest < coarsest)
    }
}

fn validate() -> Result<bool> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [data, plots, chosen @ ..] = &arguments[..] else { bail!(USAGE) };
    if let Some(unknown) = chosen.iter().find(|name| EXPERIMENTS.iter().all(|known| known.0 != *name)) {
        bail!("there is no experiment `{unknown}`\n{USAGE}");
    }
    std::fs::create_dir_all(plots).with_context(|| format!("cannot make {plots}"))?;
    let mut is_met = true;
    for (name, run) in EXPERIMENTS {
        if chosen.is_empty() || chosen.iter().any(|own| own == name) {
            let Outcome { charts, figures } = run(data.as_ref())?;
            charts.iter().try_for_each(|chart| chart.draw(plots.as_ref()))?;
            for figure in figures {
                let verdict = if figure.is_met() { "met" } else { "MISSED" };
                println!("{name}, {}: {:.3?}, limit {}: {verdict}", figure.name, figure.errors, figure.limit);
                is_met &= figure.is_met() || !figure.is_required;
            }
        }
    }
    Ok(is_met)
}

fn main() -> ExitCode {
    validate().map(|is_met| ExitCode::from(u8::from(!is_met))).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
