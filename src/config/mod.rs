//! Config files: their settings, reading them, and the variables they refer to.

mod calendar;
mod column;
pub mod document;
mod echo;
mod env_file;
mod expand;
mod file;
mod literal;
mod model;
mod prepare;
mod schema;
mod unsettled;
mod variables;

pub use calendar::{Calendar, FiscalPattern, FiscalYearName, LastDay, WeekStart};
pub use column::ColumnConfig;
pub use expand::Needs;
pub use file::ConfigFile;
pub use literal::Literal;
pub use model::*;
pub use prepare::{Lookup, Parent};
pub use schema::json_schema;
pub use unsettled::Unsettled;
pub use variables::{Context, Variables};
