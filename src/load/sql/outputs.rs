//! `--outputs`, from the plan's table. The rows have the dimension's columns, since the source's
//! own were not kept.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;

use super::compiled::Compiled;
use super::reason::{Why, among};
use super::terms::list;
use crate::database::{Database, Query};
use crate::error::{Error, Result};
use crate::load::report::output_files::{MISSING, OutputFile};
use crate::rules::Output;
use crate::text::escape_formula;
use crate::value::Value;

impl Compiled<'_> {
    pub fn write_outputs(&self, folder: &Path, database: &mut dyn Database) -> Result<()> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, cause))?;
        let listed: Vec<Why> = Why::ALL
            .iter()
            .map(|each| each.0)
            .filter(|why| self.is_listed(*why))
            .collect();
        let values = list((0..self.spec.named_count).map(|at| self.selected("c", at)));
        let sql = format!(
            "SELECT p.why, p.fault, p.line, {values} FROM {} AS p WHERE {} ORDER BY p.line",
            self.plan,
            among(&listed)
        );
        let names = self
            .spec
            .named()
            .iter()
            .map(|mapped| escape_formula(&mapped.column.name).into_owned());
        let header: Vec<String> = names.chain(["line".into(), "reason".into()]).collect();
        let mut files = HashMap::new();
        database.for_each_row(&Query::new(sql), |mut row| {
            let why = Why::named(&row.take_cell().value().to_string()).unwrap_or(Why::Same);
            let fault = row.take_cell().value();
            let line = row.take_cell().value();
            let name = why.output().map_or(MISSING, Output::name);
            let file = match files.entry(name) {
                Entry::Occupied(open) => open.into_mut(),
                Entry::Vacant(new) => new.insert(OutputFile::create(folder, name, &header, true)?),
            };
            let reason = if fault.is_null() {
                Value::text(why.words())
            } else {
                fault
            };
            let values = row.map(|cell| cell.value()).chain([line, reason]);
            file.write(values.map(|value| value.for_spreadsheet()))
        })?;
        for file in files.into_values() {
            file.finish()?;
        }
        Ok(())
    }

    fn is_listed(&self, why: Why) -> bool {
        match why.output() {
            Some(Output::Unchanged) => self.keeps_unchanged,
            Some(_) => true,
            None => why == Why::Missing,
        }
    }
}
