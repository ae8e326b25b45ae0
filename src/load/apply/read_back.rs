//! That the table holds what was written. Where a trigger stores another key or compared value, every later load
//! would add the member or the version again.

use super::added_keys::AddedKeys;
use crate::database::{Database, Dialect, Query};
use crate::dimension::{Dimension, Members, Spec, by_keys};
use crate::error::{Error, Result};
use crate::load::changes::{ChangeSet, MemberChange};
use crate::rules::Version;
use crate::value::{Row, RowStore};

pub fn check_members(
    changes: &ChangeSet,
    added: &AddedKeys,
    database: &mut dyn Database,
) -> Result<()> {
    let spec = &changes.spec;
    let mut keys = RowStore::default();
    for member in changes.members().filter(is_written_from_source) {
        keys.push(Row(&added.written_key(spec, &member)));
    }
    if keys.len() == 0 {
        return Ok(());
    }
    let stored = read_members(spec, &keys, database)?;
    for (member, key) in changes
        .members()
        .filter(is_written_from_source)
        .zip(keys.rows())
    {
        let Some(found) = added.find_written(spec, &member, &stored) else {
            return Err(altered(
                spec,
                &format!("{} was written, and is not there", spec.describe_key(key)),
            ));
        };
        let Some((_, planned)) = member.current_after() else {
            continue;
        };
        let Some(current) = found.current() else {
            return Err(altered(
                spec,
                &format!("{} has no current version", spec.describe_key(key)),
            ));
        };
        if let Some(difference) = first_difference(spec, &planned, &found.versions[current]) {
            return Err(altered(
                spec,
                &format!("for {}, {difference}", spec.describe_key(key)),
            ));
        }
    }
    Ok(())
}

fn is_written_from_source(member: &MemberChange<'_>) -> bool {
    member.is_in_source && member.rows.iter().any(|row| row.after.is_some())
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
