//! The runtime's graphs and captures, where they are more than the driver's under another name.

use cuda_sys::runtime::{self as rt, cudaGraphNodeType as T, cudaMemcpyKind as Kind, dim3};

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    let tests = [
        fact(a_built_graph_runs_and_tells_its_parameters),
        fact(a_copy_node_of_an_array_counts_elements),
        fact(a_capture_tells_its_graph_in_either_cudart),
        fact(one_structure_describes_any_node).since(12030),
    ];
    let mut tests =
        Vec::from(tests.map(|test| test.isolated().needs("cudart", || rt::LIBRARY.load().is_ok())));
    let as_cudart_12 = crate::support::named("runtime_graphs::cudart_12_has_other_signatures", || {
        let both = || (a_capture_tells_its_graph_in_either_cudart(), one_structure_describes_any_node()).1;
        assert_eq!(crate::facts::differences_in(both), 0);
    });
    tests.push(
        as_cudart_12
            .env("CUDA_SIM_RUNTIME_VERSION", "12090")
            .since(12030)
            .needs_simulator("it sets the version"),
    );
    tests
}

fn is_cudart_12() -> bool {
    get!(|version| rt::cudaRuntimeGetVersion(version)) < 13000
}

fn run(graph: CUgraph) {
    must!(rt::cudaGraphLaunch(get!(|executable| rt::cudaGraphInstantiate(executable, graph, 0)), null_mut()));
    must!(rt::cudaDeviceSynchronize());
}

fn a_built_graph_runs_and_tells_its_parameters() {
    let (graph, host) = (get!(|graph| rt::cudaGraphCreate(graph, 0)), pageable(4));
    let (mut memory, mut step, one) =
        (get!(|memory| rt::cudaMalloc(memory, 4)), 5_u32, dim3 { x: 1, y: 1, z: 1 });
    let launch = rt::cudaKernelNodeParams {
        func: get!(|kernel| cuLibraryGetKernel(kernel, library(), c"increase".as_ptr())).cast(),
        gridDim: one,
        blockDim: dim3 { x: 2, ..one },
        kernelParams: vec![(&raw mut memory).cast(), (&raw mut step).cast()].leak().as_mut_ptr(),
        ..Default::default()
    };
    let fill =
        rt::cudaMemsetParams { dst: memory, pitch: 0, value: 100, elementSize: 4, width: 1, height: 1 };
    let fill = get!(|node| rt::cudaGraphAddMemsetNode(node, graph, null(), 0, &fill));
    let kernel = get!(|node| rt::cudaGraphAddKernelNode(node, graph, &fill, 1, &launch));
    let copy = get!(|node| rt::cudaGraphAddMemcpyNode1D(
        node,
        graph,
        &kernel,
        1,
        host,
        memory,
        4,
        Kind::cudaMemcpyDefault
    ));
    run(graph);
    same!(peek(host), 110);
    same!(get!(|kind| rt::cudaGraphNodeGetType(copy, kind)), T::cudaGraphNodeTypeMemcpy);
    same!(get!(|found| cuGraphKernelNodeGetParams(kernel, found)).blockDimX, 2);
    // The runtime tells only of kernels that nvcc's host code has registered.
    returns!(InvalidDeviceFunction: rt::cudaGraphKernelNodeGetParams(kernel, &mut Default::default()));
    let found = get!(|found| rt::cudaGraphMemcpyNodeGetParams(copy, found));
    same!(
        (found.kind, found.srcPtr.ptr, found.srcPtr.pitch, found.extent.width),
        (Kind::cudaMemcpyDefault, memory, 0, 4)
    );

    let node = &mut null_mut();
    returns!(InvalidValue:
        rt::cudaGraphAddMemcpyNode1D(node, graph, null(), 0, memory, host, 0, Kind::cudaMemcpyHostToDevice),
        rt::cudaGraphAddKernelNode(node, graph, null(), 0, &rt::cudaKernelNodeParams { blockDim: dim3 { x: 2000, ..one }, ..launch }),
    );
    let func = function_of(module(), c"increase").cast();
    returns!(InvalidResourceHandle:
        rt::cudaGraphAddKernelNode(node, graph, null(), 0, &rt::cudaKernelNodeParams { func, ..launch })
    );
    returns!(InvalidDeviceFunction:
        rt::cudaGraphAddKernelNode(node, graph, null(), 0, &rt::cudaKernelNodeParams { func: null_mut(), ..launch })
    );
}

fn a_copy_node_of_an_array_counts_elements() {
    let copy = rt::cudaMemcpy3DParms {
        srcPtr: rt::cudaPitchedPtr { ptr: pageable(128), pitch: 32, xsize: 8, ysize: 4 },
        dstArray: crate::runtime_textures::floats(8, 4),
        dstPos: rt::cudaPos { x: 1, y: 0, z: 0 },
        extent: rt::cudaExtent { width: 4, height: 4, depth: 1 },
        kind: Kind::cudaMemcpyHostToDevice,
        ..Default::default()
    };
    let node = get!(|node| rt::cudaGraphAddMemcpyNode(node, new_graph(), null(), 0, &copy));
    let found = get!(|found| rt::cudaGraphMemcpyNodeGetParams(node, found));
    same!((found.dstArray, found.dstPos.x, found.extent.width), (copy.dstArray, 1, 4));
    same!((found.kind, found.srcPtr.ptr, found.srcPtr.pitch), (copy.kind, copy.srcPtr.ptr, 32));
}

fn a_capture_tells_its_graph_in_either_cudart() {
    let (stream, memory) =
        (get!(|stream| rt::cudaStreamCreate(stream)), get!(|memory| rt::cudaMalloc(memory, 4)));
    must!(rt::cudaStreamBeginCapture(stream, rt::cudaStreamCaptureMode::cudaStreamCaptureModeThreadLocal));
    returns!(Success: rt::cudaMemsetAsync(memory, 1, 4, stream), rt::cudaMemsetAsync(memory, 2, 1, stream));
    let (status, mut graph, nodes, mut last) =
        (&mut rt::cudaStreamCaptureStatus(0), null_mut(), &mut null(), 0);
    let edges = if is_cudart_12() {
        must!(rt::v12::cudaStreamGetCaptureInfo_v2(stream, status, null_mut(), &mut graph, nodes, &mut last));
        get!(|count| rt::v12::cudaGraphGetEdges(graph, null_mut(), null_mut(), count))
    } else {
        must!(rt::v13::cudaStreamGetCaptureInfo(
            stream,
            status,
            null_mut(),
            &mut graph,
            nodes,
            &mut null(),
            &mut last
        ));
        get!(|count| rt::v13::cudaGraphGetEdges(graph, null_mut(), null_mut(), null_mut(), count))
    };
    same!((status.0, last, edges), (1, 1, 1));
    same!(get!(|graph| rt::cudaStreamEndCapture(stream, graph)), graph);
    run(graph);
    same!(word(memory as CUdeviceptr), 0x0101_0102);
}

fn one_structure_describes_any_node() {
    let (graph, host) = (get!(|graph| rt::cudaGraphCreate(graph, 0)), pinned(4));
    // The fields that are used here are alike in both versions.
    let add = |graph,
               after: &[CUgraphNode],
               type_,
               fill: &dyn Fn(&mut rt::v13::cudaGraphNodeParams__bindgen_ty_1)| {
        let mut parameters = rt::v13::cudaGraphNodeParams { type_, ..Default::default() };
        fill(&mut parameters.__bindgen_anon_1);
        let (given, count) = (&raw mut parameters, after.len());
        let node = match is_cudart_12() {
            true => get!(|node| rt::v12::cudaGraphAddNode(node, graph, after.as_ptr(), count, given.cast())),
            false => {
                get!(|node| rt::v13::cudaGraphAddNode(node, graph, after.as_ptr(), null(), count, given))
            }
        };
        (node, parameters.__bindgen_anon_1)
    };
    let (handle, source) =
        (get!(|handle| rt::cudaGraphConditionalHandleCreate(handle, graph, 1, 1)), holding(&[7]));
    let (_, answer) = add(graph, &[], T::cudaGraphNodeTypeConditional, &|node| {
        (node.conditional.handle, node.conditional.size) = (handle, 1);
    });
    let row = |ptr| rt::cudaPitchedPtr { ptr, pitch: 4, xsize: 4, ysize: 1 };
    // SAFETY: the node has one body.
    add(unsafe { *answer.conditional.phGraph_out }, &[], T::cudaGraphNodeTypeMemcpy, &|node| {
        node.memcpy.copyParams = rt::cudaMemcpy3DParms {
            srcPtr: row(source as *mut c_void),
            dstPtr: row(host),
            extent: rt::cudaExtent { width: 4, height: 1, depth: 1 },
            kind: Kind::cudaMemcpyDeviceToHost,
            ..Default::default()
        };
    });
    run(graph);
    same!(peek(host), 7);

    let (node, answer) = add(new_graph(), &[], T::cudaGraphNodeTypeMemAlloc, &|node| {
        node.alloc.bytesize = 8;
        (node.alloc.poolProps.allocType.0, node.alloc.poolProps.location.type_.0) = (1, 1);
    });
    // SAFETY: it is an allocation node.
    same!(get!(|found| rt::cudaGraphMemAllocNodeGetParams(node, found)).dptr, unsafe { answer.alloc.dptr });
}
