//! Dropped memory serves later allocations without the driver, within bounds, and always gets back to it.

use cuda_sim::{Probe, ResourceKind};
use cuda_wrap::cuda_sys::driver::{CUmemPool_attribute, CUmemoryPool, CUpointer_attribute, CUresult};
use cuda_wrap::{Buffer, Context, ErrorKind, Result, Stream, checked, cleanup};

use crate::common::{Blocker, all_reports, collect_reports, device, leaves_nothing, only, place};
use crate::common::{drop_in_callback, primary, seeds};
use crate::foreign::{self, OwnContext, OwnStream};
use crate::support::{Test, assert_mentions, test};

pub const MIB: usize = 1 << 20;
pub const COUNTS: &str = "it counts driver calls";

pub fn tests() -> Vec<Test> {
    let tests = [
        test(a_chain_of_ops_neither_allocates_nor_frees).needs_simulator(COUNTS),
        test(the_setting_shows_the_driver_every_free).env("CUDA_WRAP_REUSE", "0").needs_simulator(COUNTS),
        test(a_block_waits_for_its_other_readers),
        test(a_block_is_listed_only_as_the_buffer_that_has_it),
        test(a_writer_waits_for_the_reads_of_a_reused_block),
        test(streams_in_turn_free_on_one_stream).needs_simulator(COUNTS),
        test(only_small_allocations_skip_the_search),
        test(small_allocations_search_once_that_saves_memory).needs_gpu("the simulator has no such search"),
        test(a_block_is_safe_from_undeclared_work_on_its_stream),
        test(changing_sizes_keep_the_peak_flat).needs_simulator("it lists the driver's allocations"),
        test(the_lists_count_against_the_limit).needs_simulator("it lists the driver's allocations"),
        test(trimming_empties_the_lists),
        test(a_full_device_empties_the_lists)
            .env("CUDA_SIM_MEMORY", "2GiB")
            .needs_simulator("it fills the device"),
        test(a_list_goes_with_its_stream_wherever_that_goes),
        test(a_failed_free_names_the_last_buffer).needs_simulator("it injects the failure"),
        test(a_reset_spoils_no_later_allocation),
        test(a_block_whose_free_is_put_off_holds_its_context),
        test(a_free_that_is_put_off_forgets_the_stream_that_needed_room),
        test(a_guest_on_the_legacy_stream_waits_for_nobody),
        test(an_unused_block_is_freed_on_the_stream_that_needs_room).needs_simulator(COUNTS),
        test(memory_that_was_given_away_is_not_kept),
    ];
    let has_pools = || device().memory_pools_supported().unwrap();
    tests.into_iter().map(|test| test.isolated().needs("pools", has_pools)).collect()
}

pub fn count(probe: &Probe, part: &str) -> usize {
    probe.calls().iter().filter(|call| call.name.contains(part)).count()
}

/// The device memory that the simulator has handed out.
fn allocated(probe: &Probe) -> usize {
    let is_on_device = |kind| matches!(kind, ResourceKind::DeviceMemory | ResourceKind::PooledMemory);
    probe.live().iter().filter(|alive| is_on_device(alive.kind)).map(|alive| alive.bytes).sum()
}

fn uninit(stream: &Stream, bytes: usize) -> Result<Buffer<u8>> {
    // SAFETY: the tests read none of these.
    unsafe { stream.uninit(bytes) }
}

/// Runs ten ops that each upload a shape, allocate an output and drop the input.
fn chain(stream: &Stream) -> Result<()> {
    let mut value = stream.enqueue_upload(&[7u32; 100])?;
    for _ in 0..10 {
        let _shape = stream.enqueue_upload(&[1u64; 8])?;
        value = stream.duplicate(&value)?;
    }
    assert_eq!(stream.download(&value)?, [7; 100]);
    drop(value);
    assert_eq!(stream.download(&stream.zeros::<u32>(100)?)?, [0; 100]);
    Ok(())
}

fn a_chain_of_ops_neither_allocates_nor_frees() {
    leaves_nothing(|probe| {
        let context = primary();
        for stream in [context.stream()?, context.legacy_stream()] {
            chain(&stream)?;
            probe.clear_calls();
            chain(&stream)?;
            assert_eq!([count(probe, "Alloc"), count(probe, "Free"), device().memory_in_use()], [0; 3]);

            let _guard = context.push()?;
            probe.clear_calls();
            drop(uninit(&stream, 400)?);
            let calls: Vec<_> = probe.calls().iter().map(|call| call.name).collect();
            assert_eq!(calls, ["cuCtxGetId", "cuCtxGetCurrent", "cuStreamIsCapturing", "cuCtxGetId"]);
        }
        Ok(())
    });
}

fn the_setting_shows_the_driver_every_free() {
    leaves_nothing(|probe| {
        let stream = primary().stream()?;
        chain(&stream)?;
        drop(stream.context().pinned_zeros::<u8>(1)?);
        assert_eq!(
            [count(probe, "FromPool"), count(probe, "FreeAsync"), count(probe, "Unregister")],
            [22, 22, 1]
        );
        Ok(())
    });
}

fn a_block_is_listed_only_as_the_buffer_that_has_it() {
    leaves_nothing(|_| {
        let context = primary();
        let stream = context.stream()?;
        let first = stream.zeros::<u8>(100)?;
        let (address, _also_on_the_list) = (first.as_raw(), drop(stream.zeros::<u8>(200)?));
        drop(first);
        assert_eq!(cleanup::live().len(), 2, "the context and the stream");

        let (second, line) = (stream.zeros::<u8>(100)?, line!());
        assert_eq!(second.as_raw(), address);
        assert!(cleanup::live().iter().any(|alive| alive.bytes() == 100 && alive.origin().line() == line));
        let in_use = context.close().unwrap_err().to_string();
        assert!(in_use.contains(&place(line)) && !in_use.contains("other handle"), "{in_use}");
        assert_mentions(stream.close().unwrap_err(), &[&place(line)]);
        Ok(())
    });
}

fn a_writer_waits_for_the_reads_of_a_reused_block() {
    leaves_nothing(|_| {
        let context = primary();
        let (home, other, mut copy) = (context.stream()?, context.stream()?, context.zeros(1)?);
        drop(home.zeros::<u32>(1)?);
        let mut buffer = home.enqueue_upload(&[7u32])?;
        home.synchronize()?;
        let blocker = Blocker::new(&home)?;
        home.copy(&buffer, &mut copy)?;
        other.fill(&mut buffer, 9)?;
        assert!(!other.is_done()?);
        drop(blocker);
        assert_eq!([other.download(&buffer)?, other.download(&copy)?], [[9], [7]]);
        Ok(())
    });
}

fn streams_in_turn_free_on_one_stream() {
    leaves_nothing(|probe| {
        let context = primary();
        let streams = (0..20).map(|_| context.stream()).collect::<Result<Vec<_>>>()?;
        streams.iter().try_for_each(|stream| uninit(stream, MIB).map(drop))?;
        assert!(count(probe, "FreeAsync") > 15 && allocated(probe) <= 3 * MIB);
        assert_eq!(count(probe, "cuStreamQuery"), count(probe, "FreeAsync"), "each found its stream idle");
        Ok(())
    });
}

/// Whether the pool of `buffer` may now reuse what other streams have freed.
fn searches(buffer: &Buffer<u8>) -> Result<bool> {
    let (mut pool, mut is_on): (CUmemoryPool, i32) = (std::ptr::null_mut(), 0);
    let (handle, search) = (
        CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
        CUmemPool_attribute::CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC,
    );
    // SAFETY: each out-pointer has its attribute's type, and the buffer keeps its pool.
    buffer.context().scope(|| unsafe {
        checked::cuPointerGetAttribute((&raw mut pool).cast(), handle, buffer.as_raw())?;
        checked::cuMemPoolGetAttribute(pool, search, (&raw mut is_on).cast()).map(|()| is_on == 1)
    })
}

fn only_small_allocations_skip_the_search() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        for (bytes, expected) in [(128, false), (MIB, true), (64 << 10, false), ((64 << 10) + 1, true)] {
            assert_eq!(searches(&uninit(&stream, bytes)?)?, expected, "{bytes}");
        }
        Ok(())
    });
}

/// If no stream could have what another has freed, this would take 400 MiB.
fn small_allocations_search_once_that_saves_memory() {
    let context = primary();
    let streams = Vec::from_iter((0..100).map(|_| context.stream().unwrap()));
    for stream in &streams {
        let buffers = Vec::from_iter((0..64).map(|_| uninit(stream, 64 << 10).unwrap()));
        buffers.into_iter().for_each(|buffer| buffer.close().unwrap());
    }
    let usage = context.pool_usage().unwrap();
    assert!(usage.peak_reserved <= 64 * MIB, "{usage:?}");
}

fn a_block_waits_for_its_other_readers() {
    leaves_nothing(|_| {
        let context = primary();
        let (home, other, mut copy) = (context.stream()?, context.stream()?, context.zeros(1)?);
        let (buffer, blocker) = (home.upload(&[7u32])?, Blocker::new(&other)?);
        other.copy(&buffer, &mut copy)?;
        drop(buffer);
        let _next = home.upload(&[9u32])?;
        blocker.assert_holds("the next allocation");
        drop(blocker);
        assert_eq!(other.download(&copy)?, [7]);
        Ok(())
    });
}

/// A free is in stream order, so C code may drop a buffer whose address it has passed to work on that stream.
fn a_block_is_safe_from_undeclared_work_on_its_stream() {
    leaves_nothing(|_| {
        let context = primary();
        let (home, other, copy) = (context.stream()?, context.stream()?, context.zeros::<u32>(1)?);
        let (buffer, blocker) = (home.upload(&[7u32])?, Blocker::new(&home)?);
        // SAFETY: both have four bytes, and the free comes after the copy.
        unsafe { checked::cuMemcpyDtoDAsync_v2(copy.as_raw(), buffer.as_raw(), 4, home.as_raw()) }?;
        drop(buffer);
        context.trim_pool()?;
        let _next = other.upload(&[9u32])?;
        blocker.assert_holds("trimming");
        drop(blocker);
        assert_eq!(home.download(&copy)?, [7]);
        Ok(())
    });
}

fn changing_sizes_keep_the_peak_flat() {
    leaves_nothing(|probe| {
        for seed in seeds(3, 0) {
            let (context, mut rng) = (primary(), fastrand::Rng::with_seed(seed));
            let streams = [context.stream()?, context.stream()?, context.stream()?];
            let (mut live, mut peak, mut driver_peak) = (Vec::new(), 0, 0);
            for step in 0..300 {
                let stream = &streams[rng.usize(..3)];
                for _ in 0..4 {
                    live.push(uninit(stream, (1 + rng.usize(..3)) * (MIB / 2 + step * 256))?);
                    peak = peak.max(device().memory_in_use());
                    context.synchronize()?;
                    driver_peak = driver_peak.max(allocated(probe));
                    live.retain(|_| rng.u8(..8) > 0);
                }
            }
            assert_eq!(context.pool_usage()?.peak_used, peak, "seed {seed}");
            assert!(
                driver_peak > peak && driver_peak <= peak + peak / 8,
                "seed {seed}: {driver_peak}, {peak}"
            );
        }
        Ok(())
    });
}

fn the_lists_count_against_the_limit() {
    leaves_nothing(|probe| {
        let context = primary();
        let (first, second) = (context.stream()?, context.stream()?);
        drop([uninit(&first, 8 * MIB)?, uninit(&first, 8 * MIB)?]);
        device().set_memory_limit(Some(4 * MIB));
        assert_eq!(uninit(&first, 8 * MIB).unwrap_err().kind(), ErrorKind::MemoryLimit);
        device().set_memory_limit(Some(10 * MIB));
        type Allocate = fn(&Stream) -> Result<Buffer<u8>>;
        let ways: [Allocate; 3] = [
            |stream| uninit(stream, 8 * MIB),
            |stream| uninit(stream, 7 * MIB),
            |stream| stream.context().zeros(MIB * 6),
        ];
        for (allocate, stream) in ways.into_iter().zip([&first, &second, &first]) {
            let _buffer = allocate(stream)?;
            context.synchronize()?;
            assert!(allocated(probe) <= 10 * MIB, "{}", allocated(probe));
        }
        Ok(())
    });
}

fn trimming_empties_the_lists() {
    leaves_nothing(|_| {
        let context = primary();
        let (stream, event) = (context.stream()?, context.event()?);
        let waits: [&dyn Fn() -> Result<()>; 3] =
            [&|| stream.synchronize(), &|| context.synchronize(), &|| {
                stream.record(&event).and_then(|()| event.synchronize())
            }];
        for (stream, wait) in
            [&stream; 3].into_iter().zip(waits).chain([(&context.legacy_stream(), waits[1])])
        {
            drop(stream.zeros::<u8>(4 * MIB)?);
            wait()?;
            let usage = context.pool_usage()?;
            assert!(usage.used == 0 && usage.kept >= 4 * MIB, "{usage:?}");
            context.trim_pool()?;
            assert_eq!(context.pool_usage()?.kept, 0);
        }
        for stream in [stream, context.legacy_stream()] {
            drop(stream.zeros::<u8>(4 * MIB)?);
            context.synchronize()?;
            drop(stream);
            context.trim_pool()?;
            assert_eq!(context.pool_usage()?.kept, 0, "the stream went after the wait");
        }
        Ok(())
    });
}

fn a_full_device_empties_the_lists() {
    leaves_nothing(|_| {
        let (context, large) = (primary(), 1200 * MIB);
        let stream = context.stream()?;
        context.set_pool_keep_limit(usize::MAX)?;
        drop(uninit(&stream, large)?);
        // SAFETY: nothing reads it.
        unsafe { context.uninit::<u8>(large) }.map(drop)
    });
}

fn a_list_goes_with_its_stream_wherever_that_goes() {
    leaves_nothing(|probe| {
        let context = primary();
        let (other, theirs) = (context.stream()?, OwnStream::new(&context));
        let ends: [&dyn Fn(Stream) -> Result<()>; 5] = [
            &|stream| stream.close(),
            &|stream| drop_in_callback(&other, stream),
            &|stream| {
                other
                    .capture(|| {
                        drop(stream);
                        Ok(())
                    })
                    .map(drop)
            },
            &|stream| {
                foreign::capture(&theirs.0, || drop(stream));
                Ok(())
            },
            // SAFETY: the stream has been given to us.
            &|stream| unsafe { checked::cuStreamDestroy_v2(stream.into_raw()?) },
        ];
        for (index, end) in ends.into_iter().enumerate() {
            let stream = context.stream()?;
            drop(stream.zeros::<u8>(MIB)?);
            end(stream)?;
            // The first runs what was put off, and the second waits for those frees.
            context.synchronize().and_then(|()| context.synchronize())?;
            assert_eq!(allocated(probe), 0, "way {index}");
            context.trim_pool()?;
            assert_eq!(context.pool_usage()?.kept, 0, "way {index}");
        }
        Ok(())
    });
}

fn a_failed_free_names_the_last_buffer() {
    collect_reports();
    let (stream, probe) = (primary().stream().unwrap(), Probe::new());
    probe.fail("cuMemFreeAsync", 1, CUresult::CUDA_ERROR_UNKNOWN);
    assert_eq!(stream.zeros::<u8>(5).unwrap().close().unwrap_err().call(), Some("cuMemFreeAsync"));
    probe.fail("cuMemFreeAsync", 1, CUresult::CUDA_ERROR_UNKNOWN);
    let line = (stream.zeros::<u8>(100).map(drop), line!()).1;
    drop(stream);
    assert_mentions(only(all_reports()), &["buffer of 100 bytes", &place(line), "CUDA_ERROR_UNKNOWN"]);
}

fn a_reset_spoils_no_later_allocation() {
    leaves_nothing(|_| {
        let old = primary().stream()?;
        let kept = old.zeros::<u32>(100)?;
        (0..20).try_for_each(|_| chain(&old))?;
        drop(old.context().pinned_zeros::<u8>(1)?);
        foreign::reset(device());
        assert_eq!(old.zeros::<u32>(100).unwrap_err().kind(), ErrorKind::ContextLost);
        assert_eq!(old.context().pinned_zeros::<u8>(1).unwrap_err().kind(), ErrorKind::ContextLost);
        let new = primary().stream()?;
        drop((kept, old));
        (0..20).try_for_each(|_| chain(&new))
    });
}

fn a_block_whose_free_is_put_off_holds_its_context() {
    leaves_nothing(|probe| {
        let owner = OwnContext::new(device());
        // SAFETY: the owner stays until the handle has been closed.
        let context = unsafe { Context::borrow_raw(owner.0 as _) }?;
        let (captured, stream) = (context.stream()?, context.stream()?);
        drop(uninit(&captured, 8 * MIB)?);
        foreign::capture(&captured, || drop(foreign::relaxed(|| uninit(&stream, 8 * MIB)).unwrap()));
        stream.close().and_then(|()| captured.close()).and_then(|()| context.close())?;
        probe.clear_calls();
        assert!(cleanup::live().is_empty() && probe.calls().is_empty(), "{:?}", probe.calls());
        Ok(())
    });
}

fn a_free_that_is_put_off_forgets_the_stream_that_needed_room() {
    leaves_nothing(|_| {
        let context = primary();
        let (captured, owner) = (context.stream()?, context.stream()?);
        // SAFETY: the owner stays until this handle and its buffer have been closed.
        let lasting = unsafe { Stream::borrow_raw_lasting(&context, owner.as_raw()) }?;
        drop(uninit(&captured, 8 * MIB)?);
        foreign::capture(&captured, || {
            foreign::relaxed(|| uninit(&lasting, 8 * MIB)?.close()).unwrap();
            drop((lasting, owner));
        });
        context.synchronize()?;
        assert_eq!(context.pool_usage()?.used, 0);
        Ok(())
    });
}

fn a_guest_on_the_legacy_stream_waits_for_nobody() {
    let context = primary();
    // SAFETY: the out-pointer is valid. This stands for the host program, which never lets go.
    unsafe { checked::cuDevicePrimaryCtxRetain(&mut std::ptr::null_mut(), device().as_raw()) }.unwrap();
    let stream = context.legacy_stream();
    assert_eq!(stream.download(&stream.upload(&[1u32]).unwrap()).unwrap(), [1]);
    let blocker = Blocker::new(&stream).unwrap();
    drop((stream, context));
    blocker.assert_holds("dropping the handles");
}

fn an_unused_block_is_freed_on_the_stream_that_needs_room() {
    leaves_nothing(|probe| {
        let context = primary();
        let (busy, stream) = (context.stream()?, context.stream()?);
        drop(uninit(&busy, 64 * MIB)?);
        busy.synchronize()?;
        // A free on that stream would be put off now, as it would be delayed by long work there.
        foreign::capture(&busy, || {
            let _buffer = foreign::relaxed(|| uninit(&stream, 64 * MIB)).unwrap();
            assert_eq!(count(probe, "cuMemFreeAsync"), 1);
        });
        Ok(())
    });
}

fn memory_that_was_given_away_is_not_kept() {
    let context = primary();
    context.stream().unwrap().zeros::<u8>(64 * MIB).unwrap().into_raw().unwrap();
    context.trim_pool().unwrap();
    assert_eq!(context.pool_usage().unwrap().kept, 0);
}
