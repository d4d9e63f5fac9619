//! What the threads share, and what each has to itself.

use std::sync::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use cuda_wrap::{
    Buffer, Context, Device, DeviceSlice, Event, Kernel, LaunchConfig, Module, Pinned, Result, Stream,
};
use cuda_wrap_examples::{HOPPER_TESTING, TESTING};
use fastrand::Rng;

use crate::foreign::OwnStream;
use crate::support::simulated;

pub const LEN: usize = 16;
const SLOTS: usize = 10;

pub type Words = [u32; LEN];
pub type Mix = Kernel<(*const u32, *mut u32, u32, u32, u32)>;

/// A buffer, and what it holds once the work that has been enqueued is done.
pub struct Slot {
    pub buffer: Buffer<u32>,
    pub model: Words,
}

impl Slot {
    #[track_caller]
    pub fn check(&self, stream: &Stream) -> Result<()> {
        assert_eq!(stream.download(&self.buffer)?, self.model);
        Ok(())
    }
}

/// What the kernel `slow_mix` does.
pub fn mix(from: &[u32], to: &mut [u32], key: u32) {
    for (from, to) in from.iter().zip(to) {
        *to = to.wrapping_mul(31).wrapping_add(*from).wrapping_add(key);
    }
}

pub struct World {
    pub context: Context,
    /// A stream of a second context, which is on another device if there is one.
    pub peer: Stream,
    pub mix: Mix,
    pub module: Module,
    pub textures: Module,
    /// The kernels for compute capability 9.0, if the device has that.
    pub hopper: Option<Module>,
    /// The locks are those that Rust's borrows demand. They order the calls, and not the work on the device.
    slots: [RwLock<Slot>; SLOTS],
    pub streams: [Mutex<Stream>; 5],
    pub legacy: Stream,
    per_thread: Stream,
    pub event: Event,
    /// Captures record it, after which the driver cannot say whether it has happened.
    pub graph_event: Event,
    /// Two handles of a stream that is borrowed with the promise that it stays.
    lasting: [Stream; 2],
    // Last, so that it outlives the buffers.
    _stays: OwnStream,
}

impl World {
    pub fn new() -> Result<Self> {
        let context = Device::get(0)?.primary_context()?;
        let slot = |_| RwLock::new(Slot { buffer: context.zeros(LEN).unwrap(), model: [0; LEN] });
        let stays = OwnStream::new(&context);
        // SAFETY: the stream outlives the handles and the buffers, and only this crate captures it.
        let lasting =
            [(); 2].map(|()| unsafe { Stream::borrow_raw_lasting(&context, stays.0.as_raw()) }.unwrap());
        let module = context.load_module(&TESTING)?;
        Ok(Self {
            lasting,
            _stays: stays,
            peer: Device::get(Device::count()? - 1)?.create_context()?.stream()?,
            mix: module.kernel("slow_mix")?,
            module,
            textures: context.load_module(&cuda_wrap_examples::TEXTURE_TESTING)?,
            hopper: context
                .device()
                .cluster_launch()?
                .then(|| context.load_module(&HOPPER_TESTING))
                .transpose()?,
            slots: std::array::from_fn(slot),
            streams: std::array::from_fn(|_| Mutex::new(context.stream().unwrap())),
            legacy: context.legacy_stream(),
            per_thread: context.per_thread_stream(),
            event: context.event()?,
            graph_event: context.event()?,
            context,
        })
    }

    pub fn check_and_close(self) -> Result<()> {
        self.context.synchronize()?;
        self.slots.iter().try_for_each(|slot| slot.read().unwrap().check(&self.legacy))
    }
}

pub struct Worker<'a> {
    pub world: &'a World,
    pub rng: Rng,
    owned: [Stream; 2],
    /// The legacy stream waits for the second.
    borrowed: [OwnStream; 2],
    /// Pinned memory that is kept for the next transfer, since unpinning holds all threads up.
    pub pinned: Option<Pinned<u32>>,
}

impl<'a> Worker<'a> {
    pub fn new(world: &'a World, seed: u64) -> Result<Self> {
        let context = &world.context;
        Ok(Self {
            world,
            rng: Rng::with_seed(seed),
            owned: [context.stream()?, context.stream()?],
            borrowed: [OwnStream::new(context), OwnStream::with_flags(context, 0)],
            pinned: None,
        })
    }

    /// A stream that no other thread captures, and whose capture no other thread minds.
    pub fn own_stream(&mut self) -> Stream {
        self.owned[self.rng.usize(..2)].clone()
    }

    /// A stream that no other thread captures, as raw calls need.
    pub fn private_stream(&mut self) -> Result<Stream> {
        Ok(match self.rng.u32(..8) {
            0 => self.world.context.stream()?,
            1 => self.world.per_thread.clone(),
            2 | 3 => self.borrowed[self.rng.usize(..2)].0.clone(),
            _ => self.own_stream(),
        })
    }

    pub fn shared_stream(&mut self) -> Stream {
        self.world.streams[self.rng.usize(..self.world.streams.len())].lock().unwrap().clone()
    }

    pub fn capturable_stream(&mut self) -> Result<Stream> {
        match self.rng.usize(..16) {
            handle @ 0..2 => Ok(self.world.lasting[handle].clone()),
            2..9 => self.private_stream(),
            _ => Ok(self.shared_stream()),
        }
    }

    /// A stream of any kind.
    pub fn stream(&mut self) -> Result<Stream> {
        if self.rng.u32(..10) == 0 { Ok(self.world.legacy.clone()) } else { self.capturable_stream() }
    }

    pub fn source(&mut self) -> RwLockReadGuard<'a, Slot> {
        self.world.slots[self.rng.usize(..SLOTS)].read().unwrap()
    }

    pub fn target(&mut self) -> RwLockWriteGuard<'a, Slot> {
        self.world.slots[self.rng.usize(..SLOTS)].write().unwrap()
    }

    /// Two slots, to read and to write. They are locked in the order of their places.
    pub fn pair(&mut self) -> (RwLockReadGuard<'a, Slot>, RwLockWriteGuard<'a, Slot>) {
        let (slots, from) = (&self.world.slots, self.rng.usize(..SLOTS));
        let to = (from + self.rng.usize(1..SLOTS)) % SLOTS;
        let target = (to < from).then(|| slots[to].write().unwrap());
        (slots[from].read().unwrap(), target.unwrap_or_else(|| slots[to].write().unwrap()))
    }

    pub fn words(&mut self) -> Words {
        std::array::from_fn(|_| self.rng.u32(..))
    }

    /// Rounds that keep a GPU busy for up to 0.2 ms. The simulator defers work, so it needs none.
    pub fn spins(&mut self) -> u32 {
        if simulated() || self.rng.u32(..4) > 0 { 0 } else { self.rng.u32(..20_000) }
    }

    /// Launches `slow_mix`, and returns its key.
    pub fn launch(
        &mut self,
        stream: &Stream,
        from: &DeviceSlice<u32>,
        to: &mut DeviceSlice<u32>,
    ) -> Result<u32> {
        let (len, key, spins) = (from.len().min(to.len()) as u32, self.rng.u32(..), self.spins());
        // SAFETY: the kernel touches `len` elements of each buffer.
        unsafe { self.world.mix.launch(stream, LaunchConfig::new(1, len), (from, to, len, key, spins)) }?;
        Ok(key)
    }

    /// Launches `slow_mix` on two slots, and has the model follow.
    pub fn mix(&mut self, stream: &Stream, from: &Slot, to: &mut Slot) -> Result<()> {
        self.launch(stream, &from.buffer, &mut to.buffer).map(|key| mix(&from.model, &mut to.model, key))
    }

    pub fn take_pinned(&mut self) -> Result<Pinned<u32>> {
        self.pinned.take().map_or_else(|| self.world.context.pinned_zeros(LEN), Ok)
    }
}
