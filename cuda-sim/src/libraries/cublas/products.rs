//! `gemm` and `gemv`.

use std::ffi::c_longlong;

use cuda_sys::cublas::{
    cublasComputeType_t as Compute, cublasGemmAlgo_t, cublasHandle_t, cublasOperation_t as Op, cudaDataType,
};

use super::handle::Blas;
use super::matrix::{Matrices, Product};
use super::number::Type;
use super::vectors::contiguous;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

fn multiply(
    sim: &mut Sim,
    handle: cublasHandle_t,
    product: Product,
    [alpha, beta]: [Pointer; 2],
    count: usize,
) -> Status {
    let (blas, ty) = (Blas::of(sim, handle)?, product.c.ty.wide());
    let (alpha, beta) = (blas.scalar(alpha, ty)?, blas.scalar(beta, ty)?);
    blas.launch(sim, move |memory| {
        let (alpha, beta) = (alpha.get(memory)?, beta.get(memory)?);
        (0..count).try_for_each(|at| product.c.write(memory, at, &product.compute(memory, at, alpha, beta)?))
    })
}

/// Checks that a compute type goes with the scalars' type, and tells whether it allows TF32.
pub(crate) fn allows_tf32(compute: Compute, scalars: Type) -> Status<bool> {
    match (compute, scalars) {
        (Compute::CUBLAS_COMPUTE_32F, Type::F32 | Type::C32) => Ok(false),
        (Compute::CUBLAS_COMPUTE_32F_FAST_TF32, Type::F32 | Type::C32) => Ok(true),
        (Compute::CUBLAS_COMPUTE_64F, Type::F64 | Type::C64) => Ok(false),
        _ => Err(NOT_SUPPORTED),
    }
}

#[rustfmt::skip]
pub(crate) fn cublasGemmStridedBatchedEx(
    sim: &mut Sim, handle: cublasHandle_t, op_a: Op, op_b: Op, m: c_int, n: c_int, k: c_int, alpha: Pointer,
    a: Pointer, a_type: cudaDataType, lda: c_int, a_stride: c_longlong,
    b: Pointer, b_type: cudaDataType, ldb: c_int, b_stride: c_longlong, beta: Pointer,
    c: Pointer, c_type: cudaDataType, ldc: c_int, c_stride: c_longlong,
    count: c_int, compute: Compute, _: cublasGemmAlgo_t,
) -> Status {
    let (input, output) = (Type::of(a_type)?, Type::of(c_type)?);
    let tf32 = allows_tf32(compute, input.wide())?;
    ensure(a_type == b_type && [input, input.wide()].contains(&output), NOT_SUPPORTED)?;
    ensure(!tf32 || input == input.wide(), NOT_SUPPORTED)?;
    // cuBLAS 13.1 refuses many such batches, by no documented rule.
    let overlaps = |stride, rows: c_int| (1..i64::from(rows) * i64::from(k)).contains(&stride);
    ensure(tf32 || a_type != cudaDataType::CUDA_C_32F || !overlaps(a_stride, m) && !overlaps(b_stride, n), NOT_SUPPORTED)?;
    let product = Product {
        a: Matrices { batch_stride: a_stride, ..Matrices::new(a, input, op_a, (m, k), lda)? },
        b: Matrices { batch_stride: b_stride, ..Matrices::new(b, input, op_b, (k, n), ldb)? },
        c: Matrices { batch_stride: c_stride, ..Matrices::new(c, output, Op::CUBLAS_OP_N, (m, n), ldc)? },
        tf32,
    };
    multiply(sim, handle, product, [alpha, beta], count.try_into().map_err(|_| INVALID_VALUE)?)
}

#[rustfmt::skip]
pub(crate) fn cublasGemmEx(
    sim: &mut Sim, handle: cublasHandle_t, op_a: Op, op_b: Op, m: c_int, n: c_int, k: c_int, alpha: Pointer,
    a: Pointer, a_type: cudaDataType, lda: c_int, b: Pointer, b_type: cudaDataType, ldb: c_int, beta: Pointer,
    c: Pointer, c_type: cudaDataType, ldc: c_int, compute: Compute, algorithm: cublasGemmAlgo_t,
) -> Status {
    cublasGemmStridedBatchedEx(
        sim, handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c, c_type, ldc, 0,
        1, compute, algorithm,
    )
}

#[rustfmt::skip]
pub(crate) fn cublasCgemmStridedBatched(
    sim: &mut Sim, handle: cublasHandle_t, op_a: Op, op_b: Op, m: c_int, n: c_int, k: c_int, alpha: Pointer,
    a: Pointer, lda: c_int, a_stride: c_longlong, b: Pointer, ldb: c_int, b_stride: c_longlong, beta: Pointer,
    c: Pointer, ldc: c_int, c_stride: c_longlong, count: c_int,
) -> Status {
    let ty = Type::of(cudaDataType::CUDA_C_32F)?;
    let product = Product {
        a: Matrices { batch_stride: a_stride, ..Matrices::new(a, ty, op_a, (m, k), lda)? },
        b: Matrices { batch_stride: b_stride, ..Matrices::new(b, ty, op_b, (k, n), ldb)? },
        c: Matrices { batch_stride: c_stride, ..Matrices::new(c, ty, Op::CUBLAS_OP_N, (m, n), ldc)? },
        tf32: false,
    };
    multiply(sim, handle, product, [alpha, beta], count.try_into().map_err(|_| INVALID_VALUE)?)
}

macro_rules! typed {
    ($($letter:ident $ty:ident $compute:ident;)*) => { paste::paste! { $(
        pub(crate) fn [<cublas $letter gemm_v2>](
            sim: &mut Sim, handle: cublasHandle_t, op_a: Op, op_b: Op, m: c_int, n: c_int, k: c_int,
            alpha: Pointer, a: Pointer, lda: c_int, b: Pointer, ldb: c_int, beta: Pointer, c: Pointer, ldc: c_int,
        ) -> Status {
            let (ty, compute, any) = (cudaDataType::$ty, Compute::$compute, cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT);
            cublasGemmEx(sim, handle, op_a, op_b, m, n, k, alpha, a, ty, lda, b, ty, ldb, beta, c, ty, ldc, compute, any)
        }

        /// Unlike `gemm`, it leaves `y` alone if `a` is empty.
        pub(crate) fn [<cublas $letter gemv_v2>](
            sim: &mut Sim, handle: cublasHandle_t, op: Op, m: c_int, n: c_int, alpha: Pointer, a: Pointer,
            lda: c_int, x: Pointer, x_step: c_int, beta: Pointer, y: Pointer, y_step: c_int,
        ) -> Status {
            contiguous(sim, &[x_step, y_step])?;
            let (ty, plain) = (Type::of(cudaDataType::$ty)?, Op::CUBLAS_OP_N);
            let (rows, columns) = if op == plain { (m, n) } else { (n, m) };
            let product = Product {
                a: Matrices::new(a, ty, op, (rows, columns), lda)?,
                b: Matrices::new(x, ty, plain, (columns, 1), columns.max(1))?,
                c: Matrices::new(y, ty, plain, (rows, 1), rows.max(1))?,
                tf32: false,
            };
            multiply(sim, handle, product, [alpha, beta], (m > 0 && n > 0).into())
        }
    )* } };
}

typed! {
    S CUDA_R_32F CUBLAS_COMPUTE_32F;
    D CUDA_R_64F CUBLAS_COMPUTE_64F;
    C CUDA_C_32F CUBLAS_COMPUTE_32F;
    Z CUDA_C_64F CUBLAS_COMPUTE_64F;
}
