//! The flags of `downspout serve`.

use std::net::SocketAddr;

use clap::{Args, ValueEnum};
use downspout::OptionError;
use downspout::http::{Caching, MarkdownLayer};

use super::forwarded::ForwardingArgs;
use super::limits::{LimitArgs, TimeoutArgs};
use super::origin::Origin;
use crate::args::ConversionArgs;

#[derive(Args, Debug)]
#[command(after_help = "In this subcommand, conversion defaults to --mode agent --front-matter.")]
pub struct ServeArgs {
    /// URL of the origin server to which all requests are forwarded, such as http://127.0.0.1:3000
    #[arg(long, value_name = "URL")]
    pub(super) upstream: Origin,
    /// Socket address to listen on; port 0 selects a free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub(super) listen: SocketAddr,
    /// Which caches may store the Markdown
    #[arg(long, value_enum, value_name = "POLICY", default_value_t = CachingArg::Private)]
    caching: CachingArg,
    /// Omit the YAML front matter
    #[arg(long, conflicts_with = "front_matter")]
    no_front_matter: bool,
    #[command(flatten)]
    pub(super) forwarding: ForwardingArgs,
    #[command(flatten)]
    pub(super) limits: LimitArgs,
    #[command(flatten)]
    pub(super) timeouts: TimeoutArgs,
    #[command(flatten)]
    conversion: ConversionArgs,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum CachingArg {
    /// Only private caches, because some CDNs ignore Vary
    Private,
    /// Every cache that the upstream allows; each cache must honour Vary: Accept
    Origin,
}

impl ServeArgs {
    /// Returns the [`MarkdownLayer`] that the flags configure.
    ///
    /// # Errors
    ///
    /// Fails if a conversion flag or `--public-url` has an invalid value.
    pub(super) fn build_layer(&self) -> Result<MarkdownLayer, OptionError> {
        let defaults = MarkdownLayer::default_options().front_matter(!self.no_front_matter);
        let layer = MarkdownLayer::new(self.conversion.apply(defaults)?).caching(match self.caching {
            CachingArg::Private => Caching::Private,
            CachingArg::Origin => Caching::Origin,
        });
        let layer = layer.max_conversions(self.limits.max_conversions.into(), self.timeouts.queue);
        match &self.forwarding.public_url {
            Some(url) => layer.public_url(url.as_str()),
            None => Ok(layer),
        }
    }
}
