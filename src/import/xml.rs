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
    let unreadable = |cause| Error::file("read", path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let (limit, mut text) = (MAX_MEBIBYTES << 20, String::new());
    if file.metadata().map_err(unreadable)?.len() > limit {
        return Err(Error::config(format!(
            "{} is larger than {MAX_MEBIBYTES} MiB",
            path.display()
        ))
        .hint(SAVE_AGAIN));
    }
    let mut decoded = DecodeReaderBytesBuilder::new()
        .strip_bom(true)
        .build(file.take(limit));
    decoded
        .read_to_string(&mut text)
        .map_err(|cause| unreadable(cause).hint(SAVE_AGAIN))?;
    Ok(text)
}

pub fn parse<'a>(path: &Path, text: &'a str) -> Result<Document<'a>> {
    let refusal =
        |fault: &str| Error::config(format!("{} {fault}", path.display())).hint(SAVE_AGAIN);
    if text.split('<').any(has_too_many_attributes) {
        return Err(refusal(
            "has an XML element far larger than those of a package",
        ));
    }
    let options = ParsingOptions {
        allow_dtd: false,
        nodes_limit: MAX_NODES,
        ..ParsingOptions::default()
    };
    let document = Document::parse_with_options(text, options).map_err(|cause| match cause {
        roxmltree::Error::DtdDetected => {
            refusal("has a DTD, which may declare XML entities; no package has one")
        }
        roxmltree::Error::NodesLimitReached => refusal("has far more XML elements than a package"),
        cause => refusal(&format!("is not well-formed XML: {cause}")),
    })?;
    match document
        .descendants()
        .any(|node| node.ancestors().nth(MAX_DEPTH).is_some())
    {
        true => Err(refusal(&format!(
            "nests XML elements more than {MAX_DEPTH} deep"
        ))),
        false => Ok(document),
    }
}

/// The parser compares each attribute of an element with all the others. `tag` runs on to the next `<`.
fn has_too_many_attributes(tag: &str) -> bool {
    let mut quote = None;
    let is_unquoted = |byte: &u8| {
        match quote {
            Some(open) if open == *byte => quote = None,
            None if matches!(byte, b'"' | b'\'') => quote = Some(*byte),
            _ => {}
        }
        quote.is_none()
    };
    let markup = tag
        .bytes()
        .filter(is_unquoted)
        .take_while(|byte| *byte != b'>');
    !tag.starts_with(['!', '?'])
        && markup
            .filter(|byte| *byte == b'=')
            .nth(MAX_ATTRIBUTES)
            .is_some()
}

/// Names are without their namespace, and what is absent is empty.
pub trait Ssis<'a>: Copy {
    fn is(self, tag: &str) -> bool;
    fn get(self, attribute: &str) -> &'a str;
    /// The children of the child `list`.
    fn list(self, list: &'static str) -> impl Iterator<Item = Element<'a>>;
    /// A property of the package or one of its objects: an attribute from format 6 on, and a child before.
    fn setting(self, name: &str) -> &'a str;
    /// A property of a data flow component, or of one of its outputs or columns.
    fn property(self, name: &str) -> Option<&'a str>;

    fn value(self, property: &str) -> &'a str {
        self.property(property).unwrap_or_default().trim()
    }

    fn key(self) -> &'a str {
        Some(self.get("refId"))
            .filter(|id| !id.is_empty())
            .unwrap_or(self.get("id"))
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
}

pub fn is_true(text: &str) -> bool {
    text.eq_ignore_ascii_case("true") || text == "1" || text == "-1"
}

/// Reads escapes such as `_x002C_`.
pub fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("_x") {
        plain += before;
        let digits = after.get(..5).and_then(|escape| escape.strip_suffix('_'));
        rest = match digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?))
        {
            Some(character) => {
                plain.push(character);
                &after[5..]
            }
            None => {
                plain += "_x";
                after
            }
        };
    }
    plain + rest
}
