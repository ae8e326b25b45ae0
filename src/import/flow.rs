//! A data flow: its components, and the paths between them.

use std::collections::HashMap;

use super::xml::{Element, Ssis, is_true};

/// Class ids vary by version and names are translated, so a component is known by its properties.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Source,
    Destination,
    Command,
    Lookup,
    Derived,
    /// Data Conversion and Copy Column.
    Copy,
    Union,
    Sort,
    /// Row Count and Multicast.
    Passive,
    Other,
}

pub fn is_scd(node: Element<'_>) -> bool {
    node.is("component") && node.property("UpdateChangingAttributeHistory").is_some()
}

pub fn kind(component: Element<'_>) -> Kind {
    let has = |property| component.property(property).is_some();
    let reads =
        |property| input_columns(component).any(|column| column.property(property).is_some());
    let gives =
        |property| output_columns(component).any(|column| column.property(property).is_some());
    let is_plain = |output: Element<'_>| {
        output
            .list("properties")
            .chain(output.list("outputColumns"))
            .next()
            .is_none()
    };
    let only_counts = component
        .list("properties")
        .all(|property| property.get("name") == "VariableName");
    match () {
        () if component.list("inputs").next().is_none() => Kind::Source,
        () if is_scd(component) => Kind::Other,
        () if outputs(component).next().is_none() => Kind::Destination,
        () if has("SqlCommand") && reads("JoinToReferenceColumn") => Kind::Lookup,
        () if has("SqlCommand") => Kind::Command,
        () if has("EliminateDuplicates") => Kind::Sort,
        () if ["Expression", "FriendlyExpression"]
            .into_iter()
            .any(|name| reads(name) || gives(name)) =>
        {
            Kind::Derived
        }
        () if gives("copyColumnId") || (gives("SourceInputColumnLineageID") && only_counts) => {
            Kind::Copy
        }
        () if reads("OutputColumnLineageID") && only_counts => Kind::Union,
        () if only_counts && outputs(component).all(is_plain) => Kind::Passive,
        () => Kind::Other,
    }
}

/// Without the error output.
pub fn outputs(component: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    component
        .list("outputs")
        .filter(|output| !is_true(output.get("isErrorOut")))
}

pub fn input_columns(component: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    component
        .list("inputs")
        .flat_map(|input| input.list("inputColumns"))
}

pub fn output_columns(component: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    outputs(component).flat_map(|output| output.list("outputColumns"))
}

/// The component that an input, output or column belongs to.
pub fn owner(part: Element<'_>) -> Element<'_> {
    part.ancestors()
        .find(|node| node.is("component"))
        .unwrap_or(part)
}

/// The column of the table or file, or the parameter, that a column is mapped to.
pub fn external(column: Element<'_>) -> Option<Element<'_>> {
    let id = column.get("externalMetadataColumnId");
    column
        .parent()?
        .parent()?
        .list("externalMetadataColumns")
        .find(|each| each.key() == id)
}

/// The id in a property that refers to a column: `#{id}`, or the bare number of format 2.
pub fn lineage(reference: &str) -> &str {
    reference
        .strip_prefix("#{")
        .and_then(|rest| rest.strip_suffix('}'))
        .unwrap_or(reference.trim_start_matches('#'))
}

pub struct Flow<'a> {
    pub task: Element<'a>,
    /// For each output the input that it feeds, and the other way round.
    ends: HashMap<&'a str, Element<'a>>,
}

impl<'a> Flow<'a> {
    pub fn around(component: Element<'a>) -> Self {
        let above = |tag| {
            component
                .ancestors()
                .find(|node| node.is(tag))
                .unwrap_or(component)
        };
        let pipeline = above("pipeline");
        let ports = pipeline
            .list("components")
            .flat_map(|each| each.list("inputs").chain(each.list("outputs")));
        let ports: HashMap<_, _> = ports.map(|port| (port.key(), port)).collect();
        let both_ways = |path: Element<'a>| {
            let (start, end) = (path.get("startId"), path.get("endId"));
            Some([(start, *ports.get(end)?), (end, *ports.get(start)?)])
        };
        Self {
            task: above("Executable"),
            ends: pipeline
                .list("paths")
                .filter_map(both_ways)
                .flatten()
                .collect(),
        }
    }

    /// The other end of the path at an input or output.
    pub fn across(&self, port: Element<'a>) -> Option<Element<'a>> {
        self.ends.get(port.key()).copied()
    }
}
