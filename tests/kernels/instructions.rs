//! Runs each form in `instructions.txt` over edge-case operands.
//!
//! On a GPU, every answer is compared with the simulator's. Everywhere, the simulator's answers must have the
//! digest in the table, so that a change shows without a GPU.
//!
//! To work on a difference without the GPU, name a folder in `CUDA_WRAP_TEST_ANSWERS`. A run on a GPU saves its
//! answers there, and a run on the simulator compares with them.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use cuda_wrap::Version;

use crate::driver::{Driver, Module, line};
use crate::operands::{Kind, cases};
use crate::support::{self, Test};

const TABLE: &str = include_str!("instructions.txt");
/// How many differences of one form are printed.
const SHOWN: usize = 6;

pub fn tests() -> Vec<Test> {
    let rows = TABLE.lines().filter(|row| !row.is_empty() && !row.starts_with("//"));
    let test = |row: &'static str| {
        let (digest, pattern) = row.split_once(' ').expect("a row starts with its digest");
        support::named(&format!("instructions::{pattern}"), move || check(digest, pattern))
            .needs("driver 12.1, for PTX ISA 8.1", || {
                cuda_wrap::driver_version().unwrap() >= Version::new(12, 1)
            })
    };
    rows.map(test).collect()
}

/// Every choice among the `<a|b>` of a pattern. A leading `<16|32>:` chooses what each `#` stands for.
pub fn expand(pattern: &str) -> Vec<String> {
    let Some((before, rest)) = pattern.split_once('<') else {
        return vec![
            pattern.split_once(": ").map_or(pattern.to_owned(), |(choice, form)| form.replace('#', choice)),
        ];
    };
    let (choices, after) = rest.split_once('>').expect("the choice is closed");
    choices.split('|').flat_map(|choice| expand(&format!("{before}{choice}{after}"))).collect()
}

/// A kernel that runs `form` with one case in each thread, and the cases.
fn kernel(index: usize, form: &str) -> (String, Vec<[u64; 4]>) {
    let (mut loads, mut kinds) = (String::new(), Vec::new());
    let mut pieces = form.split('$');
    let mut body = pieces.next().unwrap().to_owned();
    for (at, piece) in pieces.enumerate() {
        let (name, rest) =
            piece.split_at(piece.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(piece.len()));
        let kind = Kind::named(name);
        let (bits, offset) = (kind.bits, 8 * at);
        match bits {
            1 => writeln!(
                loads,
                ".reg .pred in{at}; ld.global.b32 t, [from+{offset}]; setp.ne.b32 in{at}, t, 0;"
            ),
            _ => writeln!(loads, ".reg .b{bits} in{at}; ld.global.b{bits} in{at}, [from+{offset}];"),
        }
        .unwrap();
        body += &format!("in{at}{rest}");
        kinds.push(kind);
    }
    let stores = [
        ("r16", "st.global.b16 [to], r16;"),
        ("r32", "st.global.b32 [to], r32;"),
        ("r64", "st.global.b64 [to], r64;"),
        ("high", "st.global.b32 [to+4], high;"),
        ("P", "@P st.global.b8 [to+6], 1;"),
        ("Q", "@Q st.global.b8 [to+7], 1;"),
    ];
    let stores: String =
        stores.iter().filter(|(result, _)| form.contains(result)).map(|(_, store)| *store).collect();
    let text = format!(
        ".entry k{index}(.param .u64 cases, .param .u64 answers) {{
        .reg .pred P, Q; .reg .b16 r16; .reg .b32 r32, high, t, u, own; .reg .b64 r64, from, to, w;
        .shared .b64 slots[32];
        mov.u32 t, %ctaid.x; mov.u32 u, %tid.x; mad.lo.u32 t, t, 32, u; mov.u32 own, slots; mad.lo.u32 own, u, 8, own;
        ld.param.u64 from, [cases]; mad.wide.u32 from, t, 32, from;
        ld.param.u64 to, [answers]; mad.wide.u32 to, t, 8, to;
        {loads}{body};\n{stores} }}\n"
    );
    (text.replace(" / ", " | "), cases(&kinds))
}

fn answers(driver: Driver, kernels: &[(String, Vec<[u64; 4]>)]) -> Vec<u64> {
    let texts: String = kernels.iter().map(|(text, _)| text.as_str()).collect();
    let module =
        Module::load(driver, format!(".version 8.1\n.target sm_90\n.address_size 64\n{texts}").as_bytes());
    let run = |(index, (_, cases)): (usize, &(String, Vec<[u64; 4]>))| {
        let answers = module.zeros::<u64>(cases.len());
        module.run(
            &format!("k{index}"),
            line(cases.len() as u32 / 32, 32),
            &[&module.upload(cases), &answers],
        );
        answers.read()
    };
    kernels.iter().enumerate().flat_map(run).collect()
}

pub fn digest(words: impl Iterator<Item = u64>) -> String {
    let state =
        words.fold(1_u64, |state, word| (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29));
    format!("{:08x}", (state ^ state >> 32) as u32)
}

/// The answers of a GPU, if there is one or they were saved.
fn reference(pattern: &str, kernels: &[(String, Vec<[u64; 4]>)]) -> Option<Vec<u64>> {
    let folder = env::var_os("CUDA_WRAP_TEST_ANSWERS");
    let file = folder.map(|folder| Path::new(&folder).join(digest(pattern.bytes().map(u64::from))));
    if support::simulated() {
        let bytes = fs::read(file?).expect("a GPU's answers were saved");
        return Some(bytes.chunks(8).map(|word| u64::from_le_bytes(word.try_into().unwrap())).collect());
    }
    let answers = answers(Driver::Chosen, kernels);
    if let Some(file) = file {
        fs::write(file, answers.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    }
    Some(answers)
}

/// By how many units in the last place the answers of a form may differ.
fn tolerance(form: &str) -> u64 {
    match () {
        () if !form.contains(".approx") && !form.contains(".full") => 0,
        () if form.contains("r16") => 1,
        () if form.contains("r64") => 1 << 33,
        () if form.contains("tanh") => 1 << 12,
        () => 16,
    }
}

fn check(pinned: &str, pattern: &str) {
    let forms = expand(pattern);
    let kernels: Vec<_> = forms.iter().enumerate().map(|(index, form)| kernel(index, form)).collect();
    let real = reference(pattern, &kernels);
    let simulated = answers(Driver::Simulator, &kernels);
    if let Some(real) = real {
        assert_eq!(real.len(), simulated.len());
        let (mut pairs, mut report) = (real.into_iter().zip(&simulated), String::new());
        for (form, (_, cases)) in forms.iter().zip(&kernels) {
            let different = cases
                .iter()
                .zip(&mut pairs)
                .filter(|(_, (real, ours))| real.abs_diff(**ours) > tolerance(form));
            let different: Vec<_> = different.collect();
            for (case, (real, ours)) in different.iter().step_by(different.len().div_ceil(SHOWN).max(1)) {
                let (case, count) = (&case[..form.matches('$').count()], different.len());
                writeln!(report, "{form} of {case:x?}: GPU {real:x}, simulator {ours:x} (one of {count})")
                    .unwrap();
            }
        }
        assert!(report.is_empty(), "\n{report}");
    }
    assert_eq!(digest(simulated.into_iter()), pinned, "the digest of {pattern}");
}
