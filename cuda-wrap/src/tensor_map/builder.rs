//! Describing a tensor map, and checking the rules that the driver would refuse without a word.

use std::{array, iter};

use cuda_sys::driver::{
    CUtensorMap, CUtensorMapDataType as DataType, CUtensorMapFloatOOBfill, CUtensorMapInterleave,
    CUtensorMapL2promotion, CUtensorMapSwizzle,
};

use super::{Element, TensorMap};
use crate::checked;
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::extend::error;
use crate::memory::DeviceSlice;

const MAX_RANK: usize = 5;
const MAX_LENGTH: usize = 1 << 32;
const MAX_TILE_LENGTH: usize = 256;
const MAX_STEP: usize = 8;
const STRIDE_LIMIT: usize = 1 << 40;
/// The bytes that the address, each stride and a tile's row are multiples of.
const ALIGNMENT: usize = 16;

/// Fails with this message unless the condition holds.
macro_rules! rule {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(error(ErrorKind::InvalidInput, format!($($message)+)));
        }
    };
}

/// How the 16-byte pieces of a tile's rows are permuted in shared memory, to avoid bank conflicts. The number is
/// the span within which they move, and the most bytes that a tile's row can have.
#[doc(alias = "CUtensorMapSwizzle")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Swizzle {
    /// The rows lie one after another, unchanged.
    #[default]
    None,
    /// Within 32 bytes.
    Bytes32,
    /// Within 64 bytes.
    Bytes64,
    /// Within 128 bytes.
    Bytes128,
}

/// The description of a [`TensorMap`], from [`TensorMap::tiled`]. It can build maps of any number of buffers.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    shape: Vec<usize>,
    tile: Vec<usize>,
    strides: Option<Vec<usize>>,
    steps: Option<Vec<usize>>,
    swizzle: Swizzle,
    l2_promotion: usize,
    fills_with_nan: bool,
    rounds_to_tf32: bool,
}

/// What the rules need to know of a buffer.
struct Target {
    address: u64,
    bytes: usize,
    element_bytes: usize,
    data_type: DataType,
}

impl Builder {
    pub(super) fn new(shape: &[usize], tile: &[usize]) -> Self {
        Self {
            shape: shape.to_vec(),
            tile: tile.to_vec(),
            strides: None,
            steps: None,
            swizzle: Swizzle::None,
            l2_promotion: 0,
            fills_with_nan: false,
            rounds_to_tf32: false,
        }
    }

    /// The bytes from one index to the next, for each dimension but the innermost: a matrix has one, its pitch.
    /// Each is a multiple of 16. By default the tensor has no gaps.
    ///
    /// A store can overwrite the gap after a row, up to the next multiple of 16 bytes.
    #[doc(alias = "globalStrides")]
    pub fn byte_strides(self, strides: &[usize]) -> Self {
        Self { strides: Some(strides.to_vec()), ..self }
    }

    /// Makes a copy take only every n-th index within its tile, for each dimension but the innermost. Each step is
    /// from 1, the default, to 8.
    #[doc(alias = "elementStrides")]
    pub fn steps(self, steps: &[usize]) -> Self {
        Self { steps: Some(steps.to_vec()), ..self }
    }

    /// How a tile is laid out in shared memory.
    pub fn swizzle(self, swizzle: Swizzle) -> Self {
        Self { swizzle, ..self }
    }

    /// Has the L2 cache fetch 64, 128 or 256 bytes at a time for a load. The default, 0, leaves that to the device.
    #[doc(alias = "CUtensorMapL2promotion")]
    pub fn l2_promotion(self, bytes: usize) -> Self {
        Self { l2_promotion: bytes, ..self }
    }

    /// Makes a load give NaN instead of zero for the part of a tile that lies outside the tensor. The elements must
    /// be floats of at least 16 bits.
    #[doc(alias = "CUtensorMapFloatOOBfill")]
    pub fn fill_with_nan(self) -> Self {
        Self { fills_with_nan: true, ..self }
    }

    /// Makes a load round `f32` elements to TF32, as tensor cores take them.
    #[doc(alias = "CU_TENSOR_MAP_DATA_TYPE_TFLOAT32")]
    pub fn round_to_tf32(self) -> Self {
        Self { rounds_to_tf32: true, ..self }
    }

    /// Makes the map of a tensor that starts at the first element of `memory`. It waits for nothing, and works in a
    /// capture.
    ///
    /// A description that breaks a rule, or that reaches beyond `memory`, is [`ErrorKind::InvalidInput`] with that
    /// rule. A good one is [`ErrorKind::Unsupported`] on a device without tensor maps.
    #[doc(alias = "cuTensorMapEncodeTiled")]
    #[track_caller]
    pub fn build<T: Element>(&self, memory: &DeviceSlice<T>) -> Result<TensorMap> {
        let target = Target {
            address: memory.as_raw(),
            bytes: memory.bytes(),
            element_bytes: size_of::<T>(),
            data_type: T::TENSOR_MAP_TYPE,
        };
        let raw = self
            .encode(memory.context(), &target)
            .map_err(|error| error.with_task("building a tensor map"))?;
        // SAFETY: the tensor's extent has been checked against the memory.
        Ok(unsafe { TensorMap::from_raw(raw, memory) })
    }

    fn encode(&self, context: &Context, target: &Target) -> Result<CUtensorMap> {
        self.check_shape()?;
        let (strides, steps) = (self.checked_strides(target)?, self.checked_steps()?);
        let (swizzle, promotion) = (self.checked_swizzle(target)?, self.checked_promotion()?);
        let ((data_type, fill), device) = (self.checked_type(target.data_type)?, context.device());
        self.check_memory(target, &strides)?;
        self.check_tile_fits(target, &steps, device.max_shared_memory_per_block_optin()?)?;

        let padded =
            |values: &[usize]| array::from_fn::<_, MAX_RANK, _>(|at| *values.get(at).unwrap_or(&1) as u64);
        let (shape, strides) = (padded(&self.shape), padded(&strides));
        let [tile, steps] = [&self.tile, &steps].map(|values| padded(values).map(|value| value as u32));
        context.call(|| {
            if !device.tensor_map_access_supported()? {
                let message = format!(
                    "{device} ({}) lacks tensor maps (TMA), which need a GPU of compute capability 9.0",
                    device.name()?
                );
                return Err(error(ErrorKind::Unsupported, message));
            }
            let mut raw = CUtensorMap::default();
            // SAFETY: the out-pointer is valid and aligned, and each array has an entry for every dimension.
            unsafe {
                checked::cuTensorMapEncodeTiled(
                    &raw mut raw,
                    data_type,
                    self.shape.len() as u32,
                    target.address as *mut _,
                    shape.as_ptr(),
                    strides.as_ptr(),
                    tile.as_ptr(),
                    steps.as_ptr(),
                    CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
                    swizzle,
                    promotion,
                    fill,
                )
            }
            .map(|()| raw)
        })
    }

    fn check_shape(&self) -> Result<()> {
        let (rank, tile_rank) = (self.shape.len(), self.tile.len());
        rule!(
            (1..=MAX_RANK).contains(&rank),
            "the shape has {rank} dimensions, but must have 1 to {MAX_RANK}"
        );
        rule!(tile_rank == rank, "the tile has {tile_rank} dimensions, but the shape has {rank}");
        check_lengths("length", &self.shape, 0, MAX_LENGTH)?;
        check_lengths("tile's length", &self.tile, 0, MAX_TILE_LENGTH)
    }

    /// The stride of each dimension but the innermost.
    fn checked_strides(&self, target: &Target) -> Result<Vec<usize>> {
        let outer = self.shape.len() - 1;
        let dense = self.shape[..outer].iter().scan(target.element_bytes, |stride, &length| {
            *stride = stride.saturating_mul(length);
            Some(*stride)
        });
        let (strides, remedy) = match &self.strides {
            Some(strides) => (strides.clone(), ""),
            None => (dense.collect(), "; pad the rows, and give their pitch to byte_strides"),
        };
        check_outer_count("strides", &strides, outer)?;
        for (dimension, &stride) in (1..).zip(&strides) {
            rule!(
                stride < STRIDE_LIMIT,
                "the stride of dimension {dimension} is {stride} bytes, but must be less than 2^40"
            );
            rule!(
                stride % ALIGNMENT == 0,
                "the stride of dimension {dimension} is {stride} bytes, but must be a multiple of {ALIGNMENT}{remedy}"
            );
        }
        Ok(strides)
    }

    /// The step of every dimension.
    fn checked_steps(&self) -> Result<Vec<usize>> {
        let Some(steps) = &self.steps else { return Ok(vec![1; self.shape.len()]) };
        check_outer_count("steps", steps, self.shape.len() - 1)?;
        check_lengths("step", steps, 1, MAX_STEP)?;
        Ok(iter::once(1).chain(steps.iter().copied()).collect())
    }

    /// Checks the tile's rows, which the swizzle limits.
    fn checked_swizzle(&self, target: &Target) -> Result<CUtensorMapSwizzle> {
        let (raw, span) = match self.swizzle {
            Swizzle::None => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_NONE, usize::MAX),
            Swizzle::Bytes32 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_32B, 32),
            Swizzle::Bytes64 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_64B, 64),
            Swizzle::Bytes128 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B, 128),
        };
        let (len, row) = (self.tile[0], self.tile[0] * target.element_bytes);
        rule!(
            row % ALIGNMENT == 0,
            "a tile's row of {len} elements has {row} bytes, but must have a multiple of {ALIGNMENT}"
        );
        rule!(
            row <= span,
            "a tile's row of {len} elements has {row} bytes, but the swizzle allows at most {span}"
        );
        Ok(raw)
    }

    fn checked_promotion(&self) -> Result<CUtensorMapL2promotion> {
        Ok(match self.l2_promotion {
            0 => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_NONE,
            64 => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_64B,
            128 => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
            256 => CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
            bytes => {
                let message = format!("the L2 promotion is {bytes} bytes, but must be 0, 64, 128 or 256");
                return Err(error(ErrorKind::InvalidInput, message));
            }
        })
    }

    fn checked_type(&self, element: DataType) -> Result<(DataType, CUtensorMapFloatOOBfill)> {
        let is_f32 = element == DataType::CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
        let is_float = is_f32
            || matches!(
                element,
                DataType::CU_TENSOR_MAP_DATA_TYPE_FLOAT16
                    | DataType::CU_TENSOR_MAP_DATA_TYPE_BFLOAT16
                    | DataType::CU_TENSOR_MAP_DATA_TYPE_FLOAT64
            );
        rule!(is_f32 || !self.rounds_to_tf32, "round_to_tf32 needs elements of f32");
        rule!(is_float || !self.fills_with_nan, "fill_with_nan needs elements of f16, bf16, f32 or f64");
        let fill = match self.fills_with_nan {
            true => CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA,
            false => CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        };
        Ok((if self.rounds_to_tf32 { DataType::CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 } else { element }, fill))
    }

    /// The driver does not know where the buffer ends.
    fn check_memory(&self, target: &Target, strides: &[usize]) -> Result<()> {
        let Target { address, bytes, element_bytes, .. } = *target;
        let last_row = self.shape[1..]
            .iter()
            .zip(strides)
            .map(|(&length, &stride)| (length as u128 - 1) * stride as u128);
        let end = last_row.sum::<u128>() + (self.shape[0] * element_bytes) as u128;
        rule!(end <= bytes as u128, "the tensor spans {end} bytes, but the buffer has only {bytes}");
        // An H100 cuts a store at the end of a row only to a multiple of 16 bytes.
        let end = end.next_multiple_of(ALIGNMENT as u128);
        rule!(
            end <= bytes as u128,
            "a store writes a row in pieces of {ALIGNMENT} bytes, so the buffer needs {end} bytes, but has only {bytes}"
        );
        rule!(
            address % ALIGNMENT as u64 == 0,
            "the tensor starts at {address:#x}, but its address must be a multiple of {ALIGNMENT} bytes"
        );
        Ok(())
    }

    fn check_tile_fits(&self, target: &Target, steps: &[usize], shared_bytes: usize) -> Result<()> {
        let copied = self.tile.iter().zip(steps).map(|(length, &step)| length.div_ceil(step));
        let bytes = copied.product::<usize>() * target.element_bytes;
        rule!(
            bytes <= shared_bytes,
            "a tile has {bytes} bytes, but must fit the {shared_bytes} of a block's shared memory"
        );
        Ok(())
    }
}

/// Checks a value for each dimension from `first` on.
fn check_lengths(what: &str, values: &[usize], first: usize, most: usize) -> Result<()> {
    for (dimension, value) in (first..).zip(values) {
        rule!(
            (1..=most).contains(value),
            "the {what} in dimension {dimension} is {value}, but must be from 1 to {most}"
        );
    }
    Ok(())
}

fn check_outer_count(what: &str, values: &[usize], outer: usize) -> Result<()> {
    let given = values.len();
    rule!(
        given == outer,
        "there are {given} {what}, but must be {outer}: one for each dimension but the innermost"
    );
    Ok(())
}
