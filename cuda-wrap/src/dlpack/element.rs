//! The element types that DLPack has a name for.

use bytemuck::Pod;
use dlpark::ffi::{DLDataType, DLDataTypeCode};

/// An element of a [`Tensor`](super::Tensor): an integer of 8 to 64 bits, `f32` or `f64`, or a type of the features
/// `half`, `float8` and `num-complex`.
///
/// For any other DLPack type, implement it on a wrapper. One whose size is not that of its `DTYPE` does not compile
/// as an element.
///
/// ```
/// use cuda_wrap::bytemuck::{Pod, Zeroable};
/// use cuda_wrap::dlpack::{Element, dlpark::ffi::DLDataType};
///
/// #[derive(Clone, Copy)]
/// #[repr(transparent)]
/// struct Bool(u8);
///
/// // SAFETY: it is a byte.
/// unsafe impl Zeroable for Bool {}
/// // SAFETY: it is a byte.
/// unsafe impl Pod for Bool {}
///
/// impl Element for Bool {
///     const DTYPE: DLDataType = DLDataType::BOOL;
/// }
/// ```
pub trait Element: Pod {
    /// What DLPack calls it.
    const DTYPE: DLDataType;
}

macro_rules! elements {
    ($($(#[$feature:meta])? $ty:ty = $dtype:ident,)*) => { $(
        $(#[$feature])?
        impl Element for $ty {
            const DTYPE: DLDataType = DLDataType::$dtype;
        }
    )* };
}

elements! {
    i8 = I8, i16 = I16, i32 = I32, i64 = I64,
    u8 = U8, u16 = U16, u32 = U32, u64 = U64,
    f32 = F32, f64 = F64,
    #[cfg(feature = "half")] half::f16 = F16,
    #[cfg(feature = "half")] half::bf16 = BF16,
    #[cfg(feature = "float8")] float8::F8E4M3 = F8E4M3FN,
    #[cfg(feature = "float8")] float8::F8E5M2 = F8E5M2,
    #[cfg(feature = "num-complex")] num_complex::Complex<f32> = C64,
    #[cfg(feature = "num-complex")] num_complex::Complex<f64> = C128,
}

/// `T::DTYPE`. The other side computes the tensor's size from it, so it must be as large as `T`.
pub(super) fn dtype<T: Element>() -> DLDataType {
    const {
        let bits = T::DTYPE.bits as usize * T::DTYPE.lanes as usize;
        assert!(bits > 0 && bits == 8 * size_of::<T>(), "an Element must be as large as its DTYPE says");
        T::DTYPE
    }
}

/// The name that Python's libraries give a type, such as `float32`.
pub(super) fn name(DLDataType { code, bits, lanes }: DLDataType) -> String {
    let scalar = match code {
        DLDataTypeCode::INT => format!("int{bits}"),
        DLDataTypeCode::UINT => format!("uint{bits}"),
        DLDataTypeCode::FLOAT => format!("float{bits}"),
        DLDataTypeCode::BFLOAT => format!("bfloat{bits}"),
        DLDataTypeCode::COMPLEX => format!("complex{bits}"),
        DLDataTypeCode::BOOL => "bool".to_owned(),
        DLDataTypeCode::FLOAT8_E4M3FN => "float8_e4m3fn".to_owned(),
        DLDataTypeCode::FLOAT8_E5M2 => "float8_e5m2".to_owned(),
        DLDataTypeCode(code) => format!("DLPack type {code} of {bits} bits"),
    };
    if lanes == 1 { scalar } else { format!("{scalar} in vectors of {lanes}") }
}
