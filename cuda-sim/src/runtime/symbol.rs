//! `__device__`, `__constant__` and `__managed__` variables, which the host names by their addresses.

use cuda_sys::runtime::{cudaError, cudaMemcpyKind};

use super::copy::{copy_row, direction};
use super::registry::{self, Kind};
use super::status;
use crate::driver::objects::allocation;
use crate::driver::objects::module::Module;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

const INVALID_SYMBOL: CUresult = status(cudaError::cudaErrorInvalidSymbol);

/// The address and the size of a module's variable.
pub(super) fn variable(module: &Module, name: &CStr) -> Status<(u64, usize)> {
    let mut variables = module.program.variables.iter().zip(&*module.variables);
    let found = variables.find(|(variable, _)| variable.name.as_bytes() == name.to_bytes());
    found.map(|(variable, &address)| (address, variable.size)).ok_or(INVALID_SYMBOL)
}

impl Sim {
    /// The address and the size of a variable in the current context.
    fn symbol(&mut self, symbol: *const c_void) -> Status<(u64, usize)> {
        self.bind()?;
        if let Some((binary, name)) = registry::find(Kind::Variable, symbol) {
            let module = self.registered_module(binary)?;
            return variable(&self.modules[&module], &name);
        }
        // A managed variable has one address for the host and the device.
        let managed = self.allocation_at(symbol as u64).ok();
        let managed = managed.filter(|memory| memory.kind == allocation::Kind::Variable { managed: true });
        managed.map(|memory| (symbol as u64, memory.len())).ok_or(INVALID_SYMBOL)
    }

    /// The start of `len` bytes at `offset` in a variable.
    pub(super) fn symbol_range(
        &mut self,
        symbol: *const c_void,
        offset: usize,
        len: usize,
    ) -> Status<Pointer> {
        let (start, size) = self.symbol(symbol)?;
        ensure(offset.checked_add(len).is_some_and(|end| end <= size), INVALID_VALUE)?;
        // SAFETY: the simulator has an allocation there.
        unsafe { Pointer::convert(start + offset as u64) }
    }
}

pub(crate) fn cudaGetSymbolAddress(sim: &mut Sim, address: Out<u64>, symbol: *const c_void) -> Status {
    address.set(sim.symbol(symbol)?.0)
}

pub(crate) fn cudaGetSymbolSize(sim: &mut Sim, size: Out<usize>, symbol: *const c_void) -> Status {
    size.set(sim.symbol(symbol)?.1)
}

/// Checks that the symbol's end of a copy is on the device, if the direction says where it is.
fn check_direction(kind: cudaMemcpyKind, on_device: bool) -> Status {
    ensure(
        on_device || kind == cudaMemcpyKind::cudaMemcpyDefault,
        status(cudaError::cudaErrorInvalidMemcpyDirection),
    )
}

/// Defines the two copies, either blocking or with a stream. Nothing is checked of an empty one.
macro_rules! copies {
    ($($suffix:ident $stream:ident)?) => { paste::paste! {
        pub(crate) fn [<cudaMemcpyToSymbol $($suffix)?>](
            sim: &mut Sim, symbol: *const c_void, from: Pointer, len: usize, offset: usize, kind: cudaMemcpyKind,
            $($stream: CUstream)?
        ) -> Status {
            if len == 0 {
                return sim.bind();
            }
            let to = sim.symbol_range(symbol, offset, len)?;
            check_direction(kind, direction(kind)?.1)?;
            copy_row(sim, to, from, len, kind, None$(.or(Some($stream)))?)
        }

        pub(crate) fn [<cudaMemcpyFromSymbol $($suffix)?>](
            sim: &mut Sim, to: Pointer, symbol: *const c_void, len: usize, offset: usize, kind: cudaMemcpyKind,
            $($stream: CUstream)?
        ) -> Status {
            if len == 0 {
                return sim.bind();
            }
            let from = sim.symbol_range(symbol, offset, len)?;
            check_direction(kind, direction(kind)?.0)?;
            copy_row(sim, to, from, len, kind, None$(.or(Some($stream)))?)
        }
    } };
}

copies!();
copies!(Async stream);
