//! A dimension as it is stored, for the jobs that read it without a source.

use super::members::{MemberId, MemberRows, Members};
use super::resolve::resolve_in;
use super::spec::Spec;
use crate::config::{ConfigFile, Context};
use crate::database::{Connection, Database, Query};
use crate::error::{Error, Result};
use crate::progress::Cancel;
use crate::rules::{Member, Version};
use crate::value::Row;

/// A config's database, and the config resolved against its table.
pub struct Opened {
    pub connection: Connection,
    pub database: Box<dyn Database>,
    pub spec: Spec,
}

impl Opened {
    /// The config's variables must have been filled in.
    pub fn new(file: &ConfigFile, context: Context<'_>) -> Result<Self> {
        let at_connection = |error: Error| file.locate(error.at(&["dimension", "connection"]));
        let connection =
            Connection::parse(&file.config.dimension.connection, context).map_err(at_connection)?;
        let mut database = connection.open(context.cancel).map_err(at_connection)?;
        let spec =
            resolve_in(&file.config, database.as_mut()).map_err(|error| file.locate(error))?;
        Ok(Self {
            connection,
            database,
            spec,
        })
    }
}

#[derive(Debug)]
pub struct Dimension {
    pub spec: Spec,
    /// Rows that belong to no member, since part of their key is NULL.
    pub keyless: u64,
    members: Members,
    versions: MemberRows,
}

impl Dimension {
    pub fn read(spec: Spec, database: &mut dyn Database, cancel: &Cancel) -> Result<Self> {
        let query = spec.select_stored(database.dialect());
        Self::read_by(spec, &query, database, cancel)
    }

    /// `query` selects [`Spec::stored_columns`].
    pub fn read_by(
        spec: Spec,
        query: &Query,
        database: &mut dyn Database,
        cancel: &Cancel,
    ) -> Result<Self> {
        let mut dimension = Self::empty(spec);
        let mut key = Vec::new();
        database.for_each_row(query, |row| {
            if dimension.spec.fold_key(row.clone(), &mut key) {
                dimension.add(&key, row)?;
            } else {
                dimension.keyless += 1;
            }
            cancel.check()
        })?;
        Ok(dimension)
    }

    pub(super) fn empty(spec: Spec) -> Self {
        Self {
            spec,
            keyless: 0,
            members: Members::default(),
            versions: MemberRows::default(),
        }
    }

    /// Takes [`Spec::stored_columns`] of a row, with its folded key.
    pub(super) fn add(&mut self, key: &[u8], row: Row<'_>) -> Result<()> {
        self.versions.rows.bytes.extend_from_slice(row.0);
        self.versions.end_row(Some(self.members.find_or_add(key)))
    }

    pub fn member_ids(&self) -> std::ops::Range<MemberId> {
        0..self.members.len() as MemberId
    }

    pub fn row_count(&self) -> u64 {
        self.versions.rows.len() as u64 + self.keyless
    }

    /// By a key that [`Spec::fold_key`] has folded.
    pub fn find(&self, key: &[u8]) -> Option<MemberId> {
        self.members.find(key)
    }

    pub fn key(&self, member: MemberId) -> &[u8] {
        self.members.key(member)
    }

    /// The member's rows as they were selected, in the order of its versions.
    pub fn rows_of(&self, member: MemberId) -> Vec<Row<'_>> {
        let mut ids = Vec::new();
        self.versions.of(member, &mut ids);
        ids.into_iter().map(|id| self.versions.row(id)).collect()
    }

    pub fn member<'a>(&'a self, member: MemberId) -> Member<'a> {
        let version = |mut row: Row<'a>| {
            let mut version = Version {
                cells: row.by_ref().take(self.spec.mapped.len()).collect(),
                ..Version::default()
            };
            self.spec.read_markers(row, &mut version);
            version
        };
        Member {
            versions: self.rows_of(member).into_iter().map(version).collect(),
        }
    }
}
