//! Growing buffers, and borrowing other code's reserved addresses.

use std::thread;

use cuda_wrap::cuda_sys::driver::*;
use cuda_wrap::{Buffer, Context, Device, Error, ErrorKind, GrowingBuffer, Result, Stream, checked, cleanup};
use cuda_wrap::{LaunchConfig, Rows, Sampling};
use cuda_wrap_examples::{ARITHMETIC, TEXTURE_TESTING};

use crate::common::{Blocker, Slow, all_reports, device, drop_in_callback, leaves_nothing, primary};
use crate::foreign;
use crate::support::{Test, assert_mentions, test};
use crate::workflow::Ending;

/// The driver's step on every device that the tests have met, and how many words it holds.
const STEP: usize = 2 << 20;
const WORDS: usize = STEP / 4;

pub fn tests() -> Vec<Test> {
    let peers = || Device::get(1).and_then(|peer| peer.can_access_peer(device())).unwrap_or(false);
    let tests = [
        test(it_grows_in_place_while_work_is_pending),
        test(it_shrinks_and_grows_again_with_zeros),
        test(odd_sizes_work_and_bad_ones_are_named),
        test(only_mapped_memory_counts_against_the_limit),
        test(a_full_device_leaves_it_as_it_was)
            .env("CUDA_SIM_MEMORY", "100MiB")
            .needs_simulator("it fills the device"),
        test(a_graph_outlives_growth_and_prevents_shrinking),
        test(captures_of_other_threads_and_other_code_survive),
        test(growing_waits_for_no_stream),
        test(threads_grow_their_own_and_a_shared_one),
        #[cfg(feature = "cublas")]
        test(a_library_works_across_mappings)
            .needs("cuBLAS", || cuda_wrap::cuda_sys::cublas::LIBRARY.load().is_ok()),
        test(a_texture_reads_across_mappings_and_prevents_shrinking),
        test(another_context_gets_access),
        test(another_device_gets_access).needs("peer access", peers),
        test(a_device_without_a_path_is_named)
            .env("CUDA_SIM_PEER_ACCESS", "0")
            .needs_simulator("it changes the devices"),
        test(a_device_without_virtual_memory_is_named)
            .env("CUDA_SIM_VIRTUAL_MEMORY", "0")
            .needs_simulator("it changes the devices"),
        test(a_reset_is_an_error_and_leaks_nothing),
        test(a_fault_is_an_error),
        test(it_drops_in_a_callback),
        test(only_mapped_addresses_can_be_borrowed),
    ];
    tests.map(Test::isolated).into()
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error: Error = outcome.err().expect("the call fails");
    assert_eq!(error.kind(), kind, "{error}");
    assert_mentions(error, parts);
}

fn grown(stream: &Stream, len: usize) -> Result<GrowingBuffer<u32>> {
    let mut buffer = stream.context().growing_buffer(1 << 30)?;
    buffer.resize(stream, len).map(|()| buffer)
}

fn it_grows_in_place_while_work_is_pending() {
    leaves_nothing(|_| {
        let context = primary();
        let (first, second, slow) = (context.stream()?, context.stream()?, Slow::load(&context)?);
        let mut buffer = grown(&first, WORDS)?;
        let (address, seam) = (buffer.as_raw(), WORDS - 2..WORDS + 2);
        slow.fill(&first, &mut buffer.slice_mut(WORDS - 2..)?, 7)?;
        buffer.resize(&second, 2 * WORDS + 1)?;
        assert_eq!((buffer.as_raw(), buffer.len(), buffer.capacity()), (address, 2 * WORDS + 1, 3 * WORDS));
        assert_eq!(first.download(&buffer.slice(seam.clone())?)?, [7, 7, 0, 0]);

        slow.fill(&second, &mut buffer.slice_mut(seam.clone())?, 8)?;
        assert_eq!(first.download(&buffer)?.iter().sum::<u32>(), 32);
        let storage = buffer.into_shared();
        assert_eq!(first.download(&storage.part(seam)?)?, [8; 4]);
        storage.close()
    });
}

fn it_shrinks_and_grows_again_with_zeros() {
    leaves_nothing(|_| {
        let (stream, slow) = (primary().stream()?, Slow::load(&primary())?);
        let mut buffer = grown(&stream, 2)?;
        stream.fill(&mut buffer, 5)?;
        buffer.ensure_capacity(41 * WORDS)?;
        buffer.resize(&stream, WORDS + 2)?;
        slow.fill(&stream, &mut buffer.slice_mut(WORDS..)?, 6)?;
        buffer.shrink_to_fit()?;
        assert_eq!((buffer.capacity(), device().memory_in_use()), (33 * WORDS, 33 * STEP));

        slow.fill(&stream, &mut buffer.slice_mut(WORDS..)?, 7)?;
        buffer.resize(&stream, 1)?;
        buffer.shrink_to_fit()?;
        assert_eq!((buffer.capacity(), device().memory_in_use()), (WORDS, STEP));
        buffer.resize(&stream, WORDS + 2)?;
        let host = stream.download(&buffer)?;
        assert_eq!((host[0], host.iter().sum::<u32>()), (5, 5));

        buffer.resize(&stream, 0)?;
        buffer.shrink_to_fit()?;
        assert_eq!(device().memory_in_use(), 0);
        buffer.close()
    });
}

fn odd_sizes_work_and_bad_ones_are_named() {
    leaves_nothing(|_| {
        let (context, stream) = (primary(), primary().stream()?);
        let mut empty = context.growing_buffer::<u8>(0)?;
        empty.resize(&stream, 0)?;
        assert_eq!(stream.download(&empty)?, []);
        assert_fails(
            empty.resize(&stream, 1),
            ErrorKind::InvalidInput,
            &["to 1 elements", "addresses for 0"],
        );

        let mut units = context.growing_buffer::<()>(usize::MAX)?;
        units.resize(&stream, usize::MAX)?;
        assert_eq!((units.len(), units.capacity(), device().memory_in_use()), (usize::MAX, usize::MAX, 0));

        let mut triples = context.growing_buffer::<[u8; 3]>(STEP)?;
        triples.resize(&stream, 1)?;
        assert_eq!((triples.capacity(), triples.max_len()), (STEP / 3, STEP));
        assert_fails(triples.ensure_capacity(usize::MAX), ErrorKind::InvalidInput, &["cannot grow"]);
        let elsewhere = device().create_context()?.stream()?;
        assert_fails(triples.resize(&elsewhere, 2), ErrorKind::WrongContext, &["belongs to"]);
        assert_eq!(triples.len(), 1);

        assert_fails(context.growing_buffer::<u32>(usize::MAX), ErrorKind::InvalidInput, &["overflow"]);
        assert_fails(context.growing_buffer::<u8>(1 << 62), ErrorKind::OutOfMemory, &["addresses"]);
        let mut vast = context.growing_buffer::<u8>(1 << 40)?;
        assert_fails(vast.resize(&stream, 1 << 40), ErrorKind::OutOfMemory, &["requested", "free of"]);
        vast.resize(&stream, 1)?;
        // SAFETY: it is refused.
        assert_fails(unsafe { vast.export_ipc() }, ErrorKind::InvalidInput, &["a growing buffer"]);
        Ok(())
    });
}

fn only_mapped_memory_counts_against_the_limit() {
    leaves_nothing(|_| {
        device().set_memory_limit(Some(3 * STEP));
        let stream = primary().stream()?;
        let (mut buffer, other) = (grown(&stream, WORDS + 1)?, stream.zeros::<u8>(1)?);
        assert!(
            cleanup::live().iter().any(|line| line.bytes() == 2 * STEP && line.origin().file() == file!())
        );
        assert_fails(
            buffer.resize(&stream, 3 * WORDS),
            ErrorKind::MemoryLimit,
            &["is 6291456 bytes", "(2.0 MiB) were requested"],
        );
        assert_eq!((buffer.len(), device().memory_in_use()), (WORDS + 1, 2 * STEP + 1));
        drop(other);
        buffer.resize(&stream, 3 * WORDS)?;
        assert_fails(stream.zeros::<u8>(1), ErrorKind::MemoryLimit, &[]);
        Ok(())
    });
}

fn a_full_device_leaves_it_as_it_was() {
    leaves_nothing(|_| {
        let (context, stream) = (primary(), primary().stream()?);
        context.set_pool_keep_limit(usize::MAX)?;
        let (mut buffer, other) = (grown(&stream, 1)?, stream.zeros::<u32>(10 * WORDS)?);
        let free = context.memory_info()?.free;
        assert_fails(
            buffer.ensure_capacity(45 * WORDS),
            ErrorKind::OutOfMemory,
            &["requested", "(88.0 MiB)"],
        );
        assert_eq!((buffer.capacity(), device().memory_in_use()), (WORDS, 11 * STEP));
        assert!(context.memory_info()?.free >= free);
        // The pool gives up what it keeps.
        drop(other);
        buffer.ensure_capacity(45 * WORDS)
    });
}

fn a_graph_outlives_growth_and_prevents_shrinking() {
    leaves_nothing(|_| {
        let (stream, other, slow) = (primary().stream()?, primary().stream()?, Slow::load(&primary())?);
        let mut buffer = grown(&stream, 2)?;
        let mut graph = stream.capture(|| {
            assert_fails(buffer.resize(&stream, 3), ErrorKind::Capture, &["grow a buffer"]);
            assert_fails(buffer.ensure_capacity(2 * WORDS), ErrorKind::Capture, &["grow a buffer"]);
            assert_fails(buffer.shrink_to_fit(), ErrorKind::Capture, &["shrink"]);
            assert_fails(grown(&stream, 0), ErrorKind::Capture, &["growing buffer"]);
            slow.fill(&stream, &mut buffer, 4)
        })?;
        buffer.resize(&other, 2 * WORDS)?;
        // SAFETY: the graph keeps its buffer.
        unsafe { graph.launch(&stream) }?;
        buffer.resize(&other, 3)?;
        assert_eq!(other.download(&buffer)?, [4, 4, 0]);
        assert_fails(buffer.shrink_to_fit(), ErrorKind::InUse, &["graph"]);
        assert_fails(buffer.close(), ErrorKind::InUse, &["graph"]);
        // SAFETY: as above.
        unsafe { graph.launch(&stream) }
    });
}

fn captures_of_other_threads_and_other_code_survive() {
    leaves_nothing(|_| {
        let (stream, other) = (primary().stream()?, primary().stream()?);
        let (mut word, theirs) = (stream.zeros::<u32>(1)?, foreign::OwnStream::new(&primary()));
        let life = || {
            let mut buffer = grown(&other, WORDS)?;
            buffer.resize(&other, 2 * WORDS)?;
            buffer.resize(&other, 1)?;
            buffer.shrink_to_fit().map(|()| buffer)
        };
        stream.capture(|| {
            thread::scope(|scope| scope.spawn(|| life().map(drop)).join().unwrap())?;
            stream.fill(&mut word, 1)
        })?;
        let buffer = life()?;
        foreign::capture(&theirs.0, || drop(buffer));
        Ok(())
    });
}

fn growing_waits_for_no_stream() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let blocker = Blocker::new(&stream)?;
        let mut buffer = grown(&stream, 1)?;
        buffer.resize(&stream, 2 * WORDS)?;
        buffer.allow_access(device())?;
        blocker.assert_holds("growing");
        drop(blocker);
        Ok(())
    });
}

fn threads_grow_their_own_and_a_shared_one() {
    leaves_nothing(|_| {
        let (context, part) = (primary(), WORDS / 8);
        let shared = std::sync::Mutex::new(context.growing_buffer::<u32>(1 << 30)?);
        let work = || -> Result<()> {
            let stream = context.stream()?;
            (0..5).try_for_each(|_| {
                let mut own = grown(&stream, 1)?;
                stream.fill(&mut own, 1)?;
                let mut shared = shared.lock().unwrap();
                let start = shared.len();
                shared.resize(&stream, start + part)?;
                stream.copy(&own, &mut shared.slice_mut(start..=start)?)
            })
        };
        thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|t| t.join().unwrap())
        })?;
        let host = context.stream()?.download(&shared.into_inner().unwrap())?;
        assert_eq!((host.len(), host.iter().sum::<u32>()), (20 * part, 20));
        Ok(())
    });
}

#[cfg(feature = "cublas")]
fn a_library_works_across_mappings() {
    leaves_nothing(|_| {
        let (stream, mut buffer) = (primary().stream()?, primary().growing_buffer::<f32>(2 * WORDS)?);
        buffer.resize(&stream, 1)?;
        buffer.resize(&stream, WORDS + 2)?;
        let mut seam = buffer.slice_mut(WORDS - 2..)?;
        stream.fill(&mut seam, 3.0)?;
        assert_eq!(cuda_wrap::cublas::Cublas::new(&stream)?.dot(&seam, &seam)?, 36.0);
        Ok(())
    });
}

fn a_texture_reads_across_mappings_and_prevents_shrinking() {
    leaves_nothing(|_| {
        let (stream, module) = (primary().stream()?, primary().load_module(&TEXTURE_TESTING)?);
        let (mut buffer, mut seen) = (grown(&stream, WORDS)?, stream.zeros(2)?);
        buffer.resize(&stream, WORDS + 128)?;
        stream.fill(&mut buffer.slice_mut(WORDS..)?, 6)?;
        let texture = Rows::new(&buffer.slice(WORDS - 128..)?, 128, 2)?.texture(Sampling::new())?;
        buffer.resize(&stream, 1)?;
        assert_fails(buffer.shrink_to_fit(), ErrorKind::InUse, &["texture"]);
        let read = module.kernel::<(u64, *mut u32, u32)>("slow_read")?;
        // SAFETY: the kernel writes one word for each thread.
        unsafe { read.launch(&stream, LaunchConfig::new(1, (1, 2)), (&texture, &mut seen, 0)) }?;
        assert_eq!(stream.download(&seen)?, [0, 6]);
        Ok(())
    });
}

fn shares_with(peer: &Context) -> Result<()> {
    let (ours, theirs) = (primary().stream()?, peer.stream()?);
    let (our_slow, their_slow) = (Slow::load(&primary())?, Slow::load(peer)?);
    let mut buffer = grown(&ours, WORDS)?;
    assert_fails(theirs.fill(&mut buffer, 1), ErrorKind::WrongContext, &["belongs to"]);
    buffer.allow_access(peer.device())?;
    buffer.allow_access(peer.device())?;
    our_slow.fill(&ours, &mut buffer.slice_mut(..2)?, 3)?;
    buffer.resize(&theirs, WORDS + 3)?;
    let (old, mut new) = buffer.split_at_mut(WORDS)?;
    their_slow.copy(&theirs, &old.slice(..2)?, &mut new)?;
    assert_eq!(ours.download(&new)?, [3, 3, 0]);

    let mut graph = theirs.capture(|| their_slow.fill(&theirs, &mut new, 4))?;
    // SAFETY: the graph keeps its buffer.
    unsafe { graph.launch(&theirs) }?;
    assert_eq!(ours.download(&new)?, [4; 3]);
    their_slow.fill(&theirs, &mut new, 5)?;
    drop((graph, buffer));
    theirs.synchronize()
}

fn another_context_gets_access() {
    leaves_nothing(|_| shares_with(&device().create_context()?));
}

fn another_device_gets_access() {
    leaves_nothing(|_| shares_with(&Device::get(1)?.primary_context()?));
}

fn a_device_without_a_path_is_named() {
    leaves_nothing(|_| {
        let (ours, theirs) = (primary().stream()?, Device::get(1)?.primary_context()?.stream()?);
        let (mut buffer, mut copy) = (grown(&ours, 1)?, theirs.upload(&[9u32])?);
        let refused = buffer.allow_access(Device::get(1)?);
        assert_fails(refused, ErrorKind::Unsupported, &["device 1 has no peer access to device 0"]);
        theirs.copy_peer(&buffer, &mut copy)?;
        assert_eq!(theirs.download(&copy)?, [0]);
        Ok(())
    });
}

fn a_device_without_virtual_memory_is_named() {
    assert_fails(primary().growing_buffer::<u8>(1), ErrorKind::Unsupported, &["device 0", "virtual memory"]);
}

fn a_reset_is_an_error_and_leaks_nothing() {
    leaves_nothing(|_| {
        let (old, peer) = (primary().stream()?, device().create_context()?.stream()?);
        let (mut closed, dropped) = (grown(&old, 1)?, grown(&old, 1)?);
        let slow = Slow::load(peer.context())?;
        closed.allow_access(device())?;
        slow.fill(&peer, &mut closed, 1)?;
        foreign::reset(device());

        let new = primary().stream()?;
        let fresh = grown(&new, 2)?;
        assert_fails(closed.resize(&new, 2), ErrorKind::ContextLost, &[]);
        assert_fails(closed.ensure_capacity(2 * WORDS), ErrorKind::ContextLost, &[]);
        assert_fails(closed.shrink_to_fit(), ErrorKind::ContextLost, &[]);
        assert_fails(peer.fill(&mut closed, 2), ErrorKind::ContextLost, &[]);
        assert_fails(closed.close(), ErrorKind::ContextLost, &[]);
        drop(dropped);
        // The other context's kernel has found its memory mapped.
        peer.synchronize()?;
        assert_eq!((new.download(&fresh)?, device().memory_in_use()), (vec![0, 0], STEP));
        Ok(())
    });
}

/// The kernel writes beyond the mapped memory, into addresses that are only reserved.
fn a_fault_is_an_error() {
    crate::common::collect_reports();
    let stream = primary().stream().unwrap();
    let mut buffer = grown(&stream, 1).unwrap();
    let module = primary().load_module(&ARITHMETIC).unwrap();
    let add_one = module.kernel::<(*mut u32, u32)>("add_one").unwrap();
    let beyond = buffer.as_ptr().wrapping_add(WORDS);
    // SAFETY: the fault is the subject, and the process is this test's.
    unsafe { add_one.launch(&stream, LaunchConfig::new(1, 1), (beyond, 1)) }.unwrap();
    assert_fails(stream.synchronize(), ErrorKind::DeviceFault, &[]);
    assert_fails(buffer.resize(&stream, 2 * WORDS), ErrorKind::DeviceFault, &[]);
    assert_fails(buffer.close(), ErrorKind::DeviceFault, &[]);
    assert!(all_reports().iter().all(Error::is_sticky));
}

fn it_drops_in_a_callback() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        drop_in_callback(&stream, grown(&stream, 1)?)?;
        assert_eq!(device().memory_in_use(), STEP);
        stream.synchronize()?;
        assert_eq!(device().memory_in_use(), 0);
        Ok(())
    });
}

/// Of six reserved steps, the first two and the fourth are mapped and accessible, and the fifth is only mapped.
fn only_mapped_addresses_can_be_borrowed() {
    let (context, mut start) = (primary(), 0);
    let (_guard, stream) = (context.push().unwrap(), context.stream().unwrap());
    let location =
        CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, ..Default::default() };
    let type_ = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
    let properties = CUmemAllocationProp { type_, location, ..Default::default() };
    let access = CUmemAccessDesc { location, flags: CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE };
    // SAFETY: the pointers are valid, and the memory stays until the process ends.
    unsafe {
        checked::cuMemAddressReserve(&raw mut start, 6 * STEP, 0, 0, 0).unwrap();
        for step in [0, 1, 3, 4] {
            let (address, mut handle) = (start + (step * STEP) as u64, 0);
            checked::cuMemCreate(&raw mut handle, STEP, &raw const properties, 0).unwrap();
            checked::cuMemMap(address, STEP, 0, handle, 0).unwrap();
            if step != 4 {
                checked::cuMemSetAccess(address, STEP, &raw const access, 1).unwrap();
            }
        }
    }
    // SAFETY: as above.
    let borrow =
        |offset: usize, len| unsafe { Buffer::<u8>::borrow_raw(&context, start + offset as u64, len) };
    let mut both = borrow(1, 2 * STEP - 1).unwrap();
    stream.fill(&mut both, 3).unwrap();
    assert_eq!(stream.download(&borrow(STEP - 1, 2).unwrap()).unwrap(), [3, 3]);
    borrow(3 * STEP, STEP).unwrap();
    for (offset, len) in [(1, 2 * STEP), (0, 4 * STEP), (2 * STEP, 1), (5 * STEP, STEP)] {
        assert_fails(borrow(offset, len), ErrorKind::InvalidInput, &["not mapped"]);
    }
    for (offset, len) in [(4 * STEP, 1), (3 * STEP, STEP + 1)] {
        assert_fails(borrow(offset, len), ErrorKind::InvalidInput, &["cuMemSetAccess"]);
    }
}

/// A part of the sweep.
pub fn grow_and_shrink(context: Context, ending: Ending) -> Result<()> {
    let stream = context.stream()?;
    let mut buffer = context.growing_buffer::<u32>(64 * WORDS)?;
    buffer.resize(&stream, 2)?;
    buffer.allow_access(Device::get(1)?)?;
    buffer.ensure_capacity(40 * WORDS)?;
    buffer.shrink_to_fit()?;
    assert_eq!(stream.download(&buffer)?, [0, 0]);
    // Leave work under way.
    stream.fill(&mut buffer, 1)?;
    if ending == Ending::Close {
        buffer.close()?;
    } else {
        drop(buffer);
    }
    stream.synchronize()
}
