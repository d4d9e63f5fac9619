//! What a pending future costs others.

use std::thread;
use std::time::Duration;

use cuda_wrap::{Result, checked};

use super::{one_of_each, start};
use crate::common::{Blocker, leaves_nothing, primary};
use crate::foreign::OwnStream;
use crate::support::executor::block_on;
use crate::support::{Test, test};

pub fn tests() -> Vec<Test> {
    vec![
        test(a_slow_stream_delays_no_other),
        test(a_future_waits_for_no_later_work),
        test(an_event_that_c_code_moved_proves_nothing_about_its_old_stream),
        test(an_event_that_c_code_moved_delays_no_future_of_its_old_stream),
        test(later_work_waits_for_no_future),
        test(the_legacy_stream_s_future_joins_no_streams),
        test(an_awaited_buffer_drops_without_waiting),
        #[cfg(target_os = "linux")]
        test(many::ten_thousand_futures_take_one_sleeping_thread),
    ]
}

fn a_slow_stream_delays_no_other() {
    leaves_nothing(|_| {
        let context = primary();
        let (slow, quick) = (context.stream()?, context.stream()?);
        let (blocker, mut stuck) = (Blocker::new(&slow)?, one_of_each(&slow)?);
        let task = start(&mut stuck);
        for _ in 0..5 {
            one_of_each(&quick)?.into_iter().try_for_each(block_on)?;
        }
        blocker.assert_holds("another stream's future");
        assert_eq!(task.wakes(), 0);
        drop(blocker);
        task.wait_for(stuck.len());
        stuck.into_iter().try_for_each(block_on)
    });
}

fn a_future_waits_for_no_later_work() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let (first, mut earlier) = (Blocker::new(&stream)?, one_of_each(&stream)?);
        let (second, mut later) = (Blocker::new(&stream)?, one_of_each(&stream)?);
        // The order of the polls is not that of the stream.
        start(&mut later);
        start(&mut earlier);
        drop(first);
        earlier.into_iter().try_for_each(block_on)?;
        start(&mut later);
        second.assert_holds("an earlier future");
        drop(second);
        later.into_iter().try_for_each(block_on)
    });
}

fn an_event_that_c_code_moved_proves_nothing_about_its_old_stream() {
    leaves_nothing(|_| {
        let context = primary();
        let (old, new, event) = (context.stream()?, context.stream()?, context.event()?);
        let (mut buffer, blocker) = (old.upload(&[0u32])?, Blocker::new(&old)?);
        old.fill(&mut buffer, 1).and_then(|()| old.record(&event))?;
        // SAFETY: both are alive.
        unsafe { checked::cuEventRecord(event.as_raw(), new.as_raw()) }?;
        block_on(event.finished())?;
        thread::spawn(move || (thread::sleep(Duration::from_millis(100)), drop(blocker)));
        assert_eq!(new.download(&buffer)?, [1]);
        Ok(())
    });
}

fn an_event_that_c_code_moved_delays_no_future_of_its_old_stream() {
    leaves_nothing(|_| {
        let context = primary();
        let (old, new, event) = (context.stream()?, context.stream()?, context.event()?);
        let first = Blocker::new(&old)?;
        old.record(&event).and_then(|()| new.wait(&event))?;
        let second = Blocker::new(&new)?;
        // SAFETY: both are alive.
        unsafe { checked::cuEventRecord(event.as_raw(), new.as_raw()) }?;
        let mut futures = [event.finished(), old.finished()];
        start(&mut futures);
        drop(first);
        block_on(&mut futures[1])?;
        second.assert_holds("the old stream's future");
        drop(second);
        block_on(&mut futures[0])
    });
}

fn later_work_waits_for_no_future() {
    use std::sync::{Arc, Mutex};
    use std::task::{Context, Wake, Waker};

    struct Stuck(Mutex<()>);
    impl Wake for Stuck {
        fn wake(self: Arc<Self>) {
            drop(self.0.lock());
        }
    }
    leaves_nothing(|_| {
        let (stream, stuck) = (primary().stream()?, Arc::new(Stuck(Mutex::new(()))));
        let (blocker, mut futures) = (Blocker::new(&stream)?, one_of_each(&stream)?);
        start(&mut futures);
        let (held, waker) = (stuck.0.lock(), Waker::from(stuck.clone()));
        assert!(futures.iter_mut().all(|f| f.as_mut().poll(&mut Context::from_waker(&waker)).is_pending()));
        drop(blocker);
        assert_eq!(stream.download(&*stream.upload(&[4])?)?, [4]);
        drop(held);
        futures.into_iter().try_for_each(block_on)
    });
}

fn the_legacy_stream_s_future_joins_no_streams() {
    leaves_nothing(|_| {
        let context = primary();
        let [slow, quick] = [(); 2].map(|()| OwnStream::with_flags(&context, 0));
        let blocker = Blocker::new(&slow.0)?;
        let legacy = context.legacy_stream().finished();
        block_on(quick.0.finished()).and(block_on(legacy))?;
        blocker.assert_holds("a blocking stream");
        drop(blocker);
        slow.0.synchronize()
    });
}

fn an_awaited_buffer_drops_without_waiting() {
    leaves_nothing(|_| -> Result<()> {
        let stream = primary().stream()?;
        let mut buffer = stream.zeros::<u32>(4)?;
        stream.fill(&mut buffer, 1)?;
        let (finished, blocker) = (stream.finished(), Blocker::new(&stream)?);
        block_on(finished)?;
        buffer.synchronized_ptr()?;
        blocker.assert_holds("a buffer whose work was awaited");
        Ok(())
    });
}

#[cfg(target_os = "linux")]
mod many {
    use std::fs;

    use cuda_wrap::ContextFlags;

    use super::*;
    use crate::common::device;

    /// The ids of the threads that wake futures.
    fn watchers() -> Vec<String> {
        let tasks = fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path());
        let ours = tasks
            .filter(|task| fs::read_to_string(task.join("comm")).is_ok_and(|name| name == "cuda-futures\n"));
        ours.map(|task| task.display().to_string()).collect()
    }

    /// The clock ticks, of 10 ms, for which a thread has run.
    fn ticks(task: &str) -> u64 {
        let stat = fs::read_to_string(format!("{task}/stat")).unwrap();
        stat.split_whitespace().skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    pub fn ten_thousand_futures_take_one_sleeping_thread() {
        leaves_nothing(|_| {
            // With this flag, other events than those of futures would soon fill a GPU's stream.
            let context = device().create_context_with(ContextFlags::SCHED_BLOCKING_SYNC)?;
            let (slow, event) = (context.stream()?, context.event()?);
            let streams = (0..10).map(|_| context.stream()).collect::<Result<Vec<_>>>()?;
            let blocker = Blocker::new(&slow)?;
            slow.record(&event)?;
            streams.iter().try_for_each(|stream| stream.wait(&event))?;
            let make =
                |n: usize| if n.is_multiple_of(4) { event.finished() } else { streams[n % 10].finished() };
            let mut futures: Vec<_> = (0..10_000).map(make).collect();
            let task = start(&mut futures);

            thread::sleep(Duration::from_millis(100));
            let [watcher] = &watchers()[..] else { panic!("{:?}", watchers()) };
            let before = ticks(watcher);
            thread::sleep(Duration::from_millis(500));
            assert!(ticks(watcher) - before < 10 && task.wakes() == 0);
            blocker.assert_holds("a future");
            drop(blocker);
            task.wait_for(futures.len());
            futures.into_iter().try_for_each(block_on)
        });
        let has_ended = |_| (thread::sleep(Duration::from_millis(10)), watchers().is_empty()).1;
        assert!((0..1000).any(has_ended));
    }
}
