use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

use cuda_sim::Probe;
use cuda_wrap::cleanup::{self, ResourceKind};
use cuda_wrap::cuda_sys::driver::CUresult;
use cuda_wrap::{ErrorKind, LaunchConfig, Rows, RowsMut, checked};

use crate::support::{Test, named, test};
use crate::{assert_fails, context, device, spins, stream, testing};

const MIB: usize = 1 << 20;

pub fn tests() -> Vec<Test> {
    vec![
        test(the_types_give_the_direction),
        test(a_length_mismatch_gives_both_lengths),
        test(transfers_give_their_memory_back),
        test(rectangles_copy_in_every_direction),
        test(a_kernel_sees_pitched_rows),
        test(large_copies_are_staged_through_bounded_memory).env("CUDA_WRAP_COPY_THREADS", "3"),
        test(medium_copies_are_staged_once_they_are_common).env("CUDA_WRAP_COPY_THREADS", "4"),
        test(medium_copies_on_many_threads).env("CUDA_WRAP_COPY_THREADS", "4"),
        test(copy_threads_sleep_and_go_with_their_context)
            .env("CUDA_WRAP_COPY_THREADS", "4")
            .needs("Linux's /proc", || cfg!(target_os = "linux")),
        staged_on("1"),
        staged_on("2"),
        staged_on("16"),
        test(staging_can_be_turned_off).env("CUDA_WRAP_COPY_THREADS", "0"),
        test(a_staged_copy_waits_for_no_other_streams_work)
            .env("CUDA_WRAP_COPY_THREADS", "2")
            .needs_simulator("it watches the calls"),
        test(a_staged_copy_that_fails_leaves_nothing_running)
            .env("CUDA_WRAP_COPY_THREADS", "3")
            .needs_simulator("it injects failures"),
    ]
}

fn the_types_give_the_direction() {
    let (context, stream) = (context(), stream());
    let (mut first, mut second) = (stream.zeros::<u16>(3).unwrap(), context.zeros::<u16>(3).unwrap());
    let (mut pinned, mut managed) = (context.pinned_zeros(3).unwrap(), context.managed_zeros(3).unwrap());
    let (mut vec, mut array) = (vec![0; 3], [0; 3]);
    stream.copy(&[1, 2, 3], &mut first).unwrap();
    stream.copy(&first, &mut second).unwrap();
    stream.copy(&second, &mut pinned).unwrap();
    stream.copy(&pinned, &mut managed).unwrap();
    stream.copy(&managed, &mut vec).unwrap();
    stream.copy(&vec[..], &mut array).unwrap();
    assert_eq!(array, [1, 2, 3]);
}

fn a_length_mismatch_gives_both_lengths() {
    let (stream, parts) = (stream(), ["length mismatch", "source has 2", "destination 3"]);
    let mut buffer = stream.zeros::<u8>(3).unwrap();
    assert_fails(stream.copy(&[1, 2], &mut buffer), ErrorKind::InvalidInput, &parts);
    assert_fails(stream.copy(&buffer.slice(1..).unwrap(), &mut [0; 3]), ErrorKind::InvalidInput, &parts);

    let refused = stream.start_upload(context().pinned_from(&[1, 2]).unwrap(), &mut buffer).unwrap_err();
    assert_fails(Err::<(), _>(refused.error().clone()), ErrorKind::InvalidInput, &parts);
    assert_eq!(*refused.into_pinned().unwrap(), [1, 2]);
    assert_eq!(stream.download(&buffer).unwrap(), [0; 3]);
}

fn transfers_give_their_memory_back() {
    let (up, down) = (stream(), stream());
    let mut buffer = up.zeros::<u32>(2).unwrap();
    let mut source = context().pinned_from(&[1, 2, 3]).unwrap();
    source.set_len(2).unwrap();
    let upload = up.start_upload(source, &mut buffer).unwrap();
    let download = down.start_download(&buffer, context().pinned_zeros(2).unwrap()).unwrap();
    assert_eq!(*download.wait().unwrap(), [1, 2]);
    assert!(upload.is_done().unwrap());

    let mut source = upload.wait().unwrap();
    source.set_len(3).unwrap();
    assert_eq!(*source, [1, 2, 3]);
    assert_fails(source.set_len(4), ErrorKind::InvalidInput, &["3 pinned elements"]);
    source.close().unwrap();
}

fn rectangles_copy_in_every_direction() {
    let (context, stream) = (context(), stream());
    let host = Vec::from_iter(0..20_u16);
    let (mut image, mut linear) =
        (context.pitched_zeros::<u16>(5, 4).unwrap(), stream.zeros::<u16>(6).unwrap());
    stream.copy_2d(Rows::new(&host, 5, 4).unwrap(), image.rows_mut()).unwrap();
    stream
        .copy_2d(image.rows().window(1..4, 2..).unwrap(), RowsMut::new(&mut linear, 3, 2).unwrap())
        .unwrap();
    let mut back = [0; 8];
    let right = RowsMut::new(&mut back, 4, 2).unwrap().window(1.., ..).unwrap();
    stream.copy_2d(Rows::new(&linear, 3, 2).unwrap(), right).unwrap();
    assert_eq!(back, [0, 11, 12, 13, 0, 16, 17, 18]);

    let mismatch = stream.copy_2d(Rows::new(&host, 4, 5).unwrap(), image.rows_mut());
    assert_fails(mismatch, ErrorKind::InvalidInput, &["5 rows of 4", "4 rows of 5"]);
    assert_fails(Rows::new(&host, 3, 7), ErrorKind::InvalidInput, &["20 elements", "7 rows of 3"]);
    assert_fails(image.rows().window(.., 3..5), ErrorKind::InvalidInput, &["3..5", "4 rows"]);
    let mut empty = context.pitched_zeros::<u16>(0, 4).unwrap();
    stream.copy_2d(image.rows().window(5.., ..).unwrap(), empty.rows_mut()).unwrap();
}

fn a_kernel_sees_pitched_rows() {
    let (stream, mut image) = (stream(), context().pitched_zeros::<f32>(25, 18).unwrap());
    let (pitch, mut host) = (image.pitch(), vec![0.0; 25 * 18]);
    assert_eq!(pitch, 512);
    let number = testing::<(*mut f32, usize, u32, u32)>("fill_pitched");
    // SAFETY: the kernel gets the image's own shape.
    unsafe { number.launch(&stream, LaunchConfig::covering((25, 18)), (&mut image, pitch, 25, 18)) }.unwrap();
    stream.copy_2d(image.rows(), RowsMut::new(&mut host, 25, 18).unwrap()).unwrap();
    assert_eq!(host, Vec::from_iter((0..25 * 18).map(|number| number as f32)));
}

fn noise(bytes: usize) -> Vec<u8> {
    let mut block = vec![0; 65_521];
    fastrand::Rng::with_seed(bytes as u64).fill(&mut block);
    let mut noise = block.repeat(bytes / block.len() + 1);
    noise.truncate(bytes);
    noise
}

fn staging_bytes() -> usize {
    let staging = cleanup::live().into_iter().filter(|resource| resource.kind() == ResourceKind::Staging);
    staging.map(|resource| resource.bytes()).sum()
}

fn large_copies_are_staged_through_bounded_memory() {
    let context = device().primary_context().unwrap();
    let stream = context.stream().unwrap();
    let pinned = context.pinned_from(&noise(32 * MIB)).unwrap();
    stream.upload(&pinned).unwrap();
    stream.upload(&noise(1000)).unwrap();
    assert_eq!(staging_bytes(), 0, "neither pinned nor small copies need it");

    stream.upload(&noise(64 * MIB)).unwrap();
    assert_eq!(staging_bytes(), 16 * MIB, "4 MiB for each thread, in whole blocks");

    // It waits for another stream's write, as a small copy does.
    let (other, mut words) = (context.stream().unwrap(), stream.zeros::<u32>(8 * MIB).unwrap());
    let fill = testing::<(*mut u32, u32, u32, u32)>("slow_fill");
    // SAFETY: it writes four words.
    unsafe { fill.launch(&other, LaunchConfig::covering(4), (&mut words, 9, 4, spins())) }.unwrap();
    assert_eq!(stream.download(&words).unwrap()[..5], [9, 9, 9, 9, 0]);
}

fn medium_copies_are_staged_once_they_are_common() {
    let (stream, host) = (stream(), noise(MIB));
    let mut buffer = stream.zeros(MIB).unwrap();
    (0..32).for_each(|_| stream.copy(&host, &mut buffer).unwrap());
    assert_eq!(staging_bytes(), 0);
    assert!(stream.download(&buffer).unwrap() == host);
    assert_eq!(staging_bytes(), 8 * MIB);
}

/// One thread at a time has the ring, and the driver serves the others.
fn medium_copies_on_many_threads() {
    let host = &noise(17 * MIB);
    thread::scope(|scope| {
        for (seed, stream) in (0..3).map(|seed| (seed, stream())) {
            scope.spawn(move || {
                let mut rng = fastrand::Rng::with_seed(seed);
                for round in 0..24 {
                    let (start, most) = (rng.usize(..MIB), if round % 6 == 5 { 16 * MIB } else { 2 * MIB });
                    let part = &host[start..start + rng.usize(MIB..most)];
                    assert!(
                        stream.download(&stream.upload(part).unwrap()).unwrap() == part,
                        "{seed} {round}"
                    );
                }
            });
        }
    });
}

/// The state of each thread that helps with copies; `S` is asleep.
fn copy_threads() -> String {
    let stats = fs::read_dir("/proc/self/task").unwrap().map(|task| task.unwrap().path().join("stat"));
    let state = |stat: String| stat.split_once("(cuda-wrap copy) ")?.1.chars().next();
    stats.filter_map(|stat| fs::read_to_string(stat).ok().and_then(state)).collect()
}

fn copy_threads_sleep_and_go_with_their_context() {
    let wait_until = |wanted: &str| {
        let has_come =
            (0..60_000).any(|_| (thread::sleep(Duration::from_millis(1)), copy_threads() == wanted).1);
        assert!(has_come, "{:?} is not {wanted:?}", copy_threads());
    };
    for is_reset in [false, true] {
        let context = device().primary_context().unwrap();
        (0..2).for_each(|_| drop(context.upload(&noise(16 * MIB)).unwrap()));
        wait_until("SSS");
        if is_reset {
            cleanup::set_handler(|error| assert_eq!(error.kind(), ErrorKind::ContextLost));
            // SAFETY: no call is under way.
            unsafe { checked::cuDevicePrimaryCtxReset_v2(device().as_raw()) }.unwrap();
        }
        drop(context);
        wait_until("");
    }
}

/// Copies that wrap around the ring, and start and end anywhere in a piece, move their bytes and no others.
fn staged_on(threads: &'static str) -> Test {
    let body = move || {
        let (stream, mut rng) = (stream(), fastrand::Rng::with_seed(threads.parse().unwrap()));
        let host = noise(80 * MIB);
        let mut buffer = stream.zeros::<u8>(host.len()).unwrap();
        let huge_page = 2 * MIB + host.as_ptr().align_offset(2 * MIB);
        let random = [16, 37, 70].map(|size| (rng.usize(1..4 * MIB), size * MIB + rng.usize(..MIB)));
        for (start, bytes) in [(huge_page, 16 * MIB), (huge_page - 1, 16 * MIB + 2)].into_iter().chain(random)
        {
            let (part, wider) = (start..start + bytes, start - 1..start + bytes + 1);
            let expected = [&[0], &host[part.clone()], &[0]].concat();
            stream.fill(&mut buffer, 0).unwrap();
            stream.copy(&host[part.clone()], &mut buffer.slice_mut(part.clone()).unwrap()).unwrap();
            assert!(stream.download(&buffer.slice(wider.clone()).unwrap()).unwrap() == expected, "{part:?}");

            let mut back = vec![0; wider.end];
            stream.fill(&mut buffer.slice_mut(..start).unwrap(), 1).unwrap();
            stream.fill(&mut buffer.slice_mut(part.end..).unwrap(), 1).unwrap();
            stream.copy(&buffer.slice(part.clone()).unwrap(), &mut back[part.clone()]).unwrap();
            assert!(back[wider] == expected, "{part:?}");
        }
        assert!(staging_bytes() > 0);
    };
    named(&format!("copies::staged_on_{threads}_threads"), body).env("CUDA_WRAP_COPY_THREADS", threads)
}

fn staging_can_be_turned_off() {
    let (stream, host) = (stream(), noise(32 * MIB));
    assert!(stream.download(&stream.upload(&host).unwrap()).unwrap() == host);
    assert_eq!(staging_bytes(), 0);
}

fn a_staged_copy_waits_for_no_other_streams_work() {
    let (busy, host, probe) = (stream(), noise(256 * MIB), Probe::process_wide());
    let ((release, released), (tell, told)) = (mpsc::channel(), mpsc::channel());
    thread::scope(|scope| {
        scope.spawn(|| busy.upload(&host).unwrap());
        while probe.calls().iter().all(|call| call.name != "cuMemcpyHtoDAsync_v2") {
            thread::yield_now();
        }
        // This lands behind a copy that has the ring, and ends only after the next one.
        busy.add_callback(move || tell.send(released.recv_timeout(Duration::from_secs(60))).unwrap())
            .unwrap();
        stream().upload(&host[..16 * MIB]).unwrap();
        release.send(()).expect("the callback has not given up");
    });
    busy.synchronize().unwrap();
    assert_eq!(told.recv().unwrap(), Ok(()));
}

fn a_staged_copy_that_fails_leaves_nothing_running() {
    let (stream, host) = (stream(), noise(16 * MIB));
    let (mut buffer, probe) = (stream.upload(&host).unwrap(), Probe::process_wide());
    for call in ["cuMemcpyHtoDAsync_v2", "cuEventRecord", "cuEventSynchronize"] {
        probe.fail(call, 3, CUresult::CUDA_ERROR_UNKNOWN);
        assert_fails(stream.copy(&host, &mut buffer), ErrorKind::Other, &[call]);
        // A piece that was still under way would land on top of this.
        stream.fill(&mut buffer, 1).unwrap();
        stream.synchronize().unwrap();
        context().synchronize().unwrap();
        assert!(stream.download(&buffer).unwrap() == vec![1; host.len()]);
    }
    assert_eq!(probe.misuses(), []);
}
