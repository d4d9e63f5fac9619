//! The one error type.

mod code;
mod kind;

use std::fmt;
use std::panic::{AssertUnwindSafe, Location};
use std::sync::Arc;

pub use code::Code;
pub(crate) use code::FORK_ADVICE;
use cuda_sys::Unavailable;
pub use kind::ErrorKind;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Anything that went wrong, in the driver, in another of NVIDIA's libraries or in a check of ours.
///
/// `Display` gives the call, the name of its status, the library's text and, for common causes, what to
/// do. `Debug` gives the same after the kind, so that `unwrap` and `?` in `main` read well.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    call: Option<&'static str>,
    code: Option<Code>,
    origin: Option<&'static Location<'static>>,
    /// What was being done; it comes before the call.
    task: String,
    /// What we know of the cause; it takes the place of the status's general advice.
    cause: String,
    custom: Option<Arc<Custom>>,
}

type Custom = AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>;

impl Error {
    /// Wraps an error of your own, for the closure of [`Stream::capture`](crate::Stream::capture) or
    /// [`Context::scope`](crate::Context::scope) to fail with. It keeps its message and its source.
    ///
    /// ```
    /// # cuda_sim::select_driver()?;
    /// use cuda_wrap::{Device, Error, ErrorKind};
    ///
    /// let stream = Device::get(0)?.primary_context()?.stream()?;
    /// let error = stream.capture(|| u8::try_from(300).map(drop).map_err(Error::custom)).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Custom);
    /// assert_eq!(error.downcast_ref(), u8::try_from(300).err().as_ref());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn custom(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        let custom = error.into();
        let mut error = Self::new(ErrorKind::Custom, custom.to_string());
        error.0.custom = Some(Arc::new(AssertUnwindSafe(custom)));
        error
    }

    /// The error that [`custom`](Self::custom) has wrapped, if it is an `E`.
    #[must_use]
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.custom.as_ref()?.downcast_ref()
    }

    /// What sort of failure this is.
    #[must_use]
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The status that a library returned; `None` if the error is from a check of ours.
    #[must_use]
    pub fn code(&self) -> Option<Code> {
        self.0.code
    }

    /// The C symbol that failed or is missing, such as `cuMemAlloc_v2`.
    #[must_use]
    pub fn call(&self) -> Option<&'static str> {
        self.0.call
    }

    /// Whether the fault has broken CUDA for this process, so that only a restart helps.
    #[must_use]
    pub fn is_sticky(&self) -> bool {
        self.0.kind == ErrorKind::DeviceFault
    }

    /// For a failed cleanup, the line that made the resource or pushed the context.
    #[must_use]
    pub fn origin(&self) -> Option<&'static Location<'static>> {
        self.0.origin
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self(Box::new(Details {
            kind,
            call: None,
            code: None,
            origin: None,
            task: String::new(),
            cause,
            custom: None,
        }))
    }

    #[cold]
    pub(crate) fn from_code(call: &'static str, code: Code) -> Self {
        let mut error = Self::new(code.kind(), "");
        (error.0.call, error.0.code) = (Some(call), Some(code));
        error
    }

    #[cold]
    pub(crate) fn during_capture(what: &str) -> Self {
        let allowed = "do that before or after it. A capture takes only kernel launches, fills, event edges, copies \
                       between buffers or a whole Pinned of one context, library calls that do not wait, and in \
                       Stream::capture a stream's allocations and enqueue_upload";
        Self::new(ErrorKind::Capture, format!("cannot {what} while a graph is being captured: {allowed}"))
    }

    /// Whether a library returned this status.
    pub(crate) fn is(&self, code: impl Into<Code>) -> bool {
        self.0.code == Some(code.into())
    }

    /// Whether we refused for now, before touching the driver, and a later try may work.
    pub(crate) fn is_temporary(&self) -> bool {
        matches!(self.0.kind, ErrorKind::InCallback | ErrorKind::Capture) && self.0.code.is_none()
    }

    /// Whether we found the context dead, and so left the driver alone.
    pub(crate) fn is_stale(&self) -> bool {
        self.0.kind == ErrorKind::ContextLost && self.0.code.is_none()
    }

    /// Whether work may still run in the context after a wait has failed with this, and no later try will come.
    pub(crate) fn may_leave_work_running(&self) -> bool {
        !(self.is_temporary() || self.is_stale() || self.is_sticky() || self.kind() == ErrorKind::ShutDown)
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub(crate) fn with_call(mut self, call: &'static str) -> Self {
        self.0.call = Some(call);
        self
    }

    pub(crate) fn with_cause(mut self, cause: impl Into<String>) -> Self {
        self.0.cause = cause.into();
        self
    }

    pub(crate) fn with_task(mut self, task: impl Into<String>) -> Self {
        self.0.task = task.into();
        self
    }

    pub(crate) fn with_origin(mut self, origin: &'static Location<'static>) -> Self {
        self.0.origin = Some(origin);
        self
    }
}

impl From<Unavailable> for Error {
    #[cold]
    fn from(unavailable: Unavailable) -> Self {
        let kind = match unavailable.load_error() {
            Some(_) => ErrorKind::LibraryNotFound,
            None => ErrorKind::Unsupported,
        };
        let mut error = Self::new(kind, unavailable.to_string());
        error.0.call = Some(unavailable.function());
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { call, code, task, cause, .. } = &*self.0;
        if !task.is_empty() {
            write!(f, "{task}: ")?;
        }
        let (Some(call), Some(code)) = (call, code) else { return f.write_str(cause) };
        write!(f, "{call} failed with {code}")?;
        if let Some(text) = code.text() {
            write!(f, ": {text}")?;
        }
        match if cause.is_empty() { code.advice() } else { Some(cause.as_str()) } {
            Some(more) => write!(f, "; {more}"),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.custom.as_ref()?.source()
    }
}

/// A number of bytes in a message: exact, and rounded beside it if it is large.
pub(crate) struct Bytes(pub(crate) usize);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0)?;
        match [(40, "TiB"), (30, "GiB"), (20, "MiB")].into_iter().find(|(shift, _)| self.0 >> shift > 0) {
            Some((shift, unit)) => write!(f, " ({:.1} {unit})", self.0 as f64 / (1u64 << shift) as f64),
            None => Ok(()),
        }
    }
}

/// Joins items with commas, and counts those beyond the first few dozen.
pub(crate) fn list(items: &[impl fmt::Display]) -> String {
    const SHOWN: usize = 64;
    let mut shown: Vec<_> = items.iter().take(SHOWN).map(ToString::to_string).collect();
    if items.len() > SHOWN {
        shown.push(format!("and {} more", items.len() - SHOWN));
    }
    shown.join(", ")
}
