//! `dimwiz import`.

use std::path::PathBuf;

use super::print;
use crate::error::Result;
use crate::import::{Import, Imported};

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
        for config in &import.configs {
            print::result(&summary(config))?;
        }
        for problem in &import.passed_over {
            print::warning(&problem.message);
        }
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
        lines.push(format!("  unsettled: {entry}"));
        lines.push(format!("             {}", entry.todo));
    }
    for warning in &config.warnings {
        lines.push(format!("  warning: {warning}"));
    }
    print::join_lines(&lines) + "\n"
}
