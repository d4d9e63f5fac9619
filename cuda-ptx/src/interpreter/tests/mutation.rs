//! Damaged input gives an error or a program that runs to some end. It never panics or hangs.

use fastrand::Rng;

use super::*;

const WORDS: &str = "0 -1 1 3 32 64 255 4294967295 0x7fffffffffffffff 0f7FC00000 1e999 _ { } [ ] ( ) , ; | ! \" /* \u{e9} \
    b8 s8 u16 s16x2 f16 f16x2 bf16 f32 s64 b128 pred v2 v4 v8 shared local param const reg sat ftz wide hi cc \
    mov st ld cvt div rem shl shr bfe bfi prmt fns set selp neg bra exit ret call alloca stackrestore vote";

/// `CUDA_SIM_TEST_ROUNDS` asks for a longer search.
pub(super) fn rounds() -> u64 {
    std::env::var("CUDA_SIM_TEST_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap())
}

/// Cuts text into words and single other characters.
pub(super) fn pieces(text: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || "%_$".contains(letter);
    let pieces = text.split_inclusive(|letter| !is_word(letter));
    let halves = pieces
        .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|l| !is_word(l)).len())));
    halves.filter(|piece| !piece.is_empty()).collect()
}

#[test]
fn damaged_text() {
    let (sample, words) = (pieces(SAMPLE), WORDS.split(' ').collect::<Vec<_>>());
    let places: Vec<_> = (0..sample.len()).filter(|at| !sample[*at].trim().is_empty()).collect();
    let (mut refused, mut ran) = (0, 0);
    for seed in 0..rounds() {
        let (mut random, mut damaged) = (Rng::with_seed(seed), sample.clone());
        for _ in 0..random.usize(1..3) {
            let [at, other] = [(); 2].map(|()| places[random.usize(..places.len())]);
            let alike = places
                .iter()
                .map(|at| sample[*at])
                .filter(|piece| piece.chars().next() == sample[at].chars().next());
            match random.u8(..16) {
                0 => damaged[at..].fill(""),
                1..3 => damaged[at] = "",
                3..5 => damaged[at] = sample[other],
                5..10 => damaged[at] = words[random.usize(..words.len())],
                _ => damaged[at] = random.choice(alike.collect::<Vec<_>>()).unwrap(),
            }
        }
        match Program::parse(&damaged.concat(), 13000) {
            Ok(program) if program.kernels.is_empty() => {}
            Ok(program) => ran += u64::from(run(&program, 2, 4, 20_000).is_ok()),
            Err(error) => refused += u64::from(error.log.contains("line")),
        }
    }
    assert!(refused > rounds() / 4 && ran > rounds() / 20, "{refused} were refused and {ran} ran");
}
