//! The struct that the build script generates from `kernels/signature_testing.cu`.

use std::ffi::{c_char, c_void};
use std::thread;

use bytemuck::{NoUninit, Pod, Zeroable};
use cuda_wrap::cuda_sys::driver::CUtensorMap;
use cuda_wrap::{ArgList, Buffer, DevicePtr, ErrorKind, Kernel, LaunchConfig, Result, Stream, Untyped};

use crate::support::{Test, named, test};
use crate::{assert_fails, context, stream};

cuda_wrap::include_kernels!("signature_testing");

#[derive(Clone, Copy, NoUninit)]
#[repr(u8)]
enum Mode {
    Add,
    Multiply,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
struct Pair([i32; 2]);

pub fn tests() -> Vec<Test> {
    vec![
        test(each_field_launches_its_own_kernel),
        named(
            "signatures::each_field_launches_its_own_kernel on driver 12.0",
            each_field_launches_its_own_kernel,
        )
        .env("CUDA_SIM_DRIVER_VERSION", "12000")
        .needs_simulator("it plays an old driver"),
        test(each_parameter_has_its_rust_type),
        test(mapped_types_and_vectors_arrive),
        test(a_list_serves_past_the_longest_tuple),
        test(a_kernel_leads_to_the_globals_of_its_module),
        test(threads_share_the_kernels_and_a_graph_keeps_them),
        test(a_kernel_of_another_architecture_fails_only_when_used)
            .needs("the kernel to be left out of the loaded code", || !has_from_ampere()),
        test(a_kernel_of_this_architecture_runs).needs("nvcc and compute capability 8.0", has_from_ampere),
    ]
}

fn kernels() -> Kernels {
    Kernels::load(&context()).unwrap()
}

fn has_from_ampere() -> bool {
    kernels().plain.module().kernel::<Untyped>("from_ampere").is_ok()
}

/// What `launch` leaves in a buffer of one number.
fn stored(launch: impl FnOnce(&Stream, LaunchConfig, &mut Buffer<i32>) -> Result<()>) -> Result<i32> {
    let stream = stream();
    let mut out = stream.zeros(1)?;
    launch(&stream, LaunchConfig::new(1, 1), &mut out)?;
    Ok(stream.download(&out)?[0])
}

fn number(kernel: &Kernel<(*mut i32,)>) -> Result<i32> {
    // SAFETY: every kernel of this signature stores one number.
    stored(|stream, one, out| unsafe { kernel.launch(stream, one, (out,)) })
}

fn each_field_launches_its_own_kernel() {
    let k = kernels();
    let declared = [k.plain, k.mangled, k.internal, k.nested, k.left_twin, k.right_twin];
    let awkward = [k.r#type, k.self_, k.load, k.CamelCase, k.f, k.twelfth];
    let numbers = Vec::from_iter(declared.iter().chain(&awkward).map(|kernel| number(kernel).unwrap()));
    assert_eq!(numbers, Vec::from_iter(1..=12));
    // SAFETY: both store one number.
    unsafe {
        assert_eq!(stored(|stream, one, out| k.fill_int.launch(stream, one, (out, 3))).unwrap(), 3);
        assert_eq!(stored(|stream, one, out| k.fill_float.launch(stream, one, (out, 3.0))).unwrap(), -3);
    }
}

/// The compiler checks the types, and `load` has checked their sizes against the driver's.
#[expect(clippy::type_complexity)]
fn each_parameter_has_its_rust_type() {
    let kernels = kernels();
    let numbers: Kernel<(c_char, i8, u8, i16, u16, i32, u32, i64, i64, u64, f32, f64, bool)> =
        kernels.numbers;
    let pointers: Kernel<(
        *const f32,
        *mut i32,
        *const i32,
        *mut f32,
        *const c_void,
        *mut c_void,
        *const DevicePtr<f32>,
        *mut DevicePtr<c_void>,
        *const [f32; 4],
        *mut f64,
        *mut u8,
        *mut c_void,
    )> = kernels.pointers;
    let vectors: Kernel<([i8; 2], [u8; 4], [f32; 1], [f32; 3], [u64; 2], [u32; 3], *const [f32; 4])> =
        kernels.vectors;
    let objects: Kernel<(u64, u64, CUtensorMap)> = kernels.objects;
    for registers in [numbers.registers(), pointers.registers(), vectors.registers(), objects.registers()] {
        registers.expect("the module has the kernel");
    }
}

fn mapped_types_and_vectors_arrive() {
    let combine = kernels().combine;
    for (mode, negate, expected) in [(Mode::Add, false, 107), (Mode::Multiply, true, -112)] {
        // SAFETY: it stores one number.
        let value = stored(|stream, one, out| unsafe {
            combine.launch(stream, one, (Pair([3, 4]), mode, negate, [0, 0, 0, 100], out))
        });
        assert_eq!(value.unwrap(), expected);
    }
}

fn a_list_serves_past_the_longest_tuple() {
    let Kernels { longest_tuple, too_long, .. } = kernels();
    let too_long: Kernel<Untyped> = too_long;
    // SAFETY: it stores one number.
    let sum = stored(|stream, one, out| unsafe {
        let args = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, out);
        longest_tuple.launch(stream, one, args)
    });
    assert_eq!(sum.unwrap(), 1 + 23);
    let sum = stored(|stream, one, out| {
        let mut args = ArgList::new();
        (1..=24).for_each(|value: i32| _ = args.value(value));
        args.write(out);
        // SAFETY: it takes 24 numbers, and stores one.
        unsafe { too_long.launch_list(stream, one, &args) }
    });
    assert_eq!(sum.unwrap(), 1 + 24);
}

fn a_kernel_leads_to_the_globals_of_its_module() {
    let (count, stream) = (kernels().no_parameters, stream());
    // SAFETY: it touches only its global.
    unsafe { count.launch(&stream, LaunchConfig::new(1, 1), ()) }.unwrap();
    assert_eq!(stream.download(&count.module().global::<i32>("counter").unwrap()).unwrap(), [1]);
}

fn threads_share_the_kernels_and_a_graph_keeps_them() {
    let kernels = kernels();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(number(&kernels.clone().mangled).unwrap(), 2));
        }
    });
    // SAFETY: the kernel stores one number, and the graph keeps it and the buffer.
    let replayed = stored(move |stream, one, out| unsafe {
        let mut graph = stream.capture(|| kernels.nested.launch(stream, one, (out,)))?;
        drop(kernels);
        graph.launch(stream)
    });
    assert_eq!(replayed.unwrap(), 4);
}

fn a_kernel_of_another_architecture_fails_only_when_used() {
    let absent = kernels().from_ampere;
    assert!(absent.as_raw().is_null());
    for outcome in [
        number(&absent).map(drop),
        absent.registers().map(drop),
        absent.set_max_dynamic_shared_memory(0),
        absent.max_active_blocks(32, 0).map(drop),
        absent.best_block_size(0).map(drop),
    ] {
        assert_fails(outcome, ErrorKind::NotFound, &["\"from_ampere\"", "__CUDA_ARCH__"]);
    }
}

fn a_kernel_of_this_architecture_runs() {
    assert_eq!(number(&kernels().from_ampere).unwrap(), 80);
}
