//! A function of a module or a kernel of a library, with its attributes and occupancy.

use std::collections::BTreeMap;
use std::ffi::CString;

use cuda_ptx::{Kernel, Program};

use super::limits::{
    BLOCKS_PER_MULTIPROCESSOR, MAX_THREADS_PER_BLOCK, SHARED_PER_BLOCK, SHARED_PER_BLOCK_OPT_IN,
    SHARED_PER_MULTIPROCESSOR, SHARED_RESERVED_PER_BLOCK, THREADS_PER_MULTIPROCESSOR, WARP_SIZE,
};
use crate::driver::prelude::*;

/// Few enough that registers never limit a block or the occupancy.
const REGISTERS: c_int = 32;

/// The KiB of a multiprocessor's cache that can serve as shared memory, short of the most.
const CARVEOUTS: [u32; 8] = [8, 16, 32, 64, 100, 132, 164, 196];

pub(crate) struct Function {
    pub owner: Owner,
    pub program: Arc<Program>,
    /// Which of the program's kernels it is.
    pub index: usize,
    pub name: CString,
    /// The attributes that were set, by device and attribute.
    pub tuning: BTreeMap<(usize, c_uint), c_int>,
    /// The attributes that were set on the library's kernel that this function came from. Those in `tuning` take
    /// precedence.
    pub inherited: BTreeMap<(usize, c_uint), c_int>,
    pub preset: Preset,
}

/// What the launch interface of CUDA 3 keeps in a function for its next launch. Any launch replaces it.
#[derive(Clone)]
pub(crate) struct Preset {
    pub block: [u32; 3],
    pub dynamic_shared: u32,
    /// The packed parameters, as far as they have been written.
    pub parameters: Vec<u8>,
    /// The size that the program has stated for them.
    pub size: usize,
}

impl Default for Preset {
    fn default() -> Self {
        Self { block: [1; 3], dynamic_shared: 0, parameters: Vec::new(), size: 0 }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Owner {
    Module(Handle),
    Library(Handle),
}

impl Function {
    pub fn kernel(&self) -> &Kernel {
        &self.program.kernels[self.index]
    }

    pub fn max_threads(&self) -> u32 {
        let product = |shape: [u32; 3]| shape.into_iter().fold(1, u32::saturating_mul);
        self.kernel().max_threads.map_or(MAX_THREADS_PER_BLOCK, product).min(MAX_THREADS_PER_BLOCK)
    }

    pub fn static_shared(&self) -> u32 {
        u32::try_from(self.kernel().shared_bytes).unwrap_or(u32::MAX)
    }

    fn tuned(&self, attribute: CUfunction_attribute, device: usize) -> Option<c_int> {
        let key = (device, attribute.0);
        self.tuning.get(&key).or(self.inherited.get(&key)).copied()
    }

    pub fn max_dynamic_shared(&self, device: usize) -> u32 {
        let set = self.tuned(CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, device);
        set.map_or(SHARED_PER_BLOCK.saturating_sub(self.static_shared()), |set| set as u32)
    }

    pub fn allows_large_clusters(&self, device: usize) -> bool {
        let allowed =
            self.tuned(CUfunction_attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, device);
        allowed.is_some_and(|allowed| allowed != 0)
    }

    pub fn attribute(&self, attribute: CUfunction_attribute, device: usize) -> Status<c_int> {
        use CUfunction_attribute as A;
        let (set, cluster) = (self.tuned(attribute, device), self.kernel().cluster.unwrap_or_default());
        Ok(match attribute {
            A::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => self.max_threads() as c_int,
            A::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => self.static_shared() as c_int,
            A::CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => self.kernel().const_bytes as c_int,
            A::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => self.kernel().local_bytes as c_int,
            A::CU_FUNC_ATTRIBUTE_NUM_REGS => REGISTERS,
            A::CU_FUNC_ATTRIBUTE_PTX_VERSION => self.program.target as c_int,
            A::CU_FUNC_ATTRIBUTE_BINARY_VERSION => 90,
            A::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => self.max_dynamic_shared(device) as c_int,
            A::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => set.unwrap_or(-1),
            A::CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET => self.kernel().needs_cluster.into(),
            A::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH => cluster[0] as c_int,
            A::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT => cluster[1] as c_int,
            A::CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH => cluster[2] as c_int,
            A::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED => {
                self.allows_large_clusters(device).into()
            }
            _ => ensure(attribute.0 < A::CU_FUNC_ATTRIBUTE_MAX.0, INVALID_VALUE).map(|()| 0)?,
        })
    }

    pub fn set_attribute(&mut self, attribute: CUfunction_attribute, value: c_int, device: usize) -> Status {
        let allowed = match attribute {
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                0..=SHARED_PER_BLOCK_OPT_IN.saturating_sub(self.static_shared()) as c_int
            }
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => -1..=100,
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED => {
                c_int::MIN..=c_int::MAX
            }
            _ => return Err(INVALID_VALUE),
        };
        ensure(allowed.contains(&value), INVALID_VALUE)?;
        self.tuning.insert((device, attribute.0), value);
        Ok(())
    }

    /// How many blocks fit a multiprocessor at once.
    pub fn occupancy(&self, threads: u32, dynamic_shared: usize, device: usize) -> u32 {
        if threads > MAX_THREADS_PER_BLOCK || dynamic_shared > self.max_dynamic_shared(device) as usize {
            return 0;
        }
        let shared = self.static_shared().saturating_add(dynamic_shared as u32 + SHARED_RESERVED_PER_BLOCK);
        let percent =
            self.tuned(CUfunction_attribute::CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, device);
        let percent = percent.and_then(|percent| u32::try_from(percent).ok()).unwrap_or(100);
        let wanted = shared.max(SHARED_PER_MULTIPROCESSOR * percent / 100);
        let carved = CARVEOUTS.map(|kib| kib << 10).into_iter().find(|&bytes| bytes >= wanted);
        let by_shared = carved.unwrap_or(SHARED_PER_MULTIPROCESSOR) / 128 / shared.div_ceil(128);
        BLOCKS_PER_MULTIPROCESSOR
            .min(THREADS_PER_MULTIPROCESSOR / threads.next_multiple_of(WARP_SIZE))
            .min(by_shared)
    }

    pub fn parameter(&self, index: usize, offset: &Out<usize>, size: &Option<Out<usize>>) -> Status {
        let parameter = self.kernel().parameters.get(index).ok_or(INVALID_VALUE)?;
        offset.set(parameter.offset)?;
        size.set(parameter.size)
    }
}
