//! Surface objects.

use std::fmt;

use cuda_sys::driver::CUsurfObject;

use super::{Array, Texel, array_handle, extent};
use crate::checked;
use crate::cleanup::{Entry, Resource, ResourceKind};
use crate::context::Context;
use crate::error::Result;
use crate::extend::{Owner, RawHandle};
use crate::ffi::fetch;
use crate::kernel::{Arg, ArgList, Object};
use crate::stream::Uses;

/// Lets kernels read and write an [`Array`] with `surf2Dread`, `surf2Dwrite` and the like, whose x counts bytes.
/// Pass `&mut surface` for a `cudaSurfaceObject_t`, which is a `u64` in the kernel's signature.
///
/// The launch is ordered as a write of the array. The surface keeps the array alive without borrowing it, so two
/// threads that launch and use the array at the same moment are not ordered against each other. Dropping it waits
/// for the kernels that got it, and for the whole context if it was the array's last owner.
///
/// The signature does not tell whether a kernel writes, so a shared reference is no argument:
///
/// ```compile_fail,E0277
/// # use cuda_wrap::*;
/// # unsafe fn f(paint: Kernel<(u64,)>, stream: Stream, surface: Surface) {
/// paint.launch(&stream, LaunchConfig::new(1, 1), (&surface,));
/// # }
/// ```
#[doc(alias = "CUsurfObject", alias = "cudaSurfaceObject_t")]
pub struct Surface {
    object: Owner<Handle>,
    /// Names the surface when the array is closed.
    _entry: Entry,
    // Last, so that it goes after the object.
    array: Owner<array_handle::Handle>,
}

struct Handle(CUsurfObject);

impl RawHandle for Handle {
    const NAME: &str = "a surface";
    const WAITS_FOR_CONTEXT: bool = false;

    fn release(&mut self) -> Result<()> {
        // SAFETY: the object is ours, and the work that needed it has finished.
        unsafe { checked::cuSurfObjectDestroy(self.0) }
    }
}

impl<T: Texel> Array<T> {
    /// Makes a surface over the array. Its limits can be lower than an array's, and the error names them.
    #[doc(alias = "cuSurfObjectCreate", alias = "cudaCreateSurfaceObject")]
    #[track_caller]
    pub fn surface(&mut self) -> Result<Surface> {
        Surface::new(&self.0)
    }
}

impl Surface {
    #[track_caller]
    fn new(array: &Owner<array_handle::Handle>) -> Result<Self> {
        let (about, context) = (Resource::here(ResourceKind::Surface), array.context());
        array.extent.check("a surface", extent::SURFACE[array.extent.dimensions - 1], context.device())?;
        let create = || {
            // SAFETY: the pointers are valid, and the surface keeps the array.
            fetch(|raw| unsafe { checked::cuSurfObjectCreate(raw, &array.resource()) }).map(Handle)
        };
        let object = Owner::listed_as(context, about, create)?;
        Ok(Self { object, _entry: Entry::unlisted(about, array.key()), array: array.clone() })
    }

    /// The context that it belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        self.object.context()
    }

    /// The number that kernels get, which stays ours. A kernel that gets it in another way than as `&mut surface` is
    /// ordered only if an [`Arg`] of yours passes its `declare` on to that argument.
    #[must_use]
    pub fn as_raw(&self) -> CUsurfObject {
        self.object.0
    }

    /// Destroys the surface. If a graph still uses it, the error is [`InUse`](crate::ErrorKind::InUse), and it goes
    /// with the graph.
    #[doc(alias = "cuSurfObjectDestroy")]
    pub fn close(self) -> Result<()> {
        self.object.close()
    }
}

impl<'a> ArgList<'a> {
    /// Adds a surface, whose array the kernel reads and writes.
    pub fn surface(&mut self, surface: &'a mut Surface) -> &mut Self {
        self.object(surface.as_raw(), surface)
    }
}

impl Object for Surface {
    fn declare(&self, uses: &mut Uses<'_, '_>) {
        uses.needs(&self.object);
        uses.needs_exclusively(&self.array);
    }
}

// SAFETY: it passes the surface, and declares it and the array that it writes.
unsafe impl Arg<CUsurfObject> for &mut Surface {
    fn to_param(&self) -> CUsurfObject {
        self.object.0
    }

    fn declare(&self, uses: &mut Uses<'_, '_>) {
        Object::declare(&**self, uses);
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "surface {:#x} in {}", self.object.0, self.context())
    }
}
