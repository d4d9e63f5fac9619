//! A program that uses every kind of handle, and checks its own results.

use cuda_wrap::cleanup::{self, ResourceKind};
use cuda_wrap::{Context, ErrorKind, LaunchConfig, Result, Rows, RowsMut, TensorMap};

use crate::support::executor::block_on;

/// The least PTX that makes a module with a kernel and a global: the sweep loads it thousands of times.
const PTX: &str = "
    .version 8.0
    .target sm_50
    .address_size 64
    .visible .global .u32 total;
    .visible .entry store(.param .u64 to, .param .u32 value) {
        .reg .b64 a;
        .reg .b32 b;
        ld.param.u64 a, [to];
        ld.param.u32 b, [value];
        st.u32 [a], b;
        ret;
    }";

/// How the handles go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Close,
    Drop,
}

/// Ends handles in the order given. After an error, the remaining ones drop.
macro_rules! end {
    ($ending:expr; $($handle:ident),*) => {
        $(if $ending == Ending::Close { $handle.close()? } else { drop($handle) })*
    };
}

pub type Part = fn(Context, Ending) -> Result<()>;

pub const PARTS: [(&str, Part); 10] = [
    ("guards", guards),
    ("streams", streams),
    ("memory", memory),
    ("transfers", transfers),
    ("futures", futures),
    ("graph", graph),
    ("step", step),
    ("launch_options", launch_options),
    ("reuse", reuse),
    ("textures", crate::textures::workflow),
];

/// Runs every part, each with a handle of its own from `context`.
pub fn run(context: impl Fn() -> Result<Context>, ending: Ending) -> Result<()> {
    PARTS.iter().try_for_each(|(_, part)| part(context()?, ending))
}

fn guards(context: Context, ending: Ending) -> Result<()> {
    let outer = context.push()?;
    context.scope(|| {
        assert_eq!(Context::current()?.as_ref(), Some(&context));
        context.synchronize()
    })?;
    if ending == Ending::Close {
        outer.pop()?
    } else {
        drop(outer)
    }
    end!(ending; context);
    Ok(())
}

fn streams(context: Context, ending: Ending) -> Result<()> {
    let (first, second, legacy) = (context.stream()?, context.stream()?, context.legacy_stream());
    let (module, event) = (context.load_ptx(PTX)?, context.event()?);
    let (store, mut total) = (module.kernel::<(*mut u32, u32)>("store")?, module.global::<u32>("total")?);
    let (mut pooled, mut plain) = (first.upload(&[1, 2])?, context.zeros(2)?);
    // SAFETY: `store` writes one word.
    unsafe { store.launch(&first, LaunchConfig::new(1, 1), (&mut pooled, 7))? };
    second.copy(&pooled, &mut plain)?;
    legacy.fill(&mut pooled, 9)?;
    first.copy(&plain.slice(..1)?, &mut total)?;
    first.record(&event)?;
    second.wait(&event)?;
    second.add_callback(|| {})?;
    assert_eq!(second.download(&total)?, [7]);
    // Leave work under way on both streams.
    first.copy(&pooled, &mut plain)?;
    second.fill(&mut pooled, 0)?;
    drop(store);
    end!(ending; pooled, total, plain, first, second, legacy, event, module, context);
    Ok(())
}

fn memory(context: Context, ending: Ending) -> Result<()> {
    let stream = context.per_thread_stream();
    let (plain, mut pooled) = (context.upload(&[1u32, 2, 3, 4])?, stream.zeros(4)?);
    let (mut managed, mut pitched) = (context.managed_zeros(4)?, context.pitched_zeros(2, 2)?);
    stream.copy_peer(&plain, &mut pooled)?;
    stream.copy_2d(Rows::new(&pooled, 2, 2)?, pitched.rows_mut())?;
    stream.copy_2d(pitched.rows(), RowsMut::new(&mut managed, 2, 2)?)?;
    pooled.read_on(&stream)?.finish()?;
    assert_eq!(stream.download(&managed)?, [1, 2, 3, 4]);
    context.trim_pool()?;
    end!(ending; plain, pooled, managed, pitched, stream, context);
    Ok(())
}

fn transfers(context: Context, ending: Ending) -> Result<()> {
    let (up, down) = (context.stream()?, context.stream()?);
    let mut buffer = up.zeros::<u32>(2)?;
    let upload = up.start_upload(context.pinned_from(&[5, 6])?, &mut buffer)?;
    let pinned = down.start_download(&buffer, context.pinned_zeros(2)?)?.wait()?;
    assert_eq!(*pinned, [5, 6]);
    drop(upload);
    end!(ending; pinned, buffer, up, down, context);
    Ok(())
}

fn futures(context: Context, ending: Ending) -> Result<()> {
    let (stream, event) = (context.stream()?, context.event()?);
    let mut buffer = stream.zeros::<u32>(2)?;
    let mut work = || {
        let pinned = block_on(stream.start_upload(context.pinned_from(&[5, 6])?, &mut buffer)?)?;
        assert_eq!(block_on(stream.download_async(&buffer))?, [5, 6]);
        stream.record(&event)?;
        let (recorded, again) = (event.finished(), stream.record(&event));
        block_on(recorded).and(again)?;
        drop(stream.start_download(&buffer, pinned)?.into_future());
        block_on(stream.finished())
    };
    // A cancelled copy keeps its memory until it has ended.
    work().and(context.synchronize())?;
    end!(ending; buffer, event, stream, context);
    Ok(())
}

fn graph(context: Context, ending: Ending) -> Result<()> {
    let (first, second) = (context.stream()?, context.stream()?);
    let store = context.load_ptx(PTX)?.kernel::<(*mut u32, u32)>("store")?;
    let (mut from, mut to, unused) = (first.zeros(1)?, second.zeros(1)?, first.zeros::<u8>(1)?);
    let mut graph = first.capture(|| {
        drop(unused);
        // SAFETY: `store` writes one word.
        unsafe { store.launch(&first, LaunchConfig::new(1, 1), (&mut from, 7))? };
        second.copy(&from, &mut to)
    })?;
    drop((store, from));
    // SAFETY: the graph keeps its buffers.
    unsafe { graph.launch(&second)? };
    assert_eq!(first.download(&to)?, [7]);
    end!(ending; graph, to, first, second, context);
    Ok(())
}

/// Copies enough to go through the staging threads.
pub fn large_copies(context: Context, ending: Ending) -> Result<()> {
    let (stream, host) = (context.stream()?, vec![7u8; 16 << 20]);
    let buffer = stream.upload(&host)?;
    assert!(stream.download(&buffer)? == host);
    assert!(cleanup::live().iter().any(|resource| resource.kind() == ResourceKind::Staging));
    end!(ending; buffer, stream, context);
    Ok(())
}

fn step(context: Context, ending: Ending) -> Result<()> {
    let stream = context.stream()?;
    let (input, pinned) = (stream.enqueue_upload(&[1u8; 4])?.into_shared(), context.pinned_from(&[2u8; 4])?);
    let (mut graph, first) = stream.capture_with(|| stream.duplicate(&*stream.duplicate(&input)?))?;
    let second = graph.update(&stream, || {
        let mut buffer = stream.enqueue_upload(&[3u8; 4])?;
        stream.copy(&pinned, &mut buffer).map(|()| buffer)
    })?;
    // SAFETY: the graph keeps its memory, and the host leaves the pinned part alone.
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&second)?, [2; 4]);
    end!(ending; graph, first, second, input, pinned, stream, context);
    Ok(())
}

fn launch_options(context: Context, ending: Ending) -> Result<()> {
    let (stream, device) = (context.stream()?, context.device());
    let store = context.load_ptx(PTX)?.kernel::<(*mut u32, u32)>("store")?;
    let mut config = LaunchConfig::new(2, 1).with_priority(-1);
    if device.cluster_launch()? {
        config = config.with_cluster(2);
        store.allow_non_portable_clusters()?;
        assert!(store.max_cluster_size(config)? >= 2 && store.max_cooperative_blocks(config)? >= 2);
    }
    let mut words = stream.zeros(4)?;
    // A simulated device has no tensor maps, and refuses this one.
    match TensorMap::tiled(&[4], &[4]).build(&words) {
        Err(error) if error.kind() == ErrorKind::Unsupported => {}
        built => drop(built?),
    }
    // SAFETY: the map describes nothing.
    let map = unsafe { TensorMap::from_raw(Default::default(), &words) };
    // SAFETY: `store` writes one word, and no kernel comes before it.
    let mut graph = stream.capture(|| unsafe { store.launch(&stream, config, (&mut words, 7)) })?;
    // SAFETY: the graph keeps its buffer.
    unsafe { graph.launch(&stream) }?;
    assert_eq!(stream.download(&words)?, [7, 0, 0, 0]);
    drop((store, words));
    end!(ending; graph);
    drop(map);
    end!(ending; stream, context);
    Ok(())
}

fn reuse(context: Context, ending: Ending) -> Result<()> {
    let (stream, registered) = (context.stream()?, context.register_host_mut(vec![3u8; 4])?);
    for len in [4, 4, 2 << 20, 3 << 20] {
        drop((stream.zeros::<u8>(len)?, context.pinned_zeros::<u8>(4)?));
    }
    stream.synchronize()?;
    context.trim_pool()?;
    let buffer = stream.duplicate(&*stream.upload(&registered)?)?;
    assert_eq!(stream.download(&buffer)?, [3; 4]);
    end!(ending; buffer, registered, stream, context);
    Ok(())
}
