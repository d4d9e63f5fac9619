//! Copies of ordinary host memory from 1 MiB on, through a reused ring of pinned memory on several threads.
//!
//! The driver stages pageable memory on one thread, which is several times slower than the bus.

mod crew;
mod job;
mod ring;

use std::sync::OnceLock;
use std::thread;

use cuda_sys::driver::{CUdeviceptr, CUstream};
use job::Job;
use ring::Staging;

use super::attributes::PointerAttributes;
use crate::cleanup::{Resource, ResourceKind};
use crate::context::Context;
use crate::error::Result;
use crate::process::lock;
use crate::stream::{Service, Stream};
use crate::{checked, device};

/// Up to this size, CUDA's programming guide has the driver queue an upload without waiting for the stream.
const QUEUED_UPLOAD: usize = 64_000;
/// Smaller copies are over before enough helpers have woken.
const MEDIUM: usize = 1 << 20;
/// From this size on, staging is worth pinning the ring for one copy, and waiting for it.
const LARGE: usize = 16 << 20;
/// A copy gets a thread for each so many bytes, and the ring has as many for each thread.
const BYTES_PER_THREAD: usize = 4 << 20;
/// But it gets this many at least, of which those that wake first do the work. Six and twelve were no quicker.
const FEWEST_THREADS: usize = 8;
/// The most threads, unless the user says. Twelve fill a PCIe 5 bus. On a 16-core host eight were 15% slower, and
/// so were sixteen, because the bus stalls whenever one of them waits for a core. A download needs all sixteen to
/// fault in the pages of a new `Vec`.
const UPLOAD_THREADS: usize = 12;
const DOWNLOAD_THREADS: usize = 16;
/// An upload is quickest through about this much of the ring: on an H200, half as much and half as much again
/// were both slower, by 4 to 8%.
const UPLOAD_RING: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    Down,
}

impl Direction {
    /// # Safety
    ///
    /// Both ends have `bytes`, and stay until the copy on `stream`, which is alive, has finished.
    pub(super) unsafe fn enqueue(
        self,
        host: *mut u8,
        device: CUdeviceptr,
        bytes: usize,
        stream: CUstream,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Up => checked::cuMemcpyHtoDAsync_v2(device, host.cast(), bytes, stream),
                Self::Down => checked::cuMemcpyDtoHAsync_v2(host.cast(), device, bytes, stream),
            }
        }
    }
}

/// Copies between the host and the device inside blocking work on `stream`, which is waited for after.
///
/// # Safety
///
/// Both ends have `bytes`, and the one that is written is the caller's alone.
pub(super) unsafe fn copy(
    stream: &Stream,
    direction: Direction,
    host: *mut u8,
    device: CUdeviceptr,
    bytes: usize,
) -> Result<()> {
    let is_small_upload = direction == Direction::Up && bytes <= QUEUED_UPLOAD;
    // Memory that the driver knows is pinned already.
    if is_small_upload || PointerAttributes::of(host.addr() as CUdeviceptr)?.is_known() {
        // SAFETY: the caller's promise.
        return unsafe { direction.enqueue(host, device, bytes, stream.as_raw()) };
    }
    // The ring needs this too: other copies wait for it, so it must never wait for a user's work.
    stream.before_pageable_copy()?;
    // SAFETY: the caller's promise.
    unsafe {
        match bytes >= MEDIUM && stage(stream.context(), direction, host, device, bytes)? {
            true => Ok(()),
            false => direction.enqueue(host, device, bytes, stream.as_raw()),
        }
    }
}

/// Makes the whole copy, unless the driver would be as quick. It tells whether it did.
///
/// # Safety
///
/// As for [`copy`]. The context is current, and the device's end is ready.
unsafe fn stage(
    context: &Context,
    direction: Direction,
    host: *mut u8,
    device: CUdeviceptr,
    bytes: usize,
) -> Result<bool> {
    let (default_threads, most_ring) = match direction {
        Direction::Up => (UPLOAD_THREADS, UPLOAD_RING),
        Direction::Down => (DOWNLOAD_THREADS, usize::MAX),
    };
    let threads = max_threads(default_threads)?.min(FEWEST_THREADS.max(bytes / BYTES_PER_THREAD));
    let (staging, is_large) = (context.state::<Staging>(), bytes >= LARGE);
    if threads == 0 || !is_large && (threads == 1 || !staging.medium_copies.is_over()) {
        return Ok(false);
    }
    let turn = if is_large { Some(lock(&staging.turn)) } else { staging.turn.try_lock().ok() };
    let Some(mut turn) = turn else { return Ok(false) };
    let (ring, crew) = &mut *turn;
    let blocks = ring.grow(bytes.min(most_ring).min(threads * BYTES_PER_THREAD))?;
    if blocks.is_empty() {
        staging.medium_copies.restart();
        return Ok(false);
    }
    let bus = Stream::service(context, Service::Staging, Resource::here(ResourceKind::Stream))?;
    // SAFETY: the caller's promise, and the lock makes the blocks this copy's alone.
    unsafe { Job::new(direction, host, device, bytes, blocks).run(&bus, crew, threads) }.map(|()| true)
}

/// 0 means that the driver does all copies.
fn max_threads(default: usize) -> Result<usize> {
    static BY_CORES: OnceLock<usize> = OnceLock::new();
    // One thread is no quicker than the driver's own.
    let by_cores =
        || thread::available_parallelism().ok().map(usize::from).filter(|&cores| cores > 1).unwrap_or(0);
    Ok(device::settings()?.copy_threads.unwrap_or_else(|| *BY_CORES.get_or_init(by_cores).min(&default)))
}
