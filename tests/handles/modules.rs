use cuda_wrap::{ErrorKind, Image, LaunchConfig, Module};
use cuda_wrap_examples::{ARITHMETIC, TESTING};

use crate::support::{Test, test};
use crate::{assert_fails, context, device, spins, stream};

const PTX: &str = include_str!("../../kernels/arithmetic.ptx");

pub fn tests() -> Vec<Test> {
    vec![
        test(ptx_loads_as_people_save_it),
        test(text_that_is_no_ptx_is_refused),
        test(a_syntax_error_carries_the_log),
        test(ptx_too_new_or_for_another_gpu_gives_both_versions),
        test(a_fatbin_loads_from_any_address_and_not_truncated).needs("nvcc at build time", built_by_nvcc),
        test(a_cubin_loads_and_one_for_another_gpu_is_explained)
            .needs_gpu("the simulator runs no machine code"),
        test(the_joined_ptx_of_several_files_runs),
        test(globals_are_buffers_that_keep_their_module),
        test(a_module_may_drop_while_its_kernel_runs),
    ]
}

fn built_by_nvcc() -> bool {
    !ARITHMETIC.as_bytes().is_ascii()
}

fn assert_adds_one(module: &Module) {
    let (stream, add_one) = (stream(), module.kernel::<(*mut i32, u32)>("add_one").unwrap());
    let mut buffer = stream.upload(&[1, -1]).unwrap();
    // SAFETY: it touches two elements.
    unsafe { add_one.launch(&stream, LaunchConfig::covering(2), (&mut buffer, 2)) }.unwrap();
    assert_eq!(stream.download(&buffer).unwrap(), [2, 0]);
}

fn empty_kernel(version: &str, target: &str) -> String {
    format!(".version {version}\n.target {target}\n.address_size 64\n.entry k() {{\nret;\n}}\n")
}

fn ptx_loads_as_people_save_it() {
    let crlf = PTX.replace('\n', "\r\n");
    for text in
        [PTX, &crlf, &format!("\u{feff}{PTX}"), &format!("{PTX}\0"), &format!("\u{feff}\n{crlf}\0\0\r\n")]
    {
        assert_adds_one(&context().load_ptx(text).unwrap());
        // SAFETY: it is text.
        assert_adds_one(&context().load_module(&unsafe { Image::from_bytes(text) }.unwrap()).unwrap());
    }
}

fn the_joined_ptx_of_several_files_runs() {
    let ptx = include_str!("../../cuda-build/tests/build_script/linked/linked.ptx");
    let (module, stream) = (context().load_ptx(ptx).unwrap(), stream());
    for (name, expected) in
        [("first", &[208, 210, 7, 30, 10, 43, 97, 5][..]), ("second", &[98, 6]), ("_Z4fillIiEvPT_", &[42])]
    {
        let kernel = module.kernel::<(*mut i32,)>(name).unwrap();
        let mut out = stream.upload(&vec![0; expected.len()]).unwrap();
        // SAFETY: one thread writes that many elements, and one byte of shared memory.
        unsafe { kernel.launch(&stream, LaunchConfig::new(1, 1).with_shared_memory(16), (&mut out,)) }
            .unwrap();
        assert_eq!(stream.download(&out).unwrap(), expected);
    }
}

fn text_that_is_no_ptx_is_refused() {
    let cases = [
        ("", "empty"),
        ("\u{feff} \0", "empty"),
        ("kernels/add.ptx", "it starts with \"kernels/add.ptx\""),
        ("\x7fELF\x02\x01\x01", "not PTX"),
        (".version 8.0\0.target sm_50", "NUL at byte 12"),
    ];
    for (text, part) in cases {
        assert_fails(context().load_ptx(text), ErrorKind::InvalidImage, &[part]);
    }
    assert_fails(context().load_ptx(&PTX[..PTX.len() - 40]), ErrorKind::InvalidImage, &["log"]);
}

fn a_syntax_error_carries_the_log() {
    let text = empty_kernel("8.0", "sm_50").replace("ret", "bogus");
    assert_fails(
        context().load_ptx(&text),
        ErrorKind::InvalidImage,
        &["CUDA_ERROR_INVALID_PTX", "line 5", "bogus"],
    );
}

fn ptx_too_new_or_for_another_gpu_gives_both_versions() {
    let (driver, capability) = (cuda_wrap::driver_version().unwrap(), device().compute_capability().unwrap());
    let too_new = context().load_ptx(&empty_kernel("9.9", "sm_75"));
    assert_fails(too_new, ErrorKind::InvalidImage, &["ISA 9.9", &format!("CUDA {driver}"), "reads up to "]);
    let other_gpu = context().load_ptx(&empty_kernel("8.8", "sm_121"));
    assert_fails(
        other_gpu,
        ErrorKind::InvalidImage,
        &["PTX for sm_121", &format!("compute capability {capability}")],
    );
}

fn a_fatbin_loads_from_any_address_and_not_truncated() {
    let bytes = ARITHMETIC.as_bytes();
    assert_adds_one(&context().load_module(&ARITHMETIC).unwrap());
    for length in [4, 15, 100, bytes.len() / 2, bytes.len() - 1] {
        // SAFETY: it is the start of what nvcc wrote.
        let image = unsafe { Image::from_bytes(&bytes[..length]) };
        assert_fails(
            image,
            ErrorKind::InvalidImage,
            &["fatbin is truncated", &format!("has {length} bytes")],
        );
    }
}

/// Has the driver's linker turn PTX into machine code.
fn cubin() -> Vec<u8> {
    use std::ptr::null_mut as null;

    use cuda_wrap::checked;
    use cuda_wrap::cuda_sys::driver::CUjitInputType;

    let (mut text, _guard) = (format!("{PTX}\0"), context().push().unwrap());
    let (mut link, mut start, mut size) = (null(), null(), 0);
    // SAFETY: the pointers are valid, and the result is copied before the link is destroyed.
    unsafe {
        checked::cuLinkCreate(0, null(), null(), &mut link).unwrap();
        let (kind, data) = (CUjitInputType::CU_JIT_INPUT_PTX, text.as_mut_ptr().cast());
        checked::cuLinkAddData(link, kind, data, text.len(), c"ptx".as_ptr(), 0, null(), null()).unwrap();
        checked::cuLinkComplete(link, &mut start, &mut size).unwrap();
        let bytes = std::slice::from_raw_parts(start.cast::<u8>(), size).to_vec();
        checked::cuLinkDestroy(link).unwrap();
        bytes
    }
}

fn a_cubin_loads_and_one_for_another_gpu_is_explained() {
    let mut bytes = cubin();
    // SAFETY: the driver wrote it, and the changed architecture makes it refuse the image unread.
    unsafe {
        assert_adds_one(&context().load_module(&Image::from_bytes(&*bytes).unwrap()).unwrap());
        assert_fails(
            Image::from_bytes(&bytes[..bytes.len() / 2]),
            ErrorKind::InvalidImage,
            &["cubin is truncated"],
        );
        let architecture = if bytes[8] >= 8 { 49 } else { 48 };
        bytes[architecture] = 121;
        let outcome = context().load_module(&Image::from_bytes(bytes).unwrap());
        assert_fails(outcome, ErrorKind::InvalidImage, &["machine code for sm_121", "compute capability"]);
    }
}

fn globals_are_buffers_that_keep_their_module() {
    let (stream, module) = (stream(), context().load_module(&TESTING).unwrap());
    let (counter, mut weights) =
        (module.global::<u32>("counter").unwrap(), module.global::<f32>("weights").unwrap());
    let (count, weigh) =
        (module.kernel::<()>("count").unwrap(), module.kernel::<(*mut f32, u32)>("weigh").unwrap());
    assert_fails(module.global::<u32>("nope"), ErrorKind::NotFound, &["no global named \"nope\""]);
    assert_fails(module.global::<u64>("counter"), ErrorKind::InvalidInput, &["4 bytes", "u64"]);
    assert_fails(module.close(), ErrorKind::InUse, &["the kernel made at", "the buffer of 16 bytes"]);

    stream.copy(&[1.0, 2.0, 3.0, 4.0], &mut weights).unwrap();
    let mut data = stream.upload(&[2.0; 5]).unwrap();
    // SAFETY: `count` touches only its global, and `weigh` five elements.
    unsafe {
        count.launch(&stream, LaunchConfig::new(3, 10), ()).unwrap();
        weigh.launch(&stream, LaunchConfig::covering(5), (&mut data, 5)).unwrap();
    }
    drop((count, weigh));
    assert_eq!(stream.download(&counter).unwrap(), [30]);
    assert_eq!(stream.download(&data).unwrap(), [2.0, 4.0, 6.0, 8.0, 2.0]);
}

fn a_module_may_drop_while_its_kernel_runs() {
    let (stream, module) = (stream(), context().load_module(&TESTING).unwrap());
    let mut buffer = stream.zeros::<u32>(4).unwrap();
    let fill = module.kernel::<(*mut u32, u32, u32, u32)>("slow_fill").unwrap();
    // SAFETY: it writes four words.
    unsafe { fill.launch(&stream, LaunchConfig::covering(4), (&mut buffer, 9, 4, spins())) }.unwrap();
    drop(fill);
    module.close().unwrap();
    assert_adds_one(&context().load_module(&ARITHMETIC).unwrap());
    assert_eq!(stream.download(&buffer).unwrap(), [9; 4]);
}
