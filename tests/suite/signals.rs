//! Stopping a run from outside.
#![cfg(unix)]

use crate::faults::gate::{Gate, Phase};
use crate::faults::{assert_rerun_completes, load};
use crate::harness::{ENGINES, Running, Warehouse};
use crate::servers::stores_with_every_write;

database_tests!(
    fn a_signal_stops_a_run_that_waits_for_the_lock(w: &Warehouse) {
        w.stores("");
        w.write_stores(&["S1,,,"]);
        for (signal, engine) in ["INT", "TERM", "HUP"]
            .into_iter()
            .zip(ENGINES.into_iter().cycle())
        {
            let outcome = w.while_locked(|| {
                let mut load = Running::start(&mut load(w, engine));
                load.reaches("Waiting for the lock");
                load.signal(signal);
                load.finish()
            });
            outcome.exits(130).says(&["nothing was written"]);
            assert_eq!(w.snapshot(), [""]);
        }
    }
);

tests_on!([sqlite, postgres]
    fn a_signal_undoes_a_run_that_reads_writes_or_waits_to_commit(w: &Warehouse) {
        for phase in Phase::ALL {
            let w = &w.another();
            stores_with_every_write(w);
            let (gate, before) = (Gate::at(w, phase), w.snapshot());
            for (engine, signal) in ENGINES.into_iter().flat_map(|engine| [(engine, "INT"), (engine, "TERM")]) {
                let load = gate.hold(load(w, engine));
                load.signal(signal);
                load.finish().exits(130).says(&["nothing was written"]);
                gate.open();
                assert_eq!(w.snapshot(), before, "{engine}, {phase:?}, {signal}");
            }
            assert_rerun_completes(w);
        }
    }
);
