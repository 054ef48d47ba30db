//! A scene, and bakes of it.

use crate::errors::{bad_input, of_program};
use pyo3::prelude::*;
use ripplet_cli::Failure;
use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// How long work goes on before Python may handle a signal.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);

/// It never changes: an override gives a new one.
#[pyclass(frozen, module = "ripplet._native")]
pub(crate) struct Scene(pub ripplet_scene::Scene);

#[pymethods]
impl Scene {
    #[staticmethod]
    fn open(path: PathBuf) -> PyResult<Self> {
        ripplet_scene::Scene::open(path).map(Self).map_err(bad_input)
    }

    #[staticmethod]
    fn parse(path: PathBuf, text: &str) -> PyResult<Self> {
        ripplet_scene::Scene::parse(path, text).map(Self).map_err(bad_input)
    }

    fn name(&self) -> String {
        self.0.name()
    }

    /// Each is where it is from, and `KEY=VALUE`.
    fn overridden(&self, assignments: Vec<(String, String)>) -> PyResult<Self> {
        let mut scene = self.0.clone();
        assignments.iter().try_for_each(|(origin, own)| scene.set_from(origin, own)).map_err(bad_input)?;
        Ok(Self(scene))
    }

    fn to_toml(&self, rename: &Bound<'_, PyAny>) -> PyResult<String> {
        let mut failure = None;
        let text = self.0.to_toml(|file| {
            let name = rename.call1((file,)).and_then(|name| name.extract());
            name.unwrap_or_else(|error| (failure = Some(error), String::new()).1)
        });
        failure.map_or(Ok(text), Err)
    }

    /// Returns the folder. An exception from a signal or from `progress` stops the bake as Ctrl-C stops the program's.
    fn bake(
        &self,
        py: Python<'_>,
        command: &str,
        flags: Vec<OsString>,
        warn: Py<PyAny>,
        progress: Py<PyAny>,
    ) -> PyResult<PathBuf> {
        py.detach(|| {
            let mut warnings = Vec::new();
            let planned =
                ripplet_cli::plan(command, self.0.clone(), flags, &mut |text| warnings.push(text.to_owned()));
            let (mut bake, folder) = planned.map_err(of_program)?;
            let tell = |texts: &[String]| {
                Python::attach(|py| texts.iter().try_for_each(|text| warn.call1(py, (text,)).map(drop)))
            };
            tell(&warnings)?;
            let (steps, told) = (bake.simulation().total_steps(), bake.simulation().warnings().len());
            let (mut asked, mut answer) = (None::<Instant>, Ok(()));
            let report = bake.run(|so_far| {
                if asked.is_none_or(|time| time.elapsed() > PATIENCE) {
                    answer = Python::attach(|py| {
                        py.check_signals().and_then(|()| progress.call1(py, (so_far.steps, steps)).map(drop))
                    });
                    asked = Some(Instant::now());
                }
                if answer.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            answer?;
            report.map_err(|error| of_program(Failure::Io(error)))?;
            Python::attach(|py| progress.call1(py, (steps, steps)).map(drop))?;
            tell(bake.simulation().warnings().get(told..).unwrap_or_default())?;
            Ok(folder)
        })
    }
}
