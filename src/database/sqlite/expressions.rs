//! Comparing and converting in SQLite, where any column can hold any value.

use super::dialect::SqliteDialect;
use super::functions::{
    ARE_DATES_BEFORE, ARE_TIMESTAMPS_BEFORE, HAS_PLAIN_ENDS, IS_DATE, IS_TIMESTAMP,
};
use crate::database::clauses::{list, rtrim_if};
use crate::database::dialect::{Expressions, Likeness, Syntax, says_yes};
use crate::database::{Column, Conversion};
use crate::value::{ColumnType, Decimal, Kind, TextType};

impl Expressions for SqliteDialect {
    fn cast(&self, value: &str, _ty: &ColumnType) -> String {
        value.into()
    }

    /// A converted value has no affinity, so its index serves only a key that has none either. The
    /// plus takes that away, and keeps the collation.
    fn sought(&self, key: &str, ty: &ColumnType) -> String {
        let is_number = matches!(
            ty.kind,
            Kind::Int { .. } | Kind::Decimal { .. } | Kind::Real | Kind::Double | Kind::Bool
        );
        if is_number || ty.is_text() || ty.is_time() {
            return format!("+{key}");
        }
        key.into()
    }

    fn exact(&self, value: &str, ty: &ColumnType) -> String {
        match &ty.kind {
            Kind::Text(text) => format!("{} COLLATE BINARY", rtrim_if(text.padded, value)),
            Kind::Date { .. } => format!("COALESCE(date({value}), {value})"),
            Kind::Timestamp { .. } => {
                format!("COALESCE(strftime('%Y-%m-%d %H:%M:%f', {value}), {value})")
            }
            Kind::Decimal {
                scale: Some(scale), ..
            } => {
                format!(
                    "CASE typeof({value}) WHEN 'real' THEN round({value}, {scale}) ELSE {value} END"
                )
            }
            Kind::Uuid => format!("lower({value})"),
            _ => value.into(),
        }
    }

    fn differs(&self, a: &str, b: &str, ty: &ColumnType) -> String {
        format!("{} IS NOT {}", self.exact(a, ty), self.exact(b, ty))
    }

    fn may_differ(&self, a: &str, b: &str, ty: &ColumnType) -> String {
        let differs = format!("{a} IS NOT {b} COLLATE BINARY");
        match ty.kind {
            Kind::Untyped { .. } => format!("({differs} OR typeof({a}) <> typeof({b}))"),
            _ => differs,
        }
    }

    fn may_be_unreadable(&self, value: &str, ty: &ColumnType) -> Option<String> {
        if ty.is_time() {
            // The first test is the quicker by far.
            let is_plain = self.is_plainly_typed(value, ty)?;
            return Some(format!("(NOT {is_plain} AND {})", is_no_iso_time(value)));
        }
        ty.is_integer()
            .then(|| format!("typeof({value}) NOT IN ('integer', 'null')"))
    }

    fn compares_by_value(&self, kind: &Kind) -> bool {
        matches!(
            kind,
            Kind::Int { .. } | Kind::Text(TextType { padded: false, .. })
        )
    }

    fn is_true(&self, value: &str, _ty: &ColumnType) -> String {
        format!(
            "({} OR (typeof({value}) = 'integer' AND {value} <> 0))",
            says_yes(value)
        )
    }

    fn is_no_time(&self, value: &str) -> Option<String> {
        Some(format!(
            "({value} IS NOT NULL AND (typeof({value}) <> 'text' OR date({value}) IS NULL))"
        ))
    }

    fn with_day_numbers_as_dates(&self, value: &str) -> String {
        let date = format!(
            "printf('%04d-%02d-%02d', {value} / 10000, {value} / 100 % 100, {value} % 100)"
        );
        format!(
            "(CASE WHEN {value} GLOB '{}' THEN {date} ELSE {value} END)",
            "[0-9]".repeat(8)
        )
    }

    fn is_odd_uuid(&self, value: &str) -> Option<String> {
        Some(format!(
            "(length({value}) <> 36 OR {value} <> lower({value}) COLLATE BINARY)"
        ))
    }

    fn is_plainly_typed(&self, value: &str, ty: &ColumnType) -> Option<String> {
        Some(match ty.kind {
            Kind::Date { .. } => format!("{IS_DATE}({value})"),
            Kind::Timestamp { .. } => format!("{IS_TIMESTAMP}({value})"),
            _ => format!("typeof({value}) = 'integer'"),
        })
    }

    /// One call serves a start and an end. SQLite's own `<` would first try to read each as a number.
    fn are_times_before(&self, limited: &[(&Column, String)]) -> Vec<String> {
        let alike = limited.chunk_by(|(a, _), (b, _)| a.ty.kind == b.ty.kind);
        let calls = alike.map(|alike| {
            let (first, limit) = &alike[0];
            let function = match first.ty.kind {
                Kind::Date { .. } => ARE_DATES_BEFORE,
                _ => ARE_TIMESTAMPS_BEFORE,
            };
            let names = list(alike.iter().map(|(column, _)| self.quote(&column.name)));
            format!("{function}({limit}, {names})")
        });
        calls.collect()
    }

    /// Only ISO dates and plain numbers pass.
    fn convert_untyped(&self, value: &str, to: &ColumnType) -> Option<Conversion> {
        let whole = format!("CAST({value} AS integer)");
        let no_number = format!("CAST({value} AS real) <> {value} AND {whole} <> {value}");
        let no_time = is_no_iso_time(value);
        Some(match &to.kind {
            Kind::Text(limits) => {
                let text = if limits.padded {
                    format!("rtrim({value})")
                } else {
                    self.as_text(value)
                };
                let length = format!("length({text})");
                Conversion::limited(text, &length, limits.max)
            }
            Kind::Bool => Conversion::checked(whole, format!("{value} NOT IN (0, 1, '0', '1')")),
            Kind::Int { min, max } => {
                let fails = format!("({whole} <> {value} OR {whole} NOT BETWEEN {min} AND {max})");
                Conversion::checked(whole, fails)
            }
            &Kind::Decimal {
                scale: Some(scale),
                max,
                ..
            } => {
                let rounded = format!("round({value}, {scale})");
                let largest = Decimal { units: max, scale };
                Conversion::checked(
                    format!("CASE typeof({value}) WHEN 'integer' THEN {value} ELSE {rounded} END"),
                    format!("(({no_number}) OR abs({rounded}) > {largest})"),
                )
            }
            Kind::Decimal { .. } | Kind::Real | Kind::Double => Conversion::checked(
                format!("CAST({value} AS numeric)"),
                format!("({no_number})"),
            ),
            Kind::Date { .. } => Conversion::checked(format!("date({value})"), no_time),
            Kind::Timestamp { .. } => {
                let time = format!("replace(strftime('%Y-%m-%d %H:%M:%f', {value}), '.000', '')");
                Conversion::checked(time, no_time)
            }
            _ => Conversion::safe(value.into()),
        })
    }
}

fn is_no_iso_time(value: &str) -> String {
    format!(
        "({value} IS NOT NULL AND (date({value}, '+0 days') IS NOT substr({value}, 1, 10) OR {value} GLOB '*:*[-+Z]*'))"
    )
}

impl Likeness for SqliteDialect {
    fn searchable(&self, text: &str) -> String {
        text.into()
    }

    fn has_plain_ends(&self, text: &str) -> String {
        format!("{HAS_PLAIN_ENDS}({text})")
    }
}
