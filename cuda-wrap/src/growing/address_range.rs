//! A reserved range of addresses, and the memory that is mapped at its start.
//!
//! The driver unmaps only what one `cuMemMap` has mapped, so the memory is a list of *pieces*. A piece's handle is
//! released as soon as it is mapped, which makes unmapping free it. None of these calls needs a context.

use std::mem;
use std::sync::{Arc, Mutex};

use cuda_sys::driver::{
    CUdeviceptr, CUmemAccess_flags, CUmemAccessDesc, CUmemAllocationGranularity_flags, CUmemAllocationProp,
    CUmemAllocationType, CUmemLocation, CUmemLocationType,
};

use crate::checked;
use crate::cleanup::first_error;
use crate::device::{Device, Reservation};
use crate::error::{Bytes, ErrorKind, Result};
use crate::extend::RawHandle;
use crate::ffi::fetch;
use crate::process::lock;

/// No piece is larger, so that a buffer that has grown in one step can still shrink.
const LARGEST_PIECE: usize = 64 << 20;

pub(super) struct AddressRange {
    pub(super) start: CUdeviceptr,
    reserved: usize,
    /// Every size is a multiple of this.
    pub(super) granularity: usize,
    device: Device,
    /// The devices that have been given access.
    pub(super) allowed: Arc<Mutex<Vec<Device>>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    pieces: Vec<Piece>,
    /// The bytes that can be used. Pieces lie beyond them only if a failed call could not be undone.
    usable: usize,
    /// What counts against the memory limit.
    counted: Option<Reservation>,
}

struct Piece {
    offset: usize,
    bytes: usize,
}

fn location(device: Device) -> CUmemLocation {
    let mut location =
        CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, ..Default::default() };
    location.__bindgen_anon_1.id = device.as_raw();
    location
}

fn properties(device: Device) -> CUmemAllocationProp {
    let type_ = CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
    CUmemAllocationProp { type_, location: location(device), ..Default::default() }
}

impl AddressRange {
    /// Reserves at least `bytes`, which fit an `isize`.
    pub(super) fn new(device: Device, bytes: usize) -> Result<Self> {
        let least = CUmemAllocationGranularity_flags::CU_MEM_ALLOC_GRANULARITY_MINIMUM;
        // SAFETY: both pointers are valid.
        let granularity: usize =
            fetch(|out| unsafe { checked::cuMemGetAllocationGranularity(out, &properties(device), least) })?;
        let reserved = bytes.max(1).next_multiple_of(granularity);
        // SAFETY: the out-pointer is valid.
        let start = fetch(|out| unsafe { checked::cuMemAddressReserve(out, reserved, granularity, 0, 0) });
        let start = start.map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory | ErrorKind::InvalidInput => error
                .with_kind(ErrorKind::OutOfMemory)
                .with_cause(format!("the process has no free range of {} of addresses", Bytes(reserved))),
            _ => error,
        })?;
        Ok(Self { start, reserved, granularity, device, allowed: Arc::default(), state: Mutex::default() })
    }

    pub(super) fn usable(&self) -> usize {
        lock(&self.state).usable
    }

    /// Maps `bytes` more, within the range. After an error the usable bytes are as they were.
    pub(super) fn grow(&self, bytes: usize) -> Result<()> {
        let state = &mut *lock(&self.state);
        let (old, new) = (state.usable, state.usable + bytes);
        self.unmap_from(state, old)?;
        let step = LARGEST_PIECE.next_multiple_of(self.granularity);
        let mut pieces =
            (old..new).step_by(step).map(|offset| Piece { offset, bytes: step.min(new - offset) });
        let mapped = pieces.try_for_each(|piece| self.map(state, piece));
        let peers = lock(&self.allowed).clone().into_iter().filter(|&device| device != self.device);
        match mapped.and_then(|()| self.set_access(old, new, peers.chain([self.device]))) {
            Ok(()) => state.usable = new,
            failed => return first_error(failed, self.unmap_from(state, old)),
        }
        Ok(())
    }

    /// Keeps what has been counted for the last [`grow`](Self::grow), until that memory is unmapped.
    pub(super) fn count(&self, more: Reservation) {
        let counted = &mut lock(&self.state).counted;
        *counted = counted.take().into_iter().chain([more]).reduce(Reservation::merge);
    }

    fn map(&self, state: &mut State, piece: Piece) -> Result<()> {
        // SAFETY: the pointers are valid, the piece's addresses are ours and free, and the handle is released once.
        unsafe {
            let handle = fetch(|out| checked::cuMemCreate(out, piece.bytes, &properties(self.device), 0))?;
            let mapped =
                checked::cuMemMap(self.start + piece.offset as CUdeviceptr, piece.bytes, 0, handle, 0);
            first_error(mapped.map(|()| state.pieces.push(piece)), checked::cuMemRelease(handle))
        }
    }

    fn set_access(&self, from: usize, to: usize, devices: impl Iterator<Item = Device>) -> Result<()> {
        let flags = CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
        let list =
            Vec::from_iter(devices.map(|device| CUmemAccessDesc { location: location(device), flags }));
        // SAFETY: the list has this length, and the addresses are whole pieces.
        unsafe {
            checked::cuMemSetAccess(self.start + from as CUdeviceptr, to - from, list.as_ptr(), list.len())
        }
    }

    /// Opens the present and the future pieces to `device`.
    pub(super) fn allow(&self, device: Device) -> Result<()> {
        let (usable, mut allowed) = (self.usable(), lock(&self.allowed));
        if !allowed.contains(&device) {
            if usable > 0 && device != self.device {
                self.set_access(0, usable, [device].into_iter())?;
            }
            allowed.push(device);
        }
        Ok(())
    }

    /// Whether [`shrink`](Self::shrink) would free anything.
    pub(super) fn has_pieces_from(&self, offset: usize) -> bool {
        lock(&self.state).pieces.last().is_some_and(|piece| piece.offset >= offset)
    }

    /// Frees the pieces that lie wholly beyond `bytes`.
    ///
    /// # Safety
    ///
    /// Nothing uses them, now or later.
    pub(super) unsafe fn shrink(&self, bytes: usize) -> Result<()> {
        self.unmap_from(&mut lock(&self.state), bytes)
    }

    fn unmap_from(&self, state: &mut State, from: usize) -> Result<()> {
        while let Some(&Piece { offset, bytes }) = state.pieces.last().filter(|piece| piece.offset >= from) {
            state.usable = state.usable.min(offset);
            // SAFETY: this is one whole mapping of ours, which the callers know to be unused.
            unsafe { checked::cuMemUnmap(self.start + offset as CUdeviceptr, bytes) }?;
            state.pieces.pop();
            state.counted.iter_mut().for_each(|counted| counted.truncate(offset));
        }
        Ok(())
    }

    fn free(&self) -> Result<()> {
        self.unmap_from(&mut lock(&self.state), 0)?;
        // SAFETY: this is the whole reservation, and nothing is mapped in it.
        unsafe { checked::cuMemAddressFree(self.start, self.reserved) }
    }
}

impl RawHandle for AddressRange {
    const NAME: &str = "a growing buffer's addresses";
    const WAITS_FOR_CONTEXT: bool = false;

    fn release(&mut self) -> Result<()> {
        self.free()
    }

    /// The addresses and their memory are the process's, and outlive a context.
    fn release_after_reset(&mut self) -> Result<()> {
        self.free()
    }
}

impl Drop for AddressRange {
    fn drop(&mut self) {
        // What could not be unmapped is still allocated, so it still counts.
        mem::forget(lock(&self.state).counted.take());
    }
}
