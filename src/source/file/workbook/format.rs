//! Telling a workbook's format, and opening it as that within limits.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use calamine::{Ods, Reader, Sheets, Xls, XlsOptions, Xlsb, Xlsx};
use zip::ZipArchive;

use crate::error::{Error, Result};

const EXTENSIONS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];
const MAX_UNPACKED_BYTES: u64 = 2 << 30;
/// Sheets pack to about a tenth. Small workbooks may pack as well as they like.
const MAX_EXPANSION: u64 = 200;
const SMALL_BYTES: u64 = 64 << 20;
/// An .xls file is read whole, with the empty cells of all its sheets.
const MAX_XLS_CELLS: usize = 20_000_000;

/// By its content, since exports are often named for another format than they have.
pub fn is_workbook(path: &Path) -> bool {
    Container::of(path).is_some()
}

pub fn is_named_as_workbook(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

enum Container {
    Zip,
    /// That of `.xls` files, and of any workbook with a password.
    CompoundFile,
}

impl Container {
    fn of(path: &Path) -> Option<Self> {
        // Opening a pipe would wait for its writer.
        if !path.is_file() {
            return None;
        }
        let mut start = [0; 4];
        File::open(path).ok()?.read_exact(&mut start).ok()?;
        match &start {
            b"PK\x03\x04" => Some(Self::Zip),
            b"\xd0\xcf\x11\xe0" => Some(Self::CompoundFile),
            _ => None,
        }
    }
}

pub struct Opened {
    pub sheets: Sheets<BufReader<File>>,
    /// Libraries that cannot calculate store 0 for each formula, and ask Excel to calculate on
    /// opening.
    pub awaits_calculation: bool,
}

pub fn open(path: &Path) -> Result<Opened> {
    match Container::of(path) {
        Some(Container::CompoundFile) => open_xls(path),
        Some(Container::Zip) | None => open_zip(path),
    }
}

fn open_xls(path: &Path) -> Result<Opened> {
    let mut options = XlsOptions::default();
    options.max_cells = MAX_XLS_CELLS;
    let book = Xls::new_with_options(open_file(path)?, options).map_err(unreadable(path))?;
    Ok(Opened {
        sheets: Sheets::Xls(book),
        awaits_calculation: false,
    })
}

fn open_zip(path: &Path) -> Result<Opened> {
    let file = open_file(path)?;
    let metadata = file.get_ref().metadata();
    let packed = metadata
        .map_err(|cause| Error::file("read", path, cause))?
        .len();
    let mut archive = ZipArchive::new(file).map_err(unreadable(path))?;
    check_expansion(&mut archive, packed, path)?;

    let mut settings = String::new();
    if let Ok(mut part) = archive.by_name("xl/workbook.xml") {
        part.read_to_string(&mut settings)
            .map_err(unreadable(path))?;
    }
    let file = open_file(path)?;
    let sheets = if archive.index_for_name("xl/workbook.bin").is_some() {
        Sheets::Xlsb(Xlsb::new(file).map_err(unreadable(path))?)
    } else if archive.index_for_name("content.xml").is_some() {
        Sheets::Ods(Ods::new(file).map_err(unreadable(path))?)
    } else {
        Sheets::Xlsx(Xlsx::new(file).map_err(unreadable(path))?)
    };
    Ok(Opened {
        sheets,
        awaits_calculation: settings.contains(r#"fullCalcOnLoad="1""#),
    })
}

fn check_expansion(
    archive: &mut ZipArchive<BufReader<File>>,
    packed: u64,
    path: &Path,
) -> Result<()> {
    let mut unpacked: u64 = 0;
    for at in 0..archive.len() {
        // A part cannot unpack to more than the size that it declares.
        if let Ok(part) = archive.by_index_raw(at) {
            unpacked = unpacked.saturating_add(part.size());
        }
    }
    let limit = packed
        .saturating_mul(MAX_EXPANSION)
        .clamp(SMALL_BYTES, MAX_UNPACKED_BYTES);
    if unpacked <= limit {
        return Ok(());
    }
    let message = format!(
        "{} unpacks to {} MiB, and the limit for a workbook of its size is {} MiB",
        path.display(),
        unpacked >> 20,
        limit >> 20
    );
    Err(Error::data(message).hint("Save the sheet as CSV."))
}

fn open_file(path: &Path) -> Result<BufReader<File>> {
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    Ok(BufReader::new(file))
}

pub fn unreadable<Cause: Display>(path: &Path) -> impl Fn(Cause) -> Error {
    move |cause| {
        let message = format!("{} cannot be read as a workbook: {cause}", path.display());
        Error::data(message).hint(
            "Open it in Excel and save it again without a password. \
             If it is a zip archive, unpack it.",
        )
    }
}
