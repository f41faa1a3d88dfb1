//! Caller-defined rules and link mapping.

use downspout::{Action, Element, Mode, OptionError, Options, Page, RoleName, to_markdown_with};

use crate::helpers::convert_and_cross_check;
use crate::oracle::assert_inert;

/// Returns options with one rule, which applies `action` to every element named `tag_name`.
fn make_rule_options(tag_name: &'static str, action: Action) -> Options {
    Options::new().rule(move |element| element.is(tag_name).then(|| action.clone()))
}

#[test]
fn wrap_surrounds_content_and_leaves_whitespace_outside() {
    let options = make_rule_options("a", Action::wrap("[[", "]]"));
    for (html, expected) in [
        ("see<a href=x> Wood kiln </a>now", "see [[Wood kiln]] now\n"),
        ("<a href=x><b>Hot</b> *</a>", "[[**Hot** \\*]]\n"),
        ("<b>a <a href=x>kiln</a> b</b>", "**a [[kiln]] b**\n"),
        ("<h2><a href=x>Kiln</a></h2>", "## [[Kiln]]\n"),
        ("<a href=x></a>", "[[]]\n"),
        ("<pre>a <a href=x>kiln</a></pre>", "```\na kiln\n```\n"),
    ] {
        assert_eq!(convert_and_cross_check(html, &options).0, expected);
    }
}

#[test]
fn content_cannot_close_wrap_brackets_or_form_link() {
    let options = make_rule_options("u", Action::wrap("[", "]"));
    for html in
        ["<u>a](javascript:go())</u>", "<u>a</u>(javascript:go())", "<u>a</u>: javascript:go()<p><u>a</u>"]
    {
        let markdown = convert_and_cross_check(html, &options).0;
        assert_inert(&markdown);
        assert!(markdown.contains("javascript:go()"), "{markdown}");
    }
}

#[test]
fn multiline_rule_output_stays_inside_container() {
    let options = make_rule_options("aside", Action::wrap(":::note\n", "\n:::"));
    assert_eq!(
        convert_and_cross_check("<blockquote><aside> Hot </aside></blockquote>", &options).0,
        "> :::note\n> Hot\n> :::\n"
    );
    let options = make_rule_options("td", Action::Replace("a|b\nc".into()));
    assert_eq!(
        convert_and_cross_check("<table><tr><th>x<tr><td>y</table>", &options).0,
        "| x |\n| --- |\n| a\\|b<br>c |\n"
    );
}

#[test]
fn replace_and_drop_apply_to_whole_subtree() {
    let html = "<p>a <span>b <i>c</i></span> d<ul><li>e</ul>";
    assert_eq!(
        convert_and_cross_check(html, &make_rule_options("span", Action::Replace("*x*".into()))).0,
        "a *x* d\n\n- e\n"
    );
    assert_eq!(
        convert_and_cross_check(html, &make_rule_options("li", Action::Replace("x".into()))).0,
        "a b *c* d\n\n- x\n"
    );
    assert_eq!(convert_and_cross_check(html, &make_rule_options("span", Action::Drop)).0, "a d\n\n- e\n");
}

#[test]
fn rule_applies_to_element_dropped_by_default() {
    let options = make_rule_options("iframe", Action::Replace("{{embed}}".into())).mode(Mode::Agent);
    assert_eq!(
        convert_and_cross_check("<iframe src=/a>x</iframe><iframe hidden></iframe>", &options).0,
        "{{embed}}\n"
    );
}

#[test]
fn first_matching_rule_applies_whether_selector_or_closure() {
    let emphasize_class_x = |element: &Element| element.has_class("x").then_some(Action::As(RoleName::Em));
    let html = "<u class=x>a</u> <u>b</u>";
    assert_eq!(
        to_markdown_with(html, &Options::new().rule(emphasize_class_x).treat_as("u", RoleName::B).unwrap()),
        "*a* **b**\n"
    );
    assert_eq!(
        to_markdown_with(html, &Options::new().treat_as("u", RoleName::B).unwrap().rule(emphasize_class_x)),
        "**a** **b**\n"
    );
}

#[test]
fn rule_receives_lowercase_names_and_decoded_values() {
    let options = Options::new().rule(|element| {
        let (name, value) = element.attributes().next()?;
        Some(Action::Replace(format!("{} {name} {value}", element.name())))
    });
    assert_eq!(to_markdown_with("<X-Tag DATA-Id='a&amp;b'>", &options), "x-tag data-id a&b\n");
}

#[test]
fn unknown_role_error_lists_valid_roles() {
    let error = "chapter".parse::<RoleName>().unwrap_err();
    assert_eq!(error, OptionError::Role("chapter".into()));
    let message = error.to_string();
    let names: Vec<_> = message.split_once("one of ").unwrap().1.split(", ").collect();
    assert!(names.contains(&"h2") && names.contains(&"warning"));
    assert!(names.iter().all(|name| name.parse::<RoleName>().is_ok_and(|role| role.to_string() == *name)));
}

#[test]
fn map_links_cannot_produce_script_url() {
    let page = Page::new().map_links(|url| url.strip_prefix("/go/").map(str::to_owned));
    let html = "<a href=/go/javascript:x>a</a> <a href=/go/b>b</a> <img src=/go/c>";
    assert_eq!(page.to_markdown(html, &Options::new()).0, "a [b](b) ![](/go/c)\n");
}

#[test]
fn options_with_rules_can_be_shared_between_threads() {
    let options = make_rule_options("b", Action::Drop);
    let convert = || std::panic::catch_unwind(|| to_markdown_with("a<b>b</b>", &options.clone())).unwrap();
    assert_eq!(std::thread::scope(|scope| scope.spawn(convert).join().unwrap()), "a\n");
}
