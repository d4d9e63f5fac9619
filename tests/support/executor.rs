//! The least executor: one task, on the calling thread.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// Counts how often it is woken.
pub struct Task {
    thread: Thread,
    wakes: AtomicUsize,
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.wakes.fetch_add(1, SeqCst);
        self.thread.unpark();
    }
}

impl Task {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { thread: thread::current(), wakes: AtomicUsize::new(0) })
    }

    pub fn wakes(&self) -> usize {
        self.wakes.load(SeqCst)
    }

    pub fn forget_wakes(&self) {
        self.wakes.store(0, SeqCst);
    }

    /// Polls until the future is ready, or is pending and has not woken the task.
    pub fn poll<F: Future + Unpin>(self: &Arc<Self>, future: &mut F) -> Poll<F::Output> {
        loop {
            let before = self.wakes();
            let outcome = Pin::new(&mut *future).poll(&mut Context::from_waker(&Waker::from(self.clone())));
            if outcome.is_ready() || self.wakes() == before {
                return outcome;
            }
        }
    }

    /// Sleeps until the task has been woken so often in all. A wake that is lost fails the test.
    #[track_caller]
    pub fn wait_for(&self, wakes: usize) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while self.wakes() < wakes {
            thread::park_timeout(deadline.checked_duration_since(Instant::now()).expect("the task is woken"));
        }
    }
}

#[track_caller]
pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    let (task, mut future) = (Task::new(), pin!(future.into_future()));
    loop {
        let before = task.wakes();
        match future.as_mut().poll(&mut Context::from_waker(&Waker::from(task.clone()))) {
            Poll::Ready(output) => return output,
            Poll::Pending => task.wait_for(before + 1),
        }
    }
}
