//! The driver's stream behind a timeline, and when an event may be recorded on it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use cuda_sys::driver::{CU_STREAM_LEGACY, CUstream, CUstream_st, CUstreamCaptureStatus};

use super::fence::Fence;
use super::future::Lane;
use super::support::{Service, Support};
use crate::checked;
use crate::context::SharedContext;
use crate::error::{Error, Result};
use crate::ffi::Raw;

/// Who destroys a stream, which decides whether we may touch it after the call that used it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Owned,
    /// It outlives the buffers that it has used: the legacy stream, or one that is borrowed with that promise.
    Lasting,
    /// Its owner may destroy it after any call, as a thread's end does to its default stream.
    Borrowed,
}

/// The methods that call the driver expect the stream to be alive, and its context to be current.
pub(crate) struct Queue {
    pub(super) raw: Raw<CUstream_st>,
    pub(super) kind: Kind,
    /// Set by `into_raw`.
    pub(super) given_up: AtomicBool,
    pub(super) lane: OnceLock<Arc<Lane>>,
    pub(crate) context: SharedContext,
}

impl Queue {
    pub(super) fn new(raw: CUstream, kind: Kind, context: SharedContext) -> Self {
        Self { raw: Raw(raw), kind, given_up: AtomicBool::new(false), lane: OnceLock::new(), context }
    }

    /// Whether we destroy the stream, or have.
    pub(crate) fn is_owned(&self) -> bool {
        self.kind == Kind::Owned && !self.given_up.load(Ordering::Relaxed)
    }

    /// Whether an event can be put off until another stream needs it.
    pub(crate) fn allows_late_events(&self) -> bool {
        self.kind != Kind::Borrowed
    }

    /// Asks the driver, which knows of other code's captures too.
    pub(super) fn is_capturing(&self) -> Result<bool> {
        let mut status = CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
        // SAFETY: the stream is alive, and the out-pointer is valid.
        unsafe { checked::cuStreamIsCapturing(self.raw.0, &raw mut status) }?;
        Ok(status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
    }

    /// Records an event at the present end of the stream.
    pub(super) fn record(&self) -> Result<Fence> {
        // SAFETY: the stream is alive, and its context current.
        unsafe { self.context.states.get::<Support>().events.record(self.raw.0) }
    }

    /// Like [`record`](Self::record), at a time when other code may be capturing.
    pub(super) fn record_late(&self) -> Result<Fence> {
        let support = self.context.states.get::<Support>();
        match self.raw.0 {
            // SAFETY: the private stream lives as long as the context, which is current.
            CU_STREAM_LEGACY => unsafe { support.events.record(support.service(Service::AfterLegacy)?) },
            _ if self.is_capturing()? => Err(Error::during_capture("wait for a stream's earlier work")),
            _ => self.record(),
        }
    }

    /// The stream, if work can be added to it now without breaking a capture or making other streams wait.
    pub(crate) fn if_free_to_use(&self) -> Result<Option<CUstream>> {
        let is_free = self.allows_late_events() && self.raw.0 != CU_STREAM_LEGACY && !self.is_capturing()?;
        Ok(is_free.then_some(self.raw.0))
    }
}
