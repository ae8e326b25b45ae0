//! The statements that apply the plan's table: older versions, current ones, and then the added ones.

use super::Compiled;
use super::reason::Why::{Corrects, Fills, First, Missing, Next, Overwrites, Returns, Unflags};
use super::reason::{ADDING, UPDATING, among};
use super::terms::{NEVER, any, bit, case, list};
use crate::choices::{MissingAction, Role};
use crate::database::{Column, Dialect};
use crate::load::clock::time_value;
use crate::load::markers::Flag;
use crate::value::Value;

/// A column, and the values that it gets under each condition.
type Assignment<'a> = (&'a Column, Vec<(String, String)>);

impl Compiled<'_> {
    pub(super) fn writes(&self) -> Vec<String> {
        let older = self.older_versions();
        let older =
            (!older.is_empty()).then(|| self.update(&older, &self.is_changed_older_version()));
        let current = self.current_versions();
        let current = (!current.is_empty()).then(|| {
            self.update(
                &current,
                &format!("{} AND {}", self.terms.is_current(), among(UPDATING)),
            )
        });
        let inserts = match self
            .spec
            .mapped
            .iter()
            .any(|mapped| mapped.is_left_to_database())
        {
            true => vec![
                self.insert(&among(&[Returns, Next]), false),
                self.insert(&among(&[First]), true),
            ],
            false => vec![self.insert(&among(ADDING), false)],
        };
        older.into_iter().chain(current).chain(inserts).collect()
    }

    /// After SELECT: the keys of the members whose current version is not as it was written, where a trigger could
    /// have altered it.
    pub(super) fn altered_members(&self) -> Option<String> {
        if !self.spec.table.may_alter_writes() {
            return None;
        }
        let terms = self.terms;
        let differences = self.columns().filter_map(|(at, mapped)| {
            let differs = self.differs_from_source(&mapped.column, at);
            match mapped.role {
                Role::Changing | Role::Historical => Some(format!("({differs})")),
                Role::Fixed => Some(format!(
                    "({} AND {differs})",
                    among(&[First, Returns, Fills])
                )),
                _ => None,
            }
        });
        Some(format!(
            "{} FROM {} AS p WHERE {}\n  AND NOT EXISTS (SELECT 1 FROM {} AS d WHERE {} AND {} AND {} = 0)",
            list((0..self.spec.key_count).map(|at| self.selected("c", at))),
            self.plan,
            among(&[First, Returns, Fills, Next, Corrects, Overwrites]),
            terms.table(),
            terms.is_of_member(),
            terms.is_current(),
            bit(any(differences))
        ))
    }

    /// The source's value, as it is written.
    fn new_value(&self, at: usize) -> String {
        let mapped = &self.spec.mapped[at];
        if !self.has_blanks(mapped) {
            return format!("p.c{at}");
        }
        format!(
            "CASE WHEN {} THEN p.c{at} END",
            self.terms.differs(format!("p.c{at}"), "''", &mapped.column)
        )
    }

    /// The value that the member has after the load. One that does not differ stays as it is stored.
    fn newest(&self, at: usize) -> String {
        format!(
            "CASE WHEN p.x{at} = 1 THEN {} ELSE p.o{at} END",
            self.new_value(at)
        )
    }

    fn flag(&self, flag: &Flag, is_on: bool) -> String {
        self.terms.literal(&flag.value(is_on), &flag.column)
    }

    fn start_of_first(&self, start: &Column) -> String {
        let Some(first) = self.spec.rules.first_start else {
            return self.clock.start.clone();
        };
        let (first, now) = (
            self.terms.literal(&time_value(&start.ty, first, 0), start),
            &self.clock.start,
        );
        format!(
            "CASE WHEN {} < {} THEN {first} ELSE {now} END",
            self.terms.exact(&first, start),
            self.terms.exact(now, start)
        )
    }

    /// When the newest values go to the current columns of all the member's versions.
    fn spreads(&self) -> String {
        let mirrored = self
            .spec
            .rules
            .attributes
            .iter()
            .enumerate()
            .filter(|(_, attribute)| attribute.current.is_some());
        format!(
            "({} OR ({} AND {}))",
            among(&[Returns, Fills, Next, Corrects]),
            among(&[Overwrites]),
            any(mirrored.map(|(at, _)| format!("p.x{at} = 1")))
        )
    }

    /// The assignments that follow from writing attributes under these conditions. `moves` limits type 3.
    fn attributes(
        &self,
        is_written: impl Fn(usize, Role) -> String,
        moves: &str,
    ) -> Vec<Assignment<'_>> {
        let (mapped, mut assignments) = (&self.spec.mapped, Vec::new());
        for (at, attribute) in self.spec.rules.attributes.iter().enumerate() {
            let when = is_written(at, attribute.role);
            if when != NEVER {
                assignments.push((&mapped[at].column, vec![(when.clone(), self.new_value(at))]));
                let old = vec![(
                    format!("{when}{moves}"),
                    self.terms.stored(&mapped[at].column),
                )];
                assignments.extend(
                    attribute
                        .previous
                        .as_ref()
                        .map(|previous| (&mapped[previous.at].column, old)),
                );
            }
            if let Some(column) = attribute
                .current
                .as_ref()
                .map(|current| &mapped[current.at].column)
            {
                let when = format!(
                    "{} AND {}",
                    self.spreads(),
                    self.differs_from_source(column, at)
                );
                assignments.push((column, vec![(when, self.newest(at))]));
            }
        }
        assignments
    }

    fn differs_from_source(&self, column: &Column, at: usize) -> String {
        let (stored, new) = (self.terms.stored(column), format!("p.c{at}"));
        let differs = self.terms.differs(&stored, &new, column);
        match self.has_blanks(&self.spec.mapped[at]) {
            true => format!(
                "{differs} AND ({stored} IS NOT NULL OR {})",
                self.terms.differs(new, "''", column)
            ),
            false => differs,
        }
    }

    fn older_versions(&self) -> Vec<Assignment<'_>> {
        let has_changed = self.any_differs(|role| role == Role::Changing);
        let reaches = format!(
            "({} OR ({} AND {has_changed}))",
            among(&[Returns]),
            among(&[Next, Corrects, Overwrites])
        );
        let is_written = |at: usize, role| match role {
            Role::Changing if self.spec.rules.all_versions => {
                format!(
                    "{reaches} AND {}",
                    self.differs_from_source(&self.spec.mapped[at].column, at)
                )
            }
            _ => NEVER.into(),
        };
        self.attributes(is_written, "")
    }

    pub(super) fn is_changed_older_version(&self) -> String {
        let conditions = self
            .older_versions()
            .into_iter()
            .flat_map(|(_, arms)| arms)
            .map(|(when, _)| format!("({when})"));
        format!(
            "{} = 0 AND {}",
            bit(self.terms.is_current()),
            any(conditions)
        )
    }

    fn current_versions(&self) -> Vec<Assignment<'_>> {
        let (markers, rules, fills) = (&self.spec.markers, &self.spec.rules, among(&[Fills]));
        let is_written = |at: usize, role| {
            let reasons: &[_] = match role {
                Role::Key | Role::Carried | Role::Reset => return NEVER.into(),
                Role::Fixed => &[Fills],
                Role::Historical | Role::Untracked => &[Fills, Corrects],
                Role::Changing if rules.all_versions => &[Fills, Corrects, Overwrites, Next],
                Role::Changing => &[Fills, Corrects, Overwrites],
            };
            format!("{} AND p.x{at} = 1", among(reasons))
        };
        let mut assignments = self.attributes(is_written, &format!(" AND p.why <> {Fills}"));
        let expires = among(if rules.missing == MissingAction::Expire {
            &[Next, Missing]
        } else {
            &[Next]
        });
        let lacks = |column| format!("{fills} AND {} IS NULL", self.terms.stored(column));
        let start = |start| {
            vec![
                (
                    format!("{} AND p.versions = 1", lacks(start)),
                    self.start_of_first(start),
                ),
                (lacks(start), self.clock.start.clone()),
            ]
        };
        assignments.extend(markers.start.as_ref().map(|column| (column, start(column))));
        assignments.extend(
            markers
                .end
                .as_ref()
                .map(|end| (end, vec![(expires.clone(), self.clock.end.clone())])),
        );
        assignments.extend(markers.current.as_ref().map(|flag| {
            (
                &flag.column,
                vec![(expires.clone(), self.flag(flag, false))],
            )
        }));
        assignments.extend(markers.number.as_ref().map(|number| {
            (
                number,
                vec![(
                    lacks(number),
                    "COALESCE(p.last_number + 1, p.versions)".into(),
                )],
            )
        }));
        let clears = |flag, when: &str| {
            (
                format!("{when} AND {}", self.terms.is_true(Some(flag))),
                self.flag(flag, false),
            )
        };
        assignments.extend(
            markers
                .inferred
                .as_ref()
                .map(|flag| (&flag.column, vec![clears(flag, &fills)])),
        );
        let gone = |flag| {
            vec![
                (among(&[Missing]), self.flag(flag, true)),
                clears(flag, &among(&[Fills, Corrects, Overwrites, Unflags])),
            ]
        };
        assignments.extend(
            markers
                .missing
                .as_ref()
                .map(|flag| (&flag.column, gone(flag))),
        );
        // A column that only fills a placeholder needs no permission, and fires no trigger, in a load that has none.
        assignments.retain(|(_, arms)| {
            rules.detect != crate::choices::Detect::Off
                || !arms.iter().all(|(when, _)| when.starts_with(&fills))
        });
        assignments
    }

    fn update(&self, assignments: &[Assignment<'_>], condition: &str) -> String {
        let (terms, plan) = (self.terms, &self.plan);
        let set = |column: &Column, value: String| {
            format!("{} = {value}", terms.dialect.quote(&column.name))
        };
        let changed = assignments
            .iter()
            .map(|(column, arms)| set(column, case(arms.clone(), terms.stored(column))));
        let set = changed
            .chain(
                self.spec
                    .updated
                    .as_ref()
                    .map(|column| set(column, self.clock.updated.clone())),
            )
            .collect::<Vec<_>>()
            .join(",\n    ");
        let (table, on) = (terms.table(), terms.is_of_member());
        match terms.dialect {
            Dialect::SqlServer => {
                format!(
                    "UPDATE d\nSET {set}\nFROM {table} AS d\nJOIN {plan} AS p ON {on}\nWHERE {condition}"
                )
            }
            Dialect::Postgres => {
                format!(
                    "UPDATE {table} AS d\nSET {set}\nFROM {plan} AS p\nWHERE {on} AND {condition}"
                )
            }
            Dialect::Sqlite => {
                format!(
                    "UPDATE OR ABORT {table} AS d\nSET {set}\nFROM {plan} AS p\nWHERE {on} AND {condition}"
                )
            }
        }
    }

    fn added_value(&self, at: usize) -> String {
        let (attributes, first) = (&self.spec.rules.attributes, among(&[First]));
        let mirrored = |mirror: fn(&crate::rules::Attribute) -> &Option<crate::rules::Mirror>| {
            attributes
                .iter()
                .position(|each| mirror(each).as_ref().is_some_and(|mirror| mirror.at == at))
        };
        match (
            attributes[at].role,
            mirrored(|each| &each.previous),
            mirrored(|each| &each.current),
        ) {
            (_, _, Some(of)) => self.newest(of),
            (_, Some(of), _) => {
                format!(
                    "CASE WHEN {first} THEN p.c{at} WHEN p.x{of} = 1 THEN p.o{of} ELSE p.o{at} END"
                )
            }
            (Role::Key | Role::Carried, ..) => {
                format!("CASE WHEN {first} THEN p.c{at} ELSE p.o{at} END")
            }
            (Role::Fixed, ..) => format!(
                "CASE WHEN {} THEN p.o{at} ELSE {} END",
                among(&[Next]),
                self.newest(at)
            ),
            _ => self.newest(at),
        }
    }

    fn insert(&self, condition: &str, takes_defaults: bool) -> String {
        let (spec, terms, markers, first) =
            (self.spec, self.terms, &self.spec.markers, among(&[First]));
        let named = self
            .columns()
            .filter(|(_, mapped)| !(takes_defaults && mapped.is_left_to_database()));
        let mut values: Vec<(&Column, String)> = named
            .map(|(at, mapped)| (&mapped.column, self.added_value(at)))
            .collect();
        values.extend(markers.start.as_ref().map(|start| {
            (
                start,
                case([(first, self.start_of_first(start))], &self.clock.start),
            )
        }));
        values.extend(
            markers
                .end
                .as_ref()
                .map(|end| (end, terms.literal(&markers.open_end, end))),
        );
        values.extend(
            markers
                .number
                .as_ref()
                .map(|number| (number, "COALESCE(p.last_number, p.versions, 0) + 1".into())),
        );
        let flags = [
            (&markers.current, true),
            (&markers.inferred, false),
            (&markers.missing, false),
        ];
        values.extend(flags.into_iter().filter_map(|(flag, is_on)| {
            flag.as_ref()
                .map(|flag| (&flag.column, self.flag(flag, is_on)))
        }));
        values.extend(
            spec.slice
                .iter()
                .map(|(column, value): &(Column, Value<'_>)| {
                    (column, terms.literal(value, column))
                }),
        );
        values.extend(
            spec.created
                .iter()
                .zip([self.clock.created.clone()])
                .chain(spec.updated.iter().zip([self.clock.updated.clone()])),
        );
        let (table, order) = (
            terms.table(),
            format!(
                "ORDER BY p.first_line, {}",
                list((0..spec.key_count).map(|at| format!("p.c{at}")))
            ),
        );
        let numbered = |key| {
            format!(
                "(SELECT COALESCE(MAX({0}), 0) FROM {table} AS d WHERE {0} > 0) + ROW_NUMBER() OVER ({order})",
                terms.stored(key)
            )
        };
        values.extend(spec.numbered_key().map(|key| (key, numbered(key))));

        let (columns, values): (Vec<&Column>, Vec<String>) = values.into_iter().unzip();
        let verb = if terms.dialect == Dialect::Sqlite {
            "INSERT OR ABORT"
        } else {
            "INSERT"
        };
        let overriding =
            if terms.dialect == Dialect::Postgres && columns.iter().any(|column| column.identity) {
                " OVERRIDING SYSTEM VALUE"
            } else {
                ""
            };
        let (names, values, plan) = (
            terms.dialect.column_list(&columns),
            values.join(",\n  "),
            &self.plan,
        );
        let sql = format!(
            "{verb} INTO {table} ({names}){overriding}\nSELECT {values}\nFROM {plan} AS p\nWHERE {condition}\n{order}"
        );
        terms.dialect.whole_insert(
            sql,
            &spec.table.name,
            &columns,
            &format!("{plan} AS p WHERE {condition}"),
        )
    }
}
