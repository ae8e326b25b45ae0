//! `--outputs`: a CSV file for each output, with the source rows that went there and why.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::plan::Plan;
use super::source_rows::RowId;
use super::spec::Mapped;
use crate::error::{Error, Result, is_open_elsewhere};
use crate::progress::Cancel;
use crate::rules::Output;
use crate::text::{inert, same_name};
use crate::value::{Row, RowStore, Value};

pub const MISSING: &str = "missing";
const LATE: &str = "late";

/// Removes the files of an earlier run. One of the run's `inputs` may be such a file that a user has corrected.
/// Gives a warning for each that has to stay.
pub fn clear(folder: &Path, inputs: &[(&str, PathBuf)]) -> Result<Vec<String>> {
    let names = Output::ALL
        .map(Output::name)
        .into_iter()
        .chain([MISSING, LATE]);
    let paths = names
        .map(|name| folder.join(file_name(name)))
        .flat_map(|path| [spare(&path), path]);
    let earlier: Vec<_> = paths.filter(|path| path.exists()).collect();
    for path in &earlier {
        let real = path.canonicalize().ok();
        if let Some((what, _)) = inputs
            .iter()
            .find(|(_, input)| real.is_some() && input.canonicalize().ok() == real)
        {
            let message = format!("--outputs would replace {what}, {}", path.display());
            return Err(Error::config(message).hint("Move that file, or give another folder."));
        }
    }
    let mut warnings = Vec::new();
    for path in &earlier {
        match fs::remove_file(path) {
            Ok(()) => {}
            // Another run that started at the same time may have been first.
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            Err(cause) if is_open_elsewhere(&cause) => warnings.push(format!(
                "{} is of an earlier run, and open in another program; such rows of this run go to {}",
                path.display(),
                spare(path).display()
            )),
            Err(cause) => return Err(Error::file("replace", path, cause)),
        }
    }
    Ok(warnings)
}

/// For the rows of a file that someone has left open in Excel. That is no reason to miss a night's load.
fn spare(path: &Path) -> PathBuf {
    path.with_extension("new.csv")
}

fn file_name(name: &str) -> String {
    format!("{name}.csv")
}

impl Plan {
    pub(super) fn write_outputs(
        &self,
        folder: &Path,
        with_unchanged: bool,
        cancel: &Cancel,
    ) -> Result<()> {
        fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, cause))?;
        let is_wanted = |output: &Output| {
            self.tally.counts[*output] > 0 && (with_unchanged || *output != Output::Unchanged)
        };
        for output in Output::ALL.into_iter().filter(is_wanted) {
            self.write_output(output, folder, cancel)?;
        }
        let names = |mapped: &[Mapped], more: &[&str]| {
            mapped
                .iter()
                .map(|each| each.column.name.as_str())
                .chain(more.iter().copied())
                .map(|name| inert(name).into_owned())
                .collect()
        };
        let missing = self.missing_rows().into_iter().map(|row| {
            let cells = self.cells_of(row).into_iter().take(self.spec.named_count);
            let values = cells.map(|cell| cell.value().for_spreadsheet());
            values.chain([self.explain(row).reason]).collect()
        });
        write_list(
            folder,
            MISSING,
            names(self.spec.named(), &["reason"]),
            missing.collect(),
        )?;
        let late = self
            .tally
            .late
            .iter()
            .filter_map(|row| self.late_record(*row));
        write_list(
            folder,
            LATE,
            names(
                self.spec.keys(),
                &["from", "until", "surrogate_key", "line"],
            ),
            late.collect(),
        )
    }

    /// The member, the period that changed, and the surrogate key that facts of that period were given.
    fn late_record(&self, row: RowId) -> Option<Vec<String>> {
        let (replay, verdict) = self.verdict_of(row)?;
        let (late, show) = (verdict.late?, |time| self.spec.markers.show(time));
        let held = replay
            .before
            .covering(late.from)
            .and_then(|version| version.surrogate_key)
            .map(Value::Int);
        let own = [
            Some(show(late.from)),
            late.until.map(show),
            held,
            Some(Value::Int(self.source.lines[row as usize] as i64)),
        ];
        let key = self
            .source
            .converted
            .row(row)
            .take(self.spec.key_count)
            .map(|cell| cell.value());
        Some(
            key.chain(own.map(Option::unwrap_or_default))
                .map(|value| value.for_spreadsheet())
                .collect(),
        )
    }

    fn write_output(&self, output: Output, folder: &Path, cancel: &Cancel) -> Result<()> {
        let rows = || {
            (0..)
                .zip(self.source.raw.iter().flat_map(RowStore::rows))
                .filter(|(row, _)| self.outputs[*row as usize] == output)
        };
        let is_plain = |(row, cells): (RowId, Row<'_>)| {
            self.record(row, cells).iter().all(|text| text.is_ascii())
        };
        let is_plain =
            self.source.columns.iter().all(|name| name.is_ascii()) && rows().all(is_plain);
        let own_name = |name: &str| match self
            .source
            .columns
            .iter()
            .any(|column| same_name(column, name))
        {
            true => format!("dimwiz_{name}"),
            false => name.to_string(),
        };
        let names = self
            .source
            .columns
            .iter()
            .map(|name| inert(name).into_owned());
        let header: Vec<_> = names.chain(["line", "reason"].map(own_name)).collect();
        let mut file = OutputFile::create(folder, output.name(), &header, !is_plain)?;
        for (row, cells) in rows() {
            cancel.check()?;
            file.write(self.record(row, cells))?;
        }
        file.finish()
    }

    fn record(&self, row: RowId, cells: Row<'_>) -> Vec<String> {
        let explanation = self.explain(row);
        let own = [
            explanation.line.to_string(),
            inert(&explanation.why()).into_owned(),
        ];
        cells
            .map(|cell| cell.value().for_spreadsheet())
            .chain(own)
            .collect()
    }
}

/// One output's file. It has a temporary name until it is complete, so that no reader takes a part for the whole.
pub struct OutputFile {
    path: PathBuf,
    writer: csv::Writer<NamedTempFile>,
}

impl OutputFile {
    /// Excel reads UTF-8 in the system's code page unless it `is_marked`.
    pub fn create(folder: &Path, name: &str, header: &[String], is_marked: bool) -> Result<Self> {
        let (path, mark) = (
            folder.join(file_name(name)),
            if is_marked { "\u{feff}" } else { "" },
        );
        // An ordinary file, since a temporary one is for its owner's eyes only.
        let file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path));
        let file = file.and_then(|mut file| file.write_all(mark.as_bytes()).map(|()| file));
        let writer =
            csv::Writer::from_writer(file.map_err(|cause| Error::file("write", &path, cause))?);
        let mut file = Self { path, writer };
        file.write(header).map(|()| file)
    }

    pub fn write(&mut self, record: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<()> {
        self.writer
            .write_record(record)
            .map_err(|cause| Error::file("write", &self.path, cause))
    }

    pub fn finish(self) -> Result<()> {
        let file = self.writer.into_inner().map_err(|cause| cause.into_error());
        let named = file.and_then(|file| {
            file.as_file().sync_all()?;
            match file.persist(&self.path) {
                Err(held) if cfg!(windows) => Ok(held.file.persist(spare(&self.path))?),
                named => Ok(named?),
            }
        });
        named
            .map(drop)
            .map_err(|cause| Error::file("write", &self.path, cause))
    }
}

fn write_list(
    folder: &Path,
    name: &str,
    header: Vec<String>,
    records: Vec<Vec<String>>,
) -> Result<()> {
    if records.is_empty() {
        return Ok(());
    }
    let is_plain = records
        .iter()
        .chain([&header])
        .flatten()
        .all(|text| text.is_ascii());
    let mut file = OutputFile::create(folder, name, &header, !is_plain)?;
    records.iter().try_for_each(|record| file.write(record))?;
    file.finish()
}
