//! Searching with the GIL released, while Python still hears of Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use mindfa::{Backend, Options, Sample, Stop};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::raise;

/// Runs `work` on another thread, and calls `look` on this one ten times a second. Ctrl-C, or `look`
/// failing or returning true, raises `stop`.
pub fn watched<T: Send>(
    py: Python,
    stop: &Stop,
    look: impl Fn(Python) -> PyResult<bool> + Sync,
    work: impl FnOnce() -> mindfa::Result<T> + Send,
) -> PyResult<T> {
    let look = |py: Python| py.check_signals().and_then(|()| look(py));
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            let (worker, start) = (scope.spawn(move || sender.send(work())), Instant::now());
            // Being woken from sleep takes longer than solving a small sample.
            while !worker.is_finished() && start.elapsed() < Duration::from_micros(300) {
                std::thread::yield_now();
            }
            loop {
                match receiver.recv_timeout(Duration::from_millis(100)) {
                    Ok(outcome) => return outcome.map_err(raise),
                    Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("the search panicked")),
                    Err(RecvTimeoutError::Timeout) if Python::attach(look).inspect_err(|_| stop.stop())? => stop.stop(),
                    Err(RecvTimeoutError::Timeout) => {}
                }
            }
        })
    })
}

/// [`watched`], for Ctrl-C alone.
pub fn interruptible<T: Send>(py: Python, stop: &Stop, work: impl FnOnce() -> mindfa::Result<T> + Send) -> PyResult<T> {
    watched(py, stop, |_| Ok(false), work)
}

/// [`watched`] for an exact search, which may take less time than starting a thread does.
///
/// A small sample first gets a millisecond on this thread. If that is not enough the search starts
/// again, so the result does not depend on the clock.
pub fn search<T: Send>(
    py: Python,
    sample: &Sample,
    mut options: Options,
    look: impl Fn(Python) -> PyResult<bool> + Sync,
    work: impl Fn(&Options) -> mindfa::Result<T> + Sync,
) -> PyResult<T> {
    const SMALL: usize = 1000;
    let is_small = sample.len() <= SMALL && sample.words().map(|word| word.symbols.len()).sum::<usize>() <= SMALL;
    if is_small
        && options.demands.automata.is_empty()
        && options.solver_command.is_none()
        && options.backend != Backend::Splr
    {
        let brief = options.effort.stop.after(Duration::from_millis(1));
        let whole = std::mem::replace(&mut options.effort.stop, brief);
        let outcome = py.detach(|| Some(work(&options)).filter(|_| !options.effort.stop.is_stopped()));
        if let Some(outcome) = outcome {
            return outcome.map_err(raise);
        }
        options.effort.stop = whole;
    }
    watched(py, &options.effort.stop, look, || work(&options))
}
