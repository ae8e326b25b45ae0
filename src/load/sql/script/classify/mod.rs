//! The statements that fill the plan's table.
//!
//! For each mapped column it has the source's value `c`, the value `o` of the member's current or
//! latest version, and `x`, which is 1 where they differ.

mod versions;

use itertools::Itertools;

use super::compiled::Compiled;
use super::reason::Why;
use crate::choices::{Detect, Duplicates, MissingAction, OnFixedChange, Role};
use crate::dimension::Mapped;
use crate::load::sql::terms::{NEVER, all, any, bit, case, is_comparable, list};

const IS_BROKEN: &str = "p.currents > 1 OR p.is_broken = 1";

impl Compiled<'_> {
    pub(super) fn classification(&self) -> Vec<String> {
        let plan = &self.plan;
        let mut parts = vec![self.classified_rows(), self.total_row()];
        if self.spec.rules.missing != MissingAction::Keep {
            parts.push(self.missing_members());
        }
        // One statement, so that all its parts see the source at one moment.
        let fill = format!("INSERT INTO {plan}\n{}", parts.join("\nUNION ALL\n"));
        let mut statements = vec![self.create_plan(), fill];
        let dialect = self.terms.dialect;
        if let Some(sql) = dialect.prepare_for_joins(
            plan,
            &format!("{}, turn", self.keys("c")),
            "why, siblings, c0",
        ) {
            statements.push(sql);
        }
        if self.spec.rules.duplicates == Duplicates::Fail {
            statements.push(self.mark_conflicts());
        }
        statements
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = (usize, &Mapped)> + Clone {
        self.spec.mapped.iter().enumerate()
    }

    pub(super) fn keys(&self, prefix: &str) -> String {
        list((0..self.spec.key_count).map(|at| format!("{prefix}{at}")))
    }

    pub(super) fn same_key(&self, a: &str, b: &str) -> String {
        all((0..self.spec.key_count).map(|at| format!("{a}{at} = {b}{at}")))
    }

    /// That the source's row `s` has this `stored` key, for a join that looks it up there.
    pub(super) fn is_source_key(&self, stored: impl Fn(usize, &Mapped) -> String) -> String {
        let dialect = self.terms.dialect;
        let keys = self.columns().take(self.spec.key_count);
        all(keys.map(|(at, key)| {
            format!(
                "s.c{at} = {}",
                dialect.sought(&stored(at, key), &key.column.ty)
            )
        }))
    }

    /// That a column with such a role differs, in the row `p`.
    pub(super) fn any_differs(&self, has_role: impl Fn(Role) -> bool) -> String {
        let compared = self
            .columns()
            .filter(|(_, mapped)| has_role(mapped.role) && is_comparable(&mapped.column));
        any(compared.map(|(at, _)| format!("p.x{at} = 1")))
    }

    fn create_plan(&self) -> String {
        let mut definitions = self.columns().map(|(at, mapped)| {
            let ty = format!("{}{}", mapped.column.ty, mapped.column.collate_clause());
            format!("c{at} {ty} NULL, o{at} {ty} NULL, x{at} smallint NULL")
        });
        format!(
            "CREATE TABLE {} (\n  why varchar(10) NULL, line bigint NULL, first_line bigint NULL, fault {} NULL,\n  \
             turn bigint NULL, siblings bigint NULL, versions bigint NULL, last_number bigint NULL,\n  {}\n)",
            self.plan,
            self.terms.dialect.text_type(),
            definitions.join(",\n  ")
        )
    }

    /// The source, where the row with turn 1 is the one that applies to its member.
    fn ranked_source(&self) -> String {
        let order = match self.spec.rules.duplicates {
            Duplicates::Last => "s.line DESC",
            _ => "s.line",
        };
        let has_fault = bit("s.fault IS NOT NULL");
        let window = format!(
            "PARTITION BY {} ORDER BY {has_fault}, {order}",
            self.keys("s.c")
        );
        let whole = versions::over_whole(&window);
        let select = &self.source;
        format!(
            "SELECT s.*, ROW_NUMBER() OVER ({window}) AS turn, COUNT(*) {whole} AS siblings, \
             MIN(s.line) {whole} AS first_line\nFROM ({select}) AS s"
        )
    }

    fn is_placeholder(&self) -> String {
        match self.spec.rules.detect {
            Detect::Off => NEVER.into(),
            Detect::Flag => "p.is_inferred = 1".into(),
            Detect::AllNull => {
                let tracked = self
                    .columns()
                    .filter(|(_, mapped)| mapped.role.is_tracked());
                let are_empty = all(tracked.map(|(at, _)| self.is_empty(at)));
                format!("p.versions = 1 AND {are_empty}")
            }
        }
    }

    /// That the stored value is NULL, or what a placeholder has there.
    fn is_empty(&self, at: usize) -> String {
        let column = &self.spec.mapped[at].column;
        let stored = format!("p.o{at}");
        let mut ways = vec![format!("{stored} IS NULL")];
        if let Some(placeholder) = &self.spec.rules.attributes[at].placeholder {
            let placeholder = self.terms.literal(&placeholder.cell().value(), column);
            let differs = self.terms.differs(&stored, &placeholder, column);
            ways.push(format!("{} = 0", bit(differs)));
        }
        any(ways)
    }

    fn is_too_young(&self) -> String {
        let markers = &self.spec.markers;
        let Some(start) = &markers.start else {
            return NEVER.into();
        };
        let after = if markers.end_gap == 0 { ">=" } else { ">" };
        let oldest = self.terms.exact(&self.clock.oldest_start, start);
        format!("p.starts {after} {oldest}")
    }

    fn runs_backwards(&self) -> String {
        let markers = &self.spec.markers;
        let mut ways = Vec::new();
        if let Some(start) = &markers.start {
            let now = self.terms.exact(&self.clock.start, start);
            ways.push(format!("p.last_start > {now}"));
            if markers.end.is_none() {
                ways.push(format!("p.last_expired_start = {now}"));
            }
        }
        if let Some(end) = &markers.end {
            let now = self.terms.exact(&self.clock.end, end);
            ways.push(format!("p.last_end > {now}"));
        }
        any(ways)
    }

    /// That a row has something to write to a placeholder.
    fn fills_placeholder(&self) -> String {
        let differs = self.any_differs(|role| role.is_tracked() || role == Role::Untracked);
        let lacks_start = match self.spec.markers.start {
            Some(_) => "p.starts IS NULL",
            None => NEVER,
        };
        format!(
            "{} AND ({differs} OR p.is_inferred = 1 OR {lacks_start})",
            self.is_placeholder()
        )
    }

    /// The rules, in their order.
    fn why(&self) -> String {
        let fixed = self.any_differs(|role| role == Role::Fixed);
        let changing = self.any_differs(|role| role == Role::Changing);
        let historical = self.any_differs(|role| role == Role::Historical);
        let backwards = self.runs_backwards();
        let too_young = self.is_too_young();
        let skipped = match self.spec.rules.on_fixed_change {
            OnFixedChange::Keep => NEVER.into(),
            _ => fixed.clone(),
        };
        let rules = [
            ("p.keyless = 1".into(), Why::Keyless),
            ("p.fault IS NOT NULL".into(), Why::Invalid),
            (IS_BROKEN.into(), Why::Broken),
            (
                "p.currents = 0 AND p.has_known_flag = 0".into(),
                Why::Broken,
            ),
            ("p.turn > 1".into(), Why::Duplicate),
            ("p.versions IS NULL".into(), Why::First),
            (format!("p.currents = 0 AND {backwards}"), Why::Backwards),
            ("p.currents = 0".into(), Why::Returns),
            (self.fills_placeholder(), Why::Fills),
            (
                format!("{skipped} AND ({changing} OR {historical})"),
                Why::Dropped,
            ),
            (skipped, Why::Fixed),
            (format!("{historical} AND {backwards}"), Why::Backwards),
            (format!("{historical} AND {too_young}"), Why::Corrects),
            (historical, Why::Next),
            (changing, Why::Overwrites),
            ("p.is_flagged = 1".into(), Why::Unflags),
            (fixed, Why::Fixed),
        ];
        let arms = rules
            .into_iter()
            .filter(|(when, _)| !when.starts_with(NEVER) && !when.ends_with(NEVER))
            .map(|(when, why)| (when, format!("{why}\n   ")));
        case(arms, Why::Same)
    }

    /// That the source's row `s` and the version `v` differ in a column.
    fn difference(&self, at: usize, mapped: &Mapped) -> String {
        if matches!(mapped.role, Role::Key | Role::Carried) {
            return NEVER.into();
        }
        let new = format!("s.c{at}");
        let old = format!("v.o{at}");
        self.terms.differs(&new, &old, &mapped.column)
    }

    fn classified_rows(&self) -> String {
        let differences = self
            .columns()
            .map(|(at, mapped)| format!("{} AS x{at}", bit(self.difference(at, mapped))))
            .join(",\n  ");
        let source = self.ranked_source();
        let versions = versions::select(self.terms);
        let on = self.same_key("v.o", "s.c");
        let paired = format!(
            "SELECT s.*, v.*,\n  {differences}\nFROM ({source}) AS s\nLEFT JOIN ({versions}) AS v ON {on} AND v.place = 1"
        );
        let values = list(
            self.columns()
                .map(|(at, _)| format!("p.c{at}, p.o{at}, p.x{at}")),
        );
        let mut sql = format!(
            "SELECT p.why, p.line, p.first_line, p.fault, p.turn, p.siblings, p.versions, p.last_number, {values}\n\
             FROM (SELECT p.*, {} AS why\nFROM ({paired}) AS p) AS p",
            self.why()
        );
        sql += &format!("\nWHERE p.why <> {} OR p.siblings > 1", Why::Same);
        sql
    }

    /// A select list for a row of the plan that is no row of the source.
    fn other_row(&self, why: &str, line: &str, value: impl Fn(usize, &Mapped) -> String) -> String {
        let values = list(
            self.columns()
                .map(|(at, mapped)| format!("{0}, {0}, 0", value(at, mapped))),
        );
        let fault = self.terms.dialect.as_text("NULL");
        format!("SELECT {why}, {line}, 0, {fault}, 1, 1, 0, 0, {values}")
    }

    fn total_row(&self) -> String {
        let select = self.other_row(&Why::Total.to_string(), "COUNT(*)", |_, mapped| {
            self.terms.cast("NULL", &mapped.column.ty)
        });
        format!("{select}\nFROM ({}) AS s", self.source)
    }

    fn missing_members(&self) -> String {
        let too_young = if self.spec.rules.missing == MissingAction::Expire {
            self.is_too_young()
        } else {
            NEVER.into()
        };
        let arms = [
            (IS_BROKEN.into(), Why::MissingBroken.to_string()),
            (too_young, Why::MissingYoung.to_string()),
        ];
        let select = self.other_row(&case(arms, Why::Missing), "0", |at, _| format!("p.o{at}"));
        let versions = versions::select(self.terms);
        let is_placeholder = bit(self.is_placeholder());
        let has_key = all((0..self.spec.key_count).map(|at| format!("p.o{at} IS NOT NULL")));
        let source = &self.source;
        let same_key = self.is_source_key(|at, _| format!("p.o{at}"));
        // It is a join, as SQLite would make no index for a NOT EXISTS.
        format!(
            "{select}\nFROM ({versions}) AS p\nLEFT JOIN ({source}) AS s ON {same_key}\n\
             WHERE s.c0 IS NULL AND p.place = 1 AND p.currents > 0 AND p.is_flagged = 0 \
             AND p.is_special = 0 AND {is_placeholder} = 0 AND {has_key}"
        )
    }

    /// Tells the duplicates that differ from their member's chosen row from those that only repeat
    /// it.
    fn mark_conflicts(&self) -> String {
        let plan = &self.plan;
        // An UPDATE's own table takes no alias everywhere, and so goes by its name without a
        // schema.
        let own = plan.rsplit('.').next().unwrap_or(plan);
        let mut differences = Vec::new();
        for (at, mapped) in self.columns().skip(self.spec.key_count) {
            if is_comparable(&mapped.column) {
                let chosen = format!("chosen.c{at}");
                let duplicate = format!("{own}.c{at}");
                differences.push(self.terms.differs(&chosen, &duplicate, &mapped.column));
            }
        }
        let differs = any(differences);
        let same_key = self.same_key("chosen.c", &format!("{own}.c"));
        format!(
            "UPDATE {plan} SET why = {}\nWHERE why = {} AND EXISTS (SELECT 1 FROM {plan} AS chosen \
             WHERE chosen.turn = 1 AND {same_key} AND {differs})",
            Why::Conflict,
            Why::Duplicate
        )
    }
}
