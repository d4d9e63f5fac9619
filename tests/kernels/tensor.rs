use crate::driver::{Module, line};
use crate::{Check, checks, values};

pub const CHECKS: &[Check] = checks![tensor_products];

fn tensor_products(module: &Module) {
    // Small whole numbers, so that no sum is rounded.
    let input = values(3 * 1024, |bits| (bits % 11) as f32 - 5.0);
    for (kernel, rows, columns, by_rows) in [
        ("tensor_square", 16, 16, [true, false, true]),
        ("tensor_tall", 32, 8, [false, true, true]),
        ("tensor_wide", 8, 32, [true, true, false]),
    ] {
        let place = |matrix: usize, row: usize, column: usize| {
            if by_rows[matrix] { 32 * row + column } else { 32 * column + row }
        };
        let element = |matrix, row, column| input[1024 * matrix + place(matrix, row, column)];
        let mut expected = input[2048..].to_vec();
        for (row, column) in (0..rows * columns).map(|at| (at / columns, at % columns)) {
            let product: f32 = (0..16).map(|k| element(0, row, k) * element(1, k, column)).sum();
            expected[place(2, row, column)] = 2.0 * (product + element(2, row, column));
        }
        let out = module.zeros::<f32>(1024);
        module.run(kernel, line(1, 32), &[&module.upload(&input), &out]);
        assert_eq!(out.read(), expected, "{kernel}");
    }
}
