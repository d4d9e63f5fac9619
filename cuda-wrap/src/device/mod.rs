//! Devices, and the driver's start-up.

mod attributes;
mod budget;
mod identity;

use std::ffi::c_int;
use std::sync::OnceLock;
use std::{env, fmt};

pub use attributes::ComputeMode;
pub(crate) use budget::{Budget, Reservation};
use cuda_sys::driver::{CUdevice, CUresult};
pub use identity::{Uuid, Version};

use crate::error::{Error, ErrorKind, Result};
use crate::ffi::{self, fetch};
use crate::settings::Settings;
use crate::{checked, process};

/// What is learnt once, when the driver starts.
struct Machine {
    devices: Vec<State>,
    settings: Settings,
}

struct State {
    raw: CUdevice,
    ordinal: usize,
    budget: Budget,
    driver: Version,
}

static MACHINE: OnceLock<Machine> = OnceLock::new();

/// Starts the driver if that is still to do. A failure is not remembered.
fn machine() -> Result<&'static Machine> {
    process::check_usable()?;
    if let Some(machine) = MACHINE.get() {
        return Ok(machine);
    }
    let settings = Settings::from_env()?;
    // SAFETY: the call takes no pointer.
    unsafe { checked::cuInit(0) }.map_err(|error| match env::var_os("CUDA_VISIBLE_DEVICES") {
        Some(value) if error.is(CUresult::CUDA_ERROR_NO_DEVICE) => {
            error.with_cause(format!("no GPU is visible, and CUDA_VISIBLE_DEVICES is {value:?}"))
        }
        _ => error,
    })?;
    // SAFETY: the out-pointer is valid.
    let count = fetch(|count| unsafe { checked::cuDeviceGetCount(count) })?;
    let driver = driver_version()?;
    let devices = (0..count).zip(0..).map(|(number, ordinal)| {
        // SAFETY: the out-pointer is valid.
        let raw = fetch(|raw| unsafe { checked::cuDeviceGet(raw, number) })?;
        Ok(State { raw, ordinal, budget: Budget::new(ordinal, settings.memory_limit), driver })
    });
    let devices = devices.collect::<Result<_>>()?;
    Ok(MACHINE.get_or_init(|| {
        process::watch_for_fork();
        crate::exit::watch_for_exit();
        Machine { devices, settings }
    }))
}

pub(crate) fn settings() -> Result<&'static Settings> {
    Ok(&machine()?.settings)
}

/// The newest CUDA version that the driver supports. It does not initialise the driver or need a GPU.
#[doc(alias = "cuDriverGetVersion")]
pub fn driver_version() -> Result<Version> {
    process::check_usable()?;
    // SAFETY: the out-pointer is valid.
    fetch(|version| unsafe { checked::cuDriverGetVersion(version) }).map(Version::from_cuda)
}

/// A GPU. Asking about one creates no context on it.
///
/// ```
/// # cuda_sim::select_driver()?;
/// for device in cuda_wrap::Device::all()? {
///     println!("{device}: {}, compute capability {}", device.name()?, device.compute_capability()?);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "CUdevice")]
#[derive(Clone, Copy)]
pub struct Device(&'static State);

impl Device {
    /// How many devices are visible. None at all is an error that says what to check.
    #[doc(alias = "cuDeviceGetCount")]
    pub fn count() -> Result<usize> {
        Ok(machine()?.devices.len())
    }

    /// The device with this number, counted from 0 among the visible ones.
    #[doc(alias = "cuDeviceGet", alias = "cuInit")]
    pub fn get(ordinal: usize) -> Result<Self> {
        let devices = &machine()?.devices;
        devices.get(ordinal).map(Self).ok_or_else(|| no_such_device(ordinal, devices.len()))
    }

    /// Every visible device, in the order of their numbers.
    pub fn all() -> Result<Vec<Self>> {
        Ok(machine()?.devices.iter().map(Self).collect())
    }

    /// The device behind a C handle.
    pub fn from_raw(raw: CUdevice) -> Result<Self> {
        let devices = &machine()?.devices;
        devices
            .iter()
            .find(|state| state.raw == raw)
            .map(Self)
            .ok_or_else(|| no_such_device(raw, devices.len()))
    }

    /// The device of this thread's current context, if it has one.
    #[doc(alias = "cuCtxGetDevice")]
    pub fn current() -> Result<Option<Self>> {
        machine()?;
        // SAFETY: the out-pointer is valid.
        match fetch(|raw| unsafe { checked::cuCtxGetDevice(raw) }) {
            Ok(raw) => Self::from_raw(raw).map(Some),
            Err(error) if error.is(CUresult::CUDA_ERROR_INVALID_CONTEXT) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The C handle.
    #[must_use]
    pub fn as_raw(self) -> CUdevice {
        self.0.raw
    }

    /// The number that [`Device::get`] takes.
    #[must_use]
    pub fn ordinal(self) -> usize {
        self.0.ordinal
    }

    /// The product name.
    #[doc(alias = "cuDeviceGetName")]
    pub fn name(self) -> Result<String> {
        // SAFETY: the buffer has the length that the call is told.
        self.text(|buffer, length| unsafe { checked::cuDeviceGetName(buffer, length, self.0.raw) })
    }

    /// The PCI address, as `domain:bus:device.function`.
    #[doc(alias = "cuDeviceGetPCIBusId")]
    pub fn pci_bus_id(self) -> Result<String> {
        // SAFETY: the buffer has the length that the call is told.
        self.text(|buffer, length| unsafe { checked::cuDeviceGetPCIBusId(buffer, length, self.0.raw) })
    }

    fn text(self, call: impl FnOnce(*mut std::ffi::c_char, c_int) -> Result<()>) -> Result<String> {
        process::check_usable()?;
        let mut buffer = [0; 256];
        call(buffer.as_mut_ptr(), buffer.len() as c_int)?;
        Ok(ffi::text(&buffer))
    }

    /// The identity that stays the same across processes, whatever `CUDA_VISIBLE_DEVICES` says.
    #[doc(alias = "cuDeviceGetUuid")]
    pub fn uuid(self) -> Result<Uuid> {
        process::check_usable()?;
        // SAFETY: the out-pointer is valid.
        let uuid = fetch(|uuid| unsafe { checked::cuDeviceGetUuid_v2(uuid, self.0.raw) })?;
        Ok(Uuid::from_bytes(bytemuck::cast(uuid.bytes)))
    }

    /// The size of the device's memory in bytes.
    #[doc(alias = "cuDeviceTotalMem")]
    pub fn total_memory(self) -> Result<usize> {
        process::check_usable()?;
        // SAFETY: the out-pointer is valid.
        fetch(|bytes| unsafe { checked::cuDeviceTotalMem_v2(bytes, self.0.raw) })
    }

    /// Whether this device can address the memory of `peer`, which is never so for itself.
    #[doc(alias = "cuDeviceCanAccessPeer")]
    pub fn can_access_peer(self, peer: Self) -> Result<bool> {
        process::check_usable()?;
        // SAFETY: the out-pointer is valid.
        Ok(self != peer
            && fetch(|can| unsafe { checked::cuDeviceCanAccessPeer(can, self.0.raw, peer.0.raw) })? != 0)
    }

    /// The bytes that this crate's buffers hold on the device, in all contexts.
    #[must_use]
    pub fn memory_in_use(self) -> usize {
        self.0.budget.used()
    }

    /// The cap on [`memory_in_use`](Self::memory_in_use); at first, what `CUDA_WRAP_MEMORY_LIMIT` says.
    #[must_use]
    pub fn memory_limit(self) -> Option<usize> {
        self.0.budget.limit()
    }

    /// Sets or lifts the cap. Buffers that exist stay; an allocation that would pass it fails with
    /// [`ErrorKind::MemoryLimit`].
    pub fn set_memory_limit(self, bytes: Option<usize>) {
        self.0.budget.set_limit(bytes);
    }

    /// Whether the driver has `cuFuncGetParamInfo`.
    pub(crate) fn describes_parameters(self) -> bool {
        self.0.driver >= Version::new(12, 4)
    }

    pub(crate) fn budget(self) -> &'static Budget {
        &self.0.budget
    }
}

fn no_such_device(number: impl fmt::Display, count: usize) -> Error {
    let visible = match count {
        1 => "there is 1 device, number 0".to_owned(),
        _ => format!("there are {count} devices, numbered from 0"),
    };
    Error::new(ErrorKind::NoDevice, format!("device {number} does not exist: {visible}"))
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.0.ordinal == other.0.ordinal
    }
}

impl Eq for Device {}

impl std::hash::Hash for Device {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.ordinal.hash(state);
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.0.ordinal).finish()
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "device {}", self.0.ordinal)
    }
}
