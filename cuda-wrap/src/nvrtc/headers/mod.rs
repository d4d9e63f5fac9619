//! The headers that a program gets without asking: our own small C headers, and the toolkit's.

mod c;
mod missing;
mod toolkit;

pub(super) use c::{C_HEADERS, write_c_headers};
pub(super) use missing::advice;
pub(super) use toolkit::Toolkit;
