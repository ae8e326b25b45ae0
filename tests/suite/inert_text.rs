//! Users' text stays text in SQL, on the terminal and in spreadsheets, and passwords show nowhere.

use crate::harness::{ENGINES, Kind, TODAY, Warehouse};

const ESCAPES: &str = "\u{1b}]0;x\u{7}\u{9b}\u{202e}";

fn quoted(w: &Warehouse, name: &str) -> String {
    match w.kind() {
        Kind::SqlServer if !name.contains(']') => format!("[{name}]"),
        _ => format!("\"{}\"", name.replace('"', "\"\"")),
    }
}

database_tests!(
    fn quotes_and_brackets_in_names_and_values_are_not_sql(w: &Warehouse) {
        let names = ["it's", "a]b; --", "say \"@x\" ?", "back\\slash"];
        let [key, changing, historical, flag] = names.map(|name| quoted(w, name));
        for engine in ENGINES {
            let w = &w.another();
            let [table, feed] = ["$dim o'k]", "$feed /*"].map(|name| quoted(w, &w.expand(name)));
            let columns =
                format!("{key} varchar(30), {changing} varchar(30), {historical} varchar(30)");
            w.create(&table, &format!("{columns}, {flag} varchar(9)"));
            w.create(&feed, &columns);
            w.execute(&format!(
                "insert into {feed} values ('''); drop table t; --', 'a', 'b'), ('S2', 'a', 'b')"
            ));
            let [
                dimension,
                source,
                key_name,
                changing_name,
                historical_name,
                flag_name,
            ] = [&table, &feed, names[0], names[1], names[2], names[3]].map(toml::Value::from);
            w.configure(&format!(
                "source = {{ file = '-', table = {source} }}
                 dimension.table = {dimension}
                 columns = {{ {key_name} = 'key', {changing_name} = 'changing', {historical_name} = 'historical' }}
                 history = {{ flag = {flag_name}, current_value = \"o'n\", expired_value = 'o\\ff' }}"
            ));
            w.run(&["dim.toml", "--engine", engine]).gives("new 2");
            w.execute(&format!(
                "update {feed} set {changing} = '%s ?1 @P1' where {key} = 'S2'"
            ));
            w.run(&["dim.toml", "--engine", engine])
                .gives("changing 1, unchanged 1");
            w.execute(&format!("update {feed} set {historical} = '\\'''"));
            w.try_script(&w.call(&["sql", "dim.toml"]).exits(0).stdout)
                .unwrap();
            w.run(&["dim.toml", "--engine", engine])
                .gives("unchanged 2");
            assert_eq!(
                w.query(&format!("select 1 from {table} where {flag} = 'o\\ff'"))
                    .len(),
                2
            );
            w.call(&["check", "dim.toml"]).exits(0);
        }
    }
);

#[test]
fn no_command_passes_an_escape_sequence_to_the_terminal() {
    let w = &Warehouse::sqlite();
    w.stores("");
    let key = "\u{1b}[2J";
    w.write_stores(&[&format!("{key},,{ESCAPES},North")]);
    w.run(&["dim.toml", "--as-of", TODAY]).gives("new 1");
    w.execute("insert into $dim (code, starts) select code, starts from $dim");
    w.write_stores(&[&format!("{key},,,South"), &format!("S2,{ESCAPES},,")]);
    w.write("facts.csv", format!("code\n{ESCAPES}\n"));
    w.write("other.toml", "version = 1\n\"\\u001b[2J\" = '\u{9b}'");
    for call in [
        &["run", "dim.toml"][..],
        &["run", "dim.toml", "--json"],
        &["run", "dim.toml", "--engine", "database"],
        &["run", "other.toml"],
        &["run", "dim.toml", "--as-of", ESCAPES],
        &["check", "dim.toml"],
        &["check", "dim.toml", "--repair-sql"],
        &["history", "dim.toml", key],
        &[
            "keys",
            "dim.toml",
            "--facts",
            "facts.csv",
            "--out",
            "keyed.csv",
        ],
    ] {
        let outcome = w.call(call);
        assert!(outcome.stdout.len() + outcome.stderr.len() > 0);
        for obeyed in ["\u{1b}", "\u{7}", "\u{9b}", "\u{202e}"] {
            outcome.never_shows(obeyed);
        }
    }
}

#[test]
fn formulas_are_disarmed_for_people_and_passed_on_unaltered_by_keys() {
    for engine in ENGINES {
        let w = &Warehouse::sqlite();
        w.stores("");
        w.write_stores(&["=1+1,,@SUM(A1),-12.5", "+A1,,-B2,+7"]);
        w.call(&[
            "run",
            "dim.toml",
            "--json",
            "--outputs",
            "out",
            "--engine",
            engine,
        ])
        .gives("new 2");
        let written = w.read("out/dim/new.csv");
        assert!(
            written.contains("'=1+1,,'@SUM(A1),-12.5,") && written.contains("'+A1,,'-B2,+7,"),
            "{written}"
        );
        w.write("facts.csv", "code,note\n=1+1,-B2\n");
        w.call(&[
            "keys",
            "dim.toml",
            "--facts",
            "facts.csv",
            "--out",
            "keyed.csv",
        ])
        .exits(0);
        assert_eq!(w.read("keyed.csv").lines().nth(1), Some("=1+1,-B2,1"));
    }
}

#[test]
fn a_mistyped_connection_shows_no_password() {
    let w = &Warehouse::sqlite();
    for line in [
        "connection = 'postgres://me:hunter2@127.0.0.1:bad/db'",
        "connection = 'postgres://me:hunter2@127.0.0.1/db",
        "connection = postgres://me:hunter2@127.0.0.1/db",
        "conection = 'postgres://me:hunter2@127.0.0.1/db'",
        "connection = 'mssql:/me:hunter2@127.0.0.1/db'",
        "connection = 'host=127.0.0.1 user=me password=hunter2'",
        "connection = 'Server=127.0.0.1 Password=hunter2'",
        "connection = \"Server=127.0.0.1\\DW;Password=hunter2\"",
        "connection = 'Server=${HOST;Password=hunter2}'",
        "connection = ['postgres://me:hunter2@127.0.0.1/db']",
        "password = 'hunter2'",
    ] {
        let rest = "[source]\nfile = 'a.csv'\n[columns]\ncode = 'key'";
        w.write(
            "dim.toml",
            format!("version = 1\n[dimension]\ntable = 't'\n{line}\n{rest}"),
        );
        for call in [
            &["run", "dim.toml"][..],
            &["run", "dim.toml", "--json"],
            &["check", "dim.toml"],
        ] {
            w.call(call).exits(2).never_shows("hunter2");
        }
    }
    w.write("secrets.env", "PASSWORD hunter2\n");
    w.call(&["run", "dim.toml", "--env-file", "secrets.env"])
        .exits(2)
        .never_shows("hunter2");
    w.call(&["run", "dim.toml", "--set", "PASSWORD:hunter2"])
        .exits(2)
        .never_shows("hunter2");
}
