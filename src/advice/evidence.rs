//! The samples of the source and of the table, and which of their columns a config pairs.

use itertools::Itertools;

use super::sample::Sample;
use crate::choices::Role;
use crate::config::{ColumnConfig, Config};
use crate::database::{Column, Table};
use crate::source::Preview;
use crate::text::matches_loosely;
use crate::value::{ColumnType, Spellings};

pub struct Evidence {
    pub table: Table,
    pub stored: Sample,
    pub source: Sample,
    pub source_columns: Vec<String>,
    pub source_types: Vec<Option<ColumnType>>,
    pub spellings: Spellings,
}

/// A column that the source fills, with its positions in the table and the source.
#[derive(Clone, Copy)]
pub struct MappedColumn<'a> {
    pub column: &'a Column,
    pub stored: usize,
    pub source: usize,
    role: Role,
}

impl Evidence {
    pub fn new(table: Table, stored: Sample, preview: Preview, limit: usize) -> Self {
        let is_partial = preview.rows.len() > limit;
        let mut readable = Vec::new();
        for (row, fault) in preview.rows.into_iter().zip(preview.faults) {
            if fault.is_none() {
                readable.push(row);
            }
        }
        let mut source = Sample::new(readable, preview.columns.len(), limit);
        source.is_partial = is_partial;
        Self {
            table,
            stored,
            source,
            source_columns: preview.columns,
            source_types: preview.types,
            spellings: preview.spellings,
        }
    }

    /// Of the table's column that a setting names.
    pub fn position(&self, name: Option<&String>) -> Option<usize> {
        let column = self.table.column(name?)?;
        self.table
            .columns
            .iter()
            .position(|each| each.name == column.name)
    }

    /// In the table's order.
    pub fn mapped(&self, config: &Config) -> Vec<MappedColumn<'_>> {
        config
            .columns
            .iter()
            .filter_map(|(name, entry)| self.mapped_column(name, entry))
            .sorted_by_key(|mapped| mapped.stored)
            .collect()
    }

    /// The mapped columns of the business key.
    pub fn key(&self, config: &Config) -> Vec<MappedColumn<'_>> {
        let mut columns = self.mapped(config);
        columns.retain(|mapped| mapped.role == Role::Key);
        columns
    }

    /// The mapped columns outside the business key.
    pub fn attributes(&self, config: &Config) -> Vec<MappedColumn<'_>> {
        let mut columns = self.mapped(config);
        columns.retain(|mapped| mapped.role != Role::Key);
        columns
    }

    fn mapped_column(&self, name: &String, entry: &ColumnConfig) -> Option<MappedColumn<'_>> {
        let source_names = self.source_columns.iter().map(String::as_str);
        let source = *matches_loosely(entry.source_column(name)?, source_names).first()?;
        let stored = self.position(Some(name))?;
        Some(MappedColumn {
            column: &self.table.columns[stored],
            stored,
            source,
            role: entry.role,
        })
    }
}
