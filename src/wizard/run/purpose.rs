//! Why a run was started.

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    DryRun,
    /// A dry run that ends in the question whether to load.
    AskToLoad,
    /// The same, past the guards that refused the one before.
    AskToAllow,
    Load,
    /// `run --tui`, which has no wizard to go back to.
    Watch,
}
