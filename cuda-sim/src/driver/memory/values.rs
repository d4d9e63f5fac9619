//! Stream memory operations: a stream writes a word, or waits until one passes a test.

use CUstreamBatchMemOpType as T;

use crate::driver::objects::allocation::Kind;
use crate::driver::objects::given::Given;
use crate::driver::objects::graph::{Action, Node};
use crate::driver::objects::transfer::Extent;
use crate::driver::objects::value_wait::ValueWait;
use crate::driver::objects::work::Work;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

const MAX_OPERATIONS: c_uint = 255;

impl Sim {
    fn value_work(&self, operation: &CUstreamBatchMemOpParams) -> Status<Work> {
        // SAFETY: the union is plain numbers. A wait and a write have the same fields.
        let (kind, address, flags, words) = unsafe {
            let write = &operation.writeValue;
            (operation.operation, write.address, write.flags, &write.__bindgen_anon_1)
        };
        let (value, bytes) = match kind {
            // SAFETY: the kind says which field is set.
            T::CU_STREAM_MEM_OP_WAIT_VALUE_32 | T::CU_STREAM_MEM_OP_WRITE_VALUE_32 => unsafe {
                (words.value.into(), 4)
            },
            // SAFETY: as above.
            T::CU_STREAM_MEM_OP_WAIT_VALUE_64 | T::CU_STREAM_MEM_OP_WRITE_VALUE_64 => unsafe {
                (words.value64, 8)
            },
            T::CU_STREAM_MEM_OP_BARRIER => return Ok(Work::Nothing),
            T::CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES => return Err(NOT_SUPPORTED),
            T::CU_STREAM_MEM_OP_ATOMIC_REDUCTION => {
                return Err(self.not_modelled("a stream's atomic reductions"));
            }
            _ => return Err(INVALID_VALUE),
        };
        // SAFETY: a memset takes only memory that the driver knows.
        let start = unsafe { Pointer::convert(address)? };
        let fill = self.checked_fill(start, 0, &value.to_le_bytes()[..bytes], Extent::row(1))?;
        ensure(!fill.place.kind.is_some_and(Kind::is_managed), INVALID_VALUE)?;
        if matches!(kind, T::CU_STREAM_MEM_OP_WRITE_VALUE_32 | T::CU_STREAM_MEM_OP_WRITE_VALUE_64) {
            return ensure(flags <= 1, INVALID_VALUE).map(|()| Work::Fill(fill));
        }
        ensure(flags & CUstreamWaitValue_flags::CU_STREAM_WAIT_VALUE_FLUSH.0 == 0, NOT_SUPPORTED)?;
        ensure(flags <= CUstreamWaitValue_flags::CU_STREAM_WAIT_VALUE_NOR.0, INVALID_VALUE)?;
        Ok(Work::AwaitValue(ValueWait { place: fill.place, value, test: CUstreamWaitValue_flags(flags) }))
    }

    pub fn values_action(&self, batch: &CUDA_BATCH_MEM_OP_NODE_PARAMS) -> Status<Action> {
        let context = self.context(batch.ctx)?;
        ensure(batch.count <= MAX_OPERATIONS && batch.flags == 0, INVALID_VALUE)?;
        // SAFETY: the caller of the C function states the count.
        let operation = |index| unsafe { Array::convert(batch.paramArray)?.get(index).map(Given) };
        let given = (0..batch.count as usize).map(operation).collect::<Status<Arc<[_]>>>()?;
        let work = given.iter().map(|operation| self.value_work(&operation.0)).collect::<Status<_>>()?;
        Ok(Action::Values(work, given, context))
    }
}

pub(crate) fn cuStreamBatchMemOp_v2(
    sim: &mut Sim,
    stream: CUstream,
    count: c_uint,
    paramArray: *mut CUstreamBatchMemOpParams,
    flags: c_uint,
) -> Status {
    let stream = sim.stream_for_work(stream)?;
    let ctx = sim.streams[&stream].context.raw();
    let action = sim.values_action(&CUDA_BATCH_MEM_OP_NODE_PARAMS { ctx, count, paramArray, flags })?;
    if sim.streams[&stream].capture.is_some() {
        sim.capture_node(stream, Node::new(action));
        return Ok(());
    }
    action.work().into_iter().try_for_each(|work| sim.submit(stream, work))
}

/// Defines the calls that are a batch of one operation.
macro_rules! single_operations {
    ($($name:ident($word:ty): $kind:ident, $field:ident;)*) => {$(
        pub(crate) fn $name(
            sim: &mut Sim, stream: CUstream, address: CUdeviceptr, value: $word, flags: c_uint,
        ) -> Status {
            let mut one = CUstreamBatchMemOpParams::default();
            (one.operation, one.writeValue.address, one.writeValue.flags) = (T::$kind, address, flags);
            one.writeValue.__bindgen_anon_1.$field = value;
            cuStreamBatchMemOp_v2(sim, stream, 1, &raw mut one, 0)
        }
    )*};
}

single_operations! {
    cuStreamWaitValue32_v2(u32): CU_STREAM_MEM_OP_WAIT_VALUE_32, value;
    cuStreamWaitValue64_v2(u64): CU_STREAM_MEM_OP_WAIT_VALUE_64, value64;
    cuStreamWriteValue32_v2(u32): CU_STREAM_MEM_OP_WRITE_VALUE_32, value;
    cuStreamWriteValue64_v2(u64): CU_STREAM_MEM_OP_WRITE_VALUE_64, value64;
}
