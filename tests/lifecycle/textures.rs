//! Arrays, textures and surfaces through resets, faults, callbacks, captures and forks.

use cuda_wrap::cleanup::{self, ResourceKind};
use cuda_wrap::{
    Array, Context, ErrorKind, Kernel, LaunchConfig, Result, Sampling, Stream, Surface, Texture, Volume,
    VolumeMut,
};

use crate::common::{
    Blocker, all_reports, collect_reports, device, drop_in_callback, leaves_nothing, on_new_thread, primary,
};
use crate::foreign;
use crate::support::{Test, test};
use crate::workflow::Ending;

pub fn tests() -> Vec<Test> {
    vec![
        test(after_a_reset_they_fail_and_spare_their_successors).isolated(),
        test(after_a_fault_each_release_reports_it).isolated(),
        test(they_can_drop_in_a_callback_and_in_a_capture).isolated(),
        test(they_come_and_go_beside_another_threads_capture).isolated(),
        test(only_an_arrays_drop_waits_for_other_work).isolated(),
        #[cfg(unix)]
        test(a_forked_child_gets_an_error).isolated(),
    ]
}

/// Writes the first element of a texture, plus one, to that of a surface. It is short, as the sweep loads it often.
const PTX: &str = "
    .version 8.0
    .target sm_50
    .address_size 64
    .visible .entry next(.param .u64 from, .param .u64 to) {
        .reg .b64 a, b;
        .reg .b32 r<5>;
        ld.param.u64 a, [from];
        ld.param.u64 b, [to];
        mov.b32 r4, 0;
        tex.2d.v4.u32.f32 {r0, r1, r2, r3}, [a, {r4, r4}];
        add.u32 r0, r0, 1;
        sust.b.2d.b32.trap [b, {r4, r4}], {r0};
        ret;
    }";

/// A texture over an array that holds 4, and a surface over `to`.
struct Set {
    next: Kernel<(u64, u64)>,
    texture: Texture,
    surface: Surface,
    to: Array<u32>,
}

impl Set {
    fn new(context: &Context) -> Result<Self> {
        let (next, mut to) = (context.load_ptx(PTX)?.kernel("next")?, context.array_zeros(&[1, 1])?);
        let texture = context.array_from(&[4u32], &[1, 1])?.texture(Sampling::new())?;
        Ok(Self { next, texture, surface: to.surface()?, to })
    }

    fn launch(&mut self, stream: &Stream) -> Result<()> {
        // SAFETY: the kernel touches one element of each.
        unsafe { self.next.launch(stream, LaunchConfig::new(1, 1), (&self.texture, &mut self.surface)) }
    }

    fn check(&mut self, stream: &Stream) -> Result<()> {
        self.launch(stream)?;
        stream.download_array(&self.to).map(|words| assert_eq!(words, [5]))
    }

    fn close(self) -> [Result<()>; 3] {
        [self.texture.close(), self.surface.close(), self.to.close()]
    }
}

/// A part of the workflow, which the fault sweep and other tests run.
pub fn workflow(context: Context, ending: Ending) -> Result<()> {
    let (first, second) = (context.stream()?, context.stream()?);
    let next = context.load_ptx(PTX)?.kernel::<(u64, u64)>("next")?;
    let (mut pitched, mut array) =
        (context.pitched_zeros::<u32>(1, 1)?, context.array_zeros::<u32>(&[1, 2])?);
    let (texture, mut surface) = (pitched.texture(Sampling::new())?, array.surface()?);
    first.copy_3d(Volume::new(&[6], &[1])?, pitched.rows_mut())?;
    // SAFETY: the kernel touches one element of each.
    unsafe { next.launch(&second, LaunchConfig::new(1, 1), (&texture, &mut surface)) }?;
    assert_eq!(first.download_array(&array)?, [7, 0]);
    if ending == Ending::Drop {
        return Ok(());
    }
    texture.close()?;
    surface.close()?;
    array.close()
}

fn kinds<const N: usize>(outcomes: [Result<()>; N]) -> [Option<ErrorKind>; N] {
    outcomes.map(|outcome| outcome.err().map(|error| error.kind()))
}

fn after_a_reset_they_fail_and_spare_their_successors() {
    collect_reports();
    let (context, lost) = (primary(), Some(ErrorKind::ContextLost));
    let mut old = Set::new(&context).unwrap();
    foreign::reset(device());
    let stream = primary().stream().unwrap();
    // A GPU gives the new objects the numbers of the old.
    let mut new = Set::new(stream.context()).unwrap();
    // SAFETY: the launch is refused.
    let mixed =
        unsafe { new.next.launch(&stream, LaunchConfig::new(1, 1), (&old.texture, &mut new.surface)) };
    let outcomes = [
        mixed,
        stream.download_array(&old.to).map(drop),
        old.to.texture(Sampling::new()).map(drop),
        old.to.surface().map(drop),
        context.array_zeros::<u8>(&[1]).map(drop),
    ];
    assert_eq!((kinds(outcomes), kinds(old.close())), ([lost; 5], [lost; 3]));
    new.check(&stream).unwrap();
    assert_eq!((kinds(new.close()), device().memory_in_use()), ([None; 3], 0));
    assert!(all_reports().iter().all(|error| Some(error.kind()) == lost));
}

fn after_a_fault_each_release_reports_it() {
    collect_reports();
    let (context, mut buffer) = (primary(), primary().zeros::<u32>(1).unwrap());
    let (stream, mut set) = (context.stream().unwrap(), Set::new(&context).unwrap());
    let poke =
        context.load_module(&cuda_wrap_examples::TESTING).unwrap().kernel::<(u64, u32)>("poke").unwrap();
    set.launch(&stream).unwrap();
    stream.copy_3d(&set.to, VolumeMut::new(&mut buffer, &[1]).unwrap()).unwrap();
    // SAFETY: the fault is wanted, and this process is the test's own.
    unsafe { poke.launch(&stream, LaunchConfig::new(1, 1), (8, 1)) }.unwrap();
    let fault = stream.synchronize().unwrap_err();
    assert_eq!(set.to.texture(Sampling::new()).unwrap_err().code(), fault.code());
    assert_eq!(set.close().map(|outcome| outcome.unwrap_err().code()), [fault.code(); 3]);
    let is_ours = |kind| matches!(kind, ResourceKind::Array | ResourceKind::Texture | ResourceKind::Surface);
    assert!(!cleanup::live().iter().any(|resource| is_ours(resource.kind())));
}

fn they_can_drop_in_a_callback_and_in_a_capture() {
    leaves_nothing(|_| {
        let (context, stream) = (primary(), primary().stream()?);
        let (mut first, mut second) = (Set::new(&context)?, Set::new(&context)?);
        first.launch(&stream)?;
        drop_in_callback(&stream, first)?;
        let mut out = stream.zeros(1)?;
        let mut graph = stream.capture(|| {
            second.launch(&stream)?;
            stream.copy_3d(&second.to, VolumeMut::new(&mut out, &[1])?).map(|()| drop(second))
        })?;
        // SAFETY: the graph keeps all that it uses.
        unsafe { graph.launch(&stream) }?;
        drop(graph);
        assert_eq!(stream.download(&out)?, [5]);
        Ok(())
    });
}

fn they_come_and_go_beside_another_threads_capture() {
    leaves_nothing(|_| {
        let (context, stream, other) = (primary(), primary().stream()?, primary().stream()?);
        let (mut set, mut word) = (Set::new(&context)?, stream.zeros::<u32>(1)?);
        let mut graph = stream.capture(|| {
            stream.fill(&mut word, 1)?;
            on_new_thread(|| {
                set.to = context.array_zeros(&[1, 1])?;
                (set.surface, _) = (set.to.surface()?, set.to.texture(Sampling::new())?);
                set.check(&other)
            })
        })?;
        // SAFETY: the graph keeps its buffer.
        unsafe { graph.launch(&stream) }?;
        assert_eq!(stream.download(&word)?, [1]);
        Ok(())
    });
}

fn only_an_arrays_drop_waits_for_other_work() {
    leaves_nothing(|_| {
        let (context, blocked, stream) = (primary(), primary().stream()?, primary().stream()?);
        let (mut set, mut buffer) = (Set::new(&context)?, context.zeros(1)?);
        set.check(&stream)?;
        let blocker = Blocker::new(&blocked)?;
        let mut array = context.array_zeros::<u32>(&[1, 1])?;
        blocker.assert_holds("making an array");
        drop((array.surface()?, array.texture(Sampling::new())?));
        blocker.assert_holds("making or dropping a texture or a surface");
        stream.copy_3d(&array, VolumeMut::new(&mut [0], &[1])?)?;
        blocker.assert_holds("a copy on another stream");
        set.launch(&blocked)?;
        blocked.copy_3d(&set.to, &mut array)?;
        blocked.copy_3d(&array, VolumeMut::new(&mut buffer, &[1])?)?;
        blocker.assert_holds("a launch or a copy on the device");
        drop(blocker);
        assert_eq!(stream.download(&buffer)?, [5]);
        Ok(())
    });
}

#[cfg(unix)]
fn a_forked_child_gets_an_error() {
    let stream = primary().stream().unwrap();
    let (mut set, mut status) = (Set::new(stream.context()).unwrap(), -1);
    // SAFETY: the child touches no lock of the parent's other threads, and leaves with `_exit`.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            let made = [set.to.surface().map(drop), stream.context().array_zeros::<u8>(&[1]).map(drop)];
            let outcomes = kinds(made).into_iter().chain(kinds(set.close()));
            libc::_exit(outcomes.filter(|&kind| kind != Some(ErrorKind::Forked)).count() as i32);
        }
        libc::waitpid(child, &raw mut status, 0);
    }
    assert_eq!(status, 0);
    set.check(&stream).unwrap();
}
