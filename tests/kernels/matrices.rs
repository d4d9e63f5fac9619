//! Runs each form of the tensor cores in `matrices.txt`, as `instructions.rs` does with its table.

use std::fmt::Write;

use crate::driver::{Driver, Module, line};
use crate::instructions::{digest, expand};
use crate::numbers;
use crate::support::{self, Test};

const TABLE: &str = include_str!("matrices.txt");
/// The most registers that a form reads, and that it writes.
const INPUTS: usize = 24;
const OUTPUTS: usize = 8;
const MEMORY_BYTES: usize = 8192;

/// What the numbers of one warp are like.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Numbers {
    Similar,
    /// Many zeros, and exponents far apart.
    Scattered,
    /// Products about as small as a subnormal sum.
    Tiny,
    /// Sums that overflow, and a few infinities and NaNs.
    Huge,
    Zeros,
}

const NUMBERS: [Numbers; 5] =
    [Numbers::Similar, Numbers::Scattered, Numbers::Tiny, Numbers::Huge, Numbers::Zeros];

pub fn tests() -> Vec<Test> {
    let rows = TABLE.lines().filter(|row| !row.is_empty() && !row.starts_with("//"));
    let test = |row: &'static str| {
        let (digest, pattern) = row.split_once(' ').expect("a row starts with its digest");
        support::named(&format!("matrices::{pattern}"), move || check(digest, pattern))
    };
    rows.map(test).collect()
}

/// A float with fields of these widths. It is a factor, unless it `is_sum`.
fn float(random: u64, (exponent_bits, fraction_bits): (u32, u32), kind: Numbers, is_sum: bool) -> u64 {
    let (top, bias) = ((1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
    let (chance, spread) = (random & 0xff, random >> 8);
    let exponent = match kind {
        Numbers::Similar => bias - 3 + spread % 7,
        Numbers::Scattered if chance < 150 => 0,
        Numbers::Scattered => bias - 14 + spread % 21,
        Numbers::Tiny if is_sum || exponent_bits == 5 => (spread % 8).saturating_sub(3),
        Numbers::Tiny => bias / 2 - 12 + spread % 10,
        Numbers::Huge if chance < 2 => top,
        Numbers::Huge if is_sum => top - 1 - spread % 3,
        Numbers::Huge => bias + bias / 2 - spread % 4,
        Numbers::Zeros => 0,
    };
    let is_whole = kind == Numbers::Zeros || chance == 0 || (exponent == 0 && chance < 128);
    let fraction = if is_whole { 0 } else { random >> (64 - fraction_bits) };
    // The products of a sum have one sign often enough to show the sign of a zero.
    let sign = if kind == Numbers::Zeros { u64::from(chance < 250) } else { random >> 11 & 1 };
    (sign << exponent_bits | exponent) << fraction_bits | fraction
}

/// The content of a register for a fragment of this type.
fn register(random: &mut impl Iterator<Item = u64>, ty: &str, kind: Numbers, is_sum: bool) -> u64 {
    let mut next = |fields| float(random.next().unwrap(), fields, kind, is_sum);
    match ty {
        "f16" => next((5, 10)) << 16 | next((5, 10)),
        "bf16" => next((8, 7)) << 16 | next((8, 7)),
        "tf32" | "f32" => next((8, 23)),
        "f64" => next((11, 52)),
        "s32" if kind == Numbers::Huge => 0x7fff_ff00 + random.next().unwrap() % 0x200,
        _ => random.next().unwrap() >> 32,
    }
}

/// The text of a kernel, and for each register that it reads the type and whether it belongs to C.
type Kernel<'a> = (String, Vec<(&'a str, bool)>);

/// A kernel that runs `form` in each warp.
fn kernel(index: usize, form: &str) -> Kernel<'_> {
    let mut pieces = form.split('$');
    let (mut before, mut body, mut types) = (String::new(), pieces.next().unwrap().to_owned(), Vec::new());
    for (operand, piece) in pieces.enumerate() {
        let (ty, rest) = piece.split_once('*').expect("a fragment has a size");
        let (count, rest) = rest.split_at(1);
        let name = |element| {
            if matches!(ty, "out" | "wide") {
                return format!("{ty}{element}");
            }
            let (at, bits) = (types.len(), if ty == "f64" { 64 } else { 32 });
            writeln!(before, ".reg .b{bits} in{at}; ld.global.b{bits} in{at}, [inputs+{}];", 8 * at).unwrap();
            types.push((ty, operand == 3));
            format!("in{at}")
        };
        write!(body, "{{{}}}{rest}", (0..count.parse().unwrap()).map(name).collect::<Vec<_>>().join(","))
            .unwrap();
    }
    let (result, bits) = if form.contains("$wide") { ("wide", 64) } else { ("out", 32) };
    let each = |text: &dyn Fn(usize) -> String| (0..OUTPUTS).map(text).collect::<String>();
    let clear = each(&|at| format!("mov.b{bits} {result}{at}, 0;"));
    let keep = each(&|at| format!("st.global.b{bits} [outputs+{}], {result}{at};", 8 * at));
    let copy = |label: &str, from: &str, to: &str| {
        format!(
            "mul.wide.u32 at, lane, 16; {label}: add.u64 from, {from}, at; add.u64 to, {to}, at; ld.v2.b64 pair, [from];
            st.v2.b64 [to], pair; add.u64 at, at, 512; setp.lt.u64 more, at, {MEMORY_BYTES}; @more bra {label}; bar.sync 0;"
        )
    };
    let uses_tile = ["tile", "generic", "[row"].iter().any(|name| form.contains(name));
    let [fill, drain] = [copy("fill", "memory", "generic"), copy("drain", "generic", "memory")]
        .map(|text| if uses_tile { text } else { String::new() });
    let text = format!(
        ".entry k{index}(.param .u64 p0, .param .u64 p1, .param .u64 p2) {{
        .shared .align 128 .b8 tile[{MEMORY_BYTES}]; .reg .b32 out<{OUTPUTS}>, lane, row, t; .reg .v2 .b64 pair;
        .reg .b64 wide<{OUTPUTS}>, inputs, outputs, memory, generic, at, from, to; .reg .pred more;
        mov.u32 lane, %tid.x; mov.u32 t, %ctaid.x; mad.lo.u32 t, t, 32, lane;
        ld.param.u64 inputs, [p0]; mad.wide.u32 inputs, t, 8 * {INPUTS}, inputs;
        ld.param.u64 outputs, [p1]; mad.wide.u32 outputs, t, 8 * {OUTPUTS}, outputs;
        ld.param.u64 memory, [p2]; cvta.shared.u64 generic, tile;
        mul.lo.u32 row, lane, 7; and.b32 row, row, 31; mov.u32 t, tile; mad.lo.u32 row, row, 48, t;
        {before}{clear}{fill}\n{body};\nbar.sync 0; {drain}{keep} }}\n"
    );
    (text, types)
}

/// The result registers of each thread after each form, and then the memory.
fn answers(driver: Driver, forms: &[String]) -> Vec<Vec<u64>> {
    let kernels: Vec<_> = forms.iter().enumerate().map(|(index, form)| kernel(index, form)).collect();
    let texts: String = kernels.iter().map(|(text, _)| text.as_str()).collect();
    let module =
        Module::load(driver, format!(".version 8.0\n.target sm_90\n.address_size 64\n{texts}").as_bytes());
    let run = |(index, (form, (_, types))): (usize, (&String, &Kernel<'_>))| {
        let (is_product, mut random) = (form.matches('$').count() == 4, numbers(index as u64));
        let kinds = if is_product { &NUMBERS[..] } else { &NUMBERS[..1] };
        let mut inputs = vec![[0; INPUTS]; 32 * kinds.len()];
        for (thread, inputs) in inputs.iter_mut().enumerate() {
            for (input, &(ty, is_sum)) in inputs.iter_mut().zip(types) {
                *input = register(&mut random, ty, kinds[thread / 32], is_sum);
            }
        }
        let memory =
            module.upload(&random.take(if is_product { 1 } else { MEMORY_BYTES / 8 }).collect::<Vec<_>>());
        let outputs = module.zeros::<u64>(inputs.len() * OUTPUTS);
        module.run(
            &format!("k{index}"),
            line(kinds.len() as u32, 32),
            &[&module.upload(&inputs), &outputs, &memory],
        );
        // Which NaN an `f64` is, is left open.
        let settle =
            |bits| if form.contains("$wide") && f64::from_bits(bits).is_nan() { u64::MAX } else { bits };
        outputs.read().into_iter().map(settle).chain(memory.read()).collect()
    };
    forms.iter().zip(&kernels).enumerate().map(run).collect()
}

fn check(pinned: &str, pattern: &str) {
    let forms = expand(pattern);
    let simulated = answers(Driver::Simulator, &forms);
    if !support::simulated() {
        let mut report = String::new();
        for ((form, real), ours) in forms.iter().zip(answers(Driver::Chosen, &forms)).zip(&simulated) {
            for (kind, (real, ours)) in
                NUMBERS.iter().zip(real.chunks(32 * OUTPUTS).zip(ours.chunks(32 * OUTPUTS)))
            {
                let different: Vec<_> =
                    (0..).zip(real.iter().zip(ours)).filter(|(_, (real, ours))| real != ours).collect();
                if let count @ 1.. = different.len() {
                    let shown = &different[..count.min(3)];
                    writeln!(
                        report,
                        "{form}: {count} differ for {kind:?}; (place, (GPU, simulator)): {shown:x?}"
                    )
                    .unwrap();
                }
            }
        }
        assert!(report.is_empty(), "\n{report}");
    }
    assert_eq!(digest(simulated.into_iter().flatten()), pinned, "the digest of {pattern}");
}
