//! What surrounds a package's data flows: connection managers, variables and parameters, with those
//! of its project.

use std::path::Path;

use roxmltree::Document;

use super::flow::is_scd;
use super::xml::{Element, Ssis, is_true};
use crate::config::Literal;
use crate::error::{Error, Result};

pub struct Package<'a> {
    pub root: Element<'a>,
    managers: Vec<Element<'a>>,
    variables: Vec<Variable<'a>>,
}

pub struct Variable<'a> {
    /// With its namespace, as in `User::Since`.
    pub name: String,
    node: Element<'a>,
}

impl<'a> Package<'a> {
    pub fn new(
        path: &Path,
        document: &'a Document<'a>,
        project: &'a [Document<'a>],
    ) -> Result<Self> {
        let root = document.root_element();
        if is_encrypted(root) {
            return Err(
                Error::config(format!("{} is encrypted", path.display())).hint(
                    "Open it in Visual Studio, set its ProtectionLevel to DontSaveSensitive, and \
                     save a copy.",
                ),
            );
        }
        if !root.is("Executable") {
            return Err(
                Error::config(format!("{} is not an SSIS package", path.display()))
                    .hint("Give a .dtsx file, or the folder of a project."),
            );
        }
        let mut managers = Vec::new();
        let mut variables = Vec::new();
        let shared = project.iter().flat_map(Document::descendants);
        for node in root.descendants().chain(shared) {
            if node.is("ConnectionManager") && !node.setting("ObjectName").is_empty() {
                managers.push(node);
            } else if let Some(variable) = Variable::of(node) {
                variables.push(variable);
            }
        }
        Ok(Self {
            root,
            managers,
            variables,
        })
    }

    pub fn scd_components(&self) -> Vec<Element<'a>> {
        self.root
            .descendants()
            .filter(|node| is_scd(*node))
            .collect()
    }

    /// The manager of a component's `connection`.
    pub fn manager(&self, connection: Element<'a>) -> Option<Element<'a>> {
        let id = connection.get("connectionManagerID");
        let id = id
            .strip_suffix(":external")
            .or(id.strip_suffix(":invalid"))
            .unwrap_or(id);
        self.manager_with("refId", id)
            .or_else(|| self.manager_with("DTSID", id))
            .or_else(|| self.manager_with("ObjectName", manager_name(connection)))
    }

    fn manager_with(&self, setting: &str, wanted: &str) -> Option<Element<'a>> {
        if wanted.is_empty() {
            return None;
        }
        let mut managers = self.managers.iter().copied();
        managers.find(|manager| manager.setting(setting).eq_ignore_ascii_case(wanted))
    }

    /// By its id or its name. Of several with one name, the one in the innermost container around
    /// `place`.
    pub fn variable(&self, wanted: &str, place: Element<'a>) -> Option<&Variable<'a>> {
        self.variables
            .iter()
            .filter(|variable| variable.is_called(wanted))
            .min_by_key(|variable| variable.levels_above(place))
    }

    /// The names of the tasks that are no data flow with an SCD component.
    pub fn other_tasks(&self) -> Vec<&'a str> {
        self.root
            .descendants()
            .filter(|node| is_enabled_task(*node) && !node.descendants().any(is_scd))
            .map(|task| task.setting("ObjectName"))
            .collect()
    }
}

fn is_encrypted(root: Element<'_>) -> bool {
    let looks_encrypted = is_cipher(root)
        || root.children().any(is_cipher)
        || matches!(root.setting("ProtectionLevel"), "3" | "4");
    looks_encrypted && !root.descendants().any(|node| node.is("pipeline"))
}

fn is_cipher(node: Element<'_>) -> bool {
    node.is("EncryptedData") || is_true(node.get("Encrypted"))
}

fn is_enabled_task(node: Element<'_>) -> bool {
    node.is("Executable")
        && node.children().any(|child| child.is("ObjectData"))
        && !is_true(node.setting("Disabled"))
}

/// The name by which a component's `connection` refers to its manager, which may be absent.
pub fn manager_name(connection: Element<'_>) -> &str {
    let references = [
        connection.get("connectionManagerRefId"),
        connection.get("connectionManagerID"),
    ];
    references
        .into_iter()
        .find_map(|each| each.split_once('[')?.1.strip_suffix(']'))
        .unwrap_or_default()
}

/// The properties of a manager or task that an expression sets, each with that expression.
pub fn overrides(node: Element<'_>) -> impl Iterator<Item = (&str, &str)> {
    let expressions = node
        .children()
        .filter(|child| child.is("PropertyExpression"));
    expressions.map(|child| (child.get("Name"), child.text().unwrap_or_default()))
}

impl<'a> Variable<'a> {
    fn of(node: Element<'a>) -> Option<Self> {
        let name = match node.tag_name().name() {
            "Variable" => format!(
                "{}::{}",
                node.setting("Namespace"),
                node.setting("ObjectName")
            ),
            "PackageParameter" => format!("$Package::{}", node.setting("ObjectName")),
            "Parameter" => format!("$Project::{}", node.get("Name")),
            _ => return None,
        };
        Some(Self { name, node })
    }

    fn is_called(&self, wanted: &str) -> bool {
        self.name == wanted
            || self.short_name() == wanted
            || self.node.setting("DTSID").eq_ignore_ascii_case(wanted)
            || self.node.setting("ID").eq_ignore_ascii_case(wanted)
    }

    /// How far its container is above `place`. One that is not around `place` is the farthest.
    fn levels_above(&self, place: Element<'a>) -> usize {
        let scope = self.node.enclosing("Executable");
        place
            .ancestors()
            .position(|node| Some(node) == scope)
            .unwrap_or(usize::MAX)
    }

    pub fn short_name(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or_default()
    }

    pub fn is_secret(&self) -> bool {
        let name = self.name.to_lowercase();
        is_true(self.node.setting("Sensitive"))
            || ["passw", "pwd", "secret", "token"]
                .iter()
                .any(|word| name.contains(word))
    }

    pub fn expression(&self) -> Option<&'a str> {
        is_true(self.node.setting("EvaluateAsExpression")).then(|| self.node.setting("Expression"))
    }

    /// The value that the package was saved with.
    pub fn saved(&self) -> Literal {
        let holder = self
            .node
            .children()
            .find(|child| child.is("VariableValue") || child.get("Name") == "ParameterValue");
        // Packages number their types as COM does, and projects as .NET does.
        if let Some(holder) = holder {
            let text = holder.text().unwrap_or_default();
            return COM_TYPES.read(holder.get("DataType"), text);
        }
        DOT_NET_TYPES.read(self.node.setting("DataType"), self.node.setting("Value"))
    }
}

/// The numbers that stand for a variable's type.
struct TypeCodes {
    boolean: &'static str,
    text: &'static str,
}

const COM_TYPES: TypeCodes = TypeCodes {
    boolean: "11",
    text: "8",
};
const DOT_NET_TYPES: TypeCodes = TypeCodes {
    boolean: "3",
    text: "18",
};

impl TypeCodes {
    fn read(&self, code: &str, value: &str) -> Literal {
        if code == self.boolean {
            return Literal::Bool(is_true(value));
        }
        match value.parse() {
            Ok(number) if code != self.text => Literal::Integer(number),
            _ => Literal::Text(value.into()),
        }
    }
}
