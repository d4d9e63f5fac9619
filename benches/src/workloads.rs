//! What a tensor library does: every op allocates its output, and some upload a shape first.

use std::cell::Cell;
use std::convert::Infallible;
use std::ptr;

use cuda_wrap::cuda_sys::driver::{CUdeviceptr, CUfunction};
use cuda_wrap::{Buffer, DeviceSlice, Kernel, LaunchConfig, Result, Stream};
use cudarc::driver::{CudaFunction, CudaSlice, DriverError, PushKernelArg};

use crate::raw::{Driver, ok};
use crate::table::{Who, compare, repeat};
use crate::{Failure, Rig, launches};

const TRANSFORMER: &str = include_str!("../../kernels/transformer.ptx");
const LAYERS: usize = 24;
/// So small that the host's work decides, as it does when a model decodes one token at a time.
const WIDTH: usize = 32;

fn cudarc_config(threads: usize) -> cudarc::driver::LaunchConfig {
    cudarc::driver::LaunchConfig {
        grid_dim: (1, 1, 1),
        block_dim: (threads as u32, 1, 1),
        shared_mem_bytes: 0,
    }
}

/// The floor has its memory already, and leaves it to the driver to stage the shape.
pub fn ops(rig: &Rig) -> Result<(), Failure> {
    const BATCH: usize = 400;
    const LEN: usize = 1024;
    let (Rig { stream, raw, cudarc, .. }, kernel, shape) = (rig, launches::nothing(rig)?, [1_u64; 8]);
    let function = cudarc.context().load_module(launches::PTX.into())?.load_function("nothing")?;
    let (slab, queue) = (rig.context.zeros::<f32>(LEN)?, stream.as_raw());
    let (mut x, mut a) = (stream.zeros::<f32>(LEN)?, cudarc.alloc_zeros::<f32>(LEN)?);
    for (work, uploads) in
        [("An op: allocate, launch, drop the input", false), ("The same with a 64-byte upload", true)]
    {
        // SAFETY: the kernel does nothing, so nothing is read.
        let ours = || unsafe {
            let _shape = uploads.then(|| stream.enqueue_upload(&shape).unwrap());
            let mut y = stream.uninit(LEN).unwrap();
            kernel.launch(stream, LaunchConfig::new(1, 32), (&x, &x, &mut y, 1)).unwrap();
            x = y;
        };
        // SAFETY: as above, and the shape fits the slab.
        let floor = || unsafe {
            if uploads {
                ok((raw.cuMemcpyHtoDAsync_v2)(
                    slab.as_raw(),
                    shape.as_ptr().cast(),
                    size_of_val(&shape),
                    queue,
                ));
            }
            raw.launch(kernel.as_raw(), queue, slab.as_raw());
        };
        // SAFETY: as above.
        let with_cudarc = || unsafe {
            let _shape = uploads.then(|| cudarc.clone_htod(&shape).unwrap());
            let mut b = cudarc.alloc::<f32>(LEN).unwrap();
            cudarc
                .launch_builder(&function)
                .arg(&a)
                .arg(&a)
                .arg(&mut b)
                .arg(&1_u32)
                .launch(cudarc_config(32))
                .unwrap();
            a = b;
        };
        let finish = || stream.synchronize().unwrap();
        compare(
            work,
            61,
            BATCH,
            None,
            &mut [
                (Who::Us, &mut repeat(BATCH, ours, finish)),
                (Who::Raw, &mut repeat(BATCH, floor, finish)),
                (Who::Cudarc, &mut repeat(BATCH, with_cudarc, || cudarc.synchronize().unwrap())),
            ],
        );
    }
    Ok(())
}

/// The kernels of the example `transformer`, on one library. Tensors hold the bits of `bf16`.
trait Backend {
    type Tensor;
    type Error;

    /// Runs `normalize`, or `gate` if the output is half as long as `x`.
    fn map(&self, x: &Self::Tensor, len: usize) -> Result<Self::Tensor, Self::Error>;

    /// Uploads the shape, and runs `linear` with as many rows as `residual` has elements.
    fn linear(&self, x: &Self::Tensor, residual: &Self::Tensor) -> Result<Self::Tensor, Self::Error>;

    /// A decoder's step without its attention: 6 launches and 3 uploads for each layer.
    fn step(&self, input: &Self::Tensor, bias: &Self::Tensor) -> Result<Self::Tensor, Self::Error> {
        (0..LAYERS).try_fold(self.map(input, WIDTH)?, |x, _| {
            let x = self.linear(&self.map(&x, WIDTH)?, &x)?;
            let hidden = self.map(&self.linear(&self.map(&x, WIDTH)?, bias)?, WIDTH)?;
            self.linear(&hidden, &x)
        })
    }
}

type Map = Kernel<(*const u16, *mut u16, u32)>;
type Linear = Kernel<(*const u32, *const u16, *const u16, *const u16, *mut u16)>;

struct Ours<'a> {
    stream: &'a Stream,
    maps: [Map; 2],
    linear: Linear,
    weights: &'a DeviceSlice<u16>,
}

impl Backend for Ours<'_> {
    type Tensor = Buffer<u16>;
    type Error = cuda_wrap::Error;

    fn map(&self, x: &Buffer<u16>, len: usize) -> Result<Buffer<u16>> {
        let (kernel, config) = (&self.maps[usize::from(len < x.len())], LaunchConfig::new(1, len as u32));
        // SAFETY: the kernel reads `x`, and writes all of the output.
        unsafe {
            let mut out = self.stream.uninit(len)?;
            kernel.launch(self.stream, config, (x, &mut out, len as u32)).map(|()| out)
        }
    }

    fn linear(&self, x: &Buffer<u16>, residual: &Buffer<u16>) -> Result<Buffer<u16>> {
        let rows = residual.len() as u32;
        let shape = self.stream.enqueue_upload(&[rows, x.len() as u32])?;
        // SAFETY: the weights are large enough for this shape, and the kernel writes all of the output.
        unsafe {
            let mut out = self.stream.uninit(residual.len())?;
            let args = (&shape, self.weights, x, residual, &mut out);
            self.linear.launch(self.stream, LaunchConfig::new(1, rows), args).map(|()| out)
        }
    }
}

struct Cudarc<'a> {
    stream: &'a std::sync::Arc<cudarc::driver::CudaStream>,
    maps: [CudaFunction; 2],
    linear: CudaFunction,
    weights: CudaSlice<u16>,
}

impl Backend for Cudarc<'_> {
    type Tensor = CudaSlice<u16>;
    type Error = DriverError;

    fn map(&self, x: &CudaSlice<u16>, len: usize) -> Result<CudaSlice<u16>, DriverError> {
        let (mut launch, n) =
            (self.stream.launch_builder(&self.maps[usize::from(len < x.len())]), len as u32);
        // SAFETY: as on our side.
        unsafe {
            let mut out = self.stream.alloc(len)?;
            launch.arg(x).arg(&mut out).arg(&n).launch(cudarc_config(len))?;
            Ok(out)
        }
    }

    fn linear(&self, x: &CudaSlice<u16>, residual: &CudaSlice<u16>) -> Result<CudaSlice<u16>, DriverError> {
        let (rows, mut launch) = (residual.len(), self.stream.launch_builder(&self.linear));
        let shape = self.stream.clone_htod(&[rows as u32, x.len() as u32])?;
        // SAFETY: as on our side.
        unsafe {
            let mut out = self.stream.alloc(rows)?;
            launch
                .arg(&shape)
                .arg(&self.weights)
                .arg(x)
                .arg(residual)
                .arg(&mut out)
                .launch(cudarc_config(rows))?;
            Ok(out)
        }
    }
}

/// Raw calls that allocate nothing: each tensor is the next part of one block.
struct Floor<'a> {
    ours: &'a Ours<'a>,
    raw: &'a Driver,
    next: Cell<CUdeviceptr>,
}

impl Floor<'_> {
    /// Each tensor gets this many bytes.
    const PART: usize = 512;

    fn take(&self) -> CUdeviceptr {
        self.next.replace(self.next.get() + Self::PART as CUdeviceptr)
    }

    /// # Safety
    ///
    /// The parameters fit the kernel. One of 32 bits is the low half of its number.
    unsafe fn launch<const N: usize>(&self, kernel: CUfunction, threads: usize, mut params: [u64; N]) {
        let (mut params, stream) =
            (params.each_mut().map(|at| ptr::from_mut(at).cast()), self.ours.stream.as_raw());
        let (launch, params) = (self.raw.cuLaunchKernel, params.as_mut_ptr());
        // SAFETY: the caller's promise.
        ok(unsafe { launch(kernel, 1, 1, 1, threads as u32, 1, 1, 0, stream, params, ptr::null_mut()) });
    }
}

impl Backend for Floor<'_> {
    type Tensor = (CUdeviceptr, usize);
    type Error = Infallible;

    fn map(&self, &(x, x_len): &Self::Tensor, len: usize) -> Result<Self::Tensor, Infallible> {
        let (kernel, out) = (self.ours.maps[usize::from(len < x_len)].as_raw(), self.take());
        // SAFETY: as on our side.
        unsafe { self.launch(kernel, len, [x, out, len as u64]) };
        Ok((out, len))
    }

    fn linear(&self, x: &Self::Tensor, &(residual, rows): &Self::Tensor) -> Result<Self::Tensor, Infallible> {
        let (Ours { stream, linear, weights, .. }, shape, out) = (self.ours, self.take(), self.take());
        let dims = [rows as u32, x.1 as u32];
        // SAFETY: as on our side, and the driver has read `dims` when the copy returns.
        unsafe {
            ok((self.raw.cuMemcpyHtoDAsync_v2)(
                shape,
                dims.as_ptr().cast(),
                size_of_val(&dims),
                stream.as_raw(),
            ));
            self.launch(linear.as_raw(), rows, [shape, weights.as_raw(), x.0, residual, out]);
        }
        Ok((out, rows))
    }
}

/// Each step ends with the download of its result, from which a decoder picks the next token.
pub fn decode(rig: &Rig) -> Result<(), Failure> {
    const BATCH: usize = 5;
    let Rig { context, stream, raw, cudarc, .. } = rig;
    // Numbers from 1/128 to 1/64.
    let numbers = |len| Vec::from_iter((0..len).map(|index| 0x3c00 + (index * 37 % 128) as u16));
    let (weights, input, bias) = (numbers(2 * WIDTH * WIDTH), numbers(WIDTH), numbers(2 * WIDTH));

    let (module, our_weights) = (context.load_ptx(TRANSFORMER)?, stream.upload(&weights)?);
    let maps = [module.kernel("normalize")?, module.kernel("gate")?];
    let ours = Ours { stream, maps, linear: module.kernel("linear")?, weights: &our_weights };
    let (x, b) = (stream.upload(&input)?, stream.upload(&bias)?);
    let eager = || stream.download(&ours.step(&x, &b).unwrap()).unwrap();

    let module = cudarc.context().load_module(TRANSFORMER.into())?;
    let maps = [module.load_function("normalize")?, module.load_function("gate")?];
    let (linear, weights) = (module.load_function("linear")?, cudarc.clone_htod(&weights)?);
    let theirs = Cudarc { stream: cudarc, maps, linear, weights };
    let (y, c) = (cudarc.clone_htod(&input)?, cudarc.clone_htod(&bias)?);
    let with_cudarc = || cudarc.clone_dtoh(&theirs.step(&y, &c).unwrap()).unwrap();

    let block = context.zeros::<u8>((1 + 9 * LAYERS) * Floor::PART)?;
    let floor = || {
        let floor = Floor { ours: &ours, raw, next: Cell::new(block.as_raw()) };
        let Ok((out, len)) = floor.step(&(x.as_raw(), x.len()), &(b.as_raw(), b.len()));
        let mut host = vec![0_u16; len];
        // SAFETY: both ends have these bytes, and a copy to ordinary memory has finished on return.
        ok(unsafe { (raw.cuMemcpyDtoHAsync_v2)(host.as_mut_ptr().cast(), out, 2 * len, stream.as_raw()) });
        host
    };

    assert_eq!([eager(), floor()], [with_cudarc(), with_cudarc()]);
    let (mut us, mut them) =
        (repeat(BATCH, || _ = eager(), || ()), repeat(BATCH, || _ = with_cudarc(), || ()));
    let mut floor = repeat(BATCH, || _ = floor(), || ());
    let contenders =
        &mut [(Who::Us, &mut us as _), (Who::Raw, &mut floor as _), (Who::Cudarc, &mut them as _)];
    compare("A decode step, eager", 41, BATCH, None, contenders);

    let (mut graph, output) = stream.capture_with(|| ours.step(&x, &b))?;
    let (executable, finish) = (graph.as_raw(), || stream.synchronize().unwrap());
    // SAFETY: the graph keeps its memory.
    let mut us = repeat(BATCH, || (unsafe { graph.launch(stream) }.unwrap(), finish()).1, || ());
    // SAFETY: as above, and nothing else runs meanwhile.
    let replay = || unsafe {
        ok((raw.cuGraphLaunch)(executable, stream.as_raw()));
        ok((raw.cuStreamSynchronize)(stream.as_raw()));
    };
    let contenders = &mut [(Who::Us, &mut us as _), (Who::Raw, &mut repeat(BATCH, replay, || ()) as _)];
    compare("A decode step as a graph", 101, BATCH, None, contenders);
    assert_eq!(stream.download(&output)?, eager());
    Ok(())
}
