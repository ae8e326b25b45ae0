//! What a load does, and says, when it is short of memory or of room on the disk.

use super::{TINY, dry_run_both_ways};
use crate::harness::{Outcome, STORES_HEADER, TODAY, Warehouse};

/// More than the least that any budget leaves room for.
const MANY: usize = 60_000;

fn write_new_stores(w: &Warehouse, count: usize) {
    let rows: String = (0..count)
        .map(|n| format!("N{n},2001-05-01,Mia,North\n"))
        .collect();
    w.write("source.csv", format!("{STORES_HEADER}\n{rows}"));
}

fn run(w: &Warehouse, flags: &[&str]) -> Outcome {
    w.call(&[&["run", "--json", "--as-of", TODAY], flags].concat())
}

fn run_tiny(w: &Warehouse, flags: &[&str]) -> Outcome {
    run(w, &[flags, &TINY].concat())
}

/// After these commands of the shell.
#[cfg(target_os = "linux")]
fn run_after(w: &Warehouse, commands: &str, flags: &[&str]) -> Outcome {
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", &format!("{commands}; exec \"$0\" \"$@\"")])
        .arg(env!("CARGO_BIN_EXE_dimwiz"))
        .args(["run", "dim.toml", "--json", "--as-of", TODAY])
        .args(flags)
        .current_dir(w.path(""))
        .env("WAREHOUSE", w.connection());
    shell.output().unwrap().into()
}

#[test]
fn a_refusal_for_memory_advises_what_helps() {
    let w = &Warehouse::sqlite();
    w.stores("");
    write_new_stores(w, MANY);
    let flags = ["dim.toml", "--outputs", "out", "--outputs-unchanged"];
    run_tiny(w, &flags)
        .exits(2)
        .says(&["budget of 1 MB", "leave out --outputs-unchanged"]);
    run_tiny(w, &flags[..3])
        .exits(2)
        .says(&["Raise --memory", "leave out --outputs."])
        .never_shows("--engine");
    assert!(w.query("select code from $dim").is_empty());
    let counts = format!("new {MANY}");
    run(w, &[&flags[..], &["--dry-run", "--memory", "1GB"]].concat()).gives(&counts);
    run_tiny(w, &flags[..1]).gives(&counts);
}

#[test]
fn parents_need_room_for_all_the_members() {
    let w = &Warehouse::sqlite();
    w.stores_with(
        "starts timestamp, ends timestamp, boss integer",
        "history = { start = 'starts', end = 'ends' }
         parent = { business_key = ['manager'], key = 'boss' }",
    );
    write_new_stores(w, MANY);
    run_tiny(w, &["dim.toml"])
        .exits(2)
        .says(&["[parent]", "Raise --memory"]);
    write_new_stores(w, 3);
    run_tiny(w, &["dim.toml"]).gives("new 3");
}

#[test]
fn a_table_that_outgrows_the_room_beside_a_small_source_is_read_again() {
    let w = &Warehouse::sqlite();
    w.stores("missing.action = 'expire'");
    w.execute(
        "with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
         insert into $dim (code, manager, starts)
         select 'N' || i, hex(zeroblob(1000)), '2020-01-01 00:00:00' from n",
    );
    w.write_stores(&["S1,,Mia,North"]);
    // What the process holds at its start counts too, so the source alone stays within it.
    let flags = ["dim.toml", "--memory", "120MB"];
    run(w, &flags)
        .refuses("new 1")
        .says(&["20,000 missing members", "N1"]);
    run(w, &[&flags[..], &["--allow-missing"]].concat())
        .gives("new 1")
        .reports("missing", 20_000);
    w.holds("$dim where ends is null", "code \n S1");
}

#[test]
fn the_last_row_of_a_file_is_seen_to_be_cut_off() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("");
    w.write(
        "source.csv",
        format!("{STORES_HEADER}\nS2,2010-09-15,Raj,Sou"),
    );
    dry_run_both_ways(w, &["--as-of", TODAY])
        .refuses("rejected 1")
        .says(&["cut off"]);
}

#[test]
fn a_budget_needs_its_unit() {
    let w = &Warehouse::sqlite();
    let outcome = w.call(&["run", "dim.toml", "--memory", "500"]);
    assert!(outcome.exits(2).stderr.contains("such as 500MB"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_disk_without_room_for_the_partitions_fails_the_run_and_keeps_nothing() {
    let w = &Warehouse::sqlite();
    w.stores_in_use("");
    write_new_stores(w, 5000);
    std::fs::create_dir(w.path("temporary")).unwrap();
    let before = w.snapshot();
    let full = "export TMPDIR=temporary; trap '' XFSZ; ulimit -f 64";
    for commands in [full, "export TMPDIR=nowhere"] {
        run_after(w, commands, &TINY)
            .exits(2)
            .says(&["temporary file", "TMPDIR"]);
        assert_eq!(w.snapshot(), before);
    }
    assert_eq!(std::fs::read_dir(w.path("temporary")).unwrap().count(), 0);
    // A load that fits needs no such file.
    run_after(w, "export TMPDIR=nowhere", &["--dry-run"]).gives("new 5000");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_addresses_is_kept_without_being_told() {
    let w = &Warehouse::sqlite();
    w.stores("");
    write_new_stores(w, 300_000);
    let limit = "ulimit -v 200000";
    run_after(w, limit, &["--outputs", "out"])
        .exits(2)
        .says(&["ulimit -v", "leave out --outputs"]);
    run_after(w, limit, &[]).gives("new 300000");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_that_leaves_too_little_for_any_load_is_refused_at_once() {
    let w = &Warehouse::sqlite();
    w.stores("");
    write_new_stores(w, MANY);
    let refused = run_after(w, "ulimit -d 20000", &[]);
    refused.exits(2).says(&["ulimit -v or -d", "50 MB"]);
    assert_eq!(refused.json()["status"], "failed");
}
