//! Converts a page of a wiki into a note for Obsidian or Logseq, with `[[wiki links]]` and `==highlights==`.

use downspout::{Action, Element, OptionError, Options, RoleName, to_markdown_with};
use percent_encoding::percent_decode_str;

const PAGE: &str = r#"
<div class="page-title">Stoneware</div>
<p>It is fired in a <a href="/wiki/Wood_kiln">kiln</a> at <mark>1,200 °C</mark>.
<span class="edit">[edit]</span> See also <a href="https://example.org/clay">clay</a>.
"#;

/// Returns the name of the wiki page that `link` points to.
fn parse_page_name(link: &Element) -> Option<String> {
    let href = link.attribute("href").filter(|_| link.is("a"))?;
    let name = percent_decode_str(href.strip_prefix("/wiki/")?).decode_utf8().ok()?.replace('_', " ");
    // A rule's Markdown is not escaped, and the name is untrusted input, so validate it.
    name.chars().all(|c| c.is_alphanumeric() || " -,'".contains(c)).then_some(name)
}

fn main() -> Result<(), OptionError> {
    let options = Options::new()
        .treat_as(".page-title", RoleName::H1)?
        .rule(|element| parse_page_name(element).map(|name| Action::wrap(format!("[[{name}|"), "]]")))
        .rule(|element| element.is("mark").then(|| Action::wrap("==", "==")))
        .rule(|element| element.has_class("edit").then_some(Action::Drop));
    print!("{}", to_markdown_with(PAGE, &options));
    Ok(())
}
