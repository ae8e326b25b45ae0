//! What surrounds a package's data flows: connection managers, variables and parameters, with those of its project.

use std::fs;
use std::path::{Path, PathBuf};

use roxmltree::Document;

use super::xml::{Element, Ssis, is_true};
use crate::config::Literal;
use crate::error::{Error, Result};

/// The `.conmgr` files and `Project.params` beside a package.
pub fn project_files(package: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(package.with_file_name("."))
        .into_iter()
        .flatten()
        .flatten();
    let is_shared = |path: &PathBuf| {
        path.is_file() && (has_extension(path, "conmgr") || has_extension(path, "params"))
    };
    let mut paths: Vec<_> = entries
        .map(|entry| entry.path())
        .filter(is_shared)
        .collect();
    paths.sort();
    paths
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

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
        let is_cipher =
            |node: Element<'a>| node.is("EncryptedData") || is_true(node.get("Encrypted"));
        let looks_encrypted = is_cipher(root)
            || root.children().any(is_cipher)
            || matches!(root.setting("ProtectionLevel"), "3" | "4");
        if looks_encrypted && !root.descendants().any(|node| node.is("pipeline")) {
            return Err(Error::config(format!("{} is encrypted", path.display()))
                .hint("Open it in Visual Studio, set its ProtectionLevel to DontSaveSensitive, and save a copy."));
        }
        if !root.is("Executable") {
            return Err(
                Error::config(format!("{} is not an SSIS package", path.display()))
                    .hint("Give a .dtsx file, or the folder of a project."),
            );
        }
        let nodes = || {
            root.descendants()
                .chain(project.iter().flat_map(Document::descendants))
        };
        let is_manager = |node: &Element<'a>| {
            node.is("ConnectionManager") && !node.setting("ObjectName").is_empty()
        };
        let variable = |node: Element<'a>| {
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
            Some(Variable { name, node })
        };
        Ok(Self {
            root,
            managers: nodes().filter(is_manager).collect(),
            variables: nodes().filter_map(variable).collect(),
        })
    }

    /// The manager of a component's `connection`.
    pub fn manager(&self, connection: Element<'a>) -> Option<Element<'a>> {
        let id = connection.get("connectionManagerID");
        let id = id
            .strip_suffix(":external")
            .or(id.strip_suffix(":invalid"))
            .unwrap_or(id);
        let find = |setting, wanted: &str| {
            let is_it = |manager: &Element<'a>| {
                !wanted.is_empty() && manager.setting(setting).eq_ignore_ascii_case(wanted)
            };
            self.managers.iter().copied().find(is_it)
        };
        find("refId", id)
            .or_else(|| find("DTSID", id))
            .or_else(|| find("ObjectName", manager_name(connection)))
    }

    /// By its id or its name. Of several with one name, the one in the innermost container around `place`.
    pub fn variable(&self, wanted: &str, place: Element<'a>) -> Option<&Variable<'a>> {
        let is_it = |variable: &&Variable<'a>| {
            let ids = [variable.node.setting("DTSID"), variable.node.setting("ID")];
            variable.name == wanted
                || variable.short_name() == wanted
                || ids.iter().any(|id| id.eq_ignore_ascii_case(wanted))
        };
        let distance = |variable: &&Variable<'a>| {
            let scope = variable.node.ancestors().find(|node| node.is("Executable"));
            place
                .ancestors()
                .position(|node| Some(node) == scope)
                .unwrap_or(usize::MAX)
        };
        self.variables.iter().filter(is_it).min_by_key(distance)
    }

    /// The names of the tasks that are no data flow with an SCD component.
    pub fn other_tasks(&self) -> Vec<&'a str> {
        let is_task = |node: &Element<'a>| {
            node.is("Executable") && node.children().any(|child| child.is("ObjectData"))
        };
        let tasks = self
            .root
            .descendants()
            .filter(is_task)
            .filter(|task| !is_true(task.setting("Disabled")));
        tasks
            .filter(|task| !task.descendants().any(super::flow::is_scd))
            .map(|task| task.setting("ObjectName"))
            .collect()
    }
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
        let (text, is_boolean, is_text) = match holder {
            Some(holder) => (
                holder.text().unwrap_or_default(),
                holder.get("DataType") == "11",
                holder.get("DataType") == "8",
            ),
            None => (
                self.node.setting("Value"),
                self.node.setting("DataType") == "3",
                self.node.setting("DataType") == "18",
            ),
        };
        match text.parse() {
            _ if is_boolean => Literal::Bool(is_true(text)),
            Ok(number) if !is_text => Literal::Integer(number),
            _ => Literal::Text(text.into()),
        }
    }
}
