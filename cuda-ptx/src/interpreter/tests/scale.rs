//! Loading takes memory and work in proportion to the text, whatever its shape.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;

/// The bytes that a thread has allocated.
#[derive(Clone, Copy, Debug)]
struct Usage {
    now: isize,
    peak: isize,
    /// Freed ones too, so this follows the work done.
    total: isize,
}

const NOTHING: Usage = Usage { now: 0, peak: 0, total: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(NOTHING) };
}

fn count(change: isize) {
    let Usage { now, peak, total } = USAGE.get();
    USAGE.set(Usage { now: now + change, peak: peak.max(now + change), total: total + change.max(0) });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to the system's allocator, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.realloc(block, layout, size) }
    }
}

/// The peak and the total that loading allocates, for each byte of the text.
fn cost(text: &str) -> (f64, f64) {
    USAGE.set(NOTHING);
    Program::parse(text, 13000).unwrap();
    let Usage { peak, total, .. } = USAGE.get();
    (peak as f64 / text.len() as f64, total as f64 / text.len() as f64)
}

/// `pattern` for each number below `count`, which stands for `#`, with `^` for the next.
fn each(count: usize, pattern: &str) -> String {
    (0..count).map(|at| pattern.replace('#', &at.to_string()).replace('^', &(at + 1).to_string())).collect()
}

const OWN: &str = ".shared .b8 s; .reg .b32 r; mov.b32 r, s;";

/// The name of a shape, and its text for a size.
type Shape = (&'static str, fn(usize) -> String);

const SHAPES: &[Shape] = &[
    ("kernels that call a hub", |n| {
        let (callees, calls) = (each(n, ".func f#() { ret; }"), each(n, "call f#;"));
        format!("{callees} .func hub() {{ {calls} }} {}", each(n, ".entry k#() { call hub; }"))
    }),
    ("the same, all with shared variables", |n| {
        let (callees, calls) = (each(n, &format!(".func f#() {{ {OWN} }}")), each(n, "call f#;"));
        format!(
            "{callees} .func hub() {{ {calls} }} {}",
            each(n, &format!(".entry k#() {{ {OWN} call hub; }}"))
        )
    }),
    ("kernels that call indirectly", |n| {
        each(n, &format!(".func f#() {{ {OWN} }} .entry k#() {{ .reg .b64 f; call f; }}"))
    }),
    ("a kernel at each link of two chains", |n| {
        let links = format!(".func a^() {{ {OWN} call a#; }} .func b^() {{ {OWN} call b#; }}");
        format!(".func a0() {{}} .func b0() {{}} {}", each(n, &(links + ".entry k#() { call a#; call b#; }")))
    }),
    ("a kernel at each link of a ring", |n| {
        let links =
            each(n, &format!(".func f^(); .func f#() {{ {OWN} call f^; }} .entry k#() {{ call f#; }}"));
        format!("{links} .func f{n}() {{ call f0; }}")
    }),
    ("instructions", |n| kernel(&each(n, "ld.global.u32 %r1, [%rd0+#]; add.u32 %r1, %r1, 1;"))),
    ("short instructions", |n| kernel(&each(8 * n, "ret;"))),
    ("nested loops", |n| {
        kernel(&(each(n, "l#: @%p0 bra l^;") + &each(n + 1, "@%p1 bra l#;") + &format!("l{n}:")))
    }),
    ("blocks", |n| kernel(&each(8 * n, "{}"))),
    ("registers", |n| kernel(&each(n, ".reg .b32 r#; mov.b32 r#, 0;"))),
    ("variables", |n| each(n, ".global .u32 g# = #;")),
    ("initialisers", |n| {
        format!(".global .u64 g; .global .u64 all[] = {{ {} 0 }};", each(n, "#, generic(g),"))
    }),
];

#[test]
fn every_shape_of_text_costs_in_proportion_to_its_size() {
    for &(name, shape) in SHAPES {
        let text = |size| {
            Some(shape(size))
                .map(|text| if text.starts_with(HEADER) { text } else { HEADER.to_owned() + &text })
        };
        let [(_, small), (peak, large)] = [250, 2000].map(|size| cost(&text(size).unwrap()));
        assert!(peak < 13.0, "{name}: {peak:.1} bytes for each of the text");
        assert!(large < 1.5 * small, "{name}: the work for each byte grew from {small:.1} to {large:.1}");
    }
}

#[test]
fn counts_are_limited() {
    let tables = format!("l: t: .branchtargets {} l; {}", each(4095, "l,"), each(1025, "brx.idx %r0, t;"));
    for (body, cause) in [
        (format!("mov.b32 %r1, {{ {} }};", each(5000, "%r1,")), "4096 operands"),
        (format!("ret{};", each(40, ".uni")), "32 modifiers"),
        (tables, "4194304 targets"),
    ] {
        assert_mentions(Program::parse(&kernel(&body), 13000).unwrap_err(), &["line 6", cause]);
    }
}

/// Compares with a plain search from each kernel.
#[test]
fn a_kernel_has_the_shared_variables_that_its_calls_reach() {
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let (count, functions, kernels) = (random.usize(1..300), 24, 8);
        let variables: Vec<_> = (0..count).map(|_| (1 << random.u8(..7), random.usize(..40))).collect();
        let mut text = HEADER.to_owned() + &each(functions, ".func f#();");
        for (index, (alignment, size)) in variables.iter().enumerate() {
            let (linkage, size) =
                if *size == 0 { (".extern", String::new()) } else { ("", size.to_string()) };
            text += &format!("{linkage} .shared .align {alignment} .b8 s{index}[{size}];");
        }
        let mut some =
            |most, below| (0..random.usize(..most)).map(|_| random.usize(..below)).collect::<Vec<_>>();
        let uses: Vec<_> = (0..functions + kernels).map(|_| (some(4, functions), some(9, count))).collect();
        for (index, (callees, shared)) in uses.iter().enumerate() {
            text +=
                &format!("{} f{index}() {{ .reg .b32 r;", if index < functions { ".func" } else { ".entry" });
            text.extend(callees.iter().map(|callee| format!("call f{callee};")));
            text.extend(shared.iter().map(|variable| format!("mov.b32 r, s{variable};")).chain(["}".into()]));
        }
        let program = Program::parse(&text, 13000).unwrap();
        for index in functions..functions + kernels {
            let (mut seen, mut pending) = (BTreeSet::from([index]), vec![index]);
            while let Some(function) = pending.pop() {
                pending.extend(uses[function].0.iter().filter(|callee| seen.insert(**callee)));
            }
            let reached: BTreeSet<_> = seen.iter().flat_map(|function| &uses[*function].1).copied().collect();
            let (dynamic, fixed): (Vec<_>, _) =
                reached.iter().map(|at| variables[*at]).partition(|it| it.1 == 0);
            let end =
                fixed.iter().fold(0_usize, |end, (alignment, size)| end.next_multiple_of(*alignment) + size);
            let alignment = dynamic.iter().map(|(alignment, _)| *alignment.max(&16)).max().unwrap_or(1);

            let kernel = &program.kernels[program.kernel_named(&format!("f{index}")).unwrap()];
            assert_eq!(kernel.shared_bytes, end.next_multiple_of(alignment), "seed {seed}");
            assert!(program.shared_addresses(kernel).iter().map(|entry| entry.0).eq(reached), "seed {seed}");
        }
    }
}

#[test]
fn a_launch_decodes_only_what_is_new_and_may_be_called() {
    let text = HEADER.to_owned()
        + ".func common() { ret; } .func unused() { ret; } .entry a() { call common; } .entry b() { call common; }
        .entry c() { .reg .b64 f; call f; }";
    let program = Program::parse(&text, 13000).unwrap();
    let code = |kernel: usize| program.code(&program.kernels[kernel]);
    // Each function has two steps.
    assert_eq!([0, 0, 1].map(|kernel| code(kernel).steps.len()), [4, 4, 6]);
    let running = code(0);
    assert_eq!(code(2).steps.len(), 6, "code that is in use does not grow");
    assert!(std::sync::Arc::ptr_eq(&running, &code(1)));
}
