//! A kernel's resource use and occupancy.

use std::ffi::c_int;

use cuda_sys::driver::CUfunction_attribute;

use super::config::{CLUSTER, COOPERATIVE, Options};
use super::residency::{active_clusters, cooperative_blocks, largest_cluster};
use super::{Kernel, LaunchConfig, Untyped, limits};
use crate::checked;
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::fetch;

macro_rules! getters {
    ($($(#[$doc:meta])* $name:ident: $ty:ty = $attribute:ident,)*) => { paste::paste! {
        impl<S> Kernel<S> {
            $(
                $(#[$doc])*
                #[doc(alias = "CU_FUNC_ATTRIBUTE_" $attribute)]
                pub fn $name(&self) -> Result<$ty> {
                    self.attribute(CUfunction_attribute::[<CU_FUNC_ATTRIBUTE_ $attribute>]).map(|value| value as $ty)
                }
            )*
        }
    } };
}

getters! {
    /// The most threads that a block of this kernel can have.
    max_threads_per_block: u32 = MAX_THREADS_PER_BLOCK,
    /// The registers that each thread uses.
    registers: u32 = NUM_REGS,
    /// The bytes of shared memory that the kernel declares.
    static_shared_memory: usize = SHARED_SIZE_BYTES,
    /// The most bytes of dynamic shared memory that a launch can ask for.
    max_dynamic_shared_memory: usize = MAX_DYNAMIC_SHARED_SIZE_BYTES,
    /// The bytes of local memory that each thread uses.
    local_memory: usize = LOCAL_SIZE_BYTES,
    /// The bytes of `__constant__` memory that the kernel needs.
    constant_memory: usize = CONST_SIZE_BYTES,
}

impl<S> Kernel<S> {
    /// Any attribute, as the driver gives it.
    #[doc(alias = "cuFuncGetAttribute")]
    pub fn attribute(&self, attribute: CUfunction_attribute) -> Result<i32> {
        // SAFETY: the function is of the live context, and the out-pointer is valid.
        self.call(|| fetch(|value| unsafe { checked::cuFuncGetAttribute(value, attribute, self.as_raw()) }))
    }

    /// Lets launches of this kernel, through any handle, ask for up to `bytes` of dynamic shared memory.
    #[doc(alias = "cuFuncSetAttribute")]
    pub fn set_max_dynamic_shared_memory(&self, bytes: usize) -> Result<()> {
        let most = self
            .context()
            .device()
            .max_shared_memory_per_block_optin()?
            .saturating_sub(self.static_shared_memory()?);
        if bytes > most {
            let message = format!(
                "{:?} can have at most {most} bytes of dynamic shared memory, not {bytes}",
                self.name()
            );
            return Err(Error::new(ErrorKind::InvalidInput, message));
        }
        let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        // SAFETY: the function is of the live context.
        self.call(|| unsafe { checked::cuFuncSetAttribute(self.as_raw(), attribute, bytes as c_int) })
    }

    /// How many blocks of `threads` threads, each with `shared_bytes` of dynamic shared memory, one
    /// multiprocessor holds at a time.
    #[doc(alias = "cuOccupancyMaxActiveBlocksPerMultiprocessor", alias = "occupancy")]
    pub fn max_active_blocks(&self, threads: u32, shared_bytes: usize) -> Result<u32> {
        let threads = c_int::try_from(threads).unwrap_or(c_int::MAX);
        // SAFETY: the function is of the live context, and the out-pointer is valid.
        let ask = |blocks| unsafe {
            checked::cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, self.as_raw(), threads, shared_bytes)
        };
        self.call(|| fetch(ask)).map(c_int::unsigned_abs)
    }

    /// The number of threads a block that fills the multiprocessors best, with `shared_bytes` of dynamic
    /// shared memory a block.
    #[doc(alias = "cuOccupancyMaxPotentialBlockSize")]
    pub fn best_block_size(&self, shared_bytes: usize) -> Result<u32> {
        let mut grid = 0;
        // SAFETY: the function is of the live context, and the out-pointers are valid.
        let ask = |block| unsafe {
            checked::cuOccupancyMaxPotentialBlockSize(
                &raw mut grid,
                block,
                self.as_raw(),
                None,
                shared_bytes,
                0,
            )
        };
        self.call(|| fetch(ask)).map(c_int::unsigned_abs)
    }

    /// The most blocks in a cluster of this kernel, with the block and the shared memory of `config`. For a kernel
    /// with `__cluster_dims__` it is that size.
    #[doc(alias = "cuOccupancyMaxPotentialClusterSize")]
    pub fn max_cluster_size(&self, config: LaunchConfig) -> Result<u32> {
        self.untyped().query(CLUSTER, LaunchConfig { options: Options::default(), ..config }, largest_cluster)
    }

    /// How many clusters the device holds at a time, with the block, the shared memory and the cluster of `config`.
    /// Its grid is ignored. A kernel with `__cluster_dims__` needs no cluster there.
    #[doc(alias = "cuOccupancyMaxActiveClusters")]
    pub fn max_active_clusters(&self, config: LaunchConfig) -> Result<u32> {
        self.untyped().query(CLUSTER, config, active_clusters)
    }

    /// The most blocks of a [cooperative](LaunchConfig::cooperative) launch, with the block, the shared memory and
    /// any cluster of `config`. Its grid is ignored.
    pub fn max_cooperative_blocks(&self, config: LaunchConfig) -> Result<u32> {
        let cluster = if config.options.has(CLUSTER) { CLUSTER } else { 0 };
        self.untyped().query(COOPERATIVE | cluster, config, cooperative_blocks)
    }

    /// Lets launches of this kernel, through any handle, have clusters of more than the 8 blocks that every device
    /// with clusters allows. [`max_cluster_size`](Self::max_cluster_size) then gives this device's limit.
    #[doc(alias = "CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED")]
    pub fn allow_non_portable_clusters(&self) -> Result<()> {
        self.0.known.require(CLUSTER, self.context().device())?;
        let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
        // SAFETY: the function is of the live context.
        self.call(|| unsafe { checked::cuFuncSetAttribute(self.as_raw(), attribute, 1) })
    }
}

type Query = fn(&Kernel<Untyped>, &LaunchConfig) -> Result<u32>;

impl Kernel<Untyped> {
    /// Asks about one cluster, or one block, of `config`. The device must have the options in `needs`.
    fn query(&self, needs: u8, config: LaunchConfig, query: Query) -> Result<u32> {
        self.0.known.require(needs, self.context().device())?;
        let config = LaunchConfig { grid: self.cluster_of(&config)?.unwrap_or([1; 3]), ..config };
        // Where no launch is possible, the driver answers 0 to some queries and refuses others.
        if let Some(problem) = limits::broken_by_one_cluster(&config, self)? {
            return Err(Error::new(ErrorKind::InvalidInput, problem)
                .with_task(format!("asking about {:?}", self.name())));
        }
        query(self, &config)
    }
}
