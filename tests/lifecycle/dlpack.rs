//! DLPack: what is refused, how streams are ordered, and that each deleter runs once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use cuda_wrap::dlpack::dlpark::ffi::{DLDataType, DLDevice, DLDeviceType, DLManagedTensor, DLTensor};
use cuda_wrap::dlpack::dlpark::metadata::Dynamic;
use cuda_wrap::dlpack::dlpark::versioned::Dlpack;
use cuda_wrap::dlpack::dlpark::{DlpackFlags, Managed, ManagedTensorBase};
use cuda_wrap::dlpack::{Element, Tensor, consumer_stream, stream_number};
use cuda_wrap::{Buffer, Context, DevicePtr, DeviceSlice, ErrorKind, LaunchConfig, Result, Stream};

use crate::common::{Blocker, Slow, device, drop_in_callback, leaves_nothing, on_new_thread, primary};
use crate::foreign::{self, OwnStream};
use crate::growing::assert_fails;
use crate::support::{Test, simulated, test};
use crate::workflow::Ending;

pub fn tests() -> Vec<Test> {
    let tests = [
        test(an_import_follows_the_producer_and_outlives_our_work),
        test(layouts_without_gaps_are_imported),
        test(bad_tensors_are_named_and_deleted),
        test(an_export_describes_its_tensor),
        test(the_read_only_flag_holds_both_ways),
        test(stream_numbers_follow_the_protocol),
        test(the_consumer_follows_us_and_the_free_follows_the_consumer),
        test(the_free_follows_a_consumer_in_another_context),
        test(exchanges_on_lasting_streams_never_wait),
        test(deleters_are_put_off_in_callbacks_and_captures),
        test(a_deleter_spares_other_codes_capture),
        test(threads_exchange_tensors),
        test(deleters_run_after_a_reset),
        test(deleters_run_after_a_fault),
        #[cfg(unix)]
        test(a_forked_child_calls_no_deleter),
        test(deleters_run_at_exit).without_driver().check(|output| {
            assert!(output.status.success() && !output.stderr.contains("cuda-wrap:"), "{output:?}");
            assert_eq!(output.stdout, "deleted 2\ndeleted 4\n");
        }),
    ];
    tests.into_iter().map(Test::isolated).collect()
}

/// Another library, which counts the calls of its deleters.
#[derive(Clone, Default)]
struct Producer(Arc<AtomicUsize>);

struct Deletion(Producer);

impl Drop for Deletion {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Ordering::Relaxed);
    }
}

impl Producer {
    fn deleted(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }

    /// Describes `memory`, which the test keeps, and lets `edit` change the description.
    fn describe<M: ManagedTensorBase>(
        &self,
        memory: &DeviceSlice<u32>,
        (shape, strides): (&[i64], &[i64]),
        edit: impl FnOnce(&mut DLTensor),
    ) -> Managed<M> {
        let mut tensor =
            Dynamic::new(shape, strides).initialize_as(Box::new(Deletion(self.clone()))).unwrap();
        tensor
            .set_data(memory.as_ptr().as_mut_ptr().cast())
            .set_device(DLDevice::cuda(0))
            .set_dtype(u32::DTYPE);
        edit(tensor.tensor_mut());
        // SAFETY: whatever is wrong with it is refused before it is used.
        unsafe { tensor.finish() }
    }

    fn vector(&self, memory: &DeviceSlice<u32>) -> Dlpack {
        self.describe(memory, (&[memory.len() as i64], &[1]), |_| ())
    }
}

#[track_caller]
fn import<M: ManagedTensorBase + 'static>(managed: Managed<M>, stream: &Stream) -> Result<Tensor<u32>> {
    // SAFETY: the tests keep the memory until the deleter has run.
    unsafe { Tensor::import(managed, stream) }
}

#[track_caller]
fn export<T: Element>(tensor: &Tensor<T>, consumer: Option<&Stream>) -> Result<Dlpack> {
    tensor.export(consumer)
}

/// What a consumer makes of an export. Its work on this is hidden from the exporter.
fn unseen(managed: &Dlpack, context: &Context) -> Result<Buffer<u32>> {
    let tensor = managed.validate().unwrap();
    // SAFETY: the deleter keeps the memory until the work on the consumer's stream is over, which is under test.
    unsafe { Buffer::borrow_raw(context, tensor.data_ptr() as u64, tensor.num_elements()) }
}

fn an_import_follows_the_producer_and_outlives_our_work() {
    leaves_nothing(|_| {
        let (context, producer) = (primary(), Producer::default());
        let (named, other, slow) = (OwnStream::new(&context), context.stream()?, Slow::load(&context)?);
        let mut memory = context.zeros(4)?;
        slow.fill(&named.0, &mut memory, 7)?;
        let mut tensor = import(producer.vector(&memory), &named.0)?;
        assert_eq!((other.download(&tensor)?, device().memory_in_use()), (vec![7; 4], 16));

        slow.fill(&other, &mut tensor.writable()?, 8)?;
        let part = tensor.into_shared().part(1..)?;
        assert_eq!(producer.deleted(), 0);
        on_new_thread(|| drop(part));
        assert_eq!((producer.deleted(), named.0.download(&memory)?), (1, vec![8; 4]));

        let mut tensor = import(producer.vector(&memory), &named.0)?;
        slow.fill(&other, &mut tensor.writable()?, 9)?;
        // SAFETY: the memory is next used on that stream.
        unsafe { tensor.close_on(&named.0) }?;
        assert_eq!((producer.deleted(), named.0.download(&memory)?), (2, vec![9; 4]));
        Ok(())
    });
}

fn layouts_without_gaps_are_imported() {
    leaves_nothing(|_| {
        let (stream, producer) = (primary().stream()?, Producer::default());
        let memory = primary().upload(&[0, 1, 2, 3, 4, 5])?;
        let read = |layout, edit: fn(&mut DLTensor)| {
            let tensor = import(producer.describe::<DLManagedTensor>(&memory, layout, edit), &stream)?;
            stream.download(&tensor).map(|host| (tensor.shape().to_vec(), host))
        };
        assert_eq!(read((&[2, 2], &[9, 9]), |it| it.strides = std::ptr::null_mut())?.1, [0, 1, 2, 3]);
        assert_eq!(read((&[1, 2, 1], &[77, 1, -3]), |it| it.byte_offset = 16)?, (vec![1, 2, 1], vec![4, 5]));
        assert_eq!(read((&[], &[]), |_| ())?, (vec![], vec![0]));
        assert_eq!(read((&[3, 0], &[5, 5]), |it| it.data = std::ptr::null_mut())?, (vec![3, 0], vec![]));

        let (managed, place) = (primary().managed_zeros(2)?, DLDeviceType::CUDAMANAGED);
        let tensor: Dlpack = producer.describe(&managed, (&[2], &[1]), |it| it.device.device_type = place);
        let again = export(&import(tensor, &stream)?, Some(&stream))?;
        assert_eq!((again.validate().unwrap().device().device_type, producer.deleted()), (place, 4));
        drop(again);
        assert_eq!(producer.deleted(), 5);
        Ok(())
    });
}

fn bad_tensors_are_named_and_deleted() {
    type Case = (&'static [i64], &'static [i64], fn(&mut DLTensor), &'static str);
    let cases: [Case; 17] = [
        (&[4], &[1], |it| it.device = DLDevice::CPU, "in host memory, not on a CUDA device"),
        (&[4], &[1], |it| it.device.device_type = DLDeviceType::CUDAHOST, "pinned host memory"),
        (&[4], &[1], |it| it.device.device_type = DLDeviceType::ROCM, "DLPack type 10"),
        (&[4], &[1], |it| it.device.device_id = 1, "on device 1"),
        (&[4], &[1], |it| it.dtype = DLDataType::F32, "holds float32, but `u32` needs uint32"),
        (&[2], &[1], |it| it.dtype.lanes = 2, "uint32 in vectors of 2"),
        (&[2, 2], &[1, 2], |_| (), "shape [2, 2] has the strides [1, 2]"),
        (&[2], &[2], |_| (), "not contiguous"),
        (&[2], &[-1], |_| (), "not contiguous"),
        (&[2], &[0], |_| (), "not contiguous"),
        (&[-1], &[1], |_| (), "negative"),
        (&[i64::MAX, 4], &[4, 1], |_| (), "overflows"),
        (&[5], &[1], |_| (), "do not fit"),
        (&[1], &[1], |it| it.byte_offset = 2, "not aligned"),
        (&[1], &[1], |it| it.byte_offset = u64::MAX, "overflows"),
        (&[1], &[1], |it| it.data = std::ptr::null_mut(), "null"),
        (&[1], &[1], |it| it.data = std::ptr::dangling_mut::<u32>().cast(), "not memory that CUDA knows"),
    ];
    leaves_nothing(|_| {
        let (stream, producer, memory) = (primary().stream()?, Producer::default(), primary().zeros(4)?);
        for (count, (shape, strides, edit, words)) in (1..).zip(cases) {
            let tensor: Dlpack = producer.describe(&memory, (shape, strides), edit);
            let kind = if words == "on device 1" { ErrorKind::WrongContext } else { ErrorKind::InvalidInput };
            assert_fails(import(tensor, &stream), kind, &[words]);
            assert_eq!(producer.deleted(), count);
        }
        Ok(())
    });
}

fn an_export_describes_its_tensor() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let storage = stream.zeros::<i16>(8)?.into_shared();
        let tensor = Tensor::shared(storage.part(2..)?, &[2, 1, 3])?;
        let managed = export(&tensor, None)?;
        let seen = managed.validate_export().unwrap();
        assert_eq!((seen.shape(), seen.strides()), (&[2, 1, 3][..], Some(&[3, 3, 1][..])));
        assert_eq!(
            (seen.dtype(), seen.device(), tensor.device()),
            (DLDataType::I16, seen.device(), DLDevice::cuda(0))
        );
        assert_eq!((seen.data_ptr() as u64, seen.byte_offset()), (storage.as_raw() + 4, 0));
        assert_fails(tensor.close(), ErrorKind::InUse, &["a DLPack export"]);

        let empty = export(&Tensor::shared(storage.part(8..)?, &[0, 5])?, None)?;
        assert!(empty.validate().unwrap().data_ptr().is_null());
        assert_eq!(export(&Tensor::shared(storage.part(7..)?, &[])?, None)?.validate().unwrap().ndim(), 0);
        assert_fails(
            Tensor::shared(storage.clone(), &[3, 3]),
            ErrorKind::InvalidInput,
            &["[3, 3] has 9", "8"],
        );
        assert_fails(
            Tensor::shared(storage.part(..0)?, &[0, usize::MAX]),
            ErrorKind::InvalidInput,
            &["overflow"],
        );
        let elsewhere = device().create_context()?.stream()?;
        assert_fails(export(&Tensor::shared(storage, &[8])?, Some(&elsewhere)), ErrorKind::WrongContext, &[]);
        Ok(())
    });
}

fn the_read_only_flag_holds_both_ways() {
    leaves_nothing(|_| {
        let stream = primary().stream()?;
        let storage = stream.upload(&[1u32, 2])?.into_shared();
        let constant = Tensor::shared(storage.clone(), &[2])?;
        assert_fails(
            constant.export::<DLManagedTensor>(None),
            ErrorKind::InvalidInput,
            &["read-only", "legacy"],
        );
        let mut imported = import(export(&constant, Some(&stream))?, &stream)?;
        assert!(imported.is_read_only());
        assert_fails(imported.writable(), ErrorKind::InvalidInput, &["read-only"]);
        assert_eq!(export(&imported, None)?.flags(), DlpackFlags::READ_ONLY);

        // SAFETY: no other thread has a share.
        let open = unsafe { Tensor::shared_writable(storage.clone(), &[2]) }?;
        assert_eq!(export(&open, None)?.flags(), DlpackFlags::empty());
        stream.fill(&mut import(open.export::<DLManagedTensor>(Some(&stream))?, &stream)?.writable()?, 3)?;
        assert_eq!(stream.download(&storage)?, [3, 3]);
        Ok(())
    });
}

fn stream_numbers_follow_the_protocol() {
    leaves_nothing(|_| {
        let (context, created) = (primary(), device().create_context()?);
        let stream = context.stream()?;
        // SAFETY: the one address is that of a live stream.
        let named = |context, number| unsafe { consumer_stream(context, number) };
        let address = stream.as_raw() as isize;
        for (number, same) in [(None, 1), (Some(1), 1), (Some(2), 2), (Some(address), address)] {
            assert_eq!(named(&context, number)?.as_ref().map(stream_number), Some(same));
        }
        assert_eq!(
            [context.legacy_stream(), context.per_thread_stream()].each_ref().map(stream_number),
            [1, 2]
        );
        assert!(named(&context, Some(-1))?.is_none());
        for number in [0, -2] {
            assert_fails(named(&context, Some(number)), ErrorKind::InvalidInput, &["not a DLPack stream"]);
        }
        for number in [None, Some(2), Some(address)] {
            assert_fails(named(&created, number), ErrorKind::WrongContext, &[]);
        }
        Ok(())
    });
}

/// Without the deleter's care, the next allocation would take the memory and overwrite it before the consumer reads.
fn the_consumer_follows_us_and_the_free_follows_the_consumer() {
    leaves_nothing(|_| {
        let context = primary();
        let (ours, slow, borrowed) = (context.stream()?, Slow::load(&context)?, OwnStream::new(&context));
        for named in
            [context.legacy_stream(), context.stream()?, borrowed.0.clone(), context.per_thread_stream()]
        {
            // Dropping what is borrowed waits for streams that we own, but not through this handle.
            // SAFETY: the stream outlives the handle.
            let theirs = unsafe { Stream::borrow_raw(&context, named.as_raw()) }?;
            let (mut buffer, mut result) = (ours.zeros(4)?, context.zeros(4)?);
            slow.fill(&ours, &mut buffer, 5)?;
            let managed = export(&Tensor::new(buffer, &[4])?, Some(&named))?;
            let lent = unseen(&managed, &context)?;
            slow.copy(&theirs, &lent, &mut result)?;
            drop(lent);
            on_new_thread(|| drop(managed));
            ours.upload(&[6u32; 4])?;
            assert_eq!(theirs.download(&result)?, [5; 4]);
        }
        Ok(())
    });
}

fn the_free_follows_a_consumer_in_another_context() {
    leaves_nothing(|_| {
        let (ours, peer) = (primary().stream()?, device().create_context()?);
        let (theirs, slow, mut result) = (OwnStream::new(&peer), Slow::load(&peer)?, peer.zeros(2)?);
        let mut buffer = primary().growing_buffer(2)?;
        buffer.resize(&ours, 2)?;
        buffer.allow_access(device())?;
        ours.copy(&[5u32, 6], &mut buffer)?;
        let managed = export(&Tensor::shared(buffer.into_shared(), &[2])?, Some(&theirs.0))?;
        slow.copy(&theirs.0, &unseen(&managed, &peer)?, &mut result)?;
        drop(managed);
        assert_eq!(theirs.0.download(&result)?, [5, 6]);
        Ok(())
    });
}

fn exchanges_on_lasting_streams_never_wait() {
    leaves_nothing(|_| {
        let (context, producer) = (primary(), Producer::default());
        let (ours, theirs, memory) = (context.stream()?, context.stream()?, context.zeros(4)?);
        let (idle, blocker) = (theirs.zeros::<u8>(1)?, Blocker::new(&ours)?);
        let mut tensor = import(producer.vector(&memory), &ours)?;
        ours.fill(&mut tensor.writable()?, 1)?;
        // SAFETY: the memory is next used on that stream.
        unsafe { tensor.close_on(&ours) }?;
        drop(export(&Tensor::new(ours.zeros::<u8>(1)?, &[1])?, Some(&context.legacy_stream()))?);

        // A deleter does not make the consumer wait for our later work.
        let mut tensor = Tensor::new(idle, &[1])?;
        let managed = export(&tensor, Some(&theirs))?;
        ours.fill(&mut tensor.writable()?, 2)?;
        drop(managed);
        theirs.synchronize()?;
        blocker.assert_holds("an exchange");
        drop(blocker);
        assert_eq!((producer.deleted(), ours.download(&memory)?), (1, vec![1; 4]));
        Ok(())
    });
}

fn deleters_are_put_off_in_callbacks_and_captures() {
    leaves_nothing(|_| {
        let (stream, producer, memory) = (primary().stream()?, Producer::default(), primary().zeros(4)?);
        let new = || import(producer.vector(&memory), &stream);
        drop_in_callback(&stream, (new()?, export(&new()?, None)?, export(&new()?, Some(&stream))?))?;
        assert_eq!(producer.deleted(), 0);
        stream.synchronize()?;
        assert_eq!(producer.deleted(), 3);

        let (mut used, exported) = (new()?, export(&new()?, None)?);
        let mut graph = stream.capture(|| {
            assert_fails(new(), ErrorKind::Capture, &["import a tensor"]);
            assert_fails(export(&used, None), ErrorKind::Capture, &["export a tensor"]);
            drop(exported);
            assert_eq!(producer.deleted(), 4);
            stream.fill(&mut used.writable()?, 3)
        })?;
        // SAFETY: the graph keeps the tensor, so the deleter does not run.
        assert_fails(unsafe { used.close_on(&stream) }, ErrorKind::InUse, &["graph"]);
        // SAFETY: as above.
        unsafe { graph.launch(&stream) }?;
        assert_eq!(producer.deleted(), 5);
        drop(graph);
        assert_eq!((producer.deleted(), primary().stream()?.download(&memory)?), (6, vec![3; 4]));
        Ok(())
    });
}

fn a_deleter_spares_other_codes_capture() {
    leaves_nothing(|_| {
        let (stream, theirs) = (primary().stream()?, OwnStream::new(&primary()));
        let tensor = Tensor::new(stream.zeros::<u8>(1)?, &[1])?;
        let exports =
            [Some(&theirs.0), Some(&primary().legacy_stream()), None].map(|to| export(&tensor, to).unwrap());
        drop(tensor);
        foreign::capture(&theirs.0, || drop(exports));
        Ok(())
    });
}

fn threads_exchange_tensors() {
    leaves_nothing(|_| {
        let (context, producer) = (primary(), Producer::default());
        let memory = context.upload(&[1, 2])?;
        let tensor = import(producer.vector(&memory), &context.legacy_stream())?;
        let work = || -> Result<()> {
            let stream = context.stream()?;
            (0..20).try_for_each(|_| {
                let again = import(export(&tensor, Some(&stream))?, &stream)?;
                stream.download(&again).map(|host| assert_eq!(host, [1, 2]))
            })
        };
        thread::scope(|scope| {
            [(); 4].map(|()| scope.spawn(work)).into_iter().try_for_each(|t| t.join().unwrap())
        })?;
        assert_eq!(producer.deleted(), 0);
        tensor.close()?;
        assert_eq!(producer.deleted(), 1);
        Ok(())
    });
}

fn deleters_run_after_a_reset() {
    leaves_nothing(|_| {
        let (stream, producer, memory) = (primary().stream()?, Producer::default(), primary().zeros(4)?);
        let new = || import(producer.vector(&memory), &stream);
        let (tensor, exports) = (new()?, [export(&new()?, None)?, export(&new()?, Some(&stream))?]);
        foreign::reset(device());
        assert_fails(new(), ErrorKind::ContextLost, &[]);
        assert_fails(export(&tensor, None), ErrorKind::ContextLost, &[]);
        assert_fails(tensor.close(), ErrorKind::ContextLost, &[]);
        drop(exports);
        assert_eq!(producer.deleted(), 4);
        Ok(())
    });
}

fn deleters_run_after_a_fault() {
    crate::common::collect_reports();
    let (stream, producer, memory) =
        (primary().stream().unwrap(), Producer::default(), primary().zeros(4).unwrap());
    let new = || import(producer.vector(&memory), &stream).unwrap();
    let (tensor, exports) = (new(), [None, Some(&stream)].map(|to| export(&new(), to).unwrap()));
    let poke = primary()
        .load_module(&cuda_wrap_examples::TESTING)
        .unwrap()
        .kernel::<(*mut u32, u32)>("poke")
        .unwrap();
    // SAFETY: the fault is the subject, and the process is this test's.
    unsafe { poke.launch(&stream, LaunchConfig::new(1, 1), (DevicePtr::null(), 1)) }.unwrap();
    assert_fails(tensor.close(), ErrorKind::DeviceFault, &[]);
    drop(exports);
    assert_eq!(producer.deleted(), 3);
}

#[cfg(unix)]
fn a_forked_child_calls_no_deleter() {
    let (stream, producer, memory) =
        (primary().stream().unwrap(), Producer::default(), primary().zeros(4).unwrap());
    let (tensor, mut status) = (import(producer.vector(&memory), &stream).unwrap(), -1);
    let held = (export(&tensor, None).unwrap(), tensor);
    // SAFETY: the child touches no lock of the parent's other threads, and leaves with `_exit`.
    unsafe {
        let child = libc::fork();
        drop(held);
        if child == 0 {
            libc::_exit(producer.deleted() as i32);
        }
        libc::waitpid(child, &raw mut status, 0);
    }
    assert_eq!((status, producer.deleted()), (0, 1));
}

fn deleters_run_at_exit() {
    static KEPT: Mutex<Vec<(Producer, Tensor<u32>, Dlpack)>> = Mutex::new(Vec::new());
    extern "C" fn delete_two() {
        let (producer, ..) = KEPT.lock().unwrap().pop().unwrap();
        println!("deleted {}", producer.deleted());
    }
    // SAFETY: the handler takes nothing. Handlers run in reverse order, so this one follows the driver's.
    unsafe { libc::atexit(delete_two) };
    simulated();
    let (stream, producer, memory) =
        (primary().stream().unwrap(), Producer::default(), primary().zeros(4).unwrap());
    let new = || import(producer.vector(&memory), &stream).unwrap();
    for consumer in [None, Some(&stream)] {
        KEPT.lock().unwrap().push((producer.clone(), new(), export(&new(), consumer).unwrap()));
    }
    std::mem::forget(memory);
    // SAFETY: as above, and this one precedes the driver's.
    unsafe { libc::atexit(delete_two) };
}

/// A part of the sweep.
pub fn exchange(context: Context, ending: Ending) -> Result<()> {
    let (ours, theirs) = (context.stream()?, context.per_thread_stream());
    let tensor = Tensor::new(ours.upload(&[1u32, 2])?, &[2])?;
    let mut again = import(export(&tensor, Some(&theirs))?, &theirs)?;
    ours.fill(&mut again.writable()?, 3)?;
    drop(export(&again, Some(&ours))?);
    // An error in the export's deleter goes to the handler either way.
    drop(again);
    assert_eq!(ours.download(&tensor)?, [3, 3]);
    if ending == Ending::Close { tensor.close() } else { Ok(()) }
}
