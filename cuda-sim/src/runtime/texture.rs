//! The runtime's texture and surface objects, which are the driver's with other descriptions.

use CUresourcetype as R;
use cuda_ptx::Channel;
use cuda_sys::runtime::{
    cudaChannelFormatDesc, cudaError, cudaResourceType, cudaTextureAddressMode, cudaTextureDesc,
    cudaTextureFilterMode, cudaTextureReadMode, v12, v13,
};

use super::array::channel_description;
use super::{forward, status};
use crate::driver::api as driver;
use crate::driver::objects::array::Layout;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

/// `cudaResourceDesc` as cudart 12 has it. That of cudart 13 only adds reserved fields at its end.
type Resource = v12::cudaResourceDesc;

impl Sim {
    fn driver_resource(&mut self, resource: &Resource) -> Status<CUDA_RESOURCE_DESC> {
        self.bind()?;
        let mut converted = CUDA_RESOURCE_DESC { resType: R(resource.resType.0), ..Default::default() };
        let (from, to) = (&resource.res, &mut converted.res);
        // SAFETY: the type says which field of the union is set. Both kinds of array have one handle.
        unsafe {
            match converted.resType {
                R::CU_RESOURCE_TYPE_ARRAY | R::CU_RESOURCE_TYPE_MIPMAPPED_ARRAY => {
                    ensure(!from.array.array.is_null(), INVALID_HANDLE)?;
                    to.array.hArray = from.array.array.cast();
                }
                R::CU_RESOURCE_TYPE_LINEAR => {
                    (to.linear.devPtr, to.linear.sizeInBytes) =
                        (from.linear.devPtr as u64, from.linear.sizeInBytes);
                    (to.linear.format, to.linear.numChannels) = self.format(&from.linear.desc)?;
                }
                R::CU_RESOURCE_TYPE_PITCH2D => {
                    let (from, to) = (&from.pitch2D, &mut to.pitch2D);
                    (to.devPtr, to.pitchInBytes) = (from.devPtr as u64, from.pitchInBytes);
                    (to.width, to.height) = (from.width, from.height);
                    (to.format, to.numChannels) = self.format(&from.desc)?;
                }
                _ => return Err(INVALID_VALUE),
            }
        }
        Ok(converted)
    }

    fn runtime_resource(&mut self, object: u64, is_surface: bool) -> Status<Resource> {
        self.bind()?;
        let resource = &self.texture(object, is_surface)?.resource;
        let mut converted = Resource { resType: cudaResourceType(resource.resType.0), ..Default::default() };
        let (from, to) = (&resource.res, &mut converted.res);
        // SAFETY: the type says which field of the union is set. Both kinds of array have one handle.
        unsafe {
            match resource.resType {
                R::CU_RESOURCE_TYPE_LINEAR => {
                    (to.linear.devPtr, to.linear.sizeInBytes) =
                        (from.linear.devPtr as _, from.linear.sizeInBytes);
                    to.linear.desc = channel_description(from.linear.format, from.linear.numChannels)?;
                }
                R::CU_RESOURCE_TYPE_PITCH2D => {
                    let (from, to) = (&from.pitch2D, &mut to.pitch2D);
                    (to.devPtr, to.pitchInBytes) = (from.devPtr as _, from.pitchInBytes);
                    (to.width, to.height) = (from.width, from.height);
                    to.desc = channel_description(from.format, from.numChannels)?;
                }
                _ => to.array.array = from.array.hArray.cast(),
            }
        }
        Ok(converted)
    }
}

fn is_float(channel: Channel) -> bool {
    matches!(channel, Channel::F16 | Channel::F32)
}

/// Makes the runtime's own checks, which the driver leaves out.
fn driver_sampling(given: &cudaTextureDesc, Layout { channel, .. }: Layout) -> Status<CUDA_TEXTURE_DESC> {
    ensure(given.readMode.0 <= 1, INVALID_VALUE)?;
    let normalizes = given.readMode == cudaTextureReadMode::cudaReadModeNormalizedFloat;
    ensure(
        !normalizes || (channel.bytes() < 4 && !is_float(channel)),
        status(cudaError::cudaErrorInvalidNormSetting),
    )?;
    let blends = given.filterMode == cudaTextureFilterMode::cudaFilterModeLinear;
    ensure(!blends || normalizes || is_float(channel), status(cudaError::cudaErrorInvalidFilterSetting))?;
    let flags = [
        (!normalizes && !is_float(channel), CU_TRSF_READ_AS_INTEGER),
        (given.normalizedCoords != 0, CU_TRSF_NORMALIZED_COORDINATES),
        (given.sRGB != 0, CU_TRSF_SRGB),
        (given.disableTrilinearOptimization != 0, CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        (given.seamlessCubemap != 0, CU_TRSF_SEAMLESS_CUBEMAP),
    ];
    Ok(CUDA_TEXTURE_DESC {
        addressMode: given.addressMode.map(|mode| CUaddress_mode(mode.0)),
        filterMode: CUfilter_mode(given.filterMode.0),
        flags: flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum(),
        maxAnisotropy: given.maxAnisotropy,
        mipmapFilterMode: CUfilter_mode(given.mipmapFilterMode.0),
        mipmapLevelBias: given.mipmapLevelBias,
        minMipmapLevelClamp: given.minMipmapLevelClamp,
        maxMipmapLevelClamp: given.maxMipmapLevelClamp,
        borderColor: given.borderColor,
        reserved: [0; 12],
    })
}

forward! { bind:
    cudaDestroyTextureObject(object: CUtexObject) => cuTexObjectDestroy;
    cudaDestroySurfaceObject(object: CUsurfObject) => cuSurfObjectDestroy;
}

pub(crate) fn cudaGetTextureObjectTextureDesc(
    sim: &mut Sim,
    out: Out<cudaTextureDesc>,
    object: CUtexObject,
) -> Status {
    sim.bind()?;
    let texture = sim.texture(object, false)?;
    let sampling = texture.sampling.as_ref().ok_or(INVALID_VALUE)?;
    let given = &sampling.description;
    let has = |flag| c_int::from(given.flags & flag != 0);
    out.set(cudaTextureDesc {
        addressMode: given.addressMode.map(|mode| cudaTextureAddressMode(mode.0)),
        filterMode: cudaTextureFilterMode(given.filterMode.0),
        readMode: cudaTextureReadMode(sampling.normalizes(texture.layout.channel).into()),
        sRGB: has(CU_TRSF_SRGB),
        borderColor: given.borderColor,
        normalizedCoords: has(CU_TRSF_NORMALIZED_COORDINATES),
        maxAnisotropy: given.maxAnisotropy,
        mipmapFilterMode: cudaTextureFilterMode(given.mipmapFilterMode.0),
        mipmapLevelBias: given.mipmapLevelBias,
        minMipmapLevelClamp: given.minMipmapLevelClamp,
        maxMipmapLevelClamp: given.maxMipmapLevelClamp,
        disableTrilinearOptimization: has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
        seamlessCubemap: has(CU_TRSF_SEAMLESS_CUBEMAP),
    })
}

pub(crate) fn cudaDeviceGetTexture1DLinearMaxWidth(
    sim: &mut Sim,
    width: Out<usize>,
    channels: &cudaChannelFormatDesc,
    device: c_int,
) -> Status {
    sim.start()?;
    let (format, channels) = sim.format(channels)?;
    driver::cuDeviceGetTexture1DLinearMaxWidth(sim, width, format, channels, device)
}

/// The functions whose structures have a type in each of cudart 12 and 13.
pub(crate) mod versioned {
    use super::*;

    pub(crate) fn cudaCreateTextureObject(
        sim: &mut Sim,
        object: Out<CUtexObject>,
        resource: &Resource,
        sampling: &cudaTextureDesc,
        view: Pointer,
    ) -> Status {
        let resource = sim.driver_resource(resource)?;
        let sampling = driver_sampling(sampling, sim.source(&resource, sim.current()?)?.1)?;
        // SAFETY: the driver only asks whether there is a view.
        let view = unsafe { Array::convert(view.address() as *const CUDA_RESOURCE_VIEW_DESC)? };
        driver::cuTexObjectCreate(sim, object, &resource, &sampling, view)
    }

    pub(crate) fn cudaCreateSurfaceObject(
        sim: &mut Sim,
        object: Out<CUsurfObject>,
        resource: &Resource,
    ) -> Status {
        let resource = sim.driver_resource(resource)?;
        driver::cuSurfObjectCreate(sim, object, &resource)
    }

    pub(crate) fn cudaGetTextureObjectResourceDesc(
        sim: &mut Sim,
        out: Out<Resource>,
        object: CUtexObject,
    ) -> Status {
        out.set(sim.runtime_resource(object, false)?)
    }

    pub(crate) fn cudaGetSurfaceObjectResourceDesc(
        sim: &mut Sim,
        out: Out<Resource>,
        object: CUsurfObject,
    ) -> Status {
        out.set(sim.runtime_resource(object, true)?)
    }
}

impl Argument<*const v13::cudaResourceDesc> for &Resource {
    unsafe fn convert(raw: *const v13::cudaResourceDesc) -> Status<Self> {
        // SAFETY: the caller's promise, and the newer structure begins with the older.
        unsafe { Argument::convert(raw.cast::<Resource>()) }
    }
}

/// Also clears the reserved fields.
impl Argument<*mut v13::cudaResourceDesc> for Out<Resource> {
    unsafe fn convert(raw: *mut v13::cudaResourceDesc) -> Status<Self> {
        // SAFETY: the caller's promise, and the newer structure begins with the older.
        unsafe {
            <Out<v13::cudaResourceDesc>>::convert(raw)?.set(Default::default())?;
            Argument::convert(raw.cast::<Resource>())
        }
    }
}
