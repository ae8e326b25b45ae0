//! Logins with few rights, and wrong ones.

use super::{EVERY_WRITE, run_through, stores_with_every_write};
use crate::harness::{Address, Warehouse};

/// Makes the stores, and a login with just these rights on them.
pub fn login_that_may(w: &Warehouse, rights: &str) -> Address {
    let address = Address::of(w.kind());
    let password = address.password.replace('\'', "''");
    w.execute(&w.either(
        format!("create role $clerk login password '{password}'"),
        format!(
            "create login $clerk with password = '{password}'; create user $clerk for login $clerk"
        ),
    ));
    w.afterwards(w.either("drop role $clerk", "drop user $clerk; drop login $clerk"));
    stores_with_every_write(w);
    w.execute(&format!("grant {rights} on $dim to $clerk"));
    w.afterwards(&format!("revoke {rights} on $dim from $clerk"));
    Address {
        user: w.expand("$clerk"),
        ..address
    }
}

tests_on!([postgres, sqlserver]
    fn select_insert_and_update_are_enough(w: &Warehouse) {
        let login = login_that_may(w, "select, insert, update");
        run_through(w, &login, &[]).gives(EVERY_WRITE);
        w.holds("$dim where ends is null", "code | manager | region \n S1 | Tom | East \n S2 | Raj | West \n S3 | NULL | NULL");
    }

    fn a_login_that_only_reads_can_make_a_dry_run_and_no_load(w: &Warehouse) {
        let (login, before) = (login_that_may(w, "select"), w.snapshot());
        run_through(w, &login, &["--dry-run"]).gives(EVERY_WRITE);
        run_through(w, &login, &[]).exits(3).says(&["SELECT, INSERT and UPDATE"]);
        assert_eq!(w.snapshot(), before);
    }

    fn a_wrong_password_is_named_and_not_shown(w: &Warehouse) {
        stores_with_every_write(w);
        let address = Address { password: "Mistyped_1".into(), ..Address::of(w.kind()) };
        run_through(w, &address, &[]).exits(3).says(&["cannot connect", "the password"]).never_shows("Mistyped");
    }

    fn a_wrong_database_is_named(w: &Warehouse) {
        stores_with_every_write(w);
        let address = Address { database: w.expand("$absent"), ..Address::of(w.kind()) };
        run_through(w, &address, &[]).exits(3).says(&[&address.database, "name of the database"]);
    }
);

tests_on!([postgres]
    fn row_security_that_applies_to_the_login_refuses_the_load(w: &Warehouse) {
        let login = login_that_may(w, "select, insert, update");
        w.execute("alter table $dim enable row level security; create policy $all on $dim using (true)");
        run_through(w, &login, &[]).exits(2).says(&["row security", "guard.row_security"]);
        w.call(&["run", "dim.toml", "--dry-run"]).exits(0);
        w.configure("guard.row_security = false");
        run_through(w, &login, &[]).gives(EVERY_WRITE);
    }

    fn row_security_on_the_source_counts_where_members_may_be_missing(w: &Warehouse) {
        let login = login_that_may(w, "select, insert, update");
        w.stage_stores("code \n S7");
        w.execute("alter table $staging enable row level security; grant select on $staging to $clerk");
        run_through(w, &login, &[]).exits(0);
        w.configure("missing.action = 'expire'");
        run_through(w, &login, &[]).exits(2).says(&["row security on", "staging", "missing"]);
    }
);
