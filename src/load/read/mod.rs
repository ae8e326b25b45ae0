//! Reading: from a config to the source's rows in the dimension's types, and the table's versions
//! of their members.
//!
//! A load is first *resolved* against its table, then *opened* under the lock, and then read.
//!
//! - The source's rows keep their order, however many threads convert them.
//! - A row that does not convert is kept, with its fault. Only a source that cannot be read is an
//!   error.
//! - A member has its versions from one query. It lacks expired ones only where they cannot bear
//!   on what the load does to it.

mod allowance;
pub mod batches;
mod converter;
mod histories;
mod intake;
mod lookup;
mod open;
mod order;
mod projection;
mod resolved;
mod scan;
mod source;
mod suspects;
mod table;
mod together;
mod unsettled;
mod watermark;

pub use converter::Converter;

pub use intake::Intake;
pub use lookup::{LookupCount, LookupResults, Trial, try_lookups};

pub use open::{OpenLoad, check_source};
pub use order::in_order;
pub use projection::Projection;
pub use resolved::ResolvedLoad;
pub use scan::Scan;
pub use source::append;
pub use suspects::Suspects;
pub use together::{ReadLoad, Reading, read};
pub use watermark::{Watermark, WatermarkReport};
