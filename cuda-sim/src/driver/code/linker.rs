//! The linker. It joins the PTX of its inputs, and what it gives as a cubin is that text.

use cuda_ptx::{ImageKind, Linker};

use super::jit::read;
use crate::driver::objects::jit::{JitOptions, Link};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

impl Sim {
    fn link(&self, link: CUlinkState) -> Status<&Link> {
        let handle = Handle::of(link);
        self.links.get(&handle).ok_or_else(|| self.bad_handle("link", handle, INVALID_HANDLE))
    }

    fn add_input(&mut self, link: CUlinkState, kind: CUjitInputType, image: &[u8]) -> Status {
        use CUjitInputType as T;
        self.link(link)?;
        let found = self.report(ImageKind::of(image), &self.link(link)?.options)?;
        let fits = match kind {
            T::CU_JIT_INPUT_PTX | T::CU_JIT_INPUT_FATBINARY => {
                !matches!(found, ImageKind::Object | ImageKind::Archive)
            }
            T::CU_JIT_INPUT_CUBIN => matches!(found, ImageKind::Cubin { .. }),
            T::CU_JIT_INPUT_OBJECT => found == ImageKind::Object,
            T::CU_JIT_INPUT_LIBRARY => found == ImageKind::Archive,
            T::CU_JIT_INPUT_NVVM => return Err(self.not_modelled("link-time optimisation")),
            _ => return Err(INVALID_VALUE),
        };
        ensure(fits, INVALID_IMAGE)?;
        let added = self.links.at(Handle::of(link)).linker.add(image);
        self.report(added, &self.link(link)?.options)
    }
}

pub(crate) fn cuLinkCreate_v2(
    sim: &mut Sim,
    count: c_uint,
    options: Array<CUjit_option>,
    values: *mut *mut c_void,
    link: Out<CUlinkState>,
) -> Status {
    sim.current()?;
    let (options, handle) = (JitOptions::new(count, &options, values)?, sim.new_handle());
    sim.links
        .insert(handle, Link { options, linker: Linker::new(settings().driver_version), images: Vec::new() });
    link.set(handle.raw())
}

#[expect(clippy::too_many_arguments, reason = "the C signature")]
pub(crate) fn cuLinkAddData_v2(
    sim: &mut Sim,
    link: CUlinkState,
    kind: CUjitInputType,
    data: Pointer,
    len: usize,
    _name: *const c_char,
    _: c_uint,
    _: *mut CUjit_option,
    _: *mut *mut c_void,
) -> Status {
    ensure(isize::try_from(len).is_ok(), INVALID_VALUE)?;
    // SAFETY: the caller states the length.
    let image = unsafe { std::slice::from_raw_parts(data.host::<u8>()?, len) };
    sim.add_input(link, kind, image)
}

pub(crate) fn cuLinkAddFile_v2(
    sim: &mut Sim,
    link: CUlinkState,
    kind: CUjitInputType,
    path: &CStr,
    _: c_uint,
    _: *mut CUjit_option,
    _: *mut *mut c_void,
) -> Status {
    sim.add_input(link, kind, &read(path)?)
}

pub(crate) fn cuLinkComplete(
    sim: &mut Sim,
    link: CUlinkState,
    image: Out<*mut c_void>,
    len: Option<Out<usize>>,
) -> Status {
    let Link { options, linker, .. } = sim.link(link)?;
    let mut result = sim.report(linker.finish(), options).map_err(|_| INVALID_SOURCE)?.into_bytes();
    result.push(0);
    let (start, bytes) = (result.as_mut_ptr(), result.len());
    sim.links.at(Handle::of(link)).images.push(result);
    image.set(start.cast())?;
    len.set(bytes)
}

pub(crate) fn cuLinkDestroy(sim: &mut Sim, link: CUlinkState) -> Status {
    sim.link(link)?;
    sim.links.remove(&Handle::of(link));
    sim.note_end(Handle::of(link), "it was destroyed");
    Ok(())
}
