//! That the table holds what was written. Where a trigger stores another key or compared value, every later load
//! would add the member or the version again.

use super::by_keys;
use super::dimension::Dimension;
use super::members::{MemberId, Members};
use super::pending::AddedKeys;
use super::plan::Plan;
use super::spec::Spec;
use crate::database::{Database, Dialect, Query};
use crate::error::{Error, Result};
use crate::rules::Version;
use crate::value::{Row, RowStore, Spelling, Value};

impl Plan {
    pub(super) fn read_back(&self, database: &mut dyn Database, added: &AddedKeys) -> Result<()> {
        let spec = &self.spec;
        let mut touched = [&self.tally.adding[..], &self.tally.updating].concat();
        touched.sort_unstable();
        touched.dedup();
        touched.retain(|member| self.source.converted.last_of(*member).is_some());
        let keys = self.written_keys(&touched, added);
        let stored = read_members(spec, &keys, database)?;
        let mut folded = Vec::new();
        for (member, key) in touched.into_iter().zip(keys.rows()) {
            let described = || spec.describe_key(key.clone());
            spec.fold_key(key.clone(), &mut folded);
            let Some(found) = stored.find(&folded).map(|id| stored.member(id)) else {
                return Err(altered(
                    spec,
                    &format!("{} was written, and is not there", described()),
                ));
            };
            let planned = self.replayed(member).after;
            let Some(planned) = planned.current().map(|at| &planned.versions[at]) else {
                continue;
            };
            let Some(found) = found.current().map(|at| &found.versions[at]) else {
                return Err(altered(
                    spec,
                    &format!("{} has no current version", described()),
                ));
            };
            if let Some(difference) = first_difference(spec, planned, found) {
                return Err(altered(spec, &format!("for {}, {difference}", described())));
            }
        }
        Ok(())
    }

    /// The members' keys as the table should spell them.
    fn written_keys(&self, members: &[MemberId], added: &AddedKeys) -> RowStore {
        let mut keys = RowStore::default();
        for member in members {
            let planned = self.replayed(*member).after;
            let cells = planned.latest().map_or(&[][..], |version| &version.cells);
            for (key, cell) in self.spec.keys().iter().zip(cells) {
                if cell.is_pending() {
                    let value = key
                        .column
                        .ty
                        .convert(added.value_of(*cell), &Spelling::default());
                    value.unwrap_or(Value::Null).pack(&mut keys.bytes);
                } else {
                    keys.bytes.extend_from_slice(cell.bytes());
                }
            }
            keys.end_row();
        }
        keys
    }
}

fn read_members(spec: &Spec, keys: &RowStore, database: &mut dyn Database) -> Result<Dimension> {
    let mut wanted = Members::default();
    let mut folded = Vec::new();
    for key in keys.rows() {
        spec.fold_key(key, &mut folded);
        wanted.find_or_add(&folded);
    }
    let mut members = Dimension::empty(spec.clone());
    let keep = |row: Row<'_>| {
        if spec.fold_key(row.clone(), &mut folded) && wanted.find(&folded).is_some() {
            members.add(&folded, row)?;
        }
        Ok(())
    };
    if by_keys::is_cheaper(spec, keys.len(), database)? {
        by_keys::for_each_row(spec, keys, database, keep)?;
    } else {
        database.for_each_row(&spec.select_stored(database.dialect()), keep)?;
    }
    Ok(members)
}

fn first_difference(spec: &Spec, planned: &Version<'_>, found: &Version<'_>) -> Option<String> {
    let differences = spec
        .rules
        .differences(&planned.cells, &found.cells, |role| role.is_tracked());
    let difference = differences.iter().find(|each| !each.old.is_pending())?;
    Some(format!(
        "{} was written as {} and is stored as {}",
        spec.mapped[difference.attribute].column.name,
        difference.old.value().quoted(),
        difference.new.value().quoted()
    ))
}

/// What could have altered a row, such as `the trigger shout`.
pub fn culprits(spec: &Spec) -> String {
    match &spec.table.triggers[..] {
        [] => "a rule".into(),
        [only] => format!("the trigger {only}"),
        several => format!("one of the triggers {}", several.join(", ")),
    }
}

pub fn altered(spec: &Spec, what: &str) -> Error {
    Error::database(format!("{} on {} alters what the load writes: {what}", culprits(spec), spec.table.name))
        .hint("Every run would add it again. Make that change in the source's query, or mark the column untracked.")
}

/// After SELECT: the surrogate keys that several rows have, where no index rules that out.
pub fn repeated_keys(spec: &Spec, dialect: Dialect) -> Option<String> {
    let key = dialect.quote(&spec.unguarded_key()?.name);
    let table = dialect.table(&spec.table.name);
    Some(format!(
        "{key} FROM {table} WHERE {key} > 0 GROUP BY {key} HAVING COUNT(*) > 1"
    ))
}

pub fn check_keys_differ(spec: &Spec, database: &mut dyn Database) -> Result<()> {
    let dialect = database.dialect();
    let Some(repeated) = repeated_keys(spec, dialect) else {
        return Ok(());
    };
    let key = database.value(&Query::new(dialect.first_rows(1, &repeated)))?;
    if key.is_null() {
        return Ok(());
    }
    Err(Error::database(format!("{} would have the surrogate key {key} twice", spec.table.name)).hint(
        "Set its sequence or identity past the highest key, and give it a unique index. `dimwiz check` lists the keys that are there twice already.",
    ))
}
