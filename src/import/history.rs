//! `[history]`, from the SCD component's test for the current row and from what is written when a version changes.

use super::origin::{DAY, Origin, Time};
use super::sql::{self, Test, is_high_date, is_open_end};
use super::translation::Translation;
use super::writes::{Set, Writes};
use super::xml::Ssis;
use crate::choices::{AsOf, Detect, EndGap};
use crate::config::Literal;
use crate::text::plain_name;

fn has_word(column: &str, words: &[&str]) -> bool {
    words.iter().any(|word| plain_name(column).contains(word))
}

pub fn sounds_updated(column: &str) -> bool {
    has_word(column, &["modif", "updat", "chang", "edit"])
}

/// The flags `1`, `'1'` and `(DT_BOOL)"1"` are one value.
fn is_same_flag(a: &Literal, b: &Literal) -> bool {
    let plain = |value: &Literal| match value.to_string().trim().to_lowercase().as_str() {
        "true" => "1".to_string(),
        "false" => "0".to_string(),
        other => other.to_string(),
    };
    plain(a) == plain(b)
}

fn opposite(flag: &Literal) -> Option<Literal> {
    const PAIRS: [(&str, &str); 7] = [
        ("1", "0"),
        ("Y", "N"),
        ("Yes", "No"),
        ("True", "False"),
        ("T", "F"),
        ("Current", "Expired"),
        ("Active", "Inactive"),
    ];
    match flag {
        Literal::Bool(is_on) => Some(Literal::Bool(!is_on)),
        Literal::Integer(number @ (0 | 1)) => Some(Literal::Integer(1 - number)),
        Literal::Text(text) => {
            let mut pairs = PAIRS
                .into_iter()
                .flat_map(|(on, off)| [(on, off), (off, on)]);
            pairs
                .find(|(one, _)| one.eq_ignore_ascii_case(text))
                .map(|(_, other)| Literal::Text(other.into()))
        }
        _ => None,
    }
}

impl<'a> Writes<'a> {
    fn inserted(&self, column: &str) -> Option<&Set> {
        self.historical
            .inserted
            .get(column)
            .or(self.new.inserted.get(column))
    }

    fn inserted_constant(&self, column: &str) -> Option<&Literal> {
        self.inserted(column)?.value.origin.constant()
    }

    /// Takes what a first version, a later version and an expired one get in a column.
    fn take(&mut self, column: &str) -> [Option<Set>; 3] {
        self.inferred.updated.take(column);
        [
            self.new.inserted.take(column),
            self.historical.inserted.take(column),
            self.historical.updated.take(column),
        ]
    }
}

impl<'a> Translation<'a> {
    /// Takes the columns that it accounts for out of `writes`.
    pub fn history(&mut self, writes: &mut Writes<'a>) {
        self.current_row_test(writes);
        self.markers_added_by_hand(writes);
        self.flag(writes);
        self.dates(writes);
        for column in self
            .config
            .dimension
            .slice
            .keys()
            .chain(&self.config.inferred.flag)
        {
            writes.take(column);
        }
    }

    fn current_row_test(&mut self, writes: &Writes<'a>) {
        let written = self.scd.value("CurrentRowWhere");
        let conditions = sql::conditions(written);
        let mut is_understood = conditions.is_some();
        for (column, test) in conditions.unwrap_or_default() {
            let (history, expiry) = (&mut self.config.history, &writes.historical.updated);
            let is_expired_by = expiry.get(&column).is_some() || expiry.0.is_empty();
            match test {
                Test::IsNotNull if history.start.is_none() => history.start = Some(column),
                Test::IsNull if history.end.is_none() => history.end = Some(column),
                test if history.end.is_none() && is_open_end(&test) => {
                    history.end = Some(column);
                    history.open_end = if let Test::Equals(end) = test {
                        Some(Literal::typed(&end.to_string()))
                    } else {
                        None
                    };
                }
                Test::Equals(value) if history.flag.is_none() && is_expired_by => {
                    (history.flag, history.current_value) = (Some(column), Some(value));
                }
                Test::Equals(value)
                    if writes
                        .inserted_constant(&column)
                        .is_some_and(|own| is_same_flag(own, &value))
                        && !is_expired_by =>
                {
                    self.config.dimension.slice.insert(column, value);
                }
                _ => is_understood = false,
            }
        }
        if !is_understood {
            self.unsettled(
                self.scd,
                written,
                "A config cannot tell the current version by this. Check [history] against it.",
            );
        }
    }

    /// The SSIS wizard keeps dates or a flag, and people add the other to the UPDATE that expires a version.
    fn markers_added_by_hand(&mut self, writes: &Writes<'a>) {
        let history = &mut self.config.history;
        let is_time = |set: Option<&Set>| set.is_some_and(|set| set.value.origin.time().is_some());
        for Set { column, value, .. } in &writes.historical.updated.0 {
            if [&history.start, &history.end, &history.flag]
                .into_iter()
                .flatten()
                .any(|own| own.eq_ignore_ascii_case(column))
            {
                continue;
            }
            let inserted = writes.inserted_constant(column);
            let is_audit = sounds_updated(column)
                || is_time(writes.inserted(column))
                || is_time(writes.changing.updated.get(column));
            match &value.origin {
                Origin::Time(_)
                    if history.end.is_none()
                        && (!is_audit || inserted.is_some_and(is_high_date)) =>
                {
                    history.end = Some(column.clone());
                }
                Origin::Constant(expired) if history.flag.is_none() => {
                    let current = if writes.inserted(column).is_some() {
                        inserted.cloned()
                    } else {
                        opposite(expired)
                    };
                    if let Some(current) = current.filter(|current| !is_same_flag(current, expired))
                    {
                        (history.flag, history.current_value) =
                            (Some(column.clone()), Some(current));
                    }
                }
                _ => {}
            }
        }
        if history.start.is_none() && (history.end.is_some() || history.flag.is_some()) {
            let inserted = writes
                .historical
                .inserted
                .0
                .iter()
                .chain(&writes.new.inserted.0);
            let stamped = inserted
                .filter(|set| set.value.origin.time().is_some() && !sounds_updated(&set.column));
            let stamped: Vec<_> = stamped
                .map(|set| &set.column)
                .filter(|column| Some(*column) != history.end.as_ref())
                .collect();
            let named = stamped
                .iter()
                .find(|column| has_word(column, &["start", "from", "begin", "effective"]));
            let only = stamped
                .first()
                .filter(|first| history.end.is_some() && stamped.iter().all(|each| each == *first));
            history.start = named.or(only).map(|column| column.to_string());
        }
    }

    fn flag(&mut self, writes: &mut Writes<'a>) {
        let (Some(flag), Some(mut current)) = (
            self.config.history.flag.clone(),
            self.config.history.current_value.clone(),
        ) else {
            return;
        };
        let [first, later, expired] = writes.take(&flag);
        if first.is_none() && later.is_none() {
            self.warn(format!("The package leaves {flag} to the table's default in a new version. dimwiz writes {current}, and expects it in current versions."));
        }
        for set in [&first, &later].into_iter().flatten() {
            match set.value.origin.constant().filter(|value| is_same_flag(value, &current)) {
                Some(value) => current = value.clone(),
                None => self.unsettled_by(
                    &set.value,
                    &format!(
                        "A new version gets this in {flag}, and dimwiz writes {current}. Check history.current_value."
                    ),
                ),
            }
        }
        self.config.history.expired_value = match &expired {
            Some(set)
                if set
                    .value
                    .origin
                    .constant()
                    .is_none_or(|value| is_same_flag(value, &current)) =>
            {
                self.unsettled_by(
                    &set.value,
                    &format!("An expired version gets this in {flag}. Set history.expired_value."),
                );
                None
            }
            Some(set) => set.value.origin.constant().cloned(),
            None => opposite(&current),
        };
        self.config.history.current_value = Some(current);
        [first, later, expired]
            .iter()
            .flatten()
            .for_each(|set| self.note_variables(&set.value));
    }

    fn dates(&mut self, writes: &mut Writes<'a>) {
        let mut take = |column: &Option<String>| {
            column
                .as_ref()
                .map(|column| writes.take(column))
                .unwrap_or_default()
        };
        let ([first_start, later_start, moved_start], [first_end, later_end, expiry]) = (
            take(&self.config.history.start),
            take(&self.config.history.end),
        );
        if let Some(set) = moved_start {
            self.unsettled_by(
                &set.value,
                "It moves the start of the version that expires, which dimwiz never does. Check history.start.",
            );
        }
        for set in [first_end, later_end].into_iter().flatten() {
            match set.value.origin.constant() {
                Some(Literal::Null) => {}
                Some(end) if is_high_date(end) => self.config.history.open_end = Some(Literal::typed(&end.to_string())),
                _ => self.unsettled_by(
                    &set.value,
                    "A new version gets this end. Set history.open_end to the end of a current version.",
                ),
            }
        }
        if let (Some(first), Some(later)) = (&first_start, &later_start)
            && first.value.origin != later.value.origin
        {
            match first.value.origin.constant().filter(|start| **start != Literal::Null) {
                Some(start) => self.config.history.first_start = Some(Literal::typed(&start.to_string())),
                None => self.unsettled_by(
                    &first.value,
                    "A member's first version starts at this, unlike later ones. Check history.first_start.",
                ),
            }
        }
        let start = later_start.or(first_start);
        if let Some(column) = self
            .config
            .history
            .start
            .clone()
            .filter(|_| start.is_none())
        {
            self.warn(format!(
                "The package leaves {column} to the table's default in a new version. dimwiz writes the load time."
            ));
        }
        if let Some(Origin::Column {
            name,
            default: None,
            ..
        }) = start.as_ref().map(|set| &set.value.origin)
        {
            return self.dated_by_source(name, start.as_ref(), expiry.as_ref());
        }
        let (starts, ends) = (
            start.as_ref().and_then(|set| self.load_time(set)),
            expiry.as_ref().and_then(|set| self.load_time(set)),
        );
        let Some((set, time)) = start.as_ref().zip(starts).or(expiry.as_ref().zip(ends)) else {
            return;
        };
        self.config.history.clock = time.is_utc.then(|| "utc".into());
        let is_date_column = set.data_type == "dbDate";
        match time.offset {
            0 if time.is_date && !is_date_column => self.config.history.as_of = AsOf::Today,
            0 => {}
            offset if offset == -DAY && (time.is_date || is_date_column) => {
                self.config.history.as_of = AsOf::Yesterday
            }
            _ => self.unsettled_by(
                &set.value,
                "history.as_of cannot say this time. Pass it to each run with --as-of.",
            ),
        }
        let Some((set, end)) = expiry.as_ref().zip(ends) else {
            return;
        };
        match time.offset.checked_sub(end.offset).filter(|_| end.is_utc == time.is_utc) {
            Some(0) => {}
            Some(DAY) => self.config.history.end_gap = Some(EndGap::Day),
            Some(1000) => self.config.history.end_gap = Some(EndGap::Second),
            Some(1) => self.config.history.end_gap = Some(EndGap::Millisecond),
            _ => self.unsettled_by(
                &set.value,
                "A version ends this far from the start of the next. Choose the nearest history.end_gap.",
            ),
        }
    }

    fn dated_by_source(&mut self, name: &str, start: Option<&Set>, expiry: Option<&Set>) {
        if self.config.inferred.detect != Detect::AllNull {
            self.config.history.effective = Some(name.into());
        }
        let (Some(start), is_alike) = (
            start,
            expiry.is_none_or(|set| set.value.origin.name() == Some(name)),
        ) else {
            return;
        };
        let said = format!(
            "Versions start at the source's {name}. With history.effective they also end at it, and a row with an earlier time changes the past."
        );
        match is_alike && self.config.history.effective.is_some() {
            true => self.warn_of(&start.value, &said),
            false => self.unsettled_by(
                &expiry.unwrap_or(start).value,
                &format!("{said} Keep that setting, or do without it for the load time."),
            ),
        }
    }

    fn load_time(&mut self, set: &Set) -> Option<Time> {
        let time = set.value.origin.time();
        match time {
            Some(time) => self.warn_if_frozen(set, time),
            None => self.unsettled_by(&set.value, "The package dates versions by this, and dimwiz by the load time. Accept that, or pass --as-of to each run."),
        }
        time
    }

    pub fn warn_if_frozen(&mut self, set: &Set, time: Time) {
        if time.is_frozen {
            self.warn_of(&set.value, "System::CreationDate is when the package was created, and never advances: a bug in the package. dimwiz uses the load time; `dimwiz check` finds the versions that it left without length.");
        }
    }
}
