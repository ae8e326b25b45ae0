//! Sources: a file, a table, a query or a calendar, read as rows of untyped or typed cells.

mod calendar;
mod conventions;
mod delimited;
mod file;
mod footer;
mod furniture;
mod header;
mod layout;
mod preview;
mod range;
mod records;
mod sql;
mod stamp;
mod workbook;

use std::ops::ControlFlow;

pub use conventions::Expected;
pub use preview::{Preview, preview};
pub use stamp::Stamp;
pub use workbook::{is_named_as_workbook, is_workbook, sheets};

use self::calendar::Days;
use self::file::FileRows;
use self::sql::Queried;
use crate::config::{Context, Source};
use crate::database::{Column, Connection, Database, Query, TableName, find_source_table};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::text::same_name;
use crate::value::{ColumnType, Row, Spelling, Spellings};

/// A row as the source has it, with a cell for each of the source's columns.
pub struct RawRow<'a> {
    /// Its line in a file, or its position in a result.
    pub line: u64,
    pub cells: Row<'a>,
    /// Why it cannot be trusted, such as too few cells.
    pub fault: Option<String>,
    /// The positions of the cells that may be cut short, since the file ends there without a line end.
    pub open_cells: Vec<usize>,
}

impl<'a> RawRow<'a> {
    fn new(line: u64, cells: Row<'a>) -> Self {
        Self {
            line,
            cells,
            fault: None,
            open_cells: Vec::new(),
        }
    }
}

pub type RawSink<'a> = dyn FnMut(RawRow<'_>) -> Result<ControlFlow<()>> + 'a;

/// The source columns that a job needs.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub names: &'a [String],
    /// Used where the source has them.
    pub optional: &'a [String],
    /// The job needs no others, so a table's others need not be fetched.
    pub only: bool,
}

impl Wanted<'_> {
    pub const ALL: Self = Self {
        names: &[],
        optional: &[],
        only: false,
    };

    fn includes(&self, name: &str) -> bool {
        self.names
            .iter()
            .chain(self.optional)
            .any(|wanted| same_name(wanted, name))
    }
}

/// An opened source, whose columns are known and whose rows are still to be read.
pub struct Reader {
    pub columns: Vec<String>,
    /// For each column. A file's have none.
    pub types: Vec<Option<ColumnType>>,
    pub spellings: Spellings,
    /// Whether its rows come in an order that means something.
    pub ordered: bool,
    pub delimiter: Option<char>,
    pub sheet: Option<String>,
    /// The table that it reads, where that is in the dimension's database.
    pub home_table: Option<TableName>,
    feed: Feed,
}

enum Feed {
    File(Box<FileRows>),
    Calendar(Days),
    Queried(Box<Queried>),
    /// `own` is the source's connection, where that is not the dimension's.
    Database {
        own: Option<Box<dyn Database>>,
        query: Query,
    },
}

/// The dimension's database, which a source without a connection of its own reads too.
pub struct Home<'a> {
    pub connection: &'a Connection,
    pub database: &'a mut dyn Database,
}

impl Home<'_> {
    pub fn again(&mut self) -> Home<'_> {
        Home {
            connection: self.connection,
            database: self.database,
        }
    }
}

impl Reader {
    pub fn open(
        source: &Source,
        wanted: Wanted<'_>,
        context: Context<'_>,
        home: Option<Home<'_>>,
    ) -> Result<Self> {
        let one_source = |message: &str| {
            let hint = "Set one of `file`, `table`, `query` and `calendar` under [source]. \
                A `query` may also go with a `file` or a `calendar`.";
            Error::config(message).hint(hint).at(&["source"])
        };
        let rows = match (&source.file, &source.calendar, &source.table, &source.query) {
            // The names that the job needs are the query's, which say nothing of the file's header.
            (Some(file), None, None, Some(_)) => Self::in_file(file, source, Wanted::ALL, context)?,
            (Some(file), None, None, None) => Self::in_file(file, source, wanted, context)?,
            (None, Some(calendar), None, _) => Self::of_days(
                Days::open(calendar, source, context, home)?,
                spelling_of(source)?,
            ),
            (None, None, Some(_), None) | (None, None, None, Some(_)) => {
                return Self::in_database(source, wanted, context, home, spelling_of(source)?);
            }
            (None, None, None, None) => return Err(one_source("no source is given")),
            _ => return Err(one_source("more than one source is given")),
        };
        match &source.query {
            Some(sql) => {
                Queried::open(rows, sql, context).map_err(|error| error.at(&["source", "query"]))
            }
            None => Ok(rows),
        }
    }

    fn in_file(
        file: &str,
        source: &Source,
        wanted: Wanted<'_>,
        context: Context<'_>,
    ) -> Result<Self> {
        let opened = context
            .path(file)
            .and_then(|path| FileRows::open(&path, source, wanted));
        let rows = opened.map_err(|error| error.at(&["source", "file"]))?;
        Ok(Self {
            columns: rows.columns.clone(),
            types: vec![None; rows.columns.len()],
            spellings: rows.spelling.into(),
            sheet: rows.sheet.clone(),
            ordered: true,
            delimiter: rows.delimiter,
            home_table: None,
            feed: Feed::File(Box::new(rows)),
        })
    }

    fn of_days(days: Days, spelling: Spelling) -> Self {
        let (columns, types) = days.columns();
        Self {
            columns,
            types,
            spellings: spelling.into(),
            sheet: None,
            ordered: true,
            delimiter: None,
            home_table: None,
            feed: Feed::Calendar(days),
        }
    }

    fn in_database(
        source: &Source,
        wanted: Wanted<'_>,
        context: Context<'_>,
        home: Option<Home<'_>>,
        spelling: Spelling,
    ) -> Result<Self> {
        let at_connection = |error: Error| error.at(&["source", "connection"]);
        let connection = source
            .connection
            .as_deref()
            .map(|written| Connection::parse(written, context))
            .transpose();
        let mut own = None;
        let database = match (connection.map_err(at_connection)?, home) {
            (None, Some(home)) => home.database,
            (Some(connection), Some(home)) if connection == *home.connection => home.database,
            (Some(connection), _) => {
                let database = own.insert(connection.open(context.cancel).map_err(at_connection)?);
                database.begin_reading()?;
                database.as_mut()
            }
            (None, None) => {
                return Err(at_connection(
                    Error::config("the source has no connection").hint("Choose its database."),
                ));
            }
        };
        let (query, columns, home_table) = match (&source.table, &source.query) {
            (Some(table), _) => select_table(database, table, wanted)
                .map_err(|error| error.at(&["source", "table"]))?,
            (_, sql) => select_by_query(database, sql.as_deref().unwrap_or_default(), context)
                .map_err(|error| error.at(&["source", "query"]))?,
        };
        let ordered = query.is_ordered(database.dialect());
        let (columns, types) = columns
            .into_iter()
            .map(|column| (column.name, Some(column.ty)))
            .unzip();
        Ok(Self {
            columns,
            types,
            spellings: spelling.into(),
            sheet: None,
            ordered,
            delimiter: None,
            home_table: home_table.filter(|_| own.is_none()),
            feed: Feed::Database { own, query },
        })
    }

    /// Lets a file's cells settle the date order and the decimal mark that the settings leave open.
    pub fn settle(&mut self, expected: impl Fn(usize) -> Expected, cancel: &Cancel) -> Result<()> {
        if let Feed::File(rows) = &mut self.feed {
            let expected: Vec<Expected> = (0..self.columns.len()).map(expected).collect();
            self.spellings.settled = rows.settle(&expected, cancel)?;
        }
        Ok(())
    }

    /// A table that it reads, and of which row security hides rows from the login.
    pub fn filtered_table(&mut self, home: &mut dyn Database) -> Result<Option<String>> {
        match &mut self.feed {
            Feed::Database {
                own: Some(own),
                query,
            } => own.filtered_table(query),
            Feed::Database { own: None, query } => home.filtered_table(query),
            _ => Ok(None),
        }
    }

    /// Its query, where that runs in the dimension's database.
    pub fn home_query(&self) -> Option<&Query> {
        if let Feed::Database { own: None, query } = &self.feed {
            Some(query)
        } else {
            None
        }
    }

    /// Its file, as that was when it was opened.
    pub fn stamp(&self) -> Option<Stamp> {
        match &self.feed {
            Feed::File(rows) => Some(rows.stamp.clone()),
            Feed::Queried(queried) => queried.rows.stamp(),
            _ => None,
        }
    }

    pub fn is_file(&self) -> bool {
        !matches!(self.feed, Feed::Database { .. })
    }

    /// `home` is the database with which the source was opened.
    pub fn read(self, home: Option<&mut dyn Database>, sink: &mut RawSink<'_>) -> Result<()> {
        let mut stream = |database: &mut dyn Database, query: &Query| {
            let mut line = 0;
            database.query(query, &mut |cells| {
                line += 1;
                sink(RawRow::new(line, cells))
            })
        };
        match (self.feed, home) {
            (
                Feed::Database {
                    own: Some(mut own),
                    query,
                },
                _,
            ) => stream(own.as_mut(), &query),
            (Feed::Database { query, .. }, Some(home)) => stream(home, &query),
            (Feed::Database { .. }, None) => Err(Error::config("the source has no connection")),
            (Feed::File(mut rows), _) => {
                let read = rows.read(sink);
                // A change comes first, since it may be what made the rows unreadable.
                rows.stamp.check().and(read)
            }
            (Feed::Calendar(days), _) => days.read(sink),
            (Feed::Queried(queried), _) => queried.read(sink),
        }
    }
}

fn spelling_of(source: &Source) -> Result<Spelling> {
    if source
        .first_year
        .is_some_and(|year| !(1..=9900).contains(&year))
    {
        return Err(Error::config("source.first_year is not from 1 to 9900")
            .hint("Give a year such as 1950.")
            .at(&["source", "first_year"]));
    }
    let zone = |name: &String| {
        name.parse().map_err(|hint| {
            Error::config(format!("there is no time zone \"{name}\""))
                .hint(hint)
                .at(&["source", "zone"])
        })
    };
    Ok(Spelling {
        date_order: source.date_order,
        first_year: source.first_year,
        epoch: source.epoch,
        zone: source.zone.as_ref().map(zone).transpose()?,
        moves_offsets: source.zone.is_some(),
        decimal: source.decimal,
        ..Spelling::default()
    })
}

fn select_by_query(
    database: &mut dyn Database,
    sql: &str,
    context: Context<'_>,
) -> Result<(Query, Vec<Column>, Option<TableName>)> {
    let mut query = Query::written(sql, database.dialect(), context.variables)?;
    if database.reads_day_first() {
        query = query.with_typed_dates();
    }
    let columns = database.columns_of(&query)?;
    database.check_unmasked(&query)?;
    Ok((query, columns, None))
}

fn select_table(
    database: &mut dyn Database,
    name: &str,
    wanted: Wanted<'_>,
) -> Result<(Query, Vec<Column>, Option<TableName>)> {
    let mut table = find_source_table(database, name)?;
    let used: Vec<&Column> = table
        .columns
        .iter()
        .filter(|column| wanted.includes(&column.name))
        .collect();
    if !used.is_empty() {
        database.check_unmasked(&Query::select(database.dialect(), &table.name, &used))?;
    }
    // With a name missing, all the columns stay, for the message to suggest from.
    let has_all = wanted.names.iter().all(|name| {
        table
            .columns
            .iter()
            .any(|column| same_name(name, &column.name))
    });
    if wanted.only && has_all && !wanted.names.is_empty() {
        table.columns.retain(|column| wanted.includes(&column.name));
    }
    let query = Query::select(
        database.dialect(),
        &table.name,
        &table.columns.iter().collect::<Vec<_>>(),
    );
    Ok((query, table.columns, Some(table.name)))
}
