//! Futures, awaited or cancelled.

use cuda_wrap::Result;

use crate::support::executor::{Task, block_on};
use crate::world::Worker;

/// Other threads get the buffer while the copy is under way.
pub fn download(worker: &mut Worker<'_>) -> Result<()> {
    let (stream, from) = (worker.stream()?, worker.source());
    let (download, model) = (stream.download_async(&from.buffer), from.model);
    drop(from);
    block_on(download).map(|host| assert_eq!(host, model))
}

/// Other threads record the event meanwhile.
pub fn await_a_stream_and_an_event(worker: &mut Worker<'_>) -> Result<()> {
    let (stream, event) = (worker.stream()?, &worker.world.event);
    stream.record(event)?;
    let (recorded, finished) = (event.finished(), stream.finished());
    block_on(finished).and(block_on(recorded))
}

pub fn await_or_cancel_a_transfer(worker: &mut Worker<'_>) -> Result<()> {
    let (pinned, stream, from) = (worker.take_pinned()?, worker.stream()?, worker.source());
    let mut transfer = stream.start_download(&from.buffer, pinned)?.into_future();
    if worker.rng.u32(..4) == 0 {
        _ = (Task::new().poll(&mut transfer), Task::new().poll(&mut stream.download_async(&from.buffer)));
        return Ok(());
    }
    assert_eq!(**worker.pinned.insert(block_on(transfer)?), from.model);
    Ok(())
}
