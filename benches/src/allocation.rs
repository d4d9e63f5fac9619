//! Allocating, on one thread and on many.

use std::hint::black_box;

use cuda_wrap::cuda_sys::driver::CUmemPool_attribute as Attribute;
use cuda_wrap::{Context, LaunchConfig, Stream};

use crate::ordering::on_threads;
use crate::raw::{Pool, ok};
use crate::table::{Who, compare, repeat, single};
use crate::{Failure, Rig, launches};

const MIB: usize = 1 << 20;

pub fn zeros(rig: &Rig) -> Result<(), Failure> {
    const BATCH: usize = 50;
    let (Rig { stream, raw, cudarc, core, .. }, pool) = (rig, Pool::new()?);
    let ours = || {
        drop(black_box(stream.zeros::<u8>(MIB).unwrap()));
        stream.synchronize().unwrap();
    };
    // SAFETY: the stream is of the current context.
    let floor = || unsafe {
        pool.with_zeros(raw, stream.as_raw(), MIB, drop);
        ok((raw.cuStreamSynchronize)(stream.as_raw()));
    };
    let with_cudarc = || {
        drop(black_box(cudarc.alloc_zeros::<u8>(MIB).unwrap()));
        cudarc.synchronize().unwrap();
    };
    let with_core = || {
        drop(black_box(cuda_core::DeviceBuffer::<u8>::zeroed(core, MIB).unwrap()));
        core.synchronize().unwrap();
    };
    let with_cores_pool = || {
        // SAFETY: it is zeroed at once, and stays on its stream.
        let mut buffer = unsafe { cuda_core::DeviceBuffer::<u8>::uninitialized_async(core, MIB) }.unwrap();
        buffer.zero_async(core).unwrap();
        drop(black_box(buffer));
        core.synchronize().unwrap();
    };
    compare(
        "1 MiB zeroed, dropped, synchronised",
        51,
        BATCH,
        None,
        &mut [
            (Who::Us, &mut repeat(BATCH, ours, || ())),
            (Who::Raw, &mut repeat(BATCH, floor, || ())),
            (Who::Cudarc, &mut repeat(BATCH, with_cudarc, || ())),
            (Who::Core, &mut repeat(BATCH, with_core, || ())),
            (Who::Core, &mut repeat(BATCH, with_cores_pool, || ())),
        ],
    );
    Ok(())
}

pub fn threads(rig: &Rig) -> Result<(), Failure> {
    const THREADS: usize = 8;
    const BATCH: usize = 500;
    const LEN: usize = 1024;
    let (raw, kernel, pool) = (&rig.raw, launches::nothing(rig)?, Pool::new()?);
    let input = rig.context.zeros::<f32>(LEN)?;
    let streams = (0..THREADS).map(|_| rig.context.stream()).collect::<Result<Vec<_>, _>>()?;
    let on_all = |round: &(dyn Fn(&Stream) + Sync)| {
        on_threads(&streams, |stream| (0..BATCH).for_each(|_| round(stream)))
    };
    let ours = |stream: &Stream| {
        let mut output = stream.zeros::<f32>(LEN).unwrap();
        let args = (&input, &input, &mut output, 1);
        // SAFETY: the kernel does nothing.
        unsafe { kernel.launch(stream, LaunchConfig::new(1, 32), args) }.unwrap();
    };
    // SAFETY: the handles are of the current context, and the kernel does nothing.
    let floor = |stream: &Stream| unsafe {
        pool.with_zeros(raw, stream.as_raw(), 4 * LEN, |address| {
            raw.launch(kernel.as_raw(), stream.as_raw(), address)
        });
    };
    compare(
        "8 threads: allocate, zero, launch, free",
        21,
        THREADS * BATCH,
        None,
        &mut [(Who::Us, &mut || on_all(&ours)), (Who::Raw, &mut || on_all(&floor))],
    );
    Ok(())
}

/// Shows what the pool's `REUSE_*` attributes cost raw calls in time and save in memory. No size
/// repeats on a stream, so no allocation comes from a free list. Each side has a context of its own, since its frees
/// would slow the other's pool.
pub fn many_streams(rig: &Rig) -> Result<(), Failure> {
    const STREAMS: usize = 1000;
    const WAYS: [Attribute; 3] = [
        Attribute::CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES,
        Attribute::CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC,
        Attribute::CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES,
    ];
    let (ours, theirs) = (rig.context.device().create_context()?, rig.context.device().create_context()?);
    let streams = |context: &Context| Vec::from_iter((0..STREAMS).map(|_| context.stream().unwrap()));
    for (name, off) in [("on", 0..0), ("off", 0..3)] {
        let (pool, _current) = (Pool::new()?.without(&WAYS[off])?, theirs.push()?);
        let row = |work: &str, ours: &mut dyn FnMut(), floor: &mut dyn FnMut()| {
            let work = format!("{work}; the raw pool's reuse {name}");
            compare(&work, 3, STREAMS, None, &mut [(Who::Us, ours), (Who::Raw, floor)]);
        };
        let mut we_hold = || {
            let streams = streams(&ours);
            let _held = Vec::from_iter(streams.iter().map(|stream| stream.zeros::<u8>(128).unwrap()));
            ours.synchronize().unwrap();
        };
        // SAFETY: the streams are of the current context, and each frees what it has allocated.
        let mut they_hold = || unsafe {
            let streams = streams(&theirs);
            let held =
                Vec::from_iter(streams.iter().map(|stream| pool.zeros(&rig.raw, stream.as_raw(), 128)));
            theirs.synchronize().unwrap();
            held.into_iter()
                .zip(&streams)
                .for_each(|(at, stream)| ok((rig.raw.cuMemFreeAsync)(at, stream.as_raw())));
        };
        row("1,000 new streams hold 128 bytes each", &mut we_hold, &mut they_hold);

        let in_turn = |streams: &[Stream], round: &mut usize, allocate: &dyn Fn(&Stream, usize)| {
            *round += 1;
            streams.iter().for_each(|stream| allocate(stream, MIB + 256 * *round));
            streams[0].context().synchronize().unwrap();
        };
        let (our_streams, their_streams, mut our_round, mut their_round) =
            (streams(&ours), streams(&theirs), 0, 0);
        let we_drop = |stream: &Stream, bytes| drop(stream.zeros::<u8>(bytes).unwrap());
        // SAFETY: the stream is of the current context.
        let they_drop =
            |stream: &Stream, bytes| unsafe { pool.with_zeros(&rig.raw, stream.as_raw(), bytes, drop) };
        row(
            "1,000 streams in turn zero and drop 1 MiB",
            &mut || in_turn(&our_streams, &mut our_round, &we_drop),
            &mut || in_turn(&their_streams, &mut their_round, &they_drop),
        );
        let peaks = [ours.pool_usage()?.peak_reserved as u64, pool.peak()?].map(|bytes| bytes >> 20);
        single("The pools' peaks, ours and the raw one", &format!("{} and {} MiB", peaks[0], peaks[1]));
    }
    Ok(())
}
