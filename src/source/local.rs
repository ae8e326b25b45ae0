//! The sources that need no database to be read, and over which a query can run: files and
//! calendars.

use super::calendar::Days;
use super::file::FileRows;
use super::{Expected, FileSnapshot, RawSink};
use crate::error::Result;
use crate::progress::Cancel;
use crate::value::{ColumnType, Spelling};

pub enum LocalRows {
    File(Box<FileRows>),
    Calendar(Days),
}

impl LocalRows {
    /// The columns' names and types. A file's have no type.
    pub fn columns(&self) -> (Vec<String>, Vec<Option<ColumnType>>) {
        match self {
            Self::File(file) => (file.columns.clone(), vec![None; file.columns.len()]),
            Self::Calendar(days) => days.columns(),
        }
    }

    /// As the settings give it.
    pub fn spelling(&self) -> Spelling {
        match self {
            Self::File(file) => file.spelling,
            Self::Calendar(days) => days.spelling,
        }
    }

    pub fn file(&self) -> Option<&FileRows> {
        match self {
            Self::File(file) => Some(file),
            Self::Calendar(_) => None,
        }
    }

    pub fn snapshot(&self) -> Option<FileSnapshot> {
        Some(self.file()?.snapshot.clone())
    }

    /// Each column's spelling, as a file's cells show it. A calendar has nothing to settle.
    pub fn settle(&mut self, expected: &[Expected], cancel: &Cancel) -> Result<Vec<Spelling>> {
        match self {
            Self::File(file) => file.settle(expected, cancel),
            Self::Calendar(_) => Ok(Vec::new()),
        }
    }

    pub fn read(self, sink: &mut RawSink<'_>) -> Result<()> {
        match self {
            Self::File(mut file) => {
                let read = file.read(sink);
                // A change comes first, since it may be what made the rows unreadable.
                file.snapshot.check()?;
                read
            }
            Self::Calendar(days) => days.read(sink),
        }
    }
}
