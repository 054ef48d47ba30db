//! `probes.csv`.

use super::{Mark, Spool};
use std::io::{self, Write};
use std::path::Path;

pub(super) struct ProbeTable(Spool);

impl ProbeTable {
    pub fn create<'a>(path: &Path, columns: impl Iterator<Item = &'a str>) -> io::Result<Self> {
        let mut file = Spool::create(path)?;
        write!(file, "time")?;
        for column in columns {
            // A spreadsheet would run it as a formula.
            let guard = if column.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
            let column = format!("{guard}{column}");
            if column.contains([',', '"', '\n', '\r']) {
                write!(file, ",\"{}\"", column.replace('"', "\"\""))?;
            } else {
                write!(file, ",{column}")?;
            }
        }
        writeln!(file)?;
        Ok(Self(file))
    }

    pub fn reopen(path: &Path, mark: Mark) -> io::Result<Self> {
        Spool::reopen(path, mark).map(Self)
    }

    pub fn mark(&mut self) -> io::Result<Mark> {
        self.0.mark()
    }

    pub fn append(&mut self, time: f64, values: &[f64]) -> io::Result<()> {
        write!(self.0, "{time}")?;
        for &value in values {
            // The shortest digits that give the value back: most were single precision to begin with.
            match value as f32 {
                single if f64::from(single) == value => write!(self.0, ",{single:?}")?,
                _ => write!(self.0, ",{value:?}")?,
            }
        }
        writeln!(self.0)
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.publish()
    }
}
