//! `[source]` for an Excel workbook.

use super::connection::details;
use super::sql::{self, Selection};
use super::translation::Translation;
use super::xml::{Element, Ssis};

impl<'a> Translation<'a> {
    pub fn reads_workbook(&self, component: Element<'a>) -> bool {
        let manager = component
            .list("connections")
            .find_map(|connection| self.package.manager(connection));
        manager.is_some_and(is_for_excel) || component.get("componentClassID").contains("Excel")
    }

    pub fn workbook(&mut self, component: Element<'a>, selection: Selection) {
        match self.manager(component) {
            Ok(manager) => self.workbook_file(manager),
            Err(reference) => self.config.source.file = Some(reference),
        }
        let query = match selection {
            Selection::Table(range) => return self.sheet_and_range(&range),
            Selection::Query(query) => query,
        };
        if let Some(from) = sql::table_after_from(&query) {
            self.sheet_and_range(&sql::bare_name(&from.table));
        }
        if sql::whole_table(&query).is_none() {
            let todo = "It reads the sheet through a query, and the config reads all its rows. \
                        Check source.sheet, and choose the rows by source.query.";
            self.unsettled(component, &query, todo);
        }
    }

    fn workbook_file(&mut self, manager: Element<'a>) {
        let written = self.connection_string(manager);
        let saved_path = keyword_value(&written, "Data Source").map(String::from);
        self.config.source.file = self.overridden(manager, "ExcelFilePath").or(saved_path);
        if keyword_value(&written, "HDR").is_some_and(|value| value.eq_ignore_ascii_case("no")) {
            // The columns are called F1, F2 and so on, and F10 follows F9.
            let mut names = self.source_columns.clone();
            names.sort_by_key(|name| (name.len(), name.clone()));
            self.config.source.header = Some(names);
        }
    }

    /// Reads `Sheet$`, `Sheet$A1:C9` or the name of a range.
    fn sheet_and_range(&mut self, written: &str) {
        let unquoted = written
            .trim_matches(['\'', '`', '[', ']'])
            .replace("''", "'");
        let mut range = unquoted.as_str();
        if let Some((sheet, cells)) = unquoted.rsplit_once('$') {
            self.config.source.sheet = Some(sheet.into());
            range = cells;
        }
        if !range.is_empty() {
            self.config.source.range = Some(range.into());
        }
    }
}

fn is_for_excel(manager: Element<'_>) -> bool {
    let written = details(manager).setting("ConnectionString");
    manager.setting("CreationName") == "EXCEL" || written.to_lowercase().contains("\"excel ")
}

fn keyword_value<'t>(connection_string: &'t str, keyword: &str) -> Option<&'t str> {
    let (_, value) = connection_string
        .split(';')
        .filter_map(|pair| pair.split_once('='))
        .find(|(name, _)| name.trim().eq_ignore_ascii_case(keyword))?;
    Some(value.trim().trim_matches('"'))
}
