//! One SCD component on its way to a config, with all that could not be carried over.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex_lite::Regex;

use super::flow::{self, Flow};
use super::origin::Traced;
use super::package::{self, Package};
use super::sql;
use super::xml::{Element, Ssis, is_true};
use crate::choices::{Detect, OnFixedChange, Role};
use crate::config::{Config, Unsettled};
use crate::text::{excerpt, redact};

pub struct Translation<'a> {
    pub package: &'a Package<'a>,
    pub flow: Flow<'a>,
    pub scd: Element<'a>,
    pub config: Config,
    pub warnings: IndexSet<String>,
    /// The names that the source and the lookups so far give.
    pub source_columns: Vec<String>,
    /// Each Sort that removes duplicates, with the source's columns that it sorts by.
    pub distinct_sorts: Vec<(Element<'a>, Vec<String>)>,
}

impl<'a> Translation<'a> {
    /// `None` if the component has no table or no key, as before its wizard is run.
    pub fn of(package: &'a Package<'a>, scd: Element<'a>) -> Option<Self> {
        let (table, is_whole) = sql::table_after_from(scd.value("SqlCommand"))?;
        flow::input_columns(scd).find(|column| column.value("ColumnType") == "1")?;
        let mut this = Self {
            package,
            flow: Flow::around(scd),
            scd,
            config: Config::default(),
            warnings: IndexSet::new(),
            source_columns: Vec::new(),
            distinct_sorts: Vec::new(),
        };
        this.config.dimension.table = table;
        this.config.dimension.connection = this.connection(scd);
        if !is_whole {
            let todo =
                "It compares with only some of the table's rows. Say which in dimension.slice.";
            this.unsettled(scd, scd.value("SqlCommand"), todo);
        }
        let row = this.upstream();
        let compared = this.compared_columns(&row);
        let mut writes = this.downstream(&row);
        this.options(
            &compared
                .iter()
                .map(|column| column.role)
                .collect::<Vec<_>>(),
        );
        this.check_branches(&compared, &writes);
        this.history(&mut writes);
        this.columns(compared, writes);
        this.duplicates();
        this.surroundings();
        Some(this)
    }

    fn options(&mut self, roles: &[Role]) {
        let scd = self.scd;
        if roles.contains(&Role::Fixed) && !is_true(scd.value("FailOnFixedAttributeChange")) {
            self.config.fixed.on_change = OnFixedChange::SkipRow;
        }
        self.config.changing.all_versions = is_true(scd.value("UpdateChangingAttributeHistory"));
        if is_true(scd.value("EnableInferredMember")) {
            match scd.value("InferredMemberIndicator") {
                "" if roles.iter().any(|role| role.is_tracked()) => {
                    self.config.inferred.detect = Detect::AllNull
                }
                "" => {}
                flag => {
                    (self.config.inferred.detect, self.config.inferred.flag) =
                        (Detect::Flag, Some(sql::bare_name(flag)))
                }
            }
        }
        if is_true(scd.value("FailOnLookupFailure")) {
            self.unsettled(scd, "FailOnLookupFailure = true", "The package fails on a new key, and dimwiz adds the member. Accept that, or leave new keys out of the source.");
        }
        if scd.value("IncomingRowChangeType") == "0" {
            self.unsettled(
                scd,
                "IncomingRowChangeType = AllNew",
                "The package adds every row as new, and dimwiz compares each. Check the roles under [columns].",
            );
        }
    }

    fn surroundings(&mut self) {
        let task = self.flow.task;
        for (property, expression) in
            package::overrides(task).filter(|(property, _)| property.starts_with('['))
        {
            let todo = format!(
                "An expression sets {property} when the package runs, and the config has its saved value. Check that value."
            );
            self.record(task.setting("ObjectName"), expression, &todo);
        }
        if task
            .ancestors()
            .any(|node| is_true(node.setting("Disabled")))
        {
            self.warn("The data flow is disabled in the package.");
        }
        if task
            .ancestors()
            .any(|node| node.get("ExecutableType").to_uppercase().ends_with("LOOP"))
        {
            self.warn("The data flow runs in a loop, and the config loads once.");
        }
        if self
            .package
            .root
            .descendants()
            .any(|node| node.is("Configuration"))
        {
            self.warn(
                "The package has configurations, which may replace its connections and variables. They are not read.",
            );
        }
        let tasks: Vec<_> = self
            .package
            .other_tasks()
            .into_iter()
            .map(excerpt)
            .collect();
        if !tasks.is_empty() {
            self.warn(format!(
                "The package's other tasks are not imported: {}.",
                tasks.join(", ")
            ));
        }
    }

    pub fn warn(&mut self, warning: impl AsRef<str>) {
        self.warnings.insert(without_secrets(warning.as_ref()));
    }

    pub fn warn_of(&mut self, traced: &Traced, warning: &str) {
        self.warn(format!(
            "{} ({}): {warning}",
            traced.component,
            shown(&traced.expression)
        ));
    }

    pub fn unsettled(&mut self, component: Element<'_>, expression: &str, todo: &str) {
        self.record(component.get("name"), expression, todo);
    }

    pub fn unsettled_by(&mut self, traced: &Traced, todo: &str) {
        self.record(&traced.component, &traced.expression, todo);
    }

    pub fn record(&mut self, component: &str, expression: &str, todo: &str) {
        let entry = Unsettled {
            component: component.into(),
            expression: shown(expression),
            todo: todo.into(),
        };
        if !self.config.unsettled.contains(&entry) {
            self.config.unsettled.push(entry);
        }
    }

    /// Says where the config holds a value that the package could be given from outside.
    pub fn note_variables(&mut self, traced: &Traced) {
        for name in &traced.variables {
            if name.starts_with('$') {
                self.warn(format!(
                    "{}: the config has the saved value of the parameter {name}.",
                    traced.component
                ));
            } else {
                let todo = format!(
                    "The package may change {name} as it runs, and the config has its saved value. Keep that, or write ${{NAME}} there and pass --set NAME=…."
                );
                self.unsettled_by(traced, &todo);
            }
        }
    }

    /// A query or constant, which may name another server's login.
    pub fn carried_text(&mut self, component: &str, text: &str) -> String {
        let hidden = without_logins(text);
        if hidden != text {
            self.record(
                component,
                text,
                "What looks like a password is left out, as ***. Write that part without it.",
            );
        }
        hidden
    }
}

fn without_logins(text: &str) -> String {
    const OPENROWSET_LOGIN: &str = r"('\s*;\s*N?'[^']*'\s*;\s*N?')(?:[^']|'')*";
    static PATTERN: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(OPENROWSET_LOGIN).ok());
    redact(
        &PATTERN
            .as_ref()
            .map_or(text.into(), |pattern| pattern.replace_all(text, "${1}***")),
    )
}

/// An expression may build a password from pieces, so all that follows the start of one goes.
fn without_secrets(text: &str) -> String {
    let hidden = without_logins(text);
    match hidden.find("***").filter(|_| hidden != text) {
        Some(at) => hidden[..at + 3].to_string(),
        None => hidden,
    }
}

/// An expression on one line.
fn shown(expression: &str) -> String {
    without_secrets(expression)
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}
