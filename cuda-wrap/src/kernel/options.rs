//! The options of a launch: a cluster size, cooperation, a programmatic dependency and a priority.

use std::ffi::{c_int, c_void};
use std::fmt;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use cuda_sys::driver::{
    CUdevice_attribute, CUfunction_attribute, CUlaunchAttribute, CUlaunchAttributeID, CUlaunchAttributeValue,
    CUlaunchConfig, CUstream,
};

use super::config::{CLUSTER, COOPERATIVE, DEPENDENT, IDLE, PRIORITY, lengths_of};
use super::{DriverShape, Extent, Function, LaunchConfig};
use crate::device::{Device, Version, driver_version};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::fetch;
use crate::stream::{self, Stream};
use crate::{checked, process};

/// A flag beside those of the options, only in [`KnownOptions`]: the kernel was compiled for an architecture that can
/// wait for the previous one.
const CAN_WAIT: u8 = 32;

/// For each option: the attribute that tells whether a device has it, that attribute's least value, and its name.
const REQUIREMENTS: [(u8, CUdevice_attribute, i32, &str); 4] = {
    use CUdevice_attribute as A;
    [
        (CLUSTER, A::CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, 1, "clusters, which need compute capability 9.0"),
        (COOPERATIVE, A::CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 1, "cooperative launches"),
        (
            DEPENDENT,
            A::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
            9,
            "programmatic dependent launches, which need compute capability 9.0",
        ),
        (PRIORITY, A::CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED, 1, "launch priorities"),
    ]
};

impl LaunchConfig {
    /// Groups the blocks into clusters of this size, which run together and can reach each other's shared memory.
    /// The grid must be a multiple of it. It needs compute capability 9.0.
    ///
    /// [`Kernel::max_cluster_size`](super::Kernel::max_cluster_size) gives the limit.
    ///
    /// ```
    /// let config = cuda_wrap::LaunchConfig::new((8, 4), 128).with_cluster((2, 2));
    /// assert_eq!(config.cluster(), Some([2, 2, 1]));
    /// ```
    #[doc(alias = "CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION")]
    pub fn with_cluster(mut self, blocks: impl Extent) -> Self {
        self.options.cluster =
            lengths_of(blocks).map(|length| length.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
        self.with_flag(CLUSTER)
    }

    /// Runs all blocks at once, so that the kernel can call `grid.sync()`.
    ///
    /// [`Kernel::max_cooperative_blocks`](super::Kernel::max_cooperative_blocks) gives the largest grid.
    #[doc(alias = "CU_LAUNCH_ATTRIBUTE_COOPERATIVE", alias = "cuLaunchCooperativeKernel")]
    pub fn cooperative(self) -> Self {
        self.with_flag(COOPERATIVE)
    }

    /// Lets the kernel start before the stream's previous kernel has ended. The device, and the architecture that the
    /// kernel is compiled for, need compute capability 9.0. A capture needs driver 12.3.
    ///
    /// The kernel then has to wait for that one itself, with `cudaGridDependencySynchronize()`; see the safety rules
    /// of [`Kernel::launch`](super::Kernel::launch).
    #[doc(
        alias = "CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION",
        alias = "PDL",
        alias = "griddepcontrol"
    )]
    pub fn programmatic_dependent(self) -> Self {
        self.with_flag(DEPENDENT)
    }

    /// Gives the kernel this priority instead of its stream's, also in a graph. A lower number is more urgent, and
    /// one outside [`Context::stream_priorities`](crate::Context::stream_priorities) becomes the nearest within.
    #[doc(alias = "CU_LAUNCH_ATTRIBUTE_PRIORITY")]
    pub fn with_priority(mut self, priority: i32) -> Self {
        self.options.priority = priority.clamp(i8::MIN.into(), i8::MAX.into()) as i8;
        self.with_flag(PRIORITY)
    }

    /// The blocks of a cluster along x, y and z, if [`with_cluster`](Self::with_cluster) has set them.
    #[must_use]
    pub fn cluster(&self) -> Option<[usize; 3]> {
        Some(self.options.cluster()?.map(|length| usize::try_from(length).unwrap_or(0)))
    }

    fn with_flag(mut self, flag: u8) -> Self {
        self.options.flags |= flag;
        self
    }

    /// Checks a launch that is not plain, inside [`Stream::submit`]. It gives `None` if there is nothing to launch.
    /// A kernel of the runtime's has no `function`.
    pub(crate) fn prepare(&self, stream: &Stream, function: Option<&Function>) -> Result<Option<Extended>> {
        let (options, nothing) = (self.options, KnownOptions::default());
        let known = function.map_or(&nothing, |function| &function.known);
        known.require(options.flags & !IDLE, stream.context().device())?;
        if let Some(function) = function.filter(|_| options.has(DEPENDENT)) {
            function.check_can_wait()?;
        }
        if options.has(IDLE) {
            return Ok(None);
        }
        let extended = Extended::new(self)?;
        if process::is_capturing() {
            if options.has(DEPENDENT) {
                check_capturable_dependency(driver_version()?)?;
            }
            if options.has(PRIORITY) {
                stream::keep_priorities_in_graph();
            }
        }
        Ok(Some(extended))
    }
}

/// Errors show this, so it names only the options that are set.
impl fmt::Debug for LaunchConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (options, mut fields) = (self.options, f.debug_struct("LaunchConfig"));
        fields.field("grid", &self.grid).field("block", &self.block);
        fields.field("shared_bytes", &self.shared_bytes).field("idle", &options.has(IDLE));
        let named: [(u8, &str, &dyn fmt::Debug); 4] = [
            (CLUSTER, "cluster", &options.cluster),
            (COOPERATIVE, "cooperative", &true),
            (DEPENDENT, "programmatic_dependent", &true),
            (PRIORITY, "priority", &options.priority),
        ];
        for (flag, name, value) in named {
            if options.has(flag) {
                fields.field(name, value);
            }
        }
        fields.finish()
    }
}

fn check_capturable_dependency(driver: Version) -> Result<()> {
    if driver >= stream::PROGRAMMATIC_EDGES {
        return Ok(());
    }
    let message =
        format!("capturing a programmatic dependent launch needs driver 12.3, but this is {driver}");
    Err(Error::new(ErrorKind::Unsupported, message))
}

/// The options that a device has been found to have, so that a kernel asks only once.
#[derive(Default)]
pub(super) struct KnownOptions(AtomicU8);

impl KnownOptions {
    /// Fails with the name of an option among `flags` that the device lacks. A driver may ignore such an option.
    pub(super) fn require(&self, flags: u8, device: Device) -> Result<()> {
        let unknown = flags & !self.0.load(Relaxed);
        if unknown == 0 {
            return Ok(());
        }
        if let Some(name) = first_lacking(unknown, |attribute| device.attribute(attribute))? {
            let message =
                format!("{device} (compute capability {}) lacks {name}", device.compute_capability()?);
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.0.fetch_or(unknown, Relaxed);
        Ok(())
    }
}

fn first_lacking(flags: u8, ask: impl Fn(CUdevice_attribute) -> Result<i32>) -> Result<Option<&'static str>> {
    for (flag, attribute, least, name) in REQUIREMENTS {
        if flags & flag != 0 && ask(attribute)? < least {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

/// A launch's shape and options as C takes them.
pub(crate) struct Extended {
    pub(crate) shape: DriverShape,
    attributes: [CUlaunchAttribute; REQUIREMENTS.len()],
    count: usize,
}

impl Extended {
    pub(super) fn new(config: &LaunchConfig) -> Result<Self> {
        use CUlaunchAttributeID as Id;
        let options = config.options;
        let mut extended = Self { shape: config.checked_shape()?, attributes: Default::default(), count: 0 };
        if let Some(cluster) = options.cluster() {
            // The driver would take zeros for no cluster at all.
            if cluster.iter().any(|&length| length < 1) {
                return Err(config.out_of_range());
            }
            let [x, y, z] = cluster.map(|length| length as u32);
            let value = extended.add(Id::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
            (value.clusterDim.x, value.clusterDim.y, value.clusterDim.z) = (x, y, z);
        }
        if options.has(COOPERATIVE) {
            extended.add(Id::CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
        }
        if options.has(DEPENDENT) {
            extended
                .add(Id::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
                .programmaticStreamSerializationAllowed = 1;
        }
        if options.has(PRIORITY) {
            extended.add(Id::CU_LAUNCH_ATTRIBUTE_PRIORITY).priority = c_int::from(options.priority);
        }
        Ok(extended)
    }

    fn add(&mut self, id: CUlaunchAttributeID) -> &mut CUlaunchAttributeValue {
        let attribute = &mut self.attributes[self.count];
        (attribute.id, self.count) = (id, self.count + 1);
        &mut attribute.value
    }

    /// The result points into `self`.
    pub(crate) fn for_driver(&mut self, stream: CUstream) -> CUlaunchConfig {
        let (grid, block, shared) = self.shape;
        CUlaunchConfig {
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: shared,
            hStream: stream,
            attrs: self.attributes.as_mut_ptr(),
            numAttrs: self.count as u32,
        }
    }
}

impl Function {
    /// Code for an older architecture runs on a newer device, but without the wait that its source has for that one.
    /// The function's context must be alive and current.
    fn check_can_wait(&self) -> Result<()> {
        if self.known.0.load(Relaxed) & CAN_WAIT != 0 {
            return Ok(());
        }
        let attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION;
        // SAFETY: the function is of the live context, and the out-pointer is valid.
        let target =
            fetch(|value| unsafe { checked::cuFuncGetAttribute(value, attribute, self.symbol.raw.0) })?;
        // Zero stands for an unknown architecture.
        if (1..90).contains(&target) {
            let message = format!(
                "a programmatic dependent launch needs a kernel that is compiled for sm_90 or later, but this one is \
                 for sm_{target}, where it cannot call cudaGridDependencySynchronize()"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.known.0.fetch_or(CAN_WAIT, Relaxed);
        Ok(())
    }

    /// Enqueues a launch that is not plain, inside [`Stream::submit`].
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch`](super::Kernel::launch). `params` point to the kernel's parameters, and the function
    /// and the stream are of the live context.
    #[cold]
    pub(super) unsafe fn enqueue_extended(
        &self,
        stream: &Stream,
        config: &LaunchConfig,
        params: *mut *mut c_void,
    ) -> Result<()> {
        let Some(mut extended) = config.prepare(stream, Some(self))? else { return Ok(()) };
        let config = extended.for_driver(stream.as_raw());
        // SAFETY: the caller's promise, and the attributes outlive the call.
        unsafe {
            checked::cuLaunchKernelEx(&raw const config, self.symbol.raw.0, params, std::ptr::null_mut())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_of_compute_capability_8_lacks_only_the_options_of_9() {
        let ask = |attribute| {
            Ok(match attribute {
                CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => 8,
                CUdevice_attribute::CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH => 0,
                _ => 1,
            })
        };
        let lacking = |flags| first_lacking(flags, ask).unwrap();
        assert_eq!(lacking(COOPERATIVE | PRIORITY), None);
        assert!(lacking(COOPERATIVE | CLUSTER).unwrap().starts_with("clusters"));
        assert!(lacking(DEPENDENT).unwrap().starts_with("programmatic dependent launches"));
    }
}
