//! Memory and events that are shared between processes.

use std::collections::btree_map::Entry;
use std::sync::atomic::Ordering::SeqCst;

use crate::driver::backing::shared::{Locator, Shared};
use crate::driver::backing::storage::Storage;
use crate::driver::objects::allocation::Kind;
use crate::driver::objects::device::can_access_peer;
use crate::driver::objects::event::{DISABLE_TIMING, INTERPROCESS};
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};

/// The first word of a handle says what it is, and in its last byte which version of this layout it has.
const MEMORY_TAG: u64 = u64::from_le_bytes(*b"simmem\0\x01");
const EVENT_TAG: u64 = u64::from_le_bytes(*b"simevt\0\x01");

fn encode(tag: u64, locator: Locator, board: usize) -> [c_char; 64] {
    let words = [tag, locator.process, locator.descriptor, locator.nonce, board as u64];
    std::array::from_fn(|index| {
        words.get(index / 8).map_or(0, |word| word.to_le_bytes()[index % 8] as c_char)
    })
}

/// Returns where the shared memory is, and which board it is on.
fn decode(tag: u64, handle: &[c_char; 64]) -> Status<(Locator, usize)> {
    ensure(settings().ipc, NOT_SUPPORTED)?;
    let word = |index: usize| {
        u64::from_le_bytes(std::array::from_fn(|byte| handle[index * 8 + byte].to_ne_bytes()[0]))
    };
    ensure(word(0) == tag, if tag == EVENT_TAG { MAP_FAILED } else { INVALID_VALUE })?;
    ensure(word(1) != u64::from(std::process::id()), INVALID_CONTEXT)?;
    Ok((Locator { process: word(1), descriptor: word(2), nonce: word(3) }, word(4) as usize))
}

pub(crate) fn cuIpcGetMemHandle(sim: &mut Sim, handle: Out<CUipcMemHandle>, address: CUdeviceptr) -> Status {
    sim.current()?;
    // The first export moves the bytes.
    if let Ok((start, memory)) = sim.allocation(address)
        && !sim.exports.live.contains_key(&memory.id)
    {
        sim.finish_kernels_on(start);
    }
    let (_, memory) = sim.allocation(address)?;
    ensure(memory.kind == Kind::Plain, INVALID_VALUE)?;
    let (id, board) = (memory.id, sim.devices[memory.device].board);
    let storage = memory.storage.clone();
    let shared = match sim.exports.live.entry(id) {
        Entry::Occupied(exported) => exported.into_mut(),
        Entry::Vacant(new) => new.insert(storage.share()?),
    };
    handle.set(CUipcMemHandle { reserved: encode(MEMORY_TAG, shared.locator, board) })
}

pub(crate) fn cuIpcOpenMemHandle_v2(
    sim: &mut Sim,
    address: Out<CUdeviceptr>,
    handle: CUipcMemHandle,
    flags: c_uint,
) -> Status {
    let context = sim.current()?;
    ensure(flags == CUipcMem_flags::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS.0, INVALID_VALUE)?;
    let (locator, board) = decode(MEMORY_TAG, &handle.reserved)?;
    let State { exports, allocations, .. } = &mut **sim;
    exports.imports.retain(|_, (start, id)| allocations.get(start).is_some_and(|memory| memory.id == *id));
    if let Some(&(start, _)) = exports.imports.get(&(context, locator)) {
        if let Kind::Imported { opens } = &mut allocations.at(start).kind {
            *opens += 1;
        }
        return address.set(start);
    }
    let device = sim.contexts[&context].device;
    let on_device = |other| sim.contexts.get(other).is_some_and(|other| other.device == device);
    // Only one context of a device may have it open.
    let taken = sim.exports.imports.keys().any(|(other, opened)| *opened == locator && on_device(other));
    ensure(!taken, INVALID_HANDLE)?;
    let own_board = sim.devices[device].board;
    ensure(board == own_board || can_access_peer(own_board, board), PEER_ACCESS_UNSUPPORTED)?;
    let shared = Shared::open(locator).ok_or(INVALID_HANDLE)?;
    if shared.header().freed.load(SeqCst) != 0 {
        sim.misuse("the exporter has already freed this memory");
    }
    let start = sim.addresses.take(shared.len(), 1).ok_or(OUT_OF_MEMORY)?;
    sim.add_allocation(start, Kind::Imported { opens: 1 }, Storage::shared(shared), context);
    let id = sim.allocations[&start].id;
    sim.exports.imports.insert((context, locator), (start, id));
    address.set(start)
}

pub(crate) fn cuIpcCloseMemHandle(sim: &mut Sim, address: CUdeviceptr) -> Status {
    sim.current()?;
    match sim.allocations.get_mut(&address).map(|memory| &mut memory.kind) {
        Some(Kind::Imported { opens: 1 }) => sim.release_when_idle(address),
        Some(Kind::Imported { opens }) => {
            *opens -= 1;
            Ok(())
        }
        _ => Err(INVALID_VALUE),
    }
}

pub(crate) fn cuIpcGetEventHandle(sim: &mut Sim, handle: Out<CUipcEventHandle>, event: CUevent) -> Status {
    let shared = sim.events[&sim.event(event)?].shared.as_ref().ok_or(INVALID_HANDLE)?;
    handle.set(CUipcEventHandle { reserved: encode(EVENT_TAG, shared.locator, 0) })
}

pub(crate) fn cuIpcOpenEventHandle(sim: &mut Sim, event: Out<CUevent>, handle: CUipcEventHandle) -> Status {
    let context = sim.current()?;
    let shared = Shared::open(decode(EVENT_TAG, &handle.reserved)?.0).ok_or(MAP_FAILED)?;
    event.set(sim.add_event(context, INTERPROCESS | DISABLE_TIMING, Some(shared)))
}
