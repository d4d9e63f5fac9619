//! Which operations CUDA orders before which, as vector clocks.
//!
//! Every operation gets a serial number when it is queued, and lies on a *line*: a sequence in which each operation
//! follows the one before. A stream has one line, and more for the branches of its graphs. A clock holds the last
//! serial number that has finished on each line.
//!
//! The host has one clock for all its threads, since they can synchronise without CUDA. Once the host has waited for
//! all work of a stream, its lines are *closed*: they precede all that is queued later, and clocks leave them out.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How many streams may have work that the host has not waited for. Beyond that, the oldest counts as finished.
const MAX_OPEN_STREAMS: usize = 128;
/// How many operations of a stream are remembered. A wait for an earlier one counts as a wait for the oldest of them.
const MAX_LOG: usize = 4096;

#[derive(Debug)]
struct Line {
    id: u64,
    /// The serial number of its last operation.
    tip: AtomicU64,
    /// The last serial number given out before it was closed, or `u64::MAX`.
    closed: AtomicU64,
}

#[derive(Clone, Debug, Default)]
struct Clock(BTreeMap<u64, (Arc<Line>, u64)>);

impl Clock {
    fn join(&mut self, other: &Self) {
        for (&id, (line, serial)) in other.0.iter().filter(|(_, (line, _))| line.is_open()) {
            let own = &mut self.0.entry(id).or_insert_with(|| (line.clone(), 0)).1;
            *own = (*own).max(*serial);
        }
    }

    fn has(&self, moment: &Moment) -> bool {
        self.0.get(&moment.line.id).is_some_and(|(_, serial)| *serial >= moment.serial)
    }
}

impl Line {
    fn is_open(&self) -> bool {
        self.closed.load(Relaxed) == u64::MAX
    }
}

/// One operation's place in the order.
#[derive(Debug)]
pub(crate) struct Moment {
    line: Arc<Line>,
    serial: u64,
    /// What precedes it, and itself.
    clock: Clock,
    pub stream: StreamInfo,
    pub in_graph: bool,
}

impl Moment {
    /// Whether this is `earlier`, or cannot start before that has finished.
    pub fn follows(&self, earlier: &Self) -> bool {
        self.serial > earlier.line.closed.load(Relaxed) || self.clock.has(earlier)
    }
}

/// What the order needs to know of a stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StreamInfo {
    /// The value of its handle.
    pub id: usize,
    /// The same for the legacy stream of its context.
    pub legacy: usize,
    /// Whether it and the legacy stream wait for each other.
    pub blocking: bool,
}

impl StreamInfo {
    pub fn is_legacy(self) -> bool {
        self.id == self.legacy
    }
}

/// A stream with work that the host has not waited for.
struct Stream {
    /// The first is its own; the rest serve the branches of graphs.
    lines: Vec<Arc<Line>>,
    latest: Arc<Moment>,
    /// Its moments, each with the number of operations that the stream had got by then.
    log: VecDeque<(u64, Arc<Moment>)>,
    graph: Option<GraphLaunch>,
}

/// A graph whose nodes are being queued.
struct GraphLaunch {
    start: Arc<Moment>,
    node: Option<usize>,
    /// The last moment of each earlier node.
    ends: BTreeMap<usize, Arc<Moment>>,
    lines_in_use: usize,
}

#[derive(Default)]
pub(crate) struct Order {
    streams: BTreeMap<usize, Stream>,
    host: Clock,
    /// What other processes may have waited for, and so may have passed back.
    signalled: Clock,
    serial: u64,
}

impl Order {
    /// Places the next operation of a stream, which then has got `count`. `after` are other streams and counts.
    pub fn push(&mut self, stream: StreamInfo, count: u64, after: &[(usize, u64)]) -> Arc<Moment> {
        let mut clock = self.host.clone();
        for earlier in after.iter().filter_map(|&(stream, count)| self.at(stream, count)) {
            clock.join(&earlier.clock);
        }
        self.extend(stream, count, clock)
    }

    /// Like [`push`](Self::push), for a wait for another process.
    pub fn push_wait_for_process(&mut self, stream: StreamInfo, count: u64) -> Arc<Moment> {
        let mut clock = self.host.clone();
        clock.join(&self.signalled);
        self.extend(stream, count, clock)
    }

    /// Notes that other processes can wait for this.
    pub fn signal(&mut self, moment: &Moment) {
        self.signalled.0.retain(|_, (line, _)| line.is_open());
        self.signalled.join(&moment.clock);
    }

    fn extend(&mut self, info: StreamInfo, count: u64, mut clock: Clock) -> Arc<Moment> {
        if info.is_legacy() {
            let others = self.streams.values().map(|other| &other.latest);
            let blocking = others.filter(|other| other.stream.legacy == info.id && other.stream.blocking);
            blocking.for_each(|other| clock.join(&other.clock));
        } else if let Some(legacy) = self.streams.get(&info.legacy).filter(|_| info.blocking) {
            clock.join(&legacy.latest.clock);
        }
        let (line, in_graph) = match self.streams.get(&info.id) {
            Some(stream) => {
                clock.join(&stream.latest.clock);
                (stream.latest.line.clone(), stream.graph.is_some())
            }
            None => (self.new_line(), false),
        };
        let moment = self.moment(line, clock, info, in_graph);
        self.log(count, moment.clone());
        moment
    }

    fn new_line(&mut self) -> Arc<Line> {
        self.serial += 1;
        Arc::new(Line { id: self.serial, tip: AtomicU64::new(0), closed: AtomicU64::new(u64::MAX) })
    }

    fn moment(
        &mut self,
        line: Arc<Line>,
        mut clock: Clock,
        stream: StreamInfo,
        in_graph: bool,
    ) -> Arc<Moment> {
        self.serial += 1;
        line.tip.store(self.serial, Relaxed);
        clock.0.insert(line.id, (line.clone(), self.serial));
        Arc::new(Moment { line, serial: self.serial, clock, stream, in_graph })
    }

    fn log(&mut self, count: u64, moment: Arc<Moment>) {
        if self.streams.len() >= MAX_OPEN_STREAMS && !self.streams.contains_key(&moment.stream.id) {
            let oldest =
                self.streams.values().map(|stream| &stream.latest).min_by_key(|latest| latest.serial);
            self.wait_for(&oldest.expect("there are streams").clone());
        }
        let stream = self.streams.entry(moment.stream.id).or_insert_with(|| Stream {
            lines: vec![moment.line.clone()],
            latest: moment.clone(),
            log: VecDeque::new(),
            graph: None,
        });
        if stream.log.back().is_some_and(|(last, _)| *last == count) {
            stream.log.pop_back();
        } else if stream.log.len() == MAX_LOG {
            stream.log.pop_front();
        }
        stream.latest = moment.clone();
        stream.log.push_back((count, moment));
    }

    /// The moment at which a stream had got `count` operations, unless the host has waited for it.
    fn at(&self, stream: usize, count: u64) -> Option<&Arc<Moment>> {
        let log = &self.streams.get(&stream)?.log;
        match log.partition_point(|(logged, _)| *logged <= count) {
            0 => (log.len() == MAX_LOG).then(|| &log[0].1),
            after => Some(&log[after - 1].1),
        }
    }

    /// Makes the stream's next operations those of a graph's node, which follows only the nodes `after` and what was
    /// queued before the graph.
    pub fn begin_node(&mut self, info: StreamInfo, count: u64, node: usize, after: &[usize]) {
        if self.streams.get(&info.id).is_none_or(|stream| stream.graph.is_none()) {
            let start = self.push(info, count, &[]);
            let graph = GraphLaunch { start, node: None, ends: BTreeMap::new(), lines_in_use: 1 };
            self.streams.get_mut(&info.id).expect("it has just got work").graph = Some(graph);
        }
        let spare = self.new_line();
        let Some(Stream { lines, latest, graph: Some(graph), .. }) = self.streams.get_mut(&info.id) else {
            return;
        };
        graph.ends.extend(graph.node.replace(node).map(|node| (node, latest.clone())));
        let (mut clock, mut line) = (Clock::default(), None);
        for earlier in after.iter().filter_map(|node| graph.ends.get(node)).chain([&graph.start]) {
            clock.join(&earlier.clock);
            if earlier.line.tip.load(Relaxed) == earlier.serial {
                line.get_or_insert_with(|| earlier.line.clone());
            }
        }
        let line = line.unwrap_or_else(|| {
            lines.extend((graph.lines_in_use == lines.len()).then_some(spare));
            graph.lines_in_use += 1;
            lines[graph.lines_in_use - 1].clone()
        });
        let moment = self.moment(line, clock, info, true);
        self.streams.get_mut(&info.id).expect("it was just found").latest = moment;
    }

    /// Makes the stream's later operations follow all nodes of the graph.
    pub fn end_graph(&mut self, info: StreamInfo, count: u64) {
        let Some(stream) = self.streams.get_mut(&info.id) else { return };
        let Some(graph) = stream.graph.take() else { return };
        let (mut clock, line) = (stream.latest.clock.clone(), stream.lines[0].clone());
        graph.ends.values().for_each(|end| clock.join(&end.clock));
        let moment = self.moment(line, clock, info, false);
        self.log(count, moment);
    }

    /// Notes that the host has seen a stream finish `count` operations.
    pub fn wait_for_count(&mut self, stream: usize, count: u64) {
        if let Some(moment) = self.at(stream, count).cloned() {
            self.wait_for(&moment);
        }
    }

    /// Notes that the host has seen a moment pass.
    pub fn wait_for(&mut self, moment: &Moment) {
        self.host.join(&moment.clock);
        self.streams.retain(|_, stream| {
            let finished = stream.graph.is_none() && self.host.has(&stream.latest);
            if finished {
                stream.lines.iter().for_each(|line| line.closed.store(self.serial, Relaxed));
            }
            !finished
        });
        self.host.0.retain(|_, (line, _)| line.is_open());
    }

    /// The last moment of each chosen stream, for a wait that is about to begin.
    pub fn ends(&self, chosen: impl Fn(StreamInfo) -> bool) -> Vec<Arc<Moment>> {
        self.streams.values().map(|stream| &stream.latest).filter(|end| chosen(end.stream)).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// Random submissions, waits and graphs, against sets of predecessors.
    #[test]
    fn clocks_agree_with_the_transitive_closure() {
        for seed in 1..=200_u64 {
            let mut state = seed;
            let mut below = |bound: usize| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 33) as usize % bound
            };
            let info = |id| StreamInfo { id, legacy: 0, blocking: id < 3 };
            let mut order = Order::default();
            let mut all: Vec<(Arc<Moment>, BTreeSet<usize>)> = Vec::new();
            let mut host = BTreeSet::new();
            // What has finished after each count of each stream, where something can wait for that.
            let mut points = vec![vec![(0, BTreeSet::new())]; 5];
            for _ in 0..40 {
                let (id, other) = (below(5), below(5));
                let (waited_count, waited) = points[other][below(points[other].len())].clone();
                let (mut count, mut before) = points[id].last().unwrap().clone();
                let action = below(6);
                if action == 0 {
                    order.wait_for_count(other, waited_count);
                    host.extend(waited);
                    continue;
                }
                for implied in (0..3).filter(|&implied| id < 3 && (id == 0 || implied == 0)) {
                    before.extend(&points[implied].last().unwrap().1);
                }
                before.extend(&host);
                let after = if action == 1 { vec![(other, waited_count)] } else { Vec::new() };
                before.extend(waited.iter().filter(|_| action == 1));
                count += 1;
                before.insert(all.len());
                all.push((order.push(info(id), count, &after), before.clone()));
                if action == 2 {
                    let (start, first) = (before.clone(), all.len());
                    for node in first..first + 4 {
                        let after: Vec<_> = (first..node).filter(|_| below(3) == 0).collect();
                        let inherited = after.iter().flat_map(|&earlier| &all[earlier].1);
                        let own = inherited.chain(&start).copied().chain([node]).collect();
                        order.begin_node(info(id), count, node, &after);
                        count += 1;
                        all.push((order.push(info(id), count, &[]), own));
                        before.insert(node);
                    }
                    order.end_graph(info(id), count);
                }
                points[id].push((count, before));
            }
            for (later, (moment, before)) in all.iter().enumerate() {
                for (index, (earlier, _)) in all.iter().enumerate() {
                    assert_eq!(moment.follows(earlier), before.contains(&index), "{seed}: {index}, {later}");
                }
            }
        }
    }
}
