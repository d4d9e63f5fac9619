use super::super::FaultKind::*;
use super::*;

const SYNC: &str = "barrier.cluster.arrive; barrier.cluster.wait;";

/// Runs four blocks in clusters of two. `%r1` is the block's rank, and `%r2` the address of `s` in the other block.
fn run_pairs(body: &str) -> Result<Vec<u32>, Fault> {
    let start = ".shared .align 8 .u32 s[2]; mov.u32 %r1, %cluster_ctarank; xor.b32 %r2, %r1, 1; \
                 mapa.shared::cluster.u32 %r2, s, %r2; setp.eq.u32 %p0, %r1, 0;";
    let text = kernel(&format!("{start} {body}")).replacen("out)", "out) .reqnctapercluster 2", 1);
    run(&Program::parse(&text, 13000).unwrap(), 4, 40, 1_000_000)
}

#[test]
fn a_missing_barrier_or_a_wrong_address_is_a_fault() {
    let read = "ld.shared::cluster.u32 %r3, [%r2];";
    for (body, kind, cause) in [
        (read.to_owned(), AbsentBlock, "rank 1, which may not have started"),
        (format!("{SYNC} {read}"), AbsentBlock, "rank 0, which has exited"),
        (format!("{SYNC} mapa.shared::cluster.u32 %r2, s, 2; {read}"), AbsentBlock, "in a cluster of 2"),
        (format!("{SYNC} ld.shared::cluster.u32 %r3, [%r2+8];"), IllegalAddress, "outside the 8 bytes"),
        (format!("{SYNC} ld.shared.u32 %r3, [%r2];"), IllegalAddress, "shared address"),
        (format!("{SYNC} mapa.u64 %rd1, %rd0, 1; ld.u32 %r3, [%rd1];"), IllegalAddress, "shared address"),
        ("barrier.cluster.wait;".to_owned(), Unsupported, "without having arrived"),
        (format!("barrier.cluster.arrive; {SYNC}"), Unsupported, "arrives again"),
        (format!("@%p0 bra join; shr.u32 %r3, %r0, 5; bar.sync %r3; join: {SYNC}"), StepLimit, "deadlock"),
    ] {
        let fault = run_pairs(&body).unwrap_err();
        assert_eq!(fault.kind, kind, "{fault}");
        assert_mentions(fault, &[cause]);
    }
}

#[test]
fn a_thread_works_between_its_arrival_and_its_wait() {
    // The block's own barrier would never open if an arrival at the cluster's held a thread.
    let body = "setp.lt.u32 %p1, %r0, 32; @%p1 barrier.cluster.arrive; bar.sync 0; @!%p1 barrier.cluster.arrive; \
                barrier.cluster.wait; red.add.u32 [%rd0], 1;";
    assert_eq!(run_pairs(body).unwrap()[0], 160);
}

#[test]
fn a_block_that_spins_on_its_shared_memory_lets_the_others_run() {
    let body = format!(
        "st.shared.u32 [s], 0; {SYNC} @!%p0 bra give; \
         again: ld.volatile.shared.u32 %r3, [s]; setp.eq.u32 %p1, %r3, 0; @%p1 bra again; red.add.u32 [%rd0], %r3; \
         ret; give: st.shared::cluster.u32 [%r2], 3;"
    );
    assert_eq!(run_pairs(&body).unwrap()[0], 240);
}

#[test]
fn each_sync_of_the_grid_renews_the_step_limit_but_an_endless_loop_stops() {
    // What `grid.sync()` does in 16 blocks of one thread: the first block's share makes the sum flip the top bit.
    let rounds = |count: u32| {
        let text = kernel(&format!(
            "mov.u32 %r1, %envreg2; mov.u32 %r2, %envreg1; mov.b64 %rd1, {{%r1, %r2}}; mov.u32 %r1, %ctaid.x;
            setp.eq.u32 %p0, %r1, 0; selp.u32 %r1, 0x7ffffff1, 1, %p0; mov.u32 %r4, {count};
            round: atom.add.u32 %r2, [%rd1+4], %r1;
            poll: ld.acquire.gpu.u32 %r3, [%rd1+4]; xor.b32 %r3, %r3, %r2; setp.ge.s32 %p1, %r3, 0; @%p1 bra poll;
            red.add.u32 [%rd0], 1; sub.u32 %r4, %r4, 1; setp.ne.u32 %p1, %r4, 0; @%p1 bra round;"
        ));
        run_as(true, &Program::parse(&text, 13000).unwrap(), 16, 1, 20_000)
    };
    assert_eq!(rounds(12).unwrap()[0], 12 * 16);
    assert_eq!(rounds(u32::MAX).unwrap_err().kind, StepLimit);
}
