//! Tensor maps, through which a kernel copies tiles of a buffer with the tensor memory accelerator (TMA).
//!
//! They need compute capability 9.0. Start at [`TensorMap`].

mod builder;
mod element;

use std::fmt;

pub use builder::{Builder, Swizzle};
use bytemuck::Pod;
use cuda_sys::driver::CUtensorMap;
pub use element::Element;

use crate::cleanup::{Entry, Key, Resource, ResourceKind};
use crate::context::Context;
use crate::kernel::{Arg, ArgList};
use crate::memory::{DeviceSlice, Memory};
use crate::stream::{Access, Uses};

/// A buffer's layout and the size of its tiles, for a kernel's `const __grid_constant__ CUtensorMap` parameter.
/// It keeps the buffer's memory alive.
///
/// Pass `&map` to a kernel that only loads through it, and `&mut map` to one that stores. The launch is then
/// ordered as one that reads or writes the buffer.
///
/// ```no_run
/// use cuda_wrap::cuda_sys::driver::CUtensorMap;
/// use cuda_wrap::{LaunchConfig, TensorMap};
/// # fn f(module: cuda_wrap::Module, stream: cuda_wrap::Stream) -> cuda_wrap::Result<()> {
///
/// let (matrix, mut sums) = (stream.zeros::<f32>(1024 * 512)?, stream.zeros::<f32>(32 * 32)?);
/// // 512 rows of 1024 elements, in tiles of 16 rows of 32.
/// let map = TensorMap::tiled(&[1024, 512], &[32, 16]).build(&matrix)?;
///
/// let sum_tiles = module.kernel::<(CUtensorMap, *mut f32)>("sum_tiles")?;
/// // SAFETY: each block loads one tile, and writes one sum.
/// unsafe { sum_tiles.launch(&stream, LaunchConfig::new((32, 32), 128), (&map, &mut sums)) }
/// # }
/// ```
#[doc(alias = "CUtensorMap", alias = "TMA")]
pub struct TensorMap {
    raw: CUtensorMap,
    _entry: Entry,
    memory: Memory,
}

impl TensorMap {
    /// Describes a tensor of this `shape`, which kernels copy one `tile` at a time. Both count elements, in one to
    /// five dimensions, the innermost first: a matrix is `[columns, rows]`.
    #[doc(alias = "globalDim", alias = "boxDim")]
    pub fn tiled(shape: &[usize], tile: &[usize]) -> Builder {
        Builder::new(shape, tile)
    }

    /// Gives a map that was encoded elsewhere, such as one for im2col, the ordering and lifetime of `memory`.
    ///
    /// # Safety
    ///
    /// All that `raw` describes lies within `memory`.
    #[must_use]
    #[track_caller]
    pub unsafe fn from_raw<T: Pod>(raw: CUtensorMap, memory: &DeviceSlice<T>) -> Self {
        let (about, memory) = (
            Resource::here(ResourceKind::LibraryHandle).with_name("a tensor map"),
            memory.span.memory.clone(),
        );
        Self { raw, _entry: Entry::new(about, Key::of(&memory)), memory }
    }

    /// The context that the buffer belongs to.
    #[must_use]
    pub fn context(&self) -> &Context {
        &self.memory.context
    }

    /// The C value. Work that uses a copy of it is not ordered, and does not keep the buffer alive.
    #[must_use]
    pub fn as_raw(&self) -> CUtensorMap {
        self.raw
    }
}

macro_rules! map_arg {
    ($arg:ty, $access:ident) => {
        // SAFETY: the map reaches only the memory that it declares.
        unsafe impl Arg<CUtensorMap> for $arg {
            #[inline]
            fn to_param(&self) -> CUtensorMap {
                self.raw
            }

            #[inline]
            fn declare(&self, uses: &mut Uses<'_, '_>) {
                uses.add(&self.memory, Access::$access);
            }
        }
    };
}

map_arg!(&TensorMap, Read);
map_arg!(&mut TensorMap, Write);

impl<'a> ArgList<'a> {
    /// Adds a tensor map that the kernel loads through.
    pub fn read_tensor_map(&mut self, map: &'a TensorMap) -> &mut Self {
        self.referring_to(bytemuck::bytes_of(&map.raw.opaque), &map.memory, Access::Read)
    }

    /// Adds a tensor map that the kernel loads and stores through.
    pub fn write_tensor_map(&mut self, map: &'a mut TensorMap) -> &mut Self {
        self.referring_to(bytemuck::bytes_of(&map.raw.opaque), &map.memory, Access::Write)
    }
}

impl fmt::Debug for TensorMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TensorMap").field("context", self.context()).finish_non_exhaustive()
    }
}
