//! The statements that fill the plan's table.
//!
//! For each mapped column it has the source's value `c`, the value `o` of the member's current or latest version, and
//! `x`, which is 1 where they differ.

use super::Compiled;
use super::reason::Why;
use super::terms::{NEVER, all, any, bit, case, list};
use crate::choices::{Detect, Duplicates, MissingAction, OnFixedChange, Role};
use crate::database::{Column, Dialect, Query};
use crate::load::spec::Mapped;
use crate::value::Kind;

impl Compiled<'_> {
    pub(super) fn classification(&self) -> Vec<Query> {
        let mut parts = vec![self.classified_rows(), self.total_row()];
        parts.extend(
            (self.spec.rules.missing != MissingAction::Keep).then(|| self.missing_members()),
        );
        // One statement, so that all its parts see the source at one moment.
        let fill = format!("INSERT INTO {}\n{}", self.plan, parts.join("\nUNION ALL\n"));
        let mut statements = vec![
            Query::new(self.create_plan()),
            Query {
                sql: fill,
                parameters: self.source.select.parameters.clone(),
            },
        ];
        statements.extend(match self.terms.dialect {
            Dialect::Postgres => Some(Query::new(format!(
                "ANALYZE {} (why, siblings, c0)",
                self.plan
            ))),
            Dialect::Sqlite => Some(Query::new(format!(
                "CREATE INDEX {}_key ON {} ({})",
                self.plan,
                self.plan.trim_start_matches("temp."),
                self.keys("c")
            ))),
            Dialect::SqlServer => None,
        });
        statements.extend(
            (self.spec.rules.duplicates == Duplicates::Fail)
                .then(|| Query::new(self.mark_conflicts())),
        );
        statements
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = (usize, &Mapped)> + Clone {
        self.spec.mapped.iter().enumerate()
    }

    fn keys(&self, prefix: &str) -> String {
        list((0..self.spec.key_count).map(|at| format!("{prefix}{at}")))
    }

    pub(super) fn same_key(&self, a: &str, b: &str) -> String {
        all((0..self.spec.key_count).map(|at| format!("{a}{at} = {b}{at}")))
    }

    /// That a column with such a role differs, in the row `p`.
    pub(super) fn any_differs(&self, has_role: impl Fn(Role) -> bool) -> String {
        let compared = self.columns().filter(|(_, mapped)| {
            has_role(mapped.role) && !matches!(mapped.column.ty.kind, Kind::Other { .. })
        });
        any(compared.map(|(at, _)| format!("p.x{at} = 1")))
    }

    pub(super) fn has_blanks(&self, mapped: &Mapped) -> bool {
        self.source.has_blanks
            && mapped.column.ty.is_text()
            && mapped.column.nullable
            && mapped.default.is_none()
            && mapped.role != Role::Key
    }

    fn create_plan(&self) -> String {
        let definition = |(at, mapped): (usize, &Mapped)| {
            let collation = mapped
                .column
                .collation
                .as_ref()
                .map(|name| format!(" COLLATE {name}"))
                .unwrap_or_default();
            format!(
                "c{at} {ty}{collation} NULL, o{at} {ty}{collation} NULL, x{at} smallint NULL",
                ty = mapped.column.ty
            )
        };
        format!(
            "CREATE TABLE {} (\n  why varchar(10) NULL, line bigint NULL, first_line bigint NULL, fault {} NULL,\n  \
             turn bigint NULL, siblings bigint NULL, versions bigint NULL, last_number bigint NULL,\n  {}\n)",
            self.plan,
            self.terms.text_type(),
            self.columns()
                .map(definition)
                .collect::<Vec<_>>()
                .join(",\n  ")
        )
    }

    /// The source, where the row with turn 1 is the one that applies to its member.
    fn ranked_source(&self) -> String {
        let order = if self.spec.rules.duplicates == Duplicates::Last {
            " DESC"
        } else {
            ""
        };
        let window = format!(
            "PARTITION BY {} ORDER BY {}, s.line{order}",
            self.keys("s.c"),
            bit("s.fault IS NOT NULL")
        );
        let whole =
            format!("OVER ({window} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)");
        let select = &self.source.select.sql;
        format!(
            "SELECT s.*, ROW_NUMBER() OVER ({window}) AS turn, COUNT(*) {whole} AS siblings, MIN(s.line) {whole} AS first_line\nFROM ({select}) AS s"
        )
    }

    /// The dimension, where the row at place 1 is its member's current or latest version, and knows of the others.
    fn versions(&self) -> String {
        let (terms, markers) = (self.terms, &self.spec.markers);
        let time = |column: &Option<Column>| {
            column
                .as_ref()
                .map(|column| terms.exact(terms.stored(column), column))
        };
        let (start, end, number) = (
            time(&markers.start),
            time(&markers.end),
            markers.number.as_ref().map(|column| terms.stored(column)),
        );
        let (current, open) = (bit(terms.is_current()), terms.is_open().map(bit));
        let nulls = if terms.dialect == Dialect::Postgres {
            " NULLS LAST"
        } else {
            ""
        };
        let has_history = markers.current.is_some() || end.is_some();
        let id = self
            .spec
            .row_id()
            .or(self.spec.keys().first().map(|key| &key.column))
            .map(|column| terms.stored(column));
        let is_open = if markers.current.is_some() {
            open.clone()
        } else {
            None
        };
        let order = [
            has_history.then(|| current.clone()),
            start.clone(),
            is_open,
            end.clone(),
            number.clone(),
            id,
        ]
        .into_iter()
        .flatten();
        let keys = list(self.spec.keys().iter().map(|key| terms.stored(&key.column)));
        let window = format!(
            "PARTITION BY {keys} ORDER BY {}",
            list(order.map(|term| format!("{term} DESC{nulls}")))
        );
        let whole =
            format!("OVER ({window} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)");

        let disagrees = open
            .as_ref()
            .filter(|_| markers.current.is_some())
            .map(|open| format!("{current} <> {open}"));
        let is_no_time = |column: &Column| {
            format!(
                "({0} IS NOT NULL AND (typeof({0}) <> 'text' OR date({0}) IS NULL))",
                terms.stored(column)
            )
        };
        let unreadable = markers
            .start
            .iter()
            .chain(&markers.end)
            .filter(|_| terms.dialect == Dialect::Sqlite)
            .map(is_no_time);
        let mut select: Vec<String> = self
            .columns()
            .map(|(at, mapped)| format!("{} AS o{at}", terms.stored(&mapped.column)))
            .collect();
        select.extend([
            format!("ROW_NUMBER() OVER ({window}) AS place"),
            format!("COUNT(*) {whole} AS versions"),
            format!("SUM({current}) {whole} AS currents"),
            format!(
                "MAX({}) {whole} AS is_broken",
                bit(any(disagrees.into_iter().chain(unreadable)))
            ),
            format!(
                "{} AS last_number",
                number.map_or("CAST(NULL AS bigint)".into(), |number| format!(
                    "CAST(MAX({number}) {whole} AS bigint)"
                ))
            ),
            format!("{} AS has_known_flag", bit(terms.has_known_flag())),
            format!(
                "{} AS is_inferred",
                bit(terms.is_true(markers.inferred.as_ref()))
            ),
            format!(
                "{} AS is_flagged",
                bit(terms.is_true(markers.missing.as_ref()))
            ),
            format!(
                "{} AS is_special",
                bit(any(self
                    .spec
                    .surrogate_key
                    .iter()
                    .map(|key| format!("{} < 1", terms.stored(key)))))
            ),
        ]);
        select.extend(start.iter().flat_map(|start| {
            [
                format!("{start} AS starts"),
                format!("MAX({start}) {whole} AS last_start"),
            ]
        }));
        select.extend(match (end.zip(open), start) {
            (Some((end, open)), _) => Some(format!(
                "MAX(CASE WHEN {open} = 0 THEN {end} END) {whole} AS last_end"
            )),
            (None, start) => start.map(|start| {
                format!(
                    "MAX(CASE WHEN {current} = 0 THEN {start} END) {whole} AS last_expired_start"
                )
            }),
        });
        format!(
            "SELECT {}\nFROM {} AS d\nWHERE {}",
            select.join(",\n  "),
            terms.table(),
            all(terms.in_slice())
        )
    }

    fn is_placeholder(&self) -> String {
        let is_empty = |((at, mapped), attribute): ((usize, &Mapped), &crate::rules::Attribute)| {
            let (held, column) = (format!("p.o{at}"), &mapped.column);
            let is_held = |value: &crate::value::OwnedCell| {
                let differs = self.terms.differs(
                    &held,
                    self.terms.literal(&value.cell().value(), column),
                    column,
                );
                format!("{} = 0", bit(differs))
            };
            any([format!("{held} IS NULL")]
                .into_iter()
                .chain(attribute.placeholder.as_ref().map(is_held)))
        };
        let tracked = self
            .columns()
            .zip(&self.spec.rules.attributes)
            .filter(|((_, mapped), _)| mapped.role.is_tracked());
        match self.spec.rules.detect {
            Detect::Off => NEVER.into(),
            Detect::Flag => "p.is_inferred = 1".into(),
            Detect::AllNull => format!("p.versions = 1 AND {}", all(tracked.map(is_empty))),
        }
    }

    fn is_too_young(&self) -> String {
        let Some(start) = &self.spec.markers.start else {
            return NEVER.into();
        };
        format!(
            "p.starts {} {}",
            if self.spec.markers.end_gap == 0 {
                ">="
            } else {
                ">"
            },
            self.terms.exact(&self.clock.oldest_start, start)
        )
    }

    fn runs_backwards(&self) -> String {
        let (markers, exact) = (&self.spec.markers, |time, column| {
            self.terms.exact(time, column)
        });
        let after_start = markers
            .start
            .as_ref()
            .map(|start| format!("p.last_start > {}", exact(&self.clock.start, start)));
        let after_end = match (&markers.end, &markers.start) {
            (Some(end), _) => Some(format!("p.last_end > {}", exact(&self.clock.end, end))),
            (None, start) => start
                .as_ref()
                .map(|start| format!("p.last_expired_start = {}", exact(&self.clock.start, start))),
        };
        any(after_start.into_iter().chain(after_end))
    }

    /// The rules, in their order.
    fn why(&self) -> String {
        let differs = |role| self.any_differs(|each| each == role);
        let (fixed, changing, historical) = (
            differs(Role::Fixed),
            differs(Role::Changing),
            differs(Role::Historical),
        );
        let (backwards, others) = (
            self.runs_backwards(),
            format!("({changing} OR {historical})"),
        );
        let lacks_start = if self.spec.markers.start.is_some() {
            "p.starts IS NULL"
        } else {
            NEVER
        };
        let fills = format!(
            "({} OR p.is_inferred = 1 OR {lacks_start})",
            self.any_differs(|role| role.is_tracked() || role == Role::Untracked)
        );
        let skips = |condition: String| {
            if self.spec.rules.on_fixed_change == OnFixedChange::Keep {
                NEVER.into()
            } else {
                condition
            }
        };
        let arms = [
            ("p.keyless = 1".into(), Why::Keyless),
            ("p.fault IS NOT NULL".into(), Why::Misfit),
            ("p.currents > 1 OR p.is_broken = 1".into(), Why::Broken),
            (
                "p.currents = 0 AND p.has_known_flag = 0".into(),
                Why::Broken,
            ),
            ("p.turn > 1".into(), Why::Duplicate),
            ("p.versions IS NULL".into(), Why::First),
            (format!("p.currents = 0 AND {backwards}"), Why::Backwards),
            ("p.currents = 0".into(), Why::Returns),
            (format!("{} AND {fills}", self.is_placeholder()), Why::Fills),
            (skips(format!("{fixed} AND {others}")), Why::Dropped),
            (skips(fixed.clone()), Why::Fixed),
            (format!("{historical} AND {backwards}"), Why::Backwards),
            (
                format!("{historical} AND {}", self.is_too_young()),
                Why::Corrects,
            ),
            (historical, Why::Next),
            (changing, Why::Overwrites),
            ("p.is_flagged = 1".into(), Why::Unflags),
            (fixed, Why::Fixed),
        ];
        let applies =
            |(when, _): &(String, Why)| !when.starts_with(NEVER) && !when.ends_with(NEVER);
        case(
            arms.into_iter()
                .filter(applies)
                .map(|(when, why)| (when, format!("{why}\n   "))),
            Why::Same,
        )
    }

    fn classified_rows(&self) -> String {
        let differs = |(at, mapped): (usize, &Mapped)| {
            let (new, old, column) = (format!("s.c{at}"), format!("v.o{at}"), &mapped.column);
            let differs = match mapped.role {
                Role::Key | Role::Carried => NEVER.into(),
                _ if self.has_blanks(mapped) => format!(
                    "{} AND ({old} IS NOT NULL OR {})",
                    self.terms.differs(&new, &old, column),
                    self.terms.differs(&new, "''", column)
                ),
                _ => self.terms.differs(new, old, column),
            };
            format!("{} AS x{at}", bit(differs))
        };
        let differences = self
            .columns()
            .map(differs)
            .collect::<Vec<_>>()
            .join(",\n  ");
        let (source, versions, on) = (
            self.ranked_source(),
            self.versions(),
            self.same_key("v.o", "s.c"),
        );
        let paired = format!(
            "SELECT s.*, v.*,\n  {differences}\nFROM ({source}) AS s\nLEFT JOIN ({versions}) AS v ON {on} AND v.place = 1"
        );
        let wanted = if self.keeps_unchanged {
            String::new()
        } else {
            format!("\nWHERE p.why <> {} OR p.siblings > 1", Why::Same)
        };
        let values = list(
            self.columns()
                .map(|(at, _)| format!("p.c{at}, p.o{at}, p.x{at}")),
        );
        format!(
            "SELECT p.why, p.line, p.first_line, p.fault, p.turn, p.siblings, p.versions, p.last_number, {values}\n\
             FROM (SELECT p.*, {} AS why\nFROM ({paired}) AS p) AS p{wanted}",
            self.why()
        )
    }

    /// A select list for a row of the plan that is no row of the source.
    fn other_row(&self, why: &str, line: &str, value: impl Fn(usize, &Mapped) -> String) -> String {
        let values = list(
            self.columns()
                .map(|(at, mapped)| format!("{0}, {0}, 0", value(at, mapped))),
        );
        format!(
            "SELECT {why}, {line}, 0, CAST(NULL AS {}), 1, 1, 0, 0, {values}",
            self.terms.text_type()
        )
    }

    fn total_row(&self) -> String {
        let select = self.other_row(&Why::Total.to_string(), "COUNT(*)", |_, mapped| {
            self.terms.cast("NULL", &mapped.column.ty)
        });
        format!("{select}\nFROM ({}) AS s", self.source.select.sql)
    }

    fn missing_members(&self) -> String {
        let too_young = if self.spec.rules.missing == MissingAction::Expire {
            self.is_too_young()
        } else {
            NEVER.into()
        };
        let arms = [
            (
                "p.currents > 1 OR p.is_broken = 1".into(),
                Why::MissingBroken.to_string(),
            ),
            (too_young, Why::MissingYoung.to_string()),
        ];
        format!(
            "{}\nFROM ({}) AS p\nWHERE p.place = 1 AND p.currents > 0 AND p.is_flagged = 0 AND p.is_special = 0 AND {} = 0 AND {}\n  \
             AND NOT EXISTS (SELECT 1 FROM ({}) AS s WHERE {})",
            self.other_row(&case(arms, Why::Missing), "0", |at, _| format!("p.o{at}")),
            self.versions(),
            bit(self.is_placeholder()),
            all((0..self.spec.key_count).map(|at| format!("p.o{at} IS NOT NULL"))),
            self.source.select.sql,
            self.same_key("s.c", "p.o"),
        )
    }

    fn mark_conflicts(&self) -> String {
        let own = self
            .plan
            .trim_start_matches("temp.")
            .trim_start_matches("pg_temp.");
        let compared = self
            .columns()
            .skip(self.spec.key_count)
            .filter(|(_, mapped)| !matches!(mapped.column.ty.kind, Kind::Other { .. }));
        let value = |row: &str, at, mapped| {
            if self.has_blanks(mapped) {
                format!("COALESCE({row}.c{at}, '')")
            } else {
                format!("{row}.c{at}")
            }
        };
        let differs = any(compared.map(|(at, mapped)| {
            self.terms.differs(
                value("chosen", at, mapped),
                value(own, at, mapped),
                &mapped.column,
            )
        }));
        let (plan, same_key) = (&self.plan, self.same_key("chosen.c", &format!("{own}.c")));
        format!(
            "UPDATE {plan} SET why = {}\nWHERE why = {} AND EXISTS (SELECT 1 FROM {plan} AS chosen WHERE chosen.turn = 1 AND {same_key} AND {differs})",
            Why::Conflict,
            Why::Duplicate
        )
    }
}
