//! Draws a turned chessboard: from a texture over pitched memory, through a surface, into an array, and from a
//! texture over that array into letters.

use cuda_wrap::{AddressMode, Device, FilterMode, LaunchConfig, Rows, Sampling};
use cuda_wrap_examples::texture;

const SIDE: usize = 32;
const TILE: [u8; 4] = [0, 255, 255, 0];
const PALETTE: &[u8] = b" .:-=+*#%@";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cuda_sim::select_driver()?;
    let context = Device::get(0)?.primary_context()?;
    let (first, second) = (context.stream()?, context.stream()?);
    let texture::Kernels { turn, draw } = texture::Kernels::load(&context)?;

    // Four bytes, which the texture blends, repeats for ever, and gives as floats from 0 to 1.
    let smooth = Sampling::new().with_filter(FilterMode::Linear);
    let tiled = smooth.with_address(AddressMode::Wrap).with_normalized_coordinates().with_normalized_values();
    let mut pixels = context.pitched_zeros::<u8>(2, 2)?;
    first.copy_2d(Rows::new(&TILE, 2, 2)?, pixels.rows_mut())?;
    let tile = pixels.texture(tiled)?;

    let mut canvas = context.array_zeros::<f32>(&[SIDE, SIDE])?;
    let (mut to_paint, painted) = (canvas.surface()?, canvas.texture(smooth)?);
    // A texture keeps its memory alive, so this array needs no name.
    let palette = context
        .array_from(PALETTE, &[PALETTE.len()])?
        .texture(Sampling::new().with_normalized_coordinates())?;

    let (side, (cosine, sine)) = (SIDE as u32, (1.8, 0.6));
    let (config, mut letters) = (LaunchConfig::covering((SIDE, SIDE)), second.zeros(SIDE * SIDE / 2)?);
    // SAFETY: the kernels get the types and the sizes that they expect.
    unsafe {
        turn.launch(&first, config, (&tile, &mut to_paint, side, cosine, sine))?;
        // The surface and the texture share an array, so this stream waits for the other.
        draw.launch(&second, config, (&painted, &palette, &mut letters, side))?;
    }
    for line in second.download(&letters)?.chunks(SIDE) {
        println!("|{}|", str::from_utf8(line)?);
    }

    let mut worst = 0f32;
    for (index, brightness) in second.download_array(&canvas)?.into_iter().enumerate() {
        let [u, v] = [index % SIDE, index / SIDE].map(|at| (at as f32 + 0.5) / SIDE as f32 - 0.5);
        worst = worst.max((brightness - on_the_cpu(cosine * u - sine * v, sine * u + cosine * v)).abs());
    }
    // A texture unit rounds its weights to 1/256.
    assert!(worst < 3.0 / 256.0, "a pixel is {worst} off");
    println!("all {} pixels match the CPU, to {worst:.4}", SIDE * SIDE);
    Ok(())
}

fn on_the_cpu(u: f32, v: f32) -> f32 {
    // How much the second column, or row, counts.
    let [x, y] = [u, v].map(|at| 1.0 - ((2.0 * at - 0.5).rem_euclid(2.0) - 1.0).abs());
    let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
    TILE.iter().zip(weights).map(|(&pixel, weight)| f32::from(pixel) / 255.0 * weight).sum()
}
