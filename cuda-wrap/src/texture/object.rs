//! Texture objects.

use std::sync::Arc;
use std::{fmt, ptr};

use cuda_sys::driver::{CUDA_RESOURCE_DESC, CUdevice_attribute, CUresourcetype, CUtexObject};

use super::extent::{self, Extent};
use super::texel::Format;
use super::{Array, Sampling, Texel, array_handle, invalid};
use crate::checked;
use crate::cleanup::{Entry, Key, Resource, ResourceKind};
use crate::context::Context;
use crate::error::Result;
use crate::extend::{Owner, RawHandle};
use crate::ffi::fetch;
use crate::kernel::{Arg, ArgList, Object};
use crate::memory::{Memory, Pitched, Place, Rows, Shape};
use crate::stream::{Access, Uses};

/// Lets kernels read an [`Array`] or pitched memory with `tex1D`, `tex2D` or `tex3D`. Pass `&texture` for a
/// `cudaTextureObject_t`, which is a `u64` in the kernel's signature.
///
/// The launch is ordered as a read of the memory. The texture keeps that memory alive without borrowing it, so you can
/// copy new elements there between launches. Two threads that launch and copy at the same moment are not ordered
/// against each other. Clones are cheap, and dropping the last waits for the kernels that got the texture. If
/// that was the last owner of an array, it waits for the whole context too.
///
/// ```
/// use cuda_wrap::{FilterMode, LaunchConfig, Sampling};
/// # cuda_sim::select_driver()?;
/// # let ptx = ".version 8.0\n.target sm_50\n.address_size 64\n.entry at(.param .u64 t, .param .f32 x, .param .u64 p)
/// # { .reg .b64 a, b; .reg .f32 f<4>; ld.param.u64 a, [t]; ld.param.f32 f0, [x]; ld.param.u64 b, [p];
/// # tex.1d.v4.f32.f32 {f0, f1, f2, f3}, [a, {f0}]; st.f32 [b], f0; ret; }";
/// let context = cuda_wrap::Device::get(0)?.primary_context()?;
/// let stream = context.stream()?;
/// // __global__ void at(cudaTextureObject_t texture, float x, float* out) { *out = tex1D<float>(texture, x); }
/// let at = context.load_ptx(ptx)?.kernel::<(u64, f32, *mut f32)>("at")?;
///
/// let table = context.array_from(&[10f32, 20.0], &[2])?;
/// let texture = table.texture(Sampling::new().with_filter(FilterMode::Linear))?;
/// let mut out = stream.zeros(1)?;
/// // SAFETY: `at` reads a 1-D texture of floats, and writes one element.
/// unsafe { at.launch(&stream, LaunchConfig::new(1, 1), (&texture, 1.0, &mut out))? };
/// assert_eq!(stream.download(&out)?, [15.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "CUtexObject", alias = "cudaTextureObject_t")]
#[derive(Clone)]
pub struct Texture {
    object: Owner<Handle>,
    // Last, so that the memory goes after the object.
    share: Arc<Share>,
}

struct Handle(CUtexObject);

struct Share {
    /// Names the texture when the memory's owner is closed.
    _entry: Entry,
    texels: Texels,
}

enum Texels {
    Array(Owner<array_handle::Handle>),
    Pitched(Memory),
}

impl RawHandle for Handle {
    const NAME: &str = "a texture";
    const WAITS_FOR_CONTEXT: bool = false;

    fn release(&mut self) -> Result<()> {
        // SAFETY: the object is ours, and the work that needed it has finished.
        unsafe { checked::cuTexObjectDestroy(self.0) }
    }
}

impl array_handle::Handle {
    pub(super) fn resource(&self) -> CUDA_RESOURCE_DESC {
        let mut resource =
            CUDA_RESOURCE_DESC { resType: CUresourcetype::CU_RESOURCE_TYPE_ARRAY, ..Default::default() };
        resource.res.array.hArray = self.raw;
        resource
    }
}

impl<T: Texel> Array<T> {
    /// Makes a texture over the array, of as many dimensions. An array can have any number of them.
    #[doc(alias = "cuTexObjectCreate", alias = "cudaCreateTextureObject")]
    #[track_caller]
    pub fn texture(&self, sampling: Sampling) -> Result<Texture> {
        let (texels, dimensions) = (Texels::Array(self.0.clone()), self.0.extent.dimensions);
        Texture::new(texels, &self.0.resource(), T::FORMAT, dimensions, sampling)
    }
}

impl<T: Texel> Pitched<T> {
    /// Makes a 2-D texture over the memory, which kernels can still write through its pointer.
    #[track_caller]
    pub fn texture(&self, sampling: Sampling) -> Result<Texture> {
        self.rows().texture(sampling)
    }
}

impl<T: Texel> Rows<'_, T> {
    /// Makes a 2-D texture over rows in any buffer. They must start at a multiple of the device's texture alignment,
    /// which is usually 512 bytes, and be a multiple of its texture pitch alignment apart, usually 32 bytes.
    #[track_caller]
    pub fn texture(self, sampling: Sampling) -> Result<Texture> {
        Texture::over_rows(self.place, self.shape, T::FORMAT, sampling)
    }
}

impl Texture {
    #[track_caller]
    fn over_rows(place: Place<'_>, shape: Shape, format: Format, sampling: Sampling) -> Result<Self> {
        let Place::Device(memory, address) = place else {
            return Err(invalid("a texture needs rows on the device, but these are on the host"));
        };
        let (device, Shape { width, height, pitch }) = (memory.context.device(), shape);
        Extent::new(&[width, height])?.check("a texture over pitched memory", extent::PITCHED, device)?;
        let get = |attribute| device.attribute(attribute).map(|value| value.unsigned_abs() as usize);
        let alignment = get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)?;
        let unit = get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT)?;
        let most = get(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH)?;
        if !(address as usize).is_multiple_of(alignment) {
            return Err(invalid(format!(
                "a texture must start at a multiple of {alignment} bytes, but these rows start at {address:#x}"
            )));
        }
        if !pitch.is_multiple_of(unit) || pitch > most {
            return Err(invalid(format!(
                "a texture's pitch must be a multiple of {unit} bytes and at most {most}, but it is {pitch}"
            )));
        }
        let mut resource =
            CUDA_RESOURCE_DESC { resType: CUresourcetype::CU_RESOURCE_TYPE_PITCH2D, ..Default::default() };
        // SAFETY: the union is all zeros, which is a value of each of its fields.
        let rows = unsafe { &mut resource.res.pitch2D };
        (rows.devPtr, rows.format, rows.numChannels) = (address, format.raw, format.channels);
        (rows.width, rows.height, rows.pitchInBytes) = (width, height, pitch);
        Self::new(Texels::Pitched(memory.clone()), &resource, format, 2, sampling)
    }

    /// `resource` describes a part of `texels`.
    #[track_caller]
    fn new(
        texels: Texels,
        resource: &CUDA_RESOURCE_DESC,
        format: Format,
        dimensions: usize,
        sampling: Sampling,
    ) -> Result<Self> {
        let (about, sampling) =
            (Resource::here(ResourceKind::Texture), sampling.describe(format, dimensions)?);
        let (context, key) = match &texels {
            Texels::Array(array) => (array.context(), array.key()),
            Texels::Pitched(memory) => (&memory.context, Key::of(memory)),
        };
        let create = || {
            // SAFETY: the pointers are valid, and the texture keeps the memory.
            fetch(|raw| unsafe {
                checked::cuTexObjectCreate(raw, resource, &raw const sampling, ptr::null())
            })
            .map(Handle)
        };
        let object = Owner::listed_as(context, about, create)?;
        Ok(Self { object, share: Arc::new(Share { _entry: Entry::unlisted(about, key), texels }) })
    }

    /// The context that it belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        self.object.context()
    }

    /// The number that kernels get, which stays ours. A kernel that gets it in another way than as `&texture`, such
    /// as inside a struct, is ordered only if an [`Arg`] of yours calls `Arg::declare(&&texture, uses)`.
    #[must_use]
    pub fn as_raw(&self) -> CUtexObject {
        self.object.0
    }

    /// Gives up this handle, and destroys the texture if it was the last. If clones or graphs remain, the error is
    /// [`InUse`](crate::ErrorKind::InUse).
    #[doc(alias = "cuTexObjectDestroy")]
    pub fn close(self) -> Result<()> {
        self.object.close()
    }
}

// SAFETY: it passes the texture, and declares it and the memory that it reads.
unsafe impl Arg<CUtexObject> for &Texture {
    fn to_param(&self) -> CUtexObject {
        self.object.0
    }

    fn declare(&self, uses: &mut Uses<'_, '_>) {
        Object::declare(*self, uses);
    }
}

impl<'a> ArgList<'a> {
    /// Adds a texture, whose memory the kernel reads.
    pub fn texture(&mut self, texture: &'a Texture) -> &mut Self {
        self.object(texture.as_raw(), texture)
    }
}

impl Object for Texture {
    fn declare(&self, uses: &mut Uses<'_, '_>) {
        uses.needs(&self.object);
        match &self.share.texels {
            Texels::Array(array) => uses.needs(array),
            Texels::Pitched(memory) => uses.add(memory, Access::Read),
        }
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "texture {:#x} in {}", self.object.0, self.context())
    }
}
