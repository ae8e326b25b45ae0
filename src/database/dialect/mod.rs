//! What differs between the databases' SQL, as traits that each database's folder implements.
//!
//! - A method is named for what it means, never for who needs it. Its default is the standard's
//!   way, or the usual one.
//! - They only make text and state facts. Nothing here talks to a database.

mod ddl;
mod expressions;
mod features;
mod likeness;
mod scripts;
mod statements;
mod syntax;

pub use ddl::{Ddl, SqlType};
pub use expressions::{Conversion, Expressions, says_yes};
pub use features::Features;
pub use likeness::Likeness;
pub use scripts::{ClockReading, Scripts};
pub use statements::{Join, Statements};
pub use syntax::{Syntax, TextStyle, double_quoted, hex_digits, single_quoted, standard_literal};

/// Which database it is. It has all the methods of [`Sql`], by the `Deref` in `supported.rs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
    SqlServer,
}

/// All that there is to know about one database's SQL.
pub trait Sql: Features + Syntax + Statements + Expressions + Likeness + Ddl + Scripts {}

impl<T: Features + Syntax + Statements + Expressions + Likeness + Ddl + Scripts> Sql for T {}
