//! Asking whether to pin a certificate that no authority vouches for.

use crate::config::Config;
use crate::database::{Parts, offered_fingerprint};
use crate::wizard::state::Draft;
use crate::wizard::widgets::dialogs::Confirm;
use crate::wizard::widgets::view::Effect;

/// `keep` gets the connection with its pin.
pub fn question(
    parts: &Parts,
    fingerprint: String,
    keep: impl Fn(&mut Draft, Parts) -> Effect + 'static,
) -> Confirm {
    let server = &parts.server;
    let news = if parts.has_pin() {
        format!("{server} shows another certificate than the pinned one.")
    } else {
        format!("No authority that this computer knows vouches for the certificate of {server}.")
    };
    let body = format!(
        "{news} Its SHA-256 fingerprint is\n\n{fingerprint}\n\n\
         If that is your server's, pin it: dimwiz will then accept no other. \
         SQL Server makes a new certificate at each restart, unless it has been given one."
    );
    let mut pinned = parts.clone();
    pinned.pin(&fingerprint);
    Confirm::new("Pin this certificate?", body)
        .button("Pin it", move |draft| keep(draft, pinned.clone()))
        .cautious()
}

/// Asks, once each, about the certificates that the config's connections have been refused for.
pub fn ask_to_pin(draft: &mut Draft) -> Option<Confirm> {
    let (written, fingerprint) = next_refused(draft)?;
    draft.asked_for.insert(written.clone());
    let parts = Parts::parse(&written).ok()?;
    Some(question(&parts, fingerprint, move |draft, pinned| {
        replace_connection(&mut draft.config, &written, &pinned.written());
        Effect::None
    }))
}

/// A connection as it is written, and the fingerprint that its server offered.
fn next_refused(draft: &Draft) -> Option<(String, String)> {
    let lookup = draft
        .open_lookup()
        .and_then(|lookup| lookup.connection.as_ref());
    let attempts = [
        (Some(&draft.config.dimension.connection), &draft.catalog),
        (
            draft.config.source.connection.as_ref(),
            &draft.source_catalog,
        ),
        (lookup, &draft.lookups.catalog),
    ];
    for (written, catalog) in attempts {
        if let Some(written) = written
            && !draft.asked_for.contains(written)
            && let Some(fingerprint) = catalog.error().and_then(offered_fingerprint)
        {
            return Some((written.clone(), fingerprint));
        }
    }
    None
}

fn replace_connection(config: &mut Config, old: &str, new: &str) {
    let mut connections = vec![&mut config.dimension.connection];
    connections.extend(&mut config.source.connection);
    for lookup in &mut config.lookup {
        connections.extend(&mut lookup.connection);
    }
    for connection in connections {
        if connection == old {
            *connection = new.to_string();
        }
    }
}
