//! Arrays, and their place in a copy.

use crate::driver::backing::storage::Storage;
use crate::driver::objects::array::{CudaArray, Layout};
use crate::driver::objects::limits::{MAX_ARRAY, MAX_SURFACE};
use crate::driver::objects::transfer::{End, Extent};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    pub fn array(&self, array: CUarray) -> Status<&CudaArray> {
        let handle = Handle::of(array);
        self.arrays.get(&handle).ok_or_else(|| self.bad_handle("array", handle, INVALID_HANDLE))
    }

    /// [`Layout::dense`], which names a format that is not modelled.
    pub fn layout(&self, format: CUarray_format, channels: c_uint, extent: [usize; 3]) -> Status<Layout> {
        Layout::dense(format, channels, extent).map_err(|status| match status {
            NOT_SUPPORTED => self.not_modelled(format_args!("the format {format:?}")),
            _ => status,
        })
    }

    /// The end of a copy of `extent` that starts at `corner` of an array. Both count bytes along x.
    pub fn end_in_array(&self, array: CUarray, corner: [usize; 3], extent: Extent) -> Status<End> {
        ensure(!array.is_null(), INVALID_VALUE)?;
        let layout = self.array(array)?.layout;
        let ([_, rows, slices], [x, y, z]) = (layout.extent, corner);
        let is_within = x.saturating_add(extent.width) <= layout.pitch
            && y.saturating_add(extent.height) <= rows
            && z.saturating_add(extent.depth) <= slices;
        ensure(is_within, INVALID_VALUE)?;
        // SAFETY: null promises no memory.
        let nowhere = End::new(unsafe { Pointer::convert(0_u64) }?, layout.pitch, true);
        Ok(End { rows, corner: (z * rows + y) * layout.pitch + x, array: Some(Handle::of(array)), ..nowhere })
    }
}

pub(crate) fn cuArray3DCreate_v2(
    sim: &mut Sim,
    array: Out<CUarray>,
    description: &CUDA_ARRAY3D_DESCRIPTOR,
) -> Status {
    let context = sim.current()?;
    sim.refuse_during_capture()?;
    let &CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags } = description;
    ensure(Flags < 2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE, INVALID_VALUE)?;
    if Flags & !CUDA_ARRAY3D_SURFACE_LDST != 0 {
        return Err(sim.not_modelled("layered, cubemap, sparse and other special arrays"));
    }
    let layout = sim.layout(Format, NumChannels, [Width, Height, Depth])?;
    let more_dimensions = layout.dimensions - 1;
    let fits = match Flags {
        0 => layout.fits(MAX_ARRAY[more_dimensions]) || (more_dimensions == 2 && layout.fits(MAX_ARRAY[3])),
        _ => layout.fits(MAX_SURFACE[more_dimensions]),
    };
    ensure(fits && (Height > 0 || Depth == 0), INVALID_VALUE)?;
    let (device, bytes) = (sim.contexts[&context].device, layout.charge());
    sim.make_room(device, bytes);
    sim.devices[device].free_bytes =
        sim.devices[device].free_bytes.checked_sub(bytes).ok_or(OUT_OF_MEMORY)?;
    let (handle, storage) = (sim.new_handle(), Storage::device(layout.span()));
    let _tracked = sim.observers.track(ResourceKind::Array, bytes, Some(device));
    sim.arrays
        .insert(handle, CudaArray { context, device, description: *description, layout, storage, _tracked });
    sim.contexts.at(context).objects.insert(handle);
    array.set(handle.raw())
}

pub(crate) fn cuArrayCreate_v2(
    sim: &mut Sim,
    array: Out<CUarray>,
    description: &CUDA_ARRAY_DESCRIPTOR,
) -> Status {
    let &CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels } = description;
    cuArray3DCreate_v2(
        sim,
        array,
        &CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth: 0, Format, NumChannels, Flags: 0 },
    )
}

pub(crate) fn cuArray3DGetDescriptor_v2(
    sim: &mut Sim,
    out: Out<CUDA_ARRAY3D_DESCRIPTOR>,
    array: CUarray,
) -> Status {
    sim.current_or_none()?;
    out.set(sim.array(array)?.description)
}

pub(crate) fn cuArrayGetDescriptor_v2(
    sim: &mut Sim,
    out: Out<CUDA_ARRAY_DESCRIPTOR>,
    array: CUarray,
) -> Status {
    sim.current_or_none()?;
    let CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Format, NumChannels, .. } = sim.array(array)?.description;
    out.set(CUDA_ARRAY_DESCRIPTOR { Width, Height, Format, NumChannels })
}

pub(crate) fn cuArrayDestroy(sim: &mut Sim, array: CUarray) -> Status {
    sim.current_or_none()?;
    sim.refuse_during_capture()?;
    let context = sim.array(array)?.context;
    sim.finish_context(context);
    sim.healthy()?;
    sim.remove_array(Handle::of(array), "it was destroyed");
    Ok(())
}
