use pyo3::{
    prelude::*,
    pybacked::PyBackedStr,
    types::{IntoPyDict, PyDict, PyMapping, PyString, PyType},
};

use crate::{
    arguments::Time,
    error::{Error, Result, wrong_type},
};

/// A name in its canonical form, which is the same for every spelling. `str()` gives its JSON.
#[pyclass(module = "byname", frozen, eq, hash)]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity(pub byname::Identity);

#[pymethods]
impl Identity {
    #[new]
    fn new(name: Name) -> Self {
        Self(name.0)
    }

    #[getter]
    fn id(&self) -> String {
        self.0.id()
    }

    /// Every attribute, with `id` and any `epoch`.
    #[getter]
    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.0.as_str(),))
    }

    fn __str__(&self) -> &str {
        self.0.as_str()
    }

    fn __repr__(&self) -> String {
        format!("Identity({})", self.0)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (&str,)) {
        (py.get_type::<Self>(), (self.0.as_str(),))
    }
}

/// An `Identity`, a typed name, JSON, or a mapping with an `id`.
pub struct Name(pub byname::Identity);

impl FromPyObject<'_, '_> for Name {
    type Error = Error;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> Result<Self> {
        if value.is_instance_of::<PyString>() {
            return Ok(Self(value.extract::<PyBackedStr>()?.parse()?));
        }
        if let Ok(identity) = value.cast::<Identity>() {
            return Ok(Self(identity.get().0.clone()));
        }
        let mapping = value.cast::<PyMapping>();
        let mapping = mapping.map_err(|_| wrong_type("a str, a dict or an Identity", &value))?;
        json_of(&mapping)?.extract()
    }
}

fn json_of<'py>(mapping: &Bound<'py, PyMapping>) -> PyResult<Bound<'py, PyAny>> {
    let (py, attributes) = (mapping.py(), PyDict::new(mapping.py()));
    attributes.update(mapping)?;
    for name in ["after", "until"] {
        if let Some(time) = attributes.get_item(name)?.filter(|it| !it.is_instance_of::<PyString>())
        {
            attributes.set_item(name, time.extract::<Time>()?.0.to_string())?;
        }
    }
    let options = [("allow_nan", false)].into_py_dict(py)?;
    py.import("json")?.call_method("dumps", (attributes,), Some(&options))
}
