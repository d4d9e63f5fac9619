//! Device memory with a shape.

use std::fmt;
use std::ops::Deref;

use bytemuck::Pod;
use dlpark::ffi::DLDevice;

use super::{Element, invalid};
use crate::error::Result;
use crate::kernel::pointer_args;
use crate::memory::{Buffer, DeviceSlice, SharedBuffer, ViewMut, by_deref};

/// Elements in row-major order with no gaps, and their shape. It dereferences to [`DeviceSlice`], to read, and
/// [`writable`](Self::writable) borrows them to write.
///
/// Dropping an [imported](Self::import) one waits for our work on it, and then calls the producer's deleter.
#[doc(alias = "DLTensor", alias = "DLManagedTensor", alias = "DLManagedTensorVersioned")]
pub struct Tensor<T> {
    pub(super) storage: SharedBuffer<T>,
    pub(super) shape: Vec<usize>,
    pub(super) device: DLDevice,
    pub(super) is_read_only: bool,
    pub(super) is_imported: bool,
}

impl<T: Element> Tensor<T> {
    /// Gives a buffer a shape, whose product must be its length. The tensor can be written.
    pub fn new(buffer: Buffer<T>, shape: &[usize]) -> Result<Self> {
        // SAFETY: there is no other share.
        unsafe { Self::shared_writable(buffer.into_shared(), shape) }
    }

    /// Gives shared storage a shape, whose product must be its length. The tensor is read-only.
    pub fn shared(storage: SharedBuffer<T>, shape: &[usize]) -> Result<Self> {
        check_shape(shape, storage.len())?;
        let device = DLDevice::cuda(storage.context().device().as_raw());
        Ok(Self { storage, shape: shape.to_vec(), device, is_read_only: true, is_imported: false })
    }

    /// Like [`shared`](Self::shared), but the tensor can be written, by its consumers too.
    ///
    /// # Safety
    ///
    /// Each write through the tensor keeps the rules of [`SharedBuffer::as_mut_unchecked`].
    pub unsafe fn shared_writable(storage: SharedBuffer<T>, shape: &[usize]) -> Result<Self> {
        Ok(Self { is_read_only: false, ..Self::shared(storage, shape)? })
    }

    /// The length of each axis; none for a scalar.
    #[must_use]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Where the memory is, which is the answer to `__dlpack_device__`.
    #[must_use]
    pub fn device(&self) -> DLDevice {
        self.device
    }

    /// Whether it is over [shared storage](Self::shared), or its producer has set DLPack's read-only flag.
    #[must_use]
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Borrows the elements to write, unless the tensor is read-only.
    pub fn writable(&mut self) -> Result<ViewMut<'_, T>> {
        if self.is_read_only {
            return Err(invalid("the tensor is read-only; write to a copy from Stream::duplicate"));
        }
        // SAFETY: the tensor is borrowed mutably. Beside its exports it has the only share, or else this is the
        // promise of `shared_writable`.
        Ok(unsafe { self.storage.as_mut_unchecked() })
    }

    /// Forgets the shape. The storage keeps an imported tensor's owner alive as the tensor did.
    #[must_use]
    pub fn into_shared(self) -> SharedBuffer<T> {
        self.storage
    }

    /// Gives up the tensor, and frees the memory or calls the producer's deleter if it was the last owner. If exports,
    /// shares or graphs remain, the error is [`InUse`](crate::ErrorKind::InUse).
    pub fn close(self) -> Result<()> {
        self.storage.close()
    }
}

fn check_shape(shape: &[usize], len: usize) -> Result<()> {
    // An empty tensor has strides too, so its other axes must fit DLPack's integers.
    let product =
        shape.iter().try_fold(1i64, |product, &axis| product.checked_mul(axis.max(1).try_into().ok()?));
    match product.map(|product| if shape.contains(&0) { 0 } else { product as usize }) {
        Some(product) if product == len => Ok(()),
        Some(product) => {
            Err(invalid(format!("the shape {shape:?} has {product} elements, but the buffer {len}")))
        }
        None => Err(invalid(format!("size overflow: the shape {shape:?} is too large"))),
    }
}

impl<T> Deref for Tensor<T> {
    type Target = DeviceSlice<T>;

    fn deref(&self) -> &DeviceSlice<T> {
        &self.storage
    }
}

impl<T> fmt::Debug for Tensor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { storage, shape, is_read_only, .. } = self;
        let mut tensor = f.debug_struct("Tensor");
        tensor.field("shape", shape).field("is_read_only", is_read_only).field("storage", storage).finish()
    }
}

by_deref!(read: Tensor<T>; write:);
pointer_args!(*const T, read, []: &Tensor<T>);
