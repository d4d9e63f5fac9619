//! Products of matrices.

use cuda_sys::cublas::{cublasGemmAlgo_t, cublasOperation_t, cudaDataType};

use super::handle::Scalars;
use super::layout::{Fitted, Product};
use super::scalar::Factor;
use super::{Cublas, Matrix, MatrixMut, Mixed, Precision, Scalar, invalid, pointer};
use crate::extend::Work;
use crate::{DeviceSlice, Result, Uses, checked};

impl Cublas {
    /// Enqueues `c = alpha * a * b + beta * c`, where `a` is m × k, `b` is k × n and `c` is m × n, each in
    /// its own layout. If `beta` is 0, what `c` held does not matter, NaN included.
    ///
    /// If `c` is a [batch](MatrixMut::batched), each input is a batch of as many, or one matrix that serves them all.
    #[doc(
        alias = "cublasSgemm",
        alias = "cublasDgemm",
        alias = "cublasGemmStridedBatchedEx",
        alias = "matmul"
    )]
    pub fn gemm<T: Scalar>(
        &self,
        alpha: T,
        a: Matrix<'_, T>,
        b: Matrix<'_, T>,
        beta: T,
        c: MatrixMut<'_, T>,
    ) -> Result<()> {
        self.multiply(alpha.to_cublas_factor(), a, b, beta.to_cublas_factor(), c)
    }

    /// Like [`gemm`](Self::gemm), but the factors are `f32`, and 16-bit inputs can give an `f32` result.
    #[doc(alias = "cublasGemmEx")]
    pub fn gemm_mixed<I: Mixed<O>, O: Scalar>(
        &self,
        alpha: f32,
        a: Matrix<'_, I>,
        b: Matrix<'_, I>,
        beta: f32,
        c: MatrixMut<'_, O>,
    ) -> Result<()> {
        self.multiply(Factor::new(alpha), a, b, Factor::new(beta), c)
    }

    /// Enqueues `y = alpha * a * x + beta * y`, where `a` is one matrix with a column for each element of `x` and
    /// a row for each of `y`. If `beta` is 0, what `y` held does not matter. It never uses TF32.
    #[doc(alias = "cublasSgemv", alias = "cublasDgemv")]
    pub fn gemv<T: Scalar>(
        &self,
        alpha: T,
        a: Matrix<'_, T>,
        x: &DeviceSlice<T>,
        beta: T,
        y: &mut DeviceSlice<T>,
    ) -> Result<()> {
        let (layout, rows, columns) = (a.layout, y.len(), x.len());
        if (layout.rows, layout.columns) != (rows, columns) || layout != layout.batched(1) {
            return Err(invalid(format!(
                "gemv needs one matrix of {rows} × {columns}, as y has {rows} elements and x {columns}, but a is {layout}"
            )));
        }
        // The library's `gemv` has no 16-bit types, conjugates no column-major matrix, and ignores `beta` if `x` is empty.
        let needs_rows = T::CUBLAS_COMPLEX && a.conjugate && !layout.row_major;
        if needs_rows || size_of::<T>() == 2 || rows == 0 || columns == 0 {
            let y = if needs_rows {
                MatrixMut::row_major(y, rows, 1)
            } else {
                MatrixMut::column_major(y, rows, 1)
            };
            return self.with_precision(Precision::Full).gemm(
                alpha,
                a,
                Matrix::column_major(x, columns, 1),
                beta,
                y,
            );
        }
        layout.check_len("a", a.elements.len())?;
        let fitted = layout.fit("a", false)?;
        let (op, (m, n), lda) = (operation(fitted, "a", a)?, fitted.stored(), fitted.leading);
        let (alpha, beta) = (alpha.to_cublas_factor(), beta.to_cublas_factor());
        let declare = declare(a.elements, x, y);
        let (a, x, y) = (pointer("a", a.elements)?, pointer("x", x)?, pointer("y", y)?);
        self.enqueue(Scalars::Host, declare, |handle| {
            macro_rules! call {
                ($gemv:ident) => {
                    checked::$gemv(
                        handle,
                        op,
                        m,
                        n,
                        alpha.as_ptr(),
                        a.cast(),
                        lda,
                        x.cast(),
                        1,
                        beta.as_ptr(),
                        y.cast(),
                        1,
                    )
                };
            }
            // SAFETY: the sizes fit the elements, which have this type, and cuBLAS reads the factors before it returns.
            unsafe {
                match T::CUBLAS_TYPE {
                    cudaDataType::CUDA_R_32F => call!(cublasSgemv_v2),
                    cudaDataType::CUDA_R_64F => call!(cublasDgemv_v2),
                    cudaDataType::CUDA_C_32F => call!(cublasCgemv_v2),
                    _ => call!(cublasZgemv_v2),
                }
            }
        })
    }

    /// The factors have the type that `I` is computed in.
    fn multiply<I: Scalar, O: Scalar>(
        &self,
        mut alpha: Factor,
        a: Matrix<'_, I>,
        b: Matrix<'_, I>,
        beta: Factor,
        c: MatrixMut<'_, O>,
    ) -> Result<()> {
        a.layout.check_len("a", a.elements.len())?;
        b.layout.check_len("b", b.elements.len())?;
        c.layout.check_len("c", c.elements.len())?;
        let product = Product::new("gemm", [a.layout, b.layout, c.layout], "c")?;
        let Product { left, right, out, count, .. } = product;
        let declare = declare(a.elements, b.elements, c.elements);
        let ((a_name, a), (b_name, b)) = product.order(("a", a), ("b", b));
        let (op_a, op_b) = (operation(left, a_name, a)?, operation(right, b_name, b)?);
        let (mut a, mut b, c) =
            (pointer(a_name, a.elements)?, pointer(b_name, b.elements)?, pointer("c", c.elements)?);
        let (m, n, k, lda, ldb, ldc) =
            (out.rows, out.columns, left.columns, left.leading, right.leading, out.leading);
        if k == 0 {
            // An empty sum only scales `c`. Its factors are not read, but may not be null.
            (alpha, a, b) = (Factor::ZERO, c, c);
        }
        let (input, output, any) = (I::CUBLAS_TYPE, O::CUBLAS_TYPE, cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT);
        let compute = self.precision().compute_type(input);
        let is_plain = count == 1
            && (input == cudaDataType::CUDA_R_64F
                || input == cudaDataType::CUDA_R_32F && self.precision() == Precision::Full);
        let call = |handle| {
            macro_rules! call {
                ($gemm:ident) => {
                    checked::$gemm(
                        handle,
                        op_a,
                        op_b,
                        m,
                        n,
                        k,
                        alpha.as_ptr(),
                        a.cast(),
                        lda,
                        b.cast(),
                        ldb,
                        beta.as_ptr(),
                        c.cast(),
                        ldc,
                    )
                };
            }
            // SAFETY: each layout fits its elements, no two results overlap, and cuBLAS reads the factors before it
            // returns.
            unsafe {
                match (count, input) {
                    _ if m == 0 || n == 0 || count == 0 => Ok(()),
                    (_, cudaDataType::CUDA_R_32F) if is_plain => call!(cublasSgemm_v2),
                    _ if is_plain => call!(cublasDgemm_v2),
                    (1, _) => checked::cublasGemmEx(
                        handle,
                        op_a,
                        op_b,
                        m,
                        n,
                        k,
                        alpha.as_ptr(),
                        a,
                        input,
                        lda,
                        b,
                        input,
                        ldb,
                        beta.as_ptr(),
                        c,
                        output,
                        ldc,
                        compute,
                        any,
                    ),
                    // The general routine of cuBLAS 13.1 refuses some of these whose inputs overlap.
                    (_, cudaDataType::CUDA_C_32F) if self.precision() == Precision::Full => {
                        checked::cublasCgemmStridedBatched(
                            handle,
                            op_a,
                            op_b,
                            m,
                            n,
                            k,
                            alpha.as_ptr(),
                            a.cast(),
                            lda,
                            left.batch_stride,
                            b.cast(),
                            ldb,
                            right.batch_stride,
                            beta.as_ptr(),
                            c.cast(),
                            ldc,
                            out.batch_stride,
                            count,
                        )
                    }
                    _ => checked::cublasGemmStridedBatchedEx(
                        handle,
                        op_a,
                        op_b,
                        m,
                        n,
                        k,
                        alpha.as_ptr(),
                        a,
                        input,
                        lda,
                        left.batch_stride,
                        b,
                        input,
                        ldb,
                        right.batch_stride,
                        beta.as_ptr(),
                        c,
                        output,
                        ldc,
                        out.batch_stride,
                        count,
                        compute,
                        any,
                    ),
                }
            }
        };
        // Programs rely on a plain product to cost their graphs no memory, and to use a workspace that they have set.
        match is_plain {
            true => self.submit(Work::Capturable, declare, call),
            false => self.enqueue(Scalars::Host, declare, call),
        }
    }
}

/// The operation on the input `name`, with its conjugation.
fn operation<T: Scalar>(fitted: Fitted, name: &str, matrix: Matrix<'_, T>) -> Result<cublasOperation_t> {
    match fitted.operation {
        plain if !(T::CUBLAS_COMPLEX && matrix.conjugate) => Ok(plain),
        cublasOperation_t::CUBLAS_OP_T => Ok(cublasOperation_t::CUBLAS_OP_C),
        _ => Err(invalid(format!(
            "{name} is an adjoint, so it must be stored in the same order as c: cuBLAS conjugates only while it transposes"
        ))),
    }
}

fn declare<I: Scalar, O: Scalar>(
    a: &DeviceSlice<I>,
    b: &DeviceSlice<I>,
    out: &DeviceSlice<O>,
) -> impl Fn(&mut Uses<'_, '_>) {
    move |uses| {
        uses.read(a);
        uses.read(b);
        uses.write(out);
    }
}
