//! Asking the driver which GPUs this machine has.

use cuda_sys::Unavailable;
use cuda_sys::driver::{self, CUdevice_attribute, CUresult};

use crate::{Architecture, Error, Result, cargo};

/// The architecture of each visible GPU. There is at least one.
pub(crate) fn architectures() -> Result<Vec<Architecture>> {
    for name in ["CUDA_VISIBLE_DEVICES", "CUDA_WRAP_DRIVER"] {
        cargo::watched_variable(name);
    }
    ask_driver().map_err(|cause| {
        Error::invalid(format!(
            "the architecture `native` needs a GPU; without one, set CUDA_COMPUTE_CAP to one such as 86. {cause}"
        ))
    })
}

#[expect(unsafe_code)]
fn ask_driver() -> Result<Vec<Architecture>, String> {
    let check = |status: Result<CUresult, Unavailable>| match status.map_err(|cause| cause.to_string())? {
        CUresult::CUDA_SUCCESS => Ok(()),
        status => Err(format!("The driver answered {}", status.name().unwrap_or("with an unknown error"))),
    };
    let mut count = 0;
    // SAFETY: the call takes no pointer.
    check(unsafe { driver::cuInit(0) })?;
    // SAFETY: `count` outlives the call.
    check(unsafe { driver::cuDeviceGetCount(&mut count) })?;
    if count == 0 {
        return Err("The driver sees none".into());
    }
    let architecture = |ordinal| {
        let (mut device, mut major, mut minor) = Default::default();
        // SAFETY: each output outlives its call.
        unsafe {
            check(driver::cuDeviceGet(&mut device, ordinal))?;
            for (value, attribute) in [
                (&mut major, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                (&mut minor, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
            ] {
                check(driver::cuDeviceGetAttribute(value, attribute, device))?;
            }
        }
        Ok(Architecture { number: i32::unsigned_abs(major) * 10 + i32::unsigned_abs(minor), suffix: None })
    };
    (0..count).map(architecture).collect()
}
