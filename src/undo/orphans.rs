//! The rows, in any table, that would be left referring to a row that an undo deletes.

use hashbrown::HashSet;
use itertools::Itertools;

use crate::database::{Column, Database, Query, Reference, Stage, Table, TableEntry};
use crate::dimension::check_key_spelling;
use crate::error::{Problem, Result};
use crate::facts::{FactTable, Moves};
use crate::journal::is_journal_table;
use crate::load::{ChangeKind, ChangeSet};
use crate::text::counted;
use crate::value::{Cell, Kind, Row, RowStore, Spelling, SurrogateKey};

/// The columns that have the surrogate key's name, where no foreign key speaks for them.
pub fn references_by_name(
    changes: &ChangeSet,
    declared: &[&Reference],
    database: &mut dyn Database,
) -> Result<Vec<Reference>> {
    let spec = &changes.spec;
    let Some(key) = spec
        .surrogate_key
        .as_ref()
        .filter(|key| !key.name.eq_ignore_ascii_case("id"))
    else {
        return Ok(Vec::new());
    };
    let mut references = Vec::new();
    for (table, column) in database.tables_with_column(&key.name)? {
        let is_declared = declared
            .iter()
            .any(|other| other.table == table && other.columns == [column.as_str()]);
        if table != spec.table.name && !is_declared && !is_journal_table(&table) {
            references.push(Reference {
                constraint: None,
                table,
                columns: vec![column],
                referenced: vec![key.name.clone()],
            });
        }
    }
    Ok(references)
}

/// `all` are the change sets of the whole undo, whose own rows may be the ones that refer. Declared
/// facts have `moves`.
pub fn find(
    changes: &ChangeSet,
    reference: &Reference,
    moves: Option<&Moves>,
    all: &[&ChangeSet],
    database: &mut dyn Database,
) -> Result<Option<Problem>> {
    let access = database.access(&[&reference.table])?.pop().flatten();
    if !access.is_some_and(|access| access.may_read) {
        let message = format!(
            "the login cannot read {}, which may refer to the rows that would be deleted",
            reference.table
        );
        return Ok(Some(Problem::new(message).hint(with_way_out(
            "Have it granted SELECT on that table.",
            reference,
        ))));
    }
    let table = database.describe(&TableEntry {
        name: reference.table.clone(),
        is_view: false,
        search_rank: None,
    })?;
    let Some(columns) = referring_columns(&table, reference) else {
        return Ok(None);
    };
    let removed = removed_values(changes, reference, &columns, |key| {
        moves.is_none_or(|moves| key.is_some_and(|key| moves.strands(key)))
    });
    if removed.is_empty() {
        return Ok(None);
    }
    check_key_spelling(&changes.spec, database)?;
    let mut count = count_referring(&table, &columns, &removed, database)?;
    count = count.saturating_sub(count_released(all, &table, &columns, &removed));
    if count == 0 {
        return Ok(None);
    }
    let by = match &reference.constraint {
        Some(_) => "by a foreign key on",
        None if moves.is_some() => "as a declared fact, by",
        None => "by the name of its column",
    };
    let message = format!(
        "{} of {} would be orphaned: {by} {}, it refers to rows of {} that the undo would delete",
        counted(count, "row"),
        table.name,
        reference.columns.join(", "),
        changes.spec.table.name
    );
    Ok(Some(Problem::new(message).hint(with_way_out(
        "Undo the load of those rows first, delete them, or give them other keys.",
        reference,
    ))))
}

/// How many facts of the versions that move the undo's own change sets take care of.
pub fn released_facts(
    changes: &ChangeSet,
    fact: &FactTable,
    moves: &Moves,
    all: &[&ChangeSet],
) -> u64 {
    let columns = [&fact.key];
    let removed = removed_values(changes, &fact.reference(), &columns, |key| {
        key.is_some_and(|key| !moves.strands(key))
    });
    count_released(all, &fact.table, &columns, &removed)
}

fn with_way_out(hint: &str, reference: &Reference) -> String {
    match reference.constraint {
        Some(_) => hint.into(),
        None => format!(
            "{hint} If it is no reference, or they may be orphaned, run with --allow-orphans."
        ),
    }
}

fn referring_columns<'a>(table: &'a Table, reference: &Reference) -> Option<Vec<&'a Column>> {
    let columns = reference.columns.iter().map(|name| {
        table
            .column(name)
            .filter(|column| !matches!(column.ty.kind, Kind::Other { .. } | Kind::Structured(_)))
    });
    columns.collect()
}

/// The referenced values of the removed rows whose key `counts`, as the referring columns would hold them.
fn removed_values(
    changes: &ChangeSet,
    reference: &Reference,
    columns: &[&Column],
    counts: impl Fn(Option<SurrogateKey>) -> bool,
) -> HashSet<Vec<u8>> {
    let positions = reference
        .referenced
        .iter()
        .map(|name| changes.position_of(changes.spec.table.column(name)?));
    let Some(positions) = positions.collect::<Option<Vec<usize>>>() else {
        return HashSet::new();
    };
    let mut values = HashSet::new();
    for row in changes.batches(ChangeKind::Removed).flatten() {
        if !counts(
            row.version_before()
                .and_then(|version| version.surrogate_key),
        ) {
            continue;
        }
        let cells = row.before.into_iter().flatten().collect_vec();
        values.extend(as_held(&cells, &positions, columns));
    }
    values
}

/// Nothing where one is NULL or does not fit, since no row can then refer to it.
fn as_held(cells: &[Cell<'_>], positions: &[usize], columns: &[&Column]) -> Option<Vec<u8>> {
    let mut packed = Vec::new();
    for (at, column) in positions.iter().zip(columns) {
        let value = column
            .ty
            .convert(cells[*at].value(), &Spelling::default())
            .ok()?;
        if value.is_null() {
            return None;
        }
        value.pack(&mut packed);
    }
    Some(packed)
}

fn count_referring(
    table: &Table,
    columns: &[&Column],
    removed: &HashSet<Vec<u8>>,
    database: &mut dyn Database,
) -> Result<u64> {
    let dialect = database.dialect();
    let stage = Stage::new(dialect, "removed", columns.iter().copied());
    let mut values = RowStore::default();
    for value in removed {
        values.push(Row(value));
    }
    stage.query_rows(
        database,
        &mut std::iter::once(Ok(values)),
        |database, staged| {
            let sql = format!(
                "SELECT COUNT(*) FROM {} AS s JOIN {} AS d ON {}",
                staged.sql,
                dialect.table(&table.name),
                stage.joined_on(columns.len())
            );
            let count = database.value(&Query { sql, ..staged })?;
            Ok(count.whole().unwrap_or_default().unsigned_abs())
        },
    )
}

/// The referring rows that the undo itself deletes, or points elsewhere.
fn count_released(
    all: &[&ChangeSet],
    table: &Table,
    columns: &[&Column],
    removed: &HashSet<Vec<u8>>,
) -> u64 {
    let own = all
        .iter()
        .filter(|changes| changes.spec.table.name == table.name);
    own.map(|changes| released_by(changes, columns, removed))
        .sum()
}

fn released_by(changes: &ChangeSet, columns: &[&Column], removed: &HashSet<Vec<u8>>) -> u64 {
    let positions = columns.iter().map(|column| changes.position_of(column));
    let Some(positions) = positions.collect::<Option<Vec<usize>>>() else {
        return 0;
    };
    let mut count = 0;
    for row in changes.rows() {
        let [referred, refers] = [row.before, row.after].map(|side| {
            let value = side.and_then(|cells| as_held(&cells.collect_vec(), &positions, columns));
            value.is_some_and(|value| removed.contains(&value))
        });
        count += u64::from(referred && !refers);
    }
    count
}
