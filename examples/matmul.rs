//! Squares matrices with a 2-D kernel, and shows what a 1-D launch of it silently leaves undone.

use cuda_wrap::{Context, Device, LaunchConfig, Result};
use cuda_wrap_examples::matmul;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let context = Device::get(0)?.create_context()?;
    // The context is current inside the scope, as C code would want, and is popped however that ends.
    context.scope(|| show(&context))?;
    context.close()?;
    assert!(Context::stack()?.is_empty());
    Ok(())
}

fn show(context: &Context) -> Result<()> {
    let matrix = [vec![1, 2], vec![3, 4]];
    let squared = square(context, &matrix, LaunchConfig::covering((2, 2)))?;
    assert_eq!(squared, [[7, 10], [15, 22]]);
    println!("{squared:?}");

    // Four threads in a line all have y = 0, so they compute the first row alone, and nothing fails.
    let wrong = square(context, &matrix, LaunchConfig::new(1, 4))?;
    assert_eq!(wrong, [[7, 10], [0, 0]]);
    println!("a 1-D launch of as many threads silently gives {wrong:?}");

    // `covering` takes the problem's own shape, and rounds the grid up to whole blocks.
    for n in [1, 17, 33] {
        let matrix: Vec<Vec<i64>> =
            (0..n).map(|i| (0..n).map(|j| (i * n + j) as i64 % 19 - 7).collect()).collect();
        let config = LaunchConfig::covering((n, n));
        assert_eq!(square(context, &matrix, config)?, square_on_cpu(&matrix));
        let ([x, y, _], [width, height, _]) = (config.grid(), config.block());
        println!("{n} × {n} in {x} × {y} blocks of {width} × {height} matches the CPU");
    }
    Ok(())
}

fn square(context: &Context, matrix: &[Vec<i64>], config: LaunchConfig) -> Result<Vec<Vec<i64>>> {
    let matmul = matmul::Kernels::load(context)?.matmul;
    let (stream, n) = (context.stream()?, matrix.len());
    let (input, mut output) = (stream.upload(&matrix.concat())?, stream.zeros::<i64>(n * n)?);
    // SAFETY: both buffers hold n × n elements, and `matmul` skips the threads beyond them.
    unsafe { matmul.launch(&stream, config, (&input, &input, &mut output, n as u32))? };
    Ok(stream.download(&output)?.chunks(n).map(<[i64]>::to_vec).collect())
}

fn square_on_cpu(matrix: &[Vec<i64>]) -> Vec<Vec<i64>> {
    let element = |row: &[i64], j: usize| row.iter().zip(matrix).map(|(left, right)| left * right[j]).sum();
    matrix.iter().map(|row| (0..row.len()).map(|j| element(row, j)).collect()).collect()
}
