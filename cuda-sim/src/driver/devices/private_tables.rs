//! The refusal of NVIDIA's private tables, which only NVIDIA's own libraries ask for.

use std::sync::Once;

use crate::driver::prelude::*;
use crate::driver::state::Sim;
use crate::journal;
use crate::report::say;

/// The table that NVIDIA's compilers, such as NVRTC, ask for. They work without it.
const OPTIONAL: u128 = 0xda91_51d3_3ae6_cc41_a5c0_4f26_d533_e328;

pub(crate) fn cuGetExportTable(_: &mut Sim, table: Out<*const c_void>, id: &CUuuid) -> Status {
    static ADVICE: Once = Once::new();
    if u128::from_be_bytes(id.bytes.map(|byte| byte.to_ne_bytes()[0])) != OPTIONAL {
        ADVICE.call_once(advise);
    }
    table.set(std::ptr::null())?;
    Err(NOT_SUPPORTED)
}

fn advise() {
    let caller = journal::caller().unwrap_or_else(|| "the program".to_owned());
    if caller.contains("/libcudart.so") {
        say(format_args!(
            "{caller} is NVIDIA's CUDA runtime, which cannot run on the simulator; to replace it, run \
             `cuda-sim env LD_PRELOAD=libcuda.so.1 PROGRAM`"
        ));
    } else {
        say(format_args!(
            "{caller} holds a static CUDA runtime, which cannot run on the simulator; relink it with \
             `nvcc -cudart shared` (with cuda-wrap-build, CUDA_WRAP_CUDART=shared) and run it under `cuda-sim`"
        ));
    }
}
