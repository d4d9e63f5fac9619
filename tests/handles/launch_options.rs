//! Clusters, cooperative launches, programmatic dependent launches and priorities.

use std::sync::mpsc;
use std::thread;

use cuda_sim::Probe;
use cuda_wrap::{
    ArgList, DeviceSlice, ErrorKind, Kernel, LaunchConfig, RawArg, Result, Stream, Version, checked,
};

use crate::support::{Test, test};
use crate::{assert_fails, context, device, hopper, stream};

type OnWords = Kernel<(*mut u32,)>;

/// Those that capture are isolated, as a neighbour's wait for the whole context would break the capture.
pub fn tests() -> Vec<Test> {
    let captures_edges = |test: Test| {
        test.isolated().needs("driver 12.3", || cuda_wrap::driver_version().unwrap() >= Version::new(12, 3))
    };
    let tests = [
        test(blocks_of_a_cluster_share_their_memory),
        test(blocks_of_a_cooperative_launch_join),
        captures_edges(test(a_dependent_kernel_starts_early_and_waits)),
        test(a_kernel_that_cannot_wait_is_not_launched_early),
        test(every_way_to_launch_takes_options),
        #[cfg(feature = "runtime")]
        test(the_runtime_takes_options)
            .needs("cudart", || cuda_wrap::cuda_sys::runtime::LIBRARY.load().is_ok()),
        test(launches_with_options_are_ordered_on_any_thread),
        test(a_graph_keeps_and_updates_its_options).isolated(),
        test(a_graph_is_made_anew_for_other_priorities).isolated(),
        test(a_graph_is_made_anew_only_when_a_cluster_size_changes).isolated(),
        captures_edges(test(a_graph_is_made_anew_when_a_dependency_changes)),
        test(a_bad_cluster_names_its_limit),
        test(the_queries_give_the_limits_of_a_launch),
        test(a_config_shows_only_the_options_that_it_has),
        test(a_huge_block_is_an_error_in_a_callback_too),
        test(a_reset_is_an_error).isolated(),
        test(only_a_launch_with_options_pays_for_them).needs_simulator("it counts calls"),
        test(a_device_that_lacks_an_option_names_it)
            .env("CUDA_SIM_CLUSTERS", "0")
            .env("CUDA_SIM_COOPERATIVE_LAUNCH", "0")
            .needs_simulator("it changes the device"),
        test(an_old_driver_cannot_capture_a_dependent_launch)
            .env("CUDA_SIM_DRIVER_VERSION", "12020")
            .needs_simulator("it changes the driver"),
    ];
    tests.map(|test| test.needs("clusters", || device().cluster_launch().unwrap())).into()
}

/// Launches a kernel of `HOPPER_TESTING` that has a word for each block.
fn launch(name: &str, stream: &Stream, config: LaunchConfig, words: &mut DeviceSlice<u32>) -> Result<()> {
    assert!(words.len() >= config.grid().iter().product());
    // SAFETY: there are enough words. The tests launch only those as dependent that wait.
    unsafe { hopper::<(*mut u32,)>(name).launch(stream, config, (words,)) }
}

fn after(name: &str, config: LaunchConfig, len: u32) -> Vec<u32> {
    let stream = stream();
    let mut words = stream.upload(&Vec::from_iter(0..len)).unwrap();
    launch(name, &stream, config, &mut words).unwrap();
    stream.download(&words).unwrap()
}

/// A kernel with these directives that does nothing.
fn empty(directives: &str) -> Kernel<()> {
    let ptx = format!(".version 8.0\n.target sm_90\n.address_size 64\n.entry k() {directives} {{ ret; }}");
    context().load_ptx(&ptx).unwrap().kernel("k").unwrap()
}

fn try_empty(kernel: &Kernel<()>, config: LaunchConfig) -> Result<()> {
    // SAFETY: the kernel does nothing.
    unsafe { kernel.launch(&kernel.context().per_thread_stream(), config, ()) }
}

fn blocks_of_a_cluster_share_their_memory() {
    let rotated = |config| after("rotate_in_cluster", config, 8);
    assert_eq!(rotated(LaunchConfig::new(8, 70).with_cluster(4)), [1, 2, 3, 0, 5, 6, 7, 4]);
    assert_eq!(rotated(LaunchConfig::new((4, 2), 1).with_cluster((2, 2))), [1, 4, 3, 6, 5, 0, 7, 2]);
    assert_eq!(rotated(LaunchConfig::new(8, 1)), [0, 1, 2, 3, 4, 5, 6, 7]);
    let sent = after("send_in_cluster", LaunchConfig::new(3, 1).with_cluster(3), 12);
    assert_eq!(sent, [8, 9, 10, 11, 0, 1, 2, 3, 4, 5, 6, 7]);
}

fn blocks_of_a_cooperative_launch_join() {
    let expected = Vec::from_iter((1..200).chain([0]));
    for config in [LaunchConfig::new((50, 2, 2), 33), LaunchConfig::new(200, 1).with_cluster(2)] {
        assert_eq!(after("rotate_in_grid", config.cooperative(), 200), expected);
    }
}

/// Other tests' module loads would wait for the first kernel.
fn a_dependent_kernel_starts_early_and_waits() {
    let (stream, one) = (stream(), LaunchConfig::new(1, 1));
    for (config, before) in [(one, 1), (one.programmatic_dependent(), 0)] {
        let mut words = stream.zeros(3).unwrap();
        let mut step = || {
            stream.fill(&mut words, 0)?;
            launch("produce", &stream, one, &mut words)?;
            launch("consume", &stream, config, &mut words)?;
            stream.duplicate(&words)
        };
        let eager = step().unwrap();
        assert_eq!(stream.download(&eager).unwrap(), [1, before, 1]);
        let (mut graph, replayed) = stream.capture_with(step).unwrap();
        // SAFETY: the graph keeps its buffers.
        unsafe { graph.launch(&stream) }.unwrap();
        assert_eq!(stream.download(&replayed).unwrap(), [1, before, 1]);
    }
}

fn a_kernel_that_cannot_wait_is_not_launched_early() {
    let ptx = ".version 8.0\n.target sm_80\n.address_size 64\n.entry k() { ret; }";
    let (kernel, plain) = (context().load_ptx(ptx).unwrap().kernel("k").unwrap(), LaunchConfig::new(1, 1));
    for _ in 0..2 {
        let refused = try_empty(&kernel, plain.programmatic_dependent());
        assert_fails(refused, ErrorKind::Unsupported, &["launching \"k\"", "this one is for sm_80"]);
    }
    try_empty(&kernel, plain.with_priority(-1)).unwrap();
}

fn every_option() -> LaunchConfig {
    LaunchConfig::new(4, 1).with_cluster(4).with_priority(-1000).programmatic_dependent()
}

fn every_way_to_launch_takes_options() {
    let (stream, rotate): (_, OnWords) = (stream(), hopper("rotate_in_cluster"));
    let mut words = stream.upload(&[0_u32, 1, 2, 3]).unwrap();
    // SAFETY: each block touches one word, after its wait.
    unsafe {
        rotate.launch(&stream, every_option(), (&mut words,)).unwrap();
        rotate.launch_list(&stream, every_option(), ArgList::new().write(&mut words)).unwrap();
        rotate.launch_raw(&stream, every_option(), &[RawArg::write(&mut words)]).unwrap();
        rotate.launch(&stream, LaunchConfig::covering(0).with_cluster(4), (&mut words,)).unwrap();
    }
    assert_eq!(stream.download(&words).unwrap(), [3, 0, 1, 2]);
}

#[cfg(feature = "runtime")]
fn the_runtime_takes_options() {
    let (stream, rotate): (_, OnWords) = (stream(), hopper("rotate_in_cluster"));
    let mut words = stream.upload(&[0_u32, 1, 2, 3]).unwrap();
    // SAFETY: each block touches one word, after its wait.
    let mut launch = |config| unsafe { cuda_wrap::runtime::launch(&rotate, &stream, config, (&mut words,)) };
    launch(every_option()).unwrap();
    assert_fails(
        launch(every_option().with_cluster(3)),
        ErrorKind::InvalidInput,
        &["multiple of the cluster"],
    );
    assert_eq!(stream.download(&words).unwrap(), [1, 2, 3, 0]);
}

fn launches_with_options_are_ordered_on_any_thread() {
    let work = || {
        let streams = [stream(), stream(), stream()];
        let mut words = streams[0].upload(&[0, 1, 2, 3]).unwrap();
        for round in 0..9 {
            launch("rotate_in_cluster", &streams[round % 3], every_option(), &mut words).unwrap();
            let joined = LaunchConfig::new(4, 1).cooperative();
            launch("rotate_in_grid", &streams[round % 2], joined, &mut words.slice_mut(..).unwrap()).unwrap();
        }
        assert_eq!(streams[2].download(&words).unwrap(), [2, 3, 0, 1]);
    };
    thread::scope(|scope| _ = [(); 4].map(|()| scope.spawn(work)));
}

fn a_graph_keeps_and_updates_its_options() {
    let (stream, plain) = (stream(), LaunchConfig::new(4, 1));
    let mut words = stream.zeros(32).unwrap();
    launch("describe", &stream, plain, &mut words).unwrap();
    let mut graph = stream.capture(|| launch("describe", &stream, plain, &mut words)).unwrap();
    // Each step changes an option or the grid, which the driver may or may not be able to update in place.
    for (config, size, cooperative) in [
        (plain.with_cluster(2), 2, 0),
        (LaunchConfig::new(2, 1).with_cluster(2), 2, 0),
        (plain.with_cluster(2), 2, 0),
        (plain.with_cluster(4), 4, 0),
        (plain, 1, 0),
        (plain.cooperative(), 1, 1),
        (plain, 1, 0),
    ] {
        let record = || {
            assert!(hopper::<(*mut u32,)>("describe").max_cooperative_blocks(config)? >= 4);
            launch("describe", &stream, config, &mut words)
        };
        graph.update(&stream, record).unwrap();
        // SAFETY: the graph keeps its buffer.
        unsafe { graph.launch(&stream) }.unwrap();
        let described = stream.download(&words).unwrap();
        let clusters = config.grid()[0] as u32 / size;
        assert_eq!((described[2], described[4]), (size, 110 + clusters), "{config:?}");
        // A GPU can also call a grid valid that is not cooperative.
        assert!(described[7] >= cooperative);
    }
}

/// The driver refuses to update the priorities of a graph only if it runs its kernels at them.
fn a_graph_is_made_anew_for_other_priorities() {
    let (stream, plain) = (stream(), LaunchConfig::new(1, 1));
    let mut words = stream.zeros(8).unwrap();
    launch("describe", &stream, plain, &mut words).unwrap();
    let mut graph = stream.capture(|| launch("describe", &stream, plain, &mut words)).unwrap();
    let urgent = |priority| plain.with_priority(priority);
    for (config, is_new) in [(urgent(-1), true), (urgent(-1), false), (urgent(-2), true), (plain, true)] {
        let old = graph.as_raw();
        graph.update(&stream, || launch("describe", &stream, config, &mut words)).unwrap();
        assert_eq!(graph.as_raw() != old, is_new, "{config:?}");
    }
}

fn a_graph_is_made_anew_only_when_a_cluster_size_changes() {
    let (stream, free, fixed, plain) =
        (stream(), empty(""), empty(".reqnctapercluster 2"), LaunchConfig::new(4, 1));
    // SAFETY: the kernels do nothing.
    let pair = |second: &Kernel<()>, config| unsafe {
        free.launch(&stream, plain, ())?;
        second.launch(&stream, config, ())
    };
    let mut graph = stream.capture(|| pair(&free, plain)).unwrap();
    for (kernel, config, is_new) in [
        (&free, plain, false),
        (&free, plain.with_cluster(2), true),
        (&free, plain.with_cluster(2), false),
        (&free, LaunchConfig::new(8, 1).with_cluster(2), true),
        (&free, plain.with_cluster(4), true),
        (&fixed, plain, true),
        (&fixed, plain, false),
        (&free, plain, true),
    ] {
        let old = graph.as_raw();
        graph.update(&stream, || pair(kernel, config)).unwrap();
        assert_eq!(graph.as_raw() != old, is_new, "{config:?}");
    }
}

fn a_graph_is_made_anew_when_a_dependency_changes() {
    let (stream, plain) = (stream(), LaunchConfig::new(1, 1));
    let (mut words, early) = (stream.zeros(3).unwrap(), plain.programmatic_dependent());
    let step = |config, words: &mut DeviceSlice<u32>| {
        stream.fill(words, 0)?;
        launch("produce", &stream, plain, words)?;
        launch("consume", &stream, config, words)
    };
    step(plain, &mut words).unwrap();
    let mut graph = stream.capture(|| step(early, &mut words)).unwrap();
    for (config, is_new, before) in [(early, false, 0), (plain, true, 1), (plain, false, 1), (early, true, 0)]
    {
        let old = graph.as_raw();
        graph.update(&stream, || step(config, &mut words)).unwrap();
        // SAFETY: the graph keeps its buffer.
        unsafe { graph.launch(&stream) }.unwrap();
        assert_eq!(stream.download(&words).unwrap(), [1, before, 1], "{config:?}");
        assert_eq!(graph.as_raw() != old, is_new, "{config:?}");
    }
}

fn a_bad_cluster_names_its_limit() {
    let line = |grid: u32, cluster: i64| LaunchConfig::new(grid, 1).with_cluster(cluster);
    let free = empty("");
    for (config, part) in [
        (line(6, 4), "the grid is 6 × 1 × 1 blocks, but must be a multiple of the cluster of 4 × 1 × 1"),
        (line(4, 1).with_cluster((2, 2)), "a multiple of the cluster of 2 × 2 × 1"),
        (line(9, 9), "has 9 blocks, but the limit is 8; some devices take more after Kernel::allow_non"),
        (line(1, 0), "the cluster's x is 0, but must be at least 1"),
        (line(1, 1).with_cluster((0, 0, 0)), "the cluster's x is 0"),
        (line(1, 1).with_cluster((1, -2)), "the cluster's y is -2"),
        (line(1, 1 << 32 | 1), "the cluster's x is far beyond any device's limit"),
        (LaunchConfig::new((2, 65536), 1).with_cluster(2), "grid's y is 65536, but must be from 1 to 65535"),
        (LaunchConfig::new(2, 2000).with_cluster(2).cooperative(), "block's x is 2000"),
    ] {
        assert_fails(try_empty(&free, config), ErrorKind::InvalidInput, &["launching \"k\"", part]);
    }
    for (directives, good, part) in [
        (
            ".explicitcluster .reqnctapercluster 2",
            2,
            "is 4 × 1 × 1 blocks, but this kernel requires 2 × 1 × 1",
        ),
        (".maxclusterrank 3", 3, "has 4 blocks, but the limit is 3, from the kernel's __launch_bounds__"),
    ] {
        let kernel = empty(directives);
        assert_fails(try_empty(&kernel, line(12, 4)), ErrorKind::InvalidInput, &[part]);
        assert_fails(
            kernel.max_active_clusters(line(12, 4)),
            ErrorKind::InvalidInput,
            &["asking about", part],
        );
        assert_eq!(kernel.max_cluster_size(line(12, 4)).unwrap(), good);
        try_empty(&kernel, line(12, good.into())).unwrap();
    }
    let explicit = empty(".explicitcluster");
    assert_eq!(explicit.max_cluster_size(LaunchConfig::new(1, 1)).unwrap(), 8);
    try_empty(&explicit, line(4, 2)).unwrap();
}

fn the_queries_give_the_limits_of_a_launch() {
    let (kernel, kind) = (empty(""), ErrorKind::InvalidInput);
    // So much shared memory that few blocks fit, which the simulator runs quickly.
    let shape = |blocks: u32| LaunchConfig::new(blocks, 32).with_shared_memory(40 << 10);
    for cluster in [None, Some(4)] {
        let config =
            |blocks| cluster.map_or(shape(blocks), |size| shape(blocks).with_cluster(size)).cooperative();
        let (most, step) = (kernel.max_cooperative_blocks(config(1)).unwrap(), cluster.unwrap_or(1));
        try_empty(&kernel, config(most)).unwrap();
        let parts = [format!("the grid has {} blocks", most + step), format!("only the {most} that")];
        assert_fails(try_empty(&kernel, config(most + step)), kind, &[&parts[0], &parts[1]]);
    }
    let clusters = kernel.max_active_clusters(shape(1).with_cluster(2)).unwrap();
    assert!((1..=kernel.max_cooperative_blocks(shape(1)).unwrap() / 2).contains(&clusters));
    assert_eq!(empty(".reqnctapercluster 2").max_active_clusters(shape(1)).unwrap(), clusters);
    assert_fails(kernel.max_active_clusters(shape(1)), kind, &["has no cluster size"]);
    assert_fails(kernel.max_cluster_size(LaunchConfig::new(1, 0)), kind, &["block's x is 0"]);
    assert_fails(
        kernel.max_cooperative_blocks(shape(1).with_shared_memory(1 << 20)),
        kind,
        &["1048576 bytes"],
    );

    assert_eq!(kernel.max_cluster_size(shape(1)).unwrap(), 8);
    kernel.allow_non_portable_clusters().unwrap();
    let most = kernel.max_cluster_size(shape(1)).unwrap();
    try_empty(&kernel, shape(most).with_cluster(most)).unwrap();
    let refused = try_empty(&kernel, shape(most + 1).with_cluster(most + 1));
    assert_fails(refused, kind, &[&format!("the limit is {most} on this device")]);
}

fn a_config_shows_only_the_options_that_it_has() {
    let plain = "LaunchConfig { grid: [4, 1, 1], block: [1, 1, 1], shared_bytes: 0, idle: false";
    assert_eq!(format!("{:?}", LaunchConfig::new(4, 1)), format!("{plain} }}"));
    let options = "cluster: [4, 1, 1], programmatic_dependent: true, priority: -128";
    assert_eq!(format!("{:?}", every_option()), format!("{plain}, {options} }}"));
}

/// There the device cannot be asked for its limits.
fn a_huge_block_is_an_error_in_a_callback_too() {
    let (kernel, stream, (sender, outcome)) = (empty(""), stream(), mpsc::channel());
    let huge = LaunchConfig::new(1, (i64::MAX, 2));
    stream.add_callback(move || sender.send(try_empty(&kernel, huge)).unwrap()).unwrap();
    stream.synchronize().unwrap();
    assert_fails(outcome.recv().unwrap(), ErrorKind::InvalidInput, &["is out of range"]);
}

fn a_reset_is_an_error() {
    let (kernel, config) = (empty(""), every_option());
    try_empty(&kernel, config).unwrap();
    // SAFETY: none of our calls is under way.
    unsafe { checked::cuDevicePrimaryCtxReset_v2(device().as_raw()) }.unwrap();
    for outcome in [
        try_empty(&kernel, config),
        kernel.allow_non_portable_clusters(),
        kernel.max_cluster_size(config).map(drop),
        kernel.max_active_clusters(config).map(drop),
        kernel.max_cooperative_blocks(config).map(drop),
    ] {
        assert_fails(outcome, ErrorKind::ContextLost, &[]);
    }
}

fn only_a_launch_with_options_pays_for_them() {
    let kernel = empty("");
    let calls = |config| {
        try_empty(&kernel, config).unwrap();
        let probe = Probe::new();
        try_empty(&kernel, config).unwrap();
        Vec::from_iter(probe.calls().into_iter().map(|call| call.name))
    };
    let (plain, extended) = (calls(LaunchConfig::new(1, 1)), calls(every_option()));
    assert!(plain.contains(&"cuLaunchKernel") && extended.contains(&"cuLaunchKernelEx"));
    assert_eq!(plain.len(), extended.len(), "{extended:?}");
}

fn a_device_that_lacks_an_option_names_it() {
    let (kernel, one, kind) = (empty(""), LaunchConfig::new(1, 1), ErrorKind::Unsupported);
    for outcome in [
        try_empty(&kernel, one.with_cluster(1)),
        kernel.allow_non_portable_clusters(),
        kernel.max_cluster_size(one).map(drop),
        kernel.max_active_clusters(one).map(drop),
    ] {
        assert_fails(outcome, kind, &["device 0", "lacks clusters"]);
    }
    assert_fails(try_empty(&kernel, one.cooperative()), kind, &["lacks cooperative launches"]);
    assert_fails(kernel.max_cooperative_blocks(one), kind, &["lacks cooperative launches"]);
    try_empty(&kernel, one.with_priority(-1)).unwrap();
}

fn an_old_driver_cannot_capture_a_dependent_launch() {
    let stream = stream();
    let mut words = stream.upload(&[0, 1, 2, 3]).unwrap();
    let mut rotate = || launch("rotate_in_cluster", &stream, every_option(), &mut words);
    rotate().unwrap();
    assert_fails(stream.capture(rotate), ErrorKind::Unsupported, &["needs driver 12.3, but this is 12.2"]);
}
