//! One value of each type, so that the layers above can keep state where it belongs without being known here.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::util::Locked;

#[derive(Default)]
pub struct Memory(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl Memory {
    pub fn get<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        let value = self.0.locked().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default())).clone();
        value.downcast().expect("each value is kept under its own type")
    }
}
