//! However the changes arrive, each fact has the key that a join by date gives it.

use proptest::prelude::*;

use crate::harness::{Kind, Warehouse, for_cases};

const MEMBERS: usize = 3;
const DAYS: u32 = 12;

/// A member's city from a day on. Without a city it is a deletion.
type Change = (usize, u32, Option<u8>);

/// By member and day.
type Sale = (usize, u32);

#[derive(Clone, Debug)]
struct Case {
    runs: Vec<(Vec<Change>, Vec<Sale>)>,
    has_end_gap: bool,
    date_type: &'static str,
}

fn cases() -> impl Strategy<Value = Case> {
    let change = (0..MEMBERS, 1..=DAYS, prop::option::weighted(0.85, 0..3_u8));
    let run = (
        prop::collection::vec(change, 1..6),
        prop::collection::vec((0..MEMBERS, 1..=DAYS + 1), 1..8),
    );
    let date_type = prop::sample::select(&["date", "timestamp", "integer"][..]);
    (prop::collection::vec(run, 2..5), any::<bool>(), date_type).prop_map(
        |(mut runs, has_end_gap, date_type)| {
            let mut seen = std::collections::HashSet::new();
            for (changes, _) in &mut runs {
                changes.retain(|(member, day, _)| seen.insert((*member, *day)));
            }
            Case {
                runs,
                has_end_gap,
                date_type,
            }
        },
    )
}

impl Case {
    fn set_up(&self, w: &Warehouse) {
        w.create(
            "$dim",
            "id identity, code varchar(4), city varchar(4), valid_from date, valid_to date",
        );
        w.create(
            "$sale",
            &format!(
                "line integer, customer integer references $dim (id), code varchar(4), sold {}",
                self.date_type
            ),
        );
        w.configure(
            "columns = { code = 'key', city = 'historical' }
             history = { start = 'valid_from', end = 'valid_to', effective = 'at' }
             source.deleted = { column = 'op', value = 'D' }
             fact = [{ table = '$sale', key = 'customer', date = 'sold' }]",
        );
        if self.has_end_gap {
            w.configure("history.end_gap = '1 day'");
        }
        w.configure_file(
            "sale.toml",
            "source.file = 'sales.csv' \n dimension.table = '$sale'
             columns = { line = 'key', customer = 'changing', code = 'changing', sold = 'changing' }
             lookup = [{ dimension = 'dim.toml', match = { code = 'code' }, take = { customer = 'id' }, at = 'sold', no_match = 'skip' }]",
        );
    }

    fn run(&self, w: &Warehouse, number: usize) {
        let (changes, facts) = &self.runs[number];
        let mut source = "code,city,at,op\n".to_string();
        for (member, day, city) in changes {
            let (city, op) = city.map_or((0, "D"), |city| (city, "U"));
            source += &format!("M{member},c{city},2024-01-{day:02},{op}\n");
        }
        let mut sales = "line,code,sold\n".to_string();
        let month = if self.date_type == "integer" {
            "202401"
        } else {
            "2024-01-"
        };
        for (at, (member, day)) in facts.iter().enumerate() {
            sales += &format!("{},M{member},{month}{day:02}\n", number * 100 + at);
        }
        w.write("source.csv", source);
        w.write("sales.csv", sales);
        let run = ["run", "dim.toml", "sale.toml", "--json"];
        let dry = w.call(&[&run[..], &["--dry-run"]].concat()).exits(0).json();
        let real = w.call(&run).exits(0).json();
        assert_eq!(dry["loads"][0]["rekeyed"], real["loads"][0]["rekeyed"]);
    }

    /// By the tables alone: a fact that a version covers has its key, and so has one from before
    /// the first.
    fn assert_keys_are_right(&self, w: &Warehouse) {
        let versions =
            w.query("select id, code, valid_from, valid_to from $dim order by valid_from");
        for fact in w.query("select customer, code, sold from $sale") {
            let sold = day_of(&fact[2]).unwrap();
            let mut own = versions
                .iter()
                .filter(|version| version[1] == fact[1])
                .peekable();
            let first = *own.peek().unwrap();
            let sold = sold.max(day_of(&first[2]).unwrap());
            let covering = own.find(|version| {
                let until = day_of(&version[3]).map(|end| end + u32::from(self.has_end_gap));
                day_of(&version[2]).unwrap() <= sold && until.is_none_or(|until| sold < until)
            });
            if let Some(version) = covering {
                assert_eq!(fact[0], version[0], "{fact:?} in {versions:?}");
            }
        }
    }

    fn check(&self, w: &Warehouse) {
        self.set_up(w);
        let empty = w.snapshot();
        for number in 0..self.runs.len() {
            self.run(w, number);
            self.assert_keys_are_right(w);
        }
        w.call(&["check", "dim.toml"]).exits(0);
        w.call(&["undo", "dim.toml", "--to", "0", "--yes"]).exits(0);
        assert_eq!(w.snapshot(), empty);
    }
}

fn day_of(date: &Option<String>) -> Option<u32> {
    let digits = date.as_ref()?.replace('-', "");
    Some(digits[..8].parse().unwrap())
}

database_tests!(
    fn facts_have_the_keys_of_a_join_by_date_whatever_comes_late(w: &Warehouse) {
        let count = match w.kind() {
            Kind::Sqlite => 48,
            _ if w.is_thorough() => 12,
            _ => 1,
        };
        for_cases(count, 0xFAC7, cases(), |case| case.check(&w.another()));
    }
);
