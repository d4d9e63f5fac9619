//! Clusters, cooperative launches and the other attributes of `cuLaunchKernelEx`.

use std::ffi::CString;

use CUfunction_attribute as Attribute;
use CUlaunchAttributeID as Id;

use crate::prelude::*;

const KERNELS: &str = concat!(include_str!("../../kernels/hopper/hopper_testing.ptx"), "\0");
const FIXED: &str = ".explicitcluster .reqnctapercluster 2";

pub fn tests() -> Vec<Test> {
    let tests = [
        fact(a_cluster_must_fit_its_grid_and_its_kernel),
        fact(the_occupancy_of_clusters),
        fact(a_cooperative_grid_must_be_resident),
        fact(blocks_know_their_place_in_a_cluster),
        fact(a_refused_launch_ends_a_capture_and_a_query_does_not),
        fact(an_update_can_change_some_attributes),
        fact(a_node_tells_the_attributes_of_its_launch),
        fact(a_dependent_launch_is_captured_as_a_programmatic_edge).since(12030),
        fact(an_update_cannot_take_a_cluster_away),
        fact(a_block_that_has_exited_has_no_shared_memory).isolated(),
        fact(the_simulator_refuses_tensor_maps_by_name)
            .check(|output| {
                assert!(output.status.success(), "{output:?}");
                assert_mentions(&output.stderr, &["cuTensorMapEncodeTiled: the simulator does not model"]);
            })
            .needs_simulator("it has no TMA"),
    ];
    let has_clusters =
        || device_count() > 0 && attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 1;
    tests.map(|test| test.needs("clusters", has_clusters)).into()
}

fn kernel(name: &CStr) -> CUfunction {
    function_of(get!(|module| cuModuleLoadData(module, KERNELS.as_ptr().cast())), name)
}

/// A kernel with these directives that does nothing.
fn empty(directives: &str) -> CUfunction {
    let ptx = format!(".version 8.0\n.target sm_90\n.address_size 64\n.entry k() {directives} {{ ret; }}");
    let ptx = CString::new(ptx).unwrap();
    function_of(get!(|module| cuModuleLoadData(module, ptx.as_ptr().cast())), c"k")
}

#[derive(Clone)]
struct Launch(CUlaunchConfig, Vec<CUlaunchAttribute>);

/// `blocks` blocks of one thread, on the legacy stream.
fn line(blocks: u32) -> Launch {
    let grid = CUlaunchConfig { gridDimX: blocks, gridDimY: 1, gridDimZ: 1, ..Default::default() };
    Launch(CUlaunchConfig { blockDimX: 1, blockDimY: 1, blockDimZ: 1, ..grid }, Vec::new())
}

impl Launch {
    fn changed(mut self, change: impl FnOnce(&mut CUlaunchConfig)) -> Self {
        change(&mut self.0);
        self
    }

    fn threads(self, threads: u32) -> Self {
        self.changed(|config| config.blockDimX = threads)
    }

    fn shared(self, bytes: u32) -> Self {
        self.changed(|config| config.sharedMemBytes = bytes)
    }

    fn on(self, stream: CUstream) -> Self {
        self.changed(|config| config.hStream = stream)
    }

    /// Adds an attribute whose value starts with these words.
    fn with(mut self, id: Id, [x, y, z]: [u32; 3]) -> Self {
        let mut attribute = CUlaunchAttribute { id, ..Default::default() };
        (attribute.value.clusterDim.x, attribute.value.clusterDim.y, attribute.value.clusterDim.z) =
            (x, y, z);
        self.1.push(attribute);
        self
    }

    fn cluster(self, size: [u32; 3]) -> Self {
        self.with(Id::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, size)
    }

    fn by(self, blocks: u32) -> Self {
        self.cluster([blocks, 1, 1])
    }

    fn cooperative(self) -> Self {
        self.with(Id::CU_LAUNCH_ATTRIBUTE_COOPERATIVE, [1, 0, 0])
    }

    fn priority(self, priority: i32) -> Self {
        self.with(Id::CU_LAUNCH_ATTRIBUTE_PRIORITY, [priority as u32, 0, 0])
    }

    fn config(&mut self) -> CUlaunchConfig {
        CUlaunchConfig { attrs: self.1.as_mut_ptr(), numAttrs: self.1.len() as u32, ..self.0 }
    }

    /// Launches a kernel that takes one address, or nothing.
    fn run_on(mut self, function: CUfunction, mut address: CUdeviceptr) -> &'static str {
        let mut arguments = [(&raw mut address).cast()];
        crate::facts::name(call!(cuLaunchKernelEx(
            &self.config(),
            function,
            arguments.as_mut_ptr(),
            null_mut()
        )))
    }

    fn run(self, function: CUfunction) -> &'static str {
        self.run_on(function, 0)
    }

    fn active_clusters(mut self, function: CUfunction) -> Result<i32, &'static str> {
        let mut count = -1;
        answer(call!(cuOccupancyMaxActiveClusters(&mut count, function, &self.config())), count)
    }

    fn largest_cluster(mut self, function: CUfunction) -> Result<i32, &'static str> {
        let mut size = -1;
        answer(call!(cuOccupancyMaxPotentialClusterSize(&mut size, function, &self.config())), size)
    }
}

fn answer(status: CUresult, value: i32) -> Result<i32, &'static str> {
    if status == CUresult::CUDA_SUCCESS { Ok(value) } else { Err(crate::facts::name(status)) }
}

fn allow_large_clusters(function: CUfunction) {
    must!(cuFuncSetAttribute(function, Attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
}

fn multiprocessors() -> i32 {
    attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
}

fn a_cluster_must_fit_its_grid_and_its_kernel() {
    let _scope = scope();
    let (free, fixed, explicit, bounded) =
        (empty(""), empty(FIXED), empty(".explicitcluster"), empty(".maxclusterrank 4"));
    let (good, bad) = ("SUCCESS", "INVALID_CLUSTER_SIZE");
    same!([1, 3, 8, 9, 16].map(|size| line(2 * size).by(size).run(free)), [good, good, good, bad, bad]);
    same!([1, 2, 4].map(|size| line(2 * size).by(size).run(fixed)), [bad, good, bad]);
    same!([4, 8].map(|size| line(2 * size).by(size).run(bounded)), [good, bad]);
    same!((line(2).run(explicit), line(2).by(1).run(explicit)), (bad, good));
    same!(line(3).by(2).run(free), bad);
    same!([[0, 0, 0], [2, 0, 0], [0, 1, 1]].map(|size| line(4).cluster(size).run(free)), [good, bad, bad]);
    allow_large_clusters(free);
    same!([9, 16, 17].map(|size| line(2 * size).by(size).run(free)), [good, good, bad]);
    same!([-1000, 1000].map(|priority| line(1).priority(priority).run(free)), [good; 2]);
    must!(cuCtxSynchronize());
}

fn the_occupancy_of_clusters() {
    let _scope = scope();
    let (free, fixed, bounded) = (empty(""), empty(FIXED), empty(".maxclusterrank 4"));
    let bad = Err("INVALID_CLUSTER_SIZE");
    same!([free, fixed, bounded].map(|kernel| line(16).threads(32).largest_cluster(kernel)), [Ok(8); 3]);
    same!(line(16).largest_cluster(empty(".explicitcluster")), bad);
    same!(line(16).threads(32).active_clusters(free), Ok(0));
    same!(line(8).threads(32).by(8).active_clusters(bounded), bad);
    same!(line(3).threads(32).by(2).active_clusters(free), bad);
    same!(line(2).threads(2000).by(2).active_clusters(free), Ok(0));
    same!(line(2).threads(0).by(2).active_clusters(free), Err("INVALID_VALUE"));
    same!(line(1).threads(32).by(1).active_clusters(free), Ok(8 * multiprocessors()));
    same!(line(18).threads(32).by(9).active_clusters(free), bad);
    same!(line(8).threads(32).by(4).active_clusters(fixed), bad);
    // Any two multiprocessors make a pair. Larger clusters leave some unused, by a number that depends on the chip.
    let full = |size| line(size).threads(1024).by(size).active_clusters(free).unwrap() * size as i32;
    same!(full(2), 2 * multiprocessors());
    holds!((multiprocessors()..=2 * multiprocessors()).contains(&full(8)));
    allow_large_clusters(free);
    same!(line(16).threads(32).largest_cluster(free), Ok(16));
}

fn a_cooperative_grid_must_be_resident() {
    let _scope = scope();
    let (free, too_large) = (empty(""), "COOPERATIVE_LAUNCH_TOO_LARGE");
    let shape = |blocks: i32| line(blocks as u32).threads(32).shared(40 << 10).cooperative();
    let most = multiprocessors()
        * get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, free, 32, 40 << 10));
    same!([most, most + 1].map(|blocks| shape(blocks).run(free)), ["SUCCESS", too_large]);
    let most = 4 * shape(4).by(4).active_clusters(free).unwrap();
    same!([most, most + 4].map(|blocks| shape(blocks).by(4).run(free)), ["SUCCESS", too_large]);
    same!(line(1).threads(2000).cooperative().run(free), "INVALID_VALUE");
    same!(line(1).shared(100 << 10).cooperative().run(free), too_large);

    let mut memory = holding(&[0, 1, 2]);
    let mut arguments = [(&raw mut memory).cast()];
    must!(cuLaunchCooperativeKernel(
        kernel(c"rotate_in_grid"),
        3,
        1,
        1,
        40,
        1,
        1,
        0,
        LEGACY,
        arguments.as_mut_ptr()
    ));
    same!(words(memory), [1, 2, 0]);
}

fn blocks_know_their_place_in_a_cluster() {
    let _scope = scope();
    let (describe, memory) = (kernel(c"describe"), plain(4096));
    let of_block = |launch: Launch, block: u64| {
        same!(launch.run_on(describe, memory), "SUCCESS");
        words::<7>(memory + 32 * block)
    };
    same!(of_block(line(2), 1), [0, 0, 1, 1, 112, 0, 0]);
    same!(of_block(line(2).by(1), 1), [1, 0, 1, 1, 112, 0, 0]);
    same!(of_block(line(2).by(2).cooperative(), 1), [1, 1, 2, 0, 111, 1, 1]);
    // Only here is the grid's validity defined: a GPU can report it after any earlier cooperative launch.
    same!(word(memory + 28), 1);
    let cube = line(4).changed(|config| (config.gridDimY, config.gridDimZ) = (6, 2)).cluster([2, 2, 2]);
    // The block at (2, 5, 1).
    same!(of_block(cube, 46), [1, 6, 8, 21, 132, 110, 7]);
}

fn a_refused_launch_ends_a_capture_and_a_query_does_not() {
    let _scope = scope();
    let (free, stream) = (empty(""), blocking_stream());
    capture(stream, || {
        holds!(line(2).by(2).active_clusters(free).is_ok());
        same!(line(8).largest_cluster(free), Ok(8));
    });
    for (launch, status) in [
        (line(3).by(2), "INVALID_CLUSTER_SIZE"),
        (line(100_000).cooperative(), "COOPERATIVE_LAUNCH_TOO_LARGE"),
    ] {
        must!(cuStreamBeginCapture(stream, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
        same!(launch.on(stream).run(free), status);
        returns!(STREAM_CAPTURE_INVALIDATED: cuStreamEndCapture(stream, &mut null_mut()));
    }
}

fn an_update_can_change_some_attributes() {
    let _scope = scope();
    let (free, stream) = (empty(""), stream());
    let graph = |launch: Launch| capture(stream, || same!(launch.on(stream).run(free), "SUCCESS"));
    let update = |old, new, flags| {
        let (old, mut outcome) = (graph(old), CUgraphExecUpdateResultInfo::default());
        let executable = get!(|executable| cuGraphInstantiateWithFlags(executable, old, flags));
        call!(cuGraphExecUpdate_v2(executable, graph(new), &mut outcome));
        outcome.result
    };
    let (good, refused) = (
        CUgraphExecUpdateResult::CU_GRAPH_EXEC_UPDATE_SUCCESS,
        CUgraphExecUpdateResult::CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED,
    );
    same!(update(line(4).by(2), line(8).by(2), 0), good);
    same!(update(line(4), line(4).cooperative(), 0), refused);
    // Flag 8 makes the graph use the priorities of its nodes.
    same!([0, 8].map(|flags| update(line(1).priority(-1), line(1).priority(-2), flags)), [good, refused]);
}

fn a_node_tells_the_attributes_of_its_launch() {
    let _scope = scope();
    let (free, stream) = (empty(""), stream());
    let asked = |launch: Launch, kernel| {
        let graph = capture(stream, || same!(launch.on(stream).run(kernel), "SUCCESS"));
        let node = get!(|node| cuGraphGetNodes(graph, node, &mut 1));
        [Id::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, Id::CU_LAUNCH_ATTRIBUTE_COOPERATIVE].map(|id| {
            let value = get!(|value| cuGraphKernelNodeGetAttribute(node, id, value));
            // SAFETY: both attributes start with a word.
            unsafe { value.clusterDim.x }
        })
    };
    same!(asked(line(4), free), [0, 0]);
    same!(asked(line(4).by(2).cooperative(), free), [2, 1]);
    same!(asked(line(4), empty(FIXED)), [2, 0]);
}

fn a_dependent_launch_is_captured_as_a_programmatic_edge() {
    let _scope = scope();
    let (free, stream) = (empty(""), stream());
    let edge_before = |second: Launch| {
        let graph = capture(stream, || {
            same!([line(1), second].map(|launch| launch.on(stream).run(free)), ["SUCCESS"; 2]);
        });
        let (mut nodes, mut count, mut edge) = ([null_mut(); 2], 0, CUgraphEdgeData::default());
        must!(cuGraphGetNodes(graph, nodes.as_mut_ptr(), &mut 2));
        must!(cuGraphNodeGetDependencies_v2(nodes[1], null_mut(), null_mut(), &mut count));
        must!(cuGraphNodeGetDependencies_v2(nodes[1], &mut null_mut(), &mut edge, &mut count));
        (count, edge.type_, edge.from_port)
    };
    let dependent = line(1).with(Id::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, [1, 0, 0]);
    same!(edge_before(line(1)), (1, 0, 0));
    same!(edge_before(dependent), (1, 1, 1));
}

fn an_update_cannot_take_a_cluster_away() {
    let _scope = scope();
    let (describe, stream, memory) = (kernel(c"describe"), stream(), plain(4096));
    let graph =
        |launch: Launch| capture(stream, || same!(launch.on(stream).run_on(describe, memory), "SUCCESS"));
    let executable = instantiate(graph(line(4).by(2)));
    let status =
        call!(cuGraphExecUpdate_v2(executable, graph(line(4)), &mut CUgraphExecUpdateResultInfo::default()));
    // The simulator refuses what a GPU gets wrong without a word.
    same!(crate::facts::name(status), if simulated() { "NOT_SUPPORTED" } else { "SUCCESS" });
    must!(cuGraphLaunch(executable, LEGACY));
    same!(word(memory + 8), 2);
}

fn a_block_that_has_exited_has_no_shared_memory() {
    context();
    let kernel = kernel(c"read_too_late");
    same!(line(2).by(2).run_on(kernel, holding(&[1])), "SUCCESS");
    returns!(LAUNCH_FAILED: cuCtxSynchronize());
    same!(line(2).by(2).active_clusters(kernel), Err("LAUNCH_FAILED"));
}

fn the_simulator_refuses_tensor_maps_by_name() {
    context();
    same!(attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED), 0);
    returns!(NOT_SUPPORTED: cuTensorMapEncodeTiled(
        &mut CUtensorMap::default(),
        CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_UINT8,
        1,
        plain(16) as *mut c_void,
        &16,
        &0,
        &16,
        &1,
        CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
        CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_NONE,
        CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_NONE,
        CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE
    ));
}
