//! The runtime's memory pools and stream-ordered allocation.

use super::forward;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

forward! { bind:
    cudaMallocAsync(address: Out<u64>, len: usize, stream: CUstream) => cuMemAllocAsync;
    cudaMallocFromPoolAsync(address: Out<u64>, len: usize, pool: CUmemoryPool, stream: CUstream) => cuMemAllocFromPoolAsync;
    cudaFreeAsync(address: u64, stream: CUstream) => cuMemFreeAsync;
    cudaDeviceGetDefaultMemPool(pool: Out<CUmemoryPool>, device: c_int) => cuDeviceGetDefaultMemPool;
    cudaDeviceGetMemPool(pool: Out<CUmemoryPool>, device: c_int) => cuDeviceGetMemPool;
    cudaDeviceSetMemPool(device: c_int, pool: CUmemoryPool) => cuDeviceSetMemPool;
    cudaMemGetDefaultMemPool(pool: Out<CUmemoryPool>, location: Option<&CUmemLocation>, kind: CUmemAllocationType) => cuMemGetDefaultMemPool;
    cudaMemGetMemPool(pool: Out<CUmemoryPool>, location: Option<&CUmemLocation>, kind: CUmemAllocationType) => cuMemGetMemPool;
    cudaMemSetMemPool(location: Option<&CUmemLocation>, kind: CUmemAllocationType, pool: CUmemoryPool) => cuMemSetMemPool;
    cudaMemPoolCreate(pool: Out<CUmemoryPool>, properties: &CUmemPoolProps) => cuMemPoolCreate;
    cudaMemPoolDestroy(pool: CUmemoryPool) => cuMemPoolDestroy;
    cudaMemPoolTrimTo(pool: CUmemoryPool, keep: usize) => cuMemPoolTrimTo;
    cudaMemPoolGetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: Pointer) => cuMemPoolGetAttribute;
    cudaMemPoolSetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: Pointer) => cuMemPoolSetAttribute;
    cudaMemPoolGetAccess(flags: Out<CUmemAccess_flags>, pool: CUmemoryPool, location: Option<&CUmemLocation>) => cuMemPoolGetAccess;
    cudaMemPoolSetAccess(pool: CUmemoryPool, descriptions: Array<CUmemAccessDesc>, count: usize) => cuMemPoolSetAccess;
}
