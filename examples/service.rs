//! Serves 64 requests at once on one thread. Some are stuck behind slow work, and time out without holding up
//! the others.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use cuda_wrap::{Device, Kernel, LaunchConfig, Result, Stream};
use cuda_wrap_examples::arithmetic;
use tokio::task::JoinSet;
use tokio::time::timeout;

const REQUESTS: usize = 64;
const STREAMS: usize = 8;
const LEN: usize = 256;

type Scale = Kernel<(*mut f32, f32, u32)>;

/// Nothing here blocks the thread, and neither does dropping it at the `await`.
async fn double(stream: &Stream, scale: &Scale, input: &[f32]) -> Result<Vec<f32>> {
    let (mut buffer, len) = (stream.enqueue_upload(input)?, input.len());
    // SAFETY: `scale` touches `len` elements.
    unsafe { scale.launch(stream, LaunchConfig::covering(len), (&mut buffer, 2.0, len as u32))? };
    stream.download_async(&buffer).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let context = Device::get(0)?.primary_context()?;
    // Loading waits for the whole context, so it belongs to the start.
    let scale = arithmetic::Kernels::load(&context)?.scale;
    let streams = (0..STREAMS).map(|_| context.stream()).collect::<Result<Vec<_>>>()?;

    // In place of a long kernel, a callback holds the first stream up until every request has ended.
    let (release, released) = mpsc::channel::<()>();
    streams[0].add_callback(move || _ = released.recv_timeout(Duration::from_secs(60)))?;

    let (mut requests, start) = (JoinSet::new(), Instant::now());
    for id in 0..REQUESTS {
        let (stream, scale) = (streams[id % STREAMS].clone(), scale.clone());
        let patience = Duration::from_millis(if id % STREAMS == 0 { 10 } else { 30_000 });
        requests
            .spawn(async move { (id, timeout(patience, double(&stream, &scale, &[id as f32; LEN])).await) });
    }
    let (mut served, mut timed_out) = (0, 0);
    while let Some(request) = requests.join_next().await {
        let (id, Ok(output)) = request? else {
            timed_out += 1;
            continue;
        };
        assert_eq!(output?, [2.0 * id as f32; LEN]);
        served += 1;
    }
    println!(
        "served {served} requests on {STREAMS} streams, and {timed_out} timed out, in {:?}",
        start.elapsed()
    );

    // The work of a request that timed out still runs. Its memory is released after that.
    drop(release);
    streams[0].finished().await?;
    println!("the slow stream has caught up");
    Ok(())
}
