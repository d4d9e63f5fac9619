//! Streams, and the meaning of the default ones.

use CUlaunchAttributeID as A;

use crate::driver::objects::given::Hint;
use crate::driver::objects::stream::{GREATEST_PRIORITY, NON_BLOCKING, Stream};
use crate::driver::objects::work::{HostFunction, Work};
use crate::driver::prelude::*;
use crate::driver::state::{Sim, State};

const LEGACY: usize = 1;
const PER_THREAD: usize = 2;

/// The attributes of launches that a stream has too.
const ATTRIBUTES: [A; 5] = [
    A::CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
    A::CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY,
    A::CU_LAUNCH_ATTRIBUTE_PRIORITY,
    A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
    A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
];

impl State {
    fn add_stream(&mut self, stream: Stream) -> Handle {
        let handle = self.new_handle();
        self.contexts.at(stream.context).objects.insert(handle);
        self.streams.insert(handle, stream);
        handle
    }
}

impl Sim {
    /// Finds a stream. The default streams are those of the current context; any other needs no current context.
    pub fn stream(&mut self, stream: CUstream) -> Status<Handle> {
        match stream as usize {
            0 if self.function.per_thread => self.per_thread_stream(),
            0 | LEGACY => Ok(self.contexts[&self.current()?].legacy_stream),
            PER_THREAD => self.per_thread_stream(),
            _ => {
                let handle = Handle::of(stream);
                match self.streams.get(&handle) {
                    Some(stream) if !stream.destroyed => self.healthy().map(|()| handle),
                    _ => Err(self.bad_handle("stream", handle, INVALID_HANDLE)),
                }
            }
        }
    }

    /// Finds a stream that may be given work now.
    pub fn stream_for_work(&mut self, stream: CUstream) -> Status<Handle> {
        let stream = self.stream(stream)?;
        self.check_capture_allows_work(stream).map(|()| stream)
    }

    /// Finds a stream for a call that its capture forbids.
    pub fn stream_outside_capture(&mut self, stream: CUstream) -> Status<Handle> {
        let stream = self.stream(stream)?;
        self.refuse_if_capturing(stream).map(|()| stream)
    }

    /// Finds a stream that the host may wait for now.
    fn stream_to_wait_for(&mut self, stream: CUstream) -> Status<Handle> {
        let stream = self.stream_outside_capture(stream)?;
        self.check_capture_allows_work(stream)?;
        self.refuse_during_capture().map(|()| stream)
    }

    fn per_thread_stream(&mut self) -> Status<Handle> {
        let (context, thread) = (self.current()?, self.thread);
        if let Some(&stream) = self.contexts[&context].per_thread_streams.get(&thread) {
            return Ok(stream);
        }
        let stream = self.add_stream(Stream::new(context));
        self.contexts.at(context).per_thread_streams.insert(thread, stream);
        Ok(stream)
    }
}

pub(crate) fn cuStreamCreate(sim: &mut Sim, stream: Out<CUstream>, flags: c_uint) -> Status {
    cuStreamCreateWithPriority(sim, stream, flags, 0)
}

pub(crate) fn cuStreamCreateWithPriority(
    sim: &mut Sim,
    stream: Out<CUstream>,
    flags: c_uint,
    priority: c_int,
) -> Status {
    let context = sim.current()?;
    ensure(flags <= NON_BLOCKING, INVALID_VALUE)?;
    let tracked = Some(sim.track(ResourceKind::Stream, sim.contexts[&context].device));
    let priority = priority.clamp(GREATEST_PRIORITY, 0);
    stream.set(sim.add_stream(Stream { flags, priority, tracked, ..Stream::new(context) }).raw())
}

pub(crate) fn cuStreamDestroy_v2(sim: &mut Sim, stream: CUstream) -> Status {
    ensure(stream as usize > PER_THREAD, INVALID_HANDLE)?;
    let handle = sim.stream(stream)?;
    sim.abandon_capture_on(handle);
    let stream = sim.streams.at(handle);
    (stream.destroyed, stream.tracked) = (true, None);
    sim.note_end(handle, "it was destroyed");
    sim.leave_unattended(handle);
    Ok(())
}

pub(crate) fn cuStreamSynchronize(sim: &mut Sim, stream: CUstream) -> Status {
    let stream = sim.stream_to_wait_for(stream)?;
    sim.finish_stream(stream);
    sim.synchronized()
}

pub(crate) fn cuStreamQuery(sim: &mut Sim, stream: CUstream) -> Status {
    let stream = sim.stream_to_wait_for(stream)?;
    sim.poll_stream(stream)
}

pub(crate) fn cuStreamGetFlags(sim: &mut Sim, stream: CUstream, flags: Out<c_uint>) -> Status {
    let stream = sim.stream_outside_capture(stream)?;
    flags.set(sim.streams[&stream].flags)
}

pub(crate) fn cuStreamGetPriority(sim: &mut Sim, stream: CUstream, priority: Out<c_int>) -> Status {
    let stream = sim.stream(stream)?;
    priority.set(sim.streams[&stream].priority)
}

pub(crate) fn cuStreamGetId(sim: &mut Sim, stream: CUstream, id: Out<c_ulonglong>) -> Status {
    id.set(sim.stream_outside_capture(stream)?.serial())
}

pub(crate) fn cuStreamGetDevice(sim: &mut Sim, stream: CUstream, device: Out<CUdevice>) -> Status {
    let stream = sim.stream_outside_capture(stream)?;
    device.set(sim.contexts[&sim.streams[&stream].context].device as CUdevice)
}

pub(crate) fn cuStreamGetCtx(sim: &mut Sim, stream: CUstream, context: Out<CUcontext>) -> Status {
    cuStreamGetCtx_v2(sim, stream, Some(context), None)
}

pub(crate) fn cuStreamGetCtx_v2(
    sim: &mut Sim,
    stream: CUstream,
    context: Option<Out<CUcontext>>,
    green_context: Option<Out<CUgreenCtx>>,
) -> Status {
    let stream = sim.stream(stream)?;
    if sim.is_legacy(stream) {
        sim.check_capture_allows_work(stream)?;
    }
    context.set(sim.streams[&stream].context.raw())?;
    green_context.set(std::ptr::null_mut())
}

pub(crate) fn cuStreamGetAttribute(
    sim: &mut Sim,
    stream: CUstream,
    attribute: CUstreamAttrID,
    value: Out<CUstreamAttrValue>,
) -> Status {
    let stream = sim.stream(stream)?;
    let stream = &sim.streams[&stream];
    let mut found = CUstreamAttrValue::default();
    match attribute {
        A::CU_LAUNCH_ATTRIBUTE_PRIORITY => found.priority = stream.priority,
        A::CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY => found.syncPolicy = CUsynchronizationPolicy(!0),
        A::CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP => {
            found.memSyncDomainMap = CUlaunchMemSyncDomainMap { default_: 0, remote: 1 };
        }
        _ => ensure(ATTRIBUTES.contains(&attribute), INVALID_VALUE)?,
    }
    value.set(stream.hints.get(&attribute.0).map_or(found, |hint| hint.0))
}

pub(crate) fn cuStreamSetAttribute(
    sim: &mut Sim,
    stream: CUstream,
    attribute: CUstreamAttrID,
    value: &CUstreamAttrValue,
) -> Status {
    let stream = sim.stream(stream)?;
    let stream = sim.streams.at(stream);
    ensure(ATTRIBUTES.contains(&attribute), INVALID_VALUE)?;
    if attribute == A::CU_LAUNCH_ATTRIBUTE_PRIORITY {
        // SAFETY: the attribute says which field of the union is set.
        stream.priority = unsafe { value.priority }.clamp(GREATEST_PRIORITY, 0);
    } else {
        stream.hints.insert(attribute.0, Hint::checked(attribute, value)?);
    }
    Ok(())
}

pub(crate) fn cuStreamCopyAttributes(sim: &mut Sim, to: CUstream, from: CUstream) -> Status {
    let (to, from) = (sim.stream(to)?, sim.stream(from)?);
    let copied = (sim.streams[&from].priority, sim.streams[&from].hints.clone());
    let to = sim.streams.at(to);
    (to.priority, to.hints) = copied;
    Ok(())
}

pub(crate) fn cuLaunchHostFunc(sim: &mut Sim, stream: CUstream, function: CUhostFn, data: Pointer) -> Status {
    let stream = sim.stream_for_work(stream)?;
    sim.submit(stream, host_work(function, data.address())?)
}

pub(crate) fn host_work(function: CUhostFn, data: u64) -> Status<Work> {
    let function = function.ok_or(INVALID_VALUE)?;
    // SAFETY: the program asked for this call.
    let call = Arc::new(move |_| unsafe { function(data as *mut c_void) });
    Ok(Work::Host(HostFunction { call, runs_after_fault: false, given: (Some(function), data) }))
}

pub(crate) fn cuStreamAddCallback(
    sim: &mut Sim,
    raw_stream: CUstream,
    callback: CUstreamCallback,
    data: Pointer,
    flags: c_uint,
) -> Status {
    let stream = sim.stream_for_work(raw_stream)?;
    let (callback, given, data) = (callback.ok_or(INVALID_VALUE)?, Handle::of(raw_stream), data.address());
    ensure(flags == 0, INVALID_VALUE)?;
    sim.refuse_if_capturing(stream)?;
    // SAFETY: the program asked for this call.
    let call = Arc::new(move |status| unsafe { callback(given.raw(), status, data as *mut c_void) });
    sim.submit(stream, Work::Host(HostFunction { call, runs_after_fault: true, given: (None, data) }))
}
