//! The columns that say where a version stands in its member's history, and how they spell that.

use super::clock::time_value;
use super::day_numbers::{has_day_number, precision_of, stored_time, time_in};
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
    /// As it is stored. In an integer column it need not be a date.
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

    pub fn is_off(&self, cell: Cell<'_>) -> bool {
        self.column.ty.matches(self.off.cell(), cell)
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
        self.end
            .iter()
            .chain(&self.start)
            .max_by_key(|column| precision_of(column).step())
    }

    pub fn precision(&self) -> Option<Precision> {
        self.dating_column().map(precision_of)
    }

    pub fn cut(&self, time: Ticks) -> Ticks {
        self.precision()
            .map_or(time, |precision| precision.cut(time))
    }

    /// That a version can start and end at this time; if not, why, worded to follow the time.
    pub fn check_start(&self, time: &Value<'_>) -> Result<Ticks, String> {
        let ticks = time.ticks().unwrap_or_default();
        for column in self.start.iter().chain(&self.end) {
            if !column.ty.is_integer() {
                column
                    .ty
                    .convert(time.clone(), &Spelling::default())
                    .map_err(|error| error.0.into_owned())?;
            } else if !has_day_number(ticks) {
                return Err(format!(
                    "is outside the dates that {} can hold",
                    column.name
                ));
            }
        }
        let open_end = self
            .end
            .as_ref()
            .and_then(|end| time_in(&end.ty, &self.open_end));
        if open_end.is_some_and(|open_end| ticks >= open_end) {
            Err("is not before history.open_end".into())
        } else {
            Ok(ticks)
        }
    }

    /// Takes the markers' cells from a stored row.
    #[inline]
    pub fn read(&self, row: &mut Row<'_>, version: &mut Version<'_>) {
        let mut is_unreadable = false;
        version.start = None;
        if let Some(column) = &self.start {
            version.start =
                take_number(row, |value| time_in(&column.ty, value), &mut is_unreadable);
        }
        let mut end = None;
        if let Some(column) = &self.end {
            let value = row.take_cell().value();
            if !self.is_open(&value) {
                end = time_in(&column.ty, &value);
                is_unreadable |= end.is_none();
            }
        }
        version.end = end.map(|end| end.saturating_add(self.end_gap));
        version.current = end.is_none();
        if let Some(flag) = &self.current {
            let cell = row.take_cell();
            version.current = flag.is_on(cell);
            version.has_unknown_flag = !version.current && !flag.is_off(cell);
        }
        version.number = None;
        if self.number.is_some() {
            version.number = take_number(row, |value| value.whole(), &mut is_unreadable);
        }
        version.flagged_inferred = self
            .inferred
            .as_ref()
            .is_some_and(|flag| flag.is_true(row.take_cell()));
        version.flagged_missing = self
            .missing
            .as_ref()
            .is_some_and(|flag| flag.is_true(row.take_cell()));
        version.fault = if is_unreadable {
            Some(Fault::Unreadable)
        } else if self.end.is_some() && version.current != end.is_none() {
            Some(Fault::FlagDisagrees)
        } else {
            None
        };
    }

    #[inline]
    fn is_open(&self, end: &Value<'_>) -> bool {
        match end.ticks() {
            Some(ticks) => Some(ticks) == self.open_end.ticks(),
            None => {
                end.is_null()
                    || end
                        .whole()
                        .is_some_and(|end| Some(end) == self.open_end.whole())
            }
        }
    }

    /// One value for each of [`Self::columns`], with the times in UTC.
    pub fn values<'a>(
        &'a self,
        version: &Version<'_>,
    ) -> impl Iterator<Item = Value<'a>> + use<'a> {
        self.values_with_offset(version, 0, 0)
    }

    /// The same, but one time is written with an offset from UTC.
    pub fn values_with_offset<'a>(
        &'a self,
        version: &Version<'_>,
        time: Ticks,
        offset: i16,
    ) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let offset_of = move |ticks| if ticks == time { offset } else { 0 };
        let &Version {
            start,
            end,
            current,
            number,
            flagged_inferred,
            flagged_missing,
            ..
        } = version;
        (0..6).filter_map(move |at| {
            Some(match at {
                0 => {
                    let ty = &self.start.as_ref()?.ty;
                    start.map_or(Value::Null, |start| {
                        stored_time(ty, start, offset_of(start))
                    })
                }
                1 => match (&self.end.as_ref()?.ty, end) {
                    (ty, Some(end)) => {
                        stored_time(ty, end.saturating_sub(self.end_gap), offset_of(end))
                    }
                    (_, None) => self.open_end.clone(),
                },
                2 => self.current.as_ref()?.value(current),
                3 => self
                    .number
                    .as_ref()
                    .map(|_| number.map_or(Value::Null, Value::Int))?,
                4 => self.inferred.as_ref()?.value(flagged_inferred),
                _ => self.missing.as_ref()?.value(flagged_missing),
            })
        })
    }

    /// A time of the history, for a message.
    pub fn show(&self, ticks: Ticks) -> Value<'static> {
        self.dating_column()
            .map_or(Value::Timestamp(ticks), |column| {
                time_value(&column.ty, ticks, 0)
            })
    }
}

/// The next cell as a time or a version number. NULL gives nothing, and so does a value of another
/// type.
#[inline]
fn take_number(
    row: &mut Row<'_>,
    as_number: impl Fn(&Value<'_>) -> Option<i64>,
    is_unreadable: &mut bool,
) -> Option<i64> {
    let value = row.take_cell().value();
    let number = as_number(&value);
    *is_unreadable |= number.is_none() && !value.is_null();
    number
}
