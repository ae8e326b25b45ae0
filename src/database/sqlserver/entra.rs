//! Tokens from Microsoft Entra.

use std::sync::Arc;

use azure_core::credentials::TokenCredential;
use azure_identity::{
    ClientSecretCredential, DeveloperToolsCredential, ManagedIdentityCredential,
    ManagedIdentityCredentialOptions, UserAssignedId, WorkloadIdentityCredential,
};
use itertools::Itertools;

use crate::database::connection::Entra;
use crate::error::{Error, Result};

const SCOPE: &str = "https://database.windows.net/.default";

pub async fn token(entra: &Entra) -> Result<String> {
    match entra {
        Entra::ServicePrincipal {
            client,
            secret,
            tenant,
        } => {
            let Some(tenant) = tenant.clone().or(variable("AZURE_TENANT_ID")) else {
                let message = "a service principal needs its tenant";
                return Err(Error::config(message).hint("Add Tenant ID=… to the connection."));
            };
            of_principal(&tenant, client.clone(), secret.clone()).await
        }
        Entra::ManagedIdentity { client } => of_machine(client.clone()).await,
        Entra::Default { client } => {
            of_environment(client.clone().or(variable("AZURE_CLIENT_ID"))).await
        }
    }
}

/// The machine's identity comes last, since a computer outside Azure would wait for it in vain.
async fn of_environment(client: Option<String>) -> Result<String> {
    if let Some(tenant) = variable("AZURE_TENANT_ID")
        && let Some(client) = &client
        && let Some(secret) = variable("AZURE_CLIENT_SECRET")
    {
        return of_principal(&tenant, client.clone(), secret).await;
    }
    if variable("AZURE_FEDERATED_TOKEN_FILE").is_some() {
        return ask(
            WorkloadIdentityCredential::new(None),
            "Check the workload identity's federation.",
        )
        .await;
    }
    let mut error = match ask(DeveloperToolsCredential::new(None), "Run `az login`.").await {
        Ok(token) => return Ok(token),
        Err(error) => error,
    };
    match tokio::time::timeout(std::time::Duration::from_secs(10), of_machine(client)).await {
        Ok(Ok(token)) => return Ok(token),
        Ok(Err(more)) => error.problems.extend(more.problems),
        Err(_) => {}
    }
    Err(error)
}

async fn of_principal(tenant: &str, client: String, secret: String) -> Result<String> {
    let credential = ClientSecretCredential::new(tenant, client, secret.into(), None);
    ask(
        credential,
        "Check the tenant, the client id, and that the secret has not expired.",
    )
    .await
}

async fn of_machine(client: Option<String>) -> Result<String> {
    let options = ManagedIdentityCredentialOptions {
        user_assigned_id: client.map(UserAssignedId::ClientId),
        ..Default::default()
    };
    let hint = "A managed identity exists only on a machine in Azure. For a user-assigned one, give its client id as User ID.";
    ask(ManagedIdentityCredential::new(Some(options)), hint).await
}

async fn ask(
    credential: azure_core::Result<Arc<impl TokenCredential>>,
    hint: &str,
) -> Result<String> {
    let credential = credential.map_err(|cause| no_token(&cause).hint(hint))?;
    match credential.get_token(&[SCOPE], None).await {
        Ok(answer) => Ok(answer.token.secret().into()),
        Err(cause) => Err(no_token(&cause).hint(hint)),
    }
}

fn no_token(cause: &azure_core::Error) -> Error {
    let cause = cause
        .to_string()
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with("To troubleshoot"))
        .join(" ");
    Error::database(format!("Microsoft Entra gave no token: {cause}"))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
