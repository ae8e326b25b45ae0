//! Reading the XML of packages and project files, within limits.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use roxmltree::{Document, Node, ParsingOptions};

use crate::error::{Error, Result};

const MAX_MEBIBYTES: u64 = 64;
const MAX_NODES: u32 = 2_000_000;
const MAX_DEPTH: usize = 200;
const MAX_ATTRIBUTES: usize = 200;
const SAVE_AGAIN: &str = "Give the .dtsx file as Visual Studio saves it.";

pub type Element<'a> = Node<'a, 'a>;

pub fn read(path: &Path) -> Result<String> {
    let limit = MAX_MEBIBYTES << 20;
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    let metadata = file
        .metadata()
        .map_err(|cause| Error::file("read", path, cause))?;
    if metadata.len() > limit {
        let fault = format!("is larger than {MAX_MEBIBYTES} MiB");
        return Err(refusal(path, &fault));
    }
    let mut decoded = DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(file.take(limit));
    let mut text = String::new();
    decoded
        .read_to_string(&mut text)
        .map_err(|cause| Error::file("read", path, cause).hint(SAVE_AGAIN))?;
    Ok(text)
}

pub fn parse<'a>(path: &Path, text: &'a str) -> Result<Document<'a>> {
    if text.split('<').any(has_too_many_attributes) {
        let fault = "has an XML element far larger than those of a package";
        return Err(refusal(path, fault));
    }
    let options = ParsingOptions {
        allow_dtd: false,
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text, options)
        .map_err(|cause| refusal(path, &describe(cause)))?;
    let is_too_deep = document
        .descendants()
        .any(|node| node.ancestors().nth(MAX_DEPTH).is_some());
    if is_too_deep {
        let fault = format!("nests XML elements more than {MAX_DEPTH} deep");
        return Err(refusal(path, &fault));
    }
    Ok(document)
}

fn refusal(path: &Path, fault: &str) -> Error {
    Error::config(format!("{} {fault}", path.display())).hint(SAVE_AGAIN)
}

fn describe(cause: roxmltree::Error) -> String {
    match cause {
        roxmltree::Error::DtdDetected => {
            "has a DTD, which may declare XML entities; no package has one".into()
        }
        roxmltree::Error::NodesLimitReached => "has far more XML elements than a package".into(),
        cause => format!("is not well-formed XML: {cause}"),
    }
}

/// The parser compares each attribute of an element with all the others. `tag` runs on to the next
/// `<`.
fn has_too_many_attributes(tag: &str) -> bool {
    if tag.starts_with(['!', '?']) {
        return false;
    }
    let mut quote = None;
    let mut attributes = 0;
    for byte in tag.bytes() {
        match (quote, byte) {
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'=') => attributes += 1,
            (None, b'>') => break,
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
    }
    attributes > MAX_ATTRIBUTES
}

/// Names are without their namespace, and what is absent is empty.
pub trait Ssis<'a>: Copy {
    fn is(self, tag: &str) -> bool;
    fn get(self, attribute: &str) -> &'a str;
    /// The children of the child `list`.
    fn list(self, list: &'static str) -> impl Iterator<Item = Element<'a>>;
    /// A property of the package or one of its objects: an attribute from format 6 on, and a child
    /// before.
    fn setting(self, name: &str) -> &'a str;
    /// A property of a data flow component, or of one of its outputs or columns.
    fn property(self, name: &str) -> Option<&'a str>;

    /// The nearest element with the tag, of this one and those around it.
    fn enclosing(self, tag: &str) -> Option<Element<'a>>;

    fn has(self, property: &str) -> bool {
        self.property(property).is_some()
    }

    /// The value of the first of these properties that has one.
    fn first_value(self, properties: &[&str]) -> Option<&'a str> {
        properties
            .iter()
            .map(|property| self.value(property))
            .find(|value| !value.is_empty())
    }

    fn value(self, property: &str) -> &'a str {
        self.property(property).unwrap_or_default().trim()
    }

    fn key(self) -> &'a str {
        match self.get("refId") {
            "" => self.get("id"),
            id => id,
        }
    }
}

impl<'a> Ssis<'a> for Element<'a> {
    fn is(self, tag: &str) -> bool {
        self.tag_name().name() == tag
    }

    fn get(self, attribute: &str) -> &'a str {
        self.attributes()
            .find(|each| each.name() == attribute)
            .map_or("", |each| each.value())
    }

    fn list(self, list: &'static str) -> impl Iterator<Item = Element<'a>> {
        self.children()
            .filter(move |child| child.is(list))
            .flat_map(|list| list.children())
            .filter(Node::is_element)
    }

    fn setting(self, name: &str) -> &'a str {
        let mut children = self.children().chain(self.list("Properties"));
        let child = children.find(|child| child.is("Property") && child.get("Name") == name);
        child
            .and_then(|child| child.text())
            .unwrap_or(self.get(name))
    }

    fn property(self, name: &str) -> Option<&'a str> {
        self.list("properties")
            .find(|each| each.get("name") == name)
            .map(|each| each.text().unwrap_or_default())
    }

    fn enclosing(self, tag: &str) -> Option<Element<'a>> {
        self.ancestors().find(|node| node.is(tag))
    }
}

pub fn is_true(text: &str) -> bool {
    text.eq_ignore_ascii_case("true") || text == "1" || text == "-1"
}

/// Reads escapes such as `_x002C_`.
pub fn unescape(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("_x") {
        plain += before;
        if let Some((character, beyond)) = split_escape(after) {
            plain.push(character);
            rest = beyond;
        } else {
            plain += "_x";
            rest = after;
        }
    }
    plain + rest
}

/// The character for the `002C_` that starts the text, and what follows.
fn split_escape(text: &str) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at_checked(4)?;
    let code = u32::from_str_radix(digits, 16).ok()?;
    Some((char::from_u32(code)?, rest.strip_prefix('_')?))
}
