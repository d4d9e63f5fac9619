//! Modules, libraries, functions and launches.

use std::ffi::CString;

use CUfunction_attribute as F;

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        fact(the_managed_variable_of_a_library_serves_every_context),
        fact(a_bad_image_has_a_code_and_a_log),
        fact(a_module_is_loaded_from_a_file),
        fact(each_module_has_its_own_globals),
        fact(functions_describe_themselves).since(12040),
        fact(the_heap_of_kernels_is_as_large_as_their_context_says),
        fact(a_launch_is_checked_at_the_call),
        fact(more_shared_memory_needs_an_opt_in),
        fact(arguments_are_copied_in_any_of_three_ways),
        fact(occupancy_follows_the_block),
        lone_fact(a_library_serves_every_context),
        lone_fact(a_kernel_needs_a_context_to_describe_itself).since(12040),
        fact(a_lookup_needs_a_name_of_the_right_kind),
        fact(the_options_of_the_compiler_are_checked_and_answered),
        lone_fact(a_bad_library_fails_at_its_first_use),
        lone_fact(a_kernel_is_tuned_apart_from_its_functions),
        fact(occupancy_follows_the_shared_memory),
        fact(a_kernel_without_parameters_takes_no_buffer),
    ]
}

/// Loads PTX, and returns the status and the error log.
fn load(source: &str) -> (&'static str, String) {
    let (source, mut log) = (CString::new(source).unwrap(), [0; 1024]);
    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log.as_mut_ptr().cast(), log.len() as *mut c_void];
    let status = call!(cuModuleLoadDataEx(
        &mut null_mut(),
        source.as_ptr().cast(),
        2,
        options.as_mut_ptr(),
        values.as_mut_ptr()
    ));
    let log = text(log.as_ptr());
    same!(values[1] as usize, log.len());
    (crate::facts::name(status), log)
}

fn a_bad_image_has_a_code_and_a_log() {
    let _scope = scope();
    let ptx = |version, target, body| {
        format!(".version {version}\n.target {target}\n.address_size 64\n.entry k()\n{{ {body}; }}\n")
    };
    let good = ptx("7.0", "sm_70", "ret");
    same!(load(&good), ("SUCCESS", String::new()));
    same!(load(&good.replace('\n', "\r\n")).0, "SUCCESS");
    for not_ptx in ["", "words", &format!("\u{feff}{good}")] {
        same!(load(not_ptx).0, "INVALID_IMAGE");
    }
    let cases = [
        (ptx("7.0", "sm_70", "nonsense"), "INVALID_PTX", "line 5"),
        (ptx("99.9", "sm_70", "ret"), "UNSUPPORTED_PTX_VERSION", "99.9"),
        (ptx("8.0", "sm_999", "ret"), "INVALID_PTX", "sm_999"),
    ];
    for (source, status, mention) in cases {
        let (found, log) = load(&source);
        same!((found, if log.contains(mention) { mention } else { &log }), (status, mention));
    }
    returns!(INVALID_VALUE: cuModuleLoadData(&mut null_mut(), null()));
    returns!(NOT_FOUND: cuModuleGetFunction(&mut null_mut(), module(), c"missing".as_ptr()));
    returns!(SUCCESS: cuCtxSynchronize());
}

fn a_module_is_loaded_from_a_file() {
    let _scope = scope();
    let path = tempfile::NamedTempFile::with_suffix(" module.ptx").unwrap().into_temp_path();
    let name = CString::new(path.to_str().unwrap()).unwrap();
    std::fs::write(&path, PTX.trim_end_matches('\0')).unwrap();
    let module = get!(|module| cuModuleLoad(module, name.as_ptr()));
    path.close().unwrap();
    function_of(module, c"store");
    returns!(FILE_NOT_FOUND: cuModuleLoad(&mut null_mut(), name.as_ptr()));
}

fn each_module_has_its_own_globals() {
    let _scope = scope();
    let global = |module, name: &CStr| {
        let mut len = 0;
        (get!(|address| cuModuleGetGlobal(address, &mut len, module, name.as_ptr())), len)
    };
    let (first, second) = (module(), module());
    let ((answer, 4), (blank, 64)) = (global(first, c"answer"), global(first, c"blank")) else {
        panic!("a global has the wrong size");
    };
    must!(launch(function_of(first, c"increase"), LEGACY, answer, 1));
    same!((word(answer), word(global(second, c"answer").0), words(blank)), (43, 42, [0; 16]));
    returns!(NOT_FOUND: cuModuleGetGlobal(&mut 0, &mut 0, first, c"missing".as_ptr()));
    returns!(INVALID_VALUE: cuMemFree(answer));
}

fn functions_describe_themselves() {
    let _scope = scope();
    let (module, mut functions) = (module(), [null_mut(); 3]);
    same!(get!(|count| cuModuleGetFunctionCount(count, module)), 3);
    must!(cuModuleEnumerateFunctions(functions.as_mut_ptr(), 3, module));
    let mut names = functions.map(|function| text(get!(|name| cuFuncGetName(name, function))));
    names.sort();
    same!(names, ["increase", "narrow", "store"]);
    let store = function_of(module, c"store");
    holds!(functions.contains(&store));
    same!(get!(|owner| cuFuncGetModule(owner, store)), module);
    let parameter = |index| {
        let mut size = 0;
        (get!(|offset| cuFuncGetParamInfo(store, index, offset, &mut size)), size)
    };
    same!([0, 1].map(parameter), [(0, 8), (8, 4)]);
    returns!(INVALID_VALUE: cuFuncGetParamInfo(store, 2, &mut 0, &mut 0));
    pop();
    returns!(SUCCESS: cuFuncGetParamInfo(store, 0, &mut 0, &mut 0));
}

fn a_launch_is_checked_at_the_call() {
    let _scope = scope();
    let (store, narrow, memory) = (store(), function_of(module(), c"narrow"), plain(4));
    returns!(INVALID_VALUE:
        launch_shaped(store, LEGACY, memory, 1, [0, 1, 1], [1, 1, 1], 0),
        launch_shaped(store, LEGACY, memory, 1, [1, 65536, 1], [1, 1, 1], 0),
        launch_shaped(store, LEGACY, memory, 1, [1, 1, 1], [1025, 1, 1], 0),
        launch_shaped(store, LEGACY, memory, 1, [1, 1, 1], [1, 1, 65], 0),
        launch_shaped(store, LEGACY, memory, 1, [1, 1, 1], [32, 32, 2], 0),
        launch_shaped(narrow, LEGACY, memory, 1, [1, 1, 1], [65, 1, 1], 0),
        cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, LEGACY, null_mut(), null_mut()),
    );
    returns!(INVALID_HANDLE: launch(null_mut(), LEGACY, memory, 1));
    same!(
        get!(|threads| cuFuncGetAttribute(threads, F::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, narrow)),
        64
    );
    returns!(SUCCESS: launch_shaped(narrow, LEGACY, memory, 1, [2, 1, 1], [8, 8, 1], 0), cuCtxSynchronize());
}

fn more_shared_memory_needs_an_opt_in() {
    const DYNAMIC: F = F::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    let _scope = scope();
    let (store, memory) = (store(), plain(4));
    let most = attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    same!(get!(|bytes| cuFuncGetAttribute(bytes, DYNAMIC, store)), 48 << 10);
    returns!(INVALID_VALUE:
        launch_shaped(store, LEGACY, memory, 1, [1; 3], [1; 3], 49 << 10),
        cuFuncSetAttribute(store, DYNAMIC, most + 1),
        cuFuncSetAttribute(store, F::CU_FUNC_ATTRIBUTE_NUM_REGS, 1),
    );
    returns!(SUCCESS:
        cuFuncSetAttribute(store, DYNAMIC, most),
        launch_shaped(store, LEGACY, memory, 1, [1; 3], [1; 3], most as u32),
        cuCtxSynchronize(),
    );
}

fn arguments_are_copied_in_any_of_three_ways() {
    let _scope = scope();
    let (increase, memory) = (function_of(module(), c"increase"), holding(&[0]));
    let mut packed = [memory, 1, 0];
    let base: *mut u64 = packed.as_mut_ptr();
    let mut arguments: [*mut c_void; 2] = [base.cast(), base.wrapping_add(1).cast()];
    let key = std::ptr::without_provenance_mut::<c_void>;
    let with_extra = |arguments: *mut *mut c_void, mut size: usize| {
        let mut extra = [key(1), base.cast(), key(2), (&raw mut size).cast(), null_mut()];
        crate::facts::name(call!(cuLaunchKernel(
            increase,
            1,
            1,
            1,
            1,
            1,
            1,
            0,
            LEGACY,
            arguments,
            extra.as_mut_ptr()
        )))
    };
    same!(with_extra(null_mut(), 12), "SUCCESS");
    same!(with_extra(arguments.as_mut_ptr(), 12), "INVALID_VALUE");
    same!(with_extra(null_mut(), 24), "LAUNCH_OUT_OF_RESOURCES");
    let config = CUlaunchConfig {
        gridDimX: 3,
        gridDimY: 1,
        gridDimZ: 1,
        blockDimX: 10,
        blockDimY: 1,
        blockDimZ: 1,
        ..Default::default()
    };
    must!(cuLaunchKernelEx(&config, increase, arguments.as_mut_ptr(), null_mut()));
    poke(arguments[1], 1000);
    must!(launch(increase, LEGACY, memory, 100));
    same!(word(memory), 131);
}

fn occupancy_follows_the_block() {
    use CUdevice_attribute as A;
    let _scope = scope();
    let (store, narrow) = (store(), function_of(module(), c"narrow"));
    let blocks = |threads, shared| {
        get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, store, threads, shared))
    };
    same!(blocks(256, 0), attribute(A::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / 256);
    same!(blocks(1, 0), attribute(A::CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR));
    same!(
        blocks(32, 31 << 10),
        attribute(A::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / (32 << 10)
    );
    same!((blocks(2048, 0), blocks(32, 49 << 10)), (0, 0));
    let best = |function, limit| {
        let mut grid = 0;
        (get!(|block| cuOccupancyMaxPotentialBlockSize(&mut grid, block, function, None, 0, limit)), grid)
    };
    same!(best(store, 128), (128, blocks(128, 0) * attribute(A::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)));
    same!(best(narrow, 0).0, 64);
}

fn kernel_of(library: CUlibrary, name: &CStr) -> CUkernel {
    get!(|kernel| cuLibraryGetKernel(kernel, library, name.as_ptr()))
}

fn a_library_serves_every_context() {
    must!(cuInit(0));
    let library = library();
    let increase = kernel_of(library, c"increase");
    returns!(NOT_FOUND: cuLibraryGetKernel(&mut null_mut(), library, c"missing".as_ptr()));
    let users = [1, 2].map(|amount| {
        let (scope, stream) = (scope(), stream());
        let answer = get!(|address| cuLibraryGetGlobal(address, null_mut(), library, c"answer".as_ptr()));
        let function = get!(|function| cuKernelGetFunction(function, increase));
        returns!(NOT_PERMITTED: cuModuleUnload(get!(|module| cuLibraryGetModule(module, library))));
        pop();
        returns!(SUCCESS: launch(increase.cast(), stream, answer, amount), launch(function, stream, answer, 10));
        returns!(SUCCESS: cuStreamSynchronize(stream));
        (scope, answer)
    });
    must!(cuCtxPushCurrent(users[0].0.0));
    same!([users[0].1, users[1].1].map(word), [53, 54]);
    returns!(SUCCESS: cuLibraryUnload(library));
}

fn a_kernel_needs_a_context_to_describe_itself() {
    must!(cuInit(0));
    let library = library();
    let kernel = kernel_of(library, c"store");
    on_another_thread(|| returns!(INVALID_CONTEXT: cuKernelGetParamInfo(kernel, 1, &mut 0, &mut 0)));
    let _scope = scope();
    same!(get!(|offset| cuKernelGetParamInfo(kernel, 1, offset, &mut 0)), 8);
    same!(text(get!(|name| cuKernelGetName(name, kernel))), "store");
    must!(cuLibraryUnload(library));
}

/// Takes `value` bytes from the heap, frees them, and stores whether it got them.
const TRY_MALLOC: &CStr = c".version 7.0
.target sm_70
.address_size 64
.extern .func (.param .b64 address) malloc(.param .b64 size);
.extern .func free(.param .b64 address);
.visible .entry try_malloc(.param .u64 target, .param .u32 value) {
    .reg .b64 %target, %size, %address; .reg .b32 %word; .param .b64 size; .param .b64 got; .param .b64 gone;
    ld.param.u64 %target, [target]; ld.param.u32 %word, [value]; cvt.u64.u32 %size, %word;
    st.param.b64 [size], %size; call (got), malloc, (size); ld.param.b64 %address, [got];
    set.ne.u32.u64 %word, %address, 0; st.global.u32 [%target], %word;
    st.param.b64 [gone], %address; call free, (gone);
    ret;
}";

fn the_heap_of_kernels_is_as_large_as_their_context_says() {
    for (limit, fits) in [(8 * MIB, 0), (128 * MIB, u32::MAX)] {
        let _scope = scope();
        must!(cuCtxSetLimit(CUlimit::CU_LIMIT_MALLOC_HEAP_SIZE, limit));
        let module = get!(|module| cuModuleLoadData(module, TRY_MALLOC.as_ptr().cast()));
        let (kernel, answer) = (function_of(module, c"try_malloc"), holding(&[1]));
        for (bytes, expected) in [(64, u32::MAX), (16 << 20, fits), (256 << 20, 0)] {
            must!(launch(kernel, LEGACY, answer, bytes));
            same!(word(answer), expected);
        }
    }
}

fn a_lookup_needs_a_name_of_the_right_kind() {
    let _scope = scope();
    let module = module();
    returns!(INVALID_VALUE:
        cuModuleGetGlobal(&mut 0, &mut 0, module, c"store".as_ptr()),
        cuModuleGetGlobal(&mut 0, &mut 0, module, c"".as_ptr()),
        cuModuleGetGlobal(null_mut(), null_mut(), module, c"answer".as_ptr()),
        cuModuleGetFunction(&mut null_mut(), module, c"".as_ptr()),
        cuModuleLoad(&mut null_mut(), c"".as_ptr()),
    );
    let mut function = function_of(module, c"store");
    returns!(NOT_FOUND: cuModuleGetFunction(&mut function, module, c"missing".as_ptr()));
    holds!(function.is_null());
}

const BAD_PTX: &CStr = c".version 7.0\n.target sm_70\n.address_size 64\n.entry k() { nonsense; }\n";

fn the_options_of_the_compiler_are_checked_and_answered() {
    use CUjit_option as O;
    let _scope = scope();
    let load = |image: *const c_char, options: &[O], values: &mut [*mut c_void]| {
        let (count, options) = (options.len() as u32, options.as_ptr().cast_mut());
        crate::facts::name(call!(cuModuleLoadDataEx(
            &mut null_mut(),
            image.cast(),
            count,
            options,
            values.as_mut_ptr()
        )))
    };
    let (good, log, number) = (PTX.as_ptr().cast(), pageable(4096), std::ptr::without_provenance_mut);
    let options = [O::CU_JIT_ERROR_LOG_BUFFER, O::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, O::CU_JIT_WALL_TIME];
    let mut values = [log, number(16), number((-1.0_f32).to_bits() as usize)];
    same!(load(good, &options[..1], &mut values), "INVALID_VALUE");
    same!(load(good, &options[1..2], &mut values[1..]), "INVALID_VALUE");
    same!(load(good, &[O(999)], &mut [null_mut()]), "INVALID_VALUE");
    same!(load(good, &options, &mut values), "SUCCESS");
    holds!(f32::from_bits(values[2] as u32) >= 0.0);
    values[1] = number(16);
    same!(load(BAD_PTX.as_ptr(), &options, &mut values), "INVALID_PTX");
    same!((text(log.cast()).len(), values[1] as usize), (15, 16));
}

fn a_bad_library_fails_at_its_first_use() {
    let _scope = scope();
    same!(get!(|mode| cuModuleGetLoadingMode(mode)), CUmoduleLoadingMode::CU_MODULE_LAZY_LOADING);
    let image = BAD_PTX.as_ptr().cast();
    let bad = get!(|library| cuLibraryLoadData(
        library,
        image,
        null_mut(),
        null_mut(),
        0,
        null_mut(),
        null_mut(),
        0
    ));
    returns!(INVALID_PTX: cuLibraryGetKernel(&mut null_mut(), bad, c"k".as_ptr()));
    returns!(INVALID_HANDLE: cuLibraryUnload(null_mut()), cuLibraryGetKernel(&mut null_mut(), null_mut(), c"k".as_ptr()));
    call!(cuLibraryUnload(bad));
}

fn a_kernel_is_tuned_apart_from_its_functions() {
    const DYNAMIC: F = F::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    let _scope = scope();
    let library = library();
    let kernel = kernel_of(library, c"store");
    returns!(NOT_FOUND: cuLibraryGetManaged(&mut 0, &mut 0, library, c"answer".as_ptr()));
    returns!(SUCCESS: cuKernelSetCacheConfig(kernel, CUfunc_cache(1), 0));
    returns!(INVALID_VALUE: cuKernelSetCacheConfig(kernel, CUfunc_cache(9), 0));
    returns!(INVALID_HANDLE: cuFuncGetAttribute(&mut 0, F(0), kernel.cast()), cuFuncSetAttribute(kernel.cast(), DYNAMIC, 100));
    let function = get!(|function| cuKernelGetFunction(function, kernel));
    returns!(SUCCESS: cuFuncSetAttribute(function, DYNAMIC, 2000), cuKernelSetAttribute(DYNAMIC, 3000, kernel, 0));
    same!(get!(|bytes| cuFuncGetAttribute(bytes, DYNAMIC, function)), 2000);
    same!(get!(|bytes| cuKernelGetAttribute(bytes, DYNAMIC, kernel, 0)), 3000);
    must!(cuLibraryUnload(library));
}

const SHAPES: &CStr = c".version 7.0
.target sm_70
.address_size 64
.visible .entry none() { ret; }
.visible .entry exact(.param .u64 target, .param .u32 value) .reqntid 32, 2, 1 { ret; }
.visible .entry tile(.param .u64 target, .param .u32 value) {
    .shared .align 4 .b8 words[4096]; .reg .b64 %target; .reg .b32 %word;
    ld.param.u64 %target, [target]; ld.param.u32 %word, [value];
    st.volatile.shared.u32 [words], %word; bar.sync 0; ld.volatile.shared.u32 %word, [words+4092];
    st.global.u32 [%target], %word;
    ret;
}";

fn shaped(name: &CStr) -> CUfunction {
    function_of(get!(|module| cuModuleLoadData(module, SHAPES.as_ptr().cast())), name)
}

/// The numbers are those of compute capability 9.0.
fn occupancy_follows_the_shared_memory() {
    let _scope = scope();
    let tile = shaped(c"tile");
    let available = |blocks| get!(|bytes| cuOccupancyAvailableDynamicSMemPerBlock(bytes, tile, blocks, 128));
    same!([1, 5, 16].map(available), [45056, 42496, 10496]);
    for blocks in [0, 17] {
        returns!(INVALID_VALUE: cuOccupancyAvailableDynamicSMemPerBlock(&mut 0, tile, blocks, 128));
    }
    let with_carveout = |percent| {
        must!(cuFuncSetAttribute(tile, F::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent));
        get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, tile, 32, 4096))
    };
    same!([0, 25, 50, 100, -1].map(with_carveout), [1, 7, 14, 25, 25]);
    // Neither answer heeds the kernel's own bound on its block.
    let narrow = function_of(module(), c"narrow");
    same!(get!(|blocks| cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, narrow, 128, 0)), 16);
    same!(
        get!(|threads| cuFuncGetAttribute(
            threads,
            F::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            shaped(c"exact")
        )),
        1024
    );
}

fn a_kernel_without_parameters_takes_no_buffer() {
    let _scope = scope();
    let (none, key) = (shaped(c"none"), std::ptr::without_provenance_mut::<c_void>);
    let with_size = |mut size: usize| {
        let mut extra = [key(1), pageable(8), key(2), (&raw mut size).cast(), null_mut()];
        call!(cuLaunchKernel(none, 1, 1, 1, 1, 1, 1, 0, stream(), null_mut(), extra.as_mut_ptr()))
    };
    same!([0, 8].map(with_size).map(crate::facts::name), ["SUCCESS", "LAUNCH_OUT_OF_RESOURCES"]);
}

fn the_managed_variable_of_a_library_serves_every_context() {
    let image =
        c".version 7.0\n.target sm_70\n.address_size 64\n.visible .global .attribute(.managed) .u32 m = 5;";
    let (_scope, image) = (scope(), image.as_ptr().cast());
    let library = get!(|library| cuLibraryLoadData(
        library,
        image,
        null_mut(),
        null_mut(),
        0,
        null_mut(),
        null_mut(),
        0
    ));
    let address = || get!(|address| cuLibraryGetManaged(address, null_mut(), library, c"m".as_ptr()));
    let first = {
        let _scope = scope();
        must!(cuMemsetD8(address() + 1, 1, 1));
        must!(cuCtxSynchronize());
        address()
    };
    same!((address(), word(address())), (first, 261));
    must!(cuLibraryUnload(library));
}
