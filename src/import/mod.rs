//! Importing SSIS packages: a config for each Slowly Changing Dimension component. Nothing is connected to.

mod columns;
mod connection;
mod flow;
mod history;
mod lookup;
mod origin;
mod package;
mod source;
mod sql;
mod steps;
mod syntax;
mod text;
mod translation;
mod writes;
mod xml;

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::{Unsettled, document};
use crate::error::{Error, ErrorKind, Problem, Result, all};
use crate::text::counted;
use package::{Package, has_extension, project_files};
use translation::Translation;
use xml::Ssis;

#[derive(Default)]
pub struct Import {
    pub configs: Vec<Imported>,
    /// Packages without an SCD component, and components that were never configured.
    pub passed_over: Vec<Problem>,
    /// Files that could not be read.
    pub failures: Vec<Problem>,
}

pub struct Imported {
    pub path: PathBuf,
    pub table: String,
    /// The package, data flow and component.
    pub place: String,
    pub warnings: Vec<String>,
    pub unsettled: Vec<Unsettled>,
    text: String,
}

impl Import {
    /// Reads packages, projects and folders into configs that belong in `out`.
    pub fn read(paths: &[PathBuf], out: &Path) -> Self {
        let (mut import, mut packages) = (Self::default(), indexmap::IndexSet::new());
        for path in paths {
            let is_project = has_extension(path, "dtproj") && path.is_file();
            let path = &if is_project {
                path.with_file_name(".")
            } else {
                path.clone()
            };
            match if path.is_dir() {
                packages_in(path)
            } else {
                Ok(vec![path.clone()])
            } {
                Ok(found) if found.is_empty() => import.passed_over.push(
                    Problem::new(format!("{} holds no .dtsx file", path.display()))
                        .hint("Give the folder of an SSIS project."),
                ),
                Ok(found) => packages.extend(found),
                Err(error) => import.failures.extend(error.problems),
            }
        }
        for path in packages {
            if let Err(error) = import.add_package(&path, out) {
                import.failures.extend(error.problems);
            }
        }
        import
    }

    fn add_package(&mut self, path: &Path, out: &Path) -> Result<()> {
        let text = xml::read(path)?;
        let document = xml::parse(path, &text)?;
        // A project file that cannot be read counts as absent, and the configs that need it say so.
        let shared: Vec<_> = project_files(path)
            .into_iter()
            .filter_map(|path| Some((xml::read(&path).ok()?, path)))
            .collect();
        let project: Vec<_> = shared
            .iter()
            .filter_map(|(text, path)| xml::parse(path, text).ok())
            .collect();
        let package = Package::new(path, &document, &project)?;
        let components: Vec<_> = package
            .root
            .descendants()
            .filter(|node| flow::is_scd(*node))
            .collect();
        if components.is_empty() {
            let message = format!(
                "{} has no Slowly Changing Dimension component",
                path.display()
            );
            self.passed_over.push(
                Problem::new(message).hint("Run `dimwiz` to describe its load in the wizard."),
            );
        }
        for scd in components {
            let task = scd
                .ancestors()
                .find(|node| node.is("Executable"))
                .map_or("", |task| task.setting("ObjectName"));
            let place = format!(
                "\"{}\" in \"{task}\" of {}",
                scd.get("name"),
                path.file_name().unwrap_or_default().display()
            );
            let Some(Translation {
                config, warnings, ..
            }) = Translation::of(&package, scd)
            else {
                let message =
                    format!("{place} was never configured: it has no table or no business key");
                self.passed_over.push(
                    Problem::new(message).hint("Run `dimwiz` to describe its load in the wizard."),
                );
                continue;
            };
            let warnings: Vec<_> = warnings.into_iter().collect();
            let text = text::commented(&config, &format!("Imported from {place}."), &warnings)?;
            let path = self.unused_path(out, &config.dimension.table);
            self.configs.push(Imported {
                path,
                table: config.dimension.table,
                place,
                warnings,
                unsettled: config.unsettled,
                text,
            });
        }
        Ok(())
    }

    /// Named after the table. Names differ by more than case, for the file systems that ignore it.
    fn unused_path(&self, out: &Path, table: &str) -> PathBuf {
        let stem: String = sql::bare_name(table)
            .chars()
            .take(60)
            .map(|c| if c.is_alphanumeric() { c } else { '_' })
            .collect();
        let lower = |path: &Path| path.to_string_lossy().to_lowercase();
        let paths = (1..).map(|number| {
            out.join(if number == 1 {
                format!("{stem}.toml")
            } else {
                format!("{stem}-{number}.toml")
            })
        });
        let mut unused = paths.filter(|path| {
            self.configs
                .iter()
                .all(|other| lower(&other.path) != lower(path))
        });
        unused.next().unwrap_or_default()
    }

    /// The files that the configs would replace, and that differ from them.
    pub fn in_the_way(&self) -> impl Iterator<Item = &Path> {
        let differs = |config: &&Imported| {
            config.path.exists()
                && !fs::read(&config.path).is_ok_and(|old| old == config.text.as_bytes())
        };
        self.configs
            .iter()
            .filter(differs)
            .map(|config| config.path.as_path())
    }

    /// Writes none if a file is in the way, unless told to.
    pub fn write(&self, may_replace: bool) -> Result<()> {
        all(self
            .in_the_way()
            .filter(|_| !may_replace)
            .map(|path| -> Result<()> {
                Err(Error::config(format!(
                    "{} exists already, so no config was written",
                    path.display()
                ))
                .hint("Import into another folder, or replace it with `dimwiz import --force`."))
            }))?;
        self.configs.iter().try_for_each(|config| {
            let folder = config.path.parent().unwrap_or(Path::new(""));
            fs::create_dir_all(folder).map_err(|cause| Error::file("create", folder, cause))?;
            document::write(&config.path, &config.text)
        })
    }

    /// An import fails where a file could not be read, or nothing at all could be imported.
    pub fn failure(&self) -> Option<Error> {
        let passed_over = self.passed_over.iter().filter(|_| self.configs.is_empty());
        let problems: Vec<_> = passed_over.chain(&self.failures).cloned().collect();
        (!problems.is_empty()).then(|| Error::new(ErrorKind::Config, problems))
    }

    pub fn totals(&self) -> String {
        let open = self
            .configs
            .iter()
            .filter(|config| !config.unsettled.is_empty())
            .count();
        format!(
            "Wrote {}: {} complete, {open} to settle.",
            counted(self.configs.len() as u64, "config"),
            self.configs.len() - open
        )
    }
}

/// Without the copies that a build leaves in `bin` and `obj`.
fn packages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries: Vec<_> = fs::read_dir(folder)
        .map_err(|cause| Error::file("read", folder, cause))?
        .flatten()
        .collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut packages = Vec::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.starts_with('.') || name == "bin" || name == "obj" {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            packages.extend(packages_in(&entry.path())?);
        } else if has_extension(&entry.path(), "dtsx") {
            packages.push(entry.path());
        }
    }
    Ok(packages)
}
