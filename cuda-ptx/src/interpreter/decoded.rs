//! The steps of the functions that have been needed so far.
//!
//! Programs load much PTX and run little of it, and steps are several times the size of their text. So a load only
//! checks each instruction, and the first launch of a kernel decodes it with all that it may call.

use std::sync::{Arc, Mutex, PoisonError};

use super::code::{Body, Function, Routine, Step};
use super::decode;
use crate::ptx::syntax::Module;

/// Some functions of a module, and with each all that it may call.
pub(super) struct Code {
    pub steps: Vec<Step>,
    /// By their index in the module.
    functions: Vec<Option<Box<Function>>>,
    /// Whether it has every function but the kernels, as an indirect call needs.
    has_all_callees: bool,
}

impl Code {
    pub fn function(&self, index: usize) -> Option<&Function> {
        self.functions.get(index)?.as_deref()
    }

    pub fn routine(&self, index: usize) -> Routine {
        match self.function(index) {
            Some(&Function { body: Body::Code(routine), .. }) => routine,
            _ => unreachable!("a kernel is decoded before it starts"),
        }
    }

    fn add(&mut self, module: &Module, kernel: usize) {
        self.functions.resize_with(module.functions.len(), || None);
        let mut pending = vec![kernel];
        while let Some(index) = pending.pop() {
            if self.functions[index].is_some() {
                continue;
            }
            let decoded = decode::function(module, &module.functions[index], &mut self.steps);
            let (function, uses) = decoded.expect("the load has checked every instruction");
            self.functions[index] = Some(Box::new(function));
            pending.extend(uses.functions);
            if uses.calls_indirectly && !std::mem::replace(&mut self.has_all_callees, true) {
                pending
                    .extend((0..module.functions.len()).filter(|index| !module.functions[*index].is_kernel));
            }
        }
    }
}

/// Code cannot grow while a launch reads it. If a new kernel starts then, it gets other code, so there is never more
/// here than launches have run at one time.
#[derive(Default)]
pub(super) struct Decoded(Mutex<Vec<Arc<Code>>>);

impl Decoded {
    /// Code that has the function with this index.
    pub fn with(&self, module: &Module, kernel: usize) -> Arc<Code> {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(code) = all.iter().find(|code| code.function(kernel).is_some()) {
            return code.clone();
        }
        let idle = all.iter().position(|code| Arc::strong_count(code) == 1);
        let idle = idle.and_then(|at| Arc::into_inner(all.remove(at)));
        let mut code =
            idle.unwrap_or(Code { steps: Vec::new(), functions: Vec::new(), has_all_callees: false });
        code.add(module, kernel);
        let code = Arc::new(code);
        all.insert(0, code.clone());
        code
    }
}
