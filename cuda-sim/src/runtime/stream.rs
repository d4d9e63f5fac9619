//! The runtime's streams and events. Its handles are the driver's.

use super::forward;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

forward! { bind:
    cudaStreamCreate(stream: Out<CUstream>; 0) => cuStreamCreate;
    cudaStreamCreateWithFlags(stream: Out<CUstream>, flags: c_uint) => cuStreamCreate;
    cudaStreamCreateWithPriority(stream: Out<CUstream>, flags: c_uint, priority: c_int) => cuStreamCreateWithPriority;
    cudaStreamDestroy(stream: CUstream) => cuStreamDestroy_v2;
    cudaStreamSynchronize(stream: CUstream) => cuStreamSynchronize;
    cudaStreamQuery(stream: CUstream) => cuStreamQuery;
    cudaStreamWaitEvent(stream: CUstream, event: CUevent, flags: c_uint) => cuStreamWaitEvent;
    cudaStreamGetDevice(stream: CUstream, device: Out<c_int>) => cuStreamGetDevice;
    cudaStreamGetFlags(stream: CUstream, flags: Out<c_uint>) => cuStreamGetFlags;
    cudaStreamGetId(stream: CUstream, id: Out<c_ulonglong>) => cuStreamGetId;
    cudaStreamGetPriority(stream: CUstream, priority: Out<c_int>) => cuStreamGetPriority;
    cudaStreamGetAttribute(stream: CUstream, attribute: CUstreamAttrID, value: Out<CUstreamAttrValue>) => cuStreamGetAttribute;
    cudaStreamSetAttribute(stream: CUstream, attribute: CUstreamAttrID, value: &CUstreamAttrValue) => cuStreamSetAttribute;
    cudaStreamCopyAttributes(to: CUstream, from: CUstream) => cuStreamCopyAttributes;
    cudaStreamAddCallback(stream: CUstream, callback: CUstreamCallback, data: Pointer, flags: c_uint) => cuStreamAddCallback;
    cudaLaunchHostFunc(stream: CUstream, function: CUhostFn, data: Pointer) => cuLaunchHostFunc;
    cudaEventCreate(event: Out<CUevent>; 0) => cuEventCreate;
    cudaEventCreateWithFlags(event: Out<CUevent>, flags: c_uint) => cuEventCreate;
    cudaEventDestroy(event: CUevent) => cuEventDestroy_v2;
    cudaEventRecord(event: CUevent, stream: CUstream) => cuEventRecord;
    cudaEventRecordWithFlags(event: CUevent, stream: CUstream, flags: c_uint) => cuEventRecordWithFlags;
    cudaIpcGetEventHandle(handle: Out<CUipcEventHandle>, event: CUevent) => cuIpcGetEventHandle;
    cudaIpcOpenEventHandle(event: Out<CUevent>, handle: CUipcEventHandle) => cuIpcOpenEventHandle;
    cudaEventQuery(event: CUevent) => cuEventQuery;
    cudaEventSynchronize(event: CUevent) => cuEventSynchronize;
    cudaEventElapsedTime(milliseconds: Out<f32>, start: CUevent, end: CUevent) => cuEventElapsedTime_v2;
}
