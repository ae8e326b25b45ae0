//! The config is resolved when something has changed, and not on every frame.

use super::{Draft, Session, Variables, read, wait_until};
use crate::error::Problem;

fn settle(draft: &mut Draft) {
    wait_until("all is read", || {
        draft.refresh();
        !draft.is_busy()
    });
}

/// Resolving would replace a problem that was planted.
fn is_resolved_after(draft: &mut Draft, change: impl FnOnce(&mut Draft)) -> bool {
    let planted = Problem::new("planted");
    draft.problems = vec![planted.clone()];
    change(draft);
    settle(draft);
    !draft.problems.contains(&planted)
}

#[test]
fn the_config_is_resolved_only_after_a_change() {
    let session = Session::empty();
    let mut draft = Draft::open(
        read(&session.folder, "employees.toml"),
        Variables::default(),
    );
    settle(&mut draft);
    assert!(!is_resolved_after(&mut draft, Draft::refresh));
    assert!(is_resolved_after(&mut draft, |draft| draft
        .config
        .source
        .max_rejected = 7));
    assert!(is_resolved_after(&mut draft, |draft| draft.preview = Default::default()));
    assert!(is_resolved_after(&mut draft, |draft| draft.table = Default::default()));
    assert_eq!(draft.problems, []);

    session
        .warehouse()
        .execute_batch("alter table DimEmployee rename column StartDate to Since")
        .expect("a new name");
    assert!(is_resolved_after(&mut draft, Draft::forget_what_was_read));
    assert!(
        draft
            .problems
            .iter()
            .any(|problem| problem.message.contains("StartDate")),
        "{:?}",
        draft.problems
    );
}
