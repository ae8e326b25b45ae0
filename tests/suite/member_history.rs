//! `dimwiz history`, and the details of a dry run: the two views of what changed.

use crate::harness::{TODAY, Warehouse};

database_tests!(
    fn a_members_versions_show_what_changed(w: &Warehouse) {
        w.stores_in_use("");
        let outcome = w.call(&["history", "dim.toml", "S1"]);
        let wanted = "code = \"S1\" in $dim: 2 versions\n\n\
            ○ ████████········ 2020-01-01 to 2022-01-01 (key 1)\n\
            │   opened  2001-05-01\n│   manager  \"Mia\"\n│   region  \"North\"\n\
            ● ········████████ from 2022-01-01 (key 2, current)\n    region  \"North\" → \"East\"\n";
        assert_eq!(outcome.exits(0).stdout, w.expand(wanted));
        assert!(
            w.call(&["history", "dim.toml", "S'9"])
                .exits(1)
                .stderr
                .contains("no member with code = \"S'9\"")
        );
    }

    fn a_key_of_several_typed_parts_is_found_within_the_slice(w: &Warehouse) {
        w.create(
            "$dim",
            "shop varchar(4), number integer, since date, note varchar(8)",
        );
        w.configure("columns = { number = 'key', since = 'key', note = 'changing' } \n dimension.slice.shop = 'A'");
        w.before("shop | number | since | note \n A | -1 | 2020-01-31 | mine \n B | -1 | 2020-01-31 | other");
        let history = |key: &[&str]| w.call(&[&["history", "dim.toml"], key].concat());
        assert!(
            history(&["-1", "31 Jan 2020"])
                .exits(0)
                .never_shows("other")
                .stdout
                .contains("mine")
        );
        assert!(history(&["-1"]).exits(2).stderr.contains("number, since"));
        assert!(
            history(&["x", "2020-01-31"])
                .exits(1)
                .stderr
                .contains("is not a number")
        );
    }

    fn a_dry_run_counts_the_rows_that_differ_in_each_column(w: &Warehouse) {
        w.stores_in_use("");
        w.write_stores(&["S1,2001-05-01,Ann,West", "S2,2010-09-15,Bo,South"]);
        let outcome = w.call(&["run", "dim.toml", "--dry-run", "--as-of", TODAY]);
        let words = outcome
            .exits(0)
            .stdout
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        for wanted in [
            "manager changing 2",
            "region historical 1",
            "line 3 (code = \"S2\")",
            "\"Raj\" -> \"Bo\"",
        ] {
            assert!(words.contains(wanted), "no {wanted:?}{outcome}");
        }
        assert!(!words.contains("opened"), "{outcome}");
        w.write_stores(&["S1,1999-01-01,Mia,East"]);
        let refused = w.call(&["run", "dim.toml", "--dry-run", "--as-of", TODAY]);
        assert!(
            refused.exits(1).stdout.contains("opened  fixed"),
            "{refused}"
        );
    }
);
