//! A shared library that runs our kernel on its host's memory and stream. `plugin.h` declares it, and
//! `host.c` and `host.py` use it.

mod boundary;

use std::ffi::{c_char, c_int};

use boundary::boundary;
use cuda_wrap::cuda_sys::driver::{CUdeviceptr, CUstream};
use cuda_wrap::{Buffer, Device, Kernel, LaunchConfig, Stream};
use cuda_wrap_examples::arithmetic;

/// The kernel, in the primary context that the runtime API, CuPy and PyTorch use too.
#[derive(Debug)]
pub struct Plugin(Kernel<(*mut f32, f32, u32)>);

/// Loads the kernel on a device, and stores the plugin in `out`.
#[unsafe(no_mangle)]
pub extern "C" fn plugin_open(device: c_int, out: Option<&mut *mut Plugin>) -> *const c_char {
    boundary(|| {
        let out = out.ok_or("the place for the plugin is null")?;
        let device = Device::get(device.try_into().map_err(|_| "the device number is negative")?)?;
        let kernel = arithmetic::Kernels::load(&device.primary_context()?)?.scale;
        *out = Box::into_raw(Box::new(Plugin(kernel)));
        Ok(())
    })
}

/// Enqueues a multiplication of `len` floats on `stream`, and does not wait.
///
/// # Safety
///
/// `stream` is null or alive, and the memory stays allocated until the stream has done this work.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plugin_scale(
    plugin: Option<&Plugin>,
    data: CUdeviceptr,
    len: usize,
    factor: f32,
    stream: CUstream,
) -> *const c_char {
    boundary(|| {
        let Plugin(kernel) = plugin.ok_or("the plugin is null")?;
        let count = u32::try_from(len).map_err(|_| format!("{len} elements are more than {}", u32::MAX))?;
        // SAFETY: the caller's promise; `borrow_raw` checks the extent, and `scale` stays within it.
        unsafe {
            let stream = Stream::borrow_raw(kernel.context(), stream)?;
            let mut data = Buffer::<f32>::borrow_raw(kernel.context(), data, len)?;
            kernel.launch(&stream, LaunchConfig::covering(count), (&mut data, factor, count))?;
            Ok(data.close()?)
        }
    })
}

/// Unloads the kernel. Like `free`, it takes null.
#[unsafe(no_mangle)]
pub extern "C" fn plugin_close(plugin: Option<Box<Plugin>>) -> *const c_char {
    boundary(|| {
        drop(plugin);
        Ok(())
    })
}
