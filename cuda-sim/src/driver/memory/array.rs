//! Arrays, mipmapped or not, and their place in a copy.

use crate::driver::backing::storage::Storage;
use crate::driver::objects::array::{CudaArray, Layout, Role};
use crate::driver::objects::limits::{MAX_ARRAY, MAX_CUBEMAP, MAX_LAYERED, MAX_MIPMAP_SIDE, MAX_SURFACE};
use crate::driver::objects::transfer::{End, Extent};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    pub fn array(&self, array: CUarray) -> Status<&CudaArray> {
        let handle = Handle::of(array);
        let found = self.arrays.get(&handle).filter(|array| !matches!(array.role, Role::Mipmap(_)));
        found.ok_or_else(|| self.bad_handle("array", handle, INVALID_HANDLE))
    }

    /// A mipmapped array, and its levels.
    pub fn mipmap(&self, mipmap: CUmipmappedArray) -> Status<(&CudaArray, &[Handle])> {
        match self.arrays.get(&Handle::of(mipmap)) {
            Some(array @ CudaArray { role: Role::Mipmap(levels), .. }) => Ok((array, levels)),
            _ => Err(self.bad_handle("mipmapped array", Handle::of(mipmap), INVALID_HANDLE)),
        }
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

    /// Checks the shape that an array is to have.
    fn array_layout(&self, description: &CUDA_ARRAY3D_DESCRIPTOR) -> Status<Layout> {
        const MODELLED: c_uint = CUDA_ARRAY3D_LAYERED
            | CUDA_ARRAY3D_SURFACE_LDST
            | CUDA_ARRAY3D_CUBEMAP
            | CUDA_ARRAY3D_TEXTURE_GATHER;
        let &CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, Format, NumChannels, Flags } = description;
        ensure(Flags < 2 * CUDA_ARRAY3D_VIDEO_ENCODE_DECODE, INVALID_VALUE)?;
        if Flags & !MODELLED != 0 {
            return Err(self.not_modelled("sparse arrays, and those for graphics and video"));
        }
        let has = |flag| Flags & flag != 0;
        let (is_layered, is_cube) = (has(CUDA_ARRAY3D_LAYERED), has(CUDA_ARRAY3D_CUBEMAP));
        let mut layout =
            Layout { is_layered, is_cube, ..self.layout(Format, NumChannels, [Width, Height, Depth])? };
        let more_dimensions = layout.dimensions - 1;
        let fits = if is_layered || is_cube {
            layout.dimensions = 1 + usize::from(Height > 0);
            let has_faces = Width == Height && (Depth == 6 || (is_layered && Depth.is_multiple_of(6)));
            Depth > 0
                && if is_cube {
                    has_faces && layout.fits(MAX_CUBEMAP)
                } else {
                    layout.fits(MAX_LAYERED[layout.dimensions - 1])
                }
        } else if Height == 0 && Depth > 0 {
            false
        } else if has(CUDA_ARRAY3D_SURFACE_LDST) {
            layout.fits(MAX_SURFACE[more_dimensions])
        } else {
            layout.fits(MAX_ARRAY[more_dimensions]) || (more_dimensions == 2 && layout.fits(MAX_ARRAY[3]))
        };
        let can_gather = Height > 0 && Depth == 0 && layout.fits([MAX_MIPMAP_SIDE; 3]);
        ensure(fits && (can_gather || !has(CUDA_ARRAY3D_TEXTURE_GATHER)), INVALID_VALUE).map(|()| layout)
    }

    /// Makes a plain array, or a mipmapped one with as many of these `levels` as its size allows.
    pub fn add_array(
        &mut self,
        description: &CUDA_ARRAY3D_DESCRIPTOR,
        levels: Option<c_uint>,
    ) -> Status<Handle> {
        let context = self.current()?;
        self.refuse_during_capture()?;
        let mut layout = self.array_layout(description)?;
        if let Some(levels) = levels {
            ensure(layout.fits([MAX_MIPMAP_SIDE; 3]), INVALID_VALUE)?;
            let longest = layout.extent[..layout.dimensions].iter().max().unwrap_or(&1);
            layout.levels = levels.clamp(1, 1 + longest.ilog2()) as usize;
        }
        let (device, bytes) = (self.contexts[&context].device, layout.charge());
        self.make_room(device, bytes);
        self.devices[device].free_bytes =
            self.devices[device].free_bytes.checked_sub(bytes).ok_or(OUT_OF_MEMORY)?;
        let (handle, storage) = (self.new_handle(), Storage::device(layout.span()));
        let part = |(offset, layout): (usize, Layout), role, _tracked| {
            let [Width, height, depth] = layout.extent;
            let (Height, Depth) = (height.min(description.Height), depth.min(description.Depth));
            let (description, storage) =
                (CUDA_ARRAY3D_DESCRIPTOR { Width, Height, Depth, ..*description }, storage.clone());
            CudaArray { context, device, description, layout, storage, offset, role, _tracked }
        };
        let add_level = |level| {
            let handle = self.new_handle();
            self.arrays.insert(handle, part(layout.level(level), Role::Level, None));
            handle
        };
        let role = if levels.is_some() {
            Role::Mipmap((0..layout.levels).map(add_level).collect())
        } else {
            Role::Plain
        };
        let tracked = self.observers.track(ResourceKind::Array, bytes, Some(device));
        self.arrays.insert(handle, part((0, layout), role, Some(tracked)));
        self.contexts.at(context).objects.insert(handle);
        Ok(handle)
    }

    fn destroy_array(&mut self, array: Handle) -> Status {
        self.finish_context(self.arrays[&array].context);
        self.healthy()?;
        self.remove_array(array, "it was destroyed");
        Ok(())
    }
}

pub(crate) fn cuArray3DCreate_v2(
    sim: &mut Sim,
    array: Out<CUarray>,
    description: &CUDA_ARRAY3D_DESCRIPTOR,
) -> Status {
    array.set(sim.add_array(description, None)?.raw())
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
    // A level ends only with its mipmap.
    if sim.array(array)?.role == Role::Level {
        return Ok(());
    }
    sim.destroy_array(Handle::of(array))
}

pub(crate) fn cuMipmappedArrayCreate(
    sim: &mut Sim,
    mipmap: Out<CUmipmappedArray>,
    description: &CUDA_ARRAY3D_DESCRIPTOR,
    levels: c_uint,
) -> Status {
    mipmap.set(sim.add_array(description, Some(levels))?.raw())
}

pub(crate) fn cuMipmappedArrayGetLevel(
    sim: &mut Sim,
    array: Out<CUarray>,
    mipmap: CUmipmappedArray,
    level: c_uint,
) -> Status {
    sim.current_or_none()?;
    array.set(sim.mipmap(mipmap)?.1.get(level as usize).ok_or(INVALID_VALUE)?.raw())
}

pub(crate) fn cuMipmappedArrayDestroy(sim: &mut Sim, mipmap: CUmipmappedArray) -> Status {
    sim.current_or_none()?;
    sim.refuse_during_capture()?;
    sim.mipmap(mipmap)?;
    sim.destroy_array(Handle::of(mipmap))
}

/// Defines the copies of one run of bytes to or from an array's first row. An end in an array has an offset.
macro_rules! row_copies {
    (@end $sim:ident $extent:ident array $at:ident $offset:ident) => { $sim.end_in_array($at, [$offset, 0, 0], $extent)? };
    (@end $sim:ident $extent:ident $place:ident $at:ident) => { End::$place($at) };
    ($(
        $name:ident($to:ident: $to_ty:ty $(, $to_offset:ident)?; $from:ident: $from_ty:ty $(, $from_offset:ident)?
            $(; $stream:ident)?): $from_place:ident to $to_place:ident;
    )*) => {$(
        pub(crate) fn $name(
            sim: &mut Sim, $to: $to_ty, $($to_offset: usize,)? $from: $from_ty, $($from_offset: usize,)? len: usize,
            $($stream: CUstream)?
        ) -> Status {
            let extent = Extent::row(len);
            let to = row_copies!(@end sim extent $to_place $to $($to_offset)?);
            let from = row_copies!(@end sim extent $from_place $from $($from_offset)?);
            sim.copy(to, from, extent, None$(.or(Some($stream)))?)
        }
    )*};
}

row_copies! {
    cuMemcpyHtoA_v2(to: CUarray, offset; from: Pointer): anywhere to array;
    cuMemcpyHtoAAsync_v2(to: CUarray, offset; from: Pointer; stream): anywhere to array;
    cuMemcpyAtoH_v2(to: Pointer; from: CUarray, offset): array to anywhere;
    cuMemcpyAtoHAsync_v2(to: Pointer; from: CUarray, offset; stream): array to anywhere;
    cuMemcpyDtoA_v2(to: CUarray, offset; from: Pointer): device to array;
    cuMemcpyAtoD_v2(to: Pointer; from: CUarray, offset): array to device;
    cuMemcpyAtoA_v2(to: CUarray, to_offset; from: CUarray, from_offset): array to array;
}
