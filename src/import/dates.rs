//! The settings of `[history]` that say when a version starts and ends, from what the package
//! writes to those columns.

use itertools::chain;

use super::assignment::{Assignment, ByVersion, Writes};
use super::origin::{DAY, SECOND, Time};
use super::sql::is_high_date;
use super::translation::Translation;
use crate::choices::{AsOf, Detect, EndGap};
use crate::config::Literal;

/// An assignment of the load time, or of a time at some distance from it.
#[derive(Clone, Copy)]
struct Stamp<'s> {
    assignment: &'s Assignment,
    time: Time,
}

impl<'a> Translation<'a> {
    /// Takes the start and the end out of `writes`.
    pub fn dates(&mut self, writes: &mut Writes<'a>) {
        let starts = take(writes, self.config.history.start.as_deref());
        let ends = take(writes, self.config.history.end.as_deref());
        if let Some(update) = &starts.expired {
            let todo = "It moves the start of the version that expires, which dimwiz never does. \
                        Check history.start.";
            self.unsettled_by(&update.value, todo);
        }
        for insert in chain(&ends.first, &ends.later) {
            self.open_end(insert);
        }
        if let (Some(first), Some(later)) = (&starts.first, &starts.later)
            && first.value.origin != later.value.origin
        {
            self.first_start(first);
        }

        let start = starts.later.or(starts.first);
        if start.is_none()
            && let Some(column) = &self.config.history.start
        {
            self.warn(format!(
                "The package leaves {column} to the table's default in a new version. dimwiz \
                 writes the load time."
            ));
        }
        if let Some(start) = &start
            && let Some(name) = start.value.origin.column_without_default()
        {
            self.dated_by_source(name, start, ends.expired.as_ref());
        } else {
            self.dated_by_load(start.as_ref(), ends.expired.as_ref());
        }
    }

    fn open_end(&mut self, insert: &Assignment) {
        match insert.constant() {
            Some(Literal::Null) => {}
            Some(end) if is_high_date(end) => {
                self.config.history.open_end = Some(Literal::typed(&end.to_string()));
            }
            _ => {
                let todo = "A new version gets this end. Set history.open_end to the end of a \
                            current version.";
                self.unsettled_by(&insert.value, todo);
            }
        }
    }

    fn first_start(&mut self, insert: &Assignment) {
        match insert.constant() {
            None | Some(Literal::Null) => {
                let todo = "A member's first version starts at this, unlike later ones. Check \
                            history.first_start.";
                self.unsettled_by(&insert.value, todo);
            }
            Some(start) => {
                self.config.history.first_start = Some(Literal::typed(&start.to_string()))
            }
        }
    }

    fn dated_by_source(&mut self, name: &str, start: &Assignment, expiry: Option<&Assignment>) {
        if self.config.inferred.detect != Detect::AllNull {
            self.config.history.effective = Some(name.into());
        }
        let ends_alike = expiry.is_none_or(|expiry| expiry.value.origin.name() == Some(name));
        let said = format!(
            "Versions start at the source's {name}. With history.effective they also end at it, \
             and a row with an earlier time changes the past."
        );
        if ends_alike && self.config.history.effective.is_some() {
            self.warn_of(&start.value, &said);
        } else {
            let todo = format!("{said} Keep that setting, or do without it for the load time.");
            self.unsettled_by(&expiry.unwrap_or(start).value, &todo);
        }
    }

    fn dated_by_load(&mut self, start: Option<&Assignment>, expiry: Option<&Assignment>) {
        let start = start.and_then(|start| self.stamp(start));
        let expiry = expiry.and_then(|expiry| self.stamp(expiry));
        let Some(load) = start.or(expiry) else {
            return;
        };
        self.load_time(load);
        if let Some(expiry) = expiry {
            self.end_gap(load.time, expiry);
        }
    }

    fn stamp<'s>(&mut self, assignment: &'s Assignment) -> Option<Stamp<'s>> {
        let Some(time) = assignment.time() else {
            let todo = "The package dates versions by this, and dimwiz by the load time. Accept \
                        that, or pass --as-of to each run.";
            self.unsettled_by(&assignment.value, todo);
            return None;
        };
        self.warn_if_frozen(&assignment.value);
        Some(Stamp { assignment, time })
    }

    fn load_time(&mut self, Stamp { assignment, time }: Stamp<'_>) {
        let history = &mut self.config.history;
        if time.is_utc {
            history.clock = Some("utc".into());
        }
        let is_date_column = assignment.data_type == "dbDate";
        if time.offset == 0 {
            if time.is_date && !is_date_column {
                history.as_of = AsOf::Today;
            }
        } else if time.offset == -DAY && (time.is_date || is_date_column) {
            history.as_of = AsOf::Yesterday;
        } else {
            let todo = "history.as_of cannot say this time. Pass it to each run with --as-of.";
            self.unsettled_by(&assignment.value, todo);
        }
    }

    fn end_gap(&mut self, start: Time, expiry: Stamp<'_>) {
        let gap = match start.milliseconds_after(expiry.time) {
            Some(0) => return,
            Some(DAY) => EndGap::Day,
            Some(SECOND) => EndGap::Second,
            Some(1) => EndGap::Millisecond,
            _ => {
                let todo = "A version ends this far from the start of the next. Choose the \
                            nearest history.end_gap.";
                return self.unsettled_by(&expiry.assignment.value, todo);
            }
        };
        self.config.history.end_gap = Some(gap);
    }
}

fn take(writes: &mut Writes<'_>, column: Option<&str>) -> ByVersion {
    column.map(|column| writes.take(column)).unwrap_or_default()
}
