//! Copies between the host and the device. Each has finished when its time is taken.

use std::cell::RefCell;
use std::hint::black_box;
use std::ptr::null_mut;
use std::time::Instant;

use cuda_core::DeviceBuffer;
use cuda_wrap::checked;

use crate::raw::ok;
use crate::table::{Who, compare, repeat, single, time};
use crate::{Failure, Rig};

const LARGE: usize = 256 << 20;

fn size(bytes: usize) -> String {
    let unit = (bytes.ilog2() / 10) as usize;
    format!("{} {}", bytes >> (10 * unit), ["B", "KiB", "MiB", "GiB"][unit])
}

pub fn large(rig: &Rig) -> Result<(), Failure> {
    // A context of its own has no staging memory yet, whichever sections ran before.
    let stream = rig.context.device().create_context()?.stream()?;
    let (host, mut buffer) = (vec![1_u8; LARGE], stream.context().zeros(LARGE)?);
    let start = Instant::now();
    stream.copy(&host, &mut buffer)?;
    single("First upload of 256 MiB, which pins the ring", &time(start.elapsed().as_secs_f64()));
    drop((buffer, stream));
    pageable(rig, LARGE, Some(LARGE))
}

pub fn sizes(rig: &Rig) -> Result<(), Failure> {
    let mut powers = (2..20).step_by(2).chain((24..=30).step_by(2));
    powers.try_for_each(|power| pageable(rig, 1 << power, None))
}

pub fn medium(rig: &Rig) -> Result<(), Failure> {
    (20..24).try_for_each(|power| pageable(rig, 1 << power, None))
}

/// The floor copies to pinned memory, waits, and copies on to the slice.
pub fn small_downloads(rig: &Rig) -> Result<(), Failure> {
    const BATCH: usize = 50;
    let Rig { context, stream, raw, cudarc, .. } = rig;
    for bytes in [4, 64 << 10, 256 << 10] {
        let (buffer, cudarcs) = (stream.zeros::<u8>(bytes)?, cudarc.alloc_zeros::<u8>(bytes)?);
        let (pinned, slice) = (context.pinned_zeros::<u8>(bytes)?, RefCell::new(vec![1_u8; bytes]));
        let ours = || stream.copy(&buffer, &mut *slice.borrow_mut()).unwrap();
        // SAFETY: both ends have these bytes, and the copy is waited for.
        let floor = || unsafe {
            ok((raw.cuMemcpyDtoHAsync_v2)(pinned.as_raw().cast(), buffer.as_raw(), bytes, stream.as_raw()));
            ok((raw.cuStreamSynchronize)(stream.as_raw()));
            slice.borrow_mut().copy_from_slice(&pinned);
        };
        let with_cudarc = || cudarc.memcpy_dtoh(&cudarcs, &mut *slice.borrow_mut()).unwrap();
        compare(
            &format!("Download {} to a slice, beside the floor", size(bytes)),
            101,
            BATCH,
            None,
            &mut [
                (Who::Us, &mut repeat(BATCH, ours, || ())),
                (Who::Raw, &mut repeat(BATCH, floor, || ())),
                (Who::Cudarc, &mut repeat(BATCH, with_cudarc, || ())),
            ],
        );
    }
    Ok(())
}

fn pageable(rig: &Rig, bytes: usize, rate: Option<usize>) -> Result<(), Failure> {
    let Rig { stream, cudarc, core, .. } = rig;
    let batch = ((16 << 20) / bytes).clamp(1, 50);
    let rounds = ((1 << 30) / bytes).clamp(if rate.is_some() { 9 } else { 3 }, 41) | 1;
    let host = vec![1_u8; bytes];
    let (mut ours, mut cudarcs) = (stream.zeros::<u8>(bytes)?, cudarc.alloc_zeros::<u8>(bytes)?);
    let mut cores = DeviceBuffer::<u8>::zeroed(core, bytes)?;
    let row =
        |work: &str, ours: &mut dyn FnMut(), with_cudarc: &mut dyn FnMut(), with_core: &mut dyn FnMut()| {
            compare(
                &work.replace("{}", &size(bytes)),
                rounds,
                batch,
                rate,
                &mut [
                    (Who::Us, &mut repeat(batch, ours, || ())),
                    (Who::Cudarc, &mut repeat(batch, with_cudarc, || ())),
                    (Who::Core, &mut repeat(batch, with_core, || ())),
                ],
            );
        };
    row(
        "Upload {}",
        &mut || stream.copy(&host, &mut ours).unwrap(),
        &mut || cudarc.memcpy_htod(&host, &mut cudarcs).and_then(|()| cudarc.synchronize()).unwrap(),
        &mut || cores.copy_from_host(core, &host).unwrap(),
    );
    assert!(stream.download(&ours)? == host);
    row(
        "Download {} to a new `Vec`",
        &mut || drop(black_box(stream.download(&ours).unwrap())),
        &mut || drop(black_box(cudarc.clone_dtoh(&cudarcs).unwrap())),
        &mut || drop(black_box(cores.to_host_vec(core).unwrap())),
    );
    // One slice for all, as its alignment and pages change the time by a tenth.
    let slice = RefCell::new(host);
    row(
        "Download {} to a slice",
        &mut || stream.copy(&ours, &mut *slice.borrow_mut()).unwrap(),
        &mut || cudarc.memcpy_dtoh(&cudarcs, &mut *slice.borrow_mut()).unwrap(),
        &mut || cores.copy_to_host(core, &mut slice.borrow_mut()).unwrap(),
    );
    Ok(())
}

pub fn pinned(rig: &Rig) -> Result<(), Failure> {
    let Rig { context, stream, raw, .. } = rig;
    for bytes in [1 << 20, LARGE] {
        // Each copy of a batch has host memory of its own, as its pages change the time by a hundredth or two.
        let batch = ((32 << 20) / bytes).max(1);
        let (mut ours, mut raws) = (Vec::new(), vec![null_mut(); batch]);
        let mut buffer = stream.zeros::<u8>(bytes)?;
        let (device, queue) = (buffer.as_raw(), stream.as_raw());
        let row = |work: &str, ours: &mut dyn FnMut(usize), floor: &mut dyn FnMut(usize)| {
            let (mut ours, mut floor) =
                (|| (0..batch).for_each(&mut *ours), || (0..batch).for_each(&mut *floor));
            let work = format!("{work} {}, pinned", size(bytes));
            compare(&work, 301, batch, Some(bytes), &mut [(Who::Us, &mut ours), (Who::Raw, &mut floor)]);
        };
        // SAFETY: both ends have these bytes, and each copy is waited for.
        unsafe {
            for host in &mut raws {
                ours.push(context.pinned_zeros(bytes)?);
                checked::cuMemAllocHost(host, bytes)?;
            }
            let wait = |status| [status, (raw.cuStreamSynchronize)(queue)].into_iter().for_each(ok);
            row("Upload", &mut |at| stream.copy(&ours[at], &mut buffer).unwrap(), &mut |at| {
                wait((raw.cuMemcpyHtoDAsync_v2)(device, raws[at], bytes, queue))
            });
            row("Download", &mut |at| stream.copy(&buffer, &mut ours[at]).unwrap(), &mut |at| {
                wait((raw.cuMemcpyDtoHAsync_v2)(raws[at], device, bytes, queue))
            });
            raws.into_iter().try_for_each(|host| checked::cuMemFreeHost(host))?;
        }
    }
    Ok(())
}
