//! The three ways to load a table, for tests of what they all promise.

use super::{TODAY, Warehouse};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Engine(&'static str),
    Script,
}

pub const WAYS: [Way; 3] = [Way::Engine("local"), Way::Engine("database"), Way::Script];

impl Warehouse {
    /// Makes the source a table of stores, which a script can read too.
    pub fn stage_stores(&self, drawing: &str) {
        if !self.read("dim.toml").contains("staging") {
            self.create(
                "$staging",
                "code varchar(16), opened date, manager varchar(12), region varchar(12)",
            );
            self.configure("source = { file = '-', table = '$staging' }");
        }
        self.execute("delete from $staging");
        self.fill("$staging", drawing);
    }

    /// Loads on [`TODAY`]. A refusal must write nothing, and is given in its words.
    #[track_caller]
    pub fn load_by(&self, way: Way, flags: &[&str]) -> Result<(), String> {
        let before = self.snapshot();
        let result = match way {
            Way::Engine(engine) => {
                let outcome = self.call(
                    &[
                        &["run", "dim.toml", "--as-of", TODAY, "--engine", engine],
                        flags,
                    ]
                    .concat(),
                );
                if outcome.status == Some(0) {
                    Ok(())
                } else {
                    Err(outcome.stderr)
                }
            }
            Way::Script => {
                let printed = self.call(&[&["sql", "dim.toml", "--as-of", TODAY], flags].concat());
                self.try_script(&printed.exits(0).stdout)
            }
        };
        assert!(
            result.is_ok() || self.snapshot() == before,
            "{way:?} wrote, and failed: {result:?}"
        );
        result
    }

    #[track_caller]
    pub fn assert_refused(&self, way: Way, words: &[&str]) {
        let said = self.load_by(way, &[]).expect_err("it loaded");
        assert!(
            words.iter().all(|word| said.contains(word)),
            "{way:?} lacks some of {words:?}: {said}"
        );
    }
}
