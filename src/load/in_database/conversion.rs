//! Converting a source column to its dimension column's type in SQL, where that gives what the local engine would.

use super::terms::{NEVER, Terms, any};
use crate::database::{Column, Dialect};
use crate::value::{CodePage, ColumnType, Decimal, Kind, Length, TextType, Value};

pub struct Conversion {
    /// It is only evaluated where the value fits.
    pub value: String,
    pub misfits: String,
}

/// Whether every value of `narrow` is one of `wide` as it stands.
pub fn holds_all_of(wide: &ColumnType, narrow: &ColumnType) -> bool {
    match (&wide.kind, &narrow.kind) {
        (
            Kind::Int { min, max },
            Kind::Int {
                min: least,
                max: most,
            },
        ) => min <= least && max >= most,
        (Kind::Text(wide), Kind::Text(narrow)) => {
            let is_longer = wide
                .max
                .is_none_or(|max| narrow.max.is_some_and(|most| most <= max));
            is_longer
                && wide.padded == narrow.padded
                && (wide.code_page.is_none() || wide.code_page == narrow.code_page)
        }
        (Kind::Other { .. }, _) => wide.name == narrow.name,
        (wide, narrow) => wide == narrow,
    }
}

pub fn convert(
    terms: Terms<'_>,
    value: &str,
    from: &ColumnType,
    to: &Column,
) -> Option<Conversion> {
    let checked = |value: String, misfits: String| Some(Conversion { value, misfits });
    if terms.dialect == Dialect::Sqlite {
        return in_sqlite(terms, value, &to.ty);
    }
    // SQL Server would turn the .003 of a datetime into .0033333.
    let is_in_thirds =
        terms.dialect == Dialect::SqlServer && from.name == "datetime" && to.ty.is_time();
    let cast = terms.cast(
        if is_in_thirds {
            format!("CAST({value} AS datetime2(3))")
        } else {
            value.into()
        },
        &to.ty,
    );
    let number = if from.name.ends_with("money") {
        format!("CAST({value} AS decimal(19,4))")
    } else {
        value.to_string()
    };
    let outside = |value: &str, min: &dyn std::fmt::Display, max: &dyn std::fmt::Display| {
        format!("{value} NOT BETWEEN {min} AND {max}")
    };
    match (&from.kind, &to.ty.kind) {
        _ if from.name == to.ty.name && holds_all_of(&to.ty, from) => {
            checked(value.into(), NEVER.into())
        }
        (Kind::Text(_) | Kind::Int { .. }, Kind::Text(limits)) => {
            to_text(terms, value, from, to, limits)
        }
        (Kind::Bool, Kind::Int { .. }) => checked(
            terms.cast(format!("CAST({value} AS int)"), &to.ty),
            NEVER.into(),
        ),
        (Kind::Int { .. }, Kind::Bool) => checked(
            terms.cast(format!("CAST({value} AS int)"), &to.ty),
            outside(value, &-1, &1),
        ),
        (Kind::Int { .. }, Kind::Int { .. }) if holds_all_of(&to.ty, from) => {
            checked(cast, NEVER.into())
        }
        (Kind::Int { .. }, Kind::Int { min, max }) => checked(cast, outside(value, min, max)),
        (Kind::Decimal { .. }, Kind::Int { min, max }) => checked(
            terms.cast(&number, &to.ty),
            any([
                outside(&number, min, max),
                format!("{number} <> FLOOR({number})"),
            ]),
        ),
        (Kind::Int { .. } | Kind::Decimal { .. }, Kind::Decimal { scale: None, .. }) => {
            checked(terms.cast(number, &to.ty), NEVER.into())
        }
        (
            Kind::Int { .. } | Kind::Decimal { .. },
            &Kind::Decimal {
                scale: Some(scale),
                max,
                ..
            },
        ) => {
            // From half a unit past the largest value on, it would round out of range.
            let limit = Decimal {
                units: max.checked_mul(10).map_or(max, |tenths| tenths + 5),
                scale: scale + u8::from(max.checked_mul(10).is_some()),
            };
            checked(
                terms.cast(&number, &to.ty),
                format!("ABS({number} * 1.0) >= {limit}"),
            )
        }
        (Kind::Int { .. } | Kind::Decimal { .. } | Kind::Real | Kind::Double, Kind::Double) => {
            checked(terms.cast(number, &to.ty), NEVER.into())
        }
        (Kind::Date { .. } | Kind::Timestamp { zoned: false, .. }, &Kind::Date { .. }) => {
            checked(cast, NEVER.into())
        }
        (
            Kind::Date { .. } | Kind::Timestamp { .. },
            &Kind::Timestamp {
                zoned, min, max, ..
            },
        ) if zoned == from.is_zoned() => {
            let bound = |ticks| {
                format!(
                    "CAST({} AS datetime2)",
                    terms.dialect.literal(&Value::Timestamp(ticks))
                )
            };
            let is_narrow = terms.dialect == Dialect::SqlServer && to.ty.name.ends_with("datetime");
            checked(
                cast,
                if is_narrow {
                    outside(
                        &format!("CAST({value} AS datetime2)"),
                        &bound(min),
                        &bound(max),
                    )
                } else {
                    NEVER.into()
                },
            )
        }
        (Kind::Time(_), Kind::Time(_)) => checked(cast, NEVER.into()),
        (Kind::Bytes { .. }, Kind::Bytes { max, .. }) => checked(
            cast,
            max.map_or(NEVER.into(), |max| format!("DATALENGTH({value}) > {max}")),
        ),
        _ => None,
    }
}

fn to_text(
    terms: Terms<'_>,
    value: &str,
    from: &ColumnType,
    to: &Column,
    limits: &TextType,
) -> Option<Conversion> {
    let is_padded = limits.padded || matches!(&from.kind, Kind::Text(text) if text.padded);
    let text = format!("CAST({value} AS {})", terms.text_type());
    let text = if is_padded {
        format!("RTRIM({text})")
    } else {
        text
    };
    if holds_all_of(&to.ty, from) {
        return Some(Conversion {
            value: if is_padded {
                terms.cast(text, &to.ty)
            } else {
                terms.cast(value, &to.ty)
            },
            misfits: NEVER.into(),
        });
    }
    if terms.dialect == Dialect::Postgres {
        let misfits = limits
            .max
            .map_or(NEVER.into(), |max| format!("char_length({text}) > {max}"));
        return Some(Conversion {
            value: terms.cast(text, &to.ty),
            misfits,
        });
    }
    let collated = format!(
        "{text} COLLATE {}",
        to.collation.as_deref().unwrap_or("DATABASE_DEFAULT")
    );
    let encoded = format!("CAST({collated} AS varchar(max))");
    let is_multibyte =
        matches!(limits.code_page, Some(CodePage::Encoded(encoding)) if !encoding.is_single_byte());
    // LEN leaves trailing spaces out, and by an _SC collation counts once what takes two places.
    let length = if is_multibyte {
        format!("DATALENGTH({encoded})")
    } else {
        format!("LEN({text} COLLATE Latin1_General_BIN2 + N'.') - 1")
    };
    let is_replaced = (limits.length == Length::Bytes).then(|| {
        format!(
            "{} <> {}",
            terms.exact(&encoded, to),
            terms.exact(&text, to)
        )
    });
    Some(Conversion {
        value: terms.cast(collated, &to.ty),
        misfits: any(limits
            .max
            .map(|max| format!("{length} > {max}"))
            .into_iter()
            .chain(is_replaced)),
    })
}

/// Any column of SQLite can hold any value, so each value is looked at. Only ISO dates and plain numbers pass.
fn in_sqlite(terms: Terms<'_>, value: &str, to: &ColumnType) -> Option<Conversion> {
    let no_number =
        format!("CAST({value} AS real) <> {value} AND CAST({value} AS integer) <> {value}");
    let no_time = format!(
        "({value} IS NOT NULL AND (date({value}, '+0 days') IS NOT substr({value}, 1, 10) OR {value} GLOB '*:*[-+Z]*'))"
    );
    let (value, misfits) = match &to.kind {
        Kind::Text(limits) => {
            let text = if limits.padded {
                format!("rtrim({value})")
            } else {
                format!("CAST({value} AS {})", terms.text_type())
            };
            (
                text.clone(),
                limits
                    .max
                    .map_or(NEVER.into(), |max| format!("length({text}) > {max}")),
            )
        }
        Kind::Bool => (
            format!("CAST({value} AS integer)"),
            format!("{value} NOT IN (0, 1, '0', '1')"),
        ),
        Kind::Int { min, max } => {
            let whole = format!("CAST({value} AS integer)");
            (
                whole.clone(),
                format!("({whole} <> {value} OR {whole} NOT BETWEEN {min} AND {max})"),
            )
        }
        &Kind::Decimal {
            scale: Some(scale),
            max,
            ..
        } => {
            let rounded = format!("round({value}, {scale})");
            (
                format!("CASE typeof({value}) WHEN 'integer' THEN {value} ELSE {rounded} END"),
                format!(
                    "(({no_number}) OR abs({rounded}) > {})",
                    Decimal { units: max, scale }
                ),
            )
        }
        Kind::Decimal { .. } | Kind::Real | Kind::Double => (
            format!("CAST({value} AS numeric)"),
            format!("({no_number})"),
        ),
        Kind::Date { .. } => (format!("date({value})"), no_time),
        Kind::Timestamp { .. } => (
            format!("replace(strftime('%Y-%m-%d %H:%M:%f', {value}), '.000', '')"),
            no_time,
        ),
        _ => (value.into(), NEVER.into()),
    };
    Some(Conversion { value, misfits })
}
