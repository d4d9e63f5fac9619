//! The fields of a struct from `include_kernels!`: finding their kernels, and those that this GPU lacks.

use std::marker::PhantomData;
use std::ptr;
use std::sync::Arc;

use super::{Function, Kernel, Signature};
use crate::cleanup::{Resource, ResourceKind};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::Raw;
use crate::module::{Module, Symbol};

impl Module {
    /// What `Kernels::load` calls for each field: finds the kernel under the first of `symbols` that the module has.
    ///
    /// An image and its fallback may come from two versions of nvcc, which name some kernels differently.
    #[doc(hidden)]
    #[track_caller]
    pub fn generated_kernel<S: Signature>(&self, symbols: &[&str]) -> Result<Kernel<S>> {
        Ok(Kernel(self.first_function(symbols, S::SIZES, std::any::type_name::<S>())?, PhantomData))
    }

    #[track_caller]
    fn first_function(
        &self,
        symbols: &[&str],
        sizes: Option<&[usize]>,
        signature: &str,
    ) -> Result<Arc<Function>> {
        let about = Resource::here(ResourceKind::Kernel);
        for name in symbols {
            match self.symbol(name) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                found => return Function::new(self, found?, about, sizes, signature),
            }
        }
        let name = symbols.first().copied().unwrap_or_default().to_owned();
        let absent = Symbol { raw: Raw(ptr::null_mut()), name, sizes: None };
        Function::new(self, Arc::new(absent), about, sizes, signature)
    }
}

impl Function {
    /// Fails for a field of `Kernels` that the module lacks, whose null handle must not reach the driver.
    #[inline]
    pub(super) fn check_present(&self) -> Result<()> {
        if self.symbol.raw.0.is_null() { Err(self.absence()) } else { Ok(()) }
    }

    #[cold]
    fn absence(&self) -> Error {
        let message = format!(
            "the code that was loaded for this GPU has no kernel {:?}: its source defines it only for other \
             values of __CUDA_ARCH__, and checked-in PTX is compiled for the lowest architecture",
            self.symbol.name
        );
        Error::new(ErrorKind::NotFound, message)
    }
}
