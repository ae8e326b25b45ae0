//! Leaving a table's expired versions out of a scan.
//!
//! Only a *cleanly* expired version is left out: one that has no fault, and that lies far enough in
//! the past for a load's usual rows to be newer.

use super::clock::time_value;
use super::day_numbers::{is_no_day_number, stored_time};
use super::spec::Spec;
use super::times::Times;
use crate::database::clauses::{NEVER, all, bit};
use crate::database::{Column, Database, Dialect, Query};
use crate::error::Result;
use crate::value::time::{DAY, YEAR_10000};
use crate::value::{Kind, Precision, Ticks, Value};

/// With a smaller share of expired versions, reading them all is quicker than a second query.
const LEAST_PERCENT: i64 = 40;

/// A table with a smaller share among its first rows, which tend to be the oldest, is not counted
/// further.
const HOPELESS_PERCENT: i64 = 10;

/// The rows of a dated source are mostly of the days since the last load, over a long weekend too.
const DAYS_OF_DATED_ROWS: i64 = 4;

pub const QUICK_SAMPLE: usize = 20_000;

/// Whether enough are expired among the first `sample` rows that the load sees.
pub fn are_many(spec: &Spec, sample: usize, database: &mut dyn Database) -> Result<bool> {
    if spec.markers.end.is_none() && spec.markers.current.is_none() {
        return Ok(false);
    }
    if sample > QUICK_SAMPLE && percent(spec, QUICK_SAMPLE, database)? < HOPELESS_PERCENT {
        return Ok(false);
    }
    Ok(percent(spec, sample, database)? >= LEAST_PERCENT)
}

fn percent(spec: &Spec, sample: usize, database: &mut dyn Database) -> Result<i64> {
    let dialect = database.dialect();
    let mut query = Query::default();
    let in_slice = all(spec.slice_conditions(dialect, &mut query));
    let is_expired = bit(is_expired(spec, dialect));
    let table = dialect.table(&spec.table.name);
    let select = format!("{is_expired} AS expired FROM {table} WHERE {in_slice}");
    let rows = dialect.first_rows(sample, &select);
    query.sql = format!("SELECT COUNT(*), SUM(expired) FROM ({rows}) AS q");
    let counts = database.rows(&query)?.concat();
    let [rows, expired] = [0, 1].map(|at| counts.get(at).and_then(Value::whole).unwrap_or(0));
    Ok(expired * 100 / rows.max(1))
}

/// That a version is not a cleanly expired one.
///
/// No index serves this form, and a planner expects most rows to pass it. So they come from one
/// plain scan, in the table's order.
pub fn is_other(spec: &Spec, times: &Times, dialect: Dialect) -> String {
    format!("{} <> 1", bit(is_cleanly_expired(spec, times, dialect)))
}

/// No cleanly expired version starts or ends after this.
pub fn latest_time(spec: &Spec, times: &Times) -> Ticks {
    first_recent_day(spec, times).saturating_add(spec.markers.end_gap)
}

/// A midnight, so that the spelling and rounding of times do not matter.
fn first_recent_day(spec: &Spec, times: &Times) -> Ticks {
    let days = if spec.rules.is_dated {
        DAYS_OF_DATED_ROWS
    } else {
        1
    };
    let earlier = times
        .load
        .saturating_sub(spec.markers.end_gap)
        .saturating_sub(days * DAY);
    Precision::DAY.cut(earlier)
}

fn is_cleanly_expired(spec: &Spec, times: &Times, dialect: Dialect) -> String {
    let markers = &spec.markers;
    let recent = first_recent_day(spec, times);
    let mut conditions = vec![is_expired(spec, dialect)];
    let mut limited_times = Vec::new();
    for column in markers.start.iter().chain(&markers.end) {
        let Column { name, ty, .. } = column;
        if markers.check_start(&time_value(ty, recent, 0)).is_err() {
            return NEVER.into();
        }
        let limit = dialect.cast(&dialect.literal(&stored_time(ty, recent, 0)), ty);
        if ty.is_integer() {
            let name = dialect.quote(name);
            let is_no_day = is_no_day_number(&name, ty, dialect);
            conditions.push(format!(
                "({name} < {limit} AND NOT {is_no_day} OR {name} IS NULL)"
            ));
        } else {
            limited_times.push((column, limit));
        }
    }
    conditions.extend(dialect.are_times_before(&limited_times));
    if let Some(number) = &markers.number
        && let Some(is_readable) = is_of_its_type(number, dialect)
    {
        conditions.push(format!(
            "({is_readable} OR {} IS NULL)",
            dialect.quote(&number.name)
        ));
    }
    all(conditions)
}

/// That the end and the flag both say so, as far as the table has them.
fn is_expired(spec: &Spec, dialect: Dialect) -> String {
    let markers = &spec.markers;
    let mut conditions = Vec::new();
    if let Some(end) = &markers.end {
        conditions.push(has_ended(end, &markers.open_end, dialect));
    }
    if let Some(flag) = &markers.current {
        let column = &flag.column;
        let mut off = dialect.literal(&flag.value(false));
        if !column.ty.is_text() {
            off = dialect.cast(&off, &column.ty);
        }
        let differs = dialect.differs(&dialect.quote(&column.name), &off, &column.ty);
        conditions.push(format!("NOT ({differs})"));
    }
    all(conditions)
}

fn has_ended(end: &Column, open_end: &Value<'_>, dialect: Dialect) -> String {
    let name = dialect.quote(&end.name);
    if let Some(number) = open_end.whole() {
        return format!("{name} <> {number}");
    }
    let Some(open_end) = open_end.ticks() else {
        return format!("{name} IS NOT NULL");
    };
    // An open end in the far past, such as 1900-01-01, has no ends before it.
    if open_end <= 0 {
        return NEVER.into();
    }
    // Whole days before it, so that its spelling and rounding do not matter.
    let day = open_end.min(YEAR_10000) / DAY - 2;
    let limit = dialect.literal(&time_value(&end.ty, day * DAY, 0));
    format!("{name} < {}", dialect.cast(&limit, &end.ty))
}

/// Nothing where the column's type sees to that.
fn is_of_its_type(column: &Column, dialect: Dialect) -> Option<String> {
    let name = dialect.quote(&column.name);
    let is_decimal = matches!(column.ty.kind, Kind::Decimal { .. });
    dialect
        .is_plainly_typed(&name, &column.ty)
        .or_else(|| is_decimal.then(|| format!("ABS({name}) <= {}", i32::MAX)))
}
