//! Memory and events in two processes. The exporter is forked before either has initialised the driver.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;

use crate::prelude::*;
use crate::process::{Forked, fork};

pub fn tests() -> Vec<Test> {
    vec![
        fact(both_processes_see_the_same_memory).isolated(),
        fact(a_handle_names_the_whole_allocation).isolated(),
        fact(memory_that_was_freed_can_still_be_opened).isolated(),
        fact(the_exporter_must_be_alive_to_open).isolated(),
        fact(a_mapping_outlives_the_exporter).isolated(),
        fact(an_event_orders_two_processes).isolated(),
        fact(only_plain_memory_and_interprocess_events_are_exported).isolated(),
    ]
}

struct Line(UnixStream);

impl Line {
    fn send(&mut self, handle: [c_char; 64]) {
        self.0.write_all(&handle.map(|byte| byte.to_ne_bytes()[0])).unwrap();
    }

    fn receive(&mut self) -> [c_char; 64] {
        let mut bytes = [0; 64];
        self.0.read_exact(&mut bytes).unwrap();
        bytes.map(|byte| c_char::from_ne_bytes([byte]))
    }

    fn export(&mut self, address: CUdeviceptr) {
        self.send(get!(|handle| cuIpcGetMemHandle(handle, address)).reserved);
    }

    /// Waits until the other end is closed.
    fn wait(&mut self) {
        self.0.read_to_end(&mut Vec::new()).unwrap();
    }
}

struct Exporter {
    line: Line,
    process: Forked,
}

impl Exporter {
    /// Forks a process that gets the words 0 to 1023 on its device, runs `body`, and waits to be ended.
    fn start(body: impl FnOnce(&mut Line, CUdeviceptr)) -> Self {
        let (ours, theirs) = UnixStream::pair().unwrap();
        let process = fork(|| {
            let mut line = Line(theirs);
            primary();
            plain(64);
            body(&mut line, holding(&std::array::from_fn::<_, 1024, _>(|index| index as u32)));
            line.wait();
        });
        primary();
        Self { line: Line(ours), process }
    }

    fn handle(&mut self) -> CUipcMemHandle {
        CUipcMemHandle { reserved: self.line.receive() }
    }

    fn end(self) {
        self.line.0.shutdown(std::net::Shutdown::Write).unwrap();
        self.process.join();
    }
}

fn open(handle: CUipcMemHandle) -> CUdeviceptr {
    get!(|address| cuIpcOpenMemHandle(address, handle, 1))
}

fn both_processes_see_the_same_memory() {
    let mut exporter = Exporter::start(|line, memory| {
        line.export(memory);
        line.wait();
        same!(words(memory), [77, 1]);
    });
    let handle = exporter.handle();
    holds!(handle.reserved.contains(&0));
    let mapping = open(handle);
    same!((open(handle), word(mapping + 4)), (mapping, 1));
    same!(get!(|len| cuMemGetAddressRange(null_mut(), len, mapping)), 4096);
    must!(launch(store(), LEGACY, mapping, 77));
    must!(cuCtxSynchronize());
    returns!(INVALID_VALUE: cuMemFree(mapping), cuIpcGetMemHandle(&mut { handle }, mapping));
    returns!(SUCCESS: cuIpcCloseMemHandle(mapping), cuIpcCloseMemHandle(mapping));
    returns!(INVALID_VALUE: cuIpcCloseMemHandle(mapping));
    exporter.end();
}

fn a_handle_names_the_whole_allocation() {
    let mut exporter = Exporter::start(|line, memory| line.export(memory + 400));
    same!(words(open(exporter.handle())), [0, 1]);
    exporter.end();
}

fn memory_that_was_freed_can_still_be_opened() {
    let mut exporter = Exporter::start(|line, memory| {
        let handle = get!(|handle| cuIpcGetMemHandle(handle, memory));
        must!(cuMemFree(memory));
        line.send(handle.reserved);
    });
    let probe = cuda_sim::Probe::new();
    returns!(SUCCESS: cuIpcOpenMemHandle(&mut 0, exporter.handle(), 1));
    same!(probe.misuses().len(), usize::from(simulated()));
    exporter.end();
}

fn the_exporter_must_be_alive_to_open() {
    let mut exporter = Exporter::start(Line::export);
    let handle = exporter.handle();
    exporter.end();
    returns!(INVALID_HANDLE: cuIpcOpenMemHandle(&mut 0, handle, 1));
}

fn a_mapping_outlives_the_exporter() {
    let mut exporter = Exporter::start(Line::export);
    let mapping = open(exporter.handle());
    exporter.end();
    same!(word(mapping + 20), 5);
    returns!(SUCCESS: cuIpcCloseMemHandle(mapping));
}

fn an_event_orders_two_processes() {
    let mut exporter = Exporter::start(|line, memory| {
        let (stream, event) = (stream(), get!(|event| cuEventCreate(event, 6)));
        line.export(memory);
        must!(launch_host(stream, || std::thread::sleep(std::time::Duration::from_millis(100))));
        must!(cuMemsetD32Async(memory, 99, 1, stream));
        must!(cuEventRecord(event, stream));
        line.send(get!(|handle| cuIpcGetEventHandle(handle, event)).reserved);
    });
    let mapping = open(exporter.handle());
    let event =
        get!(|event| cuIpcOpenEventHandle(event, CUipcEventHandle { reserved: exporter.line.receive() }));
    must!(cuStreamWaitEvent(LEGACY, event, 0));
    same!(word(mapping), 99);
    returns!(SUCCESS: cuEventSynchronize(event), cuEventQuery(event), cuEventDestroy(event));
    exporter.end();
}

fn only_plain_memory_and_interprocess_events_are_exported() {
    primary();
    let mut handle = get!(|handle| cuIpcGetMemHandle(handle, plain(64)));
    let mut event_handle = get!(|handle| cuIpcGetEventHandle(handle, get!(|event| cuEventCreate(event, 6))));
    returns!(INVALID_CONTEXT: cuIpcOpenMemHandle(&mut 0, handle, 1), cuIpcOpenEventHandle(&mut null_mut(), event_handle));
    returns!(INVALID_VALUE:
        cuIpcOpenMemHandle(&mut 0, handle, 0),
        cuIpcOpenMemHandle(&mut 0, CUipcMemHandle { reserved: [0; 64] }, 1),
        cuIpcGetMemHandle(&mut handle, pooled(64, LEGACY)),
        cuIpcGetMemHandle(&mut handle, managed(64)),
        cuIpcGetMemHandle(&mut handle, pinned(64) as u64),
        cuIpcCloseMemHandle(plain(64)),
    );
    returns!(MAP_FAILED: cuIpcOpenEventHandle(&mut null_mut(), CUipcEventHandle { reserved: [0; 64] }));
    returns!(INVALID_HANDLE: cuIpcGetEventHandle(&mut event_handle, event()));
    // The simulator cannot export a pool.
    same!(
        attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMPOOL_SUPPORTED_HANDLE_TYPES) & 1 == 0,
        simulated()
    );
}
