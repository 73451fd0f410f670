//! Runs the payload's cipher on several cores, in bounded memory.
//!
//! Each worker reads a run of chunks, transforms it, and writes it when its turn comes. A run thus
//! stays in one core's cache, and reading, the cipher and writing overlap however long each takes.

use std::{
    sync::{
        Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread, vec,
};

use super::payload::{Buffer, CHUNK_LEN, Chunker, Run, SEALED_CHUNK_LEN};
use crate::Result;

/// Enough that taking turns costs little, and few enough for a core's own cache.
const CHUNKS_PER_RUN: usize = 4;
/// Reading and writing are serial, so more workers would only wait.
const MAX_WORKERS: usize = 4;

/// Passes all of `read` through `transform` to `write`, in order, up to the first failure.
///
/// `read` gives 0 only at the end. `transform` gives the length of its output, which is written
/// even if it fails as well. Its buffer is one sealed chunk longer than a run.
pub(super) fn run(
    chunk_len: usize,
    read: impl FnMut(&mut [u8]) -> Result<usize> + Send,
    transform: impl Fn(Run<'_>, &mut [u8]) -> (usize, Result<()>) + Sync,
    mut write: impl FnMut(&[u8]) -> Result<()> + Send,
) -> Result<()> {
    let transform = |run: Run<'_>, output: &mut [u8]| {
        transform(Run { first_index: run.first_index * CHUNKS_PER_RUN as u64, ..run }, output)
    };
    let write = |bytes: &[u8], outcome| write(bytes).and(outcome);
    in_runs(CHUNKS_PER_RUN * chunk_len, read, transform, write)
}

impl Chunker {
    /// [`Chunker::update`] with all of `read`, on several cores. `write` gets what `transform` gave for
    /// each chunk, in order. A chunk here is a signed file's frame, and is longer than any run.
    pub(super) fn update_from<T>(
        &mut self,
        mut read: impl FnMut(&mut [u8]) -> Result<usize> + Send,
        transform: impl Fn(Run<'_>, &mut [u8]) -> Result<(usize, T)> + Sync,
        mut write: impl FnMut(&[u8], T) -> Result<()> + Send,
    ) -> Result<()> {
        // Most files are small, and a worker's buffers would take longer to set up than they do.
        let mut piece = Buffer(vec![0; CHUNK_LEN]);
        while self.held_len() < (CHUNKS_PER_RUN * CHUNK_LEN) as u64 {
            match read(&mut piece.0)? {
                0 => return Ok(()),
                len => self.hold(&piece.0[..len]),
            }
        }
        let (chunk_len, held) = (self.chunk_len, self.last());
        // The first read is of a whole run, so all that is held fits.
        let (start, mut held) = (held.first_index, Some(Buffer(held.bytes.into())));
        let read = |buffer: &mut [u8]| match held.take() {
            Some(held) => {
                buffer[..held.0.len()].copy_from_slice(&held.0);
                Ok(held.0.len())
            }
            None => read(buffer),
        };
        let transform = |run: Run<'_>, output: &mut [u8]| {
            if run.ends_file {
                output[..run.bytes.len()].copy_from_slice(run.bytes);
                return (run.bytes.len(), None);
            }
            match transform(Run { first_index: start + run.first_index, ..run }, output) {
                Ok((len, value)) => (len, Some(Ok(value))),
                Err(error) => (0, Some(Err(error))),
            }
        };
        in_runs(chunk_len, read, transform, |bytes, outcome| {
            let Some(outcome) = outcome else {
                self.hold_only(bytes);
                return Ok(());
            };
            self.pass();
            write(bytes, outcome?)
        })
    }
}

/// Here a run's index counts runs.
fn in_runs<V>(
    run_len: usize,
    read: impl FnMut(&mut [u8]) -> Result<usize> + Send,
    transform: impl Fn(Run<'_>, &mut [u8]) -> (usize, V) + Sync,
    write: impl FnMut(&[u8], V) -> Result<()> + Send,
) -> Result<()> {
    let pipeline = Pipeline {
        run_len,
        source: Mutex::new(Source { read, next_index: 0, lookahead: None, has_ended: false }),
        transform,
        sink: Mutex::new(Sink { write, next_index: 0, outcome: None }),
        turn_changed: Condvar::new(),
        is_over: AtomicBool::new(false),
    };
    let help = || pipeline.work(|| ());
    thread::scope(|scope| pipeline.work(|| crate::cores::hire(scope, MAX_WORKERS, &help)));
    let sink = pipeline.sink.into_inner().unwrap_or_else(PoisonError::into_inner);
    sink.outcome.expect("the workers stop only at the last run or at a failure")
}

struct Pipeline<R, T, W> {
    run_len: usize,
    source: Mutex<Source<R>>,
    transform: T,
    sink: Mutex<Sink<W>>,
    turn_changed: Condvar,
    /// Tells a worker that is reading to stop. A read that has begun cannot be called back.
    is_over: AtomicBool,
}

struct Source<R> {
    read: R,
    next_index: u64,
    /// The byte that showed that the previous run was not the last.
    lookahead: Option<u8>,
    has_ended: bool,
}

struct Sink<W> {
    write: W,
    next_index: u64,
    /// Set by the last run or by the first failure.
    outcome: Option<Result<()>>,
}

impl<R, T, W, V> Pipeline<R, T, W>
where
    R: FnMut(&mut [u8]) -> Result<usize>,
    T: Fn(Run<'_>, &mut [u8]) -> (usize, V),
    W: FnMut(&[u8], V) -> Result<()>,
{
    /// Calls `hire_help` once the input proves longer than one run.
    fn work(&self, hire_help: impl FnOnce()) {
        let guard = AbandonOnUnwind(self);
        self.take_turns(hire_help);
        core::mem::forget(guard);
    }

    fn take_turns(&self, hire_help: impl FnOnce()) {
        let mut hire_help = Some(hire_help);
        let (mut input, mut output) = (Buffer(vec![]), Buffer(vec![]));
        let input = page_aligned(&mut input, self.run_len + 1);
        let output = page_aligned(&mut output, self.run_len + SEALED_CHUNK_LEN);

        while let Some((first_index, filled)) = self.take_run(input) {
            let ends_file = !matches!(filled, Ok(len) if len > self.run_len);
            if let Some(hire_help) = hire_help.take_if(|_| !ends_file) {
                hire_help();
            }
            let transformed = filled.map(|len| {
                let bytes = &input[..len.min(self.run_len)];
                (self.transform)(Run { first_index, bytes, ends_file }, output)
            });

            let waiting =
                |sink: &mut Sink<W>| sink.outcome.is_none() && sink.next_index != first_index;
            let Ok(mut sink) = self.turn_changed.wait_while(lock(&self.sink), waiting) else {
                return;
            };
            if sink.outcome.is_none() {
                let outcome = transformed.and_then(|(len, it)| (sink.write)(&output[..len], it));
                sink.next_index += 1;
                sink.outcome = (ends_file || outcome.is_err()).then_some(outcome);
            }
            let is_over = sink.outcome.is_some();
            drop(sink);
            self.turn_changed.notify_all();
            if is_over {
                self.is_over.store(true, Ordering::Relaxed);
                return;
            }
        }
    }

    /// Fills `input`, which has room for one byte more than a run. Gives the run's index,
    /// and how much was read.
    fn take_run(&self, input: &mut [u8]) -> Option<(u64, Result<usize>)> {
        let mut source = self.source.lock().ok().filter(|source| !source.has_ended)?;
        let filled = source.fill(input, &self.is_over);
        source.has_ended = source.lookahead.is_none();
        source.next_index += 1;
        Some((source.next_index - 1, filled))
    }
}

impl<R: FnMut(&mut [u8]) -> Result<usize>> Source<R> {
    fn fill(&mut self, input: &mut [u8], is_over: &AtomicBool) -> Result<usize> {
        let mut len = 0;
        if let Some(byte) = self.lookahead.take() {
            (input[0], len) = (byte, 1);
        }
        while len < input.len() {
            ensure!(!is_over.load(Ordering::Relaxed), Read, "an earlier run failed");
            match (self.read)(&mut input[len..])? {
                0 => return Ok(len),
                count => len += count,
            }
        }
        self.lookahead = input.last().copied();
        Ok(len)
    }
}

/// A large allocation starts 16 bytes into a page. On AMD's Zen 3, the kernel takes almost four
/// times as long to copy from the page cache to there.
fn page_aligned(Buffer(storage): &mut Buffer, len: usize) -> &mut [u8] {
    const PAGE: usize = 4096;
    *storage = vec![0; len + PAGE];
    let start = storage.as_ptr().addr().wrapping_neg() % PAGE;
    &mut storage[start..][..len]
}

/// If the caller's reader or writer panics, its turn never ends. This frees those who wait for it,
/// so that the panic can reach the caller.
struct AbandonOnUnwind<'a, R, T, W>(&'a Pipeline<R, T, W>);

impl<R, T, W> Drop for AbandonOnUnwind<'_, R, T, W> {
    fn drop(&mut self) {
        lock(&self.0.sink).outcome = Some(Err(error!(Write, "a worker panicked")));
        self.0.turn_changed.notify_all();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
