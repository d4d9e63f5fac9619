//! Finds the median of some numbers with three kernels, each launched with an option: a histogram in the shared
//! memory of a cluster, running sums with `grid.sync()`, and a search that starts while those are still under way.

use cuda_wrap::{Device, LaunchConfig};
use cuda_wrap_examples::cluster;

const BINS: u32 = 256;
const COUNT: u32 = 10_000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let device = Device::get(0)?;
    if !device.cluster_launch()? {
        return Err(
            format!("{} has no clusters; CUDA_SIM=1 runs this on the simulator", device.name()?).into()
        );
    }
    let context = device.primary_context()?;
    let stream = context.stream()?;
    let cluster::Kernels { histogram, running_sum, median } = cluster::Kernels::load(&context)?;

    let mut numbers: Vec<u32> = (0..COUNT).map(|i| (i % 251) * (i % 241) / 256).collect();
    let values = stream.upload(&numbers)?;
    let (mut bins, mut found) = (stream.zeros::<u32>(BINS as usize)?, stream.zeros::<u32>(1)?);

    // Each of a cluster's four blocks holds a quarter of the bins.
    let per_block = BINS / 4;
    let clustered = |blocks| {
        LaunchConfig::new(blocks, 128)
            .with_cluster(4)
            .with_shared_memory(per_block as usize * size_of::<u32>())
    };
    let one_each = LaunchConfig::covering_with(BINS, 64);
    let most = running_sum.max_cooperative_blocks(one_each)?;
    println!("a cluster can have {} blocks", histogram.max_cluster_size(clustered(8))?);
    println!("{} clusters of 4 run at a time", histogram.max_active_clusters(clustered(8))?);
    println!("a cooperative launch can have {most} blocks");

    let urgent = *context.stream_priorities()?.start();
    // SAFETY: the kernels stay within `COUNT` values, `BINS` bins and one result, and `median` waits for
    // `running_sum` before it touches memory.
    unsafe {
        histogram.launch(&stream, clustered(8), (&values, COUNT, &mut bins, per_block))?;
        running_sum.launch(&stream, one_each.cooperative(), (&mut bins, BINS))?;
        median.launch(
            &stream,
            one_each.programmatic_dependent().with_priority(urgent),
            (&bins, BINS, &mut found),
        )?;
    }
    let found = stream.download(&found)?[0];
    numbers.sort_unstable();
    assert_eq!(found, numbers[(numbers.len() - 1) / 2]);
    println!("the median of {COUNT} numbers is {found}, as on the CPU");

    // SAFETY: as above. Both launches are refused.
    let refused = unsafe {
        [
            histogram.launch(&stream, clustered(6), (&values, COUNT, &mut bins, per_block)),
            running_sum.launch(&stream, LaunchConfig::new(most + 1, 64).cooperative(), (&mut bins, BINS)),
        ]
    };
    for error in refused.into_iter().filter_map(Result::err) {
        println!("refused: {error}");
    }
    Ok(())
}
