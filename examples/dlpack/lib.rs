//! An extension library that takes and gives DLPack tensors. `extension.h` declares it, and `host.c` and `host.py`
//! use it.

#[path = "../plugin/boundary.rs"]
mod boundary;

use std::error::Error;
use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use boundary::boundary;
use cuda_wrap::dlpack::dlpark::Managed;
use cuda_wrap::dlpack::dlpark::ffi::{DLManagedTensor, DLManagedTensorVersioned};
use cuda_wrap::dlpack::{Tensor, consumer_stream, stream_number};
use cuda_wrap::{Context, Kernel, LaunchConfig, Stream};
use cuda_wrap_examples::arithmetic;

/// What the library keeps, in the primary context of device 0.
struct Extension {
    stream: Stream,
    add: Kernel<(*const f32, *const f32, *mut f32, u32)>,
    scale: Kernel<(*mut f32, f32, u32)>,
}

fn extension() -> cuda_wrap::Result<&'static Extension> {
    static EXTENSION: OnceLock<Extension> = OnceLock::new();
    if let Some(extension) = EXTENSION.get() {
        return Ok(extension);
    }
    let context = Context::global()?;
    let arithmetic::Kernels { add, scale, .. } = arithmetic::Kernels::load(&context)?;
    let new = Extension { stream: context.stream()?, add, scale };
    Ok(EXTENSION.get_or_init(|| new))
}

fn count(tensor: &Tensor<f32>) -> Result<u32, Box<dyn Error>> {
    Ok(u32::try_from(tensor.len()).map_err(|_| format!("the tensor has more than {} elements", u32::MAX))?)
}

/// Stores the number of the library's own stream, for which the operands of `extension_add` must be ready.
#[unsafe(no_mangle)]
pub extern "C" fn extension_stream(out: &mut isize) -> *const c_char {
    boundary(|| {
        *out = stream_number(&extension()?.stream);
        Ok(())
    })
}

/// Takes over two tensors, and stores their sum, a new tensor of ours, in `out`.
///
/// # Safety
///
/// Both are the caller's to give, and are ready for the library's stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn extension_add(
    a: *mut DLManagedTensorVersioned,
    b: *mut DLManagedTensorVersioned,
    read_only: bool,
    out: &mut Option<Box<Tensor<f32>>>,
) -> *const c_char {
    boundary(|| {
        // SAFETY: the caller's promise. From here on, any error calls both deleters.
        let (a, b) = unsafe { (Managed::from_raw(a), Managed::from_raw(b)) };
        let Extension { stream, add, .. } = extension()?;
        // SAFETY: the caller's promise.
        let (a, b) = unsafe { (Tensor::<f32>::import(a?, stream)?, Tensor::<f32>::import(b?, stream)?) };
        if a.shape() != b.shape() {
            return Err(format!("the shapes {:?} and {:?} differ", a.shape(), b.shape()).into());
        }
        let (mut sum, len) = (stream.zeros(a.len())?, count(&a)?);
        // SAFETY: `add` touches `len` elements of each.
        unsafe { add.launch(stream, LaunchConfig::covering(len), (&a, &b, &mut sum, len)) }?;
        let sum = if read_only {
            Tensor::shared(sum.into_shared(), a.shape())
        } else {
            Tensor::new(sum, a.shape())
        };
        *out = Some(Box::new(sum?));
        // Dropping the operands waits for the kernel, and then calls their deleters.
        Ok(())
    })
}

/// Takes over a tensor, enqueues a multiplication in place on the host's stream, and does not wait.
///
/// # Safety
///
/// The tensor is the caller's to give. `stream` is the number of a live stream that it is ready for, and in whose
/// order its memory is reused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn extension_scale(
    tensor: *mut DLManagedTensorVersioned,
    factor: f32,
    stream: isize,
) -> *const c_char {
    // SAFETY: the caller's promise, and `scale` touches `len` elements.
    boundary(|| unsafe {
        let (managed, Extension { scale, .. }) = (Managed::from_raw(tensor)?, extension()?);
        let stream = consumer_stream(scale.context(), Some(stream))?.ok_or("-1 names no stream")?;
        let mut tensor = Tensor::<f32>::import(managed, &stream)?;
        let len = count(&tensor)?;
        scale.launch(&stream, LaunchConfig::covering(len), (tensor.writable()?, factor, len))?;
        Ok(tensor.close_on(&stream)?)
    })
}

/// Stores a managed tensor for a tensor of ours in `out`: a versioned one, or else a legacy one.
///
/// # Safety
///
/// A `stream` above 2 is alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn extension_export(
    tensor: &Tensor<f32>,
    stream: isize,
    versioned: bool,
    out: &mut *mut c_void,
) -> *const c_char {
    boundary(|| {
        // SAFETY: the caller's promise.
        let stream = unsafe { consumer_stream(tensor.context(), Some(stream)) }?;
        *out = match versioned {
            true => tensor.export::<DLManagedTensorVersioned>(stream.as_ref())?.into_raw().cast(),
            false => tensor.export::<DLManagedTensor>(stream.as_ref())?.into_raw().cast(),
        };
        Ok(())
    })
}

/// Gives up a tensor of ours. Its exports keep the memory. Like `free`, it takes null.
#[unsafe(no_mangle)]
pub extern "C" fn extension_free(tensor: Option<Box<Tensor<f32>>>) {
    drop(tensor);
}

/// The bytes that the library's tensors and their exports hold; 0 if the library cannot start.
#[unsafe(no_mangle)]
pub extern "C" fn extension_bytes_in_use() -> usize {
    extension().map_or(0, |extension| extension.stream.context().device().memory_in_use())
}
