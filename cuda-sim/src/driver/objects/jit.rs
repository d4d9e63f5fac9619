//! The options and logs of the JIT compiler, and a link in progress, which keeps its options.

use crate::driver::prelude::*;

/// The options that a program gave to the JIT compiler. Only the outputs matter here: the two logs and the time.
#[derive(Default)]
pub(crate) struct JitOptions {
    /// Each option, the address of its value, and the value as it was given.
    options: Vec<(CUjit_option, *mut *mut c_void, usize)>,
}

// SAFETY: the program lends the values for as long as the call or the link lasts, whichever thread uses them.
unsafe impl Send for JitOptions {}

/// The buffer and the size of each log.
type Log = [CUjit_option; 2];

pub(crate) const INFO_LOG: Log =
    [CUjit_option::CU_JIT_INFO_LOG_BUFFER, CUjit_option::CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES];

pub(crate) const ERROR_LOG: Log =
    [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];

impl JitOptions {
    pub fn new(count: c_uint, options: &Array<CUjit_option>, values: *mut *mut c_void) -> Status<Self> {
        ensure(count == 0 || !values.is_null(), INVALID_VALUE)?;
        // SAFETY: the caller states the count.
        let option =
            |index| unsafe { Ok((options.get(index)?, values.add(index), *values.add(index) as usize)) };
        let options = Self { options: (0..count as usize).map(option).collect::<Status<_>>()? };
        let known = options.options.iter().all(|(option, ..)| option.0 < CUjit_option::CU_JIT_NUM_OPTIONS.0);
        let whole = |[buffer, size]: Log| options.value(buffer).is_some() == options.value(size).is_some();
        ensure(known && whole(INFO_LOG) && whole(ERROR_LOG), INVALID_VALUE).map(|()| options)
    }

    pub fn value(&self, wanted: CUjit_option) -> Option<(*mut *mut c_void, usize)> {
        self.options.iter().find(|(option, ..)| *option == wanted).map(|&(_, place, given)| (place, given))
    }

    /// Fills a log if the program gave one, and tells whether it did.
    pub fn log(&self, [buffer, size]: Log, text: &str) -> bool {
        let Some(((_, buffer), (size, capacity))) = self.value(buffer).zip(self.value(size)) else {
            return false;
        };
        let capacity = capacity as c_uint as usize;
        // SAFETY: one value is the buffer, and the other its capacity, which becomes the length.
        unsafe {
            let written = Array::convert(buffer as *mut c_char)
                .and_then(|buffer: Array<c_char>| buffer.write_text(capacity, text));
            *size = written.map_or(0, |_| text.len().min(capacity)) as *mut c_void;
            written.is_ok()
        }
    }
}

pub(crate) struct Link {
    pub options: JitOptions,
    pub linker: cuda_ptx::Linker,
    /// Each result so far, with its NUL. The program may read them until the link ends.
    pub images: Vec<Vec<u8>>,
}
