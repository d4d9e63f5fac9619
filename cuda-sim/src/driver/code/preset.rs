//! The launch interface of CUDA 3: the block, the shared memory and the arguments are set on the function first.

use std::ptr::{null_mut, without_provenance_mut};

use crate::driver::objects::function::Preset;
use crate::driver::objects::launch::{Options, Shape};
use crate::driver::objects::limits::MAX_BLOCK;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

const MAX_PARAMETER_BYTES: usize = 32764;

impl Sim {
    fn set_parameter(&mut self, function: CUfunction, offset: c_int, value: &[u8]) -> Status {
        let parameters = &mut self.of_module(function)?.0.preset.parameters;
        let offset = usize::try_from(offset).map_err(|_| INVALID_VALUE)?;
        ensure(offset + value.len() <= MAX_PARAMETER_BYTES, INVALID_VALUE)?;
        parameters.resize(parameters.len().max(offset + value.len()), 0);
        parameters[offset..][..value.len()].copy_from_slice(value);
        Ok(())
    }
}

pub(crate) fn cuFuncSetBlockShape(
    sim: &mut Sim,
    function: CUfunction,
    x: c_int,
    y: c_int,
    z: c_int,
) -> Status {
    let (function, block) = (sim.of_module(function)?.0, [x, y, z].map(|threads| threads as u32));
    ensure((0..3).all(|axis| (1..=MAX_BLOCK[axis]).contains(&block[axis])), INVALID_VALUE)?;
    ensure(block.iter().product::<u32>() <= function.max_threads(), INVALID_VALUE)?;
    function.preset.block = block;
    Ok(())
}

pub(crate) fn cuFuncSetSharedSize(sim: &mut Sim, function: CUfunction, bytes: c_uint) -> Status {
    let (function, device) = sim.of_module(function)?;
    ensure(bytes <= function.max_dynamic_shared(device), INVALID_VALUE)?;
    function.preset.dynamic_shared = bytes;
    Ok(())
}

pub(crate) fn cuParamSetSize(sim: &mut Sim, function: CUfunction, bytes: c_uint) -> Status {
    let preset = &mut sim.of_module(function)?.0.preset;
    ensure(bytes as usize <= MAX_PARAMETER_BYTES, INVALID_VALUE)?;
    preset.size = bytes as usize;
    Ok(())
}

pub(crate) fn cuParamSeti(sim: &mut Sim, function: CUfunction, offset: c_int, value: c_uint) -> Status {
    sim.set_parameter(function, offset, &value.to_le_bytes())
}

pub(crate) fn cuParamSetf(sim: &mut Sim, function: CUfunction, offset: c_int, value: f32) -> Status {
    sim.set_parameter(function, offset, &value.to_le_bytes())
}

pub(crate) fn cuParamSetv(
    sim: &mut Sim,
    function: CUfunction,
    offset: c_int,
    value: Pointer,
    len: c_uint,
) -> Status {
    ensure(len as usize <= MAX_PARAMETER_BYTES, INVALID_VALUE)?;
    // SAFETY: the caller states the length.
    let value = unsafe { std::slice::from_raw_parts(value.host()?, len as usize) };
    sim.set_parameter(function, offset, value)
}

pub(crate) fn cuLaunch(sim: &mut Sim, function: CUfunction) -> Status {
    cuLaunchGrid(sim, function, 1, 1)
}

pub(crate) fn cuLaunchGrid(sim: &mut Sim, function: CUfunction, width: c_int, height: c_int) -> Status {
    cuLaunchGridAsync(sim, function, width, height, null_mut())
}

pub(crate) fn cuLaunchGridAsync(
    sim: &mut Sim,
    function: CUfunction,
    width: c_int,
    height: c_int,
    stream: CUstream,
) -> Status {
    let queue = sim.stream_for_work(stream)?;
    sim.refuse_if_capturing(queue)?;
    let (loaded, _) = sim.of_module(function)?;
    let Preset { block, dynamic_shared, mut parameters, size } = loaded.preset.clone();
    let mut whole = loaded.kernel().parameter_bytes;
    ensure(size <= whole, LAUNCH_OUT_OF_RESOURCES)?;
    parameters.resize(whole, 0);
    let shape =
        Shape { grid: [width as u32, height as u32, 1], block, dynamic_shared, options: Options::default() };
    let [pointer_key, size_key] = [1, 2].map(without_provenance_mut::<c_void>);
    let mut extra =
        [pointer_key, parameters.as_mut_ptr().cast(), size_key, (&raw mut whole).cast(), null_mut()];
    // SAFETY: `extra` is a list as `cuLaunchKernel` takes it, and outlives the call.
    let (arguments, extra) = unsafe { (Array::convert(null_mut())?, Array::convert(extra.as_mut_ptr())?) };
    sim.launch(function, shape, stream, &arguments, Some(&extra))
}
