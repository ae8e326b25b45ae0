//! `dimwiz import`.

use std::path::PathBuf;

use super::print;
use crate::error::Result;
use crate::import::{Import, Imported};
use crate::text::printable;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .dtsx file, or a project's .dtproj file or folder
    #[arg(value_name = "PACKAGE", required = true)]
    packages: Vec<PathBuf>,
    /// The folder for the configs, which are named after their tables
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Replace configs that exist already
    #[arg(long)]
    force: bool,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let import = Import::read(&arguments.packages, &arguments.out);
    if !import.configs.is_empty() {
        import.write(arguments.force)?;
        import
            .configs
            .iter()
            .try_for_each(|config| print::result(&summary(config)))?;
        import
            .passed_over
            .iter()
            .for_each(|problem| print::warning(&problem.message));
        print::result(&import.totals())?;
        print::note(
            "Next: `dimwiz edit CONFIG` leads to what is unsettled, and `dimwiz run CONFIG --dry-run` tries a load.",
        );
    }
    import.failure().map_or(Ok(()), Err)
}

fn summary(config: &Imported) -> String {
    let mut lines = vec![format!(
        "{}: {}, from {}",
        config.path.display(),
        config.table,
        config.place
    )];
    for entry in &config.unsettled {
        lines.extend([
            format!("  unsettled: {entry}"),
            format!("             {}", entry.todo),
        ]);
    }
    lines.extend(
        config
            .warnings
            .iter()
            .map(|warning| format!("  warning: {warning}")),
    );
    lines
        .iter()
        .map(|line| format!("{}\n", printable(line)))
        .collect()
}
