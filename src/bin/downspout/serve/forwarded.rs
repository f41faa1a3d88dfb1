//! Sets `Host` and the forwarded fields, which identify the client and the public URL to the origin.

use std::net::{IpAddr, SocketAddr};

use anyhow::Context;
use clap::Args;
use http::header::HOST;
use http::{HeaderMap, HeaderName, HeaderValue, request};
use ipnet::IpNet;
use url::{Position, Url};

use super::{hop_by_hop, origin};

const X_FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
const X_FORWARDED_HOST: HeaderName = HeaderName::from_static("x-forwarded-host");
const X_FORWARDED_PROTO: HeaderName = HeaderName::from_static("x-forwarded-proto");

/// The fields besides `X-Forwarded-*` that an origin trusts its proxy to have set.
const OTHER_FORWARDED_FIELDS: [&str; 5] =
    ["cf-connecting-ip", "forwarded", "true-client-ip", "x-client-ip", "x-real-ip"];

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Forwarding")]
pub struct ForwardingArgs {
    /// Public URL of the site, against which links and redirects are resolved
    #[arg(long, value_name = "URL", value_parser = origin::parse_http_url, conflicts_with = "base_url")]
    pub public_url: Option<Url>,
    /// Trust the forwarded header fields from this IP address or network, such as 10.0.0.0/8 (repeatable)
    #[arg(long = "trusted-proxy", value_name = "NET", value_parser = parse_network)]
    trusted_proxies: Vec<IpNet>,
    /// Send the public host as Host, for an upstream with name-based virtual hosts
    #[arg(long)]
    preserve_host: bool,
}

impl ForwardingArgs {
    /// Sets `Host` and the forwarded fields of `request`. Existing forwarded fields are preserved if
    /// the peer is a trusted proxy, and removed otherwise.
    ///
    /// # Errors
    ///
    /// Fails if a field value is invalid or the header map is full.
    pub fn set_forwarded_fields(&self, request: &mut request::Parts) -> Result<(), http::Error> {
        let peer_ip = request.extensions.get::<SocketAddr>().map(|address| address.ip().to_canonical());
        let public_host = self.get_public_host(request);
        let headers = &mut request.headers;
        if !peer_ip.is_some_and(|ip| self.is_trusted_proxy(ip)) {
            remove_forwarded_fields(headers);
        }

        let peer_name = peer_ip.map_or("unknown".to_owned(), |ip| ip.to_string());
        let forwarded_for: Vec<_> =
            hop_by_hop::iter_tokens(headers, X_FORWARDED_FOR).chain([peer_name.as_bytes()]).collect();
        headers.try_insert(X_FORWARDED_FOR, HeaderValue::from_bytes(&forwarded_for.join(&b", "[..]))?)?;
        if !headers.contains_key(X_FORWARDED_PROTO) {
            let scheme = self.public_url.as_ref().map_or("http", Url::scheme);
            headers.try_insert(X_FORWARDED_PROTO, scheme.try_into()?)?;
        }

        // If `Host` is absent, hyper sets it to the origin's authority. The client's value could select
        // a different virtual host.
        headers.remove(HOST);
        let Some(public_host) = public_host else { return Ok(()) };
        if !headers.contains_key(X_FORWARDED_HOST) {
            headers.try_insert(X_FORWARDED_HOST, public_host.clone())?;
        }
        if self.preserve_host {
            headers.try_insert(HOST, public_host)?;
        }
        Ok(())
    }

    fn is_trusted_proxy(&self, ip: IpAddr) -> bool {
        self.trusted_proxies.iter().any(|network| network.contains(&ip))
    }

    /// Returns the host and port from `--public-url`, or else from the request target, or else from
    /// `Host`. The request target overrides `Host` according to RFC 9112 §3.2.2.
    fn get_public_host(&self, request: &request::Parts) -> Option<HeaderValue> {
        let configured_host =
            self.public_url.as_ref().map(|url| &url[Position::BeforeHost..Position::AfterPort]);
        let get_target_host = || request.uri.authority()?.as_str().rsplit('@').next();
        match configured_host.or_else(get_target_host) {
            Some(host) => host.try_into().ok(),
            None => request.headers.get(HOST).cloned(),
        }
    }
}

fn remove_forwarded_fields(request_headers: &mut HeaderMap) {
    let names: Vec<_> = request_headers.keys().filter(|name| is_forwarded_field(name)).cloned().collect();
    for name in names {
        request_headers.remove(name);
    }
}

fn is_forwarded_field(name: &HeaderName) -> bool {
    // CGI and interfaces derived from it map `X_Real_IP` and `X-Real-IP` to the same variable.
    let name = name.as_str().replace('_', "-");
    name.starts_with("x-forwarded") || OTHER_FORWARDED_FIELDS.contains(&name.as_str())
}

/// Parses a network in CIDR notation, or a single IP address.
fn parse_network(text: &str) -> anyhow::Result<IpNet> {
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.ok().context("expected an IP address, or a network such as 10.0.0.0/8")
}
