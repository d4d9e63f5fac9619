//! Uploads that do not wait for their stream.

use bytemuck::Pod;

use super::buffer::{Start, about};
use super::{Buffer, DeviceSlice, check_lengths};
use crate::error::Result;
use crate::process;
use crate::stream::{Stream, Uses, Work};

impl Stream {
    /// Like [`upload`](Self::upload), but it does not wait for the stream. It has read `host` when it returns.
    ///
    /// The bytes wait for their turn in pinned memory, of which a context uses up to 32 MiB and a stream takes
    /// 64 KiB at a time. Only when pending uploads have taken it all does this wait, until there is room.
    /// In a capture, the graph keeps a copy of the bytes.
    ///
    /// ```
    /// # cuda_sim::select_driver()?;
    /// let stream = cuda_wrap::Device::get(0)?.primary_context()?.stream()?;
    /// let mut dims = [2, 3];
    /// let shape = stream.enqueue_upload(&dims)?;
    /// dims[0] = 0;
    /// assert_eq!(stream.download(&shape)?, [2, 3]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "cuMemcpyHtoDAsync", alias = "clone_htod")]
    #[track_caller]
    pub fn enqueue_upload<T: Pod>(&self, host: &[T]) -> Result<Buffer<T>> {
        if !process::is_capturing() {
            // SAFETY: the new memory is as large as `host`, and the context is current.
            let fill = |address| unsafe { self.upload_bytes(bytemuck::cast_slice(host), address) };
            return self.allocate_and(about::<T>(host.len())?, host.len(), &fill);
        }
        let mut buffer = self.allocate(host.len(), Start::Unwritten)?;
        self.outside_capture(|stream| stream.enqueue_upload_into(host, &mut buffer))?;
        self.enqueue_upload_into(host, &mut buffer).map(|()| buffer)
    }

    /// Like [`enqueue_upload`](Self::enqueue_upload), into `to`, which must be as long as `host`.
    #[doc(alias = "memcpy_htod")]
    #[track_caller]
    pub fn enqueue_upload_into<T: Pod>(&self, host: &[T], to: &mut DeviceSlice<T>) -> Result<()> {
        check_lengths(host.len(), to.len())?;
        if process::is_capturing() {
            let about = about::<T>(host.len())?;
            let kept = self.outside_capture(|stream| {
                let mut kept = stream.allocate_as(about, host.len(), Start::Unwritten)?;
                stream.enqueue_upload_into(host, &mut kept).map(|()| kept)
            })?;
            return self.copy(&kept, to);
        }
        let declare = |uses: &mut Uses<'_, '_>| uses.write(to);
        let bytes: &[u8] = if to.bytes() == 0 { &[] } else { bytemuck::cast_slice(host) };
        // SAFETY: `to` is as large, and the context is current.
        let enqueue = || unsafe { self.upload_bytes(bytes, to.as_raw()) };
        self.submit(Work::NotCapturable("copy from host memory"), declare, enqueue)
    }
}
