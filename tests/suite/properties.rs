//! What holds after any series of loads under any settings.
//!
//! `Warehouse::run` checks on every load that the counts add up, that the dry run equals the run,
//! that a failure writes nothing and that a rerun changes nothing. The rest is checked here.

use std::collections::BTreeMap;

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::harness::{Kind, Row, Warehouse, for_cases, parse_time};

const SEED: u64 = 0x5CD;
const CASES: u32 = 64;
const OPEN_END: &str = "9999-12-31";

#[derive(Clone, Debug)]
struct Settings {
    dates: bool,
    flag: bool,
    date_type: &'static str,
    open_end: bool,
    day_gap: bool,
    first_start: bool,
    on_fixed_change: &'static str,
    all_versions: bool,
    duplicates: &'static str,
    placeholders: bool,
}

#[derive(Clone, Debug)]
struct Load {
    /// May be zero, or negative.
    hours_later: i64,
    /// Code, opened, manager and region.
    rows: Vec<[&'static str; 4]>,
}

#[derive(Debug)]
struct Version {
    code: String,
    /// Opened, manager and region, with NULL as empty text.
    values: [String; 3],
    start: Option<NaiveDateTime>,
    end: Option<NaiveDateTime>,
    flagged_current: bool,
    number: usize,
}

prop_compose! {
    fn settings()(
        (dates, flag) in select(vec![(true, false), (false, true), (true, true)]),
        date_type in select(vec!["date", "timestamp"]),
        [open_end, day_gap, first_start, all_versions, placeholders] in any::<[bool; 5]>(),
        on_fixed_change in select(vec!["fail", "skip-row", "keep", "keep"]),
        duplicates in select(vec!["fail", "first", "first", "last", "last"]),
    ) -> Settings {
        Settings {
            dates, flag, date_type, open_end, day_gap, first_start, on_fixed_change, all_versions, duplicates,
            placeholders,
        }
    }
}

fn load() -> impl Strategy<Value = Load> {
    let row = [
        select(vec!["S1", "S2", "S3", "S4", "S1", "S2", "S3", "S4", ""]),
        select(vec!["", "", "", "", "", "2001-05-01"]),
        select(vec!["", "Mia", "Tom"]),
        select(vec!["", "North", "West", "west"]),
    ];
    (select(vec![-30, 0, 1, 23, 24, 25, 240]), vec(row, 0..7))
        .prop_map(|(hours_later, rows)| Load { hours_later, rows })
}

impl Settings {
    fn set_up(&self, w: &Warehouse) {
        let Self {
            date_type,
            on_fixed_change,
            all_versions,
            duplicates,
            ..
        } = self;
        w.stores_with(
            &format!("starts {date_type}, ends {date_type}, live boolean, revision integer"),
            &format!(
                "source = {{ duplicates = '{duplicates}', max_rejected = 9 }}
                 fixed.on_change = '{on_fixed_change}'
                 changing.all_versions = {all_versions}
                 history.version = 'revision'"
            ),
        );
        for (wanted, setting) in [
            (self.dates, "history = { start = 'starts', end = 'ends' }"),
            (self.flag, "history.flag = 'live'"),
            (
                self.dates && self.open_end,
                &format!("history.open_end = {OPEN_END}"),
            ),
            (self.dates && self.day_gap, "history.end_gap = '1 day'"),
            (
                self.dates && self.first_start,
                "history.first_start = 1900-01-01",
            ),
            (self.placeholders, "inferred.detect = 'all-null'"),
        ] {
            if wanted {
                w.configure(setting);
            }
        }
    }

    fn is_current(&self, version: &Version) -> bool {
        if self.dates {
            version.end.is_none()
        } else {
            version.flagged_current
        }
    }

    /// A member's versions follow each other without overlap or gap, and the last alone is current.
    fn assert_sound(&self, versions: &[&Version]) {
        let gap = TimeDelta::days(self.day_gap.into());
        for (version, number) in versions.iter().zip(1..) {
            let is_last = number == versions.len();
            assert_eq!(
                (version.number, self.is_current(version)),
                (number, is_last),
                "{versions:#?}"
            );
            assert_eq!(
                version.flagged_current,
                self.flag && is_last,
                "{versions:#?}"
            );
            if self.dates && !is_last {
                let covered_until = version.end.unwrap() + gap;
                assert!(
                    version.start.unwrap() < covered_until,
                    "a version has no length: {versions:#?}"
                );
                assert_eq!(Some(covered_until), versions[number].start, "{versions:#?}");
            }
        }
    }

    /// No version disappears, and one that had expired stays as it was but for what `all_versions`
    /// overwrites.
    fn assert_past_is_kept(&self, before: &BTreeMap<u32, Version>, after: &BTreeMap<u32, Version>) {
        for (id, old) in before {
            let new = &after[id];
            assert_eq!((&old.code, old.start), (&new.code, new.start));
            if !self.is_current(old) {
                assert_eq!(
                    (&old.values[0], &old.values[2], old.end),
                    (&new.values[0], &new.values[2], new.end)
                );
                assert!(
                    self.all_versions || old.values[1] == new.values[1],
                    "{old:?} became {new:?}"
                );
            }
        }
    }

    /// Each member of the source has its chosen row's values, unless a fixed change skipped that
    /// row.
    fn assert_source_arrived(&self, rows: &[[&str; 4]], table: &BTreeMap<u32, Version>) {
        let mut chosen = BTreeMap::new();
        for [code, values @ ..] in rows.iter().filter(|row| !row[0].is_empty()) {
            if self.duplicates == "last" || !chosen.contains_key(code) {
                chosen.insert(code, values);
            }
        }
        for (code, values) in chosen {
            let current = table
                .values()
                .find(|version| version.code == *code && self.is_current(version))
                .unwrap();
            match (current.values[0] == values[0], self.on_fixed_change) {
                (false, "skip-row") => {}
                (false, "keep") => assert_eq!(current.values[1..], values[1..]),
                _ => assert_eq!(current.values, *values),
            }
        }
    }
}

fn read_table(w: &Warehouse) -> BTreeMap<u32, Version> {
    let version = |row: Row| {
        let cells: Vec<String> = row.into_iter().map(Option::unwrap_or_default).collect();
        let [id, code, opened, manager, region, start, end, live, number] =
            cells.try_into().unwrap();
        let time = |text: String| (!text.is_empty() && text != OPEN_END).then(|| parse_time(&text));
        let (values, number) = ([opened, manager, region], number.parse().unwrap());
        let version = Version {
            code,
            values,
            start: time(start),
            end: time(end),
            flagged_current: live == "1",
            number,
        };
        (id.parse().unwrap(), version)
    };
    let rows =
        w.query("select id, code, opened, manager, region, starts, ends, live, revision from $dim");
    rows.into_iter().map(version).collect()
}

fn check_loads(w: &Warehouse, settings: &Settings, loads: &[Load]) {
    settings.set_up(w);
    let mut time = NaiveDate::from_ymd_opt(2025, 1, 1)
        .unwrap()
        .and_hms_opt(12, 0, 0)
        .unwrap();
    let mut latest = time;
    for Load { hours_later, rows } in loads {
        time += TimeDelta::hours(*hours_later);
        latest = latest.max(time);
        let rows: Vec<_> = rows.iter().copied().filter(|row| *row != [""; 4]).collect();
        let lines: Vec<_> = rows.iter().map(|row| row.join(",")).collect();

        let before = read_table(w);
        let outcome = w.load_stores(
            &time.to_string(),
            &lines.iter().map(String::as_str).collect::<Vec<_>>(),
        );
        assert_eq!(outcome.json()["loads"][0]["read"], rows.len(), "{outcome}");
        if outcome.status == Some(1)
            && [settings.on_fixed_change, settings.duplicates].contains(&"fail")
        {
            continue;
        }
        outcome.exits(0);

        let after = read_table(w);
        settings.assert_past_is_kept(&before, &after);
        let mut members: BTreeMap<&str, Vec<&Version>> = BTreeMap::new();
        for version in after.values() {
            members.entry(&version.code).or_default().push(version);
        }
        members
            .values()
            .for_each(|versions| settings.assert_sound(versions));
        // A load dated before an earlier one may have rows rejected for running backwards.
        if time == latest {
            settings.assert_source_arrived(&rows, &after);
        }
    }
}

database_tests!(
    fn history_stays_sound_over_any_loads(w: &Warehouse) {
        let cases = if w.kind() == Kind::Sqlite {
            CASES
        } else if w.is_thorough() {
            CASES / 4
        } else {
            2
        };
        let strategy = (settings(), vec(load(), 2..6));
        for_cases(cases, SEED, strategy, |(settings, loads)| {
            check_loads(&w.another(), &settings, &loads);
        });
    }
);
