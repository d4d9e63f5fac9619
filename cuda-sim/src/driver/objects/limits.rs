//! The limits of a simulated device, which are those of an H100.

pub(crate) const MAX_THREADS_PER_BLOCK: u32 = 1024;
pub(crate) const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub(crate) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
pub(crate) const MAX_PITCH: u32 = i32::MAX as u32;
/// The largest arrays of one, two and three dimensions, and the other shape that the last can have.
pub(crate) const MAX_ARRAY: [[u32; 3]; 4] =
    [[131_072, 1, 1], [131_072, 65536, 1], [16384; 3], [8192, 8192, 32768]];
/// By the number of dimensions.
pub(crate) const MAX_SURFACE: [[u32; 3]; 3] = [[32768, 1, 1], MAX_ARRAY[1], MAX_ARRAY[2]];
/// Layered arrays of one and of two dimensions, also as surfaces. The last number counts the layers.
pub(crate) const MAX_LAYERED: [[u32; 3]; 2] = [[32768, 1, 2048], [32768, 32768, 2048]];
/// The last number counts the faces of all layers.
pub(crate) const MAX_CUBEMAP: [u32; 3] = [32768, 32768, 2046];
/// The longest side of a mipmap of one or two dimensions, and of an array for gathers.
pub(crate) const MAX_MIPMAP_SIDE: u32 = 32768;
pub(crate) const MAX_LINEAR_TEXTURE: u32 = 1 << 28;
/// The width, the height and the pitch.
pub(crate) const MAX_PITCHED_TEXTURE: [u32; 3] = [131_072, 65000, 2_097_120];
pub(crate) const TEXTURE_ALIGNMENT: u32 = 512;
pub(crate) const TEXTURE_PITCH_ALIGNMENT: u32 = 32;
pub(crate) const SHARED_PER_BLOCK: u32 = 48 << 10;
pub(crate) const SHARED_PER_BLOCK_OPT_IN: u32 = 227 << 10;
pub(crate) const SHARED_RESERVED_PER_BLOCK: u32 = 1 << 10;
pub(crate) const SHARED_PER_MULTIPROCESSOR: u32 = 228 << 10;
pub(crate) const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
pub(crate) const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
pub(crate) const MULTIPROCESSORS: u32 = 132;
/// The multiprocessors of each group that a cluster must fit into. They differ from one H100 to the next.
pub(crate) const PROCESSOR_GROUPS: [u32; 12] = [18, 18, 16, 16, 16, 16, 16, 8, 2, 2, 2, 2];
pub(crate) const CLUSTERED_BLOCKS_PER_MULTIPROCESSOR: u32 = 8;
pub(crate) const PORTABLE_CLUSTER: u32 = 8;
pub(crate) const MAX_CLUSTER: u32 = 16;
pub(crate) const WARP_SIZE: u32 = 32;
pub(crate) const COMPUTE_CAPABILITY: (u32, u32) = (9, 0);
pub(crate) const MAX_ACCESS_POLICY_WINDOW: u32 = 128 << 20;
