//! The linking of PTX.

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        fact(a_kernel_calls_a_function_of_another_input),
        fact(each_name_stands_for_the_definition_that_wins),
        fact(only_code_that_can_run_needs_its_functions),
        fact(a_link_names_what_is_wrong),
        fact(a_result_lasts_as_long_as_its_link).needs_simulator("a driver need not complete a link twice"),
    ]
}

const CALLER: &str = ".version 7.0
.target sm_70
.address_size 64
.extern .func (.param .b32 result) twice(.param .b32 x);
.visible .entry caller(.param .u64 target, .param .u32 value) {
    .reg .b64 %target; .reg .b32 %word; .param .b32 x; .param .b32 result;
    ld.param.u64 %target, [target]; ld.param.u32 %word, [value];
    st.param.b32 [x], %word; call (result), twice, (x); ld.param.b32 %word, [result];
    st.global.u32 [%target], %word;
    ret;
}
\0";

const CALLEE: &str = ".version 7.0
.target sm_70
.address_size 64
.visible .func (.param .b32 result) twice(.param .b32 x) {
    .reg .b32 %word;
    ld.param.b32 %word, [x]; add.u32 %word, %word, %word; st.param.b32 [result], %word;
    ret;
}
\0";

const HEADER: &str = ".version 7.0\n.target sm_70\n.address_size 64\n";

/// Its kernel stores seven words. Both inputs have a private `own` and `add`, which is also an opcode.
const FIRST: &str = "
.global .u32 own = 1;
.weak .global .u32 yielding = 2;
.common .global .u32 pooled[2];
.extern .global .u32 theirs;
.visible .global .u64 pointer = generic(theirs);
.extern .shared .align 4 .b8 dynamic[];
.extern .func (.param .b32 r) other();
.func (.param .b32 r) add() { .reg .b32 %w; ld.global.u32 %w, [own]; add.u32 %w, %w, 10; st.param.b32 [r], %w; ret; }
.weak .func (.param .b32 r) replaced() { st.param.b32 [r], 3; ret; }
.weak .func (.param .b32 r) twin() { st.param.b32 [r], 4; ret; }
.visible .entry gather(.param .u64 target, .param .u32 value) {
    .reg .b64 %t, %a; .reg .b32 %w; .param .b32 r;
    ld.param.u64 %t, [target]; st.shared.u32 [dynamic], 100;
    call (r), add, (); ld.param.b32 %w, [r]; st.global.u32 [%t], %w;
    call (r), other, (); ld.param.b32 %w, [r]; st.global.u32 [%t+4], %w;
    call (r), replaced, (); ld.param.b32 %w, [r]; st.global.u32 [%t+8], %w;
    call (r), twin, (); ld.param.b32 %w, [r]; st.global.u32 [%t+12], %w;
    ld.global.u32 %w, [yielding]; st.global.u32 [%t+16], %w;
    ld.global.u32 %w, [pooled+4]; st.global.u32 [%t+20], %w;
    ld.global.u64 %a, [pointer]; ld.u32 %w, [%a]; st.global.u32 [%t+24], %w;
    ret;
}";

const SECOND: &str = "
.global .u32 own = 5;
.visible .global .u32 yielding = 6;
.common .global .u32 pooled[8];
.visible .global .u32 theirs = 7;
.extern .shared .align 16 .b8 dynamic[];
.func (.param .b32 r) add() { .reg .b32 %w; ld.global.u32 %w, [own]; add.u32 %w, %w, 20; st.param.b32 [r], %w; ret; }
.visible .func (.param .b32 r) replaced() { st.param.b32 [r], 8; ret; }
.weak .func (.param .b32 r) twin() { st.param.b32 [r], 4; ret; }
.visible .func (.param .b32 result) other() {
    .reg .b32 %w, %s; .param .b32 r;
    st.global.u32 [pooled+4], 9; ld.shared.u32 %s, [dynamic];
    call (r), add, (); ld.param.b32 %w, [r]; add.u32 %w, %w, %s; st.param.b32 [result], %w;
    ret;
}";

const PTX_INPUT: CUjitInputType = CUjitInputType::CU_JIT_INPUT_PTX;

fn link() -> CUlinkState {
    get!(|link| cuLinkCreate(0, null_mut(), null_mut(), link))
}

fn add(link: CUlinkState, source: &str) -> &'static str {
    let (data, name) = (source.as_ptr().cast_mut().cast(), c"input".as_ptr());
    crate::facts::name(call!(cuLinkAddData(
        link,
        PTX_INPUT,
        data,
        source.len(),
        name,
        0,
        null_mut(),
        null_mut()
    )))
}

fn a_kernel_calls_a_function_of_another_input() {
    let _scope = scope();
    let (link, memory) = (link(), plain(4));
    same!([add(link, CALLER), add(link, &CALLEE.replace('\n', " "))], ["SUCCESS"; 2]);
    let image = get!(|image| cuLinkComplete(link, image, null_mut()));
    let module = get!(|module| cuModuleLoadData(module, image));
    must!(cuLinkDestroy(link));
    must!(launch(function_of(module, c"caller"), LEGACY, memory, 4));
    same!(word(memory), 8);
}

fn linked(inputs: &[&str]) -> CUmodule {
    let link = link();
    for input in inputs {
        same!(add(link, &format!("{HEADER}{input}\0")), "SUCCESS");
    }
    let image = get!(|image| cuLinkComplete(link, image, null_mut()));
    let module = get!(|module| cuModuleLoadData(module, image));
    must!(cuLinkDestroy(link));
    module
}

fn each_name_stands_for_the_definition_that_wins() {
    let _scope = scope();
    for inputs in [[FIRST, SECOND], [SECOND, FIRST]] {
        let (module, memory) = (linked(&inputs), plain(28));
        must!(launch_shaped(function_of(module, c"gather"), LEGACY, memory, 0, [1; 3], [1; 3], 4));
        same!(words(memory), [11, 125, 8, 4, 6, 9, 7]);
        same!(get!(|size| cuModuleGetGlobal(null_mut(), size, module, c"pooled".as_ptr())), 32);
    }
}

fn only_code_that_can_run_needs_its_functions() {
    let _scope = scope();
    let input =
        ".extern .func absent(); .visible .func unused() { call absent; ret; } .visible .entry k() { ret; }";
    holds!(!function_of(linked(&[input]), c"k").is_null());
}

fn a_link_names_what_is_wrong() {
    let _scope = scope();
    let (unresolved, bad, log) = (link(), &mut null_mut(), pageable(4096));
    same!(add(unresolved, CALLER), "SUCCESS");
    returns!(INVALID_SOURCE: cuLinkComplete(unresolved, &mut null_mut(), &mut 0));

    let mut options =
        [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values = [log, std::ptr::without_provenance_mut(4096)];
    must!(cuLinkCreate(2, options.as_mut_ptr(), values.as_mut_ptr(), bad));
    same!(add(*bad, &CALLEE.replace("ret;", "nonsense;")), "INVALID_PTX");
    holds!(!text(log.cast()).is_empty());
    same!(add(*bad, "words\0"), "INVALID_IMAGE");
    for kind in [CUjitInputType::CU_JIT_INPUT_CUBIN, CUjitInputType::CU_JIT_INPUT_LIBRARY] {
        let (data, name) = (CALLEE.as_ptr().cast_mut().cast(), c"input".as_ptr());
        // SAFETY: the data has this length.
        let status =
            unsafe { cuLinkAddData(link(), kind, data, CALLEE.len(), name, 0, null_mut(), null_mut()) };
        // The driver gives `UNKNOWN` for one of these kinds.
        holds!([CUresult::CUDA_ERROR_INVALID_IMAGE, CUresult::CUDA_ERROR_UNKNOWN].contains(&status.unwrap()));
    }
    returns!(FILE_NOT_FOUND: cuLinkAddFile(*bad, PTX_INPUT, c"/nonexistent".as_ptr(), 0, null_mut(), null_mut()));
    returns!(SUCCESS: cuLinkDestroy(unresolved), cuLinkDestroy(*bad));
    returns!(INVALID_HANDLE: cuLinkDestroy(null_mut()));
    on_another_thread(|| returns!(INVALID_CONTEXT: cuLinkCreate(0, null_mut(), null_mut(), &mut null_mut())));
}

fn a_result_lasts_as_long_as_its_link() {
    let (_scope, link) = (scope(), link());
    same!(add(link, CALLEE), "SUCCESS");
    let first = get!(|image| cuLinkComplete(link, image, null_mut()));
    let before = text(first.cast());
    same!(add(link, CALLER), "SUCCESS");
    must!(cuLinkComplete(link, &mut null_mut(), null_mut()));
    same!(text(first.cast()), before);
    must!(cuLinkDestroy(link));
}
