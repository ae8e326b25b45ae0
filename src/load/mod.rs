//! A load, with a folder for each stage, in the order in which a row travels:
//!
//! | Stage | Takes | Gives |
//! |---|---|---|
//! | `read` | A config | `rows`: the source's, typed, and the table's |
//! | `plan` | Those rows | A verdict for each, and the `changes` to the table |
//! | `guard` | The plan | A refusal, or nothing |
//! | `apply` | The change set | The writes, in the run's transaction |
//! | `remember` | The change set | The journal's entries, in the same transaction |
//! | `report` | The plan | Counts, warnings, output files and the preview |
//!
//! `run` leads configs through them. `sql` has the database engine, which reads fewer rows than
//! `read`, and `dimwiz sql`. Rows that outgrow the memory go to a `spill`, and are planned in
//! `partitions`.
//!
//! Only `apply` writes to a dimension, and only after every load of the run has passed `guard`. A
//! dry run is a run that stops there.

mod apply;
mod changes;
mod guard;
mod options;
mod partitions;
mod pipeline;
mod plan;
mod read;
mod remember;
mod report;
mod rows;
mod run;
mod spill;
mod sql;

pub use apply::{AddedKeys, apply_changes, sql as writes_sql, undo_locator};
pub use changes::{ChangeKind, ChangeSet, Entries};
pub use options::{Allowed, Engine, Mode, Options};
pub use pipeline::in_parallel;
pub use plan::{Explanation, Plan, effects_of, explain};
pub use read::{LookupCount, Trial, WatermarkReport, check_source, try_lookups};
pub use report::{
    ColumnCount, Ending, GroupReport, LoadReport, Report, RowList, Status, export, preview,
};
pub use rows::{Placeholders, RowId};
pub use run::{Inferring, Outcome, Request, run};
pub use sql::{current_rows, script};
