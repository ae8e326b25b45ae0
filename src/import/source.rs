//! A data flow's source: a table, a query, a flat file or a workbook.

use super::connection::details;
use super::flow::{self, external};
use super::origin::{Evaluator, Origin, Row, Traced};
use super::sql;
use super::translation::Translation;
use super::xml::{Element, Ssis, is_true, unescape};
use crate::choices::{DateOrder, DecimalMark, Quote};
use crate::config::Literal;

enum Selection {
    Table(String),
    Query(String),
}

impl<'a> Translation<'a> {
    /// Sets `[source]`, and gives the columns that the component starts the flow with.
    pub fn source(&mut self, component: Element<'a>) -> Row {
        let listed =
            flow::outputs(component).flat_map(|output| output.list("externalMetadataColumns"));
        self.source_columns = listed
            .map(|column| column.get("name").to_string())
            .collect();
        let is_flat_file = component.property("RetainNulls").is_some();
        match is_flat_file {
            true => self.flat_file(component),
            false => self.rowset(component),
        }
        let blank_is_zero = is_flat_file && !is_true(component.value("RetainNulls"));
        let column = |column: Element<'a>| {
            let name = external(column).unwrap_or(column).get("name");
            let is_number = [
                "i1", "i2", "i4", "i8", "ui", "r4", "r8", "cy", "numeric", "decimal",
            ]
            .iter()
            .any(|ty| column.get("dataType").starts_with(ty));
            let default = (blank_is_zero && is_number).then_some(Literal::Integer(0));
            let origin = Origin::Column {
                name: name.into(),
                default,
                is_cut_to_date: false,
            };
            (
                column.get("lineageId").to_string(),
                (
                    column.get("name").to_string(),
                    Traced::new(origin, component, name),
                ),
            )
        };
        flow::output_columns(component).map(column).collect()
    }

    fn rowset(&mut self, component: Element<'a>) {
        let Some(selection) = self.selection(component) else {
            let todo = "dimwiz cannot read this source. Give its rows by source.table, source.query or source.file.";
            return self.unsettled(component, component.get("componentClassID"), todo);
        };
        let manager = component
            .list("connections")
            .find_map(|connection| self.package.manager(connection));
        let is_workbook = |manager: Element<'a>| {
            manager.setting("CreationName") == "EXCEL"
                || details(manager)
                    .setting("ConnectionString")
                    .to_lowercase()
                    .contains("\"excel ")
        };
        if manager.is_some_and(is_workbook) || component.get("componentClassID").contains("Excel") {
            return self.workbook(component, selection);
        }
        self.config.source.connection = self.other_connection(component);
        match selection {
            Selection::Table(table) => self.config.source.table = Some(sql::table(&table)),
            Selection::Query(query) => {
                self.config.source.query = Some(self.query(component, &query))
            }
        }
    }

    fn selection(&mut self, component: Element<'a>) -> Option<Selection> {
        let first = |properties: &[&str]| {
            properties
                .iter()
                .map(|name| component.value(name))
                .find(|value| !value.is_empty())
                .map(String::from)
        };
        let table = || first(&["OpenRowset", "TableOrViewName", "TableName"]).map(Selection::Table);
        let query = || first(&["SqlCommand"]).map(Selection::Query);
        let mut held_by = |property| {
            let (name, row) = (first(&[property])?, Row::new());
            let mut evaluator = Evaluator::new(self.package, component, &row);
            let text = evaluator
                .variable(&name)
                .and_then(|origin| Some(origin.constant()?.to_string()));
            let saved = self
                .package
                .variable(&name, component)
                .filter(|variable| !variable.is_secret())?;
            let traced = Traced::new(
                Origin::Unknown(name.clone()),
                component,
                saved.expression().unwrap_or(&name),
            );
            match &text {
                Some(_) => self.note_variables(&Traced { variables: evaluator.variables, ..traced }),
                None => self.unsettled_by(&traced, "An expression builds the source, and the config has its saved result. Write @NAME for what varies, and pass --set NAME=…."),
            }
            text.or_else(|| Some(saved.saved().to_string()))
        };
        match component.value("AccessMode") {
            "0" => table(),
            "1" if component.property("OpenRowsetVariable").is_some() => {
                held_by("OpenRowsetVariable").map(Selection::Table)
            }
            "3" => held_by("SqlCommandVariable").map(Selection::Query),
            _ => query().or_else(table),
        }
    }

    /// Each `?` becomes `@NAME`, after the variable that the package binds to it.
    pub fn query(&mut self, component: Element<'a>, written: &str) -> String {
        let mapping: Vec<_> = component
            .value("ParameterMapping")
            .split(';')
            .filter_map(|pair| pair.rsplit_once(','))
            .collect();
        let query = sql::with_parameters(written, |position| {
            let variable = mapping
                .get(position)
                .and_then(|(_, id)| self.package.variable(id, component));
            let name = variable.map_or_else(
                || format!("Parameter{position}"),
                |variable| variable.short_name().into(),
            );
            let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
            self.warn(format!(
                "{}: its query has a parameter. Pass --set {name}=… to each run.",
                component.get("name")
            ));
            format!("@{name}")
        });
        self.carried_text(component.get("name"), query.replace("\r\n", "\n").trim())
    }

    /// SSIS keeps the spaces around a cell and the word NULL, so the dimension has them too.
    fn take_cells_as_they_are(&mut self) {
        self.config.source.trim = Some(false);
        self.config.source.null = Some(Vec::new());
    }

    fn workbook(&mut self, component: Element<'a>, selection: Selection) {
        self.take_cells_as_they_are();
        let manager = self.manager(component);
        self.config.source.file = manager.clone().err();
        if let Ok(manager) = manager {
            let written = self.connection_string(manager);
            let pairs = written.split(';').filter_map(|pair| pair.split_once('='));
            let pairs: Vec<_> = pairs
                .map(|(name, value)| (name.trim(), value.trim().trim_matches('"')))
                .collect();
            let value = |wanted| {
                pairs
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
                    .map(|(_, value)| *value)
            };
            self.config.source.file = self
                .overridden(manager, "ExcelFilePath")
                .or(value("Data Source").map(Into::into));
            if value("HDR").is_some_and(|value| value.eq_ignore_ascii_case("no")) {
                let mut names = self.source_columns.clone();
                names.sort_by_key(|name| (name.len(), name.clone()));
                self.config.source.header = Some(names);
            }
        }
        let (written, range, is_whole) = match selection {
            Selection::Table(range) => (range.clone(), range, true),
            Selection::Query(query) => {
                let range = sql::table_after_from(&query)
                    .map(|(table, _)| sql::bare_name(&table))
                    .unwrap_or_default();
                (query.clone(), range, sql::whole_table(&query).is_some())
            }
        };
        let range = range.trim_matches(['\'', '`', '[', ']']).replace("''", "'");
        self.config.source.sheet = range.rsplit_once('$').map(|(sheet, _)| sheet.into());
        self.config.source.range = range
            .rsplit('$')
            .next()
            .filter(|block| !block.is_empty())
            .map(Into::into);
        if !is_whole {
            let todo = "It reads the sheet through a query, and the config reads all its rows. Check source.sheet, and choose the rows by source.query.";
            self.unsettled(component, &written, todo);
        }
    }

    fn flat_file(&mut self, component: Element<'a>) {
        self.take_cells_as_they_are();
        let manager = match self.manager(component) {
            Ok(manager) => manager,
            Err(reference) => return self.config.source.file = Some(reference),
        };
        let (file, name) = (details(manager), manager.setting("ObjectName"));
        let columns: Vec<_> = file
            .descendants()
            .filter(|node| node.is("FlatFileColumn"))
            .collect();
        let mut delimiters: Vec<_> = columns
            .iter()
            .map(|column| unescape(column.setting("ColumnDelimiter")))
            .collect();
        let row_end = delimiters.pop().unwrap_or_default();
        delimiters.dedup();
        let has_header = is_true(file.setting("ColumnNamesInFirstDataRow"));
        self.config.source.file = Some(self.connection_string(manager));
        let source = &mut self.config.source;
        source.header = (!has_header).then(|| {
            columns
                .iter()
                .map(|column| column.setting("ObjectName").into())
                .collect()
        });
        source.encoding = encoding(if is_true(file.setting("Unicode")) {
            "1200"
        } else {
            file.setting("CodePage")
        });
        (source.date_order, source.decimal) = spelling(file.setting("LocaleID")).unzip();
        source.delimiter = match &delimiters[..] {
            [tab] if tab == "\t" => Some("tab".into()),
            [one] if one.len() == 1 => Some(one.clone()),
            _ => None,
        };
        if unescape(file.setting("TextQualifier")) == "<none>" {
            source.quote = Some(Quote::None);
        }
        let skips = |setting| !matches!(file.setting(setting), "" | "0");
        let unread = [
            (
                "Format",
                !matches!(file.setting("Format"), "" | "Delimited"),
            ),
            (
                "ColumnDelimiter",
                source.delimiter.is_none() && !delimiters.is_empty()
                    || !row_end.trim_matches(['\r', '\n']).is_empty(),
            ),
            (
                "TextQualifier",
                !matches!(
                    unescape(file.setting("TextQualifier")).as_str(),
                    "" | "<none>" | "\""
                ),
            ),
            ("HeaderRowsToSkip", skips("HeaderRowsToSkip") && !has_header),
            ("DataRowsToSkip", skips("DataRowsToSkip")),
            (
                "CodePage",
                source.encoding.is_none()
                    && !matches!(file.setting("CodePage"), "" | "65001" | "20127"),
            ),
        ];
        for (setting, _) in unread.into_iter().filter(|(_, is_unread)| *is_unread) {
            let value = match setting {
                "ColumnDelimiter" => format!("{delimiters:?}, then {row_end:?}"),
                _ => unescape(file.setting(setting)),
            };
            let todo = "dimwiz cannot read a file this way. Have it saved as CSV with a header, and check [source].";
            self.record(name, &format!("{setting} = {value}"), todo);
        }
        if manager.setting("CreationName") == "MULTIFLATFILE" {
            self.record(
                name,
                "MULTIFLATFILE",
                "It reads several files. Name one in source.file, and run the load for each.",
            );
        }
    }
}

/// `None` for UTF-8, which is the default, and for a code page that dimwiz lacks.
fn encoding(code_page: &str) -> Option<String> {
    let label = match code_page.parse().ok()? {
        page @ (874 | 1250..=1258) => format!("windows-{page}"),
        page @ 28591..=28606 => format!("iso-8859-{}", page - 28590),
        1200 => "utf-16le".into(),
        1201 => "utf-16be".into(),
        866 => "ibm866".into(),
        932 => "shift_jis".into(),
        936 => "gbk".into(),
        949 => "euc-kr".into(),
        950 => "big5".into(),
        20866u32 => "koi8-r".into(),
        _ => return None,
    };
    Some(label)
}

/// How a Windows locale writes dates and numbers. In any other, a cell with two readings is rejected.
fn spelling(locale: &str) -> Option<(DateOrder, DecimalMark)> {
    match locale.parse::<u32>().ok()? {
        1033 => Some((DateOrder::MonthFirst, DecimalMark::Point)),
        // English of Britain, Australia, New Zealand, Ireland and India.
        2057 | 3081 | 5129 | 6153 | 16393 => Some((DateOrder::DayFirst, DecimalMark::Point)),
        // Danish, German, Spanish, French, Italian, Dutch, Portuguese, Russian and Turkish.
        1030 | 1031 | 1034 | 3082 | 1036 | 1040 | 1043 | 1046 | 2070 | 1049 | 1055 => {
            Some((DateOrder::DayFirst, DecimalMark::Comma))
        }
        _ => None,
    }
}
