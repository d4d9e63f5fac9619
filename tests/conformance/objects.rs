//! Makes the things that tests ask about.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use crate::prelude::*;

pub const MIB: usize = 1 << 20;
pub const LEGACY: CUstream = 1 as CUstream;
pub const PER_THREAD: CUstream = 2 as CUstream;
pub const PTX: &str = concat!(include_str!("kernels.ptx"), "\0");

pub fn driver_version() -> i32 {
    get!(|version| cuDriverGetVersion(version))
}

pub fn device_count() -> i32 {
    must!(cuInit(0));
    get!(|count| cuDeviceGetCount(count))
}

pub fn attribute(attribute: CUdevice_attribute) -> i32 {
    get!(|value| cuDeviceGetAttribute(value, attribute, 0))
}

/// Creates a context on device 0, which pushes it.
pub fn context() -> CUcontext {
    context_on(0)
}

pub fn context_on(device: CUdevice) -> CUcontext {
    must!(cuInit(0));
    get!(|context| cuCtxCreate_v2(context, 0, device))
}

/// A current context that is destroyed with all it owns, for a test that shares its process.
pub struct Scope(pub CUcontext);

impl Drop for Scope {
    fn drop(&mut self) {
        call!(cuCtxDestroy(self.0));
    }
}

pub fn scope() -> Scope {
    Scope(context())
}

/// Retains the primary context of device 0, and pushes it.
pub fn primary() -> CUcontext {
    must!(cuInit(0));
    let context = get!(|context| cuDevicePrimaryCtxRetain(context, 0));
    must!(cuCtxPushCurrent(context));
    context
}

pub fn primary_is_active() -> bool {
    get!(|active| cuDevicePrimaryCtxGetState(0, &mut 0, active)) == 1
}

pub fn current() -> CUcontext {
    get!(|context| cuCtxGetCurrent(context))
}

pub fn pop() -> CUcontext {
    get!(|context| cuCtxPopCurrent(context))
}

pub fn id(context: CUcontext) -> u64 {
    get!(|id| cuCtxGetId(context, id))
}

/// A stream that does not wait for the legacy stream.
pub fn stream() -> CUstream {
    get!(|stream| cuStreamCreate(stream, 1))
}

pub fn blocking_stream() -> CUstream {
    get!(|stream| cuStreamCreate(stream, 0))
}

pub fn event() -> CUevent {
    get!(|event| cuEventCreate(event, 0))
}

pub fn recorded_on(stream: CUstream) -> CUevent {
    let event = event();
    must!(cuEventRecord(event, stream));
    event
}

pub fn follow(stream: CUstream, leader: CUstream) {
    must!(cuStreamWaitEvent(stream, recorded_on(leader), 0));
}

pub fn plain(len: usize) -> CUdeviceptr {
    get!(|address| cuMemAlloc(address, len))
}

pub fn pooled(len: usize, stream: CUstream) -> CUdeviceptr {
    get!(|address| cuMemAllocAsync(address, len, stream))
}

pub fn managed(len: usize) -> CUdeviceptr {
    get!(|address| cuMemAllocManaged(address, len, 1))
}

pub fn pinned(len: usize) -> *mut c_void {
    get!(|address| cuMemAllocHost(address, len))
}

/// Zeroed pageable memory on pages of its own, which is never freed.
pub fn pageable(len: usize) -> *mut c_void {
    let bytes = vec![0_u8; len + 2 * 4096].leak();
    bytes.as_mut_ptr().map_addr(|address| address.next_multiple_of(4096)).cast()
}

pub fn registered(len: usize) -> *mut c_void {
    let host = pageable(len);
    must!(cuMemHostRegister(host, len, 0));
    host
}

pub fn on_device(device: CUdevice) -> CUmemLocation {
    let mut location =
        CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, ..Default::default() };
    location.__bindgen_anon_1.id = device;
    location
}

pub fn pool_properties(max_size: usize) -> CUmemPoolProps {
    CUmemPoolProps {
        allocType: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
        location: on_device(0),
        maxSize: max_size,
        ..Default::default()
    }
}

pub fn pool() -> CUmemoryPool {
    get!(|pool| cuMemPoolCreate(pool, &pool_properties(0)))
}

pub fn from_pool(pool: CUmemoryPool, len: usize, stream: CUstream) -> CUdeviceptr {
    get!(|address| cuMemAllocFromPoolAsync(address, len, pool, stream))
}

/// Plain memory that holds `words`, ready for any stream.
pub fn holding(words: &[u32]) -> CUdeviceptr {
    let address = plain(size_of_val(words));
    must!(cuMemcpyHtoD(address, words.as_ptr().cast(), size_of_val(words)));
    must!(cuStreamSynchronize(LEGACY));
    address
}

/// Reads on the legacy stream.
pub fn words<const N: usize>(address: CUdeviceptr) -> [u32; N] {
    get!(|words| cuMemcpyDtoH(<*mut [u32; N]>::cast(words), address, 4 * N))
}

pub fn word(address: CUdeviceptr) -> u32 {
    words::<1>(address)[0]
}

/// Reads host-visible memory without the driver.
pub fn peek(host: *mut c_void) -> u32 {
    // SAFETY: the tests pass memory that they have allocated.
    unsafe { host.cast::<u32>().read_volatile() }
}

pub fn poke(host: *mut c_void, value: u32) {
    // SAFETY: the tests pass memory that they have allocated.
    unsafe { host.cast::<u32>().write_volatile(value) }
}

pub fn text(start: *const c_char) -> String {
    assert!(!start.is_null());
    // SAFETY: the driver gives C strings.
    unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned()
}

pub fn module() -> CUmodule {
    get!(|module| cuModuleLoadData(module, PTX.as_ptr().cast()))
}

pub fn function_of(module: CUmodule, name: &CStr) -> CUfunction {
    get!(|function| cuModuleGetFunction(function, module, name.as_ptr()))
}

/// The kernel that stores a word.
pub fn store() -> CUfunction {
    function_of(module(), c"store")
}

pub fn library() -> CUlibrary {
    let image = PTX.as_ptr().cast();
    get!(|library| cuLibraryLoadData(library, image, null_mut(), null_mut(), 0, null_mut(), null_mut(), 0))
}

pub type Outcome = Result<CUresult, cuda_sys::Unavailable>;

/// Launches one thread of a kernel that takes an address and a word.
///
/// # Safety
/// The handles are alive, and the address is good unless a fault is wanted.
pub unsafe fn launch(function: CUfunction, stream: CUstream, target: CUdeviceptr, value: u32) -> Outcome {
    // SAFETY: the caller vouches for the arguments.
    unsafe { launch_shaped(function, stream, target, value, [1, 1, 1], [1, 1, 1], 0) }
}

/// # Safety
/// As for [`launch`].
pub unsafe fn launch_shaped(
    function: CUfunction,
    stream: CUstream,
    mut target: CUdeviceptr,
    mut value: u32,
    [gx, gy, gz]: [u32; 3],
    [bx, by, bz]: [u32; 3],
    shared: u32,
) -> Outcome {
    let mut arguments: [*mut c_void; 2] = [(&raw mut target).cast(), (&raw mut value).cast()];
    // SAFETY: all the kernels take these two arguments.
    unsafe {
        cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, arguments.as_mut_ptr(), null_mut())
    }
}

/// Queues a closure as a host function.
///
/// # Safety
/// The stream is alive and not capturing.
pub unsafe fn launch_host<F: FnOnce() + Send + 'static>(stream: CUstream, body: F) -> Outcome {
    /// # Safety
    /// `body` is a box of `F` that is not used again.
    unsafe extern "system" fn run<F: FnOnce()>(body: *mut c_void) {
        // SAFETY: the caller vouches for the box.
        (unsafe { Box::from_raw(body.cast::<F>()) })();
    }
    // SAFETY: the driver calls a host function once.
    unsafe { cuLaunchHostFunc(stream, Some(run::<F>), Box::into_raw(Box::new(body)).cast()) }
}

/// Holds up a stream until it is dropped or its time is over.
pub struct Gate(Arc<AtomicBool>);

impl Gate {
    pub fn new(stream: CUstream) -> Self {
        Self::for_at_most(stream, Duration::from_secs(30))
    }

    pub fn for_at_most(stream: CUstream, limit: Duration) -> Self {
        let open = Arc::new(AtomicBool::new(false));
        let gate = Self(open.clone());
        let hold = move || {
            let start = Instant::now();
            while !open.load(SeqCst) && start.elapsed() < limit {
                std::thread::sleep(Duration::from_millis(1));
            }
            open.store(true, SeqCst);
        };
        must!(launch_host(stream, hold));
        gate
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

/// Tells whether `call` waits for the earlier work of `stream`. A slow call on a busy GPU looks like a wait, so
/// the work takes much longer where none is `expected`.
pub fn waits_for(stream: CUstream, expected: bool, call: impl FnOnce()) -> bool {
    // The simulator starts the gate only when something waits for it.
    let brief = Duration::from_millis(if simulated() { 1 } else { 100 });
    let gate = if expected { Gate::for_at_most(stream, brief) } else { Gate::new(stream) };
    call();
    let waited = gate.0.load(SeqCst);
    drop(gate);
    must!(cuCtxSynchronize());
    waited
}

pub fn waits(stream: CUstream, call: impl FnOnce()) -> bool {
    waits_for(stream, true, call)
}

pub fn overtakes(stream: CUstream, call: impl FnOnce()) -> bool {
    !waits_for(stream, false, call)
}

pub const GLOBAL: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL;
pub const THREAD_LOCAL: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
pub const RELAXED: CUstreamCaptureMode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;

pub fn capture(stream: CUstream, body: impl FnOnce()) -> CUgraph {
    must!(cuStreamBeginCapture(stream, THREAD_LOCAL));
    body();
    get!(|graph| cuStreamEndCapture(stream, graph))
}

pub fn instantiate(graph: CUgraph) -> CUgraphExec {
    get!(|executable| cuGraphInstantiateWithFlags(executable, graph, 0))
}

pub fn new_graph() -> CUgraph {
    get!(|graph| cuGraphCreate(graph, 0))
}

/// Launches an executable graph, and waits for it.
pub fn replay(executable: CUgraphExec) {
    must!(cuGraphLaunch(executable, LEGACY));
    must!(cuStreamSynchronize(LEGACY));
}
