//! Running work in parallel, within the limit that Cargo's job server sets for the whole build.
//!
//! A running job holds a slot. The build script was started with one, which its threads share, and each
//! further slot is a token from the job server. A thread waits for whichever comes first, since with `-j1`
//! no token ever does.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{io, iter, panic, thread};

use jobserver::{Acquired, Client};

use crate::{Error, ErrorKind, Result, cargo};

/// Cargo's job server, or one of our own under a build system that has none.
#[expect(unsafe_code)]
static SERVER: LazyLock<io::Result<Client>> = LazyLock::new(|| {
    // SAFETY: Cargo opens the descriptors that it names for the life of the build script, and no safe code
    // owns them. The call checks that they are pipes, and works on duplicates.
    let inherited = unsafe { Client::from_env_ext(true) };
    inherited.client.or_else(|_| Client::new(cargo::job_limit() - 1))
});

/// The threads that wait for the build script's own slot, or `None` while it is free.
type Waiters = Option<VecDeque<Sender<io::Result<Slot>>>>;

fn waiters() -> MutexGuard<'static, Waiters> {
    static WAITERS: Mutex<Waiters> = Mutex::new(None);
    WAITERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A token, or the build script's own slot.
struct Slot(Option<Acquired>);

impl Slot {
    fn acquire(server: &Client) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel();
        match &mut *waiters() {
            Some(queue) => queue.push_back(sender.clone()),
            free => {
                *free = Some(VecDeque::new());
                return Ok(Self(None));
            }
        }
        // Dropping the helper withdraws its request, and dropping the channel frees a slot that came second.
        let deliver = move |token: io::Result<_>| _ = sender.send(token.map(|token| Self(Some(token))));
        let helper = server.clone().into_helper_thread(deliver)?;
        helper.request_token();
        receiver.recv().map_err(io::Error::other)?
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if self.0.is_some() {
            return;
        }
        let mut waiters = waiters();
        match waiters.as_mut().and_then(VecDeque::pop_front) {
            Some(next) => {
                drop(waiters);
                // If that thread has had a token meanwhile, the slot is dropped again and moves on.
                _ = next.send(Ok(Self(None)));
            }
            None => *waiters = None,
        }
    }
}

/// Calls `work` for each item, and returns the results in order. After a failure no more is started.
///
/// `work` is told how many threads it may use: more than one, up to the item's `width`, where there are
/// fewer items than free slots.
pub(crate) fn run<T: Sync, R: Send>(
    items: &[T],
    width: impl Fn(&T) -> usize + Sync,
    work: impl Fn(&T, usize) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let failure = |cause: &io::Error| Error::new(ErrorKind::Io, format!("the job server failed: {cause}"));
    let server = SERVER.as_ref().map_err(failure)?;
    let (next, failed, limit) = (AtomicUsize::new(0), AtomicBool::new(false), cargo::job_limit());
    let attempt = |item| {
        let _slot = Slot::acquire(server).map_err(|cause| failure(&cause))?;
        if failed.load(Relaxed) {
            return Ok(None);
        }
        let wanted = width(item).min(limit / items.len()).saturating_sub(1);
        let more: Vec<_> = iter::from_fn(|| server.try_acquire().ok()?).take(wanted).collect();
        work(item, 1 + more.len()).map(Some).inspect_err(|_| failed.store(true, Relaxed))
    };
    let worker = || {
        let indices = iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indices.map_while(|index| Some((index, attempt(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..limit.min(items.len())).map(|_| scope.spawn(worker)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|p| panic::resume_unwind(p)))
            .collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().filter_map(|(_, result)| result.transpose()).collect()
}
