//! The launch interface of CUDA 3, which sets the block and the arguments on the function first.

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        fact(a_function_keeps_its_block_and_arguments),
        fact(bad_settings_are_refused),
        fact(a_capture_refuses_the_launch)
            .needs_simulator("a GPU reports success, and leaves it out of the graph"),
    ]
}

/// A kernel that adds `value` to `target` in each of six threads.
fn preset(target: CUdeviceptr, value: u32) -> CUfunction {
    let function = function_of(module(), c"increase");
    must!(cuFuncSetBlockShape(function, 3, 2, 1));
    must!(cuFuncSetSharedSize(function, 64));
    must!(cuParamSetv(function, 0, (&raw const target).cast_mut().cast(), 8));
    must!(cuParamSeti(function, 8, value));
    must!(cuParamSetSize(function, 12));
    function
}

fn a_function_keeps_its_block_and_arguments() {
    let (_scope, stream, memory) = (scope(), blocking_stream(), holding(&[0]));
    let function = preset(memory, 1);
    must!(cuLaunch(function));
    must!(cuLaunchGrid(function, 5, 2));
    must!(cuParamSetf(function, 8, f32::from_bits(100)));
    must!(cuLaunchGridAsync(function, 2, 1, stream));
    must!(cuParamSeti(function, 8, 0));
    same!(word(memory), 1266);

    must!(launch(function, LEGACY, memory, 10_000));
    must!(cuLaunch(function));
    same!(word(memory), 21_266);
}

fn bad_settings_are_refused() {
    let _scope = scope();
    let function = preset(plain(4), 1);
    returns!(INVALID_HANDLE: cuFuncSetBlockShape(null_mut(), 1, 1, 1));
    returns!(INVALID_VALUE:
        cuFuncSetBlockShape(function, 0, 1, 1),
        cuFuncSetBlockShape(function, 2048, 1, 1),
        cuParamSetSize(function, 40_000),
        cuParamSeti(function, 40_000, 1),
        cuFuncSetSharedSize(function, 50_000),
        cuLaunchGrid(function, 0, 1),
    );
    returns!(SUCCESS: cuParamSetSize(function, 32_764));
    returns!(LAUNCH_OUT_OF_RESOURCES: cuLaunch(function));
}

fn a_capture_refuses_the_launch() {
    let (_scope, stream, memory) = (scope(), stream(), holding(&[0]));
    let function = preset(memory, 1);
    must!(cuStreamBeginCapture(stream, CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED));
    returns!(STREAM_CAPTURE_UNSUPPORTED: cuLaunchGridAsync(function, 1, 1, stream));
    returns!(STREAM_CAPTURE_INVALIDATED: cuStreamEndCapture(stream, &mut null_mut()));
}
