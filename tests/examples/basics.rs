use crate::support::{Test, assert_mentions, example};

pub fn tests() -> Vec<Test> {
    vec![
        example("cluster", &[], |output| {
            let refusals =
                ["must be a multiple of the cluster of 4 × 1 × 1", "a cooperative launch can have only"];
            assert_mentions(&output.stdout, &["a cluster can have 8 blocks", "as on the CPU"]);
            assert_mentions(&output.stdout, &refusals);
        })
        .needs("clusters", || cuda_wrap::Device::get(0).unwrap().cluster_launch().unwrap()),
        example("context_stack", &[], |output| {
            let stacks = output.stdout.lines().filter(|line| line.ends_with(']'));
            let depths: Vec<_> = stacks.map(|line| line.matches("on device 0").count()).collect();
            assert_eq!(depths, [0, 1, 2, 2, 1, 0]);
            assert_mentions(
                &output.stdout,
                &["added 1000 floats; all match the CPU", "empty and nothing leaked"],
            );
        }),
        example("graph", &[], |output| {
            let parts = ["refused: cannot copy to host memory", "captured: [0, 10, 20]", "[500, 510, 520]"];
            assert_mentions(&output.stdout, &parts);
        }),
        #[cfg(all(feature = "cublas", feature = "half"))]
        example("transformer", &[], |output| {
            assert_mentions(
                &output.stdout,
                &["eagerly:    [1, ", "as a graph: [1, ", "all 576 logits match the CPU"],
            );
        })
        .needs("cuBLAS", crate::workflows::has_cublas),
        example("texture", &[], |output| {
            assert_eq!(output.stdout.lines().filter(|line| line.len() == 34).count(), 16);
            assert_mentions(&output.stdout, &["*#%@%#*", "all 1024 pixels match the CPU"]);
        }),
        example("pipeline", &[], |output| {
            assert_mentions(
                &output.stdout,
                &["doubled 10000 floats in 5 chunks on 2 streams; the last is 19998"],
            );
        }),
    ]
}
