//! Nests two contexts, runs a kernel that nvcc compiled, and ends with an empty stack and nothing alive.

use cuda_wrap::{Context, Device, LaunchConfig, cleanup};
use cuda_wrap_examples::arithmetic;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let device = Device::get(0)?;
    println!("{device}: {}", device.name()?);

    let (outer, inner) = (device.create_context()?, device.create_context()?);
    show("created two")?;
    let outer_guard = outer.push()?;
    show("pushed the outer")?;
    let inner_guard = inner.push()?;
    show("pushed the inner")?;

    // Calls go to their own context, whichever is current.
    add_on(&outer)?;
    show("used the outer")?;

    inner_guard.pop()?;
    show("popped the inner")?;
    outer_guard.pop()?;
    show("popped the outer")?;
    inner.close()?;
    outer.close()?;

    let alive = cleanup::live();
    assert!(Context::stack()?.is_empty() && alive.is_empty(), "{alive:?}");
    println!("the stack is empty and nothing leaked");
    Ok(())
}

fn show(step: &str) -> cuda_wrap::Result<()> {
    println!("{step:<17} {}", Context::stack()?);
    Ok(())
}

fn add_on(context: &Context) -> cuda_wrap::Result<()> {
    const LEN: u32 = 1000;
    let a: Vec<f32> = (0..LEN).map(|i| i as f32 / 3.0).collect();
    let b: Vec<f32> = (0..LEN).map(|i| (i as f32).sqrt()).collect();

    let stream = context.stream()?;
    let add = arithmetic::Kernels::load(context)?.add;
    let (on_device_a, on_device_b) = (stream.upload(&a)?, stream.upload(&b)?);
    let mut sum = stream.zeros::<f32>(a.len())?;
    // SAFETY: `add` touches `LEN` elements of each buffer.
    unsafe { add.launch(&stream, LaunchConfig::covering(LEN), (&on_device_a, &on_device_b, &mut sum, LEN))? };

    let expected: Vec<f32> = a.iter().zip(&b).map(|(a, b)| a + b).collect();
    assert_eq!(stream.download(&sum)?, expected);
    println!("added {LEN} floats; all match the CPU");
    Ok(())
}
