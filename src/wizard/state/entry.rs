//! What the connection form holds, and its test. None of it is in the config until the user takes
//! it.

use super::catalog::Catalog;
use super::environment::Environment;
use super::job::Fetch;
use crate::database::{Dialect, Parts};

pub struct ConnectionEntry {
    pub parts: Parts,
    pub test: Fetch<String, Catalog>,
    under_test: Option<Attempt>,
}

/// The answers under test, and what the test connects with.
struct Attempt {
    parts: Parts,
    connection: String,
    environment: Environment,
}

impl Default for ConnectionEntry {
    fn default() -> Self {
        Self::new(Parts::new(Dialect::SERVERS[0]))
    }
}

impl ConnectionEntry {
    pub fn new(parts: Parts) -> Self {
        Self {
            parts,
            test: Fetch::default(),
            under_test: None,
        }
    }

    pub(super) fn start_test(&mut self, connection: String, environment: Environment) {
        self.test = Fetch::default();
        self.under_test = Some(Attempt {
            parts: self.parts.clone(),
            connection,
            environment,
        });
    }

    /// Collects the test's result, and drops it when an answer changes.
    pub fn refresh(&mut self) {
        self.under_test
            .take_if(|attempt| attempt.parts != self.parts);
        let Some(attempt) = &self.under_test else {
            self.test = Fetch::default();
            return;
        };
        self.test.ask(
            Some(attempt.connection.clone()),
            Catalog::reader(&attempt.environment),
        );
    }
}
