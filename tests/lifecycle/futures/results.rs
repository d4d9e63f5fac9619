//! What futures give.

use std::sync::{Arc, Mutex, mpsc};
use std::task::{self, Poll, Wake, Waker};
use std::thread;
use std::time::Duration;

use cuda_wrap::{ContextFlags, ErrorKind, Result};

use super::{Any, one_of_each, start};
use crate::common::{Blocker, Slow, all_reports, device, leaves_nothing, only, primary};
use crate::foreign::{self, OwnContext, OwnStream};
use crate::support::executor::{Task, block_on};
use crate::support::{Test, assert_mentions, test};

pub fn tests() -> Vec<Test> {
    vec![
        test(every_kind_of_stream_is_awaited_with_every_flag),
        test(a_download_gives_what_the_buffer_held_then),
        test(a_future_keeps_the_recording_that_its_event_had),
        test(threads_await_one_stream),
        test(a_capture_refuses_new_futures_and_spares_old_ones),
        test(a_callback_can_poll_and_drop_but_make_none),
        test(a_waker_can_run_its_task_and_drop_the_last_handle),
        test(the_latest_waker_is_woken_and_its_panic_is_contained),
    ]
}

fn every_kind_of_stream_is_awaited_with_every_flag() {
    leaves_nothing(|_| {
        let theirs = OwnContext::new(device());
        foreign::push(theirs.0);
        for flags in [ContextFlags::default(), ContextFlags::SCHED_SPIN, ContextFlags::SCHED_BLOCKING_SYNC] {
            let context = device().create_context_with(flags)?;
            let (slow, borrowed) = (Slow::load(&context)?, OwnStream::new(&context));
            let defaults = [context.legacy_stream(), context.per_thread_stream()];
            for stream in [context.stream()?, borrowed.0.clone()].into_iter().chain(defaults) {
                let mut buffer = stream.zeros(2)?;
                slow.fill(&stream, &mut buffer, 7)?;
                block_on(stream.finished())?;
                assert!(stream.is_done()?);
                slow.fill(&stream, &mut buffer, 8)?;
                one_of_each(&stream)?.into_iter().try_for_each(block_on)?;
                assert_eq!(
                    *block_on(stream.start_upload(context.pinned_from(&[3, 4])?, &mut buffer)?)?,
                    [3, 4]
                );
                assert_eq!(stream.download(&buffer)?, [3, 4]);
            }
        }
        assert_eq!(foreign::stack(), [theirs.0]);
        foreign::pop();
        Ok(())
    });
}

fn a_download_gives_what_the_buffer_held_then() {
    leaves_nothing(|probe| {
        let context = primary();
        let (stream, other) = (context.stream()?, context.stream()?);
        for len in [0, 1, 1025, 1 << 18, (3 << 18) + 5] {
            let host: Vec<u32> = (0..len).collect();
            let mut buffer = other.upload(&host)?;
            let (whole, part) = (stream.download_async(&buffer), buffer.slice(host.len() / 2..)?);
            let part = stream.download_async(&part);
            other.fill(&mut buffer, 9)?;
            drop(buffer);
            assert!(block_on(part)? == host[host.len() / 2..] && block_on(whole)? == host);
        }
        let buffer = stream.zeros::<u8>(100)?;
        probe.clear_calls();
        let mut download = stream.download_async(&buffer);
        assert_eq!(block_on(&mut download)?, [0; 100]);
        assert!(probe.calls().iter().all(|call| !call.name.contains("egister")));
        assert_mentions(block_on(download).unwrap_err(), &["polled again"]);
        assert_eq!(block_on(stream.download_async(&*stream.zeros::<[u8; 0]>(3)?))?.len(), 3);

        let refused = block_on(device().create_context()?.stream()?.download_async(&buffer));
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::WrongContext);
        Ok(())
    });
}

fn a_future_keeps_the_recording_that_its_event_had() {
    leaves_nothing(|_| {
        let context = primary();
        let (blocked, idle, event) = (context.stream()?, context.stream()?, context.event()?);
        block_on(event.finished())?;
        idle.record(&event)?;
        let (earlier, blocker) = (event.finished(), Blocker::new(&blocked)?);
        blocked.record(&event)?;
        block_on(earlier)?;

        let mut futures = vec![event.finished()];
        start(&mut futures);
        idle.record(&event)?;
        block_on(event.finished())?;
        blocked.record(&event)?;
        futures.push(event.finished());
        idle.capture(|| idle.record(&event))?;
        blocked.record(&event)?;
        futures.push(event.finished());
        event.close()?;
        start(&mut futures);
        blocker.assert_holds("an event");
        drop(blocker);
        futures.into_iter().try_for_each(block_on)
    });
}

fn threads_await_one_stream() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let work = || -> Result<()> {
            for _ in 0..25 {
                let mut futures = one_of_each(&stream)?;
                _ = Task::new().poll(&mut futures.remove(1));
                futures.into_iter().rev().try_for_each(block_on)?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(work)).into_iter().try_for_each(|t| t.join().unwrap())
        })
    });
}

fn a_capture_refuses_new_futures_and_spares_old_ones() {
    leaves_nothing(|_| {
        let (stream, event) = (primary().stream()?, primary().event()?);
        let (mut buffer, slow) = (stream.zeros(1)?, Slow::load(stream.context())?);
        let (mut awaited, mut cancelled) = (one_of_each(&stream)?, one_of_each(&stream)?);
        let mut graph = stream.capture(|| {
            stream.fill(&mut buffer, 5)?;
            let download = block_on(stream.download_async(&buffer)).map(drop);
            for refused in [block_on(stream.finished()), block_on(event.finished()), download] {
                assert_eq!(refused.unwrap_err().kind(), ErrorKind::Capture);
            }
            cancelled.clear();
            awaited.drain(..).try_for_each(block_on)
        })?;
        // SAFETY: the graph keeps its buffer.
        unsafe { graph.launch(&stream) }?;
        assert_eq!(block_on(stream.download_async(&buffer))?, [5]);

        // In the global mode, a query on any thread would break other code's capture.
        let theirs = OwnStream::new(stream.context());
        slow.fill(&stream, &mut buffer, 6)?;
        let futures = one_of_each(&stream)?;
        foreign::capture(&theirs.0, || futures.into_iter().try_for_each(block_on).unwrap());
        Ok(())
    });
}

fn a_callback_can_poll_and_drop_but_make_none() {
    leaves_nothing(|_| {
        let (stream, (send, receive)) = (primary().stream()?, mpsc::channel());
        let (same, mut futures) = (stream.clone(), one_of_each(&stream)?);
        stream.add_callback(move || {
            let last = block_on(futures.pop().unwrap());
            send.send((last, block_on(same.finished()))).unwrap();
        })?;
        stream.synchronize()?;
        let (old, new) = receive.recv().unwrap();
        assert_eq!(new.unwrap_err().kind(), ErrorKind::InCallback);
        old
    });
}

fn a_waker_can_run_its_task_and_drop_the_last_handle() {
    struct Inline(Mutex<Vec<Any>>, mpsc::Sender<Result<()>>);
    impl Wake for Inline {
        fn wake(self: Arc<Self>) {
            let (mut futures, waker) = (self.0.lock().unwrap(), Waker::from(self.clone()));
            if let Poll::Ready(outcome) = futures[0].as_mut().poll(&mut task::Context::from_waker(&waker)) {
                futures.clear();
                self.1.send(outcome).unwrap();
            }
        }
    }
    leaves_nothing(|_| {
        // With this flag a future does not wake its own task, once the watcher runs.
        let stream = device().create_context_with(ContextFlags::SCHED_BLOCKING_SYNC)?.stream()?;
        let (blocker, (send, receive)) = (Blocker::new(&stream)?, mpsc::channel());
        let mut request: Vec<Any> = vec![Box::pin(async move {
            stream.finished().await?;
            for future in one_of_each(&stream)? {
                future.await?;
            }
            Ok(())
        })];
        start(&mut request);
        Arc::new(Inline(Mutex::new(request), send)).wake();
        drop(blocker);
        receive.recv_timeout(Duration::from_secs(60)).unwrap()
    });
}

fn the_latest_waker_is_woken_and_its_panic_is_contained() {
    struct Panics;
    impl Wake for Panics {
        fn wake(self: Arc<Self>) {
            panic!("on purpose");
        }
    }
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let (blocker, mut futures) = (Blocker::new(&stream)?, [stream.finished(), stream.finished()]);
        let (former, waker) = (start(&mut futures), Waker::from(Arc::new(Panics)));
        let polled = std::pin::Pin::new(&mut futures[0]).poll(&mut task::Context::from_waker(&waker));
        assert!(polled.is_pending());
        let latest = start(&mut futures[1..]);
        drop(blocker);
        latest.wait_for(1);
        assert_eq!(former.wakes(), 0);
        assert!(futures.iter_mut().all(|future| matches!(latest.poll(future), Poll::Ready(Ok(())))));
        assert_mentions(only(all_reports()), &["waker panicked", "on purpose"]);
        Ok(())
    });
}
