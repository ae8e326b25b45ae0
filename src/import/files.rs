//! Finding packages, and the files of their project.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::error::{Error, Result};

/// The folder that a `.dtproj` file stands for.
pub fn project_folder(path: &Path) -> Option<PathBuf> {
    let is_project = has_extension(path, "dtproj") && path.is_file();
    is_project.then(|| path.with_file_name("."))
}

/// Without the copies that a build leaves in `bin` and `obj`.
pub fn packages_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|cause| Error::file("read", folder, cause))?;
    let mut packages = Vec::new();
    for entry in entries.flatten().sorted_by_key(DirEntry::file_name) {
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

/// The `.conmgr` files and `Project.params` beside a package.
pub fn project_files(package: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(package.with_file_name(".")) else {
        return Vec::new();
    };
    entries
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| is_project_file(path))
        .sorted()
        .collect()
}

fn is_project_file(path: &Path) -> bool {
    path.is_file() && (has_extension(path, "conmgr") || has_extension(path, "params"))
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
