//! How much memory a job may take, so that it stops with a word before the system stops it without.
//!
//! - A load plans with its [`Room`], and works in partitions past it.
//! - What has to be held whole is under a [`MemoryWatch`], which asks the system as it grows.

mod budget;
mod room;
mod system;
mod watch;

pub use budget::Budget;
pub use room::{Obstacle, Room, check_addresses};
pub use system::{most_threads, restart_if_addresses_are_limited};
pub use watch::MemoryWatch;
