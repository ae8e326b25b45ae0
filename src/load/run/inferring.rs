//! Adding placeholders for a job that is no load.

use super::step::Step;
use crate::config::ConfigFile;
use crate::database::{Database, Table, in_locking_order};
use crate::dimension::{Spec, lock_timeout};
use crate::error::{Error, Result};
use crate::journal::{LoggedLoad, PLACEHOLDERS_FOR};
use crate::load::apply::AddedKeys;
use crate::load::guard;
use crate::load::options::{Allowed, Mode};
use crate::load::remember::{Journals, Recording, Writes, describe};
use crate::load::rows::Placeholders;
use crate::progress::{Phase, Progress};
use crate::value::SurrogateKey;

/// A transaction in which the dimension is locked. The caller commits it.
pub struct Inferring {
    journals: Journals,
    pub warnings: Vec<String>,
}

impl Inferring {
    /// It locks the `others` too.
    pub fn begin(
        spec: &Spec,
        others: &[&Table],
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Self> {
        progress.enter(Phase::Locking, None);
        let timeout = lock_timeout(spec.config.dimension.lock_timeout);
        let mut journals = Journals::default();
        journals.open(spec, Writes::Placeholders, Mode::Load, timeout, database)?;
        database.begin_writing(
            &in_locking_order(others.iter().copied().chain([&spec.table])),
            timeout,
        )?;
        journals.read_pasts(database)?;
        Ok(Self {
            warnings: journals.take_warnings(spec, database),
            journals,
        })
    }

    /// Gives their surrogate keys, in the order of their ids.
    pub fn add(
        &mut self,
        placeholders: Placeholders,
        file: &ConfigFile,
        database: &mut dyn Database,
        progress: &Progress,
    ) -> Result<Vec<SurrogateKey>> {
        let Step { plan, signs } =
            Step::of_placeholders(placeholders, database.dialect(), 0, &progress.cancel)?;
        if plan.rows_added() == 0 {
            return Ok(Vec::new());
        }
        guard::check(&plan, &signs, Allowed::default(), database)?;
        let logged = LoggedLoad {
            source: format!("{PLACEHOLDERS_FOR}facts"),
            ..describe(
                file,
                &Default::default(),
                Some(&plan),
                plan.times.real.ticks(true),
            )
        };
        let mut recording = Recording {
            journals: &mut self.journals,
            keys: AddedKeys::default(),
            progress,
        };
        recording.apply(&plan, &logged, true, database)?;
        let keys = plan
            .source
            .member_ids()
            .map(|member| recording.keys.get(0, member));
        keys.collect::<Option<_>>().ok_or_else(|| {
            Error::database(format!(
                "a placeholder in {} got no surrogate key",
                plan.spec.table.name
            ))
            .hint("Check that no trigger changes the rows that are added.")
        })
    }
}
