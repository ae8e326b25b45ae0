//! A warehouse to load, and the means to say what a load must do to it.

mod address;
pub mod cells;
mod database;
mod drawing;
mod feed;
mod link;
mod outcome;
#[cfg(unix)]
mod running;
mod seeded;
mod stores;
mod warehouse;
mod watchdog;
mod ways;

pub use address::Address;
pub use database::Kind;
pub use drawing::{Row, parse_time};
pub use outcome::Outcome;
#[cfg(unix)]
pub use running::{Running, until};
pub use seeded::for_cases;
pub use stores::{STORES_HEADER, TODAY};
pub use warehouse::Warehouse;
pub use ways::{WAYS, Way};

pub const ENGINES: [&str; 2] = ["local", "database"];

/// Makes a test for each database out of each function of a warehouse.
macro_rules! database_tests {
    ($($functions:tt)+) => { tests_on!([sqlite, postgres, sqlserver] $($functions)+); };
}

/// The same for the databases listed, as in `tests_on!([postgres] fn …)`.
macro_rules! tests_on {
    ($databases:tt $(fn $name:ident($warehouse:ident: &Warehouse $(,)?) $body:block)+) => {$(
        fn $name($warehouse: &Warehouse) $body

        mod $name {
            tests_on!(@each $name $databases);
        }
    )+};
    (@each $name:ident [$($database:ident),+]) => { $(tests_on!(@one $name $database);)+ };
    (@one $name:ident sqlite) => {
        #[test]
        fn sqlite() {
            super::$name(&super::Warehouse::sqlite());
        }
    };
    (@one $name:ident postgres) => {
        #[test]
        #[ignore = "needs a server in DIMWIZ_TEST_POSTGRES"]
        fn postgres() {
            super::$name(&super::Warehouse::on($crate::harness::Kind::Postgres));
        }
    };
    (@one $name:ident sqlserver) => {
        #[test]
        #[ignore = "needs a server in DIMWIZ_TEST_SQLSERVER"]
        fn sqlserver() {
            super::$name(&super::Warehouse::on($crate::harness::Kind::SqlServer));
        }
    };
}
