//! The runtime API from Rust: properties, a scoped device, copies, a launch and the last error.

use cuda_wrap::{Context, Device, LaunchConfig, Rows, RowsMut, checked, driver_version, runtime};
use cuda_wrap_examples::arithmetic;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    println!("runtime {}, driver {}", runtime::version()?, driver_version()?);
    let count = runtime::device_count()?;
    for device in Device::all()? {
        let runtime::Properties { name, compute_capability, total_memory, .. } = runtime::properties(device)?;
        println!("{device}: {name}, compute capability {compute_capability}, {} MiB", total_memory >> 20);
    }

    let guard = runtime::set_device(Device::get(count - 1)?)?;
    println!("working on {}", runtime::device()?);
    scale_a_matrix()?;

    // Our own calls return their errors; C code leaves its error on the thread.
    let mut can = 0;
    // SAFETY: the out-pointer is valid.
    let _ = unsafe { checked::cudaDeviceCanAccessPeer(&raw mut can, -1, 0) };
    if let Err(error) = runtime::take_last_error() {
        println!("a bad C call left an error: {error}");
    }

    guard.pop()?;
    println!("back on {}, with the context stack {}", runtime::device()?, Context::stack()?);
    Ok(())
}

fn scale_a_matrix() -> cuda_wrap::Result<()> {
    let matrix: Vec<f32> = (0..16_u8).map(f32::from).collect();
    let mut on_device = runtime::malloc::<f32>(matrix.len())?;
    runtime::memcpy(&matrix, &mut on_device)?;

    let scale = arithmetic::Kernels::load(&runtime::context()?)?.scale;
    let stream = runtime::stream()?;
    // SAFETY: `scale` touches 16 elements.
    unsafe { runtime::launch(&scale, &stream, LaunchConfig::covering(16), (&mut on_device, 10.0, 16))? };

    // The copy waits for the kernel.
    let mut centre = [0.0; 4];
    runtime::memcpy_2d(Rows::new(&on_device, 4, 4)?.window(1..3, 1..3)?, RowsMut::new(&mut centre, 2, 2)?)?;
    println!("the centre of the scaled matrix is {centre:?}");
    on_device.close()
}
