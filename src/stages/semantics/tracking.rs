//! Removes the query parameters that only identify a campaign or a click.

const TRACKING_PREFIXES: [&str; 4] = ["utm_", "mtm_", "hsa_", "__hs"];

/// Generic names such as `ref` and `source` are not listed, because they select content on some sites.
#[rustfmt::skip]
const TRACKING_NAMES: &[&str] = &[
    "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
    "fbclid", "igshid", "igsh", "mibextid", "msclkid", "twclid", "ttclid", "yclid", "ysclid", "li_fat_id",
    "mc_cid", "mc_eid", "_hsenc", "_hsmi", "hsctatracking", "mkt_tok", "vero_id", "vero_conv", "oly_anon_id",
    "oly_enc_id", "_openstat", "s_kwcid", "pk_campaign", "pk_kwd", "pk_source", "pk_medium", "ref_src",
];

/// Returns `url` without its tracking parameters, or `None` if it has none. Other parameters are not re-encoded.
pub(super) fn remove_tracking_parameters(url: &str) -> Option<String> {
    // Most URLs have no query, and `memchr` rejects them faster than `str::find`.
    memchr::memchr(b'?', url.as_bytes())?;
    let (before_fragment, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
    let (path, query) = before_fragment.split_once('?')?;
    if !query.split('&').any(is_tracking_parameter) {
        return None;
    }
    let kept_parameters: Vec<_> = query
        .split('&')
        .filter(|parameter| !parameter.is_empty() && !is_tracking_parameter(parameter))
        .collect();
    // A reference with neither a path nor a query would inherit the query of the base URL.
    let separator = if kept_parameters.is_empty() && !path.is_empty() { "" } else { "?" };
    Some([path, separator, &kept_parameters.join("&"), fragment].concat())
}

fn is_tracking_parameter(parameter: &str) -> bool {
    let name = parameter.split_once('=').map_or(parameter, |(name, _)| name);
    let has_prefix =
        |prefix: &&str| name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    TRACKING_PREFIXES.iter().any(has_prefix)
        || TRACKING_NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
}
