//! The config's folder and its variables.

use std::path::PathBuf;

use crate::config::{Context, Variables};
use crate::error::Result;
use crate::progress::Cancel;

/// What the config's paths and variables are resolved against: a [`Context`] that another thread
/// can own.
#[derive(Clone)]
pub struct Environment {
    pub folder: PathBuf,
    pub variables: Variables,
}

impl Environment {
    pub fn context<'a>(&'a self, cancel: &'a Cancel) -> Context<'a> {
        Context {
            folder: &self.folder,
            variables: &self.variables,
            cancel,
        }
    }

    /// Where a path of the config leads.
    pub fn path(&self, written: &str) -> Result<PathBuf> {
        self.context(&Cancel::default()).path(written)
    }
}
