//! Handing rows from the thread that reads them to those that work on them.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use crate::error::{Error, Result};
use crate::memory::most_threads;
use crate::value::{BATCH_ROWS, Row, RowStore};

/// Bounds a batch of very wide rows.
const BATCH_BYTES: usize = 1 << 20;

/// Runs `produce` on this thread, `consume` on another, and each of the `workers` on one in
/// between. They take the batches in turn, which keeps the order. The first error at either end
/// stops them all.
pub fn spread<Batch: Send, Done: Send>(
    produce: impl FnOnce(&mut dyn FnMut(Batch) -> Result<()>) -> Result<()>,
    workers: impl Iterator<Item = impl FnMut(Batch) -> Done + Send>,
    mut consume: impl FnMut(Done) -> Result<()> + Send,
) -> Result<()> {
    thread::scope(|scope| {
        let mut senders = Vec::new();
        let mut results = Vec::new();
        for mut work in workers {
            let (sender, batches) = sync_channel(2);
            let (finish, finished) = sync_channel(1);
            scope.spawn(move || send_all(batches.into_iter().map(&mut work), &finish));
            senders.push(sender);
            results.push(finished);
        }
        let consumer = scope.spawn(move || {
            for done in results.iter().cycle().map_while(|turn| turn.recv().ok()) {
                consume(done)?;
            }
            Ok(())
        });
        let mut turns = senders.iter().cycle();
        let produced = produce(&mut |batch| {
            let sent = turns.next().and_then(|sender| sender.send(batch).ok());
            sent.ok_or_else(Error::interrupted)
        });
        drop(senders);
        joined(consumer).and(produced)
    })
}

/// Has the `workers` take the `parts` in turn, each on a thread of its own, and sends what they
/// make of them in the parts' order. The first error in that order stops them all.
pub fn in_turns<Part: Sync, Item: Send>(
    parts: &[Part],
    workers: Vec<impl FnMut(&Part, &mut dyn FnMut(Item) -> Result<()>) -> Result<()> + Send>,
    send: &mut dyn FnMut(Item) -> Result<()>,
) -> Result<()> {
    let count = workers.len();
    thread::scope(|scope| {
        let mut results = Vec::new();
        for (first, mut work) in workers.into_iter().enumerate() {
            let (sender, receiver) = sync_channel(4);
            results.push(receiver);
            scope.spawn(move || {
                let endings = parts.iter().skip(first).step_by(count).map(|part| {
                    Break(work(part, &mut |item| {
                        sender
                            .send(Continue(item))
                            .map_err(|_| Error::interrupted())
                    }))
                });
                send_all(endings, &sender);
            });
        }
        for turn in results.iter().cycle().take(parts.len()) {
            loop {
                match turn.recv().map_err(|_| Error::interrupted())? {
                    Continue(item) => send(item)?,
                    Break(ended) => break ended?,
                }
            }
        }
        Ok(())
    })
}

/// Stops when nobody listens any more.
fn send_all<Item>(items: impl Iterator<Item = Item>, sender: &SyncSender<Item>) {
    for item in items {
        if sender.send(item).is_err() {
            return;
        }
    }
}

/// Leaves an empty batch in its place, with room for as much again.
#[inline]
pub fn take_if_full(batch: &mut RowStore) -> Option<RowStore> {
    let bytes = batch.bytes.len();
    if batch.len() < BATCH_ROWS && bytes <= BATCH_BYTES {
        return None;
    }
    let next = RowStore::with_capacity(BATCH_ROWS, bytes * 9 / 8);
    Some(std::mem::replace(batch, next))
}

/// Sends the rows that `fetch` gives, a batch at a time.
pub fn in_batches(
    fetch: impl FnOnce(&mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()>,
    send: &mut dyn FnMut(RowStore) -> Result<()>,
) -> Result<()> {
    let mut batch = RowStore::default();
    fetch(&mut |row| {
        batch.push(row);
        take_if_full(&mut batch).map_or(Ok(()), &mut *send)
    })?;
    if batch.len() == 0 {
        return Ok(());
    }
    send(batch)
}

/// The same, to a `consume` on another thread.
pub fn consume_in_batches(
    fetch: impl FnOnce(&mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()>,
    consume: impl FnMut(RowStore) -> Result<()> + Send,
) -> Result<()> {
    consume_batches(|send| in_batches(fetch, send), consume)
}

/// Hands the batches that `fetch` sends to a `consume` on another thread.
pub fn consume_batches(
    fetch: impl FnOnce(&mut dyn FnMut(RowStore) -> Result<()>) -> Result<()>,
    consume: impl FnMut(RowStore) -> Result<()> + Send,
) -> Result<()> {
    spread(fetch, std::iter::once(std::convert::identity), consume)
}

/// Makes `items` on another thread, a little ahead of `consume`.
pub fn ahead<Item: Send, T>(
    items: impl Iterator<Item = Item> + Send,
    consume: impl FnOnce(&mut dyn Iterator<Item = Item>) -> T,
) -> T {
    let (sender, receiver) = sync_channel(2);
    thread::scope(|scope| {
        scope.spawn(move || send_all(items, &sender));
        consume(&mut receiver.into_iter())
    })
}

/// Splits `0..count` into one range for each core, and gives the results in order.
pub fn in_parallel<T: Send>(
    count: usize,
    work: impl Fn(std::ops::Range<usize>) -> T + Sync,
) -> Vec<T> {
    let size = count.div_ceil(cores()).max(BATCH_ROWS);
    let work = &work;
    thread::scope(|scope| {
        let workers: Vec<_> = (0..count)
            .step_by(size)
            .map(|at| scope.spawn(move || work(at..count.min(at + size))))
            .collect();
        workers.into_iter().map(joined).collect()
    })
}

pub fn cores() -> usize {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    cores.min(most_threads())
}

pub fn joined<T>(worker: thread::ScopedJoinHandle<'_, T>) -> T {
    worker
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends the numbers below `sent` through five workers, and consumes those below `wanted`.
    fn spread_numbers(sent: usize, ending: Result<()>, wanted: usize) -> (Vec<usize>, Result<()>) {
        let mut consumed = Vec::new();
        let consume = |number| {
            consumed.extend((number < wanted).then_some(number));
            if number < wanted {
                Ok(())
            } else {
                Err(Error::data("the consumer's"))
            }
        };
        let result = spread(
            |send| (0..sent).try_for_each(send).and(ending),
            (0..5).map(|_| |it: usize| it),
            consume,
        );
        (consumed, result)
    }

    #[test]
    fn parts_that_are_taken_in_turn_keep_their_order_up_to_the_first_error() {
        let parts = Vec::from_iter(0..40_usize);
        for failing in [7, 40] {
            let work = |part: &usize, send: &mut dyn FnMut(usize) -> Result<()>| {
                if *part >= failing {
                    return Err(Error::data(format!("part {part}")));
                }
                std::iter::repeat_n(*part, *part).try_for_each(send)
            };
            let mut sent = Vec::new();
            let result = in_turns(&parts, vec![work; 3], &mut |item| {
                sent.push(item);
                Ok(())
            });
            let expected = (0..failing).flat_map(|part| std::iter::repeat_n(part, part));
            assert_eq!(sent, Vec::from_iter(expected));
            let error = result.err().map(|error| error.to_string());
            assert_eq!(error.as_deref(), (failing == 7).then_some("part 7"));
        }
    }

    #[test]
    fn spread_batches_keep_their_order() {
        for sent in [0, 1, 5, 1003] {
            let (consumed, result) = spread_numbers(sent, Ok(()), sent);
            assert!(result.is_ok());
            assert_eq!(consumed, Vec::from_iter(0..sent));
        }
    }

    #[test]
    fn the_error_of_the_earliest_batch_stops_all_threads() {
        for (sent, wanted, expected) in [
            (usize::MAX, 7, "the consumer's"),
            (9, 7, "the consumer's"),
            (7, 9, "the producer's"),
        ] {
            let (consumed, result) =
                spread_numbers(sent, Err(Error::data("the producer's")), wanted);
            assert_eq!(
                (consumed.len(), result.map_err(|error| error.to_string())),
                (7, Err(expected.into()))
            );
        }
    }
}
