//! What only Microsoft's own server has. Babelfish cannot run these, so their names lack
//! "sqlserver".

use super::logins::login_that_may;
use super::{EVERY_WRITE, run_through};
use crate::harness::{Address, ENGINES, Kind, Warehouse};

#[test]
#[ignore = "needs Microsoft's server in DIMWIZ_TEST_SQLSERVER"]
fn a_masked_column_is_refused_until_the_login_may_unmask() {
    let w = &Warehouse::on(Kind::SqlServer);
    let login = login_that_may(w, "select, insert, update");
    w.execute("alter table $dim alter column manager add masked with (function = 'default()')");
    run_through(w, &login, &[])
        .exits(2)
        .says(&["manager", "UNMASK"]);
    w.execute("grant unmask to $clerk");
    run_through(w, &login, &[]).gives(EVERY_WRITE);
}

#[test]
#[ignore = "needs Microsoft's server in DIMWIZ_TEST_SQLSERVER"]
fn a_security_policy_is_refused() {
    let w = &Warehouse::on(Kind::SqlServer);
    w.stores("");
    w.write_stores(&["S1,,,"]);
    w.execute(
        "create function $sees (@id int) returns table with schemabinding as return select 1 as ok where @id > 1",
    );
    w.afterwards("drop function $sees");
    w.execute("create security policy $policy add filter predicate dbo.$sees(id) on dbo.$dim");
    w.afterwards("drop security policy $policy");
    w.run(&["dim.toml"]).exits(2).says(&["row security"]);
}

#[test]
#[ignore = "needs Microsoft's server in DIMWIZ_TEST_SQLSERVER"]
fn an_iso_date_means_the_same_to_a_british_login() {
    let w = &Warehouse::on(Kind::SqlServer);
    w.stores("");
    w.stage_stores("code | opened \n S1 | 2024-03-05 \n S2 | 2024-05-03");
    w.configure("source = { table = '-', query = 'select * from $staging where cast(opened as datetime) = @DAY' }");
    let mut british = Address::of(w.kind());
    british.settings += "&language=British";
    run_through(w, &british, &["--set", "DAY=2024-03-05"]).gives("new 1");
    w.after("code \n S1");
}

#[test]
#[ignore = "needs Microsoft's server in DIMWIZ_TEST_SQLSERVER"]
fn a_stale_view_and_a_synonym_are_read_by_the_types_of_their_table() {
    let w = &Warehouse::on(Kind::SqlServer);
    w.create("$dim", "nr integer, city varchar(4)");
    w.create("$staging", "nr integer, city varchar(3)");
    w.execute("create view $stale as select nr, city from $staging");
    w.afterwards("drop view $stale");
    w.execute("create synonym $alias for $staging");
    w.afterwards("drop synonym $alias");
    w.execute("alter table $staging alter column city nvarchar(20)");
    w.fill("$staging", "nr | city \n 1 | Oslo \n 2 | Amsterdam");
    for table in ["$stale", "$alias"] {
        w.configure(&format!(
            "source = {{ file = '-', table = '{table}' }} \n columns = {{ nr = 'key', city = 'changing' }}"
        ));
        for engine in ENGINES {
            w.run(&["dim.toml", "--engine", engine])
                .refuses("new 1, rejected 1");
        }
    }
}
