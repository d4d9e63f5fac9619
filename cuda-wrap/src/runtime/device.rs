//! The runtime's current device, which is that of the thread's current context.
//!
//! Nothing here calls `cudaSetDevice`. It overwrites the top of the context stack, and also the device that
//! a thread with an empty stack falls back to, which only a call that starts that device could set back.

use super::{ask, without_last_error};
use crate::context::{Context, ContextGuard};
use crate::device::Device;
use crate::error::{ErrorKind, Result};
use crate::stream::Support;
use crate::{checked, process};

/// How many devices the runtime sees. It numbers them as [`Device::get`] does.
#[doc(alias = "cudaGetDeviceCount")]
pub fn device_count() -> Result<usize> {
    // SAFETY: the out-pointer is valid.
    ask(|count| unsafe { checked::cudaGetDeviceCount(count) }).map(|count| count.unsigned_abs() as usize)
}

/// The device that runtime calls on this thread use. Asking creates no context.
#[doc(alias = "cudaGetDevice")]
pub fn device() -> Result<Device> {
    // SAFETY: the out-pointer is valid.
    Device::get(ask(|ordinal| unsafe { checked::cudaGetDevice(ordinal) })?.unsigned_abs() as usize)
}

/// The context that runtime calls on this thread use: the current one, or else the primary context of
/// [`device`], which does not become current. As in C, a primary context that was reset starts again.
#[track_caller]
pub fn context() -> Result<Context> {
    match Context::current() {
        Ok(Some(context)) => Ok(context),
        Ok(None) => start(device()?),
        Err(lost) if lost.kind() == ErrorKind::ContextLost => {
            let Ok(device) = device() else { return Err(lost) };
            let primary = start(device)?;
            if Context::stack()?.top() == Some(primary.as_raw()) { Ok(primary) } else { Err(lost) }
        }
        Err(error) => Err(error),
    }
}

/// Makes `device` the one that runtime calls on this thread use, in Rust and in C, until the guard goes.
///
/// It pushes the device's primary context. So the guard restores exactly what was current, be that another
/// device, a context that is not primary or none, and no other device is touched. As after `cudaSetDevice`,
/// the primary context stays active until a reset. C code that sets another device under the guard must
/// set this one back; see [`ContextGuard`].
#[doc(alias = "cudaSetDevice")]
#[track_caller]
pub fn set_device(device: Device) -> Result<ContextGuard> {
    start(device)?.push()
}

/// Destroys the primary context of `device` with all that is in it, other libraries' resources too. The
/// context stack stays as it is, and this crate's old handles fail with [`ErrorKind::ContextLost`].
///
/// # Safety
///
/// No other thread uses the device during the call. Code outside this crate never again uses what it had on
/// the device, and no host reference into managed memory is alive.
#[doc(alias = "cudaDeviceReset")]
#[track_caller]
pub unsafe fn reset_device(device: Device) -> Result<()> {
    if !device.primary_context_is_active()? {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    let reset = || unsafe { checked::cudaDeviceReset() };
    let context = start(device)?;
    let reset = || context.state::<Support>().without_watcher(|| without_last_error(reset));
    let outcome = context.call_outside_capture("reset a device", reset);
    drop(context);
    process::note_context_loss();
    outcome
}

/// The primary context of `device`, once the runtime holds it too.
#[track_caller]
fn start(device: Device) -> Result<Context> {
    // Without a cudart, fail before a context is created.
    super::version()?;
    let context = device.primary_context()?;
    // SAFETY: the call takes no pointer, and with these flags leaves the device's own alone.
    let init = || unsafe { checked::cudaInitDevice(device.ordinal() as _, 0, 0) };
    context.call(|| without_last_error(init))?;
    Ok(context)
}
