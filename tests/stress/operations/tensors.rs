//! A tensor that leaves through DLPack and comes back.

use cuda_wrap::Result;
use cuda_wrap::dlpack::Tensor;
use cuda_wrap::dlpack::dlpark::versioned::Dlpack;

use crate::world::{LEN, Worker};

pub fn export_and_import(worker: &mut Worker<'_>) -> Result<()> {
    let (from, mut to) = worker.pair();
    let (tensor, consumer) =
        (Tensor::new(worker.stream()?.duplicate(&from.buffer)?, &[2, LEN / 2])?, worker.stream()?);
    let managed: Dlpack = tensor.export(Some(&consumer))?;
    drop(tensor);
    // SAFETY: the export keeps the memory, which is ready for this stream.
    let tensor = unsafe { Tensor::<u32>::import(managed, &consumer) }?;
    worker.stream()?.copy(&tensor, &mut to.buffer).map(|()| to.model = from.model)
}
