//! Any series of loads, undone, gives back each earlier table exactly.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::harness::{Kind, Warehouse, for_cases};

/// A store, the day of its row, its manager and its region. The region "gone" marks a deletion.
type Change = (u8, u8, &'static str, &'static str);

#[derive(Clone, Debug)]
struct Case {
    key: &'static str,
    engine: &'static str,
    missing: &'static str,
    is_dated: bool,
    all_versions: bool,
    has_gap: bool,
    /// The later half of the loads is taken back in one undo.
    undoes_several: bool,
    loads: Vec<Vec<Change>>,
}

prop_compose! {
    fn cases()(
        key in select(vec!["identity", "integer", "none"]),
        engine in select(vec!["local", "database"]),
        missing in select(vec!["keep", "expire", "flag"]),
        [is_dated, all_versions, has_gap, undoes_several] in any::<[bool; 4]>(),
        loads in vec(vec((0..6_u8, 1..28_u8, select(vec!["", "Ann", "Bo"]), select(vec!["N", "S", "E", "gone"])), 1..10), 4),
    ) -> Case {
        Case { key, engine, missing, is_dated, all_versions, has_gap, undoes_several, loads }
    }
}

impl Case {
    fn set_up(&self, w: &Warehouse) {
        let id = if self.key == "identity" {
            "identity"
        } else {
            "integer"
        };
        w.create(
            "$dim",
            &format!(
                "id {id}, code varchar(9) not null, origin varchar(9), manager varchar(9), was varchar(9), region varchar(9), \
                 now_in varchar(9), starts date, ends date, nr integer, gone boolean, made timestamp, touched timestamp, batch bigint"
            ),
        );
        w.execute("create unique index $numbers on $dim (code, nr)");
        w.configure(&format!(
            "source = {{ duplicates = 'last', max_rejected = 99, deleted = {{ column = 'region', value = 'gone' }} }}
             columns.code = 'key'
             columns.manager = {{ role = 'changing', previous_column = 'was' }}
             columns.region = {{ role = 'historical', current_column = 'now_in' }}
             changing.all_versions = {}
             missing.action = '{}'
             audit = {{ created = 'made', updated = 'touched', load = 'batch' }}
             dimension.slice = {{ origin = 'CRM' }}
             history = {{ start = 'starts', end = 'ends', version = 'nr' }}",
            self.all_versions, self.missing
        ));
        for (is_wanted, setting) in [
            (self.key == "integer", "dimension.surrogate_key = 'id'"),
            (self.missing == "flag", "missing.flag = 'gone'"),
            (
                self.is_dated,
                "history.effective = 'day' \n source.holds = 'changes'",
            ),
            (self.has_gap, "history.end_gap = '1 day'"),
            (
                self.engine == "database" && !self.is_dated,
                "source.deleted = '-'",
            ),
        ] {
            if is_wanted {
                w.configure(setting);
            }
        }
    }

    fn load(&self, w: &Warehouse, month: usize, rows: &[Change]) -> String {
        let mut source = String::from("code,day,manager,region\n");
        for (store, day, manager, region) in rows {
            source += &format!("S{store},2024-01-{day:02},{manager},{region}\n");
        }
        w.write("source.csv", source);
        let at = format!("2024-{month:02}-01");
        let outcome = w.call(&[
            "run",
            "dim.toml",
            "--json",
            "--allow-missing",
            "--as-of",
            &at,
            "--engine",
            self.engine,
        ]);
        outcome.exits(0).json()["loads"][0]["load"].to_string()
    }

    fn check(&self, w: &Warehouse) {
        self.set_up(w);
        let mut states = vec![w.snapshot()];
        let mut numbers = Vec::new();
        for (month, rows) in (2..).zip(&self.loads) {
            numbers.push(self.load(w, month, rows));
            states.push(w.snapshot());
        }
        if self.undoes_several {
            w.undo(&["--to", &numbers[1]]).exits(0);
            states.truncate(3);
            assert_eq!(w.snapshot(), states[2]);
        }
        // A load may have changed nothing.
        states.dedup();
        for state in states.iter().rev().skip(1) {
            w.undo(&[]).exits(0);
            assert_eq!(w.snapshot(), *state);
        }
    }
}

database_tests!(
    fn any_loads_undone_give_back_each_earlier_table(w: &Warehouse) {
        let count = match w.kind() {
            Kind::Sqlite => 48,
            _ if w.is_thorough() => 12,
            _ => 2,
        };
        for_cases(count, 0x0D0, cases(), |case| case.check(&w.another()));
    }
);
