//! Rust hosts C: a `<<<>>>` launcher and a function that calls the driver API, both on our buffer.
//!
//! `build.rs` compiles them from `kernels/interop/`.

use std::error::Error;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::NonNull;

use cuda_sim::Driver;
use cuda_wrap::cuda_sys::driver::{self, CUdeviceptr, CUresult};
use cuda_wrap::{Buffer, Code, Context, Device, Stream};
// The C code is linked through this library.
use cuda_wrap_examples as _;

type FindSymbol = unsafe extern "C" fn(*const c_char) -> Option<NonNull<c_void>>;

unsafe extern "C" {
    #[cfg(has_launcher)]
    fn launch_square(data: *mut u32, len: u32, stream: driver::CUstream) -> u32;
    fn sum_words(find: FindSymbol, words: CUdeviceptr, count: usize, sum: &mut u64) -> CUresult;
}

fn main() -> Result<(), Box<dyn Error>> {
    let driver = cuda_sim::select_driver()?;
    let context = Device::get(0)?.primary_context()?;
    let stream = context.stream()?;
    let mut numbers = stream.upload(&Vec::from_iter(1..=1000))?;

    match driver {
        Driver::Simulator => println!(
            "skipped the <<<>>> launcher: build with CUDA_WRAP_CUDART=shared, and run under cuda-sim"
        ),
        Driver::Real => square_in_cpp(&stream, &mut numbers)?,
    }

    println!("C without a guard: {}", sum_in_c(&numbers)?.0);
    let guard = context.push()?;
    let (status, sum) = sum_in_c(&numbers)?;
    guard.pop()?;
    println!("C under a guard: {status}, and the sum is {sum}");

    assert_eq!(sum, stream.download(&numbers)?.into_iter().map(u64::from).sum());
    println!("Rust agrees, and the context stack is {}", Context::stack()?);
    Ok(())
}

#[cfg(has_launcher)]
fn square_in_cpp(stream: &Stream, numbers: &mut Buffer<u32>) -> Result<(), Box<dyn Error>> {
    let len = u32::try_from(numbers.len())?;
    // The runtime works in the current context, and the pointer's guard orders the launch among our work.
    let (_context, data) = (stream.context().push()?, numbers.write_on(stream)?);
    // SAFETY: the kernel touches `len` elements, on the guard's stream.
    match unsafe { launch_square(data.ptr().as_mut_ptr(), len, stream.as_raw()) } {
        0 => println!("the <<<>>> launcher squared {len} numbers"),
        status => return Err(format!("launch_square failed with cudaError_t {status}").into()),
    }
    Ok(data.finish()?)
}

#[cfg(not(has_launcher))]
fn square_in_cpp(_: &Stream, _: &mut Buffer<u32>) -> Result<(), Box<dyn Error>> {
    println!("skipped the <<<>>> launcher: this was built without nvcc");
    Ok(())
}

fn sum_in_c(numbers: &Buffer<u32>) -> cuda_wrap::Result<(Code, u64)> {
    /// # Safety
    ///
    /// `name` is a C string.
    unsafe extern "C" fn find(name: *const c_char) -> Option<NonNull<c_void>> {
        // SAFETY: the caller's promise.
        driver::LIBRARY.symbol(unsafe { CStr::from_ptr(name) })
    }
    // The function knows no streams, so the buffer's work must have finished.
    let (words, mut sum) = (numbers.synchronized_ptr()?.as_raw(), 0);
    // SAFETY: it reads that many words, and has finished on return.
    let status = unsafe { sum_words(find, words, numbers.len(), &mut sum) };
    Ok((status.into(), sum))
}
