//! Tensor maps that work on both drivers. The simulator has no TMA, so there a map holds only its buffer's address.

use cuda_wrap::cuda_sys::driver::CUtensorMap;
use cuda_wrap::{DeviceSlice, Result, TensorMap};

use crate::support::simulated;

/// Sets 16 words of the second map to those of the first plus the number, with one thread.
pub type Add = (CUtensorMap, CUtensorMap, u32);

/// The name of that kernel in `HOPPER_TESTING`.
pub fn add_name() -> &'static str {
    if simulated() { "add_through_addresses" } else { "add_through_maps" }
}

/// A map of 16 words.
#[track_caller]
pub fn map_of(words: &DeviceSlice<u32>) -> Result<TensorMap> {
    if !simulated() {
        return TensorMap::tiled(&[16], &[16]).build(words);
    }
    assert!(words.len() >= 16);
    // SAFETY: the kernel reaches 16 words at the address.
    Ok(unsafe { TensorMap::from_raw(CUtensorMap { opaque: [words.as_raw(); 16] }, words) })
}
