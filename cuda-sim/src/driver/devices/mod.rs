//! The calls that need no context: initialisation, error texts, and the identity and attributes of devices.
//!
//! `cuInit` creates the devices, and the list never changes afterwards. A device's ordinal is its index in that list.
//! Its board is the number that it had before `CUDA_VISIBLE_DEVICES` applied, which is the same in every process.

pub(crate) mod attributes;
pub(crate) mod device;
pub(crate) mod init;
pub(crate) mod messages;
pub(crate) mod private_tables;
