//! Awaiting streams, events, transfers and downloads.

mod cancelling;
mod endings;
mod results;
mod waiting;

use std::pin::Pin;
use std::sync::Arc;

use cuda_wrap::{Result, Stream};

use crate::support::Test;
use crate::support::executor::Task;

pub fn tests() -> Vec<Test> {
    let topics = [results::tests, waiting::tests, cancelling::tests, endings::tests];
    topics.into_iter().flat_map(|tests| tests()).map(Test::isolated).collect()
}

type Any = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// A future of each kind, for the present end of `stream`.
fn one_of_each(stream: &Stream) -> Result<Vec<Any>> {
    let (context, buffer) = (stream.context(), stream.enqueue_upload(&[1u32, 2])?);
    let (event, download) = (context.event()?, stream.download_async(&buffer));
    let transfer = stream.start_download(&buffer, context.pinned_zeros(2)?)?.into_future();
    stream.record(&event)?;
    let recorded = event.finished();
    Ok(vec![
        Box::pin(async move { download.await.map(|host| assert_eq!(host, [1, 2])) }),
        Box::pin(async move { transfer.await.map(|host| assert_eq!(*host, [1, 2])) }),
        Box::pin(async move { (recorded.await, event).0 }),
        Box::pin(stream.finished()),
    ])
}

/// Polls futures that cannot be ready yet.
#[track_caller]
fn start<F: Future + Unpin>(futures: &mut [F]) -> Arc<Task> {
    let task = Task::new();
    assert!(futures.iter_mut().all(|future| task.poll(future).is_pending()));
    task.forget_wakes();
    task
}
