//! The floor: the driver's functions as bare pointers, called as C calls them.

#![expect(non_snake_case, reason = "the fields have their C names")]

use std::ffi::{CString, c_uint, c_void};
use std::mem::transmute;
use std::ptr::{NonNull, null_mut};

use cuda_wrap::cuda_sys::driver::*;
use cuda_wrap::{Device, checked};

use crate::Failure;

macro_rules! driver {
    ($($name:ident($($ty:ty),*);)*) => {
        pub struct Driver {
            $(pub $name: unsafe extern "system" fn($($ty),*) -> CUresult,)*
        }

        impl Driver {
            pub fn load() -> Result<Self, Failure> {
                Ok(Self { $($name: {
                    let symbol = LIBRARY.symbol(&CString::new(stringify!($name))?).ok_or(stringify!($name))?;
                    // SAFETY: this is the symbol's prototype.
                    unsafe { transmute::<NonNull<c_void>, unsafe extern "system" fn($($ty),*) -> CUresult>(symbol) }
                },)* })
            }
        }
    };
}

driver! {
    cuCtxGetCurrent(*mut CUcontext);
    cuEventRecord(CUevent, CUstream);
    cuGraphLaunch(CUgraphExec, CUstream);
    cuLaunchKernel(CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream, *mut *mut c_void, *mut *mut c_void);
    cuMemAllocFromPoolAsync(*mut CUdeviceptr, usize, CUmemoryPool, CUstream);
    cuMemFreeAsync(CUdeviceptr, CUstream);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream);
    cuStreamSynchronize(CUstream);
    cuStreamWaitEvent(CUstream, CUevent, c_uint);
}

pub fn ok(status: CUresult) {
    assert_eq!(status, CUresult::CUDA_SUCCESS);
}

impl Driver {
    /// Launches one warp of the empty kernel.
    ///
    /// # Safety
    ///
    /// `function` is that kernel, and both handles are of the current context.
    #[inline]
    pub unsafe fn launch(&self, function: CUfunction, stream: CUstream, mut address: CUdeviceptr) {
        let (pointer, mut count) = ((&raw mut address).cast(), 1_u32);
        let mut params = [pointer, pointer, pointer, (&raw mut count).cast()];
        // SAFETY: the caller's promise.
        ok(unsafe {
            (self.cuLaunchKernel)(function, 1, 1, 1, 32, 1, 1, 0, stream, params.as_mut_ptr(), null_mut())
        });
    }
}

/// Has the default pool, from which the peers allocate, keep its memory, as their experienced users do.
pub fn keep_default_pool(device: Device) -> Result<(), Failure> {
    let mut pool = null_mut();
    // SAFETY: the out-pointer is valid.
    unsafe { checked::cuDeviceGetDefaultMemPool(&raw mut pool, device.as_raw()) }?;
    Pool(pool).keeping_all().map(drop)
}

/// A pool of device 0 that keeps all its memory, which is the quickest way for C to allocate.
pub struct Pool(CUmemoryPool);

// SAFETY: any thread may use a pool.
unsafe impl Sync for Pool {}

impl Pool {
    pub fn new() -> Result<Self, Failure> {
        let mut properties = CUmemPoolProps {
            allocType: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            ..Default::default()
        };
        properties.location.type_ = CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE;
        let mut pool = null_mut();
        // SAFETY: the pointers are valid.
        unsafe { checked::cuMemPoolCreate(&raw mut pool, &raw const properties) }?;
        Self(pool).keeping_all()
    }

    fn keeping_all(self) -> Result<Self, Failure> {
        let (attribute, mut threshold) = (CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, u64::MAX);
        // SAFETY: the pool is alive, and the threshold is a 64-bit number.
        unsafe { checked::cuMemPoolSetAttribute(self.0, attribute, (&raw mut threshold).cast()) }?;
        Ok(self)
    }

    /// Turns off the ways in which the pool gives one stream the memory that another has freed.
    pub fn without(self, ways: &[CUmemPool_attribute]) -> Result<Self, Failure> {
        for &way in ways {
            // SAFETY: the pool is alive, and these attributes are `int`s.
            unsafe { checked::cuMemPoolSetAttribute(self.0, way, std::ptr::from_mut(&mut 0_i32).cast()) }?;
        }
        Ok(self)
    }

    /// The most memory that the pool has held.
    pub fn peak(&self) -> Result<u64, Failure> {
        let (attribute, mut bytes) = (CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH, 0_u64);
        // SAFETY: the pool is alive, and the attribute is a 64-bit number.
        unsafe { checked::cuMemPoolGetAttribute(self.0, attribute, (&raw mut bytes).cast()) }?;
        Ok(bytes)
    }

    /// # Safety
    ///
    /// `stream` is of the current context.
    #[inline]
    pub unsafe fn zeros(&self, driver: &Driver, stream: CUstream, bytes: usize) -> CUdeviceptr {
        let mut address = 0;
        // SAFETY: the caller's promise.
        unsafe {
            ok((driver.cuMemAllocFromPoolAsync)(&raw mut address, bytes, self.0, stream));
            ok((driver.cuMemsetD8Async)(address, 0, bytes, stream));
        }
        address
    }

    /// Allocates zeros, lends them to `work`, and frees them.
    ///
    /// # Safety
    ///
    /// `stream` is of the current context.
    #[inline]
    pub unsafe fn with_zeros(
        &self,
        driver: &Driver,
        stream: CUstream,
        bytes: usize,
        work: impl FnOnce(CUdeviceptr),
    ) {
        // SAFETY: the caller's promise, and the memory is used in the stream's order.
        unsafe {
            let address = self.zeros(driver, stream, bytes);
            work(address);
            ok((driver.cuMemFreeAsync)(address, stream));
        }
    }
}
