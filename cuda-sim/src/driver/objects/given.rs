//! What the program gave, to be handed back to it.

use super::limits::MAX_ACCESS_POLICY_WINDOW;
use crate::driver::prelude::*;

/// A C structure that is kept to be handed back to the program.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Given<T>(pub T);

// SAFETY: it is used for plain C data, whose pointers the simulator never follows.
unsafe impl<T> Send for Given<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Given<T> {}

/// The value of an attribute that only concerns speed.
#[derive(Clone, Copy)]
pub(crate) struct Hint(pub CUstreamAttrValue);

// SAFETY: the pointers in the union are only handed back.
unsafe impl Send for Hint {}

impl Hint {
    pub fn checked(attribute: CUstreamAttrID, value: &CUstreamAttrValue) -> Status<Self> {
        if attribute == CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW {
            // SAFETY: the attribute says which field of the union is set.
            let CUaccessPolicyWindow { num_bytes, hitRatio, missProp, .. } =
                unsafe { value.accessPolicyWindow };
            let is_good = num_bytes <= MAX_ACCESS_POLICY_WINDOW as usize
                && (0.0..=1.0).contains(&hitRatio)
                && missProp != CUaccessProperty::CU_ACCESS_PROPERTY_PERSISTING;
            ensure(is_good, INVALID_VALUE)?;
        }
        Ok(Self(*value))
    }
}
