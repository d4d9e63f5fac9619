//! Conditional nodes, and the handles through which kernels steer them.

use CUgraphConditionalNodeType as T;

use crate::driver::memory::captured::properties_on;
use crate::driver::objects::graph::Action;
use crate::driver::objects::graph_memory::FreedBy;
use crate::driver::objects::reservation::Condition;
use crate::driver::prelude::*;
use crate::driver::state::Sim;

const MAX_CASES: c_uint = 1 << 16;

impl Sim {
    /// Also tells the bodies in `parameters`.
    pub fn conditional_action(
        &mut self,
        graph: Handle,
        parameters: &mut CUDA_CONDITIONAL_NODE_PARAMS,
    ) -> Status<Action> {
        let CUDA_CONDITIONAL_NODE_PARAMS { handle, type_: kind, size, ctx, .. } = *parameters;
        // Drivers before 12.8 have neither the second body nor the switch.
        let is_recent = settings().driver_version >= 12080;
        let most = match kind {
            T::CU_GRAPH_COND_TYPE_IF => 1 + c_uint::from(is_recent),
            T::CU_GRAPH_COND_TYPE_WHILE => 1,
            T::CU_GRAPH_COND_TYPE_SWITCH if is_recent => MAX_CASES,
            _ => 0,
        };
        ensure((1..=most).contains(&size), INVALID_VALUE)?;
        self.check_depth(graph, 1)?;
        let context = self.context(ctx)?;
        let is_it = |condition: &Condition| (condition.word.address, condition.context) == (handle, context);
        let place = |graph| Some((graph, self.graphs[&graph].conditions.iter().position(is_it)?));
        let (owner, index) = self.lineage(graph).find_map(place).ok_or(INVALID_VALUE)?;
        let condition = self.graphs.at(owner).conditions.remove(index);
        let bodies: Arc<[_]> = (0..size).map(|_| self.new_graph(Some(graph))).collect();
        parameters.phGraph_out = bodies.as_ptr().cast_mut().cast();
        Ok(Action::Conditional { condition, kind, bodies })
    }
}

pub(crate) fn cuGraphConditionalHandleCreate(
    sim: &mut Sim,
    handle: Out<CUgraphConditionalHandle>,
    graph: CUgraph,
    context: CUcontext,
    value: c_uint,
    flags: c_uint,
) -> Status {
    ensure(!context.is_null(), INVALID_CONTEXT)?;
    let (graph, context) = (sim.graph(graph)?, sim.context(context)?);
    ensure(flags <= CU_GRAPH_COND_ASSIGN_DEFAULT, INVALID_VALUE)?;
    let properties = properties_on(sim.contexts[&context].device);
    let word = sim.reserve_in_graph(graph, 4, (properties, Vec::new()), context)?;
    // So no node can free it.
    sim.graph_memory.reservations.at(word.address).1 = FreedBy::Owner;
    handle.set(word.address)?;
    sim.graphs.at(graph).conditions.push(Condition { word, context, default: (flags != 0).then_some(value) });
    Ok(())
}
