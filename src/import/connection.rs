//! Connection managers as a config's connections and paths. No password is read from a package.

use super::origin::{Evaluator, Origin, Row, Traced};
use super::package::{manager_name, overrides};
use super::translation::Translation;
use super::xml::{Element, Ssis};
use crate::database::{Certificate, Parts, Server};

/// The element inside a manager that holds what is particular to its kind.
pub fn details(manager: Element<'_>) -> Element<'_> {
    manager.list("ObjectData").next().unwrap_or(manager)
}

/// A manager's name as that of an environment variable.
fn variable_name(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join("_").to_uppercase() {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name,
        name => format!("CONNECTION_{name}").trim_end_matches('_').into(),
    }
}

impl<'a> Translation<'a> {
    /// A component's manager, or the reference to a variable that stands in for an absent one.
    pub fn manager(&mut self, component: Element<'a>) -> Result<Element<'a>, String> {
        let connection = component.list("connections").next().unwrap_or(component);
        self.package.manager(connection).ok_or_else(|| {
            let name = Some(manager_name(connection)).filter(|name| !name.is_empty()).unwrap_or(component.get("name"));
            let variable = variable_name(name);
            self.warn(format!("The connection manager {name} is neither in the package nor in a .conmgr file beside it. Set {variable} to its connection or path."));
            format!("${{{variable}}}")
        })
    }

    /// What the expression for a manager's property gives, if it has one that can be worked out.
    pub fn overridden(&mut self, manager: Element<'a>, property: &str) -> Option<String> {
        let (_, expression) = overrides(manager).find(|(name, _)| *name == property)?;
        let (row, name) = (Row::new(), manager.setting("ObjectName"));
        let mut evaluator = Evaluator::new(self.package, manager, &row);
        let Some(Origin::Constant(value)) = evaluator.of_text(expression) else {
            let todo = format!(
                "An expression sets its {property}, and the config has the saved one. Keep that, or write ${{NAME}} there and pass --set NAME=…."
            );
            self.record(name, expression, &todo);
            return None;
        };
        let (origin, variables) = (Origin::Constant(value.clone()), evaluator.variables);
        self.note_variables(&Traced {
            origin,
            component: name.into(),
            expression: expression.into(),
            variables,
        });
        Some(value.to_string()).filter(|text| !text.is_empty())
    }

    pub fn connection_string(&mut self, manager: Element<'a>) -> String {
        self.overridden(manager, "ConnectionString")
            .unwrap_or_else(|| details(manager).setting("ConnectionString").into())
    }

    pub fn connection(&mut self, component: Element<'a>) -> String {
        let manager = match self.manager(component) {
            Ok(manager) => manager,
            Err(reference) => return reference,
        };
        let (name, kind) = (
            manager.setting("ObjectName"),
            manager.setting("CreationName"),
        );
        let (written, variable) = (self.connection_string(manager), variable_name(name));
        let is_sql_server = !kind.starts_with("ADO.NET")
            || ["SqlClient", "OleDb", "Odbc"]
                .iter()
                .any(|each| kind.contains(each));
        let mut parts = match Server::parse(&written).and_then(|_| Parts::parse(&written)) {
            Ok(parts) if is_sql_server => parts,
            failed => {
                let fault = failed
                    .err()
                    .map_or("it is not for SQL Server".into(), |error| error.message());
                let todo = format!(
                    "dimwiz cannot use this connection: {fault}. Set {variable} to one for SQL Server, PostgreSQL or SQLite."
                );
                self.record(name, kind.split(',').next().unwrap_or(kind), &todo);
                return format!("${{{variable}}}");
            }
        };
        parts.forget(&["provider", "application_name"]);
        for (property, part) in [
            ("ServerName", &mut parts.server),
            ("InitialCatalog", &mut parts.database),
            ("UserName", &mut parts.user),
        ] {
            if let Some(value) = self.overridden(manager, property) {
                *part = value;
            }
        }
        if parts.certificate == Certificate::Verify
            && !parts.server.contains(".database.windows.net")
        {
            self.warn(format!(
                "dimwiz checks the certificate of {}, which the package may not have done. If it is refused, `dimwiz edit` offers to pin it.",
                parts.server
            ));
        }
        if parts.login.has_secret() {
            parts.secret = format!("${{{variable}_PASSWORD}}");
            self.warn(format!(
                "Passwords are not imported. Set {variable}_PASSWORD to that of {name}."
            ));
        }
        parts.written()
    }

    /// `None` where it is the dimension's.
    pub fn other_connection(&mut self, component: Element<'a>) -> Option<String> {
        Some(self.connection(component))
            .filter(|connection| *connection != self.config.dimension.connection)
    }
}
