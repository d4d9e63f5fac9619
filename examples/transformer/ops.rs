//! Operations as a tensor library has them: each allocates its output, and some upload a shape.

use cuda_wrap::cublas::{Cublas, Matrix, MatrixMut};
use cuda_wrap::{DeviceSlice, LaunchConfig, Result, SharedBuffer, Stream};
use cuda_wrap_examples::transformer::Kernels;
use half::bf16;

use crate::weights::{HEAD, POSITIONS, WIDTH};

pub type Tensor = SharedBuffer<bf16>;
/// The token and its position.
pub type Step = DeviceSlice<[u32; 2]>;

/// The operations are `unsafe`, as they trust the sizes of their inputs. A real library would check them.
pub struct Ops {
    pub stream: Stream,
    kernels: Kernels,
    blas: Cublas,
}

/// Allocates `$len` elements, names them `$out`, and launches one thread for each.
macro_rules! op {
    ($ops:ident.$kernel:ident, $len:expr, |$out:ident| $args:expr) => {{
        let len = $len;
        let mut output = $ops.stream.uninit(len)?;
        let $out = &mut output;
        $ops.kernels.$kernel.launch(&$ops.stream, LaunchConfig::covering(len), $args)?;
        Ok(output.into_shared())
    }};
}

#[expect(unsafe_op_in_unsafe_fn, reason = "each function is little more than its launches")]
impl Ops {
    pub fn new(stream: Stream) -> Result<Self> {
        Ok(Self { kernels: Kernels::load(stream.context())?, blas: Cublas::new(&stream)?, stream })
    }

    /// # Safety
    ///
    /// The tables have rows of `WIDTH` for the step's token and position.
    pub unsafe fn embed(&self, step: &Step, tokens: &Tensor, positions: &Tensor) -> Result<Tensor> {
        op!(self.embed, WIDTH, |out| (step, tokens, positions, out, WIDTH as u32))
    }

    /// # Safety
    ///
    /// `x` has fewer than 2³² elements.
    pub unsafe fn normalize(&self, x: &Tensor) -> Result<Tensor> {
        op!(self.normalize, x.len(), |out| (x, out, x.len() as u32))
    }

    /// # Safety
    ///
    /// `residual` has an element for each row of the weights.
    pub unsafe fn linear(&self, weights: &Tensor, x: &Tensor, residual: Option<&Tensor>) -> Result<Tensor> {
        let rows = weights.len() / x.len();
        let shape = self.stream.enqueue_upload(&[rows as u32, x.len() as u32])?;
        op!(self.linear, rows, |out| (&shape, weights, x, residual, out))
    }

    /// # Safety
    ///
    /// As for `normalize`.
    pub unsafe fn gate(&self, x: &Tensor) -> Result<Tensor> {
        op!(self.gate, x.len() / 2, |out| (x, out, x.len() as u32 / 2))
    }

    /// Adds the step's key and value to the cache, and attends to all of it. Each head is one matrix of a batch.
    ///
    /// # Safety
    ///
    /// `qkv` has `3 * WIDTH` elements. The cache has a row for the step's position, and no other thread uses it.
    pub unsafe fn attend(&self, step: &Step, qkv: &Tensor, cache: &Tensor) -> Result<Tensor> {
        let (query, key_and_value, n) = (qkv.part(..WIDTH)?, qkv.part(WIDTH..)?, WIDTH as u32);
        let args = (step, &key_and_value, cache.as_mut_unchecked(), 2 * n);
        self.kernels.append.launch(&self.stream, LaunchConfig::covering(2 * WIDTH), args)?;

        // A row of the cache has the keys of all heads and then their values, so the heads' matrices interleave.
        let (heads, values) = (WIDTH / HEAD, cache.slice(WIDTH..)?);
        let by_head = |first| {
            Matrix::row_major(first, POSITIONS, HEAD).with_stride(2 * WIDTH).batched_with_stride(heads, HEAD)
        };
        let mut scores = self.stream.uninit::<f32>(heads * POSITIONS)?;
        self.blas.gemm_mixed(
            (HEAD as f32).sqrt().recip(),
            Matrix::row_major(&query, 1, HEAD).batched(heads),
            by_head(cache).transposed(),
            0.0,
            MatrixMut::row_major(&mut scores, 1, POSITIONS).batched(heads),
        )?;
        let (weights, mut out) = (self.softmax(step, &scores)?, self.stream.uninit(WIDTH)?);
        self.blas.gemm(
            bf16::ONE,
            Matrix::row_major(&weights, 1, POSITIONS).batched(heads),
            by_head(&values),
            bf16::ZERO,
            MatrixMut::row_major(&mut out, 1, HEAD).batched(heads),
        )?;
        Ok(out.into_shared())
    }

    /// # Safety
    ///
    /// `scores` has whole rows of `POSITIONS`, and the step's position is below that.
    unsafe fn softmax(&self, step: &Step, scores: &DeviceSlice<f32>) -> Result<Tensor> {
        let (n, width) = (scores.len() as u32, POSITIONS as u32);
        op!(self.softmax, scores.len(), |out| (step, scores, out, n, width))
    }
}
