//! Doing one job for many rows, on every core.

use std::{num::NonZero, sync::Mutex, thread};

use pyo3::{
    IntoPyObjectExt,
    exceptions::PyException,
    prelude::*,
    types::{PyBytes, PyMapping, PyString},
};

use crate::error::{Error, Result, invalid_argument, wrong_type};

/// Enough that the threads rarely wait for each other, and few enough that Ctrl-C is seen soon.
const ROWS_PER_CORE: usize = 256;

/// The results in the rows' order. The first failure is raised, with its row's `index`, unless failures
/// are returned in their rows' places.
pub fn map<R: Send, T: Send + for<'py> IntoPyObject<'py>>(
    rows: &Bound<'_, PyAny>,
    return_exceptions: bool,
    read: impl Fn(&Bound<'_, PyAny>) -> Result<R>,
    work: impl Fn(R) -> Result<T> + Sync,
) -> PyResult<Vec<Py<PyAny>>> {
    let (py, cores) = (rows.py(), thread::available_parallelism().map_or(1, NonZero::get));
    let (mut rows, mut results) = (rows.try_iter()?, Vec::new());
    loop {
        let batch = rows.by_ref().take(cores * ROWS_PER_CORE).map(|row| Ok(read(&row?)));
        let batch = batch.collect::<PyResult<Vec<_>>>()?;
        if batch.is_empty() {
            return Ok(results);
        }
        for outcome in py.detach(|| in_parallel(batch, cores, |row| work(row?))) {
            results.push(match outcome {
                Ok(value) => value.into_py_any(py)?,
                Err(error) => match of_row(py, results.len(), error)? {
                    error if return_exceptions && error.is_instance_of::<PyException>(py) => {
                        error.into_value(py).into_any()
                    }
                    error => return Err(error),
                },
            });
        }
        py.check_signals()?;
    }
}

/// A row's values, of which the last ones may be missing.
pub fn cells<'py, const N: usize>(
    row: &Bound<'py, PyAny>,
) -> Result<[Option<Bound<'py, PyAny>>; N]> {
    let is_whole = row.is_instance_of::<PyString>()
        || row.is_instance_of::<PyBytes>()
        || row.cast::<PyMapping>().is_ok();
    let values =
        row.try_iter().ok().filter(|_| !is_whole).ok_or_else(|| wrong_type("a tuple", row))?;
    let mut values = values.take(N + 1).collect::<PyResult<Vec<_>>>()?.into_iter();
    let cells = std::array::from_fn(|_| values.next());
    values.next().map_or(Ok(cells), |_| {
        Err(invalid_argument(format_args!("a row can have at most {N} values")))
    })
}

fn of_row(py: Python<'_>, index: usize, mut error: Error) -> PyResult<PyErr> {
    let place = format!("the row at index {index}");
    match &mut error {
        Error::Own { message, .. } => *message = format!("{place}: {message}"),
        // Python 3.10 has no notes.
        Error::Python(error) => _ = error.value(py).call_method1("add_note", (place,)),
    }
    let error = PyErr::from(error);
    error.value(py).setattr("index", index).map(|()| error)
}

/// The threads end with the call, so that a later `fork` finds none missing.
fn in_parallel<R: Send, T: Send>(
    rows: Vec<R>,
    cores: usize,
    work: impl Fn(R) -> T + Sync,
) -> Vec<T> {
    let (helpers, queue) = (cores.min(rows.len()) - 1, Mutex::new(rows.into_iter().enumerate()));
    let next = || queue.lock().expect("taking a row does not panic").next();
    let run =
        || std::iter::from_fn(next).map(|(place, row)| (place, work(row))).collect::<Vec<_>>();
    let mut done = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, run).ok();
        let helpers: Vec<_> = (0..helpers).filter_map(spawn).collect();
        let mut done = run();
        done.extend(helpers.into_iter().flat_map(|it| it.join().expect("the work does not panic")));
        done
    });
    done.sort_unstable_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, result)| result).collect()
}
