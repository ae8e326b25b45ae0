//! Values and sources as ordinary servers have them.

use crate::harness::{ENGINES, Warehouse};

tests_on!([sqlserver]
    fn the_padding_of_a_char_in_another_code_page_is_no_change(w: &Warehouse) {
        let columns = "nr int, city char(12) collate Polish_CI_AS";
        for source in ["table = '$staging'", "query = 'select * from $staging'"] {
            let w = &w.another();
            w.create_native("$staging", columns);
            w.create_native("$dim", &format!("{columns}, free nvarchar(12)"));
            w.fill("$staging", "nr | city \n 1 | Lodz");
            w.configure(&format!(
                "source = {{ file = '-', {source} }}
                 columns = {{ nr = 'key', city = 'changing', free = {{ role = 'changing', from = 'city' }} }}"
            ));
            w.run(&["dim.toml"]).gives("new 1");
            for engine in ENGINES {
                w.run(&["dim.toml", "--engine", engine]).gives("unchanged 1");
            }
        }
    }

    fn a_value_over_64_kib_loads_whole(w: &Warehouse) {
        for engine in ENGINES {
            let w = &w.another();
            w.create_native("$dim", "nr int, notes nvarchar(max), photo varbinary(max)");
            w.configure("columns = { nr = 'key', notes = 'changing', photo = 'changing' }");
            for (letter, counts) in [("é", "new 3"), ("ü", "changing 1, unchanged 2")] {
                let long = letter.repeat(100_000);
                w.write("source.csv", format!("nr,notes,photo\n1,a,\n2,{long},\n3,,0x{}\n", "AB".repeat(70_000)));
                w.run(&["dim.toml", "--engine", engine]).gives(counts);
            }
            w.run(&["dim.toml"]).gives("unchanged 3");
        }
    }

    fn a_table_in_another_database_is_an_ordinary_source(w: &Warehouse) {
        w.execute("create database $stage");
        w.afterwards("drop database $stage");
        w.execute("use $stage; create table shops (code nvarchar(8), city nvarchar(9)); insert into shops values ('S1', 'Oslo')");
        w.execute(&format!("use {}", crate::harness::Address::of(w.kind()).database));
        w.create("$dim", "code varchar(8), city varchar(9)");
        w.configure("source = { file = '-', table = '$stage.dbo.shops' } \n columns = { code = 'key', city = 'changing' }");
        w.run(&["dim.toml"]).gives("new 1");
        w.configure("source.table = '[$stage]..shops'");
        w.run(&["dim.toml", "--engine", "database"]).gives("unchanged 1");
        w.configure("source.table = '$stage.dbo.shop'");
        w.run(&["dim.toml"]).exits(2).says(&["no table"]);
    }

    fn a_view_and_a_query_with_a_date_load_by_every_way(w: &Warehouse) {
        for way in crate::harness::WAYS {
            let w = &w.another();
            w.stores("");
            w.stage_stores("code | opened \n S1 | 2024-03-05 \n S2 | 2024-05-03");
            w.execute("create view $open as select * from $staging");
            w.afterwards("drop view $open");
            w.configure("source = { table = '-', query = 'select * from $open where cast(opened as datetime) = @DAY' }");
            w.load_by(way, &["--set", "DAY=2024-03-05"]).unwrap();
            w.after("code \n S1");
            w.configure("source = { table = '$open', query = '-' }");
            w.load_by(way, &[]).unwrap();
            w.after("code \n S1 \n S2");
        }
    }
);

tests_on!([postgres]
    fn a_column_named_order_orders_nothing_and_an_operator_is_no_parameter(w: &Warehouse) {
        w.create("$staging", "nr integer, \"order\" integer");
        w.fill("$staging", "nr \n 1 \n 2");
        w.create("$dim", "nr integer");
        w.configure("source = { file = '-', query = 'select nr, s.order from $staging s where ARRAY[nr]<@ARRAY[1]' } \n columns.nr = 'key'");
        w.run(&["dim.toml"]).gives("new 1");
        w.configure("source.duplicates = 'last'");
        w.run(&["dim.toml"]).exits(2).says(&["ORDER BY"]);
    }
);
