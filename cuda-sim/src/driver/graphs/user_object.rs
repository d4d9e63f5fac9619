//! User objects, and the references that the program and its graphs hold to them.
//!
//! A clone and an executable graph copy their graph's references, and a launch holds them until it has finished.

use crate::driver::objects::user_object::{Destructor, References};
use crate::driver::prelude::*;
use crate::driver::state::Sim;

const NO_DESTRUCTOR_SYNC: c_uint = 1;
const MOVE: c_uint = 1;

fn checked_count(count: c_uint) -> Status<u64> {
    ensure((1..=c_int::MAX as c_uint).contains(&count), INVALID_VALUE).map(|()| count.into())
}

fn add(references: &mut References, (handle, object): (Handle, Arc<Destructor>), count: u64) {
    references.entry(handle).or_insert((0, object)).0 += count;
}

/// Fails, and changes nothing, if there are not so many.
fn subtract(references: &mut References, object: Handle, count: u64) -> Status {
    let (held, _) = references.get_mut(&object).ok_or(INVALID_VALUE)?;
    *held = held.checked_sub(count).ok_or(INVALID_VALUE)?;
    if *held == 0 {
        references.remove(&object);
    }
    Ok(())
}

impl Sim {
    fn user_object(&self, object: CUuserObject) -> Status<(Handle, Arc<Destructor>)> {
        let handle = Handle::of(object);
        let found = self.user_objects.all.get(&handle).and_then(|object| object.upgrade());
        Ok((handle, found.ok_or_else(|| self.bad_handle("user object", handle, INVALID_VALUE))?))
    }

    fn release_user_object(&mut self, object: Handle, count: u64) -> Status {
        subtract(&mut self.user_objects.of_program, object, count)
            .inspect_err(|_| self.misuse("the program does not hold so many references to the user object"))
    }
}

pub(crate) fn cuUserObjectCreate(
    sim: &mut Sim,
    out: Out<CUuserObject>,
    data: Pointer,
    destroy: CUhostFn,
    count: c_uint,
    flags: c_uint,
) -> Status {
    let destroy = destroy.ok_or(INVALID_VALUE)?;
    ensure(count > 0 && flags == NO_DESTRUCTOR_SYNC, INVALID_VALUE)?;
    let (handle, object) = (sim.new_handle(), Arc::new(Destructor((destroy, data.address()))));
    let objects = &mut sim.user_objects;
    // Now and then, forget those that have ended.
    if objects.all.len().is_multiple_of(256) {
        objects.all.retain(|_, object| object.strong_count() > 0);
    }
    objects.all.insert(handle, Arc::downgrade(&object));
    add(&mut objects.of_program, (handle, object), count.into());
    out.set(handle.raw())
}

pub(crate) fn cuUserObjectRetain(sim: &mut Sim, object: CUuserObject, count: c_uint) -> Status {
    let (object, count) = (sim.user_object(object)?, checked_count(count)?);
    add(&mut sim.user_objects.of_program, object, count);
    Ok(())
}

pub(crate) fn cuUserObjectRelease(sim: &mut Sim, object: CUuserObject, count: c_uint) -> Status {
    let ((object, _), count) = (sim.user_object(object)?, checked_count(count)?);
    sim.release_user_object(object, count)
}

pub(crate) fn cuGraphRetainUserObject(
    sim: &mut Sim,
    graph: CUgraph,
    object: CUuserObject,
    count: c_uint,
    flags: c_uint,
) -> Status {
    let (graph, object, count) = (sim.graph(graph)?, sim.user_object(object)?, checked_count(count)?);
    ensure(flags <= MOVE, INVALID_VALUE)?;
    if flags == MOVE {
        sim.release_user_object(object.0, count)?;
    }
    add(&mut sim.graphs.at(graph).user_objects, object, count);
    Ok(())
}

pub(crate) fn cuGraphReleaseUserObject(
    sim: &mut Sim,
    graph: CUgraph,
    object: CUuserObject,
    count: c_uint,
) -> Status {
    let (graph, (object, _), count) = (sim.graph(graph)?, sim.user_object(object)?, checked_count(count)?);
    subtract(&mut sim.graphs.at(graph).user_objects, object, count)
        .inspect_err(|_| sim.misuse("the graph does not hold so many references to the user object"))
}
