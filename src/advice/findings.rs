//! The outcome of a study, which stays valid while the user goes on answering.

use std::collections::HashMap;

use super::change::{entry, is_unassigned, keeps_versions};
use super::keys::KeyCount;
use super::names::describes_a_version;
use super::proposal::Suggestion;
use crate::choices::Role;
use crate::config::Config;
use crate::database::{Column, Table};
use crate::dimension::is_carried_unless_named;

/// Columns go by the table's spelling.
#[derive(Debug, Default)]
pub struct Findings {
    /// In an order in which they can be applied.
    pub suggestions: Vec<Suggestion>,
    /// How each column with a source would do as the key, and how the config's key does.
    pub key_counts: Vec<KeyCount>,
    /// Why the source's values may not fit a column.
    pub(super) conversion_risks: HashMap<String, String>,
    /// The columns that have another value in most new versions.
    pub(super) varying: Vec<String>,
}

/// The columns without a source that may belong to one version, so that only the user can say
/// whether a new version copies them. Each comes with its role, if that has been said.
pub fn unclear_columns<'a>(
    config: &Config,
    table: &'a Table,
    findings: &Findings,
) -> Vec<(&'a Column, Option<Role>)> {
    let mut unclear = Vec::new();
    if !keeps_versions(config) {
        return unclear;
    }
    for column in &table.columns {
        if !is_carried_unless_named(table, column) {
            continue;
        }
        let name = &column.name;
        let role = entry(config, name).map(|entry| entry.role);
        let lacks_source = match role {
            Some(role) => !role.has_source(),
            None => is_unassigned(config, column),
        };
        if lacks_source && (describes_a_version(name) || findings.varying.contains(name)) {
            unclear.push((column, role));
        }
    }
    unclear
}
