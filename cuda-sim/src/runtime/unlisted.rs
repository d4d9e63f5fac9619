//! The functions that cudart exports and `cuda_sys` does not bind, in the form of its lists. The build script reads
//! this file too.

/// The hooks that nvcc's generated code calls, and the functions for graphics. None of the latter is modelled, so
/// they are here only so that a program that names one loads. Last parameters that nothing reads are left out.
macro_rules! unlisted_functions { ($callback:ident) => { $callback! {
status {
    __cudaLaunchKernel(kernel: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void, shared: usize, stream: cudaStream_t) -> cudaError_t = "__cudaLaunchKernel" since 12000;
    __cudaLaunchKernel_ptsz(kernel: *const c_void, grid: dim3, block: dim3, arguments: *mut *mut c_void, shared: usize, stream: cudaStream_t) -> cudaError_t = "__cudaLaunchKernel_ptsz" since 12000;
    __cudaRegisterHostVar() -> cudaError_t = "__cudaRegisterHostVar" since 12000;
    __cudaRegisterUnifiedTable() -> cudaError_t = "__cudaRegisterUnifiedTable" since 12000;
    cudaEGLStreamConsumerAcquireFrame() -> cudaError_t = "cudaEGLStreamConsumerAcquireFrame" since 12000;
    cudaEGLStreamConsumerConnect() -> cudaError_t = "cudaEGLStreamConsumerConnect" since 12000;
    cudaEGLStreamConsumerConnectWithFlags() -> cudaError_t = "cudaEGLStreamConsumerConnectWithFlags" since 12000;
    cudaEGLStreamConsumerDisconnect() -> cudaError_t = "cudaEGLStreamConsumerDisconnect" since 12000;
    cudaEGLStreamConsumerReleaseFrame() -> cudaError_t = "cudaEGLStreamConsumerReleaseFrame" since 12000;
    cudaEGLStreamProducerConnect() -> cudaError_t = "cudaEGLStreamProducerConnect" since 12000;
    cudaEGLStreamProducerDisconnect() -> cudaError_t = "cudaEGLStreamProducerDisconnect" since 12000;
    cudaEGLStreamProducerPresentFrame() -> cudaError_t = "cudaEGLStreamProducerPresentFrame" since 12000;
    cudaEGLStreamProducerReturnFrame() -> cudaError_t = "cudaEGLStreamProducerReturnFrame" since 12000;
    cudaEventCreateFromEGLSync() -> cudaError_t = "cudaEventCreateFromEGLSync" since 12000;
    cudaGLGetDevices() -> cudaError_t = "cudaGLGetDevices" since 12000;
    cudaGLMapBufferObject() -> cudaError_t = "cudaGLMapBufferObject" since 12000;
    cudaGLMapBufferObjectAsync() -> cudaError_t = "cudaGLMapBufferObjectAsync" since 12000;
    cudaGLRegisterBufferObject() -> cudaError_t = "cudaGLRegisterBufferObject" since 12000;
    cudaGLSetBufferObjectMapFlags() -> cudaError_t = "cudaGLSetBufferObjectMapFlags" since 12000;
    cudaGLSetGLDevice() -> cudaError_t = "cudaGLSetGLDevice" since 12000;
    cudaGLUnmapBufferObject() -> cudaError_t = "cudaGLUnmapBufferObject" since 12000;
    cudaGLUnmapBufferObjectAsync() -> cudaError_t = "cudaGLUnmapBufferObjectAsync" since 12000;
    cudaGLUnregisterBufferObject() -> cudaError_t = "cudaGLUnregisterBufferObject" since 12000;
    cudaGraphicsEGLRegisterImage() -> cudaError_t = "cudaGraphicsEGLRegisterImage" since 12000;
    cudaGraphicsGLRegisterBuffer() -> cudaError_t = "cudaGraphicsGLRegisterBuffer" since 12000;
    cudaGraphicsGLRegisterImage() -> cudaError_t = "cudaGraphicsGLRegisterImage" since 12000;
    cudaGraphicsResourceGetMappedEglFrame() -> cudaError_t = "cudaGraphicsResourceGetMappedEglFrame" since 12000;
    cudaGraphicsVDPAURegisterOutputSurface() -> cudaError_t = "cudaGraphicsVDPAURegisterOutputSurface" since 12000;
    cudaGraphicsVDPAURegisterVideoSurface() -> cudaError_t = "cudaGraphicsVDPAURegisterVideoSurface" since 12000;
    cudaVDPAUGetDevice() -> cudaError_t = "cudaVDPAUGetDevice" since 12000;
    cudaVDPAUSetVDPAUDevice() -> cudaError_t = "cudaVDPAUSetVDPAUDevice" since 12000;
}
other {
    __cudaGetKernel(kernel: *mut *const c_void, stub: *const c_void) -> cudaError_t = "__cudaGetKernel" since 12000;
    __cudaInitModule(binary: *mut *mut c_void) -> c_char = "__cudaInitModule" since 12000;
    __cudaPopCallConfiguration(grid: *mut dim3, block: *mut dim3, shared: *mut usize, stream: *mut cudaStream_t) -> cudaError_t = "__cudaPopCallConfiguration" since 12000;
    __cudaPushCallConfiguration(grid: dim3, block: dim3, shared: usize, stream: cudaStream_t) -> c_uint = "__cudaPushCallConfiguration" since 12000;
    __cudaRegisterFatBinary(image: *const c_void) -> *mut *mut c_void = "__cudaRegisterFatBinary" since 12000;
    __cudaRegisterFatBinaryEnd(binary: *mut *mut c_void) -> () = "__cudaRegisterFatBinaryEnd" since 12000;
    __cudaRegisterFunction(binary: *mut *mut c_void, stub: *const c_void, device_function: *const c_char, name: *const c_char) -> () = "__cudaRegisterFunction" since 12000;
    __cudaRegisterManagedVar(binary: *mut *mut c_void, pointer: *mut *mut c_void, device_address: *const c_char, name: *const c_char) -> () = "__cudaRegisterManagedVar" since 12000;
    __cudaRegisterVar(binary: *mut *mut c_void, shadow: *const c_void, device_address: *const c_char, name: *const c_char) -> () = "__cudaRegisterVar" since 12000;
    __cudaUnregisterFatBinary(binary: *mut *mut c_void) -> () = "__cudaUnregisterFatBinary" since 12000;
}
} }; }
pub(crate) use unlisted_functions;
