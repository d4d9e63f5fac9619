//! Instructions made of the parts of others are refused, or run to some end on operands at the edges of their types.

use fastrand::Rng;

use super::mutation::rounds;
use super::*;

const FORMS: &str = include_str!("forms.ptx");
const BEFORE: &str = ".global .align 16 .b8 g[64]; .const .b32 c = 7; .extern .func (.param .b64 r) malloc(.param .b64 n);
    .func (.reg .b32 r) f(.reg .b32 a) { mov.b32 r, a; } .func (.reg .v2 .b32 r) fv(.reg .v2 .b32 a) { mov.v2.b32 r, a; }
    .entry k(.param .u64 out) { .shared .align 128 .b8 s[4096]; .local .align 16 .b8 l[64]; .param .b64 a;
    .reg .pred %p<3>; .reg .b16 %h<3>; .reg .b32 %r<3>, %s; .reg .b64 %d<3>, %g; .reg .b128 %q; .reg .v2 .b32 %v;
    ld.param.u64 %g, [out]; mov.u32 %s, s; T: .branchtargets L, L;";
const EDGES: &str = "0 1 2 7 16 31 32 33 64 255 -1 0x7fff 0x8000 0x7c00 0x7fffffff 0x80000000 0xffffffff 0x7f800000 \
    0x7fffffffffffffff 0x8000000000000000 0x7ff0000000000000 0x7fefffffffffffff 0x7bff7bff7f7f7f7f";

#[derive(Clone)]
struct Form<'a> {
    /// The opcode and the modifiers.
    words: Vec<&'a str>,
    operands: Vec<&'a str>,
}

/// The forms put a space after a comma only between operands.
fn forms() -> Vec<Form<'static>> {
    let lines = FORMS.lines().filter(|line| !line.starts_with("//"));
    let form = |line: &'static str| {
        let (name, operands) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        Form { words: name.split('.').collect(), operands: operands.split(", ").collect() }
    };
    lines.flat_map(|line| line.split_terminator(';')).map(form).collect()
}

fn text(random: &mut Rng, form: &Form<'_>) -> String {
    let (mut text, edges) = (HEADER.to_owned() + BEFORE, EDGES.split(' ').collect::<Vec<_>>());
    for at in 0..3 {
        let value = edges[random.usize(..edges.len())];
        text += &format!("mov.b64 %d{at}, {value}; cvt.u32.u64 %r{at}, %d{at}; cvt.u16.u64 %h{at}, %d{at};");
    }
    format!("{text}\n{} {};\nL: }}", form.words.join("."), form.operands.join(", "))
}

/// Inserts, removes or replaces an item, which is not among the first `kept`.
fn splice<'a>(random: &mut Rng, items: &mut Vec<&'a str>, kept: usize, others: &[&'a str]) {
    let (at, other) = (random.usize(kept..=items.len()), others[random.usize(..others.len())]);
    match random.u8(..6) {
        0 if at < items.len() => drop(items.remove(at)),
        1.. if at < items.len() => items[at] = other,
        _ => items.insert(at, other),
    }
}

#[test]
fn every_form_loads() {
    for form in forms() {
        let text = text(&mut Rng::with_seed(0), &form);
        let program = Program::parse(&text, 13000).unwrap_or_else(|error| panic!("{error}"));
        let fault = run(&program, 1, 32, 100_000).err().map(|fault| fault.to_string()).unwrap_or_default();
        assert!(!fault.contains("unsupported"), "{fault}");
    }
}

#[test]
fn mixed_forms() {
    let (forms, edges) = (forms(), EDGES.split(' ').collect::<Vec<_>>());
    let (mut refused, mut ran) = (0, 0);
    for seed in 0..rounds() {
        let mut random = Rng::with_seed(seed);
        let at = random.usize(..forms.len());
        let mut form = forms[at].clone();
        for _ in 0..random.usize(..4) {
            // Neighbours are of one family, so their parts are more likely to fit.
            let near = (at + random.usize(..8)).saturating_sub(4) % forms.len();
            let other = &forms[if random.bool() { near } else { random.usize(..forms.len()) }];
            match random.u8(..8) {
                0 => form.words[0] = other.words[0],
                1 => form.operands = other.operands.clone(),
                2 => splice(&mut random, &mut form.operands, 0, &edges),
                3 | 4 => splice(&mut random, &mut form.operands, 0, &other.operands),
                _ => splice(&mut random, &mut form.words, 1, &other.words),
            }
        }
        let (text, threads) = (text(&mut random, &form), [32, 32, 32, 5][random.usize(..4)]);
        let outcome =
            std::panic::catch_unwind(|| Some(run(&Program::parse(&text, 13000).ok()?, 1, threads, 100_000)));
        match outcome.unwrap_or_else(|_| panic!("seed {seed}: {text}")) {
            Some(result) => ran += u64::from(result.is_ok()),
            None => refused += 1,
        }
    }
    assert!(refused > rounds() / 4 && ran > rounds() / 5, "{refused} were refused and {ran} ran");
}

/// Each thread counts its way through a random graph of branches, with loops that have several entries.
#[test]
fn every_thread_follows_its_own_path() {
    for seed in 0..rounds() / 30 {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(1..12);
        let blocks: Vec<_> = (0..count).map(|_| (1 << random.u32(..8), random.usize(..=count))).collect();
        let mut body = String::from("mov.u32 %r1, %r0; mov.u32 %r2, 0;");
        for (at, (bit, target)) in blocks.iter().enumerate() {
            body += &format!(
                "b{at}: mad.lo.u32 %r1, %r1, 77, {at}; add.u32 %r2, %r2, 1; and.b32 %r3, %r1, {bit};
                setp.lt.u32 %p0, %r2, 40; setp.ne.and.u32 %p0, %r3, 0, %p0; @%p0 bra b{target};"
            );
        }
        body += &format!("b{count}: mad.wide.u32 %rd1, %r0, 4, %rd0; st.u32 [%rd1], %r1;");
        let walk = |mut value: u32| {
            let (mut at, mut turns) = (0, 0);
            while let Some(&(bit, target)) = blocks.get(at) {
                (value, turns) = (value.wrapping_mul(77).wrapping_add(at as u32), turns + 1);
                at = if turns < 40 && value & bit != 0 { target } else { at + 1 };
            }
            value
        };
        let out = run(&Program::parse(&kernel(&body), 13000).unwrap(), 1, 64, 1 << 24).unwrap();
        assert_eq!(out, (0..64).map(walk).collect::<Vec<_>>(), "seed {seed}");
    }
}
