//! What loads and what does not. Each status is the answer of the GPU that `docs/simulator-ptx.md` names.

use crate::driver::{Driver, Module};

const LOADS: &str = "CUDA_SUCCESS";
const INVALID: &str = "CUDA_ERROR_INVALID_PTX";
const NOT_PTX: &str = "CUDA_ERROR_INVALID_IMAGE";
const UNSUPPORTED: &str = "CUDA_ERROR_UNSUPPORTED_PTX_VERSION";

const HEADER: &str = ".version 7.0\n.target sm_70\n.address_size 64\n";
const KERNEL: &str = ".entry k(){.reg .f32 f;.reg .b32 r;.reg .u32 u;.reg .b64 d;";

/// The rest of `KERNEL`.
const BODIES: &[(&str, &str)] = &[
    (INVALID, ".reg .b16 h; mov.b16 h,0x3c00; add.f16 h,h,0x3c00;"),
    (INVALID, "add.f32 f,f,0;"),
    (INVALID, "add.f32 u,u,u;"),
    (INVALID, "add.u32 f,f,1;"),
    (INVALID, "add.u32 r,%tid.x,1;"),
    (INVALID, "mad.f32 f,f,f,f;"),
    (INVALID, "mov.b32 r,1.0;"),
    (INVALID, "mov.f32 f,1;"),
    (INVALID, "mov.u32 r,0f3f800000;"),
    (INVALID, "ret;;"),
    (INVALID, "shl.b64 d,d,d;"),
    (LOADS, "%L: bra %L;"),
    (LOADS, ".local .u32 a[4]; ld.local.u32 r,a[1];"),
    (LOADS, ".reg .u16 h; mov.u16 h,%tid.x;"),
    (LOADS, ".reg .v4 .u32 v; mov.v4.u32 v,%tid;"),
    (LOADS, "mov.f32 f,.5;"),
    (LOADS, "st.global.u32 [d],d;"),
];

/// What follows `HEADER`.
const MODULES: &[(&str, &str)] = &[
    (INVALID, ".extern .func f();.entry k(){call f;}"),
    (INVALID, ".common .const .u32 x;"),
    (INVALID, ".common .func f(){ret;}"),
    (INVALID, ".func f(.reg .v2 .u32 a){ret;}.entry k(){.reg .b32 a;call f,(a,a);}"),
    (INVALID, ".weak .func f(){ret;}.weak .func f(){ret;}"),
    (INVALID, ".weak .global .u32 x=1;.visible .global .u32 x=2;"),
    (INVALID, "// é\n.entry k(){ret;}"),
    (LOADS, ""),
    (LOADS, "#line 3 \"x\"\n.entry k(){ret;}"),
    (LOADS, ".common .global .u32 x;.weak .const .u32 y=1;.weak .shared .u32 z;.weak .entry k(){ret;}"),
    (
        LOADS,
        ".extern .shared .b8 x[];.extern .shared .b8 x[];.extern .shared .u32 y;.visible .shared .u32 y;",
    ),
    (LOADS, ".extern .global .u32 x;.entry k(){st.global.u32 [x],1;}"),
];

const TEXTS: &[(&str, &str)] = &[
    (INVALID, ".version 7.0\n"),
    (INVALID, ".version 7.0\n.target sm_70\n.address_size 32\n.entry k(){ret;}"),
    (LOADS, " \n\t.version 7.0\n.target sm_70\n.address_size 64\n.entry k(){ret;}"),
    (LOADS, ".version 2.3\n.target sm_13\n.address_size 64\n.entry k(){ret;}"),
    (LOADS, ".version 3.1\n.target sm_20\n.address_size 64\n.entry k(){ret;}"),
    (LOADS, ".version 6.0\n.target sm_30\n.address_size 64\n.entry k(){ret;}"),
    (LOADS, ".version 7.0\n.target sm_52\n.address_size 64\n.entry k(){.reg .b32 r;shfl.up.b32 r,r,1,0;}"),
    (LOADS, ".version 7.0\n.target sm_70\n.entry k(){ret;}"),
    (LOADS, "/* x */.version 7.0\n.target sm_70\n.address_size 64\n.entry k(){ret;}"),
    (LOADS, "// x\n.version 7.0\n.target sm_70\n.address_size 64\n.entry k(){ret;}"),
    (NOT_PTX, ".target sm_70\n.entry k(){ret;}"),
    (NOT_PTX, "/* x */hello"),
    (NOT_PTX, "// x\n"),
    (NOT_PTX, "// x\nhello"),
    (NOT_PTX, "//\n.target sm_70\n.entry k(){ret;}"),
    (NOT_PTX, "hello\n.version 7.0\n.target sm_70\n.address_size 64\n.entry k(){ret;}"),
    (UNSUPPORTED, ".version 8.9\n.target sm_70\n.address_size 64\n.entry k(){ret;}"),
];

pub fn check() {
    for (rows, before, after) in
        [(BODIES, format!("{HEADER}{KERNEL}").as_str(), "}"), (MODULES, HEADER, ""), (TEXTS, "", "")]
    {
        for (expected, row) in rows {
            let refusal = Module::try_load(Driver::Chosen, format!("{before}{row}{after}").as_bytes()).err();
            assert_eq!(
                refusal.as_ref().map_or(LOADS, |(status, _)| status),
                *expected,
                "{row:?}: {refusal:?}"
            );
        }
    }
}
