//! A source that changes while it is loaded.

use std::fs;
use std::io::Write;

use super::gate::{Gate, Phase};
use super::{assert_rerun_completes, load, outcome};
use crate::harness::{ENGINES, Warehouse};
use crate::servers::{EVERY_WRITE, assert_loaded, stores_with_every_write};

/// What an export that is still running, or starts again, does to the file.
const CHANGES: [fn(&Warehouse); 4] = [
    |w| w.write_stores(&["S1,2001-05-01,Tom,East"]),
    |w| w.write("source.csv", w.read("source.csv").replace("West", "Nord")),
    |w| w.write("source.csv", w.read("source.csv").replace("West", "\"We")),
    |w| {
        fs::File::options()
            .append(true)
            .open(w.path("source.csv"))
            .unwrap()
            .write_all(b"S4,,,\n")
            .unwrap()
    },
];

/// Dated long ago, so that a change shows however coarse the file system's clock.
fn restore_source(w: &Warehouse, text: &str) {
    w.write("source.csv", text);
    fs::File::options()
        .write(true)
        .open(w.path("source.csv"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
}

/// The run opens its source, and then waits for a lookup's database.
#[cfg(target_os = "linux")]
#[test]
fn a_file_that_changes_before_its_last_row_is_read_is_refused() {
    use crate::harness::{Running, until};

    let (w, other) = (&Warehouse::sqlite(), Warehouse::sqlite());
    stores_with_every_write(w);
    other.execute("create table notes (code text, note text)");
    let lookup =
        "table = 'notes', match = { code = 'code' }, take = { note = 'note' }, no_match = 'null'";
    w.configure(&format!(
        "missing.action = 'expire' \n lookup = [{{ connection = '{}', {lookup} }}]",
        other.connection()
    ));
    let (source, before, awaited) = (
        w.read("source.csv"),
        w.snapshot(),
        other.path("warehouse.db").canonicalize().unwrap(),
    );
    for change in CHANGES {
        restore_source(w, &source);
        other.execute("begin exclusive");
        let load = Running::start(&mut load(w, "local"));
        let open_files = || {
            fs::read_dir(format!("/proc/{}/fd", load.id()))
                .unwrap()
                .flatten()
        };
        until(|| {
            open_files().any(|file| fs::read_link(file.path()).is_ok_and(|path| path == awaited))
        });
        change(w);
        other.execute("rollback");
        load.finish().exits(1).says(&["source.csv changed"]);
        assert_eq!(w.snapshot(), before);
    }
    restore_source(w, &source);
    assert_rerun_completes(w);
}

#[test]
fn a_pipe_is_refused_since_a_file_is_read_more_than_once() {
    let w = &Warehouse::sqlite();
    stores_with_every_write(w);
    w.configure("source.file = '/dev/stdin'");
    for engine in ENGINES {
        let ((reader, mut writer), mut run) = (std::io::pipe().unwrap(), load(w, engine));
        writer.write_all(w.read("source.csv").as_bytes()).unwrap();
        drop(writer);
        run.stdin(reader);
        outcome(run).exits(2).says(&["/dev/stdin", "pipe"]);
    }
}

tests_on!([postgres]
    fn a_file_that_changes_before_the_commit_is_refused(w: &Warehouse) {
        stores_with_every_write(w);
        let (gate, source, before) = (Gate::at(w, Phase::Writing), w.read("source.csv"), w.snapshot());
        for (change, engine) in CHANGES.into_iter().zip(ENGINES.into_iter().cycle()) {
            restore_source(w, &source);
            let load = gate.hold(load(w, engine));
            change(w);
            gate.open();
            load.finish().exits(1).says(&["source.csv changed"]);
            assert_eq!(w.snapshot(), before);
        }
        restore_source(w, &source);
        assert_rerun_completes(w);
    }

    fn a_table_is_loaded_as_it_was_at_one_moment(w: &Warehouse) {
        for engine in ENGINES {
            let w = &w.another();
            stores_with_every_write(w);
            w.configure("missing.action = 'expire'");
            let gate = Gate::at(w, Phase::Reading);
            let load = gate.hold(load(w, engine));
            w.execute("update $feed set region = 'Moved'; delete from $feed where code = 'S1'");
            gate.open();
            load.finish().gives(EVERY_WRITE);
            assert_loaded(w);
        }
    }
);
