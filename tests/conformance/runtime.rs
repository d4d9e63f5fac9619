//! The runtime API, beside the driver's.

use cuda_sys::runtime::{self as rt, cudaError, cudaMemcpyKind as Kind, dim3};

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    let tests = [
        fact(the_first_use_makes_the_primary_context_current).isolated(),
        fact(a_device_is_initialised_without_becoming_current)
            .isolated()
            .needs_simulator("no real runtime has confirmed it"),
        fact(a_current_context_is_used_until_a_device_is_set).isolated(),
        fact(a_reset_is_followed_by_a_new_context).isolated(),
        fact(the_last_error_is_kept_until_it_is_read).isolated(),
        fact(properties_agree_with_the_driver).isolated(),
        fact(copies_have_a_direction).isolated(),
        fact(the_drivers_kernels_can_be_launched).isolated(),
    ];
    let mut tests = Vec::from(tests.map(|test| test.needs("cudart", || rt::LIBRARY.load().is_ok())));
    let as_cudart_12 = crate::support::named("runtime::properties_agree_in_cudart_12", || {
        assert_eq!(get!(|version| rt::cudaRuntimeGetVersion(version)), 12000);
        assert!(rt::LIBRARY.symbol(c"cudaGetDeviceProperties_v2").is_some());
        assert_eq!(crate::facts::differences_in(properties_agree_with_the_driver), 0);
    });
    tests.push(as_cudart_12.env("CUDA_SIM_RUNTIME_VERSION", "12000").needs_simulator("it sets the version"));
    tests
}

fn malloc(len: usize) -> *mut c_void {
    get!(|address| rt::cudaMalloc(address, len))
}

fn the_first_use_makes_the_primary_context_current() {
    same!(get!(|count| rt::cudaGetDeviceCount(count)), get!(|count| cuDeviceGetCount(count)));
    same!(get!(|version| rt::cudaDriverGetVersion(version)), driver_version());
    same!(get!(|device| rt::cudaGetDevice(device)), 0);
    same!((current(), primary_is_active()), (null_mut(), false));
    must!(rt::cudaFree(null_mut()));
    same!(current(), get!(|context| cuDevicePrimaryCtxRetain(context, 0)));
    must!(cuDevicePrimaryCtxRelease(0));
    holds!(primary_is_active());
    pop();
    holds!(current().is_null());
}

fn a_device_is_initialised_without_becoming_current() {
    must!(rt::cudaInitDevice(0, 0, 0));
    same!((current(), primary_is_active()), (null_mut(), true));
}

fn a_current_context_is_used_until_a_device_is_set() {
    let own = context();
    let stream = get!(|stream| rt::cudaStreamCreate(stream));
    same!((get!(|context| cuStreamGetCtx(stream, context)), primary_is_active()), (own, false));
    let memory = holding(&[7]);
    returns!(Success: rt::cudaDeviceReset());
    same!((current(), word(memory)), (own, 7));
    returns!(InvalidDevice: rt::cudaSetDevice(99));
    returns!(Success: rt::cudaSetDevice(0));
    holds!(primary_is_active() && pop() != own && current().is_null());
}

fn a_reset_is_followed_by_a_new_context() {
    let context = primary();
    let (old_id, _memory) = (id(context), malloc(64));
    returns!(Success: rt::cudaDeviceReset());
    same!((current(), primary_is_active()), (context, false));
    malloc(64);
    holds!(current() == context && id(context) != old_id);
    must!(cuDevicePrimaryCtxRelease(0));
    holds!(primary_is_active());
    returns!(SUCCESS: cuDevicePrimaryCtxRelease(0));
    holds!(!primary_is_active());
}

fn the_last_error_is_kept_until_it_is_read() {
    returns!(MemoryAllocation: rt::cudaMalloc(&mut null_mut(), 1 << 50));
    returns!(Success: rt::cudaDeviceSynchronize());
    on_another_thread(|| returns!(Success: rt::cudaGetLastError()));
    returns!(MemoryAllocation: rt::cudaPeekAtLastError(), rt::cudaGetLastError());
    let gate = Gate::new(LEGACY);
    returns!(NotReady: rt::cudaStreamQuery(LEGACY));
    drop(gate);
    returns!(Success: rt::cudaGetLastError());
    same!(text(call!(rt::cudaGetErrorName(cudaError(2)))), "cudaErrorMemoryAllocation");
    same!(
        [2, 12345].map(|code| text(call!(rt::cudaGetErrorString(cudaError(code))))),
        ["out of memory", "unrecognized error code"]
    );

    must!(launch(store(), LEGACY, 8, 1));
    returns!(IllegalAddress: rt::cudaDeviceSynchronize(), rt::cudaGetLastError());
    returns!(Success: rt::cudaGetLastError());
    returns!(IllegalAddress: rt::cudaMalloc(&mut null_mut(), 8));
}

fn properties_agree_with_the_driver() {
    use CUdevice_attribute as A;
    macro_rules! check {
        ($version:ident) => {{
            let found = get!(|properties| rt::$version::cudaGetDeviceProperties(properties, 0));
            let name: [c_char; 256] = get!(|name| cuDeviceGetName(<*mut [c_char; 256]>::cast(name), 256, 0));
            same!(text(found.name.as_ptr()), text(name.as_ptr()));
            same!(found.uuid.bytes, get!(|uuid| cuDeviceGetUuid(uuid, 0)).bytes);
            same!(found.totalGlobalMem, get!(|bytes| cuDeviceTotalMem(bytes, 0)));
            same!(found.major, attribute(A::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
            same!(found.multiProcessorCount, attribute(A::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
            same!(found.memoryPoolsSupported, attribute(A::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED));
            same!(found.maxThreadsDim, [1024, 1024, 64]);
            returns!(InvalidDevice: rt::$version::cudaGetDeviceProperties(&mut { found }, 99));
            holds!(!primary_is_active());
            let (memory, host) = (malloc(4), pageable(4));
            let describe = |pointer: *mut c_void| {
                let found = get!(|attributes| rt::$version::cudaPointerGetAttributes(attributes, pointer));
                (found.type_.0, found.device, found.hostPointer == pointer, found.devicePointer == pointer)
            };
            same!(
                [host, pinned(4), memory, managed(4) as *mut c_void].map(describe),
                [(0, -2, true, false), (1, 0, true, true), (2, 0, false, true), (3, 0, true, true)]
            );
        }};
    }
    if get!(|version| rt::cudaRuntimeGetVersion(version)) < 13000 {
        check!(v12)
    } else {
        check!(v13)
    }
    same!(get!(|size| rt::cudaDeviceGetAttribute(size, rt::cudaDeviceAttr::cudaDevAttrWarpSize, 0)), 32);
}

fn copies_have_a_direction() {
    let (memory, host, mut rows) = (malloc(32), pageable(32), [1_u32, 2, 3, 4]);
    let rows: *mut c_void = rows.as_mut_ptr().cast();
    holds!(malloc(0).is_null());
    must!(rt::cudaMemset(memory, 0, 32));
    must!(rt::cudaMemcpy2D(memory, 16, rows, 8, 8, 2, Kind::cudaMemcpyHostToDevice));
    must!(rt::cudaMemcpyAsync(memory.wrapping_byte_add(28), memory, 4, Kind::cudaMemcpyDefault, null_mut()));
    same!(words(memory as u64), [1, 2, 0, 0, 3, 4, 0, 1]);
    returns!(InvalidMemcpyDirection: rt::cudaMemcpy(host, memory, 4, Kind(9)));
    returns!(InvalidPitchValue: rt::cudaMemcpy2D(memory, 4, rows, 8, 8, 2, Kind::cudaMemcpyHostToDevice));
    returns!(InvalidValue:
        rt::cudaMemcpy(host, memory, 33, Kind::cudaMemcpyDeviceToHost),
        rt::cudaMemcpy(host, memory, 4, Kind::cudaMemcpyHostToDevice),
        rt::cudaMemcpy(memory, host, 4, Kind::cudaMemcpyDeviceToDevice),
        rt::cudaFree(host),
    );
}

fn the_drivers_kernels_can_be_launched() {
    let memory = malloc(4);
    let launch = |function: *mut c_void, threads, mut value: u32| {
        let mut target = memory;
        let mut arguments: [*mut c_void; 2] = [(&raw mut target).cast(), (&raw mut value).cast()];
        let (grid, block) = (dim3 { x: 1, y: 1, z: 1 }, dim3 { x: threads, y: 1, z: 1 });
        let status =
            call!(rt::cudaLaunchKernel(function, grid, block, arguments.as_mut_ptr(), 0, null_mut()));
        crate::facts::short_name(status.name())
    };
    let kernel = get!(|kernel| cuLibraryGetKernel(kernel, library(), c"store".as_ptr())).cast();
    same!((launch(kernel, 1, 7), word(memory as u64)), ("Success", 7));
    let is_12 = get!(|version| rt::cudaRuntimeGetVersion(version)) < 13000;
    let bad_shape = if is_12 { "InvalidConfiguration" } else { "InvalidValue" };
    same!([0, 1025].map(|threads| launch(kernel, threads, 0)), [bad_shape; 2]);
    same!(launch(null_mut(), 1, 0), "InvalidDeviceFunction");
    same!((launch(store().cast(), 1, 8), word(memory as u64)), ("Success", 8));
}
