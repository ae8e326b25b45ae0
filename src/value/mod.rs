//! Typed values: how they are held, read from text, converted to a column's type and compared.
//!
//! - Nothing here knows a database, a file or a terminal.
//! - A conversion never truncates, wraps or replaces. What does not fit is refused.
//! - Text with two readings is refused, unless its [`Spelling`] chooses one.
//! - Converting a converted value changes nothing, so what was just loaded compares equal.
//!
//! A [`Value`] is for working with, and a [`Cell`] is the same packed as bytes, for keeping.

mod cell;
mod code_page;
mod collation;
mod convert;
mod decimal;
mod error;
mod fit;
pub mod likeness;
mod offsets;
mod parse;
mod plain;
mod row_store;
mod scalar;
mod spelled_bool;
mod spelled_clock;
mod spelled_number;
mod spelled_time;
mod spelling;
mod structured;
mod surrogate_key;
pub mod time;
mod types;
mod zone;

pub use cell::{Cell, OwnedCell, Row, pack_ascii, pack_split};
pub use code_page::CodePage;
pub use collation::{Case, Collation};
pub use decimal::Decimal;
pub use row_store::{BATCH_ROWS, RowStore};
pub use scalar::{PENDING_UUID, Value};
pub use spelled_number::{Marks, marks};
pub use spelled_time::{read as read_time, shown_order};
pub use spelling::{Basis, Spelling, Spellings};
pub use structured::{Storage, Structure};
pub use surrogate_key::SurrogateKey;
pub use time::{Precision, Ticks};
pub use types::{ColumnType, Kind, Length, TextType};
pub use zone::{Transition, Zone};
