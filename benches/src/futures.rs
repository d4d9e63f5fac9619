//! Futures beside cuda-async's. That reads its settings once, so each row runs in a process of its own.

use std::hint::spin_loop;
use std::process::Command;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::time::{Duration, Instant};
use std::{env, thread};

use cuda_async::futures::executor::{LocalPool, block_on};
use cuda_async::futures::task::LocalSpawnExt;
use cuda_async::prelude::{DeviceOp, value, with_context};
use cuda_async::scheduling_policies::SingleStream;
use cuda_wrap::{ContextFlags, LaunchConfig};

use crate::table::time;
use crate::{Failure, Rig};

/// Tells a child process which library to run, and ours with which flag.
const CONTENDER: &str = "CUDA_WRAP_BENCH_FUTURES";
const STREAMS: usize = 8;
const TASKS: usize = 64;

/// The kernel runs for so many nanoseconds, and then sets a word unless its address is null.
const PTX: &str = "
    .version 8.0
    .target sm_50
    .address_size 64
    .visible .entry run_for(.param .u64 nanoseconds, .param .u64 flag) {
        .reg .b64 start, now, length, address;
        .reg .pred p;
        ld.param.u64 length, [nanoseconds];
        ld.param.u64 address, [flag];
        mov.u64 start, %globaltimer;
    again:
        mov.u64 now, %globaltimer;
        sub.u64 now, now, start;
        setp.lt.u64 p, now, length;
        @p bra again;
        setp.ne.u64 p, address, 0;
        @p st.volatile.global.u32 [address], 1;
        ret;
    }";

type Row = (&'static str, &'static str, Option<(&'static str, &'static str)>);

const ROWS: [Row; 6] = [
    ("cuda-wrap", "default", None),
    ("cuda-wrap, `SCHED_SPIN`", "spin", None),
    ("cuda-async", "peer", None),
    ("cuda-async, no spinning in `poll`", "peer", Some(("CUDA_ASYNC_SPIN_BUDGET_US", "0"))),
    ("cuda-async, spinning host functions", "peer", Some(("CUDA_ASYNC_HOST_SYNC", "spin"))),
    ("cuda-async, blocking host functions", "peer", Some(("CUDA_ASYNC_HOST_SYNC", "block"))),
];

pub fn beside_cuda_async(rig: &Rig) -> Result<(), Failure> {
    match env::var(CONTENDER).as_deref() {
        Ok("peer") => return peer(rig),
        Ok("spin") => return ours(rig, ContextFlags::SCHED_SPIN),
        Ok(_) => return ours(rig, ContextFlags::default()),
        Err(_) => {}
    }
    println!(
        "\n| Futures | Wakes after a kernel of 20 µs | Of 200 µs | Of 2 ms | Of 20 ms | CPU in a 1 s wait \
         | Requests a second, empty | Of 100 µs | Of 2 ms |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for (name, contender, setting) in ROWS {
        let mut child = Command::new(env::current_exe()?);
        let output = child.arg("futures").env(CONTENDER, contender).envs(setting).output()?;
        let text = if output.status.success() { output.stdout } else { output.stderr };
        println!("| {name} | {} |", String::from_utf8_lossy(&text).lines().last().unwrap_or("no output"));
    }
    Ok(())
}

fn ours(rig: &Rig, flags: ContextFlags) -> Result<(), Failure> {
    rig.context.device().set_primary_context_flags(flags)?;
    let kernel = rig.context.load_ptx(PTX)?.kernel::<(u64, u64)>("run_for")?;
    let streams = (0..STREAMS).map(|_| rig.context.stream()).collect::<Result<Vec<_>, _>>()?;
    let (kernel, streams) = (&*Box::leak(Box::new(kernel)), &*streams.leak());
    measure(rig, move |stream, nanoseconds, flag| async move {
        // SAFETY: the flag is null, or a pinned word that outlives the request.
        unsafe { kernel.launch(&streams[stream], LaunchConfig::new(1, 1), (nanoseconds, flag)) }?;
        Ok(streams[stream].finished().await?)
    })
}

fn peer(rig: &Rig) -> Result<(), Failure> {
    let context = rig.core.context();
    let function = context.load_module_from_ptx_src(PTX)?.load_function("run_for")?;
    let streams = (0..STREAMS).map(|_| SingleStream::new(context)).collect::<Result<Vec<_>, _>>()?;
    let (function, streams) = (&*Box::leak(Box::new(function)), &*streams.leak());
    measure(rig, move |stream, mut nanoseconds, mut flag| async move {
        let launch = with_context(move |context| {
            let (one, stream) = ((1, 1, 1), context.get_cuda_stream());
            let params = &mut [(&raw mut nanoseconds).cast(), (&raw mut flag).cast()];
            // SAFETY: the flag is null, or a pinned word that outlives the request.
            value(unsafe { cuda_core::launch_kernel_on_stream(function, one, one, 0, stream, params) })
        });
        Ok(launch.schedule(&streams[stream])?.await??)
    })
}

/// Prints a row's cells. `request` launches the kernel on the stream of that number, and awaits it.
fn measure<F: Future<Output = Result<(), Failure>>>(
    rig: &Rig,
    request: impl Fn(usize, u64, u64) -> F + Copy + 'static,
) -> Result<(), Failure> {
    let mut cells = Vec::new();
    for (micros, rounds) in [(20, 1001), (200, 501), (2000, 101), (20_000, 21)] {
        let wait = |nanoseconds, flag| block_on(request(0, nanoseconds, flag));
        cells.push(time(time_to_wake(rig, micros, rounds, wait)?.as_secs_f64()));
    }
    let (start, before) = (Instant::now(), cpu_time());
    block_on(request(0, 1_000_000_000, 0))?;
    cells.push(format!("{:.1}%", (cpu_time() - before).div_duration_f64(start.elapsed()) * 100.0));

    for (micros, each) in [(0, 100), (100, 50), (2000, 5)] {
        let mut rates = [0.0; 7];
        for rate in &mut rates {
            let (mut executor, start) = (LocalPool::new(), Instant::now());
            for task in 0..TASKS {
                executor.spawner().spawn_local(async move {
                    for _ in 0..each {
                        request(task % STREAMS, micros * 1000, 0).await.unwrap();
                    }
                })?;
            }
            executor.run();
            *rate = (TASKS * each) as f64 / start.elapsed().as_secs_f64();
        }
        rates.sort_by(f64::total_cmp);
        cells.push(format!("{:.0}", rates[rates.len() / 2]));
    }
    println!("{}", cells.join(" | "));
    Ok(())
}

/// The median time from a kernel's last store, as a spinning thread sees it, until the task has gone on. The
/// kernels take from 0.75 to 1.25 times `micros`, so that no timer can keep in step with them.
fn time_to_wake(
    rig: &Rig,
    micros: u64,
    rounds: u64,
    wait: impl Fn(u64, u64) -> Result<(), Failure>,
) -> Result<Duration, Failure> {
    let (pinned, start) = (rig.context.pinned_zeros::<u32>(1)?, Instant::now());
    let mut address = 0;
    // SAFETY: the word is pinned, the out-pointer is valid, and the host touches the word only as an atomic.
    let flag = unsafe {
        cuda_wrap::checked::cuMemHostGetDevicePointer(&raw mut address, pinned.as_raw().cast(), 0)?;
        AtomicU32::from_ptr(pinned.as_raw())
    };
    let (now, ended, stop) =
        (|| start.elapsed().as_nanos() as u64, AtomicU64::new(0), AtomicBool::new(false));
    let round = |round: u64| {
        wait(micros * (750 + round * 193 % 501), address)?;
        let woken = now();
        while ended.load(SeqCst) == 0 {
            spin_loop();
        }
        Ok(woken.saturating_sub(ended.swap(0, SeqCst)))
    };
    let mut delays = thread::scope(|scope| {
        scope.spawn(|| {
            while !stop.load(SeqCst) {
                if flag.load(SeqCst) != 0 {
                    flag.store(0, SeqCst);
                    ended.store(now(), SeqCst);
                }
            }
        });
        let delays: Result<Vec<_>, Failure> = (0..rounds).map(round).collect();
        stop.store(true, SeqCst);
        delays
    })?;
    delays.sort_unstable();
    Ok(Duration::from_nanos(delays[delays.len() / 2]))
}

/// What all threads of the process have used.
fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the out-pointer is valid.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}
