//! Settings as a list of fields. A form holds no answers: it builds its fields afresh from the
//! draft.

mod dialog;
mod field;
mod layout;
mod list;
pub mod numbers;

pub use dialog::{DONE, FormDialog};
pub use field::{Field, Setting};
pub use list::Form;
