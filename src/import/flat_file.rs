//! `[source]` for a flat file.

use super::connection::details;
use super::translation::Translation;
use super::xml::{Element, Ssis, is_true, unescape};
use crate::choices::{DateOrder, DecimalMark, Quote};
use crate::config::Source;

impl<'a> Translation<'a> {
    pub fn flat_file(&mut self, component: Element<'a>) {
        let manager = match self.manager(component) {
            Ok(manager) => manager,
            Err(reference) => {
                self.config.source.file = Some(reference);
                return;
            }
        };
        let name = manager.setting("ObjectName");
        let format = FileFormat::of(manager);
        self.config.source.file = Some(self.connection_string(manager));
        format.describe_in(&mut self.config.source);
        for setting in format.unsupported_settings() {
            let todo = "dimwiz cannot read a file this way. Have it saved as CSV with a header, \
                        and check [source].";
            self.unsettled_in(name, &setting, todo);
        }
        if manager.setting("CreationName") == "MULTIFLATFILE" {
            let todo =
                "It reads several files. Name one in source.file, and run the load for each.";
            self.unsettled_in(name, "MULTIFLATFILE", todo);
        }
    }
}

/// What a connection manager says about its file.
struct FileFormat<'a> {
    settings: Element<'a>,
    column_names: Vec<String>,
    /// Those between the columns, without repeats.
    delimiters: Vec<String>,
    row_end: String,
}

impl<'a> FileFormat<'a> {
    fn of(manager: Element<'a>) -> Self {
        let settings = details(manager);
        let mut column_names = Vec::new();
        let mut delimiters = Vec::new();
        for column in settings.descendants() {
            if column.is("FlatFileColumn") {
                column_names.push(column.setting("ObjectName").to_string());
                delimiters.push(unescape(column.setting("ColumnDelimiter")));
            }
        }
        let row_end = delimiters.pop().unwrap_or_default();
        delimiters.dedup();
        Self {
            settings,
            column_names,
            delimiters,
            row_end,
        }
    }

    fn describe_in(&self, source: &mut Source) {
        if !self.has_header() {
            source.header = Some(self.column_names.clone());
        }
        source.encoding = self.encoding();
        source.delimiter = self.delimiter();
        if let Some((date_order, decimal)) = spelling(self.get("LocaleID")) {
            source.date_order = Some(date_order);
            source.decimal = Some(decimal);
        }
        if unescape(self.get("TextQualifier")) == "<none>" {
            source.quote = Some(Quote::None);
        }
    }

    /// Each as `Name = value`.
    fn unsupported_settings(&self) -> Vec<String> {
        let mut unsupported = Vec::new();
        if !matches!(self.get("Format"), "" | "Delimited") {
            unsupported.push(self.shown("Format"));
        }
        let has_odd_delimiter = self.delimiter().is_none() && !self.delimiters.is_empty();
        let has_odd_row_end = !self.row_end.trim_matches(['\r', '\n']).is_empty();
        if has_odd_delimiter || has_odd_row_end {
            unsupported.push(format!(
                "ColumnDelimiter = {:?}, then {:?}",
                self.delimiters, self.row_end
            ));
        }
        let qualifier = unescape(self.get("TextQualifier"));
        if !matches!(qualifier.as_str(), "" | "<none>" | "\"") {
            unsupported.push(self.shown("TextQualifier"));
        }
        if !matches!(self.get("HeaderRowsToSkip"), "" | "0") && !self.has_header() {
            unsupported.push(self.shown("HeaderRowsToSkip"));
        }
        if !matches!(self.get("DataRowsToSkip"), "" | "0") {
            unsupported.push(self.shown("DataRowsToSkip"));
        }
        if self.encoding().is_none() && !matches!(self.get("CodePage"), "" | "65001" | "20127") {
            unsupported.push(self.shown("CodePage"));
        }
        unsupported
    }

    fn get(&self, setting: &str) -> &'a str {
        self.settings.setting(setting)
    }

    fn shown(&self, setting: &str) -> String {
        format!("{setting} = {}", unescape(self.get(setting)))
    }

    fn has_header(&self) -> bool {
        is_true(self.get("ColumnNamesInFirstDataRow"))
    }

    fn delimiter(&self) -> Option<String> {
        match &self.delimiters[..] {
            [tab] if tab == "\t" => Some("tab".into()),
            [one] if one.len() == 1 => Some(one.clone()),
            _ => None,
        }
    }

    fn encoding(&self) -> Option<String> {
        if is_true(self.get("Unicode")) {
            return encoding("1200");
        }
        encoding(self.get("CodePage"))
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

/// How a Windows locale writes dates and numbers. In any other, a cell with two readings is
/// rejected.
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
