//! The element types of arrays and textures.

use bytemuck::Pod;
use cuda_sys::driver::CUarray_format;

/// An element of an [`Array`](crate::Array) or a [`Texture`](crate::Texture): `u8`, `u16`, `u32`, `i8`, `i16`,
/// `i32`, `f32` or, with the feature `half`, `f16`; or an array of two or four of one of them. The trait is sealed.
///
/// ```compile_fail,E0277
/// # fn f(context: cuda_wrap::Context) {
/// context.array_zeros::<[u8; 3]>(&[4, 4]);
/// # }
/// ```
#[diagnostic::on_unimplemented(
    message = "an array or a texture cannot hold `{Self}`",
    note = "use an integer of 8, 16 or 32 bits, `f32` or `half::f16`, or an array of two or four of them",
    note = "CUDA has no elements of three channels: pad `[T; 3]` to `[T; 4]`"
)]
#[doc(alias = "CUarray_format", alias = "cudaChannelFormatDesc")]
pub trait Texel: Pod + sealed::Texel {}

#[diagnostic::do_not_recommend]
impl<T: Pod + sealed::Texel> Texel for T {}

pub(super) mod sealed {
    use super::CUarray_format;

    #[derive(Clone, Copy, Debug)]
    pub struct Format {
        pub(crate) raw: CUarray_format,
        pub(crate) channels: u32,
        /// The Rust type of a channel.
        pub(crate) name: &'static str,
        pub(crate) channel_bytes: usize,
    }

    pub trait Texel {
        const FORMAT: Format;
    }
}

pub(super) use sealed::Format;

impl Format {
    pub(super) fn bytes(self) -> usize {
        self.channel_bytes * self.channels as usize
    }

    pub(super) fn is_float(self) -> bool {
        self.name.starts_with('f')
    }
}

macro_rules! texels {
    ($($(#[$cfg:meta])? $ty:ty, $name:literal, $raw:ident;)*) => { $(
        $(#[$cfg])?
        impl sealed::Texel for $ty {
            const FORMAT: Format =
                Format { raw: CUarray_format::$raw, channels: 1, name: $name, channel_bytes: size_of::<$ty>() };
        }

        $(#[$cfg])?
        impl sealed::Texel for [$ty; 2] {
            const FORMAT: Format = Format { channels: 2, ..<$ty>::FORMAT };
        }

        $(#[$cfg])?
        impl sealed::Texel for [$ty; 4] {
            const FORMAT: Format = Format { channels: 4, ..<$ty>::FORMAT };
        }
    )* };
}

texels! {
    u8, "u8", CU_AD_FORMAT_UNSIGNED_INT8;
    u16, "u16", CU_AD_FORMAT_UNSIGNED_INT16;
    u32, "u32", CU_AD_FORMAT_UNSIGNED_INT32;
    i8, "i8", CU_AD_FORMAT_SIGNED_INT8;
    i16, "i16", CU_AD_FORMAT_SIGNED_INT16;
    i32, "i32", CU_AD_FORMAT_SIGNED_INT32;
    f32, "f32", CU_AD_FORMAT_FLOAT;
    #[cfg(feature = "half")]
    half::f16, "f16", CU_AD_FORMAT_HALF;
}
