//! Graphs that are inspected, built node by node, cloned and updated.

use std::ffi::CString;

use crate::prelude::*;
use crate::support::Scratch;

pub fn tests() -> Vec<Test> {
    vec![
        fact(a_captured_graph_lists_its_nodes_and_edges).since(12030).isolated(),
        lone_fact(a_capture_tells_its_last_nodes).since(12030),
        lone_fact(a_built_graph_runs_in_the_order_of_its_edges).since(12030),
        lone_fact(bad_nodes_and_edges_are_refused).since(12030),
        lone_fact(an_update_needs_the_same_shape),
        lone_fact(an_update_keeps_the_direction_of_a_copy_and_the_shape_of_a_memset),
        lone_fact(an_update_leaves_earlier_launches_alone),
        lone_fact(a_dot_file_has_the_nodes_and_the_edges),
        fact(a_captured_allocation_has_attributes_only_after_a_launch).isolated(),
        lone_fact(instantiation_checks_its_flags),
    ]
}

/// Asks for a list of at most eight nodes.
pub fn listed(ask: impl FnOnce(*mut CUgraphNode, &mut usize)) -> Vec<CUgraphNode> {
    let (mut nodes, mut count) = ([null_mut(); 8], 8);
    ask(nodes.as_mut_ptr(), &mut count);
    nodes[..count].to_vec()
}

fn a_captured_graph_lists_its_nodes_and_edges() {
    context();
    let (main, side, store, memory, host) = (stream(), stream(), store(), plain(16), pinned(4));
    let graph = capture(main, || {
        must!(cuMemsetD32Async(memory, 1, 4, main));
        follow(side, main);
        must!(launch(store, side, memory, 2));
        must!(cuMemcpyDtoHAsync(host, memory + 4, 4, main));
        follow(main, side);
        must!(cuLaunchHostFunc(main, Some(count_up), host));
        must!(cuMemFreeAsync(pooled(8, main), main));
    });
    let nodes = listed(|nodes, count| must!(cuGraphGetNodes(graph, nodes, count)));
    let kinds: Vec<_> = nodes.iter().map(|&node| get!(|kind| cuGraphNodeGetType(node, kind)).0).collect();
    same!(kinds, [2, 0, 1, 3, 10, 11]);
    same!(listed(|out, count| must!(cuGraphGetRootNodes(graph, out, count))), [nodes[0]]);
    same!(
        listed(|out, count| must!(cuGraphNodeGetDependentNodes_v2(nodes[0], out, null_mut(), count))),
        nodes[1..3]
    );
    same!(
        listed(|out, count| must!(cuGraphNodeGetDependencies_v2(nodes[3], out, null_mut(), count))),
        [nodes[2], nodes[1]]
    );
    let mut to = [null_mut(); 8];
    let from =
        listed(|from, count| must!(cuGraphGetEdges_v2(graph, from, to.as_mut_ptr(), null_mut(), count)));
    same!(from, [0, 0, 1, 2, 3, 4].map(|index| nodes[index]));
    same!(to[..6], [1, 2, 3, 3, 4, 5].map(|index| nodes[index]));
    let launch = get!(|launch| cuGraphKernelNodeGetParams_v2(nodes[1], launch));
    // SAFETY: the kernel has two parameters.
    same!((launch.func, launch.gridDimX, peek(unsafe { *launch.kernelParams.add(1) })), (store, 1, 2));
    returns!(INVALID_VALUE:
        cuGraphGetNodes(graph, to.as_mut_ptr(), &mut 0),
        cuGraphKernelNodeGetParams_v2(nodes[0], &mut Default::default()),
    );
    returns!(NOT_SUPPORTED: cuGraphClone(&mut null_mut(), graph));
}

fn a_capture_tells_its_last_nodes() {
    let _scope = scope();
    let (stream, store, memory, mut graph) = (stream(), store(), plain(4), null_mut());
    let mut last = || {
        let status = &mut CUstreamCaptureStatus(0);
        get!(|count| cuStreamGetCaptureInfo_v3(
            stream,
            status,
            null_mut(),
            &mut graph,
            &mut null(),
            null_mut(),
            count
        ))
    };
    must!(cuStreamBeginCapture(stream, RELAXED));
    same!(last(), 0);
    must!(launch(store, stream, memory, 1));
    same!(last(), 1);
    returns!(ILLEGAL_STATE: cuGraphDestroy(graph));
    returns!(SUCCESS: cuStreamEndCapture(stream, null_mut()));
}

/// # Safety
/// `counter` is a word.
pub unsafe extern "system" fn count_up(counter: *mut c_void) {
    poke(counter, peek(counter) + 1);
}

/// Two threads of a kernel, whose arguments are `memory` and the word at `value`.
pub fn two_threads(func: CUfunction, memory: CUdeviceptr, value: *mut c_void) -> CUDA_KERNEL_NODE_PARAMS {
    let arguments = vec![Box::into_raw(Box::new(memory)).cast(), value].leak();
    CUDA_KERNEL_NODE_PARAMS {
        func,
        gridDimX: 1,
        gridDimY: 1,
        gridDimZ: 1,
        blockDimX: 2,
        blockDimY: 1,
        blockDimZ: 1,
        kernelParams: arguments.as_mut_ptr(),
        ..Default::default()
    }
}

pub fn one_word(dst: CUdeviceptr, value: u32) -> CUDA_MEMSET_NODE_PARAMS {
    CUDA_MEMSET_NODE_PARAMS { dst, pitch: 0, value, elementSize: 4, width: 1, height: 1 }
}

fn a_built_graph_runs_in_the_order_of_its_edges() {
    let scope = scope();
    let (stream, memory, [value, result, counter]) = (stream(), plain(4), [4; 3].map(pageable));
    let launch = two_threads(function_of(module(), c"increase"), memory, value);
    let download = CUDA_MEMCPY3D {
        srcMemoryType: CUmemorytype::CU_MEMORYTYPE_DEVICE,
        srcDevice: memory,
        dstMemoryType: CUmemorytype::CU_MEMORYTYPE_HOST,
        dstHost: result,
        WidthInBytes: 4,
        Height: 1,
        Depth: 1,
        ..Default::default()
    };
    let call = CUDA_HOST_NODE_PARAMS { fn_: Some(count_up), userData: counter };
    let [graph, outer] = [0; 2].map(|flags| get!(|graph| cuGraphCreate(graph, flags)));
    poke(value, 5);
    let kernel = get!(|node| cuGraphAddKernelNode_v2(node, graph, null(), 0, &launch));
    poke(value, 7);
    let memset = get!(|node| cuGraphAddMemsetNode(node, graph, null(), 0, &one_word(memory, 100), scope.0));
    must!(cuGraphAddDependencies_v2(graph, &memset, &kernel, null(), 1));
    let copy = get!(|node| cuGraphAddMemcpyNode(node, graph, &kernel, 1, &download, scope.0));
    let empty = get!(|node| cuGraphAddEmptyNode(node, graph, &copy, 1));
    must!(cuGraphAddHostNode(&mut null_mut(), graph, &empty, 1, &call));
    let run = |executable| {
        must!(cuGraphLaunch(executable, stream));
        must!(cuStreamSynchronize(stream));
        (peek(result), peek(counter))
    };

    let executable = instantiate(graph);
    must!(cuGraphKernelNodeSetParams_v2(kernel, &launch));
    same!(run(executable), (110, 1));
    poke(value, 8);
    must!(cuGraphExecKernelNodeSetParams_v2(executable, kernel, &launch));
    must!(cuGraphExecMemsetNodeSetParams(executable, memset, &one_word(memory, 200), scope.0));
    same!(run(executable), (216, 2));
    must!(cuGraphNodeSetEnabled(executable, kernel, 0));
    same!(run(executable), (200, 3));

    let clone = get!(|clone| cuGraphClone(clone, graph));
    let twin = get!(|node| cuGraphNodeFindInClone(node, kernel, clone));
    returns!(INVALID_VALUE:
        cuGraphExecKernelNodeSetParams_v2(executable, twin, &launch),
        cuGraphExecKernelNodeSetParams_v2(executable, memset, &launch),
        cuGraphAddEmptyNode(&mut null_mut(), graph, &twin, 1),
    );
    same!(run(instantiate(clone)), (114, 4));
    must!(cuGraphAddChildGraphNode(&mut null_mut(), outer, null(), 0, graph));
    same!(run(instantiate(outer)), (114, 5));
    returns!(SUCCESS: cuGraphDestroy(outer), cuGraphDestroy(clone), cuGraphDestroy(graph));
}

fn bad_nodes_and_edges_are_refused() {
    let scope = scope();
    let (graph, memory, node) = (get!(|graph| cuGraphCreate(graph, 0)), plain(4096), &mut null_mut());
    let (launch, fill) = (two_threads(store(), memory, pageable(4)), one_word(memory, 1));
    let first = get!(|node| cuGraphAddMemsetNode(node, graph, null(), 0, &fill, scope.0));
    let second = get!(|node| cuGraphAddKernelNode_v2(node, graph, &first, 1, &launch));
    returns!(INVALID_VALUE:
        cuGraphCreate(&mut null_mut(), 1),
        cuGraphAddDependencies_v2(graph, &first, &second, null(), 1),
        cuGraphAddDependencies_v2(graph, &first, &first, null(), 1),
        cuGraphRemoveDependencies_v2(graph, &second, &first, null(), 1),
        cuGraphAddEmptyNode(node, graph, null(), 1),
        cuGraphAddEmptyNode(node, graph, [second; 2].as_ptr(), 2),
        cuGraphAddKernelNode_v2(node, graph, null(), 0, &CUDA_KERNEL_NODE_PARAMS { blockDimX: 2000, ..launch }),
        cuGraphAddMemsetNode(node, graph, null(), 0, &CUDA_MEMSET_NODE_PARAMS { elementSize: 3, ..fill }, scope.0),
        cuGraphAddMemsetNode(node, graph, null(), 0, &CUDA_MEMSET_NODE_PARAMS { elementSize: 1, width: 5000, ..fill }, scope.0),
        cuGraphAddHostNode(node, graph, null(), 0, &CUDA_HOST_NODE_PARAMS::default()),
    );
    // A cycle is found only at the instantiation.
    must!(cuGraphAddDependencies_v2(graph, &second, &first, null(), 1));
    returns!(INVALID_VALUE: cuGraphInstantiateWithFlags(&mut null_mut(), graph, 0));
    returns!(SUCCESS: cuGraphRemoveDependencies_v2(graph, &second, &first, null(), 1), cuGraphDestroyNode(second));
    same!(get!(|count| cuGraphGetNodes(graph, null_mut(), count)), 1);
    must!(cuGraphDestroy(graph));
}

fn an_update_needs_the_same_shape() {
    let _scope = scope();
    let (stream, module, memory) = (stream(), module(), plain(4));
    let [store, increase] = [c"store", c"increase"].map(|name| function_of(module, name));
    let recorded = |steps: &[(Option<CUfunction>, u32)]| {
        capture(stream, || {
            for &step in steps {
                match step {
                    (None, value) => must!(cuMemsetD32Async(memory, value, 1, stream)),
                    (Some(kernel), value) => must!(launch(kernel, stream, memory, value)),
                }
            }
        })
    };
    let executable = instantiate(recorded(&[(None, 100), (Some(increase), 1)]));
    let update = |steps: &[_]| {
        let mut outcome = CUgraphExecUpdateResultInfo::default();
        let status =
            crate::facts::name(call!(cuGraphExecUpdate_v2(executable, recorded(steps), &mut outcome)));
        must!(cuGraphLaunch(executable, stream));
        must!(cuStreamSynchronize(stream));
        (status, outcome.result.0, !outcome.errorNode.is_null(), word(memory))
    };
    let failure = "GRAPH_EXEC_UPDATE_FAILURE";
    same!(update(&[(None, 100), (Some(increase), 5)]), ("SUCCESS", 0, false, 105));
    same!(update(&[(None, 100), (Some(store), 6)]), ("SUCCESS", 0, false, 6));
    same!(update(&[(None, 100), (Some(increase), 7), (Some(increase), 7)]), (failure, 2, false, 6));
    same!(update(&[(Some(store), 1), (Some(store), 2)]), (failure, 3, true, 6));
}

fn an_update_keeps_the_direction_of_a_copy_and_the_shape_of_a_memset() {
    let _scope = scope();
    let (stream, memory, host) = (stream(), plain(4096), pinned(4) as CUdeviceptr);
    let copy = |from| capture(stream, || must!(cuMemcpyAsync(memory, from, 4, stream)));
    let memset =
        |value, rows| capture(stream, || must!(cuMemsetD2D8Async(memory, 512, value, 4, rows, stream)));
    let (copies, sets) = (instantiate(copy(memory + 4)), instantiate(memset(1, 2)));
    let outcome = &mut CUgraphExecUpdateResultInfo::default();
    returns!(SUCCESS:
        cuGraphExecUpdate_v2(copies, copy(memory + 8), outcome),
        cuGraphExecUpdate_v2(sets, memset(2, 2), outcome),
    );
    returns!(GRAPH_EXEC_UPDATE_FAILURE: cuGraphExecUpdate_v2(sets, memset(2, 3), outcome));
    // NVIDIA documents a refusal, which the simulator gives. Driver 580 makes the change, and must then keep to it.
    must!(cuMemsetD32Async(host, 7, 1, stream));
    if crate::facts::name(call!(cuGraphExecUpdate_v2(copies, copy(host), outcome))) == "SUCCESS" {
        returns!(SUCCESS: cuGraphLaunch(copies, stream), cuStreamSynchronize(stream));
        same!((word(memory), crate::support::simulated()), (7, false));
    }
    must!(cuStreamSynchronize(stream));
}

fn an_update_leaves_earlier_launches_alone() {
    let _scope = scope();
    let (stream, increase, memory) = (stream(), function_of(module(), c"increase"), holding(&[0]));
    let [old, new] = [1, 100].map(|step| capture(stream, || must!(launch(increase, stream, memory, step))));
    let executable = instantiate(old);
    let gate = Gate::for_at_most(stream, std::time::Duration::from_secs(1));
    must!(cuGraphLaunch(executable, stream));
    must!(cuGraphExecUpdate_v2(executable, new, &mut Default::default()));
    returns!(SUCCESS: cuGraphDestroy(old), cuGraphDestroy(new), cuGraphLaunch(executable, stream));
    drop(gate);
    must!(cuStreamSynchronize(stream));
    same!(word(memory), 101);
}

fn a_dot_file_has_the_nodes_and_the_edges() {
    let (_scope, scratch) = (scope(), Scratch::new());
    let (main, side, store, memory) = (stream(), stream(), store(), plain(16));
    let graph = capture(main, || {
        must!(cuMemsetD32Async(memory, 1, 4, main));
        follow(side, main);
        must!(launch(store, side, memory, 2));
        must!(cuMemcpyDtoDAsync(memory + 8, memory + 4, 4, main));
        follow(main, side);
        must!(launch(store, main, memory, 3));
    });
    let path = |name| CString::new(scratch.0.join(name).to_str().unwrap()).unwrap();
    must!(cuGraphDebugDotPrint(graph, path("graph.dot").as_ptr(), 0));
    let text = std::fs::read_to_string(scratch.0.join("graph.dot")).unwrap();
    holds!(text.starts_with("digraph") && text.trim_end().ends_with('}'));
    same!(["store", "MEMSET", "MEMCPY", " -> "].map(|part| text.matches(part).count()), [2, 1, 1, 4]);
    returns!(OPERATING_SYSTEM: cuGraphDebugDotPrint(graph, path("missing/graph.dot").as_ptr(), 0));
    must!(cuGraphDestroy(graph));
}

fn a_captured_allocation_has_attributes_only_after_a_launch() {
    context();
    let (stream, mut address) = (stream(), 0);
    let memory_type = |address| {
        let (mut which, mut value) = (CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, u32::MAX);
        must!(cuPointerGetAttributes(1, &mut which, &mut (&raw mut value).cast(), address));
        value
    };
    let executable = instantiate(capture(stream, || {
        address = pooled(8, stream);
        same!(memory_type(address), 0);
    }));
    same!(memory_type(address), 0);
    must!(cuGraphLaunch(executable, stream));
    must!(cuStreamSynchronize(stream));
    same!(memory_type(address), CUmemorytype::CU_MEMORYTYPE_DEVICE.0);
    must!(cuMemFree(address));
}

fn instantiation_checks_its_flags() {
    let _scope = scope();
    let (stream, store, memory) = (stream(), store(), plain(4));
    let graph = capture(stream, || must!(launch(store, stream, memory, 1)));
    let kept = |flags| {
        let executable = get!(|executable| cuGraphInstantiateWithFlags(executable, graph, flags));
        get!(|flags| cuGraphExecGetFlags(executable, flags))
    };
    same!([1, 4, 8].map(kept), [1, 4, 0]);
    returns!(INVALID_VALUE:
        cuGraphInstantiateWithFlags(&mut null_mut(), graph, 2),
        cuGraphInstantiateWithFlags(&mut null_mut(), graph, 1 | 4),
        cuGraphInstantiateWithFlags(&mut null_mut(), new_graph(), 4),
    );
    let empty = get!(|node| cuGraphAddEmptyNode(node, graph, null(), 0));
    let mut for_device = CUDA_GRAPH_INSTANTIATE_PARAMS { flags: 4, ..Default::default() };
    returns!(INVALID_VALUE: cuGraphInstantiateWithParams(&mut null_mut(), graph, &mut for_device));
    same!((for_device.result_out.0, for_device.hErrNode_out), (3, empty));
    returns!(SUCCESS: cuGraphInstantiate_v2(&mut null_mut(), graph, null_mut(), null_mut(), 0), cuGraphDestroy(graph));
}
