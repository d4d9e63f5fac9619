//! Just enough of the driver API to run a kernel, on the chosen driver or on the simulator beside it.

use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ptr::{self, null_mut};

use cuda_sys::driver::{self as sys, CUdeviceptr, CUjit_option, CUmodule, CUresult};

/// Calls a driver function and gives its status.
macro_rules! status {
    ($driver:expr, $function:ident($($argument:expr => $ty:ty),*)) => {
        // SAFETY: the callers below pass live handles and pointers to enough memory, and the tests launch each
        // kernel with the arguments that it expects. The other arm checks the prototype against the bindings.
        unsafe {
            match $driver {
                Driver::Chosen => cuda_sys::driver::$function($($argument),*).expect("the driver has the function"),
                Driver::Simulator => {
                    let address = cuda_sim::resolve(&std::ffi::CString::new(stringify!($function)).unwrap());
                    let function: Option<unsafe extern "system" fn($($ty),*) -> CUresult> = std::mem::transmute(address);
                    function.expect("the simulator has the function")($($argument),*)
                }
            }
        }
    };
}

/// Calls a driver function that must succeed.
macro_rules! call {
    ($driver:expr, $function:ident $arguments:tt) => {
        assert_eq!(status!($driver, $function $arguments).name(), Some("CUDA_SUCCESS"), stringify!($function))
    };
}
pub(crate) use {call, status};

#[derive(Clone, Copy)]
pub enum Driver {
    Chosen,
    /// The simulator, even where a GPU was chosen.
    Simulator,
}

/// A module in the primary context, which is current on the thread that loaded it and is never released.
pub struct Module {
    pub driver: Driver,
    pub handle: CUmodule,
    /// Whether it was built with `--use_fast_math`.
    pub fast_math: bool,
}

/// The grid, the block and the dynamic shared memory.
#[derive(Clone, Copy)]
pub struct Shape(pub [u32; 3], pub [u32; 3], pub u32);

pub fn line(blocks: u32, threads: u32) -> Shape {
    Shape([blocks, 1, 1], [threads, 1, 1], 0)
}

/// Device memory. It starts with its address, so it serves as a kernel's argument.
#[repr(C)]
pub struct Buffer<T> {
    pub address: CUdeviceptr,
    len: usize,
    driver: Driver,
    element: PhantomData<T>,
}

/// Anything whose first bytes a kernel takes as a parameter.
pub trait Argument {}
impl<T> Argument for T {}

impl Module {
    pub fn load(driver: Driver, image: &[u8]) -> Self {
        Self::try_load(driver, image).unwrap_or_else(|(status, log)| panic!("{status}: {log}"))
    }

    /// Fails with the name of the status and the error log.
    pub fn try_load(driver: Driver, image: &[u8]) -> Result<Self, (&'static str, String)> {
        // With a final NUL, and aligned as a fatbin must be.
        let mut aligned = vec![0_u64; image.len() / 8 + 1];
        for (word, bytes) in aligned.iter_mut().zip(image.chunks(8)) {
            *word = u64::from_ne_bytes(std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0)));
        }
        let (mut context, mut handle, mut log) = (null_mut(), null_mut(), [0_u8; 2000]);
        let mut options =
            [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut settings = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
        call!(driver, cuInit(0 => u32));
        call!(driver, cuDevicePrimaryCtxRetain(&raw mut context => _, 0 => i32));
        call!(driver, cuCtxSetCurrent(context => _));
        let status = status!(driver, cuModuleLoadDataEx(
            &raw mut handle => _, aligned.as_ptr().cast() => *const c_void, 2 => u32,
            options.as_mut_ptr() => _, settings.as_mut_ptr() => _
        ));
        match status.name().expect("the status is known") {
            "CUDA_SUCCESS" => Ok(Self { driver, handle, fast_math: false }),
            name => Err((name, String::from_utf8_lossy(&log).trim_end_matches('\0').to_owned())),
        }
    }

    pub fn upload<T: Copy>(&self, values: &[T]) -> Buffer<T> {
        let mut address = 0;
        call!(self.driver, cuMemAlloc_v2(&raw mut address => _, size_of_val(values) => _));
        self.write(address, values);
        Buffer { address, len: values.len(), driver: self.driver, element: PhantomData }
    }

    pub fn zeros<T: Copy + Default>(&self, len: usize) -> Buffer<T> {
        self.upload(&vec![T::default(); len])
    }

    /// Overwrites the start of a `__device__` or `__constant__` variable.
    pub fn set<T: Copy>(&self, name: &str, values: &[T]) {
        let (name, mut address, mut size) = (CString::new(name).unwrap(), 0, 0);
        call!(self.driver, cuModuleGetGlobal_v2(&raw mut address => _, &raw mut size => _, self.handle => _, name.as_ptr() => _));
        assert!(size_of_val(values) <= size);
        self.write(address, values);
    }

    fn write<T: Copy>(&self, address: CUdeviceptr, values: &[T]) {
        call!(self.driver, cuMemcpyHtoD_v2(address => _, values.as_ptr().cast() => *const c_void, size_of_val(values) => _));
    }

    /// Runs a kernel to its end, and returns the name of the status.
    pub fn try_run(
        &self,
        name: &str,
        Shape(grid, block, shared): Shape,
        arguments: &[&dyn Argument],
    ) -> &'static str {
        let (name, mut function) = (CString::new(name).unwrap(), null_mut());
        let mut pointers: Vec<*mut c_void> =
            arguments.iter().map(|argument| ptr::from_ref(*argument).cast_mut().cast()).collect();
        call!(self.driver, cuModuleGetFunction(&raw mut function => _, self.handle => _, name.as_ptr() => _));
        call!(self.driver, cuLaunchKernel(
            function => _, grid[0] => _, grid[1] => _, grid[2] => _, block[0] => _, block[1] => _, block[2] => _,
            shared => _, null_mut() => sys::CUstream, pointers.as_mut_ptr() => _, null_mut() => *mut *mut c_void
        ));
        status!(self.driver, cuCtxSynchronize()).name().expect("the status is known")
    }

    pub fn run(&self, name: &str, shape: Shape, arguments: &[&dyn Argument]) {
        assert_eq!(self.try_run(name, shape, arguments), "CUDA_SUCCESS", "{name}");
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        status!(self.driver, cuModuleUnload(self.handle => _));
    }
}

impl<T: Copy + Default> Buffer<T> {
    pub fn read(&self) -> Vec<T> {
        let mut values = vec![T::default(); self.len];
        let size = size_of_val(&values[..]);
        call!(self.driver, cuMemcpyDtoH_v2(values.as_mut_ptr().cast() => *mut c_void, self.address => _, size => _));
        values
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        status!(self.driver, cuMemFree_v2(self.address => _));
    }
}
