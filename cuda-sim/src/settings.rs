//! The `CUDA_SIM_*` variables, read once.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use cuda_sys::driver::CUresult;

use crate::probe::Injection;

/// The highest version that a setting can have.
pub(crate) const NEWEST_VERSION: u32 = 13990;
const DEFAULT_MEMORY: usize = 8 << 30;

#[derive(Debug)]
pub(crate) struct Settings {
    pub devices: usize,
    pub driver_version: u32,
    #[cfg_attr(not(feature = "runtime"), allow(dead_code, reason = "checked with every feature set"))]
    pub runtime_version: u32,
    /// Whether `runtime_version` was asked for, rather than taken from the driver's.
    #[cfg_attr(not(feature = "runtime"), allow(dead_code, reason = "checked with every feature set"))]
    pub runtime_version_is_set: bool,
    /// The bytes on each device.
    pub memory: usize,
    pub zeroed_memory: bool,
    pub peer_access: bool,
    pub pools: bool,
    pub concurrent_managed_access: bool,
    pub virtual_memory: bool,
    pub ipc: bool,
    pub clusters: bool,
    pub cooperative_launch: bool,
    pub launch_blocking: bool,
    pub check: bool,
    pub step_limit: u64,
    /// The most threads that run the blocks of one launch.
    pub threads: usize,
    pub failures: Vec<Injection>,
}

static SETTINGS: LazyLock<Result<Settings, String>> = LazyLock::new(|| Settings::read(&variable));

/// The settings, or what is wrong with them.
pub(crate) fn checked() -> Result<&'static Settings, &'static str> {
    SETTINGS.as_ref().map_err(String::as_str)
}

/// The settings, for use inside a call. The entry point has already refused the call if any is malformed.
pub(crate) fn settings() -> &'static Settings {
    checked().expect("the entry point checked the settings")
}

/// The value of an environment variable; an empty one counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

/// Looks up a variable by name.
pub(crate) type Source<'a> = &'a dyn Fn(&str) -> Option<String>;

/// Parses a variable if it is set, and says what was `expected` if it is malformed.
fn read<T>(
    source: Source<'_>,
    name: &str,
    expected: &str,
    parse: impl FnOnce(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let parse = |text: String| parse(&text).ok_or(format!("{name} is {text:?}, but must be {expected}"));
    source(name).map(parse).transpose()
}

/// Reads a variable that is 0 or 1.
pub(crate) fn switch(source: Source<'_>, name: &str) -> Result<Option<bool>, String> {
    read(source, name, "0 or 1", |text| matches!(text, "0" | "1").then_some(text == "1"))
}

impl Settings {
    fn read(source: Source<'_>) -> Result<Self, String> {
        let version = |name| {
            read(source, name, "a CUDA version from 12000 to 13990, such as 12040 for 12.4", |text| {
                number(text, 12000..=NEWEST_VERSION).filter(|version| version % 10 == 0)
            })
        };
        let devices = read(source, "CUDA_SIM_DEVICES", "a number from 0 to 64", |text| number(text, 0..=64))?;
        let memory =
            read(source, "CUDA_SIM_MEMORY", "a size from 1MiB to 256GiB, such as 512MiB", memory_size)?;
        let step_limit =
            read(source, "CUDA_SIM_STEP_LIMIT", "a number above 0", |text| number(text, 1..=u64::MAX))?;
        let threads =
            read(source, "CUDA_SIM_THREADS", "a number from 1 to 1024", |text| number(text, 1..=1024))?;
        let failures = read(
            source,
            "CUDA_SIM_FAIL",
            "a list of function:nth:code, such as cuMemFree_v2:3:700, with a function of the driver or the \
             runtime and both numbers above 0",
            |text| text.split(',').map(failure).collect(),
        )?;
        let driver_version = version("CUDA_SIM_DRIVER_VERSION")?.unwrap_or(13000);
        Ok(Self {
            devices: devices.unwrap_or(2),
            driver_version,
            runtime_version: version("CUDA_SIM_RUNTIME_VERSION")?.unwrap_or(driver_version),
            runtime_version_is_set: source("CUDA_SIM_RUNTIME_VERSION").is_some(),
            memory: memory.unwrap_or(DEFAULT_MEMORY),
            zeroed_memory: switch(source, "CUDA_SIM_ZEROED_MEMORY")?.unwrap_or(false),
            peer_access: switch(source, "CUDA_SIM_PEER_ACCESS")?.unwrap_or(true),
            pools: switch(source, "CUDA_SIM_POOLS")?.unwrap_or(true),
            concurrent_managed_access: switch(source, "CUDA_SIM_CONCURRENT_MANAGED_ACCESS")?.unwrap_or(true),
            virtual_memory: switch(source, "CUDA_SIM_VIRTUAL_MEMORY")?.unwrap_or(true),
            ipc: switch(source, "CUDA_SIM_IPC")?.unwrap_or(true) && cfg!(target_os = "linux"),
            clusters: switch(source, "CUDA_SIM_CLUSTERS")?.unwrap_or(true),
            cooperative_launch: switch(source, "CUDA_SIM_COOPERATIVE_LAUNCH")?.unwrap_or(true),
            // This variable is NVIDIA's, so other values are ignored rather than refused.
            launch_blocking: source("CUDA_LAUNCH_BLOCKING").is_some_and(|value| value == "1"),
            check: switch(source, "CUDA_SIM_CHECK")?.unwrap_or(false),
            step_limit: step_limit.unwrap_or(cuda_ptx::DEFAULT_STEP_LIMIT),
            threads: threads.unwrap_or(1),
            failures: failures.unwrap_or_default(),
        })
    }
}

fn number<T: std::str::FromStr + PartialOrd>(text: &str, range: RangeInclusive<T>) -> Option<T> {
    text.parse().ok().filter(|value| range.contains(value))
}

/// The memory of a device. As in `CUDA_WRAP_MEMORY_LIMIT`, a value that is only spaces means the default.
fn memory_size(text: &str) -> Option<usize> {
    if text.trim().is_empty() {
        return Some(DEFAULT_MEMORY);
    }
    cuda_sys::size::parse(text).filter(|bytes| (1 << 20..=256 << 30).contains(bytes))
}

fn failure(text: &str) -> Option<Injection> {
    let [name, nth, code] = text.split(':').collect::<Vec<_>>().try_into().ok()?;
    Injection::new(Some(name), nth.parse().ok()?, CUresult(code.parse().ok()?)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, value: &str) -> Result<Settings, String> {
        Settings::read(&|asked| (asked == name).then(|| value.to_owned()))
    }

    #[test]
    fn good_values_are_read() {
        let sizes = [
            ("64MiB", 64 << 20),
            ("+2097152", 2 << 20),
            ("1GB", 1_000_000_000),
            ("1.5 g", 3 << 29),
            (" ", 8 << 30),
        ];
        for (text, bytes) in sizes {
            assert_eq!(with("CUDA_SIM_MEMORY", text).unwrap().memory, bytes, "{text}");
        }
        assert_eq!(with("CUDA_SIM_DRIVER_VERSION", "12040").unwrap().runtime_version, 12040);
        assert_eq!(with("CUDA_SIM_FAIL", "cuMemFree_v2:3:700,cuInit:1:100").unwrap().failures.len(), 2);
    }

    #[test]
    fn bad_values_name_the_variable_and_the_value() {
        let cases: [(&str, &[&str]); 7] = [
            ("CUDA_SIM_DEVICES", &["-1", "65", "two"]),
            ("CUDA_SIM_DRIVER_VERSION", &["12.4", "11080", "12001"]),
            ("CUDA_SIM_MEMORY", &["0", "1MB", "257GiB", "1 GiBs", "GiB", "99999999999999999GiB"]),
            ("CUDA_SIM_POOLS", &["yes"]),
            ("CUDA_SIM_STEP_LIMIT", &["0"]),
            ("CUDA_SIM_THREADS", &["0", "1025", "all"]),
            ("CUDA_SIM_FAIL", &["cuInit", "cuInit:0:1", "cuInit:1:0", "cuNope:1:1", "cuInit:1:1:1"]),
        ];
        for (name, values) in cases {
            for value in values {
                let error = with(name, value).unwrap_err();
                assert!(error.contains(name) && error.contains(value), "{error}");
            }
        }
    }
}
