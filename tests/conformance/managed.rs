//! The hints of managed memory, as they are read back.

use CUmem_advise as A;

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        fact(a_range_has_the_hints_that_all_its_pages_have).since(12020),
        fact(a_query_needs_managed_memory_and_room),
    ]
}

/// Whether it is mostly read, where it is preferred, who accesses it, and where it was prefetched to.
fn hints(address: CUdeviceptr, len: usize) -> (i32, i32, [i32; 3], i32) {
    let ask = |which, size| {
        get!(|out| cuMemRangeGetAttribute(
            <*mut [i32; 3]>::cast(out),
            size,
            CUmem_range_attribute(which),
            address,
            len
        ))
    };
    (ask(1, 4)[0], ask(2, 4)[0], ask(3, 12), ask(4, 4)[0])
}

fn a_range_has_the_hints_that_all_its_pages_have() {
    let (_scope, stream, memory) = (scope(), stream(), managed(MIB));
    let none = (0, -2, [-2; 3], -2);
    same!(hints(memory, MIB), none);
    must!(cuMemAdvise_v1(memory + 10, 5000, A::CU_MEM_ADVISE_SET_READ_MOSTLY, 0));
    must!(cuMemAdvise_v1(memory, 8192, A::CU_MEM_ADVISE_SET_PREFERRED_LOCATION, 0));
    must!(cuMemAdvise_v1(memory, 8192, A::CU_MEM_ADVISE_SET_ACCESSED_BY, 0));
    must!(cuMemAdvise_v1(memory, 4096, A::CU_MEM_ADVISE_SET_ACCESSED_BY, -1));
    must!(cuMemPrefetchAsync_v1(memory, 8192, 0, stream));
    same!(
        [4096, 8192, 8193].map(|len| hints(memory, len)),
        [(1, 0, [0, -1, -2], 0), (1, 0, [0, -2, -2], 0), none]
    );
    must!(cuMemAdvise_v1(memory, 8192, A::CU_MEM_ADVISE_SET_PREFERRED_LOCATION, -1));
    must!(cuMemPrefetchAsync_v1(memory, 8192, -1, stream));
    same!(hints(memory, 8192), (1, -1, [0, -2, -2], -1));

    let (mut found, mut which) = ([9_i32; 4], [5, 6, 7, 8].map(CUmem_range_attribute));
    let mut outs = found.each_mut().map(|out| std::ptr::from_mut(out).cast());
    must!(cuMemRangeGetAttributes(
        outs.as_mut_ptr(),
        [4; 4].as_mut_ptr(),
        which.as_mut_ptr(),
        4,
        memory,
        8192
    ));
    same!(found, [2, -1, 2, -1]);
}

fn a_query_needs_managed_memory_and_room() {
    let (_scope, memory, out, which) = (scope(), managed(MIB), pageable(16), CUmem_range_attribute);
    returns!(INVALID_VALUE:
        cuMemRangeGetAttribute(out, 8, which(1), memory, 4),
        cuMemRangeGetAttribute(out, 6, which(3), memory, 4),
        cuMemRangeGetAttribute(out, 4, which(9), memory, 4),
        cuMemRangeGetAttribute(out, 4, which(1), memory, 0),
        cuMemRangeGetAttribute(out, 4, which(1), memory, 2 * MIB),
        cuMemRangeGetAttribute(out, 4, which(1), plain(8), 4),
    );
}
