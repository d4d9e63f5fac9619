//! The element types of a tensor map.

use bytemuck::Pod;
use cuda_sys::driver::CUtensorMapDataType;

/// An integer of 8 to 64 bits, `f32` or `f64`; with the feature `half`, `f16` or `bf16`; with `float8`, `F8E4M3` or
/// `F8E5M2`. The trait is sealed.
///
/// The hardware has no type for `i8`, `i16` and the 8-bit floats, so they are copied as unsigned integers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element of a tensor map",
    note = "`cast` the buffer to a number of the same size"
)]
pub trait Element: Pod + sealed::Element {}

mod sealed {
    pub trait Element {
        const TENSOR_MAP_TYPE: super::CUtensorMapDataType;
    }
}

macro_rules! elements {
    ($($ty:ty = $raw:ident),*) => { paste::paste! { $(
        impl Element for $ty {}

        impl sealed::Element for $ty {
            const TENSOR_MAP_TYPE: CUtensorMapDataType = CUtensorMapDataType::[<CU_TENSOR_MAP_DATA_TYPE_ $raw>];
        }
    )* } };
}

elements!(u8 = UINT8, u16 = UINT16, u32 = UINT32, u64 = UINT64, f32 = FLOAT32, f64 = FLOAT64);
elements!(i8 = UINT8, i16 = UINT16, i32 = INT32, i64 = INT64);
#[cfg(feature = "half")]
elements!(half::f16 = FLOAT16, half::bf16 = BFLOAT16);
#[cfg(feature = "float8")]
elements!(float8::F8E4M3 = UINT8, float8::F8E5M2 = UINT8);
