//! Which global memory counts as written.

use std::ptr::null_mut;

use super::streams::allocate;
use super::{checked, cu, findings, launch};
use crate::driver::Module;
use crate::support::Test;

/// What `add` reads.
const BYTES: usize = 1024;

pub fn tests() -> Vec<Test> {
    vec![
        checked("device_memory_is_followed", device_memory),
        checked("the_host_writes_unseen", host_memory),
        checked("zeroed_memory_is_written", |module| assert!(!is_unwritten(module, allocate(BYTES))))
            .env("CUDA_SIM_ZEROED_MEMORY", "1"),
    ]
}

fn is_unwritten(module: &Module, address: u64) -> bool {
    let sums = module.zeros::<i32>(BYTES / 4);
    let found = findings(|| {
        launch(module, "add", null_mut(), [sums.address, address]);
        cu!(cuCtxSynchronize());
    });
    assert!(found.iter().all(|found| found.starts_with("read of unwritten memory")), "{found:#?}");
    !found.is_empty()
}

fn device_memory(module: &Module) {
    // These writes leave the bytes as they were.
    let (set, uploaded, copied, filled) =
        (allocate(BYTES), allocate(BYTES), allocate(BYTES), allocate(BYTES));
    cu!(cuMemsetD8_v2(set, 0xa5, BYTES - 4));
    cu!(cuMemcpyHtoDAsync_v2(uploaded, [0xa5_u8; BYTES].as_ptr().cast(), BYTES, null_mut()));
    launch(module, "fill", null_mut(), [filled, 0xa5a5_a5a5]);
    assert_eq!([set, uploaded, filled].map(|address| is_unwritten(module, address)), [true, false, false]);

    for (source, expected) in [(uploaded, false), (set, true), (filled, false)] {
        assert_eq!(findings(|| cu!(cuMemcpyDtoD_v2(copied, source, BYTES))), [""; 0]);
        assert_eq!(is_unwritten(module, copied), expected);
    }

    let (mut first, mut second) = (0, 0);
    cu!(cuMemAllocAsync(&mut first, BYTES, null_mut()));
    cu!(cuMemsetD8Async(first, 0, BYTES, null_mut()));
    cu!(cuMemFreeAsync(first, null_mut()));
    cu!(cuMemAllocAsync(&mut second, BYTES, null_mut()));
    assert!(first == second && is_unwritten(module, second));
}

fn host_memory(module: &Module) {
    let (mut managed, mut pinned) = (0, null_mut());
    cu!(cuMemAllocManaged(&mut managed, BYTES, 1));
    cu!(cuMemAllocHost_v2(&mut pinned, BYTES));
    for address in [managed, pinned as u64] {
        assert!(is_unwritten(module, address));
        // SAFETY: the host can write both, and no work is queued.
        unsafe {
            (address as *mut [u32; BYTES / 4]).write(std::array::from_fn(|at| 0xa5a5_a5a5 + at as u32))
        };
        assert!(!is_unwritten(module, address));
    }
    let mut own = vec![0xa5_u8; BYTES];
    cu!(cuMemHostRegister_v2(own.as_mut_ptr().cast(), BYTES, 0));
    assert!(!is_unwritten(module, own.as_ptr() as u64));
    cu!(cuMemHostUnregister(own.as_mut_ptr().cast()));
}
