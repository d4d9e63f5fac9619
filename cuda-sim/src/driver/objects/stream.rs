//! A stream.

use std::collections::BTreeMap;

use super::capture::Member;
use super::given::Hint;
use super::queue::Queue;
use crate::driver::prelude::*;

pub(crate) const GREATEST_PRIORITY: c_int = -5;

pub(crate) const NON_BLOCKING: c_uint = 1;

pub(crate) struct Stream {
    pub context: Handle,
    pub queue: Queue,
    pub capture: Option<Member>,
    /// `cuStreamDestroy` was called. The stream stays in the table until its queued work has run.
    pub destroyed: bool,
    pub flags: c_uint,
    pub priority: c_int,
    /// The other attributes that were set. They only concern speed.
    pub hints: BTreeMap<c_uint, Hint>,
    pub tracked: Option<Tracked>,
}

impl Stream {
    pub fn new(context: Handle) -> Self {
        Self {
            context,
            queue: Queue::default(),
            capture: None,
            destroyed: false,
            flags: 0,
            priority: 0,
            hints: BTreeMap::new(),
            tracked: None,
        }
    }

    /// Tells whether its work and the legacy stream's wait for each other.
    pub fn is_blocking(&self) -> bool {
        self.flags & NON_BLOCKING == 0
    }
}
