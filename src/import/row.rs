//! A data flow's columns at one place in it.

use indexmap::IndexMap;
use itertools::Itertools;

use super::flow::{external, lineage, owner};
use super::origin::{Origin, Traced};
use super::xml::{Element, Ssis};

/// By lineage id.
#[derive(Clone, Default)]
pub struct Row(IndexMap<String, FlowColumn>);

#[derive(Clone)]
pub struct FlowColumn {
    /// What it is called at this place.
    pub name: String,
    pub value: Traced,
}

impl Row {
    pub fn get(&self, id: &str) -> Option<&FlowColumn> {
        self.0.get(id)
    }

    /// `None` also where several columns have the name.
    pub fn named(&self, name: &str) -> Option<&FlowColumn> {
        self.0
            .values()
            .filter(|column| column.name == name)
            .exactly_one()
            .ok()
    }

    pub fn insert(&mut self, id: &str, name: &str, value: Traced) {
        let name = name.into();
        self.0.insert(id.into(), FlowColumn { name, value });
    }

    /// What the row holds for one of a component's input columns.
    pub fn read(&self, column: Element<'_>) -> Traced {
        if let Some(held) = self.get(lineage(column.get("lineageId"))) {
            return held.value.clone();
        }
        let names = [
            column.get("cachedName"),
            column.get("name"),
            external(column).map_or("", |each| each.get("name")),
        ];
        let name = names
            .into_iter()
            .find(|name| !name.is_empty())
            .unwrap_or_default();
        let expression = format!("{name}, which no component before it gives");
        Traced::new(Origin::Unknown(name.into()), owner(column), expression)
    }

    /// Sets one of a component's columns. One that the row has already keeps its name.
    pub fn put(&mut self, column: Element<'_>, value: Traced) {
        let id = column.get("lineageId");
        match self.0.get_mut(id) {
            Some(held) => held.value = value,
            None => self.insert(id, column.get("name"), value),
        }
    }
}
