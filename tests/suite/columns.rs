//! Keys, surrogate keys, slices, and the columns that a load does not compare.

use crate::harness::{TODAY, Warehouse};

const FLAGGED: &str = "history.flag = 'live'";

/// A dimension of codes and regions whose surrogate key is declared as given.
fn regions(w: &Warehouse, surrogate_key: &str) {
    w.create(
        "$dim",
        &format!("{surrogate_key} code varchar(8), region varchar(12), live boolean"),
    );
    w.configure("columns = { code = 'key', region = 'historical' } \n history.flag = 'live'");
}

database_tests!(
    fn the_parts_of_a_key_stay_apart(w: &Warehouse) {
        w.create(
            "$dim",
            "id identity, chain varchar(8), code varchar(8), region varchar(12)",
        );
        w.configure("columns = { chain = 'key', code = 'key', region = 'changing' }");
        w.before("chain | code | region \n ab | c | North");
        w.load(
            TODAY,
            "chain,code,region \n a,bc,East \n c,ab,West \n ab,c,South",
        )
        .gives("new 2, changing 1");
        w.after("chain | code | region \n ab | c | South \n a | bc | East \n c | ab | West");
        w.load(TODAY, "chain,code,region \n ab,,South")
            .refuses("rejected 1")
            .says(&["line 2", "code"]);
    }

    fn a_key_is_matched_as_its_type(w: &Warehouse) {
        w.create("$dim", "nr integer, since date, region varchar(12)");
        w.configure("columns = { nr = 'key', since = 'key', region = 'changing' }");
        w.before("nr | since | region \n 42 | 2020-02-01 | North");
        w.load(TODAY, "nr,since,region \n 0042,2020-02-01 00:00:00,West")
            .gives("changing 1");
    }

    fn a_text_key_is_not_read_as_a_number(w: &Warehouse) {
        w.stores("");
        w.load_stores(TODAY, &["42,,,", "042,,,", "42.0,,,"])
            .gives("new 3");
        w.after("code \n 42 \n 042 \n 42.0");
    }

    fn a_stored_row_with_a_null_key_is_left_alone(w: &Warehouse) {
        regions(w, "id identity,");
        w.before("code | region | live \n NULL | Unknown | 1");
        w.load(TODAY, "code,region \n S1,North").gives("new 1");
        w.after("code | region | live \n NULL | Unknown | 1 \n S1 | North | 1");
    }

    fn a_dimension_may_be_nothing_but_keys(w: &Warehouse) {
        w.create("$dim", "id identity, code varchar(8)");
        w.configure("columns.code = 'key'");
        w.before("code \n S1");
        w.load(TODAY, "code \n S1 \n S2")
            .gives("unchanged 1, new 1");
        w.after("id | code \n 1 | S1 \n 2 | S2");
    }

    fn a_surrogate_key_without_a_generator_goes_on_from_the_highest(w: &Warehouse) {
        regions(w, "id integer not null unique,");
        w.configure("dimension.surrogate_key = 'id'");
        w.before("id | code | region | live \n 40 | Gone | North | 0 \n 5 | S1 | North | 1");
        w.load(TODAY, "code,region \n S1,West \n S2,West")
            .gives("historical 1, new 1");
        w.after("id | region \n 5 | North \n 40 | North \n 41 | West \n 42 | West");
    }

    fn negative_surrogate_keys_do_not_count(w: &Warehouse) {
        regions(w, "id integer not null unique,");
        w.configure("dimension.surrogate_key = 'id'");
        w.before("id | code | live \n -7 | None | 1");
        w.load(TODAY, "code,region \n S1,West").gives("new 1");
        w.after("id | code \n -7 | None \n 1 | S1");
    }

    fn a_table_without_a_surrogate_key_keeps_history(w: &Warehouse) {
        regions(w, "");
        w.before("code | region | live \n S1 | North | 0 \n S1 | North | 1 \n S2 | North | 1");
        w.load(TODAY, "code,region \n S1,West")
            .gives("historical 1");
        w.after("code | region | live \n S1 | North | 0 \n S1 | North | 0 \n S1 | West | 1 \n S2 | North | 1");
    }

    fn a_mapped_identity_column_takes_the_sources_values(w: &Warehouse) {
        w.create("$dim", "id identity, region varchar(12)");
        w.configure("columns = { id = 'key', region = 'changing' }");
        w.load(TODAY, "id,region \n 700,North \n 30,South")
            .gives("new 2");
        w.load(TODAY, "id,region \n 700,West").gives("changing 1");
        w.after("id | region \n 700 | West \n 30 | South");
    }

    fn an_untracked_column_is_written_only_to_added_versions(w: &Warehouse) {
        w.stores_with(
            "batch integer, live boolean",
            "history.flag = 'live' \n columns.batch = 'untracked'",
        );
        let load = |row: &str| w.load(TODAY, &format!("code,opened,manager,region,batch \n {row}"));
        load("S1,,Mia,North,1").gives("new 1");
        load("S1,,Mia,North,2").gives("unchanged 1");
        load("S1,,Tom,North,3").gives("changing 1");
        load("S1,,Tom,West,4").gives("historical 1");
        w.after("region | batch \n North | 1 \n West | 4");
    }

    fn a_carried_column_is_copied_from_the_replaced_version(w: &Warehouse) {
        w.stores_with("rating varchar(9), live boolean", FLAGGED);
        w.configure("columns.rating = { role = 'carried', default = 'unrated' }");
        w.before(
            "code | region | rating | live
             S1   | South  | bronze | 0
             S1   | North  | gold   | 1
             S2   | North  | NULL   | 1",
        );
        w.load_stores(TODAY, &["S1,,,West", "S2,,,West", "S3,,,West"])
            .gives("historical 2, new 1");
        w.holds(
            "$dim where region = 'West'",
            "code | rating \n S1 | gold \n S2 | NULL \n S3 | unrated",
        );
    }

    fn a_column_that_the_config_does_not_name_is_never_written(w: &Warehouse) {
        w.stores_with("remark varchar(9) default 'none', live boolean", FLAGGED);
        w.before(
            "code | region | remark | live \n S1 | North | typed | 1 \n S2 | North | typed | 1",
        );
        w.load(
            TODAY,
            "code,opened,manager,region,remark \n S1,,Tom,North,ignored \n S2,,,West,ignored",
        )
        .gives("changing 1, historical 1");
        w.after("code | region | remark \n S1 | North | typed \n S2 | North | typed \n S2 | West | none");
    }

    fn one_source_column_may_feed_two_columns(w: &Warehouse) {
        w.stores("columns.manager = { role = 'changing', from = 'region' }");
        w.load(TODAY, "code,opened,region \n S1,,North")
            .gives("new 1");
        w.after("manager | region \n North | North");
    }

    fn a_slice_hides_other_rows_even_from_all_versions(w: &Warehouse) {
        w.stores_with("feed varchar(5), tenant integer, live boolean", FLAGGED);
        w.configure(
            "dimension.slice = { feed = 'POS', tenant = 2 } \n changing.all_versions = true",
        );
        w.before(
            "code | manager | region | feed | tenant | live
             S1   | Mia     | North  | POS  | 2      | 1
             S1   | Mia     | North  | POS  | 1      | 1
             S1   | Mia     | North  | NULL | 2      | 1
             S2   | Raj     | South  | WEB  | 2      | 1",
        );
        w.load_stores(TODAY, &["S1,,Tom,West", "S2,,Ann,East"])
            .gives("historical 1, new 1");
        w.after(
            "code | manager | region | feed | tenant | live
             S1   | Tom     | North  | POS  | 2      | 0
             S1   | Tom     | West   | POS  | 2      | 1
             S1   | Mia     | North  | POS  | 1      | 1
             S1   | Mia     | North  | NULL | 2      | 1
             S2   | Raj     | South  | WEB  | 2      | 1
             S2   | Ann     | East   | POS  | 2      | 1",
        );
    }

    fn surrogate_keys_are_numbered_across_slices(w: &Warehouse) {
        regions(w, "id integer not null unique, feed varchar(5),");
        w.configure("dimension = { surrogate_key = 'id', slice = { feed = 'POS' } }");
        w.before("id | feed | code | live \n 9 | WEB | S1 | 1");
        w.load(TODAY, "code,region \n S1,West").gives("new 1");
        w.after("id | feed \n 9 | WEB \n 10 | POS");
    }

    fn names_match_whatever_their_case(w: &Warehouse) {
        w.create("$dim", "code varchar(8), region varchar(12), live boolean");
        w.configure(
            "dimension.table = '$DIM' \n columns = { CODE = 'key', Region = 'historical' } \n history.flag = 'LIVE'",
        );
        w.load(TODAY, "code,region \n S1,West").gives("new 1");
        w.after("code | region | live \n S1 | West | 1");
    }

    fn names_may_hold_spaces_quotes_and_keywords(w: &Warehouse) {
        w.create(
            r#""$odd table""#,
            r#""select" varchar(8), "it's ""x""]" varchar(12)"#,
        );
        w.configure(
            r#"dimension.table = '"$odd table"'
               columns.select = "key"
               columns."it's \"x\"]" = { role = "changing", from = "region" }"#,
        );
        w.load(TODAY, "select,region \n S1,North").gives("new 1");
        w.load(TODAY, "select,region \n S1,West")
            .gives("changing 1");
        w.holds(r#""$odd table""#, "* \n S1 | West");
    }
);

database_tests!(
    fn a_column_that_the_config_does_not_name_is_carried_unless_the_database_has_a_say(
        w: &Warehouse,
    ) {
        for way in crate::harness::WAYS {
            let w = &w.another();
            w.stores_with(
                "starts date, ends date, memo varchar(9), batch integer, state varchar(9) default 'new', ticket integer",
                "history = { start = 'starts', end = 'ends' } \n columns.batch = 'reset'",
            );
            w.execute("create unique index $tickets on $dim (ticket)");
            w.before(
                "code | region | starts | memo | batch | state | ticket \n S1 | North | 2020-01-01 | vip | 7 | old | 1",
            );
            w.stage_stores("code | region \n S1 | West");
            w.load_by(way, &[]).unwrap();
            w.holds(
                "$dim where ends is null",
                "memo | batch | state | ticket \n vip | NULL | new | NULL",
            );
        }
    }
);
