use std::process::Command;

use cuda_wrap::{Device, driver_version};

use crate::support::{Output, Test, assert_mentions, example, example_path, named, run, simulated};

const NO_NVRTC: (&str, &str) = ("CUDA_WRAP_NVRTC", "/no/nvrtc");
const ONE_DEVICE: (&str, &str) = ("CUDA_SIM_DEVICES", "1");

pub fn tests() -> Vec<Test> {
    let mut tests = vec![
        example("devices", &[], devices),
        #[cfg(all(feature = "nvml", target_os = "linux"))]
        variant("devices", "matches NVML by UUID", nvml_by_uuid).needs_simulator("it fakes NVML"),
        example("matmul", &[], |output| {
            assert_eq!(output.stdout.lines().next(), Some("[[7, 10], [15, 22]]"));
            assert_mentions(
                &output.stdout,
                &["gives [[7, 10], [0, 0]]", "33 × 33 in 3 × 3 blocks of 16 × 16"],
            );
        }),
        example("thread_per_device", &[], |output| {
            threads(output, Device::count().unwrap().max(2));
            assert_kernels_came_from_nvrtc_if_present(output);
        }),
        example("thread_per_device", &["0"], |output| threads(output, 1)),
        variant("thread_per_device", "with a bad number", |command| {
            for (number, words) in [("99", "device 99 does not exist"), ("-1", "-1 is no device number")] {
                let output = run(command().arg(number));
                assert_eq!((output.status.code(), &*output.stdout), (Some(1), ""));
                assert_mentions(&output.stderr, &[words]);
            }
        }),
        example("growing_cache", &[], |output| {
            let lines =
                ["with 0 bytes in use", "2048 tokens in 8 MiB", "block 9 is refused", "256 tokens in 2 MiB"];
            assert_mentions(&output.stdout, &lines);
        }),
        example("multi_gpu", &[], |output| {
            assert_mentions(&output.stdout, &["both match the CPU", "peer access; it matches"]);
            assert_kernels_came_from_nvrtc_if_present(output);
        }),
        example("service", &[], |output| {
            assert_mentions(
                &output.stdout,
                &["served 56 requests on 8 streams, and 8 timed out", "caught up"],
            );
        }),
        example("blas", &[], |output| assert_eq!(output.stdout.matches("matches the CPU").count(), 3))
            .needs("cuBLAS", has_cublas),
    ];
    let machines = [
        ("thread_per_device", ONE_DEVICE, "one GPU, so two threads use two contexts"),
        ("multi_gpu", ONE_DEVICE, "one GPU, so this uses two contexts"),
        ("multi_gpu", ("CUDA_SIM_PEER_ACCESS", "1"), "from device 0 to device 1 by peer access; it matches"),
        ("multi_gpu", ("CUDA_SIM_PEER_ACCESS", "0"), "to device 1 without peer access; it matches"),
    ];
    for (name, setting, words) in machines {
        tests.push(with_setting(name, setting, words).needs_simulator("it chooses the devices"));
    }
    for name in ["thread_per_device", "multi_gpu"] {
        tests.push(with_setting(name, NO_NVRTC, "using the prebuilt kernels, as "));
    }
    tests
}

/// A test that starts the example itself.
fn variant(name: &str, how: &str, body: impl FnOnce(&dyn Fn() -> Command) + Send + 'static) -> Test {
    let (path, built) = (example_path(name), example_path(name).exists());
    let command = move || {
        let mut command = Command::new(&path);
        command.env("CUDA_SIM", if simulated() { "1" } else { "0" }).env("CUDA_SIM_DEVICES", "2");
        command
    };
    named(&format!("{name} {how}"), move || body(&command)).needs("the example built", || built)
}

fn with_setting(name: &str, (key, value): (&'static str, &'static str), words: &'static str) -> Test {
    variant(name, &format!("with {key}={value}"), move |command| {
        let output = run(command().env(key, value));
        assert!(output.status.success(), "{output:?}");
        assert_mentions(&output.stdout, &[words]);
    })
}

fn devices(output: &Output) {
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_mentions(lines[0], &["Driver ", &format!("CUDA {}", driver_version().unwrap())]);
    for device in Device::all().unwrap() {
        let (name, capability) = (device.name().unwrap(), device.compute_capability().unwrap().to_string());
        let total = format!(" / {} MiB", device.total_memory().unwrap() >> 20);
        assert_mentions(lines[2 + device.ordinal()], &[&name, &capability, &total, " 1024 "]);
    }
    assert!(!output.stdout.contains("n/a /"), "{}", output.stdout);
}

#[cfg(all(feature = "nvml", target_os = "linux"))]
fn nvml_by_uuid(command: &dyn Fn() -> Command) {
    let uuid = Device::get(0).unwrap().uuid().unwrap().to_string();
    let scratch = crate::support::Scratch::new();
    scratch.library("libnvidia-ml.so.1", include_str!("fake_nvml.c"));
    let output = run(command().env("LD_LIBRARY_PATH", &scratch.0).env("FAKE_NVML_UUID", uuid));
    assert!(output.status.success(), "{output:?}");
    let rows: Vec<_> = output.stdout.lines().map(|row| row.split_whitespace().collect::<Vec<_>>()).collect();
    assert!(rows[2].ends_with(&["37%", "n/a", "123", "W"]) && rows[3].ends_with(&["n/a"; 3]), "{rows:?}");
}

fn threads(output: &Output, count: usize) {
    for words in [": compute capability ", "add_one gave [1, 2, 3, 4, 5]", "selected it again"] {
        let lines = output.stdout.lines().filter(|line| line.contains(words));
        assert_eq!(lines.count(), count, "{words:?} in\n{}", output.stdout);
    }
    assert_mentions(&output.stdout, &["nothing leaked"]);
}

fn assert_kernels_came_from_nvrtc_if_present(output: &Output) {
    #[cfg(feature = "nvrtc")]
    if let Ok(version) = cuda_wrap::nvrtc::version() {
        let too_new = version > driver_version().unwrap() && output.stdout.contains("does not suit");
        return assert!(too_new || output.stdout.contains("compiled with NVRTC for "), "{}", output.stdout);
    }
    assert_mentions(&output.stdout, &["using the prebuilt kernels"]);
}

pub fn has_cublas() -> bool {
    #[cfg(feature = "cublas")]
    return cuda_wrap::cuda_sys::cublas::LIBRARY.load().is_ok();
    #[cfg(not(feature = "cublas"))]
    false
}
