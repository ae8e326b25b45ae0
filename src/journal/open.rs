//! Finding out whether the journal is there and the login may use it, and making it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::tables::{FORMAT_VERSION, Journal};
use crate::database::{Access, Database, Query};
use crate::error::{Error, ErrorKind, Result};

pub enum Availability {
    Ready(Identities),
    /// No run has made it yet.
    Absent,
    /// Why not, and what to grant.
    Unusable(Error),
}

impl Availability {
    /// For a job that cannot do without it, and has had it made.
    pub fn required(self) -> Result<Identities> {
        match self {
            Self::Ready(identities) => Ok(identities),
            Self::Absent => {
                Err(Error::database("the journal's tables are not there").hint("Run it again."))
            }
            Self::Unusable(error) => Err(error),
        }
    }
}

/// Those of the dimension's table and of its table of entries. See [`Access::identity`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identities {
    pub table: String,
    pub entries: String,
}

/// What is there, as the login sees it.
struct Found {
    table: Option<Access>,
    format: Option<Access>,
    loads: Option<Access>,
    entries: Option<Access>,
}

impl Found {
    fn is_complete(&self) -> bool {
        self.format.is_some() && self.loads.is_some() && self.entries.is_some()
    }

    fn may_read_log(&self) -> bool {
        self.format
            .iter()
            .chain(&self.loads)
            .all(|access| access.may_read)
    }

    fn may_read(&self) -> bool {
        self.may_read_log() && self.entries.iter().all(|access| access.may_read)
    }

    fn may_write(&self) -> bool {
        self.may_read()
            && self
                .loads
                .iter()
                .chain(&self.entries)
                .all(|access| access.may_add_and_change)
            && self.entries.iter().all(|access| access.may_delete)
    }

    fn identities(self) -> Identities {
        let [table, entries] = [self.table, self.entries]
            .map(|access| access.map(|access| access.identity).unwrap_or_default());
        Identities { table, entries }
    }
}

impl Journal {
    /// For a job that will write to it. What is missing is made, in a transaction of its own, so
    /// that two first runs take turns only for that moment.
    pub fn open_or_create(
        &self,
        database: &mut dyn Database,
        lock_timeout: Duration,
    ) -> Result<Availability> {
        let mut found = self.find(database)?;
        if !found.is_complete() && found.may_write() {
            database.begin_creating(lock_timeout)?;
            match self.create_missing(database) {
                Ok(()) => database.commit()?,
                Err(error) if error.kind == ErrorKind::Database => {
                    // A connection that is lost fails here too, and that is no matter of rights.
                    database.roll_back().map_err(|_| error.clone())?;
                    if database.dialect().is_embedded() {
                        return Err(error);
                    }
                    return Ok(self.cannot_create(&error.message()));
                }
                Err(error) => return Err(error),
            }
            found = self.find(database)?;
        }
        self.for_writing(found, database)
    }

    /// The same, but it makes nothing.
    pub fn open_to_write(&self, database: &mut dyn Database) -> Result<Availability> {
        let found = self.find(database)?;
        if !found.is_complete() && found.may_write() {
            return Ok(Availability::Absent);
        }
        self.for_writing(found, database)
    }

    /// For a dry run. A login that could make the load learns what that would say; another only has
    /// to read.
    pub fn open_to_foresee(&self, database: &mut dyn Database) -> Result<Availability> {
        let found = self.find(database)?;
        let could_load = found
            .table
            .as_ref()
            .is_some_and(|table| table.may_add_and_change);
        if !found.may_read() || (could_load && !found.may_write()) {
            return self.denied(database).map(Availability::Unusable);
        }
        if found.is_complete() {
            self.check_format(database)?;
            return Ok(Availability::Ready(found.identities()));
        }
        let schema = database.schema_access(&self.schema)?;
        // SQL Server does not show a login the tables on which it has no right.
        let may_be_hidden = schema.exists && found.loads.is_none();
        if !schema.may_create && (could_load || may_be_hidden) {
            return Ok(self.cannot_create("permission denied"));
        }
        Ok(Availability::Absent)
    }

    /// For a job that reads the log. Gives whether there is one.
    pub fn has_log(&self, database: &mut dyn Database) -> Result<bool> {
        let found = self.find(database)?;
        if !found.may_read_log() {
            return Err(self.denied(database)?);
        }
        if found.format.is_none() || found.loads.is_none() {
            return Ok(false);
        }
        self.check_format(database)?;
        Ok(true)
    }

    /// For a job that reads the entries too.
    pub fn open_to_read(&self, database: &mut dyn Database) -> Result<Availability> {
        let found = self.find(database)?;
        if !found.may_read() {
            return self.denied(database).map(Availability::Unusable);
        }
        if !found.is_complete() {
            return Ok(Availability::Absent);
        }
        Ok(Availability::Ready(found.identities()))
    }

    fn find(&self, database: &mut dyn Database) -> Result<Found> {
        let tables = [&self.table, &self.format, &self.loads, &self.entries];
        let mut found = database.access(&tables)?.into_iter();
        Ok(Found {
            table: found.next().flatten(),
            format: found.next().flatten(),
            loads: found.next().flatten(),
            entries: found.next().flatten(),
        })
    }

    fn for_writing(&self, found: Found, database: &mut dyn Database) -> Result<Availability> {
        if !found.is_complete() || !found.may_write() {
            return self.denied(database).map(Availability::Unusable);
        }
        self.check_format(database)?;
        Ok(Availability::Ready(found.identities()))
    }

    /// Another run may have been first. Even a statement that would do nothing needs its right.
    fn create_missing(&self, database: &mut dyn Database) -> Result<()> {
        let found = self.find(database)?;
        let mut statements = Vec::new();
        if !database.schema_access(&self.schema)?.exists {
            statements.push(self.dialect.create_schema(&self.schema));
        }
        if found.format.is_none() || found.loads.is_none() {
            statements.extend(self.create_shared());
        } else {
            self.check_format(database)?;
        }
        if found.entries.is_none() {
            statements.extend(self.create_entries());
        }
        for statement in statements {
            database.execute(&Query::new(statement))?;
        }
        Ok(())
    }

    fn check_format(&self, database: &mut dyn Database) -> Result<()> {
        let sql = format!(
            "SELECT MAX(version) FROM {}",
            self.dialect.table(&self.format)
        );
        let version = database.value(&Query::new(sql))?;
        if version.whole() == Some(FORMAT_VERSION) {
            return Ok(());
        }
        let message = format!(
            "{} says that the journal has format {version}, and this dimwiz knows {FORMAT_VERSION}",
            self.format
        );
        Err(Error::config(message)
            .hint("Upgrade dimwiz, or name another place in journal.schema.")
            .at(&["journal", "schema"]))
    }

    fn denied(&self, database: &mut dyn Database) -> Result<Error> {
        let error = Error::database(format!(
            "the login may not use the journal in {}",
            self.schema
        ));
        let Some(grantee) = database.grantee()? else {
            return Ok(error.hint("Check that the file and its folder can be written."));
        };
        Ok(error.hint(format!(
            "Have an administrator run what `dimwiz journal CONFIG --sql` prints, which ends in: {}.",
            self.grants(&grantee).join("; ")
        )))
    }

    fn cannot_create(&self, cause: &str) -> Availability {
        let message = format!(
            "the login cannot make the journal's tables in {}: {cause}",
            self.schema
        );
        let hint = "Have an administrator run what `dimwiz journal CONFIG --sql` prints: \
            it makes them, and grants the login SELECT, INSERT, UPDATE and DELETE on them.";
        Availability::Unusable(Error::database(message).hint(hint))
    }
}
