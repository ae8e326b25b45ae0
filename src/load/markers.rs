//! The columns that say where a version stands in its member's history, and how they spell that.

use super::clock::{Times, time_value};
use crate::database::Column;
use crate::rules::{Fault, Version};
use crate::value::{Cell, OwnedCell, Precision, Row, Spelling, Ticks, Value};

#[derive(Clone, Debug, Default)]
pub struct Markers {
    pub start: Option<Column>,
    pub end: Option<Column>,
    pub current: Option<Flag>,
    pub number: Option<Column>,
    pub inferred: Option<Flag>,
    pub missing: Option<Flag>,
    pub open_end: Value<'static>,
    pub end_gap: Ticks,
}

#[derive(Clone, Debug)]
pub struct Flag {
    pub column: Column,
    pub on: OwnedCell,
    pub off: OwnedCell,
}

impl Flag {
    #[inline]
    pub fn is_on(&self, cell: Cell<'_>) -> bool {
        !self.off.cell().same(cell) && self.column.ty.matches(self.on.cell(), cell)
    }

    pub fn value(&self, is_on: bool) -> Value<'_> {
        if is_on {
            self.on.cell().value()
        } else {
            self.off.cell().value()
        }
    }

    /// For a column that says yes or no in any of the usual ways.
    #[inline]
    fn is_true(&self, cell: Cell<'_>) -> bool {
        self.is_on(cell) || cell.value().is_true()
    }
}

impl Markers {
    /// In the order in which they are read and written.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        fn of(flag: &Option<Flag>) -> Option<&Column> {
            flag.as_ref().map(|flag| &flag.column)
        }
        [
            self.start.as_ref(),
            self.end.as_ref(),
            of(&self.current),
            self.number.as_ref(),
            of(&self.inferred),
            of(&self.missing),
        ]
        .into_iter()
        .flatten()
    }

    /// The coarser of the start and the end, so that both can hold the same time.
    pub fn dating_column(&self) -> Option<&Column> {
        let step = |column: &&Column| column.ty.precision().map(Precision::step);
        self.end.iter().chain(&self.start).max_by_key(step)
    }

    pub fn cut(&self, time: Ticks) -> Ticks {
        self.dating_column()
            .and_then(|column| column.ty.precision())
            .map_or(time, |precision| precision.cut(time))
    }

    /// That a version can start and end at this time; if not, why, worded to follow the time.
    pub fn check_start(&self, time: &Value<'_>) -> Result<Ticks, String> {
        for column in self.start.iter().chain(&self.end) {
            column
                .ty
                .convert(time.clone(), &Spelling::default())
                .map_err(|misfit| misfit.0.into_owned())?;
        }
        let ticks = time.ticks().unwrap_or_default();
        if self
            .open_end
            .ticks()
            .is_some_and(|open_end| ticks >= open_end)
        {
            Err("is not before history.open_end".into())
        } else {
            Ok(ticks)
        }
    }

    /// Takes the markers' cells from a stored row.
    #[inline]
    pub fn read(&self, row: &mut Row<'_>, version: &mut Version<'_>) {
        let mut is_unreadable = false;
        let mut read =
            |is_there: bool, row: &mut Row<'_>, as_number: fn(&Value<'_>) -> Option<i64>| {
                let value = is_there
                    .then(|| row.take_cell().value())
                    .filter(|value| !value.is_null())?;
                let number = as_number(&value);
                is_unreadable |= number.is_none();
                number
            };
        version.start = read(self.start.is_some(), row, |value| value.ticks());
        let end = read(self.end.is_some(), row, |value| value.ticks())
            .filter(|end| Some(*end) != self.open_end.ticks());
        let mut flag = None;
        if let Some(current) = &self.current {
            let cell = row.take_cell();
            flag = Some(current.is_on(cell));
            version.has_unknown_flag =
                flag == Some(false) && !current.column.ty.matches(current.off.cell(), cell);
        }
        version.number = read(self.number.is_some(), row, |value| value.whole());
        version.flagged_inferred = self
            .inferred
            .as_ref()
            .is_some_and(|flag| flag.is_true(row.take_cell()));
        version.flagged_missing = self
            .missing
            .as_ref()
            .is_some_and(|flag| flag.is_true(row.take_cell()));
        version.end = end.map(|end| end.saturating_add(self.end_gap));
        version.current = flag.unwrap_or(end.is_none());
        let disagrees = self.end.is_some() && version.current != end.is_none();
        version.fault = if is_unreadable {
            Some(Fault::Unreadable)
        } else {
            disagrees.then_some(Fault::FlagDisagrees)
        };
    }

    /// One value for each of [`Self::columns`].
    pub fn values(
        &self,
        version: &Version<'_>,
        times: Option<&Times>,
    ) -> impl Iterator<Item = Value<'_>> {
        // Other times stay in UTC: an offset could move the first or last day out of the column's range.
        let offset = |ticks| {
            times
                .filter(|times| times.load == ticks)
                .map_or(0, |times| times.load_offset)
        };
        let start = |column: &Column| {
            version.start.map_or(Value::Null, |start| {
                time_value(&column.ty, start, offset(start))
            })
        };
        let end = |column: &Column| match version.end {
            Some(end) => time_value(&column.ty, end.saturating_sub(self.end_gap), offset(end)),
            None => self.open_end.clone(),
        };
        [
            self.start.as_ref().map(start),
            self.end.as_ref().map(end),
            self.current
                .as_ref()
                .map(|flag| flag.value(version.current)),
            self.number
                .as_ref()
                .map(|_| version.number.map_or(Value::Null, Value::Int)),
            self.inferred
                .as_ref()
                .map(|flag| flag.value(version.flagged_inferred)),
            self.missing
                .as_ref()
                .map(|flag| flag.value(version.flagged_missing)),
        ]
        .into_iter()
        .flatten()
    }

    /// A time of the history, for a message.
    pub fn show(&self, ticks: Ticks) -> Value<'static> {
        self.dating_column()
            .map_or(Value::Timestamp(ticks), |column| {
                time_value(&column.ty, ticks, 0)
            })
    }
}
