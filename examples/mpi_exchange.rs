//! Each MPI rank computes an array on its GPU and passes it to the next rank: straight from device memory
//! if the MPI is CUDA-aware, and through pinned memory if not.
//!
//! ```sh
//! cargo build --example mpi_exchange --features mpi
//! mpirun -n 2 target/debug/examples/mpi_exchange
//! ```

use cuda_wrap::{Buffer, ContextGuard, Device, LaunchConfig};
use cuda_wrap_examples::arithmetic;
use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{AsRaw, Communicator, Equivalence};
use mpi::{Rank, ffi};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LEN: u32 = 20_000;

fn main() -> Result<()> {
    let universe = mpi::initialize().ok_or("MPI is already initialised")?;
    let world = universe.world();
    // A rank that merely returned would leave the others waiting for it.
    let guard = run(&world).unwrap_or_else(|error| {
        // In one write, or mpirun can put its own output in the middle of the line.
        let line = format!("rank {}: {error}\n", world.rank());
        eprint!("{line}");
        world.abort(1)
    });
    // MPI releases what it made in the context as it finalises.
    drop(universe);
    Ok(guard.pop()?)
}

fn run(world: &SimpleCommunicator) -> Result<ContextGuard> {
    let simulated = cuda_sim::select_driver()? == cuda_sim::Driver::Simulator;
    let (rank, size) = (world.rank(), world.size());
    let local_rank = usize::try_from(world.split_shared(rank).rank())?;
    let device = Device::get(local_rank % Device::count()?)?;
    let context = device.primary_context()?;
    // A CUDA-aware MPI works in whatever context is current.
    let guard = context.push()?;

    let stream = context.stream()?;
    let add_one = arithmetic::Kernels::load(&context)?.add_one;
    let mut ours = context.upload(&Vec::from_iter(input(rank)))?;
    let mut theirs = context.zeros::<i32>(ours.len())?;
    // SAFETY: `add_one` touches `LEN` elements.
    unsafe { add_one.launch(&stream, LaunchConfig::covering(LEN), (&mut ours, LEN)) }?;

    let (next, previous) = ((rank + 1) % size, (rank + size - 1) % size);
    // The simulator's addresses mean nothing to the real driver that MPI would ask.
    let route = if !simulated && mpi_is_cuda_aware() {
        // SAFETY: the MPI has just said that it is CUDA-aware.
        unsafe { exchange_on_device(world, (&ours, next), (&mut theirs, previous)) }?;
        "passed device pointers to a CUDA-aware MPI"
    } else {
        let (mut outgoing, mut incoming) =
            (context.pinned_zeros(ours.len())?, context.pinned_zeros(ours.len())?);
        let (to, from) = (world.process_at_rank(next), world.process_at_rank(previous));
        stream.copy(&ours, &mut outgoing)?;
        send_receive_into(&outgoing[..], &to, &mut incoming[..], &from);
        stream.copy(&incoming, &mut theirs)?;
        "staged through pinned memory"
    };

    if !stream.download(&theirs)?.into_iter().eq(input(previous).map(|value| value + 1)) {
        return Err(format!("the values from rank {previous} are wrong").into());
    }
    println!("rank {rank} of {size} on {device}: {route}; all {LEN} values from rank {previous} match");
    Ok(guard)
}

fn input(rank: i32) -> impl Iterator<Item = i32> {
    (rank * LEN as i32..).take(LEN as usize)
}

/// Asks the MPI that is loaded, which may not be the one that we were built with. Open MPI and MPICH 4 have
/// this function; any other is taken not to be aware.
#[cfg(unix)]
fn mpi_is_cuda_aware() -> bool {
    // SAFETY: the name is a C string, and the function is `int (void)`.
    unsafe {
        let query = libc::dlsym(libc::RTLD_DEFAULT, c"MPIX_Query_cuda_support".as_ptr());
        let query = std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn() -> libc::c_int>>(query);
        query.is_some_and(|query| query() == 1)
    }
}

#[cfg(not(unix))]
fn mpi_is_cuda_aware() -> bool {
    false
}

/// Sends `ours` and receives `theirs`. This is the C call, because the `mpi` crate's takes slices, and a
/// Rust slice must never point at device memory.
///
/// # Safety
///
/// The MPI is CUDA-aware.
unsafe fn exchange_on_device(
    world: &SimpleCommunicator,
    (ours, to): (&Buffer<i32>, Rank),
    (theirs, from): (&mut Buffer<i32>, Rank),
) -> Result<()> {
    // MPI knows no streams, so these wait for the buffers' pending work.
    let (send, receive) = (ours.synchronized_ptr()?.as_mut_ptr(), theirs.synchronized_ptr()?.as_mut_ptr());
    let (datatype, tag) = (i32::equivalent_datatype().as_raw(), 0);
    // SAFETY: the counts are the buffers', and the call has finished with both when it returns.
    #[rustfmt::skip]
    let status = unsafe {
        ffi::MPI_Sendrecv(
            send.cast(), ours.len().try_into()?, datatype, to, tag,
            receive.cast(), theirs.len().try_into()?, datatype, from, tag,
            world.as_raw(), ffi::RSMPI_STATUS_IGNORE,
        )
    };
    if status == 0 { Ok(()) } else { Err(format!("MPI_Sendrecv failed with {status}").into()) }
}
