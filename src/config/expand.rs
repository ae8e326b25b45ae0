//! Filling in the `${NAME}`s of a config's text values.
//!
//! A job needs only the variables of what it uses. Each setting's [`Mark`] says when that is.

use itertools::Itertools;

use super::settings::{Config, Mark};
use super::{ConfigFile, Variables, tree};
use crate::error::{Error, ErrorKind, Result};

/// Which settings a job uses, and so which variables must be set.
#[derive(Clone, Copy, PartialEq)]
pub enum Needs {
    /// Those that describe the table and its rows. A column's constant whose variable is unset is
    /// left out.
    Table,
    /// The constants too, as a row that is added needs them.
    Constants,
    All,
}

impl ConfigFile {
    pub fn expanded(&self, variables: &Variables, needs: Needs) -> Result<Self> {
        let config = self
            .config
            .expanded(variables, needs)
            .map_err(|error| self.locate(error))?;
        Ok(Self {
            config,
            ..self.clone()
        })
    }
}

impl Config {
    pub fn expanded(&self, variables: &Variables, needs: Needs) -> Result<Self> {
        let mut settings = tree::from_config(self)?;
        let mut problems = Vec::new();
        let mut left_out = Vec::new();
        for text in tree::texts(&mut settings) {
            let mark = text.mark();
            if let Some(Mark::File(_) | Mark::Connection | Mark::Verbatim) = mark {
                variables.note_references(text.value);
                continue;
            }
            match variables.expand(text.value) {
                Ok(expanded) => *text.value = expanded,
                Err(_) if mark == Some(Mark::Constant) && needs == Needs::Table => {
                    left_out.push(text.path)
                }
                Err(_) if mark == Some(Mark::SourceOnly) && needs != Needs::All => {}
                Err(error) => {
                    let path = text.path.iter().map(String::as_str).collect_vec();
                    problems.extend(error.at(&path).problems);
                }
            }
        }
        if !problems.is_empty() {
            return Err(Error::new(ErrorKind::Config, problems));
        }
        for path in left_out {
            tree::remove(&mut settings, &path);
        }
        tree::into_config(settings).map_err(|cause| {
            Error::config(format!("cannot fill in the config's variables: {cause}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What becomes of settings in which each `$` is an unset variable.
    fn outcome(settings: &str, needs: Needs) -> &'static str {
        let config: Config = toml::from_str(&settings.replace('$', "${DIMWIZ_UNSET}")).unwrap();
        match config.expanded(&Variables::default(), needs) {
            Ok(expanded) if expanded == config => "kept",
            Ok(_) => "left out",
            Err(_) => "refused",
        }
    }

    #[test]
    fn an_unset_variable_fails_only_the_jobs_that_need_its_setting() {
        let never = ["kept"; 3];
        let for_a_load = ["kept", "kept", "refused"];
        let for_a_new_row = ["left out", "refused", "refused"];
        for (settings, expected) in [
            (
                "source = { file = '$', query = '$', connection = '$' }",
                never,
            ),
            (
                "source.calendar = { holidays = '$', to.query = '$' }",
                never,
            ),
            ("lookup = [{ file = '$', dimension = '$' }]", never),
            ("lookup = [{ query = '$', connection = '$' }]", never),
            ("dimension.connection = '$'", never),
            ("unsettled = [{ todo = '$' }]", never),
            ("source.calendar.to = '$'", for_a_load),
            ("lookup = [{ match.file = '$' }]", for_a_load),
            ("columns.A = { role = 'key', from = '$' }", for_a_load),
            ("history.effective = '$'", for_a_load),
            ("columns.A = { role = 'key', value = '$' }", for_a_new_row),
            ("columns.A = { role = 'key', default = '$' }", for_a_new_row),
            ("dimension.slice.connection = '$'", ["refused"; 3]),
        ] {
            let jobs = [Needs::Table, Needs::Constants, Needs::All];
            assert_eq!(
                jobs.map(|needs| outcome(settings, needs)),
                expected,
                "{settings}"
            );
        }
    }
}
