//! The times of a load, as SQL.

use super::terms::Terms;
use crate::database::Column;
use crate::load::clock::{Times, time_value};

/// Each in the type of the column that it is written to or compared with. A time without a column is empty.
#[derive(Default)]
pub struct Clock {
    pub start: String,
    /// The end of a version that expires now.
    pub end: String,
    /// The load time less the end gap. A version that started after it is too young to end.
    pub oldest_start: String,
    pub created: String,
    pub updated: String,
}

impl Clock {
    pub fn fixed(terms: Terms<'_>, times: &Times) -> Self {
        let (spec, gap) = (terms.spec, terms.spec.markers.end_gap);
        let at = |column: &Option<Column>, ticks| {
            column
                .as_ref()
                .map(|column| {
                    terms.literal(&time_value(&column.ty, ticks, times.load_offset), column)
                })
                .unwrap_or_default()
        };
        let real = |column: &Option<Column>| {
            column
                .as_ref()
                .map(|column| terms.literal(&times.real.value_for(&column.ty), column))
                .unwrap_or_default()
        };
        Self {
            start: at(&spec.markers.start, times.load),
            end: at(&spec.markers.end, times.load.saturating_sub(gap)),
            oldest_start: at(&spec.markers.start, times.load.saturating_sub(gap)),
            created: real(&spec.created),
            updated: real(&spec.updated),
        }
    }
}
