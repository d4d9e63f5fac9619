//! Dropping a future that is pending.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use cuda_wrap::cleanup::{self, ResourceKind};
use cuda_wrap::{ErrorKind, Pinned};

use super::{one_of_each, start};
use crate::common::{Blocker, device, leaves_nothing, primary};
use crate::support::executor::block_on;
use crate::support::{Test, assert_mentions, test};

pub fn tests() -> Vec<Test> {
    vec![
        test(cancelling_never_waits_and_frees_the_waker),
        test(pinned_memory_stays_until_its_copy_has_ended),
        test(a_transfer_before_a_future_drops_without_waiting),
        test(a_cancelled_future_may_be_the_last_handle),
        test(cancelled_requests_use_their_memory_again).needs_simulator("it counts calls"),
    ]
}

fn alive(kind: ResourceKind) -> usize {
    cleanup::live().iter().filter(|resource| resource.kind() == kind).count()
}

fn cancelling_never_waits_and_frees_the_waker() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let (blocker, mut polled) = (Blocker::new(&stream)?, one_of_each(&stream)?);
        let task = start(&mut polled);
        drop((polled, one_of_each(&stream)?));
        assert_eq!((Arc::strong_count(&task), alive(ResourceKind::Transfer)), (1, 4));
        blocker.assert_holds("cancelling");
        drop(blocker);
        block_on(stream.finished())?;
        assert_eq!((task.wakes(), alive(ResourceKind::Transfer), alive(ResourceKind::Future)), (0, 0, 0));
        Ok(())
    });
}

fn pinned_memory_stays_until_its_copy_has_ended() {
    // The large one cannot be kept for reuse, and unpinning it would wait.
    for len in [4, 1 << 19] {
        leaves_nothing(|_| {
            let context = primary();
            let (stream, idle) = (context.stream()?, context.stream()?);
            let (mut to, ones) = (stream.zeros::<u32>(len)?, stream.upload(&vec![1u32; len])?);
            let (up, down) = (context.pinned_from(&vec![7; len])?, context.pinned_zeros(len)?);
            let done = idle.start_download(&ones, context.pinned_zeros(len)?)?.into_future();
            idle.synchronize()?;

            let blocker = Blocker::new(&stream)?;
            drop(stream.start_upload(up, &mut to)?.into_future());
            drop(stream.start_download(&ones, down)?.into_future());
            let next: [Pinned<u32>; 2] = [context.pinned_zeros(len)?, context.pinned_zeros(len)?];
            drop(done);
            block_on(idle.finished())?;
            blocker.assert_holds("cancelling a transfer");
            drop(blocker);
            assert!(stream.download(&to)? == vec![7; len]);
            assert!(next.iter().all(|pinned| pinned.iter().all(|&word| word == 0)));
            Ok(())
        });
    }
}

fn a_transfer_before_a_future_drops_without_waiting() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let (mut buffer, blocker) = (stream.zeros(1)?, Blocker::new(&stream)?);
        let mut request = [Box::pin(async {
            let upload = stream.start_upload(stream.context().pinned_from(&[3u32])?, &mut buffer)?;
            stream.finished().await?;
            upload.wait()
        })];
        start(&mut request);
        drop(request);
        blocker.assert_holds("cancelling a request");
        drop(blocker);

        // No future comes after this one, so its drop waits.
        drop(stream.start_download(&buffer, stream.context().pinned_zeros(1)?)?);
        assert_eq!(alive(ResourceKind::Transfer), 0);
        assert_eq!(stream.download(&buffer)?, [3]);
        Ok(())
    });
}

fn a_cancelled_future_may_be_the_last_handle() {
    leaves_nothing(|_| {
        let context = device().create_context()?;
        let stream = context.stream()?;
        let (blocker, mut futures) = (Blocker::new(&stream)?, one_of_each(&stream)?);
        start(&mut futures);
        drop(stream);
        let refused = context.close().unwrap_err();
        assert_eq!(refused.kind(), ErrorKind::InUse);
        assert_mentions(refused, &["the future made at", "futures.rs"]);
        drop(futures);
        blocker.assert_holds("cancelling");
        drop(blocker);
        assert!((0..10_000).any(|_| (thread::sleep(Duration::from_millis(1)), cleanup::live().is_empty()).1));
        Ok(())
    });
    leaves_nothing(|_| {
        let stream = device().create_context()?.stream()?;
        let (blocker, finished) = (Blocker::new(&stream)?, stream.finished());
        drop((stream, finished));
        blocker.assert_holds("cancelling");
        Ok(())
    });
}

fn cancelled_requests_use_their_memory_again() {
    leaves_nothing(|probe| {
        let stream = primary().stream()?;
        for _ in 0..20 {
            drop(one_of_each(&stream)?);
            block_on(stream.finished())?;
        }
        assert_eq!(probe.calls().iter().filter(|call| call.name.contains("HostRegister")).count(), 2);
        Ok(())
    });
}
