//! What holds after any loads with types 3 and 6, missing members, and dated, late and deleted
//! rows.
//!
//! `Warehouse::run` checks on every load that the dry run equals the run and that a rerun changes
//! nothing.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{NaiveDateTime, TimeDelta};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::harness::{Kind, Row, Warehouse, for_cases, parse_time};

const SEED: u64 = 0x5CD6;
const CASES: u32 = 24;
/// Many members in each load, as starting the binary costs more than classifying them.
const MEMBERS: u32 = 40;
const OPEN_END: &str = "9999-12-31";
const START: &str = "2025-01-01";

#[derive(Clone, Debug)]
struct Settings {
    date_type: &'static str,
    on_fixed_change: &'static str,
    duplicates: &'static str,
    missing: &'static str,
    dated: bool,
    flag: bool,
    open_end: bool,
    day_gap: bool,
    first_start: bool,
    all_versions: bool,
    placeholder: bool,
}

#[derive(Clone, Debug)]
struct Change {
    /// Counted from `START`.
    hour: i64,
    store: u32,
    is_deletion: bool,
    /// Opened, manager and region.
    values: [&'static str; 3],
}

#[derive(Debug)]
struct Version {
    id: String,
    start: NaiveDateTime,
    end: Option<NaiveDateTime>,
    flagged_current: bool,
    number: usize,
    manager: String,
    region: String,
    newest_region: String,
}

prop_compose! {
    fn settings()(
        date_type in select(vec!["date", "timestamp"]),
        on_fixed_change in select(vec!["skip-row", "keep"]),
        duplicates in select(vec!["first", "last"]),
        missing in select(vec!["keep", "expire", "expire", "flag"]),
        dated in prop::bool::weighted(0.8),
        [flag, open_end, day_gap, first_start, all_versions, placeholder] in any::<[bool; 6]>(),
    ) -> Settings {
        Settings {
            date_type, on_fixed_change, duplicates, missing, dated, flag, open_end, day_gap, first_start, all_versions,
            placeholder,
        }
    }
}

/// Few times and values, so that rows often meet.
fn change() -> impl Strategy<Value = Change> {
    let values = [
        select(vec!["", "", "", "", "", "", "", "2001-05-01"]),
        select(vec!["", "Mia", "Tom"]),
        select(vec!["", "North", "West"]),
    ];
    (0..16i64, 0..MEMBERS, prop::bool::weighted(0.2), values).prop_map(
        |(half_days, store, is_deletion, values)| Change {
            hour: half_days * 12,
            store,
            is_deletion,
            values,
        },
    )
}

fn time_at(hour: i64) -> NaiveDateTime {
    parse_time(START) + TimeDelta::hours(hour)
}

impl Settings {
    fn set_up(&self, w: &Warehouse) {
        let Self {
            date_type,
            on_fixed_change,
            all_versions,
            duplicates,
            missing,
            ..
        } = self;
        w.dated_stores_with(
            &format!(
                "starts {date_type}, ends {date_type}, live boolean, gone boolean, guessed boolean,
                 old_manager varchar(12), old_region varchar(12), newest_region varchar(12)"
            ),
            &format!(
                "source = {{ duplicates = '{duplicates}', max_rejected = 99 }}
                 guard.enabled = false
                 fixed.on_change = '{on_fixed_change}'
                 changing.all_versions = {all_versions}
                 missing.action = '{missing}'
                 inferred = {{ detect = 'flag', flag = 'guessed' }}
                 [columns]
                 manager = {{ role = 'changing', previous_column = 'old_manager' }}
                 region = {{ role = 'historical', previous_column = 'old_region', current_column = 'newest_region' }}"
            ),
        );
        for (wanted, setting) in [
            (!self.dated, "history.effective = '-'"),
            (self.dated, "source.holds = 'changes'"),
            (self.flag, "history.flag = 'live'"),
            (self.open_end, &format!("history.open_end = {OPEN_END}")),
            (self.day_gap, "history.end_gap = '1 day'"),
            (self.first_start, "history.first_start = 1900-01-01"),
            (self.missing == "flag", "missing.flag = 'gone'"),
        ] {
            if wanted {
                w.configure(setting);
            }
        }
        if self.placeholder {
            let live = u8::from(self.flag);
            let rows =
                (0..MEMBERS / 2).map(|store| format!("S{store} | 1 | 1 | {live} | 2025-01-04\n"));
            w.before(&format!(
                "code | guessed | revision | live | starts\n{}",
                rows.collect::<String>()
            ));
        }
    }

    /// A member's versions have length, do not overlap and are numbered in order, and only the last
    /// can be current.
    fn assert_sound(&self, versions: &[Version]) {
        let (gap, newest) = (
            TimeDelta::days(self.day_gap.into()),
            versions.last().unwrap(),
        );
        for (version, number) in versions.iter().zip(1..) {
            assert_eq!(
                (version.number, &version.newest_region),
                (number, &newest.region),
                "{versions:#?}"
            );
            assert_eq!(
                version.flagged_current,
                self.flag && version.end.is_none(),
                "{versions:#?}"
            );
            let until = version.end.map_or(NaiveDateTime::MAX, |end| end + gap);
            assert!(
                version.start < until,
                "a version has no length: {versions:#?}"
            );
            assert!(
                versions.get(number).is_none_or(|next| until <= next.start),
                "versions overlap: {versions:#?}"
            );
        }
    }
}

/// Each member's versions, by their starts.
fn read_members(w: &Warehouse) -> BTreeMap<String, Vec<Version>> {
    let mut members: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in w.query("select code, id, starts, ends, live, revision, manager, region, newest_region from $dim order by starts")
    {
        let cells: Vec<String> = row.into_iter().map(Option::unwrap_or_default).collect();
        let [code, id, start, end, live, number, manager, region, newest_region] = cells.try_into().unwrap();
        let (start, end) = (parse_time(&start), (!end.is_empty() && end != OPEN_END).then(|| parse_time(&end)));
        let (flagged_current, number) = (live == "1", number.parse().unwrap());
        let version = Version { id, start, end, flagged_current, number, manager, region, newest_region };
        members.entry(code).or_default().push(version);
    }
    members
}

/// Each member's region at each time of a feed, and its current manager.
fn read_answers(w: &Warehouse, settings: &Settings) -> BTreeMap<String, Vec<Option<String>>> {
    let gap = TimeDelta::days(settings.day_gap.into());
    let mut answers = BTreeMap::new();
    for (code, versions) in read_members(w) {
        settings.assert_sound(&versions);
        let mut found = Vec::new();
        for time in (-1..17).map(|half_days| time_at(half_days * 12)) {
            let covering = versions.iter().find(|version| {
                version.start <= time && version.end.is_none_or(|end| time < end + gap)
            });
            found.push(covering.map(|version| version.region.clone()));
        }
        let current = versions.iter().find(|version| version.end.is_none());
        found.push(current.map(|version| version.manager.clone()));
        answers.insert(code, found);
    }
    answers
}

/// All but the surrogate keys, which follow the order of loading.
fn read_history(w: &Warehouse) -> Vec<Row> {
    w.query(
        "select code, revision, opened, manager, old_manager, region, old_region, newest_region, starts, ends, live,
         guessed from $dim order by code, revision",
    )
}

fn load(w: &Warehouse, hour: i64, changes: &[Change]) {
    let line = |Change {
                    hour,
                    store,
                    is_deletion,
                    values,
                }: &Change| {
        format!(
            "{},{},S{store},{}",
            time_at(*hour),
            if *is_deletion { "DELETE" } else { "" },
            values.join(",")
        )
    };
    let lines: Vec<_> = changes.iter().map(line).collect();
    w.write_feed(&lines.iter().map(String::as_str).collect::<Vec<_>>());
    w.run(&[
        "dim.toml",
        "--as-of",
        &time_at(hour).to_string(),
        "--allow-missing",
    ])
    .exits(0);
}

fn check<S: Strategy>(w: &Warehouse, strategy: S, property: impl Fn(S::Value)) {
    let cases = match w.kind() {
        Kind::Sqlite => CASES,
        _ if w.is_thorough() => CASES / 4,
        _ => 2,
    };
    for_cases(cases, SEED, strategy, property);
}

database_tests!(
    fn history_stays_sound_over_any_loads(w: &Warehouse) {
        let loads = vec((select(vec![0, 12, 24, 96]), vec(change(), 0..160)), 2..5);
        check(w, (settings(), loads), |(settings, loads)| {
            let (w, mut hour) = (w.another(), 96);
            settings.set_up(&w);
            for (hours_later, changes) in loads {
                hour += hours_later;
                let before = read_members(&w);
                load(&w, hour, &changes);
                let after = read_members(&w);
                after
                    .values()
                    .for_each(|versions| settings.assert_sound(versions));
                for (code, versions) in before {
                    // Only a first version's start may move.
                    let is_kept = |old: &Version| {
                        after[&code].iter().any(|new| {
                            new.id == old.id && (new.start == old.start || old.number == 1)
                        })
                    };
                    assert!(
                        versions.iter().all(is_kept),
                        "{versions:#?} became {:#?}",
                        after[&code]
                    );
                }
            }
        });
    }

    fn a_feed_gives_one_history_at_once_and_in_pieces(w: &Warehouse) {
        check(
            w,
            (settings(), vec(change(), 1..320), 1..5i64),
            |(settings, feed, days_per_piece)| {
                let settings = Settings {
                    dated: true,
                    missing: "keep",
                    ..settings
                };
                let (at_once, in_pieces) = (w.another(), w.another());
                settings.set_up(&at_once);
                settings.set_up(&in_pieces);
                load(&at_once, 0, &feed);
                let mut pieces: BTreeMap<i64, Vec<Change>> = BTreeMap::new();
                for change in feed {
                    pieces
                        .entry(change.hour / 24 / days_per_piece)
                        .or_default()
                        .push(change);
                }
                pieces.values().for_each(|piece| load(&in_pieces, 0, piece));
                assert_eq!(read_history(&at_once), read_history(&in_pieces));
            },
        );
    }

    fn a_feed_gives_the_same_answers_in_any_split_and_order(w: &Warehouse) {
        let feed = vec((change(), 0..4usize), 1..320);
        check(w, (settings(), feed), |(settings, mut feed)| {
            let settings = Settings {
                dated: true,
                missing: "keep",
                placeholder: false,
                day_gap: settings.day_gap && settings.date_type == "date",
                ..settings
            };
            // Rows that conflict, at one time or in a fixed column, have no one answer.
            let mut days = BTreeSet::new();
            feed.retain(|(change, _)| {
                change.values[0].is_empty() && days.insert((change.store, change.hour / 24))
            });
            let (changes, pieces): (Vec<_>, Vec<_>) = feed.into_iter().unzip();
            let at_once = w.another();
            let in_pieces = w.another();
            settings.set_up(&at_once);
            settings.set_up(&in_pieces);
            load(&at_once, 0, &changes);
            for piece in 0..4 {
                let chosen = changes
                    .iter()
                    .zip(&pieces)
                    .filter(|(_, each)| **each == piece);
                let chosen: Vec<_> = chosen.map(|(change, _)| change.clone()).collect();
                load(&in_pieces, 0, &chosen);
            }
            assert_eq!(
                read_answers(&in_pieces, &settings),
                read_answers(&at_once, &settings)
            );
        });
    }
);
