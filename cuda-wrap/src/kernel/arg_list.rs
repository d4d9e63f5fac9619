//! A builder for arguments that are known only at run time.

use std::ffi::c_void;
use std::panic::RefUnwindSafe;
use std::{fmt, iter, ptr};

use bytemuck::{NoUninit, Pod};
use cuda_sys::driver::CUdeviceptr;

use super::inline_vec::InlineVec;
use super::{Kernel, LaunchConfig};
use crate::error::Result;
use crate::memory::{DeviceSlice, Memory};
use crate::stream::{Access, Stream, Uses};

/// So many arguments, of so many words together, need no heap.
const INLINE_ARGS: usize = 32;
const INLINE_WORDS: usize = 64;
const INLINE_OBJECTS: usize = 4;

/// The arguments of [`Kernel::launch_list`], added one by one in the order of the parameters.
///
/// It allocates nothing for up to 32 arguments of 512 bytes together, each rounded up to a multiple of 8, of which
/// four can be textures or surfaces. A longer list moves to the heap. A list can be launched any number of times.
///
/// ```
/// use cuda_wrap::{ArgList, Context, LaunchConfig, Untyped};
/// # cuda_sim::select_driver()?;
/// # let ptx = ".version 8.0\n.target sm_50\n.address_size 64\n.entry store(.param .u64 p, .param .u32 v)
/// # { .reg .b64 a; .reg .b32 b; ld.param.u64 a, [p]; ld.param.u32 b, [v]; st.u32 [a], b; ret; }";
///
/// let context = Context::global()?;
/// let (stream, store) = (context.stream()?, context.load_ptx(ptx)?.kernel::<Untyped>("store")?);
/// let mut word = stream.zeros::<u32>(1)?;
///
/// let mut args = ArgList::new();
/// args.write(&mut word).value(7_u32);
/// // SAFETY: `store` takes a pointer and a word, and writes that word.
/// unsafe { store.launch_list(&stream, LaunchConfig::new(1, 1), &args)? };
/// assert_eq!(stream.download(&word)?, [7]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The list borrows its buffers:
///
/// ```compile_fail,E0505
/// # fn f(buffer: cuda_wrap::Buffer<u8>) {
/// let mut args = cuda_wrap::ArgList::new();
/// args.read(&buffer);
/// drop(buffer);
/// args.value(1_u32);
/// # }
/// ```
#[doc(alias = "launch_builder", alias = "kernelParams")]
pub struct ArgList<'a> {
    /// The bytes of the arguments. Each argument starts a new word.
    words: InlineVec<u64, INLINE_WORDS>,
    sizes: InlineVec<usize, INLINE_ARGS>,
    /// `None` only fills the unused places.
    buffers: InlineVec<Option<(&'a Memory, Access)>, INLINE_ARGS>,
    objects: InlineVec<Option<&'a dyn Object>, INLINE_OBJECTS>,
}

/// An argument that declares its own uses, such as a texture.
pub(crate) trait Object: Sync + RefUnwindSafe {
    fn declare(&self, uses: &mut Uses<'_, '_>);
}

impl<'a> ArgList<'a> {
    /// An empty list.
    #[inline]
    #[must_use]
    pub fn new() -> Self {
        Self {
            words: InlineVec::new(0),
            sizes: InlineVec::new(0),
            buffers: InlineVec::new(None),
            objects: InlineVec::new(None),
        }
    }

    /// Adds a number, a struct or a [`DevicePtr`](crate::DevicePtr), which may be null.
    #[inline]
    pub fn value(&mut self, value: impl NoUninit) -> &mut Self {
        self.bytes(bytemuck::bytes_of(&value))
    }

    /// Adds a parameter with these bytes.
    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        for chunk in bytes.chunks(size_of::<u64>()) {
            let mut word = [0; size_of::<u64>()];
            word[..chunk.len()].copy_from_slice(chunk);
            self.words.push(u64::from_ne_bytes(word));
        }
        self.sizes.push(bytes.len());
        self
    }

    /// Adds a pointer to memory that the kernel reads.
    #[inline]
    pub fn read<T: Pod>(&mut self, slice: &'a DeviceSlice<T>) -> &mut Self {
        self.pointer(slice.as_raw(), &slice.span.memory, Access::Read)
    }

    /// Adds a pointer to memory that the kernel reads and writes.
    #[inline]
    pub fn write<T: Pod>(&mut self, slice: &'a mut DeviceSlice<T>) -> &mut Self {
        self.pointer(slice.as_raw(), &slice.span.memory, Access::Write)
    }

    #[inline]
    pub(super) fn pointer(&mut self, address: CUdeviceptr, memory: &'a Memory, access: Access) -> &mut Self {
        self.referring_to(bytemuck::bytes_of(&address), memory, access)
    }

    /// Adds a parameter through which the kernel reaches `memory`.
    #[inline]
    pub(crate) fn referring_to(&mut self, bytes: &[u8], memory: &'a Memory, access: Access) -> &mut Self {
        self.buffers.push(Some((memory, access)));
        self.bytes(bytes)
    }

    pub(crate) fn object(&mut self, raw: u64, object: &'a dyn Object) -> &mut Self {
        self.objects.push(Some(object));
        self.value(raw)
    }

    /// The bytes of each argument.
    fn params(&self) -> impl Iterator<Item = &[u8]> {
        let (mut rest, mut sizes) = (&*self.words, self.sizes.iter());
        iter::from_fn(move || {
            let size = *sizes.next()?;
            let words = rest.split_off(..size.div_ceil(size_of::<u64>()))?;
            Some(&bytemuck::cast_slice(words)[..size])
        })
    }
}

impl<S> Kernel<S> {
    /// Like [`launch_raw`](Self::launch_raw), with the same checks, but it allocates nothing for a list of
    /// the usual length.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch), and the arguments have the kernel's parameter types.
    #[doc(alias = "cuLaunchKernel")]
    pub unsafe fn launch_list(
        &self,
        stream: &Stream,
        config: LaunchConfig,
        args: &ArgList<'_>,
    ) -> Result<()> {
        self.0.check_sizes(&args.sizes, &"the argument list")?;
        let mut params = InlineVec::<*mut c_void, INLINE_ARGS>::new(ptr::null_mut());
        args.params().for_each(|bytes| params.push(bytes.as_ptr().cast_mut().cast()));
        // SAFETY: the caller's promise. The driver only reads the parameters.
        unsafe {
            self.enqueue(stream, &config, &mut params, |uses| {
                args.buffers.iter().flatten().for_each(|&(memory, access)| uses.add(memory, access));
                args.objects.iter().flatten().for_each(|object| object.declare(uses));
            })
        }
    }
}

impl Default for ArgList<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for ArgList<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ArgList")?;
        f.debug_list().entries(self.params()).finish()
    }
}
