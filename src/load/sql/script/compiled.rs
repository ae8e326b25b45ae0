//! What all of one load's statements are made from.

use super::clock::SqlTimes;
use crate::database::Column;
use crate::dimension::Spec;
use crate::load::sql::terms::Terms;

pub struct Compiled<'a> {
    pub spec: &'a Spec,
    pub terms: Terms<'a>,
    /// The SELECT of the source's converted rows.
    pub source: String,
    pub clock: SqlTimes,
    /// The name of the plan's table.
    pub plan: String,
}

impl Compiled<'_> {
    /// The plan's `c0`, `c1`… in a select list, read as the mapped column at that place would be.
    pub fn selected(&self, at: usize) -> String {
        let column = Column {
            name: format!("c{at}"),
            ..self.spec.mapped[at].column.clone()
        };
        self.terms.dialect.selected(&column)
    }
}
