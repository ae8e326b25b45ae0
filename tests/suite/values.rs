//! Converting a source value to its column's type, and comparing it there.

use crate::harness::Warehouse;
use crate::harness::cells::{assert_rejected, assert_stored, dimension_of, load_cells};

database_tests!(
    fn decimals_round_half_away_from_zero(w: &Warehouse) {
        assert_stored(
            &dimension_of(w, "decimal(7,2)", ""),
            &[
                ("2.675", "2.68"),
                ("-2.675", "-2.68"),
                ("2.67499999999999999999", "2.67"),
                ("-0.004", "0"),
                ("99999.994", "99999.99"),
                ("+3", "3"),
                (".5", "0.5"),
                ("1.25e2", "125"),
            ],
        );
    }

    fn a_decimal_that_does_not_fit_is_rejected(w: &Warehouse) {
        let huge = "9".repeat(60);
        let cells = [
            "100000",
            "99999.995",
            "-100000",
            &huge,
            "1e400",
            "1.2.3",
            "ten",
            "-",
            "NaN",
        ];
        assert_rejected(&dimension_of(w, "decimal(7,2)", ""), &cells);
    }

    fn integers_are_exact_to_their_limits(w: &Warehouse) {
        assert_stored(
            &dimension_of(w, "bigint", ""),
            &[
                ("9223372036854775807", "9223372036854775807"),
                ("-9223372036854775808", "-9223372036854775808"),
                ("9007199254740993", "9007199254740993"),
                ("0012", "12"),
                ("12.00", "12"),
            ],
        );
    }

    fn an_integer_is_never_rounded_or_wrapped(w: &Warehouse) {
        let cells = [
            "12.5",
            "0.0000001",
            "9223372036854775808",
            "-9223372036854775809",
            "12a",
        ];
        assert_rejected(&dimension_of(w, "bigint", ""), &cells);
    }

    fn floats_keep_every_digit(w: &Warehouse) {
        let w = dimension_of(w, "double precision", "");
        assert_stored(
            &w,
            &[
                ("0.1", "0.1"),
                ("0.30000000000000004", "0.30000000000000004"),
                ("-2.5E3", "-2500"),
            ],
        );
        load_cells(&w, &["0.10", "0.3"]).gives("unchanged 1, changing 1");
        assert_rejected(&w, &["1e999", "wide"]);
    }

    fn booleans_have_several_spellings(w: &Warehouse) {
        let w = dimension_of(w, "boolean", "");
        assert_stored(
            &w,
            &[
                ("true", "1"),
                ("FALSE", "0"),
                ("1", "1"),
                ("0", "0"),
                ("Yes", "1"),
                ("n", "0"),
            ],
        );
        assert_rejected(&w, &["2", "perhaps"]);
    }

    fn a_date_loses_its_time(w: &Warehouse) {
        assert_stored(
            &dimension_of(w, "date", ""),
            &[
                ("2024-02-29 23:59:59.999", "2024-02-29"),
                ("2024-02-29T08:00:00", "2024-02-29"),
                ("0001-01-01", "0001-01-01"),
                ("9999-12-31", "9999-12-31"),
            ],
        );
    }

    fn a_day_or_time_that_does_not_exist_is_rejected(w: &Warehouse) {
        assert_rejected(
            &dimension_of(w, "date", ""),
            &["2023-02-29", "2024-13-01", "0000-00-00", "soon"],
        );
        assert_rejected(
            &dimension_of(w, "timestamp", ""),
            &["2024-01-01 25:00:00", "2024-01-01 10:61:00"],
        );
    }

    fn timestamps_compare_as_times(w: &Warehouse) {
        let w = dimension_of(w, "timestamp", "");
        assert_stored(
            &w,
            &[
                ("2024-05-06T07:08:09.123", "2024-05-06 07:08:09.123"),
                ("2024-05-06", "2024-05-06"),
            ],
        );
        load_cells(&w, &["2024-05-06 07:08:09.124", "2024-05-06 00:00"])
            .gives("changing 1, unchanged 1");
    }

    fn text_compares_exactly(w: &Warehouse) {
        let w = dimension_of(w, "varchar(12)", "source.trim = false");
        load_cells(&w, &["north", "north", "north", "café", "north"]).gives("new 5");
        load_cells(&w, &["North", "north ", " north", "cafe", "north"])
            .gives("changing 4, unchanged 1");
        w.after("v \n North \n 'north ' \n ' north' \n cafe \n north");
    }

    fn the_padding_of_char_does_not_count(w: &Warehouse) {
        let w = dimension_of(w, "char(5)", "source.trim = false");
        w.before("nr | v \n 1 | 'ab   ' \n 2 | ab");
        load_cells(&w, &["ab", "ab  "]).gives("unchanged 2");
    }

    fn a_length_counts_characters_and_is_never_cut(w: &Warehouse) {
        let w = dimension_of(w, "varchar(5)", "");
        assert_stored(
            &w,
            &[
                ("abcde", "abcde"),
                ("ÅÄÖéß", "ÅÄÖéß"),
                ("北海道札幌", "北海道札幌"),
            ],
        );
        load_cells(&w, &["abcdef"])
            .refuses("rejected 1")
            .says(&["abcdef", "5"]);
    }

    fn text_stays_text(w: &Warehouse) {
        let texts = [
            "x'); drop table t; --",
            "a \"b\", c",
            r"C:\new\N",
            "${HOME} @p1 ?1 %s",
            "=1+1",
            "00123",
            "🦀",
        ];
        assert_stored(
            &dimension_of(w, "varchar(40)", ""),
            &texts.map(|text| (text, text)),
        );
    }

    fn null_is_rejected_by_a_not_null_column(w: &Warehouse) {
        load_cells(&dimension_of(w, "integer not null", ""), &[""])
            .refuses("rejected 1")
            .says(&["NULL"]);
    }

    fn an_empty_cell_is_empty_text_in_a_not_null_column(w: &Warehouse) {
        assert_stored(&dimension_of(w, "varchar(5) not null", ""), &[("", "''")]);
    }

    fn an_empty_cell_equals_both_null_and_stored_empty_text(w: &Warehouse) {
        let w = dimension_of(w, "varchar(5)", "");
        w.before("nr | v \n 1 | '' \n 2 | NULL \n 3 | x");
        load_cells(&w, &["", "", "", ""]).gives("unchanged 2, changing 1, new 1");
        w.after("nr | v \n 1 | '' \n 2 | NULL \n 3 | NULL \n 4 | NULL");
    }
);
