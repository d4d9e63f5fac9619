//! Taking over a producer's tensor.
//!
//! The managed tensor is kept by the allocation, and is dropped after the allocation's release. So the deleter runs
//! after our work, with the caller's context current, and also after a reset or the driver's shutdown. An
//! `extend::Owner` would leak it at exit.

use std::any::type_name;
use std::sync::Arc;

use cuda_sys::driver::CUdeviceptr;
use dlpark::ffi::{DLDataType, DLDevice, DLDeviceType};
use dlpark::{DlpackFlags, Managed, ManagedTensorBase, TensorRef};

use super::element::{self, Element};
use super::{Tensor, invalid};
use crate::cleanup::Retained;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::memory::{Backing, Buffer};
use crate::process;
use crate::stream::{Access, Stream};

impl<T: Element> Tensor<T> {
    /// Takes over a producer's tensor, in either of DLPack's two forms. `stream` is the one that the producer has
    /// made it ready for, by its [number](super::stream_number); any other stream then waits for that one. A capture
    /// refuses it.
    ///
    /// The tensor must hold `T` in row-major order with no gaps, in managed memory or on the stream's device. The
    /// driver checks its extent. It does not count against the memory limit.
    ///
    /// The deleter is called once, when the tensor and its exports, shares and graphs have gone and our work on it has
    /// finished. If the tensor is refused or empty, that is before this returns.
    ///
    /// # Safety
    ///
    /// The memory stays allocated until the deleter is called. Meanwhile no Rust reference points into it, and other
    /// code's work on it that is not [declared](crate::DeviceSlice::write_on) does not race with ours. Another import
    /// of the same memory counts as other code, and a copy or a library routine does not write one while it reads the
    /// other.
    #[doc(alias = "from_dlpack")]
    #[track_caller]
    pub unsafe fn import<M: ManagedTensorBase + 'static>(
        managed: Managed<M>,
        stream: &Stream,
    ) -> Result<Self> {
        process::check_not_capturing("import a tensor")?;
        let (context, is_read_only) = (stream.context(), managed.flags().contains(DlpackFlags::READ_ONLY));
        let tensor =
            managed.validate().map_err(|error| invalid(format!("the tensor is malformed: {error}")))?;
        let (device, len) = (tensor.device(), tensor.num_elements());
        check_device(device, context)?;
        check_type(tensor.dtype(), element::dtype::<T>(), type_name::<T>())?;
        let (address, shape) = layout(&tensor)?;
        // An empty buffer drops its backing at once, inside a call that has our context current.
        let owner = Arc::new(managed);
        let backing = |about| Backing::Within(Retained::new(about, owner.clone()));
        // SAFETY: the caller's promise.
        let buffer = unsafe { Buffer::<T>::wrap_foreign(context, address, len, backing) }?;
        drop(owner);
        // SAFETY: there is no other share.
        let mut tensor = unsafe { Self::shared_writable(buffer.into_shared(), &shape) }?;
        tensor.writable()?.write_on(stream)?.finish()?;
        Ok(Self { device, is_read_only, is_imported: true, ..tensor })
    }

    /// Like [`close`](Self::close), but `stream` waits for our work on an imported tensor and the host does not. This
    /// lets an extension's function return while its kernel runs.
    ///
    /// # Safety
    ///
    /// After the deleter, the producer reuses or frees the memory only in the order of `stream`. For PyTorch and CuPy
    /// that is the stream on which they allocated it.
    pub unsafe fn close_on(self, stream: &Stream) -> Result<()> {
        let memory = &self.storage.span.memory;
        stream.begin_use(&|uses| uses.add(memory, Access::Write))?;
        if self.is_imported && Arc::strong_count(memory) == 1 {
            // As far as the producer can tell, the work is over.
            memory.history.forget(|_| true);
        }
        self.close()
    }
}

fn check_device(DLDevice { device_type, device_id }: DLDevice, context: &Context) -> Result<()> {
    let place = match device_type {
        DLDeviceType::CUDAMANAGED => return Ok(()),
        DLDeviceType::CUDA if device_id == context.device().as_raw() => return Ok(()),
        DLDeviceType::CUDA => {
            let message = format!("the tensor is on device {device_id}, but the stream belongs to {context}");
            return Err(Error::new(ErrorKind::WrongContext, message));
        }
        DLDeviceType::CPU => "in host memory".to_owned(),
        DLDeviceType::CUDAHOST => "in pinned host memory".to_owned(),
        DLDeviceType(other) => format!("on a device of DLPack type {other}"),
    };
    Err(invalid(format!(
        "the tensor is {place}, not on a CUDA device; move it to {} first",
        context.device()
    )))
}

fn check_type(found: DLDataType, wanted: DLDataType, rust: &str) -> Result<()> {
    if found == wanted {
        return Ok(());
    }
    let (found, wanted) = (element::name(found), element::name(wanted));
    Err(invalid(format!("the tensor holds {found}, but `{rust}` needs {wanted}")))
}

/// The address of the first element, and the shape.
fn layout(tensor: &TensorRef<'_>) -> Result<(CUdeviceptr, Vec<usize>)> {
    let (shape, offset) = (tensor.shape(), tensor.byte_offset());
    if let Some(strides) = tensor.strides().filter(|_| tensor.num_elements() > 0) {
        let mut step = 1u64;
        for (&len, &stride) in shape.iter().zip(strides).rev() {
            // No step is ever taken along an axis of one, and producers give it any stride.
            if len != 1 && u64::try_from(stride) != Ok(step) {
                return Err(invalid(format!(
                    "the tensor of shape {shape:?} has the strides {strides:?}, so it is not contiguous in \
                     row-major order; pass a contiguous copy"
                )));
            }
            step *= len as u64;
        }
    }
    let data = tensor.data_ptr().addr() as CUdeviceptr;
    let address = match data.checked_add(offset) {
        _ if tensor.num_elements() == 0 => 0,
        _ if data == 0 => {
            return Err(invalid("the tensor is malformed: it has elements, but its data is null"));
        }
        Some(address) => address,
        None => return Err(invalid(format!("the tensor is malformed: its byte offset {offset} overflows"))),
    };
    Ok((address, shape.iter().map(|&len| len as usize).collect()))
}
