//! A new table for a source: the choices that are the user's, and the SQL and config that follow from them.

use super::names::{self, HISTORY_COLUMNS, Names};
use super::shape::Shape;
use super::{Design, Survey, indexes};
use crate::advice::tells_last_touch;
use crate::choices::Role;
use crate::config::{ColumnConfig, Config, History, Source};
use crate::database::{Dialect, TableEntry, TableName};
use crate::error::{Error, Result};
use crate::text::same_name;

pub struct Proposal {
    pub survey: Survey,
    pub table: TableName,
    pub columns: Vec<Proposed>,
}

pub struct Proposed {
    pub source: String,
    pub name: String,
    pub example: Option<String>,
    /// No sampled row has a NULL or a repeat in it.
    pub is_unique: bool,
    pub is_key: bool,
    pub is_left_out: bool,
    /// Text, whatever the values look like.
    pub as_text: bool,
    /// What becomes of a few words among its numbers or dates, once the user has said.
    pub odd_words: Option<OddWords>,
    position: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OddWords {
    MakeItText,
    AreNull,
    AreRejected,
}

/// Such as `DimBooks` for books.csv.
pub fn suggested_table_name(source: &Source, dialect: Dialect) -> String {
    let file = source
        .file
        .as_ref()
        .and_then(|file| std::path::Path::new(file).file_stem()?.to_str());
    let table = source
        .table
        .as_deref()
        .map(|table| TableName::parse(table).name);
    let words = file
        .or(table.as_deref())
        .unwrap_or("member")
        .split(|letter: char| !letter.is_alphanumeric());
    let is_subject = |word: &&str| {
        !["dim", "stg", "staging"]
            .iter()
            .any(|each| word.eq_ignore_ascii_case(each))
    };
    let capital = |word: &str| {
        word.chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(word.chars().skip(1))
            .collect()
    };
    names::styled(
        dialect,
        &format!(
            "Dim{}",
            words
                .filter(is_subject)
                .map(capital)
                .collect::<Vec<String>>()
                .concat()
        ),
    )
}

/// Refuses a name that is taken, or that the database would not keep as it is.
pub fn new_table_name(written: &str, dialect: Dialect, tables: &[TableEntry]) -> Result<TableName> {
    let name = TableName::parse(written);
    let refuse = |message: String, hint: &str| Err(Error::config(message).hint(hint));
    let is_same = |entry: &&TableEntry| {
        let in_schema = |schema: &String| {
            entry
                .name
                .schema
                .as_ref()
                .is_some_and(|other| same_name(schema, other))
        };
        same_name(&entry.name.name, &name.name)
            && name
                .schema
                .as_ref()
                .map_or(entry.search_rank.is_some(), in_schema)
    };
    if name.name.trim().is_empty() {
        refuse(
            "the table needs a name".into(),
            "Type one, such as DimProduct.",
        )
    } else if names::cut(dialect, &name.name, 0) != name.name {
        refuse(
            format!("that name is too long for {}", dialect.name()),
            "Type a shorter one.",
        )
    } else if dialect == Dialect::Sqlite && name.schema.is_some() {
        refuse("SQLite has no schemas".into(), "Type a name without a dot.")
    } else if dialect == Dialect::SqlServer && name.name.starts_with('#') {
        refuse(
            "a name that starts with # makes a temporary table".into(),
            "Type another.",
        )
    } else if let Some(entry) = tables.iter().find(is_same) {
        refuse(
            format!("{} exists already", entry.name),
            "Type another name, or pick that table from the list.",
        )
    } else {
        Ok(name)
    }
}

impl Proposal {
    /// The first column without repeats starts as the key.
    pub fn new(survey: Survey, table: TableName) -> Self {
        let mut names = Names::new(survey.dialect, []);
        let named = survey
            .columns
            .iter()
            .enumerate()
            .filter(|(_, column)| !column.name.trim().is_empty());
        let propose = |(position, column): (usize, &super::survey::Surveyed)| Proposed {
            source: column.name.clone(),
            name: names.take(&column.name),
            example: column.example.clone(),
            is_unique: column.is_unique,
            is_key: false,
            is_left_out: false,
            as_text: false,
            odd_words: None,
            position,
        };
        let mut columns: Vec<Proposed> = named.map(propose).collect();
        columns
            .iter_mut()
            .filter(|column| column.is_unique)
            .take(1)
            .for_each(|column| column.is_key = true);
        Self {
            survey,
            table,
            columns,
        }
    }

    pub fn type_of(&self, column: &Proposed) -> String {
        self.shape(column).sql(self.survey.dialect)
    }

    /// The few words among a column's numbers or dates. A key is text without a question.
    pub fn odd_words(&self, column: &Proposed) -> &[String] {
        let surveyed = &self.survey.columns[column.position];
        let is_open = !column.is_key && !column.is_left_out && surveyed.declared.is_none();
        if is_open {
            surveyed.evidence.odd_words()
        } else {
            &[]
        }
    }

    pub fn is_in_doubt(&self, column: &Proposed) -> bool {
        column.odd_words.is_none() && !self.odd_words(column).is_empty()
    }

    fn shape(&self, column: &Proposed) -> Shape {
        let (surveyed, dialect) = (&self.survey.columns[column.position], self.survey.dialect);
        let shape = match column.odd_words {
            Some(OddWords::AreNull | OddWords::AreRejected) if !column.is_key => {
                surveyed.evidence.without_odd_words().shape(None, dialect)
            }
            _ => surveyed.evidence.shape(surveyed.declared.as_ref(), dialect),
        };
        // As a key in a file, 1.10 is not 1.1.
        let is_code =
            column.is_key && surveyed.declared.is_none() && matches!(shape, Shape::Decimal { .. });
        let shape = if (column.as_text && !shape.is_text()) || is_code {
            surveyed.evidence.text()
        } else {
            shape
        };
        if column.is_key {
            shape.for_key(dialect)
        } else {
            shape
        }
    }

    /// How many sampled rows have a NULL in the key, or repeat one.
    pub fn key_misfits(&self) -> u64 {
        let key: Vec<usize> = self
            .kept()
            .filter(|column| column.is_key)
            .map(|column| column.position)
            .collect();
        self.survey.misfits(&key).count() as u64
    }

    pub fn kept(&self) -> impl Iterator<Item = &Proposed> {
        self.columns.iter().filter(|column| !column.is_left_out)
    }

    pub fn design(&self, config: &Config) -> Result<Design> {
        let dialect = self.survey.dialect;
        let keys: Vec<&str> = self
            .kept()
            .filter(|column| column.is_key)
            .map(|column| column.name.as_str())
            .collect();
        if keys.is_empty() {
            return Err(Error::config("no business key is marked")
                .hint("Go to the column that identifies a member, and press Space."));
        }
        let mut names = Names::new(dialect, self.kept().map(|column| column.name.as_str()));
        let subject = ["Dim", "dim_"]
            .iter()
            .find_map(|prefix| self.table.name.strip_prefix(prefix));
        let surrogate_key = names.take(&format!("{}Key", subject.unwrap_or(&self.table.name)));
        let [start, end, flag] = HISTORY_COLUMNS.map(|name| names.take(name));
        let generated = match dialect {
            Dialect::Sqlite => "integer PRIMARY KEY AUTOINCREMENT",
            Dialect::Postgres => "integer GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
            Dialect::SqlServer => "int IDENTITY(1,1) PRIMARY KEY",
        };
        let line = |name: &str, ty: String, nullable: bool| {
            format!(
                "  {} {ty} {}",
                dialect.quote(name),
                if nullable { "NULL" } else { "NOT NULL" }
            )
        };
        let mut lines = vec![format!("  {} {generated}", dialect.quote(&surrogate_key))];
        lines.extend(
            self.kept()
                .map(|column| line(&column.name, self.type_of(column), !column.is_key)),
        );
        let time = Shape::Timestamp.sql(dialect);
        lines.extend([line(&start, time.clone(), false), line(&end, time, true)]);
        lines.push(line(&flag, Shape::Bool.sql(dialect), false));
        let mut statements = vec![format!(
            "CREATE TABLE {} (\n{}\n)",
            dialect.table(&self.table),
            lines.join(",\n")
        )];
        statements.extend(indexes::of_history(
            dialect,
            &self.table,
            &keys,
            &[],
            [&start, &flag],
        ));
        Ok(Design {
            statements,
            warnings: self.warnings(),
            config: self.config(config, [start, end, flag]),
        })
    }

    fn warnings(&self) -> Vec<String> {
        let undecided = |column: &Proposed| {
            let evidence = &self.survey.columns[column.position].evidence;
            let setting = evidence
                .undecided
                .filter(|_| !self.shape(column).is_text())?;
            Some(format!(
                "{} has values with two readings. Set {setting} on the Source page.",
                column.source
            ))
        };
        self.kept().filter_map(undecided).collect()
    }

    /// A column without a role so far is historical, which forgets nothing, unless it only says when a row was touched.
    fn config(&self, old: &Config, [start, end, flag]: [String; 3]) -> Config {
        let column = |column: &Proposed| {
            let earlier = old
                .columns
                .iter()
                .find(|(name, each)| each.source_column(name) == Some(&column.source));
            let earlier = earlier
                .map(|(_, each)| each.role)
                .filter(|role| *role != Role::Key);
            let is_time = matches!(
                self.shape(column),
                Shape::Date | Shape::Timestamp | Shape::Zoned
            );
            let fresh = if is_time && tells_last_touch(&column.source) {
                Role::Untracked
            } else {
                Role::Historical
            };
            let role = if column.is_key {
                Role::Key
            } else {
                earlier.unwrap_or(fresh)
            };
            let from =
                (!column.name.eq_ignore_ascii_case(&column.source)).then(|| column.source.clone());
            (
                column.name.clone(),
                ColumnConfig {
                    from,
                    ..role.into()
                },
            )
        };
        let mut config = Config {
            source: old.source.clone(),
            columns: self.kept().map(column).collect(),
            history: History {
                start: Some(start),
                end: Some(end),
                flag: Some(flag),
                as_of: old.history.as_of,
                clock: old.history.clock.clone(),
                ..History::default()
            },
            ..Config::default()
        };
        for column in self
            .kept()
            .filter(|column| column.odd_words == Some(OddWords::AreNull))
        {
            let mut nulls = config.source.nulls();
            nulls.retain(|null| !self.odd_words(column).contains(null));
            config.source.null = Some([&nulls, self.odd_words(column)].concat());
        }
        config.dimension.connection = old.dimension.connection.clone();
        config.dimension.table = self.table.to_string();
        config
    }
}
