//! The operations. Any call in one may be refused because of another thread's capture, and then has done
//! nothing; so each changes the model right after the call that changes the buffer.

mod arguments;
mod blas;
#[cfg(feature = "nccl")]
mod collectives;
mod futures;
mod graphs;
mod growing;
mod handles;
mod launch_options;
mod libraries;
mod math;
mod memory;
mod placement;
mod pool;
mod storage;
#[cfg(feature = "dlpack")]
mod tensors;
mod textures;
mod work;

use cuda_wrap::Result;

use crate::world::Worker;

pub struct Operation {
    pub name: &'static str,
    /// How often it is chosen, beside the others. Those that hold all threads up are rare.
    pub weight: usize,
    pub run: fn(&mut Worker<'_>) -> Result<()>,
    /// What the machine must have for it, if anything.
    pub needs: &'static [fn() -> bool],
}

macro_rules! table {
    ($($(#[$cfg:meta])? $weight:literal $run:path $(where $needs:path)?,)*) => {
        pub const OPERATIONS: &[Operation] = &[$($(#[$cfg])? Operation { name: stringify!($run), weight: $weight, run: $run, needs: &[$($needs)?] }),*];
    };
}

table! {
    400 work::launch,
    4 work::launch_until_settled,
    20 work::read_again_and_again,
    40 work::launch_a_list,
    40 arguments::launch_a_built_list,
    30 arguments::launch_optional_and_void,
    40 launch_options::launch_with_options where launch_options::has_clusters,
    20 launch_options::launch_through_tensor_maps where launch_options::has_clusters,
    30 work::launch_on_halves,
    100 work::copy_a_part,
    30 work::copy_a_rectangle,
    50 work::fill,
    60 work::copy_through_a_peer,
    60 work::write_under_a_guard,
    200 memory::download,
    50 memory::upload,
    80 storage::upload_without_waiting,
    40 storage::write_through_a_share,
    4 growing::grow_and_shrink,
    #[cfg(feature = "dlpack")]
    8 tensors::export_and_import,
    100 memory::replace_with_pooled,
    20 memory::replace_with_plain,
    100 memory::use_a_temporary,
    100 memory::run_a_chain_of_ops,
    2 memory::upload_from_registered,
    80 memory::transfer,
    2 memory::drop_a_transfer,
    40 futures::download,
    30 futures::await_a_stream_and_an_event,
    30 futures::await_or_cancel_a_transfer,
    4 memory::use_managed_and_pitched,
    4 placement::prefetch_and_advise where placement::has_hints,
    10 pool::set_and_read,
    4 textures::pass_through_an_array,
    4 textures::pass_through_pitched_memory,
    1 memory::copy_in_stages,
    8 memory::pass_a_buffer_through_c,
    200 graphs::capture_and_replay,
    60 graphs::capture_a_step_with_temporaries,
    30 graphs::abandon_a_capture,
    60 handles::use_events,
    60 handles::ask_and_wait,
    60 handles::synchronize_the_context,
    40 handles::drop_in_a_callback,
    30 handles::replace_a_stream,
    10 handles::pass_a_stream_through_c,
    30 handles::push_and_look,
    2 handles::load_a_module,
    #[cfg(feature = "nccl")]
    2 collectives::use_nccl where collectives::has_nccl,
    #[cfg(feature = "curand")]
    6 math::random::fill where math::random::is_present,
    #[cfg(feature = "cufft")]
    4 math::fourier::transform where math::fourier::is_present,
    6 libraries::use_an_extension,
    4 libraries::use_the_runtime where libraries::has_runtime,
    2 blas::use_cublas where blas::has_cublas,
    #[cfg(feature = "cublaslt")]
    2 blas::use_cublaslt where blas::has_cublaslt,
}
