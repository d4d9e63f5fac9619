//! Streams that write a word or wait for one, the access policy of a stream, and the times of streams that overlap.

use crate::prelude::*;

pub fn tests() -> Vec<Test> {
    vec![
        lone_fact(a_stream_waits_until_another_has_written),
        lone_fact(each_test_of_a_word_ends_a_wait),
        fact(an_operation_needs_an_aligned_word_of_the_device),
        lone_fact(a_captured_batch_is_one_node),
        fact(an_access_policy_window_is_checked),
        lone_fact(the_times_of_independent_streams_overlap),
    ]
}

fn write_of(address: CUdeviceptr, value: u32) -> CUstreamBatchMemOpParams {
    let mut write = CUstreamBatchMemOpParams::default();
    (write.operation, write.writeValue.address) =
        (CUstreamBatchMemOpType::CU_STREAM_MEM_OP_WRITE_VALUE_32, address);
    write.writeValue.__bindgen_anon_1.value = value;
    write
}

fn a_stream_waits_until_another_has_written() {
    let (_scope, [waiter, writer], memory) = (scope(), [stream(), stream()], holding(&[0; 4]));
    must!(cuStreamWaitValue32(waiter, memory, 5, 0));
    must!(cuStreamWriteValue64(waiter, memory + 8, 3 << 32 | 2, 0));
    returns!(NOT_READY: cuStreamQuery(waiter), cuStreamQuery(waiter), cuStreamQuery(waiter));
    must!(cuStreamWriteValue32(writer, memory, 6, 0));
    must!(cuStreamSynchronize(waiter));
    same!(words(memory), [6, 0, 2, 3]);
}

fn each_test_of_a_word_ends_a_wait() {
    let (_scope, stream, host) = (scope(), stream(), pinned(4));
    // The first comparison is cyclic.
    for (test, value, fails, passes) in
        [(0, u32::MAX, u32::MAX - 1, 1), (1, 5, 6, 5), (2, 6, 1, 4), (3, !1, 1, 0)]
    {
        poke(host, fails);
        must!(cuStreamWaitValue32(stream, host as CUdeviceptr, value, test));
        returns!(NOT_READY: cuStreamQuery(stream), cuStreamQuery(stream), cuStreamQuery(stream));
        poke(host, passes);
        must!(cuStreamSynchronize(stream));
    }
}

fn an_operation_needs_an_aligned_word_of_the_device() {
    let (_scope, stream, memory) = (scope(), stream(), plain(64));
    let batch = vec![write_of(memory, 1); 256].leak().as_mut_ptr();
    returns!(SUCCESS: cuStreamBatchMemOp(stream, 0, batch, 0), cuStreamBatchMemOp(stream, 255, batch, 0));
    returns!(INVALID_VALUE:
        cuStreamWriteValue32(stream, memory + 1, 1, 0),
        cuStreamWriteValue64(stream, memory + 4, 1, 0),
        cuStreamWriteValue32(stream, memory, 1, 2),
        cuStreamWriteValue32(stream, pageable(4) as CUdeviceptr, 1, 0),
        cuStreamWriteValue32(stream, managed(4), 1, 0),
        cuStreamWaitValue32(stream, memory, 0, 4),
        cuStreamBatchMemOp(stream, 256, batch, 0),
        cuStreamBatchMemOp(stream, 1, batch, 1),
        cuStreamBatchMemOp(stream, 1, &mut Default::default(), 0),
    );
    returns!(NOT_SUPPORTED: cuStreamWaitValue32(stream, memory, 0, 1 << 30));
}

fn a_captured_batch_is_one_node() {
    let (_scope, stream, memory) = (scope(), stream(), holding(&[0; 2]));
    let mut batch = [write_of(memory, 1), write_of(memory + 4, 2)];
    let graph = capture(stream, || must!(cuStreamBatchMemOp(stream, 2, batch.as_mut_ptr(), 0)));
    let node = get!(|node| cuGraphGetNodes(graph, node, &mut 1));
    same!(get!(|found| cuGraphBatchMemOpNodeGetParams(node, found)).count, 2);
    same!((replay(instantiate(graph)), words(memory)).1, [1, 2]);
}

fn an_access_policy_window_is_checked() {
    const WINDOW: CUstreamAttrID = CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW;
    let (_scope, stream) = (scope(), stream());
    let (hit, miss) =
        (CUaccessProperty::CU_ACCESS_PROPERTY_PERSISTING, CUaccessProperty::CU_ACCESS_PROPERTY_STREAMING);
    let good = CUaccessPolicyWindow {
        base_ptr: plain(64) as *mut c_void,
        num_bytes: 64,
        hitRatio: 0.5,
        hitProp: hit,
        missProp: miss,
    };
    let value = |window| CUstreamAttrValue { accessPolicyWindow: window };
    must!(cuStreamSetAttribute(stream, WINDOW, &value(good)));
    returns!(INVALID_VALUE:
        cuStreamSetAttribute(stream, WINDOW, &value(CUaccessPolicyWindow { num_bytes: 1 << 30, ..good })),
        cuStreamSetAttribute(stream, WINDOW, &value(CUaccessPolicyWindow { hitRatio: 1.5, ..good })),
        cuStreamSetAttribute(stream, WINDOW, &value(CUaccessPolicyWindow { missProp: hit, ..good })),
    );
    let found = get!(|found| cuStreamGetAttribute(stream, WINDOW, found));
    // SAFETY: the attribute says which field is set.
    same!(unsafe { found.accessPolicyWindow }.num_bytes, 64);
}

fn the_times_of_independent_streams_overlap() {
    let (_scope, [busy, idle, follower]) = (scope(), [stream(), stream(), stream()]);
    let (start, gate) = (recorded_on(idle), Gate::new(busy));
    let end = recorded_on(busy);
    must!(cuStreamWaitEvent(follower, end, 0));
    let later = recorded_on(follower);
    std::thread::sleep(std::time::Duration::from_millis(if simulated() { 1 } else { 100 }));
    drop(gate);
    // The stream whose event comes first is waited for last.
    returns!(SUCCESS: cuStreamSynchronize(follower), cuStreamSynchronize(idle));
    holds!(get!(|time| cuEventElapsedTime_v1(time, start, end)) >= 1.0);
    holds!(get!(|time| cuEventElapsedTime_v1(time, end, later)) >= 0.0);
}
