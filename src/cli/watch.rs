//! Shows a job's progress on standard error, and lets a signal cancel it.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::print;
use crate::progress::{Cancel, Phase, Progress, Snapshot};
use crate::text::{count, counted, printable};

const POLL: Duration = Duration::from_millis(100);
/// How often a log hears of a phase that goes on.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

/// Call it once in a process, which has only one signal handler.
pub fn cancelled_by_signal() -> Cancel {
    let cancel = Cancel::default();
    let signalled = cancel.clone();
    if let Err(cause) = ctrlc::set_handler(move || signalled.cancel()) {
        print::warning(&format!(
            "an interrupt will end the process without a report: {cause}"
        ));
    }
    cancel
}

pub fn watched<T>(job: impl FnOnce(&Progress) -> T) -> T {
    let mut progress = Progress::default();
    progress.cancel = cancelled_by_signal();
    let progress = &progress;
    thread::scope(|scope| {
        // Dropping the sender stops the watcher, also when the job panics.
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut show: Box<dyn FnMut(&Snapshot)> = if io::stderr().is_terminal() {
                Box::new(bar())
            } else {
                Box::new(log())
            };
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                show(&progress.snapshot());
            }
        });
        job(progress)
    })
}

fn bar() -> impl FnMut(&Snapshot) {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    move |now| {
        let template = if now.total.is_some() {
            "{elapsed:>4} {bar:20} {wide_msg}"
        } else {
            "{elapsed:>4} {wide_msg}"
        };
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        bar.update(|state| {
            state.set_len(now.total.unwrap_or_default());
            state.set_pos(now.done);
        });
        bar.set_message(printable(&describe(now)).into_owned());
    }
}

fn log() -> impl FnMut(&Snapshot) {
    let (mut logged, mut logged_at) = (None, Instant::now());
    move |now| {
        let step = Some((now.loads.len(), now.phase));
        if now.phase != Phase::Done && (step != logged || logged_at.elapsed() >= LOG_INTERVAL) {
            (logged, logged_at) = (step, Instant::now());
            print::note(&format!(
                "{} {}",
                chrono::Local::now().format("%F %T"),
                describe(now)
            ));
        }
    }
}

fn describe(now: &Snapshot) -> String {
    let of_one_load = matches!(
        now.phase,
        Phase::ReadingSource | Phase::ReadingDimension | Phase::Classifying
    );
    let table = now
        .loads
        .last()
        .filter(|_| of_one_load)
        .map(|load| format!("{}: ", load.table));
    let rows = match (now.done, now.total) {
        (0, None) => String::new(),
        (done, None) => format!(", {}", counted(done, "row")),
        (done, Some(total)) => format!(", {} of {}", count(done), counted(total, "row")),
    };
    format!("{}{}{rows}", table.unwrap_or_default(), now.phase)
}
