//! Questions asked in a box over the page. Esc closes any of them and changes nothing.

mod browser;
mod confirm;
mod help;
mod picker;
mod prompt;

pub use browser::Browser;
pub use confirm::Confirm;
pub use help::Help;
pub use picker::{Item, Picker};
pub use prompt::Prompt;
