//! What is done for a whole row gives the same as what is done for each thread.

use fastrand::Rng;

use super::super::code::Operation;
use super::super::row::{LANES, Row};
use super::*;
use crate::ptx::Type;

/// Instructions, their types, and what their operands are: `t` has that type, `w` is twice as wide, `p` is a predicate
/// and a number is a width.
const FORMS: &[(&str, &str, &str)] = &[
    ("add sub min max mul.lo div rem", "s16 u16 s32 u32 s64 u64", "t t t"),
    ("mad.lo", "s16 u32 s32 u64", "t t t t"),
    ("mul.hi", "s16 u16 s32 u32", "t t t"),
    ("mad.hi", "s16 u32 s32", "t t t t"),
    ("mul.wide", "s16 u16 s32 u32", "w t t"),
    ("mad.wide", "s16 s32 u32", "w t t w"),
    ("abs neg", "s16 s32 s64", "t t"),
    ("and or xor", "b16 b32 b64", "t t t"),
    ("not mov", "b16 b32 b64", "t t"),
    ("shl", "b16 b32 b64", "t t 32"),
    ("shr", "b16 s16 u32 s32 u64 s64", "t t 32"),
    ("shf.l.wrap shf.r.wrap", "b32", "t t t t"),
    ("selp", "b32 f64", "t t t p"),
    ("cvta.global cvta.to.global cvta.shared cvta.to.shared cvta.local cvta.to.local", "u64", "t t"),
    ("setp.eq setp.ne setp.lt setp.le setp.gt setp.ge", "s16 u16 s32 u32 s64 u64 f32 f64", "p t t"),
    ("setp.lo setp.ls setp.hi setp.hs", "u32 u64", "p t t"),
    ("setp.equ setp.neu setp.ltu setp.geu", "f32 f64", "p t t"),
    ("add sub.rn mul div.rn min max", "f32 ftz.f32 f64", "t t t"),
    ("div.full div.approx", "f32 ftz.f32", "t t t"),
    ("setp.lt setp.eq", "ftz.f32", "p t t"),
    ("fma.rn", "f32 ftz.f32 f64", "t t t t"),
    ("rcp.rn sqrt.rn rsqrt.approx neg abs", "f32 ftz.f32 f64", "t t"),
    ("rcp.approx sqrt.approx sin.approx cos.approx lg2.approx ex2.approx", "f32 ftz.f32", "t t"),
    ("cvt.s8 cvt.u8 cvt.s16 cvt.u32 cvt.s32 cvt.u64 cvt.s64", "s16 u16 s32 u32 s64 u64", "64 t"),
    ("cvt.rn.f32 cvt.rn.f64", "s16 s32 u32 s64 u64", "64 t"),
    ("cvt.rzi.s32 cvt.rzi.u32 cvt.rni.s16 cvt.rmi.u8 cvt.rpi.s64 cvt.rzi.u64", "f32 f64", "64 t"),
    (
        "cvt.rzi.f32 cvt.rni.f32 cvt.rmi.ftz.f32 cvt.rpi.ftz.s32 cvt.sat.f32 cvt.f64 cvt.ftz.f64",
        "f32",
        "64 t",
    ),
    ("cvt.rzi.f64 cvt.rmi.f64 cvt.sat.f64 cvt.rn.f32 cvt.rn.ftz.f32", "f64", "64 t"),
];

/// Any bits, but often those of a small integer or of a float at some edge.
fn operand(random: &mut Rng) -> u64 {
    let (near, high) = (random.i64(-2..3) as u64, random.u64(..) << 32);
    let floats =
        [0.0, 0.5, 1.0, 2.5, 2147483648.0, f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, random.f32() * 99.0];
    let float = random.choice(floats).unwrap() * random.choice([1.0, -1.0]).unwrap();
    match random.u8(..7) {
        0 => random.u64(..),
        1 => (1_u64 << random.u32(..64)).wrapping_add(near),
        2 => random.i64(-70..70) as u64,
        3 => high | random.u64(..70),
        4 | 5 => high | u64::from(float.to_bits().wrapping_add(near as u32)),
        _ => f64::from(float).to_bits().wrapping_add(near),
    }
}

fn compare(instruction: &str, result_bits: u32, random: &mut Rng) {
    let registers = ".reg .b16 x16; .reg .b32 x32; .reg .b64 x64; .reg .pred x1;";
    let program =
        Program::parse(&format!("{HEADER}.entry k() {{ {registers} {instruction}; }}"), 13000).unwrap();
    let code = program.code(&program.kernels[0]);
    let Operation::Compute { formula, vectorised: Some(vectorised), .. } = &code.steps[0].operation else {
        panic!("`{instruction}` has no formula for rows")
    };
    let (sources, mut answered) = (instruction.matches(',').count(), 0);
    for _ in 0..40 {
        let mut row = |index| Row([(); LANES].map(|()| if index < sources { operand(random) } else { 0 }));
        let (mut out, a, b, c) = (Row::ZERO, row(0), row(1), row(2));
        let left = vectorised(&mut out, &a, &b, &c);
        for lane in (0..LANES).filter(|lane| left.mask(*lane) == 0) {
            let (ours, defined) = (out[lane], formula(a[lane], b[lane], c[lane], 0));
            let case = [a[lane], b[lane], c[lane], ours, defined];
            assert_eq!((ours ^ defined) << (64 - result_bits), 0, "`{instruction}`: {case:#x?}");
            answered += 1;
        }
    }
    assert!(answered > 100, "`{instruction}` answered {answered} times");
}

#[test]
fn formulas_for_rows_give_the_defined_bits() {
    let mut random = Rng::with_seed(1);
    for (names, types, operands) in FORMS {
        for (name, ty) in names.split(' ').flat_map(|name| types.split(' ').map(move |ty| (name, ty))) {
            let bits = Type::named(ty.trim_start_matches("ftz.")).unwrap().bits;
            let widths = operands.split(' ').map(|kind| match kind {
                "t" => bits,
                "w" => 2 * bits,
                "p" => 1,
                width => width.parse().unwrap(),
            });
            let registers: Vec<_> = widths.clone().map(|width| format!("x{width}")).collect();
            compare(
                &format!("{name}.{ty} {}", registers.join(", ")),
                widths.clone().next().unwrap(),
                &mut random,
            );
        }
    }
    compare("mov.b64 x64, {x32, x32}", 64, &mut random);
    compare("mov.b32 x32, {x16, x16}", 32, &mut random);
}

#[test]
fn one_stray_thread_of_a_warp_faults_and_an_inactive_one_does_not() {
    for (space, start) in [("global", "%rd0"), ("shared", "s")] {
        for (stray, cause) in
            [("-4", "illegal"), ("256", "illegal"), ("0x80000000", "illegal"), ("2", "misaligned")]
        {
            for access in [format!("ld.{space}.u32 %r1, [%rd1]"), format!("st.{space}.u32 [%rd1], 7")] {
                let text = |guard: &str| {
                    kernel(&format!(
                        ".shared .align 4 .b8 s[256]; setp.eq.u32 %p0, %r0, 19; mul.wide.u32 %rd1, %r0, 4;
                        @%p0 mov.u64 %rd1, {stray}; mov.u64 %rd2, {start}; add.u64 %rd1, %rd1, %rd2; {guard} {access};"
                    ))
                };
                let outcome = |guard| run(&Program::parse(&text(guard), 13000).unwrap(), 1, 32, 10_000);
                assert_mentions(outcome("").unwrap_err(), &["thread (19,0,0)", cause, space]);
                let out = outcome("@!%p0").unwrap();
                let stored = |thread| access.starts_with("st.global") && thread < 32 && thread != 19;
                assert!(
                    (0..64).all(|thread| out[thread] == 7 * u32::from(stored(thread))),
                    "{access}: {out:?}"
                );
            }
        }
    }
}

#[test]
fn the_threads_of_a_warp_may_reach_different_spaces_in_one_instruction() {
    let text = kernel(
        ".shared .align 4 .b8 s[128]; mul.wide.u32 %rd1, %r0, 4; cvta.shared.u64 %rd2, s;
        setp.lt.u32 %p0, %r0, 20; selp.u64 %rd2, %rd2, %rd0, %p0; add.u64 %rd2, %rd2, %rd1;
        st.u32 [%rd2], %r0; ld.u32 %r1, [%rd2]; add.u64 %rd1, %rd1, %rd0; st.u32 [%rd1+128], %r1;",
    );
    let out = run(&Program::parse(&text, 13000).unwrap(), 1, 32, 10_000).unwrap();
    assert_eq!(out, [0; 20].into_iter().chain(20..32).chain(0..32).collect::<Vec<_>>());
}
