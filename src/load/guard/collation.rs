//! The guard against a key that looks new, and that the database's collation finds equal to
//! another.

use itertools::Itertools;

use crate::database::{Batches, Database, Query, Stage};
use crate::dimension::Spec;
use crate::error::{Error, Result};
use crate::load::plan::Plan;
use crate::progress::Cancel;
use crate::value::{BATCH_ROWS, Kind, OwnedCell, RowStore, Value};

pub fn check_new_keys(plan: &Plan, database: &mut dyn Database) -> Result<()> {
    let spec = &plan.spec;
    let keys = spec.key_columns();
    if !keys
        .iter()
        .any(|key| matches!(&key.ty.kind, Kind::Text(text) if text.collation.is_approximate))
    {
        return Ok(());
    }
    let mut batches = new_keys(plan).peekable();
    if batches.peek().is_none() {
        return Ok(());
    }
    let stage = Stage::new(database.dialect(), "keys", keys);

    let (in_table, in_source) = stage.query_rows(database, &mut batches, |database, staged| {
        let in_table = database.rows(&equal_in_table(spec, &stage, &staged))?;
        let in_source = database.rows(&equal_in_source(&stage, &staged))?;
        Ok((in_table.concat(), in_source.concat()))
    })?;
    let (one, other) = match (&in_table[..], &in_source[..]) {
        ([position, stored @ ..], _) => {
            (describe_new(plan, position)?, describe_stored(spec, stored))
        }
        (_, [first, second]) => (describe_new(plan, first)?, describe_new(plan, second)?),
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

/// The keys of the new members, in batches.
fn new_keys(plan: &Plan) -> Box<Batches<'_>> {
    let Some(portions) = &plan.portions else {
        return Box::new(own_new_keys(plan).into_iter());
    };
    Box::new(portions.spill.buckets().flat_map(move |bucket| {
        // The database looks for a cancellation between the batches.
        match plan.plan_portion(portions, bucket, &Cancel::default()) {
            Ok(portion) => own_new_keys(&portion),
            Err(error) => vec![Err(error)],
        }
    }))
}

fn own_new_keys(plan: &Plan) -> Vec<Result<RowStore>> {
    let chunks = plan.new_members().chunks(BATCH_ROWS);
    chunks
        .into_iter()
        .map(|members| Ok(plan.source.keys_of(&plan.spec, members)))
        .collect()
}

fn describe_new(plan: &Plan, position: &Value<'_>) -> Result<String> {
    let mut position = position.whole().unwrap_or_default() as usize;
    for batch in new_keys(plan) {
        let batch = batch?;
        if position < batch.len() {
            let key = plan.spec.describe_key(batch.row(position));
            return Ok(format!("the source's {key}"));
        }
        position -= batch.len();
    }
    Ok("a key of the source".into())
}

fn describe_stored(spec: &Spec, key: &[Value<'_>]) -> String {
    let cells: Vec<OwnedCell> = key.iter().cloned().map(Into::into).collect();
    format!(
        "the table's {}",
        spec.describe_key(cells.iter().map(OwnedCell::cell))
    )
}
