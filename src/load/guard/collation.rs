//! The guard against a key that looks new, and that the database's collation finds equal to
//! another.

use itertools::Itertools;

use crate::database::{Database, Query, Stage};
use crate::dimension::{MemberId, Spec};
use crate::error::{Error, Result};
use crate::load::pipeline::BATCH_ROWS;
use crate::load::plan::Plan;
use crate::value::{Kind, OwnedCell, Value};

pub fn check_new_keys(plan: &Plan, database: &mut dyn Database) -> Result<()> {
    let spec = &plan.spec;
    let keys = spec.key_columns();
    if !keys
        .iter()
        .any(|key| matches!(&key.ty.kind, Kind::Text(text) if text.collation.is_approximate))
    {
        return Ok(());
    }
    let new: Vec<MemberId> = plan.new_members().collect();
    if new.is_empty() {
        return Ok(());
    }
    let stage = Stage::new(database.dialect(), "keys", keys);
    let mut batches = new
        .chunks(BATCH_ROWS)
        .map(|members| Ok(plan.source.keys_of(spec, members.iter().copied())));
    let (in_table, in_source) = stage.query_rows(database, &mut batches, |database, staged| {
        let in_table = database.rows(&equal_in_table(spec, &stage, &staged))?;
        let in_source = database.rows(&equal_in_source(&stage, &staged))?;
        Ok((in_table.concat(), in_source.concat()))
    })?;
    let (one, other) = match (&in_table[..], &in_source[..]) {
        ([position, stored @ ..], _) => (
            describe_new(plan, &new, position),
            describe_stored(spec, stored),
        ),
        (_, [first, second]) => (
            describe_new(plan, &new, first),
            describe_new(plan, &new, second),
        ),
        _ => return Ok(()),
    };
    let message = format!(
        "the database's collation finds {one} equal to {other}, so the member would get a second current version"
    );
    Err(Error::data(message)
        .hint("Spell the key in one way, or give its column a binary collation."))
}

/// Gives the position of a staged key, and the table's key that equals it. `staged` is the rows'
/// SQL.
fn equal_in_table(spec: &Spec, stage: &Stage, staged: &Query) -> Query {
    let dialect = stage.dialect;
    let mut query = Query {
        sql: String::new(),
        parameters: staged.parameters.clone(),
    };
    let slice = spec
        .slice_conditions(dialect, &mut query)
        .iter()
        .map(|term| format!(" AND d.{term}"))
        .join("");
    let keys = stage
        .columns
        .iter()
        .map(|key| format!("d.{}", dialect.quote(&key.name)))
        .join(", ");
    let table = dialect.table(&spec.table.name);
    let on = stage.joined_on(spec.key_count);
    query.sql = dialect.first_rows(
        1,
        &format!(
            "s.n, {keys} FROM {} AS s JOIN {table} AS d ON {on}{slice}",
            staged.sql
        ),
    );
    query
}

/// Gives the positions of two staged keys that are equal.
fn equal_in_source(stage: &Stage, staged: &Query) -> Query {
    let keys = (0..stage.columns.len())
        .map(|at| stage.typed(at))
        .join(", ");
    let select = format!(
        "MIN(s.n), MAX(s.n) FROM {} AS s GROUP BY {keys} HAVING COUNT(*) > 1",
        staged.sql
    );
    Query {
        sql: stage.dialect.first_rows(1, &select),
        parameters: staged.parameters.clone(),
    }
}

fn describe_new(plan: &Plan, new: &[MemberId], position: &Value<'_>) -> String {
    let member = position.whole().and_then(|at| new.get(at as usize));
    let row = plan.source.model_row(member.copied().unwrap_or_default());
    format!("the source's {}", plan.spec.describe_key(row))
}

fn describe_stored(spec: &Spec, key: &[Value<'_>]) -> String {
    let cells: Vec<OwnedCell> = key.iter().cloned().map(Into::into).collect();
    format!(
        "the table's {}",
        spec.describe_key(cells.iter().map(OwnedCell::cell))
    )
}
