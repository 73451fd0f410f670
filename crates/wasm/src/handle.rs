//! State that outlives a call, such as a stream's.

use alloc::{rc::Rc, vec::Vec};
use core::{
    any::Any,
    cell::{RefCell, RefMut},
};

use crate::{
    Global,
    message::{Decode, Encode, Reply, Request},
};

/// What JavaScript holds handles to, by their numbers.
static OPEN: Global<Vec<Option<Rc<dyn Any>>>> = Global::new(Vec::new());

/// A value that stays in the module. An operation returns a handle, and later ones take it as an
/// argument. The value is dropped, and so wiped, when JavaScript closes the handle.
pub struct Handle<T>(Rc<RefCell<Option<T>>>);

#[allow(clippy::missing_panics_doc, reason = "only a bug in `js/src` uses a value that was taken")]
impl<T> Handle<T> {
    /// A new handle, for an operation to return.
    pub fn new(value: T) -> Self {
        Self(Rc::new(RefCell::new(Some(value))))
    }

    /// Borrows the value.
    pub fn get(&self) -> RefMut<'_, T> {
        RefMut::map(self.0.borrow_mut(), |value| value.as_mut().expect("the value was taken"))
    }

    /// Takes the value out, for a step that consumes it.
    pub fn take(&self) -> T {
        self.0.take().expect("the value was taken")
    }

    /// Puts the next state in place of the value that was taken.
    pub fn put(&self, value: T) {
        self.0.replace(Some(value));
    }
}

impl<T: 'static> Decode<'_> for Handle<T> {
    fn decode(request: &mut Request<'_>) -> Self {
        let value = OPEN.get()[usize::decode(request)].clone();
        Self(value.and_then(|value| value.downcast().ok()).expect("the handle is open"))
    }
}

impl<T: 'static> Encode for Handle<T> {
    fn encode(self, reply: &mut Reply) {
        keep(self.0).encode(reply);
    }
}

fn keep(value: Rc<dyn Any>) -> usize {
    let mut open = OPEN.get();
    let number = open.iter().position(Option::is_none).unwrap_or_else(|| {
        open.push(None);
        open.len() - 1
    });
    open[number] = Some(value);
    number
}

pub(crate) fn close(number: usize) {
    OPEN.get()[number] = None;
}
