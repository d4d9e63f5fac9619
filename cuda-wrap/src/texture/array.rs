//! Device memory in the layout that the texture units read best.

use std::fmt;
use std::marker::PhantomData;

use cuda_sys::driver::{CUDA_ARRAY3D_DESCRIPTOR, CUDA_ARRAY3D_SURFACE_LDST, CUarray};

use super::array_handle::Handle;
use super::extent::{self, Extent};
use super::texel::Format;
use super::volume::{self, Region};
use super::{Texel, Volume, VolumeMut};
use crate::checked;
use crate::cleanup::{Resource, ResourceKind};
use crate::context::Context;
use crate::error::Result;
use crate::extend::Owner;
use crate::ffi::fetch;
use crate::memory::{Place, allocate_plain, room_to_download};
use crate::stream::{Stream, Uses, Work};

/// Elements in one to three dimensions, in a layout that only the device knows. It has no address: copies reach it
/// through [`Stream::copy_3d`], and kernels through a [`texture`](Self::texture) or a [`surface`](Self::surface).
///
/// It is ordered between streams as a buffer is, and with its padding counts against the
/// [memory limit](crate::Device::set_memory_limit). Dropping the last owner waits for the whole context.
///
/// ```
/// use cuda_wrap::Volume;
/// # cuda_sim::select_driver()?;
/// let context = cuda_wrap::Device::get(0)?.primary_context()?;
/// let stream = context.stream()?;
///
/// let mut image = context.array_zeros::<u8>(&[3, 2])?;
/// stream.copy_3d(Volume::new(&[7, 8], &[1, 2])?, image.volume_mut().window(2.., .., ..)?)?;
/// assert_eq!(stream.download_array(&image)?, [0, 0, 7, 0, 0, 8]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "CUarray", alias = "cudaArray_t")]
pub struct Array<T>(pub(super) Owner<Handle>, PhantomData<fn() -> T>);

impl Context {
    /// Allocates an array of zeros. `extent` is its width, and then its height and depth if it has them. It is
    /// ready for any stream.
    #[doc(alias = "cuArrayCreate", alias = "cuArray3DCreate", alias = "cudaMallocArray")]
    #[track_caller]
    pub fn array_zeros<T: Texel>(&self, extent: &[usize]) -> Result<Array<T>> {
        let array = allocate(self, Extent::new(extent)?, T::FORMAT)?;
        clear(&self.setup_stream()?, &array)?;
        Ok(Array(array, PhantomData))
    }

    /// Allocates an array that holds a copy of `host`, in which x runs fastest. It is ready for any stream.
    #[track_caller]
    pub fn array_from<T: Texel>(&self, host: &[T], extent: &[usize]) -> Result<Array<T>> {
        let from = Volume::new(host, extent)?;
        let array = allocate(self, Extent::new(extent)?, T::FORMAT)?;
        volume::copy(&self.setup_stream()?, from.0, Region::of(&array))?;
        Ok(Array(array, PhantomData))
    }
}

#[track_caller]
fn allocate(context: &Context, extent: Extent, format: Format) -> Result<Owner<Handle>> {
    let (device, dimensions) = (context.device(), extent.dimensions);
    if extent.is_empty() || dimensions < 3 || !extent.fits(Extent::largest(extent::DEEP_ARRAY, device)?) {
        extent.check("an array", extent::ARRAY[dimensions - 1], device)?;
    }
    let has_surfaces = extent.fits(Extent::largest(extent::SURFACE[dimensions - 1], device)?);
    let length = |axis| extent.as_slice().get(axis).copied().unwrap_or(0);
    let description = CUDA_ARRAY3D_DESCRIPTOR {
        Width: length(0),
        Height: length(1),
        Depth: length(2),
        Format: format.raw,
        NumChannels: format.channels,
        Flags: if has_surfaces { CUDA_ARRAY3D_SURFACE_LDST } else { 0 },
    };
    let bytes = padded_bytes(extent, format);
    // SAFETY: both pointers are valid.
    let mut create = || fetch(|raw| unsafe { checked::cuArray3DCreate_v2(raw, &raw const description) });
    Owner::listed_as(context, Resource::here(ResourceKind::Array).with_bytes(bytes), || {
        let (raw, reservation) = allocate_plain(context, bytes, &mut create)?;
        Ok(Handle { raw, extent, format, reservation: Some(reservation) })
    })
}

/// The memory limit has to know the size beforehand, and the driver does not tell. It was seen to pad rows to 64 bytes,
/// and to fill whole tiles: of 8 to 128 rows, or in three dimensions of 8 rows and 1 to 16 slices.
fn padded_bytes(extent: Extent, format: Format) -> usize {
    let tiled = |len: usize, least, most| len.next_multiple_of(len.next_power_of_two().clamp(least, most));
    let [width, height, depth] = extent.lengths;
    let rows = tiled(height, 8, if extent.dimensions == 3 { 8 } else { 128 });
    (width * format.bytes()).next_multiple_of(64) * rows * tiled(depth, 1, 16)
}

/// CUDA cannot fill an array. So this uploads one row of zeros, and then doubles the rows and the slices.
fn clear(stream: &Stream, array: &Owner<Handle>) -> Result<()> {
    let (whole, [width, ..]) = (Region::of(array), array.extent.lengths);
    let (mut zeros, mut done) = (vec![0u8; width * array.format.bytes()], [width, 1, 1]);
    let row = Extent { lengths: done, dimensions: 1 };
    let row = Region::dense(Place::Host(zeros.as_mut_ptr()), width, row, array.format.bytes())?;
    let enqueue = || {
        // SAFETY: the row outlives the blocking work, and each part is within the array and apart from its source.
        unsafe {
            stream.before_pageable_copy()?;
            volume::enqueue(stream, row, whole.part([0; 3], done))?;
            for axis in 1..3 {
                while done[axis] < array.extent.lengths[axis] {
                    let (mut corner, mut more) = ([0; 3], done);
                    corner[axis] = done[axis];
                    more[axis] = done[axis].min(array.extent.lengths[axis] - done[axis]);
                    volume::enqueue(stream, whole.part([0; 3], more), whole.part(corner, more))?;
                    done[axis] += more[axis];
                }
            }
        }
        Ok(())
    };
    stream.submit(Work::Blocking("allocate"), |uses| uses.needs_exclusively(array), enqueue)
}

impl<T: Texel> Array<T> {
    /// The lengths that it was made with: its width, and then its height and depth if it has them.
    #[doc(alias = "cuArray3DGetDescriptor", alias = "shape")]
    #[must_use]
    pub fn extent(&self) -> &[usize] {
        self.0.extent.as_slice()
    }

    /// The context that it belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        self.0.context()
    }

    /// All elements, to copy from.
    #[must_use]
    pub fn volume(&self) -> Volume<'_, T> {
        Volume(Region::of(&self.0), PhantomData)
    }

    /// All elements, to copy to.
    #[must_use]
    pub fn volume_mut(&mut self) -> VolumeMut<'_, T> {
        VolumeMut(self.volume())
    }

    /// The handle for C, which stays ours. To order work that uses it, declare that with [`Uses::read_array`] or
    /// [`Uses::write_array`] in [`extend::submit`](crate::extend::submit).
    #[must_use]
    pub fn as_raw(&self) -> CUarray {
        self.0.raw
    }

    /// Frees the array. If a texture, a surface or a graph still uses it, the error is
    /// [`InUse`](crate::ErrorKind::InUse), and it goes with the last of them.
    #[doc(alias = "cuArrayDestroy")]
    pub fn close(self) -> Result<()> {
        self.0.close()
    }
}

impl<'a, T: Texel> From<&'a Array<T>> for Volume<'a, T> {
    fn from(array: &'a Array<T>) -> Self {
        array.volume()
    }
}

impl<'a, T: Texel> From<&'a mut Array<T>> for VolumeMut<'a, T> {
    fn from(array: &'a mut Array<T>) -> Self {
        array.volume_mut()
    }
}

impl Stream {
    /// Copies the elements to a new `Vec`, with x running fastest, after the stream's earlier work.
    pub fn download_array<T: Texel>(&self, from: &Array<T>) -> Result<Vec<T>> {
        let len = from.extent().iter().product();
        let mut host = room_to_download::<T>(len)?;
        let to = Region::dense(Place::Host(host.as_mut_ptr().cast()), len, from.0.extent, size_of::<T>())?;
        volume::copy(self, Region::of(&from.0), to)?;
        // SAFETY: the copy has written every element.
        unsafe { host.set_len(len) };
        Ok(host)
    }
}

impl Uses<'_, '_> {
    /// The work reads `array`.
    pub fn read_array<T: Texel>(&mut self, array: &Array<T>) {
        self.needs(&array.0);
    }

    /// The work reads and writes `array`.
    pub fn write_array<T: Texel>(&mut self, array: &Array<T>) {
        self.needs_exclusively(&array.0);
    }
}

impl<T> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "array of {} {} in {}", self.0.extent, std::any::type_name::<T>(), self.0.context())
    }
}
